"""Noticing, through Python's audit events, code that is about to change the world outside it."""

import os
import sys
from collections.abc import Callable
from typing import Any

_EVENTS = {"builtins.input", "socket.connect", "socket.sendto", "sqlite3.connect", "os.system"}
_EVENTS |= {"subprocess.Popen", "os.mkdir", "os.remove", "os.rename", "os.rmdir", "open"}
#: These keep caches, look round the machine or start workers, none of which a user's code sees.
_HOUSEKEEPING = "importlib numba joblib multiprocessing tempfile matplotlib.font_manager".split()
_HOUSEKEEPING += ["gamelab._cache", "IPython.core.history"]
#: Where a user's code is called from. Housekeeping further up the stack excuses nothing.
_CALLERS = "__main__", "gamelab.engine", "gamelab.balance"
_ENDS = *_HOUSEKEEPING, *_CALLERS


def watch_outside(notice: Callable[[str], None]) -> None:
    """From now on, call `notice` before any write to a file, connection or new program.

    Temporary files that this process made itself do not count.
    """
    own: list[str] = [os.devnull]

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event in ("tempfile.mkdtemp", "tempfile.mkstemp"):
            own.append(os.path.realpath(arguments[0]))
        if event not in _EVENTS or (
            event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR)
        ):
            return
        if isinstance(target := arguments[0], int) and event == "open":
            return  # it is open already
        if isinstance(target, str | os.PathLike) and os.path.realpath(target).startswith(
            tuple(own)
        ):
            return
        frame: Any = sys._getframe()  # noqa: SLF001 (documented)
        while frame and not (name := frame.f_globals.get("__name__", "")).startswith(_ENDS):
            frame = frame.f_back
        if frame is None or name.startswith(_CALLERS):
            notice(event)

    sys.addaudithook(hook)
