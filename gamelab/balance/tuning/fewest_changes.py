"""The smallest change that meets the goals: fewer knobs first, and then smaller steps.

Settings are searched in tiers: the design as it stands, then one change, then two. A tier that is
small enough is tried in full, and any other by the guided search.
"""

import itertools
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from gamelab.balance.tuning.guided import Guided
from gamelab.balance.tuning.lattice import Lattice
from gamelab.balance.tuning.patch import Patch, worst_figure
from gamelab.balance.tuning.result import patch_notes
from gamelab.balance.tuning.trials import Trials

_TIERS = (1, 2, 3, 4, 5, 6, 8, 12, 16, 24)
#: The rounds of guided search in each tier: to meet the goals, and to find the best there.
_MEETING, _IMPROVING = 14, 4
#: With no range to meet, the part of all the gain found that the changes must bring.
_ENOUGH = 0.9
_RUNNERS_UP, _ALWAYS_SHOWN, _SMALL_TIER = 3, 3, 30
#: The standard error of figures that are shown beside the answer, in half-widths of their range.
_ASIDE = 0.3


def fewest_changes(trials: Trials, budget: int) -> Patch:
    if unknown := [knob for knob in trials.space.free if knob not in trials.start]:
        raise ValueError(
            f"fewest_changes starts from the design as it stands, but {unknown[0]!r} has no "
            f"default. Give it one in {trials.runner.model.name}'s arguments."
        )
    if not trials.space.free:
        raise ValueError("fewest_changes needs a knob with more than one value to choose from.")
    lattice, trials.before = Lattice(trials.space, trials.start), 0
    search = _Tiers(trials, lattice, budget, lattice.probes())
    row = search.with_ranges() if not trials.ranking.lone.all() else search.without_ranges()
    count = int(lattice.changes(search.points)[row])
    runners_up, leaders = search.runners_up(row, count), search.leaders(count)
    tried = lattice.changes(search.points)
    whole = [most for most in range(count + 1) if (tried <= most).sum() == lattice.count(most)]
    proven = not trials.runner.games and not trials.space.continuous
    found = trials.report(
        row,
        len(tried) == lattice.count(len(lattice.knobs)),
        Patch,
        runners_up=search.summary(runners_up),
        gains=search.summary(list(leaders.values())).set_axis(pd.Index(leaders, name="changes")),
        _exhausted=max(whole) if proven else 0,
    )
    return replace(
        found,
        _edges={k: x for k, x in trials.space.edges(found.best).items() if k in found.changes},
    )


class _Tiers(Guided):
    def _tiers(self) -> list[int]:
        every = len(self.lattice.knobs)
        return [0, *(most for most in _TIERS if most < every), every]

    def _list_if_small(self, most: int) -> None:
        """Try a whole tier, if that leaves some of the budget for the next."""
        room = self.budget * (1 if self.lattice.count(most + 1) <= self.budget else 0.7)
        if self.lattice.count(most) <= (
            min(room, _SMALL_TIER) if self.trials.runner.games else room
        ):
            self.measure([x for x in self.lattice.every(most) if tuple(x) not in self.rows])

    def _best(self, most: int, rounds: int = _IMPROVING) -> int:
        self._list_if_small(most)
        self.improve(most, rounds)
        return int(self.estimates(most).index[0])

    def with_ranges(self) -> int:
        for most in self._tiers():
            self._list_if_small(most)
            if (row := self.meet(most, _MEETING, smallest=True)) is not None:
                return row
        return self._nearest([int(self.estimates(most).index[0]) for most in self._tiers()])

    def without_ranges(self) -> int:
        return self._nearest([self._best(most, 2 * _IMPROVING) for most in self._tiers()])

    def _nearest(self, leaders: list[int]) -> int:
        """The first of the tiers' leaders to bring most of what the best of them gains."""
        ranking, table = self.trials.ranking, self.estimates(len(self.lattice.knobs))
        gaps = pd.DataFrame(ranking.gaps(table), table.index).loc[leaders].to_numpy()
        misses = (
            np.hypot.reduce(gaps, axis=1) if ranking.lone.all() else gaps[:, ~ranking.lone].max(1)
        )
        start = misses[np.isfinite(misses)][:1].sum()
        row = leaders[
            int(np.argmax(misses <= misses.min() + (1 - _ENOUGH) * (start - misses.min())))
        ]
        self.confirm(row)
        return row

    def runners_up(self, answer: int, count: int) -> list[int]:
        """The best row for each other choice of as many knobs: those that meet the goals first."""
        if not count:
            return []
        self.improve(count, _IMPROVING, besides=self.points[answer] != self.lattice.home)
        changed, order = self.points != self.lattice.home, self.estimates(count).index
        # One that misses must at least beat every setting with fewer changes.
        nearer = itertools.takewhile(lambda row: changed[row].sum() == count, order)
        meeting = self.contenders(count, smallest=True) * (not self.trials.ranking.lone.all())
        rows = {changed[answer].tobytes(): answer}
        for row in [*meeting, *nearer]:
            if changed[row].sum() == count:
                rows.setdefault(changed[row].tobytes(), row)
        return list(rows.values())[1 : 1 + _RUNNERS_UP]

    def leaders(self, count: int) -> dict[int, int]:
        """The row that best meets the goals in each tier, up to three changes or the answer's."""
        tiers = [x for x in self._tiers() if x <= max(count, _ALWAYS_SHOWN * bool(count))]
        for most in tiers[1:]:
            self._best(most, _IMPROVING * (most >= count))
        for most in tiers:
            self.confirm(int(self.estimates(most).index[0]), _ASIDE)
        return {
            most: next(row for row in self.estimates(most).index if row in self.retested)
            for most in tiers
        }

    def summary(self, rows: list[int]) -> pd.DataFrame:
        """Each row's patch notes, its verdict and worst figure, and then its knobs."""
        trials, found = self.trials, []
        for row in rows:
            self.confirm(row, _ASIDE)
            setting, figures = trials.setting(row), trials.found.loc[[row]]
            notes: Any = "; ".join(patch_notes(trials.start, setting, trials.attrs)) or "No change"
            found.append(
                {"patch": notes, **worst_figure(trials.ranking, figures), "setting": setting}
            )
        columns = ["patch", "verdict", "worst", "value", "low", "high", "setting"]
        table = pd.DataFrame(found, columns=columns)
        return table if trials.runner.games else table.drop(columns=["low", "high"])
