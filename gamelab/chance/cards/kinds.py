"""Telling cards apart: by name, by a test, or by a key such as rank."""

import operator
import reprlib
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from gamelab.chance import checks, slips
from gamelab.chance.cards.counting import Piles, most
from gamelab.chance.rows import Card, column_of

_FLAGS = {"true", "false", "yes", "no", "y", "n", "none"}
Key = Callable[[Any], Any] | str | None


def plain_card(card: Any) -> Any:
    return card.item() if isinstance(card, np.generic) else card


def matcher(kind: Any, cards: Piles) -> Callable[[Any], Any]:
    """A test for cards of `kind`: a card, a list, set or range of cards, or a test already."""
    if callable(kind):
        slips.check_test(kind, cards, "card")
        return kind
    first = next(iter(cards))
    if isinstance(first, Card) and not isinstance(kind, tuple):
        return _by_name(kind, cards, first)
    several = isinstance(kind, list | set | frozenset | range)
    names = kind if several else [kind]
    for name in names:
        if not isinstance(name, Hashable) or name not in cards:
            raise ValueError(
                f"The deck has no card {reprlib.repr(name)}. {checks.suggestion(name, cards)} "
                "For several kinds as one, give a list of them or a function of the card."
            )
    return set(names).__contains__


def _by_name(kind: Any, cards: Piles, first: Card) -> Callable[[Any], Any]:
    """Among a table's cards, a kind is a column of TRUE and FALSE, or text in one column."""
    if isinstance(kind, list | set | frozenset):
        tests = [matcher(each, cards) for each in kind]
        return lambda card: any(test(card) for test in tests)
    columns = dict(zip(first._fields, zip(*cards, strict=True), strict=True))
    for name, cells in columns.items():
        if name.casefold() == str(kind).casefold() and {str(x).lower() for x in cells} <= _FLAGS:
            return operator.itemgetter(name)
    found = [name for name, cells in columns.items() if isinstance(kind, str) and kind in cells]
    if len(found) != 1:
        texts = dict.fromkeys(x for cells in columns.values() for x in cells if isinstance(x, str))
        problem = f"is under both {' and '.join(found)}." if found else "is on no card as text."
        raise ValueError(
            f"{reprlib.repr(kind)} {problem} {'' if found else checks.suggestion(kind, texts)} To "
            f"test one column, give a function, as in lambda card: card[{first._fields[0]!r}] == "
            "..."
        )
    return lambda card: card[found[0]] == kind


def reader(name: str, key: Any, cards: Piles) -> Callable[[Any], Any]:
    """A function of the card. For a table's cards, a column's name will do."""
    if isinstance(key, str) and isinstance(first := next(iter(cards)), Card):
        return operator.itemgetter(column_of(key, first._fields, name))
    return function(name, key)


def function(name: str, value: Any) -> Callable[[Any], Any]:
    if not callable(value):
        raise TypeError(
            f"{name} must be a function, as in lambda card: card[0], not {reprlib.repr(value)}."
        )
    return value


def piles(cards: Piles, key: Key, name: str = "key") -> Piles:
    """The number of cards with each key, in order if the keys have one."""
    read = plain_card if key is None else reader(name, key, cards)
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
