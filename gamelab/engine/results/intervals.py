"""Sampled figures with their 95% intervals: a mean, share, ratio, quantile or paired difference.

A figure's error is a sum of independent pulls, one for each game. Student's interval needs that
sum to be near normal, which fails in two ways. If the games all agree, nothing shows how large a
rare exception might be, so the interval is unbounded. If a few games carry the spread, the
variance rises with the mean, and the long side is widened as in a score interval.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from gamelab._lazy import special, stats
from gamelab.chance import checks
from gamelab.chance.checks import Array
from gamelab.engine.results import intervals

Z = 1.959963984540054
Interval = tuple[float, float]
UNBOUNDED = "the sample cannot bound the mean"
#: Cochran's rule: a mean is near normal once a sample is this many times its skewness squared.
#: For a rare event, that is this many sightings.
_ENOUGH = 25
#: A spread below this part of the values' size, or of 1, is rounding error.
_ROUNDING = 1e-12

__all__ = ["Estimate", "estimate"]


class Estimate(NamedTuple):
    """A sampled figure and the ends of its 95% interval. A format applies to all three.

    >>> f"{Estimate(0.53, 0.49, 0.57):.0%}"
    '53% (49% to 57%)'
    >>> print(Estimate(0, -math.inf, math.inf))
    0 (the sample cannot bound the mean)
    """

    value: float
    low: float
    high: float

    def __format__(self, form: str) -> str:
        def show(figure: float) -> str:
            return format(figure, form or ".4g")

        return f"{show(self.value)} ({in_words(self.low, self.high, show)})"

    def __str__(self) -> str:
        return format(self)

    def named(self, name: str) -> dict[str, float]:
        """The figures under the names that `sweep`, `tune` and `plot` read as an interval.

        >>> Estimate(2, 1, 3).named("gold")
        {'gold': 2, 'gold_low': 1, 'gold_high': 3}
        """
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


def in_words(low: float, high: float, show: Callable[[float], str], lead: str = "") -> str:
    """An interval for a sentence: `lead` and its ends, or that it has none."""
    if math.isinf(low):
        return UNBOUNDED
    return f"{lead}{show(low)} to {'no known limit' if math.isinf(high) else show(high)}"


def wilson(share: float, games: float) -> Interval:
    """Wilson's interval for a proportion.

    With only a few wins its near end is too close, and covers as little as 84%, so that end is
    Poisson's (Brown, Cai and DasGupta, "Interval estimation for a binomial proportion", 2001).
    """

    def low(part: float) -> float:
        if part <= 0:
            return 0.0
        pull = Z * Z / games
        reach = Z * math.sqrt(max(part * (1 - part), 0) / games + pull / (4 * games))
        end = (part + pull / 2 - reach) / (1 + pull)
        if part * games < (3.5 if games > 50 else 2.5):
            end = min(end, special.gammaincinv(part * games, 0.05) / games)
        return max(float(end), 0.0)

    return low(share), 1 - low(1 - share)


def mean(values: Any) -> Estimate:
    """The mean of independent values that have no known limits."""
    values = np.asarray(values, dtype=float)
    if not len(values):
        return Estimate(math.nan, math.nan, math.nan)
    if _flat(values):
        return _unbounded(values.mean())
    return _student(values.mean(), _pulls(values), len(values))


def share(shares: Any) -> Estimate:
    """The mean of wins, or of shares: Wilson's, narrowed as far as shares vary less than wins."""
    shares = np.asarray(shares, dtype=float)
    value, games = float(shares.mean().clip(0, 1)), len(shares)
    most, squares = value * (1 - value), games * float(shares.var())
    # Games added at each extreme keep a run of ties from claiming certainty.
    extremes = value**2 + (1 - value) ** 2
    added = Z * Z / 2 * extremes if squares < _ENOUGH * extremes else 2 * most
    spread = min((squares + added) / (games + 2), most)
    return Estimate(value, *wilson(value, games * most / spread if spread else games))


def ratio(above: Any, below: Any, *, part: bool = False) -> Estimate:
    """One total over another, from a pair for each game, by the delta method.

    A `part` of a whole lies from 0 to 1, and allows for three games unlike any that were seen.
    """
    above, below = np.asarray(above, dtype=float), np.asarray(below, dtype=float)
    value = float(above.sum() / below.sum())
    found = _unbounded(value)
    if not _flat(errors := above - value * below, abs(above).max()):
        found = _student(value, _pulls(errors) / below.mean(), len(below))
    if part:
        _, low, high = found if math.isfinite(found.low) else (value,) * 3
        unseen = 3 / int(np.count_nonzero(below))
        return Estimate(value, max(min(low, value - unseen), 0), min(max(high, value + unseen), 1))
    could_be_zero = abs(below.mean()) * math.sqrt(len(below)) <= Z * below.std()
    return _unbounded(value) if could_be_zero else found


