"""A roll once it has been read: its meaning no longer depends on a dialect."""

import operator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

DIALECTS = {"roll20": "Roll20", "foundry": "Foundry", "avrae": "Avrae"}
COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}

#: The kinds of `Step`, in families.
KEEPS = ("keep", "drop")
REROLLS = ("reroll", "reroll_once")
#: Steps that put more dice on the table. `add_one` adds one die however many pass its test.
SPAWNS = ("explode", "explode_once", "penetrate", "add_one")
ROLLS = (*REROLLS, *SPAWNS, "compound")
ENDLESS = ("reroll", "explode", "penetrate", "compound")
CLAMPS = ("min", "max")
#: Steps that change what a die is worth, but not the face that later steps test.
SCORES = ("count", "subtract", "deduct", "worth_min", "worth_max")


class Target(NamedTuple):
    """Picks dice: by a comparison, by rank ("h", "l"), or by a die's "top" or "bottom" face."""

    sign: str
    number: int = 0

    @property
    def ranked(self) -> bool:
        return self.sign in ("h", "l")


class Step(NamedTuple):
    """A modifier, which applies to the dice picked by any of its targets."""

    kind: str
    targets: tuple[Target, ...]

    @property
    def number(self) -> int:
        return self.targets[0].number

    @property
    def ranked(self) -> bool:
        """Whether a die's fate depends on the other dice."""
        return self.kind == "add_one" or any(target.ranked for target in self.targets)

    @property
    def slices(self) -> bool:
        """Whether it only keeps or drops one end of the sorted dice."""
        return self.kind in KEEPS and self.ranked and len(self.targets) == 1

    def settled(self, bottom: int, top: int) -> "Step":
        """The step with a die's bottom and top faces as numbers."""
        ends = {"bottom": bottom, "top": top}
        targets = (Target("=", ends[t.sign]) if t.sign in ends else t for t in self.targets)
        return self._replace(targets=tuple(targets))

    def picks(self, faces: Any) -> Any:
        """Whether a comparison picks this face, or each of an array of faces."""
        picked = False
        for sign, number in self.targets:
            if sign in COMPARISONS:
                picked = picked | COMPARISONS[sign](faces, number)
        return picked


@dataclass(frozen=True)
class Number:
    value: Fraction


@dataclass(frozen=True)
class Dice:
    """`sides` is a number or a roll, or else the faces themselves."""

    count: "Node"
    sides: "Node | range"
    steps: tuple[Step, ...] = ()
    #: Whether leading rerolls also apply to the dice that explosions add.
    rerolls_extras: bool = False


@dataclass(frozen=True)
class Group:
    """Steps on the members' totals or, if `loose`, on all the members' dice."""

    members: tuple["Node", ...]
    steps: tuple[Step, ...]
    loose: bool = False
    #: Whether it was written as max(...) or min(...), which only changes its wording.
    called: bool = False


@dataclass(frozen=True)
class Chain:
    """Operators of equal precedence, applied from the left."""

    first: "Node"
    rest: tuple[tuple[str, "Node"], ...]


@dataclass(frozen=True)
class Call:
    name: str
    argument: "Node"


Node: TypeAlias = Number | Dice | Group | Chain | Call

FUDGE = range(-1, 2)
TENS = range(0, 100, 10)
ONE = Number(Fraction(1))
