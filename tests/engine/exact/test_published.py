"""Results from the literature, each from its rules alone."""

import os

import pytest
from small_games import Kuhn, Pig, game

import gamelab as gl


@pytest.mark.skipif(not os.environ.get("CI"), reason="takes most of a minute; set CI=1 to run it")
def test_pig():
    """Neller and Presser, UMAP Journal 25(1), 2004."""
    assert gl.solve(Pig()).win[0] == pytest.approx(0.530592725274, abs=1e-10)


def test_piglet():
    """Neller and Presser again."""

    def step(state, play):
        seat, mine, theirs, pot = state
        if play.choose(seat, ("flip", "hold")) == "hold":
            return 1 - seat, theirs, mine + pot, 0
        if play.draw("HT") == "T":
            return 1 - seat, theirs, mine, 0
        return gl.End(winner=seat) if mine + pot + 1 >= 2 else (seat, mine, theirs, pot + 1)

    assert gl.solve(game(step, (0, 0, 0, 0))).win[0] == pytest.approx(4 / 7, abs=1e-12)


def risk_roll(play, attack=3, defend=2):
    ours, theirs = (sorted(play.roll("d6") for _ in range(n))[::-1] for n in (attack, defend))
    return sum(a > b for a, b in zip(ours, theirs, strict=False))


def test_risk():
    """Osborne, Mathematics Magazine 76(2), 2003."""
    assert (gl.odds(risk_roll).chances * 7776).tolist() == pytest.approx([2275, 2611, 2890])

    def step(armies, play):
        attack, defend = min(armies[0], 3), min(armies[1], 2)
        killed = risk_roll(play, attack, defend)
        left = armies[0] - min(attack, defend) + killed, armies[1] - killed
        return left if all(left) else gl.End(winner=left.index(max(left)))

    assert gl.evaluate(game(step, (5, 5))).win[0] == pytest.approx(0.506202829000, abs=1e-11)


def test_craps():
    def step(point, play):
        roll = play.roll("2d6")
        if roll in ((point,) if point else (7, 11)):
            return gl.End(winner=0)
        return gl.End(winners=()) if roll in ((7,) if point else (2, 3, 12)) else point or roll

    result = gl.evaluate(game(step, players=1))
    assert (result.win[0], result.lost) == pytest.approx((244 / 495, 251 / 495), abs=1e-13)
    assert result.length.mean() == pytest.approx(557 / 165, abs=1e-11)
    assert result.tallies == pytest.approx({"rolls": 557 / 165, "decisions": 0})


def test_hi_ho_cherry_o():
    def step(picked, play):
        picked = max(picked + play.draw((1, 2, 3, 4, -2, -2, -10)), 0)
        return gl.End(winner=0) if picked >= 10 else picked

    spins = gl.evaluate(game(step, players=1)).length.mean()
    assert spins == pytest.approx(15.801979299407, abs=1e-10)


def test_kuhn_poker():
    """Kuhn, 1950: at equilibrium the first player loses 1/18 of a chip."""
    bets = {
        (0, "p"): 1 / 3,
        (1, "b"): 1 / 3,
        (1, "pb"): 1 / 3,
        (2, "p"): 1,
        (2, "b"): 1,
        (2, "pb"): 1,
    }

    def nash(view, options, play):
        return "b" if play.roll(gl.binomial(1, bets.get(view, 0))) else "p"

    assert gl.evaluate(Kuhn(), nash).score[0].mean() == pytest.approx(-1 / 18)
