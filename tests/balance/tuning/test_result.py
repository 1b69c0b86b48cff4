"""A tuning claims no more than its figures show, in `met`, in words and in its chart."""

import math
import warnings
from dataclasses import dataclass

import pytest
from matplotlib.text import Text

import gamelab as gl


def fight(hp):
    return {"win": 1 - hp / 100, "rounds": hp / 2}


def words(tuning, **options):
    figure = gl.plot(tuning, **options).figure
    return " ".join(" ".join(text.get_text().split()) for text in figure.findobj(Text))


@dataclass(frozen=True)
class Coin(gl.Game):
    edge: int = 5
    sides: int = gl.knob(4, choices=(4, 8))

    def start(self):
        return 0

    def step(self, state, play):
        roll = play.roll(gl.d(10))
        return gl.End(winner=int(roll > self.edge), scores=(roll, 3))


HP = {"hp": range(1, 60)}
CONFLICT = {"win": 0.5, "rounds": (3, 5)}
MISSES = {
    "in a wide step": (lambda x: x, {"x": [0, 0.2, 0.9, 1]}, {"target": 0.5}),
    "among huge values": (lambda x: x, {"x": [1, 64, 512, 1000]}, {"target": 20}),
    "in a wide step over 0": (lambda x: x, {"x": [-0.5, -0.3, 0.4, 0.5]}, {"target": 0}),
    "grid": (fight, HP, {"targets": CONFLICT}),
    "between": (fight, {"hp": gl.between(1, 59)}, {"targets": CONFLICT}),
    "search": (fight, HP, {"targets": CONFLICT, "budget": 30}),
    "two lone numbers": (fight, HP, {"targets": {"win": 0.5, "rounds": 4}}),
    "jump": (lambda x: 0.1 if x < 0.3 else 0.9, {"x": gl.between(0, 1)}, {"target": 0.5}),
    "huge values": (lambda n: 10**n, {"n": range(2, 6)}, {"target": 1}),
    "sampled": (
        lambda edge: gl.simulate(Coin(edge), games=100),
        {"edge": range(1, 10, 2)},
        {"targets": {"win_0": 0.3, "win_1": (None, 0.2)}},
    ),
}


@pytest.mark.parametrize(("model", "knobs", "goal"), MISSES.values(), ids=MISSES)
def test_a_figure_far_from_its_lone_number_does_not_meet_it(model, knobs, goal):
    with pytest.warns(UserWarning, match="No setting.*nearest") as caught:
        found = gl.tune(model, knobs, **goal)
    assert len(caught) == 1
    assert not found.met
    assert found.acceptable.empty
    assert "No setting tried" in words(found)


@pytest.mark.parametrize(("values", "target"), [([0, 0.4, 0.9], 0.5), ([-0.5, -0.05, 0.5], 0)])
def test_a_near_miss_between_coarse_steps_is_met(values, target):
    found = gl.tune(lambda x: x, {"x": values}, target=target)
    assert (found.met, found.value) == (True, values[1])


def test_the_nearest_is_still_given_and_strict_false_accepts_it():
    with warnings.catch_warnings(action="error"):
        found = gl.tune(fight, HP, targets=CONFLICT, strict=False)
    assert (found.best, found.met) == ({"hp": 10}, False)
    assert "rounds is on the edge of its goal" in repr(found)
    assert "win is 90%, against 50%" in words(found)


def test_a_chart_counts_settings_only_against_the_ranges():
    found = gl.tune(fight, HP, targets={"win": 0.92, "rounds": (3, 5)})
    assert (found.best, found.met) == ({"hp": 8}, True)
    assert "5 settings meet the goal for rounds; the nearest is hp 8" in words(found)


@pytest.mark.parametrize("span", [range(1, 49), gl.between(1, 48)])
def test_a_best_setting_on_the_edge_of_its_range_is_remarked_on(span):
    found = gl.tune(fight, {"hp": span}, of="win", target=0.5)
    assert "hp at the top" in repr(found)
    assert "hp at the top" in words(found)
    assert "edge" not in repr(gl.tune(fight, {"hp": span}, of="win", target=0.7))


def test_a_miss_is_not_certain_while_settings_are_untried():
    def spike(x):
        return float(0.511 < x < 0.512)

    found = gl.tune(spike, {"x": gl.between(0, 1)}, at_least=1, strict=False)
    assert not found.certain
    assert repr(found).startswith("No setting found")
    assert not gl.tune(fight, HP, of="win", at_least=2, budget=9, strict=False).certain
    with pytest.warns(UserWarning, match="failed"):
        failing = gl.tune(lambda n: 1 / n, {"n": range(3)}, at_least=2, strict=False)
    assert "1 of 3 settings gave no figure" in repr(failing)


def test_a_near_miss_is_not_rounded_into_its_range():
    found = gl.tune(lambda n: 0.74999999, {"n": [1]}, at_least=0.75, strict=False)
    assert "gives 0.74999999" in repr(found)


def plain(edge):
    result = gl.simulate(Coin(edge), games=100)
    return {"win_0": result.win[0], "score_1": result.score[1].mean()}


@pytest.mark.parametrize("kind", ["lines", "tradeoff"])
@pytest.mark.parametrize("model", [plain, lambda edge: gl.simulate(Coin(edge), games=100)])
def test_a_sample_with_no_spread_confirms_nothing(model, kind):
    found = gl.tune(model, {"edge": [2, 5, 8]}, targets={"score_1": (2, 4), "win_0": (0.3, 0.7)})
    assert (found.best, found.certain) == ({"edge": 5}, False)
    assert found.intervals["score_1"] == (-math.inf, math.inf)
    for said in (repr(found), words(found, kind=kind)):
        assert "cannot bound the mean" in said
        assert "inf" not in said
        assert "Confirmed" not in said


def test_figures_from_an_earlier_sample_are_not_certain():
    score = gl.simulate(Coin(), games=100).score[0]
    found = gl.tune(lambda bonus: score + bonus, {"bonus": range(9)}, at_least=8)
    assert not found.certain
    assert "not exact" in repr(found)
    assert list(found.table) == ["bonus", "mean", "std", "mean_low", "mean_high"]


CALLS = {
    "sweep": gl.sweep,
    "tune": lambda model, knobs: gl.tune(model, knobs, at_least=0),
    "sensitivity": gl.sensitivity,
    "explore": gl.explore,
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_a_pair_is_two_values_and_warns_once(call):
    tried = set()
    with pytest.warns(UserWarning, match=r"range\(0, 8\).*between\(0, 7\).*\[0, 7\]") as caught:
        call(lambda b: tried.add(b) or b, {"b": (0, 7)})
    assert [warning.filename for warning in caught] == [__file__]
    assert tried == {0, 7}


@pytest.mark.parametrize("pair", [(False, True), (3, 4), ("a", "c"), (7, 0), [0, 7], (0, 3, 7)])
def test_values_that_cannot_be_meant_as_a_range_get_no_warning(pair):
    with warnings.catch_warnings(action="error"):
        assert list(gl.sweep(lambda b: 1, {"b": pair}).b) == list(pair)


@pytest.mark.parametrize("knobs", [["sides"], {"sides": (4, 8)}])
def test_declared_choices_get_no_warning(knobs):
    with warnings.catch_warnings(action="error"):
        assert list(gl.sweep(Coin(), knobs, using=lambda game: 1).sides) == [4, 8]
