"""The order of Vietnam's bots: how often each one's Free World lasts all 44 quarters."""

from harness import run_cases

import gamelab as gl
from gamelab.games import vietnam


def strength():
    game, games = vietnam.Vietnam(), vietnam.study().games
    fitted = games.pivot_table("lasts", "setting", "trial")
    first = next(iter(game.strategies()))
    for name, bot in game.strategies().items():
        sample = gl.simulate(game, bot, games=400, seed=1)
        line = f"{name}: {gl.estimate(sample.table['winner'] == 0):.0%} at the defaults, "
        line += f"{gl.estimate(fitted[name], share=True):.0%} over the fitted settings"
        if name != first:
            line += f", {gl.estimate(100 * (fitted[first] - fitted[name])):.0f} points behind"
        print(line)


if __name__ == "__main__":
    run_cases({"strength": strength})
