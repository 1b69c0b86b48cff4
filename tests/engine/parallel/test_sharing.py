"""Long work spreads unasked, and nothing but its speed shows it."""

import logging
import os
import random
import threading
import time
import warnings

import joblib
import pandas as pd
import pytest
from small_games import Pig, hold_at_10

import gamelab as gl
from gamelab.engine.parallel import helpers, sharing
from gamelab.games import ecw

KNOBS = {"n": range(12)}
CALLS = 0


@pytest.fixture(autouse=True)
def eager(monkeypatch):
    """Any work counts as long, on two cores, and the caller lets a helper finish something first.

    It gives the spans that helpers have answered.
    """
    answered, settled, ask, do = [], threading.Event(), helpers.Helper.ask, sharing._Job._do

    def noted(self, request, *arguments):
        try:
            answer = ask(self, request, *arguments)
        except BaseException:
            settled.set()
            raise
        if request == "run" and arguments[0].start >= sharing._under_way[-1].back:
            answered.append(arguments[0])
            settled.set()
        return answer

    def patient(self, span):
        if self.team and self.team.hired and span.start:
            settled.wait(60)
        return do(self, span)

    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "2")
    if joblib.cpu_count() < 2:
        pytest.skip("there is no spare core")
    monkeypatch.setattr(sharing, "START", 0)
    monkeypatch.setattr(sharing, "JOIN", 0)
    monkeypatch.setattr(sharing._Job, "seconds_left", 100)
    monkeypatch.setattr(sharing._Job, "_do", patient)
    monkeypatch.setattr(helpers.Helper, "ask", noted)
    yield answered
    while any(helper.busy for helper in helpers._helpers):
        time.sleep(0.01)


def where(n):
    """The first settings, which a helper may be tried on, give the same answer anywhere."""
    return os.getpid() if n > 8 else 0


def test_a_sweep_is_shared_unless_the_user_says_otherwise(eager):
    assert gl.sweep(where, KNOBS)["value"].iloc[-1] != os.getpid()
    assert gl.sweep(where, KNOBS, jobs=1)["value"].iloc[-1] == os.getpid()
    for config in {"backend": "sequential"}, {"n_jobs": 1}, {"backend": "threading"}:
        with joblib.parallel_config(**config):
            assert gl.sweep(where, KNOBS)["value"].iloc[-1] == os.getpid()
    eager.clear()
    gl.sweep(Pig(), {"goal": [10, 11]}, using=lambda x: gl.simulate(x, games=50), jobs=1)
    assert not eager


@pytest.mark.parametrize(
    "ask",
    [
        lambda jobs: gl.simulate(Pig(20), hold_at_10, games=300, jobs=jobs).table,
        lambda jobs: gl.compare(ecw.Melee(), ecw.Melee(9), games=100, jobs=jobs),
        lambda jobs: (
            gl.tournament(
                ecw.Melee(), dict(list(ecw.Melee().strategies().items())[:2]), games=30, jobs=jobs
            ).table
        ),
        lambda jobs: pd.DataFrame(gl.assess(Pig(20), hold_at_10, games=40, exact=False, jobs=jobs)),
        lambda jobs: (
            gl.tune(
                Pig(), {"goal": range(5, 12)}, using=gl.evaluate, of="length", target=5, jobs=jobs
            ).table
        ),
    ],
)
def test_the_answer_is_the_same(ask, eager):
    shared = ask(None)
    assert eager
    pd.testing.assert_frame_equal(shared, ask(1))


def test_exact_results_from_a_helper_are_whole(eager):
    bots = {"ten": hold_at_10, "random": gl.bots.random, "noisy": gl.bots.noisy(hold_at_10, 0.5)}
    shared, alone = (gl.tournament(Pig(10), bots, jobs=jobs) for jobs in (None, 1))
    assert eager and shared.exact and list(shared.results) == list(alone.results)
    assert [repr(x) for x in shared.results.values()] == [repr(x) for x in alone.results.values()]


