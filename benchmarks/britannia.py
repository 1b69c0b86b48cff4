"""The order of Ireland's bots: each alone against three of another, in every seat."""

from functools import partial

from harness import run_cases

import gamelab as gl
from gamelab.games import britannia


def strength(to_ireland, games):
    played = gl.tournament(britannia.Ireland(to_ireland=to_ireland), games=games, seed=1)
    print(f"to_ireland={to_ireland}. {played.method} Par is 0.25; Britain is not modelled.")
    rows = played.table.query("bot != opponent")[["bot", "opponent", "share", "low", "high"]]
    print(rows.round(3).to_string(index=False))


CASES = {
    "strength": partial(strength, 0.5, 300),
    "no_raiders": partial(strength, 0.0, 100),
    "every_raider": partial(strength, 1.0, 100),
}

if __name__ == "__main__":
    run_cases(CASES)
