"""The total of the kept dice, when their scores lie on an even scale.

Each place has a row of chances by total. Measured from the score of the face being passed, dice
that show that face add nothing, so a face is one product of matrices on suitably shifted rows.
"""

import operator
from functools import partial, reduce
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gamelab.chance import arithmetic, tables
from gamelab.chance.checks import Array
from gamelab.chance.pools.transitions import Hand, as_chances, measure, moves_of
from gamelab.chance.tables import Table


class Plan(NamedTuple):
    """A sum that is ready to run. Face `i` scores `base + step * levels[i]`."""

    hand: Hand
    rows: list[Array]
    levels: Array
    base: int
    step: int
    work: float


def plan(hand: Hand, rows: list[Array], scores: Array) -> Plan | None:
    """How to add these scores, one for each face in rising order; None if they do not suit."""
    kept = len(hand.ranks)
    if scores.dtype.kind != "i" or int(abs(scores).max()) * 2 * kept >= tables.INT_LIMIT:
        return None
    if hand.size - hand.ranks[0] < hand.stop:
        hand = hand.flipped()
    else:
        rows, scores = [row[::-1] for row in rows], scores[::-1]
    base = int(scores.min())
    step = int(np.gcd.reduce(scores - base)) or 1
    levels = (scores - base) // step
    faces, span = len(levels), int(levels.max())
    places, work = measure(hand, faces)
    if span > 200 * faces or places * max(places, 3 * kept * span) > 2e7:
        return None
    width = (kept - 1) * span / 2 + 1
    if hand.exact:
        work += faces * places**2 * width * (40 + 3 * hand.digits + hand.digits**2 / 10)
    else:
        work += faces * places * (width * (4 + places / 8) + places)
    return Plan(hand, rows, levels, base, step, work + 8_000 * faces)


def unsorted(hand: Hand, rows: list[Array], scores: Array) -> Table:
    """The total of a hand that keeps every die, or whose dice all show one face."""
    counts = [len(hand.ranks)] if len(scores) == 1 else [count for _, count in hand.dice]
    dice = (tables.possible(tables.collect(scores, row)) for row in rows)
    return joined(list(map(arithmetic.repeat, dice, counts)))


def joined(sums: list[Table]) -> Table:
    return reduce(partial(arithmetic.combine, operator.add), sums)


def add_up(job: Plan) -> Table:
    hand, rows, levels = job.hand, job.rows, job.levels
    moves = moves_of(hand, rows, len(levels), rows[0].dtype)
    weights = moves.weights
    places, kept, span = len(moves.kept), len(hand.ranks), int(levels.max())
    margin = (kept - 1) * span
    length = 2 * margin + kept * span + 1
    store = np.zeros(places * length + margin, dtype=weights.dtype)
    store[margin] = 1
    windows = sliding_window_view(store, margin + 1, writeable=True)
    lowest, highest = np.minimum.accumulate(levels), np.maximum.accumulate(levels)
    widths = ((kept - 1) * (highest - lowest) + 1).tolist()
    shifts = margin + (kept - 1) * (lowest - levels)
    starts = np.arange(places) * length + levels[:, None] * moves.kept + shifts[:, None]
    matrix = np.zeros((places, places), dtype=weights.dtype)
    cells, flat = moves.target * places + moves.source, matrix.reshape(-1)
    for start, width, row in zip(starts, widths, weights, strict=True):
        flat[cells] = row
        windows[start, :width] = matrix.dot(windows[start, :width])
    totals = store[(places - 1) * length + margin :][: kept * span + 1]
    found = np.flatnonzero(totals)
    return Table(job.base * kept + job.step * found, as_chances(totals[found], moves.under))
