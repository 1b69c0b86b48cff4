"""What a strong bot gains when the others are careless, and loses when an option is forbidden."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from gamelab.balance.metrics.analysis import Analysis
from gamelab.balance.metrics.definitions import Figure, known, missing
from gamelab.chance.checks import Array
from gamelab.engine import Bot, NotExact, bots, has_secrets, intervals, measures

Test = Callable[[Any], Any]
_SEARCH, _FEWEST_GAMES = 24, 40
WEAK = "random play has no skill to measure; pass bots=, or give the game strategies()"


class Handicaps:
    """The `strong` bots are the study's own, unless those are random and a search is affordable."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self.profile, self.name = analysis, analysis.whole, analysis.name
        self.strong: list[Bot] | None = analysis.bots
        self.games = max(analysis.games // (2 * analysis.players), 2)
        if all(bot is bots.random for bot in analysis.bots):
            cost = 1 + analysis.pace.decisions * _SEARCH / 2
            self.games = min(self.games, int(4 * analysis.games / cost / analysis.players))
            able = not has_secrets(analysis.game) or hasattr(analysis.game, "imagine")
            self.strong = self.profile = None
            if able and self.games >= _FEWEST_GAMES:
                self.strong = [
                    bots.search(_SEARCH, max_steps=analysis.max_steps)
                ] * analysis.players
                self.name = analysis.name_of(self.strong)

    def skill(self, error: float) -> Figure:
        analysis = self.analysis
        if self.profile:
            # A lone seat makes the errors itself.
            seats = range(analysis.players)
            others = ([x for x in seats if x != seat] or [seat] for seat in seats)
            return known(np.mean([self.profile.with_errors(*x, error) for x in enumerate(others)]))
        if self.strong is None:
            return missing(WEAK)
        slipping = [bots.noisy(bot, error) for bot in self.strong]
        if not error:
            worths = self._usual
        elif analysis.players == 1:
            worths = self._worths(slipping)[:, 0]
        else:
            worths = self._one_by_one(self.strong, slipping)
        return Figure(*(intervals.mean if analysis.scored else intervals.share)(worths))

    def restricted(self, banned: Test) -> Figure:
        analysis = self.analysis
        if self.profile:
            try:
                return known(np.mean(self.profile.cost_of_forbidding(banned)))
            except NotExact:
                return missing("best play does not settle in the game without this option")
        if self.strong is None:
            return missing(WEAK)
        limited = [_without(bot, banned) for bot in self.strong]
        without = self._one_by_one(limited, self.strong)
        return Figure(*intervals.difference(without, self._usual, chance=not analysis.scored))

    @cached_property
    def _usual(self) -> Array:
        assert self.strong is not None
        return self._worths(self.strong).mean(axis=1)

    def _one_by_one(self, one: Sequence[Bot], others: Sequence[Bot]) -> Array:
        """The seatings share their dice, so the mean of a game from each is one observation."""
        seats = range(self.analysis.players)
        worths = [
            self._worths([*others[:seat], one[seat], *others[seat + 1 :]])[:, seat]
            for seat in seats
        ]
        return np.mean(worths, axis=0)

    def _worths(self, seated: Sequence[Bot]) -> Array:
        return measures.utilities(self.analysis.sample(seated, self.games), self.analysis.utility)


def _without(bot: Bot, banned: Test) -> Bot:
    """A user's bot may ignore a shortened list, so it sees the whole one and is overruled."""

    def limited(view: Any, options: Sequence[Any], play: Any) -> Any:
        pick = bot(view, options, play)
        if banned(pick) and (allowed := [option for option in options if not banned(option)]):
            return play.draw(allowed)
        return pick

    return limited
