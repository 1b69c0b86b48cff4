"""Compiling a loop with numba."""

from typing import Any

from numba import njit


def compiled(function: Any) -> Any:
    try:
        return njit(cache=True)(function)
    except RuntimeError:  # neither the package's folder nor the user's cache can be written to
        return njit(function)
