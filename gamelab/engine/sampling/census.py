"""A quick lower estimate of how many states a game has, from random play.

It is the bias-corrected Chao2 estimator of the species in a population (Chao, "Estimating the
population size for capture-recapture data with unequal catchability", 1987): the states met, plus
f1 (f1 - 1) / 2 (f2 + 1), where f1 and f2 count those met in exactly one game and in exactly two.
"""

from collections import Counter

from gamelab.engine.game import Game
from gamelab.engine.play import random
from gamelab.engine.sampling.rollout import SamplingPlay

_STEPS, _GAMES, _LONGEST = 20_000, 500, 1000


def fewest_states(game: Game) -> float:
    """0 if the game's states cannot be compared."""
    play, steps, number = SamplingPlay(game, [random] * game.players), 0, 0
    games: Counter[int] = Counter()
    while steps < _STEPS and number < _GAMES:
        met = [play.begin(0, number)]
        while len(met) < _LONGEST and play.run(met[-1], 1)[0] is None:
            met.append(play.state)
        try:
            games.update(set(met))
        except TypeError:
            return 0.0
        steps, number = steps + len(met), number + 1
    f = Counter(games.values())
    return len(games) + f[1] * (f[1] - 1) / (2 * f[2] + 2)
