"""The state of a battle, the divisions in it, and the words for each order."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

ARMS = ("infantry", "cavalry", "Cossacks", "skirmishers", "grand battery")
INFANTRY, CAVALRY, COSSACKS, SKIRMISHERS, BATTERY = ARMS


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


#: A state from its eight fields, in half the time that its own constructor takes.
new_state = partial(tuple.__new__, State)


class Division(NamedTuple):
    """A line of the order of battle. A detachment has a `parent`, and is not yet `at` any place."""

    name: str
    seat: int
    at: str | None
    steps: int
    rating: int
    personality: str = "normal"
    chit: bool = False
    arm: str = INFANTRY
    goal: str | None = None
    parent: str | None = None


class Roster:
    """Who is who: each division's seat, name and arm, and the options that name it."""

    def __init__(self, divisions: Sequence[Division]) -> None:
        self.divisions = tuple(divisions)
        self.names = [each.name for each in divisions]
        self.seat = tuple(each.seat for each in divisions)
        self.arm = tuple(each.arm for each in divisions)
        self.pace = [2 if arm in (CAVALRY, COSSACKS) else 1 for arm in self.arm]
        french, everyone = self.seat.count(0), range(len(divisions))
        self.armies = (tuple(everyone[:french]), tuple(everyone[french:]))
        #: For each seat, the part of a state's lists that has its enemies.
        self.facing = (slice(french, None), slice(french))
        self.rank = (*range(french), *range(len(divisions) - french))
        self.parent = {u: self.names.index(x.parent) for u, x in enumerate(divisions) if x.parent}
        self.detachments = [[x for x in army if x in self.parent] for army in self.armies]
        self.rest, self.order, self.attack, self.activate, self.form = verbs = [
            [f"{verb} {name}" for name in self.names]
            for verb in ("rest", "order", "attack", "activate", "form")
        ]
        self.named = {option: unit for options in verbs for unit, option in enumerate(options)}
