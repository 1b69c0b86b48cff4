"""A module for each kind of data that `plot` draws."""
