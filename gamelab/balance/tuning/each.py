"""`Tunings`: a tuning for each level, or for each value of any other knob."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from gamelab.balance.space import Setting, describe
from gamelab.balance.tabulation import as_table, column
from gamelab.balance.tuning.result import Tuning


@dataclass(frozen=True, eq=False, repr=False)
class Tunings:
    """One of the `tunings` for each of the `levels`. `table` has a row for each."""

    levels: list[Setting]
    tunings: list[Tuning]

    @property
    def met(self) -> bool:
        """Whether the goals were met at every level."""
        return all(each.met for each in self.tunings)

    @property
    def games(self) -> int:
        return sum(each.games for each in self.tunings)

    @cached_property
    def table(self) -> pd.DataFrame:
        """Each level, its best setting, the measures there with any intervals, and `met`."""
        settings = [level | x.best for level, x in zip(self.levels, self.tunings, strict=True)]
        rows: list[Setting] = []
        for each in self.tunings:
            rows.append(row := {})
            for name, value in each.values.items():
                row[name] = value
                row |= zip(
                    (f"{name}_low", f"{name}_high"), each.intervals.get(name, ()), strict=False
                )
            row["met"] = each.met
        table = as_table({name: column([x[name] for x in settings]) for name in settings[0]}, rows)
        table.attrs = self.tunings[0].table.attrs | {"knobs": list(self.levels[0])}
        return table

    def cautions(self) -> list[str]:
        """What limits the verdicts, and at which levels."""
        where: dict[str, list[str]] = {}
        for level, each in zip(self.levels, self.tunings, strict=True):
            for words in ["The goal is not met."] * (not each.met) + each.cautions():
                where.setdefault(words, []).append(describe(level))
        return [
            words if len(levels) == len(self.levels) else f"At {'; '.join(levels)}: {words}"
            for words, levels in where.items()
        ]

    def __repr__(self) -> str:
        table = self.table.to_string(index=False, float_format="{:.4g}".format)
        goals = [each.goals_in_words() for each in self.tunings]
        lines = [f"Goal at {describe(x)}: {y}" for x, y in zip(self.levels, goals, strict=True)]
        return "\n".join(
            [*(lines if len(set(goals)) > 1 else [f"Goal: {goals[0]}"]), table, *self.cautions()]
        )
