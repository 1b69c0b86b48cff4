"""The exact melee over a whole grid, against simulating one cell of it."""

import numpy as np
from harness import race

from gamelab.games import ecw

# A 95% interval of +/-0.001 on a chance near one half.
GAMES = round(0.25 * (1.96 / 0.001) ** 2)


def simulate(attacker, defender, factor, rng):
    """Shuffle only the cards that are dealt, in blocks that stay in the processor's cache."""
    wins, block, strikes = 0, 20_000, min(attacker, defender)
    rows = np.arange(block)
    packs = np.tile(np.arange(1, 10, dtype=np.int8), (block, 20))
    for _ in range(-(-GAMES // block)):
        for place in range(2 * strikes):
            swap = rng.integers(place, 180, block)
            packs[rows, swap], packs[:, place] = packs[:, place].copy(), packs[rows, swap]
        hits = packs[:, :strikes] > packs[:, strikes : 2 * strikes]
        lead = hits[:, ::2].sum(1) - hits[:, 1::2].sum(1) + attacker - defender
        wins += (factor * lead + rng.integers(0, 100, block) > rng.integers(0, 100, block)).sum()
    return wins / (block * -(-GAMES // block))


hands, factors = np.arange(4, 17), np.arange(1, 41)
exact, sampled = race(
    lambda: ecw.melee(hands[:, None, None], hands[:, None], factors).win,
    lambda: simulate(10, 8, 5, np.random.default_rng(1)),
    runs=1,
)
assert abs(sampled.answer - exact.answer[6, 4, 4]) < 0.002
print(f"exact, {exact.answer.size:,} cells from cold: {exact.seconds:.3f} s")
print(f"simulated, one cell, {GAMES:,} melees: {sampled.seconds:.3f} s")
