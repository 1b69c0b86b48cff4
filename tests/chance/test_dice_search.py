import pytest

import gamelab as gl
from gamelab.chance.common_rolls import candidates


def total_variation(a, b):
    return sum(abs(a.p(x) - b.p(x)) for x in {*a.outcomes.tolist(), *b.outcomes.tolist()}) / 2


@pytest.mark.parametrize(
    "text",
    [
        "d20",
        "2d6+3",
        "4d6kh3",
        "2d20kl1",
        "8d10cs>=8",
        "3d6!",
        "2d6ro<=2",
        "d8+d6",
        "3d6*10",
        "d6-d6",
    ],
)
def test_a_known_roll_is_found_first(text):
    found = gl.find_dice(gl.dice(text))
    assert found.distance[0] == 0 and found.distance.is_monotonic_increasing
    assert len(found.notation[0]) <= len(text)
    for notation, distance in zip(found.notation, found.distance, strict=True):
        assert total_variation(gl.dice(notation), gl.dice(text)) == pytest.approx(
            distance, abs=1e-9
        )


def test_every_kind_of_candidate_is_what_its_notation_says():
    for roll in candidates({2: 2, 6: 4, 66: 1}, spread=2):
        assert total_variation(gl.dice(roll.notation), roll.dist) < 1e-12, roll.notation


def test_figures_and_a_box():
    assert gl.find_dice(mean=7, std=2.4, low=2, high=12).notation[0] == "2d6"
    assert gl.find_dice(mean=3.5).notation[0] == "d6"
    assert gl.find_dice(low=1, high=20).notation[0] == "d20"
    found = gl.find_dice(gl.dice("3d6"), box="2d10 1d4", top=30)
    assert not found.notation.str.contains(r"d(?!10|4)\d|[3-9]d|2d4").any()
    assert gl.find_dice(gl.d(14), box=[6, 14]).notation[0] == "d14"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "either a target"),
        ({"target": gl.d(6), "mean": 3}, "either a target"),
        ({"target": gl.d(6) / 4}, "whole numbers"),
        ({"target": gl.d(10**6)}, "the limit is"),
        ({"mean": 30, "high": 20}, "rising order"),
        ({"mean": 3, "std": -1}, "std must be"),
        ({"mean": 3, "box": "coins"}, "box must be"),
    ],
)
def test_refusals(options, words):
    with pytest.raises((ValueError, TypeError), match=words):
        gl.find_dice(**options)
