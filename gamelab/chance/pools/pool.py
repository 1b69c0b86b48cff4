"""`Pool`: dice rolled together and not yet added up."""

import functools
import reprlib
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from gamelab.chance import checks, rerolls, slips, tables
from gamelab.chance.checks import Array, Numbers
from gamelab.chance.dist import Dist, carried
from gamelab.chance.pools import evaluation, evaluators, parts
from gamelab.chance.pools.fold import Evaluator
from gamelab.chance.pools.parts import Mixed, Part, Score
from gamelab.chance.statistics import places

MAX_STEPS = 100


def pool(count: "Numbers | Dist", die: Dist) -> "Pool":
    """`count` dice rolled together. The count may be a number, an array or itself a roll.

    >>> from gamelab import d
    >>> pool(4, d(6, fractions=True)).highest(3).sum().mean()
    Fraction(15869, 1296)
    """
    if not isinstance(die, Dist):
        raise TypeError(f"die must be a Dist such as d(6), not {reprlib.repr(die)}.")
    if isinstance(count, Dist):
        checks.whole("count", count.outcomes)
        sizes = count.chances[..., 0]
    else:
        count = sizes = checks.whole("count", count)
    return Pool(parts.Dice(count, die), checks.batch_shape(count=sizes, die=die.chances[..., 0]))


