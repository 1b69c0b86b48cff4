"""How strong `gl.learn` is: python benchmarks learning [NAME ...] [SEED ...].

With no names it runs the games that have targets, on seeds 0, 1 and 2. `unseen` runs two games
that the defaults were not chosen on, and `austerlitz` and `royal` the long wargames. Shares are
averaged over seats. Learning is timed by the clock, on every core, with its own measuring.
"""

import runpy
import sys
import warnings
from time import perf_counter, process_time

import numpy as np
from bluffing_games import KuhnForChips
from harness import timed
from small_games import Pig

import gamelab as gl
from gamelab.games import austerlitz, britannia, cromwell, ecw, royal_house, ur

Market = runpy.run_path(str(gl.example("market/market.py")), run_name="__main__")["Market"]


def buyer(farms=4, **copies):
    """Buy manors, then up to so many copies of each card named, and otherwise money.

    Once only `farms` manors are left, or ten rounds, it buys lesser points too.
    """

    def bot(table, options, play):
        cards = table.piles[play.seat].cards
        late = table.manors <= farms or table.turn >= 40
        wanted = [card for card, most in copies.items() if cards.count(card) < most]
        order = ["manor", "farm" * late, "cottage" * (table.manors <= 1 or table.turn >= 52)]
        order += [*wanted, "crown"] if "crown" in cards else ["crown", *wanted]
        return next(card for card in [*order, "shilling", "nothing"] if card in options)

    return bot


def seatings(game, bot, other):
    seats = range(game.players)
    return [[bot if each == seat else other for each in seats] for seat in seats]


def sampled(other, games):
    def share(game, bot, games=games):
        rival = game.strategies()[other] if isinstance(other, str) else other(game)
        tables = (
            gl.simulate(game, seated, games=games, seed=99, jobs=-1).table[f"share_{seat}"]
            for seat, seated in enumerate(seatings(game, bot, rival))
        )
        return f"{gl.estimate(sum(tables) / game.players, share=True):.3f}"

    return share


def against_best(game, bot):
    pairs = enumerate(seatings(game, bot, gl.solve(game).bot))
    return f"{np.mean([gl.evaluate(game, x).share[seat] for seat, x in pairs]):.4f} (exact)"


def exploitable(game, bot):
    """What a best response gains, in each seat, over the game's value."""
    value = gl.solve(game).score
    replies = (
        gl.best_response(game, bot, seat=x).score[x].mean() - value[x].mean() for x in (0, 1)
    )
    return " and ".join(f"{gain:.4f}" for gain in replies) + " (exact)"


#: Found by trying each of its numbers in turn against the best so far, twice over.
BEST_BUYER = {"bailiff": 4, "furnace": 1, "caravan": 16, "farms": 2}
CASES = {
    "pig": (Pig(50), {"best play": against_best}),
    "ur": (ur.Ur("classic", pieces=3), {"best play": sampled(lambda x: gl.solve(x).bot, 5000)}),
    "market": (
        Market(),
        {
            "money": sampled(lambda _: buyer(), 500),
            "best script": sampled(lambda _: buyer(**BEST_BUYER), 500),
        },
    ),
    "melee": (ecw.Melee(), {name: sampled(name, 10_000) for name in ("cheapest parry", "search")}),
    "battle": (ecw.Battle(), {x: sampled(x, 2000) for x in ("melee", "melee, keep guns")}),
    "kuhn": (KuhnForChips(), {"a best response, in chips": exploitable}),
}
UNSEEN = {"cromwell": cromwell.Cromwell(), "britannia": britannia.Ireland()}
#: Each one's script, whether to start from it, the effort, and the games in a seat, plain and with
#: guided search.
LONG = {
    "austerlitz": (austerlitz.Austerlitz(), "steady", [True], 5, 600, 30),
    "royal": (
        royal_house.RoyalHouse(house_builds="like a card"),
        "greedy",
        [True, False],
        3,
        60,
        2,
    ),
}


def microseconds(game, bot):
    """A decision's processor time, over games that the bot has not met."""
    spent = []

    def clocked(view, options, play):
        began = process_time()
        choice = bot(view, options, play)
        spent.extend([process_time() - began] * (len(options) > 1))
        return choice

    gl.simulate(game, clocked, games=200, seed=98)
    return 1e6 * np.mean(spent)


def run(name, game, yardsticks, **options):
    took, bot = timed(lambda: gl.learn(game, **options), wall=True)
    print(f"{name}, seed {options['seed']}: {took:.0f} s, {bot.games:,} games, ", end="")
    print(f"{microseconds(game, bot):.0f} µs a decision. {bot.caution}")
    for rival, measure in yardsticks.items():
        print(f"  against {rival}: {measure(game, bot)}", flush=True)
    return bot


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "The learned bot")
    seeds = [int(x) for x in sys.argv[1:] if x.isdigit()]
    gl.learn(KuhnForChips(), effort=0.001)  # compile first
    for name in [x for x in sys.argv[1:] if not x.isdigit()] or CASES:
        if name == "unseen":
            for name, game in UNSEEN.items():
                print(run(name, game, {}, seed=0).strength.to_string(), flush=True)
        elif name == "search":  # what a designer had before: no learning, and a slow bot
            for name, games in {"pig": 40, "ur": 10, "market": 1}.items():
                game, began = CASES[name][0], perf_counter()
                rival = (lambda _: buyer()) if name == "market" else lambda x: gl.solve(x).bot
                share = sampled(rival, max(games, 2))(game, gl.bots.search(200))
                print(f"search(200) in {name}: {share}, {perf_counter() - began:.0f} s", flush=True)
        elif name in LONG:
            game, script, starts, effort, games, searched = LONG[name]
            rival, share = game.strategies()[script], sampled(script, games)
            for start in starts:
                options = {"effort": effort, "start": rival if start else None, "against": rival}
                title = f"{name} from {script if start else 'nothing'}"
                bot = run(title, game, {script: share}, seed=0, **options)
            guided = gl.bots.search(24, guide=bot, playout=rival)
            print(f"  guided search: {share(game, guided, searched)}", flush=True)
        else:
            for seed in seeds or range(3):
                run(name, *CASES[name], seed=seed)
