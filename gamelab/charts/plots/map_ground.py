"""A map's water, land, territories and landmarks, and the links that their shapes do not show."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch, Rectangle
from matplotlib.path import Path

from gamelab.charts.core import axes
from gamelab.charts.core.style import look, mix
from gamelab.maps import Map
from gamelab.maps.checking import LINKS
from gamelab.maps.crossings import bridge, strait, voyages
from gamelab.maps.territories import Layout, Shape


def draw_ground(
    ax: Axes,
    data: Map,
    layout: Layout,
    fills: Mapping[str, dict[str, Any]],
    *,
    detail: bool,
    shaded: bool,
) -> list[Line2D]:
    """Draw all but the words and pieces, and return the key to the lines."""
    frame = _frame(ax, layout)
    coastal = data.drawing.earth or data.drawing.land
    if coastal or data.seas or data.graph(by="strait").edges:
        # Among shades that stand for values or owners, a tinted sea would seem to have one.
        blank = shaded or look.greys
        water, edge = (
            (look.background, look.faint) if blank else (look.tint(0.17, look.water), "none")
        )
        whole = {"transform": ax.transAxes, "clip_on": False, "in_layout": False}
        ax.add_artist(Rectangle((0, 0), 1, 1, fc=water, ec=edge, lw=0.6, zorder=0, **whole))
    weight = float(np.clip(layout.step / np.sqrt(frame.area) * _inches(ax) * 2.4, 0.35, 1))
    land = layout.land.intersection(frame.buffer(layout.step))
    beyond = look.tint(0.1 if look.dark else 0.04)
    _patch(ax, land, facecolor=beyond, edgecolor=look.faint, linewidth=0.5 * weight, zorder=0.1)
    plain = {"facecolor": look.tint(0.03) if look.greys else look.land, "linewidth": 0}
    # A sea has no territory to fill, so it gets a disc.
    discs = {
        x: shapely.Point(layout.spots[x]).buffer(layout.step / 3) for x in data.seas if x in fills
    }
    shapes = layout.territories | discs
    for area, shape in shapes.items():
        _patch(ax, shape, label=area, zorder=0.2, **fills.get(area, plain))
    for kind, shape, _ in layout.landmarks:
        _landmark(ax, kind, shape, weight)
    edges = [shape.boundary for shape in shapes.values()]
    _lines(ax, edges, color=look.tint(0.72), linewidth=0.65 * weight, zorder=1)
    return _links(ax, data, layout, frame, weight, detail)


def _inches(ax: Axes) -> float:
    return float(np.sqrt(ax.bbox.width * ax.bbox.height) / ax.figure.dpi)


def _frame(ax: Axes, layout: Layout) -> Shape:
    afloat = [x for name, x in layout.spots.items() if name not in layout.territories]
    shapes = [
        *layout.territories.values(),
        *(shapely.Point(x).buffer(layout.step / 3) for x in afloat),
    ]
    low, high = shapely.total_bounds(shapes).reshape(2, 2)
    size = high - low + 0.05 * (high - low).max()
    place = ax.get_subplotspec()
    if place is not None and place.get_geometry()[:2] == (1, 1):
        size[0] = max(size[0], 0.7 * size[1])  # room for the title, and for names beside the land
        tallest = 5.4 if len(layout.spots) < 8 else 7 if len(layout.spots) < 16 else 9.6
        axes.make_room(ax, float(np.clip(7 * size[1] / size[0] + 1, 2.6, tallest)))
    (left, foot), (right, top) = (low + high - size) / 2, (low + high + size) / 2
    ax.set(xlim=(left, right), ylim=(foot, top), aspect="equal")
    ax.set_axis_off()
    return shapely.box(left, foot, right, top)


def _patch(ax: Axes, shape: Shape, **style: Any) -> None:
    rings = shapely.get_rings(shapely.get_parts(shapely.normalize(shape)))
    paths = [Path(shapely.get_coordinates(ring), closed=True) for ring in rings]
    ax.add_artist(PathPatch(Path.make_compound_path(*paths), in_layout=False, **style))


def _lines(ax: Axes, shapes: Any, **style: Any) -> None:
    lines = [shapely.get_coordinates(part) for part in shapely.get_parts(shapes)]
    drawn = LineCollection(lines, capstyle="round", joinstyle="round", **style)
    ax.add_collection(drawn, autolim=False)


def _landmark(ax: Axes, kind: str, shape: Shape, weight: float) -> None:
    if kind == "stream":
        _lines(ax, [shape], color=look.water, linewidth=2 * weight, zorder=1.2)
    elif kind == "road":
        _lines(ax, [shape], color=look.tint(0.45), linewidth=2.6 * weight, zorder=0.6)
        _lines(ax, [shape], color=look.background, linewidth=1.4 * weight, zorder=0.7)
    elif kind == "lake":
        _patch(ax, shape, fc=look.tint(0.45, look.water), ec=look.water, lw=weight, zorder=1.3)
    elif kind == "wood":
        leaves = look.faint if look.greys else mix(look.colour(4), look.land, 0.55)
        _patch(ax, shape, fill=False, hatch="oo", edgecolor=leaves, linewidth=0, zorder=0.4)
    elif shape.area:
        radius = shape.area / shape.length
        for depth in (0, 0.55, 1.1):
            contour = shape.buffer(-(depth + 0.3) * radius).buffer(0.3 * radius)
            _patch(ax, contour, fc=(look.ink, 0.06), ec=(look.ink, 0.2), lw=0.5, zorder=0.3)


def _links(
    ax: Axes, data: Map, layout: Layout, frame: Shape, weight: float, detail: bool
) -> list[Line2D]:
    lines = {
        "no crossing": [shapely.line_merge(edge) for edge in layout.barriers.values()],
        "border": [bridge(layout, *pair) for pair in layout.bridges],
        "strait": [strait(layout, *pair) for pair in data.graph(by="strait").edges],
    }
    links = data.graph(by=LINKS)
    for place, sea in enumerate(data.seas if detail else ()):
        ends = [name for name in links[sea] if name not in data.seas[:place]]
        for name, line in zip(ends, voyages(layout, frame, sea, ends), strict=True):
            kind = "sea lane" if data[name].sea else links[sea][name]["kind"]
            lines.setdefault(kind, []).append(line)
    keys, blue = [], look.legible(look.water)
    rim: dict[str, Any] = {"mec": look.background, "mew": 0.6 * weight}
    for name, (colour, dashes, width, end) in {
        "no crossing": (look.ink, "-", 2.6, ""),
        "border": (look.legible(look.accent), "-", 0.8, "o"),
        "strait": (look.ink, (0, (2, 1.8)), 1.2, "o"),
        "port": (blue, (0, (4, 3)), 0.7, "D"),
        "coast": (blue, (0, (0.5, 3)), 0.8, "o"),
        "sea lane": (look.tint(0.55, look.water), "-", 2, ""),
    }.items():
        if shapes := lines.get(name):
            style: dict[str, Any] = {
                "color": colour,
                "linestyle": dashes,
                "linewidth": width * weight,
            }
            _lines(ax, shapes, zorder=1.5, label=name, **style)
            size = 5.5 if name == "port" else 4.2
            if end:
                ashore = (0,) if name in ("port", "coast") else (0, -1)
                xs, ys = np.transpose([line.coords[n] for line in shapes for n in ashore])
                ax.plot(xs, ys, end, color=colour, ms=size * weight, zorder=1.6, **rim)
            keys.append(Line2D([], [], label=name, marker=end, ms=size, **rim, **style))
    return keys
