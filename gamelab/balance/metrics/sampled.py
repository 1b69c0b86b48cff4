"""Lead changes, comebacks, dead endgames, decisions and handicaps, read from sampled games.

Where v must come from playouts, its noise would pass for drama. So each figure is read three
ways, asking a swing to clear the noise by more or less. The middle reading is the estimate, and
the interval runs from the lowest of the three intervals to the highest.
"""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from random import Random
from typing import Any, NamedTuple

import numpy as np

from gamelab import engine
from gamelab.balance.metrics.analysis import Analysis, decisions_in
from gamelab.balance.metrics.definitions import EQUAL, MEANINGFUL, SETTLED, Figure, known, missing
from gamelab.chance.checks import Array
from gamelab.engine import Bot, End, SamplingPlay, Transcript, intervals, measures

#: Playouts for each game of the batch: spent on how games go, and on decisions.
_TRAJECTORY_PLAYOUTS, _DECISION_PLAYOUTS = 16, 6
_OPTIONS_TRIED = 8
_RECALLS = "these bots recall the whole game, so they cannot play out one from its middle"
#: The most often that noise should carry a game or a decision past a strict or lenient margin.
_MISREAD = 0.05

Test = Callable[[Any], Any]
_SEARCH, _FEWEST_GAMES = 24, 40
WEAK = "random play has no skill to measure; pass bots=, or give the game strategies()"


class Trajectory(NamedTuple):
    """One game: v by seat after each of `steps`, its standard error, and the outright winner."""

    steps: Array
    v: Array
    error: Array
    winner: int | None


def exact_trajectory(
    analysis: Analysis, trace: Transcript, value: Callable[[Any], Any]
) -> Trajectory:
    last = [trace.end.shares(analysis.players)] if trace.end else []
    v = np.array([*(value(step.state) for step in trace.steps), *last])
    return Trajectory(np.arange(len(v)), v, np.zeros_like(v), (trace.end or End()).winner)


