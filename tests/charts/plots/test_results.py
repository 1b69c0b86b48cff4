import copy
from dataclasses import dataclass

import pytest

import gamelab as gl


@dataclass(frozen=True)
class Toss(gl.Game):
    sides: int = gl.knob(4, 2, 6)

    def start(self):
        return 0

    def step(self, gold, play):
        play.record("gold", gold + 1)
        if gold < 2:
            return gold + 1
        return gl.End(scores=(play.roll(gl.d(self.sides)), play.roll("d2")))


def words(ax):
    return " ".join(" ".join([ax.get_title("left"), *(t.get_text() for t in ax.texts)]).split())


def test_an_exact_result_has_no_whiskers():
    ax = gl.plot(gl.evaluate(Toss()))
    assert [bar.get_width() for bar in ax.patches] == [5 / 8, 1 / 8, 2 / 8]
    assert not ax.lines and "Sampled" not in words(ax)


def test_only_the_sampled_result_gets_whiskers():
    sample = gl.simulate(Toss(), games=200, seed=1)
    ax = gl.plot({"a": gl.evaluate(Toss()), "b": sample})
    spans = [sample.intervals[name] for name in ("win_0", "win_1", "tie")]
    assert [tuple(line.get_xdata()) for line in ax.lines] == spans
    assert "Sampled, 200 games" in words(ax)


def test_sampled_dists_and_histories_say_so():
    sample = gl.simulate(Toss(), games=200, seed=1)
    for data in (sample.length, copy.copy(sample.score[0]), sample.history()):
        ax = gl.plot(data)
        assert "Sampled, 200 games" in words(ax)
    assert list(ax.lines[0].get_ydata()) == [1, 2, 3]


def test_a_games_knobs_read_as_words():
    table = gl.sweep(Toss(), ["sides"], using=gl.evaluate, of="share_0")
    assert "Seat 0's share of the win rises from 50% to 83.3%" in words(gl.plot(table))
    view = gl.explore(Toss(), ["sides"], using=gl.evaluate, of="score_0", ylabel="$ or $")
    view.controls["sides"].value = 6
    assert "seat 0's mean score is 3.5" in words(view.ax)
    assert view.ax.get_ylabel() == "$ or $"


@pytest.mark.parametrize("kind", [None, "bars"])
def test_sliders_show_a_result(kind):
    view = gl.explore(Toss(), ["sides"], using=gl.evaluate, kind=kind)
    view.controls["sides"].value = 2
    assert view.error is None and "25%" in view.ax.get_title("left")


def test_a_tuning_says_when_it_shows_one_line():
    found = gl.tune(lambda a, b: a + b, {"a": range(50), "b": gl.between(0, 1)}, target=3.333)
    assert "of 41" in words(gl.plot(found))


def test_close_curves_are_named_directly_and_clear_of_the_axis():
    ax = gl.plot({f"{n} dice": n @ gl.d(6) for n in range(3, 9)}, kind="at_least")
    assert ax.get_legend() is None
    ax = gl.plot({"high": gl.die({1: 1, 2: 1}), "low": gl.die({1: 999, 2: 1})}, kind="at_least")
    assert all(text.get_window_extent().y0 > ax.bbox.y0 for text in ax.texts)
