from collections import Counter
from itertools import combinations, product

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import gamelab as gl
from gamelab.charts.core.formats import percentage


def title(ax):
    return ax.get_title("left").replace("\n", " ")


def area(width=1, height=1):
    return width * height


def test_bars_match_an_enumeration():
    counts = Counter(map(sum, product(range(1, 7), repeat=3)))
    ax = gl.plot(3 @ gl.d(6))
    drawn = {round(bar.get_center()[0]): bar.get_height() * 216 for bar in ax.patches}
    assert drawn == pytest.approx(dict(counts))
    assert title(ax) == "The average is 10.5; 91% of results are from 6 to 15"


@pytest.mark.parametrize(("kind", "ways"), [("at_least", [4, 3, 2, 1]), ("at_most", [1, 2, 3, 4])])
def test_tail_curves(kind, ways):
    ax = gl.plot(gl.d(4), kind=kind, mark=2)
    assert ax.lines[0].get_ydata() * 4 == pytest.approx(ways)
    assert title(ax).endswith(f"2 is {25 * ways[1]}%")


def test_a_tail_is_flat_between_distant_outcomes():
    assert gl.plot(gl.die([0, 10]), kind="at_least").lines[0].get_drawstyle() == "steps-pre"


def test_a_line_does_not_bridge_impossible_outcomes():
    ax = gl.plot({"gappy": gl.die([1, 2, 4]), "d4": gl.d(4)})
    assert ax.lines[0].get_ydata() * 3 == pytest.approx([1, 1, 0, 1])


def test_trimmed_tails_are_declared():
    ax = gl.plot(100 @ gl.d(6))
    assert 0.9998 <= ax.lines[0].get_ydata().sum() < 1
    assert "not drawn" in ax.texts[-1].get_text()


def test_titles_claim_no_false_lead_or_trend():
    assert title(gl.plot({"a": 2 @ gl.d(6), "b": gl.d(13)})) == "The average is 7 for both"
    assert title(gl.plot({"a": 2, "b": 2, "c": 1})) == "a and b share the highest value, 2"
    hump = gl.sweep(lambda n: n * (4 - n), {"n": range(4)})
    assert title(gl.plot(hump)) == "The value is highest, 4, at n 2"
    assert "rises from 0 to 4" in title(gl.plot(hump[:3]))


def test_percentages_are_never_rounded_to_certainty():
    assert [percentage(p) for p in (0, 1e-9, 0.99999, 1)] == ["0%", "<0.1%", ">99.9%", "100%"]


def test_odds_stack():
    ax = gl.plot(gl.contest(gl.d(6), gl.d(6)))
    assert [bar.get_width() * 36 for bar in ax.patches] == pytest.approx([15, 6, 15])
    assert [bar.get_x() * 36 for bar in ax.patches] == pytest.approx([0, 15, 21])


def test_sweep_as_lines_and_heat_map():
    table = gl.sweep(area, {"width": [3, 1, 2], "height": [1, 5]})
    assert [list(line.get_ydata()) for line in gl.plot(table).lines] == [[1, 2, 3], [5, 10, 15]]
    cells = gl.plot(table, kind="heatmap").texts
    assert [cell.get_text() for cell in cells] == ["1", "2", "3", "5", "10", "15"]


def test_samples_get_intervals():
    table = pd.DataFrame({"n": [1, 2], "win": [0.4, 0.5], "win_low": 0.3, "win_high": 0.6})
    ax = gl.plot(table, x="n")
    assert set(ax.collections[0].get_paths()[0].vertices[:, 1]) == {0.3, 0.6}
    assert title(ax) == "No change in the chance to win stands out from the noise"
    clear = table.assign(win_low=table.win - 0.01, win_high=table.win + 0.01)
    assert "estimated chance to win rises from 40% to 50%" in title(gl.plot(clear, x="n"))


def test_tuning_shows_goal_and_best():
    ax = gl.plot(gl.tune(area, {"width": range(1, 9)}, at_least=4.5))
    assert list(ax.lines[1].get_ydata()) == [4.5, 4.5]
    assert ax.lines[2].get_xydata().tolist() == [[5, 5]]


