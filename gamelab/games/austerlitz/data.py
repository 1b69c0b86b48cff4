"""The Command Change Table, the Command Breakdown Chart, the map and the armies, from files."""

import os
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from gamelab.chance import Dist, ResultsTable, checks
from gamelab.gamedata import Folder, blaming, bundled, one_of, paths, read_toml, table
from gamelab.maps import Map, read_map

from .state import ARMS, Division

SIDES = ("French", "Allied")
SECTORS = ("left", "centre", "right")
PERSONALITIES = ("aggressive", "normal", "cautious")
TERRAINS = ("clear", "heights", "buildings", "walls")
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


class Scenario(NamedTuple):
    """What a data folder holds. `homes` has the area that each side retreats to."""

    charts: Charts
    map: Map
    divisions: tuple[Division, ...]
    points: dict[str, int]
    homes: tuple[str, ...]
    pratzen: tuple[str, ...]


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


def read_scenario(folder: Folder) -> Scenario:
    return _bundled_scenario() if folder is None else _scenario(folder)


def _scenario(folder: Folder) -> Scenario:
    tables, field, armies = paths("austerlitz", folder, "tables.toml", "map.toml", "armies.toml")
    charts, chart, content = read_charts(tables), read_map(field), read_toml(armies)
    with blaming(field):
        _check_map(chart)
    with blaming(armies):
        table("the file", content, ["ratings", "assumed"])
        keys = ["pratzen", "points", "home", *SIDES]
        assumed = table("[assumed]", content.get("assumed"), keys)
        points = table("[assumed.points]", assumed.get("points"), chart.areas)
        homes = table("[assumed.home]", assumed.get("home"), SIDES)
        return Scenario(
            charts,
            chart,
            _divisions(assumed, table("[ratings]", content.get("ratings", {})), chart),
            {area: checks.one_whole(f"points.{area}", x, 0, 1000) for area, x in points.items()},
            tuple(one_of(f"home.{side}", homes.get(side), chart.areas) for side in SIDES),
            _names(assumed, "pratzen", chart.areas),
        )


@cache
def _bundled_scenario() -> Scenario:
    return _scenario(None)


def _check_map(chart: Map) -> None:
    _, *cut_off = chart.groups(chart.areas)
    if cut_off:
        raise ValueError(f"nobody can march to {cut_off[0][0]!r}. Give it a border.")
    for area in chart.areas:
        one_of(f"the terrain of {area}", chart[area].terrain, TERRAINS)


def _divisions(assumed: Any, ratings: dict[str, Any], chart: Map) -> tuple[Division, ...]:
    found: list[Division] = []
    for seat, side in enumerate(SIDES):
        army = table(f"[assumed.{side}]", assumed.get(side))
        if not army:
            raise ValueError(f"[assumed.{side}] is empty. Give that army a division.")
        parents = [name for name, line in army.items() if "at" in table(name, line)]
        found += [_division(name, seat, x, ratings, chart, parents) for name, x in army.items()]
    table("[ratings]", ratings, [each.name for each in found])
    named: dict[str, Division] = {}
    stood: dict[str | None, Division] = {}
    for each in found:
        if named.setdefault(each.name, each) is not each:
            raise ValueError(f"both armies have a {each.name!r}. Rename one.")
        if each.at and (other := stood.setdefault(each.at, each)).seat != each.seat:
            raise ValueError(f"{other.name} and {each.name} are enemies at {each.at!r}. Move one.")
    for each in found:
        if each.parent and each.steps >= named[each.parent].steps:
            raise ValueError(
                f"{each.name}.steps is {each.steps}, which would leave {each.parent} none. "
                "Make the detachment smaller than its parent."
            )
    return tuple(found)


def _division(
    name: str, seat: int, line: Any, ratings: dict[str, Any], chart: Map, parents: list[str]
) -> Division:
    table(name, line, Division._fields[2:])
    if ("at" in line) == ("parent" in line):
        raise ValueError(f"{name} needs `at` or else, as a detachment, `parent`.")
    if "parent" in line and (line.get("chit") or "goal" in line):
        raise ValueError(f"{name} is a detachment, so it starts with no `chit` or `goal`.")
    if ("rating" in line) == (name in ratings):
        raise ValueError(f"{name} needs one rating: in his own line, or else under [ratings].")
    if not isinstance(line.get("chit", False), bool):
        raise ValueError(f"{name}.chit must be true or false, not {line['chit']!r:.60}.")
    words = {"at": chart.areas, "goal": chart.areas, "parent": parents}
    for key, known in (words | {"arm": ARMS, "personality": PERSONALITIES}).items():
        if key in line:
            one_of(f"{name}.{key}", line[key], known)
    steps = checks.one_whole(f"{name}.steps", line.get("steps"), 1, 20)
    rating = checks.one_whole(f"{name}.rating", line.get("rating", ratings.get(name)), 0, 10)
    return Division(name, seat, **{"at": None} | line | {"steps": steps, "rating": rating})
