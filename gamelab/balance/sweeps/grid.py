"""`sweep`: a model's answers over a grid of settings."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from gamelab._warnings import warn
from gamelab.balance.model import WEAK_BOT, WEAK_BOTS, Model, Zeros
from gamelab.balance.space import Knobs, Space, read_knobs
from gamelab.balance.sweeps import checkpoint
from gamelab.balance.tabulation import as_table, column, tabulate
from gamelab.chance.checks import suggestion
from gamelab.engine import measures


def sweep(
    model: Any,
    knobs: Knobs,
    *,
    using: Callable[..., Any] | None = None,
    of: str | None = None,
    jobs: int | None = None,
    keep: checkpoint.FileName | None = None,
) -> pd.DataFrame:
    """A tidy table of the model's answer for every combination of the knobs' values.

    After the knobs come the measures: `value` for a number, `mean` and `std` for a `Dist` or the
    chance of each of its named outcomes, `win`, `tie` and `loss` for `Odds`, and a dict's own keys.
    A setting that fails gets NaN, a warning and its message in an `error` column.

    Args:
        model: A function that takes the knobs as keywords, or a `Game`.
        knobs: Each knob's values; a `between` gets 41 even steps. For a `Game`, a list of names
            takes their own ranges.
        using: How a `Game` is played: `solve`, `best_play`, `evaluate`, `simulate` or any function
            of a game.
        of: Keep only this measure.
        jobs: The number of worker processes, or -1 for every core. Left out, long work spreads
            over the cores.
        keep: A file for finished rows, from which the same sweep resumes.

    >>> import gamelab as gl
    >>> sweep(lambda dice: dice @ gl.d(6), {"dice": [1, 2]}, of="mean")
       dice  mean
    0     1   3.5
    1     2   7.0
    """
    grid = Space(read_knobs(knobs, model)).grid()
    table = tabulate(checked := Model(model, grid, using, [of]), grid, jobs, keep)
    if games := [row.games for row in checked.sampled if not row.counted or of == "std"]:
        warn(
            f"These figures rest on a sample of {min(games):,} games, so they are not exact. Only "
            "the mean or the chances of a sample's own Dist come with an interval."
        )
    if WEAK_BOT in table:
        warn(f"{WEAK_BOTS} The column {WEAK_BOT!r} marks those settings; raise effort=.")
    if of is None:
        return table
    name = pick(table, of)
    kept = name, f"{name}_low", f"{name}_high", WEAK_BOT, table.attrs.get("error")
    return table[[*grid, *(x for x in kept if x in table)]]


def read_sweep(path: checkpoint.FileName) -> pd.DataFrame:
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
        knobs = {"row": column(places)}
    else:
        knobs = {name: column([kept.settings[at].get(name) for at in places]) for name in names}
    # A tally is in a row that lacks nothing only if it was asked for.
    whole = {name for row in rows if not row.absent for name in row}
    Zeros(whole - {f"{name}_{end}" for name in whole for end in ("low", "high")}).fill(rows)
    table = as_table(knobs, rows).set_axis(places)
    table.attrs["settings"] = kept.header.get("settings", 0)
    return table


def failed(table: pd.DataFrame) -> pd.DataFrame:
    """The rows whose settings raised an error."""
    name = table.attrs.get("error")
    return table[table[name].notna()] if name in table else table.iloc[:0]


def measure_names(table: pd.DataFrame) -> list[str]:
    others = [*table.attrs.get("knobs", []), table.attrs.get("error"), WEAK_BOT]
    return [name for name in table.columns if name not in others]


def pick(table: pd.DataFrame, of: str | None, skip: str | None = None) -> str:
    """The measure that `of` names, or else the usual one. The column `skip` is no measure."""
    names = [name for name in measure_names(table) if name != skip]
    alone = set(names[1:]) <= {f"{names[0]}_low", f"{names[0]}_high"}
    alone |= names[0] == "win_0" and "share_0" in names and "win_1" not in names  # one seat
    if of is None and (alone or names[0] in ("mean", "win") or measures.leads_with_score(names)):
        return str(names[0])
    if of is None:
        raise ValueError(f"Say which measure you mean with of=. {suggestion('', names)}")
    for name in (of, f"{of}_result"):
        if name in names:
            return name
    raise ValueError(
        f"of={of!r} is not one of the model's measures at any setting tried. "
        f"{suggestion(of, [x for x in names if not str(x).endswith(('_low', '_high'))])}"
    )
