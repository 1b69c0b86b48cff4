import math
from dataclasses import dataclass

import numpy as np
import pytest
from scipy.stats import binomtest

import gamelab as gl


@dataclass(frozen=True)
class Dive(gl.Game):
    sharks: int = gl.knob(0, 0, 3)

    def start(self):
        return "ready"

    def step(self, state, play):
        if play.roll("d6") <= self.sharks:
            play.tally("bites")
        return gl.End(winner=0)


def sampled(game):
    return gl.simulate(game, games=100)


def test_a_tally_that_never_comes_up_is_zero():
    table = gl.sweep(Dive(), ["sharks"], using=gl.evaluate, of="bites")
    assert table["bites"].tolist() == pytest.approx([0, 1 / 6, 2 / 6, 3 / 6])
    table = gl.sweep(Dive(), ["sharks"], using=sampled, of="bites")
    assert table.loc[0].tolist() == [0, 0, -math.inf, math.inf]
    assert not table.isna().any(axis=None)


@pytest.mark.parametrize("using", [gl.evaluate, sampled])
def test_it_can_be_tuned_to_zero(using):
    found = gl.tune(Dive(), ["sharks"], using=using, of="bites", at_most=0.01)
    assert (found.best, found.value) == ({"sharks": 0}, 0)
    assert not found.table.isna().any(axis=None)


def test_sensitivity_and_sliders_count_it_as_zero():
    assert (
        gl.sensitivity(Dive(), ["sharks"], using=gl.evaluate, of="bites", at_least=0.1).share
        == 0.75
    )
    view = gl.explore(Dive(), ["sharks"], using=gl.evaluate, of="bites")
    assert view.ax.get_title("left") == "At sharks 0, the bites is 0"


def test_a_misspelt_tally_is_still_refused():
    with pytest.raises(ValueError, match="Did you mean 'bites'"):
        gl.sweep(Dive(), ["sharks"], using=gl.evaluate, of="bits")
    with pytest.raises(ValueError, match="not a measure"):
        gl.explore(Dive(), ["sharks"], using=gl.evaluate, of="bits")


def test_slips_in_a_sweep_name_their_fix():
    with pytest.raises(TypeError, match=r"write Dive\(\)"):
        gl.sweep(Dive, ["sharks"], using=gl.evaluate)
    with pytest.raises(TypeError, match=r"\['sharks'\]"):
        gl.sweep(Dive(), "sharks", using=gl.evaluate)
    with pytest.raises(TypeError, match="uncalled"):
        gl.sweep(Dive(), ["sharks"], using=gl.evaluate(Dive()))
    with pytest.raises(ValueError, match=r"gl\.odds"):
        gl.sweep(lambda play, bonus: play.roll("d6") + bonus, {"bonus": [0, 1]})


def combat(bonus, terrain="clear"):
    """The defender is eliminated on 7 or more, so never without a bonus."""
    roll = gl.d(6) + bonus - (terrain == "woods")
    return roll.map(lambda x: "DE" if x >= 7 else "AR")


@pytest.mark.parametrize("jobs", [None, 2])
def test_an_outcome_that_cannot_happen_is_zero(jobs, tmp_path):
    def model(bonus):
        return (gl.d(6) + bonus).map(lambda x: "DE" if x >= 7 else "AR")

    for keep in None, tmp_path / "rows", tmp_path / "rows":
        table = gl.sweep(model, {"bonus": [0, 3, 6]}, jobs=jobs, keep=keep)
        assert list(table) == ["bonus", "AR", "DE"]
        assert np.allclose(table[["AR", "DE"]], [[1, 0], [0.5, 0.5], [0, 1]])
    assert gl.read_sweep(keep).equals(table)


@pytest.mark.parametrize("kept", [False, True])
def test_it_is_zero_in_a_batch_that_lacks_it(kept, tmp_path):
    model = gl.batched(lambda bonus, terrain: combat(bonus, terrain))
    knobs = {"terrain": ["woods", "clear"], "bonus": [0, 1]}
    table = gl.sweep(model, knobs, keep=tmp_path / "rows" if kept else None)
    assert list(table) == ["terrain", "bonus", "AR", "DE"]
    assert table["DE"].tolist() == pytest.approx([0, 0, 0, 1 / 6])


@pytest.mark.parametrize("mark", [gl.batched, lambda model: model])
def test_it_can_be_tuned_and_ranked(mark):
    model, knobs = mark(lambda bonus: combat(bonus)), {"bonus": range(4)}
    found = gl.tune(model, knobs, of="DE", at_most=0.1)
    assert (found.met, found.best, found.value) == (True, {"bonus": 0}, 0)
    assert gl.sensitivity(model, knobs, of="DE", at_most=0.1).share == 0.25
    with pytest.raises(ValueError, match="DE"):
        gl.tune(model, knobs, of="DEE", at_most=0.1)


