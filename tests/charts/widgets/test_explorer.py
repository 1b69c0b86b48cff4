import itertools
from dataclasses import dataclass

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import gamelab as gl
from gamelab.charts.export import explored
from gamelab.charts.widgets import explorer_chart


def damage(dice=2):
    return dice @ gl.d(4)


def test_axes_hold_still_over_a_baseline(monkeypatch):
    monkeypatch.setattr(explorer_chart, "_SURVEY_TIME", 1e9)
    view = gl.explore(damage, {"dice": range(1, 6)})
    limits, picture = view.ax.axis(), bytes(view.image.value)
    view.controls["dice"].value = 1
    heights = [bar.get_height() * 16 for bar in view.ax.patches]
    assert heights == pytest.approx([1, 2, 3, 4, 3, 2, 1, 4, 4, 4, 4])
    assert view.ax.axis() == limits
    assert bytes(view.image.value) != picture
    assert not plt.get_fignums()


def test_axes_grow_rather_than_clip():
    view = gl.explore(lambda n=1: gl.d(60 if n == 2 else 4), {"n": [1, 2, 3]})
    view.controls["n"].value = 2
    assert view.ax.get_xlim()[1] > 60
    assert "grown" in view.ax.texts[-1].get_text()


def test_an_error_is_shown_then_cleared():
    def fragile(n=1):
        if n == 2:
            raise ValueError("<b>no</b>")
        return n

    view = gl.explore(fragile, {"n": [1, 2, 3]})
    view.controls["n"].value = 2
    assert "ValueError at n=2: &lt;b&gt;no" in view.message.value
    assert view.image.layout.visibility == "hidden"
    view.controls["n"].value = 3
    assert not view.message.value
    assert view.ax.lines[-1].get_xydata().tolist() == [[3, 3]]


def test_a_slow_model_runs_only_where_asked(monkeypatch):
    calls = []
    monkeypatch.setattr(explorer_chart, "perf_counter", lambda: 2.0 * len(calls))
    view = gl.explore(lambda n=5: calls.append(n) or n, {"n": range(40)})
    view.controls["n"].value = 7
    view.controls["n"].value = 5
    assert calls == [5, 7]


def test_controls_suit_their_knobs():
    def model(rate=0.25, twice=True, name="bc", size=99, fixed=0):
        return {"total": rate * (1 + twice) * len(name) + fixed, "size": size}

    knobs = {"rate": gl.between(0, 1), "twice": [False, True], "name": ["a", "bc"]}
    view = gl.explore(model, knobs | {"size": [1, 2, 3], "fixed": 10})
    kinds = [type(control).__name__ for control in view.controls.values()]
    assert kinds == ["FloatSlider", "Checkbox", "Dropdown", "SelectionSlider"]
    view.controls["twice"].value = False
    assert [bar.get_width() for bar in view.ax.patches] == [10.5, 2]
    assert view.ax.lines[-1].get_xdata().tolist() == [11, 2]


def test_odds_keep_their_start():
    view = gl.explore(lambda n=2: gl.contest(gl.d(n), gl.d(2)), {"n": [1, 2]})
    view.controls["n"].value = 1
    widths = [bar.get_width() * 4 for bar in view.ax.patches]
    assert widths == pytest.approx([0, 2, 2])
    assert view.ax.lines[-1].get_xdata() * 4 == pytest.approx([1, 3])


