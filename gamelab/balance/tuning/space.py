"""The knobs' values laid out on a unit cube, where a quasi-random sequence can cover them."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from gamelab.balance.space import Between, Setting
from gamelab.chance.checks import Array


class Space:
    """An axis for each knob that has more than one value."""

    def __init__(self, ranges: Mapping[str, list[Any] | Between]) -> None:
        self.ranges = dict(ranges)
        counts = {n: math.inf if isinstance(x, Between) else len(x) for n, x in ranges.items()}
        self.counts = {name: count for name, count in counts.items() if count > 1}
        self.free, self.size = list(self.counts), math.prod(counts.values())

    def ordered(self, name: str) -> bool:
        """Whether neighbouring values of the knob are likely to act alike."""
        return all(isinstance(x, Real) and not isinstance(x, bool) for x in self.ranges[name])

    def edges(self, setting: Setting) -> dict[str, str]:
        """The knobs that a setting puts at the "bottom" or "top" of three or more numbers."""
        found = {}
        for name in filter(self.ordered, self.free):
            span = self.ranges[name]
            low, high = min(span), max(span)
            margin = (high - low) / 200 if isinstance(span, Between) else 0
            if self.counts[name] > 2 and not low + margin < setting[name] < high - margin:
                found[name] = "bottom" if setting[name] <= low + margin else "top"
        return found

    def value(self, name: str, place: float) -> Any:
        span = self.ranges[name]
        if isinstance(span, Between):
            return min(span.low + float(place) * (span.high - span.low), span.high)
        return span[min(int(place * len(span)), len(span) - 1)]

    def setting(self, point: Array) -> Setting:
        places = dict(zip(self.free, point, strict=True))
        return {name: self.value(name, places.get(name, 0)) for name in self.ranges}

    def snap(self, points: Array) -> Array:
        """Points moved to the middle of their values' cells, so that equal settings are equal."""
        points = np.clip(points, 0, 1)
        for axis, count in enumerate(self.counts.values()):
            if count < math.inf:
                cells = np.minimum(np.floor(points[:, axis] * count), count - 1)
                points[:, axis] = (cells + 0.5) / count
        return points


def sobol(count: int, axes: int, seed: int) -> Array:
    """The first points of a scrambled Sobol sequence."""
    from scipy.stats import qmc

    return qmc.Sobol(axes, seed=seed).random_base2(math.ceil(math.log2(count)))[:count]
