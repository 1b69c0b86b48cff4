"""A search that fits a model of the response, and plays where it might find the goals met.

Each round tries the points with the greatest chance, under the `Surrogate`, of meeting every goal
or of beating the best so far (Gelbart, Snoek and Adams, "Bayesian optimization with unknown
constraints", 2014). A point tried again gets twice the games. The model only chooses: a reported
figure is exact, or comes from fresh games whose number was fixed beforehand.
"""

import math
from collections import defaultdict
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from gamelab._lazy import special
from gamelab._progress import Progress
from gamelab.balance.goals import Goal
from gamelab.balance.runner import PLAYED
from gamelab.balance.tuning.evolution import SCREENING
from gamelab.balance.tuning.lattice import Lattice
from gamelab.balance.tuning.trials import Trials
from gamelab.chance.checks import Array
from gamelab.engine import intervals

#: The chance of meeting the goals at which a point is worth confirming, or worth trying.
_SURE, _HOPEFUL = 0.95, 0.03
_CONFIRMATIONS, _VISITS, _PATIENCE = 3, 4, 3
#: The games that one search may play before a confirmation, as a multiple of the opening ones.
_ALLOWANCE = 3
#: The rounds spent looking for more room to spare, after a pass that is inside the noise.
_ROOMIER = 8
#: The most games in one confirmation, as a multiple of the model's own.
_MOST_SCALE = 16
#: The most settings that the model is fitted to, and that are scored in full in each round.
_FITTED, _LISTED = 250, 4000
_GENERATIONS, _BROOD, _ELITE = 10, 300, 15


