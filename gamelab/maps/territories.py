"""The shape of each area, and the places where the shapes alone would belie the links."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import shapely
from scipy import spatial

from gamelab._lazy import nx
from gamelab.maps.areas import OVERLAND, Map
from gamelab.maps.checking import BORDER, LINKS
from gamelab.maps.drawing import LINES, Drawing, Outlines
from gamelab.maps.earth import Projection

Shape = Any  # a shapely geometry
Pair = tuple[str, str]
#: As parts of a step: a gap too narrow to see, and an edge too short to be more than a corner.
_HAIRLINE, _CORNER = 0.008, 0.07


class Layout(NamedTuple):
    """A map on the page.

    Attributes:
        spots: Where each area's and sea's name belongs.
        step: The usual distance from one spot to the nearest.
        land: All the ground, in play or not.
        barriers: The edge between each two territories that touch and have no link.
        bridges: The pairs that have a border and do not touch.
        landmarks: The kind, shape and name of each.
    """

    spots: dict[str, Any]
    step: float
    land: Shape
    territories: dict[str, Shape]
    barriers: dict[Pair, Shape]
    bridges: list[Pair]
    landmarks: list[tuple[str, Shape, str]]


@lru_cache(maxsize=16)
def layout_of(board: Map) -> Layout:
    drawing, points = board.drawing, _points(board)
    corners = [x for _, rings in (*drawing.outlines, ("", drawing.field)) for x in rings]
    project: Any = Projection(np.vstack([points, *corners])) if drawing.earth else np.asarray
    spots = dict(zip(board, project(points), strict=True))
    step = _step(np.array([spots[area] for area in board.areas]), project(points), corners, project)
    drawn = {area: _shape(rings, project) for area, rings in drawing.outlines}
    free = [area for area in board.areas if area not in drawn]
    cells = _cells(board, spots, step, free, drawing) if free else {}
    land, field = _ground(board, spots, step, drawn, cells, project)

    territories, taken = {}, shapely.Polygon()
    for area, outline in drawn.items():
        territories[area] = _solid(outline.intersection(land).difference(taken))
        taken = taken.union(outline)
    rest = _solid(field.difference(taken))
    territories |= _gathered({x: _solid(cells[x].intersection(rest)) for x in free}, spots, step)
    for area in board.areas:
        if territories[area].is_empty:
            raise ValueError(
                f"{area!r} has no ground to be drawn on. Move its at or its outline onto land that "
                "is in the field and in no earlier outline."
                + " Points are [longitude, latitude]."
                * drawing.earth
            )
        if not territories[area].contains(spot := shapely.Point(spots[area])):
            nearest = min(shapely.get_parts(territories[area]), key=spot.distance)
            spots[area] = np.array(nearest.point_on_surface().coords[0])

    territories = {area: territories[area] for area in board.areas}
    edges, links = _shared_edges(territories, step), board.graph(by=OVERLAND)
    barriers = {pair: edge for pair, edge in edges.items() if not links.has_edge(*pair)}
    borders = board.graph(by=BORDER).edges
    bridges = [(a, b) for a, b in borders if (a, b) not in edges and (b, a) not in edges]
    landmarks = [
        (kind, shapely.LineString(project(xy)) if kind in LINES else _shape((xy,), project), name)
        for kind, xy, name in drawing.landmarks
    ]
    return Layout(spots, step, land, territories, barriers, bridges, landmarks)


def _points(board: Map) -> Any:
    if board[board.areas[0]].at is not None:
        return np.array([board[area].at for area in board])
    placed = np.array(list(nx.kamada_kawai_layout(board.graph(by=LINKS)).values()))
    # Areas with the same neighbours may be put on one spot.
    return placed + np.random.default_rng(0).normal(0, 1e-3, placed.shape)


def _step(areas: Any, everything: Any, corners: Any, project: Any) -> float:
    points = areas if len(areas) > 1 else everything
    if len(points) > 1:
        return float(np.median(spatial.KDTree(points).query(points, 2)[0][:, 1]))
    return float(np.ptp(project(np.vstack(corners)), axis=0).max() or 1) if corners else 1.0


def _shape(outlines: Outlines, project: Callable[[Any], Any]) -> Shape:
    polygons = [shapely.Polygon(project(points)) for points in outlines]
    return _solid(shapely.union_all(shapely.make_valid(polygons)))


def _solid(shape: Shape) -> Shape:
    """Without the stray lines and points that cutting leaves."""
    parts = shapely.get_parts(shapely.get_parts(shape))
    return shapely.MultiPolygon(list(parts[shapely.area(parts) > 0]))


def _open_borders(board: Map, spots: dict[str, Any], step: float) -> list[Pair]:
    """The borders whose straight line crosses no shorter one and passes over no other area."""
    pairs = sorted(board.graph(by=BORDER).edges, key=lambda x: np.hypot(*spots[x[0]] - spots[x[1]]))
    del pairs[3 * len(spots) :]  # no flat map has more
    if not pairs:
        return []
    lines = shapely.linestrings([(spots[one], spots[other]) for one, other in pairs])
    blocked = set(shapely.STRtree(lines).query(lines, "crosses").max(axis=0))
    near = shapely.STRtree(shapely.points(list(spots.values()))).query(lines, "dwithin", step / 20)
    passed = np.bincount(near[0], minlength=len(pairs))
    return [pair for n, pair in enumerate(pairs) if n not in blocked and passed[n] <= 2]


def _rings(borders: list[Pair], spots: dict[str, Any]) -> Iterator[tuple[list[str], Shape]]:
    """Each ring of four or five areas with no other inside it, and its middle."""
    everywhere = shapely.STRtree(shapely.points(list(spots.values())))
    for ring in sorted(nx.chordless_cycles(nx.Graph(borders), length_bound=5), key=sorted):
        inside = shapely.Polygon([spots[area] for area in ring])
        empty = not len(everywhere.query(inside, "contains"))
        if len(ring) > 3 and empty and inside.contains(inside.centroid):
            yield ring, inside.centroid


def _cells(
    board: Map, spots: dict[str, Any], step: float, free: list[str], drawing: Drawing
) -> dict[str, Shape]:
    """All that is nearest to each area's spot or to its half of a border's line.

    The halves make areas that border meet, where spots alone might let a third come between them.
    Spokes make a ring of areas meet at its hub, so that those across from each other share no edge.
    """
    seeds = {area: [spots[area]] for area in free}
    borders = _open_borders(board, spots, step)
    for pair in borders:
        for one, other in (pair, pair[::-1]):
            if one in seeds:
                seeds[one] += [spots[one] + x * (spots[other] - spots[one]) for x in (0.2, 0.4)]
    for ring, hub in _rings(borders, spots):
        radius = 0.6 * hub.distance(shapely.LinearRing([spots[area] for area in ring]))
        for area in set(ring).intersection(free):
            spoke = spots[area] - hub.coords[0]
            seeds[area] += [hub.coords[0] + spoke * x for x in (radius / np.hypot(*spoke), 0.65)]
    if not (drawing.earth or drawing.land or drawing.field):
        seeds |= {sea: [spots[sea]] for sea in board.seas}
    points = np.vstack(list(seeds.values()))
    middle, reach = points.mean(axis=0), 200 * (np.ptp(points, axis=0).max() + step)
    # Four far points close every cell.
    diagram = spatial.Voronoi([*(points - middle) / reach, (1, 0), (0, 1), (-1, 0), (0, -1)])
    corners, regions = diagram.vertices * reach + middle, iter(diagram.point_region)
    return {
        area: shapely.union_all(
            [shapely.multipoints(corners[diagram.regions[next(regions)]]).convex_hull for _ in own]
        )
        for area, own in seeds.items()
    }


def _ground(
    board: Map,
    spots: dict[str, Any],
    step: float,
    drawn: dict[str, Shape],
    cells: dict[str, Shape],
    project: Any,
) -> tuple[Shape, Shape]:
    """All the land, and the part of it that the areas with no outline may share."""
    drawing = board.drawing
    field = _shape(drawing.field, project)
    if drawing.land:
        land = _shape(drawing.land, project)
        return land, land.intersection(field) if drawing.field else land
    if drawing.earth:
        land = project.land()
        around = shapely.multipoints([spots[area] for area in board.areas]).convex_hull.buffer(step)
        return land, land.intersection(field if drawing.field else around)
    if not drawing.field:
        field = _islands(board, spots, step, cells)
    return shapely.union_all([field, *drawn.values()]), field


def _islands(board: Map, spots: dict[str, Any], step: float, cells: dict[str, Shape]) -> Shape:
    """Made-up coasts, with water between the groups of areas that borders join."""
    islands, borders = [], _open_borders(board, spots, step)
    for group in map(set, board.groups(board.areas, by=BORDER)):
        bones = [shapely.Point(spots[area]) for area in sorted(group)]
        bones += [shapely.LineString([spots[a], spots[b]]) for a, b in borders if a in group]
        body = shapely.union_all(shapely.buffer(bones, step)).buffer(-0.4 * step)
        filled = shapely.union_all(shapely.polygons(shapely.get_exterior_ring(_parts(body))))
        own = shapely.union_all([cells[area] for area in sorted(group) if area in cells])
        # Areas much closer together than the rest would be worn away.
        wear = min(step, 2 * min((_room(cells, spots, x) for x in group if x in cells), default=0))
        islands.append(filled.intersection(own).buffer(-0.25 * wear).buffer(0.15 * wear))
    return shapely.union_all(islands)


def _room(cells: dict[str, Shape], spots: dict[str, Any], area: str) -> float:
    return float(cells[area].boundary.distance(shapely.Point(spots[area])))


def _parts(shape: Shape) -> Any:
    return shapely.get_parts(_solid(shape))


def _gathered(shares: dict[str, Shape], spots: dict[str, Any], step: float) -> dict[str, Shape]:
    """The same, with ground that water cuts off from its area given to the area that it adjoins."""
    parts = [(area, part) for area, share in shares.items() for part in _parts(share)]
    held: dict[int, str] = {}
    for n in sorted(range(len(parts)), key=lambda n: _remoteness(*parts[n], spots)):
        if parts[n][0] not in held.values():
            held[n] = parts[n][0]
    tree = shapely.STRtree([part for _, part in parts])
    edges = {}
    for n in sorted(set(range(len(parts))) - set(held), key=lambda n: -parts[n][1].area):
        wider = parts[n][1].buffer(1e-6 * step)
        others = (int(m) for m in tree.query(wider, "intersects") if m != n)
        edges[n] = {m: wider.intersection(parts[m][1]).length for m in others}
    while edges:
        joins = [(length, n, m) for n in edges for m, length in edges[n].items() if m in held]
        # With nothing left to join, the largest part is on an island of its own.
        _, n, m = max(joins, default=(0, next(iter(edges)), -1))
        held[n] = held.get(m, parts[n][0])
        del edges[n]
    gathered: dict[str, list[Shape]] = {area: [] for area in shares}
    for n, area in held.items():
        gathered[area].append(parts[n][1])
    return {area: _fused(own, step) for area, own in gathered.items()}


def _remoteness(area: str, part: Shape, spots: dict[str, Any]) -> float:
    return float(part.distance(shapely.Point(spots[area])))


def _fused(parts: list[Shape], step: float) -> Shape:
    """One shape, without the seams that rounding leaves between its parts."""
    return _solid(shapely.union_all(shapely.buffer(parts, 1e-6 * step, join_style="bevel")))


def _shared_edges(territories: dict[str, Shape], step: float) -> dict[Pair, Shape]:
    names, shapes = list(territories), list(territories.values())
    wider = shapely.buffer(shapes, _HAIRLINE * step, quad_segs=2)
    edges = {}
    for n, m in shapely.STRtree(shapes).query(wider, "intersects").T:
        if n < m and (edge := shapes[m].boundary.intersection(wider[n])).length > _CORNER * step:
            edges[names[n], names[m]] = edge
    return edges
