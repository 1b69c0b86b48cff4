"""Sliders moved as the browser moves them."""

import functools
import threading
from dataclasses import dataclass

import pytest

import gamelab as gl
from gamelab.charts.widgets import explorer_chart, pictures

PATIENCE = 120


@dataclass(frozen=True)
class Joust(gl.Game):
    health: int = gl.knob(2, 1, 3)

    def start(self):
        return 0

    def step(self, state, play):
        return gl.End(winner=int(play.roll("d4") > self.health))


@pytest.fixture(autouse=True)
def no_survey(monkeypatch):
    for name in ("_SURVEY_TIME", "_FIRST_TIME", "_GLANCE", "_SLOW"):
        monkeypatch.setattr(explorer_chart, name, 0)


@pytest.fixture
def notes(monkeypatch):
    """The title and warning of each picture that is drawn."""
    drawn, draw = [], pictures.on_screen

    def spy(scene, *more):
        drawn.append((scene.caption.title, more[-1]))
        return draw(scene, *more)

    monkeypatch.setattr(pictures, "on_screen", spy)
    return drawn


def drag(view, place):
    (control,) = view.controls.values()
    control.set_state({"index": place})


def settle(view):
    view._job.join(PATIENCE)
    assert not view._job.is_alive()


def test_a_move_does_not_block_and_superseded_work_is_dropped():
    began, calls = threading.Event(), []

    def model(n=1):
        calls.append(n)
        while n == 2:
            began.set()
            try:
                threading.Event().wait(0.01)
            except Exception:
                continue
        return gl.d(n)

    view = gl.explore(model, {"n": [1, 2, 3, 4]})
    drag(view, 1)
    assert began.wait(PATIENCE) and "gamelab-stale" in view.image._dom_classes
    drag(view, 3)
    settle(view)
    assert calls[-2:] == [2, 4] and "gamelab-stale" not in view.image._dom_classes
    assert "2.5" in view.ax.get_title("left")


def test_an_interrupt_leaves_the_chart_marked():
    interrupts = [KeyboardInterrupt]

    def model(n=1):
        if n == 2 and interrupts:
            raise interrupts.pop()
        return gl.d(n)

    view = gl.explore(model, {"n": [1, 2]})
    with pytest.raises(KeyboardInterrupt):
        view.controls["n"].value = 2
    assert "gamelab-stale" in view.image._dom_classes and "earlier setting" in view._status.value
    assert "1.5" in view.ax.get_title("left")


def test_a_rough_answer_sharpens_to_the_full_one(notes):
    play = functools.partial(gl.simulate, games=20_000, jobs=1)
    view = gl.explore(Joust(), ["health"], using=play, kind="bars")
    drag(view, 2)
    settle(view)
    games = [int(x.split()[4].replace(",", "")) for _, x in notes if x.startswith("Rough")]
    assert games and games == sorted(games) and games[-1] < 20_000
    assert notes[-1][1] == "" and view.answer.win == play(Joust(3)).win


def test_slow_exact_work_is_sampled_first_and_says_so(notes):
    view = gl.explore(Joust(), ["health"], using=gl.evaluate, kind="bars")
    drag(view, 2)
    settle(view)
    (rough, warning), (exact, none) = notes[1], notes[-1]
    assert "about" in rough and warning.startswith("Rough")
    assert "75%" in exact and "about" not in exact and not none


def remembered(function):
    known = {}
    return lambda key: known[key] if key in known else known.setdefault(key, function(key))


@pytest.mark.parametrize("cache", [functools.cache, remembered])
def test_a_model_with_a_cache_never_keeps_a_rough_answer(cache):
    @cache
    def kept(health):
        return gl.simulate(Joust(health), games=5000, jobs=1)

    def model(health=2):
        gl.simulate(Joust(health), games=500, jobs=1)
        return kept(health)

    kept(2)
    view = gl.explore(model, {"health": [1, 2, 3]}, kind="bars")
    drag(view, 2)
    settle(view)
    assert len(view.answer.table) == len(kept(3).table) == 5000


def test_a_setting_far_slower_than_the_last_still_gets_a_rough_answer(notes, monkeypatch):
    monkeypatch.setattr(explorer_chart, "_SLOW", 0.25)
    view = gl.explore(
        lambda games=20: gl.simulate(Joust(), games=games, jobs=1),
        {"games": [20, 10**7]},
        kind="bars",
    )
    drawn = threading.Event()
    view.image.observe(lambda _: drawn.set(), "value")
    drag(view, 1)
    assert drawn.wait(PATIENCE) and notes[1][1].startswith("Rough")
    drag(view, 0)
    settle(view)
    assert len(view.answer.table) == 20 and not view._status.value
