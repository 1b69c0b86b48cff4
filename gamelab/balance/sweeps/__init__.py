"""Sweeps over a grid of settings, and the files from which they resume."""
