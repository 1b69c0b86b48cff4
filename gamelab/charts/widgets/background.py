"""Work that runs beside the notebook, and is dropped when a newer request supersedes it."""

import ctypes
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from time import monotonic

from gamelab._progress import HIDDEN

#: Seconds. Work this quick is left to finish, so that a chart keeps up with a dragged slider.
_GRACE = 0.3


class Superseded(BaseException):
    """Stops a model as an interrupt would. No `except Exception` in it may hide this."""


class Job(threading.Thread):
    """Runs `work(job)` once the job before it has ended, unless it has been dropped by then."""

    def __init__(self, work: Callable[["Job"], None], before: "Job | None" = None) -> None:
        super().__init__(daemon=True)
        self._work, self._before = work, before
        self.dropped = self._stopped = self._exposed = False
        self._began, self._guard = 0.0, threading.Lock()
        self.start()

    def run(self) -> None:
        if self._before:
            self._before.join()
        self._before, self._began = None, monotonic()
        HIDDEN.set(True)
        with suppress(Superseded):
            if not self.dropped:
                self._work(self)

    def drop(self, at_once: bool = False) -> None:
        self.dropped = True
        if at_once and (before := self._before):
            before.drop(at_once)
        wait = 0 if at_once else self._began + _GRACE - monotonic()
        if wait > 0:
            threading.Timer(wait, self._stop_model).start()
        else:
            self._stop_model()

    def _stop_model(self) -> None:
        with self._guard:
            if self._exposed and not self._stopped:
                thread, error = ctypes.c_ulong(self.ident or 0), ctypes.py_object(Superseded)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, error)
            self._stopped = True

    @contextmanager
    def limited(self, seconds: float) -> Iterator[None]:
        (timer := threading.Timer(seconds, self._stop_model)).start()
        try:
            with suppress(Superseded):
                yield
        finally:
            timer.cancel()
            timer.join()
            with self._guard:
                self._stopped = self._stopped and self.dropped

    def expose(self, exposed: bool) -> None:
        with self._guard:
            self._exposed = exposed
            if self._stopped and exposed:
                raise Superseded


def time_limit(seconds: float) -> AbstractContextManager[None]:
    """In a job, leaves the block early if a model is still running after this long."""
    job = threading.current_thread()
    return job.limited(seconds) if isinstance(job, Job) else nullcontext()


@contextmanager
def stoppable() -> Iterator[None]:
    """The only place in which a dropped job is stopped: never while it draws or keeps records."""
    if not isinstance(job := threading.current_thread(), Job):
        yield
        return
    try:
        job.expose(True)
        yield
    finally:
        job.expose(False)
