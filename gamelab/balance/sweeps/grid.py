"""`sweep`: a model's answers over a grid of settings."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext, suppress
from typing import TYPE_CHECKING, Any

import numpy as np

from gamelab._warnings import warn
from gamelab.balance import runner
from gamelab.balance.model import Absent, Model, Zeros
from gamelab.balance.space import (
    Between,
    Grid,
    Knobs,
    Setting,
    check_count,
    describe,
    read_knobs,
    settings,
)
from gamelab.balance.sweeps import checkpoint
from gamelab.balance.sweeps.checkpoint import FileName, journal
from gamelab.chance.checks import suggestion
from gamelab.engine import progress, workers

if TYPE_CHECKING:
    import pandas as pd

POINTS_BETWEEN = 41


def sweep(
    model: Any,
    knobs: Knobs,
    *,
    using: Callable[..., Any] | None = None,
    of: str | None = None,
    jobs: int | None = None,
    keep: FileName | None = None,
) -> "pd.DataFrame":
    """A tidy table of the model's answer for every combination of the knobs' values.

    After the knobs come the measures: `value` for a number, `mean` and `std` for a `Dist`,
    `win`, `tie` and `loss` for `Odds`, and a dict's own keys. `of` keeps only one of them.
    A `Dist` of named outcomes gives the chance of each, which is 0 where it cannot happen.
    A `Game` needs `using`, such as `solve`; its knobs may be named in a list, for their own ranges.
    A `between` range is tried at 41 even steps. `jobs` is the number of joblib workers, or -1
    for every core. `keep` names a file for finished rows, from which the same sweep resumes.
    A setting that fails gets NaN, a warning and its message in an `error` column.

    >>> import gamelab as gl
    >>> sweep(lambda dice: dice @ gl.d(6), {"dice": [1, 2]}, of="mean")
       dice  mean
    0     1   3.5
    1     2   7.0
    """
    grid = as_grid(read_knobs(knobs, model))
    table = tabulate(Model(model, grid, using, [of]), grid, jobs, keep=keep)
    if of is None:
        return table
    name = pick(table, of)
    kept = name, f"{name}_low", f"{name}_high", table.attrs.get("error")
    return table[[*grid, *(x for x in kept if x in table)]]


def read_sweep(path: FileName) -> "pd.DataFrame":
    """The finished rows of a sweep's `keep` file, with no need of its model.

    Rows are labelled by their place in the whole table, whose length is `attrs["settings"]`.
    A knob's value that is not a number, text or a tuple of those comes back as a label.
    The file is only read, so the sweep may still be running.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     file = pathlib.Path(folder, "squares.jsonl")
    ...     table = sweep(lambda n: n * n, {"n": [2, 3]}, keep=file)
    ...     read_sweep(file)
       n  value
    0  2      4
    1  3      9
    """
    kept = checkpoint.read(path)
    places, names = sorted(kept.rows), kept.header.get("knobs", [])
    rows = [kept.rows[place] for place in places]
    if kept.damaged:
        lines = ", ".join(map(str, kept.damaged[:5])) + " and others" * (len(kept.damaged) > 5)
        warn(f"{path} is damaged at line {lines}. The table has only the rows that are whole.")
    if kept.header.get("format") == 1:
        warn(
            f"{path} is from an older gamelab, which did not store the values of "
            f"{', '.join(map(str, names))}. The column 'row' is each row's place in the sweep, "
            "where the last knob changes fastest. Run the sweep again with keep= to add the values."
        )
        knobs = {"row": _column(places)}
    else:
        knobs = {name: _column([kept.settings[at].get(name) for at in places]) for name in names}
    # A tally is in a row that lacks nothing only if it was asked for.
    whole = {name for row in rows if row.keys().isdisjoint(Absent) for name in row}
    Zeros(whole - {f"{name}_{end}" for name in whole for end in ("low", "high")}).fill(rows)
    table = _table(knobs, rows).set_axis(places)
    table.attrs["settings"] = kept.header.get("settings", 0)
    return table


def as_grid(knobs: Mapping[str, list[Any] | Between]) -> Grid:
    return {
        name: values.points(POINTS_BETWEEN) if isinstance(values, Between) else values
        for name, values in knobs.items()
    }


def tabulate(
    model: Model, grid: Grid, jobs: int | None, *, keep: FileName | None = None
) -> "pd.DataFrame":
    """`measure_all` for every combination of the knobs' values."""
    workers.check_jobs(jobs)
    shape = tuple(map(len, grid.values()))
    check_count(math.prod(shape))
    found = None
    if model.batched and keep is None:
        # After a failure, measure_all finds the settings to blame.
        with suppress(Exception):
            found = runner.on_grid(model, grid)
    if found is None:
        return measure_all(model, settings(grid), jobs, keep=keep)
    model.zeros.fill_columns(found)
    places = np.indices(shape).reshape(len(shape), -1)
    knobs = {name: _column(grid[name])[at] for name, at in zip(grid, places, strict=True)}
    return _table(knobs, found)


