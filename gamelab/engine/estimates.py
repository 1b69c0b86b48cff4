"""`estimate`: the mean of a user's own observations, with its 95% interval."""

from typing import Any

import numpy as np

from gamelab.chance import checks
from gamelab.engine.results import intervals
from gamelab.engine.results.intervals import Estimate

__all__ = ["Estimate", "estimate"]


def estimate(values: Any, *, share: bool = False) -> Estimate:
    """The mean of independent observations, such as a column of a sample's `table`.

    Numbers get Student's interval, widened if they are skewed, and unbounded if they all agree.
    Trues and falses get Wilson's, which stays between 0 and 1, and so do shares of a win with
    `share=True`. Missing values are refused, since only you know whether they are zeros or should
    be left out.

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
