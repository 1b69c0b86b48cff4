"""Bots that look a few steps ahead, and rate the states there."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from numbers import Real
from random import Random
from typing import Any

import numpy as np

from gamelab.chance import checks
from gamelab.engine.bots.sampled_states import determinize, usual_endings
from gamelab.engine.endings import End, Utility
from gamelab.engine.errors import Mismatch
from gamelab.engine.exact.lookahead import Lookahead, Worth, pick_best
from gamelab.engine.game import Bot, Game, has_secrets
from gamelab.engine.play import brief, named
from gamelab.engine.sampling.rollout import RandomStream

Heuristic = Callable[[Any, int], float]


def greedy(heuristic: Heuristic, *, win: float | None = None) -> Bot:
    """A bot that maximises the average of `heuristic(state, seat)` at the end of this step.

    It is `expectimax` with a depth of 1.

    >>> greedy(lambda state, seat: state[seat]).__name__
    'greedy'
    """
    return named("greedy", expectimax(heuristic, depth=1, win=win))


def expectimax(
    heuristic: Heuristic, depth: int = 2, *, win: float | None = None, samples: int = 16
) -> Bot:
    """A bot that looks `depth` steps ahead, where each seat maximises `heuristic(state, seat)`.

    `win` is what winning is worth on the heuristic's scale, and losing is minus that. By default
    it outweighs everything, and a solitaire for points values its endings as `solve` does. In a
    game with secrets the bot averages over `samples` imagined states.

    >>> expectimax(lambda state, seat: state[seat], depth=3).__name__
    'expectimax(3)'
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
            utility = Utility.of(game.players, met)
            worth_of = _looking(game, heuristic, partial(rate, utility, met), depth - 1, play.seat)
            worths = _weigh(view, options, play, worth_of, samples)
            # Looking ahead may itself show that a solitaire is played for points.
            if utility == Utility.of(game.players, met):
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
        return [found[known.index(option)][1] for option in options]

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
