"""Distributions and odds that rest on sampled games, and say so."""

from typing import Any

import numpy as np

from gamelab.chance import display
from gamelab.chance.contests import SampledOdds
from gamelab.chance.dist import Dist


class Frequencies(Dist):
    """A `Dist` that rests on a sample of this many `games`, as does any that is made from it.

    It is `counted` if each chance is a share of those games, and so has a binomial interval.
    Otherwise it was computed from one or more samples, of which `games` is the smallest.
    """

    __slots__ = ("counted", "games")
    games: int
    counted: bool

    def __init__(self, seen: Dist, games: int, counted: bool = True) -> None:
        self._fill(seen._table, seen.cut)
        object.__setattr__(self, "games", games)
        object.__setattr__(self, "counted", counted)

    def _carry(self, made: Dist, counted: bool = False) -> Dist:
        games = min(self.games, games_behind(made) or self.games)
        return Frequencies(made, games, counted and self.counted)

    def given(self, condition: Any) -> Dist:
        known = super().given(condition)
        if not self.counted:
            return known
        # Only the games that meet the condition are left in the sample.
        left = set(known.outcomes.tolist())
        shares = self.chances[..., [x in left for x in self.outcomes.tolist()]].sum(axis=-1)
        return Frequencies(known, max(round(self.games * float(np.min(shares))), 1), not self.shape)

    def __reduce__(self) -> tuple[Any, ...]:
        recipe = Dist._of(self._table, self.cut), self.games
        return Frequencies, recipe if self.counted else (*recipe, False)

    def _remark(self) -> str:
        return display.remark(self.games, self.counted)


def games_behind(*things: Any) -> int:
    """The games in the smallest sample that any of these Dists or Odds rests on; 0 if none does."""
    return min((x.games for x in things if isinstance(x, Frequencies | SampledOdds)), default=0)
