"""Compiling a loop with numba."""

from typing import Any


def compiled(function: Any, **options: Any) -> Any:
    """The function compiled on first use, with numba's `options`, and cached on disk."""
    from numba import njit

    try:
        return njit(cache=True, **options)(function)
    except RuntimeError:  # neither the package's folder nor the user's cache can be written to
        return njit(**options)(function)
