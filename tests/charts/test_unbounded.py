"""What is drawn and printed when a sample cannot bound a mean, and what a verdict covers."""

import math

import pandas as pd
import pytest
from small_games import game

import gamelab as gl
from gamelab.charts.export.html_report import _figure

WORDS = "the sample cannot bound the mean"


def words(ax):
    texts = ax.figure.findobj(lambda artist: hasattr(artist, "get_text"))
    return " ".join(" ".join(text.get_text() for text in texts).split())


def title(data, **options):
    return " ".join(gl.plot(data, **options).get_title("left").split())


def prizes(odds, stake=1):
    return gl.estimate([stake * (turn % odds == odds - 1) for turn in range(30)]).named("gold")


@pytest.fixture
def table():
    return gl.sweep(prizes, {"odds": [2, 40, 5, 50]})


@pytest.mark.parametrize("kind", ["lines", "intervals"])
def test_an_unbounded_row_is_marked_and_explained(table, kind):
    ax = gl.plot(table, kind=kind)
    assert WORDS in words(ax)
    assert sum(line.get_linestyle() == ":" for line in ax.lines) == 2


def test_heat_maps_and_means():
    grid = gl.sweep(prizes, {"odds": [2, 40], "stake": [1, 2]})
    assert f"In 2 of the 4 cells, {WORDS}" in words(gl.plot(grid, kind="heatmap"))
    assert WORDS in words(gl.plot(pd.DataFrame({"gold": [0, 0, 0]}), kind="means"))


@pytest.mark.parametrize("suffix", [".md", ".html", ".csv"])
def test_saved_tables(table, suffix, tmp_path):
    gl.save(table, path := tmp_path / f"gold{suffix}")
    text = path.read_text("utf-8")
    assert "unbounded" in text and "inf" not in text


def test_an_assessment_and_its_report():
    def step(_, play):
        play.choose(0, ("left", "right"))
        return gl.End(scores=(1000 * (play.roll("d10000") == 1),))

    found = gl.assess(game(step, players=1), lambda *_: "left", exact=False, games=20)
    row = found.set_index("measure").loc["mean score"]
    assert row["sentence"] == f"The mean score is about 0 ({WORDS})."
    assert row["high"] == math.inf and "inf" not in repr(found)
    assert _figure({**row, "measure": ""})["interval"] == WORDS
    assert WORDS in words(gl.plot(found, kind="skill"))


@pytest.mark.parametrize("kind", ["lines", "bars"])
def test_sliders(kind):
    view = gl.explore(lambda odds: prizes(odds), {"odds": [40, 50]}, of="gold", kind=kind)
    assert WORDS in words(view.ax)


def duel(crits):
    def step(_, play):
        winner = play.roll("d2") - 1
        play.tally("crits", int(play.roll("d100") <= crits))
        return gl.End(winner=winner)

    return game(step)


def test_a_comparisons_title_covers_what_it_does_not_draw():
    assert title(gl.compare(duel(10), duel(16))) == (
        "Nothing drawn here changes, but crits rises from 0.1 to 0.16"
    )
    assert title(gl.compare(duel(10), duel(10))) == "None of these changes"
    old, new, none = (gl.simulate(duel(crits), games=500) for crits in (10, 16, 0))
    change = gl.compare(old, new)
    assert title(change).startswith("No change drawn here stands out, but crits rises from about")
    assert "crits rises" in title(change, of="length")
    assert "crits rises" in title(gl.compare(none, new))
    assert WORDS in words(gl.plot(gl.compare(none, new), of="crits"))
    assert "cannot rule one out" in title(gl.compare(old, old), of="length")


def test_luck_names_the_outcome_that_it_cannot_explain():
    seen = {"win": 43, "tie": 5, "loss": 52}
    assert '"tie" came up in 5' in gl.check_luck(seen, gl.Odds(0.5, 0.001, 0.499)).verdict


def test_luck_says_when_it_tested_only_ranges():
    evens = gl.check_luck(list(range(2, 101, 2)), gl.d(100))
    assert evens.fits and "Only 10 ranges of outcomes were tested" in evens.verdict
