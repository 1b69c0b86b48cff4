"""Equilibria beside OpenSpiel and LiteEFG.

gamelab starts from plain Python rules and is exact. Each peer starts from OpenSpiel's C++ game and
stops at an exploitability of 0.001, or after a minute; only its iterations are timed, and not its
loading or its measuring.
"""

import contextlib
import importlib
import io
import math
from functools import partial

from bluffing_games import Goofspiel, KuhnForChips, Leduc, LiarsDice, Well
from harness import apart, peak_megabytes, run_cases, timed

import gamelab as gl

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
    seconds, best = timed(lambda: gl.solve(game))
    found = best.score[0].mean() if game.plays_for == "score" else best.share[0]
    assert math.isclose(found, value, abs_tol=1e-11) and best.exact
    return f"{seconds:.2f} s, {peak_megabytes():.0f} MB"


def until_close(iterate, measure):
    seconds, done = 0.0, 0
    while seconds < PATIENCE:
        more = max(done // 20, 10)
        seconds += timed(lambda more=more: [iterate() for _ in range(more)]).seconds
        done += more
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


def lite_efg(name, method):
    import LiteEFG
    import pyspiel

    with contextlib.redirect_stdout(io.StringIO()):
        graph = importlib.import_module(f"LiteEFG.baselines.{method}").graph()
        world = LiteEFG.OpenSpielEnv(pyspiel.load_game(name))
    world.set_graph(graph)

    def iterate():
        graph.update_graph(world)
        world.update_strategy(graph.current_strategy())

    def measure():  # the mean of the seats' gains, as OpenSpiel has it
        if method == "DCFR":  # it keeps an average of its own
            return sum(world.exploitability(graph.current_strategy("average-iterate"))) / 2
        return sum(world.exploitability(graph.current_strategy(), "linear-avg-iterate")) / 2

    return until_close(iterate, measure)


def compare(case):
    games, value, name = CASES[case]
    for game in games:
        print(f"{case}: gamelab, {type(game).__name__}: {apart(ours, game, value)}")
    if name:
        print(f"{case}: OpenSpiel's CFR+: {apart(open_spiel, name)}")
        for method in "CFRplus", "DCFR", "PCFR":
            print(f"{case}: LiteEFG's {method}: {apart(lite_efg, name, method)}")


if __name__ == "__main__":
    run_cases({case: partial(compare, case) for case in CASES})
