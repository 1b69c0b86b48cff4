import itertools
import math
import warnings
from collections import Counter
from dataclasses import dataclass
from functools import cache, partial

import joblib
import pytest

import gamelab as gl
from gamelab.games import ecw


def edge(factor):
    return ecw.melee(10, 8, factor).win


def test_the_first_setting_that_meets_a_bound():
    assert gl.tune(edge, {"factor": range(1, 41)}, at_least=0.75).best == {"factor": 17}
    assert gl.tune(lambda n: 1 / n, {"n": range(1, 9)}, at_most=0.25).best == {"n": 4}


@pytest.mark.parametrize(
    "goal", [{"target": 2}, {"at_least": 2}, {"at_least": 2, "at_most": 2.001}]
)
def test_a_continuous_knob_finds_the_root(goal):
    found = gl.tune(lambda x: x * x, {"x": gl.between(0, 9)}, **goal)
    assert found.best["x"] == pytest.approx(math.sqrt(2), abs=1e-8)


def test_a_target_gives_the_nearest():
    assert gl.tune(lambda n: n * n, {"n": range(10)}, target=40).best == {"n": 6}


@pytest.mark.parametrize("goal", [{"at_least": 0.99}, {"target": 0.99}])
def test_a_goal_out_of_reach_names_the_nearest_setting(goal):
    with pytest.raises(ValueError, match="nearest is factor=40"):
        gl.tune(edge, {"factor": range(1, 41)}, **goal)


@pytest.mark.parametrize("goal", [{}, {"target": 1, "at_most": 2}, {"target": math.nan}])
def test_a_goal_must_be_clear(goal):
    with pytest.raises(ValueError, match="target"):
        gl.tune(edge, {"factor": [1]}, **goal)


def roll(dice, sides):
    return dice @ gl.d(sides)


DICE = {"dice": range(1, 13), "sides": [4, 6, 8, 10, 12]}
MOMENTS = {
    (n, s): (n * (s + 1) / 2, math.sqrt(n * (s * s - 1) / 12))
    for n, s in itertools.product(*DICE.values())
}


def pairs(table):
    return set(zip(table.dice, table.sides, strict=True))


def test_every_acceptable_setting_is_returned_with_the_roomiest_first():
    found = gl.tune(roll, DICE, targets={"mean": (16.9, 23.1), "std": (None, 5)})
    assert pairs(found.acceptable) == {
        key for key, (mean, std) in MOMENTS.items() if 16.9 <= mean <= 23.1 and std <= 5
    }
    assert found.best == {"dice": 8, "sides": 4}
    assert found.values == pytest.approx({"mean": 20, "std": math.sqrt(10)})
    assert found.complete
    assert found.certain


def test_a_lone_number_is_approached_inside_the_ranges():
    found = gl.tune(roll, DICE, targets={"mean": 14, "std": (4.5, None)})
    assert found.best == {"dice": 2, "sides": 12}


def test_conflicting_targets_show_the_pareto_front():
    targets = {"mean": (40, None), "std": (None, 2)}
    with pytest.raises(ValueError, match=r"(?s)nearest is dice=.*trade-off.*strict=False"):
        gl.tune(roll, DICE, targets=targets)
    found = gl.tune(roll, DICE, targets=targets, strict=False)
    assert not found.met
    assert found.acceptable.empty
    assert pairs(found.tradeoff) == {
        key
        for key, (mean, std) in MOMENTS.items()
        if not any(m >= mean and s <= std and (m, s) != (mean, std) for m, s in MOMENTS.values())
    }


def test_a_large_space_is_searched_within_its_budget():
    calls = []

    def model(x, n, kind):
        calls.append(x)
        return {"a": x + n / 100, "b": x - n / 100 + {"p": 5, "q": 0, "r": -5}[kind]}

    knobs = {"x": gl.between(0, 4), "n": range(400), "kind": ["p", "q", "r"]}
    found = gl.tune(model, knobs, targets={"a": (2.98, 3.02), "b": (0.98, 1.02)}, budget=300)
    assert len(calls) == len(found.table) <= 300
    assert found.best == {
        "x": pytest.approx(2, abs=0.02),
        "n": pytest.approx(100, abs=2),
        "kind": "q",
    }
    assert "Not everything was tried" in repr(found)


def test_a_setting_that_fails_is_never_the_answer():
    with pytest.warns(UserWarning, match="failed"):
        found = gl.tune(lambda n: 6 / n, {"n": range(4)}, targets={"value": (None, 3)})
    assert list(found.acceptable.n) == [3, 2]


