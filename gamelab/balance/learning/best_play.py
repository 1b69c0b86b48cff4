"""`best_play`: solve a game if that is affordable, and otherwise learn it and simulate."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from gamelab import engine
from gamelab._warnings import warn
from gamelab.balance import neighbours
from gamelab.balance.budget import solve_if_affordable
from gamelab.balance.learning.learner import Learner, check_start, checked_effort
from gamelab.engine import Bot, Game, LearnedBot, Result, Sampling, sharing

#: The bots that are learned apart, and each one's effort: from nothing, and from a neighbour.
LEARNERS, COLD, WARM = 3, 0.5, 0.25
#: The calls that exploring may take at effort 1: about as long as the learning would.
_SOLVING = 200_000_000


def best_play(
    game: Game,
    *,
    effort: float = 1,
    start: Bot | None = None,
    games: int = 6000,
    seed: int | None = 0,
    jobs: int | None = None,
) -> Result:
    """The result of the strongest play that can be afforded, with its `bot`.

    That is what `solve` gives, if it can. Otherwise three bots learn the game apart and each plays
    itself, and the intervals allow for how far they differ. As `using=` in a sweep or a tuning,
    they learn again at each setting, starting from the bots of the nearest one so far.

    Args:
        effort: The work of solving or learning. At 1, a first learning takes about two minutes on
            two cores, and each further setting about one.
        games: How many to simulate, if it comes to that.
        start, seed, jobs: As for `learn`.

    >>> import gamelab as gl
    >>> class Duel(gl.Game):
    ...     def start(self):
    ...         return "ready"
    ...     def step(self, state, play):
    ...         return gl.End(scores=(play.roll(play.choose(0, ("d2", "d4"))), play.roll("d2")))
    >>> result = best_play(Duel())
    >>> result.exact, result.share
    (True, (0.75, 0.25))
    """
    engine.check_game(game)
    effort = checked_effort(effort)
    check_start(start, game.players)
    sampling = Sampling.checked(games, seed, jobs, fewest=2 * LEARNERS)
    known = neighbours.active()
    calls = _SOLVING * max(effort, 0.15)
    if not known.has(game, effort, seed) and (solution := solve_if_affordable(game, calls, jobs)):
        return solution
    games, shared = engine.replicate(sampling.games, None if seed is None else sampling.seed)
    seeds = np.random.SeedSequence(sampling.seed if shared is None else shared)
    sampling = sampling._replace(games=games, seed=int(seeds.generate_state(1)[0]))
    try:
        bots = known.bots(game, effort, seed, partial(_learned, game, effort, sampling, start))
    except engine.NoDecisions:
        with engine.replication(0, 1):
            return sampling.run(game, [engine.bots.random] * game.players)
    # Simulating is quick beside learning, so it takes the same cores.
    sampling = sampling._replace(jobs=(sharing.threads_for(jobs) or -1) if effort > 0.2 else jobs)
    with engine.replication(0, 1):
        result = engine.simulate_learners(game, bots, sampling)
    if result.caution and not known.sweeping:
        warn(f"These figures may describe the bots and not the game: {result.caution}.")
    return result


def _learned(
    game: Game,
    effort: float,
    sampling: Sampling,
    first: Bot | None,
    earlier: Sequence[LearnedBot] | None,
) -> list[LearnedBot]:
    """Each bot goes on from its own forerunner, so that the three stay independent."""
    each, bots = effort * (WARM if earlier else COLD), []
    for number in range(LEARNERS):
        seed, start = sampling.seed * LEARNERS + number, earlier[number] if earlier else first
        bots.append(
            Learner(game, each, seed, sampling.jobs, None, start).train().measured(part=0.4)
        )
    return bots
