"""Whatever is made from a sampled Dist says that it is sampled."""

import copy
import math
import pickle

import numpy as np
import pytest
from scipy.stats import binomtest

import gamelab as gl
from gamelab.chance.frequencies import Frequencies

SEEN = gl.die({1: 50, 2: 30, 4: 20})
D4 = gl.d(4)

REGROUPED = {
    "arithmetic": lambda x: (10 - x * 2) / 4,
    "sign": lambda x: abs(-x),
    "rounding": lambda x: round(x / 3) % 2,
    "floor": lambda x: math.floor(x / 3),
    "comparison": lambda x: x >= 2,
    "labels": lambda x: x.map({1: "low", 2: "low", 4: "high"}),
    "clip": lambda x: x.clip(2, 3),
    "symbols": lambda x: x.map(lambda n: {"hit": n, "block": 1}).cancel("hit", "block"),
    "member of a batch": lambda x: (x + np.arange(3))[1],
}
COMPUTED = {
    "left": lambda x: x + D4,
    "right": lambda x: D4 - x,
    "notation": lambda x: gl.dice("2d4") * x,
    "itself": lambda x: x + x,
    "compared with": lambda x: gl.d(4) > x,
    "clipping": lambda x: D4.clip(high=x),
    "repeated": lambda x: 3 @ x,
    "count": lambda x: x @ D4,
    "counted": lambda x: D4 @ x,
    "batch of counts": lambda x: ([1, 2] @ x)[1],
    "binomial": lambda x: gl.binomial(x, 0.5),
    "reroll": lambda x: x.reroll(1),
    "explode": lambda x: x.explode(),
    "penetrate": lambda x: x.penetrate(),
    "map to a roll": lambda x: x.map(gl.d),
    "mapped to": lambda x: D4.map(lambda n: x if n == 1 else 0),
    "die": lambda x: gl.die({x: 1, 0: 2}),
    "given": lambda x: (x + D4).given(lambda n: n > 3),
    "pool": lambda x: gl.pool(3, x).highest(2).sum(),
    "pool's count": lambda x: gl.pool(x, D4).lowest().count(at_least=2),
    "mixed pool": lambda x: (gl.pool(1, D4) + gl.pool(2, x)).largest_set(),
    "exploding pool": lambda x: gl.pool(2, x).explode(times=1).longest_run(),
    "cancelling": lambda x: gl.pool(2, D4).cancel(gl.pool(1, x)).sum(),
    "pairs": lambda x: gl.pool(2, D4).pairs(gl.pool(1, x)).marginal("win"),
    "pool's map": lambda x: gl.pool([1, 2], D4).map(lambda roll: x + roll[0])[0],
    "hand's map": lambda x: gl.deck([1, 2, 3]).deal([1, 2]).map(lambda hand: x + hand[0])[0],
    "mulligan": lambda x: gl.deck([1, 2]).deal(1).mulligan(lambda h: h.sum() + x, keep=[3]).kept,
}


@pytest.mark.parametrize("name", [*REGROUPED, *COMPUTED])
def test_the_mark_is_kept_and_the_chances_are_unchanged(name):
    make = (REGROUPED | COMPUTED)[name]
    made, exact = make(Frequencies(SEEN, 100)), make(SEEN)
    assert "sampled" not in repr(exact)
    for dist in (made, copy.deepcopy(made), pickle.loads(pickle.dumps(made))):  # noqa: S301
        assert "sampled from 100 games" in repr(dist)
        assert "sampled from 100 games" in dist._repr_html_()
        assert (dist, dist.cut, dist.games) == (exact, exact.cut, 100)
        assert ("computed" in repr(dist)) == (name in COMPUTED)


def test_a_batch_is_marked():
    assert "sampled" in repr(Frequencies(SEEN, 100) + np.arange(2))


def test_the_smallest_sample_is_named():
    small, large = Frequencies(SEEN, 100), Frequencies(SEEN, 900)
    assert (small + large).games == (large + small).games == 100


def test_a_condition_leaves_only_the_games_that_meet_it():
    assert Frequencies(SEEN, 100).given(lambda n: n > 1).games == 50


def test_odds_are_marked_and_still_unpack():
    odds = gl.contest(D4, Frequencies(SEEN, 100))
    assert tuple(odds) == gl.contest(D4, SEEN)
    for same in (odds, pickle.loads(pickle.dumps(odds)), odds._replace(tie=0)):  # noqa: S301
        assert "sampled from 100 games" in repr(same)
    assert "sampled" in gl.plot(odds).get_title("left")
    assert "sampled" in gl.plot({"a": gl.contest(D4, 2), "b": odds}).get_title("left")
    assert "sampled" not in gl.plot(gl.contest(D4, 2)).get_title("left")


def test_only_shares_of_the_games_get_whiskers():
    seen = Frequencies(SEEN, 100)
    wilson = binomtest(20, 100).proportion_ci(method="wilson")
    numbers, words, summed = map(gl.plot, (seen + 1, REGROUPED["labels"](seen), seen + D4))
    assert numbers.collections[0].get_segments()[-1][:, 1] == pytest.approx(wilson)
    assert words.lines[-1].get_xdata() == pytest.approx(wilson)
    assert not summed.collections
    assert all("sampled" in ax.get_title("left") for ax in (numbers, words, summed))
