"""Telling cards apart: by name, by a test, or by a key such as rank."""

import reprlib
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from gamelab.chance import checks, slips
from gamelab.chance.cards.counting import Piles, most

Key = Callable[[Any], Any] | None


def plain_card(card: Any) -> Any:
    return card.item() if isinstance(card, np.generic) else card


def matcher(kind: Any, cards: Piles) -> Callable[[Any], Any]:
    """A test for cards of `kind`: a card, a list, set or range of cards, or a test already."""
    if callable(kind):
        slips.check_test(kind, cards, "card")
        return kind
    several = isinstance(kind, list | set | frozenset | range)
    names = kind if several else [kind]
    for name in names:
        if not isinstance(name, Hashable) or name not in cards:
            raise ValueError(
                f"The deck has no card {reprlib.repr(name)}. {checks.suggestion(name, cards)} "
                "For several kinds as one, give a list of them or a function of the card."
            )
    return set(names).__contains__


def function(name: str, value: Any) -> Callable[[Any], Any]:
    if not callable(value):
        raise TypeError(
            f"{name} must be a function, as in lambda card: card[0], not {reprlib.repr(value)}."
        )
    return value


def piles(cards: Piles, key: Key, name: str = "key") -> Piles:
    """The number of cards with each key, in order if the keys have one."""
    read = plain_card if key is None else function(name, key)
    merged: dict[Any, Any] = {}
    for card, copies in cards.items():
        if most(copies):
            pile = plain_card(read(card))
            if not isinstance(pile, Hashable):
                raise TypeError(f"{name} must give a number, a label or a tuple, not {pile!r}.")
            merged[pile] = merged.get(pile, 0) + copies
    try:
        return {pile: merged[pile] for pile in sorted(merged)}
    except TypeError:
        return merged
