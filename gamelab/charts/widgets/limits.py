"""Axes that hold still while a slider moves, without leaving the chart a speck in one corner."""

from collections.abc import Iterable
from math import ceil, floor, log10

from gamelab.charts.core.formats import percentage
from gamelab.charts.core.scenes import Scene, Span

#: By axis, "x" or "y".
Limits = dict[str, Span]


def held_still(first: Scene, others: Iterable[Scene]) -> Limits:
    """Room for the first scene, and for those of the others that leave it half of an axis."""
    limits = first.extents()
    rest = [each.extents() for each in others if each.form == first.form]
    for axis, (low, high) in limits.items():
        room, spans = high - low, [each[axis] for each in rest if axis in each]
        low = min([low, *(x for x, _ in spans if x >= low - room / 2)])
        limits[axis] = low, max([high, *(x for _, x in spans if x <= low + 2 * room)])
    return limits


def fitted(scene: Scene, usual: Limits) -> Limits:
    """The usual limits, or if the scene falls outside them wider ones, at round numbers."""
    limits = {}
    for axis, (least, most) in scene.extents().items():
        low, high = usual.get(axis, (least, most))
        if span := max(high, most) - min(low, least):
            step = 10 ** floor(log10(span))
            step /= 2 if span < 5 * step else 1
            wider = floor(least / step) * step, ceil(most / step) * step
            is_values = axis == ("x" if scene.rows else "y")
            ceiling = max(most, 1) if is_values and scene.show is percentage else wider[1]
            low, high = (
                wider[0] if least < low else low,
                min(wider[1], ceiling) if most > high else high,
            )
        limits[axis] = low, high
    return limits


def with_margins(scene: Scene, limits: Limits) -> Limits:
    """Limits with room for the width of a bar, a dot, and the figures written beside them."""
    found = {}
    for axis, (low, high) in limits.items():
        span = high - low or abs(high) or 1
        if scene.rows:
            below, above = 0.16 * span * (low < 0), 0.16 * span * (high > 0 or low == 0)
        elif scene.form == "curve":
            below = above = span * (0.04 if axis == "x" else 0.12)
        elif axis == "y":
            below, above = 0, 0.06 * span
        else:
            below = above = max(0.015 * (high - low), 0.75 * getattr(scene, "width", float)())
        if not scene.rows and axis == "y" and scene.show is percentage and 0 <= low <= high <= 1:
            below, above = min(below, low + 0.03), min(above, 1.04 - high)
        found[axis] = low - below, high + above
    return found
