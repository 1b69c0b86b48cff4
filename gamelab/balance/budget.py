"""Exact if affordable, else sampled: how much exploring, and how many games, a `Pace` allows."""

from collections.abc import Sequence

from gamelab import engine
from gamelab.engine import MAX_STEPS, Bot, Game, Limits, Pace, Profile, Result, Sampling, Solution

#: Function calls, at several million a second: in one batch of games, and in exploring a game.
BATCH, EXPLORING = 12_000_000, 16_000_000
#: For a game that is explored once, and for one that is explored with bot after bot.
ONCE, REPEATED = Limits(150_000, work=1_000_000), Limits(40_000, 20_000, 400_000)
_SIZES = (100, 200, 500, 1000, 2000, 5000)


def batch_size(pace: Pace) -> int:
    """The games in a sample. The sizes are few, so that a small edit seldom changes it."""
    return max([size for size in _SIZES if size * pace.calls <= BATCH], default=_SIZES[0])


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
        try:
            if bots is None:
                return engine.solve_profile(self.game, limits)
            return engine.evaluate_profile(self.game, bots, limits, every_option)
        except engine.NotExact as error:
            self.too_large = isinstance(error, engine.TooLarge)
            return None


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


def all_exact_or_all_sampled(
    runs: Sequence[tuple[Budget, Sequence[Bot]]], sampling: Sampling
) -> list[Result]:
    """The result of each game with its bots, found alike so that they can be combined."""
    exact = []
    for budget, bots in runs:
        pace = None if budget.too_large else Pace.of(budget.game, bots, 0, sampling.max_steps)
        if not (profile := pace and budget.explore(bots, pace)):
            return [sampling.run(each.game, seated) for each, seated in runs]
        exact.append(profile.result)
    return exact