class Guided:
    """`points` has the lattice point of each row of the trials. Tiers limit the changes made."""

    def __init__(self, trials: Trials, lattice: Lattice, budget: int, opening: Array) -> None:
        self.trials, self.lattice, self.budget = trials, lattice, budget
        self.rows = dict.fromkeys(map(tuple, [lattice.home, *opening]), 0)
        self.rows = {point: row for row, point in enumerate(list(self.rows)[:budget])}
        self.retested: set[int] = set()
        self._visits: dict[int, list[Any]] = defaultdict(list)
        self._models: list[tuple[list[int], Any]] = []
        self._dice, self._elite = np.random.default_rng(0), lattice.home[None]
        self._fitted = False
        self._open([lattice.setting(point) for point in self.rows])

    @property
    def points(self) -> Array:
        return np.array(list(self.rows))

    def _open(self, settings: list[Any]) -> None:
        """Try home at the model's own size, which shows how many games the rest should have."""
        trials = self.trials
        home, self._scale = trials.attempt(settings[:1], 1, apart=True), SCREENING
        with suppress(ValueError):  # a measure may first come up at a later setting
            self._scale = (
                min(self._games_for(home.iloc[0], trials.goals_in(home), 1), 1) or SCREENING
            )
        if "error" in home.attrs:  # if all the rest fail too, this raises the model's own error
            rest = trials.runner.apart(settings[1:] or settings, self._scale)
        else:
            rest = (
                trials.attempt(settings[1:], self._scale, apart=True) if settings[1:] else home[:0]
            )
        table = pd.concat([home, rest], ignore_index=True)
        table.attrs = home.attrs | rest.attrs
        trials.listed = dict(enumerate(settings))
        trials.begin(table)
        self.goals, self._home = trials.ranking.goals, table.iloc[0]
        self._opening = trials.runner.games
        self._bare = any(f"{name}_low" not in table for name in self.goals)
        for row in table.index:
            self._note(row, table.loc[row])

    @staticmethod
    def _games_for(home: Any, goals: dict[str, Goal], error: float) -> float:
        """The scale that brings each standard error to this part of its range's half-width."""
        ratios = [
            _error(home, name) / (error * (goal.high - goal.low) / 2)
            for name, goal in goals.items()
            if 0 < goal.high - goal.low < math.inf
        ]
        return max([x**2 for x in ratios if math.isfinite(x)], default=0.0)

    def _note(self, row: int, figures: Any) -> None:
        values = [figures.get(name, math.nan) for name in self.goals]
        errors = [_error(figures, name) for name in self.goals]
        games = np.nan_to_num(figures[PLAYED])  # a setting that failed has no count
        self._visits[row].append((games, np.array(values, float), np.array(errors)))
        self._fitted = False

    def measure(self, points: Any) -> None:
        """Try new points, as far as the budget goes, and give old ones more games."""
        trials, points = self.trials, list(dict.fromkeys(map(tuple, points)))
        new = [x for x in points if x not in self.rows][: self.budget - len(self.rows)]
        for row in [self.rows[x] for x in points if x in self.rows and self._open_to(x)]:
            # A plain number such as abs(share - 0.5) depends on the games behind it.
            scale = self._scale * (1 if self._bare else 2 ** len(self._visits[row]))
            figures = trials.attempt([trials.setting(row)], scale, apart=True).iloc[0]
            self._note(row, figures)
            if figures[PLAYED] >= trials.found[PLAYED][row]:
                trials.rewrite(row, figures.to_dict())
        if new:
            settings = list(map(self.lattice.setting, new))
            table = trials.attempt(settings, self._scale, apart=not trials.runner.model.batched)
            trials.add(settings, table)
            for point, record in zip(new, table.to_dict("records"), strict=True):
                self._note(self.rows.setdefault(point, len(self.rows)), record)

    def _open_to(self, point: Any) -> bool:
        """Whether more can be learnt by trying a point."""
        if (row := self.rows.get(tuple(point))) is None:
            return len(self.rows) < self.budget
        visits = self._visits[row]
        return bool(visits[-1][0]) and len(visits) < _VISITS and row not in self.retested

    def _pooled(self) -> tuple[Array, Array, Array]:
        """Each row's games, its figures over all its visits, and their variances."""
        games, figures, variances = [], [], []
        for row in range(len(self.rows)):
            played, values, errors = map(np.array, zip(*self._visits[row], strict=True))
            weights = played / played.sum() if played.all() else np.eye(len(played))[0]
            games.append(played.sum())
            figures.append(weights[weights > 0] @ values[weights > 0])
            variances.append(weights**2 @ np.nan_to_num(errors, posinf=0) ** 2)
        return np.array(games), np.array(figures), np.array(variances)

    def _fit(self) -> None:
        from gamelab.balance.tuning.surrogate import Surrogate  # scikit-learn is slow to load

        games, figures, variances = self._pooled()
        table, features = (
            pd.DataFrame(figures, columns=list(self.goals)),
            self.lattice.features(self.points),
        )
        usable = np.isfinite(figures).all(axis=1)
        #: The rows whose figures need no model: those that are exact, and those that failed.
        self._known = {row: figures[row] for row in np.flatnonzero((games == 0) | ~usable).tolist()}
        rows = self.trials.ranking.order(table.iloc[np.flatnonzero(usable)])[:_FITTED].to_numpy()
        if not len(rows):
            raise ValueError("No setting tried gave a finite figure for every target.")
        if not self._models:
            groups = defaultdict(list)
            for column, goal in enumerate(self.goals.values()):
                groups[id(goal)].append(column)
            noisy = self._bare and bool(games.any())
            self._models = [(x, Surrogate(features.shape[1], noisy)) for x in groups.values()]
        gaps = np.maximum(self.trials.ranking.gaps(table) * self.trials.ranking.units, 0)[rows]
        for x, model in self._models:
            noise = variances[rows][:, x].mean(axis=1)
            model.fit(features[rows], figures[rows][:, x], noise, gaps[:, x].max(axis=1))
        self._fitted = True

    def _predict(self, points: Array) -> tuple[Array, Array]:
        if not self._fitted:
            self._fit()
        mean, spread = np.empty((2, len(points), len(self.goals)))
        for columns, model in self._models:
            mean[:, columns], spread[:, columns] = model.predict(self.lattice.features(points))
        for place, point in enumerate(map(tuple, points.tolist())):
            if (row := self.rows.get(point)) in self._known:
                mean[place], spread[place] = self._known[row], 0
        return mean, spread

    def estimates(self, most: int) -> pd.DataFrame:
        """The likeliest figures of the rows in a tier, best first; in a tie, the least changed."""
        points, lattice = self.points, self.lattice
        figures = self._predict(points)[0] if self.trials.runner.games else self._pooled()[1]
        rows = np.lexsort([lattice.steps(points), lattice.changes(points)])
        table = pd.DataFrame(figures, columns=list(self.goals)).loc[rows]
        table = table[lattice.changes(points)[rows] <= most]
        return table.loc[self.trials.ranking.order(table)]

    def _log_chances(self, points: Array, box: Array) -> Array:
        """That every measure lies between its two ends in `box`."""
        mean, spread = self._predict(points)
        with np.errstate(all="ignore"):
            low, high = (box[:, None] - mean) / np.maximum(spread, 1e-12 * abs(mean) + 1e-300)
            # The tail that holds the box is the one whose logarithm keeps its digits.
            low, high = np.where(low > 0, -high, low), np.where(low > 0, -low, high)
            inner, outer = special.log_ndtr(high), special.log_ndtr(low)
            chances = inner + np.log1p(-np.exp(outer - inner))
        exact = np.where((low <= 1) & (high >= -1), 0, -np.inf)
        return np.nan_to_num(np.where(spread > 0, chances, exact).sum(axis=1), nan=-1e300)

    def _ranges(self) -> Array:
        ends = [(-np.inf, np.inf) if x.nearest else (x.low, x.high) for x in self.goals.values()]
        return np.array(ends).T

    def _better_than(self, leader: pd.DataFrame) -> Array:
        """A box for the figures that would beat these."""
        ranking, box = self.trials.ranking, self._ranges()
        worst = ranking.gaps(leader)[0, ~ranking.lone].max(initial=-np.inf)
        if worst > 0 or not ranking.lone.any():
            slack = max(worst - 0.1 - 0.1 * abs(worst), -0.9) if np.isfinite(worst) else 0
            return np.asarray(box + np.outer([-slack, slack], ranking.units))
        for column, (name, goal) in enumerate(self.goals.items()):
            value, step = leader[name].iloc[0], 0.01 * ranking.units[column]
            if goal.extreme:
                box[int(goal.low < 0), column] = value + math.copysign(step, goal.low)
            elif goal.nearest:
                box[:, column] = goal.low + np.array([-1, 1]) * max(abs(value - goal.low) / 2, step)
        return box

    def _scored(
        self, most: int, box: Array, thrift: float = 0, allowed: Any = None
    ) -> tuple[Array, Array]:
        """Points of a tier and their log chances. `thrift` draws the search to small steps."""
        lattice = self.lattice
        if lattice.count(most) <= _LISTED:
            pool = lattice.every(most)
            return pool, self._log_chances(pool, box)
        pool = np.vstack([self.points, self._elite])
        pool = np.unique(pool[lattice.changes(pool) <= most], axis=0)
        scores = self._log_chances(pool, box)
        for _ in range(_GENERATIONS):
            merit = np.minimum(scores, math.log(_SURE) * bool(thrift)) - thrift * lattice.steps(
                pool
            )
            merit = np.where(allowed(pool), merit, -np.inf) if allowed else merit
            self._elite = pool[np.argsort(-merit, kind="stable")[:_ELITE]]
            brood = lattice.mutants(self._elite, _BROOD, most, self._dice)
            pool, first = np.unique(np.vstack([pool, brood]), axis=0, return_index=True)
            scores = np.concatenate([scores, self._log_chances(brood, box)])[first]
        return pool, scores

    def _picks(self, ranked: Array, count: int) -> list[Array]:
        """The first points worth trying, each with other knobs changed than the rest."""
        picks: dict[bytes, Array] = {}
        for point in ranked:
            if len(picks) < count and self._open_to(point):
                picks.setdefault((point != self.lattice.home).tobytes(), point)
        return list(picks.values())

    def improve(self, most: int, rounds: int, besides: Any = False) -> None:
        """Look for a better setting than the best in a tier.

        With a flag for each knob in `besides`, only among those that change some other knob.
        """

        def allowed(points: Array) -> Any:
            other = (points != self.lattice.home) & ~np.asarray(besides)
            return other.any(axis=1) | (besides is False)

        for _ in range(rounds if self._is_open(most) else 0):
            table = self.estimates(most)
            leader = table.loc[[*table.index[allowed(self.points[table.index])], *table.index][:1]]
            pool, scores = self._scored(most, self._better_than(leader), allowed=allowed)
            pool = pool[np.argsort(-scores, kind="stable")]
            self.measure(self._picks(pool[allowed(pool)], 2))

    def _is_open(self, most: int) -> bool:
        """Whether a tier has a point worth trying."""
        if self.lattice.count(most) > len(self.rows):
            return len(self.rows) < self.budget
        return any(map(self._open_to, self.lattice.every(most)))

    def _seek(self, most: int, rounds: int, smallest: bool) -> None:
        """Try points until one is likely to meet the ranges, and no smaller change is."""
        idle, limit = 0, self.trials.runner.games + _ALLOWANCE * self._opening
        with Progress("Searching", "rounds", rounds) as bar:
            for _ in range(rounds if self._is_open(most) else 0):
                pool, scores = self._scored(most, self._ranges(), thrift=3 * smallest)
                chances, steps = np.exp(scores), self.lattice.steps(pool) * smallest
                tried = np.array([point in self.rows for point in map(tuple, pool.tolist())])
                bound = steps[tried & (chances >= _SURE)].min(initial=np.inf)
                hopeful = (chances >= (_HOPEFUL if bound == np.inf else 0.3)) & (
                    steps < bound - 1e-9
                )
                order = np.lexsort([-scores, steps, -np.minimum(chances, 0.5 if smallest else 1)])
                picks = self._picks(pool[order[hopeful[order]]], 2)
                idle = 0 if picks else idle + 1
                if not picks and (
                    bound < np.inf or idle > (_PATIENCE if smallest else rounds // 4)
                ):
                    break
                if self.trials.runner.games > limit:
                    break
                self.measure(picks or self._picks(pool[order], 1))
                if not picks:
                    self.improve(most, 1)
                bar.update()

    def meet(self, most: int, rounds: int, smallest: bool) -> int | None:
        """A row of the tier that meets the ranges, on fresh games if it is sampled."""
        ranking, failed = self.trials.ranking, set(self.retested)
        passed: list[int] = []
        for attempt in range(_CONFIRMATIONS if self.trials.runner.games else 1):
            self._seek(most, rounds // (1 + 2 * attempt), smallest and not ranking.lone.any())
            if ranking.lone.any():
                self.improve(most, rounds // (2 + 4 * attempt))
            rows = [row for row in self.contenders(most, smallest) if row not in failed]
            if not rows or rows[0] in passed:
                return next(iter([*rows, *passed]), None)
            self.confirm(rows[0])
            verdict = ranking.verdict(self.trials.found.loc[rows[:1]])
            if verdict in ("", "meets"):
                return rows[0]
            # A pass inside the noise stands only if, with those games counted, none looks safer.
            if verdict == "seems to meet":
                passed.insert(0, rows[0])
                self.improve(most, _ROOMIER * (not smallest))
            else:
                failed.add(rows[0])
        return next(iter(passed), None)

    def contenders(self, most: int, smallest: bool) -> list[int]:
        """The rows of a tier that seem to meet the ranges, in the order in which to offer them."""
        ranking, table = self.trials.ranking, self.estimates(most)
        rows = table.index[ranking.within(table)].to_numpy()
        if not len(rows) or ranking.lone.any():
            return list(rows.tolist())
        points, chances = self.points[rows], np.ones(len(rows))
        if self.trials.runner.games:
            chances = np.exp(self._log_chances(points, self._ranges()))
        order = [self.lattice.steps(points).round(9), -np.minimum(chances, _SURE)]
        return list(rows[np.lexsort(order if smallest else [-chances])].tolist())

    def confirm(self, row: int, error: float | None = None) -> None:
        """Give a sampled row figures from fresh games, by default enough to settle its verdict.

        `error` is the standard error wanted, as a part of each range's half-width.
        """
        trials = self.trials
        if row not in self.retested and self._visits[row][-1][0]:
            estimate = self.estimates(len(self.lattice.knobs)).loc[[row]]
            worst = trials.ranking.gaps(estimate)[0, ~trials.ranking.lone].max(initial=-np.inf)
            error = error or float(np.clip(-worst, 0.4, 0.8)) / 3.2
            scale = min(self._games_for(self._home, self.goals, error), _MOST_SCALE)
            if not scale or any(not 0 < x.high - x.low < math.inf for x in self.goals.values()):
                scale = max(scale, 4)
            figures = trials.runner.confirm(trials.setting(row), self.goals, scale)
            trials.rewrite(row, figures)
            self._note(row, figures)
        self.retested.add(row)
        if trials.runner.games:
            trials.found["retested"] = trials.found.index.isin(self.retested)


def _error(figures: Any, name: str) -> float:
    """A figure's standard error, read from its interval; NaN if it has none."""
    low, high = (figures.get(f"{name}_{end}", math.nan) for end in ("low", "high"))
    return float(high - low) / (2 * intervals.Z)
