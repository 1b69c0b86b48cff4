"""`tune`: the setting that minimises the distance from the goals, as `Ranking` orders it.

A grid that fits the budget is tried in full. Each `between` knob is then refined in turn by a
pattern search, whose step is quartered `_POLISH_ROUNDS` times. In a larger space, half the budget
goes on a Sobol sequence, and the rest on an evolution strategy: Gaussian steps from the `_PARENTS`
best, shrinking through `_STEPS` (Beyer and Schwefel, "Evolution strategies: a comprehensive
introduction", 2002). Both stop after a fixed number of rounds, and may end at a local optimum.
"""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from gamelab._warnings import warn
from gamelab.balance.goals import Goal, Ranking, read_goals
from gamelab.balance.model import Model
from gamelab.balance.runner import PLAYED, Runner
from gamelab.balance.space import MAX_SETTINGS, Between, Grid, Knobs, Setting, Space, read_knobs
from gamelab.balance.sweeps.grid import pick
from gamelab.balance.tuning.racing import race
from gamelab.balance.tuning.result import Tuning
from gamelab.chance import checks

BUDGET = 500
_BATCHED_GRID = 1_000_000
_POLISH_ROUNDS, _POLISH_POINTS = 16, 9
#: A step's standard deviation in each round, as a part of the knob's range.
_STEPS, _PARENTS = np.geomspace(0.2, 0.002, 12), 4
#: The part of the model's own games that a first look plays.
_SCREENING = 0.25


def tune(
    model: Any,
    knobs: Knobs,
    *,
    target: float | None = None,
    at_least: float | None = None,
    at_most: float | None = None,
    targets: Mapping[str, Any] | None = None,
    using: Callable[..., Any] | None = None,
    of: str | None = None,
    budget: int | None = None,
    strict: bool = True,
    jobs: int | None = None,
) -> Tuning:
    """Find the setting nearest to `target`, or the first that meets `at_least` and `at_most`.

    If the model calls `simulate`, the winner must also pass on fresh games, which give its figures.
    `model`, `knobs`, `using` and `jobs` are as in `sweep`.

    Args:
        target: A number to come near. It is refused if it lies beyond all values found by over a
            tenth of their spread. Any other wide miss comes with a warning and `met` false.
        targets: For several measures, each one's `(low, high)`, with None for an open end, or a
            number to come near. The best setting is then the one with most room to spare.
        of: The measure that `target`, `at_least` or `at_most` is about.
        budget: A space of more settings is searched, not exhausted. With `targets` it is 500.
        strict: False returns the nearest setting, with no error, if none meets the goal.

    >>> import gamelab as gl
    >>> tune(lambda dice: (dice @ gl.d(6)).at_least(20), {"dice": range(1, 20)}, at_least=0.9).best
    {'dice': 8}
    >>> knobs = {"dice": range(1, 9), "sides": [4, 6, 8, 10]}
    >>> goals = {"mean": (17, 18), "std": (None, 3.5)}
    >>> tune(lambda dice, sides: dice @ gl.d(sides), knobs, targets=goals).best
    {'dice': 7, 'sides': 4}
    """
    goals = read_goals(target, at_least, at_most, targets, of)
    space = Space(read_knobs(knobs, model))
    grid = space.grid()
    runner = Runner(Model(model, grid, using, list(goals)), jobs)
    search = _Search(runner, space, goals, first=targets is None)
    polish = len(space.continuous) * _POLISH_ROUNDS * (_POLISH_POINTS + 1)
    cost = math.prod(map(len, grid.values())) + polish
    if budget is not None:
        limit = budget = checks.one_whole("budget", budget, 1, MAX_SETTINGS)
    elif targets is None:
        limit = MAX_SETTINGS
    else:
        limit = _BATCHED_GRID if runner.model.batched else BUDGET
    if complete := cost <= limit:
        search.exhaust(grid)
    else:
        search.explore(budget or BUDGET)
    row, tuning = search.conclude(complete)
    if strict and not tuning.met:
        fix = "Widen the range or change the goal, or pass strict=False"
        if not search.ranking.in_reach(search.found, row):
            raise ValueError(f"{tuning!r}\n{fix} to chart it.")
        warn(f"{tuning!r}\n{fix} to accept the nearest.")
    return tuning


