"""The battlefield, the state of a battle, and the words for each order.

A place is a number. The line runs from 0 to 4 in half moves: the even places are the sectors, and
the odd ones the roads between. A division that has retreated is at BEHIND plus its old place.
"""

from typing import NamedTuple

from .data import SECTORS, SIDES

LINE = (0, 2, 4)
CENTRE, BEHIND, GONE = 2, 5, 10


class State(NamedTuple):
    """Divisions are numbered with the French first. `place`, `steps` and `fatigue` list them all.

    `pool` has the chits in play, and `cup` those not yet drawn this turn. `active` is the division
    about to act, or None before a turn's orders; `gifted` if an enemy's breakdown activated it.
    """

    turn: int
    place: tuple[int, ...]
    steps: tuple[int, ...]
    fatigue: tuple[int, ...]
    pool: tuple[int, ...]
    cup: tuple[int, ...] = ()
    active: int | None = None
    gifted: bool = False


def place_name(place: int) -> str:
    if place >= BEHIND:
        return f"behind the {place_name(place - BEHIND)}"
    return f"{SECTORS[place - 1]} road" if place % 2 else SECTORS[place // 2]


class Roster:
    """Who is who: each division's seat and name, and the options that name it."""

    def __init__(self, french: int, allied: int) -> None:
        self.armies = (tuple(range(french)), tuple(range(french, french + allied)))
        self.seat = (0,) * french + (1,) * allied
        self.rank = (*range(french), *range(allied))
        self.names = [f"{SIDES[s]} {n + 1}" for s, n in zip(self.seat, self.rank, strict=True)]
        self.rest, self.order, self.attack, self.activate = verbs = [
            [f"{verb} {name}" for name in self.names]
            for verb in ("rest", "order", "attack", "activate")
        ]
        self.named = {option: unit for options in verbs for unit, option in enumerate(options)}
