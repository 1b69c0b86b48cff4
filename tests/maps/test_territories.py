"""The shapes, held against the links, known distances and known areas."""

import itertools
from pathlib import Path

import numpy as np
import pytest
import shapely

import gamelab as gl
from gamelab.maps.earth import Projection
from gamelab.maps.territories import layout_of

BUNDLED = ("britannia/map.toml", "royal_house/europe.toml", "vietnam/map.toml")
RELEASED = Path(__file__).parents[1] / "released" / "data"
SQUARE = [[0, 0], [4, 0], [4, 4], [0, 4]]


def touching(layout):
    """The pairs of areas between which one can step, at several places, from edge to ground."""
    names, shapes = list(layout.territories), list(layout.territories.values())
    ground, found = shapely.STRtree(shapes), set()
    for name, shape in layout.territories.items():
        around = shape.buffer(layout.step / 200, quad_segs=1).boundary
        steps = shapely.line_interpolate_point(
            around, np.arange(0, around.length, layout.step / 50)
        )
        others, counts = np.unique(ground.query(steps, "within")[1], return_counts=True)
        found |= {frozenset([name, names[n]]) for n in others[counts > 3] if names[n] != name}
    return found


def pairs(edges):
    return set(map(frozenset, edges))


@pytest.mark.parametrize("name", BUNDLED)
def test_bundled_territories_touch_exactly_where_they_border(name):
    board = gl.read_map(gl.example(name))
    layout = layout_of(board)
    closed = pairs([("North Vietnam", "Quang Tri")] if "vietnam" in name else [])
    assert touching(layout) == pairs(board.graph(by="border").edges) | closed
    assert (pairs(layout.barriers), layout.bridges) == (closed, [])
    shapes = list(layout.territories.values())
    assert shapely.union_all(shapes).area == pytest.approx(shapely.area(shapes).sum(), rel=1e-4)
    water = layout.land.boundary
    for area in board.areas:
        assert layout.territories[area].contains(shapely.Point(layout.spots[area]))
        if board.neighbours(area, by=("coast", "strait")):
            assert layout.territories[area].distance(water) < 0.01
    assert not any(layout.land.contains(shapely.Point(layout.spots[sea])) for sea in board.seas)


@pytest.mark.parametrize("name", BUNDLED)
def test_a_released_map_has_each_misleading_edge_marked(name):
    board = gl.read_map(RELEASED / name)
    layout = layout_of(board)
    found = touching(layout)
    links = pairs(board.graph().edges)
    assert found - links <= pairs(layout.barriers) and links.isdisjoint(pairs(layout.barriers))
    assert pairs(layout.bridges) == pairs(board.graph(by="border").edges) - found


def test_a_torus_is_squares_with_its_wrapped_borders_marked():
    cells = list(itertools.product(range(4), repeat=2))
    areas = {
        f"{x}{y}": {"at": [x, y], "borders": [f"{(x + 1) % 4}{y}", f"{x}{(y + 1) % 4}"]}
        for x, y in cells
    }
    layout = layout_of(gl.Map(areas))
    assert layout.territories["11"].hausdorff_distance(shapely.box(0.5, 0.5, 1.5, 1.5)) < 1e-4
    wrapped = [(f"0{n}", f"3{n}") for n in range(4)] + [(f"{n}0", f"{n}3") for n in range(4)]
    assert (pairs(layout.bridges), layout.barriers) == (pairs(wrapped), {})


def test_a_strait_has_water_in_it():
    isles = gl.Map({"A": {"borders": ["B"]}, "B": {"straits": ["C"]}, "C": {}})
    assert touching(layout_of(isles)) == pairs(["AB"])


def test_the_first_outline_has_an_overlap_and_other_areas_share_the_rest():
    areas = {"A": {"at": [0.5, 2], "borders": ["B"]}, "B": {"at": [1.5, 2], "borders": ["C"]}}
    outlines = {"A": [[-9, -9], [1, -9], [1, 9], [-9, 9]], "B": [[0, 0], [2, 0], [2, 4], [0, 4]]}
    board = gl.Map(areas | {"C": {"at": [3, 2]}}, drawing={"land": SQUARE, "outlines": outlines})
    found = [shape.area for shape in layout_of(board).territories.values()]
    assert found == pytest.approx([4, 4, 8], rel=1e-4)


def test_ground_across_a_bay_goes_to_the_area_that_it_adjoins():
    horseshoe = [[0, 0], [3, 0], [3, 9], [2, 9], [2, 1], [1, 1], [1, 9], [0, 9]]
    areas = {"West": {"at": [0.5, 8], "borders": ["East"]}, "East": {"at": [2.5, 2]}}
    shapes = layout_of(gl.Map(areas, drawing={"land": horseshoe})).territories
    assert shapes["East"].contains(shapely.Point(2.5, 8.5))


def test_an_area_with_no_ground_is_named():
    areas = {"A": {"at": [1, 1], "borders": ["B"]}, "B": {"at": [3, 3]}}
    with pytest.raises(ValueError, match="'B' has no ground"):
        layout_of(gl.Map(areas, drawing={"outlines": {"A": SQUARE, "B": SQUARE}}))


def test_distances_on_the_page_are_those_on_the_globe():
    board = gl.read_map(gl.example("royal_house/europe.toml"))
    spots = layout_of(board).spots
    for one, other in itertools.combinations(board.areas, 2):
        (a, b), (c, d) = np.radians([board[one].at, board[other].at])
        arc = np.arccos(np.sin(b) * np.sin(d) + np.cos(b) * np.cos(d) * np.cos(a - c))
        assert np.hypot(*spots[one] - spots[other]) == pytest.approx(6371 * arc, rel=0.015)


@pytest.mark.parametrize(
    ("corners", "town", "square_km"),
    [
        ([(-11, 51), (-5, 56)], (-8, 53), 84_000),  # Ireland
        ([(175, 65), (190, 72)], (180.5, 71.2), 7_600),  # Wrangel Island, astride 180 degrees
        ([(-170, -55), (170, 75)], (47, -19), 587_000),  # Madagascar, on a map of the world
    ],
)
def test_islands_have_their_true_areas(corners, town, square_km):
    project = Projection(corners)
    [island] = [x for x in project.land().geoms if x.contains(shapely.Point(project(town)))]
    assert island.area == pytest.approx(square_km, rel=0.04)
