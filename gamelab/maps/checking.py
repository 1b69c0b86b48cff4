"""Turning a designer's description of a map into areas and links, and naming what is wrong."""

import difflib
import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from gamelab.chance.checks import one_of, suggestion

MAX_AREAS = 2000
BORDER, STRAIT, COAST, SEA = LINKS = ("border", "strait", "coast", "sea")
_AREA_KEYS = ("terrain", "at", "borders", "straits", "seas", "port")
_SEA_KEYS = ("at", "borders")


class Area(NamedTuple):
    """One area or sea. `extra` holds the keys that only the designer's own game understands."""

    name: str
    terrain: str
    at: tuple[float, float] | None
    sea: bool
    port: bool
    extra: tuple[tuple[str, Any], ...]

    def get(self, key: str, default: Any = None) -> Any:
        """The value of one of the extra keys."""
        return next((value for name, value in self.extra if name == key), default)

    def __getitem__(self, key: Any) -> Any:
        """An area is a table in its file, so it can be read as one."""
        if not isinstance(key, str):
            return tuple.__getitem__(self, key)
        found = dict(self.extra) | self._asdict()
        return found[one_of(f"a key of {self.name}", key, found)]


def read_areas(areas: Any, seas: Any) -> tuple[list[Area], dict[tuple[str, str], str]]:
    """The areas, then the seas; and the kind of link between each pair that touch."""
    for word, table in (("areas", areas), ("seas", seas)):
        if not isinstance(table, Mapping):
            raise ValueError(f"{word} must map each name to its details, not {table!r:.60}.")
    if not 1 <= len(areas) <= MAX_AREAS - len(seas):
        raise ValueError(
            f"A map has from 1 to {MAX_AREAS:,} areas, not {len(areas) + len(seas):,}."
        )
    found = [
        _area(name, keys, sea=table is seas)
        for table in (areas, seas)
        for name, keys in table.items()
    ]
    _check_distinct(found)
    links: dict[tuple[str, str], str] = {}
    for name, keys in areas.items():
        _link(links, name, keys, "borders", BORDER, areas)
        _link(links, name, keys, "straits", STRAIT, areas)
        _link(links, name, keys, "seas", COAST, seas)
        if keys.get("port") and not keys.get("seas"):
            raise ValueError(f"{name!r} is a port, but lists no seas.")
    for name, keys in seas.items():
        _link(links, name, keys, "borders", SEA, seas)
    return found, links


def _area(name: Any, keys: Any, sea: bool) -> Area:
    if not isinstance(name, str) or not name.strip() or not isinstance(keys, Mapping):
        raise ValueError(
            f"An area needs a name and a table of details: got {name!r}, {keys!r:.60}."
        )
    known = _SEA_KEYS if sea else _AREA_KEYS
    extra = {key: value for key, value in keys.items() if key not in known}
    for key in extra:
        if close := difflib.get_close_matches(str(key).lower(), known, n=1, cutoff=0.85):
            raise ValueError(f"{name!r} has the key {key!r}. Did you mean {close[0]!r}?")
    terrain, at, port = keys.get("terrain", "clear"), keys.get("at"), keys.get("port", False)
    if not isinstance(terrain, str) or not isinstance(port, bool):
        raise ValueError(f"In {name!r}, terrain must be text and port must be true or false.")
    if at is not None:
        pair = isinstance(at, list | tuple) and len(at) == 2
        if not pair or not all(isinstance(x, int | float) and math.isfinite(x) for x in at):
            raise ValueError(f"In {name!r}, at must be two numbers, as in [3, 4.5], not {at!r}.")
        at = float(at[0]), float(at[1])
    return Area(name, "sea" if sea else terrain, at, sea, port, _frozen(extra))


def _frozen(value: Any) -> Any:
    if isinstance(value, Mapping):
        return tuple((key, _frozen(item)) for key, item in value.items())
    return tuple(map(_frozen, value)) if isinstance(value, list | tuple) else value


def _check_distinct(areas: list[Area]) -> None:
    names: dict[str, Area] = {}
    spots: dict[Any, Area] = {}
    for area in areas:
        if (other := names.setdefault(area.name.strip().casefold(), area)) is not area:
            raise ValueError(f"{area.name!r} is a duplicate of {other.name!r}.")
        if area.at and (other := spots.setdefault(area.at, area)) is not area:
            raise ValueError(f"{area.name!r} and {other.name!r} are both at {list(area.at)}.")
    if spots and len(spots) < len(areas):
        missing = next(area.name for area in areas if not area.at)
        raise ValueError(f"{missing!r} has no at = [x, y]. Give one to every area, or to none.")


def _link(
    links: dict[tuple[str, str], str],
    name: str,
    keys: Mapping[str, Any],
    key: str,
    kind: str,
    known: Mapping[str, Any],
) -> None:
    others = keys.get(key, ())
    if not isinstance(others, list | tuple) or not all(isinstance(x, str) for x in others):
        raise ValueError(f"In {name!r}, {key} must be a list of names, not {others!r:.60}.")
    for place, other in enumerate(others):
        if other not in known:
            what = "sea" if kind in (COAST, SEA) else "land area"
            raise ValueError(
                f"{name!r} lists {other!r} in its {key}, but there is no such {what}."
                + f" {suggestion(other, known)}"
            )
        if other == name or other in others[:place]:
            raise ValueError(f"{name!r} lists {'itself' if other == name else f'{other!r} twice'}.")
        if links.setdefault((min(name, other), max(name, other)), kind) != kind:
            raise ValueError(f"{name!r} and {other!r} have both a border and a strait.")
