"""The pieces, the ground, a position in either game, and the names of the options."""

from operator import add, sub
from typing import Any, NamedTuple

MOVE, DETACH, RUSH, CLOSE, RIDE, MARK = "move", "detach", "rush", "close", "ride", "mark"
ADVANCE, STAY, RALLY, RALLY_GUN, WAIT = "advance", "stay", "rally", "rally the gun first", "wait"
BOMBARDMENT, SKIRMISH, ASSAULT = KINDS = "bombardment", "skirmish", "assault"
VOLLEY = "volley"
ATTACKS = frozenset((*KINDS, VOLLEY))
RETREAT_ALL = "retreat everything"
ATTACKER, DEFENDER = 0, 1
SIDES = "Heth", "Buford"
ATTACK, OVERRUN, DEFEND = "attack", "overrun", "defend"
PERLA, BASE = SYSTEMS = "Perla", "base"
#: A stack's status: its reserve marker's two faces; in mid-impulse; or still to arrive.
PLAIN, RESERVE, MOVED, OVERRUNNING, CLOSING, AWAITED = range(6)
NOWHERE = -1


class Stack(NamedTuple):
    """Defenders, as casualty points see them."""

    fresh: int = 0
    spent: int = 0


EMPTY = Stack()


class Force(NamedTuple):
    """What stands in one area. With no units, `side` is the last to have stood there.

    `units` and `fresh` include the guns, which are the last to be spent, retreated or lost.
    """

    side: int = DEFENDER
    units: int = 0
    fresh: int = 0
    guns: int = 0
    fresh_guns: int = 0
    leaders: int = 0
    status: int = PLAIN

    @property
    def stack(self) -> Stack:
        return Stack(self.fresh, self.units - self.fresh)

    def plus(self, party: "Force") -> "Force":
        """A leader alone takes no ground."""
        side = party.side if party.units else self.side
        status = max(self.status, party.status)
        return Force._make((side, *map(add, self[1:6], party[1:6]), status))

    def minus(self, party: "Force") -> "Force":
        return Force(self.side, *map(sub, self[1:6], party[1:6]))

    def tired(self, units: int) -> "Force":
        """With this many more units spent."""
        side, total, fresh, guns, fresh_guns, leaders, status = self
        fresh = max(fresh - units, 0)
        return Force(side, total, fresh, guns, min(fresh_guns, fresh), leaders, status)

    def marked(self, status: int) -> "Force":
        return Force(*self[:6], status)

    def part(self, fresh: int, spent: int = 0) -> "Force":
        """So many of its fresh and its spent units, with no leader."""
        fresh_guns = max(fresh - (self.fresh - self.fresh_guns), 0)
        spent_troops = self.units - self.fresh - (self.guns - self.fresh_guns)
        guns = fresh_guns + max(spent - spent_troops, 0)
        return Force(self.side, fresh + spent, fresh, guns, fresh_guns)


class Field(NamedTuple):
    """The force in each area, and then on each road off the map."""

    forces: tuple[Force, ...]
    #: The area just given up in lieu of losses, which its defenders may not yet enter again.
    barred: int = NOWHERE
    #: The area of a stack whose impulse goes on: it has overrun, or has closed to assault.
    active: int = NOWHERE


class Ground(NamedTuple):
    """A map in numbers. A road off the map is an area that has exits and is nobody's exit."""

    names: tuple[str, ...]
    terrain: tuple[int, ...]
    exits: tuple[tuple[int, ...], ...]
    #: The area towards which each side retreats.
    rears: tuple[int, int]
    #: Each road off the map, and the turn on which its stack arrives.
    arrivals: tuple[tuple[int, int], ...] = ()


class Order(str):
    """An option in words, with its `verb`, and the numbers of its `origin` and `target` areas."""

    verb: str = WAIT
    origin: int = NOWHERE
    target: int = NOWHERE
    parts: tuple[str, int, int] = verb, origin, target


class Board(NamedTuple):
    """The corridor's short form of a `Field`. Areas count from 0 here, and from 1 for players."""

    #: The division's area, its fresh infantry, and 1 if its gun is fresh.
    area: int
    infantry: int
    gun: int
    #: The defenders in each area, and last on the road behind, where reinforcements arrive.
    line: tuple[Stack, ...]
    #: The area of the stack with the reserve marker, and whether it has moved this turn.
    marker: int | None = None
    flipped: bool = False
    #: Whether the defender gave up the area ahead in lieu of losses, and so may not return yet.
    barred: bool = False

    @property
    def front(self) -> Stack:
        return self.line[self.area + 1]

    def advanced(self) -> "Board":
        return self._replace(area=self.area + 1, barred=False)

    def tired(self, units: int) -> "Board":
        """With this many more attackers spent, the gun last."""
        left = Force(fresh=self.infantry + self.gun, fresh_guns=self.gun).tired(units)
        return self._replace(infantry=left.fresh - left.fresh_guns, gun=left.fresh_guns)

    def holding(self, area: int, stack: Stack) -> "Board":
        return self._replace(line=(*self.line[:area], stack, *self.line[area + 1 :]))

    def joined(self, area: int, stack: Stack) -> "Board":
        there = self.line[area]
        return self.holding(area, Stack(there.fresh + stack.fresh, there.spent + stack.spent))

    def unmarked(self, area: int) -> "Board":
        return self._replace(marker=None, flipped=False) if self.marker == area else self


class Position(NamedTuple):
    turn: int
    impulse: int
    stage: str
    #: A `Field`, or in the corridor a `Board`.
    board: Any
    #: Whether the clock is to be rolled first, for the impulse just played.
    clock: bool = False
