import itertools

import numpy as np
import pytest
from tuning_games import Duel, Realm, drawn, edges, numbers_of

import gamelab as gl

FAIR = {"edge": (-0.03, 0.03)}


@pytest.mark.parametrize("seed", range(8))
def test_it_matches_a_listing_of_every_setting(seed):
    dice = np.random.default_rng(seed)
    slopes, aim = dice.normal(size=(2, 3)), dice.integers(0, 6, 3)

    def model(a=2, b=3, c=1):
        return dict(zip("xy", slopes @ ((a, b, c) - aim), strict=True))

    def cost(setting):
        steps = abs(np.subtract(setting, (2, 3, 1)))
        return np.count_nonzero(steps), steps.sum()

    every = itertools.product(range(6), repeat=3)
    least = min(cost(x) for x in every if max(map(abs, model(*x).values())) <= 1)
    knobs, goals = dict.fromkeys("abc", range(6)), dict.fromkeys("xy", (-1, 1))
    found = gl.tune(model, knobs, targets=goals, fewest_changes=True)
    assert cost(list(found.best.values())) == least
    assert "Not everything was tried" not in repr(found)


def test_patch_notes_runners_up_and_what_more_changes_buy():
    game, knobs = Duel(), ["ogre_bonus", "elf_bonus", "imp_bonus"]
    goal = {"share_Ogre": (0.55, 0.62)}
    found = gl.tune(game, knobs, using=gl.evaluate, targets=goal, fewest_changes=True)
    assert found.notes == ["Ogre: bonus 2 to 1"] and "\n  Ogre: bonus 2 to 1\n" in repr(found)
    assert list(found.runners_up.verdict) == ["meets"] * 2
    assert found.gains.verdict.to_dict() == {0: "misses", 1: "meets", 2: "meets", 3: "meets"}
    for table in found.runners_up, found.gains:
        for setting, value in zip(table.setting, table.value, strict=True):
            assert value == pytest.approx(Duel(**setting).share("Ogre"))


def test_a_design_that_is_fine_is_left_alone_even_outside_the_values_given():
    found = gl.tune(lambda n=50: n, {"n": range(9)}, at_least=5, fewest_changes=True)
    assert found.changes == {} and "as it stands" in repr(found)


def test_choices_and_fractions():
    def model(rule="old", rate=1.0, extra=False):
        return {"old": 0, "new": 9, "odd": -4}[rule] + rate + 100 * extra

    knobs = {"rule": ["old", "new", "odd"], "rate": gl.between(0, 3), "extra": [False, True]}
    tuned = lambda *span: gl.tune(model, knobs, targets={"value": span}, fewest_changes=True)  # noqa: E731
    assert tuned(9.5, 10.5).changes == {"rule": ("old", "new")}
    assert tuned(2.25, 3).changes == {"rate": (1.0, 2.25)}
    assert tuned(109.5, 110.5).changes == {"rule": ("old", "new"), "extra": (False, True)}


def test_with_no_range_it_stops_at_most_of_the_gain():
    knobs = dict.fromkeys("abc", range(4))
    model = lambda a=0, b=0, c=0: 50 * a + 40 * b + c  # noqa: E731
    found = gl.tune(model, knobs, target="max", fewest_changes=True)
    assert found.changes == {"a": (0, 3), "b": (0, 3)}
    assert found.gains.value.tolist() == [0, 150, 270, 273]


def test_when_no_change_will_do():
    with pytest.raises(ValueError, match=r"(?s)No change found meets.*N 1 to 4"):
        gl.tune(lambda n=1: n, {"n": range(5)}, at_least=9, fewest_changes=True)
    with pytest.raises(ValueError, match="'n' has no default"):
        gl.tune(lambda n: n, {"n": range(5)}, at_least=3, fewest_changes=True)


@pytest.mark.parametrize("using", [edges, drawn])
def test_five_factions_need_one_change(using):
    found = gl.tune(
        Realm(),
        numbers_of(Realm()),
        using=using,
        targets=FAIR,
        across={"players": [3, 4]},
        fewest_changes=True,
    )
    assert found.changes == {"witch_points": (2, 7)}
    assert found.gains.worst[0].startswith("edge_Witch")
    if using is drawn:
        low, high = found.intervals["edge_Witch (players=3)"]
        assert low - 0.005 < edges(Realm(witch_points=7))["edge_Witch"] < high + 0.005
        assert "fresh games" in repr(found)


def test_a_fixed_knob_is_part_of_the_design():
    knobs = {"hp": range(20), "level": 3}
    found = gl.tune(lambda hp=5, level=1: hp * level, knobs, at_least=20, fewest_changes=True)
    assert found.changes == {"hp": (5, 7)} and found.before["value"] == 15


def test_the_smallest_step_is_preferred_to_more_room():
    found = gl.tune(lambda n=0: n, {"n": range(3)}, at_least=0.5, fewest_changes=True)
    assert found.acceptable.n.tolist() == [1, 2]


def test_a_range_inside_the_noise_is_not_called_met_beside_a_lone_number():
    def model(n=0):
        drawn(Realm(), 100)
        return gl.Estimate(n, n - 1, n + 1).named("x") | gl.Estimate(n, n - 1, n + 1).named("y")

    goals = {"x": (1.5, 2.5), "y": "max"}
    found = gl.tune(model, {"n": range(4)}, targets=goals, fewest_changes=True)
    assert "With 1 change, the design seems to meet" in repr(found)
