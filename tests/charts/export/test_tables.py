import csv

import mistune
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import gamelab as gl


def cells(path):
    """The table as a reader sees it, through parsers that are not ours."""
    text = path.read_text(encoding="utf-8-sig")
    if path.suffix == ".csv":
        return list(csv.reader(text.splitlines()))
    page = BeautifulSoup(mistune.html(text) if path.suffix == ".md" else text, "html.parser")
    assert not page.select("script, b, em, a, img, code, del")
    return [[cell.get_text() for cell in row.select("th, td")] for row in page.select("tr")]


@pytest.fixture
def hits():
    knobs = {"sides": [4, 8], "need": [2, 3, 4]}
    return gl.sweep(lambda sides, need: {"chance": gl.d(sides).at_least(need)}, knobs)


@pytest.mark.parametrize("name", ["odds.md", "odds.html"])
def test_two_knobs_make_a_grid_of_percentages(hits, tmp_path, name):
    assert cells(gl.save(hits, tmp_path / name)) == [
        ["need", "sides 4", "sides 8"],
        ["2", "75%", "87.5%"],
        ["3", "50%", "75%"],
        ["4", "25%", "62.5%"],
    ]
    assert cells(gl.save(hits, tmp_path / name, grid=False, percent=False))[1] == ["4", "2", "0.75"]


def test_a_csv_has_bare_numbers(hits, tmp_path):
    assert cells(gl.save(hits, tmp_path / "odds.csv"))[:2] == [
        ["need", "chance at sides 4 (%)", "chance at sides 8 (%)"],
        ["2", "75", "87.5"],
    ]


def test_samples_carry_intervals_and_failures_are_named(tmp_path):
    def model(a, b, c):
        return {"win": 0.5 / (a * b != 4), "win_low": 0.4, "win_high": 0.625}

    with pytest.warns(UserWarning):
        table = gl.sweep(model, {"a": [1, 2], "b": [1, 2], "c": 7})
    page = gl.save(table, tmp_path / "odds.md")
    assert cells(page)[2] == ["2", "50% (40% to 62.5%)", "failed"]
    for note in ("With c 7.", "95% intervals", "Failed at a=2, b=2: ZeroDivisionError"):
        assert note in page.read_text()
    row = cells(gl.save(table, tmp_path / "odds.csv"))[2]
    assert row == ["7", "2", "50", "40", "62.5", "failed", "failed", "failed"]


NAMES = ["<script>x</script>", "a|b", "*c* _d_ `e` ~~f~~", "[g](h)", "&amp; é", "back\\slash"]


@pytest.mark.parametrize("name", ["odds.md", "odds.html"])
def test_names_stay_text(tmp_path, name):
    table = gl.sweep(lambda unit: {"<b>cost</b>": -2}, {"unit": NAMES})
    found = cells(gl.save(table, tmp_path / name))
    assert found == [["unit", "<b>cost</b>"], *([unit, "−2"] for unit in NAMES)]


def test_text_is_never_a_formula_and_numbers_stay_numbers(tmp_path):
    table = gl.sweep(lambda unit: {"=cost": -2.5}, {"unit": ["=1+1", "+a", "-b", " @c", -3]})
    units = ["'=1+1", "'+a", "'-b", "' @c", "-3"]
    found = cells(gl.save(table, tmp_path / "odds.csv"))
    assert found == [["unit", "'=cost"], *([unit, "-2.5"] for unit in units)]


def test_any_table_can_be_saved(tmp_path):
    table = pd.DataFrame({"cost": [3, None]}, index=pd.Index(["pike", "shot"], name="unit"))
    found = cells(gl.save(table, tmp_path / "units.html"))
    assert found == [["unit", "cost"], ["pike", "3"], ["shot", "n/a"]]


def test_bad_options_are_named(hits, tmp_path):
    with pytest.raises(ValueError, match=r"\.md, \.html or \.csv"):
        gl.save(hits, tmp_path / "odds.png")
    with pytest.raises(ValueError, match="Did you mean 'chance'"):
        gl.save(hits, tmp_path / "odds.md", of="chanse")
    with pytest.raises(ValueError, match="two knobs"):
        gl.save(hits[hits["need"] == 2], tmp_path / "odds.md", grid=True)
    assert not list(tmp_path.iterdir())
