"""`Dist`: an immutable, batched probability distribution."""

import math
import operator
import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, NoReturn

import numpy as np

from gamelab.chance import arithmetic, checks, display, rerolls, symbolic, tables
from gamelab.chance.arithmetic import Operator
from gamelab.chance.checks import Array, Numbers, plain
from gamelab.chance.statistics import Statistics
from gamelab.chance.tables import Table

#: How far from 1 the chances given to `Dist` may add up.
TOTAL_TOLERANCE = 1e-9
_samples = 0


def samples_drawn() -> int:
    """How often `Dist.sample` has run without a fixed seed, which a rule must not do."""
    return _samples


def _binary(op: Operator, swap: bool = False) -> Callable[["Dist", Any], "Dist"]:
    return lambda self, other: self._combine(op, other, swap)


def _comparison(test: Callable[[Any], Any]) -> Callable[["Dist", Any], "Dist"]:
    return lambda self, other: (self - other)._vectorised(test)


class Dist(Statistics):
    """The outcomes of a roll and their chances. Leading axes of `chances` are a batch.

    Operands are independent rolls: `a + a` rolls twice, as does `2 @ a`, while `2 * a` doubles
    one roll. A comparison such as `a >= 5` is a roll of 1 or 0.

    Args:
        outcomes: Numbers, labels or tuples. Equal ones are merged.
        chances: One for each outcome, adding up to 1 with `cut`. For weights, use `die`.
        cut: The chance left out of a roll that has no upper end.

    >>> loaded = Dist([1, 2], [0.25, 0.75])
    >>> (2 @ loaded).p(4), (2 * loaded).p(4)
    (0.5625, 0.75)
    """

    __slots__ = ("__weakref__", "_hash", "chances", "cut", "outcomes")
    __array_ufunc__ = None
    cut: Numbers
    _hash: int | None

    def __init__(self, outcomes: Iterable[Any], chances: Numbers, *, cut: Numbers = 0.0) -> None:
        given = isinstance(outcomes, np.ndarray) and outcomes.dtype.kind in "bif"
        values = np.asarray(outcomes) if given else tables.as_outcomes(outcomes)
        weights = checks.number("chances", chances, 0)
        if weights.dtype == object and not any(isinstance(x, float) for x in weights.flat):
            weights = tables.as_fractions(weights)
        else:
            weights = weights.astype(float)
        if values.shape[-1:] != weights.shape[-1:]:
            raise ValueError(
                f"chances needs one entry for each outcome along its last axis: its shape is "
                f"{weights.shape} and that of outcomes is {values.shape}."
            )
        total = np.asarray(weights.sum(axis=-1) + checks.chance("cut", cut), dtype=float)
        if (abs(total - 1) > TOTAL_TOLERANCE).any():
            raise ValueError(
                f"chances must add up to 1, not {total.flat[abs(total - 1).argmax()]:.10g}. "
                "For weights, use die({face: weight})."
            )
        self._fill(tables.possible(tables.collect(values, weights)), cut)

    @classmethod
    def _of(cls, table: Table, cut: Numbers = 0.0) -> "Dist":
        """From a table that is already merged and in order."""
        self = object.__new__(cls)
        self._fill(table, cut)
        return self

    def _fill(self, table: Table, cut: Numbers) -> None:
        for name, array in zip(table._fields, table, strict=True):
            array.setflags(write=False)
            object.__setattr__(self, name, array)
        if table.outcomes.dtype.hasobject:
            symbolic.introduce(table.outcomes)
        batch = table.chances.shape[:-1]
        cut = np.broadcast_to(np.array(cut, dtype=float), batch) if batch else float(cut)
        object.__setattr__(self, "cut", cut)
        object.__setattr__(self, "_hash", None)

    @property
    def _table(self) -> Table:
        return Table(self.outcomes, self.chances)

    def _carry(self, made: "Dist", counted: bool = False) -> "Dist":
        """`made`, marked as sampled if this roll is; `counted` if it only regroups the outcomes."""
        return made

    def map(self, change: Callable[[Any], Any] | Mapping[Any, Any]) -> "Dist":
        """Replace each outcome by `change(outcome)`, or by its entry in a mapping.

        A replacement that is itself a `Dist` is rolled: this is how one roll depends on another.

        >>> from gamelab import d
        >>> d(4).map(lambda x: d(6) if x == 4 else 0).mean()
        0.875
        """
        outcomes = self.outcomes.tolist()
        if isinstance(change, Mapping):
            if missing := [x for x in outcomes if x not in change]:
                raise ValueError(f"The mapping has no entry for {reprlib.repr(missing)}.")
            change = change.__getitem__
        parts = [change(x) for x in outcomes]
        rolled = any(issubclass(kind, Dist) for kind in set(map(type, parts)))
        return self._carry(mixture(parts, self.chances, self.cut), not rolled)

    def given(self, condition: Callable[[Any], Any]) -> "Dist":
        """This roll, knowing that `condition(outcome)` is true.

        >>> from gamelab import d
        >>> d(4).given(lambda x: x > 2).mean()
        3.5
        """
        if not callable(condition):
            raise TypeError("given() takes a function of the outcome, as in lambda x: x > 2.")
        keep = np.array([bool(condition(x)) for x in self.outcomes.tolist()])
        chances = self.chances[..., keep]
        total = np.asarray(chances.sum(axis=-1, keepdims=True))
        if (total == 0).any():
            raise ValueError("The condition passed to given() never holds for this roll.")
        # All that was cut might meet the condition.
        cut = self.cut / (total[..., 0].astype(float) + self.cut)
        return self._carry(Dist._of(Table(self.outcomes[keep], chances / total), cut))

    def clip(self, low: "Numbers | Dist" = None, high: "Numbers | Dist" = None) -> "Dist":
        """Raise outcomes under `low` to it, and lower those over `high`; either may be a roll."""
        self._numbers("order")
        raised = self if low is None else self._combine(np.maximum, low, False)
        return raised if high is None else raised._combine(np.minimum, high, False)

    def reroll(self, on: Any, times: Numbers = 1) -> "Dist":
        """Roll again on some faces, and keep the new roll.

        Args:
            on: A face, a list of faces or a function of a face. A numpy array is a batch of faces.
            times: The most rerolls. None goes on until those faces are gone.

        >>> from gamelab import d
        >>> d(6, fractions=True).reroll([1, 2]).mean(), d(5).reroll(1, times=None).mean()
        (Fraction(25, 6), 3.5)
        """
        return self._carry(Dist._of(*rerolls.reroll(self._table, self.cut, on, times)))

    def explode(self, on: Any = None, times: Numbers = None) -> "Dist":
        """Roll again on some faces, and add. `Pool.explode` keeps the rolls as separate dice.

        Args:
            on: As in `reroll`. The default is the highest face.
            times: The most explosions in a row. The default is no limit.

        >>> from gamelab import d
        >>> round(d(6).explode().mean(), 12)
        4.2
        """
        return self._carry(Dist._of(*rerolls.explode(self._table, self.cut, on, times, less=0)))

    def penetrate(self, on: Any = None, times: Numbers = None) -> "Dist":
        """As `explode(on, times)`, but each further roll counts one less than it shows.

        >>> from gamelab import d
        >>> round(d(4).penetrate().mean(), 12)
        3.0
        """
        self._numbers("order")
        return self._carry(Dist._of(*rerolls.explode(self._table, self.cut, on, times, less=1)))

    def marginal(self, *names: str) -> "Dist":
        """Of symbol dice: the count of one symbol, or the symbols of several names together.

        >>> from gamelab import die
        >>> die([{"hit": 2, "crit": 1}, {}]).marginal("hit").mean()
        1.0
        """
        symbolic.check_names(self.outcomes, names)
        if len(names) == 1:
            return self.map(lambda face: face[names[0]])
        return self.map(lambda face: symbolic.Symbols((name, face[name]) for name in set(names)))

    def cancel(self, first: str, second: str) -> "Dist":
        """Of symbol dice: what is left when symbols `first` and `second` cancel one for one.

        >>> from gamelab import die
        >>> (2 @ die([{"hit": 1}, {"block": 1}])).cancel("hit", "block").p({})
        0.5
        """
        symbolic.check_names(self.outcomes, (first, second))
        if first == second:
            raise ValueError(f"cancel takes two different symbols, not {first!r} twice.")
        return self.map(lambda face: symbolic.cancelled(face, first, second))

    def sample(self, size: int | None = None, *, seed: Any = None) -> Any:
        """Roll it: once, or `size` times along a new first axis. A seed makes it repeatable."""
        global _samples
        _samples += not isinstance(seed, int)
        count = 1 if size is None else checks.one_whole("size", size, 0, 100_000_000)
        draws = np.random.default_rng(seed).random((count, *self.shape))
        totals = np.cumsum(self.chances.astype(float), axis=-1)
        chosen = np.empty(draws.shape, dtype=np.intp)
        for row in np.ndindex(self.shape):
            where = (slice(None), *row)
            chosen[where] = np.searchsorted(totals[row], draws[where] * totals[row][-1], "right")
        rolls = self.outcomes[chosen]
        if size is not None:
            return rolls
        return rolls[0] if self.shape else rolls.tolist()[0]

    def _combine(self, op: Operator, other: Any, swap: bool) -> "Dist":
        if isinstance(other, Dist):
            a, b = (other, self) if swap else (self, other)
            if a.shape and b.shape:
                checks.batch_shape(left=a.chances[..., 0], right=b.chances[..., 0])
            table = arithmetic.combine(op, a._table, b._table)
            return a._carry(b._carry(Dist._of(table, a.cut + b.cut - a.cut * b.cut)))
        if not self.numeric and not isinstance(other, np.ndarray):
            values = tables.as_outcomes([other])
        else:
            values = checks.number("The other operand", other)[..., None]
        batch = checks.batch_shape(roll=self.chances[..., 0], operand=values[..., 0])
        tables.check_size(len(self.outcomes), batch)
        exact = tables.is_exact(self.chances)
        if exact and values.dtype.kind == "f":
            values = tables.as_fractions(values)
        left, right = (values, self.outcomes) if swap else (self.outcomes, values)
        table = tables.collect(arithmetic.apply(op, left, right, exact), self.chances)
        return self._carry(Dist._of(tables.possible(table) if batch else table, self.cut), True)

    def _vectorised(self, change: Callable[[Array], Array]) -> "Dist":
        self._numbers("order")
        table = tables.collect(change(self.outcomes), self.chances)
        return self._carry(Dist._of(table, self.cut), True)

    def __rmatmul__(self, count: "Numbers | Dist") -> "Dist":
        if not isinstance(count, Dist):
            counts = checks.whole("The number of dice", count)
            if not counts.ndim:
                times = int(counts)
                total = Dist._of(arithmetic.repeat(self._table, times), self._cut_in(times))
                return self._carry(total, times == 1)
            ones = np.ones(1, dtype=self.chances.dtype)
            count = Dist._of(tables.collect(counts[..., None], ones))
        times_each = checks.whole("The number of dice", count.outcomes).tolist()
        checks.batch_shape(count=count.chances[..., 0], roll=self.chances[..., 0])
        table = arithmetic.repeat_each(self._table, times_each, count.chances)
        cut = count.cut
        if np.any(self.cut):
            for i, times in enumerate(times_each):
                cut = cut + count.chances[..., i].astype(float) * self._cut_in(times)
        total = Dist._of(tables.possible(table) if table.chances.ndim > 1 else table, cut)
        return carried(total, (self, count))

    def _cut_in(self, rolls: int) -> Numbers:
        return -np.expm1(rolls * np.log1p(-self.cut)) + 0.0

    def __matmul__(self, other: "Dist") -> "Dist":
        if not isinstance(other, Dist):
            raise TypeError(f"The count goes first: write {reprlib.repr(other)} @ roll.")
        return other.__rmatmul__(self)

    __add__, __radd__ = _binary(operator.add), _binary(operator.add, swap=True)
    __sub__, __rsub__ = _binary(operator.sub), _binary(operator.sub, swap=True)
    __mul__, __rmul__ = _binary(operator.mul), _binary(operator.mul, swap=True)
    __truediv__, __rtruediv__ = _binary(operator.truediv), _binary(operator.truediv, swap=True)
    __floordiv__, __rfloordiv__ = _binary(operator.floordiv), _binary(operator.floordiv, swap=True)
    __mod__, __rmod__ = _binary(operator.mod), _binary(operator.mod, swap=True)
    __pow__, __rpow__ = _binary(operator.pow), _binary(operator.pow, swap=True)
    __lt__, __le__ = _comparison(lambda gap: gap < 0), _comparison(lambda gap: gap <= 0)
    __gt__, __ge__ = _comparison(lambda gap: gap > 0), _comparison(lambda gap: gap >= 0)

    def __neg__(self) -> "Dist":
        return self._vectorised(operator.neg)

    def __abs__(self) -> "Dist":
        return self._vectorised(abs)

    def __floor__(self) -> "Dist":
        return self // 1

    def __ceil__(self) -> "Dist":
        return -(-self // 1)

    def __round__(self, digits: int | None = None) -> "Dist":
        """Python's rounding: a half goes to the even neighbour."""
        return self.map(lambda x: round(x, digits))

    def __getitem__(self, index: Any) -> "Dist":
        """Part of a batch, indexed as a numpy array is."""
        if not self.shape:
            raise TypeError("Only a batch of rolls can be indexed. For a chance, use .p(outcome).")
        rows = np.arange(math.prod(self.shape)).reshape(self.shape)[index]
        chances = self.chances.reshape(-1, len(self.outcomes))[rows]
        part = Dist._of(tables.possible(Table(self.outcomes, chances)), self.cut[index])
        return self._carry(part, True)

    def __eq__(self, other: object) -> bool:
        """Whether two distributions are the very same table."""
        if isinstance(other, int | float | Fraction):
            raise TypeError(f"A Dist is not one number. For the chance of it, use .p({other}).")
        if not isinstance(other, Dist):
            return NotImplemented
        return self is other or all(map(np.array_equal, self._table, other._table))

    def __hash__(self) -> int:
        if self._hash is None:
            key = tuple(self.outcomes[:64].tolist()), tuple(self.chances.ravel()[:64].tolist())
            object.__setattr__(self, "_hash", hash(key))
        return hash(self._hash)

    def __bool__(self) -> NoReturn:
        raise TypeError(
            "A Dist is neither true nor false. Ask for a chance with .at_least(...) or .p(...); "
            "in a rule, roll it first with play.roll(...)."
        )

    def __setattr__(self, name: str, value: Any) -> NoReturn:
        raise AttributeError("A Dist cannot be changed; its methods return new ones.")

    def __reduce__(self) -> tuple[Any, ...]:
        return Dist._of, (self._table, self.cut)

    def _remark(self) -> str:
        return ""

    def __repr__(self) -> str:
        return display.as_text(self, self.cut, self._remark())

    def _repr_html_(self) -> str | None:
        return None if self.shape else display.as_html(self, self.cut, self._remark())


def mixture(parts: Sequence[Any], weights: Array, cut: Numbers = 0.0) -> Dist:
    """Take `parts[i]` with chance `weights[..., i]`, and roll it if it is a `Dist`."""
    if not any(issubclass(kind, Dist | np.ndarray) for kind in set(map(type, parts))):
        return Dist._of(tables.collect(tables.as_outcomes(parts), weights), cut)
    rolls = [as_dist(part) for part in parts]
    table = tables.mix([roll._table for roll in rolls], weights)
    for i, roll in enumerate(rolls):
        if np.any(roll.cut):
            cut = cut + weights[..., i].astype(float) * roll.cut
    mixed = Dist._of(tables.possible(table) if table.chances.ndim > 1 else table, plain(cut))
    return carried(mixed, rolls)


def carried(made: Dist, sources: Iterable[Dist]) -> Dist:
    """`made`, marked as sampled if any of the rolls that it comes from is."""
    for source in sources:
        made = source._carry(made)
    return made


def as_dist(value: Any) -> Dist:
    """A `Dist` as it is; any other value, or array of numbers, as a sure outcome."""
    if isinstance(value, Dist):
        return value
    if isinstance(value, np.ndarray):
        values = checks.number("An outcome", value)[..., None]
    else:
        values = tables.as_outcomes([value])
    # An exact 1 leaves both fractions and floats as they are.
    return Dist._of(tables.collect(values, tables.objects([Fraction(1)])))
