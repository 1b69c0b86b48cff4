"""Bots for Ur. `simulate` runs compiled twins of them all, and of `gl.bots.random`."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any

from gamelab.engine import bots, solve

from .state import CELL, Position

#: In squares: the worth of being next to roll, the further cost of a prisoner, and a frag.
TEMPO, PRISONER, FRAG = 2, 3, 20


def rating(state: Position, seat: int) -> int:
    """How far this seat is ahead, in squares."""
    first, second = (sum(side) - PRISONER * side.count(CELL) for side in state.sides)
    ahead = first - second + FRAG * state.lead + (-TEMPO if state.seat else TEMPO)
    return -ahead if seat else ahead


_greedy, _expectimax = bots.greedy(rating), bots.expectimax(rating, depth=2)
_solved = lru_cache(maxsize=4)(solve)


def greedy(view: Position, options: Sequence[int], play: Any) -> int:
    """The bot that takes the move which leaves it furthest ahead, in squares and frags.

    >>> import gamelab as gl
    >>> from gamelab.games import ur
    >>> gl.simulate(ur.Ur(), [ur.greedy, gl.bots.random], games=200).win[0] > 0.8
    True
    """
    return _greedy(view, options, play)


def expectimax(view: Position, options: Sequence[int], play: Any) -> int:
    """As `greedy`, but it also weighs every next roll and the best move with it.

    >>> import gamelab as gl
    >>> from gamelab.games import ur
    >>> gl.simulate(ur.Ur(), [ur.expectimax, ur.greedy], games=2000).win[0] > 0.5
    True
    """
    return _expectimax(view, options, play)


def cautious(view: Position, options: Sequence[int], play: Any) -> int:
    """For Warchief: keeps its own next roll playable, blocks the other side's, and hangs back."""
    return bots.greedy(partial(_safety, play.game))(view, options, play)


def _safety(game: Any, state: Position, seat: int) -> float:
    own, other = (_chance_blocked(game, state._replace(seat=x)) for x in (seat, 1 - seat))
    return other - own - (sum(state.sides[seat]) - sum(state.sides[1 - seat])) / 1000


def _chance_blocked(game: Any, state: Position) -> float:
    rolls = zip(game.roll.outcomes.tolist(), game.roll.chances.tolist(), strict=True)
    return sum(chance for rolled, chance in rolls if rolled and not game.moves(state, rolled))


def perfect(view: Position, options: Sequence[int], play: Any) -> int:
    """Best play in whichever game it is seated at. It solves that game first.

    >>> import gamelab as gl
    >>> from gamelab.games import ur
    >>> gl.simulate(ur.Ur(pieces=2), [ur.perfect, gl.bots.random], games=500).win[0] > 0.6
    True
    """
    return _solved(play.game).bot(view, options, play)
