import pandas as pd
import pytest
from scipy import stats

import gamelab as gl


def test_a_mean_gets_students_interval():
    values = [3, 5, 4, 8, 5]
    span = stats.ttest_1samp(values, 0).confidence_interval()
    assert gl.estimate(pd.Series(values)) == pytest.approx((5, *span))


@pytest.mark.parametrize("dtype", [bool, object, "boolean"])
@pytest.mark.parametrize("wins", [0, 7, 20])
def test_trues_and_falses_get_wilsons(wins, dtype):
    span = stats.binomtest(wins, 20).proportion_ci(method="wilson")
    values = pd.Series([True] * wins + [False] * (20 - wins), dtype=dtype)
    assert gl.estimate(values) == pytest.approx((wins / 20, *span))


def test_a_share_stays_possible():
    shares = [1, 1, 1, 0.5]
    assert gl.estimate(shares, share=True).high < 1 < gl.estimate(shares).high


@pytest.mark.parametrize(
    "values", [[], [1], [1, None], [1, float("inf")], ["1", "2"], [[1, 2], [3, 4]], 3, {1: 2}]
)
def test_what_is_not_a_sample_is_refused(values):
    with pytest.raises((TypeError, ValueError), match="values"):
        gl.estimate(values)
