"""Measuring a model at many settings: on workers, in batches of arrays, or in replications."""

import copy
import itertools
import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from gamelab._warnings import warn
from gamelab.balance.model import WEAK_BOT, Measures, Model
from gamelab.balance.neighbours import unless_learning
from gamelab.balance.space import Grid, Setting, check_count, describe, settings
from gamelab.balance.sweeps.checkpoint import FileName, journal
from gamelab.chance.checks import Array
from gamelab.engine import (
    Game,
    Sample,
    given_seat_names,
    intervals,
    measures,
    progress,
    replication,
    workers,
)

#: A setting's measures, or the text of the error that it raised.
Row = Measures | str
PLAYED = "games_played"
#: A figure is confirmed on this multiple of the model's games, or by this many repeats of it.
_CONFIRMING_SCALE, _REPEATS = 4, 8
_ROUNDING = 1e-12


class ShapeError(ValueError):
    """A model marked as batched gave the wrong shape, which is no one setting's fault."""


def tabulate(
    model: Model, grid: Grid, jobs: int | None, keep: FileName | None = None, first: int = 0
) -> pd.DataFrame:
    """`measure_all` for every combination of the knobs' values."""
    workers.check_jobs(jobs)
    shape = tuple(map(len, grid.values()))
    check_count(math.prod(shape))
    if model.batched and keep is None:
        with suppress(Exception):  # measure_all finds the settings to blame
            found, places = _on_grid(model, grid), np.indices(shape).reshape(len(shape), -1)
            knobs = {name: column(grid[name])[at] for name, at in zip(grid, places, strict=True)}
            return as_table(knobs, found)
    return measure_all(model, settings(grid), jobs, keep, first)


def measure_all(
    model: Model,
    every: Sequence[Setting],
    jobs: int | None,
    keep: FileName | None = None,
    first: int = 0,
) -> pd.DataFrame:
    """A row for each setting: its knobs, which `attrs["knobs"]` names, and then its measures.

    Settings that fail give one warning, NaN measures, and their errors in a last column, which
    `attrs["error"]` names. If every setting fails, the first one's error is raised. The setting
    at the place `first` is tried before the others.
    """
    workers.check_jobs(jobs)
    rows = _rows(model, every, jobs, keep, first)
    model.finish([row for row in rows if not isinstance(row, str)])
    knobs = {name: column([setting[name] for setting in every]) for name in every[0]}
    table = as_table(knobs, [{} if isinstance(row, str) else row for row in rows])
    table.attrs |= _cast(model, knobs, [row for row in rows if not isinstance(row, str)])
    if errors := {place: row for place, row in enumerate(rows) if isinstance(row, str)}:
        _report(model, every, errors)
        name = "error"
        while name in table:
            name += "_text"
        table[name], table.attrs["error"] = [errors.get(i) for i in range(len(table))], name
    return table


def _cast(model: Model, knobs: Collection[str], rows: Sequence[Measures]) -> dict[str, list[str]]:
    """The names of the `seats` and `roles`, for charts. Rows read from a kept sweep have none."""
    seats = {row.seats for row in rows if row.seats}
    if not seats and isinstance(model.model, Game) and "players" not in knobs:
        seats = {given_seat_names(model.model)}
    roles = {role for row in rows for role in row.roles}
    found = {"seats": list(measures.agreed(seats)), "roles": sorted(roles)}
    return {name: names for name, names in found.items() if names}


def column(values: list[Any]) -> Any:
    return pd.Series(values, dtype=object if any(x is None for x in values) else None).array


def as_table(knobs: Mapping[str, Any], measured: Any) -> pd.DataFrame:
    # A knob may be called "value" or "length"; the measure gives way.
    found = pd.DataFrame(measured).rename(columns={name: f"{name}_result" for name in knobs})
    table = pd.concat([pd.DataFrame(knobs), found], axis=1)
    table.attrs["knobs"] = list(knobs)
    return table


def _rows(
    model: Model, every: Sequence[Setting], jobs: int | None, keep: FileName | None, first: int
) -> list[Row]:
    with ExitStack() as held:
        kept, store = ({}, None) if keep is None else journal(keep, model, every, held)
        rows: dict[int, Row] = dict(kept)
        todo = [place for place in range(len(every)) if place not in rows]
        todo.sort(key=lambda place: place != first)
        # A batch is run whole, since its last digits may depend on what else is in it.
        whole = todo and model.batched
        work = _in_batches(model, every) if whole else _singly(model, every, todo, jobs)
        with progress("Sweeping", "settings", len(todo)) as bar:
            for place, row in work:
                if place not in rows:
                    rows[place] = row
                    if store and not isinstance(row, str):
                        store(place, row)
                    bar.update()
    return [rows[place] for place in range(len(every))]


def _report(model: Model, every: Sequence[Setting], errors: Mapping[int, str]) -> None:
    if len(errors) == len(every):
        # Not every error can travel from a worker, so it is raised afresh, with its traceback.
        _measure(model, every[0])
        raise RuntimeError(f"Every setting failed. At {describe(every[0])}: {errors[0]}")
    lines = [f"  {describe(every[place])}: {errors[place]}" for place in list(errors)[:5]]
    lines += [f"  and {len(errors) - 5:,} more"] * (len(errors) > 5)
    title = f"{model.name} failed at {len(errors):,} of {len(every):,} settings, left as NaN:"
    warn("\n".join([title, *lines]))


