"""Changed copies of the tuples that a game's state is made of."""

from typing import TypeVar

T = TypeVar("T")


def put(row: tuple[T, ...], place: int, value: T) -> tuple[T, ...]:
    """`row` with `value` at this place."""
    changed = list(row)
    changed[place] = value
    return tuple(changed)


def without(row: tuple[T, ...], value: T) -> tuple[T, ...]:
    """`row` less its first `value`."""
    place = row.index(value)
    return row[:place] + row[place + 1 :]
