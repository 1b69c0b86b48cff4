"""`Patch`: a tuning that changes as little as it can, and reads as patch notes."""

import math
import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from gamelab.balance.goals import Ranking
from gamelab.balance.space import Setting, changes
from gamelab.balance.tuning.result import Tuning
from gamelab.chance.display import capital, label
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
    def notes(self) -> list[str]:
        """A line for each change, such as "Witch: starting points 2 to 5"."""
        return patch_notes(self._start, self.best, self.table.attrs)

    def _coverage(self) -> list[str]:
        count = len(self.changes)
        if not self.met or self.ranking.lone.all():
            return super()._coverage()
        if count <= self._exhausted:
            return []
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
            verb = "meets" if self.certain or self.ranking.lone.any() else "seems to meet"
            title = (
                f"With {size}, the design {verb} the goals:"
                if count
                else (f"The design {verb} the goals as it stands.")
            )
        lines = [title, *(f"  {note}" for note in self.notes), *self._figure_lines()]
        if len(self.runners_up):
            lines += ["Runners-up:", *(f"  {_line(x)}" for x in self.runners_up.to_dict("records"))]
        if len(self.gains) > 1:
            lines.append("The best found with at most so many changes:")
            lines += [f"  {most}: {_line(x)}" for most, x in self.gains.to_dict("index").items()]
        return "\n".join([*lines, *self.cautions()])


def patch_notes(start: Setting, setting: Setting, attrs: Mapping[Hashable, Any]) -> list[str]:
    """A knob that is named after a role or a seat, as witch_points is, goes under that name."""
    notes, owners = [], sorted([*attrs.get("roles", ()), *attrs.get("seats", ())], key=len)
    for knob, (old, new) in changes(start, setting).items():
        words = subject = knob.replace("_", " ").strip()
        for owner in owners:
            name = re.escape(owner.removeprefix("the "))
            if rest := re.fullmatch(f"{name} (.+)|(.+) {name}", words, re.IGNORECASE):
                subject = f"{owner}: {rest[1] or rest[2]}"
        notes.append(f"{capital(subject)} {label(old)} to {label(new)}")
    return notes


def worst_figure(ranking: Ranking, row: pd.DataFrame) -> dict[str, Any]:
    """The measure with least room in its range, or else furthest from its aim, and a verdict."""
    gaps, figures = ranking.gaps(row)[0], row.iloc[0]
    ranges = {name: goal for name, goal in ranking.goals.items() if not goal.nearest}
    within = bool(ranking.within(row)[0])
    counted = ranking.lone if within and ranking.lone.any() else ~ranking.lone
    name = list(ranking.goals)[int(np.argmax(np.where(counted, gaps, -np.inf)))]
    spans = {
        x: [figures.get(f"{x}_{end}", math.nan) for end in ("low", "high")] for x in ranking.goals
    }
    spans = {x: [figures[x]] * 2 if np.isnan(span).any() else span for x, span in spans.items()}
    if not ranges:
        verdict = ""
    elif all(goal.contains(spans[x]) for x, goal in ranges.items()):
        verdict = "meets"
    elif np.isinf(gaps).any() or any(goal.excludes(spans[x]) for x, goal in ranges.items()):
        verdict = "misses"
    else:
        verdict = f"seems to {'meet' if within else 'miss'}"
    low, high = spans[name]
    return {"verdict": verdict, "worst": name, "value": figures[name], "low": low, "high": high}


def _line(row: Mapping[Hashable, Any]) -> str:
    figure = f"{row['worst']} {row['value']:.3g}"
    if "low" in row and row["low"] < row["high"]:
        figure += f" ({intervals.in_words(row['low'], row['high'], '{:.3g}'.format)})"
    return f"{row['patch']}. " + (f"It {row['verdict']}, with " if row["verdict"] else "") + figure
