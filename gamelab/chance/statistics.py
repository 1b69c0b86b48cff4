"""The questions that can be asked of a distribution: statistics and tails."""

import reprlib
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from gamelab._lazy import pd
from gamelab.chance import checks, slips, symbolic
from gamelab.chance.checks import Array, Numbers, plain
from gamelab.chance.tables import SAME, as_fractions, is_exact, is_numeric

#: A running total this close to `q`, relatively, reaches it: rounding must not move a quantile.
QUANTILE_SLACK = 1e-12


def running(chances: Array, upper: bool) -> Array:
    """For each place 0..n, the chance of the outcomes from it on (`upper`) or before it."""
    zero = np.zeros((*chances.shape[:-1], 1), dtype=chances.dtype)
    if upper:
        return np.concatenate([np.cumsum(chances[..., ::-1], axis=-1)[..., ::-1], zero], axis=-1)
    return np.concatenate([zero, np.cumsum(chances, axis=-1)], axis=-1)


def places(outcomes: Array, values: Array) -> tuple[Array, Array]:
    """For each value, how many outcomes are under it, and how many are at most it."""
    low = high = values
    if "f" in (outcomes.dtype.kind, values.dtype.kind):
        outcomes, values = outcomes.astype(float), values.astype(float)
        low, high = values - SAME * abs(values), values + SAME * abs(values)
    elif values.dtype == object:
        outcomes = outcomes.astype(object)
    return np.searchsorted(outcomes, low, "left"), np.searchsorted(outcomes, high, "right")


class Statistics:
    """The part of `Dist` that only reads its table."""

    __slots__ = ()
    outcomes: Array
    chances: Array

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the batch: () for a single roll."""
        return self.chances.shape[:-1]

    @property
    def numeric(self) -> bool:
        """Whether every outcome is a number."""
        return is_numeric(self.outcomes)

    def mean(self) -> Numbers:
        """The average outcome."""
        return plain((self.chances * self._numbers("mean")).sum(axis=-1))

    def var(self) -> Numbers:
        """The variance."""
        gaps = self._numbers("variance") - np.asarray(self.mean())[..., None]
        return plain((self.chances * gaps * gaps).sum(axis=-1))

    def std(self) -> Numbers:
        """The standard deviation, always as a float."""
        return plain(np.sqrt(np.asarray(self.var(), dtype=float)))

    def quantile(self, q: Numbers) -> Numbers:
        """The smallest outcome x for which `at_most(x)` reaches `q`, a chance from 0 to 1."""
        self._numbers("quantile")
        level = checks.chance("q", q).astype(float)[..., None]
        chances = self.chances.astype(float, copy=False)
        reached = np.where(
            level <= 0.5,
            running(chances, upper=False)[..., 1:] >= level * (1 - QUANTILE_SLACK),
            running(chances, upper=True)[..., 1:] <= (1 - level) * (1 + QUANTILE_SLACK),
        )
        if not self.shape:  # q = 1 gives the last outcome, even if its chance underflows
            ends = np.where(level[..., 0] == 1, len(self.outcomes) - 1, reached.argmax(axis=-1))
            return plain(self.outcomes[ends])
        return self.outcomes[(reached & (chances > 0)).argmax(axis=-1)]

    def median(self) -> Numbers:
        """The middle outcome: the lower one, where two share the middle."""
        return self.quantile(0.5)

    def p(self, outcome: Any) -> Numbers:
        """The chance of exactly this outcome."""
        if not self.numeric:
            return self._p_of_label(outcome)
        under, at_most = places(self.outcomes, checks.number("outcome", outcome))
        padded = np.concatenate([self.chances, self.chances[..., :1] * 0], axis=-1)
        return self._pick(padded, np.where(at_most > under, under, -1))

    def at_least(self, value: Numbers) -> Numbers:
        """The chance of `value` or more."""
        return self._tail(value, upper=True, side=0)

    def over(self, value: Numbers) -> Numbers:
        """The chance of more than `value`."""
        return self._tail(value, upper=True, side=1)

    def at_most(self, value: Numbers) -> Numbers:
        """The chance of `value` or less."""
        return self._tail(value, upper=False, side=1)

    def under(self, value: Numbers) -> Numbers:
        """The chance of less than `value`."""
        return self._tail(value, upper=False, side=0)

    def to_frame(self) -> "pd.DataFrame":
        """A row for each outcome, with its chance and both tails; a batch adds `axis_0`..."""
        *axes, place = np.indices(self.chances.shape).reshape(self.chances.ndim, -1)
        columns = {f"axis_{i}": axis for i, axis in enumerate(axes)}
        columns |= {"outcome": self.outcomes[place], "chance": self.chances.ravel()}
        if self.numeric:
            columns["at_least"] = np.minimum(running(self.chances, True)[..., :-1], 1).ravel()
            columns["at_most"] = np.minimum(running(self.chances, False)[..., 1:], 1).ravel()
        return pd.DataFrame(columns)

    def _numbers(self, asked: str) -> Array:
        if not self.numeric:
            raise TypeError(
                f"Outcomes such as {reprlib.repr(self.outcomes[-1])} have no {asked}. "
                "Turn them into numbers first, with .map(...)."
            )
        exact = is_exact(self.chances)
        return as_fractions(self.outcomes) if exact else self.outcomes.astype(float)

    def _p_of_label(self, outcome: Any) -> Numbers:
        labels = self.outcomes.tolist()
        if outcome in labels:
            return plain(self.chances[..., labels.index(outcome)])
        # Another label may be impossible in this roll, but these are surely slips.
        for label in labels:
            if isinstance(label, str) and label.casefold() == str(outcome).strip().casefold():
                raise ValueError(f"There is no outcome {outcome!r}. Did you mean {label!r}?")
        if isinstance(outcome, Mapping) and symbolic.are_symbols(self.outcomes):
            for name in outcome:
                slips.check(name, frozenset(symbolic.names_in(labels)), "symbol")
        slips.check_sets(outcome, labels)
        slips.check(outcome, frozenset(x for x in labels if isinstance(x, str)), "outcome")
        return plain(self.chances[..., 0] * 0)

    def _tail(self, value: Numbers, upper: bool, side: int) -> Numbers:
        if not self.numeric:
            self._numbers("order")
        place = places(self.outcomes, checks.number("value", value))[side]
        return self._pick(np.minimum(running(self.chances, upper), 1), place)

    def _pick(self, rows: Array, place: Array) -> Numbers:
        checks.batch_shape(roll=rows[..., 0], value=np.asarray(place))
        picked = rows[(*np.indices(rows.shape[:-1], sparse=True), place)]
        return plain(picked + Fraction(0) if is_exact(rows) else picked)
