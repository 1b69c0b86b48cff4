"""Lead changes, comebacks, dead endgames and decisions, read from sampled games.

Where v must come from playouts, its noise would pass for drama. So each figure is read three
ways, asking a swing to clear the noise by more or less. The middle reading is the estimate, and
the interval runs from the lowest of the three intervals to the highest.
"""

import itertools
import math
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from random import Random
from typing import Any, NamedTuple

import numpy as np

from gamelab import engine
from gamelab.balance.budget import BATCH
from gamelab.balance.metrics import playouts
from gamelab.balance.metrics.analysis import COSTLY, Analysis, decisions_in
from gamelab.balance.metrics.definitions import EQUAL, MEANINGFUL, SETTLED, Figure, missing
from gamelab.chance.checks import Array
from gamelab.engine import End, Transcript, intervals, sharing

#: Playouts for each game of the batch: spent on how games go, and on decisions.
_TRAJECTORY_PLAYOUTS, _DECISION_PLAYOUTS = 16, 6
_OPTIONS_TRIED = _CLOSER = 8
_RECALLS = "these bots recall the whole game, so they cannot play out one from its middle"
#: The most often that noise should carry a game or a decision past a strict or lenient margin.
_MISREAD = 0.05
#: Function calls in one lot of playouts, which has dice of its own and can go to any core.
_LOT = 1_000_000
#: With fewer playouts of each option than this, hardly any decision can be settled.
_FEWEST_PLAYOUTS = 40
#: Where drama is not worth measuring, this many games are followed for the chart and the endgame,
#: as the budget allows; and each is looked at so often, with so many playouts.
_FOLLOWED, _GLANCES, _ROUGH_PLAYOUTS = (4, 16), 8, 16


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
        self._costly = budget * analysis.pace.calls / 2 > COSTLY
        self._few_playouts = self._costly and self.playouts < _FEWEST_PLAYOUTS
        self._not_worth_it = self._why_not()
        #: The playouts behind each point of a trajectory.
        self.looking = _ROUGH_PLAYOUTS if self._not_worth_it else self.playouts
        self._moments = min(self._moments, _GLANCES) if self._not_worth_it else self._moments

    def _why_not(self) -> str:
        """Why lead changes and comebacks are not measured, if they are not."""
        if self.value:
            return ""
        lengths = [len(x.steps) for x in self.analysis.trace(min(self.analysis.traceable, 200))]
        if self._costly and np.mean(lengths) > 2 * self._moments:
            return (
                f"games of about {np.mean(lengths):.0f} steps could be looked at only "
                f"{self._moments} times each, and the interval would take in almost any answer"
            )
        return ""

    @cached_property
    def trajectories(self) -> list[Trajectory]:
        analysis = self.analysis
        if self.value:
            return [exact_trajectory(analysis, trace, self.value) for trace in analysis.traces]
        if self._not_worth_it:
            each = self._moments * self.looking * analysis.pace.calls / 2
            if analysis.budgeted and _FOLLOWED[0] * each > 4 * BATCH:
                return []
            traces = analysis.trace(int(np.clip(1.5 * BATCH / each, *_FOLLOWED)))
        else:
            looks = np.mean([min(len(trace.steps), self._moments) for trace in analysis.traces])
            traces = analysis.traces[: max(int(self._looks / looks), 8)]
        lengths = [len(trace.steps) for trace in traces]
        moments = [
            np.linspace(0, n, min(n, self._moments) + 1).round().astype(int) for n in lengths
        ]
        starts = [
            (int(step), trace.steps[step].state)
            for trace, steps in zip(traces, moments, strict=True)
            for step in steps[:-1]
        ]
        # Games of one step are all looked at in the same state, so they can share a closer look.
        alike = max(lengths) == 1 and len(starts) > _CLOSER
        looking = self.looking * (_CLOSER if alike else 1)
        work = partial(playouts.from_moments, self._table, looking)
        found = itertools.cycle(self._in_lots(work, starts[:1] if alike else starts, looking / 2))
        trajectories = []
        for trace, steps in zip(traces, moments, strict=True):
            rows = list(itertools.islice(found, len(steps) - 1))
            if any(row is None for row in rows):
                return []
            end = trace.end or End()
            last = np.array(end.shares(analysis.players))
            v, error = np.stack([*rows, (last, 0 * last)], axis=1)
            trajectories.append(Trajectory(steps, v, error, end.winner))
        return trajectories

    @property
    def _table(self) -> playouts.Table:
        analysis = self.analysis
        return playouts.Table(analysis.game, analysis.bots, analysis.seed, analysis.max_steps)

    def _in_lots(self, work: Callable[..., Any], items: Sequence[Any], games: float) -> list[Any]:
        """`work(lot, items)` for all the items, each of which takes as long as so many games."""
        analysis = self.analysis
        size = max(int(_LOT / (games * analysis.pace.calls)), 1) if self._costly else len(items)
        lots = [items[start : start + size] for start in range(0, len(items), size)]
        watched, jobs = (analysis.game, analysis.bots), analysis.sampling.jobs
        done = sharing.in_blocks(partial(playouts.each_lot, work, lots), len(lots), watched, jobs)
        return list(itertools.chain(*done))

    @cached_property
    def _thinned(self) -> bool:
        return any(np.diff(trajectory.steps).max(initial=0) > 1 for trajectory in self.trajectories)

    def lead_changes(self) -> Figure:
        if self._not_worth_it or not self.trajectories:
            return missing(self._not_worth_it or _RECALLS)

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
        if self._few_playouts:
            why = f"{self.playouts} affordable playouts of each option would settle too little"
            return missing(why), forced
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
        tried = np.mean([min(len(x[-1]), _OPTIONS_TRIED) * (len(x[-1]) > 1) for x in met])
        count = _DECISION_PLAYOUTS * analysis.games / (self.playouts * max(float(tried), 0.1))
        verdicts = []
        picked = picker.sample(met, min(max(int(count), 12), len(met)))
        # All the dice are chosen here, so that it cannot matter which core plays what.
        trials = [
            (state, seen, seat, some, [picker.getrandbits(60) for _ in range(self.playouts)])
            for _, state, seen, seat, options in picked
            if len(options) > 1
            for some in [picker.sample(list(options), min(len(options), _OPTIONS_TRIED))]
        ]
        work = partial(playouts.from_options, self._table, analysis.stake)
        found = iter(
            self._in_lots(work, trials, self.playouts * float(tried) / 2) if trials else ()
        )
        for *_, options in picked:
            if len(options) == 1:
                verdicts.append((False, False, False))
                continue
            shares = next(found)
            gaps = shares[:, None] - shares
            gap, error = gaps.mean(axis=2), gaps.std(axis=2, ddof=1) / math.sqrt(self.playouts)
            # The widest of many noisy gaps is wide by luck, so more options need more caution.
            many = math.sqrt(2 * math.log(len(shares) / 2))
            doubt = _doubt(error, self.playouts)
            likely, sure, possible = (
                (gap - margin).max() >= MEANINGFUL - EQUAL
                for margin in ((0.75 + many) * error, (2 + many) * doubt, -2 * doubt)
            )
            verdicts.append((likely, sure, possible or len(shares) < len(options)))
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

    def _winners(self, read: Callable[[Array, Array], Any], caution: float) -> list[Any]:
        """Something read from each winner's v, raised by `caution` standard errors."""
        won = [trajectory for trajectory in self.trajectories if trajectory.winner is not None]
        found = []
        for steps, v, error, winner in won:
            if abs(caution) > 1:  # a reading that bounds the figure; the ending itself is known
                error = np.vstack([_doubt(error[:-1], self.looking), error[-1]])
            found.append(read((v + caution * error)[:, winner], steps))
        return found

    def _of_winners(
        self, read: Callable[[float], intervals.Estimate], ceiling: float | None
    ) -> Figure:
        # Of the two, only the dead endgame has no ceiling, and survives skipped steps.
        if self._not_worth_it and ceiling:
            return missing(self._not_worth_it)
        if not self.trajectories:
            return missing(self._not_worth_it or _RECALLS)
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
            f"This is rough: chances were estimated from {self.looking} playouts at a time in "
            f"{len(self.trajectories)} games, and the interval is widened for their noise."
        )
        if self._thinned:
            note += f" Long games were looked at only {self._moments} times"
            note += ", so the true figure may well be higher." if ceiling else "."
            high = max(high, ceiling or 0)
        return Figure(readings[0].value, low, high, note=note)


def _doubt(error: Array, playouts: int) -> Array:
    """The error with one more playout going each way: a few that agree prove little."""
    return np.hypot(error, math.sqrt(2) / playouts)


def _allowing_misreads(low: float, high: float) -> intervals.Interval:
    return max(low - _MISREAD, 0.0) / (1 - _MISREAD), min(high / (1 - _MISREAD), 1.0)


def _lead_changes(trajectory: Trajectory, caution: float) -> int:
    order = np.argsort(-trajectory.v, axis=1)[:, :2]
    v, error = (np.take_along_axis(x, order, axis=1) for x in (trajectory.v, trajectory.error))
    leaders = order[v[:, 0] - v[:, 1] > caution * error.sum(axis=1) + EQUAL, 0]
    return int(np.count_nonzero(np.diff(leaders)))
