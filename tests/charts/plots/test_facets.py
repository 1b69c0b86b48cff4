import matplotlib.pyplot as plt
import pandas as pd
import pytest
from matplotlib.text import Text

import gamelab as gl


@pytest.fixture(autouse=True)
def closed():
    yield
    plt.close("all")


def damage(level=1, dice=1, bonus=0):
    return level * dice + bonus


def words(ax):
    return " ".join(" ".join(text.get_text().split()) for text in ax.figure.findobj(Text))


def test_panels_share_their_axes_and_one_key():
    table = gl.sweep(damage, {"dice": range(1, 6), "bonus": [0, 9], "level": [1, 2, 3]})
    figure = gl.plot(table, facet="level").figure
    assert [ax.get_title("left") for ax in figure.axes] == ["Level 1", "Level 2", "Level 3"]
    assert len({ax.axis() for ax in figure.axes}) == len(figure.legends) == 1
    assert [list(line.get_ydata()) for line in figure.axes[2].lines] == [
        [3, 6, 9, 12, 15],
        [12, 15, 18, 21, 24],
    ]


def test_more_lines_than_colours_become_panels():
    table = gl.sweep(damage, {"dice": range(1, 40), "level": range(1, 31)})
    panels = gl.plot(table).figure.axes
    assert sorted(line.get_ydata()[0] for ax in panels for line in ax.lines) == list(range(1, 31))
    assert all(len({line.get_color() for line in ax.lines}) == len(ax.lines) for ax in panels)
    assert len(gl.plot(table, facet=False).lines) == 30
    assert len(gl.plot({f"d{n}": gl.d(n) for n in range(2, 11)}).figure.axes) == 9


def test_an_unknown_facet_is_named():
    with pytest.raises(ValueError, match="levle"):
        gl.plot(gl.sweep(damage, {"dice": [1, 2], "level": [1, 2]}), facet="levle")


def test_named_outcomes_stack_to_a_whole():
    dists = {"axe": gl.die({"hit": 3, "miss": 1}), "bow": gl.die({"crit": 1, "hit": 1, "miss": 2})}
    bars = [x for x in gl.plot(dists, kind="stacked").patches if x.get_width()]
    rows = sorted((round(x.get_center()[1]), x.get_x(), x.get_width()) for x in bars)
    assert [sorted(width for row, _, width in rows if row == n) for n in (0, 1)] == [
        [0.25, 0.75],
        [0.25, 0.25, 0.5],
    ]
    assert max(left + width for _, left, width in rows) == 1


@pytest.mark.parametrize("mark", [(6, 8), range(6, 9), gl.between(6, 8)])
def test_a_range_is_highlighted_and_summed(mark):
    ax = gl.plot(2 @ gl.d(6), mark=mark)
    colours = [bar.get_facecolor() for bar in ax.patches]
    assert [n for n, colour in enumerate(colours, 2) if colour != colours[0]] == [6, 7, 8]
    assert "44.4%" in ax.get_title("left")  # 5 + 6 + 5 ways in 36


def test_no_footnote_has_an_exponent():
    said = words(gl.plot(gl.dice("3d6!")))
    assert "no upper limit" in said and "e-" not in said


@pytest.mark.parametrize(("mark", "chance"), [((0.1, 0.3), "30%"), (0.3, "10%")])
def test_a_mark_allows_for_rounding(mark, chance):
    assert gl.plot(gl.d(10) * 0.1, mark=mark).get_title("left").endswith(chance)


def test_stacked_samples_claim_no_difference_from_noise():
    table = pd.DataFrame({"n": [1, 2], "hit": [0.4, 0.5], "miss": [0.6, 0.5]})
    table = table.assign(hit_low=0.3, hit_high=0.7, miss_low=0.3, miss_high=0.7)
    assert "from the noise" in words(gl.plot(table, kind="stacked", x="n"))
