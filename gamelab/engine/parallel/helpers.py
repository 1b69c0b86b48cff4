"""The processes that lend spare cores to long work. Each waits a minute for more, and leaves."""

import os
import pickle
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from contextvars import Context
from typing import Any

import joblib
import psutil

from gamelab.engine.parallel import packing, side_effects
from gamelab.engine.parallel.workers import Parcel

_IDLE = 60
#: A helper is taken to need as much memory as its caller, and at least this many bytes.
_LEAST_MEMORY = 300e6
#: A helper has one core, and shows nothing.
_SETTINGS = {f"{x}_NUM_THREADS": "1" for x in ("OMP", "OPENBLAS", "MKL", "NUMBA")}
_SETTINGS |= {"LOKY_MAX_CPU_COUNT": "1", "TQDM_DISABLE": "1", "MPLBACKEND": "agg"}


class Declined(Exception):
    """The helper cannot stand in for the caller. The argument is why."""


class Helper:
    def __init__(self) -> None:
        self.busy, self._used = False, 0.0
        self._process: Any = None
        self._pipe: Any = None
        self._environment: dict[str, str] = {}

    @property
    def is_warm(self) -> bool:
        running = self._process is not None and self._process.is_alive()
        fresh = time.monotonic() - self._used < _IDLE - 5
        return running and fresh and self._environment == _environment()

    def start(self) -> None:
        from joblib.externals.loky.backend import get_context

        if not self.is_warm:
            self.stop()
            context, self._environment = get_context("loky"), _environment()
            self._pipe, far = context.Pipe()
            process = context.Process(target=_serve, args=(far,), env=_SETTINGS, daemon=True)
            process.start()
            far.close()
            self._process, self._used = process, time.monotonic()

    def stop(self) -> None:
        if (process := self._process) is not None:
            self._process = None
            process.terminate()

    def ask(self, request: str, *arguments: Any) -> Any:
        """Wait for one of `_Session`'s methods. `packing.Withheld` names a module to send too."""
        try:
            self._pipe.send((request, arguments))
            answer = self._pipe.recv()
        except Exception as error:
            self.stop()
            raise Declined(f"the helper stopped ({error!r})") from None
        self._used = time.monotonic()
        if isinstance(answer, Declined | packing.Withheld):
            raise answer
        return answer


_helpers: list[Helper] = []
_hiring = threading.Lock()


def _environment() -> dict[str, str]:
    return {name: x for name, x in os.environ.items() if name != "PYTEST_CURRENT_TEST"}


def any_warm() -> bool:
    return any(helper.is_warm for helper in _helpers)


def hire(most: int, *, warm_only: bool) -> list[Helper]:
    """Helpers that are free, now marked as busy. There is one for each core but the caller's."""
    with _hiring:
        cores = joblib.cpu_count() - 1
        _helpers.extend(Helper() for _ in range(cores - len(_helpers)))
        free = [helper for helper in _helpers[:cores] if not helper.busy]
        hired = [helper for helper in free if helper.is_warm]
        if not warm_only and len(hired) < min(most, len(free)):
            each = max(psutil.Process().memory_info().rss, _LEAST_MEMORY)
            room = max(int(psutil.virtual_memory().available / each) - 1, 0)
            hired += [helper for helper in free if helper not in hired][:room]
        for helper in hired[:most]:
            helper.busy = True
        return hired[:most]


class _Session:
    """In a helper: one call's work, and the watch on it."""

    work: Callable[[range], Any]

    def open(self, parcel: Parcel, constants: side_effects.Constants) -> None:
        self.work, watched = parcel.open()
        if name := side_effects.first_change(constants):
            raise Declined(f"{name} was changed in the caller")
        self.watch = side_effects.Watch(watched, parcel.also)

    def run(self, span: range) -> Any:
        with self.watch.over(), joblib.parallel_config(backend="sequential"):
            return self.work(span)


def _serve(pipe: Any) -> None:
    # An interrupt is the caller's to deal with.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    session, context = _Session(), Context()
    with suppress(EOFError, OSError):
        while pipe.poll(_IDLE):
            request, arguments = pipe.recv()
            try:
                # Not cloudpickle, which would rebuild the caller's own classes on arrival.
                answer = pickle.dumps(context.run(getattr(session, request), *arguments))
            except packing.Withheld as module:
                answer = pickle.dumps(module)
            except BaseException as error:
                answer = pickle.dumps(Declined(f"{type(error).__name__}: {error}"))
            pipe.send_bytes(answer)
