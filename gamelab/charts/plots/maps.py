"""An area map as a picture: a disc for each area, coloured by owner or by a figure."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import Normalize
from matplotlib.lines import Line2D

from gamelab._lazy import nx
from gamelab.chance.display import label
from gamelab.charts.core import axes
from gamelab.charts.core.axes import Caption
from gamelab.charts.core.fonts import fill
from gamelab.charts.core.formats import is_number, percentage, rough
from gamelab.charts.core.labels import halo, label_points, write
from gamelab.charts.core.labels import legend as draw_key
from gamelab.charts.core.names import seat_name
from gamelab.charts.core.style import look
from gamelab.charts.dispatch import draw
from gamelab.charts.plots.heatmap import colour_key
from gamelab.maps import Map
from gamelab.maps.checking import LINKS

_SHAPES = "osD^vPXp"


@draw.register(Map)
def _map(
    data: Map,
    ax: Axes,
    *,
    owners: Mapping[str, Any] | None = None,
    values: Mapping[str, float] | None = None,
    colours: Mapping[Any, str] | Sequence[Any] | None = None,
    percent: bool = False,
    labels: bool = True,
    legend: bool = True,
) -> Caption:
    if owners is not None and values is not None:
        raise ValueError("Colour a map by owners= or by values=, not both.")
    spots = _spots(data)
    _frame(ax, spots, labels)
    size = float(np.clip(17 * ax.bbox.width / ax.figure.dpi / len(spots) ** 0.5, 4, 26))
    if not labels and len(spots) <= 100:
        size = max(size, 8)
    _draw_land(ax, data, spots, size)
    keys = _draw_links(ax, data, spots, min(size / 14, 1))
    texts = {area: fill(area, 24) for area in data}
    # Among values, a tinted sea would seem to have one.
    water = look.tint(0.3, look.water) if values is None else look.background
    _discs(ax, [spots[sea] for sea in data.seas], size * 0.7, water, "o", look.water)
    empty = [spots[area] for area in data.areas if (owners or {}).get(area) is None]
    _discs(ax, empty, size * 0.55, look.background, "o", look.muted)
    if values is not None:
        title = _by_value(ax, data, spots, size, values, percent, texts, legend)
    else:
        shown = owners if owners is not None else {a: data[a].terrain for a in data.areas}
        keys = _by_owner(ax, data, spots, size, shown, colours) + keys
        title = _holdings(data, owners)
    if legend:
        columns = len(keys) if len(keys) <= 6 else 5
        below = {"loc": "upper center", "bbox_to_anchor": (0.5, 0)}
        draw_key(ax, handles=keys, ncols=columns, fontsize=8.5, **below)
    if labels:
        font = {"size": 9.5 if len(spots) < 20 else 7.5, "path_effects": halo()}
        styles = dict.fromkeys(
            data.seas, font | {"color": look.legible(look.water), "style": "italic"}
        )
        names = [write(ax, texts[area], at, **styles.get(area, font)) for area, at in spots.items()]
        links = [(spots[one], spots[other]) for one, other in data.graph(by=LINKS).edges]
        label_points(ax, names, size, links)
    return Caption(title)


def _spots(data: Map) -> dict[str, Any]:
    if data[data.areas[0]].at is not None:
        return {area: np.array(data[area].at) for area in data}
    return dict(nx.kamada_kawai_layout(data.graph(by=LINKS)))


def _frame(ax: Axes, spots: Mapping[str, Any], labels: bool) -> None:
    points = np.array(list(spots.values()), dtype=float)
    low, span = points.min(axis=0), np.ptp(points, axis=0)
    margin = (span.max() or 1) * (0.11 if labels else 0.08)
    width, height = span + 2 * margin
    tallest = 5.2 if len(spots) < 20 else 8
    axes.make_room(ax, float(np.clip(7 * height / width + 1.2, 2.6, tallest)))
    ax.set_xlim(low[0] - margin, low[0] + span[0] + margin)
    ax.set_ylim(low[1] - margin * 0.7, low[1] + span[1] + margin * 0.5)
    ax.set_axis_off()


def _draw_land(ax: Axes, data: Map, spots: Mapping[str, Any], size: float) -> None:
    """A pale ground under whatever borders join, so that islands and coasts show as such."""
    land = data.graph(by="border")
    # Where areas have very many borders, the rings are countless and their ground is solid anyway.
    sparse = all(degree <= 10 for _, degree in land.degree) and len(land) <= 200
    rings = nx.chordless_cycles(land, length_bound=5) if sparse else ()
    ground: dict[str, Any] = {"color": look.land, "zorder": 0, "clip_on": False}
    fields = sorted([tuple(spots[area]) for area in ring] for ring in rings)
    ax.add_collection(PolyCollection(fields, color=look.land, zorder=0), autolim=False)
    roads = [(spots[one], spots[other]) for one, other in land.edges]
    ax.add_collection(
        LineCollection(roads, capstyle="round", lw=2.2 * size, **ground), autolim=False
    )
    xs, ys = np.transpose([spots[area] for area in data.areas])
    ax.scatter(xs, ys, (2.2 * size) ** 2, linewidths=0, **ground)


def _draw_links(ax: Axes, data: Map, spots: Mapping[str, Any], weight: float) -> list[Line2D]:
    keys = []
    for kind, (colour, dashes, width) in {
        "border": (look.tint(0.38), "-", 1.2),
        "strait": (look.muted, "--", 1.2),
        "port": (look.water, "-.", 0.9),
        "coast": (look.water, ":", 0.9),
        "sea": (look.tint(0.3, look.water), "-", 2.5),
    }.items():
        style: dict[str, Any] = {"color": colour, "linestyle": dashes, "linewidth": width * weight}
        edges = data.graph(by=LINKS).edges(data="kind")
        if lines := [(spots[one], spots[other]) for one, other, each in edges if each == kind]:
            ax.add_collection(LineCollection(lines, zorder=1, **style), autolim=False)
            keys.append(Line2D([], [], label="sea lane" if kind == "sea" else kind, **style))
    return keys


def _discs(ax: Axes, points: Any, size: float, face: Any, shape: str, edge: str = "") -> None:
    xs, ys = np.reshape(points, (-1, 2)).T
    edge = edge or look.background
    ax.scatter(xs, ys, size**2, color=face, marker=shape, edgecolors=edge, linewidths=0.8, zorder=2)


def _by_owner(
    ax: Axes, data: Map, spots: Mapping[str, Any], size: float, owners: Any, colours: Any
) -> list[Line2D]:
    """`colours` gives each owner's colour, or just their order, so that several maps agree."""
    held = {data[area].name: owner for area, owner in owners.items() if owner is not None}
    order = list(colours or sorted(set(held.values()), key=label))
    if missing := [owner for owner in held.values() if owner not in order]:
        raise ValueError(f"colours has no entry for the owner {missing[0]!r}.")
    keys = []
    for place, owner in enumerate(order):
        face = colours[owner] if isinstance(colours, Mapping) else look.colour(place)
        # Shapes tell the owners apart in greyscale.
        shape = _SHAPES[(place + place // len(_SHAPES)) % len(_SHAPES)]
        _discs(ax, [spots[area] for area in held if held[area] == owner], size, face, shape)
        name = seat_name(owner) if isinstance(owner, int) else label(owner)
        keys.append(Line2D([], [], color=face, marker=shape, markersize=8, ls="", label=name))
    return keys


def _holdings(data: Map, owners: Mapping[str, Any] | None) -> str:
    counts = Counter(owner for owner in (owners or {}).values() if owner is not None)
    (first, most), (_, second) = [*counts.most_common(2), (None, 0), (None, 0)][:2]
    if most == second:
        return f"{data.name}: {len(data.areas)} areas"
    who = seat_name(first) if isinstance(first, int) else label(first)
    return f"{data.name}: {who} holds the most areas, {most}"


def _by_value(
    ax: Axes,
    data: Map,
    spots: Mapping[str, Any],
    size: float,
    values: Mapping[str, float],
    percent: bool,
    texts: dict[str, str],
    legend: bool,
) -> str:
    figures = {data[area].name: value for area, value in dict(values).items()}
    if not figures or not all(is_number(x) and np.isfinite(x) for x in figures.values()):
        raise ValueError(f"values must give a finite number for each area, not {values!r:.80}.")
    show = (lambda x: percentage(x, 0)) if percent else rough
    low, high = min(figures.values()), max(figures.values())
    scale = ScalarMappable(Normalize(low, high), look.shades)
    fills = scale.to_rgba(np.array(list(figures.values()), dtype=float))
    _discs(ax, [spots[area] for area in figures], size, fills, "o", look.muted)
    if len(figures) <= 20:
        texts |= {area: f"{texts[area]}\n{show(value)}" for area, value in figures.items()}
    elif legend:
        colour_key(ax, scale, "", percentage if percent else rough, shrink=0.45, pad=0.04)
    return f"{data.name}: from {show(low)} to {show(high)}"
