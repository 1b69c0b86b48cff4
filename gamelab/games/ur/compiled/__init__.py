"""Compiled stand-ins for `solve` and `simulate`. They need numba, so they load on first use."""
