import copy
import itertools
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import gamelab as gl

COLUMNS = {"1:2": "AE AE AR Ar Ar Dr", "1:1": "AE Ar Ar Dr Dr DR", "3:1": "Ar Dr DR EX DR DE"}
CRT = gl.ResultsTable({name: cells.split() for name, cells in COLUMNS.items()}, title="Melee")


def chances(dist):
    return {x: p for x, p in zip(dist.outcomes.tolist(), dist.chances.tolist(), strict=True) if p}


def test_shifts_and_modifiers_stop_at_the_edges():
    cells, numbers = [x.split() for x in COLUMNS.values()], np.arange(-7, 8)
    batch = CRT.odds(list(COLUMNS), shift=numbers[:, None], modifier=numbers[:, None, None])
    for (i, plus), (j, shift), k in itertools.product(
        enumerate(numbers.tolist()), enumerate(numbers.tolist()), range(3)
    ):
        seen = Counter(cells[np.clip(k + shift, 0, 2)][np.clip(x + plus, 0, 5)] for x in range(6))
        expected = {x: n / 6 for x, n in seen.items()}
        assert chances(batch[i, j, k]) == expected
        assert chances(CRT.odds(CRT.columns[k], shift=shift, modifier=plus)) == expected


def test_finding_a_column():
    assert CRT.odds("3-1") == CRT.odds(7) == CRT.odds("3:1") != CRT.odds(2.9) == CRT.odds("1:1")
    assert CRT.odds(0.1) == CRT.odds("1:2")
    fire = gl.ResultsTable({"1-5": {"1-6": 0}, "6-10": {"1-6": 1}, "11+": {"1-6": 2}})
    assert fire.odds([0, 5, 6, 40]).mean().tolist() == [0, 0, 1, 2]
    assert CRT.odds("1:1").p("AR") == 0
    with pytest.raises(ValueError, match="no column '2:1'"):
        CRT.odds("2:1")


def test_a_table_is_rolled_in_a_rule_and_travels():
    def attack(play):
        return play.roll(CRT.odds("1:1", shift=play.roll("d2") - 1))

    assert gl.odds(attack).p("DR") == pytest.approx((1 / 6 + 2 / 6) / 2)
    assert copy.deepcopy(CRT) == gl.ResultsTable(CRT.to_frame(), title="Melee") == CRT


@pytest.mark.parametrize("roll", ["2d6", "d4", "d10", "2d4kh1"])
@pytest.mark.filterwarnings("ignore:On the new dice")
def test_a_refit_is_the_nearest_that_keeps_the_order(roll):
    new, weights = CRT.refit(roll), gl.dice(roll).chances
    for name, typed in COLUMNS.items():
        order, old = [x for x, _ in itertools.groupby(typed.split())], chances(CRT.odds(name))

        def distance(cells, old=old):
            return sum(abs(p - weights[[x == y for y in cells]].sum()) for x, p in old.items()) / 2

        every = itertools.combinations_with_replacement(order, len(weights))
        distances = {cells: distance(cells) for cells in every}
        assert distances[tuple(new.to_frame()[name])] == pytest.approx(min(distances.values()))
        assert new.moved[name] == pytest.approx(min(distances.values()))


def test_a_refit_keeps_rows_for_modifiers_and_names_what_it_loses():
    table = gl.ResultsTable({"a": {"<=0": "rout", "1-3": "miss", "4-6": "hit", "7+": "kill"}})
    assert table.refit("d100").to_frame()["a"].to_dict() == {
        "≤0": "rout",
        "1–50": "miss",
        "51–100": "hit",
        "101+": "kill",
    }
    assert table.refit("2d6").rows[0::12] == ("≤1", "13+")
    with pytest.warns(UserWarning, match="no room for crit"):
        gl.ResultsTable({"a": {1: "crit", "2-100": "hit"}}, "d100").refit("d6")


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        ({"a": ["x"] * 5}, "list of 6 results"),
        ({"a": {"1-3": "x", "5-6": "y"}}, "gap"),
        ({"a": {"1-3": "x", "3+": "y"}}, "overlap"),
        ({"a": {"low": "x"}}, "not a roll"),
        ({"a": {"1-6": "x"}, "b": {"1-5": "x"}}, "Column b has no result for 6"),
        (pd.DataFrame({"a": ["x", None]}, ["1-3", "4-6"]), "A result is text"),
        ([], "must map headings"),
    ],
)
def test_faults_are_named(columns, words):
    with pytest.raises((ValueError, TypeError), match=words):
        gl.ResultsTable(columns)


def test_the_chart_and_the_player_aid(tmp_path):
    ax = gl.plot(CRT, mark="DR")
    assert ax.get_title("left") == "The chance of DR goes from 0% at 1:2 to 33.3% at 3:1"
    assert sum(bar.get_width() for bar in ax.patches) == pytest.approx(3)
    rude = "<b>$x_$</b>"
    table = gl.ResultsTable({rude: {"1-3": rude, "4-6": "hit"}}, title=rude, notes=[rude])
    page = BeautifulSoup(gl.save(table, tmp_path / "aid.html").read_text("utf-8"), "html.parser")
    assert not page.find("b") and page.h1.text == rude
    assert [cell.text for cell in page.find_all("td")] == [rude, "hit"]
    assert len({cell["style"] for cell in page.find_all("td")}) == 2
    assert gl.save(table, tmp_path / "aid.pdf").read_bytes().startswith(b"%PDF")
    with pytest.raises(ValueError, match="a player aid ends in"):
        gl.save(table, tmp_path / "aid.txt")