@pytest.mark.parametrize("when", [range(12), [11], [1]], ids=["always", "last", "early"])
def test_a_model_that_keeps_notes_sees_every_call_in_order(when):
    notes = []

    def model(n):
        if n in when:
            notes.append(n)
        return len(notes)

    table = gl.sweep(model, KNOBS)
    assert notes == list(when)
    assert table["value"].tolist() == [sum(x <= n for x in when) for n in range(12)]


def test_a_bot_that_counts_sees_every_decision():
    def counting(view, options, play):
        global CALLS
        CALLS += 1
        return hold_at_10(view, options, play)

    class Keeper:
        def __init__(self):
            self.seen = []

        def __call__(self, view, options, play):
            self.seen.append(view)
            return options[0]

    found = []
    for jobs in None, 1:
        before, keeper = CALLS, Keeper()
        gl.simulate(Pig(20), counting, games=200, jobs=jobs)
        gl.simulate(Pig(20), gl.bots.noisy(keeper, 0.5), games=200, jobs=jobs)
        found.append((CALLS - before, keeper.seen))
    assert found[0] == found[1]


def test_prints_warnings_logs_and_files_happen_once_and_here(tmp_path, capsys, caplog):
    file = tmp_path / "log.txt"

    def write(n):
        with file.open("a") as out:
            out.write(f"{n} ")

    caplog.set_level(logging.INFO)
    effects = [print, write, lambda n: logging.getLogger("rules").info("%s", n)]
    effects.append(lambda n: warnings.warn(str(n), stacklevel=1))
    with pytest.warns(UserWarning) as warned:
        for effect in effects:
            gl.sweep(lambda n, effect=effect: (n > 8 and effect(n)) or 0, KNOBS)
    late = ["9", "10", "11"]
    assert capsys.readouterr().out.split() == file.read_text().split() == caplog.messages == late
    assert [str(x.message) for x in warned] == late


def test_the_shared_generator_is_drawn_on_in_order():
    random.seed(1)
    table = gl.sweep(lambda n: random.random() if n > 8 else 0, KNOBS)
    random.seed(1)
    assert table["value"].tolist()[9:] == [random.random() for _ in range(3)]


@pytest.mark.filterwarnings("error")
def test_what_cannot_be_sent_stays_without_a_word():
    numbers = (n for n in range(99))
    assert gl.sweep(lambda n: next(numbers), KNOBS)["value"].tolist() == list(range(12))


def test_a_constant_changed_in_a_bundled_game_is_obeyed(monkeypatch):
    from gamelab.games.ecw.game import battle

    monkeypatch.setattr(battle, "TOKEN_BONUS", 77)
    assert gl.sweep(lambda n: battle.TOKEN_BONUS * (n > 8), KNOBS)["value"].iloc[-1] == 77


def test_a_helper_that_dies_or_fails_costs_nothing(tmp_path):
    here = os.getpid()
    assert gl.sweep(lambda n: n if os.getpid() == here else os._exit(1), KNOBS)["value"].sum() == 66
    with pytest.warns(UserWarning, match="failed at 1 of 12"):
        table = gl.sweep(lambda n: 1 / (11 - n), KNOBS, keep=tmp_path / "kept.jsonl")
    assert "ZeroDivisionError" in table["error"][11]
    assert len(gl.read_sweep(tmp_path / "kept.jsonl")) == 11


def test_short_work_starts_nothing(monkeypatch):
    monkeypatch.undo()
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "2")
    monkeypatch.setattr(helpers, "_helpers", [])
    monkeypatch.setattr(sharing, "monotonic", iter(n / 1e5 for n in range(10**7)).__next__)
    monkeypatch.setattr(sharing._Recent, "seconds", 0)
    gl.simulate(Pig(10), games=200), gl.sweep(where, KNOBS)
    assert helpers._helpers == []
