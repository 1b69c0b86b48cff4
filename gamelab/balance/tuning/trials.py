"""The settings that a search has tried, and the report on the one that it chooses."""

from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from gamelab._warnings import warn
from gamelab.balance.cases import goals_in
from gamelab.balance.goals import Goal, Ranking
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
        defaults = runner.model.defaults
        #: The design as it stands, so far as the model has defaults.
        self.start = {knob: defaults[knob] for knob in space.ranges if knob in defaults}
        #: Its row, or its figures if it is not one of the settings to choose from.
        self.before: int | Setting = {}
        #: The rows that make up the result's table, if not all.
        self.shown: int | None = None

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
        self.ranking = Ranking(self.goals_in(table), table, first=self.first)

    def add(self, settings: list[Setting], rows: pd.DataFrame) -> None:
        self.listed |= dict(enumerate(settings, len(self.found)))
        self.found = pd.concat([self.found, rows], ignore_index=True)

    def attempt(self, settings: list[Setting], scale: float, apart: bool = False) -> pd.DataFrame:
        """Their figures. A small round may lie wholly where the model fails, which is no error."""
        try:
            return (self.runner.apart if apart else self.runner.common)(settings, scale)
        except Exception as error:
            warn(f"{len(settings)} settings failed, left as NaN: {error}")
            return pd.DataFrame(settings).assign(**{PLAYED: 0})

    def rewrite(self, row: int, figures: Mapping[Any, Any]) -> None:
        for name, figure in figures.items():
            if name not in self.space.ranges:
                if name != PLAYED and name in self.found and self.found[name].dtype.kind in "iu":
                    self.found[name] = self.found[name].astype(float)
                self.found.loc[row, name] = figure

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
            _found=found.loc[order[order != row].insert(0, row)],
            _edges=self.space.edges(self.setting(row)),
            _continuous=self.space.continuous,
            inherited=runner.inherited,
            _start=self.start,
            before={str(k): x for k, x in before.items() if k not in self.space.ranges},
            **more,
        )
