"""All that `jobs=` does: work on joblib's workers or a Dask cluster, some of which may die."""

import os
import sys
import threading
import time
import uuid
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing, suppress
from contextvars import copy_context
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

import numpy as np

from gamelab._lazy import Lazy
from gamelab._warnings import warn
from gamelab.chance import checks

joblib, packing = Lazy("joblib"), Lazy("gamelab.engine.parallel.packing")
T = TypeVar("T")
R = TypeVar("R")
Finished = Generator[tuple[int, Any], None, None]

#: Seconds. The tasks sent to Dask hold more and more items, until they take this long.
_TASK_TIME = 0.2
#: Seconds for which a cluster may have no worker while it restarts them.
_RESTART_TIME = 60
UNSENDABLE = (
    "This runs without workers, since they cannot be given a true copy of your code: {}. "
    "Create that object inside the function that uses it, or pass jobs=1."
)

#: The work and items of calls made by this process, for workers that are its threads.
_sent: dict[str, Any] = {}
#: In a worker, those of the latest call, or the reason why they could not be unpacked.
_received: dict[Any, Any] = {}
_unpacking = threading.Lock()


class WorkerDied(RuntimeError):
    """An item killed its worker, even with nothing else running."""


def check_jobs(jobs: int | None) -> None:
    if jobs is not None and checks.one_whole("jobs", jobs, -1, 1024) == 0:
        raise ValueError("jobs must be a number of workers, or -1 for every core, not 0.")


def cluster() -> Any:
    """joblib's Dask backend, if the user has chosen it."""
    backend, _ = joblib.parallel.get_active_backend()
    return backend if hasattr(backend, "client") else None


def uses_threads() -> bool:
    return getattr(joblib.parallel.get_active_backend()[0], "uses_threads", False)


def count_workers(jobs: int | None) -> int:
    """0 if no workers were asked for. A cluster gets the work even if it has one thread."""
    if jobs in (None, 1) and "joblib" not in sys.modules:
        return 0
    if backend := cluster():
        return max(1, sum(backend.client.nthreads().values()))
    count: int = joblib.effective_n_jobs(jobs)
    return count if count > 1 else 0


def spread(
    work: Callable[[T], R], items: Sequence[T], jobs: int | None
) -> Iterator[tuple[int, R | WorkerDied]]:
    """Each item's place and `work(item)`, in the order in which the workers finish them."""
    left, key = dict.fromkeys(range(len(items))), uuid.uuid4().hex
    workers, run = count_workers(jobs), _on_cluster if cluster() else _on_pool
    suspects: list[int] = []
    imported: set[str] = set()
    _sent[key] = work, items
    try:
        parcel = Parcel.of(key, _sent[key], imported)
        while left:
            alone = bool(suspects) or len(items) == 1
            places, refusals = [suspects.pop(0)] if suspects else list(left), []
            with closing(run(parcel, places, jobs)) as finished:
                for place, result in finished:
                    if isinstance(result, packing.Unsendable | packing.Withheld):
                        refusals.append(result)
                    else:
                        del left[place]
                        yield place, result
            for refusal in refusals:
                if isinstance(refusal, packing.Unsendable):
                    raise refusal
                imported.add(str(refusal))
            if refusals:
                parcel = Parcel.of(key, _sent[key], imported)
            elif not alone:
                # A death takes other items with it, so those that were under way each run alone.
                suspects = list(left)[: 2 * workers]
            elif places[0] in left:
                del left[places[0]]
                yield places[0], WorkerDied("The worker crashed or ran out of memory.")
    except packing.Unsendable as reason:
        warn(UNSENDABLE.format(reason))
        yield from ((place, _alone(work, items[place])) for place in left)
    finally:
        del _sent[key]


