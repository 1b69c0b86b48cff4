"""Running a model on a chosen batch of random numbers, and confirming a sampled figure."""

import math
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any

from gamelab.balance.model import Model, read_measures
from gamelab.balance.space import Grid, Setting, describe
from gamelab.balance.sweeps.grid import measure_all, tabulate
from gamelab.chance.frequencies import games_behind
from gamelab.engine import Result, intervals, replication

if TYPE_CHECKING:
    import pandas as pd

PLAYED = "games_played"
_EARLIER = "(earlier sample)"
_BATCH = "random batch"
_CONFIRMING_SCALE = 4
_REPEATS = 8
_ROUNDING = 1e-12


class _Replicated(Model):
    """A model that enters its batch as it answers, so that the batch reaches any worker."""

    def __init__(self, model: Model, number: int, scale: float) -> None:
        vars(self).update(vars(model))
        self.inner, self.number, self.scale = model, number, scale

    def answer(self, setting: Setting) -> Any:
        knobs = dict(setting)
        with replication(knobs.pop(_BATCH, self.number), self.scale) as drawn:
            answer = self.inner.answer(knobs)
        if isinstance(answer, Result) and not answer.exact and not drawn.games:
            raise cached_error(self.inner, knobs)
        earlier = {} if drawn.games or not (games := games_behind(answer)) else {_EARLIER: games}
        return {**read_measures(answer, self.wanted), PLAYED: drawn.games, **earlier}


def cached_error(model: Model, setting: Setting) -> ValueError:
    return ValueError(
        f"{model.name} reused an earlier simulation at {describe(setting)}, so its answer cannot "
        "be checked on fresh games. Call simulate each time, without a cache."
    )


class Runner:
    """Measures settings, and counts the `games` simulated: none, for an exact model."""

    def __init__(self, model: Model, jobs: int | None) -> None:
        self.model, self.jobs, self.games, self._used = model, jobs, 0, 0
        #: Whether an answer was computed from a sample made beforehand.
        self.inherited = False

    def fresh(self) -> int:
        """A batch number that nothing has used."""
        self._used += 1
        return self._used

    def grid(self, grid: Grid, scale: float) -> "pd.DataFrame":
        return self._counted(tabulate(_Replicated(self.model, 0, scale), grid, self.jobs))

    def common(self, settings: list[Setting], scale: float, number: int = 0) -> "pd.DataFrame":
        """Every setting on the same random numbers."""
        return self._counted(
            measure_all(_Replicated(self.model, number, scale), settings, self.jobs)
        )

    def apart(self, settings: Sequence[Setting], scale: float) -> "pd.DataFrame":
        """Every setting on fresh random numbers of its own."""
        model = _Replicated(self.model, 0, scale)
        model.batched = False
        table = measure_all(model, [{**x, _BATCH: self.fresh()} for x in settings], self.jobs)
        table.attrs["knobs"] = list(settings[0])
        return self._counted(table.drop(columns=_BATCH))

    def confirm(self, setting: Setting, names: Collection[str], like: "pd.DataFrame") -> Setting:
        """Figures from fresh games alone, with `_low` and `_high` for each of `names`.

        `like` is an earlier table, which shows whether the model gives intervals of its own.
        """
        bare = [name for name in names if f"{name}_low" not in like or f"{name}_high" not in like]
        # Repeats keep the model's own size: a figure such as abs(share - 0.5) depends on it.
        runs = self.apart([setting] * (_REPEATS if bare else 1), 1 if bare else _CONFIRMING_SCALE)
        if not runs[PLAYED].all():
            raise cached_error(self.model, setting)
        figures = runs.drop(columns=list(setting)).select_dtypes("number")
        row: dict[Any, Any] = figures.mean(skipna=False).to_dict()
        for name in figures if bare else ():
            if name in bare or f"{name}_low" in figures:
                row[f"{name}_low"], row[f"{name}_high"] = intervals.mean(runs[name])[1:]
        for name in names:
            if not row[f"{name}_high"] - row[f"{name}_low"] > _ROUNDING * abs(row[name]):
                row[f"{name}_low"], row[f"{name}_high"] = -math.inf, math.inf
        return row | {PLAYED: int(runs[PLAYED].sum())}

    def _counted(self, table: "pd.DataFrame") -> "pd.DataFrame":
        self.games += int(table[PLAYED].sum())
        if _EARLIER in table:
            self.inherited = True
            del table[_EARLIER]
        return table


def without_count(table: "pd.DataFrame") -> "pd.DataFrame":
    return table.drop(columns=PLAYED)
