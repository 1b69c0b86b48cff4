"""The distribution of a roll that has been read."""

import math
import operator
from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple

from gamelab.chance.dist import Dist
from gamelab.chance.faces import d, die
from gamelab.chance.notation import keep_drop, nodes
from gamelab.chance.notation.each_die import Supply, sure
from gamelab.chance.notation.errors import NotationError
from gamelab.chance.notation.idle import Idle, Shown
from gamelab.chance.notation.nodes import Call, Chain, Dice, Group, Node, Number, Step, Target
from gamelab.chance.pools import pool


class Ratio(NamedTuple):
    """The roll `over / under`, kept as numerator and denominator so that rounding is exact."""

    over: Dist
    under: int = 1

    def in_parts_of(self, under: int) -> Dist:
        """The numerator for another denominator, which is a multiple of this one."""
        return self.over if under == self.under else self.over * (under // self.under)


def evaluate(node: Node, fractions: bool) -> tuple[Dist, list[Idle]]:
    """The distribution, and the steps that turned out to do nothing."""
    evaluator = _Evaluator(fractions)
    return _divided(evaluator.value(node), fractions), evaluator.idle


def _divided(ratio: Ratio, fractions: bool) -> Dist:
    over, under = ratio
    if under == 1 and over.outcomes.dtype != object:
        return over
    if over.outcomes.dtype != object and under < 2**53 and not fractions:
        return over / under
    exact = over.map(lambda x: Fraction(x, under))
    whole = all(x % 1 == 0 for x in exact.outcomes.tolist())
    return exact if fractions or whole else exact.map(float)


class _Evaluator:
    def __init__(self, fractions: bool) -> None:
        self.fractions = fractions
        self.idle: list[Idle] = []
        #: The dice that each term can roll, and the most of them, noted as they are worked out.
        self.faces: dict[Dice, list[range]] = {}
        self.most: dict[Dice, float] = {}

    def value(self, node: Node) -> Ratio:
        match node:
            case Number(value):
                return Ratio(
                    sure(value.numerator, d(1, fractions=self.fractions)), value.denominator
                )
            case Call(name, argument):
                return _call(name, self.value(argument))
            case Chain(first, rest):
                total = self.value(first)
                for sign, operand in rest:
                    total = _operate(sign, total, self.value(operand))
                return total
            case Dice():
                total = Ratio(self._dice(node))
                self._follow(node)
                return total
            case Group(members, steps, loose=True):
                total = Ratio(self._loose(members, steps, []))
                terms = [self._follow(term, steps) for term in members if isinstance(term, Dice)]
                faces = set().union(*(term.faces for term in terms))
                self.idle += Shown(faces, sum(term.most for term in terms)).follow(steps)
                return total
            case Group(members, steps):
                return self._group(members, steps)

    def _follow(self, dice: Dice, later: Sequence[Step] = ()) -> Shown:
        """Note the steps that are idle on every size of die, and return what the term can show."""
        steps = [*dice.steps, *later]
        sizes = [Shown.rolled(die, self.most[dice], steps) for die in self.faces[dice]]
        first, *others = (shown.follow(dice.steps) for shown in sizes)
        self.idle += [x for x in first if all(x.step in [y.step for y in o] for o in others)]
        return Shown(set().union(*(s.faces for s in sizes)), max(s.most for s in sizes))

    def _whole(self, node: Node, what: str, least: int) -> Dist:
        over, under = self.value(node)
        for outcome in over.outcomes.tolist():
            if outcome % under or outcome < least * under:
                raise NotationError(
                    f"the number of {what} must be a whole number of {least} or more, "
                    f"not {Fraction(outcome, under)}."
                )
        return over if under == 1 else over // under

    def _count(self, dice: Dice) -> Any:
        count = self._whole(dice.count, "dice", 0)
        self.most[dice] = math.inf if count.cut else int(count.outcomes[-1])
        return count if len(count.outcomes) > 1 else int(count.outcomes[0])

    def _with_die(self, dice: Dice, then: Any) -> Dist:
        """Call `then(supply, steps)` with the term's die; if its sides are rolled, with each."""

        def prepared(fresh: Dist) -> Dist:
            supply = Supply(fresh)
            steps = [s.settled(int(fresh.outcomes[0]), int(fresh.outcomes[-1])) for s in dice.steps]
            if dice.rerolls_extras:
                while steps[0].kind in nodes.REROLLS:
                    supply.check_ends(steps[0])
                    supply = Supply(supply.change(supply.fresh, steps.pop(0)))
            for step in steps:
                supply.check_ends(step)
            return then(supply, steps)

        if isinstance(dice.sides, range):
            self.faces[dice] = [dice.sides]
            return prepared(die(dice.sides, fractions=self.fractions))
        sides = self._whole(dice.sides, "sides", 1)
        self.faces[dice] = [range(1, int(n) + 1) for n in reversed(sides.outcomes.tolist())]
        if len(sides.outcomes) == 1:
            return prepared(d(sides.outcomes.item(), fractions=self.fractions))
        return sides.map(lambda n: prepared(d(n, fractions=self.fractions)))

    def _dice(self, dice: Dice) -> Dist:
        count = self._count(dice)

        def total(supply: Supply, steps: Sequence[Step]) -> Dist:
            if not any(step.ranked for step in steps):
                return count @ supply.total(supply.fresh, steps)
            plan = keep_drop.stages(steps)
            return keep_drop.with_pool(
                supply, count, supply.fresh, plan.before, lambda p: keep_drop.total(p, plan, supply)
            )

        return self._with_die(dice, total)

    def _loose(self, terms: Sequence[Any], steps: Sequence[Step], pools: list[Any]) -> Dist:
        if not terms:
            return self._together(pools, steps)

        def gather(supply: Supply, own: Sequence[Step]) -> Dist:
            # Called only to refuse steps after which the group's keep has no exact method.
            keep_drop.stages([*own, Step("keep", (Target("h", 1),))])
            return keep_drop.with_pool(
                supply,
                self._count(terms[0]),
                supply.fresh,
                own,
                lambda dice: self._loose(terms[1:], steps, [*pools, dice]),
            )

        return self._with_die(terms[0], gather)

    def _together(self, pools: list[Any], steps: Sequence[Step]) -> Dist:
        # A group's steps roll nothing, so any die will do as its supply.
        supply = Supply(d(1, fractions=self.fractions))
        return keep_drop.total(reduce(operator.add, pools), keep_drop.stages(steps), supply)

    def _group(self, members: Sequence[Node], steps: Sequence[Step]) -> Ratio:
        values = [self.value(member) for member in members]
        if not steps:
            return reduce(lambda a, b: _operate("+", a, b), values)
        under = math.lcm(*(value.under for value in values))
        totals = [value.in_parts_of(under) for value in values]
        if under > 1 and not all(step.slices for step in steps):
            totals, under = [total.map(lambda x: Fraction(x, under)) for total in totals], 1
        self.idle += Shown.totals(totals, steps).follow(steps)
        if any(step.ranked for step in steps):
            if not steps[0].ranked and steps[0].kind in ("keep", "drop"):
                raise NotationError("in a group, keep or drop by rank before doing so by value.")
            return Ratio(self._together([pool(1, total) for total in totals], steps), under)
        return Ratio(reduce(operator.add, (Supply(t).total(t, steps) for t in totals)), under)


def _call(name: str, value: Ratio) -> Ratio:
    over, under = value
    match name:
        case "minus":
            return Ratio(-over, under)
        case "abs":
            return Ratio(abs(over), under)
        case "floor":
            return Ratio(over // under)
        case "ceil":
            return Ratio(-(-over // under))
        case "round":
            return Ratio((2 * over + under) // (2 * under))
    return Ratio(over._vectorised(lambda x: abs(x) // under * (1 - 2 * (x < 0))))


def _operate(sign: str, a: Ratio, b: Ratio) -> Ratio:
    if sign == "*":
        return Ratio(a.over * b.over, a.under * b.under)
    if sign in ("/", "//"):
        quotient = _operate("*", a, _inverse(b))
        return quotient if sign == "/" else _call("floor", quotient)
    under = math.lcm(a.under, b.under)
    left, right = a.in_parts_of(under), b.in_parts_of(under)
    if sign in nodes.COMPARISONS:
        return Ratio((left - right)._vectorised(lambda gap: nodes.COMPARISONS[sign](gap, 0) * 1))
    if sign == "remainder":
        size = abs(right)
        return Ratio(left.map(lambda x: x % size if x >= 0 else -(-x % size)), under)
    op = {"+": operator.add, "-": operator.sub, "%": operator.mod}[sign]
    return Ratio(op(left, right), under)


def _inverse(value: Ratio) -> Ratio:
    over, under = value
    if (over.outcomes == 0).any():
        raise NotationError("division by zero: the divisor can be 0.")
    if len(over.outcomes) > 1:
        return Ratio(over.map(lambda x: Fraction(under) / x))
    inverse = Fraction(under) / over.outcomes.tolist()[0]
    return Ratio(over.map(lambda _: inverse.numerator), inverse.denominator)
