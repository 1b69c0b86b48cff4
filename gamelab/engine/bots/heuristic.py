"""Bots that look a few steps ahead, and rate the states there."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from numbers import Real
from random import Random
from typing import Any

import numpy as np

from gamelab.chance import checks
from gamelab.chance.checks import brief
from gamelab.engine.bots.determinization import determinize
from gamelab.engine.bots.monte_carlo import usual_endings
from gamelab.engine.endings import End, Utility
from gamelab.engine.errors import Mismatch
from gamelab.engine.exact.lookahead import Lookahead, Worth, pick_best
from gamelab.engine.game import Bot, Game, has_secrets
from gamelab.engine.lookalikes import place_of
from gamelab.engine.play import named
from gamelab.engine.sampling.rollout import RandomStream

Heuristic = Callable[[Any, int], float]


def greedy(heuristic: Heuristic, *, win: float | None = None) -> Bot:
    """A bot that maximises the average of `heuristic(state, seat)` at the end of this step.

    It is `expectimax` with a depth of 1, and takes the same `heuristic` and `win`.

    >>> import gamelab as gl
    >>> class Gold(gl.Game):
    ...     players = 1
    ...     def start(self):
    ...         return 0
    ...     def step(self, gold, play):
    ...         return gl.End(scores=(gold,)) if gold else play.roll(play.choose(0, ("d6", "2d4")))
    >>> gl.evaluate(Gold(), greedy(lambda gold, seat: gold)).score[0].mean()
    5.0
    """
    return named("greedy", expectimax(heuristic, depth=1, win=win))


def expectimax(
    heuristic: Heuristic, depth: int = 2, *, win: float | None = None, samples: int = 16
) -> Bot:
    """A bot that looks `depth` steps ahead, where each seat maximises `heuristic(state, seat)`.

    Args:
        heuristic: How good a state is for a seat, as a number.
        depth: The steps to look through, this one included.
        win: What winning is worth on the heuristic's scale; losing is minus that. By default it
            outweighs everything, and where seats play for score, the final score counts as itself.
        samples: In a game with secrets, the number of imagined states to average over.

    Three steps deep, it finds the sure win from four sticks with no heuristic at all:

    >>> import gamelab as gl
    >>> class Nim(gl.Game):
    ...     def start(self):
    ...         return 0, 4
    ...     def step(self, state, play):
    ...         seat, sticks = state[0], state[1] - play.choose(state[0], (1, 2))
    ...         return (1 - seat, sticks) if sticks > 0 else gl.End(winner=seat)
    >>> [gl.evaluate(Nim(), expectimax(lambda *_: 0, depth)).win[0] for depth in (1, 3)]
    [0.5, 1.0]
    """
    if not callable(heuristic):
        raise TypeError(f"heuristic must be a function of (state, seat), not {brief(heuristic)}.")
    depth, samples = (
        checks.one_whole("depth", depth, 1, 50),
        checks.one_whole("samples", samples, 1),
    )
    prize = 1e6 if win is None else float(checks.number("win", win, 0))

    def bot(view: Any, options: Sequence[Any], play: Any) -> Any:
        if len(options) == 1:
            return options[0]
        game, met = play.game, set(usual_endings(play.game))
        while True:
            utility = Utility.of(game, met)
            worth_of = _looking(game, heuristic, partial(rate, utility, met), depth - 1, play.seat)
            worths = _weigh(view, options, play, worth_of, samples)
            # Looking ahead may itself show that a solitaire is played for points.
            if utility == Utility.of(game, met):
                return pick_best(options, worths, play)

    def rate(utility: Utility, met: set[End | None], end: End) -> Worth:
        met.add(end)
        if utility.scored and (end.scores or win is None):
            return utility(end)
        fair = 1 / max(utility.players, 2)
        gains = (share - fair for share in end.shares(utility.players))
        return [prize * gain / (1 - fair if gain > 0 else fair) for gain in gains]

    return named(f"expectimax({depth})", bot)


def _weigh(
    view: Any, options: Sequence[Any], play: Any, worth_of: Callable[[Any], Worth], samples: int
) -> list[float]:
    """Each option's worth, added up over the states that the view could stand for."""
    game, seat, seen = play.game, play.seat, play.seen

    def weigh(state: Any) -> list[float]:
        found = Lookahead(game, state, seen, worth_of, seat).decision()
        known = [option for option, _ in found]
        if not all(option in known for option in options):
            raise Mismatch(f"Looking ahead from {brief(state)} offers other options.")
        return [found[place_of(known, option)][1] for option in options]

    if not has_secrets(game):
        return weigh(view)
    # Fixed dice for imagining keep the bot a function of its view, so evaluate can take it.
    dice = RandomStream(game, Random(0))
    tries = [determinize(game, view, seat, dice, weigh) for _ in range(samples)]
    return [sum(each) for each in zip(*tries, strict=True)]


def _looking(
    game: Game, heuristic: Heuristic, rate: Callable[[End], Worth], depth: int, seat: int
) -> Callable[[Any], Worth]:
    """A function that values a state by looking `depth` more steps ahead."""
    deeper = _looking(game, heuristic, rate, depth - 1, seat) if depth else None
    known: dict[Any, Worth] = {}
    players = game.players

    def worth_of(state: Any) -> Worth:
        if type(state) is End:
            return rate(state)
        if deeper is None:
            return [_rating(heuristic(state, each), state) for each in range(players)]
        try:
            return known[state]
        except (KeyError, TypeError) as miss:
            storable = isinstance(miss, KeyError)
        ahead = Lookahead(game, state, (), deeper, seat)
        if storable:
            known[state] = ahead.worths[ahead.top]
        return ahead.worths[ahead.top]

    return worth_of


def _rating(worth: Any, state: Any) -> float:
    if isinstance(worth, (int, float, Real, np.bool_)) and math.isfinite(worth):
        return float(worth)
    raise ValueError(
        f"heuristic(state, seat) gave {brief(worth)} for {brief(state)}. "
        "It must return a finite number, higher where that seat is better off."
    )
