"""The metrics of a game whose whole graph is known.

A moment is the start of a step, or the end. Each path metric is the reach of a moment,
times the chance of what follows, which is a value on the graph with some moments made endings.
"""

from functools import partial

import numpy as np

from gamelab.balance.metrics.definitions import EQUAL, MEANINGFUL, SETTLED, Figure, known
from gamelab.engine import End, Profile, Utility


class ExactMetrics:
    def __init__(self, profile: Profile, stake: Utility) -> None:
        self.stake, self._known = stake, partial(known, exact=profile.result.exact)
        self.profile, self.moment, seats = profile, profile.between_steps, range(profile.players)
        #: Each node's expected share, and its chance of an outright win, with a column by seat.
        self.v = profile.shares
        self.wins = profile.expected(lambda end: [(end or End()).winner == s for s in seats])

    def lead_changes(self) -> Figure:
        top = self.v >= self.v.max(axis=1, keepdims=True) - EQUAL
        led, profile = self.moment & (top.sum(axis=1) == 1), self.profile
        return self._known(sum(profile.after(led & x, profile.until(led, led & ~x)) for x in top.T))

    def comeback(self, floor: float) -> Figure:
        start, total = self.profile.start, 0.0
        for v, wins in zip(self.v.T, self.wins.T, strict=True):
            dips = self.moment & (v <= floor + EQUAL)
            total += float(self.profile.until(dips, wins * dips)[start])
        return self._known(total / self.wins[start].sum())

    def dead_endgame(self) -> Figure:
        steps, dead = self.profile.visits * self.moment, 0.0
        for v, wins in zip(self.v.T, self.wins.T, strict=True):
            doubt = self.moment & (v < SETTLED - EQUAL)
            dead += float(steps @ self.profile.until(doubt, wins * ~doubt))
        return self._known(dead / (steps @ self.wins.sum(axis=1)))

    def decisions(self) -> tuple[Figure, Figure] | None:
        """The parts that are meaningful and forced, or None if there are no decisions."""
        offers = self.profile.offers
        met, forced = [often for _, often in offers], [len(options) == 1 for options, _ in offers]
        if not sum(met):
            return None
        sizes = [len(options) for options, _ in offers]
        worth, starts = self.profile.option_values(self.stake)[1], np.cumsum(sizes) - sizes
        gaps = np.maximum.reduceat(worth, starts) - np.minimum.reduceat(worth, starts)
        meaningful = gaps / self.stake.spread >= MEANINGFUL - EQUAL
        return self._known(np.average(meaningful, weights=met)), self._known(
            np.average(forced, weights=met)
        )
