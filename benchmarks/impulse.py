"""Area impulses: speeds, and each game's bots against best play."""

import tempfile
from functools import partial
from pathlib import Path

from games import rates
from harness import run_cases, timed

import gamelab as gl
from gamelab.games import impulse

SMALL_MAP = """
[areas]
Camp = { borders = ["Ridge", "Flank"] }
Flank = { borders = ["Ridge", "Town"] }
Ridge = { terrain = "ridge", borders = ["Town"] }
Town = { terrain = "ridge" }
"""
SMALL_SCENARIO = """
[assumed]
terrain = { clear = 0, ridge = 1 }
objectives = { Ridge = 1, Town = 2 }
Heth = { rear = "Camp", stacks = [{ area = "Camp", troops = 2, leaders = 1 }] }
Buford = { rear = "Town", stacks = [{ area = "Ridge", troops = 1, leaders = 1 }] }
"""


def corridor():
    game = impulse.Corridor()
    gl.solve(impulse.Corridor(terrain=(0, 1), turns=1))  # so that loading libraries is not timed
    solving, best = timed(lambda: gl.solve(game))
    playing, sample = timed(lambda: gl.simulate(game, best.bot, games=1000, seed=1))
    assert abs(sample.win[0] - best.win[0]) < 0.05
    print(f"Corridor, solved: {solving:.1f} s; 1,000 games of its best play: {playing:.1f} s")


def scripts():
    game = impulse.Corridor()
    best = gl.solve(game)
    for name, bot in (game.strategies() | {"best": best.bot}).items():
        print(f"{name}: wins {gl.evaluate(game, [bot, best.bot]).win[0]:.1%} against best defence")


def against_best_play():
    """On a map small enough to solve: what a bot loses to perfect play, as Heth and as Buford."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "map.toml").write_text(SMALL_MAP)
        Path(folder, "scenario.toml").write_text(SMALL_SCENARIO)
        for system in "Perla", "base":
            game = impulse.Gettysburg(system, turns=1, new_reserves=False, folder=folder)
            best = gl.solve(game)
            for name, bot in ({"practised": impulse.practise(game)} | game.strategies()).items():
                played = (gl.evaluate(game, x) for x in ([bot, best.bot], [best.bot, bot]))
                lost = [best.score[n].mean() - x.score[n].mean() for n, x in enumerate(played)]
                print(f"{system}, {name}: loses {lost[0]:.2f} and {lost[1]:.2f} points")


CASES = {
    "Perla": partial(rates, impulse.Gettysburg(), 2000, ["practised"]),
    "base": partial(rates, impulse.Gettysburg("base"), 2000, ["practised"]),
    "corridor": corridor,
    "scripts": scripts,
    "exact": against_best_play,
}

if __name__ == "__main__":
    run_cases(CASES)
