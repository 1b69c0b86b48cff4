"""The kinds of goal beyond a number or a range."""

from functools import partial

import pytest
from tuning_games import Duel, Guests

import gamelab as gl

DICE = {"dice": range(1, 13), "sides": [4, 6, 8, 10, 12]}


def roll(dice=3, sides=6, bonus=0):
    return dice @ gl.d(sides) + bonus


def test_max_and_min():
    assert gl.tune(lambda n: n * (9 - n) + n / 9, {"n": range(9)}, target="max").best == {"n": 5}
    found = gl.tune(lambda x: (x - 1.234) ** 2, {"x": gl.between(0, 9)}, target="min")
    assert found.best["x"] == pytest.approx(1.234) and found.met
    assert "lowest found" in " ".join(gl.plot(found).get_title("left").split())


def test_max_inside_a_range():
    found = gl.tune(roll, DICE, targets={"mean": "max", "std": (None, 3)})
    assert found.best == {"dice": 7, "sides": 4} and found.certain
    assert "best is dice 7" in " ".join(gl.plot(found).get_title("left").split())


def test_a_sampled_maximum_is_measured_on_fresh_games():
    using = partial(gl.simulate, games=400)
    found = gl.tune(Duel(), ["elf_bonus"], using=using, of="share_Elf", target="max")
    low, high = found.intervals["share_Elf"]
    assert found.best == {"elf_bonus": 3} and low < Duel(elf_bonus=3).share("Elf") < high
    assert not found.certain


def test_a_target_that_is_some_other_word():
    with pytest.raises(TypeError, match='"max" or "min", not \'most\''):
        gl.tune(roll, DICE, target="most")


@pytest.mark.parametrize("model", [roll, gl.batched(lambda dice, sides: dice @ gl.d(sides))])
def test_the_nearest_dist_by_total_variation(model):
    target = gl.dice("4d6kh3")

    def distance(dice, sides):
        return sum(abs(roll(dice, sides).p(x) - target.p(x)) for x in range(150)) / 2

    best = min((distance(n, s), n, s) for n in DICE["dice"] for s in DICE["sides"])
    found = gl.tune(model, DICE, target=target)
    assert (found.value, *found.best.values()) == pytest.approx(best)
    assert {"target", "fit"} <= {text.get_text() for text in gl.plot(found).texts}


def test_a_poor_fit_says_so_and_a_result_needs_of():
    with pytest.warns(UserWarning, match="a poor fit"):
        assert not gl.tune(roll, {"dice": [1, 2]}, target=gl.d(100)).met
    fit = partial(gl.tune, Duel(ogre_bonus=0), ["elf_bonus"], using=gl.evaluate, target=gl.d(6))
    assert fit(of="score_1").best == {"elf_bonus": 0}
    with pytest.raises(TypeError, match='of="length"'):
        fit()


def test_one_setting_must_hold_across_every_case():
    found = gl.tune(roll, {"bonus": range(9)}, targets={"mean": (12, 16)}, across={"dice": [2, 3]})
    assert found.values == pytest.approx({"mean (dice=2)": 12, "mean (dice=3)": 15.5})
    assert found.acceptable.bonus.tolist() == [5]


def test_edge_stands_for_every_role_at_each_player_count():
    knobs = ["ogre_bonus", "elf_bonus"]
    goals = {"targets": {"edge": (-0.01, 0.01)}, "across": {"players": [2, 3]}}
    found = gl.tune(Duel(imp_bonus=1), knobs, using=gl.evaluate, **goals)
    assert found.changes == {"ogre_bonus": (2, 1), "elf_bonus": (0, 1)}
    assert len(found.values) == 6
    was = Duel(3, imp_bonus=1).share("Ogre") - 1 / 3
    assert found.before["edge_Ogre (players=3)"] == pytest.approx(was)
    ax = gl.plot(found)
    before, after = (x for x in ax.lines if x.get_label() in ("before", "after"))
    assert max(before.get_xdata()) > 100 * was - 1e-6 and abs(after.get_xdata()).max() < 1e-9
    assert [text.get_text() for text in ax.get_legend().texts] == ["before", "after", "goal"]


def test_with_no_roles_edge_stands_for_every_seat():
    class Plain(Duel):
        def step(self, state, play):
            return gl.End(scores=(play.roll("d6") + self.ogre_bonus, play.roll("d6") + 1))

    found = gl.tune(Plain(), ["ogre_bonus"], using=gl.solve, targets={"edge": (-0.01, 0.01)})
    assert found.best == {"ogre_bonus": 1} and list(found.values) == ["edge_0", "edge_1"]


def test_across_variants():
    variants = {"plain": Duel(), "imps": Duel(imp_bonus=2)}
    found = gl.tune(
        Duel(), ["elf_bonus"], using=gl.evaluate, of="share_Elf", at_least=0.5, across=variants
    )
    assert found.best == {"elf_bonus": 2}
    assert found.values["share_Elf (imps)"] == pytest.approx(0.5)


def test_each_gives_a_row_for_every_level():
    found = gl.tune(roll, {"bonus": range(-9, 9)}, target=12, each={"dice": [2, 4, 6]})
    assert found.table.to_dict("list") == {
        "dice": [2, 4, 6],
        "bonus": [5, -2, -9],
        "mean": pytest.approx([12] * 3),
        "met": [True] * 3,
    }
    assert "At dice=6: This is on the edge" in repr(found)
    assert list(gl.plot(found).lines[0].get_ydata()) == [5, -2, -9]