class Pool:
    """Dice rolled together, made by `pool`. `a + b` is a mixed pool; steps apply in order.

    End with `sum`, `count`, `sets`, `largest_set`, `longest_run`, `map` or `pairs` to get a `Dist`.

    >>> from gamelab import d
    >>> (pool(1, d(2)) + pool(1, d(4))).highest(1).sum().mean()
    2.625
    """

    __array_ufunc__ = None

    def __init__(self, part: Part, shape: tuple[int, ...], steps: int = 0) -> None:
        if steps > MAX_STEPS:
            raise ValueError(f"A pool may be built in at most {MAX_STEPS} steps.")
        self._part, self._steps = part, steps
        self.shape = shape

    def __add__(self, other: "Pool") -> "Pool":
        shape = self._shape_with(other)
        sides = (self._part, other._part)
        joined = tuple(x for s in sides for x in (s.parts if isinstance(s, Mixed) else (s,)))
        return Pool(Mixed(joined), shape, max(self._steps, other._steps))

    def __radd__(self, other: Any) -> "Pool":
        """Lets Python's `sum` join a list of pools."""
        return self if isinstance(other, int) and other == 0 else self + other

    def highest(self, k: Numbers = 1) -> "Pool":
        """Keep the `k` highest dice, or all if there are fewer."""
        return self._keep("highest", k)

    def lowest(self, k: Numbers = 1) -> "Pool":
        """Keep the `k` lowest dice, or all if there are fewer."""
        return self._keep("lowest", k)

    def middle(self, k: Numbers = 1) -> "Pool":
        """Keep the middle `k` dice. If an odd number must go, the extra one is a low one."""
        return self._keep("middle", k)

    def drop_highest(self, k: Numbers = 1) -> "Pool":
        """Set aside the `k` highest dice."""
        return self._keep("drop_highest", k)

    def drop_lowest(self, k: Numbers = 1) -> "Pool":
        """Set aside the `k` lowest dice."""
        return self._keep("drop_lowest", k)

    def pick(self, *ranks: Numbers) -> "Pool":
        """Keep the dice of these ranks: 0 is the lowest, 1 the next, and -1 the highest.

        If the number of dice is itself rolled, a rank that a roll is too small for keeps nothing.

        >>> from gamelab import d
        >>> round(pool(3, d(6)).pick(0, -1).sum().mean(), 9)
        7.0
        """
        if not ranks:
            raise TypeError("pick needs one or more ranks, as in pick(0, -1).")
        if len(ranks) == 1 and isinstance(ranks[0], list | tuple | range):
            raise TypeError(
                f"pick got {reprlib.repr(ranks[0])}. Give each rank by itself, as in pick(0, 2) "
                "or pick(*ranks); for a batch of single ranks, give a numpy array."
            )
        wanted = [checks.whole("A rank", rank, -(2**53)) for rank in ranks]
        single = [int(rank) for rank in wanted if not rank.ndim]
        if len(set(single)) < len(single):
            raise ValueError(f"pick has a rank twice, in {single}. A die can be kept only once.")
        return self._kept("pick", *wanted)

    def explode(self, on: Any = None, times: Numbers = None) -> "Pool":
        """Some faces add a separate die. To add into the same die, use `pool(n, die.explode())`.

        Args:
            on: A face, a list of faces or a function of a face. The default is the highest.
            times: The most explosions in a row, since new dice explode too. None is no limit.

        >>> from gamelab import d
        >>> round(pool(4, d(6)).explode().highest(3).sum().mean(), 2)
        12.83
        """
        return self._explode(on, times, 0)

    def penetrate(self, on: Any = None, times: Numbers = None) -> "Pool":
        """As `explode(on, times)`, but each added die counts one less than it shows."""
        return self._explode(on, times, 1)

    def cancel(self, other: "Pool") -> "Pool":
        """The dice left when each die of `other` takes away one of ours that equals it.

        >>> from gamelab import d
        >>> pool(1, d(4)).cancel(pool(1, d(4))).count().mean()
        0.75
        """
        shape = self._shape_with(other)
        return Pool(
            parts.Cancelled(self._part, other._part), shape, max(self._steps, other._steps) + 1
        )

    def sum(self, score: Callable[[Any], Any] | Mapping[Any, Any] | None = None) -> Dist:
        """The total of the kept dice, or of their `score`: a function of a face, or a dict."""
        if score is None:
            _check_addable(self._part.faces())
            return self._total(lambda faces: faces, self.shape)
        if isinstance(score, Mapping):
            if missing := [x for x in self._faces().tolist() if x not in score]:
                raise ValueError(f"score has no entry for {reprlib.repr(missing)}.")
            score = score.__getitem__
        if not callable(score):
            raise TypeError(f"score must be a function of a face, not {reprlib.repr(score)}.")
        worth = functools.cache(score)

        def scores(faces: Array) -> Array:
            return _check_addable(tables.as_outcomes(map(worth, faces.tolist())))

        return self._total(scores, self.shape)

    def count(self, face: Any = None, *, at_least: Numbers = None, at_most: Numbers = None) -> Dist:
        """How many kept dice pass every test given; with none, how many dice there are.

        Args:
            face: A face, a list of faces or a function. A numpy array is a batch of faces.
            at_least, at_most: Bounds on the faces that count.

        >>> from gamelab import d
        >>> pool(4, d(10)).count(at_least=[6, 11]).mean()
        array([2., 0.])
        """
        ends = {"at_least": at_least, "at_most": at_most}
        bounds = {name: checks.number(name, x) for name, x in ends.items() if x is not None}
        if bounds:
            self._check_numbers("at_least and at_most")
        rerolls.check_labels(self._part.faces(), face, "face")
        shape = self._shape_for(face=_batch_of(face), **bounds)

        def passes(faces: Array) -> Array:
            place = np.arange(len(faces))
            good = place >= 0 if face is None else rerolls.matching(faces, face, "face")
            if "at_least" in bounds:
                good = good & (place >= places(faces, bounds["at_least"])[0][..., None])
            if "at_most" in bounds:
                good = good & (place < places(faces, bounds["at_most"])[1][..., None])
            return good.astype(np.int64)

        return self._total(passes, shape)

    def largest_set(self) -> Dist:
        """The most kept dice that show the same face."""
        return self._read(evaluators.LARGEST_SET)

    def sets(self) -> Dist:
        """The sizes of the sets of kept dice that match, largest first: (3, 2) is a full house.

        A die that matches none is a set of 1, so two pairs in five dice is (2, 2, 1).

        >>> from gamelab import d
        >>> pool(5, d(6, fractions=True)).sets().p((3, 2))
        Fraction(25, 648)
        """
        return self._read(evaluators.SETS)

    def longest_run(self) -> Dist:
        """The length of the longest run of consecutive numbers among the kept dice."""
        self._check_numbers("longest_run")
        if any(face % 1 for face in self._faces().tolist()):
            raise ValueError("longest_run needs dice whose faces are whole numbers.")
        return self._read(evaluators.LONGEST_RUN)

    def map(self, change: Callable[[tuple[Any, ...]], Any]) -> Dist:
        """`change(roll)` for the kept dice as a tuple, lowest first. It may return a `Dist`.

        This alone visits every different roll, so it suits pools up to about 10d10.

        >>> from gamelab import d
        >>> pool(2, d(2)).map(lambda roll: roll[-1] - roll[0]).p(1)
        0.5
        """
        if not callable(change):
            raise TypeError(f"change must be a function of the roll, not {reprlib.repr(change)}.")
        watched = slips.watching(change, self._part.faces(), "face")
        return self._read(evaluators.sorted_roll(watched))

    def pairs(self, other: "Pool", *, ties: str = "tie") -> Dist:
        """Pair highest with highest and so on down, and count our `win`, `tie` and `loss`.

        Args:
            other: The opposing pool. Dice with no partner, on either side, are ignored.
            ties: What a tie is for us: "win", "tie" or, as in Risk, "loss".

        >>> from gamelab import d
        >>> risk = pool(3, d(6)).pairs(pool(2, d(6)), ties="loss")
        >>> round(risk.marginal("win").p(2), 4)
        0.3717
        """
        shape = self._shape_with(other)
        if ties not in ("win", "tie", "loss"):
            raise ValueError(f'ties must be "win", "tie" or "loss", not {reprlib.repr(ties)}.')
        (self + other)._check_numbers("pairs")
        return evaluation.answer([self._part, other._part], evaluators.pairs(ties), shape)

    def __repr__(self) -> str:
        batch = f" of batch shape {self.shape}" if self.shape else ""
        return f"<Pool{batch}: end it with .sum(), .count() or another question to get a Dist>"

    def _read(self, evaluator: Evaluator) -> Dist:
        return evaluation.answer([self._part], evaluator, self.shape)

    def _total(self, score: Score, shape: tuple[int, ...]) -> Dist:
        return carried(evaluation.total(self._part, score, shape), self._part.rolls())

    def _keep(self, rule: str, k: Numbers) -> "Pool":
        return self._kept(rule, checks.whole("k", k))

    def _kept(self, rule: str, *numbers: Array) -> "Pool":
        self._check_numbers(rule)
        part = self._part
        inner, steps = (part.inner, part.steps) if isinstance(part, parts.Kept) else (part, ())
        names = [f"rank {i + 1}" for i in range(len(numbers))] if rule == "pick" else ["k"]
        shape = self._shape_for(**dict(zip(names, numbers, strict=True)))
        return Pool(parts.Kept(inner, (*steps, (rule, *numbers))), shape, self._steps + 1)

    def _explode(self, on: Any, times: Numbers, less: int) -> "Pool":
        limit = None if times is None else checks.whole("times", times, 0, rerolls.MAX_EXPLOSIONS)
        if less:
            self._check_numbers("penetrate")

        def exploded(part: Part) -> Part:
            if isinstance(part, Mixed):
                return Mixed(tuple(map(exploded, part.parts)))
            die, *others = part.dice()
            if any(other != die for other in others):
                raise ValueError(
                    "After keeping from a mixed pool it is unclear which kind of die explodes. "
                    "Explode first, then keep."
                )
            again = rerolls.triggers(die._table, die.cut, on)
            rerolls.depth(*rerolls.split(die._table, again), limit)
            return parts.Exploded(part, again, limit, less)

        shape = self._shape_for(on=_batch_of(on), times=_batch_of(limit))
        return Pool(exploded(self._part), shape, self._steps + 1)

    def _faces(self) -> Array:
        return tables.distinct(self._part.faces())[0]

    def _check_numbers(self, asked: str) -> None:
        faces = self._part.faces()
        if not tables.is_numeric(faces):
            raise TypeError(
                f"{asked} cannot be used on faces such as {reprlib.repr(faces[-1])}, which have "
                "no order. Turn them into numbers first, with die.map(...)."
            )

    def _shape_for(self, **arguments: Array) -> tuple[int, ...]:
        return checks.batch_shape(pool=np.empty(self.shape, bool), **arguments)

    def _shape_with(self, other: Any) -> tuple[int, ...]:
        if not isinstance(other, Pool):
            raise TypeError(
                f"The other side must be a pool, as in pool(1, d(6)), not a "
                f"{type(other).__name__}. To add a bonus, use .sum() first."
            )
        return self._shape_for(other=np.broadcast_to(0, other.shape))


def _batch_of(argument: Any) -> Array:
    return argument if isinstance(argument, np.ndarray) else np.zeros(())


def _check_addable(values: Array) -> Array:
    for value in values.tolist() if values.dtype == object else ():
        if not isinstance(value, (*tables.NUMBER_TYPES, tuple, Mapping)):
            raise TypeError(
                f"Cannot add up {reprlib.repr(value)}. Give .sum() a score that is a number or "
                "symbols for each face, or use .count(face) or .map(...)."
            )
    return values
