"""What happens when `jobs` is left out: work that proves long is shared with helpers.

The caller works through the items from the front, as it would alone, and helpers take theirs from
the back. If any of the work turns out to have side effects, all that the helpers did is dropped
and the caller goes on to the end. So a model that keeps notes sees every call, in order.
"""

import itertools
import multiprocessing
import sys
import threading
import uuid
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from queue import Empty, SimpleQueue
from time import monotonic
from typing import Any, TypeVar

import numpy as np

from gamelab._lazy import Lazy
from gamelab.engine.parallel import workers
from gamelab.engine.parallel.workers import Parcel, WorkerDied, packing
from gamelab.engine.purity import contents

helpers = Lazy("gamelab.engine.parallel.helpers")
side_effects = Lazy("gamelab.engine.parallel.side_effects")
R = TypeVar("R")
Work = Callable[[range], Any]

#: Seconds. Helpers start when the work left, with the long calls just before it, passes `START`.
#: Those already started join when it passes `JOIN`. A span of items is sized to take `SPAN`.
START, JOIN, SPAN = 3.0, 0.15, 0.25
#: Bytes. Work that packs smaller is packed before its first item, in case that one is slow.
_LIGHT = 1_000_000

_ALONE: ContextVar[bool] = ContextVar("alone", default=False)
_under_way: list["_Job"] = []


class _Recent:
    """The seconds of the latest run of long calls, when it ended, and the last call's pace."""

    seconds = ended = pace = 0.0
    watched: list[int] = []  # noqa: RUF012


@contextmanager
def obeying(jobs: int | None) -> Iterator[None]:
    """With `jobs=1`, calls inside that leave `jobs` out stay on one core too."""
    token = _ALONE.set(_ALONE.get() or jobs == 1)
    try:
        yield
    finally:
        _ALONE.reset(token)


def threads_for(jobs: int | None) -> int | None:
    """`jobs` for code that takes every core when it is None."""
    return 1 if jobs is None and _ALONE.get() else jobs


def may_share(jobs: int | None) -> bool:
    """Whether the cores are gamelab's to use: the user has said nothing, and runs no workers."""
    if jobs is not None or _ALONE.get() or multiprocessing.parent_process() is not None:
        return False
    if "joblib" in sys.modules:
        backend, count = workers.joblib.parallel.get_active_backend()
        if count is not None or type(backend).__name__ != "LokyBackend":
            return False
    return threading.current_thread() is threading.main_thread()


def in_blocks(
    work: Callable[[range], R], count: int, watched: Any, jobs: int | None, bar: Any = None
) -> list[R]:
    """`work` on spans that cover `range(count)`, in order. `watched` has the user's objects."""
    found: dict[int, tuple[range, Any]] = {}
    if team := workers.count_workers(jobs):
        cuts = np.linspace(0, count, min(count, 12 * team) + 1).astype(int).tolist()
        spans = list(itertools.starmap(range, itertools.pairwise(cuts)))
        done: Any = ((spans[at], x) for at, x in workers.spread(work, spans, jobs))
    else:
        done = _Job(work, count, watched, may_share(jobs)).run()
    with obeying(jobs), closing(done):
        for span, result in done:
            if isinstance(result, WorkerDied):
                vars(result)["span"] = span
                raise result
            found[span.start] = span, result
            if bar is not None:
                bar.update(min(len(span), count - bar.n))
    results, place = [], 0
    while place < count:
        results.append(found[place][1])
        place = found[place][0].stop
    return results


def one_by_one(
    work: Callable[[range], list[R]],
    count: int,
    watched: Any,
    jobs: int | None = None,
    comparable: bool = True,
) -> Generator[tuple[int, R], None, None]:
    """Each item's place and result as soon as it is known. If one comes twice, the second holds.

    Results are `comparable` if they have the same form in the caller as in a helper.
    """
    job = _Job(work, count, watched, may_share(jobs), singly=True)
    job.most_samples *= comparable
    with closing(job.run()) as done:
        for span, results in done:
            yield from zip(span, results, strict=True)


