"""The names and counters on a map, each area's kept together and clear of the others."""

from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from matplotlib.text import Annotation

from gamelab.chance.display import label
from gamelab.charts.core.fonts import fill
from gamelab.charts.core.formats import is_number
from gamelab.charts.core.labels import lay_out, write
from gamelab.charts.core.style import ink_on, look, mix

if TYPE_CHECKING:
    from gamelab.maps.territories import Layout

#: For each side in an area, what is written on each of its counters.
Stack = dict[Any, list[str]]
#: A counter's box, and its marker in the key. Shapes tell the sides apart in greyscale.
_SHAPES = (("square,pad=0.22", "s"), ("round,pad=0.25,rounding_size=0.65", "o"))
_PAD = 0.3  # around a counter's text, as a part of the font's size


class Side(NamedTuple):
    name: str
    colour: Any
    place: int


def read_pieces(pieces: Mapping[str, Any], owners: Mapping[str, Any]) -> dict[str, Stack]:
    stacks = {}
    for area, given in pieces.items():
        if isinstance(given, Mapping):
            sides = given
        elif area in owners or not _counters(area, given):
            sides = {owners.get(area): given}
        else:
            raise ValueError(
                f"pieces has {given!r:.60} in {area!r}, which has no owner. Say whose they are, as "
                f'in {{{area!r}: {{"red": {given!r:.60}}}}}.'
            )
        if stack := {side: x for side, units in sides.items() if (x := _counters(area, units))}:
            stacks[area] = stack
    return stacks


def _counters(area: str, units: Any) -> list[str]:
    if is_number(units) and 0 <= units < np.inf:
        return [label(units)] if units else []
    names = [units] if isinstance(units, str) else units
    if not isinstance(names, list | tuple) or not all(isinstance(x, str) for x in names):
        raise ValueError(
            f"pieces has {units!r:.60} in {area!r}; give a count of 0 or more, or a list of names."
        )
    return [name + f" ×{count}" * (count > 1) for name, count in Counter(names).items()]


def counter_key(side: Side) -> Line2D:
    marker = _SHAPES[side.place % 2][1]
    return Line2D([], [], color=side.colour, marker=marker, ms=7, mec=look.ink, mew=0.5, ls="")


def label_areas(
    ax: Axes,
    layout: "Layout",
    stacks: Mapping[str, Stack],
    sides: Mapping[Any, Side],
    figures: Mapping[str, str],
    *,
    names: bool,
) -> None:
    """Write each area's name over its counters. What will not fit there is tied to it by a line."""
    ax.set_title(" ", loc="left")  # the title's room must be taken before anything is measured
    lay_out(ax)
    ax.apply_aspect()
    step = layout.step * ax.bbox.width / np.ptp(ax.get_xlim()) * 72 / ax.figure.dpi
    size = float(np.clip(step / 5.5, 6.5, 9.5))
    glow = [withStroke(linewidth=2, foreground=look.background, alpha=0.9)]
    font = {"size": size, "path_effects": glow, "linespacing": 1}
    water = font | {"color": mix(look.legible(look.water), look.ink, 0.4), "style": "italic"}
    blocks = []
    for area, spot in layout.spots.items():
        rows = []
        if names:
            words = [fill(area, max(12, *map(len, area.split()))), figures.get(area)]
            style = font if area in layout.territories else water
            rows.append([_text(ax, "\n".join(filter(None, words)), spot, **style)])
        stack = stacks.get(area, {})
        counters = [
            _counter(ax, x, spot, sides[side], size) for side in sides for x in stack.get(side, ())
        ]
        if rows := rows + _wrapped(counters):
            blocks.append((rows, layout.territories.get(area)))
    blocks.sort(key=lambda block: np.inf if block[1] is None else block[1].area)
    for kind, shape, name in layout.landmarks:
        if names and name and not shape.is_empty:
            style = (
                water
                if kind in ("stream", "lake")
                else water | {"color": mix(look.muted, look.ink, 0.4)}
            )
            text = _text(ax, name, shape.point_on_surface().coords[0], **style | {"size": size - 1})
            blocks.append(([[text]], shape.buffer(layout.step / 8)))
    _settle(ax, blocks)


def _text(ax: Axes, words: str, at: Any, **style: Any) -> Annotation:
    return write(ax, words, tuple(at), ha="center", va="center", in_layout=False, **style)


def _counter(ax: Axes, words: str, at: Any, side: Side, size: float) -> Annotation:
    box = {"boxstyle": _SHAPES[side.place % 2][0], "fc": side.colour, "ec": look.ink, "lw": 0.5}
    count = not words.strip("0123456789.,")
    style = {"size": size, "weight": "bold"} if count else {"size": max(size - 1.5, 6)}
    return _text(ax, f"{words:\N{THIN SPACE}^3}", at, color=ink_on(side.colour), bbox=box, **style)


