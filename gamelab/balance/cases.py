"""The cases at which goals must hold: each player count, say, or each variant."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from gamelab.balance.goals import Goal
from gamelab.balance.model import EDGE, Model, side_of
from gamelab.balance.runner import PLAYED, in_case
from gamelab.balance.space import Between, Grid, Setting, changes, describe, read_knobs, settings
from gamelab.balance.sweeps.grid import pick
from gamelab.engine import Game, knobs_of, measures

MAX_CASES = 200


@dataclass(frozen=True)
class Across:
    """Every combination of the `knobs`' values, with each of the named `variants`."""

    knobs: Grid = field(default_factory=dict)
    variants: dict[str, Setting] = field(default_factory=dict)

    @classmethod
    def read(cls, given: Any, model: Any, option: str = "across") -> "Across":
        """From knobs and their values, from what `gl.variants` returns, or from both in one."""
        if given is None:
            return cls()
        if not isinstance(given, Mapping) or not given:
            raise TypeError(
                f'{option} must map knobs to values, as in {{"players": [3, 4]}}, or be what '
                f"gl.variants returns, not {given!r:.60}."
            )
        games = {str(name): x for name, x in given.items() if isinstance(x, Game)}
        knobs: Any = {name: x for name, x in given.items() if not isinstance(x, Game)}
        # A pair is two values here, since a range would have no meaning.
        knobs = {name: list(x) if type(x) is tuple else x for name, x in knobs.items()}
        grid: Any = read_knobs(knobs) if knobs else {}
        for name, values in grid.items():
            if isinstance(values, Between):
                raise ValueError(f"{option} needs a list of values for {name!r}, not a between.")
        return cls(grid, {name: _changes(name, game, model) for name, game in games.items()})

    def __post_init__(self) -> None:
        if self.count > MAX_CASES:
            raise ValueError(f"{self.count:,} cases are past the limit of {MAX_CASES}. Try fewer.")
        for name, variant in self.variants.items():
            if both := [knob for knob in variant if knob in self.knobs]:
                raise ValueError(f"{both[0]!r} is both in across and set by the variant {name!r}.")

    @property
    def count(self) -> int:
        return math.prod(map(len, self.knobs.values())) * max(len(self.variants), 1)

    @property
    def names(self) -> list[str]:
        """The knobs that some case sets."""
        return list(dict.fromkeys([*self.knobs, *(x for v in self.variants.values() for x in v)]))

    def check_apart(self, others: Collection[str], role: str, option: str = "across") -> None:
        for knob in filter(others.__contains__, self.names):
            by = next(
                (f"set by the variant {n!r} " for n, v in self.variants.items() if knob in v), ""
            )
            raise ValueError(f"The knob {knob!r} is both {role} and {by}in {option}. Choose one.")

    @property
    def labels(self) -> list[str]:
        """That of each case. With nothing to vary, there is one, labelled ""."""
        names = self.variants or [""]
        return [
            ", ".join(filter(None, [describe(x), y])) for x in settings(self.knobs) for y in names
        ]

    def cases(self, model: Model) -> dict[str, Setting]:
        """Each case's knobs, by its label."""
        usual = {knob: model.defaults[knob] for knob in self.names if knob not in self.knobs}
        variants = list(self.variants.values()) or [{}]
        every = (setting | usual | x for setting in settings(self.knobs) for x in variants)
        found = dict(zip(self.labels, every, strict=True))
        if len(found) < self.count:
            raise ValueError(f"across has values that read alike: {self.knobs!r:.80}.")
        return found


def _changes(name: str, variant: Game, model: Any) -> Setting:
    if type(variant) is not type(model):
        raise TypeError(
            f"The variant {name!r} is a {type(variant).__name__}, so the model must be one too."
        )
    old, new = ({x: getattr(game, x) for x in knobs_of(game)} for game in (model, variant))
    return {knob: value for knob, (_, value) in changes(old, new).items()}


def for_case(asked: Mapping[Any, Goal], label: str, labels: Collection[str]) -> dict[Any, Goal]:
    """The goals for every case, and over them this one's own, asked as "win_0 (level=2)"."""
    general, own = {}, {}
    for name, goal in asked.items():
        # A label has quotes round text, which nobody should need to type.
        measure, _, said = str(name).partition(" (")
        case = next((x for x in labels if x and _unquoted(said) == _unquoted(f"{x})")), None)
        if case is None:
            general[name] = goal
        elif case == label:
            own[measure] = goal
    return general | own


def _unquoted(text: str) -> str:
    return text.replace("'", "").replace('"', "")


def measures_asked(asked: Mapping[Any, Goal], labels: Collection[str]) -> list[Any]:
    return list({name: None for label in labels for name in for_case(asked, label, labels)})


def goals_in(
    table: pd.DataFrame, asked: Mapping[Any, Goal], labels: Collection[str]
) -> dict[tuple[str, str], Goal]:
    """The goal of each measure in each case, with "edge" spelt out for every role or seat.

    A target for one seat or role does not apply in the cases that lack it.
    """
    found: dict[tuple[str, str], Goal] = {}
    lacking: dict[Any, list[ValueError]] = {name: [] for name in measures_asked(asked, labels)}
    by_case = {label: for_case(asked, label, labels) for label in labels}
    for label, goals in by_case.items():
        suffix = in_case("", label)
        own = table[[name for name in table if suffix in str(name)]]
        own = own.set_axis([str(name).replace(suffix, "") for name in own], axis=1)
        for name, goal in goals.items():
            try:
                names = _edges(own, goal) if name == EDGE and EDGE not in own else []
                # A role's own target comes before the one for all.
                names = [x for x in names if x not in goals] if names else [pick(own, name, PLAYED)]
            except ValueError as error:
                words = str(error).replace(f"of={name!r}", f"The target {name!r}")
                lacking[name].append(ValueError(f"With {label}: {words}" if label else words))
                continue
            found |= {(x, label): goal for x in names}
    for name, errors in lacking.items():
        nowhere = len(errors) == sum(name in goals for goals in by_case.values())
        if errors and (nowhere or not side_of(name or "")):
            raise errors[0]
    return found


def _edges(table: pd.DataFrame, goal: Goal) -> list[str]:
    if goal.extreme:
        raise ValueError(
            'Edges add up to nothing, so "edge" takes a range or 0, not "max" or "min".'
        )
    edges = [x for x in map(str, table) if x.startswith("edge_") and not _is_end(x, table)]
    return [name for name in edges if table[name].notna().any()] or edges


def percentages(goals: Mapping[tuple[str, str], Goal], table: pd.DataFrame) -> str:
    """A complaint if a goal for a result's chance or edge seems to be typed as a percentage."""
    sides = [*table.attrs.get("seats", ()), *table.attrs.get("roles", ())]
    for (name, label), goal in goals.items():
        side, sizes = side_of(name) or "", {abs(goal.low), abs(goal.high)} - {math.inf}
        # A tally may have a name such as "edge_hits", and be any number.
        by_side = (side.isdigit() or side in sides) and not name.startswith("score_")
        fraction = (by_side or measures.is_chance(name)) and in_case("unfinished", label) in table
        if fraction and any(size > 1 or (size == 1 and name.startswith(EDGE)) for size in sizes):
            return f"The target for {name} is a fraction: write 2% as 0.02, not as 2."
    return ""


def _is_end(name: str, table: pd.DataFrame) -> bool:
    stem, _, end = name.rpartition("_")
    return end in ("low", "high") and stem in table
