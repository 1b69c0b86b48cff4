"""Names, findings and notes as they are written on a chart."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import numpy as np

from gamelab.charts.core.formats import Format

_MEASURES = {"win": "chance to win", "tie": "chance of a tie", "loss": "chance to lose"}
_BY_SEAT = {"win": "chance to win", "share": "share of the win", "score": "mean score"}
_SEATS: ContextVar[tuple[str, ...]] = ContextVar("seats", default=())


@contextmanager
def naming_seats(names: Any) -> Iterator[None]:
    """Call the seats by these names, if any, in the charts drawn within."""
    listed = isinstance(names, list | tuple) and all(isinstance(x, str) and x for x in names)
    if names is not None and not (listed and 0 < len(names) == len(set(names))):
        raise ValueError(f'seats={names!r} must be a list of distinct names, as ["Hare", "Fox"].')
    token = _SEATS.set(tuple(names or ()))
    try:
        yield
    finally:
        _SEATS.reset(token)


def seat_name(seat: int) -> str:
    """What `naming_seats` calls a seat, or else "seat 0"."""
    names = _SEATS.get()
    if names and seat >= len(names):
        raise ValueError(f"seats={list(names)} has no name for seat {seat}.")
    return names[seat] if names else f"seat {seat}"


def sentences(*parts: str) -> str:
    """The parts that are not empty, as one paragraph."""
    return " ".join(filter(None, parts))


def listed(names: Any) -> list[Any]:
    """An option that takes no name, one or several, as a list."""
    return [] if names is None else [names] if np.isscalar(names) else list(names)


def phrase(column: Any) -> str:
    """A knob's or measure's name as words."""
    if found := re.fullmatch(r"(win|share|score)_(\d+)", str(column)):
        return f"{seat_name(int(found[2]))}'s {_BY_SEAT[found[1]]}"
    return _MEASURES.get(column, str(column).replace("_", " "))


def the(measure: str, adjective: str = "") -> str:
    """A measure as a subject: "the estimated chance", but "seat 0's estimated chance"."""
    owner = re.match("(" + "|".join([r"seat \d+", *map(re.escape, _SEATS.get())]) + ")'s ", measure)
    return f"{owner[0] if owner else 'the '}{adjective}{measure[owner.end() if owner else 0 :]}"


def sampled(games: Sequence[int]) -> str:
    """The start of a note on samples of these sizes."""
    low, high = min(games), max(games)
    count = f"{low:,}" if low == high else f"{low:,} to {high:,}"
    return f"Sampled, {count} game{'s' * (high > 1)}{' each' * (len(games) > 1)}"


def capital(text: str) -> str:
    """The text with its first letter raised and the rest untouched."""
    return text[:1].upper() + text[1:]


def ranking(values: Mapping[str, float], what: str, show: Format) -> str:
    """Who leads on a measure. A lead too small to print is not claimed."""
    high, low = show(max(values.values())), show(min(values.values()))
    if len(values) == 1:
        return f"{next(iter(values))}: the {what} is {high}"
    if high == low:
        return f"The {what} is {high} for {'both' if len(values) == 2 else 'all'}"
    top = [name for name, value in values.items() if show(value) == high]
    if len(top) > 1:
        return f"The {what} ranges from {low} to {high}"
    if len(values) == 2:
        other = next(name for name in values if name != top[0])
        return f"{top[0]} has the higher {what}: {high}, against {low} for {other}"
    return f"{top[0]} has the highest {what}, {high}; the lowest is {low}"
