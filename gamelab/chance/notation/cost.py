"""Refuses a roll that is too large before any of it is computed.

Each part's outcomes and work are estimated from the notation alone, so a long chain of terms
that are each within the limits is refused at once, not after the first few. A unit of work is
roughly a nanosecond; the weights are round figures from timing typical rolls.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from gamelab.chance.notation import nodes
from gamelab.chance.notation.errors import NotationError
from gamelab.chance.notation.keep_drop import stages
from gamelab.chance.notation.nodes import Call, Chain, Dice, Group, Node, Number, Step
from gamelab.chance.tables import MAX_OUTCOMES

MAX_DICE = 100_000
MAX_WORK = 5e9
MAX_VALUE = 1e100
#: The work of one operation on a distribution, however small.
_CALL = 1e5
#: The work for each outcome that is a Python object, such as a Fraction, not a numpy number.
_OBJECT = 8000
#: The log of the chance at which an explosion is too unlikely to follow further.
_TAIL = math.log(1e-16)


class Size(NamedTuple):
    """Bounds on a roll. Its outcomes are `step` apart or multiples of that; 0 if unknown."""

    low: float
    high: float
    outcomes: float
    step: Fraction
    #: How many outcomes are likely enough for a float to hold their chance.
    live: float = math.inf
    #: Whether it is one plain die, whose equal chances make it quick to add.
    flat: bool = False

    @property
    def width(self) -> float:
        """How many outcomes take part in arithmetic."""
        return min(self.live, self.outcomes)

    @property
    def reach(self) -> float:
        """The furthest that an outcome can be from 0."""
        return max(-self.low, self.high)


def check_cost(node: Node, fractions: bool) -> None:
    _Meter(fractions).size(node)


def _sized(low: float, high: float, most: float, step: Fraction, live: float = math.inf) -> Size:
    if max(-low, high) > MAX_VALUE or step.denominator > MAX_VALUE:
        raise NotationError(f"its numbers could pass the limit of {MAX_VALUE:.0e}.")
    outcomes = min(most, (high - low) / step + 1) if step else most
    if outcomes > MAX_OUTCOMES:
        raise NotationError(
            f"it could have {outcomes:.2g} outcomes; the limit is {MAX_OUTCOMES:,}. "
            "Use fewer or smaller dice."
        )
    return Size(low, high, max(outcomes, 1), step, live)


def _common(*sizes: Size) -> Fraction:
    """The greatest common divisor of the rolls' steps, or 0 if one is unknown."""
    steps = [size.step for size in sizes if size.outcomes > 1] or [Fraction(1)]
    if not all(steps):
        return Fraction(0)
    return Fraction(
        math.gcd(*(x.numerator for x in steps)), math.lcm(*(x.denominator for x in steps))
    )


def _grain(size: Size) -> Fraction:
    """A number of which every outcome is a multiple, or 0."""
    low = Fraction(size.low).limit_denominator(10**6)
    if size.outcomes == 1 or not size.step:
        return abs(low) if size.outcomes == 1 else size.step
    return _common(size, Size(0, 0, 2, abs(low))) if low else size.step


def _ways(dice: float, faces: float) -> float:
    """How many sorted rolls there are."""
    return math.exp(min(math.lgamma(dice + faces) - math.lgamma(dice + 1) - math.lgamma(faces), 99))


