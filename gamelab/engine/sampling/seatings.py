"""One result from several seatings of a game, each of which counts equally."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from gamelab.chance import Dist
from gamelab.chance.checks import Array
from gamelab.engine.game import names_of_seats
from gamelab.engine.results import intervals, measures
from gamelab.engine.results.result import Outcomes, Result
from gamelab.engine.results.sample import Sample
from gamelab.engine.sampling.simulation import joined


def averaged(given: Any) -> Any:
    """A list of results as one result, and anything else as it is."""
    listed = isinstance(given, list | tuple) and len(given) > 0
    return _over_seatings(given) if listed and all(isinstance(x, Result) for x in given) else given


def _over_seatings(results: Sequence[Result]) -> Result:
    if len({names_of_seats(each.game) for each in results}) > 1:
        raise ValueError(
            "A list of results is averaged as seatings of one game, but these differ in their "
            "players or seat_names. Say who sat where with gl.End(roles=...)."
        )
    samples = [each for each in results if isinstance(each, Sample)]
    if len(samples) == len(results) and len({each.games for each in samples}) == 1:
        found: Result = _SampledSeatings(samples)
    elif not samples and all(each.exact for each in results):
        method = f"{_each(results, 'method')}, averaged over {len(results)} seatings"
        found = Result(results[0].game, method, _Mixture(results))
    else:
        raise ValueError(
            "A list of results is averaged as seatings of one game, so all must be exact, or all "
            "sampled from the same number of games."
        )
    found.caution = max((each.caution for each in results), key=len)
    return found


def _each(results: Sequence[Result], words: str) -> str:
    return "; ".join(dict.fromkeys(getattr(each, words) for each in results))


class _Mixture(Outcomes):
    def __init__(self, results: Sequence[Result]) -> None:
        self.endings = _weighted([(measures.endings(x), 1 / len(results)) for x in results])
        finish = {each: 1 - each.unfinished for each in results if each.unfinished < 1}
        self._weights = [(each, part / sum(finish.values())) for each, part in finish.items()]

    def length(self) -> Dist:
        lengths = [(x.length, weight) for x, weight in self._weights]
        found = _weighted([(dict(zip(x.outcomes, x.chances, strict=True)), w) for x, w in lengths])
        return Dist(list(found), list(found.values()))

    def mean_length(self) -> float:
        return sum(measures.of(x, slow=True)["length"] * weight for x, weight in self._weights)

    def tallies(self) -> dict[str, float]:
        return _weighted([(each.tallies, weight) for each, weight in self._weights])


def _weighted(parts: Sequence[tuple[dict[Any, float], float]]) -> dict[Any, float]:
    total: Any = Counter()
    for figures, weight in parts:
        total.update({name: weight * figure for name, figure in figures.items()})
    return dict(total)


class _SampledSeatings(Sample):
    """Seatings may share their dice, so one game from each makes a single observation."""

    def __init__(self, parts: Sequence[Sample]) -> None:
        first, self._seatings = parts[0], len(parts)
        super().__init__(
            first.game,
            "",
            joined([measures.played(part) for part in parts]),
            first.seed,
            lambda number: parts[number // first.games].replay(number % first.games),
        )
        self.method = f"{_each(parts, 'method')}, in each of {len(parts)} seatings"
        #: Any bots that learned the game apart, whose games come in the same order in each part.
        self.bots = getattr(first, "bots", [None])

    def _observed(self, column: Array) -> Array:
        games = column.reshape(self._seatings, -1)
        counts = (~np.isnan(games)).sum(axis=0)
        if not counts.any():
            return np.asarray(games[0])
        # Unfinished games are left out, so these are stand-ins with the right mean and spread.
        mean = np.nanmean(games)
        pulls = np.nansum(games - mean, axis=0) / counts[counts > 0].mean()
        return np.where(counts > 0, mean + pulls, np.nan)

    def _role_sums(self, name: str) -> tuple[Array, Array]:
        gained, seats = (x.reshape(self._seatings, -1) for x in super()._role_sums(name))
        return gained.sum(axis=0), seats.sum(axis=0)

    @cached_property
    def intervals(self) -> dict[str, intervals.Interval]:
        return measures.allowing_for_learners(self, super().intervals)
