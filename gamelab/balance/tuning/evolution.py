"""Searches that need no model of the response: a whole grid, and an evolution strategy.

A grid is tried in full. Each `between` knob is then refined in turn by a pattern search, whose
step is quartered `_POLISH_ROUNDS` times. In a larger space, half the budget goes on a Sobol
sequence, and the rest on Gaussian steps from the `_PARENTS` best, shrinking through `_STEPS`
(Beyer and Schwefel, "Evolution strategies: a comprehensive introduction", 2002). Both stop after a
fixed number of rounds, and may end at a local optimum.
"""

import math
from contextlib import suppress

import numpy as np
import pandas as pd

from gamelab.balance.space import Between, Grid, Space, index_of
from gamelab.balance.tuning.trials import Trials

_POLISH_ROUNDS, _POLISH_POINTS = 16, 9
#: A step's standard deviation in each round, as a part of the knob's range.
_STEPS, _PARENTS = np.geomspace(0.2, 0.002, 12), 4
#: The part of the model's own games that a first look plays.
SCREENING = 0.25


def cost_of_exhausting(space: Space) -> int:
    polish = len(space.continuous) * _POLISH_ROUNDS * (_POLISH_POINTS + 1)
    return math.prod(map(len, space.grid().values())) + polish


def try_start(trials: Trials) -> pd.DataFrame | None:
    """The row of the current design, if it is one of the settings to choose from.

    One that falls between the values given is measured only to compare with. One beyond them is
    not tried, since a game is often tuned at a smaller size than its own.
    """
    if trials.space.holds(trials.start, between=True):
        with suppress(Exception):  # the other settings will show what is wrong
            table = trials.runner.common([trials.start], SCREENING)
            trials.before = {str(name): x for name, x in table.iloc[0].items()}
            return table if trials.space.holds(trials.start) else None
    return None


def exhaust(trials: Trials) -> None:
    """Try the whole grid, then close in on the best along each `between` knob."""
    runner, space = trials.runner, trials.space
    trials.grid = grid = space.grid()
    if on_grid := Space(grid).holds(trials.start):
        places = [index_of(value, grid[knob]) or 0 for knob, value in trials.start.items()]
        trials.before = int(np.ravel_multi_index(places, [len(x) for x in grid.values()]))
    current = None if on_grid else try_start(trials)
    trials.begin(
        runner.grid(grid, SCREENING, trials.before if isinstance(trials.before, int) else 0)
    )
    trials.shown = len(trials.found)
    start = trials.setting(trials.ranking.order(trials.found)[0])
    best, row = dict(start), None
    for name, span in space.ranges.items():
        # Finer steps than the grid's would only chase a sample's noise.
        if not isinstance(span, Between) or runner.games:
            continue
        step = grid[name][1] - grid[name][0]
        for _ in range(_POLISH_ROUNDS):
            near = Between(max(best[name] - step, span.low), min(best[name] + step, span.high))
            finer: Grid = {knob: [fixed] for knob, fixed in best.items()}
            finer[name] = sorted({best[name], *near.points(_POLISH_POINTS)})
            table = runner.grid(finer, SCREENING)
            place = trials.ranking.order(table)[0]
            best[name], row, step = finer[name][place], table.loc[[place]], step / 4
    if row is not None and best != start:
        trials.add([best], row)
    if current is not None:
        trials.add([trials.start], current)


def best_row(trials: Trials) -> int:
    """The best of exact figures. A refined setting has already beaten the rest of its grid."""
    found, shown = trials.found, trials.shown or 0
    refined = shown in trials.listed and trials.listed[shown] is not trials.start
    return int(trials.ranking.order(found.iloc[shown:] if refined else found)[0])


def spread(trials: Trials, count: int) -> None:
    """Try the current design, and cover the space evenly."""
    space, current = trials.space, try_start(trials)
    points = set(map(tuple, space.snap(space.sobol(count, seed=0))))
    if current is not None:
        points = set(sorted(points - {space.point(trials.start)})[: count - 1])
    every = [space.setting(np.array(point)) for point in sorted(points)]
    table = trials.runner.common(every, SCREENING) if every else None
    if current is not None:
        attrs, trials.before, every = current.attrs, 0, [trials.start, *every]
        table = pd.concat([current, table], ignore_index=True)
        table.attrs = attrs
    assert table is not None
    trials.listed = dict(enumerate(every))
    trials.begin(table)


def evolve(trials: Trials, budget: int) -> None:
    """Spend what is left of the budget ever closer to the best so far."""
    space, dice = trials.space, np.random.default_rng(0)
    points = [space.point(setting) for setting in trials.listed.values()]
    ordered = np.array([space.ordered(name) for name in space.free])
    cells = 1 / np.array(list(space.counts.values()))
    for done, reach in enumerate(_STEPS):
        count = max(math.ceil((budget - len(points)) / (len(_STEPS) - done)), 0)
        parents = np.array(points)[trials.ranking.order(trials.found)[:_PARENTS]]
        near = parents[np.arange(20 * count) % len(parents)]
        steps = dice.normal(size=near.shape) * np.maximum(reach, cells)
        swapped = np.where(dice.random(near.shape) < 0.2, dice.random(near.shape), near)
        tries = dict.fromkeys(map(tuple, space.snap(np.where(ordered, near + steps, swapped))))
        tried = set(points)
        if new := [point for point in tries if point not in tried][:count]:
            points += new
            settings = [space.setting(np.array(point)) for point in new]
            trials.add(settings, trials.attempt(settings, SCREENING))
