"""How numbers are shown on a chart."""

from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any

import numpy as np

from gamelab.chance.display import number, percent
from gamelab.charts.core.names import owned

percentage = percent  # `percent` is also an option of most charts

Format = Callable[[float], str]

_CHANCE_WORDS = {"win", "tie", "loss", "lost", "share", "unfinished", "chance", "probability"}


def rough(value: float) -> str:
    """A number to three figures."""
    return number(float(f"{value:.3g}"))


def is_number(value: Any) -> bool:
    """Whether a value belongs on a number line, which True and False do not."""
    return isinstance(value, Real) and not isinstance(value, bool)


def format_for(names: Sequence[Any], values: Any, percent: bool | None = None) -> Format:
    """Percentages if asked for, or by default for measures named like chances that lie in 0..1."""
    if percent is None:
        named = all(_CHANCE_WORDS & set(str(n).lower().replace("_", " ").split()) for n in names)
        values = np.asarray(values, dtype=float)
        percent = named and not np.any((values < 0) | (values > 1 + 1e-9))
        if all((owned(name) or [""])[0] == "edge" for name in names):
            percent = not np.any(abs(values) > 1)
    return percentage if percent else number
