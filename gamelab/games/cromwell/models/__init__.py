"""Exact odds for a town and for a whole table."""