def test_it_is_zero_in_a_later_round_of_a_search_that_never_meets_it():
    def model(x, y):
        return gl.die({"DE": max(x + y - 0.2, 0), "AR": 1})

    found = gl.tune(model, {"x": gl.between(0, 1), "y": gl.between(0, 1)}, of="DE", at_most=0)
    assert found.met and found.value == 0
    assert not found.table["DE"].isna().any()


def test_it_is_zero_where_every_outcome_is_a_number():
    table = gl.sweep(
        lambda n: gl.d(n).map(lambda x: "rout" if x > 3 else x), {"n": [2, 4]}, of="rout"
    )
    assert table["rout"].tolist() == [0, 0.25]


def test_a_key_missing_from_a_dict_and_a_failed_setting_stay_unknown():
    assert np.isnan(gl.sweep(lambda key: {key: 1.0}, {"key": ["a", "b"]}).loc[0, "b"])
    with pytest.warns(UserWarning, match="failed"):
        table = gl.sweep(lambda n: combat(6 // n), {"n": [0, 2, 7]}, of="DE")
    assert table["DE"].tolist() == pytest.approx([math.nan, 0.5, 0], nan_ok=True)


def test_sensitivity_finds_what_needs_two_knobs_moved_together():
    def both(a=0, b=0):
        return combat(3 * a * b)

    knobs = {"a": [0, 1], "b": [0, 1]}
    found = gl.sensitivity(both, knobs, of="DE", at_most=0.1)
    assert (found.share, found.worst, found.worst_value) == (0.75, {"a": 1, "b": 1}, 0.5)
    assert found.ranking["total"].tolist() == pytest.approx([2 / 3, 2 / 3])
    assert found.swings["value"].tolist() == [0, 0, 0, 0]
    found = gl.sensitivity(lambda a=0, b=0: Dive(3 * a * b), knobs, using=gl.evaluate, of="bites")
    assert found.table["bites"].tolist() == pytest.approx([0, 0, 0, 0.5])
    with pytest.raises(ValueError, match="Did you mean 'DE'"):
        gl.sensitivity(both, knobs, of="DEE")


def test_an_outcome_first_met_late_in_a_search_is_zero_in_its_early_rows():
    def model(x):
        return gl.die({"hit": x, "miss": 1 - x, "DE": 0.001 * (abs(x - 0.3) < 0.002)})

    found = gl.tune(model, {"x": gl.between(0.01, 0.99)}, of="hit", target=0.3, budget=60)
    near = abs(found.table["x"] - 0.3) < 0.002
    assert near.any() and not near[:30].any()
    assert found.table["DE"].tolist() == pytest.approx((near * 0.001 / 1.001).tolist())


@dataclass(frozen=True)
class Wait(gl.Game):
    sides: int = 2

    def start(self):
        return "rolling"

    def step(self, state, play):
        return gl.End(winner=0) if play.roll(gl.d(self.sides)) == 1 else state


def length(sides):
    return gl.simulate(Wait(sides), games=200).length


def test_a_dist_counted_from_games_has_the_interval_of_its_result():
    knobs = {"sides": [1, 2, 4]}
    table = gl.sweep(length, knobs, of="mean")
    results = gl.sweep(Wait(), knobs, using=lambda game: gl.simulate(game, games=200), of="length")
    assert list(table) == ["sides", "mean", "mean_low", "mean_high"]
    assert np.allclose(table, results)
    ranked = gl.sensitivity(length, {"sides": [2, 9]}, budget=64).table
    assert (ranked["mean_low"] < ranked["mean"]).all()


def test_so_have_its_named_outcomes_even_unseen_and_resumed(tmp_path):
    def model(sides):
        return length(sides).map(lambda steps: "slow" if steps > 2 else "quick")

    for _ in range(2):
        table = gl.sweep(model, {"sides": [1, 4]}, keep=tmp_path / "rows")
        assert len(table.columns) == 7
        for row in table.itertuples():
            ends = binomtest(round(row.slow * 200), 200).proportion_ci(method="wilson")
            assert (row.slow_low, row.slow_high) == pytest.approx(tuple(ends))
    assert table["slow"][0] == 0
    assert gl.read_sweep(tmp_path / "rows").equals(table)


def test_figures_computed_from_a_sample_say_so_once():
    seen = length(4)
    for model in lambda n: n @ seen, lambda n: gl.contest(seen, n):
        with pytest.warns(UserWarning, match="sample of 200 games") as caught:
            gl.sweep(model, {"n": [2, 3]})
        assert [warning.filename for warning in caught] == [__file__]
        assert repr(gl.sensitivity(model, {"n": [2, 3]})).count("not exact") == 1
    with pytest.warns(UserWarning, match="sample of 200 games"):
        gl.sweep(length, {"sides": [2, 3]}, of="std")
