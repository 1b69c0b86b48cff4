"""Units, and what a player sees of a melee."""

from typing import Any, NamedTuple

from gamelab.chance import checks

KINDS = ("pike", "musket", "sword-and-buckler", "cavalry", "artillery")
SHOOTERS = ("musket", "artillery")

NO_CARD, FACE_DOWN = 0, -1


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
    if unit.kind not in KINDS:
        raise ValueError(f"{name} cannot be {unit.kind!r}. {checks.suggestion(unit.kind, KINDS)}")
    checks.one_whole(f"stands of {unit.kind}", unit.stands, 1, 100)


class View(NamedTuple):
    """`card` is the strike to be parried: `NO_CARD` if there is none yet, or `FACE_DOWN`."""

    seat: int
    hand: tuple[int, ...]
    enemy_cards: int
    board: tuple[int, int]
    striker: int
    card: int
    played: tuple[int, ...]
