"""Ur's compiled solver and games. The three large solves take minutes and gigabytes."""

import os
import random
import tempfile
from functools import partial
from itertools import combinations, product
from math import sqrt
from time import process_time

from harness import apart, peak_megabytes, race, run_cases, timed

import gamelab as gl
from gamelab.games import ur


def solve(game):
    gl.solve(ur.Ur(pieces=1))  # so that loading the compiled loops is not timed
    with tempfile.TemporaryDirectory() as os.environ["GAMELAB_CACHE"]:
        began = process_time()
        seconds, best = timed(lambda: gl.solve(game), wall=True)
        print(
            f"{game.title}: {best.win[0]:.12f} in {seconds:.2f} s, "
            f"{process_time() - began:.2f} s of processor, peak {peak_megabytes():.0f} MB"
        )


def peer_games(games):
    from royalur import Game

    rolls = 0
    for _ in range(games):
        game = Game.create_finkel()
        while not game.is_finished():
            if game.is_waiting_for_roll():
                game.roll_dice()
                rolls += 1
            else:
                game.make_move(random.choice(game.find_available_moves()))
    return rolls / games


def random_games(games=200_000, fewer=150):
    play = partial(gl.simulate, ur.Ur("classic"))
    (ours, sample), (theirs, rolls) = race(partial(play, games=games), partial(peer_games, fewer))
    assert abs(rolls - sample.length.mean()) < 10
    print(f"random games a second: {games / ours:,.0f}, royalur {fewer / theirs:.0f}")


def bot_order():
    """Each bot's share of the win against each later one, with half of the games in each seat."""
    games = 10_000
    mixes = [{"board": "classic"}] + [
        {"blocked_loses": warchief, "frags": frags, "prison": prison}
        for warchief, frags, prison in product((False, True), (False, True), (None, 2))
    ]
    for game in (ur.Ur(**mix) for mix in mixes):
        print(game.title)
        for (name, bot), (rival, other) in combinations(game.strategies().items(), 2):
            shares = [
                gl.simulate(game, seated, games=games, seed=seat, jobs=1).share[seat]
                for seat, seated in enumerate([(bot, other), (other, bot)])
            ]
            # Ties only narrow the interval, so this one errs on the wide side.
            error = 1.96 * sqrt(sum(x * (1 - x) for x in shares) / games) / 2
            print(f"  {name} against {rival}: {sum(shares) / 2:.3f} ± {error:.3f}")


CASES = {
    "small": lambda: [apart(solve, ur.Ur(board, 3)) for board in ("classic", "long")],
    "random": random_games,
    "bots": bot_order,
    "classic": partial(solve, ur.Ur("classic")),
    "long": partial(solve, ur.Ur()),
    "prison": partial(solve, ur.Ur(pieces=5, prison=2)),
}

if __name__ == "__main__":
    run_cases(CASES, usual=["small", "random"])
