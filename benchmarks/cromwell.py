"""The order of Cromwell's bots: one seat's share of the win when it alone changes its bot."""

from math import sqrt

from harness import run_cases

import gamelab as gl
from gamelab.games.cromwell import Cromwell


def table(game, share):
    """Roles and towns are rolled, so the first seat stands for any."""
    bots = game.strategies()
    print(f"{game.players} players; columns are the others' bot: {', '.join(bots)}")
    for name, bot in bots.items():
        seatings = ([bot] + [other] * (game.players - 1) for other in bots.values())
        print(f"  {name:14}", *(share(game, seated) for seated in seatings), sep="  ")


def exact(game, seated):
    return f"{gl.evaluate(game, seated).share[0]:.4f}"


def sampled(game, seated, games=10_000):
    share = gl.simulate(game, seated, games=games, seed=1, jobs=1).share[0]
    return f"{share:.3f} ± {1.96 * sqrt(share * (1 - share) / games):.3f}"


CASES = {
    "two": lambda: table(Cromwell(players=2), exact),
    "four": lambda: table(Cromwell(), sampled),
}

if __name__ == "__main__":
    run_cases(CASES)
