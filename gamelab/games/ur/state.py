"""A position in Ur."""

from typing import NamedTuple

#: Where a piece is before it reaches square 1. One that is borne off is on `squares + 1`.
CELL, WAITING = -1, 0
Side = tuple[int, ...]


class Position(NamedTuple):
    """The `seat` to roll, and each seat's squares in rising order. `Ur.position` makes one.

    In Frags, `turn` counts both sides' finished turns and `lead` is seat 0's frags less seat 1's.

    >>> from gamelab.games import ur
    >>> ur.Ur(pieces=2).start()
    Position(seat=0, sides=((0, 0), (0, 0)), turn=0, lead=0)
    """

    seat: int
    sides: tuple[Side, Side]
    turn: int = 0
    lead: int = 0
