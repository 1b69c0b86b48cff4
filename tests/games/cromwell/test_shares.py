import math

import pytest

import gamelab as gl
from gamelab.games.cromwell import Cromwell, prospects, win_shares


def played(surrenders, protestants, **knobs):
    game = Cromwell(players=len(surrenders) + protestants, catholics=len(surrenders), **knobs)
    accept, reject = (game.strategies()[f"{x} terms"] for x in ("accept", "reject"))
    bots = [accept if answer else reject for answer in surrenders] + [accept] * protestants
    return gl.evaluate(game, bots)


def test_check_values():
    found = [win_shares([True], 1)[0], win_shares([False], 1)[0]]
    assert found == pytest.approx([0.120841531856, 0.237970223326], abs=1e-12)
    outright = [played([answer], 1).win[0] for answer in (True, False)]
    assert outright == pytest.approx([0.076, 0.117], abs=5e-4)


@pytest.mark.parametrize(
    "knobs",
    [
        {},
        {"settle_neutrals": True},
        {"share_ties": False},
        {"landless_points": 1, "released_points": 3, "resettled_points": 2},
        {"kill_from": 5, "release_faces": 4, "resettle_faces": 2, "rerolls": 0},
        {"resettle_faces": 0, "assault_dice": 0},
    ],
)
@pytest.mark.parametrize(
    ("surrenders", "protestants"),
    [([], 2), ([False], 7), ([True, False], 1), ([False, True, True, True], 2), ([True] * 8, 0)],
)
def test_shares_match_the_game_played_out(surrenders, protestants, knobs):
    knobs = {"towns": (3, 2, 1), "massacre_dice": 3, **knobs}
    found = win_shares(surrenders, protestants, rules=Cromwell(**knobs))
    assert found == pytest.approx(played(surrenders, protestants, **knobs).share, abs=1e-12)


def test_five_full_towns_against_a_sample():
    game = Cromwell(players=6, catholics=5, released_points=6)
    sample = gl.simulate(game, game.strategies()["reject terms"], games=3000, seed=1)
    exact = win_shares([False] * 5, 1, rules=game)
    assert sum(exact) == pytest.approx(1, abs=1e-12)
    assert sample.share == pytest.approx(exact, abs=0.03)


def test_prospects_for_two_players_worked_by_hand():
    alone, rejecting = 0.120841531856, 0.237970223326
    found = prospects(Cromwell(players=2))
    assert found["catholic"] == pytest.approx(5 / 6 / 2 + alone / 6)
    assert found["protestant"] == pytest.approx(5 / 6 * (1 - alone) + 1 / 6 / 2)
    assert found["faith_gap"] == pytest.approx(0.5 - alone)
    assert found["protestant_winner"] == pytest.approx(10 / 36 * (1 - alone) + 1 / 36)
    assert found["fixed"] == pytest.approx(10 / 36 * (0.5 - alone) ** 2 / 0.25)
    rivals = 0.5 - played([False, True], 0).share[0]
    assert found["stake"] == pytest.approx((10 * (rejecting - alone) + 25 * rivals) / 35)


def test_measures_without_meaning_are_nan():
    assert math.isnan(prospects(Cromwell(players=1))["fixed"])
    assert math.isnan(prospects(Cromwell(protestant_from=13))["protestant"])
    assert math.isnan(prospects(Cromwell(protestant_from=2))["stake"])


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: win_shares([], 0), "0 players"),
        (lambda: win_shares([True] * 5, 4), "9 players"),
        (lambda: win_shares(True, 1), "surrenders must be a list"),
        (lambda: win_shares(["yes"], 1), "surrenders must be True or False"),
        (lambda: win_shares([True], -1), "protestants"),
        (lambda: win_shares([True], 1, rules={}), "rules must be a game"),
        (lambda: prospects(Cromwell), "game must be a game"),
    ],
)
def test_bad_input(call, words):
    with pytest.raises((TypeError, ValueError), match=words):
        call()