class _Search:
    """`found` has a row for each setting: first those of any grid, then those in `listed`."""

    def __init__(
        self, runner: Runner, space: Space, asked: Mapping[str | None, Goal], *, first: bool
    ) -> None:
        self.runner, self.space, self.asked, self.first = runner, space, asked, first
        self.grid: Grid = {}
        self.listed: dict[int, Setting] = {}

    def setting(self, row: int) -> Setting:
        if row in self.listed:
            return dict(self.listed[row])
        places = np.unravel_index(row, tuple(map(len, self.grid.values())))
        return {name: self.grid[name][at] for name, at in zip(self.grid, places, strict=True)}

    def _begin(self, table: pd.DataFrame) -> None:
        goals = {pick(table, name, PLAYED): goal for name, goal in self.asked.items()}
        self.found, self.shown, self.attrs = table, len(table), dict(table.attrs)
        self.ranking = Ranking(goals, table, first=self.first)

    def _add(self, settings: list[Setting], rows: pd.DataFrame) -> None:
        self.listed |= dict(enumerate(settings, len(self.found)))
        self.found = pd.concat([self.found, rows], ignore_index=True)

    def exhaust(self, grid: Grid) -> None:
        """Try the whole grid, then close in on the best along each `between` knob."""
        self.grid = grid
        self._begin(self.runner.grid(grid, _SCREENING))
        start = self.setting(self.ranking.order(self.found)[0])
        best, row = dict(start), None
        for name, span in self.space.ranges.items():
            # Finer steps than the grid's would only chase a sample's noise.
            if not isinstance(span, Between) or self.runner.games:
                continue
            step = grid[name][1] - grid[name][0]
            for _ in range(_POLISH_ROUNDS):
                near = Between(max(best[name] - step, span.low), min(best[name] + step, span.high))
                finer: Grid = {knob: [fixed] for knob, fixed in best.items()}
                finer[name] = sorted({best[name], *near.points(_POLISH_POINTS)})
                table = self.runner.grid(finer, _SCREENING)
                place = self.ranking.order(table)[0]
                best[name], row, step = finer[name][place], table.loc[[place]], step / 4
        if row is not None and best != start:
            self._add([best], row)

    def explore(self, budget: int) -> None:
        """Spread half the budget evenly, and spend the rest ever closer to the best so far."""
        space = self.space
        spread = space.snap(space.sobol(math.ceil(budget / 2), seed=0))
        points = dict.fromkeys(sorted(map(tuple, spread)))
        self.listed = dict(enumerate(space.setting(np.array(point)) for point in points))
        self._begin(self.runner.common(list(self.listed.values()), _SCREENING))
        dice = np.random.default_rng(0)
        ordered = np.array([space.ordered(name) for name in space.free])
        cells = 1 / np.array(list(space.counts.values()))
        for done, reach in enumerate(_STEPS):
            count = math.ceil((budget - len(points)) / (len(_STEPS) - done))
            parents = np.array(list(points))[self.ranking.order(self.found)[:_PARENTS]]
            near = parents[np.arange(20 * count) % len(parents)]
            steps = dice.normal(size=near.shape) * np.maximum(reach, cells)
            swapped = np.where(dice.random(near.shape) < 0.2, dice.random(near.shape), near)
            tries = dict.fromkeys(map(tuple, space.snap(np.where(ordered, near + steps, swapped))))
            if new := [point for point in tries if point not in points][:count]:
                points |= dict.fromkeys(new)
                self._try([space.setting(np.array(point)) for point in new])
        self.shown = len(self.found)

    def _try(self, settings: list[Setting]) -> None:
        try:
            rows = self.runner.common(settings, _SCREENING)
        except Exception as error:
            # A small round may lie wholly where the model fails, which must not end the search.
            warn(f"{len(settings)} settings failed, left as NaN: {error}")
            rows = pd.DataFrame(settings)
        self._add(settings, rows)

    def conclude(self, complete: bool) -> tuple[int, Tuning]:
        """The row of the best setting, and the report on it."""
        found, ranking, runner = self.found, self.ranking, self.runner
        if runner.games:
            row = race(runner, ranking, found, self.setting)
        else:
            del found[PLAYED]
            row = self.shown if len(found) > self.shown else ranking.order(found)[0]
        runner.model.zeros.fill_earlier(found)
        found.attrs, figures, order = self.attrs, found.iloc[row].to_dict(), ranking.order(found)
        sampled = ranking.goals if runner.games and figures[PLAYED] > 0 else ()
        return row, Tuning(
            best=self.setting(row),
            values={name: float(figures[name]) for name in ranking.goals},
            intervals={x: (figures[f"{x}_low"], figures[f"{x}_high"]) for x in sampled},
            met=ranking.meets(found, row),
            complete=complete,
            games=runner.games,
            table=found.iloc[: self.shown].copy(),
            ranking=ranking,
            _found=found.loc[order[order != row].insert(0, row)],
            _edges=self.space.edges(self.setting(row)),
            _continuous=self.space.continuous,
            inherited=runner.inherited,
        )
