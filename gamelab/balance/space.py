"""The values that a sweep, a search or a slider may give each knob."""

import itertools
import math
import operator
import reprlib
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from gamelab._lazy import stats
from gamelab._warnings import warn
from gamelab.chance import checks
from gamelab.chance.checks import Array
from gamelab.engine import Game, check_game, knobs_of, same, with_knobs

MAX_SETTINGS = 5_000_000
POINTS_BETWEEN = 41
Setting = dict[str, Any]
Grid = dict[str, list[Any]]
#: Each knob's values; or, for a Game, just the names of knobs that have their own ranges.
Knobs = Mapping[str, Any] | Sequence[str]


class Between(NamedTuple):
    low: float
    high: float

    def points(self, count: int) -> list[float]:
        return np.linspace(self.low, self.high, count).tolist()


def between(low: float, high: float) -> Between:
    """Any number from `low` to `high`, fractions included; for whole numbers use `range`.

    >>> between(1, 40)
    Between(low=1.0, high=40.0)
    """
    ends = Between(float(checks.number("low", low)), float(checks.number("high", high)))
    if ends.low >= ends.high:
        raise ValueError(f"between({low}, {high}) is empty: low must be less than high.")
    return ends


def read_knobs(knobs: Knobs, model: Any = None) -> dict[str, list[Any] | Between]:
    """Each knob's values as a list, or as a `Between`. A lone value fixes its knob."""
    if isinstance(model, type) and issubclass(model, Game) and not isinstance(knobs, Mapping):
        check_game(model)
    if isinstance(model, Game) and isinstance(knobs, str):
        raise TypeError(f"knobs is the text {knobs!r}; name knobs in a list: [{knobs!r}].")
    if isinstance(model, Game) and isinstance(knobs, list | tuple):
        knobs = {name: declared_range(model, name) for name in knobs}
    if not isinstance(knobs, Mapping):
        raise TypeError(
            'knobs must map names to values, as in {"factor": range(1, 41)}, '
            f"not {reprlib.repr(knobs)}."
        )
    if not knobs:
        raise ValueError("knobs is empty: name at least one knob and its values.")
    read = {name: _values(name, values) for name, values in knobs.items()}
    declared = knobs_of(model) if isinstance(model, Game) else {}
    for name, given in knobs.items():
        if type(given) is tuple and (name not in declared or declared[name].choices is None):
            _check_pair(name, given)
    return read


def _check_pair(name: str, given: tuple[Any, ...]) -> None:
    """Warn of two numbers that may be meant as the ends of a range."""
    numbers = all(isinstance(x, Real) and not isinstance(x, bool) for x in given)
    if len(given) != 2 or not numbers or not -math.inf < given[0] < given[1] < math.inf:
        return
    (low, high), whole = given, all(isinstance(x, Integral) for x in given)
    if not whole or high - low > 1:
        steps = f"range({low}, {high + 1}) for the whole numbers, " * whole
        warn(
            f"The knob {name!r} is given ({low}, {high}), which is two values and not a range. "
            f"Write {steps}gl.between({low}, {high}) for any number between them, "
            f"or [{low}, {high}] for just the two."
        )


def declared_range(game: Game, name: str) -> Any:
    """The values that the game itself gives to sliders and searches for this knob."""
    with_knobs(game, {name: getattr(game, name, None)})
    low, high, choices, _ = knobs_of(game)[name]
    if choices is not None:
        return choices
    if isinstance(getattr(game, name), bool):
        return [False, True]
    if low is None:
        raise ValueError(
            f"The knob {name!r} has no range. Give it one, or pass {{{name!r}: values}}."
        )
    whole = all(isinstance(x, int) for x in (low, high, getattr(type(game), name) or 0))
    return range(low, high + 1) if whole else between(low, high)


def _values(name: str, given: Any) -> list[Any] | Between:
    if isinstance(given, Between):
        return given
    if isinstance(given, set | frozenset):
        raise TypeError(f"The values of {name!r} are a set, which has no order. Use a list.")
    if isinstance(given, np.ndarray):
        given = given.tolist()
    if isinstance(given, str | Mapping) or not isinstance(given, Iterable):
        given = [given]
    if isinstance(given, range) and len(given) > MAX_SETTINGS:
        check_count(len(given))
    first = itertools.islice(given, MAX_SETTINGS + 1)
    values = [x.item() if isinstance(x, np.generic) else x for x in first]
    check_count(len(values))
    if not values:
        raise ValueError(f"The knob {name!r} has no values: {given!r} is empty.")
    if any(isinstance(x, float) and math.isnan(x) for x in values):
        raise ValueError(f"The values of {name!r} include NaN.")
    return values


