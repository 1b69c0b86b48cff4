import pytest
from small_games import Pig, game

import gamelab as gl


def lopsided(state, play):
    """Only seat 0 decides: it wins 3 times in 4 by dashing, and once in 4 by hopping."""
    need = {"dash": 2, "hop": 4}[play.choose(0, ("dash", "hop"))]
    return gl.End(winner=0 if play.roll("d4") >= need else 1)


def test_an_average_over_seats_says_when_only_one_has_the_choice():
    table = gl.assess(game(lopsided), forbid=["dash"], games=100)
    (said,) = table[table["metric"] == "restricted play"].itertuples()
    assert said.value == pytest.approx((0.75 - 0.25) / 2)
    assert "over all 2 seats, though only seat 0" in said.sentence
    assert "only seat 0" in table[table["metric"] == "skill"]["sentence"].iloc[-1]
    assert not gl.assess(Pig(goal=6), games=100)["sentence"].str.contains("though only").any()


def test_a_percentile_of_length_is_given_only_where_it_says_something():
    assert not gl.assess(game(lopsided), games=100)["sentence"].str.contains("end within").any()
    assert gl.assess(Pig(goal=20), games=100)["sentence"].str.contains("end within").any()
