"""Sums of whole-numbered cards: the knapsack of `counting`, on a grid of cards held and total."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from gamelab.chance import tables
from gamelab.chance.cards.counting import Piles, choices, most, moves, shares
from gamelab.chance.checks import Array
from gamelab.chance.dist import Dist

MAX_CELLS = 10_000_000
MAX_PRODUCTS = 2 * 10**9
MAX_WHOLE_PRODUCTS = 4 * 10**7


def on_grid(piles: Piles, sizes: Sequence[Array], fractions: bool) -> Dist | None:
    """The sum of each hand, or None if the scores do not suit a grid."""
    if not all(isinstance(score, int) and abs(score) < 2**40 for score in piles):
        return None
    lowest = min(piles)
    unit = math.gcd(*(score - lowest for score in piles)) or 1
    span = (max(piles) - lowest) // unit
    greatest = [int(hand.max()) for hand in sizes]
    grid = [size + 1 for size in greatest] + [size * span + 1 for size in greatest]
    total = sum(piles.values())
    decks = np.shape(total)
    # Python's whole numbers serve where floats would round a fraction or overflow.
    bits = min(sum(greatest) * math.log2(most(total)), most(total) * math.log2(len(sizes) + 1))
    whole = fractions or bits > 1000
    cells = math.prod(grid) * math.prod(decks)
    passes = sum(math.prod(min(n, most(c)) + 1 for n in greatest) for c in piles.values())
    limit = MAX_WHOLE_PRODUCTS if whole else MAX_PRODUCTS
    if span > 64 * len(piles) or cells > MAX_CELLS or cells * passes > limit:
        return None

    ways = np.zeros((*grid, *decks), dtype=object if whole else float)
    ways[(0,) * len(grid)] = 1
    for score, copies in piles.items():
        rise = (score - lowest) // unit
        if ways.ndim == 2 and not whole:
            ways = _add_pile_at_once(ways, int(copies), rise)
            continue
        before = ways.copy()
        for move in filter(any, moves([0] * len(sizes), greatest, most(copies))):
            shifts = (*move, *(cards * rise for cards in move))
            source = before[tuple(slice(-shift or None) for shift in shifts)]
            times = np.asarray(choices(copies, move), dtype=ways.dtype)
            ways[tuple(slice(shift, None) for shift in shifts)] += times * source

    batch, width = np.broadcast_shapes(decks, sizes[0].shape), math.prod(grid[len(sizes) :])
    tables.check_size(width, batch)
    by_deck = ways.reshape(*grid[: len(sizes)], width, -1).swapaxes(-1, -2)
    chances = shares(by_deck[(*sizes, np.arange(math.prod(decks)).reshape(decks))], fractions)
    totals = [
        hand[..., None] * lowest + unit * np.arange(steps)
        for hand, steps in zip(sizes, grid[len(sizes) :], strict=True)
    ]
    outcomes = totals[0]
    if len(sizes) > 1:
        members = np.ndindex(sizes[0].shape)
        rows = (itertools.product(*(t[i].tolist() for t in totals)) for i in members)
        outcomes = tables.objects(itertools.chain(*rows)).reshape(*sizes[0].shape, width)
    return Dist._of(tables.possible(tables.collect(outcomes, chances)))


def _add_pile_at_once(ways: Array, copies: int, rise: int) -> Array:
    """For one hand from one deck. Refolded `rise` wider, the grid has a row for each card taken."""
    rows, width = ways.shape
    folded = np.zeros((rows, width + rise))
    folded.ravel()[: ways.size] = ways.ravel()
    takes = np.array([math.comb(copies, n) for n in range(rows)] + [0] * rows, dtype=float)
    taken = np.subtract.outer(np.arange(rows), np.arange(rows))
    return (takes[taken] @ folded).ravel()[: ways.size].reshape(ways.shape)
