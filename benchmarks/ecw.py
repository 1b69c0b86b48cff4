"""How strong the English Civil War's bots are: each against the first of its `strategies()`."""

from harness import run_cases

import gamelab as gl
from gamelab.games import ecw
from gamelab.games.ecw.analysis import match


def ladder(game, games):
    (name, first), *others = game.strategies().items()
    for other, bot in others:
        print(f"{other} against {name}: {match(game, bot, first, games, seed=1):.1%}", flush=True)


def learned():
    game = ecw.Battle()
    name, first = next(iter(game.strategies().items()))
    bot = gl.learn(game, effort=0.5, seed=0)
    print(f"learned against {name}: {match(game, bot, first, 1500, seed=1):.1%}")
    print(bot.habits.to_string())


CASES = {
    "generals": lambda: ladder(ecw.Battle(), 3000),
    "cards": lambda: ladder(ecw.Melee(sides=1), 500),
    "learned": learned,
}

if __name__ == "__main__":
    run_cases(CASES)
