import math
import operator
import pickle
import subprocess
import sys
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import gamelab as gl

faces = st.lists(st.integers(-9, 9) | st.sampled_from([100, 10**9, 2**61]), min_size=1, max_size=5)
quick = settings(derandomize=True, max_examples=150, deadline=None)
OPERATORS = [operator.add, operator.sub, operator.mul, operator.floordiv, operator.mod]
OPERATORS += [operator.lt, operator.ge]


def table(dist):
    return dict(zip(dist.outcomes.tolist(), dist.chances.tolist(), strict=True))


def counted(values):
    return {x: Fraction(n, len(values)) for x, n in Counter(values).items()}


@quick
@given(faces, faces, st.sampled_from(OPERATORS))
def test_arithmetic_matches_enumeration(a, b, op):
    b = [x or 1 for x in b]
    expected = counted([op(x, y) for x in a for y in b])
    assert table(op(gl.die(a, fractions=True), gl.die(b, fractions=True))) == expected
    assert table(op(gl.die(a), gl.die(b))) == pytest.approx(expected)
    assert table(op(gl.die(a), b[0])) == pytest.approx(counted([op(x, b[0]) for x in a]))


@quick
@given(faces, st.integers(0, 4))
def test_sums_match_enumeration(a, count):
    totals = [0]
    for _ in range(count):
        totals = [total + x for total in totals for x in a]
    assert table(count @ gl.die(a, fractions=True)) == counted(totals)


@quick
@given(faces, faces)
def test_contest_matches_enumeration(a, b):
    signs = counted([(x > y) - (x < y) for x in a for y in b])
    odds = gl.contest(gl.die(a, fractions=True), gl.die(b, fractions=True))
    assert odds == tuple(signs.get(sign, 0) for sign in (1, 0, -1))


def test_batches_broadcast_as_in_scipy():
    n, p, k = np.arange(0, 30)[:, None], np.linspace(0, 1, 6), np.arange(8)[:, None, None]
    ours, theirs = gl.binomial(n, p), stats.binom(n, p)
    assert ours.shape == (30, 6)
    np.testing.assert_allclose(ours.p(k), theirs.pmf(k), rtol=1e-12)
    np.testing.assert_allclose(ours.over(k), theirs.sf(k), rtol=1e-12)
    np.testing.assert_allclose(ours.at_most(k), theirs.cdf(k), rtol=1e-12)
    np.testing.assert_allclose(ours.std(), theirs.std(), atol=1e-12)
    np.testing.assert_array_equal(ours.quantile(0.9)[1:, 1:-1], theirs.ppf(0.9)[1:, 1:-1])
    assert table(ours[4, 2]) == pytest.approx(table(gl.binomial(4, 0.4)))


def test_arrays_batch_from_either_side():
    k = np.array([1, 2, 3])
    for batch in (k @ gl.d(6), k * gl.d(6), gl.d(6) * k):
        np.testing.assert_allclose(batch.mean(), 3.5 * k)
    np.testing.assert_allclose((k - gl.d(6)).mean(), k - 3.5)
    np.testing.assert_allclose(gl.contest(gl.d(6), k).win, (6 - k) / 6)


