"""`mark=` on a number line: one value, or a range of them."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes

from gamelab.chance.display import label
from gamelab.charts.core.axes import mark_line, mark_tag
from gamelab.charts.core.formats import is_number
from gamelab.charts.core.style import look


class Mark(NamedTuple):
    """Both ends are part of it, and one may be infinite."""

    low: float
    high: float

    @classmethod
    def read(cls, mark: Any) -> "Mark":
        """From a number, a `range`, or a pair of ends such as `between` gives."""
        ends: Any = mark if isinstance(mark, tuple | list) else (mark, mark)
        if isinstance(mark, range) and mark and mark.step == 1:
            ends = mark[0], mark[-1]
        numbers = len(ends) == 2 and all(map(is_number, ends))
        if not numbers or not ends[0] <= ends[1] or not np.isfinite(np.array(ends, float)).any():
            raise ValueError(
                f"mark={mark!r} is not on the chart; give a number, or a range such as (6, 10)."
            )
        return cls(*map(float, ends))

    @property
    def single(self) -> bool:
        return self.low == self.high

    def holds(self, values: Any) -> Any:
        # Three times 0.1 is a little over 0.3.
        low, high = self.low - 1e-12 * abs(self.low), self.high + 1e-12 * abs(self.high)
        return (values >= low) & (values <= high)

    def __str__(self) -> str:
        low, high = map(label, self)
        if np.isinf(self).any():
            return f"{low} or more" if np.isinf(self.high) else f"{high} or less"
        return low if self.single else f"{low} to {high}"

    def shade(self, ax: Axes, *, upright: bool = True) -> None:
        """A band over this range of the x axis, or if not `upright` of the y axis."""
        limits = ax.get_xlim() if upright else ax.get_ylim()
        ends = np.where(np.isinf(self), limits, self)
        (ax.axvspan if upright else ax.axhspan)(
            *ends, color=look.second, alpha=0.22, lw=0, zorder=0
        )

    def draw(self, ax: Axes, name: str = "") -> None:
        """A labelled upright line or band."""
        text = f"{name} {self}".strip()
        if self.single:
            return mark_line(ax, self.low, text)
        self.shade(ax)
        low, high = np.clip(self, *ax.get_xlim())
        edge = low if low < np.mean(ax.get_xlim()) else high
        return mark_tag(ax, edge, text)
