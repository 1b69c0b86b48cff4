"""Calls that should feel instant, and the memory of a crowded chart."""

from functools import partial

import numpy as np
from bluffing_games import KuhnForChips
from harness import apart, peak_megabytes, race, run_cases
from small_games import Pig

import gamelab as gl


class PickADie(gl.Game):
    def start(self):
        return 0

    def step(self, state, play):
        return gl.End(scores=[play.roll(play.choose(seat, ("d4", "d6"))) for seat in (0, 1)])


def calls():
    works = {
        "evaluate Kuhn poker": (50, lambda: gl.evaluate(KuhnForChips())),
        "assess a game of one step": (3, lambda: gl.assess(PickADie())),
        "simulate 10,000 games of one step": (3, lambda: gl.simulate(PickADie(), games=10_000)),
        "simulate 100 games of Pig to 10": (50, lambda: gl.simulate(Pig(10), games=100)),
    }
    for name, (runs, work) in works.items():
        print(f"{name}: {race(work, runs=runs)[0].seconds * 1e3:.1f} ms")


def draw(lines):
    table = gl.sweep(lambda x, k: np.sin(x / 9 + k), {"x": range(50), "k": range(lines)})
    gl.plot(table).figure.canvas.draw()
    return peak_megabytes()


def chart(lines):
    print(f"a chart of {lines} lines: peak {apart(draw, lines):.0f} MB")


if __name__ == "__main__":
    run_cases({"calls": calls, "40": partial(chart, 40), "120": partial(chart, 120)})