@pytest.mark.parametrize(
    ("dice", "sides", "total"), [(100, 6, 500), (1000, 6, 5000), (3, 900, 2695)]
)
def test_far_tails_keep_their_digits(dice, sides, total):
    most = dice * (sides + 1) - total  # by symmetry; then count by inclusion and exclusion
    ways = sum(
        (-1) ** k * math.comb(dice, k) * math.comb(most - sides * k, dice)
        for k in range((most - dice) // sides + 1)
    )
    roll = dice @ gl.d(sides)
    assert roll.at_least(total) == pytest.approx(ways / sides**dice, rel=1e-12, abs=0)
    assert (roll.quantile(0), roll.quantile(1)) == (dice, dice * sides)


def test_float_outcomes_that_are_equal_merge():
    total = gl.die([0.1, 0.3]) + gl.die([0.2, 0.0])
    assert len(total.outcomes) == 3
    assert total.p(0.3) == total.over(0.1) - total.over(0.3) == 0.5
    assert math.floor(gl.d(100) / 49 * 49) == gl.d(100)
    assert (gl.d(3) * 0.1 // 0.1) == gl.d(3)


def test_conditioning_mixing_and_rolled_counts():
    assert (2 @ gl.d(6)).given(lambda x: x >= 11).p(12) == pytest.approx(1 / 3)
    assert gl.die({gl.d(4): 1, gl.d(8): 3}).mean() == pytest.approx(0.25 * 2.5 + 0.75 * 4.5)
    assert (gl.d(4) @ gl.d(6)).mean() == pytest.approx(2.5 * 3.5)
    assert gl.die({"hit": 2, "miss": 4}).map({"hit": 3, "miss": 0}).mean() == pytest.approx(1)


def test_samples_repeat_and_fit():
    roll = gl.binomial(5, [0.2, 0.7])
    sample = roll.sample(20_000, seed=1)
    np.testing.assert_array_equal(sample, roll.sample(20_000, seed=1))
    np.testing.assert_allclose(sample.mean(axis=0), [1, 3.5], atol=0.03)


def test_a_dist_is_an_immutable_value():
    given_chances = np.array([0.5, 0.5])
    roll = gl.Dist([1, 2], given_chances)
    given_chances[0] = 9
    assert pickle.dumps(roll) == pickle.dumps(gl.d(2))
    assert {roll: "found"}[gl.d(2)] == "found"
    with pytest.raises(ValueError, match="read-only"):
        roll.chances[0] = 1
    with pytest.raises(AttributeError):
        roll.cut = 1


def test_display_and_frame():
    assert gl.d(4).to_frame()["at_least"].tolist() == [1, 0.75, 0.5, 0.25]
    assert "&lt;b&gt;" in gl.die(["<b>", "x"])._repr_html_()
    long = repr(1000 @ gl.d(6)).splitlines()
    assert len(long) <= 42
    assert long[1].split()[0] == "1000"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gl.d(0), "sides .* not 0"),
        (lambda: gl.d(2.5), "sides .* not 2.5"),
        (lambda: gl.d("6"), "sides .* not '6'"),
        (lambda: -1 @ gl.d(6), "number of dice .* not -1"),
        (lambda: gl.binomial(3, 1.5), "chance .* not 1.5"),
        (lambda: gl.binomial(3, math.nan), "chance .* not nan"),
        (lambda: gl.d(6).at_least(math.nan), "not nan"),
        (lambda: gl.d([]), "sides is empty"),
        (lambda: gl.die([]), "faces is empty"),
        (lambda: gl.die([1, math.nan]), "finite"),
        (lambda: gl.die({1: -1, 2: 2}), "weight of 1"),
        (lambda: gl.Dist([1, 2], [0.5, 0.6]), "add up to 1"),
        (lambda: gl.d(6) / (gl.d(2) - 1), "Division by zero"),
        (lambda: gl.d(6).given(lambda x: x > 6), "never holds"),
        (lambda: 2 @ gl.die(["hit", "miss"]), "arithmetic"),
        (lambda: gl.die(["hit", "miss"]).mean(), "no mean"),
        (lambda: gl.d(6) == 6, r"\.p\(6\)"),
        (lambda: bool(gl.d(6) > 3), "neither true nor false"),
        (lambda: gl.d([4, 6]) + gl.d([4, 6, 8]), "do not broadcast"),
        (lambda: 10**9 @ gl.d(6), "limit"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


def test_importing_loads_no_heavy_library():
    heavy = {"pandas", "numba", "ipywidgets", "matplotlib", "scipy"}
    code = f"import sys, gamelab; print(sorted({heavy} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
