import os
import random
import signal
import subprocess
import sys
from dataclasses import dataclass
from fractions import Fraction

import cloudpickle
import pytest
from small_games import Kuhn, Pig, game, hold_at_10

import gamelab as gl

ALL = [gl.evaluate, gl.solve, gl.simulate]
DONE = gl.End(winner=0)


class Board:
    def __init__(self):
        self.done = False


@pytest.mark.parametrize("run", ALL)
@pytest.mark.parametrize("source", [random, random.Random()])
def test_a_random_start_is_refused(run, source):
    class Shuffled(gl.Game):
        def start(self):
            return tuple(source.sample(range(52), 52))

        def step(self, state, play):
            return DONE

    with pytest.raises(ValueError, match=r"Shuffled.start\(\).*first step"):
        run(Shuffled())


@pytest.mark.parametrize("run", ALL)
def test_a_state_changed_in_place_is_refused(run):
    def step(board, play):
        if board.done:
            return DONE
        board.done = True
        return board

    with pytest.raises(ValueError, match="changed in place"):
        run(game(step, start=Board()))


@dataclass(frozen=True)
class Holder:
    thing: object


@pytest.mark.parametrize("wrap", [lambda x: x, lambda x: (1, (x,)), Holder])
@pytest.mark.parametrize(("make", "message"), [(Board, "new Board"), (lambda: float("nan"), "NaN")])
def test_a_state_that_never_equals_another_is_explained(wrap, make, message):
    trial = game(lambda state, play: wrap(make()) if play.roll("d2") == 1 else DONE)
    with pytest.raises(TypeError, match=message):
        gl.evaluate(trial)
    assert gl.simulate(trial, games=5).win == (1, 0)


@pytest.mark.parametrize("run", ALL)
def test_end_without_its_brackets(run):
    with pytest.raises(TypeError, match=r"In state 0: .*Call it"):
        run(game(lambda state, play: gl.End))


def test_random_in_a_rare_state_is_found_in_a_late_game():
    def rare(also):
        def step(state, play):
            if state == 0:
                return "rare" if play.roll("d1000") == 1 else DONE
            also()
            return gl.End(winner=1)

        return game(step)

    table = gl.simulate(rare(int), games=2000, seed=1).table
    assert table.game[table.winner == 1].min() > 256
    with pytest.raises(ValueError, match=r"In state 'rare'.*random module"):
        gl.simulate(rare(random.random), games=2000, seed=1)


def test_a_simulated_step_that_never_ends(monkeypatch):
    def for_ever(state, play):
        while play.roll("d6") < 7:
            pass

    monkeypatch.setattr("gamelab.engine.sampling.preflight.MAX_QUESTIONS", 1000)
    with pytest.raises(ValueError, match="may never end"):
        gl.simulate(game(for_ever))


def test_equal_dice_keep_their_own_kind_of_number():
    for faces, kind in [([0.5, 1.5], "float"), ([Fraction(1, 2), Fraction(3, 2)], "Fraction")]:
        rolled = gl.odds(lambda play, faces=faces: type(play.roll(gl.die(faces))).__name__)
        assert rolled.p(kind) == 1


def test_dice_made_afresh_in_every_step():
    def step(sides, play):
        play.tally("total", play.roll(gl.d(sides % 7 + 1) + 1))
        return sides + 1 if sides < 1399 else DONE

    assert gl.evaluate(game(step)).tallies["total"] == pytest.approx(1400 * 3.5)


@pytest.mark.parametrize(
    "pair", [(True, False), ("hit", 0), ((1, "a"), (2, None)), (DONE, gl.End()), ((1, 2), 3)]
)
def test_odds_of_anything_hashable(pair):
    found = gl.odds(lambda play: pair[play.roll("d4") > 1])
    assert [found.p(x) for x in pair] == [0.25, 0.75]
    assert "75" in repr(found)


def test_odds_rolls_a_returned_dist():
    found = gl.odds(lambda play: gl.d(6) + 1 if play.roll("d2") == 1 else 0)
    assert found.mean() == pytest.approx(2.25)


@pytest.mark.parametrize("worth", [None, float("nan"), "good"])
def test_a_heuristic_must_give_a_number(worth):
    with pytest.raises(ValueError, match=r"heuristic.*finite number"):
        gl.simulate(Pig(goal=20), gl.bots.greedy(lambda state, seat: worth), games=1)


