"""Sweeps whose kept files are beside this one, in a folder for each format.

`python cases.py FOLDER` writes those that are missing, with whichever gamelab it imports. Those in
format_1 were written by release 3aa124b. No file there, and no case here, is ever changed.
Each case is a user's cell, which sets `model`, `knobs` and maybe `options`, and an edit to it.
"""

import sys
from pathlib import Path

import gamelab as gl

PRELUDE = """
import enum, functools
from dataclasses import dataclass
import gamelab as gl

@dataclass(frozen=True)
class Race(gl.Game):
    goal: int = gl.knob(3, 1, 9)
    sharks: int = gl.knob(0, 0, 3, assumed=True)

    def start(self):
        return 0, 0

    def step(self, state, play):
        seat, total = state
        roll = play.roll(play.choose(seat, ("d2", "d4")))
        if roll <= self.sharks:
            play.tally("bites")
        return gl.End(winner=seat) if total + roll >= self.goal else (1 - seat, total + roll)

options = {}
"""

RACE = "model, knobs = Race(), {'goal': [2, 4, 5]}\n"
PLAYED = "options = {'using': lambda game: gl.simulate(game, bots=BOTS, games=6, seed=1)}\n"
N = "knobs = {'n': [1, 2, 3]}\n"
ROLL = "model = lambda n: n @ gl.d(6)\n" + N

CASES = {
    "function": (ROLL, "d(6)", "d(8)"),
    "half_finished": (ROLL, "d(6)", "d(8)"),
    "imported_names": (
        "from gamelab import Dist, binomial, bots, dice, pool\n"
        "def model(n):\n"
        "    from gamelab.games import ur\n"
        "    return Dist.mean(binomial(n, 0.5) + dice('d4') + pool(2, ur.roll()).sum())"
        " + bool(bots)\n" + N,
        "0.5",
        "0.6",
    ),
    "numpy": ("import numpy as np\nmodel = lambda n: np.sqrt(n) + 1\n" + N, "+ 1", "+ 2"),
    "data_frame": (
        "import pandas as pd\nUNITS = pd.DataFrame({'hp': [3, 5]}, index=['foot', 'horse'])\n"
        "model = lambda n: n * UNITS.hp.sum()\n" + N,
        "[3, 5]",
        "[3, 6]",
    ),
    "compiled_objects": (
        "import numpy as np, pandas as pd\n"
        "HELD = pd.Series({'a': 1}), pd.Timestamp('2020-01-01'), np.random.default_rng(7)\n"
        "model = lambda n: n * len(HELD)\n" + N,
        "rng(7)",
        "rng(8)",
    ),
    "solved": (RACE + "options = {'using': gl.solve}", '"d4"', '"d6"'),
    "simulated": (
        RACE + "options = {'using': functools.partial(gl.simulate, games=20, seed=1)}",
        "seed=1",
        "seed=2",
    ),
    "search": (RACE + PLAYED + "BOTS = [gl.bots.search(4), gl.bots.random]", "h(4)", "h(5)"),
    "lookahead": (
        RACE + PLAYED + "far = lambda state, seat: state[1]\n"
        "BOTS = [gl.bots.greedy(far), gl.bots.expectimax(far, 2, win=9)]",
        "win=9",
        "win=8",
    ),
    "noisy_best": (
        RACE + PLAYED + "BEST = gl.solve(Race(5))\nBOTS = gl.bots.noisy(BEST.bot, 0.25)\n"
        "knobs = {'goal': [5, 5, 5]}",
        "Race(5)",
        "Race(6)",
    ),
    "dists": (
        "A, B, C = 2 @ gl.d(6), gl.dice('2d4kh1'), gl.d(3, fractions=True)\n"
        "HITS, TAIL = gl.die([{'hit': 1}, {}]), gl.d(6).explode().at_least\n"
        "def model(n):\n"
        "    return (A + B).mean() + float(C.mean()) + HITS.marginal('hit').mean() + TAIL(n)\n" + N,
        "2d4kh1",
        "2d4kl1",
    ),
    "sampled_dist": (
        "LENGTH = gl.simulate(Race(), games=20, seed=1).length\n"
        "model = lambda n: LENGTH.at_least(n)\n" + N,
        "games=20",
        "games=21",
    ),
    "pool_and_deck": (
        "POOL, DECK = gl.pool(3, gl.d(6)).highest(2), gl.deck([1, 2, 3, 4])\nHAND = DECK.deal(2)\n"
        "model = lambda n: POOL.sum() + DECK.deal(n).sum() + HAND.sum()\n" + N,
        "highest",
        "lowest",
    ),
    "records": (
        "MAP = gl.Map({'A': {'borders': ['B']}, 'B': {'straits': ['C']}, 'C': {}})\n"
        "ENDS, SPAN = (gl.End(), gl.End(scores=(1, 2))), gl.between(1, 2)\n"
        "ODDS = gl.Odds(0.5, 0.25, 0.25)\n"
        "model = lambda n: n * MAP.distance('A', 'C') + ENDS[1].winner + SPAN.low + ODDS.win\n" + N,
        "'straits'",
        "'borders'",
    ),
    "batched": (
        "@gl.batched\ndef model(n):\n    return gl.binomial(n, 0.5)\n" + N,
        "0.5",
        "0.6",
    ),
    "enum": (
        "class Arm(enum.Enum):\n"
        "    FOOT, HORSE, GUNS = 1, 2, 3\n"
        "    def __init__(self, weight):\n"
        "        self.power = weight * 10\n"
        "model, knobs = lambda arm: arm.power, {'arm': list(Arm)}",
        "= 1, 2, 3",
        "= 1, 2, 4",
    ),
    "dists_as_knobs": (
        "model, knobs = lambda die: die + 1, {'die': [gl.d(4), gl.d(6), gl.dice('2d4')]}",
        "+ 1",
        "+ 2",
    ),
    "tally": (
        "model, knobs = Race(), {'sharks': [0, 1, 2]}\n"
        "options = {'using': lambda game: gl.simulate(game, games=20, seed=1), 'of': 'bites'}",
        "'bites'}",
        "'rolls'}",
    ),
    "outcomes": (
        "model = lambda n: (gl.d(4) + n).map(lambda x: 'DE' if x > 5 else 'AR')\n" + N,
        "x > 5",
        "x > 4",
    ),
    "bundled_model": (
        "from gamelab.games import ecw\n"
        "model, knobs = ecw.melee, {'attacker': [7, 8, 9], 'factor': 5}",
        "'factor': 5",
        "'factor': 4",
    ),
    "bundled_game": (
        "from gamelab.games import ur\n"
        "model, knobs = ur.Ur(pieces=1), {'bonus': [0, 1, 2]}\n"
        "BOTS = [ur.greedy, gl.bots.random]\n" + PLAYED,
        "pieces=1",
        "pieces=2",
    ),
    "every_bundled_game": (
        "from gamelab.games import austerlitz, britannia, cromwell, ecw, impulse, royal_house\n"
        "from gamelab.games import vietnam\n"
        "GAMES = [austerlitz.Austerlitz(), britannia.Ireland(), cromwell.Cromwell(), ecw.Battle(),"
        " ecw.Melee(), impulse.Corridor(), royal_house.RoyalHouse(), vietnam.Vietnam()]\n"
        "BOTS = [next(iter(game.strategies().values())) for game in GAMES]\n"
        "BOTS.append(vietnam.Commander(air=False))\n"
        "model = lambda n: GAMES[n].players + len(BOTS)\n" + N,
        "air=False",
        "pacify=True",
    ),
}

