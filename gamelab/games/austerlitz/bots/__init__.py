"""Scripted generals. They are rules of thumb, and not best play."""