@pytest.mark.parametrize("bot", [gl.bots.search, gl.bots.greedy, lambda view, options: "roll"])
def test_a_bot_must_take_three_arguments(bot):
    with pytest.raises(TypeError, match=r"must take \(view, options, play\)"):
        gl.simulate(Pig(), [hold_at_10, bot])


def test_tallies_leave_out_unfinished_games():
    def step(state, play):
        play.tally("gold", 1 if state == 0 else 100)
        return DONE if state == 0 and play.roll("d2") == 1 else "stuck"

    assert gl.evaluate(game(step)).tallies["gold"] == pytest.approx(1)
    assert gl.simulate(game(step), games=50, max_steps=9).tallies["gold"] == 1


@pytest.mark.parametrize("score", [-5, 0, 5])
def test_a_lone_player_does_not_stall(score):
    def step(state, play):
        return gl.End(scores=(score,)) if play.choose(0, (0, 1)) else state

    best = gl.solve(game(step, players=1))
    assert (best.unfinished, best.score[0].mean(), best.value(0)) == (0, score, (score,))


def test_the_best_bot_plays_alike_when_wrapped():
    best = gl.solve(Pig(goal=12))

    def wrapped(view, options, play):
        return best.bot(view, options[::-1], play)

    direct, other = (gl.evaluate(best.game, [bot, hold_at_10]) for bot in (best.bot, wrapped))
    assert direct.win == pytest.approx(other.win, abs=1e-12)


def test_a_bot_that_looks_ahead_in_a_hidden_game_agrees_with_its_simulation():
    bots = [gl.bots.expectimax(lambda state, seat: 0, samples=4), gl.bots.random]
    low, high = gl.simulate(Kuhn(), bots, games=300).intervals["win_0"]
    assert low < gl.evaluate(Kuhn(), bots).win[0] < high


def test_results_can_be_sent_to_workers():
    pig = Pig(goal=10)
    for result in gl.solve(pig), gl.evaluate(pig), gl.simulate(pig, games=20):
        copy = cloudpickle.loads(cloudpickle.dumps(result))
        assert (copy.win, copy.length) == (result.win, result.length)


SCRIPT = """
import os, gamelab as gl
class Race(gl.Game):
    def start(self):
        return 0
    def step(self, n, play):
        n += play.choose(n % 2, (1, 2)) + play.roll("d2")
        return n if n < 9 else gl.End(winner=n % 2)
class Long(Race):
    def step(self, n, play):
        if n == 500:
            os.write(1, b"busy\\n")
        return n + 1
bot = gl.solve(Race()).bot
one, two = (gl.simulate(Race(), bot, games=50, jobs=jobs) for jobs in (1, 2))
assert one.table.equals(two.table)
for work in (
    lambda: gl.solve(Long(), max_states=10**9),
    lambda: gl.simulate(Slow(), games=10**6, max_steps=10**4, jobs=2),
):
    class Slow(Race):
        def step(self, n, play, parent=os.getpid(), told=[]):
            if os.getpid() != parent and not told:
                told.append(os.write(1, b"working\\n"))
            return n
    try:
        work()
    except KeyboardInterrupt:
        print("stopped", flush=True)
print(gl.simulate(Race(), bot, games=50, jobs=2).win == one.win)
"""


@pytest.mark.skipif(os.name != "posix", reason="it sends a signal")
def test_a_script_uses_workers_and_carries_on_after_ctrl_c():
    # A shell ignores Ctrl-C in its background jobs, and Python would inherit that.
    listen = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    command = [sys.executable, "-c", listen + SCRIPT]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        try:
            for cue in "busy\n", "working\n":
                assert cue in child.stdout
                child.send_signal(signal.SIGINT)
                assert "stopped\n" in child.stdout
            assert child.communicate(timeout=60)[0].endswith("True\n")
        finally:
            child.kill()


def test_the_loops_compile_where_nothing_can_be_cached(monkeypatch):
    from numba.core import caching

    from gamelab.engine import compiled

    def double(x):
        return 2 * x

    monkeypatch.setattr(caching.CacheImpl, "_locator_classes", [])
    assert compiled(double)(4) == 8