def test_a_level_out_of_reach_is_named():
    goal = {"targets": {"mean": (10, 11)}, "each": {"dice": [2, 9]}}
    with pytest.raises(ValueError, match="At dice=9: The goal is not met"):
        gl.tune(roll, {"bonus": range(5)}, **goal)
    assert gl.tune(roll, {"bonus": range(5)}, strict=False, **goal).table.met.tolist() == [1, 0]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"across": {"dice": [1, 2]}}, "'dice' is both tuned and in across"),
        ({"each": {"dice": [1, 2]}}, "'dice' is both tuned and in each"),
        ({"each": {"sides": [4]}, "across": {"sides": [6]}}, "'sides' is both in each and in"),
        ({"across": {"side": [4]}}, "no knob 'side'. Did you mean 'sides'"),
        ({"across": {"sides": gl.between(1, 2)}}, "a list of values"),
        ({"across": [4, 6]}, "across must map"),
        ({"across": {"sides": range(2, 300)}}, "past the limit"),
        ({"across": {"sides": [6, -1]}}, "sides"),
        ({"across": {"sides": [4]}, "of": "meen"}, "With sides=4: The target 'meen' is not"),
    ],
)
@pytest.mark.filterwarnings("ignore:roll failed")
def test_bad_input_names_its_cause(options, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        gl.tune(roll, {"dice": [1, 2]}, target=7, **options)


@pytest.mark.parametrize("dice", [range(1, 9), [1, 2, 8], gl.between(1, 9), range(1, 9999)])
@pytest.mark.parametrize("more", [{}, {"b": range(9), "c": range(9), "d": range(9)}])
def test_every_search_tries_the_current_design_first(dice, more):
    calls = []

    def model(dice=3, b=1, c=2, d=3):
        calls.append((dice, b, c, d))
        return dice + b + c + d

    found = gl.tune(model, {"dice": dice, **more}, target=12, budget=400, strict=False)
    assert calls[0] == (3, 1, 2, 3) and found.before["value"] == 9


def test_a_default_beyond_the_values_given_is_not_tried():
    calls = []
    gl.tune(lambda size=1000: calls.append(size) or size, {"size": [1, 2]}, target=2)
    assert calls == [1, 2]


def test_compromises_carry_their_settings():
    found = gl.tune(roll, DICE, targets={"mean": (40, None), "std": (None, 2)}, strict=False)
    named = {x.get_text(): x.xy for x in gl.plot(found).texts if x.get_text().startswith("dice")}
    assert len(named) > 3
    for words, (mean, _) in named.items():
        assert mean == pytest.approx(roll(*map(int, words.replace(",", "").split()[1::2])).mean())


def test_a_role_that_is_not_in_the_game_has_no_figure_and_no_target():
    table = gl.sweep(Guests(), ["players"], using=gl.evaluate, of="share_Witch")
    assert table.share_Witch.isna().tolist() == [True, False]
    tune = partial(gl.tune, Guests(), using=gl.evaluate)
    found = tune(["laps"], targets={"edge_Witch": (0, 0)}, across={"players": [2, 3]})
    assert found.values == {"edge_Witch (players=3)": 0}
    with pytest.raises(ValueError, match=r"some have no edge_Witch. Put the knob .* in across"):
        tune(["players"], targets={"edge": (-0.1, 0.1)})


def test_games_that_do_not_finish_are_not_fair():
    options = {
        "using": partial(gl.simulate, games=400, max_steps=3),
        "targets": {"edge": (-0.1, 0.1)},
    }
    assert gl.tune(Guests(), {"laps": [9, 2]}, **options).best == {"laps": 2}
    with pytest.raises(ValueError, match="No game finished"):
        gl.tune(Guests(), {"laps": [8, 9]}, **options)


def test_the_cases_of_one_goal_share_a_unit():
    found = gl.tune(
        roll, {"dice": range(1, 13)}, target=20, across={"sides": [4, 12]}, strict=False
    )
    assert found.best == {"dice": 4}  # means of 10 and 26, where 6 dice give 15 and 39


def test_percentages_typed_for_fractions():
    tune = partial(gl.tune, Duel(), ["elf_bonus"], using=gl.evaluate)
    with pytest.raises(ValueError, match="write 2% as"):
        tune(targets={"edge": (-1, 1)})
    with pytest.warns(UserWarning, match="write 2% as"):
        tune(of="win_North", at_most=60)
    with pytest.raises(ValueError, match="a range or 0"):
        tune(targets={"edge": "min"})


def test_it_says_when_the_current_design_beats_every_value_given():
    found = gl.tune(roll, {"dice": [2, 4], "sides": [4, 8]}, target=10.5)
    assert "as it stands does better" in repr(found)


def test_levels_of_a_text_knob_are_charted_by_their_measure():
    found = gl.tune(
        lambda die, n: n @ gl.dice(die), {"die": ["d4", "d8"]}, at_least=9, each={"n": [2, 4]}
    )
    assert list(gl.plot(found).lines[0].get_ydata()) == pytest.approx([9, 10])
