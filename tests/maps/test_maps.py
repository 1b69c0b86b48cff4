import copy
import itertools
import pickle

import matplotlib.pyplot as plt
import pytest

import gamelab as gl

ISLES = """
format = 1
name = "Isles"
[areas.North]
at = [0, 2]
borders = ["Middle"]
seas = ["Sound"]
[areas.Middle]
at = [0, 1]
borders = ["South"]
terrain = "marsh"
gold = 3
[areas.South]
at = [0, 0]
straits = ["Røst $1$"]
[areas."Røst $1$"]
at = [2, 0]
seas = ["Sound"]
port = true
[seas.Sound]
at = [2, 2]
"""


@pytest.fixture
def load(tmp_path):
    def load(old="", new="", encoding="utf-8"):
        (tmp_path / "isles.toml").write_text(ISLES.replace(old, new), encoding)
        return gl.read_map(tmp_path / "isles.toml")

    return load


def test_links_are_followed_by_kind(load):
    isles = load()
    assert isles.neighbours("Middle") == ("North", "South")
    assert isles.distance("North", "Røst $1$") == 3
    assert isles.distance("North", "Røst $1$", by="coast") == 2
    assert isles.distance("North", "Røst $1$", by=("border", "port")) is None
    assert isles.groups(["North", "South", "Røst $1$"]) == [("Røst $1$", "South"), ("North",)]
    assert (isles["Middle"].terrain, isles["Middle"].get("gold")) == ("marsh", 3)


def test_distances_on_a_grid_are_manhattan():
    cells = list(itertools.product(range(4), range(3)))
    grid = gl.Map(
        {
            f"{x},{y}": {
                "borders": [f"{a},{b}" for a, b in cells if (a - x, b - y) in [(1, 0), (0, 1)]]
            }
            for x, y in cells
        }
    )
    assert grid.distances("1,1") == {f"{x},{y}": abs(x - 1) + abs(y - 1) for x, y in cells}
    assert len(gl.plot(grid).texts) == 12
    plt.close()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_map_is_a_value_however_it_was_saved(load, encoding):
    assert {load(): 1}[load(encoding=encoding)] == 1
    assert pickle.dumps(load()) == pickle.dumps(load(encoding=encoding))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('["Middle"]', '["Midle"]', "'North' lists 'Midle'.*Did you mean 'Middle'"),
        ("[seas.Sound]", "[areas.North]", "North"),
        ("[seas.Sound]", "[areas.north]\n[seas.Sound]", "'north' is a duplicate of 'North'"),
        ('["Middle"]', '["Middle", "Middle"]', "'Middle' twice"),
        ("[seas.Sound]", "[areas.Far]\nat = [9, 9]\n[seas.Sound]", "Unreachable.*'Far'"),
        ('borders = ["South"]', 'border = ["South"]', "Did you mean 'borders'"),
        ('borders = ["South"]', 'borders = "South"', "list of names"),
        ("at = [0, 1]", "at = [0, nan]", "'Middle', at must be"),
        ("at = [0, 1]", "", "'Middle' has no at"),
        ("format = 1", "format = 3", "from a newer gamelab"),
    ],
)
def test_faults_are_named(load, old, new, message):
    with pytest.raises(ValueError, match=f"isles.toml.*{message}"):
        load(old, new)


def test_own_keys_are_kept_even_if_a_drawing_has_keys_of_those_names(load):
    own = 'outline = "bold"\noutlines = 2\nland = "Ireland"\ndrawing = true\nearth = 5\nfield = 1'
    middle = load("gold = 3", own)["Middle"]
    assert middle.extra == (
        ("outline", "bold"), ("outlines", 2), ("land", "Ireland"), ("drawing", True), ("earth", 5),
        ("field", 1),
    )  # fmt: skip


def with_drawing(load, text):
    return load("format = 1", f"format = 2\ndrawing = {{ {text} }}")


def test_a_drawing_changes_no_area_or_link(load):
    plain, drawn = load(), with_drawing(load, "outlines.North = [[-1, 2], [1, 1.5], [0, 3]]")
    assert [drawn[area] for area in drawn] == [plain[area] for area in plain]
    assert list(drawn.graph().edges) == list(plain.graph().edges)
    assert plain != drawn == copy.deepcopy(drawn)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("outline = 1", "cannot have 'outline'. Did you mean 'outlines'"),
        ('earth = "yes"', "earth must be true or false"),
        ("land = [[0, 0], [1, 1]]", "drawing.land needs 3 or more points"),
        ("field = []", "drawing.field needs 3 or more points"),
        ("field = [[0, 0], [1, 1], [2, nan]]", r"field has the point \[2, nan\]"),
        ("field = [[0, 0], [1, 1], [2, 5, 1]]", "write two numbers"),
        ("outlines = [[0, 0]]", "outlines must be a table"),
        ("outlines.Nort = [[0, 0], [1, 1], [2, 0]]", "Did you mean 'North'"),
        ("outlines.Sound = [[0, 0], [1, 1], [2, 0]]", "cannot have 'Sound'"),
        ("earth = true, land = [[10, 105], [11, 105], [11, 106]]", "longitude, latitude"),
        ('landmarks = { kind = "wood" }', "a table of its own"),
        ('landmarks = [{ kind = "river" }]', "Landmark 1 has kind = 'river'; use stream"),
        ('landmarks = [{ kind = "lake", points = [[0, 0], [1, 1]] }]', "3 or more points"),
        ('landmarks = [{ kind = "road", name = 66 }]', "put it in quotes"),
    ],
)
def test_faults_in_a_drawing_are_named(load, text, message):
    with pytest.raises(ValueError, match=f"isles.toml.*{message}"):
        with_drawing(load, text)


def test_a_drawing_needs_to_know_where_the_areas_are():
    with pytest.raises(ValueError, match="'A' has no at"):
        gl.Map({"A": {}}, drawing={"earth": True})


def test_a_path_is_a_shortest_way_and_an_area_reads_as_its_table():
    ring = gl.Map(
        {
            "A": {"borders": ["B", "C"], "gold": 2},
            "B": {},
            "C": {},
            "D": {"borders": ["C", "B"]},
            "E": {"straits": ["D"]},
        }
    )
    assert ring.path("A", "E") == ("A", "B", "D", "E")
    assert ring.path("A", "A") == ("A",) and ring.path("A", "E", by="border") is None
    assert (ring["A"]["gold"], ring["A"]["terrain"], ring["A"][0]) == (2, ring["A"].terrain, "A")
    with pytest.raises(ValueError, match="gold"):
        ring["A"]["glod"]
    plain, marked = (len(gl.plot(ring, mark=x).lines) for x in ((), "D"))
    assert marked == plain + 1
