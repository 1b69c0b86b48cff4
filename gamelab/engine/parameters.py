"""A game's knobs: declaring them, listing them and changing them."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from gamelab._warnings import warn
from gamelab.chance import checks


class Knob(NamedTuple):
    low: Any = None
    high: Any = None
    choices: tuple[Any, ...] | None = None
    assumed: bool = False


def knob(
    default: Any,
    low: float | None = None,
    high: float | None = None,
    *,
    choices: Sequence[Any] | None = None,
    assumed: bool = False,
) -> Any:
    """A field of a `Game`, with the range that sliders and searches give it.

    Args:
        low, high: The ends of its range. If they and `default` are whole, so are its values.
        choices: Its values, in place of a range.
        assumed: True marks a guess, which is not the designer's rule.

    >>> from dataclasses import dataclass
    >>> from gamelab import Game
    >>> @dataclass(frozen=True)
    ... class Race(Game):
    ...     goal: int = knob(100, 10, 200)
    >>> Race().goal
    100
    """
    if (low is None) != (high is None) or (low is not None and choices is not None):
        raise ValueError("A knob takes both low and high, or choices, or neither.")
    if low is not None and checks.number("low", low) > checks.number("high", high):
        raise ValueError(f"A knob's low={low} is more than its high={high}.")
    if choices is not None and (isinstance(choices, set | frozenset | str) or not len(choices)):
        raise ValueError(f"choices must be a list or tuple of values, not {choices!r}.")
    marks = Knob(low, high, None if choices is None else tuple(choices), assumed)
    return dataclasses.field(default=default, metadata={"knob": marks})


def knobs_of(game: Any) -> dict[str, Knob]:
    """Every field of the game, with its marks. A subclass's plain value keeps the knob's range."""
    found = _declared(game)
    for base in type(game).__mro__[1:]:
        for name, marks in _declared(base).items():
            if found.get(name) == Knob():
                found[name] = marks._replace(assumed=False)
    return found


def _declared(game: Any) -> dict[str, Knob]:
    fields: Any = dataclasses.fields(game) if dataclasses.is_dataclass(game) else ()
    return {field.name: field.metadata.get("knob", Knob()) for field in fields if field.init}


def check_ranges(game: Any) -> None:
    for name, (low, high, choices, _) in _declared(game).items():
        value, default = getattr(game, name), getattr(type(game), name, None)
        if choices is not None:
            checks.one_of(name, value, choices)
        if isinstance(default, bool):
            checks.flag(name, value)
        elif low is not None and value is not None:
            whole = all(isinstance(x, int) for x in (low, high, default or 0))
            checked = (checks.whole if whole else checks.number)(name, value, low, high)
            if checked.ndim:
                raise TypeError(f"{name} must be one number, not {value!r}.")
            if whole:
                object.__setattr__(game, name, int(checked))


def with_knobs(game: Any, setting: Mapping[str, Any]) -> Any:
    """The game with some knobs changed."""
    known = _declared(game)
    for name in setting:
        if name not in known:
            hint = checks.suggestion(name, known)
            raise ValueError(f"{type(game).__name__} has no knob {name!r}. {hint}")
    return dataclasses.replace(game, **setting) if setting else game


def warn_of_ignored_values(game: Any) -> None:
    """A dataclass passes over a subclass's value unless it has both a type and the decorator."""
    for field in dataclasses.fields(game) if dataclasses.is_dataclass(game) else ():
        name, kind = field.name, type(game)
        written = getattr(kind, name, field.default)
        if hasattr(written, "__get__") or not field.init:
            continue
        if not same(written, field.default) and not same(written, getattr(game, name, written)):
            warn(
                f"{name} = {written!r:.60} in {kind.__name__} is ignored. To change a knob in a "
                f"subclass, give it a type, as in {name}: {type(written).__name__} = "
                f"{written!r:.60}, and put @dataclass(frozen=True) above the class line.",
                once=True,
            )


def same(one: Any, other: Any) -> bool:
    """Whether two values of a knob are alike, even if they are arrays or have no `==`."""
    return one is other or repr(one) == repr(other) or (one == other) is True