class _Job:
    """The caller has done the items before `front`, and helpers have taken those from `back` on."""

    def __init__(
        self, work: Work, count: int, watched: Any, able: bool, singly: bool = False
    ) -> None:
        self.work, self.count, self.watched, self.singly = work, count, watched, singly
        self.front, self.back, self.tries = 0, count, 2 * able
        self.began = self.span_began = monotonic()
        self.streak = _Recent.seconds * (self.began - _Recent.ended < START)
        #: The seconds that an item takes, and spans that a helper can be tried on.
        self.pace, self.most_samples = 0.0, 8
        self.samples: list[tuple[float, range, Any]] = []
        self.lock, self.over = threading.RLock(), threading.Event()
        self.team: _Team | None = None
        self.also: set[str] = set()

    def run(self) -> Generator[tuple[range, Any], None, None]:
        _under_way.append(self)
        try:
            if self.tries and self.singly and self.count > 1 and not self._known_to_be_quick():
                self._pack(_LIGHT)
                threading.Thread(target=self._monitor, daemon=True).start()
            size = 1
            while self.front < self.count:
                if span := self._claim(size):
                    self._recruit(may_pack=True)
                    result = self._do(span)
                    size = 1 if self.singly else int(min(SPAN / self.pace + 1, 8 * len(span)))
                    yield span, result
                if self.team:
                    yield from self.team.results(wait=not span)
                    if not self.team.is_sound(at_end=not span):
                        self._dismiss()
                    elif not span:
                        break
        except BaseException as error:
            if self.team:
                self.team.dismiss(stop=not isinstance(error, GeneratorExit))
            raise
        finally:
            self._close()

    def _known_to_be_quick(self) -> bool:
        return _Recent.watched == list(map(id, self.watched)) and _Recent.pace < SPAN

    def _claim(self, size: int) -> range:
        with self.lock:
            # Near the end spans shrink, so that everyone finishes together.
            most = max((self.back - self.front) // 3, 1) if self.team else size
            span = range(self.front, min(self.front + min(size, most), self.back))
            self.front = span.stop
            return span

    def _do(self, span: range) -> Any:
        self.span_began = monotonic()
        result = self.work(span)
        seconds = max(monotonic() - self.span_began, 1e-6)
        self.pace, self.span_began = seconds / len(span), monotonic()
        if self.tries and len(self.samples) < self.most_samples:
            self.samples.append((seconds, span, result))
        return result

    @property
    def seconds_left(self) -> float:
        running = monotonic() - self.span_began if self.singly else 0
        return max(self.pace, running) * (self.back - self.front)

    def _monitor(self) -> None:
        """While the caller is inside one long item, helpers must be called from another thread."""
        while not self.over.wait(SPAN):
            self._recruit(may_pack=False)

    def _recruit(self, may_pack: bool) -> None:
        left, spent = self.seconds_left, monotonic() - self.began
        if not self.tries or left < JOIN:
            return
        # The first items may be slow only because they load libraries and fill caches.
        proven = spent + self.streak > START / 6 and left + self.streak > START
        if not proven and not (
            "gamelab.engine.parallel.helpers" in sys.modules and helpers.any_warm()
        ):
            return
        # An outer call that still has items to give out needs the cores itself.
        outer = _under_way[: _under_way.index(self)] if self in _under_way else [self]
        if any(job.team and job.front < job.back for job in outer):
            return
        if self.team is None and may_pack:
            self._pack(None)
        with self.lock:
            if self.team and not self.over.is_set() and left > 2 * self.team.overhead:
                self.team.add(helpers.hire(self.back - self.front, warm_only=not proven))

    def _pack(self, most: int | None) -> None:
        if workers.joblib.cpu_count() < 2:
            self.tries = 0
            return
        try:
            self.team = _Team(self, most)
        except packing.Unsendable:
            self.tries *= most is not None

    def _dismiss(self) -> None:
        """A second try is for work that changed something only once, as by loading a table."""
        assert self.team is not None
        with self.lock:
            self.team.dismiss(stop=self.pace > START)
            self.tries -= not self.team.lacked_module
            self.team, self.back = None, self.count

    def _close(self) -> None:
        with self.lock:
            self.over.set()
            if self.team:
                self.team.dismiss(stop=False)
        _under_way.remove(self)
        if (spent := monotonic() - self.began) > JOIN and not _under_way:
            _Recent.seconds, _Recent.ended = self.streak + spent, monotonic()
        if self.singly:
            _Recent.watched, _Recent.pace = list(map(id, self.watched)), self.pace


class _Team:
    """The helpers of one job, each driven by a thread, and the copy of the work that they get."""

    def __init__(self, job: _Job, most: int | None) -> None:
        began = monotonic()
        self.job, self.working = job, 0
        self.parcel = Parcel.of(uuid.uuid4().hex, (job.work, job.watched), job.also, most)
        self.print = side_effects.fingerprint(job.watched, job.also)
        self.checked = monotonic()
        self.overhead = self.checked - began
        self.hired: list[Any] = []
        self.finished: SimpleQueue[Any] = SimpleQueue()
        self.spoiled = self.lacked_module = self.used = False

    def add(self, hired: list[Any]) -> None:
        self.hired += hired
        for helper in hired:
            threading.Thread(target=self._drive, args=(helper,), daemon=True).start()

    def results(self, wait: bool) -> Iterator[tuple[range, Any]]:
        with suppress(Empty):
            while self.working and not self.spoiled:
                if found := self.finished.get(wait):
                    with self.job.lock:
                        self.working -= 1
                    yield found

    def is_sound(self, at_end: bool) -> bool:
        """Whether no helper has declined, and the caller's own items have left no notes."""
        due = at_end or monotonic() - self.checked > max(START, 20 * self.overhead)
        if due and self.used and not self.spoiled:
            self.spoiled |= side_effects.has_changed(self.print, self.job.watched, self.parcel.also)
            self.checked = monotonic()
        return not self.spoiled

    def dismiss(self, stop: bool) -> None:
        self.spoiled = True
        for helper in list(self.hired) if stop else ():
            helper.stop()

    def _drive(self, helper: Any) -> None:
        try:
            helper.start()
            helper.ask("open", self.parcel, self.print[1])
            self._try_out(helper)
            pace = self.job.pace
            while span := self._claim(int(max(SPAN, 10 * self.overhead) / pace) if pace else 1):
                began = monotonic()
                self.finished.put((span, helper.ask("run", span)))
                pace = max((monotonic() - began) / len(span), pace / 4)
        except (Exception, packing.Withheld) as reason:
            if isinstance(reason, packing.Withheld):
                self.lacked_module = str(reason) not in self.job.also
                self.job.also.add(str(reason))
            self.spoiled = True
            self.finished.put(None)
        finally:
            self.hired.remove(helper)
            helper.busy = False

    def _try_out(self, helper: Any) -> None:
        """Where it costs little, a helper must first repeat some of the caller's answers."""
        cheap = [x for x in self.job.samples if x[0] < min(self.job.seconds_left / 20, SPAN)]
        if cheap and not self.spoiled:
            _, span, result = max(cheap, key=lambda sample: len(sample[1]))
            if contents(helper.ask("run", span), 8) != contents(result, 8):
                raise helpers.Declined("its answers differ from the caller's")

    def _claim(self, size: int) -> range:
        job = self.job
        with job.lock:
            if self.spoiled or job.back == job.front:
                return range(0)
            size = max(min(size, (job.back - job.front) // (2 + len(self.hired))), 1)
            job.back -= size
            self.working, self.used = self.working + 1, True
            return range(job.back, job.back + size)
