"""Local workers that keep one object, for thousands of short calls on it.

`spread` sends its work afresh with each call and waits in steps of 10 ms, which is too slow for
that. A crew has processes of its own, and calls can be queued while earlier ones are under way.
"""

import signal
import uuid
from collections.abc import Callable
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from typing import Any

from gamelab._warnings import warn
from gamelab.engine.parallel import workers
from gamelab.engine.parallel.workers import Parcel, WorkerDied, packing

#: Seconds after which an idle worker leaves, as it must if the caller was killed.
_IDLE = 30
#: In a worker, the parcel that holds the object.
_held: list[Parcel] = []


class Crew:
    """A context manager. With no workers, each call is made here when its answer is asked for."""

    def __init__(self, held: Any, count: int) -> None:
        self.held, self.count, self._pool = held, count, None
        self._imported: set[str] = set()

    def __enter__(self) -> "Crew":
        self._start()
        return self

    def __exit__(self, *_: Any) -> None:
        if self._pool is not None:
            self._pool.shutdown(kill_workers=True)
            self._pool = None

    def call(self, method: str, *arguments: Any) -> Callable[[], Any]:
        """Start a call of one of the object's methods. What comes back waits for its answer."""
        pool = self._pool
        if pool is None:
            return partial(getattr(self.held, method), *arguments)
        future = pool.submit(_call, method, arguments)

        def answer() -> Any:
            try:
                if pool is self._pool:
                    return future.result()
            except packing.Withheld as module:
                self._imported.add(str(module))
                self._start()
            except packing.Unsendable as reason:
                self._stay(reason)
            except BrokenProcessPool:
                raise WorkerDied("A worker crashed or ran out of memory. Try jobs=1.") from None
            return self.call(method, *arguments)()

        return answer

    def _start(self) -> None:
        from joblib.externals.loky import ProcessPoolExecutor

        self.__exit__()
        if self.count:
            try:
                parcel = Parcel.of(uuid.uuid4().hex, self.held, self._imported)
            except packing.Unsendable as reason:
                return self._stay(reason)
            self._pool = ProcessPoolExecutor(
                self.count, timeout=_IDLE, initializer=_receive, initargs=(parcel,)
            )
        return None

    def _stay(self, reason: BaseException) -> None:
        self.__exit__()
        self.count = 0
        warn(workers.UNSENDABLE.format(reason))


def _receive(parcel: Parcel) -> None:
    # An interrupt is the caller's to deal with.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _held.append(parcel)


def _call(method: str, arguments: tuple[Any, ...]) -> Any:
    return getattr(_held[0].open(), method)(*arguments)
