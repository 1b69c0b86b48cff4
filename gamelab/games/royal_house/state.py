"""A position in Royal House, and the part of it that one player sees."""

from typing import NamedTuple

COPIES = 3
NOBODY = -1
REVOLT, MARRIAGE = "Revolt", "Marriage"
STAY, WAIT = "stay", "do not bank"
DEAL, CAPTURE, BANK, REVEAL = "deal", "capture", "bank", "reveal"
MOVE, DRAW, OVER = "move", "draw", "over"
MUSTER, REIGN, POWERS = "muster", "roll for the monarch", "move the powers"
INFANTRY, CAVALRY, FORTRESS, RECRUIT = "infantry", "cavalry", "fortress", "recruit"

#: A title card is the name of its area.
Cards = tuple[str, ...]


class State(NamedTuple):
    round: int
    seat: int
    phase: str
    units: tuple[int, ...]  # the seat in each area, in the map's order
    unmoved: tuple[str, ...]
    face_up: tuple[Cards, ...]  # by seat, oldest first
    houses: tuple[Cards, ...]  # by seat, with an entry for each card still banked
    discards: Cards
    hands: tuple[Cards, ...]
    deck: Cards  # sorted: the shuffle is in the drawing


class View(NamedTuple):
    round: int
    seat: int
    phase: str
    units: tuple[int, ...]
    unmoved: tuple[str, ...]
    face_up: tuple[Cards, ...]
    houses: tuple[Cards, ...]
    discards: Cards
    hand: Cards
    hand_sizes: tuple[int, ...]


class LaterState(NamedTuple):
    """A `State` of the later version. Its powers are numbered on from the last seat."""

    round: int
    seat: int
    phase: str
    units: tuple[int, ...]
    unmoved: tuple[str, ...]
    face_up: tuple[Cards, ...]
    houses: tuple[Cards, ...]
    discards: Cards
    hands: tuple[Cards, ...]
    deck: Cards
    kinds: tuple[str, ...]  # of the unit in each area, or "" if it is empty
    monarchs: tuple[int, ...]  # each seat's skill


class LaterView(NamedTuple):
    round: int
    seat: int
    phase: str
    units: tuple[int, ...]
    unmoved: tuple[str, ...]
    face_up: tuple[Cards, ...]
    houses: tuple[Cards, ...]
    discards: Cards
    hand: Cards
    hand_sizes: tuple[int, ...]
    kinds: tuple[str, ...]
    monarchs: tuple[int, ...]
