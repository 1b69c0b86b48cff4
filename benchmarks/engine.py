"""The engine beside OpenSpiel, on Pig: python benchmarks/engine.py [solve|random|scale|large].

Times are processor time, except where workers run side by side. Answers must agree. It needs the
`bench` extra, and Linux or macOS.
"""

import os

# Idle BLAS threads spin, and that would count as processor time.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import math
import random
import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from time import perf_counter, process_time

import gamelab as gl

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from small_games import Pig

GAMES = 10_000
#: Neller and Presser, "Optimal Play of the Dice Game Pig" (2004).
PUBLISHED = 0.5306


def timed(work, clock=process_time):
    began = clock()
    answer = work()
    return clock() - began, answer


def race(*works, clock=process_time, runs=3):
    """The least time of each piece of work, taken in turns, with its answer."""
    rounds = [[timed(work, clock) for work in works] for _ in range(runs)]
    return [min(each, key=lambda run: run[0]) for each in zip(*rounds, strict=True)]


def small_solve():
    import pyspiel
    from open_spiel.python.algorithms.value_iteration import value_iteration

    def peer():
        game = pyspiel.load_game("pig", {"winscore": 20})
        values = value_iteration(game, -1, 1e-10, cyclic_game=True)
        return (values[str(game.new_initial_state())] + 1) / 2

    gl.solve(Pig(goal=5))
    (ours, win), (theirs, peer_win) = race(lambda: gl.solve(Pig(goal=20)).win[0], peer, runs=5)
    assert abs(win - peer_win) < 1e-8, (win, peer_win)
    print(f"solve Pig to 20: {ours:.3f} s, OpenSpiel {theirs:.2f} s: {theirs / ours:.1f} times")


class LoosePig(Pig):
    """OpenSpiel's rules, which let a player hold an empty pot, and make the winner hold."""

    def step(self, state, play):
        seat, banked, pot = state
        if banked[seat] + pot >= self.goal:
            play.choose(seat, ("hold",))
            return gl.End(winner=seat)
        if play.choose(seat, ("roll", "hold")) == "hold":
            return 1 - seat, (banked[0] + pot * (1 - seat), banked[1] + pot * seat), 0
        die = play.roll("d6")
        return (1 - seat, banked, 0) if die == 1 else (seat, banked, pot + die)


def peer_games():
    """The quickest loop we know: the die is fair, so any legal action will do at a chance node."""
    import pyspiel

    game, uniform = pyspiel.load_game("pig", {"winscore": 100}), random.Random(1).random
    wins = moves = 0
    for _ in range(GAMES):
        state = game.new_initial_state()
        while not state.is_terminal():
            actions = state.legal_actions()
            state.apply_action(actions[int(uniform() * len(actions))])
        wins += state.returns()[0] > 0
        moves += state.move_number()
    return wins / GAMES, moves / GAMES


def random_games():
    play = partial(gl.simulate, LoosePig(), games=GAMES)
    play(games=100, jobs=2)
    (ours, sample), (plain, _), (theirs, (win, moves)) = race(
        play, partial(gl.simulate, Pig(), games=GAMES), peer_games
    )
    assert abs(sample.win[0] - win) < 4 * math.sqrt(0.5 / GAMES)
    assert math.isclose(sum(sample.tallies.values()), moves, rel_tol=0.01)
    print(f"random games a second: {GAMES / ours:,.0f}, OpenSpiel {GAMES / theirs:,.0f}")
    print(f"  with the usual rules, which take fewer moves: {GAMES / plain:,.0f}")
    (one, _), (two, shared) = race(play, partial(play, jobs=2), clock=perf_counter)
    assert shared.table.equals(sample.table)
    print(f"  by the clock: jobs=1 {GAMES / one:,.0f}, jobs=2 {GAMES / two:,.0f}")


def peak_megabytes():
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def measure(goal):
    gl.solve(Pig(goal=5)).length  # noqa: B018 (it loads the compiled loops)
    before = peak_megabytes()
    seconds, best = timed(lambda: gl.solve(Pig(goal=goal)))
    peak, states = peak_megabytes(), len(best._outcomes.graph.roots)
    listing, length = timed(lambda: best.length)
    assert math.isclose(length.mean(), best._outcomes.mean_length(), rel_tol=1e-9)
    assert goal != 100 or round(best.win[0], 4) == PUBLISHED
    again, played = timed(lambda: gl.evaluate(best.game, best.bot))
    assert abs(played.win[0] - best.win[0]) < 1e-10
    print(
        f"Pig to {goal}: {states:,} states in {seconds:.1f} s, peak {peak:,.0f} MB; a state takes "
        f"{seconds / states * 1e6:.1f} us and {(peak - before) / states * 1e6:.0f} bytes; "
        f"length {listing:.1f} s; evaluate with its bot {again:.1f} s",
        flush=True,
    )


def in_new_process(goal):
    with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
        pool.submit(measure, goal).result()


CASES = {
    "solve": small_solve,
    "random": random_games,
    "scale": partial(in_new_process, 46),
    "large": partial(in_new_process, 100),
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(CASES):
        sys.exit(f"There is no case {unknown.pop()!r}. Choose from {', '.join(CASES)}.")
    for name in sys.argv[1:] or CASES:
        CASES[name]()
