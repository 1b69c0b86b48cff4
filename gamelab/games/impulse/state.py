"""The board, a position in the game, and the names of the options."""

from typing import NamedTuple

from gamelab.chance import Dist

ADVANCE, STAY, RALLY, RALLY_GUN, WAIT = "advance", "stay", "rally", "rally the gun first", "wait"
BOMBARDMENT, SKIRMISH, ASSAULT = KINDS = "bombardment", "skirmish", "assault"
RETREAT_ALL = "retreat everything"
ATTACKER, DEFENDER = 0, 1
ATTACK, OVERRUN, DEFEND = "attack", "overrun", "defend"


class Stack(NamedTuple):
    fresh: int = 0
    spent: int = 0


EMPTY = Stack()


class Board(NamedTuple):
    """Areas count from 0 here, and from 1 in anything a player reads."""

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
        left = self.infantry - units
        return self._replace(infantry=max(left, 0), gun=self.gun if left >= 0 else 0)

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
    board: Board
    #: Whether the clock is to be rolled first, for the impulse just played.
    clock: bool = False


class Fight(NamedTuple):
    margin: Dist
    #: For each margin short of an overrun, the ways to pay and the board after each.
    results: dict[int, tuple[tuple[str, ...], dict[str, Board]]]
