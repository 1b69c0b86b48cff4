import pytest

import gamelab as gl
from gamelab.games import ecw
from gamelab.games.ecw import Battle
from gamelab.games.ecw.analysis import STUDY


def stored(name):
    return ecw.study().query("game == @name").set_index("measure")


def test_the_flank_lasts_as_long_as_the_reported_one():
    game = Battle()
    table = gl.simulate(game, game.strategies()["melee"], games=400).table
    like_his = table[table["flank threshold"] == 10]
    assert like_his["flank gone"].mean() == pytest.approx(6, abs=0.5)
    assert like_his["flank first loss"].median() == 5
    assert like_his["flank points"].max() >= 23
    hand = table["cards played"].sum() / table["melees"].sum() / 2
    assert hand == pytest.approx(10, abs=0.5)


def test_the_defaults_are_the_best_of_the_grid():
    grid = stored("grid").loc["like the report"]
    best = grid.iloc[grid["value"].argmax()]
    assert (best["approach"], best["charge"]) == (Battle().approach, Battle().charge)


@pytest.mark.parametrize("name", ["as fitted", "in contact from the start"])
def test_the_stored_study_agrees_with_fresh_battles(name):
    fresh = ecw.survey(STUDY.games()[name], games=300, seed=99)
    gaps = (stored(name)["value"][fresh.index] - fresh["value"]).abs()
    assert (gaps <= fresh["high"] - fresh["low"]).all()


def test_every_variant_is_stored():
    assert list(ecw.study()["game"].unique()) == list(STUDY.games())


def test_a_mean_of_fewer_than_two_battles_is_left_out():
    found = ecw.survey(Battle(divisions=1), games=2, seed=0)["value"]
    assert found["breaks"] < 1 and "gone" not in found


@pytest.mark.parametrize(
    ("given", "words"), [({"game": ecw.Melee()}, "must be a Battle"), ({"games": 1}, "games")]
)
def test_bad_input_is_named(given, words):
    with pytest.raises((TypeError, ValueError), match=words):
        ecw.survey(**{"game": Battle()} | given)