@pytest.mark.parametrize(
    "options",
    [
        {"targets": {}},
        {"targets": {"mean": (3, 2)}},
        {"targets": {"mean": (None, None)}},
        {"targets": {"mean": (1, 2, 3)}},
        {"targets": {"mean": 3}, "of": "std"},
        {"targets": {"mean": 3}, "target": 3},
        {"targets": {"mena": 3}},
        {"target": 3, "budget": 0},
    ],
)
def test_unclear_targets_are_refused(options):
    with pytest.raises((ValueError, TypeError), match=r"targets|mena|budget"):
        gl.tune(roll, DICE, **options)


@dataclass(frozen=True)
class Coin(gl.Game):
    """Seat 0 wins `edge` times in 100. `salt` changes the luck, and not the odds."""

    edge: int = 50
    salt: int = 0

    def start(self):
        return 0

    def step(self, state, play):
        ticket = (play.draw(range(100)) * (10 * self.salt + 1) + 37 * self.salt) % 100
        return gl.End(winner=int(ticket >= self.edge))


def plain(edge=50, salt=0):
    return gl.simulate(Coin(edge, salt), games=100).win[0]


SIMULATED = {
    "result": (Coin(), {"using": partial(gl.simulate, games=100), "of": "win_0"}),
    "plain number": (plain, {}),
}


@pytest.mark.parametrize(("model", "options"), SIMULATED.values(), ids=SIMULATED)
def test_a_lucky_winner_is_not_the_answer(model, options):
    knobs = {"salt": range(60)}
    assert gl.sweep(model, knobs, **options).iloc[:, 1].max() >= 0.58
    with pytest.raises(ValueError, match="fresh games"):
        gl.tune(model, knobs, at_least=0.58, **options)
    nearest = gl.tune(model, knobs, at_least=0.58, strict=False, **options)
    low, high = nearest.intervals[nearest.of]
    assert low < 0.5 < high
    assert nearest.acceptable.empty


@pytest.mark.parametrize(("model", "options"), SIMULATED.values(), ids=SIMULATED)
def test_a_true_winner_is_confirmed_and_gets_the_most_games(model, options):
    found = gl.tune(model, {"edge": range(0, 101, 10)}, at_least=0.58, at_most=0.82, **options)
    low, high = found.intervals[found.of]
    assert low < found.best["edge"] / 100 < high
    assert found.best["edge"] in (60, 70)
    assert found.table.edge[found.table.games_played.idxmax()] == found.best["edge"]
    assert found.table.games_played.min() == 100


def test_a_verdict_inside_the_noise_says_so():
    close = gl.tune(plain, {"edge": [10, 50]}, targets={"value": (0.49, 0.51)}, strict=False)
    assert not close.certain
    assert "inside the noise" in repr(close)
    clear = gl.tune(plain, {"edge": [10, 50]}, targets={"value": (0.3, 0.7)})
    assert clear.certain
    assert "Confirmed" in repr(clear)


def test_settings_share_seeds_until_the_confirmation():
    seeds = []

    def model(edge):
        result = gl.simulate(Coin(edge), games=100, seed=None)
        seeds.append(result.seed)
        return result

    gl.tune(model, {"edge": [10, 50, 90]}, targets={"win_0": (0.3, 0.7)})
    assert list(Counter(seeds).values()) == [3, 3, 3, 1]
    assert gl.simulate(Coin(), games=400, seed=7).seed == 7


def test_workers_give_the_same_answer():
    def tuned(jobs):
        return gl.tune(plain, {"edge": [30, 50, 70]}, target=0.52, jobs=jobs)

    with joblib.parallel_config(backend="threading"):
        assert tuned(2).table.equals(tuned(1).table)


def test_a_cached_simulation_cannot_confirm_itself():
    with pytest.raises(ValueError, match="without a cache"):
        gl.tune(cache(plain), {"edge": [30, 50]}, target=0.5)


def test_luck_shared_by_the_screen_does_not_hide_the_best_setting():
    def tilted(n):
        seed = gl.simulate(Coin(), games=1).seed
        return n + 20 * (seed == 0)

    assert gl.tune(tilted, {"n": range(100)}, targets={"value": (45, 55)}).best == {"n": 50}


@pytest.mark.parametrize("goal", [{"target": 0.5}, {"targets": {"value": (0.45, 0.55)}}])
def test_a_step_that_jumps_past_the_goal_is_named_as_the_cause(goal):
    with warnings.catch_warnings(action="error"), pytest.raises((UserWarning, ValueError)) as said:
        gl.tune(lambda coins: [0.875, 0.083, 0][coins], {"coins": range(3)}, **goal)
    assert "From coins 0 to 1 it jumps past the goal, from 0.875 to 0.083" in str(said.value)
    assert "finer steps" in str(said.value) and "Widen" not in str(said.value)