def _measure(model: Model, setting: Setting) -> Measures:
    try:
        row = model.measure(setting)
    except Exception as error:
        if setting:
            error.add_note(f"The setting was {describe(setting)}.")
        raise
    if any(np.ndim(value) for value in row.values()):
        raise ValueError(f"{model.name} gave a batch of answers at {describe(setting)}; give one.")
    return row


def _attempt(model: Model, setting: Setting) -> Row:
    try:
        return _measure(model, setting)
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def _singly(
    model: Model, every: Sequence[Setting], places: Sequence[int], jobs: int | None
) -> Iterator[tuple[int, Row]]:
    """The rows at these places, in the order in which they finish."""
    # A lone setting leaves the local cores to the model's own jobs=.
    if not places or not workers.count_workers(jobs) or (len(every) == 1 and not workers.cluster()):
        yield from ((place, _attempt(model, every[place])) for place in places)
        return
    failures, fatal, handed_back = 0, None, []
    work = partial(unless_learning, partial(_attempt, model))
    for at, row in workers.spread(work, [every[x] for x in places], jobs):
        if row is None:
            handed_back.append(places[at])
            continue
        if isinstance(row, workers.WorkerDied):
            fatal, row = (at, row), f"WorkerDied: {row}"
        failures += isinstance(row, str)
        yield places[at], row
    yield from ((place, _attempt(model, every[place])) for place in sorted(handed_back))
    if fatal and failures == len(every):
        # Running a setting here for its traceback could kill the user's own process.
        raise workers.WorkerDied(
            f"Every setting failed. At {describe(every[fatal[0]])}: {fatal[1]}"
        )


def _in_batches(model: Model, every: Sequence[Setting]) -> Iterator[tuple[int, Row]]:
    """One call for all the numeric knobs, repeated for each combination of any others."""
    numeric = [name for name in every[0] if _varies([setting[name] for setting in every])]
    groups: dict[tuple[Any, ...], list[int]] = {}
    for place, setting in enumerate(every):
        key = tuple(_identity(value) for name, value in setting.items() if name not in numeric)
        groups.setdefault(key, []).append(place)
    for places in groups.values():
        yield from _batch(model, every, places, numeric)


def _varies(values: Sequence[Any]) -> bool:
    return all(isinstance(x, Real) for x in values) and any(x != values[0] for x in values)


def _identity(value: Any) -> Any:
    return (type(value), value) if isinstance(value, str | Real) else id(value)


def _batch(
    model: Model, every: Sequence[Setting], places: list[int], numeric: list[str]
) -> Iterable[tuple[int, Row]]:
    """A batch that fails is halved, until the settings to blame stand alone."""
    first = every[places[0]]
    if len(places) == 1:
        if not isinstance(row := _attempt(model, first), str):
            row.update({name: float(value) for name, value in row.items()})
        return [(places[0], row)]
    arrays = {name: np.array([every[place][name] for place in places]) for name in numeric}
    try:
        columns = _columns(model, first | arrays, (len(places),))
    except ShapeError:
        raise
    except Exception:
        halves = places[: len(places) // 2], places[len(places) // 2 :]
        return [pair for half in halves for pair in _batch(model, every, half, numeric)]
    rows = zip(*(values.tolist() for values in columns.values()), strict=True)
    return zip(places, (columns.holding(zip(columns, x, strict=True)) for x in rows), strict=True)


def _on_grid(model: Model, grid: Grid) -> dict[str, Array]:
    """As `_in_batches`, with an axis for each knob, which spares the model repeated work."""
    shape = tuple(map(len, grid.values()))
    arrays = {
        name: np.reshape(values, [-1 if other == name else 1 for other in grid])
        for name, values in grid.items()
        if _varies(values)
    }
    looped = {name: list(range(len(values))) for name, values in grid.items() if name not in arrays}
    size = tuple(1 if name in looped else len(grid[name]) for name in grid)
    choices = settings(looped)
    parts = [_columns(model, {n: grid[n][at[n]] for n in at} | arrays, size) for at in choices]
    model.finish(parts)
    columns: dict[str, Array] = {}
    for at, part in zip(choices, parts, strict=True):
        cells = tuple(slice(at[name], at[name] + 1) if name in at else slice(None) for name in grid)
        for name, values in part.items():
            columns.setdefault(name, np.full(shape, math.nan))[cells] = values
    return {name: values.ravel() for name, values in columns.items()}


def _columns(model: Model, arguments: Setting, shape: tuple[int, ...]) -> Measures:
    columns = model.measure(arguments)
    for name, values in columns.items():
        columns[name] = np.empty(shape)
        try:
            columns[name][...] = values
        except ValueError:
            raise ShapeError(
                f"{model.name} is marked as batched, but its {name!r} has shape "
                f"{np.shape(values)} where the knobs make {shape}."
            ) from None
    return columns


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
            _measure(model, crossed[place])  # for its traceback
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
