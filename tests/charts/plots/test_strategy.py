import pytest
from bluffing_games import KuhnForChips, LiarsDice, Well

import gamelab as gl


def title(ax):
    return " ".join(ax.get_title("left").split())


def test_the_bars_are_the_chances():
    table = gl.solve(KuhnForChips()).strategy()
    ax = gl.plot(table[table.seat == 1])
    names = [name.get_text() for name in ax.get_yticklabels()]
    bets = dict(zip(names, (bar.get_width() for bar in ax.containers[1]), strict=True))
    assert [bets["(0, 'p')"], bets["(2, 'b')"]] == pytest.approx([1 / 3, 1])
    assert "Seat 1 mixes" in title(ax) and "33%" in title(ax)


def test_an_option_that_is_never_taken_is_not_in_the_key():
    ax = gl.plot(gl.solve(Well()).strategy(), seats=["Ann", "Bo"])
    assert [x.get_text() for x in ax.get_legend().get_texts()] == ["paper", "scissors", "well"]
    assert title(ax).startswith("Ann mixes")


def test_a_long_strategy_says_what_is_left_out():
    ax = gl.plot(gl.solve(LiarsDice(4)).strategy())
    assert len(ax.get_yticklabels()) == 14
    assert any("14 commonest of" in " ".join(text.get_text().split()) for text in ax.texts)


def test_charts_of_a_game_for_score_show_scores(tmp_path):
    kuhn = KuhnForChips()
    best = gl.solve(kuhn)
    ax = gl.plot(best)
    assert [bar.get_width() for bar in ax.containers[0]] == pytest.approx([-1 / 18, 1 / 18])
    careless = gl.evaluate(kuhn)
    assert "mean score" in title(gl.plot({"best": best, "random": careless}))
    assert "mean score rises" in title(gl.plot(gl.compare(best, careless)))
    assert "scores about" in title(gl.plot(gl.simulate(kuhn, games=100)))
    page = gl.report(kuhn, tmp_path / "kuhn.html").read_text("utf-8")
    assert "Seat 0 has a mean score of -0.0556" in page and "<h3>Best play</h3>" in page
    assert "takes" not in page.partition('id="charts"')[0].partition('id="verdicts"')[2]
