"""Redrawing a hand until it is worth keeping."""

import reprlib
from collections.abc import Callable, Container, Iterable
from typing import Any, NamedTuple

import numpy as np

from gamelab.chance import tables
from gamelab.chance.checks import Array
from gamelab.chance.dist import Dist, carried


class Mulligan(NamedTuple):
    """What the hand that is `kept` shows, and how many `redraws` it took."""

    kept: Dist
    redraws: Dist


def keeper(keep: Any) -> Callable[[Any], Any]:
    if callable(keep):
        return keep
    if isinstance(keep, str) or not isinstance(keep, Container):
        raise TypeError(
            "keep must be a function, or the outcomes to keep, as in range(2, 6); "
            f"not {reprlib.repr(keep)}."
        )
    return keep.__contains__


def redraw(tries: Iterable[Dist], keep: Callable[[Any], Any], times: Array) -> Mulligan:
    """Take the first of `tries` that passes `keep`, or else the one after `times` redraws."""
    reached: Any = 1
    hands, kept = [], []
    for done, hand in enumerate(tries):
        if not isinstance(hand, Dist):
            raise TypeError(
                "ask must be a kind of card, or a question about the hand, as in "
                f"lambda hand: hand.sum(); it gave {reprlib.repr(hand)}."
            )
        good = np.array([bool(keep(x)) for x in hand.outcomes.tolist()])
        stop, chances = good | (times[..., None] <= done), reached * hand.chances
        hands.append(hand)
        kept.append(chances * stop)
        reached = (chances * ~stop).sum(axis=-1, keepdims=True)
    stops = np.concatenate([part.sum(axis=-1, keepdims=True) for part in kept], axis=-1)
    outcomes = tables.joined([hand.outcomes for hand in hands])
    final = tables.collect(outcomes, np.concatenate(kept, axis=-1))
    taken = tables.Table(np.arange(len(kept)), stops)
    return Mulligan(*(carried(Dist._of(tables.possible(x)), hands) for x in (final, taken)))