def share_of_seats(gained: Array, seats: Array) -> Estimate:
    """A role's share of the wins, from what it gained and the seats that it filled in each game."""
    return share(gained) if seats.max() == 1 else ratio(gained, seats, part=True)


def quantile(values: Any, level: float, limits: Interval) -> Estimate:
    """The interval is a pair of order statistics, or `limits` where the sample is too small."""
    ranked = np.concatenate([limits[:1], np.sort(values), limits[1:]])
    low, high = stats.binom.ppf([0.025, 0.975], len(values), level).astype(int)
    value = np.quantile(values, level, method="inverted_cdf")
    return Estimate(float(value), float(ranked[low]), float(ranked[high + 1]))


def difference(before: Array, after: Array, *, chance: bool = False) -> Estimate:
    """The change in a mean, with games paired by number so that shared luck cancels.

    A game that does not count is NaN. The values of a `chance` lie from 0 to 1.
    """
    counted = [column[~np.isnan(column)] for column in (before, after)]
    games = min(map(len, counted))
    if not games:
        return Estimate(math.nan, math.nan, math.nan)
    value = float(counted[1].mean() - counted[0].mean())
    if games == 1:
        return Estimate(value, -1.0, 1.0) if chance else _unbounded(value)
    size = max(len(before), len(after))
    old, new = (np.pad(_pulls(column), (0, size - len(column))) for column in (before, after))
    if chance:  # one more game going each way, or no change seen would claim certainty
        added = 1 / len(counted[0]), -1 / len(counted[1])
        _, low, high = _student(value, np.append(new - old, added), games)
        return Estimate(value, max(low, -1.0), min(high, 1.0))
    if any(map(_flat, counted)) or _flat((new - old) * games, max(abs(x).max() for x in counted)):
        return _unbounded(value)
    return _student(value, new - old, games)


def _unbounded(value: float) -> Estimate:
    return Estimate(float(value), -math.inf, math.inf)


def _flat(values: Array, size: float = 1.0) -> bool:
    return bool(np.ptp(values) <= _ROUNDING * max(abs(values).max(), size, 1.0))


def _pulls(values: Array) -> Array:
    """Each game's part in the error of the mean: nothing, if it is NaN."""
    games = int((~np.isnan(values)).sum())
    return np.nan_to_num(values - np.nanmean(values)) / math.sqrt(games * (games - 1))


def _student(value: float, pulls: Array, games: int) -> Estimate:
    t, error = float(special.stdtrit(games - 1, 0.975)), math.sqrt((pulls**2).sum())
    skew = float(((pulls / error) ** 3).sum())  # of the figure, not of one game
    below = above = t
    if skew**2 > 1 / min(games, _ENOUGH):
        # The far root of d² = t² (1 + skew d), with d in standard errors.
        far = t * (t * abs(skew) / 2 + math.hypot(t * skew / 2, 1))
        below, above = (t, far) if skew > 0 else (far, t)
    return Estimate(float(value), float(value - below * error), float(value + above * error))


def estimate(values: Any, *, share: bool = False) -> Estimate:
    """The mean of independent observations, such as a column of a sample's `table`.

    Args:
        values: Numbers get Student's interval, widened if they are skewed, and unbounded if they
            all agree. Trues and falses get Wilson's. Missing values are refused, since only you
            know whether they are zeros or should be left out.
        share: True says that the numbers are shares of a win, whose interval lies from 0 to 1.

    >>> print(f"{estimate([3, 5, 4, 8, 5]):.1f}")
    5.0 (2.7 to 7.3)
    >>> print(f"{estimate([False] * 20):.0%}")
    0% (0% to 16%)
    """
    share = bool(checks.flag("share", share))
    try:
        given = np.asarray(values)
        numbers = given.astype(float)
    except (TypeError, ValueError):
        given = numbers = np.array(None)
    if given.dtype.kind not in "biufO" or numbers.ndim != 1:
        raise TypeError(f"values must be one list or column of numbers, not {values!r:.60}.")
    if gaps := int((~np.isfinite(numbers)).sum()):
        raise ValueError(f"values has {gaps} missing or infinite; use .dropna() or .fillna(0).")
    if len(numbers) < 2:
        raise ValueError(f"values has {len(numbers)}; an interval needs two or more.")
    if share and not 0 <= numbers.min() <= numbers.max() <= 1:
        raise ValueError(f"values must lie from 0 to 1 with share=True, unlike {values!r:.60}.")
    share = share or all(isinstance(each, bool | np.bool_) for each in given)
    return intervals.share(numbers) if share else intervals.mean(numbers)
