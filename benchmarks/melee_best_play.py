"""The melee's scripted card strategies against best play.

    python benchmarks melee_best_play [ATTACKER DEFENDER [face_down]]

A one-sided die takes the d100 out, so a win is finishing ahead on the board. Three cards a side
needs the limits raised, as here, and several minutes.
"""

import sys

from harness import peak_megabytes, timed

import gamelab as gl
from gamelab.games import ecw

GAMES = 20_000

if __name__ == "__main__":
    attacker, defender = map(int, sys.argv[1:3] or (3, 3))
    melee = ecw.Melee(attacker, defender, sides=1, face_down="face_down" in sys.argv)
    limits = {"max_states": 5_000_000, "max_paths": 1_000_000, "tolerance": 1e-4}
    seconds, best = timed(lambda: gl.solve(melee, **limits))
    print(f"{melee}\n{best.method}: {seconds:.0f} s and {peak_megabytes():.0f} MB")
    print(f"attacker's share {best.share[0]:.6f}, exploitability {best.exploitability:.1e}")
    for name, bot in melee.strategies().items():
        shares = (
            gl.simulate(melee, seated, games=GAMES, seed=seat).table[f"share_{seat}"]
            for seat, seated in enumerate([[bot, best.bot], [best.bot, bot]])
        )
        print(f"{name:15} {gl.estimate(sum(shares) / 2, share=True):.1%}")
