"""One roll against another."""

from typing import Any, NamedTuple

import numpy as np

from gamelab.chance import checks, display, tables
from gamelab.chance.checks import Numbers, plain
from gamelab.chance.dist import Dist, as_dist
from gamelab.chance.statistics import places, running


class Odds(NamedTuple):
    """The chances that one side wins, ties and loses: numbers, or arrays for a batch.

    >>> Odds(win=0.5, tie=0.25, loss=0.25).win
    0.5
    """

    win: Numbers
    tie: Numbers
    loss: Numbers


class SampledOdds(Odds):
    """`Odds` computed from a sample of this many `games`."""

    games: int

    @classmethod
    def _of(cls, odds: Odds, games: int) -> "SampledOdds":
        self = cls(*odds)
        self.games = games
        return self

    def _replace(self, **chances: Any) -> "SampledOdds":
        return self._of(Odds(*self)._replace(**chances), self.games)

    def __repr__(self) -> str:
        return f"{Odds(*self)!r}{display.remark(self.games, counted=False)}"


def contest(first: "Dist | Numbers", second: "Dist | Numbers") -> Odds:
    """The odds that `first` rolls higher than `second`. Either may be a plain number.

    >>> from gamelab import d
    >>> contest(d(4), d(2))
    Odds(win=0.625, tie=0.25, loss=0.125)
    """
    a, b = _side("first", first), _side("second", second)
    checks.batch_shape(first=a.chances[..., 0], second=b.chances[..., 0])
    ours, theirs = tables.alike(a.chances, b.chances)
    under, at_most = places(b.outcomes, a.outcomes)
    equal = theirs[..., np.minimum(under, len(b.outcomes) - 1)] * (at_most > under)
    beaten, beating = running(theirs, False)[..., under], running(theirs, True)[..., at_most]
    # A product of matrices sums over outcomes without building batch x batch x outcomes.
    sums = (ours[..., None, :] @ part[..., :, None] for part in (beaten, equal, beating))
    odds = Odds(*(plain(np.minimum(total, 1)[..., 0, 0]) for total in sums))
    samples = [games for side in (a, b) if (games := getattr(side, "games", 0))]
    return SampledOdds._of(odds, min(samples)) if samples else odds


def _side(name: str, side: "Dist | Numbers") -> Dist:
    roll = side if isinstance(side, Dist) else as_dist(checks.number(name, side))
    if not roll.numeric:
        raise TypeError(
            f"{name} has outcomes such as {roll.outcomes[-1]!r}, which are neither higher nor "
            "lower. Turn them into numbers first, with .map(...)."
        )
    return roll
