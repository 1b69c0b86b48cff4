import math
from dataclasses import dataclass
from functools import partial

import numpy as np
import pytest

import gamelab as gl


@gl.batched
def ishigami(x, y, z):
    return np.sin(x) + 7 * np.sin(y) ** 2 + 0.1 * z**4 * np.sin(x)


def test_ishigami_matches_its_closed_form():
    x, y, xz = (1 + 0.1 * math.pi**4 / 5) ** 2 / 2, 49 / 8, 0.01 * math.pi**8 * 8 / 225
    found = gl.sensitivity(ishigami, dict.fromkeys("xyz", gl.between(-math.pi, math.pi)))
    ranking = found.ranking
    assert list(ranking.knob) == ["x", "y", "z"]
    total = np.array([x + xz, y, xz]) / (x + y + xz)
    assert list(ranking.total) == pytest.approx(total, abs=0.01)
    assert list(ranking.alone) == pytest.approx(np.array([x, y, 0]) / (x + y + xz), abs=0.01)
    assert ((ranking.total_low < total) & (total < ranking.total_high)).all()


def test_a_linear_model_splits_by_squared_slopes():
    knobs = dict.fromkeys("abc", gl.between(0, 1))
    found = gl.sensitivity(lambda a, b, c: a + 2 * b, knobs, at_least=1)
    assert list(found.ranking.knob) == ["b", "a", "c"]
    assert list(found.ranking.total) == pytest.approx([0.8, 0.2, 0], abs=0.05)
    assert found.holds is False
    assert found.share_interval[0] < 0.75 < found.share_interval[1]
    assert found.worst_value == 0
    assert len(found.table) <= 500


def test_a_small_space_is_exact_with_interactions():
    found = gl.sensitivity(lambda a, b: a * b, {"a": [-1, 1], "b": [-1, 1]}, at_most=1)
    assert found.complete
    assert list(found.ranking.total) == [1, 1]
    assert list(found.ranking.alone) == [0, 0]
    assert (found.holds, found.share) == (True, 1)


def test_a_conclusion_that_breaks_only_in_a_corner_is_caught():
    knobs = dict.fromkeys("ab", gl.between(0, 1))
    found = gl.sensitivity(lambda a, b: a + b, knobs, at_most=1.999)
    assert (found.holds, found.worst) == (False, {"a": 1, "b": 1})


def test_one_knob_explains_everything_unless_nothing_moves():
    knob = {"a": gl.between(0, 1)}
    assert gl.sensitivity(lambda a: a, knob).ranking.total[0] == pytest.approx(1, abs=0.05)
    assert gl.sensitivity(lambda a: 0.1, knob).ranking.total[0] == 0


@dataclass(frozen=True)
class Coin(gl.Game):
    edge: int = gl.knob(50, 35, 65, assumed=True)
    paint: str = gl.knob("red", choices=("red", "blue"), assumed=True)
    faces: int = gl.knob(100, 100, 200)

    def start(self):
        return 0

    def step(self, state, play):
        return gl.End(winner=int(play.draw(range(self.faces)) >= self.edge))


SAMPLED = {"using": partial(gl.simulate, games=100), "of": "win_0", "budget": 320}


def test_a_game_varies_its_assumed_knobs():
    found = gl.sensitivity(Coin(), using=gl.evaluate, of="win_0", at_least=0.4)
    assert list(found.ranking.knob) == ["edge", "paint"]
    assert found.share == pytest.approx(26 / 31)
    assert found.base == {"edge": 50, "paint": "red"}


def test_noise_is_not_blamed_on_an_idle_knob():
    found = gl.sensitivity(Coin(), at_least=0.45, **SAMPLED)
    edge, paint = found.ranking.itertuples()
    assert found.noise == pytest.approx(0.05, rel=0.25)
    assert edge.total_low > 0.5
    assert (paint.knob, paint.total_low) == ("paint", 0)
    assert found.holds is False


def test_noise_alone_ranks_nothing_and_convicts_nothing():
    found = gl.sensitivity(Coin(), ["paint"], at_least=0.44, **SAMPLED)
    assert found.table.win_0.min() < 0.44
    assert found.holds is None
    assert found.ranking.total.isna().all()
    assert "inside the noise" in repr(found)


@pytest.mark.parametrize(
    ("knobs", "options", "message"),
    [
        (None, {}, "knobs is needed"),
        ({"a": 1}, {}, "one value"),
        ({"a": gl.between(1, 2)}, {"budget": 5}, "budget=5"),
        ({"a": [1, math.inf]}, {}, "a=inf"),
    ],
)
def test_mistakes_are_named(knobs, options, message):
    with pytest.raises(ValueError, match=message):
        gl.sensitivity(lambda a: a, knobs, **options)
