"""Lines for the links that touching territories cannot show: straits, coasts and far borders."""

from typing import Any

import numpy as np
import shapely
from scipy import ndimage, sparse, spatial

from gamelab.maps.territories import Layout, Shape

_CELLS = 130  # along the longer side of the grid on which ships find their way
_PORTAGE = 40  # the cost of a step on land, where one on open water costs 1


def strait(layout: Layout, one: str, other: str) -> Shape:
    """A line from just inside one territory to just inside the other."""
    ends = [_landing(layout, area).buffer(-0.035 * layout.step) for area in (one, other)]
    spots = shapely.points([layout.spots[one], layout.spots[other]])
    return _bowed(*shapely.get_coordinates(shapely.shortest_line(*shapely.union(ends, spots))))


def bridge(layout: Layout, one: str, other: str) -> Shape:
    """A line from beside one area's name to beside the other's."""
    line = shapely.LineString([layout.spots[one], layout.spots[other]])
    ends = []
    for area, sign in ((one, 1), (other, -1)):
        room = layout.territories[area].boundary.distance(shapely.Point(layout.spots[area]))
        ends.append(line.interpolate(sign * 0.7 * room))
    return _bowed(*shapely.get_coordinates(ends))


def _bowed(start: Any, stop: Any) -> Shape:
    """Curved, so that a long line lies along no row of names."""
    along = np.linspace(0, 1, 17)[:, None]
    bow = 0.25 * along * (1 - along) * (stop - start)[::-1] * (1, -1)
    return shapely.LineString(start + along * (stop - start) + bow)


def _landing(layout: Layout, area: str) -> Shape:
    """The main part of a territory, less the fringe where a mark might seem to be a neighbour's."""
    spot, reach = shapely.Point(layout.spots[area]), 0.18 * layout.step
    main = min(shapely.get_parts(layout.territories[area]), key=spot.distance)
    others = [shape for name, shape in layout.territories.items() if name != area]
    near = [shape.buffer(reach, quad_segs=2) for shape in others if shape.dwithin(main, reach / 20)]
    return main.difference(shapely.union_all(near)) if near else main


def voyages(layout: Layout, frame: Shape, sea: str, ends: list[str]) -> list[Shape]:
    """Lines to a sea's name from each of these areas or seas, by water wherever there is any."""
    left, foot, right, top = frame.bounds
    cell = max(right - left, top - foot) / _CELLS
    xs, ys = np.meshgrid(np.arange(left + cell, right, cell), np.arange(foot + cell, top, cell))
    points = np.column_stack([xs.ravel(), ys.ravel()])
    ashore = shapely.contains_xy(layout.land, xs, ys)
    # Keeping off the shore leaves room to round the corners.
    cost = (1 + _PORTAGE * ashore + 3 * ndimage.gaussian_filter(ashore * 1.0, 1.5)).ravel()
    steps = spatial.KDTree(points).query_pairs(2.3 * cell, output_type="ndarray")
    lengths = np.hypot(*(points[steps[:, 0]] - points[steps[:, 1]]).T) * cost[steps].sum(axis=1)
    grid = sparse.csr_matrix((lengths, tuple(steps.T)), shape=(len(points),) * 2)

    def nearest(name: str) -> int:
        return int(np.hypot(*(points - layout.spots[name]).T).argmin())

    far, before = sparse.csgraph.dijkstra(grid, False, nearest(sea), return_predecessors=True)
    lines = []
    for name in ends:
        spot, way = shapely.Point(layout.spots[name]), [nearest(name)]
        if name in layout.territories:
            main = _landing(layout, name)
            if len(inside := np.flatnonzero(shapely.contains_xy(main, *points.T))):
                # Of two landings about as easy, the one nearer the middle is more plainly its own.
                inland = np.hypot(*(points[inside] - layout.spots[name]).T)
                way = [inside[(far[inside] + 2 * inland).argmin()]]
                spot = shapely.Point(points[way[0]])
        while before[way[-1]] >= 0:
            way.append(before[way[-1]])
        course = np.vstack([spot.coords[0], points[way[1:-1]], layout.spots[sea]])
        smooth = ndimage.gaussian_filter1d(course, 1.5, axis=0, mode="nearest")
        lines.append(shapely.LineString([course[0], *smooth[1:-1], course[-1]]))
    return lines