class _Meter:
    """Adds up the estimated work of a roll's parts, and refuses once it passes the limit."""

    def __init__(self, fractions: bool) -> None:
        self.fractions = fractions
        self.work = 0.0
        #: Digits in the chances' denominators, which add work only with fractions=True.
        self.digits = 0.0

    def spend(self, outcomes: float, products: float = 0, *, slow: bool = False) -> None:
        if self.fractions:
            long = 1 + self.digits / 100
            self.work += (outcomes * _OBJECT + products * 100) * long
        self.work += _CALL + outcomes * (_OBJECT if slow else 60) + products * 0.3
        if self.work > MAX_WORK:
            advice = "Leave out fractions=True, or use" if self.fractions else "Use"
            raise NotationError(f"it is past the limit on work. {advice} fewer or smaller dice.")

    def size(self, node: Node) -> Size:
        match node:
            case Number(value):
                return Size(float(value), float(value), 1, Fraction(1))
            case Call(name, argument):
                return self._call(name, self.size(argument))
            case Chain(first, rest):
                total = self.size(first)
                for sign, operand in rest:
                    total = self._operate(sign, total, self.size(operand))
                return total
            case Dice():
                return self._dice(node, node.steps)
            case Group():
                return self._group(node)

    def _call(self, name: str, a: Size) -> Size:
        self.spend(2 * a.outcomes, slow=not a.step)
        if name == "minus":
            return a._replace(low=-a.high, high=-a.low)
        if name == "abs":
            return a if a.low >= 0 else _sized(0, a.reach, a.outcomes, _grain(a))
        if a.step and _grain(a).denominator == 1:
            return a
        return _sized(math.floor(a.low), math.ceil(a.high), a.outcomes, Fraction(1), a.live)

    def _operate(self, sign: str, a: Size, b: Size) -> Size:
        pairs = a.outcomes * b.outcomes
        slow = not (a.step and b.step) or a.reach + b.reach > 2**62
        if sign in nodes.COMPARISONS:
            self._operate("-", a, b)
            return Size(0, 1, 2, Fraction(1))
        if sign in ("+", "-"):
            low, high = (b.low, b.high) if sign == "+" else (-b.high, -b.low)
            total = _sized(a.low + low, a.high + high, pairs, _common(a, b), a.live + b.live)
            spans = [(x.high - x.low) / (total.step or 1) + 1 for x in (a, b)]
            if slow or spans[0] * spans[1] > 64 * pairs:
                self.spend(3 * pairs, slow=slow)
            elif (a.flat or b.flat) and total.step == 1 and not self.fractions:
                self.spend(2 * total.outcomes)
            else:
                gaps = spans[0] * spans[1] / pairs
                self.spend(total.outcomes, a.width * b.width * gaps)
            return total._replace(flat=a.flat and b.outcomes == 1)
        if sign in ("%", "remainder"):
            self.spend(3 * pairs, slow=slow)
            if sign == "remainder":
                self.work += a.outcomes * _CALL
            grain = _common(*(Size(0, 0, 2, _grain(x)) for x in (a, b)))
            return _sized(-b.reach, b.reach, pairs, grain)
        if sign in ("/", "//"):
            if b.outcomes == 1:
                b = Size(1 / (b.low or 1), 1 / (b.low or 1), 1, Fraction(1))
            else:
                most = 1 / float(b.low if b.low > 0 else _grain(b) or 1)
                b, slow = Size(0 if b.low > 0 else -most, most, b.outcomes, Fraction(0)), True
        self.spend(3 * pairs, slow=slow or a.reach * b.reach > 2**62)
        ends = [x * y for x in (a.low, a.high) for y in (b.low, b.high)]
        few, many = sorted((a, b), key=lambda size: size.outcomes)
        step = _grain(few) * (many.step if few.outcomes == 1 else _grain(many))
        live = many.live if few.outcomes == 1 else math.inf
        product = _sized(min(ends), max(ends), pairs, step or Fraction(not slow), live)
        product = product._replace(outcomes=many.outcomes) if few.outcomes == 1 else product
        return self._call("floor", product) if sign == "//" else product

    def _die(self, dice: Dice) -> tuple[Size, float]:
        """The largest die that the term can roll, and how many sizes of die it can."""
        if isinstance(dice.sides, range):
            return Size(dice.sides[0], dice.sides[-1], len(dice.sides), Fraction(1)), 1
        sides = self.size(dice.sides)
        most = max(sides.high, 1)
        return _sized(1, most, most, Fraction(1))._replace(flat=not dice.steps), sides.outcomes

    def _after(self, fresh: Size, steps: Sequence[Step]) -> tuple[Size, float]:
        """What one die can add up to after these steps, and how many dice it can become."""
        low, high, dice, rolls = fresh.low, fresh.high, 1.0, 1.0
        for step in steps:
            if step.kind in nodes.CLAMPS or step.kind.startswith("worth"):
                edge = max if step.kind.endswith("min") else min
                low, high = edge(low, step.number), edge(high, step.number)
            elif step.kind in nodes.SCORES:
                low, high = (0, 1) if step.kind == "count" else (-1, high)
            elif step.kind in (*nodes.SPAWNS, "compound"):
                depth = _depth(fresh, step)
                rolls *= depth
                low, high = min(low, fresh.low), max(high, fresh.high)
                if step.kind == "compound":
                    low, high = min(low, low * depth), high * depth
                else:
                    dice *= depth
            elif not step.ranked:
                low, high = min(low, fresh.low, 0), max(high, fresh.high)
            self.spend(fresh.outcomes * rolls * 3)
        one = _sized(min(low, low * dice), high * dice, math.inf, Fraction(1))
        if rolls > 1:
            self.work += rolls * _CALL
            self.spend(one.outcomes, one.outcomes * min(fresh.outcomes, 300) * rolls)
        self.digits += math.log10(fresh.outcomes) * rolls
        return (one if steps else fresh), dice

    def _dice(self, dice: Dice, steps: Sequence[Step]) -> Size:
        count = self.size(dice.count)
        if count.high > MAX_DICE:
            raise NotationError(f"it rolls {count.high:,.0f} dice; the limit is {MAX_DICE:,}.")
        most, least = max(count.high, 1), max(count.low, 0)
        fresh, kinds = self._die(dice)
        before, digits = self.work, self.digits
        one, spawned = self._after(fresh, steps)
        self.digits += (self.digits - digits) * (most - 1)
        if any(step.ranked for step in steps):
            plan = stages(steps)
            face = self._after(fresh, [s for s in plan.before if s.kind not in nodes.SPAWNS])[0]
            kept = self._pool(most, most + spawned - 1, face, steps)
            self.work += (self.work - before) * (count.outcomes - 1)
            high = min(one.high * most, max(one.high, face.high) * kept)
            total = _sized(min(one.low * most, 0), high, math.inf, Fraction(1))
        else:
            live = 23 * (fresh.outcomes if one is fresh else one.outcomes) * math.sqrt(most)
            live = min(live, 100 * (fresh.high + 1) * math.sqrt(most) + one.outcomes)
            low, high = min(one.low * least, one.low * most), one.high * most
            total = _sized(low, high, math.inf, Fraction(1), live)
            flat = one.flat and most <= min(30, one.outcomes / 100) and not self.fractions
            half = total.outcomes / 2 if self.fractions else min(total.outcomes / 2, live / 1.4)
            products = 0 if flat or most == 1 else 1.5 * half**2
            self.spend(total.outcomes * (most if flat else 2), products)
            if count.outcomes > 1:
                self.work += count.outcomes * _CALL
                self.spend(count.outcomes * total.outcomes)
            total = total._replace(flat=one.flat and most == least == kinds == 1)
        self.work += (self.work - before) * (kinds - 1)
        self.spend(0)
        return total

    def _pool(self, rolled: float, most: float, face: Size, steps: Sequence[Step]) -> float:
        """Add the work of sorting up to `most` dice, and return how many can be kept."""
        plan, kept = stages(steps), most
        for step in plan.slices:
            kept = min(kept, step.number) if step.kind == "keep" else max(kept - step.number, 0)
        kept, faces = max(kept, 1), face.outcomes
        span = (face.high - face.low) / (face.step or 1) + 1
        if plan.lists_rolls:
            rolls = _ways(kept, faces) * kept
            for step in plan.listed:
                if step.kind in nodes.ROLLS:
                    new = step.number if step.targets[0].ranked else kept
                    rolls *= 3 + (faces if step.kind == "add_one" else _ways(min(new, kept), faces))
            self.spend(rolls / 2, slow=True)
            return kept * (1 + len(plan.listed))
        sums = 1 if kept == 1 else min(kept * span, _ways(kept, faces))
        self.work += faces * kept * 5e3
        # Unless a lone explosion comes first, each number of dice that explode is a pool.
        lone = len(plan.before) == 1 and plan.before[0].kind != "penetrate"
        if most > rolled:
            self.work += (most - rolled) * (1 if lone else rolled) * 5 * _CALL
        if most > rolled and not any(step.kind == "keep" for step in plan.slices):
            # With no cap on the dice kept, each number of added dice is a pool of its own.
            pools = 40 * (most - rolled) * math.sqrt(rolled)
            if lone and all(x.sign in ("top", ">", ">=") for x in plan.before[0].targets):
                # The dice that exploded rank above the rest, so they are only added on.
                self.spend(pools * sums / 20, pools * sums * sums / 100)
            else:
                self.spend(pools * faces * kept * kept, pools * faces * kept * kept * sums / 4)
        self.spend(faces * kept + rolled, faces * kept * kept * sums / 4)
        return kept

    def _group(self, group: Group) -> Size:
        sizes = [self.size(member) for member in group.members]
        if not any(step.ranked for step in group.steps):
            total = Size(0, 0, 1, Fraction(1))
            for size in sizes:
                total = self._operate("+", total, size)
            return total
        dice = float(len(sizes))
        if group.loose:
            terms = [member for member in group.members if isinstance(member, Dice)]
            dice = sum(max(self.size(term.count).high, 1) for term in terms)
            sizes = [self._after(self._die(term)[0], term.steps)[0] for term in terms]
        step = _common(*(Size(0, 0, 2, _grain(size) or size.step) for size in sizes))
        low, high = min(size.low for size in sizes), max(size.high for size in sizes)
        face = _sized(low, high, sum(size.outcomes for size in sizes), step)
        kept = self._pool(dice, dice, face, group.steps)
        return _sized(
            min(low, low * kept), max(high, high * kept), _ways(kept, face.outcomes), step
        )


def _depth(fresh: Size, step: Step) -> float:
    """The most dice in one explosion that are likely enough to matter."""
    if step.kind in ("explode_once", "add_one"):
        return 2
    low, high, picked = fresh.low, fresh.high, 0.0
    for sign, n in step.targets:
        spans = {"<": n - low, "<=": n - low + 1, ">": high - n, ">=": high - n + 1}
        spans["!="] = high - low + (not low <= n <= high)
        picked += max(spans.get(sign, 1), 0)
    chance = picked / (high - low + 1)
    # An explosion on every face counts as 1 here, so that `evaluate` can say that it never ends.
    return 1 + math.ceil(_TAIL / math.log(chance)) if 0 < chance < 1 else 1
