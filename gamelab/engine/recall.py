"""What a seat remembers in a game with secrets, even where its view forgets.

A seat's recall lists each new view that it has had at the start of a step, and for each of its
decisions the step's answers so far, its options and its choice. A view like the one before adds
nothing, so a seat cannot count the steps that are hidden from it.
"""

import dataclasses
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from gamelab.engine.lookalikes import place_of

#: The kinds of entry: (SAW, view), (WAS_ASKED, (seen, options)) and (CHOSE, place of the option).
SAW, WAS_ASKED, CHOSE = range(3)
NO_VIEW = object()


class Choice(tuple[Any, ...]):
    """A simulated decision: seat, answers seen, options, pick. A NamedTuple is slower to make."""

    __slots__ = ()


def recalled(trail: Iterable[Any], view: Callable[[Any, int], Any], seat: int) -> list[Any]:
    """A seat's recall, from the states and choices of a game so far."""
    entries: list[Any] = []
    last = NO_VIEW
    for item in trail:
        if type(item) is not Choice:
            if (shown := glimpse(view, item, seat)) is not NO_VIEW and shown != last:
                entries.append((SAW, last := shown))
        elif item[0] == seat:
            _, seen, options, pick = item
            entries += (WAS_ASKED, frozen((tuple(seen), options))), (CHOSE, place_of(options, pick))
    return entries


def glimpse(view: Callable[[Any, int], Any], state: Any, seat: int) -> Any:
    """A seat's frozen view. A game need give none where the seat does not act, as before a deal."""
    try:
        return frozen(view(state, seat))
    except Exception:
        return NO_VIEW


def frozen(value: Any) -> Any:
    """The value if it can be a key of a dict, and else a copy of its contents that can."""
    try:
        hash(value)
    except TypeError:
        if isinstance(value, Mapping):
            return frozenset((key, frozen(item)) for key, item in value.items())
        if isinstance(value, set):
            return frozenset(value)
        if isinstance(value, np.ndarray):
            return frozen(value.tolist())
        if dataclasses.is_dataclass(value):
            return tuple(frozen(getattr(value, x.name)) for x in dataclasses.fields(value))
        return tuple(map(frozen, value)) if isinstance(value, Iterable) else frozen(vars(value))
    return value