@pytest.mark.parametrize("kind", ["chances", "at_least"])
@pytest.mark.parametrize("count", [2, 4, 9])
def test_text_neither_collides_nor_is_clipped(kind, count):
    rolls = {f"{n} six-sided dice": n @ gl.d(6) for n in range(2, 2 + count)}
    ax = gl.plot(rolls, kind=kind, title="A title that goes on and on " * 5, facet=False)
    ax.figure.canvas.draw()
    names = [t for t in (ax.get_legend() or ax).texts if t.get_text() in rolls]
    boxes = [text.get_window_extent() for text in names]
    assert len(boxes) == count
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(ax.figure.bbox.contains(*corner) for corner in ax.get_tightbbox().corners())


def test_dollars_are_not_maths():
    bad = r"$\nonsense{$"
    table = pd.DataFrame({bad: [bad, "b"], "row": bad, "y": [1, 2]})
    for ax in [
        gl.plot({bad: gl.d(4), "b": gl.d(6)}, xlabel=bad, ylabel=bad, title=bad),
        gl.plot({bad: gl.die([bad, "b"]), "c": gl.die(["b"])}),
        gl.plot(table, x=bad, by="row", mark=bad),
        gl.plot(table, x=bad, by="row", kind="heatmap"),
    ]:
        ax.figure.canvas.draw()
        assert bad in [text.get_text() for text in ax.figure.findobj(mpl.text.Text)]


def test_settings_are_left_alone():
    before = dict(mpl.rcParams)
    gl.plot(gl.sweep(area, {"width": [1, 2], "height": [1, 2]}), kind="heatmap")
    assert dict(mpl.rcParams) == before


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ("3d6", {}, "data is a str"),
        ({}, {}, "one or more"),
        ({"a": 1, "b": gl.d(6)}, {}, "mixes"),
        ({"a": np.nan}, {}, "finite"),
        (gl.d(6), {"kind": "pie"}, "kind='pie'"),
        (gl.d(6), {"of": "win"}, "of='win'"),
        (np.array([1, 2]) @ gl.d(6), {}, "batch"),
        (pd.DataFrame({"a": [1, 1], "b": [1, 2]}), {"x": "a"}, "several rows"),
        (pd.DataFrame({"a": [1], "b": [1]}), {"x": "c"}, "x='c'"),
    ],
)
def test_bad_input_is_named_and_leaves_no_figure(data, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        gl.plot(data, **options)
    assert not plt.get_fignums()


@pytest.mark.parametrize(("suffix", "magic"), [("svg", b"<svg"), ("pdf", b"%PDF"), ("png", b"PNG")])
def test_saving_is_reproducible(tmp_path, suffix, magic):
    first, second = gl.plot(gl.d(6)), gl.plot(gl.d(6))
    files = {gl.save(c, tmp_path / f"a.{suffix}").read_bytes() for c in (first, first, second)}
    assert len(files) == 1
    assert magic in files.pop()[:300]


def test_saving_refuses_other_formats(tmp_path):
    with pytest.raises(ValueError, match=r"a\.jpg.*\.svg, \.pdf or \.png"):
        gl.save(gl.plot(gl.d(6)), tmp_path / "a.jpg")
    assert not list(tmp_path.iterdir())


def test_every_key_of_a_dict_model_is_drawn():
    ax = gl.plot(gl.sweep(lambda n: {"double": 2 * n, "square": n * n}, {"n": [1, 3]}))
    assert [line.get_ydata().tolist() for line in ax.lines[:2]] == [[2, 6], [1, 9]]


def test_names_on_a_heat_map_keep_their_order():
    table = gl.sweep(lambda town, n: n, {"town": ["W", "A", "K"], "n": [1, 2]})
    ax = gl.plot(table, kind="heatmap")
    assert [tick.get_text() for tick in ax.get_yticklabels()][::-1] == ["W", "A", "K"]


def test_a_sure_result_is_a_cliff_in_a_tail_chart():
    line = gl.plot({"sure": gl.die([3]), "d6": gl.d(6)}, kind="at_least").lines[0]
    assert line.get_xydata().tolist() == [[1, 1], [3, 1], [6, 0]]
    assert line.get_drawstyle() == "steps-pre"
