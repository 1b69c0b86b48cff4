"""Skill and restricted play: what a side loses by slipping, or by doing without an option."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from gamelab import engine
from gamelab.balance.budget import BATCH, Budget
from gamelab.balance.metrics.analysis import COSTLY, Analysis
from gamelab.balance.metrics.definitions import ERRORS, Figure, known, missing
from gamelab.chance.checks import Array
from gamelab.engine import Bot, Sample, intervals, measures

Test = Callable[[Any], Any]
_SEARCH, _FEWEST_GAMES = 24, 40
WEAK = "random play has no skill to measure; pass bots=, or give the game strategies()"
_NO_SKILL = "even wholly random play was not clearly worse, so fewer slips were not tried"


class Handicaps:
    """The `strong` bots are the analysis's own. If those are random, best play stands in for them,
    or else a search if that is cheap."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self.profile, self.name = analysis, analysis.whole, analysis.name
        self.strong: list[Bot] | None = analysis.bots
        self.games = max(analysis.games // (2 * analysis.players), 2)
        if any(bot is not engine.bots.random for bot in analysis.bots):
            if (
                analysis.budgeted
                and not analysis.given
                and not self.profile
                and 50 * analysis.pace.calls > BATCH
            ):
                self._take_a_quicker_script()
            return
        best = self.profile and Budget(analysis.game).explore(None, analysis.pace)
        if best and isinstance(best.result, engine.Solution):
            self.profile, self.strong = best, [best.result.bot] * analysis.players
            self.name = analysis.name_of(self.strong)
        else:
            cost = 1 + analysis.pace.decisions * _SEARCH / 2
            self.games = min(self.games, int(4 * analysis.games / cost / analysis.players))
            able = not engine.has_secrets(analysis.game) or hasattr(analysis.game, "imagine")
            self.strong = self.profile = None
            if able and self.games >= _FEWEST_GAMES:
                self.strong = [
                    engine.bots.search(_SEARCH, max_steps=analysis.max_steps)
                ] * analysis.players
                self.name = analysis.name_of(self.strong)

    def _take_a_quicker_script(self) -> None:
        """A bot that slips is never compiled, and a slow one would get too few games."""
        analysis = self.analysis
        if analysis.solution or analysis.learned is analysis.bots[0]:
            return
        for name, bot in analysis.strategies.items():
            if bot is not analysis.bots[0] and bot is not engine.bots.random:
                seated = [bot] * analysis.players
                pace = engine.Pace.of(analysis.game, seated, analysis.seed, analysis.max_steps)
                if 4 * pace.calls < analysis.pace.calls:
                    self.strong, self.name = seated, name
                    return

    @property
    def adapts(self) -> bool:
        """Whether best play is found again when an option is forbidden."""
        return bool(self.profile and isinstance(self.profile.result, engine.Solution))

    def skill(self) -> dict[float, Figure]:
        """The careful side's worth at each of `ERRORS`."""
        analysis, seats = self.analysis, range(self.analysis.players)
        if profile := self.profile:
            # A lone seat makes the errors itself.
            others = list(enumerate([x for x in seats if x != seat] or [seat] for seat in seats))
            worths = ((e, np.mean([profile.with_errors(*x, e) for x in others])) for e in ERRORS)
            return {error: known(worth, profile.result.exact) for error, worth in worths}
        if (strong := self.strong) is None:
            return dict.fromkeys(ERRORS, missing(WEAK))
        method = intervals.mean if analysis.scored else intervals.share

        def worths_at(errors: Sequence[float]) -> dict[float, Array]:
            slipping = [[engine.bots.noisy(bot, error) for bot in strong] for error in errors]
            pairs = [(x, x) if analysis.players == 1 else (strong, x) for x in slipping]
            return dict(zip(errors, self._one_by_one(pairs), strict=True))

        usual, *few, most = ERRORS
        found = {usual: self._usual} | worths_at([most])
        _, low, high = intervals.difference(found[most], self._usual, chance=not analysis.scored)
        costly = len(few) * self.games * analysis.players * analysis.pace.calls > COSTLY
        if not costly or not low <= 0 <= high:
            found |= worths_at(few)
        return {e: Figure(*method(found[e])) if e in found else missing(_NO_SKILL) for e in ERRORS}

    def restricted(self, tests: Mapping[str, Test]) -> dict[str, Figure]:
        """What a side loses when it may not take the options that pass each test."""
        if self.profile:
            return {name: self._exact_cost(self.profile, test) for name, test in tests.items()}
        if (strong := self.strong) is None:
            return dict.fromkeys(tests, missing(WEAK))
        limited = [([_without(bot, test) for bot in strong], strong) for test in tests.values()]
        chance = not self.analysis.scored
        costs = (
            intervals.difference(x, self._usual, chance=chance) for x in self._one_by_one(limited)
        )
        return {name: Figure(*cost) for name, cost in zip(tests, costs, strict=True)}

    def _exact_cost(self, profile: engine.Profile, banned: Test) -> Figure:
        try:
            costs, exact = profile.cost_of_forbidding(banned)
        except engine.NotExact:
            return missing("best play does not settle in the game without this option")
        return known(np.mean(costs), exact and profile.result.exact)

    @cached_property
    def _usual(self) -> Array:
        analysis = self.analysis
        assert self.strong is not None
        # The main sample begins with these very games.
        sample = analysis.result if self.strong is analysis.bots else None
        if not isinstance(sample, Sample):
            sample = analysis.sample(self.strong, self.games)
        return measures.utilities(sample, analysis.utility)[: self.games].mean(axis=1)

    def _one_by_one(self, pairs: Sequence[tuple[Sequence[Bot], Sequence[Bot]]]) -> list[Array]:
        """For each pair, what one of the first bots gets among the second, in each seat in turn.

        The seatings share their dice, so the mean of a game from each is one observation.
        """
        analysis, seats = self.analysis, range(self.analysis.players)
        runs = [
            (analysis.game, [*others[:seat], one[seat], *others[seat + 1 :]])
            for one, others in pairs
            for seat in seats
        ]
        samples = iter(analysis.sampling._replace(games=self.games).run_all(runs, checked=True))
        return [
            np.mean(
                [measures.utilities(next(samples), analysis.utility)[:, x] for x in seats], axis=0
            )
            for _ in pairs
        ]


def _without(bot: Bot, banned: Test) -> Bot:
    """A user's bot may ignore a shortened list, so it sees the whole one and is overruled."""

    def limited(view: Any, options: Sequence[Any], play: Any) -> Any:
        pick = bot(view, options, play)
        if banned(pick) and (allowed := [option for option in options if not banned(option)]):
            return bot(view, allowed, play) if engine.policy_of(bot) else play.draw(allowed)
        return pick

    return limited
