"""Lookalikes: values of different classes that are `==`, such as `Attack(1)` and `Defend(1)`.

As options and draws they are kept apart. Inside states and views that would slow every game, so
lookalikes are warned of wherever they are met.
"""

from collections.abc import Iterable, Sequence
from enum import Enum
from typing import Any

from gamelab._warnings import warn

_KINDS = tuple, Enum


def are_lookalikes(one: Any, other: Any) -> bool:
    """Whether two equal values differ in a class, at any depth. A plain tuple has none."""
    if one is other or not isinstance(one, _KINDS) or not isinstance(other, _KINDS):
        return False
    if type(one) is type(other) or tuple in (type(one), type(other)):
        return isinstance(one, tuple) and any(map(are_lookalikes, one, other))  # type: ignore[arg-type]
    names = " and ".join(sorted(type(each).__name__ for each in (one, other)))
    warn(
        f"Python takes a {names} with the same contents to be equal. They are told apart as "
        "options, but figures may be wrong if states, views or earlier answers differ only in "
        "that way. Make them frozen dataclasses, or plain Enums.",
        once=True,
    )
    return True


def has_lookalikes(items: Iterable[Any]) -> bool:
    first: dict[Any, Any] = {}
    return any(are_lookalikes(first.setdefault(x, x), x) for x in items if isinstance(x, _KINDS))


def is_same(one: Any, other: Any) -> bool:
    return one == other and not are_lookalikes(one, other)


def place_of(items: Sequence[Any], item: Any) -> int:
    """`items.index(item)`, but passing over its lookalikes."""
    place = items.index(item)
    if items[place] is item or not are_lookalikes(items[place], item):
        return place
    return next((later for later, each in enumerate(items) if is_same(each, item)), place)
