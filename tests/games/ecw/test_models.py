import numpy as np
import pandas as pd
import pytest

import gamelab as gl
from gamelab.games import ecw

GAMES = 60_000


@pytest.mark.parametrize(
    ("found", "expected"),
    [
        (lambda: ecw.desertions().p(6), 429 / 2048),
        (lambda: ecw.desertions().at_least(6), 0.70947265625),
        (lambda: ecw.desertions().p(10), 0.046142578125),
        (lambda: ecw.desertions().mean(), 6.4869384765625),
        (lambda: ecw.spiral(2).p(10), 0.976744520041),
        (lambda: ecw.hit_chance(0), 0.498),
        (lambda: ecw.hit_chance(4), 0.646),
        (lambda: ecw.melee(10, 10, 5).win, 0.495305684417),
        (lambda: ecw.melee(10, 10, 5).tie, 0.009388631167),
        (lambda: ecw.melee(10, 8, 5).win, 0.588160882520),
        (lambda: ecw.melee(10, 8, 7).win, 0.621304686466),
        (lambda: ecw.melee(10, 8, 7, decks=1).win, 0.621288668443),
        (lambda: ecw.dice_share(10, 10, 5), 0.964244858856),
        (lambda: ecw.dice_share(10, 10, 7), 0.932245589140),
    ],
)
def test_check_values(found, expected):
    assert found() == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(
    ("attacker", "defender", "factor", "decks", "levels"),
    [
        (10, 8, 7, 5, "3-2-1-0"),
        (7, 19, 2.5, 1, "3-2-1-0"),
        (0, 3, 5, 1, "3-2-1-0"),
        (13, 10, 5, 1, "3-1-0"),
        (9, 12, 7, 1, "3-2-0"),
        (12, 12, 5, 1, "3-1"),
    ],
)
def test_melee_against_dealt_cards(attacker, defender, factor, decks, levels, rng, assert_fits):
    cards = rng.permuted(np.tile(np.arange(1, 10, dtype=np.int8), (GAMES, 4 * decks)), axis=1)
    hands = [list(cards.T[:attacker]), list(cards.T[attacker : attacker + defender])]
    values = np.array(levels.split("-"), int)
    drops = np.append(-np.diff(values), 0)
    places, striker = np.zeros((2, GAMES, 4), int), 0
    while hands[0] or hands[1]:
        other = 1 - striker
        if hands[striker]:
            hit = hands[striker].pop() > (hands[other].pop() if hands[other] else 0)
            falls = drops[places[other]]
            places[other, np.arange(GAMES), falls.argmax(1)] += hit & falls.any(1)
        striker = other
    lead = np.subtract(*values[places].sum(2))
    luck = np.subtract(*rng.integers(1, 101, (2, GAMES)))
    margin, setting = factor * lead + luck, (attacker, defender, factor, decks)
    upsets = (margin * lead < 0)[lead != 0].mean()
    assert_fits(lead, ecw.board_lead(attacker, defender, decks, levels=levels))
    assert_fits(np.sign(margin), gl.Dist([1, 0, -1], ecw.melee(*setting, levels=levels)))
    share = ecw.dice_share(*setting, levels=levels)
    assert share == pytest.approx(luck.var() / margin.var(), abs=0.01)
    assert ecw.upset(*setting, levels=levels) == pytest.approx(upsets, abs=0.01)


@pytest.mark.parametrize("cleared", [False, True])
@pytest.mark.parametrize(("start", "more"), [(14, 0), (8, 2), (23, 1)])
def test_spiral_against_rolled_dice(cleared, start, more, rng, assert_fits):
    points, lost = np.full(GAMES, start), np.zeros(GAMES, dtype=int)
    for phase in range(1, 5):
        rolled = np.arange(40) < (points - 10)[:, None]
        gone = np.minimum(((rng.integers(1, 11, rolled.shape) <= 5) & rolled).sum(1), 10 - lost)
        lost += gone
        points = (np.minimum(points, 10) if cleared else points) + gone + more
        assert_fits(lost, ecw.spiral(phase, start, more_points=more, cleared=cleared))
        if phase == 1:
            assert_fits(lost, ecw.desertions(start))


@pytest.mark.parametrize("tokens", [0, 2, 9])
def test_fire_against_rolled_dice(tokens, rng):
    roll = rng.integers(1, 101, GAMES) - 10 * tokens
    hits = rng.integers(1, 101, GAMES) <= np.select([roll <= 33, roll <= 66], [70, 50], 30)
    assert ecw.hit_chance(tokens) == pytest.approx(hits.mean(), abs=0.008)


@pytest.mark.parametrize(
    ("model", "knobs"),
    [
        (ecw.melee, {"attacker": [4, 9], "defender": [5, 8], "factor": [1, 2.5], "decks": [1, 5]}),
        (ecw.upset, {"attacker": [4, 9], "factor": [1, 7], "sides": [6, 100]}),
        (ecw.dice_share, {"factor": [5, 7], "levels": ["3-2-1-0", "3-0"]}),
        (ecw.token_worth, {"divisions": [1, 3], "levels": ["3-2-1", "3-1"]}),
        (ecw.spiral, {"phases": [0, 3], "points": [9, 14], "units": [2, 9], "cleared": [0, 1]}),
        (ecw.desertions, {"threshold": [10, 30], "chance": [0, 0.3, 1]}),
    ],
)
def test_batches_equal_single_calls(model, knobs):
    singly = gl.sweep(lambda **setting: model(**setting), knobs)
    pd.testing.assert_frame_equal(
        gl.sweep(model, knobs), singly, rtol=0, atol=1e-12, check_dtype=False
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ecw.melee(30, 10, decks=1), "pack has 36"),
        (lambda: ecw.melee(levels=(3, 2, 1, 0)), "levels.*3-2-1-0"),
        (lambda: ecw.token_worth(divisions=-1), "divisions"),
        (lambda: ecw.melee(-1), "attacker"),
        (lambda: ecw.melee(factor=float("nan")), "factor"),
        (lambda: ecw.desertions(chance=1.5), "chance"),
        (lambda: ecw.hit_chance(0.5), "tokens"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
