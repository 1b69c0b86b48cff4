"""Scripted players for the battle and for the melee."""