AGAINST = "\nmodel = lambda n: n * BASE.win[0]\n" + N
#: Models that refer to a result, whose inner form only format 1 took in.
BASELINES = {
    "evaluated_baseline": ("BASE = gl.evaluate(Race(5, 1))" + AGAINST, "Race(5, 1)", "Race(6, 1)"),
    "simulated_baseline": ("BASE = gl.simulate(Race(5, 1), games=20)" + AGAINST, "=20", "=21"),
    "baselines_with_bots": (
        "BOTS = [gl.solve(Race(5)).bot, gl.bots.greedy(lambda state, seat: state[1])]\n"
        "BASE = gl.simulate(Race(5), BOTS, games=9, seed=4), gl.evaluate(Race(5), BOTS[0])\n"
        "SHOWN = repr(BASE), BASE[0].table, BASE[1].length\n"
        "model = lambda n: n * BASE[0].win[0] + BASE[1].win[0]\n" + N,
        "seed=4",
        "seed=5",
    ),
}


def arguments(name, old="", new=""):
    """What the case passes to `sweep`, after an edit to its cell."""
    scope = {"__name__": "__main__"}
    cell = PRELUDE + (CASES | BASELINES)[name][0]
    exec(compile(cell.replace(old, new), "<cell>", "exec"), scope)
    return {"model": scope["model"], "knobs": scope["knobs"], **scope["options"]}


if __name__ == "__main__":
    for name in CASES | (BASELINES if sys.argv[1].endswith("format_1") else {}):
        if not (file := Path(sys.argv[1], f"{name}.jsonl")).exists():
            gl.sweep(**arguments(name), keep=file)
            if name == "half_finished":
                file.write_bytes(file.read_bytes()[:-20])