def test_a_still_picture_stands_in_for_the_widget():
    bundle = gl.explore(damage, {"dice": [1, 2]})._repr_mimebundle_()
    assert bundle["image/png"].startswith("iVBOR")
    assert "dice=2" in bundle["text/plain"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"start": {"dice": 9}}, "dice=9"),
        ({"start": {"die": 1}}, "'die'"),
        ({"of": "win"}, "of='win'"),
        ({"kind": "pie"}, "kind='pie'"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        gl.explore(damage, {"dice": [1, 2]}, **options)


def notes(ax):
    return " ".join(" ".join(text.get_text().split()) for text in ax.texts)


def test_axes_fit_the_answer_and_are_named():
    def deserters(dice=4):
        return gl.binomial(dice, 0.5)

    ax = gl.explore(deserters, {"dice": range(1, 60)}).ax
    assert ax.get_xlabel() == "Deserters"
    assert -1 < ax.get_xlim()[0] < ax.get_xlim()[1] < 10 and ax.get_ylim()[1] < 0.85


def test_a_bare_number_is_called_by_its_model():
    def gold_lead(tax=1):
        return -0.0832412 * tax

    title = gl.explore(gold_lead, {"tax": range(4)}).ax.get_title("left")
    assert title == "At tax 1, the gold lead is −0.0832"


def test_values_come_back_as_typed():
    view = gl.explore(
        lambda a=0.0, b=0.0: a + b, {"a": np.arange(0, 1, 0.1), "b": gl.between(0, 1)}
    )
    view.controls["a"].index = 3
    view.controls["b"].value = 0.1 + 0.2
    assert repr(view.setting) == "{'a': 0.3, 'b': 0.3}"
    assert "{&quot;a&quot;: 0.3, &quot;b&quot;: 0.3}" in view._code.value


@dataclass(frozen=True)
class Joust(gl.Game):
    health: int = gl.knob(3, 1, 6)
    lance: int = gl.knob(0, 0, 2)

    def start(self):
        return 0

    def step(self, state, play):
        return gl.End(winner=int(play.roll("d40") > self.health + self.lance))


def test_a_game_starts_at_its_own_value_or_says_why_not():
    view = gl.explore(Joust(health=20), ["health"], using=gl.evaluate)
    assert view.setting == {"health": 20} and view.answer.win[0] == pytest.approx(0.5)
    with pytest.warns(UserWarning, match="health=20.*starts at 2"):
        gl.explore(Joust(health=20), {"health": [1, 2, 3]}, using=gl.evaluate)


def test_a_saved_chart_is_whole_and_names_every_knob(monkeypatch):
    ticks = itertools.count(step=5)
    monkeypatch.setattr(explorer_chart, "perf_counter", lambda: next(ticks))
    view = gl.explore(Joust(lance=2), ["health"], using=gl.evaluate)
    view.controls["health"].value = 6
    assert "Gaps" in notes(view.ax) and "Faint" in notes(view.ax)
    ax = explored.still(view, view.setting)
    assert ax.lines[0].get_ydata() * 40 == pytest.approx([3, 4, 5, 6, 7, 8])
    assert "With health = 6, lance = 2." in notes(ax)
    assert "Gaps" not in notes(ax) and "Faint" not in notes(ax)


def test_the_numbers_are_saved_with_their_tails(tmp_path):
    view = gl.explore(lambda dice=2: dice @ gl.d(6), {"dice": [2, 10]})
    view.controls["dice"].value = 10
    table = pd.read_csv(gl.save(view, tmp_path / "a.csv"))
    assert table.outcome.tolist() == list(range(10, 61)) and set(table.dice) == {10}
    assert table["Chance (%)"][0] == pytest.approx(100 / 6**10)


def test_a_failing_setting_saves_nothing(tmp_path):
    view = gl.explore(lambda n=1: gl.d(6 // n), {"n": [0, 1]})
    view.controls["n"].value = 0
    for ending in ("png", "csv", "html"):
        with pytest.raises(ZeroDivisionError):
            gl.save(view, tmp_path / f"a.{ending}")
    with pytest.raises(ValueError, match=r"live \.html"):
        gl.save(view, tmp_path / "a.gif")
    assert not list(tmp_path.iterdir())


def test_answers_are_forgotten_when_a_variable_changes(tmp_path):
    rules = {"health": 10}
    view = gl.explore(lambda n=1: n * rules["health"], {"n": range(1, 4)})
    rules["health"] = 20
    view.controls["n"].value = 2
    assert view.ax.lines[-2].get_ydata().tolist() == [20, 40, 60]
    rules["health"] = 30
    with pytest.warns(UserWarning, match="has changed"):
        assert pd.read_csv(gl.save(view, tmp_path / "a.csv")).value.tolist() == [30, 60, 90]


def test_stacked_parts_keep_their_order():
    def blow(armour=10):
        return gl.d(20).map(lambda r: "crit" if r == 20 else "hit" if r >= armour else "miss")

    view = gl.explore(
        lambda a=10: {"knight": blow(a), "peon": blow(a - 5)}, {"a": range(6, 21)}, kind="stacked"
    )
    key = [text.get_text() for text in view.ax.get_legend().texts]
    view.controls["a"].value = 20
    assert [text.get_text() for text in view.ax.get_legend().texts] == key


def test_estimates_and_dice_need_no_wrapping():
    view = gl.explore(
        lambda die: gl.estimate([1, 2, 6 * die.mean()]), {"die": [gl.d(6), 2 @ gl.d(2)]}
    )
    assert [name for name, _ in view.controls["die"].options] == ["d6", "2 to 4, mean 3"]
    assert "about 8" in view.ax.get_title("left") and "gl.d(6)" in view._code.value


def test_long_names_of_lines_stay_in_the_picture():
    names = [f"Archers behind stakes {n}" for n in range(4)]
    ax = gl.explore(lambda n=2: {x: n @ gl.d(6) + k for k, x in enumerate(names)}, {"n": [2, 3]}).ax
    assert ax.get_tightbbox().x1 <= ax.figure.bbox.x1


def test_a_title_that_asks_for_an_unknown_knob_or_for_no_answer_is_refused():
    with pytest.raises(ValueError, match=r"title.*'bonsu'.*bonus"):
        gl.explore(lambda bonus: bonus, {"bonus": range(3)}, title=lambda answer, bonsu: "")
    with pytest.raises(TypeError, match="function of the answer"):
        gl.explore(lambda bonus: bonus, {"bonus": range(3)}, title=lambda: "")


def test_rounding_error_beside_larger_figures_is_zero():
    view = gl.explore(lambda gap: gap + 0.1 + 0.2 - 0.3, {"gap": range(3)}, start={"gap": 0})
    assert view.ax.get_title("left").endswith(" is 0")
    view = gl.explore(lambda gap: (gap + 1) * 1e-17, {"gap": range(3)}, start={"gap": 0})
    assert view.ax.get_title("left").endswith(" is 1e−17")
