"""Slips that Python lets through: each is refused, or keeps its meaning with one warning."""

import random
import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pytest
from small_games import Pig, game

import gamelab as gl

NUMPY, PYTHON = np.random.default_rng(1), random.Random(1)


def one_warning(call, words):
    with pytest.warns(UserWarning, match=words) as caught:
        result = call()
    assert [warning.filename for warning in caught] == [__file__]
    return result


def test_a_comparison_as_the_winner():
    trial = game(lambda state, play: gl.End(winner=play.roll("d4") > 1))
    assert one_warning(lambda: gl.evaluate(trial), "0 if a > b else 1").win == (0.25, 0.75)


def test_a_comparison_as_the_seat():
    trial = game(lambda state, play: gl.End(winner=play.choose(play.roll("d4") > 1, (0, 1))))
    assert one_warning(lambda: gl.solve(trial), "0 if a > b else 1").win == (0.25, 0.75)


@pytest.mark.parametrize("flags", [(True, False), [False, False], (False, True, False)])
def test_a_flag_for_each_seat_is_refused(flags):
    with pytest.raises(TypeError, match=r"seat numbers.*End\(scores="):
        gl.End(winners=flags)


class Bare(Pig):
    goal = 5


class Undecorated(Pig):
    goal: int = 5


@dataclass(frozen=True)
class Untyped(Pig):
    goal = 5


@pytest.mark.parametrize("kind", [Bare, Undecorated, Untyped])
def test_a_subclass_value_that_is_ignored(kind):
    words = f"goal = 5 in {kind.__name__} is ignored.*goal: int = 5.*@dataclass"
    assert one_warning(lambda: gl.simulate(kind(), games=1), words).game.goal == 100


@pytest.mark.filterwarnings("error")
def test_a_subclass_value_that_is_used():
    @dataclass(frozen=True, slots=True)
    class Short(Pig):
        goal: int = 5

    assert gl.evaluate(Short()).win == gl.evaluate(Pig(goal=5)).win
    assert gl.evaluate(Short(goal=7)).win == gl.evaluate(Pig(goal=7)).win


def test_text_as_options():
    def choose(play):
        return play.choose(0, "attack")

    def draw(play):
        return play.draw("attack")

    def together(play):
        return play.together({0: "attack"})[0]

    for rule in choose, draw, together:
        found = one_warning(lambda rule=rule: gl.odds(rule), r'\("attack",\)')
        assert found.p("a") == pytest.approx(1 / 3)


@pytest.mark.filterwarnings("error")
def test_letters_that_spell_no_word_are_options():
    assert gl.odds(lambda play: play.draw("HT")).p("H") == 0.5


# Two tries at these nearly always agree, so trying again cannot be what finds them.
RARE = [
    lambda *_: gl.d(10_000).sample() == 1,
    lambda *_: NUMPY.random() < 1e-4,
    lambda *_: PYTHON.random() < 1e-4,
]


@pytest.mark.parametrize("hit", RARE)
def test_chance_from_outside_play_is_not_called_exact(hit):
    with pytest.raises(ValueError, match=r"sample\(\).*play\.roll"):
        gl.odds(hit)

    class Late(gl.Game):
        def start(self):
            return 0

        def step(self, n, play):
            return gl.End(winner=0) if n == 900 or (n == 700 and hit()) else n + 1

    for run in gl.evaluate, gl.solve:
        with pytest.raises(ValueError, match=r"In state 700.*sample\(\)"):
            run(Late())


def test_a_sample_with_a_fixed_seed_is_a_constant():
    assert gl.odds(lambda play: gl.d(6).sample(seed=3)).p(gl.d(6).sample(seed=3)) == 1


def test_a_fraction_for_a_whole_knob(tmp_path):
    (path := tmp_path / "pig.toml").write_text("[odd]\ngoal = 4.5\n[fine]\ngoal = 4.0")
    found = one_warning(lambda: gl.variants(Pig(), path), r"\[odd\]: goal = 4\.5.*goal: float")
    assert [variant.goal for variant in found.values()] == [4.5, 4]


GROWING = """
import resource, gamelab as gl
resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
class Diary(gl.Game):
    def start(self):
        return ()
    def step(self, past, play):
        return gl.End(winner=0) if play.roll("d2") == 1 else {grown}
try:
    gl.evaluate(Diary())
except ValueError as error:
    print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it caps the memory of a process")
@pytest.mark.parametrize("grown", ["past + (1,)", "past + (1,) * 500", "(past, 1)"])
def test_a_state_that_keeps_growing_is_refused_before_memory_runs_out(grown):
    command = [sys.executable, "-c", GROWING.format(grown=grown)]
    printed = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
    assert "keeps growing" in printed
    assert "play.tally" in printed


class Unpacks(gl.Game):
    def start(self):
        return "bidding"

    def step(self, state, play):
        a, b = play.together({0: range(3), 1: range(3)})
        return gl.End(scores=(a, b))


def sale(play):
    bids = play.together({0: range(3), 1: range(3)})
    return gl.End(scores=(bids[0] - max(bids), bids[1]))


class TakesTheMost(Unpacks):
    def step(self, state, play):
        return sale(play)


class ReadsThePicks(Unpacks):
    def step(self, state, play):
        bids = play.together({0: range(3), 1: range(3)})
        return gl.End(winner=max(bids, key=bids.get) if sum(bids.values()) else None)


@pytest.mark.filterwarnings("error")
def test_seats_read_in_place_of_blind_picks_get_a_warning():
    for slipped, slip in (Unpacks(), "a, b = play.together"), (TakesTheMost(), r"max\(bids\)"):
        with pytest.warns(UserWarning, match=f"`{slip}.*seat numbers"):
            gl.evaluate(slipped)
    assert gl.evaluate(ReadsThePicks()).tie == pytest.approx(1 / 9)


@pytest.mark.parametrize("run", [gl.evaluate, gl.simulate])
@pytest.mark.parametrize(
    ("rule", "fix"),
    [
        (lambda play: play.draw("BCD", 2), "remove each from the list"),
        (lambda play: play.roll("d6", dialect="foundry"), "roll gl.dice"),
        (lambda play: gl.End(won=True), "wins with winner=0"),
        (lambda play: play.choose("Horde", (1, 2)), "'Horde' is 1"),
    ],
)
def test_a_natural_guess_at_a_call_is_told_the_fix(run, rule, fix):
    class Guess(ReadsThePicks):
        seat_names = ("Wardens", "Horde")

        def step(self, state, play):
            return rule(play)

    with pytest.raises((TypeError, ValueError), match=fix):
        run(Guess())


def test_a_subclasss_new_value_keeps_the_knobs_range():
    @dataclass(frozen=True)
    class Large(ReadsThePicks):
        horde: int = gl.knob(6, 2, 9, assumed=True)

    @dataclass(frozen=True)
    class Small(Large):
        horde: int = 1

        def __post_init__(self):
            self.check_knobs()  # the range is not its own, and does not bind it

    assert gl.knobs(Small()).iloc[0].tolist() == ["horde", 1, "2 to 9", False]
