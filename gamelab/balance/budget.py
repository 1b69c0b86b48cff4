"""Exact if affordable, else sampled: how much exploring, and how many games, a `Pace` allows."""

import os
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from typing import Any

from gamelab import engine
from gamelab.engine import (
    MAX_STEPS,
    Bot,
    Game,
    Limits,
    Pace,
    Profile,
    Result,
    Sampling,
    Solution,
    sharing,
)

#: Function calls, at one or two million a second: in one batch of games, and in exploring a game.
BATCH, EXPLORING = 5_000_000, 16_000_000
#: For a game that is explored once, and for one that is explored with bot after bot.
ONCE, REPEATED = Limits(150_000, work=1_000_000), Limits(40_000, 20_000, 400_000)
_COMPILED = 1000
_TOO_LARGE = "too large"
_SIZES = (100, 200, 500, 1000, 2000, 5000)


def batch_size(pace: Pace) -> int:
    """The games in a sample. The sizes are few, so that a small edit seldom changes it."""
    return max([size for size in _SIZES if size * pace.calls <= BATCH], default=_SIZES[0])


def calls_in_a_game(game: Game, bots: Sequence[Bot], sampling: Sampling) -> float:
    """What one simulated game costs, which is little if these bots have compiled twins."""
    if engine.is_compiled(game, bots):
        return _COMPILED
    return Pace.of(game, bots, sampling.seed, sampling.max_steps).calls


class Budget:
    """Tries exact methods on one game, and notes whether the last try proved `too_large`."""

    def __init__(self, game: Game, limits: Limits = REPEATED) -> None:
        self.game, self.limits, self.too_large = game, limits, False

    def explore(
        self, bots: Sequence[Bot] | None, pace: Pace | None, every_option: bool = False
    ) -> Profile | None:
        """The play of these bots, or best play without any; None if it must be sampled.

        With no `pace`, work is not limited. A fault in the rules is raised.
        """
        limits = self.limits
        if pace is not None:
            limits = limits._replace(work=min(EXPLORING * pace.steps / pace.calls, limits.work))
            if _is_hopeless(self.game, None if every_option else bots, pace, limits):
                self.too_large = True
                return None
        try:
            if bots is None:
                return engine.solve_profile(self.game, limits)
            return engine.evaluate_profile(self.game, bots, limits, every_option)
        except engine.NotExact as error:
            self.too_large = isinstance(error, engine.TooLarge)
            return None


def _is_hopeless(game: Game, bots: Sequence[Bot] | None, pace: Pace, limits: Limits) -> bool:
    """Whether a little play shows the game to be far past these limits, so that trying is waste."""
    if engine.usual_paths(game, bots) > 30 * min(limits.paths, limits.work):
        return True
    room, steps = min(limits.states, limits.work), min(limits.work / 10, 20_000)
    # A short look lets most small games through.
    if pace.steps < 10 or engine.fewest_states(game, bots, steps / 10) < room / 30:
        return False
    return engine.fewest_states(game, bots, steps) > 2 * room


def solve_if_affordable(game: Game, calls: float, jobs: int | None) -> Solution | None:
    """Best play, unless exploring the game would take more than about so many function calls."""
    if engine.solves_quickly(game):
        return engine.solve(game, jobs=jobs)
    pace = Pace.of(game, [engine.bots.random] * game.players, 0, MAX_STEPS)
    paths = calls * pace.steps / pace.calls
    # A state is seldom left by fewer than three paths, and with secrets it takes far more room.
    states = min(int(paths / (12 if engine.has_secrets(game) else 3)), Limits().states)
    if engine.fewest_states(game) > states:
        return None
    try:
        return engine.solve_within(game, Limits(states, work=paths))
    except engine.NotExact:
        return None


Run = tuple[Game, Sequence[Bot]]


def exact_where_affordable(
    groups: Sequence[Sequence[Run]], sampling: Sampling, too_large: bool = False
) -> list[list[Result]]:
    """The result of each game with its bots. Those of a group are found alike, so that they can be
    combined; and once a game proves `too_large`, the groups after it are sampled untried."""
    exact: dict[int, Any] = {}
    work = partial(_exactly, groups, sampling.max_steps, os.getpid())
    with sharing.obeying(sampling.jobs):
        count = 0 if too_large else len(groups)
        tries = sharing.one_by_one(work, count, [groups], sampling.jobs, comparable=False)
        with closing(tries):
            for place, found in tries:
                exact[place] = found
                if found == _TOO_LARGE and all(x in exact for x in range(place)):
                    break
    last = min(
        (place for place, found in exact.items() if found == _TOO_LARGE), default=len(groups)
    )
    exact = {place: found for place, found in exact.items() if place < last and found is not None}
    rest = [run for place, group in enumerate(groups) if place not in exact for run in group]
    samples = iter(sampling.run_all(rest))
    return [
        list(map(_as_result, group, exact[place]))
        if place in exact
        else [next(samples) for _ in group]
        for place, group in enumerate(groups)
    ]


def _exactly(
    groups: Sequence[Sequence[Run]], max_steps: int, caller: int, span: range
) -> list[Any]:
    """For each group its Results, or from a helper their summaries; or None or `_TOO_LARGE`."""

    def attempt(group: Sequence[Run]) -> Any:
        found = []
        for game, bots in group:
            budget = Budget(game)
            if not (profile := budget.explore(bots, Pace.of(game, bots, 0, max_steps))):
                return _TOO_LARGE if budget.too_large else None
            result = profile.result
            found.append(result if os.getpid() == caller else engine.Recomputed.summary(result))
        return found

    return [attempt(groups[place]) for place in span]


def _as_result(run: Run, found: Any) -> Result:
    return found if isinstance(found, Result) else engine.Recomputed.result(*run, *found)
