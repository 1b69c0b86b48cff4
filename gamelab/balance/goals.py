"""What a designer asks of the measures, and how settings rank against it."""

import itertools
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from gamelab.chance import checks
from gamelab.chance.checks import Array

_ROUNDING = 1e-12
#: With more of the games unfinished than this, the figures may not describe the game.
FEW_UNFINISHED = 0.01
_NO_END = " No game finished."
_EXTREMES = {"max": math.inf, "min": -math.inf}


@dataclass(frozen=True)
class Goal:
    """A range for one measure, or with `nearest` a number to come close to, or an infinity."""

    low: float
    high: float
    nearest: bool = False

    @property
    def extreme(self) -> bool:
        """Whether the goal is "max" or "min"."""
        return self.nearest and math.isinf(self.low)

    def words(self, show: Callable[[float], str] = "{:g}".format) -> str:
        if self.extreme:
            return f"as {'high' if self.low > 0 else 'low'} as possible"
        if self.nearest:
            return show(self.low)
        ends = {"at least": self.low, "at most": self.high}
        return " and ".join(f"{word} {show(x)}" for word, x in ends.items() if math.isfinite(x))

    def gap(self, values: Any) -> Array:
        """How far outside the goal each value lies; negative inside, and infinite for NaN.

        For "max" and "min", it is how far each falls short of the best of them.
        """
        values = np.asarray(values, dtype=float)
        with np.errstate(invalid="ignore"):
            if self.extreme:
                signed = values * np.sign(self.low)
                best = np.fmax.reduce(signed, axis=None, initial=-np.inf)
                gaps = np.where(signed == best, 0, best - signed)
                return np.where(np.isnan(gaps), np.inf, gaps)
            gaps = np.fmax(self.low - values, values - self.high)
            gaps = np.where(np.isfinite(gaps) & (abs(gaps) <= _ROUNDING * abs(values)), 0, gaps)
        return np.where(np.isnan(gaps), np.inf, gaps)

    def contains(self, interval: Sequence[float]) -> bool:
        return bool((self.gap(interval) <= 0).all())

    def excludes(self, interval: Sequence[float]) -> bool:
        return bool(interval[1] < self.low or interval[0] > self.high)


def bounds(low: Any, high: Any, names: Sequence[str] = ("at_least", "at_most")) -> Goal:
    """A range with None for an open end. `names` are what an error calls the two ends."""
    goal = Goal(
        -math.inf if low is None else _one(names[0], low),
        math.inf if high is None else _one(names[1], high),
    )
    if goal.low > goal.high:
        raise ValueError(f"{names[0]}={goal.low:g} is more than {names[1]}={goal.high:g}.")
    return goal


def read_goals(
    target: Any, at_least: Any, at_most: Any, targets: Any, of: str | None
) -> dict[str | None, Goal]:
    """The goals by the name of their measure, which is None for the model's usual one."""
    bounded = at_least is not None or at_most is not None
    if (target is not None) + bounded + (targets is not None) != 1:
        raise ValueError(
            "Give either target=, or one or both of at_least= and at_most=, or targets=."
        )
    if targets is None:
        return {of: bounds(at_least, at_most) if bounded else _nearest("target", target)}
    if of is not None:
        raise ValueError(f"targets names its own measures, so leave out of={of!r}.")
    if not isinstance(targets, Mapping) or not targets:
        raise TypeError(
            'targets must map measures to goals, as in {"share_0": (0.48, 0.52)}, '
            f"not {targets!r:.60}."
        )
    return {str(name): _goal(f"targets[{name!r}]", given) for name, given in targets.items()}


def _goal(name: str, given: Any) -> Goal:
    if not isinstance(given, tuple | list | range):
        return _nearest(name, given)
    if isinstance(given, range) or len(given) != 2 or all(end is None for end in given):
        raise ValueError(
            f"{name} is {given!r}. Give a number, or (low, high) with None for one open end."
        )
    return bounds(given[0], given[1], (f"{name}[0]", f"{name}[1]"))


def _nearest(name: str, given: Any) -> Goal:
    if isinstance(given, str) and given not in _EXTREMES:
        raise TypeError(f'{name} must be a number, "max" or "min", not {given!r:.60}.')
    aim = _EXTREMES[given] if isinstance(given, str) else _one(name, given)
    return Goal(aim, aim, nearest=True)


def _one(name: str, given: Any) -> float:
    number = checks.number(name, given)
    if number.ndim:
        raise TypeError(f"{name} must be one number, not {given!r:.60}.")
    return float(number)


def unfinished_in(figures: Any) -> float:
    """The part of the games behind a row that did not finish, in its worst case."""
    names = [x for x in map(str, figures.keys()) if re.fullmatch(r"unfinished( \(.+\))?", x)]
    return max([0.0, *(float(figures[name]) for name in names)])


def interval_of(figures: Any, name: str) -> tuple[float, float]:
    """A measure's interval in a row, or its value twice if it has none."""
    low, high = (figures.get(f"{name}_{end}", math.nan) for end in ("low", "high"))
    return (figures[name], figures[name]) if math.isnan(low) else (low, high)


