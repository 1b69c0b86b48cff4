"""How many games `simulate(within=)` needs: more are played until every interval is that narrow.

Stopping on the width of an interval keeps its coverage as long as the width is well estimated
(Chow and Robbins, "On the asymptotic theory of fixed-width sequential confidence intervals for the
mean", 1965). So the first look waits for enough games to have met any outcome whose chance is
`within` several times, and each later look is at least a tenth further on.
"""

import copy
import math

from gamelab._warnings import warn
from gamelab.chance import checks
from gamelab.engine.game import Game
from gamelab.engine.results import measures
from gamelab.engine.results.sample import Sample

_SIGHTINGS, _FEWEST_GAMES = 8, 1000
#: Scores that are all alike after this many games are given up on.
_PATIENCE = 100_000
#: An even share is known this well after the most games that a simulation may have.
_FINEST = 1e-4


class Precision:
    def __init__(self, game: Game, within: float, most: int) -> None:
        self.scored, self.most = game.plays_for == "score", most
        high = math.inf if self.scored else 0.5
        if (
            isinstance(within, bool)
            or checks.number("within", within).ndim
            or not 0 < within < high
        ):
            hint = "" if self.scored else " It is a part of 1: half a point is 0.005."
            raise ValueError(f"within must be above 0 and below {high}, not {within!r:.60}.{hint}")
        self.within = float(within)
        self.first = min(
            _FEWEST_GAMES if self.scored else max(round(_SIGHTINGS / within), 100), most
        )
        if not self.scored and within < _FINEST:
            raise ValueError(
                f"within={within} could take more games than a simulation may have. Ask for "
                f"{_FINEST} or more."
            )

    def scaled(self, scale: float) -> "Precision":
        """For a search that wants this multiple of the games."""
        other = copy.copy(self)
        other.within, other.most = self.within / math.sqrt(scale), round(self.most * scale)
        return other

    def next_size(self, sample: Sample) -> int:
        """The games to have played at the next look, or those played if they are enough."""
        kinds = ("score_",) if self.scored else ("win_", "share_", "tie", "lost", "unfinished")
        roles = measures.of_roles(sample)
        reach = max(
            (
                max(value - sample.intervals[name][0], sample.intervals[name][1] - value)
                for name, value in measures.of(sample).items()
                if name.startswith(kinds) and (name in roles or name[-1].isdigit() or name in kinds)
            ),
            default=math.inf,
        )
        if reach <= self.within:
            return sample.games
        needed = (
            4 * sample.games if math.isinf(reach) else sample.games * (reach / self.within) ** 2
        )
        hopeless = sample.games >= _PATIENCE if math.isinf(reach) else needed > 2 * self.most >= 2e8
        if hopeless or sample.games >= self.most:
            known = (
                "cannot be bounded" if math.isinf(reach) else f"are known only within {reach:.2g}"
            )
            more = "" if math.isinf(reach) else f"; {self.within:g} would take about {needed:,.0f}"
            warn(f"After {sample.games:,} games the figures {known}{more}.")
            return sample.games
        return min(
            math.ceil(min(max(1.01 * needed, 1.1 * sample.games), 20 * sample.games)), self.most
        )
