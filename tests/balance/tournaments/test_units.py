from dataclasses import dataclass

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import gamelab as gl


@dataclass(frozen=True)
class Duel(gl.Game):
    first: int = 6
    second: int = 4

    def start(self):
        return 0

    def step(self, state, play):
        return gl.End(scores=(play.roll(gl.d(self.first)), play.roll(gl.d(self.second))))


UNITS = pd.DataFrame({"name": ["$a$", "b", "c"], "cost": [1, 2, 3], "die": [2, 6, 4]})


def test_play_off_agrees_by_every_route():
    rolls = {n: np.arange(1, n + 1) for n in UNITS["die"]}
    brute = [
        [np.sign(a[:, None] - b).mean() / 2 + 0.5 for b in rolls.values()] for a in rolls.values()
    ]
    odds = gl.play_off(UNITS, lambda a, b: gl.contest(gl.d(a.die), gl.d(b.die)))
    game = gl.play_off(UNITS, lambda a, b: gl.evaluate(Duel(a.die, b.die)))
    sample = gl.play_off(UNITS, lambda a, b: gl.simulate(Duel(a.die, b.die), games=400, seed=1))
    np.testing.assert_allclose(odds.matrix, brute)
    np.testing.assert_allclose(game.matrix, brute)
    assert odds.worth.loc["b", "worth"] == pytest.approx((brute[1][0] + brute[1][2]) / 2)
    assert not sample.exact
    assert odds.worth["worth"].between(sample.worth["low"], sample.worth["high"]).all()
    with pytest.raises(TypeError, match="outcome of one fight"):
        gl.play_off(UNITS, lambda a, b: a.die > b.die)


def test_the_chart_states_the_finding():
    duels = gl.play_off(UNITS, lambda a, b: gl.contest(gl.d(a.die), gl.d(b.die)))
    ax = gl.plot(duels)
    assert ax.get_title("left").startswith("b dominates")
    plt.close(ax.figure)
    ax = gl.plot(duels, kind="worth")
    assert ax.get_title("left").startswith("b is furthest above")
    plt.close(ax.figure)
