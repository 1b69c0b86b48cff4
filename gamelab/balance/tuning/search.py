"""`tune`: the setting that minimises the distance from the goals, as `Ranking` orders it."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from gamelab._progress import Progress
from gamelab._warnings import warn
from gamelab.balance.cases import Across, for_case, measures_asked
from gamelab.balance.goal_files import Terms, base_of, play_of
from gamelab.balance.goals import read_goals
from gamelab.balance.model import Model
from gamelab.balance.runner import Runner
from gamelab.balance.space import (
    MAX_SETTINGS,
    Knobs,
    Setting,
    Space,
    describe,
    read_knobs,
    settings,
)
from gamelab.balance.tuning import evolution
from gamelab.balance.tuning.each import Tunings
from gamelab.balance.tuning.fewest_changes import fewest_changes as find_fewest_changes
from gamelab.balance.tuning.fitting import DISTANCE, POOR_FIT, Fit
from gamelab.balance.tuning.guided import Guided
from gamelab.balance.tuning.lattice import Lattice
from gamelab.balance.tuning.racing import race
from gamelab.balance.tuning.result import Tuning, jump_over_goal
from gamelab.balance.tuning.trials import Trials
from gamelab.chance import Dist, checks

BUDGET = 500
_BATCHED_GRID = 1_000_000
#: From this many knobs, a search fits a model of the response.
MANY_KNOBS = 4


def tune(
    model: Any,
    knobs: Knobs,
    *,
    target: float | str | Dist | None = None,
    at_least: float | None = None,
    at_most: float | None = None,
    targets: Mapping[str, Any] | None = None,
    using: Callable[..., Any] | None = None,
    of: str | None = None,
    budget: int | None = None,
    strict: bool = True,
    jobs: int | None = None,
    across: Mapping[str, Any] | None = None,
    each: Mapping[str, Any] | None = None,
    fewest_changes: bool = False,
) -> Any:
    """Find the setting nearest to `target`, or the first that meets `at_least` and `at_most`.

    If the model calls `simulate`, the winner must also pass on fresh games, which give its figures.
    `model`, `knobs`, `using` and `jobs` are as in `sweep`.

    Args:
        target: A number to come near, "max" or "min", or a Dist to fit. A number is refused if it
            lies beyond all values found by over a tenth of their spread. Any other wide miss comes
            with a warning and `met` false.
        targets: For several measures, each one's `(low, high)`, with None for an open end, or a
            number to come near, "max" or "min". The best setting is then the one with most room
            to spare. "edge" stands for every role's edge, or with no roles every seat's.
        of: The measure that `target`, `at_least` or `at_most` is about.
        budget: A space of more settings is searched, not exhausted. With `targets` it is 500.
        strict: False returns the nearest setting, with no error, if none meets the goal.
        across: One setting must meet the goals at each of these, as in {"players": [3, 4]}, or in
            each of the games from `variants`. A target for one case is named as in
            "win_0 (players=3)", here and with `each`.
        each: Tune afresh for each of these, as in {"level": range(1, 11)}, and return a `table`.
        fewest_changes: Start from the game's own values, or the model's defaults, and prefer
            fewer knobs, then smaller steps. The answer reads as patch notes.

    >>> import gamelab as gl
    >>> tune(lambda dice: (dice @ gl.d(6)).at_least(20), {"dice": range(1, 20)}, at_least=0.9).best
    {'dice': 8}
    >>> knobs = {"dice": range(1, 9), "sides": [4, 6, 8, 10]}
    >>> goals = {"mean": (17, 18), "std": (None, 3.5)}
    >>> tune(lambda dice, sides: dice @ gl.d(sides), knobs, targets=goals).best
    {'dice': 7, 'sides': 4}
    >>> roll = lambda dice=3, sides=6: dice @ gl.d(sides)
    >>> tune(roll, knobs, targets={"mean": (13, 18)}, fewest_changes=True).changes
    {'dice': (3, 4)}
    """
    fit = Fit(target, of) if isinstance(target, Dist) else None
    goals = read_goals(
        "min" if fit else target, at_least, at_most, targets, DISTANCE if fit else of
    )
    space, fewest = Space(read_knobs(knobs, model)), checks.flag("fewest_changes", fewest_changes)
    cases, levels = Across.read(across, model), Across.read(each, model, "each")
    if levels.variants:
        raise TypeError('each takes the values of a knob, as in {"level": range(1, 11)}.')
    cases.check_apart(space.ranges, "tuned")
    levels.check_apart(space.ranges, "tuned", "each")
    cases.check_apart(levels.names, "in each")
    if budget is not None:
        budget = checks.one_whole("budget", budget, 1, MAX_SETTINGS)

    def tuned(level: Setting) -> Tuning:
        if not (own := for_case(goals, describe(level), levels.labels)):
            raise ValueError(f"targets has no goal for {describe(level)}, which is in each.")
        wanted = measures_asked(own, cases.labels)
        checked = Model(model, [*space.ranges, *cases.names, *level], using, wanted)
        checked.read = fit or checked.read
        runner = Runner(checked, jobs, {n: x | level for n, x in cases.cases(checked).items()})
        trials = Trials(runner, space, own, first=targets is None and not fewest)
        found = find_fewest_changes(trials, budget or BUDGET) if fewest else _search(trials, budget)
        asked = {name or next(iter(trials.goals))[0]: goal for name, goal in own.items()}
        found = replace(found, terms=Terms(asked, cases, play_of(using, model), base_of(model)))
        if fit:
            fits = {n: fit.dist(checked.answer(found.best | x)) for n, x in runner.cases.items()}
            close = max(found.values.values()) <= POOR_FIT
            found = replace(found, fits=fits, aim=fit.target, met=found.met and close)
        return found

    every, results = settings(levels.knobs), []
    with Progress("Tuning", "levels", len(every)) as bar:
        for level in every:
            results.append(tuned(level))
            bar.update()
    answer = results[0] if each is None else Tunings(every, results)
    if strict and not answer.met:
        finer = all(jump_over_goal(found) for found in results if not found.met)
        fix = "Try finer steps, add a knob" if finer else "Widen the range"
        fix += " or change the goal, or pass strict=False"
        if not all(found.in_reach for found in results):
            raise ValueError(f"{answer!r}\n{fix} to chart it.")
        warn(f"{answer!r}\n{fix} to accept the nearest.")
    return answer


def _search(trials: Trials, budget: int | None) -> Tuning:
    runner, space = trials.runner, trials.space
    usual = MAX_SETTINGS if trials.first else _BATCHED_GRID if runner.model.batched else BUDGET
    complete, budget = evolution.cost_of_exhausting(space) <= (budget or usual), budget or BUDGET
    if complete:
        evolution.exhaust(trials)
    elif len(space.free) < MANY_KNOBS:
        evolution.spread(trials, math.ceil(budget / 2))
        evolution.evolve(trials, budget)
    else:
        row = _guide(trials, budget)
        if runner.games:
            return trials.report(row, False, Tuning)
        evolution.evolve(trials, budget)  # exact figures are worth refining
    return trials.report(
        race(trials) if runner.games else evolution.best_row(trials), complete, Tuning
    )


def _guide(trials: Trials, budget: int) -> int:
    space, knobs = trials.space, len(trials.space.free)
    if trials.space.holds(trials.start):
        lattice, trials.before = Lattice(space, trials.start), 0
    else:
        lattice = Lattice(space, None)
        evolution.try_start(trials)
    search = Guided(trials, lattice, budget, lattice.scattered(2 * knobs + 4))
    row = search.meet(knobs, min(20 + 6 * knobs, budget // 4 + 1), smallest=False)
    if row is None:
        row = int(search.estimates(knobs).index[0])
        search.confirm(row)
    return row
