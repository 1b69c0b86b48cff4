"""The Command Change Table, the Command Breakdown Chart and the order of battle, from a file."""

import os
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from gamelab.chance import Dist, ResultsTable
from gamelab.gamedata import blaming, bundled, one_of, read_toml, table

SIDES = ("French", "Allied")
SECTORS = ("left", "centre", "right")
PERSONALITIES = ("aggressive", "normal", "cautious")
BREAKDOWNS = ("limited", "frozen", "retreat", "charge", "enemy")


class Tables(NamedTuple):
    change: dict[str, Dist]
    breakdown: dict[str, Dist]
    personalities: tuple[str, ...]
    deployment: tuple[str, ...]


class Charts(NamedTuple):
    """What the file holds. Each table is rolled with a d10."""

    change: ResultsTable
    breakdown: ResultsTable
    personalities: tuple[str, ...]
    deployment: tuple[str, ...]


def read_tables(path: str | os.PathLike[str] | None = None) -> Tables:
    """The assumed tables that ship with gamelab, or your edited copy of that file.

    `change` has a `Dist` of chits for each side, and `breakdown` one for each personality.

    >>> read_tables().change["Allied"].p(0), read_tables().breakdown["aggressive"].p("charge")
    (0.4, 0.3)
    """
    *charts, personalities, deployment = read_charts(path)
    change, breakdown = ({name: x.odds(name) for name in x.columns} for x in charts)
    return Tables(change, breakdown, personalities, deployment)


def read_charts(path: str | os.PathLike[str] | None = None) -> Charts:
    if path is None:
        return _bundled()
    content = read_toml(path)
    with blaming(path):
        table("the file", content, ["assumed"])
        assumed = table("[assumed]", content.get("assumed"), Tables._fields)
        return Charts(
            _chart(assumed, "change", SIDES, range(3), "Command Change Table"),
            _chart(assumed, "breakdown", PERSONALITIES, BREAKDOWNS, "Command Breakdown Chart"),
            _names(assumed, "personalities", PERSONALITIES),
            _names(assumed, "deployment", SECTORS),
        )


@cache
def _bundled() -> Charts:
    return read_charts(bundled("data") / "austerlitz" / "tables.toml")


def _chart(
    assumed: Any, name: str, rows: Sequence[str], results: Sequence[Any], title: str
) -> ResultsTable:
    found = table(f"[assumed.{name}]", assumed.get(name), rows)
    for row in rows:
        faces: Any = found.get(row)
        counts = isinstance(faces, list) and all(type(n) is int and n >= 0 for n in faces)
        if not counts or len(faces) != len(results) or sum(faces) != 10:
            raise ValueError(
                f"{name}.{row} must be {len(results)} whole numbers that add up to 10, one for "
                f"each of {tuple(results)}, not {faces!r:.60}."
            )
    columns = {row: np.repeat(results, found[row]) for row in rows}
    return ResultsTable(
        columns, "d10", title=title, notes=["Assumed: the article prints no table."]
    )


def _names(assumed: Any, name: str, known: Sequence[str]) -> tuple[str, ...]:
    if not isinstance(found := assumed.get(name), list) or not found:
        raise ValueError(f"{name} must be a list from {known}, not {found!r:.80}.")
    return tuple(one_of(name, each, known) for each in found)