class Ranking:
    """Orders settings: ranges met first, then lone numbers approached, then room to spare.

    A lone number is a goal to come near, as against a range. Measures are made comparable by a
    unit: half the width of a closed range, or else of the values in `seen`. With `first`, room to
    spare is ignored and the table's order decides.
    """

    def __init__(self, goals: Mapping[str, Goal], seen: pd.DataFrame, *, first: bool) -> None:
        self.goals, self.first = dict(goals), first
        self.lone = np.array([goal.nearest for goal in goals.values()])
        units = []
        for name, goal in goals.items():
            values = seen[name].to_numpy(dtype=float)
            if np.isnan(values).all():
                stuck = unfinished_in(seen.iloc[0]) == 1
                raise ValueError(
                    f"The model's {name!r} is NaN at every setting." + _NO_END * bool(stuck)
                )
            finite, width = values[np.isfinite(values)], goal.high - goal.low
            spread = float(np.ptp(finite)) if finite.size else 0
            units.append((width if 0 < width < math.inf else spread) / 2)
        # One goal that stands for several cases or roles has one unit.
        alike = [[a is b for b in goals.values()] for a in goals.values()]
        self.units = [float(max(itertools.compress(units, same))) or 1.0 for same in alike]

    def gaps(self, table: pd.DataFrame) -> Array:
        """A row for each setting and a column for each goal."""
        gaps = [goal.gap(table[name]) for name, goal in self.goals.items()]
        return np.stack(gaps, axis=1) / self.units

    def within(self, table: pd.DataFrame) -> Array:
        """Whether each setting meets every range, and has a value for every lone number."""
        gaps = self.gaps(table)
        return np.asarray(np.where(self.lone, gaps < np.inf, gaps <= 0).all(axis=1))

    def verdict(self, row: pd.DataFrame) -> str:
        """Whether one setting "meets" or "misses" the ranges, or inside the noise "seems to"."""
        ranges = [(x, interval_of(row.iloc[0], n)) for n, x in self.goals.items() if not x.nearest]
        if np.isposinf(self.gaps(row)).any():
            return "misses"
        if all(goal.contains(span) for goal, span in ranges):
            return "meets" * bool(ranges)
        if any(goal.excludes(span) for goal, span in ranges):
            return "misses"
        return f"seems to {'meet' if self.within(row)[0] else 'miss'}"

    def order(self, table: pd.DataFrame) -> Any:
        """The table's index, best first."""
        gaps = self.gaps(table)
        worst = gaps[:, ~self.lone].max(axis=1, initial=-np.inf)
        distance = np.hypot.reduce(gaps[:, self.lone], axis=1, initial=0)
        keys = [distance, np.maximum(worst, 0), np.isinf(distance)]
        return table.index[np.lexsort(keys if self.first else [worst, *keys])]

    def front(self, table: pd.DataFrame) -> Any:
        """The index of settings that no other beats on one goal without losing on another."""
        gaps = self.gaps(table)
        rows = np.lexsort(gaps.T[::-1])
        rows, kept = rows[(gaps[rows] < np.inf).all(axis=1)], []
        while rows.size:
            kept.append(rows[0])
            rows = rows[(gaps[rows] < gaps[rows[0]]).any(axis=1)]
        return table.index[kept]

    def in_reach(self, table: pd.DataFrame, row: int) -> bool:
        """Whether a setting meets every range, and no lone number is far beyond all values."""
        met = bool(self.within(table.loc[[row]])[0])
        for name, goal in self.goals.items():
            if met and goal.nearest and goal.gap(table[name][row]):
                least, most = table[name].min(), table[name].max()
                met = bool(least - (most - least) / 10 <= goal.low <= most + (most - least) / 10)
        return met

    def outclassed(self, table: pd.DataFrame, row: int) -> Array:
        """The rows whose whole interval is further from a single goal than any of this row's."""
        (name, goal), *others = self.goals.items()
        if others or f"{name}_low" not in table:
            return np.zeros(len(table), bool)
        low, high = (table[f"{name}_{end}"].to_numpy(float) for end in ("low", "high"))
        place = table.index.get_loc(row)
        if goal.extreme:
            return high < low[place] if goal.low > 0 else low > high[place]
        worst = max(goal.low - low[place], high[place] - goal.high, 0)
        return np.asarray(np.maximum(goal.low - high, low - goal.high) > worst)

    def meets(self, table: pd.DataFrame, row: int) -> bool:
        """Whether a setting meets every range, and is near enough to every lone number."""
        lone = [(name, x.low) for name, x in self.goals.items() if x.nearest and not x.extreme]
        return self.in_reach(table, row) and all(self._close(table, row, *aim) for aim in lone)

    def _close(self, table: pd.DataFrame, row: int, name: str, aim: float) -> bool:
        figures, values = table.loc[row], table[name].to_numpy(dtype=float)
        gaps, usable = self.goals[name].gap(values), np.isfinite(values)
        low, high = figures.get(f"{name}_low", math.nan), figures.get(f"{name}_high", math.nan)
        if not gaps[row] or -math.inf < low <= aim <= high < math.inf:
            return True
        spread, allowed = np.ptp(values[usable]), usable & self.within(table)
        between = values[allowed].min() <= aim <= values[allowed].max()
        # Coarse steps may keep a lone number some way off, but a compromise with another may not.
        compromise = self.lone.sum() > 1 and gaps[row] > gaps[allowed].min()
        room = spread / (3 if between and not compromise else 10)
        # A few huge values stretch the spread, so the number's own size is a limit too.
        return bool(gaps[row] <= min(room, abs(aim) / 3 or spread / 10))
