from fractions import Fraction
from itertools import product

import numpy as np
import pytest

import gamelab as gl
from gamelab.games import britannia


@pytest.mark.parametrize(
    ("terrain", "leader", "wins"),
    [
        ("clear", False, [0.4000, 0.8737, 0.4573, 0.8166]),
        ("difficult", False, [0.2500, 0.6767, 0.2143, 0.5167]),
        ("clear", True, [0.5000, 0.9500, 0.6304, 0.9344]),
    ],
)
def test_check_values(terrain, leader, wins):
    found = britannia.battle([1, 2, 2, 3], [1, 1, 2, 2], terrain, leader)
    assert found.win == pytest.approx(wins, abs=5e-5)


class Literal(gl.Game):
    def __init__(self, terrain, ours, theirs):
        self.need, self.ours, self.theirs = (6 if terrain == "difficult" else 5), ours, theirs

    def start(self):
        return 2, 2

    def step(self, state, play):
        a, d = state
        dealt = sum(play.roll("d6") + self.ours >= self.need for _ in range(a))
        taken = min(a, sum(play.roll("d6") + self.theirs >= 5 for _ in range(d)))
        play.tally("lost", taken)
        a, d = a - taken, max(d - dealt, 0)
        return (a, d) if a and d else gl.End(scores=(a, d))


@pytest.mark.parametrize("setting", list(product(["clear", "difficult"], [0, 1], [0, 1])))
def test_against_rolling_every_die(setting):
    literal = gl.evaluate(Literal(*setting))
    assert britannia.battle(2, 2, *setting) == pytest.approx(
        (literal.win[0], literal.tie, literal.win[1])
    )
    assert britannia.losses(2, 2, *setting) == pytest.approx(literal.tallies["lost"])


def test_batches_and_edges():
    odds = britannia.battle(np.arange(13)[:, None], np.arange(13))
    assert sum(odds) == pytest.approx(np.ones((13, 13)))
    assert odds.win == pytest.approx(odds.loss.T)
    assert odds.tie[1, 1] == pytest.approx(Fraction(1, 5))
    assert britannia.battle(1, 0) == (1, 0, 0)
    assert britannia.battle(1, 1, ["clear", "difficult"]).win == pytest.approx([0.4, 0.25])


@pytest.mark.parametrize(
    "bad", [{"terrain": "marsh"}, {"attackers": -1}, {"defenders": 1.5}, {"attacking_leader": "y"}]
)
def test_bad_input_is_named(bad):
    with pytest.raises((ValueError, TypeError), match=next(iter(bad))):
        britannia.battle(**{"attackers": 1, "defenders": 1} | bad)
