"""What a game's seats and roles are called in the chart being drawn."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from gamelab.engine import Game, Result, given_seat_names, measures

Names = tuple[str, ...]
_NAMES: ContextVar[tuple[Names, Names]] = ContextVar("seats and roles", default=((), ()))


@contextmanager
def naming(data: Any, seats: Any = None) -> Iterator[None]:
    """Use the names that the data carries. `seats`, or the names already in use, come first."""
    listed = isinstance(seats, list | tuple) and all(isinstance(x, str) and x for x in seats)
    if seats is not None and not (listed and 0 < len(seats) == len(set(seats))):
        raise ValueError(f'seats={seats!r} must be a list of distinct names, as ["Hare", "Fox"].')
    outer, own = _NAMES.get(), _carried(data)
    token = _NAMES.set((tuple(seats or outer[0] or own[0]), outer[1] or own[1]))
    try:
        yield
    finally:
        _NAMES.reset(token)


def _carried(data: Any) -> tuple[Names, Names]:
    if isinstance(data, Mapping):
        found = [_carried(each) for each in data.values()]
        roles = tuple({role: None for _, roles in found for role in roles})
        return measures.agreed([seats for seats, _ in found]), roles
    if isinstance(data, Result):
        return given_seat_names(data.game), measures.role_names(data)
    if isinstance(game := getattr(data, "game", data), Game):
        return given_seat_names(game), ()
    attrs = getattr(data, "attrs", None) or getattr(getattr(data, "table", None), "attrs", {})
    return tuple(attrs.get("seats", ())), tuple(attrs.get("roles", ()))


def seat_name(seat: int) -> str:
    """The seat's name, or else "seat 0"."""
    names = _NAMES.get()[0]
    if names and seat >= len(names):
        raise ValueError(f"seats={list(names)} has no name for seat {seat}.")
    return re.sub("^The ", "the ", names[seat]) if names else f"seat {seat}"


def owners() -> list[str]:
    """Every name of a role or a seat, the longest first."""
    seats, roles = _NAMES.get()
    return sorted({*roles, *seats}, key=lambda name: (-len(name), name))


def owned(measure: Any) -> tuple[str, str, str] | None:
    """A measure of a seat or role as its kind, its owner, and any words to follow.

    Those are its rival, and the case in brackets that `across` adds.
    """
    name = "|".join(map(re.escape, owners())) or "(?!)"
    pattern = rf"(win|share|score|edge)_(?:([0-9]+)|({name})(?:_vs_({name}))?)( \(.+\))?"
    if not (found := re.fullmatch(pattern, str(measure))):
        return None
    kind, seat, role, rival, case = found.groups("")
    return kind, role or seat_name(int(seat)), f" against {rival}" * bool(rival) + case


def is_chance(measure: str) -> bool:
    """Whether a result's measure is a chance, a share or an edge."""
    found = owned(measure)
    return found[0] != "score" if found else measures.is_chance(measure)