def measure_all(
    model: Model, settings: Sequence[Setting], jobs: int | None, *, keep: FileName | None = None
) -> "pd.DataFrame":
    """A row for each setting: its knobs, which `attrs["knobs"]` names, and then its measures.

    Settings that fail give one warning, NaN measures, and their errors in a last column, which
    `attrs["error"]` names; see `failed`. If every setting fails, the first one's error is raised.
    """
    workers.check_jobs(jobs)
    if not settings or any(setting.keys() != settings[0].keys() for setting in settings):
        raise ValueError("settings must be a list of one or more dicts that name the same knobs.")
    ordered = _rows(model, settings, jobs, keep)
    model.fill_tallies([row for row in ordered if not isinstance(row, str)])
    errors = {place: row for place, row in enumerate(ordered) if isinstance(row, str)}
    if errors:
        _report(model, settings, errors)
    knobs = {name: _column([setting[name] for setting in settings]) for name in settings[0]}
    table = _table(knobs, [{} if isinstance(row, str) else row for row in ordered])
    if errors:
        name = "error"
        while name in table:
            name += "_text"
        table[name], table.attrs["error"] = [errors.get(i) for i in range(len(table))], name
    return table


def _rows(
    model: Model, every: Sequence[Setting], jobs: int | None, keep: FileName | None
) -> list[runner.Row]:
    with nullcontext() if keep is None else journal(keep, model, every) as kept:
        rows: dict[int, runner.Row] = dict(kept.rows) if kept else {}
        todo = [place for place in range(len(every)) if place not in rows]
        if todo and model.batched:
            # The whole batch again, since its last digits may depend on what else is in it.
            work = runner.in_batches(model, every)
        else:
            work = runner.singly(model, every, todo, jobs)
        with progress("Sweeping", "settings", len(todo)) as bar:
            for place, row in work:
                if place not in rows:
                    rows[place] = row
                    if kept and not isinstance(row, str):
                        kept.add(place, row)
                    bar.update()
    return [rows[place] for place in range(len(every))]


def _report(model: Model, every: Sequence[Setting], errors: Mapping[int, str]) -> None:
    if len(errors) == len(every):
        # Not every error can travel from a worker, so it is raised afresh, with its traceback.
        runner.measure(model, every[0])
        raise RuntimeError(f"Every setting failed. At {describe(every[0])}: {errors[0]}")
    lines = [f"  {describe(every[place])}: {errors[place]}" for place in list(errors)[:5]]
    lines += [f"  and {len(errors) - 5:,} more"] * (len(errors) > 5)
    title = f"{model.name} failed at {len(errors):,} of {len(every):,} settings, left as NaN:"
    warn("\n".join([title, *lines]))


def _column(values: list[Any]) -> Any:
    import pandas as pd

    return pd.Series(values, dtype=object if any(x is None for x in values) else None).array


def _table(knobs: Mapping[str, Any], measured: Any) -> "pd.DataFrame":
    import pandas as pd

    # A knob may be called "value" or "length"; the measure gives way.
    found = pd.DataFrame(measured).rename(columns={name: f"{name}_result" for name in knobs})
    table = pd.concat([pd.DataFrame(knobs), found], axis=1)
    table.attrs["knobs"] = list(knobs)
    return table


def failed(table: "pd.DataFrame") -> "pd.DataFrame":
    """The rows whose settings raised an error."""
    name = table.attrs.get("error")
    return table[table[name].notna()] if name in table else table.iloc[:0]


def measure_names(table: "pd.DataFrame") -> list[str]:
    others = [*table.attrs.get("knobs", []), table.attrs.get("error")]
    return [name for name in table.columns if name not in others]


def pick(table: "pd.DataFrame", of: str | None) -> str:
    """The measure that `of` names; without `of`, the first, which is the usual one."""
    names = measure_names(table)
    if of is None and (len(names) == 1 or names[0] in ("mean", "win")):
        return str(names[0])
    if of is None:
        raise ValueError(f"Say which measure you mean with of=. {suggestion('', names)}")
    for name in (of, f"{of}_result"):
        if name in names:
            return name
    raise ValueError(
        f"of={of!r} is not one of the model's measures at any setting tried. "
        f"{suggestion(of, names)}"
    )
