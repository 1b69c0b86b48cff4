"""What a chart of one answer shows, as numbers and words, before anything is drawn.

A picture and a live page are both made from a scene, so they cannot state different figures.
"""

from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

import numpy as np
from matplotlib.axes import Axes

from gamelab.chance.checks import Array
from gamelab.charts.core.axes import Caption
from gamelab.charts.core.formats import Format, percentage
from gamelab.charts.core.style import look

Span = tuple[float, float]


class Series(NamedTuple):
    """Values at places along the bottom, or in rows 0, 1, 2... A missing interval is NaN."""

    places: Array
    values: Array
    lows: Array
    highs: Array

    @classmethod
    def of(cls, values: Any, spans: Any = (), places: Any = None) -> "Series":
        """`spans` is empty, or has each value's interval or None."""
        values = np.asarray(values, dtype=float)
        ends = [(np.nan, np.nan) if x is None else x for x in spans or [None] * len(values)]
        places = np.arange(len(values)) if places is None else places
        return cls(np.asarray(places, dtype=float), values, *np.array(ends, float).reshape(-1, 2).T)

    @property
    def spans(self) -> list[Span | None]:
        return [None if np.isnan(x[0]) else x for x in zip(self.lows, self.highs, strict=True)]


@dataclass
class Scene:
    """Each kind of scene draws itself, and has a `form` by which a live page knows it."""

    form: ClassVar[str]
    caption: Caption
    series: dict[str, Series]
    #: The names of its rows, or none if its places lie along a number line.
    rows: list[str] = field(default_factory=list)
    show: Format = percentage

    def draw(self, ax: Axes, mark: Any = None) -> Caption:
        raise NotImplementedError

    def colours(self) -> list[str]:
        return [look.colour(index) for index in range(len(self.series))]

    def has_gaps(self) -> bool:
        """Whether it is a curve with no answer at some of its places."""
        return self.form == "curve" and any(np.isnan(x.values).any() for x in self.series.values())

    def reach(self) -> Span:
        """The least and most of its values, their intervals and zero."""
        return extent(0, *(each[1:] for each in self.series.values()))

    def extents(self) -> dict[str, Span]:
        """What the axes "x" and "y" must take in, for those that have a scale."""
        if self.rows:
            return {"x": self.reach()}
        return {"x": extent(*(each.places for each in self.series.values())), "y": self.reach()}


def extent(*numbers: Any) -> Span:
    """The least and most of those that are finite."""
    every = np.concatenate([np.ravel(each) for each in numbers])
    every = every[np.isfinite(every)]
    return (float(every.min()), float(every.max())) if len(every) else (0.0, 0.0)
