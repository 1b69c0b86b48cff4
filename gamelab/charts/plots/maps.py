"""An area map as a picture: territories coloured by owner or by a figure, with their pieces."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize, is_color_like
from matplotlib.patches import Patch

from gamelab.chance.display import label
from gamelab.charts.core.axes import Caption
from gamelab.charts.core.formats import is_number, percentage, rough
from gamelab.charts.core.labels import legend as draw_key
from gamelab.charts.core.names import seat_name
from gamelab.charts.core.style import look
from gamelab.charts.dispatch import draw
from gamelab.charts.plots.heatmap import colour_key
from gamelab.charts.plots.map_pieces import Side, counter_key, label_areas, read_pieces
from gamelab.maps import Map

Style = dict[str, Any]
_HATCHES = ("", "", "////", "....", "xxxx", "\\\\\\\\", "----", "||||")


@draw.register(Map)
def _map(
    data: Map,
    ax: Axes,
    *,
    owners: Mapping[str, Any] | None = None,
    pieces: Mapping[str, Any] | None = None,
    values: Mapping[str, float] | None = None,
    colours: Mapping[Any, str] | Sequence[Any] | None = None,
    mark: str | Sequence[str] = (),
    percent: bool = False,
    labels: bool = True,
    legend: bool = True,
) -> Caption:
    # These load shapely and scipy, which other charts can do without.
    from gamelab.charts.plots.map_ground import draw_ground
    from gamelab.maps.territories import layout_of

    if owners is not None and values is not None:
        raise ValueError("Colour a map by owners= or by values=, not both.")
    held = {area: x for area, x in _by_area(data, "owners", owners).items() if x is not None}
    stacks = read_pieces(_by_area(data, "pieces", pieces), held)
    title = _holdings(data, held)
    if owners is None and values is None and pieces is None:
        terrain = {area: data[area].terrain for area in data.areas}
        held = terrain if colours or len(set(terrain.values())) > 1 else {}
    fielded = {side for stack in stacks.values() for side in stack}
    sides = _sides({*held.values(), *fielded}, colours)
    # Counters and names have to stand out from their own side's ground.
    strength = 0.4 if stacks else 0.5 if labels else 0.85
    styles = {owner: _fill(side, strength) for owner, side in sides.items()}
    fills = {area: styles[owner] for area, owner in held.items()}
    figures: dict[str, str] = {}
    if values is not None:
        title, fills, figures = _by_value(ax, data, values, percent, labels, legend)
    layout = layout_of(data)
    links = draw_ground(ax, data, layout, fills, detail=labels, shaded=values is not None)
    for area in (data[x].name for x in ([mark] if isinstance(mark, str) else mark or ())):
        if (shape := layout.territories.get(area)) is None:
            ax.plot(*layout.spots[area], "o", ms=40, mfc="none", mec=look.ink, mew=2)
        else:
            for line in getattr(shape.boundary, "geoms", [shape.boundary]):
                ax.plot(*line.xy, color=look.ink, linewidth=2.5, scalex=False, scaley=False)
    if legend:
        keys: list[tuple[str, Any]] = []
        for owner, side in sides.items():
            ground = [Patch(**styles[owner])] * (owner in held.values() or owner not in fielded)
            keys.append((side.name, (*ground, *[counter_key(side)] * (owner in fielded))))
        _key(ax, keys + [(str(line.get_label()), line) for line in links])
    label_areas(ax, layout, stacks, sides, figures, names=labels)
    return Caption(title)


def _by_area(data: Map, option: str, given: Any) -> dict[str, Any]:
    if given is not None and not hasattr(given, "items"):
        raise TypeError(f"{option} must be a dict with areas as its keys, not {given!r:.60}.")
    return {} if given is None else {data[area].name: value for area, value in given.items()}


def _called(owner: Any) -> str:
    return seat_name(int(owner)) if isinstance(owner, int | np.integer) else label(owner)


def _sides(present: set[Any], colours: Any) -> dict[Any, Side]:
    """`colours` gives each owner's colour, or just their order, so that several maps agree."""
    order = list(colours or sorted(present, key=label))
    if missing := sorted(present.difference(order), key=label):
        raise ValueError(f"colours has no entry for the owner {missing[0]!r}.")
    sides = {}
    for place, owner in enumerate(order):
        colour = colours[owner] if isinstance(colours, Mapping) else look.colour(place)
        if not is_color_like(colour):
            raise ValueError(f'colours gives {owner!r} {colour!r}, which is no colour. Try "navy".')
        sides[owner] = Side(_called(owner), colour, place)
    return sides


def _fill(side: Side, strength: float) -> Style:
    """Hatching tells owners apart where the theme has no hues, or too few."""
    if look.greys:
        hatch, strength = _HATCHES[side.place % len(_HATCHES)], strength * 0.75
        strength *= 0.4 if hatch else 1
    else:
        hatch = _HATCHES[2 + side.place // 8 % 6] if side.place >= 8 else ""
    face = look.tint(strength, side.colour)
    return {"facecolor": face, "hatch": hatch, "edgecolor": look.tint(0.5), "linewidth": 0}


def _key(ax: Axes, keys: list[tuple[str, Any]]) -> None:
    if keys:
        inches = ax.get_position(original=True).width * ax.figure.bbox.width / ax.figure.dpi
        widest = 0.6 + 0.065 * max(len(name) for name, _ in keys)
        rows = -(-len(keys) // max(int(inches / widest), 1))
        below = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "handleheight": 1.3}
        names, handles = zip(*keys, strict=True)
        draw_key(ax, handles, names, ncols=-(-len(keys) // rows), fontsize=8.5, **below)


def _holdings(data: Map, owners: Mapping[str, Any]) -> str:
    counts = Counter(owners.values())
    (first, most), (_, second) = [*counts.most_common(2), (None, 0), (None, 0)][:2]
    if most == second:
        return f"{data.name}: {len(data.areas)} areas"
    return f"{data.name}: {_called(first)} holds the most areas, {most}"


def _by_value(
    ax: Axes, data: Map, values: Mapping[str, float], percent: bool, labels: bool, legend: bool
) -> tuple[str, dict[str, Style], dict[str, str]]:
    """The title, each area's fill, and the figures to write under the names."""
    figures = _by_area(data, "values", dict(values))
    if not figures or not all(is_number(x) and np.isfinite(x) for x in figures.values()):
        raise ValueError(f"values must give a finite number for each area, not {values!r:.80}.")
    show = (lambda x: percentage(x, 0)) if percent else rough
    low, high = min(figures.values()), max(figures.values())
    scale = ScalarMappable(Normalize(low, high), look.shades)
    shades = scale.to_rgba(np.array(list(figures.values()), dtype=float))
    fills = {
        x: {"facecolor": tuple(y), "linewidth": 0} for x, y in zip(figures, shades, strict=True)
    }
    written = labels and len(figures) <= 20
    if legend and not written:
        colour_key(ax, scale, "", percentage if percent else rough, shrink=0.45, pad=0.02)
    texts = {x: show(value) for x, value in figures.items() if written}
    return f"{data.name}: from {show(low)} to {show(high)}", fills, texts
