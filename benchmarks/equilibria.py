"""Equilibria beside OpenSpiel and LiteEFG: python benchmarks/equilibria.py [leduc|dice|bids].

gamelab starts from plain Python rules and is exact. Each peer starts from OpenSpiel's C++ game and
stops at an exploitability of 0.001, or after a minute; only its iterations are timed, and not its
loading or its measuring. Times are processor time. It needs the `bench` extra.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import contextlib
import io
import math
import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from time import process_time

import gamelab as gl

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from bluffing_games import Goofspiel, KuhnForChips, Leduc, LiarsDice, Well

GOAL, PATIENCE = 0.001, 60


class SuitedLeduc(Leduc):
    """With six distinct cards, as OpenSpiel has it, which makes five times the histories."""

    pack = (0.0, 0.5, 1.0, 1.5, 2.0, 2.5)


class EveryBid(LiarsDice):
    """With all the bids in the state and the view, so that no two histories merge."""

    def start(self):
        return super().start(), ()

    def step(self, state, play):
        after = super().step(state[0], play)
        return after if isinstance(after, gl.End) else (after, (*state[1], after[1]))

    def view(self, state, seat):
        return state[0][0][seat : seat + 1], state[1]


CASES = {
    "leduc": ([Leduc(), SuitedLeduc()], -0.085606424078, "leduc_poker"),
    "dice": ([LiarsDice(), EveryBid()], 251 / 516, "liars_dice"),
    "bids": ([Goofspiel()], 0.5, None),
}


def ours(game, value):
    gl.solve(KuhnForChips()), gl.solve(Well())  # load the compiled loops
    began = process_time()
    best = gl.solve(game)
    seconds = process_time() - began
    found = best.score[0].mean() if game.plays_for == "score" else best.share[0]
    assert math.isclose(found, value, abs_tol=1e-11) and best.exact
    return f"{seconds:.2f} s, {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3:.0f} MB"


def until_close(iterate, measure):
    seconds, done = 0.0, 0
    while seconds < PATIENCE:
        began = process_time()
        for _ in range(more := max(done // 20, 10)):
            iterate()
        seconds, done = seconds + process_time() - began, done + more
        if (left := measure()) <= GOAL:
            break
    return f"{seconds:.2f} s, {done} iterations, exploitability {left:.2g}"


def open_spiel(name):
    import pyspiel

    game = pyspiel.load_game(name)
    solver = pyspiel.CFRPlusSolver(game)
    return until_close(
        solver.evaluate_and_update_policy,
        lambda: pyspiel.exploitability(game, solver.average_policy()),
    )


def lite_efg(name):
    import LiteEFG
    import pyspiel
    from LiteEFG.baselines import CFRplus

    with contextlib.redirect_stdout(io.StringIO()):
        graph, world = CFRplus.graph(), LiteEFG.OpenSpielEnv(pyspiel.load_game(name))
    world.set_graph(graph)

    def iterate():
        graph.update_graph(world)
        world.update_strategy(graph.current_strategy())

    def measure():  # the mean of the seats' gains, as OpenSpiel has it
        return sum(world.exploitability(graph.current_strategy(), "linear-avg-iterate")) / 2

    return until_close(iterate, measure)


def apart(work, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        return fresh.submit(work, *arguments).result()


if __name__ == "__main__":
    for case in sys.argv[1:] or CASES:
        games, value, name = CASES[case]
        for game in games:
            print(f"{case}: gamelab, {type(game).__name__}: {apart(ours, game, value)}", flush=True)
        for peer in (open_spiel, lite_efg) if name else ():
            print(f"{case}: {peer.__name__}: {apart(peer, name)}", flush=True)
