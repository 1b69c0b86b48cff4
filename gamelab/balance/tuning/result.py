"""`Tuning`: what a search found, and how far it can be trusted."""

import math
import re
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from gamelab.balance.goal_files import Terms
from gamelab.balance.goals import FEW_UNFINISHED, Goal, Ranking, unfinished_in
from gamelab.balance.model import WEAK_BOT, WEAK_BOTS
from gamelab.balance.space import Setting, changes, describe
from gamelab.chance import Dist
from gamelab.chance.display import capital, label, percent, points
from gamelab.engine import intervals, same

_SHOWN = 7
#: With more goals than this, each gets a line of its own.
_IN_A_SENTENCE = 3


@dataclass(frozen=True, eq=False, repr=False)
class Tuning:
    """The `best` setting, the `values` of the measures there, and the `table` of those tried.

    `met` says whether `best` meets the goals; if not, it is only the nearest. `complete` says
    whether every setting was tried. For a simulated model, `values` and `intervals` come from
    fresh games alone, and `games` counts all that were played.
    """

    best: Setting
    values: dict[str, float]
    intervals: dict[str, intervals.Interval]
    met: bool
    complete: bool
    games: int
    table: pd.DataFrame
    ranking: Ranking
    #: The table and any refined settings off its grid, with the best first.
    _found: pd.DataFrame
    #: Each knob that `best` puts at the "top" or "bottom" of its range.
    _edges: dict[str, str]
    _continuous: list[str]
    #: Whether the figures were computed from a sample made beforehand.
    inherited: bool
    _start: Setting = field(default_factory=dict)
    #: The measures of the design as it stands, with any intervals, if it was tried.
    before: dict[str, float] = field(default_factory=dict)
    #: What was asked, as a goals file would hold it.
    terms: Terms | None = None
    #: If the target was a Dist: that, and the best setting's own in each case.
    aim: Dist | None = None
    fits: dict[str, Dist] = field(default_factory=dict)

    @property
    def changes(self) -> dict[str, tuple[Any, Any]]:
        """Each knob that `best` moves from the design as it stands, with its old and new value."""
        return changes(self._start, self.best)

    @property
    def notes(self) -> list[str]:
        """A line for each change, such as "Witch: starting points 2 to 5"."""
        return patch_notes(self._start, self.best, self.table.attrs)

    @property
    def verdict(self) -> str:
        """Whether `best` "meets" or "misses" the ranges, or inside the noise "seems to"."""
        return self.ranking.verdict(self._found[:1])

    @property
    def in_reach(self) -> bool:
        """Whether `best` meets every range, and no lone number is far beyond all values found."""
        return self.ranking.in_reach(self._found, self._found.index[0])

    @property
    def goals(self) -> dict[str, Goal]:
        return self.ranking.goals

    @property
    def of(self) -> str:
        """The first measure with a goal."""
        return next(iter(self.goals))

    @property
    def value(self) -> float:
        """The first measure at the best setting."""
        return self.values[self.of]

    @property
    def goal(self) -> str:
        """The first measure's goal in words."""
        return self.goals[self.of].words()

    @property
    def target(self) -> float:
        """The first measure's target, or the lower of its bounds."""
        goal = self.goals[self.of]
        return goal.low if math.isfinite(goal.low) else goal.high

    @property
    def certain(self) -> bool:
        """Whether the verdict is exact, or else clear of the noise at 95%.

        A sample's nearest to a lone number never is. Nor is a miss, unless every possible setting
        was tried.
        """
        if self.inherited or WEAK_BOT in self._found or not (self.met or self.exhaustive):
            return False
        if not self.intervals:
            return not self.games or not self.met
        pairs = [(goal, self.intervals[name]) for name, goal in self.goals.items()]
        if not self.met:
            return any(goal.excludes(interval) for goal, interval in pairs if not goal.extreme)
        return all(not goal.nearest and goal.contains(interval) for goal, interval in pairs)

    @property
    def _unrivalled(self) -> bool:
        """Whether the samples rule out every other setting."""
        behind = self.ranking.outclassed(self._found, self._found.index[0])
        return self.exhaustive and len(behind) > 1 and bool(behind[1:].all())

    @cached_property
    def acceptable(self) -> pd.DataFrame:
        """Every setting found that meets the targets, best first.

        With only lone numbers, those that come as near as the best. Of a simulated model's rows,
        only those marked `retested` were checked on fresh games.
        """
        keep = self.ranking.within(self._found) & self.met
        if self.ranking.lone.all():
            distances = np.hypot.reduce(self.ranking.gaps(self._found), axis=1, initial=0)
            keep &= np.isclose(distances, distances[0], rtol=1e-9, atol=1e-12)
        return self._found[keep].reset_index(drop=True)

    @cached_property
    def tradeoff(self) -> pd.DataFrame:
        """The Pareto front: settings where no target can gain unless another loses.

        A measure gains by nearing the middle of its range, or by going further past one bound.
        """
        front = self._found.loc[self.ranking.front(self._found)]
        return front.sort_values(self.of, kind="stable").reset_index(drop=True)

    @property
    def _failed(self) -> int:
        return int(self.table[list(self.goals)].isna().any(axis=1).sum())

    @property
    def exhaustive(self) -> bool:
        """Whether every possible setting has a figure."""
        return self.complete and not self._continuous and not self._failed

    def _figure(self, name: str, digits: int = 4) -> str:
        value, goal, shown = self.values[name], self.goals[name], min(digits, 4)
        # A near miss must not be rounded into its range.
        while not goal.nearest and goal.gap(value) > 0 >= goal.gap(float(f"{value:.{digits}g}")):
            digits += 1
        figure = f"{value:.{digits}g}"
        if name not in self.intervals or name in self._unbounded:
            return figure
        span = intervals.in_words(*self.intervals[name], lambda end: f"{end:.{shown}g}")
        return f"{figure} (95% interval {span})"

    @property
    def _unbounded(self) -> list[str]:
        return [name for name, (low, _) in self.intervals.items() if math.isinf(low)]

    def cautions(self, shows: Mapping[str, Callable[[float], str]] | None = None) -> list[str]:
        """What limits the verdict, a sentence at a time. `shows` writes each measure's figures."""
        said = []
        for name, goal in self.goals.items():
            value, show = self.values[name], (shows or {}).get(name, "{:.4g}".format)
            if goal.extreme:
                continue
            if goal.nearest and show(value) != show(goal.low) and shows:
                said.append(f"Here {name} is {show(value)}, against {show(goal.low)}.")
            elif not (goal.nearest or self.ranking.first or self.games or goal.gap(value)):
                said.append(f"Here {name} is on the edge of its goal, with no room to spare.")
        if self.aim is not None:
            most = points(max(self.values.values()))
            said.append(f"The chance of any set of outcomes is off by at most {most} points.")
            said += ["Sampling adds to a distance, so the fit may be closer."] * bool(self.games)
        if jump := jump_over_goal(self, (shows or {}).get(self.of)):
            said.append(jump)
        elif self._edges:
            ends = " and ".join(f"{knob} at the {end}" for knob, end in self._edges.items())
            said.append(f"This is on the edge of the range tried, with {ends}.")
        said += self._coverage()
        if self._failed:
            said.append(f"{self._failed:,} of {len(self.table):,} settings gave no figure.")
        if (unfinished := unfinished_in(self._found.iloc[0])) > FEW_UNFINISHED:
            said.append(
                f"Here {percent(unfinished)} of games do not finish, which skews the figures."
            )
        if self._start_is_better:
            said.append("The design as it stands does better, but is not among the values given.")
        if WEAK_BOT in self._found:
            said.append(WEAK_BOTS)
        if ";" in (played := self.table.attrs.get("played", "")):  # it ends in a doubt
            said.append(played)
        if self.inherited:
            said.append("The figures rest on a sample made beforehand, so they are not exact.")
        if self.games and not self.intervals:
            said.append("These figures are exact, but other settings were sampled.")
        return said + self._noise() if self.intervals else said

    @property
    def _start_is_better(self) -> bool:
        if self.games or not self.before.keys() >= self.goals.keys():
            return False
        return bool(self.ranking.order(pd.DataFrame([self.values, self.before]))[0])

    def _coverage(self) -> list[str]:
        if not self.complete:
            return [f"Not everything was tried: a search of {len(self.table):,} settings."]
        if self._continuous and not self.met:
            return [f"Only some values of {' and '.join(self._continuous)} were tried."]
        return []

    def _noise(self) -> list[str]:
        """What the fresh games do and do not show."""
        ranges = {name: goal for name, goal in self.goals.items() if not goal.nearest}
        bounded = {
            n: g for n, g in self.goals.items() if n not in self._unbounded and not g.extreme
        }
        said = []
        if self._unbounded:
            said.append(
                f"Not confirmed: {' and '.join(self._unbounded)} showed no spread on fresh games, "
                f"so {intervals.UNBOUNDED}."
            )
        if not self.met:
            clear = any(g.excludes(self.intervals[n]) for n, g in bounded.items())
            noise = ", and the miss is inside the noise: play more games" * (not clear and not said)
            return [f"The figures are from fresh games{noise}.", *said]
        if not all(ranges[n].contains(self.intervals[n]) for n in ranges if n in bounded):
            said.append("On fresh games the verdict is inside the noise: play more to be sure.")
        elif not said:
            done = "Confirmed" if len(ranges) == len(self.goals) else "The ranges are confirmed"
            said.append(f"{done if ranges else 'Measured'} on fresh games.")
        for name, goal in self.goals.items():
            if goal.nearest and not goal.extreme and goal.excludes(self.intervals[name]):
                said.append(f"The interval of {name} leaves out its target.")
        if len(ranges) < len(self.goals) and not self._unrivalled:
            better = "better" if any(goal.extreme for goal in self.goals.values()) else "nearer"
            said.append(f"Inside the noise, another setting may be {better}.")
        return said

    def goals_in_words(self, shows: Mapping[str, Callable[[float], str]] | None = None) -> str:
        """The goals as they were asked for, with "edge" and the cases left unexpanded."""
        asked, show = self.terms.targets if self.terms else self.goals, "{:g}".format
        first = {id(goal): name for name, goal in reversed(self.goals.items())}
        return "; ".join(
            f"{name} {goal.words((shows or {}).get(first.get(id(goal), ''), show))}"
            for name, goal in asked.items()
        )

    def _figure_lines(self) -> list[str]:
        lines = [f"Goal{'s' * (len(self.goals) > 1)}: {self.goals_in_words()}"]
        for name in self.goals:
            was = (
                f"was {self.before[name]:.3g}, now " if self.changes and name in self.before else ""
            )
            lines.append(f"  {name}: {was}{self._figure(name, 3)}")
        return lines

    def _refusal(self) -> str:
        if self.aim is not None:
            return " ".join(
                [f"The nearest is {describe(self.best)}, a poor fit.", *self.cautions()]
            )
        goals = ", and ".join(f"{name} to {goal.words()}" for name, goal in self.goals.items())
        several = len(self.goals) > 1
        figures = " and ".join(
            f"{name} {self._figure(name)}"
            if several
            else self._figure(name, 4 if self.games else 6)
            for name in self.goals
        )
        subject = "No setting" if self.exhaustive and not self.games else "No setting found"
        nearest = f"The nearest is {describe(self.best)}, which gives {figures}."
        words = " ".join([f"{subject} brings {goals}.", nearest, *self.cautions()])
        if not several or self.tradeoff.empty:
            return words
        front = self.tradeoff[[*self.best, *self.goals]]
        rows = np.unique(np.linspace(0, len(front) - 1, _SHOWN).round().astype(int))
        part = f", {len(rows)} of {len(front)} settings" * (len(rows) < len(front))
        lines = front.iloc[rows].to_string(index=False, float_format="{:.4g}".format)
        return f"{words}\nThe trade-off{part}{', as estimated' * bool(self.games)}:\n{lines}"

    def __repr__(self) -> str:
        if len(self.goals) > _IN_A_SENTENCE:
            verdict = (
                "The best is" if self.met else "No setting found meets the goals. The nearest is"
            )
            title = f"{verdict} {describe(self.best)}"
            return "\n".join([title, *self._figure_lines(), *self.cautions()])
        if not self.met:
            return self._refusal()
        figures = " and ".join(
            f"{name} {self._figure(name)} (goal: {goal.words()})"
            for name, goal in self.goals.items()
        )
        return "\n".join([f"{describe(self.best)} gives {figures}", *self.cautions()])


