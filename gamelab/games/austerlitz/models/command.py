"""Exact odds for activation, and for getting orders to a new flank.

`switch` steps a Markov chain on (divisions without orders, those with orders but yet to act) a turn
at a time, and stops when the chance of still waiting is at most `TAIL`. That chance is its `cut`.
"""

import numpy as np

from gamelab.chance import Array, Dist, Numbers, batched, binomial, checks

from ..data import SIDES, read_tables

MAX_CHITS = 12
TABLES = (*SIDES, "older")
TAIL = 1e-16  # small enough to leave the mean wait right to 1e-12


@batched
def activations(ratings: Numbers = (6, 7, 6, 7)) -> Dist:
    """How many of these commanders activate fully in a turn, each on a d10 at or under his rating.

    The last axis lists the commanders, and any others are a batch. A lone number is one commander.

    >>> round(activations([7, 7, 7]).p(3), 3)
    0.343
    """
    rated = np.atleast_1d(checks.whole("ratings", ratings, 0, 10))
    total = binomial(np.zeros(rated.shape[:-1], int), 0)
    for rating in np.moveaxis(rated, -1, 0):
        total = total + binomial(1, rating / 10)
    return total


def chits_allowed(table: Numbers) -> Array:
    """For each name of a table, the chances of being allowed 0 to MAX_CHITS chits in a turn."""
    counts = np.arange(MAX_CHITS + 1)
    rows = {side: [read_tables().change[side].p(n) for n in counts.tolist()] for side in SIDES}
    rows["older"] = (counts == MAX_CHITS).tolist()
    names = checks.words("table", table, TABLES)
    return np.array([rows[name] for name in names.flat], float).reshape(*names.shape, len(counts))


@batched
def switch(chits: Numbers = 4, table: Numbers = "French", rating: Numbers = 10) -> Dist:
    """Turns until this many resting divisions have each had orders and one full activation.

    Args:
        chits: The number of divisions. If all act at once, the wait is 1.
        table: "French" or "Allied", or "older" for a pool that changes freely.
        rating: The most that activates, on a d10. With 10, only the wait for the chits is left.

    >>> round(switch(4, "French").mean(), 3), round(switch(4, "Allied").mean(), 3)
    (3.088, 5.309)
    """
    chits = checks.whole("chits", chits, 1, MAX_CHITS)
    rating = checks.whole("rating", rating, 1, 10)
    allowed = chits_allowed(table)
    shape = checks.batch_shape(chits=chits, table=allowed[..., 0], rating=rating)
    counts = np.arange(int(chits.max()) + 1)
    failures = binomial(counts, 1 - rating[..., None] / 10)
    still_idle = np.stack([failures.p(n) for n in counts.tolist()], axis=-1)

    # By the divisions waiting for orders, then those that have orders and have yet to act.
    state = np.zeros((*shape, len(counts), len(counts)))
    state[..., 0] = counts == chits[..., None]
    done = []
    while (cut := state.sum(axis=(-2, -1))).max() > TAIL:
        ordered = np.zeros_like(state)
        for count in np.flatnonzero(allowed.reshape(-1, MAX_CHITS + 1).any(axis=0)):
            for waiting in counts:
                sent = min(count, waiting)
                moved = state[..., waiting, : len(counts) - sent] * allowed[..., count, None]
                ordered[..., waiting - sent, sent:] += moved
        state = ordered @ still_idle
        done.append(state[..., 0, 0].copy())
        state[..., 0, 0] = 0
    return Dist(np.arange(1, len(done) + 1), np.stack(done, axis=-1), cut=cut)
