import pandas as pd
import pytest
from scipy import stats

import gamelab as gl

FOUND = pd.DataFrame({"value": [1, 3], "low": [-1, 2], "high": [2, 5]}, index=["a", "$b$"])


def names(ax):
    return [text.get_text() for text in ax.get_yticklabels()]


def test_an_interval_across_the_mark_is_hollow():
    ax = gl.plot(FOUND, kind="intervals", mark=0)
    _, first, hollow, second, solid = ax.lines
    assert names(ax) == ["a", "$b$"]
    assert [list(first.get_xdata()), list(second.get_xdata())] == [[-1, 2], [2, 5]]
    assert hollow.get_mfc() == "white" != solid.get_mfc()


def test_a_sweep_of_estimates_is_named_by_its_knob():
    table = gl.sweep(lambda n: gl.estimate([True] * n + [False]).named("win"), {"n": [1, 3]})
    ax = gl.plot(table, kind="intervals")
    assert names(ax) == ["n 1", "n 3"]
    assert ax.get_title("left") == "No difference in the estimate stands out from the noise"


def test_means_leave_out_gaps():
    dots, span, mean = gl.plot(pd.DataFrame({"a": [1, None, 2, 6]}), kind="means").lines
    assert list(dots.get_xdata()) == [1, 2, 6]
    assert list(mean.get_xdata()) == [3]
    expected = stats.ttest_1samp([1, 2, 6], 0).confidence_interval()
    assert list(span.get_xdata()) == pytest.approx(list(expected))


def test_a_scatter_has_a_dot_for_each_row():
    ax = gl.plot(FOUND, kind="scatter", x="low", of="high")
    assert ax.lines[0].get_xydata().tolist() == [[-1, 2], [2, 5]]


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (FOUND[["value"]], {"kind": "intervals"}, "needs the columns"),
        (FOUND.assign(low=9), {"kind": "intervals"}, "low at most high"),
        (FOUND.assign(n="x"), {"kind": "intervals", "by": "n"}, "Several rows"),
        (FOUND, {"kind": "intervals", "x": "low"}, "x='low' does not apply"),
        (FOUND[:0], {"kind": "intervals"}, "empty"),
        (FOUND[:1], {"kind": "means"}, "two or more"),
        (FOUND.assign(n="x"), {"kind": "means"}, "does not hold numbers"),
        (FOUND, {"kind": "scatter"}, "x=None"),
    ],
)
def test_mistakes_are_explained(table, options, message):
    with pytest.raises(ValueError, match=message):
        gl.plot(table, **options)
