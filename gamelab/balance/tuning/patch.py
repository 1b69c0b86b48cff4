"""`Patch`: a tuning that changes as little as it can, and reads as patch notes."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from gamelab.balance.goals import Ranking, interval_of
from gamelab.balance.tuning.result import Tuning
from gamelab.engine import intervals


@dataclass(frozen=True, eq=False, repr=False)
class Patch(Tuning):
    """`runners_up` change other knobs, and `gains` has the best found for each number of changes.

    Both give each setting's patch notes, its verdict, and the measure that is `worst` there.
    """

    runners_up: pd.DataFrame = field(default_factory=pd.DataFrame)
    gains: pd.DataFrame = field(default_factory=pd.DataFrame)
    #: Every setting with at most this many changes has an exact figure.
    _exhausted: int = 0

    @property
    def _start_is_better(self) -> bool:
        return False

    def _coverage(self) -> list[str]:
        count = len(self.changes)
        if not self.met or self.ranking.lone.all():
            return super()._coverage()
        if count <= self._exhausted:
            return []
        if self.gains["verdict"][0] != "misses":
            return ["The design as it stands is inside the noise: it may need no change."]
        doubt = (
            "smaller steps" if count - 1 <= self._exhausted else "fewer changes or smaller steps"
        )
        return [f"Not everything was tried, so {doubt} might do."]

    def __repr__(self) -> str:
        count = len(self.changes)
        size = f"{count} change{'s' * (count > 1)}"
        if not self.met:
            title = f"No change found meets the goals. The nearest has {size if count else 'none'}."
        elif self.ranking.lone.all():
            title = (
                f"Most of the gain found comes from {size}:" if count else "No change does better."
            )
        else:
            # A sample is never certain of a lone number, but may be of the ranges beside it.
            sure = self.certain or (self.ranking.lone.any() and self.verdict == "meets")
            verb = "meets" if sure else "seems to meet"
            title = (
                f"With {size}, the design {verb} the goals:"
                if count
                else (f"The design {verb} the goals as it stands.")
            )
        lines = [title, *(f"  {note}" for note in self.notes), *self._figure_lines()]
        if len(self.runners_up):
            lines += ["Runners-up:", *(f"  {_line(x)}" for x in self.runners_up.to_dict("records"))]
        if len(self.gains) > 1:
            lines.append("The most that each number of changes was found to buy:")
            again = self.gains["patch"].duplicated().to_dict()
            for most, row in self.gains.to_dict("index").items():
                lines.append(f"  {most}: {'Nothing better found' if again[most] else _line(row)}")
        return "\n".join([*lines, *self.cautions()])


def worst_figure(ranking: Ranking, row: pd.DataFrame) -> dict[str, Any]:
    """The measure with least room in its range, or else furthest from its aim, and a verdict."""
    counted = ranking.lone if ranking.lone.any() and ranking.within(row)[0] else ~ranking.lone
    name = list(ranking.goals)[int(np.argmax(np.where(counted, ranking.gaps(row)[0], -np.inf)))]
    (low, high), value = interval_of(row.iloc[0], name), row[name].iloc[0]
    return {
        "verdict": ranking.verdict(row),
        "worst": name,
        "value": value,
        "low": low,
        "high": high,
    }


def _line(row: Mapping[Hashable, Any]) -> str:
    figure = f"{row['worst']} {row['value']:.3g}"
    if "low" in row and row["low"] < row["high"]:
        figure += f" ({intervals.in_words(row['low'], row['high'], '{:.3g}'.format)})"
    return (
        f"{row['patch']}. "
        + (f"It {row['verdict']}, with " if row["verdict"] else "It gives ")
        + figure
    )
