"""The settings that a search has tried, and the report on the one that it chooses."""

import warnings
from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from gamelab._warnings import warn
from gamelab.balance.cases import for_case, goals_in, percentages
from gamelab.balance.goals import Goal, Ranking
from gamelab.balance.model import EDGE
from gamelab.balance.runner import PLAYED, Runner, in_case
from gamelab.balance.space import Grid, Setting, Space
from gamelab.balance.tuning.result import Tuning

T = TypeVar("T", bound=Tuning)


class Trials:
    """`found` has a row for each setting: first those of any grid, then those in `listed`."""

    def __init__(
        self, runner: Runner, space: Space, asked: Mapping[str | None, Goal], *, first: bool
    ) -> None:
        self.runner, self.space, self.asked, self.first = runner, space, asked, first
        self.grid: Grid = {}
        self.listed: dict[int, Setting] = {}
        fixed = {knob: space.value(knob, 0) for knob in space.ranges if knob not in space.free}
        defaults = runner.model.defaults | fixed
        #: The design as it stands, so far as the model has defaults, with any knob that is fixed.
        self.start = {knob: defaults[knob] for knob in space.ranges if knob in defaults}
        #: Its row, or its figures if it is not one of the settings to choose from.
        self.before: int | Setting = {}
        #: The rows that make up the result's table, if not all.
        self.shown: int | None = None
        self._failing = False

    def setting(self, row: int) -> Setting:
        if row in self.listed:
            return dict(self.listed[row])
        places = np.unravel_index(row, tuple(map(len, self.grid.values())))
        return {name: self.grid[name][at] for name, at in zip(self.grid, places, strict=True)}

    def goals_in(self, table: pd.DataFrame) -> dict[str, Goal]:
        #: Each goal by its measure and its case.
        self.goals = goals_in(table, self.asked, self.runner.cases)
        return {in_case(*key): goal for key, goal in self.goals.items()}

    def begin(self, table: pd.DataFrame) -> None:
        self.found, self.attrs = table, dict(table.attrs)
        self._failing |= "error" in table.attrs
        self.ranking = Ranking(self.goals_in(table), table, first=self.first)
        if complaint := percentages(self.goals, table):
            if f"for {EDGE}_" in complaint:  # the others were accepted in a release
                raise ValueError(complaint)
            warn(complaint)
        for label in self.runner.cases:
            if EDGE not in for_case(self.asked, label, self.runner.cases):
                continue
            edges = [in_case(*x) for x in self.goals if x[1] == label and x[0].startswith("edge_")]
            absent = table[edges].isna()
            if lacking := [x for x in edges if (absent[x] & ~absent.all(axis=1)).any()]:
                raise ValueError(
                    f'The target "edge" needs the same roles or seats at every setting, but some '
                    f"have no {lacking[0]}. Put the knob that decides that in across= instead."
                )

    def add(self, settings: list[Setting], rows: pd.DataFrame) -> None:
        self.listed |= dict(enumerate(settings, len(self.found)))
        self.found = pd.concat([self.found, rows], ignore_index=True)

    def attempt(self, settings: list[Setting], scale: float, apart: bool = False) -> pd.DataFrame:
        """Their figures. A small round may lie wholly where the model fails, which is no error."""
        with warnings.catch_warnings():
            if self._failing:  # once is enough, since the verdict counts them all
                warnings.filterwarnings("ignore", ".*settings?, left as NaN")
            try:
                table = (self.runner.apart if apart else self.runner.common)(settings, scale)
            except Exception as error:
                count = len(settings)
                warn(
                    f"The model failed at {count} setting{'s' * (count > 1)}, left as NaN: {error}"
                )
                table = pd.DataFrame(settings).assign(**{PLAYED: 0})
                table.attrs["error"] = None
        self._failing |= "error" in table.attrs
        return table

    def rewrite(self, row: int, figures: Mapping[Any, Any]) -> None:
        new = {name: x for name, x in figures.items() if name not in self.space.ranges}
        found = self.found.reindex(columns=list(dict.fromkeys([*self.found, *new])))
        whole = [name for name in new if name != PLAYED and found[name].dtype.kind in "iu"]
        text = [name for name, figure in new.items() if isinstance(figure, str)]
        found = found.astype(dict.fromkeys(whole, float) | dict.fromkeys(text, object))
        for name, figure in new.items():
            found.loc[row, name] = figure
        self.found = found.copy()  # in one piece, since pandas warns of a table in many

    def report(self, row: int, complete: bool, kind: type[T], **more: Any) -> T:
        found, ranking, runner = self.found, self.ranking, self.runner
        if not runner.games:
            del found[PLAYED]
        runner.model.zeros.fill_earlier(found)
        found.attrs, figures, order = self.attrs, found.iloc[row].to_dict(), ranking.order(found)
        sampled = ranking.goals if runner.games and figures[PLAYED] > 0 else ()
        before = self.before if isinstance(self.before, dict) else found.loc[self.before].to_dict()
        return kind(
            best=self.setting(row),
            values={name: float(figures[name]) for name in ranking.goals},
            intervals={x: (figures[f"{x}_low"], figures[f"{x}_high"]) for x in sampled},
            met=ranking.meets(found, row),
            complete=complete,
            games=runner.games,
            table=found.iloc[: self.shown].copy(),
            ranking=ranking,
            _found=found.loc[np.append(row, order[order != row])],
            _edges=self.space.edges(self.setting(row)),
            _continuous=self.space.continuous,
            inherited=runner.inherited,
            _start=self.start,
            before={str(k): x for k, x in before.items() if k not in self.space.ranges},
            **more,
        )