class SampledMetrics:
    """The same questions as a `ExactMetrics` answers, for a game that has none."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self.value = analysis, analysis.value
        budget = _TRAJECTORY_PLAYOUTS * analysis.games
        self.playouts = int(np.clip(math.sqrt(budget) / 3, 16, 200))
        self._looks = budget // self.playouts
        self._moments = int(np.clip(self._looks // 16, 6, 48))

    @cached_property
    def trajectories(self) -> list[Trajectory]:
        analysis = self.analysis
        if self.value:
            return [exact_trajectory(analysis, trace, self.value) for trace in analysis.traces]
        # The word is part of the seed: another would change every released figure from playouts.
        play = SamplingPlay(analysis.game, analysis.bots, Random(f"courses {analysis.seed}"))
        looks = np.mean([min(len(trace.steps), self._moments) for trace in analysis.traces])
        count = max(int(self._looks / looks), 8)
        try:
            return [self._estimated(trace, play) for trace in analysis.traces[:count]]
        except engine.NeedsRecall:
            return []

    @cached_property
    def _thinned(self) -> bool:
        return any(np.diff(trajectory.steps).max(initial=0) > 1 for trajectory in self.trajectories)

    def lead_changes(self) -> Figure:
        if not self.trajectories:
            return missing(_RECALLS)

        def read(caution: float) -> intervals.Estimate:
            counts = [_lead_changes(trajectory, caution) for trajectory in self.trajectories]
            found = intervals.mean(counts)
            # A reading that only brackets the figure must not unbound it by finding nothing.
            if math.isinf(found.high) and caution:
                return found._replace(low=0.0, high=found.value)
            return found if math.isinf(found.high) else found._replace(low=max(found.low, 0.0))

        steps = intervals.mean([trajectory.steps[-1] for trajectory in self.trajectories])
        ceiling = steps.value if math.isinf(steps.high) else steps.high
        return self._bracket(read, (1.25, 2.5, 0), ceiling)

    def comeback(self, floor: float) -> Figure:
        def dips(v: Array, _: Array) -> float:
            return float(v.min() <= floor + EQUAL)

        return self._of_winners(lambda caution: intervals.share(self._winners(dips, caution)), 1.0)

    def dead_endgame(self) -> Figure:
        def dead(v: Array, steps: Array) -> tuple[float, float]:
            doubts = np.flatnonzero(v < SETTLED - EQUAL)
            if not len(doubts):
                return steps[-1], steps[-1]
            # Between two moments that were looked at, the rise is put halfway.
            rise = (steps[doubts[-1]] + 1 + steps[doubts[-1] + 1]) / 2
            return steps[-1] - rise, steps[-1]

        def read(caution: float) -> intervals.Estimate:
            return intervals.ratio(*np.transpose(self._winners(dead, caution)), part=True)

        return self._of_winners(read, None)

    def decisions(self) -> tuple[Figure, Figure] | None:
        """The parts that are meaningful and forced, or None if no decision was seen."""
        analysis = self.analysis
        met = [decisions_in(trace) for trace in analysis.traces if trace.end]
        totals = [len(each) for each in met]
        if not sum(totals):
            return None
        only = [sum(len(x[-1]) == 1 for x in each) for each in met]
        forced = Figure(*intervals.ratio(only, totals, part=True))
        if analysis.solution and self.value:
            gaps = [[self._solved_gap(*x) >= MEANINGFUL - EQUAL for x in each] for each in met]
            return Figure(*intervals.ratio(list(map(sum, gaps)), totals, part=True)), forced
        try:
            return self._meaningful([(i, *x) for i, each in enumerate(met) for x in each]), forced
        except engine.NeedsRecall:
            return missing(_RECALLS), forced
        except engine.Mismatch:
            return missing("the options cannot be compared with ==, so none can be retried"), forced

    def _solved_gap(self, state: Any, seen: Any, seat: int, options: Sequence[Any]) -> float:
        assert self.analysis.solution is not None
        if len(options) == 1:
            return 0.0
        return float(np.ptp([worth for _, worth in self.analysis.solution.bot.worths(state, seen)]))

    def _meaningful(self, met: Sequence[Any]) -> Figure:
        """`met` has each decision, led by the number of its game."""
        analysis, picker = self.analysis, Random(f"decisions {self.analysis.seed}")
        play = engine.Rollout(SamplingPlay(analysis.game, analysis.bots, Random(0)))
        stake = analysis.stake
        tried = np.mean([min(len(x[-1]), _OPTIONS_TRIED) * (len(x[-1]) > 1) for x in met])
        count = _DECISION_PLAYOUTS * analysis.games / (self.playouts * max(float(tried), 0.1))
        verdicts = []
        picked = picker.sample(met, min(max(int(count), 12), len(met)))
        for _, state, seen, seat, options in picked:
            if len(options) == 1:
                verdicts.append((False, False, False))
                continue
            some = picker.sample(list(options), min(len(options), _OPTIONS_TRIED))
            shares = np.zeros((len(some), self.playouts))
            for turn in range(self.playouts):
                luck = picker.getrandbits(60)
                for place, option in enumerate(some):
                    play.live.generator.seed(luck)  # every option meets the same dice
                    end = play.finish(state, seen, seat, option, analysis.max_steps)
                    shares[place, turn] = stake(end)[seat] / stake.spread
            gaps = shares[:, None] - shares
            gap, error = gaps.mean(axis=2), gaps.std(axis=2, ddof=1) / math.sqrt(self.playouts)
            # The widest of many noisy gaps is wide by luck, so more options need more caution.
            many = math.sqrt(2 * math.log(len(some) / 2))
            doubt = self._doubt(error)
            likely, sure, possible = (
                (gap - margin).max() >= MEANINGFUL - EQUAL
                for margin in ((0.75 + many) * error, (2 + many) * doubt, -2 * doubt)
            )
            verdicts.append((likely, sure, possible or len(some) < len(options)))
        games = [each[0] for each in picked]
        likely, sure, possible = (
            intervals.ratio(np.bincount(games, reading), np.bincount(games), part=True)
            for reading in np.transpose(verdicts)
        )
        note = (
            f"This is rough: it rests on {len(verdicts)} decisions with {self.playouts} playouts "
            "of each option, which cannot settle small gaps."
        )
        return Figure(likely.value, *_allowing_misreads(sure.low, possible.high), note=note)

    def _estimated(self, trace: Transcript, play: SamplingPlay) -> Trajectory:
        analysis, length = self.analysis, len(trace.steps)
        steps = np.linspace(0, length, min(length, self._moments) + 1).round().astype(int)
        shares = np.zeros((len(steps), self.playouts, analysis.players))
        shares[-1] = (trace.end or End()).shares(analysis.players)
        for row, step in enumerate(steps[:-1]):
            for turn in range(self.playouts):
                play.reset()
                end, _ = play.run(trace.steps[step].state, analysis.max_steps - int(step))
                shares[row, turn] = (end or End()).shares(analysis.players)
        error = shares.std(axis=1, ddof=1) / math.sqrt(self.playouts)
        return Trajectory(steps, shares.mean(axis=1), error, (trace.end or End()).winner)

    def _doubt(self, error: Array) -> Array:
        """The error with one more playout going each way: a few that agree prove little."""
        return np.hypot(error, math.sqrt(2) / self.playouts)

    def _winners(self, read: Callable[[Array, Array], Any], caution: float) -> list[Any]:
        """Something read from each winner's v, raised by `caution` standard errors."""
        won = [trajectory for trajectory in self.trajectories if trajectory.winner is not None]
        found = []
        for steps, v, error, winner in won:
            if abs(caution) > 1:  # a reading that bounds the figure; the ending itself is known
                error = np.vstack([self._doubt(error[:-1]), error[-1]])
            found.append(read((v + caution * error)[:, winner], steps))
        return found

    def _of_winners(
        self, read: Callable[[float], intervals.Estimate], ceiling: float | None
    ) -> Figure:
        if not self.trajectories:
            return missing(_RECALLS)
        if all(trajectory.winner is None for trajectory in self.trajectories):
            return missing(
                f"none of the {len(self.trajectories):,} games followed had a sole winner"
            )
        found = self._bracket(read, (0.5, 2.5, -2), ceiling)
        low, high = found[1:3] if self.value else _allowing_misreads(found.low, found.high)
        return found._replace(low=low, high=high)

    def _bracket(
        self,
        read: Callable[[float], intervals.Estimate],
        cautions: Sequence[float],
        ceiling: float | None,
    ) -> Figure:
        """`ceiling` is the most that the figure could be, if skipped steps may hide more of it."""
        if self.value:
            return Figure(*read(0))
        readings = [read(caution) for caution in cautions]
        low, high = min(x.low for x in readings), max(x.high for x in readings)
        note = (
            f"This is rough: chances were estimated from {self.playouts} playouts at a time in "
            f"{len(self.trajectories)} games, and the interval is widened for their noise."
        )
        if self._thinned:
            note += f" Long games were looked at only {self._moments} times"
            note += ", so the true figure may well be higher." if ceiling else "."
            high = max(high, ceiling or 0)
        return Figure(readings[0].value, low, high, note=note)


