"""`Runner`: measures settings for a search, in replications and across cases."""

import copy
import itertools
import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import pandas as pd

from gamelab.balance.model import WEAK_BOT, Measures, Model
from gamelab.balance.space import Grid, Setting, describe, settings
from gamelab.balance.tabulation import measure_all, measure_one, tabulate
from gamelab.engine import Sample, intervals, replication

PLAYED = "games_played"
#: A figure is confirmed on this multiple of the model's games, or by this many repeats of it.
_CONFIRMING_SCALE, _REPEATS = 4, 8
_ROUNDING = 1e-12


class _Reseeded(dict[str, Any]):
    """A setting with the `number` of a replication that is all its own."""

    def __init__(self, setting: Setting, number: int) -> None:
        super().__init__(setting)
        self.number = number


class _Replicated(Model):
    """A model that enters its replication as it answers, so that it does so on any worker."""

    def __init__(self, model: Model, scale: float, number: int = 0) -> None:
        vars(self).update(vars(model))
        self.number, self.scale = number, scale

    def measure(self, setting: Setting) -> Measures:
        number = setting.number if isinstance(setting, _Reseeded) else self.number
        self.neighbours.afresh = isinstance(setting, _Reseeded)
        with replication(number, self.scale) as drawn:
            answer = self.answer(setting)
        if isinstance(answer, Sample) and not drawn.games:
            raise cached_error(self, setting)
        row = self.read(answer)
        row.played = drawn.games
        return row

    def finish(self, rows: list[Measures]) -> None:
        super().finish(rows)
        for row in rows:
            row[PLAYED] = row.played


def cached_error(model: Model, setting: Setting) -> ValueError:
    return ValueError(
        f"{model.name} reused an earlier simulation at {describe(setting)}, so its answer cannot "
        "be checked on fresh games. Call simulate each time, without a cache."
    )


def in_case(measure: str, label: str) -> str:
    """The name of a measure in one case of `across`, such as "edge_0 (players=3)"."""
    return f"{measure} ({label})" if label else measure


def _across(
    model: Model,
    every: Sequence[Setting],
    jobs: int | None,
    cases: Mapping[str, Setting],
    first: int,
) -> pd.DataFrame:
    """`measure_all` in every case, with a row for each setting and columns for each case."""
    crossed = [copy.copy(setting) for setting in every for _ in cases]
    for setting, case in zip(crossed, itertools.cycle(cases.values())):
        setting.update(case)
    long = measure_all(model, crossed, jobs, None, first * len(cases))
    error, by_setting = long.attrs.get("error"), long.groupby(long.index // len(cases))
    joins = (PLAYED, "sum"), (WEAK_BOT, "max"), (error, "first")
    shared: Any = {name: how for name, how in joins if name in long}
    parts = [long[list(every[0])].iloc[:: len(cases)]]
    for place, label in enumerate(cases):
        part = long.iloc[place :: len(cases)]
        if error and part[error].notna().all():
            measure_one(model, crossed[place])  # for its traceback
        part = part.drop(columns=[*crossed[0], *shared]).dropna(axis=1, how="all")
        ends = {
            f"{x}_{end}": f"{in_case(x, label)}_{end}"
            for x in map(str, part)
            for end in ("low", "high")
        }
        parts.append(
            part.set_axis([ends.get(x, in_case(x, label)) for x in map(str, part)], axis=1)
        )
    parts.append(by_setting.agg(shared))
    table = pd.concat([part.reset_index(drop=True) for part in parts], axis=1)
    table.attrs = long.attrs | {"knobs": list(every[0])}
    return table


class Runner:
    """Measures settings in replications, and counts the `games` simulated.

    A replication reseeds every simulation in the model, and multiplies its games by a `scale`.
    Each setting is measured in all of the `cases`, which fix further knobs.
    """

    def __init__(
        self,
        model: Model,
        jobs: int | None,
        cases: Mapping[str, Setting] | None = None,
        seed: int = 0,
    ) -> None:
        self.model, self.jobs, self.games, self.cases = model, jobs, 0, cases or {"": {}}
        #: Replication numbers that nothing has used.
        self.fresh = itertools.count(1 + (seed << 32))
        #: Whether an answer was computed from a sample made beforehand.
        self.inherited = False
        #: The measures that come with an interval from the model, and not from a sampled Dist.
        self._bounded: set[Any] = set()

    def grid(self, grid: Grid, scale: float, first: int = 0) -> pd.DataFrame:
        return self._run(_Replicated(self.model, scale), grid, first)

    def common(self, every: list[Setting], scale: float, number: int = 0) -> pd.DataFrame:
        """Every setting on the same random numbers."""
        return self._run(_Replicated(self.model, scale, number), every)

    def apart(self, every: list[Setting], scale: float) -> pd.DataFrame:
        """Every setting on fresh random numbers of its own."""
        model = _Replicated(self.model, scale)
        model.batched = False
        return self._run(model, [_Reseeded(x, next(self.fresh)) for x in every])

    def size(self, names: Collection[str], scale: float) -> float:
        """The games that `confirm` plays at a scale, as a multiple of the model's own."""
        return max(_REPEATS, math.floor(scale)) if set(names) - self._bounded else scale

    def confirm(
        self, setting: Setting, names: Collection[str], scale: float = _CONFIRMING_SCALE
    ) -> Setting:
        """Figures from fresh games alone, with `_low` and `_high` for each of `names`."""
        bare, repeats = set(names) - self._bounded, int(self.size(names, scale))
        # Repeats keep the model's own size: a figure such as abs(share - 0.5) depends on it.
        runs = self.apart([setting] * (repeats if bare else 1), 1 if bare else scale)
        if not runs[PLAYED].all():
            raise cached_error(self.model, setting)
        figures = runs.drop(columns=list(setting)).select_dtypes("number")
        gone = [
            name + end for name in names if name not in figures for end in ("", "_low", "_high")
        ]
        figures = figures.reindex(columns=[*figures, *gone])
        row: dict[Any, Any] = figures.mean(skipna=False).to_dict()
        for name in figures if bare else ():
            if name in bare or f"{name}_low" in figures:
                row[f"{name}_low"], row[f"{name}_high"] = intervals.mean(figures[name])[1:]
        for name in names:
            if row[f"{name}_high"] - row[f"{name}_low"] <= _ROUNDING * abs(row[name]):
                row[f"{name}_low"], row[f"{name}_high"] = -math.inf, math.inf
        return row | {PLAYED: int(runs[PLAYED].sum())}

    def _run(self, model: Model, where: Grid | Sequence[Setting], first: int = 0) -> pd.DataFrame:
        if self.cases != {"": {}}:
            every = settings(where) if isinstance(where, dict) else where
            table = _across(model, every, self.jobs, self.cases, first)
        elif isinstance(where, dict):
            table = tabulate(model, where, self.jobs, None, first)
        else:
            table = measure_all(model, where, self.jobs)
        self.games += int(table[PLAYED].sum())
        self.inherited |= any(not row.played for row in model.sampled)
        if not model.sampled:
            self._bounded |= {x for x in table if f"{x}_low" in table and f"{x}_high" in table}
        return table
