"""What a pool is made of. Each part can list the fixed hands it may turn out to be."""

import functools
import itertools
import operator
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from gamelab.chance import rerolls, tables
from gamelab.chance.checks import Array
from gamelab.chance.dist import Dist, as_dist
from gamelab.chance.pools import evaluators
from gamelab.chance.pools.fold import Evaluator, fold
from gamelab.chance.pools.transitions import Budget, Hand
from gamelab.chance.tables import Table

#: What each of some faces is worth, along the last axis.
Score = Callable[[Array], Array]
#: In a pool with no upper end, a hand no likelier than this is dropped and counted in its `cut`.
FAINT = 1e-19
#: From the number of dice kept so far and an argument, those that stay, counted from the highest.
KEEPS: dict[str, Callable[[int, int], slice]] = {
    "highest": lambda n, k: slice(k),
    "lowest": lambda n, k: slice(n - k, n),
    "middle": lambda n, k: slice((n - k) // 2, (n - k) // 2 + k),
    "drop_highest": lambda n, k: slice(k, n),
    "drop_lowest": lambda n, k: slice(n - k),
}


class Setting(NamedTuple):
    """One member of a batch, and the work it may still do."""

    shape: tuple[int, ...]
    place: tuple[int, ...]
    budget: Budget

    def pick(self, values: Array, axes: int = 0) -> Any:
        if not self.shape:
            return values[()]
        own = values.shape[values.ndim - axes :]
        return np.broadcast_to(values, self.shape + own)[self.place]

    def roll(self, dist: Dist) -> Dist:
        if not dist.shape:
            return dist
        table = Table(dist.outcomes, self.pick(dist.chances, 1))
        return Dist._of(tables.possible(table), self.pick(dist.cut))


class Mix(NamedTuple):
    """Hands, or what was read from them, with their chances; and the chance left out."""

    chances: dict[Any, Any]
    cut: float = 0.0


def gather(pairs: Iterable[tuple[Any, Any]], cut: float = 0.0) -> Mix:
    chances: dict[Any, Any] = {}
    for key, chance in pairs:
        chances[key] = chances.get(key, 0) + chance
    return Mix(chances, cut)


def hand_of(dice: Iterable[tuple[Dist, int]]) -> Hand:
    counts = gather(pair for pair in dice if pair[1]).chances
    ordered = sorted(counts.items(), key=lambda pair: hash(pair[0]))
    return Hand(tuple(ordered), range(sum(counts.values())))


def together(a: Mix, b: Mix, budget: Budget, join: Callable[[Any, Any], Any]) -> Mix:
    """Two independent mixes as one."""
    slow = isinstance(next(iter(a.chances.values())), Fraction)
    budget.spend(len(a.chances) * len(b.chances) * (8_000 if slow else 400))
    cut = a.cut + b.cut - a.cut * b.cut
    floor, faint, likely = FAINT if cut else 0, 0.0, []
    for (x, p), (y, q) in itertools.product(a.chances.items(), b.chances.items()):
        if p * q > floor:
            likely.append((x, y, p * q))
        else:
            faint += p * q
    budget.spend(len(likely) * (12_000 if join is both_hands else 1_500))
    return gather(((join(x, y), chance) for x, y, chance in likely), cut + faint)


def both_hands(a: Hand, b: Hand) -> Hand:
    return hand_of(a.dice + b.dice)


class Part:
    def dice(self) -> list[Dist]:
        """The dice that were picked up."""
        raise NotImplementedError

    def rolls(self) -> list[Dist]:
        """Every roll that an answer depends on: dice, rolled counts, and dice that cancel."""
        raise NotImplementedError

    def faces(self) -> Array:
        """Every face that can show, perhaps more than once."""
        return tables.joined([die.outcomes for die in self.dice()])

    def hands(self, at: Setting) -> Mix:
        """Hands whose dice each add up to a chance of 1."""
        return self.loose(at)

    def loose(self, at: Setting) -> Mix:
        """Hands in which every die is kept, so that more can be put with them."""
        rolls = self.read(evaluators.sorted_roll(tuple), at)
        at.budget.spend(len(rolls.chances) * 30_000)
        sure = functools.cache(as_dist)
        hands = (hand_of((sure(x), n) for x, n in Counter(roll).items()) for roll in rolls.chances)
        return gather(zip(hands, rolls.chances.values(), strict=True), rolls.cut)

    def total(self, score: Score) -> Dist | None:
        """The total for the whole batch, if it can be had without sorting."""
        return None

    def read(self, evaluator: Evaluator, at: Setting) -> Mix:
        """The states that the evaluator can end in."""
        return read_sides([self], evaluator, at)


def read_sides(sides: list[Part], evaluator: Evaluator, at: Setting) -> Mix:
    mix = Mix({(): 1})
    for side in sides:
        mix = together(mix, side.hands(at), at.budget, lambda hands, hand: (*hands, hand))
    ends = (
        (state, weight * chance)
        for hands, weight in mix.chances.items()
        for state, chance in fold(hands, evaluator, at.budget).items()
    )
    return gather(ends, mix.cut)


@dataclass(frozen=True, eq=False)
class Dice(Part):
    count: Array | Dist
    die: Dist

    def dice(self) -> list[Dist]:
        return [self.die]

    def rolls(self) -> list[Dist]:
        return [x for x in (self.count, self.die) if isinstance(x, Dist)]

    def counts(self, at: Setting) -> Mix:
        if not isinstance(self.count, Dist):
            return Mix({int(at.pick(self.count)): 1})
        count = at.roll(self.count)
        at.budget.spend(len(count.outcomes) * 20_000)
        pairs = zip(map(int, count.outcomes.tolist()), count.chances.tolist(), strict=True)
        return gather(pairs, count.cut)

    def loose(self, at: Setting) -> Mix:
        die, (counts, cut) = at.roll(self.die), self.counts(at)
        if not die.cut:
            return gather(((hand_of([(die, n)]), p) for n, p in counts.items()), cut)
        whole, mass = normalised(die._table)
        cut += sum(float(p) * die._cut_in(n) for n, p in counts.items())
        return gather(((hand_of([(whole, n)]), p * mass**n) for n, p in counts.items()), cut)

    def total(self, score: Score) -> Dist:
        table = tables.collect(score(self.die.outcomes), self.die.chances)
        return Dist._of(table, self.die.cut).__rmatmul__(self.count)


def normalised(part: Table) -> tuple[Dist, Any]:
    """Some faces as a die of their own, and the chance of rolling one of them."""
    mass = part.chances.sum()
    if not mass:
        return as_dist(0), mass
    return Dist._of(tables.possible(Table(part.outcomes, part.chances / mass))), mass


@dataclass(frozen=True, eq=False)
class Mixed(Part):
    parts: tuple[Part, ...]

    def dice(self) -> list[Dist]:
        return [die for part in self.parts for die in part.dice()]

    def rolls(self) -> list[Dist]:
        return [roll for part in self.parts for roll in part.rolls()]

    def faces(self) -> Array:
        return tables.joined([part.faces() for part in self.parts])

    def loose(self, at: Setting) -> Mix:
        mixes = (part.loose(at) for part in self.parts)
        return functools.reduce(lambda a, b: together(a, b, at.budget, both_hands), mixes)


@dataclass(frozen=True, eq=False)
class Derived(Part):
    inner: Part

    def dice(self) -> list[Dist]:
        return self.inner.dice()

    def rolls(self) -> list[Dist]:
        return self.inner.rolls()

    def faces(self) -> Array:
        return self.inner.faces()


@dataclass(frozen=True, eq=False)
class Kept(Derived):
    #: Each is a name from `KEEPS` and its argument, or "pick" and its ranks. Kept sweeps hold
    #: digests of this layout.
    steps: tuple[tuple[Any, ...], ...]

    def hands(self, at: Setting) -> Mix:
        chances, cut = self.inner.hands(at)
        at.budget.spend(len(chances) * (5_000 + 1_000 * len(self.steps)))
        kept = [hand.ranks for hand in chances]
        for rule, *arguments in self.steps:
            numbers = [int(at.pick(k)) for k in arguments]
            if rule == "pick":
                kept = _picked(kept, numbers)
            else:
                kept = [x[KEEPS[rule](len(x), min(numbers[0], len(x)))] for x in kept]
        return gather(zip(map(_narrowed, chances, kept), chances.values(), strict=True), cut)


def _picked(kept: list[Sequence[int]], wanted: list[int]) -> list[Sequence[int]]:
    """The ranks that each hand still keeps. `wanted` counts from the lowest, as users do."""
    most = max(map(len, kept))
    for rank in wanted:
        if not -most <= rank < most:
            raise ValueError(
                f"pick has the rank {rank}, but the pool has at most {most} dice. Ranks count "
                "from 0 for the lowest die, or from -1 for the highest."
            )
    return [tuple(sorted({x[~i] for i in wanted if -len(x) <= i < len(x)})) for x in kept]


def _narrowed(hand: Hand, ranks: Sequence[int]) -> Hand:
    if not ranks:
        return hand_of([])
    # A one-faced die needs no more copies than there are places; capping them lets hands merge.
    stop = ranks[-1] + 1
    dice = tuple((die, min(n, stop) if len(die.outcomes) == 1 else n) for die, n in hand.dice)
    return Hand(dice, ranks)


@dataclass(frozen=True, eq=False)
class Cancelled(Derived):
    other: Part

    def rolls(self) -> list[Dist]:
        return [*self.inner.rolls(), *self.other.rolls()]

    def read(self, evaluator: Evaluator, at: Setting) -> Mix:
        def step(state: Any, face: Any, ours: int, theirs: int) -> Any:
            return evaluator.step(state, face, max(ours - theirs, 0))

        left = evaluator._replace(step=step, effort=evaluator.effort + 400)
        return read_sides([self.inner, self.other], left, at)


@dataclass(frozen=True, eq=False)
class Exploded(Derived):
    """Each die that shows one of the faces `again` adds a die, which counts `less` less."""

    again: Array
    times: Array | None
    less: int

    def faces(self) -> Array:
        later = rerolls.lowered(self.dice()[0].outcomes, self.less)
        return tables.joined([self.inner.faces(), later])

    def total(self, score: Score) -> Dist | None:
        if not isinstance(self.inner, Dice):
            return None
        die = self.inner.die
        first, later = (
            Table(score(rerolls.lowered(die.outcomes, less)), die.chances)
            for less in (0, self.less)
        )
        chain = Dist._of(*rerolls.compound(first, later, die.cut, self.again, self.times))
        return chain.__rmatmul__(self.inner.count)

    def loose(self, at: Setting) -> Mix:
        times = None if self.times is None else int(at.pick(self.times))
        if isinstance(self.inner, Dice):
            counts, cut = self.inner.counts(at)
            starts = {(hand_of([]), n): chance for n, chance in counts.items()}
            chains = self._chains(at, 0, times, max(counts))
        else:
            hands, cut = Part.loose(self.inner, at)
            explodes = self.dice()[0].outcomes[at.pick(self.again, 1)]
            hot = set(explodes.tolist() if times != 0 else ())
            starts = {
                (hand, sum(n for die, n in hand.dice if die.outcomes[0] in hot)): chance
                for hand, chance in hands.items()
            }
            chains = self._chains(at, self.less, times and times - 1, max(n for _, n in starts))
        mixes = [
            together(Mix({hand: chance}), chains(n), at.budget, both_hands)
            for (hand, n), chance in starts.items()
        ]
        cut += sum(float(p) * chains(n).cut for (_, n), p in starts.items())
        cut += sum(mix.cut - chains(n).cut for mix, (_, n) in zip(mixes, starts, strict=True))
        return gather((pair for mix in mixes for pair in mix.chances.items()), cut)

    def _chains(
        self, at: Setting, first_less: int, times: int | None, most: int
    ) -> Callable[[int], Mix]:
        """The hands that a number of exploding dice become.

        Given how many rolls exploded and how many stood, each is an independent roll of just
        those faces: so only the counts of those kinds of roll need to be followed.
        """
        die = self.dice()[0]
        table = Table(die.outcomes, at.pick(die.chances, 1))
        halves = rerolls.split(table, at.pick(self.again, 1))
        deepest = rerolls.depth(*halves, times)
        (hot, repeat), (cold, stay) = map(normalised, halves)
        kinds = [x - less if less else x for less in (first_less, self.less) for x in (hot, cold)]
        # Counts are digits of one number, so that adding hands is adding numbers.
        base = max(most, 1) * (deepest + 1) + 1
        units = [base ** kinds.index(kind) for kind in kinds]
        runs = [units[0] + n * units[2] + units[3] for n in range(deepest)]
        chain = [(units[1], stay), *((run, repeat ** (n + 1) * stay) for n, run in enumerate(runs))]
        rolls = sum(float(repeat) ** n for n in range(deepest + 1))
        cut = float(at.pick(np.asarray(die.cut))) * rolls
        if times is None:
            cut += float(repeat) ** (deepest + 1)
        else:
            chain.append((units[0] + deepest * units[2], repeat ** (deepest + 1)))
        one = gather(((code, p) for code, p in chain if p), cut)

        @functools.cache
        def codes(count: int) -> Mix:
            if count < 2:
                return one if count else Mix({0: 1})
            half = codes(count // 2)
            both = together(half, half, at.budget, operator.add)
            return together(both, one, at.budget, operator.add) if count % 2 else both

        @functools.cache
        def hands(count: int) -> Mix:
            chances, lost = codes(count)
            at.budget.spend(len(chances) * 12_000)
            made = (
                (hand_of((kind, code // base**i % base) for i, kind in enumerate(kinds)), chance)
                for code, chance in chances.items()
            )
            return gather(made, lost)

        return hands
