"""Quick estimates of how large a game is, from a little play.

That of its states is the bias-corrected Chao2 estimator of the species in a population (Chao,
"Estimating the population size for capture-recapture data with unequal catchability", 1987): the
states met, plus f1 (f1 - 1) / 2 (f2 + 1), where f1 and f2 count those met in exactly one game and
in exactly two.
"""

import math
import statistics
from collections import Counter
from collections.abc import Sequence
from typing import Any

from gamelab.engine.game import Bot, Game
from gamelab.engine.play import random
from gamelab.engine.sampling.rollout import SamplingPlay
from gamelab.engine.sampling.scripted import transcribe

_STEPS, _GAMES, _LONGEST = 20_000, 500, 1000


def fewest_states(game: Game, bots: Sequence[Bot] | None = None, most: float = _STEPS) -> float:
    """From about `most` steps of these bots' play, or random play. 0 if states have no `==`."""
    play, steps, number = SamplingPlay(game, bots or [random] * game.players), 0, 0
    games: Counter[int] = Counter()
    while steps < min(most, _STEPS) and number < _GAMES:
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


def usual_paths(game: Game, bots: Sequence[Bot] | None = None) -> float:
    """About how many ways the widest of a game's first steps can go: its answers, multiplied.

    This is Knuth's estimate of the size of a search tree. Only random bots try every option.
    """
    seated = bots or [random] * game.players
    play = SamplingPlay(game, seated)

    def ways(kind: str, seat: Any, question: Any, _: Any) -> float:
        if kind == "together":
            return math.prod([ways("choose", who, x, None) for who, x in question.items()])
        if kind == "choose":
            return float(len(question)) if seated[seat] is random else 1
        if kind == "draw":
            return float(len(set(map(repr, question))))
        return float(len(play.faces(question).values)) if kind == "roll" else 1

    games = (transcribe(game, seated, 0, 8, number) for number in range(5))
    return statistics.median(
        max(math.prod(ways(*event) for event in step.events) for step in each.steps)
        for each in games
    )
