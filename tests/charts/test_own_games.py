import numpy as np
import pytest
from matplotlib.text import Text
from small_games import Pig, game

import gamelab as gl

SEATS = ["Hare", "the tortoise"]


@pytest.mark.parametrize(
    "make",
    [
        lambda: gl.solve(Pig(goal=6)),
        lambda: {"short": gl.solve(Pig(goal=4)), "long": gl.solve(Pig(goal=8))},
        lambda: gl.sweep(Pig(), {"goal": [4, 8]}, using=gl.solve),
        lambda: gl.tune(Pig(), {"goal": [4, 8]}, using=gl.solve, of="win_1", at_least=0.1),
        lambda: gl.compare(Pig(goal=4), Pig(goal=8)),
        lambda: gl.assess(Pig(goal=6), games=100),
    ],
)
def test_seats_can_be_named(make):
    data = make()

    def words(**options):
        figure = gl.plot(data, **options).figure
        return " ".join(" ".join(text.get_text().split()) for text in figure.findobj(Text)).lower()

    named = words(seats=SEATS)
    assert "hare" in named or "tortoise" in named
    assert not any(slip in named for slip in ("seat 0", "seat 1", "the hare", "the the"))
    assert "seat " in words()


@pytest.mark.parametrize("seats", ["Hare", ["Hare"], ["Hare", "Hare"], [0, 1], []])
def test_bad_seat_names_are_refused(seats):
    with pytest.raises(ValueError, match="seats="):
        gl.plot(gl.solve(Pig(goal=4)), seats=seats)


def test_a_solitaire_for_points_is_drawn_as_its_score():
    result = gl.solve(game(lambda state, play: gl.End(scores=(play.roll("d6"),)), players=1))
    assert gl.plot(result).get_title("left").startswith("The average is 3.5")
    assert gl.plot({"a": result, "b": result}).get_xlabel() == "Score"


def test_what_cannot_be_drawn_gets_one_line_and_a_way_forward():
    with pytest.raises(TypeError, match=r"sensitivity, assess, tournament.*gl\.solve"):
        gl.plot(Pig())
    with pytest.raises(TypeError, match="enumerate") as error:
        gl.plot((gl.d(4), gl.d(6)))
    assert "\n" not in str(error.value)


def test_nothing_shows_beneath_the_star():
    knobs = {"dice": range(1, 5), "sides": [4, 6, 8]}
    found = gl.tune(lambda dice, sides: dice @ gl.d(sides), knobs, targets={"mean": (7, 11)})
    *groups, star = gl.plot(found, kind="map").collections
    places = np.vstack([group.get_offsets() for group in groups])
    hidden = np.concatenate([group.get_sizes() for group in groups]) == 0
    assert places[hidden].tolist() == star.get_offsets().tolist()