def check_count(settings: int) -> None:
    if settings > MAX_SETTINGS:
        raise ValueError(
            f"{settings:,} settings are past the limit of {MAX_SETTINGS:,}. Try fewer values."
        )


def settings(grid: Mapping[str, list[Any]]) -> list[Setting]:
    """Every combination, with the last knob changing fastest."""
    check_count(math.prod(map(len, grid.values())))
    return [dict(zip(grid, row, strict=True)) for row in itertools.product(*grid.values())]


def describe(setting: Mapping[str, Any]) -> str:
    return ", ".join(
        f"{name}={value:.6g}" if isinstance(value, float) else f"{name}={reprlib.repr(value)}"
        for name, value in setting.items()
    )


def changes(old: Setting, new: Setting) -> dict[str, tuple[Any, Any]]:
    return {
        knob: (old[knob], x) for knob, x in new.items() if knob in old and not same(old[knob], x)
    }


def index_of(value: Any, values: Sequence[Any]) -> int | None:
    alike = operator.eq if type(value) in (int, float) else same  # the quicker, for a long range
    return next((place for place, each in enumerate(values) if alike(each, value) is True), None)


class Space:
    """Settings as points of the unit cube, with an axis for each knob that has several values."""

    def __init__(self, ranges: Mapping[str, list[Any] | Between]) -> None:
        self.ranges = dict(ranges)
        counts = {n: math.inf if isinstance(x, Between) else len(x) for n, x in ranges.items()}
        self.counts = {name: count for name, count in counts.items() if count > 1}
        self.free, self.size = list(self.counts), math.prod(counts.values())
        self.continuous = [name for name, count in counts.items() if count == math.inf]

    def grid(self) -> Grid:
        spans = self.ranges.items()
        return {n: x.points(POINTS_BETWEEN) if isinstance(x, Between) else x for n, x in spans}

    def every(self) -> list[Setting]:
        return settings(self.grid())

    def ordered(self, name: str) -> bool:
        """Whether neighbouring values of the knob are likely to act alike."""
        return all(isinstance(x, Real) and not isinstance(x, bool) for x in self.ranges[name])

    def holds(self, setting: Setting, between: bool = False) -> bool:
        """Whether a setting is in the space, or if so allowed lies `between` its numbers."""

        def has(name: str, value: Any) -> bool:
            span = self.ranges[name]
            if (between or isinstance(span, Between)) and self.ordered(name):
                return isinstance(value, int | float) and bool(min(span) <= value <= max(span))
            return index_of(value, span) is not None

        return len(setting) == len(self.ranges) and all(itertools.starmap(has, setting.items()))

    def point(self, setting: Setting) -> tuple[float, ...]:
        """Where in the unit cube a setting of the space lies."""
        return tuple(
            (setting[name] - span.low) / (span.high - span.low)
            if isinstance(span := self.ranges[name], Between)
            else ((index_of(setting[name], span) or 0) + 0.5) / len(span)
            for name in self.free
        )

    def edges(self, setting: Setting) -> dict[str, str]:
        """The knobs that a setting puts at the "bottom" or "top" of three or more numbers."""
        found = {}
        for name in filter(self.ordered, self.free):
            span = self.ranges[name]
            low, high = min(span), max(span)
            margin = (high - low) / 200 if isinstance(span, Between) else 0
            if self.counts[name] > 2 and not low + margin < setting[name] < high - margin:
                found[name] = "bottom" if setting[name] <= low + margin else "top"
        return found

    def value(self, name: str, place: float) -> Any:
        span = self.ranges[name]
        if isinstance(span, Between):
            return min(span.low + float(place) * (span.high - span.low), span.high)
        return span[min(int(place * len(span)), len(span) - 1)]

    def setting(self, point: Array) -> Setting:
        places = dict(zip(self.free, point, strict=True))
        return {name: self.value(name, places.get(name, 0)) for name in self.ranges}

    def snap(self, points: Array) -> Array:
        """Points moved to the middle of their values' cells, so that equal settings are equal."""
        points = np.clip(points, 0, 1)
        for axis, count in enumerate(self.counts.values()):
            if count < math.inf:
                cells = np.minimum(np.floor(points[:, axis] * count), count - 1)
                points[:, axis] = (cells + 0.5) / count
        return points

    def sobol(self, count: int, seed: int, abreast: int = 1) -> Array:
        """The start of a scrambled Sobol sequence, with `abreast` independent points in a row."""
        sequence = stats.qmc.Sobol(abreast * len(self.free), seed=seed)
        return sequence.random_base2(math.ceil(math.log2(count)))[:count]
