"""Units, the states of a battle and of a melee, what a player sees, and the options."""

from typing import Any, NamedTuple

from gamelab.chance import checks
from gamelab.gamedata import one_of

KINDS = ("pike", "musket", "sword-and-buckler", "cavalry", "artillery")
SHOOTERS = ("musket", "artillery")
SIDES = ("Royalists", "Parliament")
SET_UP, DEAL = "set-up", "deal"  # the first state of a battle, and of a melee
NO_CARD, FACE_DOWN = 0, -1
BOARD = 12  # four tokens, each worth 3
#: The article gives only the top level of the Battle Board. These are all the ways to fall from 3
#: in whole numbers.
LEVELS = ("3-2-1-0", "3-2-1", "3-2-0", "3-1-0", "3-2", "3-1", "3-0")
Hand = tuple[int, ...]


class Unit(NamedTuple):
    """A unit of pike, musket, sword-and-buckler, cavalry or artillery.

    >>> print(Unit("pike", stands=5))
    pike (5 stands)
    """

    kind: str
    stands: int = 4

    def __str__(self) -> str:
        return f"{self.kind} ({self.stands} stands)"


def check_unit(name: str, unit: Any) -> None:
    if not isinstance(unit, Unit):
        raise TypeError(f"{name} must be a Unit, such as Unit('pike'), not {unit!r:.60}.")
    one_of(name, unit.kind, KINDS)
    checks.one_whole(f"stands of {unit.kind}", unit.stands, 1, 100)


class Division(NamedTuple):
    """`hit` counts the units that have yet to test morale for this bound's fire.

    `tokens` are the side's: all of its divisions show the same number, and draw on it.
    """

    units: tuple[Unit, ...]
    threshold: int
    points: int = 0
    tokens: int = 0
    hit: int = 0


class Field(NamedTuple):
    bound: int
    phase: str
    forces: tuple[tuple[Division, ...], ...]


class Spend(NamedTuple):
    """An option: so many green tokens on a test, with `later` more in this phase for the side."""

    tokens: int
    on: str
    later: int

    def __str__(self) -> str:
        return f"{self.tokens} token{'' if self.tokens == 1 else 's'} on {self.on}"


class Table(NamedTuple):
    """`board` is each side's total, which tells where its tokens stand. Hands are sorted."""

    hands: tuple[Hand, Hand]
    board: tuple[int, int] = (BOARD, BOARD)
    striker: int = 0
    card: int = NO_CARD
    played: Hand = ()


class View(NamedTuple):
    """`card` is the strike to be parried: `NO_CARD` if there is none yet, or `FACE_DOWN`."""

    seat: int
    hand: tuple[int, ...]
    enemy_cards: int
    board: tuple[int, int]
    striker: int
    card: int
    played: tuple[int, ...]
