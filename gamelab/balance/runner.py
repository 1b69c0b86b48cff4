"""Measuring a model at many settings: on workers, or in batches."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from gamelab.balance.model import Model, read_measures
from gamelab.balance.space import Grid, Setting, describe, settings
from gamelab.chance.checks import Array
from gamelab.engine import workers

#: A setting's measures, or the text of the error that it raised.
Row = dict[str, Any] | str


class ShapeError(ValueError):
    """A model marked as batched gave the wrong shape, which is no one setting's fault."""


def measure(model: Model, setting: Setting) -> dict[str, Any]:
    try:
        row = read_measures(model.answer(setting), model.wanted)
    except Exception as error:
        error.add_note(f"The setting was {describe(setting)}.")
        raise
    if any(np.ndim(value) for value in row.values()):
        raise ValueError(f"{model.name} gave a batch of answers at {describe(setting)}; give one.")
    return row


def _attempt(model: Model, setting: Setting) -> Row:
    try:
        return measure(model, setting)
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def singly(
    model: Model, every: Sequence[Setting], places: Sequence[int], jobs: int | None
) -> Iterator[tuple[int, Row]]:
    """The rows at these places, in the order in which they finish."""
    # A lone setting leaves the local cores to the model's own jobs=.
    if not places or not workers.count_workers(jobs) or (len(every) == 1 and not workers.cluster()):
        yield from ((place, _attempt(model, every[place])) for place in places)
        return
    failures, fatal = 0, None
    for at, row in workers.spread(
        partial(_attempt, model), [every[place] for place in places], jobs
    ):
        if isinstance(row, workers.WorkerDied):
            fatal, row = (at, row), f"WorkerDied: {row}"
        failures += isinstance(row, str)
        yield places[at], row
    if fatal and failures == len(every):
        # Running a setting here for its traceback could kill the user's own process.
        raise workers.WorkerDied(
            f"Every setting failed. At {describe(every[fatal[0]])}: {fatal[1]}"
        )


def in_batches(model: Model, every: Sequence[Setting]) -> Iterator[tuple[int, Row]]:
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
        row = _attempt(model, first)
        return [(places[0], row if isinstance(row, str) else {k: float(row[k]) for k in row})]
    arrays = {name: np.array([every[place][name] for place in places]) for name in numeric}
    try:
        columns = _columns(model, first | arrays, (len(places),))
    except ShapeError:
        raise
    except Exception:
        halves = places[: len(places) // 2], places[len(places) // 2 :]
        return [pair for half in halves for pair in _batch(model, every, half, numeric)]
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    return zip(places, (dict(zip(columns, row, strict=True)) for row in rows), strict=True)


def on_grid(model: Model, grid: Grid) -> dict[str, Array]:
    """As `in_batches`, with an axis for each knob, which spares the model repeated work."""
    shape = tuple(map(len, grid.values()))
    arrays = {
        name: np.reshape(values, [-1 if other == name else 1 for other in grid])
        for name, values in grid.items()
        if _varies(values)
    }
    looped = {name: list(range(len(values))) for name, values in grid.items() if name not in arrays}
    columns: dict[str, Array] = {}
    for places in settings(looped):
        setting = {name: grid[name][place] for name, place in places.items()}
        part = tuple(slice(places[n], places[n] + 1) if n in places else slice(None) for n in grid)
        size = tuple(1 if name in places else len(grid[name]) for name in grid)
        for name, values in _columns(model, setting | arrays, size).items():
            columns.setdefault(name, np.full(shape, math.nan))[part] = values
    return {name: column.ravel() for name, column in columns.items()}


def _columns(model: Model, arguments: Setting, shape: tuple[int, ...]) -> dict[str, Array]:
    columns = {}
    for name, values in read_measures(model.answer(arguments), model.wanted).items():
        columns[name] = np.empty(shape)
        try:
            columns[name][...] = values
        except ValueError:
            raise ShapeError(
                f"{model.name} is marked as batched, but its {name!r} has shape "
                f"{np.shape(values)} where the knobs make {shape}."
            ) from None
    return columns