def _extent(text: Annotation) -> Any:
    """Its width and height in points, with its box."""
    pad = 2 * _PAD * float(text.get_fontsize()) if text.get_bbox_patch() else 0
    return np.array(text.get_window_extent().size) * 72 / text.figure.dpi + pad + 0.6


def _wrapped(counters: list[Annotation]) -> list[list[Annotation]]:
    """The counters in rows that make a block somewhat wider than it is tall."""
    sizes = [_extent(counter) for counter in counters]
    widest = max(1.4 * np.sqrt(sum(width * height for width, height in sizes)), 56)
    rows: list[list[Annotation]] = []
    used = np.inf
    for counter, (width, _) in zip(counters, sizes, strict=True):
        if used + width > widest:
            rows.append([])
            used = 0
        rows[-1].append(counter)
        used += width
    return rows


def _packed(rows: list[list[Annotation]]) -> tuple[Any, Any]:
    """The centre of each text, from the centre of them all; and half their width and height."""
    centres, top, widest = [], 0.0, 0.0
    for row in rows:
        widths, heights = np.transpose([_extent(text) for text in row])
        xs = np.cumsum(widths) - widths / 2 - widths.sum() / 2
        centres += [(x, top - heights.max() / 2) for x in xs]
        top, widest = top - heights.max(), max(widest, widths.sum())
    return np.subtract(centres, (0, top / 2)), np.array([widest, -top]) / 2


def _settle(ax: Axes, blocks: list[tuple[list[list[Annotation]], Any]]) -> None:
    """Move each block of texts to the nearest clear place, on its own ground if there is one."""
    import shapely

    if not blocks:
        return
    scale = 72 / ax.figure.dpi
    homes = ax.transData.transform([rows[0][0].xy for rows, _ in blocks]) * scale
    offsets, halves = zip(*(_packed(rows) for rows, _ in blocks), strict=True)
    half, places = np.array(halves), homes.copy()
    low, high = ax.bbox.get_points() * scale
    turns = np.exp(2j * np.pi * np.arange(16) / 16)
    rings = np.r_[0, np.outer([3, 6, 10, 14, 19, 25, 32, 40, 50, 62, 76, 92], turns).ravel()]
    moves, astray = np.column_stack([rings.real, rings.imag]), np.zeros(len(blocks), bool)
    unit = (high - low)[0] / np.ptp(ax.get_xlim())
    marks = np.vstack([np.empty((0, 2)), *(line.get_xydata() for line in ax.lines)])
    marks = ax.transData.transform(marks) * scale
    to_map = ax.transData.inverted().transform
    grounds = shapely.STRtree([ground for _, ground in blocks])
    for _ in range(4 if len(blocks) <= 200 else 0):
        for n, (_, ground) in reversed(list(enumerate(blocks))):
            tries, others = homes[n] + moves, np.arange(len(blocks)) != n
            depth = half[n] + half[others] + 1 - abs(tries[:, None] - places[others])
            covered = depth.clip(0).prod(axis=2).sum(axis=1)
            outside = np.maximum(low + half[n] - tries, tries + half[n] - high).clip(0).sum(axis=1)
            cost = abs(rings) + 3 * covered + 25 * (covered > 0) + 20 * outside
            cost += 14 * (abs(tries[:, None] - marks) < half[n] + 2).all(axis=2).sum(axis=1)
            away = np.zeros(len(tries), bool)
            if ground is not None:
                points = shapely.points(to_map(tries / scale))
                away = ~shapely.contains(ground, points)
                # Open water is a better place than another area's ground.
                abroad = np.isin(np.arange(len(tries)), grounds.query(points, "within")[0])
                cost += away * (15 + 25 * abroad)
                if 4 * half[n].prod() > 1.5 * ground.area * unit**2:
                    cost += 45 * (abs(moves) < half[n] + 5).all(axis=1)  # it would hide its ground
            best = int(cost.argmin())
            places[n], astray[n] = tries[best], away[best]
    for n, (rows, _) in enumerate(blocks):
        move = places[n] - homes[n]
        for text, offset in zip((x for row in rows for x in row), offsets[n], strict=True):
            text.set_position(tuple(move + offset))
        if astray[n] and (beyond := (abs(move) / half[n]).max()) > 1:
            xs, ys = to_map([homes[n] / scale, (places[n] - move / beyond) / scale]).T
            ax.plot(xs, ys, "o-", color=look.ink, lw=0.6, ms=2, markevery=[0], zorder=2)
