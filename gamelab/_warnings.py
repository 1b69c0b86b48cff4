"""Warnings that point at the user's own line."""

import inspect
import warnings
from types import CodeType

#: The lines already warned about. Each keeps its code alive, so that the id stays its own.
_WARNED: dict[tuple[int, int, str], CodeType] = {}
_PASSED = "gamelab", "contextlib", "functools"


def warn(message: str, *, once: bool = False) -> None:
    """Warn at the nearest caller outside gamelab.

    `once` is for code that a rule runs again and again: a line then gets each message once.
    """
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] in _PASSED:
        frame, level = frame.f_back, level + 1
    line = (id(frame.f_code), frame.f_lineno, message) if frame and once else None
    if line not in _WARNED:
        warnings.warn(message, stacklevel=level)
        if frame and line:
            _WARNED[line] = frame.f_code
