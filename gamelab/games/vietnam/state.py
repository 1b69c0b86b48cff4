"""A position in the war, and what both the rules and the bots read from it."""

from collections.abc import Sequence
from typing import NamedTuple

from .data import HOLD, PACIFY

FREE_WORLD, LIBERATION = 0, 1
FIRST_YEAR, QUARTERS = 1965, 44
PHASES = (
    "National Liberation moves",
    "National Liberation attacks",
    "Free World moves",
    "Free World attacks",
)
#: The operation of a unit that evaded or was driven out: it no longer holds its province.
SCATTERED = "scattered"
WITHDRAWN = "withdrawn"
DEFENCE = {HOLD: 2.0, PACIFY: 0.5}
ATTACK, WAIT, EVADE, STAND = "attack", "wait", "evade", "stand"
AIR, NO_AIR, NO_REFORM = "fight with air support", "fight without air support", "no reform"


class War(NamedTuple):
    """`places`, `points` and `operations` have an entry for each of the theatre's units."""

    quarter: int
    phase: int
    south: float
    us: float
    reforms: tuple[str, ...]
    places: tuple[str, ...]
    points: tuple[int, ...]
    operations: tuple[str, ...]
    occupied: tuple[str, ...] = ()

    @property
    def year(self) -> int:
        return FIRST_YEAR + self.quarter // 4


class Action(NamedTuple):
    action: str
    province: str

    def __str__(self) -> str:
        return f"{self.province}: {self.action}"


def stacks(
    units: Sequence[int], places: Sequence[str], points: Sequence[int]
) -> dict[str, list[int]]:
    """Those of the units that have any strength, by area."""
    found: dict[str, list[int]] = {}
    for unit in units:
        if points[unit]:
            if (place := places[unit]) in found:
                found[place].append(unit)
            else:
                found[place] = [unit]
    return found
