"""Results by role: what each seat played as, which may change from game to game.

A role's figure is a ratio: what its seats won, over the seats that it filled. Seats of one game are
not independent, so each game is one observation of both sums.
"""

import itertools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from gamelab.chance.checks import Array
from gamelab.engine.endings import End
from gamelab.engine.results import intervals


class RoleMeasure(NamedTuple):
    """A "share", "edge" or "score" of `role`, counting only games with `against` if it is given."""

    kind: str
    role: str
    against: str = ""

    @property
    def name(self) -> str:
        return f"{self.kind}_{self.role}" + f"_vs_{self.against}" * bool(self.against)


def edge(share: float, fair: float) -> float:
    """How far a share lies from a fair one, where a difference of rounding alone is none."""
    return 0.0 if abs(share - fair) <= 1e-13 else share - fair


class Roles:
    """Who played as what in each of a result's endings. An unfinished game has no roles."""

    def __init__(
        self,
        ends: Sequence[End | None],
        chances: Array,
        players: int,
        score: Callable[[End], Sequence[float]] | None,
    ) -> None:
        self.names = sorted({role for end in ends if end for role in end.roles or ()})
        blank = (0.0,) * players
        places = {role: place for place, role in enumerate(self.names)}
        cast = np.array(
            [
                [places[x] for x in end.roles] if end and end.roles else [-1] * players
                for end in ends
            ]
        )
        self._seats = {role: cast == place for role, place in places.items()}
        self._met = {role: seats.any(axis=1) for role, seats in self._seats.items()}
        shares = np.array([end.shares(players) if end else blank for end in ends])
        # A lone seat has no rival to be even with, so its roles are held against its whole record.
        finished = chances[cast[:, 0] >= 0].sum()
        self.fair = 1 / players if players > 1 else float(chances @ shares[:, 0] / finished)
        self._gains = {"share": shares, "edge": shares}
        if score:
            self._gains["score"] = np.array([score(end) if end else blank for end in ends], float)
        kinds = sorted(self._gains, key=lambda kind: kind != "score")
        found = [RoleMeasure(kind, role) for kind in kinds for role in self.names]
        pairs = itertools.permutations(self.names, 2)
        found += [
            RoleMeasure(kind, a, b)
            for a, b in pairs
            if (self._met[a] & self._met[b]).any()
            for kind in kinds
            if kind != "edge"
        ]
        self.measures = {measure.name: measure for measure in found}

    def sums(self, measure: RoleMeasure) -> tuple[Array, Array]:
        """For each ending, what the role's seats gained, and how many they were."""
        seats = self._seats[measure.role]
        if measure.against:
            seats = seats & self._met[measure.against][:, None]
        return (seats * self._gains[measure.kind]).sum(axis=1), seats.sum(axis=1)

    def offset(self, measure: RoleMeasure) -> float:
        return self.fair if measure.kind == "edge" else 0.0

    def value(self, measure: RoleMeasure, chances: Array) -> float:
        gained, seats = self.sums(measure)
        mean = float(chances @ gained / (chances @ seats))
        return edge(mean, self.fair) if measure.kind == "edge" else mean

    def interval(self, measure: RoleMeasure, gained: Array, seats: Array) -> intervals.Interval:
        """The 95% interval from each game's `sums`."""
        method = intervals.ratio if measure.kind == "score" else intervals.share_of_seats
        _, low, high = method(gained[seats > 0], seats[seats > 0])
        return low - self.offset(measure), high - self.offset(measure)

    def by_game(self, measure: RoleMeasure, gained: Array, seats: Array) -> Array:
        """A number for each game, with the ratio's mean and spread (the delta method)."""
        value = gained.sum() / seats.sum()
        return np.asarray(value - self.offset(measure) + (gained - value * seats) / seats.mean())