def _allowing_misreads(low: float, high: float) -> intervals.Interval:
    return max(low - _MISREAD, 0.0) / (1 - _MISREAD), min(high / (1 - _MISREAD), 1.0)


def _lead_changes(trajectory: Trajectory, caution: float) -> int:
    order = np.argsort(-trajectory.v, axis=1)[:, :2]
    v, error = (np.take_along_axis(x, order, axis=1) for x in (trajectory.v, trajectory.error))
    leaders = order[v[:, 0] - v[:, 1] > caution * error.sum(axis=1) + EQUAL, 0]
    return int(np.count_nonzero(np.diff(leaders)))


class Handicaps:
    """The `strong` bots are the analysis's own, or a search if those are random and it is cheap."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self.profile, self.name = analysis, analysis.whole, analysis.name
        self.strong: list[Bot] | None = analysis.bots
        self.games = max(analysis.games // (2 * analysis.players), 2)
        if all(bot is engine.bots.random for bot in analysis.bots):
            cost = 1 + analysis.pace.decisions * _SEARCH / 2
            self.games = min(self.games, int(4 * analysis.games / cost / analysis.players))
            able = not engine.has_secrets(analysis.game) or hasattr(analysis.game, "imagine")
            self.strong = self.profile = None
            if able and self.games >= _FEWEST_GAMES:
                self.strong = [
                    engine.bots.search(_SEARCH, max_steps=analysis.max_steps)
                ] * analysis.players
                self.name = analysis.name_of(self.strong)

    def skill(self, error: float) -> Figure:
        analysis = self.analysis
        if self.profile:
            # A lone seat makes the errors itself.
            seats = range(analysis.players)
            others = ([x for x in seats if x != seat] or [seat] for seat in seats)
            worth = np.mean([self.profile.with_errors(*x, error) for x in enumerate(others)])
            return known(worth, analysis.result.exact)
        if self.strong is None:
            return missing(WEAK)
        slipping = [engine.bots.noisy(bot, error) for bot in self.strong]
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
                costs, exact = self.profile.cost_of_forbidding(banned)
            except engine.NotExact:
                return missing("best play does not settle in the game without this option")
            return known(np.mean(costs), exact and analysis.result.exact)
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
            return bot(view, allowed, play) if engine.policy_of(bot) else play.draw(allowed)
        return pick

    return limited
