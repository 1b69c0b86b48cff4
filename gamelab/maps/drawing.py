"""A map's `[drawing]` table, which says how it looks and changes no rule."""

import math
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple

from gamelab.chance.checks import suggestion
from gamelab.maps.checking import Area

Points = tuple[tuple[float, float], ...]
Outlines = tuple[Points, ...]
LINES, PATCHES = ("stream", "road"), ("height", "wood", "lake")


class Landmark(NamedTuple):
    kind: str
    points: Points
    name: str


class Drawing(NamedTuple):
    earth: bool = False
    land: Outlines = ()
    field: Outlines = ()
    outlines: tuple[tuple[str, Outlines], ...] = ()
    landmarks: tuple[Landmark, ...] = ()


def read_drawing(table: Any, areas: Sequence[Area]) -> Drawing:
    _check_keys("drawing", table, Drawing._fields)
    earth, outlines = table.get("earth", False), table.get("outlines", {})
    landmarks = table.get("landmarks", ())
    if not isinstance(earth, bool):
        raise ValueError(f"In drawing, earth must be true or false, not {earth!r:.60}.")
    if not _is_list(landmarks):
        raise ValueError("Each landmark needs a table of its own, headed [[drawing.landmarks]].")
    for area in areas:
        if area.at is None:
            raise ValueError(f"{area.name!r} has no at = [x, y], which a map with a drawing needs.")
        _points(f"at in {area.name!r}", [area.at], 1, earth)
    _check_keys("drawing.outlines", outlines, [area.name for area in areas if not area.sea])
    return Drawing(
        earth,
        _outlines("drawing.land", table["land"], earth) if "land" in table else (),
        _outlines("drawing.field", table["field"], earth) if "field" in table else (),
        tuple((x, _outlines(f"The outline of {x!r}", outlines[x], earth)) for x in outlines),
        tuple(_landmark(f"Landmark {n}", each, earth) for n, each in enumerate(landmarks, 1)),
    )


def _check_keys(what: str, table: Any, known: Sequence[str]) -> None:
    if not isinstance(table, Mapping):
        raise ValueError(f"{what} must be a table of names and values, not {table!r:.60}.")
    for key in table:
        if key not in known:
            raise ValueError(f"{what} cannot have {key!r}. {suggestion(str(key), known)}")


def _landmark(what: str, table: Any, earth: bool) -> Landmark:
    _check_keys(what, table, Landmark._fields)
    kind, name = table.get("kind"), table.get("name", "")
    if kind not in LINES + PATCHES:
        raise ValueError(f"{what} has kind = {kind!r:.60}; use {', '.join(LINES + PATCHES)}.")
    if not isinstance(name, str):
        raise ValueError(f"{what} has name = {name!r:.60}; put it in quotes.")
    return Landmark(kind, _points(what, table.get("points"), 2 + (kind in PATCHES), earth), name)


def _outlines(what: str, value: Any, earth: bool) -> Outlines:
    """One outline, or a list of them."""
    first = value[0] if _is_list(value) and len(value) else None
    several = _is_list(first) and any(map(_is_list, first))  # type: ignore[arg-type]
    return tuple(_points(what, each, 3, earth) for each in (value if several else [value]))


def _points(what: str, value: Any, fewest: int, earth: bool) -> Points:
    if not _is_list(value) or len(value) < fewest:
        raise ValueError(
            f"{what} needs {fewest} or more points, as in [[0, 0], [4, 0], [2, 3]], not "
            f"{value!r:.60}."
        )
    for point in value:
        if not (_is_list(point) and len(point) == 2 and all(map(_is_finite, point))):
            raise ValueError(f"{what} has the point {point!r:.60}; write two numbers, as [3, 4.5].")
        if earth and not (-180 <= point[0] <= 360 and abs(point[1]) < 90):
            raise ValueError(
                f"{what} has the point {list(point)}, which is not on the earth. With earth = "
                "true, write [longitude, latitude] in degrees."
            )
    return tuple((float(x), float(y)) for x, y in value)


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0


def _is_finite(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
