"""`tune`: try the settings, refine the best, and if it was sampled, race and confirm it."""

import math
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from gamelab._warnings import warn
from gamelab.balance.goals import Goal, Ranking, read_goals
from gamelab.balance.model import Model
from gamelab.balance.space import (
    MAX_SETTINGS,
    Between,
    Grid,
    Knobs,
    Setting,
    Space,
    read_knobs,
    sobol,
)
from gamelab.balance.sweeps.grid import as_grid, pick
from gamelab.balance.tuning.confirmation import PLAYED, Runner, cached_error, without_count
from gamelab.balance.tuning.result import Tuning
from gamelab.chance import checks

if TYPE_CHECKING:
    import pandas as pd

BUDGET = 500
_BATCHED_GRID = 1_000_000
_POLISH_ROUNDS, _POLISH_POINTS = 16, 9
_REFINING_ROUNDS, _PARENTS = 12, 4
#: Multiples of the model's own games: for a first look, then (settings kept, games) in each heat.
_SCREENING = 0.25
_HEATS = ((8, 1), (4, 2))
_CONFIRMATIONS = 3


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

    `targets` gives several measures a `(low, high)` each, with None for an open end, or a lone
    number to come near; the best setting is then the one with most room to spare. A space of more
    than `budget` settings is searched, not exhausted; with `targets` the default is 500.

    If no setting meets the goal, the error gives the nearest; `strict=False` returns it instead.
    A lone number is refused when it lies beyond all values found by over a tenth of their spread.
    If the nearest setting is far from it in another way, it comes with a warning and `met` false.
    If the model calls `simulate`, the winner must also pass on fresh games, which give its figures.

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
    grid = as_grid(space.ranges)
    runner = Runner(Model(model, grid, using, list(goals)), jobs)
    search = _Search(runner, space, goals, first=targets is None)
    spans = sum(isinstance(span, Between) for span in space.ranges.values())
    cost = math.prod(map(len, grid.values())) + spans * _POLISH_ROUNDS * (_POLISH_POINTS + 1)
    if budget is not None:
        limit = budget = checks.one_whole("budget", budget, 1, MAX_SETTINGS)
    elif targets is None:
        limit = MAX_SETTINGS
    else:
        limit = _BATCHED_GRID if runner.model.batched else BUDGET
    if cost <= limit:
        search.exhaust(grid)
    else:
        search.explore(budget or BUDGET)
    row = search.choose()
    tuning = search.conclude(row, complete=cost <= limit)
    if strict and not tuning.met:
        fix = "Widen the range or change the goal, or pass strict=False"
        if not search.in_reach(row):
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

    def _begin(self, table: "pd.DataFrame") -> None:
        goals = {pick(without_count(table), name): goal for name, goal in self.asked.items()}
        self.found, self.shown, self.attrs = table, len(table), dict(table.attrs)
        self.ranking = Ranking(goals, table, first=self.first)

    def _add(self, settings: list[Setting], rows: "pd.DataFrame") -> None:
        import pandas as pd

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
        space, axes = self.space, len(self.space.free)
        spread = space.snap(sobol(math.ceil(budget / 2), axes, seed=0))
        points = dict.fromkeys(sorted(map(tuple, spread)))
        self.listed = dict(enumerate(space.setting(np.array(point)) for point in points))
        self._begin(self.runner.common(list(self.listed.values()), _SCREENING))
        dice = np.random.default_rng(0)
        ordered = np.array([space.ordered(name) for name in space.free])
        cells = 1 / np.array(list(space.counts.values()))
        for done, reach in enumerate(np.geomspace(0.2, 0.002, _REFINING_ROUNDS)):
            count = math.ceil((budget - len(points)) / (_REFINING_ROUNDS - done))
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
        import pandas as pd

        try:
            rows = self.runner.common(settings, _SCREENING)
        except Exception as error:
            # A small round may lie wholly where the model fails, which must not end the search.
            warn(f"{len(settings)} settings failed, left as NaN: {error}")
            rows = pd.DataFrame(settings)
        self._add(settings, rows)

    def _rewrite(self, row: int, figures: Mapping[Any, Any]) -> None:
        for name, figure in figures.items():
            if name not in self.space.ranges:
                self.found.loc[row, name] = figure

    def _race(self) -> list[int]:
        """Give more games to fewer settings in each heat; all of them, in the order they end."""
        order = list(self.ranking.order(self.found))
        if self.first and not self.ranking.lone.any():
            # The first to meet a bound is next to it, where a near miss may be bad luck.
            close = np.argsort(abs(self.ranking.gaps(self.found)[:, 0]), kind="stable").tolist()
            order = list(dict.fromkeys(x for pair in zip(order, close, strict=True) for x in pair))
        names = list(self.ranking.goals)
        for done, (kept, scale) in enumerate(_HEATS):
            rows = sorted(order[:kept])
            if len(rows) == 1:
                break
            heat = self.runner.common(list(map(self.setting, rows)), scale, self.runner.fresh())
            screened = self.found[names].copy()
            for place, row in enumerate(rows):
                if self.found[PLAYED].gt(0)[row] and heat[PLAYED][place] == 0:
                    raise cached_error(self.runner.model, self.setting(row))
                self._rewrite(row, heat.iloc[place].to_dict())
            if done:
                order = [*self.ranking.order(self.found.loc[rows]), *order[kept:]]
            else:
                # Shared seeds tilt every screened figure alike. The first heat shows by how much,
                # and so brings back settings that the tilt kept out.
                level = screened + (self.found[names] - screened).loc[rows].mean().fillna(0)
                level.loc[rows] = self.found.loc[rows, names]
                order = list(self.ranking.order(level))
        return order

    def in_reach(self, row: int) -> bool:
        """Whether a setting meets every range, and no lone number is far beyond all values."""
        met = bool(self.ranking.within(self.found.loc[[row]])[0])
        for name, goal in self.ranking.goals.items():
            if met and goal.nearest and goal.gap(self.found[name][row]):
                least, most = self.found[name].min(), self.found[name].max()
                met = bool(least - (most - least) / 10 <= goal.low <= most + (most - least) / 10)
        return met

    def _close(self, row: int, name: str, aim: float) -> bool:
        """Whether a setting's figure is near enough to a lone number to be said to meet it."""
        figures, values = self.found.loc[row], self.found[name].to_numpy(dtype=float)
        gaps, usable = self.ranking.goals[name].gap(values), np.isfinite(values)
        low, high = figures.get(f"{name}_low", math.nan), figures.get(f"{name}_high", math.nan)
        if not gaps[row] or -math.inf < low <= aim <= high < math.inf:
            return True
        spread, allowed = np.ptp(values[usable]), usable & self.ranking.within(self.found)
        if not values[allowed].min() <= aim <= values[allowed].max():
            # A few huge values stretch the spread, so the number's own size is a limit too.
            return bool(gaps[row] <= min(spread / 10, abs(aim) / 3 or math.inf))
        # Coarse steps may keep a lone number some way off, but a compromise with another may not.
        compromise = self.ranking.lone.sum() > 1 and gaps[row] > gaps[allowed].min()
        return bool(gaps[row] <= spread / (10 if compromise else 3))

    def _confirm(self) -> int:
        """The first contender that passes on fresh games, or else the nearest that was tested."""
        screened = self.found.iloc[:0]
        figures = [name for name in self.found if name not in [*self.space.ranges, PLAYED]]
        numbers = self.found[figures].select_dtypes("number")
        self.found = self.found.astype(dict.fromkeys(numbers, float))
        order = self._race()
        self.found["retested"] = False
        hopeful = self.ranking.within(self.found)
        # With nothing in range the leader is still measured, for an honest nearest.
        for row in ([x for x in order if hopeful[x]] or order[:1])[:_CONFIRMATIONS]:
            if self.found[PLAYED].gt(0)[row]:
                fresh = self.runner.confirm(self.setting(row), self.ranking.goals, screened)
                self._rewrite(row, fresh)
            self.found.loc[row, "retested"] = True
            if self.in_reach(row):
                return row
        return self.ranking.order(self.found[self.found["retested"]])[0]

    def choose(self) -> int:
        """The row of the best setting."""
        if self.runner.games:
            return self._confirm()
        self.found = without_count(self.found)
        refined = len(self.found) > self.shown
        return self.shown if refined else self.ranking.order(self.found)[0]

    def conclude(self, row: int, *, complete: bool) -> Tuning:
        sampled = bool(self.runner.games and self.found[PLAYED].gt(0)[row])
        lone = {name: goal.low for name, goal in self.ranking.goals.items() if goal.nearest}
        self.found.attrs = self.attrs
        names, figures = self.ranking.goals, self.found.iloc[row].to_dict()
        order = self.ranking.order(self.found)
        return Tuning(
            best=self.setting(row),
            values={name: float(figures[name]) for name in names},
            intervals={
                name: (float(figures[f"{name}_low"]), float(figures[f"{name}_high"]))
                for name in names
                if sampled
            },
            met=self.in_reach(row) and all(self._close(row, *aim) for aim in lone.items()),
            complete=complete,
            games=self.runner.games,
            table=self.found.iloc[: self.shown].copy(),
            ranking=self.ranking,
            _found=self.found.loc[order[order != row].insert(0, row)],
            _edges=tuple(self.space.edges(self.setting(row)).items()),
            _continuous=tuple(n for n, count in self.space.counts.items() if count == math.inf),
            inherited=self.runner.inherited,
        )
