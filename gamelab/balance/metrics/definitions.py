"""The metrics' thresholds, and a figure that may be exact, sampled or missing."""

import math
from typing import Any, NamedTuple

#: The thresholds in the metrics' definitions, and how near counts as equal.
SETTLED, MEANINGFUL, EQUAL = 0.9, 0.02, 1e-9
#: The parts of its moves that the weaker side makes at random, along the skill curve.
ERRORS = (0.0, 0.1, 0.25, 0.5, 1.0)


class Figure(NamedTuple):
    """An exact figure's interval is the figure itself, and an approximate one's is NaN.

    `note` qualifies the figure, or says why it is NaN.
    """

    value: float
    low: float
    high: float
    exact: bool = False
    note: str = ""

    def less(self, amount: float) -> "Figure":
        return Figure(self.value - amount, self.low - amount, self.high - amount, *self[3:])


def known(value: Any, exact: bool = True) -> Figure:
    """A figure that is computed and not sampled, if only from an approximate equilibrium."""
    value = 0.0 if abs(value) < 1e-13 else float(value)
    return Figure(value, value, value, True) if exact else Figure(value, math.nan, math.nan)


def missing(why: str) -> Figure:
    return Figure(math.nan, math.nan, math.nan, False, why)
