"""Measuring a model at many settings: on workers, or in batches of arrays."""

import math
import os
import re
from collections.abc import Collection, Generator, Iterable, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from gamelab._warnings import warn
from gamelab.balance.model import Measures, Model
from gamelab.balance.neighbours import unless_learning
from gamelab.balance.space import Grid, Setting, check_count, describe, settings
from gamelab.balance.sweeps.checkpoint import FileName, journal
from gamelab.chance.checks import Array
from gamelab.engine import (
    Game,
    Progress,
    given_seat_names,
    is_replicating,
    measures,
    sharing,
    workers,
)

#: A setting's measures, or the text of the error that it raised.
Row = Measures | str
Rows = Generator[tuple[int, Row], None, None]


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
    rows = measured_rows(model, every, jobs, keep, first)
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


def _cast(model: Model, knobs: Collection[str], rows: Sequence[Measures]) -> dict[str, Any]:
    """The `seats`, the `roles` and who `played`, for charts. A kept sweep's rows have none."""
    seats = {row.seats for row in rows if row.seats}
    if not seats and isinstance(model.model, Game) and "players" not in knobs:
        seats = {given_seat_names(model.model)}
    roles = {role for row in rows for role in row.roles}
    found: dict[str, Any] = {"seats": list(measures.agreed(seats)), "roles": sorted(roles)}
    # A weak bot's own caution differs from row to row, and has a column.
    methods = (re.sub(r" \(of one, .*\)", "", row.method) for row in rows)
    found["played"] = measures.played_with(methods)
    return {name: names for name, names in found.items() if names}


def column(values: list[Any]) -> Any:
    return pd.Series(values, dtype=object if any(x is None for x in values) else None).array


def as_table(knobs: Mapping[str, Any], measured: Any) -> pd.DataFrame:
    # A knob may be called "value" or "length"; the measure gives way.
    found = pd.DataFrame(measured).rename(columns={name: f"{name}_result" for name in knobs})
    table = pd.concat([pd.DataFrame(knobs), found], axis=1)
    table.attrs["knobs"] = list(knobs)
    return table


def measured_rows(
    model: Model, every: Sequence[Setting], jobs: int | None, keep: FileName | None, first: int
) -> list[Row]:
    """Each setting's measures as the model read them, or the text of its error."""
    with ExitStack() as held:
        kept, store = ({}, None) if keep is None else journal(keep, model, every, held)
        rows: dict[int, Row] = dict(kept)
        todo = [place for place in range(len(every)) if place not in rows]
        todo.sort(key=lambda place: place != first)
        # A batch is run whole, since its last digits may depend on what else is in it.
        whole = todo and model.batched
        work = _in_batches(model, every) if whole else _singly(model, every, todo, jobs)
        with (
            Progress("Sweeping", "settings", len(todo)) as bar,
            sharing.obeying(jobs),
            closing(work),
        ):
            for place, row in work:
                if place not in kept:
                    bar.update(place not in rows)
                    rows[place] = row
                    if store and not isinstance(row, str):
                        store(place, row)
    return [rows[place] for place in range(len(every))]


def _report(model: Model, every: Sequence[Setting], errors: Mapping[int, str]) -> None:
    if len(errors) == len(every):
        # Not every error can travel from a worker, so it is raised afresh, with its traceback.
        measure_one(model, every[0])
        raise RuntimeError(f"Every setting failed. At {describe(every[0])}: {errors[0]}")
    lines = [f"  {describe(every[place])}: {errors[place]}" for place in list(errors)[:5]]
    lines += [f"  and {len(errors) - 5:,} more"] * (len(errors) > 5)
    title = f"{model.name} failed at {len(errors):,} of {len(every):,} settings, left as NaN:"
    warn("\n".join([title, *lines]))


def measure_one(model: Model, setting: Setting) -> Measures:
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
        return measure_one(model, setting)
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def _singly(
    model: Model, every: Sequence[Setting], places: Sequence[int], jobs: int | None
) -> Rows:
    """The rows at these places, in the order in which they finish."""
    # A search that this sweep is inside counts its games, and could not count a helper's.
    if len(places) > 1 and sharing.may_share(jobs) and not is_replicating():
        yield from _shared(model, every, places)
        return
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


def _shared(model: Model, every: Sequence[Setting], places: Sequence[int]) -> Rows:
    """With helpers, if the work proves long. A setting that they hand back is measured here."""
    chosen = [every[place] for place in places]
    # A knob's values may be bots, which can keep notes as the model can.
    objects = {id(x): x for each in chosen for x in each.values() if not isinstance(x, str | Real)}
    watched, handed_back = (model.model, model.using, *objects.values()), {}
    with closing(
        sharing.one_by_one(partial(_span, model, chosen, os.getpid()), len(chosen), watched)
    ) as done:
        for at, row in done:
            handed_back[at] = row is None
            if row is not None:
                yield places[at], row
    yield from (
        (places[at], _attempt(model, chosen[at])) for at in sorted(handed_back) if handed_back[at]
    )


def _span(model: Model, every: Sequence[Setting], caller: int, span: range) -> list[Row | None]:
    if os.getpid() == caller:
        return [_attempt(model, every[at]) for at in span]
    # An error in a helper may be due to the helper.
    rows = (unless_learning(partial(_attempt, model), every[at]) for at in span)
    return [None if isinstance(row, str) else row for row in rows]


def _in_batches(model: Model, every: Sequence[Setting]) -> Rows:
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
