"""Keys, and names written beside their lines or points, clear of one another."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from matplotlib.text import Annotation
from matplotlib.transforms import Bbox

from gamelab.charts.core.fonts import fill
from gamelab.charts.core.style import look

_GAP = 5  # points between a line and its name
#: The most lines that there can be room to name where they run, and in a key.
_MOST_AMONG, _MOST_IN_KEY = 12, 42
_SIDES = ((0, -1), (0, 1), (1, 0), (-1, 0), (1, -1), (-1, -1), (1, 1), (-1, 1))


def lay_out(ax: Axes) -> None:
    """Give the axes their final size and limits, so that pixels can be measured."""
    if engine := ax.figure.figure.get_layout_engine():
        engine.execute(ax.figure.figure)
    ax.get_xlim(), ax.get_ylim()  # reading the limits settles any pending autoscaling


def write(ax: Axes, text: str, at: Any, offset: Any = (0, 0), **style: Any) -> Annotation:
    """Literal text, `offset` points away from `at`. `style` is as for `ax.annotate`."""
    return ax.annotate(text, at, offset, textcoords="offset points", parse_math=False, **style)


def halo() -> list[Any]:
    """Path effects that keep a text or line clear of what is behind it."""
    return [withStroke(linewidth=2.6, foreground=look.background)]


def legend(ax: Axes, *entries: Any, **style: Any) -> Legend:
    """`ax.legend` with its names taken literally, to the right of the axes unless given `loc`."""
    beside = {} if "loc" in style else {"loc": "upper left", "bbox_to_anchor": (1, 1)}
    key = ax.legend(*entries, **beside | style)
    for text in key.get_texts():
        text.set_parse_math(False)
        text.set_text("\n".join(fill(line, 28) for line in text.get_text().split("\n")))
    return key


def label_lines(ax: Axes, lines: Mapping[str, Line2D]) -> None:
    """Name lines at their right ends, or else beside them, or set into them, or in a key."""
    lay_out(ax)
    paths = [_pixels(ax, line) for line in lines.values()]
    names = [fill(name, 24) for name in lines]
    if all(map(len, paths)) and len(lines) <= _MOST_IN_KEY:
        texts = [_name(ax, name, line) for name, line in zip(names, lines.values(), strict=True)]
        ways = (_at_ends, _alongside, _inset) if len(lines) <= _MOST_AMONG else (_at_ends,)
        if any(way(ax, texts, paths) for way in ways):
            return
        for text in texts:
            text.remove()
    handles, some = list(lines.values())[:_MOST_IN_KEY], names[:_MOST_IN_KEY]
    title = f"The first {len(some)} of {len(names)}" if len(some) < len(names) else None
    legend(ax, handles, some, title=title, fontsize=9, ncols=1 + (len(some) - 1) // 14)


def label_points(
    ax: Axes, names: Sequence[Annotation], size: float, segments: Any, *, drop: bool = False
) -> int:
    """Move each name in turn to the side of its point where it covers least.

    Args:
        names: Texts from `write`, each at its own point.
        size: The width of a point's marker, in points.
        segments: The two ends of each line that a name should not cross.
        drop: Remove a name that would still cover another. Returns how many were removed.
    """
    lay_out(ax)
    reach = size * ax.figure.dpi / 144
    centres = ax.transData.transform([name.xy for name in names])
    taken = [Bbox([centre - reach, centre + reach]) for centre in centres]
    starts, stops = np.reshape(segments, (-1, 2, 2)).transpose(1, 0, 2)
    ink = ax.transData.transform(np.linspace(starts, stops, 60).reshape(-1, 2))
    for index, name in enumerate(names):
        covered = []
        for side in _SIDES:
            box = _beside(name, side, size)
            overlaps = (Bbox.intersection(box, other) for other in taken if box.overlaps(other))
            hidden = sum(part.width * part.height for part in overlaps if part is not None)
            # A name that ends close to another point could be read as that one's.
            near = box.padded(2.2 * reach).count_contains(np.delete(centres, index, axis=0))
            covered.append(hidden + box.count_contains(ink) + 30 * near)
            if not covered[-1]:
                break
        box = _beside(name, _SIDES[int(np.argmin(covered))], size)
        if drop and box.count_overlaps(taken[len(names) :]):
            name.remove()
        else:
            taken.append(box.padded(2))
    return 2 * len(names) - len(taken)


def _beside(name: Annotation, side: tuple[int, int], size: float) -> Bbox:
    gap = (size / 2 + 2.5) / np.hypot(*side)
    name.set_position((side[0] * gap, side[1] * gap))
    name.set(ha=("center", "left", "right")[side[0]], va=("center", "bottom", "top")[side[1]])
    return name.get_window_extent()


def _name(ax: Axes, name: str, line: Line2D) -> Annotation:
    style = {
        "color": look.legible(line.get_color()),
        "fontsize": 9.5,
        "fontweight": "bold",
        "va": "center",
    }
    return write(ax, name, (0, 0), annotation_clip=False, **style)


def _pixels(ax: Axes, line: Line2D) -> Any:
    """Closely spaced points along the visible part of a line."""
    points = ax.transData.transform(np.asarray(line.get_path().vertices))
    points = points[np.isfinite(points).all(axis=1)]
    if len(points) < 2:
        return points
    along = np.r_[0, np.cumsum(np.hypot(*np.diff(points, axis=0).T))]
    steps = np.linspace(0, along[-1], 400)
    points = np.column_stack([np.interp(steps, along, values) for values in points.T])
    return points[(points[:, 0] >= ax.bbox.x0 - 1) & (points[:, 0] <= ax.bbox.x1 + 1)]


def _place(ax: Axes, text: Annotation, point: Any, offset: Any) -> None:
    text.xy = tuple(ax.transData.inverted().transform(point))
    text.set_position(tuple(np.asarray(offset) * 72 / ax.figure.dpi))


def _at_ends(ax: Axes, texts: list[Annotation], paths: list[Any]) -> bool:
    ends = np.array([path[-1] for path in paths])
    order = np.argsort(ends[:, 1])
    wanted = ends[order, 1]
    gap = _GAP * ax.figure.dpi / 72
    if np.ptp(ends[:, 0]) > gap or np.any(np.diff(wanted) < gap * 0.6):
        return False
    heights = np.array([texts[i].get_window_extent().height + 2 for i in order])
    stack = np.r_[0, np.cumsum((heights[1:] + heights[:-1]) / 2)]
    # The mean of pushing crowded names up and pushing them down keeps each near its line.
    up = np.maximum.accumulate(wanted - stack)
    down = np.minimum.accumulate((wanted - stack)[::-1])[::-1]
    # The axis runs on past the lines' ends, and would strike through a name level with it.
    floor = ax.bbox.y0 + heights[0] / 2 + 1
    shifts = stack + np.maximum((up + down) / 2, floor) - wanted
    if np.abs(shifts).max() > heights.min() * 1.2:
        return False
    for i, shift in zip(order, shifts, strict=True):
        _place(ax, texts[i], ends[i], (1.5 * gap, shift))
    return True


def _alongside(ax: Axes, texts: list[Annotation], paths: list[Any]) -> bool:
    gap = _GAP * ax.figure.dpi / 72
    taken = [text.get_window_extent() for text in ax.texts if text not in texts]
    for index, (text, path) in enumerate(zip(texts, paths, strict=True)):
        width, height = text.get_window_extent().size
        others = np.vstack([np.full((1, 2), -1e6), *paths[:index], *paths[index + 1 :]])
        sides = np.array([(-width / 2, gap), (gap, gap / 2), (-width - gap, gap / 2)])
        sides = np.vstack([sides, sides * (1, -1) - (0, height)])
        anchors = np.repeat(path[::8], len(sides), axis=0)
        corners = anchors + np.tile(sides, (len(path[::8]), 1))
        own, rest = (_clearance(corners, (width, height), p) for p in (path, others))
        # A name must be plainly nearer to its own line than to any other.
        fits = (own >= gap * 0.6) & (rest >= own + gap * 0.8)
        fits &= np.all((corners >= ax.bbox.min) & (corners + (width, height) <= ax.bbox.max), 1)  # noqa: RUF005
        merit = np.minimum(rest, 5 * gap) + 0.1 * corners[:, 1]
        for best in sorted(np.flatnonzero(fits), key=lambda i: -merit[i]):
            box = Bbox.from_bounds(corners[best, 0], corners[best, 1], width, height)
            if not box.padded(gap).count_overlaps(taken):
                offset = corners[best] - anchors[best] + (0, height / 2)
                _place(ax, text, anchors[best], offset)
                taken.append(box)
                break
        else:
            return False
    return True


def _inset(ax: Axes, texts: list[Annotation], paths: list[Any]) -> bool:
    """Write each name into a straight stretch of its line, as on a contour map."""
    sizes = [text.get_window_extent().size for text in texts]
    spots: list[tuple[Any, Any, float]] = []
    for index, (path, (width, height)) in enumerate(zip(paths, sizes, strict=True)):
        others = np.vstack([np.full((1, 2), -1e6), *paths[:index], *paths[index + 1 :]])
        spacing = np.hypot(*np.diff(path, axis=0).T).mean() if len(path) > 1 else 0
        half = int(width / 2 / max(spacing, 1e-9)) + 1
        middles = np.arange(half, len(path) - half, 3)
        if not len(middles):
            return False
        first, last = path[middles - half], path[middles + half]
        chords = first[:, None] + (last - first)[:, None] * np.linspace(0, 1, 9)[:, None]
        own, rest = (
            _clearance(chords.reshape(-1, 2), (0, 0), p).reshape(-1, 9) for p in (path, others)
        )
        room = np.minimum(rest.min(axis=1), chords[..., 1].min(axis=1) - ax.bbox.y0)
        room[own.max(axis=1) > height / 2] = 0
        runs, rises = (last - first).T
        angles = np.arctan2(rises, runs)
        cos, sin = abs(np.cos(angles)), abs(np.sin(angles))
        reach = np.column_stack([width * cos + height * sin, width * sin + height * cos]) / 2
        for point, extent, _ in spots:
            room[np.all(abs(chords[:, 4] - point) < reach + extent + 3, axis=1)] = 0
        if room.max() < 0.6 * height:
            return False
        best = room.argmax()
        spots.append((chords[best, 4], reach[best], np.degrees(angles[best])))
    for text, (point, _, angle) in zip(texts, spots, strict=True):
        _place(ax, text, point, (0, 0))
        backing = {"facecolor": look.background, "edgecolor": "none", "pad": 1.6}
        text.set(ha="center", rotation=angle, rotation_mode="anchor", bbox=backing)
    return True


def _clearance(corners: Any, size: tuple[float, float], points: Any) -> Any:
    """How far each box is from the nearest of the points."""
    if len(corners) > 1 and len(corners) * len(points) > 200_000:
        return np.concatenate([_clearance(x, size, points) for x in np.array_split(corners, 2)])
    dx, dy = (
        np.maximum(np.abs(points[:, i] - corners[:, i, None] - size[i] / 2) - size[i] / 2, 0)
        for i in (0, 1)
    )
    return np.sqrt((dx * dx + dy * dy).min(axis=1))
