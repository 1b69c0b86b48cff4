"""The answers behind the sliders, and the scene that each setting makes of them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from threading import RLock
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from gamelab._progress import Progress
from gamelab.balance.space import Between, Setting
from gamelab.charts.core.formats import is_number
from gamelab.charts.core.scenes import Scene
from gamelab.charts.plots.stacked import with_parts
from gamelab.charts.widgets.background import stoppable, time_limit
from gamelab.charts.widgets.limits import Limits, held_still
from gamelab.charts.widgets.readings import Explored, Reading
from gamelab.charts.widgets.rough import MightBeKept, cached_code, refuse_if_kept, sampled_instead
from gamelab.charts.widgets.sliders import stops
from gamelab.engine import sharing

# Seconds that may go on settings nobody asked for: once to size the axes, then in each redraw.
_SURVEY_TIME, _CURVE_TIME = 1.0, 0.08
#: Seconds for the first curve.
_FIRST_TIME = 0.5
#: Seconds. A slower answer gets rough ones first; one as quick as a glance is not worth drawing.
_SLOW, _GLANCE = 0.25, 0.015
_REMEMBERED = 2000


class Known(NamedTuple):
    answer: Any
    reading: Reading
    seconds: float


class ExplorerChart:
    """Remembers a model's answers. Any thread may ask, and the model gets one call at a time."""

    def __init__(self, model: Explored, knobs: Mapping[str, Any], start: Setting) -> None:
        self.model, self.knobs, self.start = model, knobs, start
        #: What the latest answer took.
        self.seconds = 0.0
        self.limits: Limits | None = None
        self._known: dict[tuple[str, ...], Known] = {}
        self._failed: set[tuple[str, ...]] = set()
        self._visited: set[Any] = set()
        #: A digest of what the model refers to, as the last work left it, and the work under way.
        self._digest, self._working = b"", 0
        #: Every part that a stacked bar has had, so that each keeps its place and colour.
        self._parts: dict[str, None] = {}
        self.lock = RLock()

    @contextmanager
    def working(self) -> Iterator[bool]:
        """Forgets the answers, and gives True, if a variable that the model uses has changed."""
        self._working += 1
        try:
            if changed := self._working == 1 and self._digest not in (b"", self._fingerprint()):
                self._known, self._failed, self._parts = {}, set(), {}
                self.try_out(self.start)
            yield changed
        finally:
            if not self._digest:
                self._fingerprint()  # the first pickling of a class leaves a note on it
            self._digest = self._fingerprint()
            self._working -= 1

    def _fingerprint(self) -> bytes:
        with suppress(Exception):  # not everything can be pickled
            model = self.model
            return sharing.side_effects.fingerprint((model.model, model.using, model.title))[0]
        return b""

    def known(self, setting: Setting) -> Known | None:
        return self._known.get(self._key(setting))

    def ask(self, setting: Setting) -> Known:
        """The answer at a setting, remembered."""
        if found := self.known(setting):
            return found
        with self.lock:
            key, began = self._key(setting), perf_counter()
            try:
                found = self.known(setting) or self._run(self.model, setting)
            except Exception:
                self._failed.add(key)
                raise
            finally:
                self.seconds = perf_counter() - began
            if len(self._known) >= _REMEMBERED:
                del self._known[next(k for k in self._known if k != self._key(self.start))]
            self._known[key] = found
            return found

    def rough(self, setting: Setting) -> Iterator[Reading]:
        """Answers from more and more games, while the full one would be slow to come."""
        first = self.known(self.start)
        if self.known(setting) or not first:
            return
        model = self.model if first.reading.played else sampled_instead(self.model)
        if model is None:
            return
        if self.seconds < _SLOW:
            with time_limit(_SLOW):
                self.ask(setting)
                return
        # A model may fail on so few games, as by dividing by a count of zero.
        with suppress(Exception, MightBeKept):
            before = partial(refuse_if_kept, cached_code())
            scale, most = 0.0, 0.3 if model is self.model else 1.0
            while scale <= most:
                _, reading, seconds = self._run(model, setting, scale=scale, before=before)
                if not 0 < reading.played < reading.asked:
                    return
                scale = 5 * max(scale, reading.played / reading.asked)
                if seconds > _GLANCE or scale > most:
                    yield reading
                if model is not self.model and seconds > _SLOW + _GLANCE:
                    return

    def scene(self, setting: Setting, rough: Reading | None = None, whole: bool = False) -> Scene:
        """The chart at a setting, from the answers known; a `whole` curve is completed."""
        reading = self._filled(self.ask(setting).reading if rough is None else rough)
        if (name := self.model.curve_of(reading)) is None:
            return with_parts(reading.scene or self.model.bars(reading), self._parts)
        x = str(self.model.x)
        if whole:
            with Progress("Drawing", "settings", len(gaps := self.gaps(setting))) as bar:
                for each in gaps:
                    self.try_out(each)
                    bar.update()
        else:
            self._visited.add(setting[x])
        places = sorted(
            {*stops(self.knobs[x]), setting[x], *(() if whole else list(self._visited))}
        )
        found = [self.known(setting | {x: place}) for place in places]
        readings = [each and each.reading for each in found]
        readings[at := places.index(setting[x])] = reading
        self.model.finish([each for each in readings if each is not None])
        return self.model.on_curve(self.model.curve(name, places, readings), at, reading)

    def baseline(self) -> Scene | None:
        """The scene at the start, if there is one."""
        with suppress(ValueError):
            return self.scene(self.start) if self.known(self.start) else None
        return None

    def gaps(self, setting: Setting) -> list[Setting]:
        """The settings that the curve through this one lacks, the most useful first."""
        if self.model.curve_of(self._filled(self.ask(setting).reading)) is None:
            return []
        xs = stops(self.knobs[x := str(self.model.x)])
        # The ends first, then the middle, the quarters and so on (`i & -i` is the largest power of
        # two that divides i), so that a curve cut short still spans the axis.
        order = sorted(range(len(xs)), key=lambda i: -(i & -i) if 0 < i < len(xs) - 1 else -np.inf)
        every = (setting | {x: xs[index]} for index in order)
        return [x for x in every if not self.known(x) and self._key(x) not in self._failed]

    def try_out(self, setting: Setting) -> None:
        # A failing setting shows its error when a slider reaches it.
        with suppress(Exception):
            self.ask(setting)

    def fill(self, setting: Setting, seconds: float = _CURVE_TIME) -> None:
        """Add to the curve through this setting for as long as there is time."""
        gaps, deadline = self.gaps(setting), perf_counter() + seconds
        for each in gaps:
            if perf_counter() + self.seconds > deadline:
                return
            self.try_out(each)

    def survey(self, setting: Setting) -> None:
        """Draw the first curve, and size the axes by the sliders' ends if the model is quick."""
        self.fill(setting, _FIRST_TIME)
        first, others, deadline = self.scene(setting), [], perf_counter() + _SURVEY_TIME
        visited = set(self._visited)
        for each in self.extremes():
            if perf_counter() + 4 * self.seconds > deadline:
                break
            with suppress(Exception):
                self.fill(each)
                others.append(self.scene(each))
        self._visited, self.limits = visited, held_still(first, others)

    def extremes(self) -> list[Setting]:
        ends = [{name: stops(values)[i] for name, values in self.knobs.items()} for i in (-1, 0)]
        return ends + [self.start | {name: end[name]} for end in ends for name in end]

    def _run(self, model: Explored, setting: Setting, **shortened: Any) -> Known:
        began = perf_counter()
        with self.lock, stoppable():
            answer, count = model.counted(dict(setting), **shortened)
        try:
            return Known(answer, model.read_answer(setting, answer, count), perf_counter() - began)
        except (TypeError, ValueError) as error:
            vars(error)["unreadable"] = True
            raise

    def _filled(self, reading: Reading) -> Reading:
        """The reading, with 0 for a tally that comes up only elsewhere on the sliders."""
        self.model.finish([reading])
        if self.model.of is not None and self.model.of not in reading and reading.absent:
            for setting in self.extremes():
                with suppress(Exception):
                    self.model.finish([self.ask(setting).reading, reading])
                if self.model.of in reading:
                    break
        return reading

    def _key(self, setting: Setting) -> tuple[str, ...]:
        # By identity where a value may be unhashable, or print like a different one.
        values = (setting[name] for name in self.knobs)
        return tuple(repr(v) if is_number(v) else f"#{id(v)}" for v in values)


def longest_slider(knobs: Mapping[str, Sequence[Any] | Between]) -> str | None:
    ranges = {name: stops(values) for name, values in knobs.items()}
    numeric = [
        name
        for name, x in ranges.items()
        if len(x) > 1 and all(is_number(v) and math.isfinite(v) for v in x)
    ]
    return max(numeric, key=lambda name: len(ranges[name]), default=None)