def jump_over_goal(found: Tuning, show: Callable[[float], str] | None = None) -> str:
    """A sentence, if a lone goal is missed because one step of a knob goes right past it."""
    goal, table, show = found.goals[found.of], found.table, show or "{:.3g}".format
    if found.met or len(found.goals) > 1 or goal.extreme:
        return ""
    numeric = [knob for knob in found.best if pd.api.types.is_numeric_dtype(table[knob])]
    for knob in numeric:
        value, line = found.best[knob], table
        for other in numeric:
            line = line if other == knob else line[line[other] == found.best[other]]
        for other in found.best.keys() - set(numeric):
            line = line.loc[[same(x, found.best[other]) for x in line[other]]]
        points = line.dropna(subset=found.of).sort_values(knob)[[knob, found.of]]
        for (a, first), (b, second) in pairwise(points.itertuples(index=False)):
            if value in (a, b) and min(first, second) < goal.low <= goal.high < max(first, second):
                return (
                    f"From {knob} {label(a)} to {label(b)} it jumps past the goal, from "
                    f"{show(first)} to {show(second)}."
                )
    return ""


def patch_notes(start: Setting, setting: Setting, attrs: Mapping[Hashable, Any]) -> list[str]:
    """A knob that is named after a role or a seat, as witch_points is, goes under that name."""
    notes, owners = [], sorted([*attrs.get("roles", ()), *attrs.get("seats", ())], key=len)
    for knob, (old, new) in changes(start, setting).items():
        words = subject = knob.replace("_", " ").strip()
        for owner in owners:
            name = re.escape(owner.removeprefix("the "))
            if rest := re.fullmatch(f"{name} (.+)|(.+) {name}", words, re.IGNORECASE):
                subject = f"{owner}: {rest[1] or rest[2]}"
        notes.append(f"{capital(subject)} {label(old)} to {label(new)}")
    return notes