@dataclass
class Parcel:
    """A call's work and items, packed once and unpacked once a worker: a solved bot can be huge."""

    key: str
    #: An array, since joblib hands a large one to local workers once, as a memory map.
    packed: Any
    #: The user's modules that were left out, and those that were put in at a worker's request.
    withheld: set[str]
    also: frozenset[str]
    #: The working folder and import path, which a reused local worker would have from its start.
    paths: tuple[str, list[str]] | None

    @classmethod
    def of(cls, key: str, content: Any, also: set[str], most: int | None = None) -> "Parcel":
        try:
            packed, withheld = (b"", set()) if uses_threads() else packing.pack(content, also, most)
        except Exception as error:
            raise packing.Unsendable(f"{type(error).__name__}: {error}") from error
        paths = None if cluster() else (os.getcwd(), list(sys.path))
        return cls(key, np.frombuffer(packed, np.uint8), withheld, frozenset(also), paths)

    def run(self, places: Sequence[int]) -> list[tuple[int, Any]]:
        context = copy_context()
        try:
            work, items = _sent.get(self.key) or context.run(self.open)
            return [(place, context.run(_alone, work, items[place])) for place in places]
        except (packing.Unsendable, packing.Withheld) as reason:
            return [(places[0], reason)]

    def open(self) -> Any:
        key = self.key, self.also
        with _unpacking:
            packing.guard(self.withheld)
            if key not in _received:
                _received.clear()
                try:
                    if self.paths:
                        os.chdir(self.paths[0])
                        sys.path[:] = self.paths[1]
                    _received[key] = packing.unpack(self.packed.tobytes())
                except Exception as error:
                    _received[key] = f"{type(error).__name__}: {error}"
            if isinstance(found := _received[key], str):
                raise packing.Unsendable(found)
            return found


def _alone(work: Callable[[T], R], item: T) -> R:
    # Every worker is taken, so a model's own jobs= would only wait for them.
    with joblib.parallel_config(backend="sequential"):
        return work(item)


def _on_pool(parcel: Parcel, places: list[int], jobs: int | None) -> Finished:
    """Stops early if a worker dies."""
    tasks = (joblib.delayed(Parcel.run)(parcel, [place]) for place in places)
    with suppress(BrokenProcessPool):
        for results in joblib.Parallel(n_jobs=jobs, return_as="generator_unordered")(tasks):
            yield from results


def _on_cluster(parcel: Parcel, places: list[int], jobs: int | None) -> Finished:
    """Stops early if Dask gives up on a task, which joblib's own backend would wait on for ever."""
    from distributed import KilledWorker

    backend = cluster()
    done: SimpleQueue[Any] = SimpleQueue()
    running: set[Any] = set()
    start, size = 0, 1
    try:
        while running or start < len(places):
            workers = count_workers(jobs)
            while start < len(places) and len(running) < 2 * workers:
                options = backend.submit_kwargs | {"pure": False}
                future = backend.client.submit(
                    _timed, parcel, places[start : start + size], **options
                )
                future.add_done_callback(done.put)
                running.add(future)
                start += size
            running.remove(future := _next_done(done, backend))
            try:
                seconds, results = future.result()
            except KilledWorker:
                start = len(places)
                continue
            fits = int(len(results) * _TASK_TIME / max(seconds, 1e-6))
            size = max(1, min(fits, 2 * size))
            yield from results
    finally:
        backend.client.cancel(list(running))


def _timed(parcel: Parcel, places: list[int]) -> tuple[float, list[tuple[int, Any]]]:
    began = time.perf_counter()
    results = parcel.run(places)
    return time.perf_counter() - began, results


def _next_done(done: SimpleQueue[Any], backend: Any) -> Any:
    patience, empty = backend.wait_for_workers_timeout, 0
    while not patience or empty < max(patience, _RESTART_TIME):
        with suppress(Empty):
            return done.get(timeout=1)
        empty = 0 if backend.client.nthreads() else empty + 1
    raise WorkerDied(f"The cluster has had no worker for {empty} seconds. Start it again.")
