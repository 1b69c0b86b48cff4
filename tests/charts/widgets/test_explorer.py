import matplotlib.pyplot as plt
import pytest

import gamelab as gl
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
