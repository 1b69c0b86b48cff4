"""Exact odds for melees, attrition and tokens."""
