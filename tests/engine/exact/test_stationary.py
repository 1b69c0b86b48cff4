import numpy as np
import pytest

import gamelab as gl


def endless(start, step, players=1):
    methods = {"start": lambda self: start, "step": lambda self, state, play: step(state, play)}
    return type("Endless", (gl.Game,), methods | {"players": players})()


def monopoly(state, play):
    """As Project Euler's problem 84 has it, with each card drawn at random."""
    square, doubles = state
    a, b = play.roll("d6"), play.roll("d6")
    if (doubles := (doubles + 1) * (a == b)) == 3:
        return 10, 0
    square = (square + a + b) % 40
    if square in (7, 22, 36):
        railway, utility = {7: 15, 22: 25, 36: 5}[square], 28 if square == 22 else 12
        square = play.draw(
            [0, 10, 11, 24, 39, 5, railway, railway, utility, square - 3] + [square] * 6
        )
    if square in (2, 17, 33):
        square = play.draw([0, 10] + [square] * 14)
    return 10 if square == 30 else square, doubles


def test_monopoly_has_project_eulers_shares():
    squares = gl.long_run(endless((0, 0), monopoly)).states.map(lambda state: state[0])
    assert round(100 * squares.p(10), 2) == 6.24
    assert 100 * squares.p([24, 0]) == pytest.approx([3.18, 3.09], abs=0.01)


@pytest.mark.parametrize("size", [1, 2, 12, 6000])
def test_a_periodic_walk(size):
    def step(place, play):
        play.tally("laps", place == 0)
        return (place + play.draw([1, 3])) % size

    run = gl.long_run(endless(0, step))
    assert run.states.chances == pytest.approx(np.full(size, 1 / size))
    assert run.tallies["laps"] == pytest.approx(1 / size)


def test_a_queue_keeps_its_far_tail():
    run = gl.long_run(endless(0, lambda n, play: min(max(n + play.draw([1, -1, -1, -1]), 0), 40)))
    expected = 3.0 ** -np.arange(41)
    assert run.states.chances == pytest.approx(expected / expected.sum(), rel=1e-9, abs=0)


def test_courses_that_never_meet_are_mixed_by_their_chances():
    def step(state, play):
        if state == "start":
            return "stuck" if play.roll("d4") == 1 else "tick"
        return {"tick": "tock", "tock": "tick"}.get(state, state)

    run = gl.long_run(endless("start", step))
    assert [run.states.p(x) for x in ("stuck", "tick", "tock")] == pytest.approx(
        [1 / 4, 3 / 8, 3 / 8]
    )
    assert "one of 2 courses" in repr(run)


def test_bots_and_loops_inside_a_step():
    def step(state, play):
        while play.roll("d6") == 6:
            play.tally("sixes")
        return play.choose(0, "LR")

    assert gl.long_run(endless("L", step)).states.p("R") == pytest.approx(0.5)
    run = gl.long_run(endless("L", step), lambda view, options, play: "R")
    assert (run.states.p("R"), run.tallies["sixes"]) == pytest.approx((1, 0.2))


def test_a_game_that_ends_is_refused():
    with pytest.raises(ValueError, match="ends, with chance 1, so it has no long run"):
        gl.long_run(endless(0, lambda n, play: gl.End(winner=0) if play.roll("d100") == 1 else n))
