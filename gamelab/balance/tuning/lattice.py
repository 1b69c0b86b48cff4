"""Settings as points: for each knob, the place of its value in a list."""

import itertools
import math
from typing import Any

import numpy as np

from gamelab.balance.space import Between, Setting, Space, index_of
from gamelab.chance.checks import Array
from gamelab.engine import same


class Lattice:
    """The knobs that can vary, and how far a point lies from `home`.

    Home is `start` if one is given, and otherwise the middle. A `between` knob moves in round
    steps of a hundredth of its range or less.
    """

    def __init__(self, space: Space, start: Setting | None) -> None:
        self.space, self.knobs = space, space.free
        self.values: list[list[Any]] = []
        self._places: list[Array | None] = []
        home = []
        for knob in self.knobs:
            given, own = space.ranges[knob], [start[knob]] if start else []
            values = _steps(given) if isinstance(given, Between) else list(given)
            values = [*own, *(x for x in values if not any(same(x, y) for y in own))]
            places = None
            if Space({knob: values}).ordered(knob) and np.isfinite(values).all():
                values = sorted(set(values))
                places = (np.array(values, float) - values[0]) / (values[-1] - values[0] or 1)
            home.append(index_of(own[0], values) if own else len(values) // 2)
            self.values.append(values)
            self._places.append(places)
        self.home, self.counts = np.array(home, int), np.array(list(map(len, self.values)), int)
        self._ordered = np.array([places is not None for places in self._places], bool)

    def setting(self, point: Any) -> Setting:
        moved = {k: x[at] for k, x, at in zip(self.knobs, self.values, point, strict=True)}
        return {knob: moved.get(knob, self.space.value(knob, 0)) for knob in self.space.ranges}

    def features(self, points: Array) -> Array:
        """Each number's move from home as a part of its range, and a flag for each other choice."""
        columns = []
        for at, home, count, places in zip(
            points.T, self.home, self.counts, self._places, strict=True
        ):
            if places is None:
                columns += [0.5 * (at == other) for other in range(count) if other != home]
            else:
                columns.append(places[at] - places[home])
        return np.stack(columns, axis=1)

    def changes(self, points: Array) -> Array:
        return np.asarray((points != self.home).sum(axis=1))

    def steps(self, points: Array) -> Array:
        """The moves added up, as parts of their ranges. Another choice counts as half a range."""
        return np.asarray(abs(self.features(points)).sum(axis=1))

    def count(self, most: int) -> int:
        """How many points have at most so many changes."""
        ways = [1]
        for others in (self.counts - 1).tolist():
            ways = [a + b * others for a, b in zip([*ways, 0], [0, *ways], strict=True)]
        return sum(ways[: most + 1])

    def every(self, most: int) -> Array:
        found = []
        for count in range(most + 1):
            for axes in itertools.combinations(range(len(self.knobs)), count):
                others = [np.delete(np.arange(self.counts[x]), self.home[x]) for x in axes]
                points = np.tile(self.home, (math.prod(map(len, others)), 1))
                points[:, axes] = list(itertools.product(*others))
                found.append(points)
        return np.vstack(found)

    def probes(self) -> Array:
        """Each knob alone, half way to each end of its range, or at up to four other choices."""
        found = []
        for axis, (home, count) in enumerate(zip(self.home, self.counts, strict=True)):
            places = [home // 2, (home + count) // 2] if self._ordered[axis] else range(count)
            for place in [x for x in dict.fromkeys(places) if x != home][:4]:
                found.append(np.where(np.arange(len(self.home)) == axis, place, self.home))
        return np.array(found)

    def scattered(self, count: int) -> Array:
        """A Sobol sequence over the half of each range that lies nearer to home."""
        anywhere = np.floor(self.space.sobol(count, seed=0) * self.counts)
        nearer = self.home + np.sign(anywhere - self.home) * np.ceil(abs(anywhere - self.home) / 2)
        return np.where(self._ordered, nearer, anywhere).astype(int)

    def mutants(self, parents: Array, count: int, most: int, dice: np.random.Generator) -> Array:
        """Points near the parents, at every scale, that have at most so many changes."""
        one, other, third = parents[dice.integers(len(parents), size=(3, count))]
        # The difference of two good points is a likely direction, as in differential evolution.
        points = one + (dice.random((count, 1)) < 0.3) * self._ordered * (other - third)
        moved = dice.random(points.shape) < dice.uniform(1, 3, (count, 1)) / len(self.home)
        reach = np.maximum(self.counts * 0.5 ** dice.integers(1, 8, (count, 1)), 0.8)
        near = points + np.rint(dice.normal(size=points.shape) * reach)
        near = np.where(self._ordered, near, dice.integers(self.counts, size=points.shape))
        points = np.clip(np.where(moved, near, points), 0, self.counts - 1).astype(int)
        rank = np.argsort(
            np.argsort(-(points != self.home).astype(float) - dice.random(points.shape) - moved / 2)
        )
        return np.where(rank < most, points, self.home)


def _steps(span: Between) -> list[float]:
    places = -math.floor(math.log10((span.high - span.low) / 100))
    whole = range(math.floor(span.low * 10**places), math.ceil(span.high * 10**places) + 1)
    return [min(max(round(x / 10**places, places), span.low), span.high) for x in whole]
