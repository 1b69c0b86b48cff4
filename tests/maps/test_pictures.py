import itertools

import matplotlib.pyplot as plt
import numpy as np
import pytest
import shapely
from matplotlib.colors import to_hex
from matplotlib.text import Text

import gamelab as gl
from gamelab.maps.territories import layout_of

ROW = gl.Map(
    {
        "West": {"at": [0, 0], "borders": ["Middle"], "seas": ["Bay"]},
        "Middle": {"at": [1, 0], "borders": ["$East$"]},
        "$East$": {"at": [2, 0]},
    },
    {"Bay": {"at": [0, 1.5]}},
    name="Row",
)
INKS = {"red": "#cc0000", "blue": "#0000cc"}


@pytest.fixture(autouse=True)
def _close():
    yield
    plt.close("all")


def fills(ax):
    return {x.get_label(): (x.get_facecolor(), x.get_hatch()) for x in ax.patches if x.get_label()}


def key(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_territories_and_seas_take_their_owners_colours():
    owners = {"West": "red", "Middle": "blue", "Bay": "red"}
    ax = gl.plot(ROW, owners=owners, colours=INKS)
    found = fills(ax)
    assert [np.argmax(found[area][0][:3]) for area in owners] == [0, 2, 0]
    assert found["$East$"] not in (found["West"], found["Middle"])
    assert ax.get_title("left") == "Row: red holds the most areas, 2"
    assert (key(ax), ax.get_aspect()) == (["red", "blue", "coast"], 1)


def test_values_are_written_and_shaded():
    ax = gl.plot(ROW, values={"West": 0.25, "Middle": 0.5}, percent=True)
    assert {"West\n25%", "$East$"} <= {text.get_text() for text in ax.texts}
    assert sum(fills(ax)["West"][0]) > sum(fills(ax)["Middle"][0])


def test_counters_have_their_sides_colour_and_stand_in_their_area():
    pieces = {"West": 3, "Middle": {"red": 0, "blue": ["Ney", "Foot", "Foot"]}, "$East$": []}
    ax = gl.plot(ROW, owners={"West": "red"}, pieces=pieces, colours=INKS)
    found = {}
    for text in (text for text in ax.texts if text.get_bbox_patch()):
        middle = ax.transData.inverted().transform(text.get_window_extent().corners().mean(axis=0))
        [area] = [x for x in ax.patches if x.get_label() and x.get_path().contains_point(middle)]
        found[text.get_text().strip()] = area.get_label(), to_hex(text.get_bbox_patch().get_fc())
    assert found == {
        "3": ("West", INKS["red"]),
        "Ney": ("Middle", INKS["blue"]),
        "Foot ×2": ("Middle", INKS["blue"]),
    }


@pytest.mark.parametrize("name", ["vietnam/map.toml", "royal_house/europe.toml"])
def test_a_crowded_position_stays_legible(name):
    board = gl.read_map(gl.example(name))
    ax = gl.plot(board, pieces={area: {0: 2, 1: 11} for area in board.areas}, seats=["Us", "Them"])
    ax.figure.draw_without_rendering()
    boxes = [Text.get_window_extent(text) for text in ax.texts]
    assert len(boxes) == 3 * len(board.areas) + len(board.seas)
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
    assert all(ax.bbox.contains(*box.min) and ax.bbox.contains(*box.max) for box in boxes)
    assert key(ax)[:2] == ["Us", "Them"]


@pytest.mark.parametrize("theme", ["light", "dark", "print"])
def test_ten_owners_all_look_different(theme):
    board = gl.Map({f"{n}": {"at": [n, 0], "borders": [f"{n - 1}"] * (n > 0)} for n in range(10)})
    with gl.theme(theme):
        ax = gl.plot(board, owners={area: int(area) for area in board}, labels=False)
    assert len(set(fills(ax).values())) == 10 and not ax.texts


def test_edges_that_would_mislead_are_marked():
    links = {"A": ["B"], "B": ["D"], "C": ["A"], "D": []}
    areas = {x: {"at": [n + 0.5, 0.5], "borders": links[x]} for n, x in enumerate("ABCD")}
    outlines = {x: [[n, 0], [n + 1, 0], [n + 1, 1], [n, 1]] for n, x in enumerate("ABCD")}
    ax = gl.plot(gl.Map(areas, drawing={"outlines": outlines}))
    lines = {each.get_label(): each.get_segments() for each in ax.collections}
    assert {round(line[:, 0].mean(), 1) for line in lines["no crossing"]} == {2, 3}
    assert {tuple(line[[0, -1], 0].astype(int)) for line in lines["border"]} == {(0, 2), (1, 3)}
    assert key(ax) == ["no crossing", "border"]


def test_a_line_to_a_sea_starts_in_its_area_and_goes_by_water():
    board = gl.read_map(gl.example("britannia/map.toml"))
    layout, found = layout_of(board), set()
    [lines] = [x.get_segments() for x in gl.plot(board).collections if x.get_label() == "coast"]
    for line in lines:
        [area] = [x for x, at in layout.territories.items() if shapely.contains_xy(at, *line[0])]
        [sea] = [x for x in board.seas if np.allclose(layout.spots[x], line[-1])]
        found.add((area, sea))
        assert layout.land.intersection(shapely.LineString(line)).length < 25  # km
    assert found == {(x, sea) for sea in board.seas for x in board.neighbours(sea, by="coast")}


@pytest.mark.parametrize("kind", ["stream", "road", "height", "wood", "lake"])
def test_a_landmark_shows_where_it_is(kind):
    field, mark = [[0, 0], [9, 0], [9, 9], [0, 9]], [[1, 1], [3, 1], [3, 3], [1, 3]]
    pictures = []
    for marks in ([], [{"kind": kind, "points": mark}]):
        ax = gl.plot(gl.Map({"A": {"at": [7, 7]}}, drawing={"field": field, "landmarks": marks}))
        ax.figure.canvas.draw()
        pictures.append(np.array(ax.figure.canvas.buffer_rgba())[::-1])
    changed = np.argwhere((pictures[0] != pictures[1]).any(axis=2))[:, ::-1]
    corners = ax.transData.inverted().transform([changed.min(axis=0), changed.max(axis=0)])
    assert corners.ravel() == pytest.approx([1, 1, 3, 3], abs=0.2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pieces": {"Wets": {"red": 1}}}, "Did you mean 'West'"),
        ({"pieces": {"West": 2}}, "'West', which has no owner"),
        ({"pieces": {"West": {"red": -1}}}, "a count of 0 or more"),
        ({"pieces": {"West": {"red": [1, 2]}}}, "a list of names"),
        ({"pieces": ["West"]}, "pieces must be a dict"),
        ({"pieces": {"West": {"green": 1}}, "colours": INKS}, "no entry for the owner 'green'"),
        ({"owners": {"West": "red"}, "colours": {"red": "rde"}}, "no colour"),
        ({"owners": {}, "values": {"West": 1}}, "not both"),
    ],
)
def test_faults_in_a_position_are_named(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        gl.plot(ROW, **options)
