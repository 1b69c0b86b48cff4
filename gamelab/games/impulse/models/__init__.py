"""Exact odds for attacks and for the clock."""
