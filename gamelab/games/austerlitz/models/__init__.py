"""Exact odds for the parts of a battle."""
