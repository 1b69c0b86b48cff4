import itertools
from dataclasses import dataclass

import matplotlib.pyplot as plt
import numpy as np
import pytest
from scipy import stats

import gamelab as gl


@dataclass(frozen=True)
class Duel(gl.Game):
    first: int = 6
    second: int = 4

    def start(self):
        return 0

    def step(self, state, play):
        return gl.End(scores=(play.roll(gl.d(self.first)), play.roll(gl.d(self.second))))


def test_luck_matches_enumeration():
    chances, seen = np.array([0.5, 0.2, 0.3]), (2, 5, 3)
    logs = [x for x in itertools.product(range(11), repeat=3) if sum(x) == 10]
    gap = {x: stats.chisquare(x, 10 * chances).statistic for x in logs}
    exact = sum(stats.multinomial.pmf(x, 10, chances) for x in logs if gap[x] >= gap[seen] - 1e-9)
    luck = gl.check_luck(["Won"] * 2 + ["draw"] * 5 + ["loss"] * 3, gl.Odds(*chances))
    assert luck.p == pytest.approx(exact, abs=0.005)
    assert gl.check_luck([True] * 12 + [False] * 8, 0.5).p == pytest.approx(0.503445, abs=1e-6)


def test_luck_with_dice():
    rolls = np.random.default_rng(1).integers(1, 7, (150, 3)).sum(axis=1)
    assert gl.check_luck(rolls, 3 @ gl.d(6)).fits
    assert not gl.check_luck(np.minimum(rolls + 2, 18), 3 @ gl.d(6)).fits
    assert gl.check_luck([*rolls, 19], 3 @ gl.d(6)).verdict.startswith('Not luck: "19"')


def test_luck_with_results():
    exact = gl.evaluate(Duel())
    assert gl.check_luck({1: 140, 2: 60, "draw": 40}, exact).p == 1
    assert gl.check_luck({0: 140, 1: 60, "tie": 40}, exact).p == 1
    with pytest.raises(ValueError, match="first_seat"):
        gl.check_luck([1, 1], exact)
    # Against a large log, a small sample's own noise must not be blamed on the rules.
    sample = gl.simulate(Duel(), games=100, seed=1)
    assert gl.check_luck({0: 14_000, 1: 6_000, "tie": 4_000}, sample).fits


def test_the_chart_states_the_finding():
    ax = gl.plot(gl.check_luck({"win": 90, "loss": 10}, 0.5))
    assert ax.get_title("left").startswith("Hard to put down to luck")
    plt.close(ax.figure)
