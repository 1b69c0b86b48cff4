"""The exact equilibrium of two opposed seats with secrets, as a linear programme.

A seat's plan gives each of its slots the chance that its own choices lead there. Plans x and y are
those with Ex = e and Fy = f, which say that an information set's slots add up to its parent, and
seat 0 gets xAy. Its best plan maximises fq subject to F'q <= A'x, and seat 1's is the dual of those
constraints (von Stengel, "Efficient computation of behavior strategies", 1996). HiGHS solves it to
optimality; the caller measures what rounding has left.

That finds one corner of the set of best plans, which may leave out a sound option. So in a small
game further corners are sought until none gives an unused slot more than `_USED`, and averaged.
"""

from typing import Any

import numpy as np
from scipy import optimize, sparse

from gamelab.chance.checks import Array
from gamelab.engine.equilibria.cfr import Sequences

#: Past these, the programme takes minutes, and CFR is the quicker.
MAX_SLOTS, MAX_LEAVES = 80_000, 400_000
#: Up to this many slots, the plans use every option that any best plan does.
WIDENED_SLOTS = 600
_USED = 1e-6


def plans(game: Sequences, allowed: Array) -> Array | None:
    """Both seats' plans in one array, or None if the programme is too large or is not solved."""
    size, sizes = len(allowed), np.diff(game.first)
    if size > MAX_SLOTS or len(game.sequences) > MAX_LEAVES:
        return None
    sets, owner = np.arange(len(sizes)) + 1, np.append(-1, np.repeat(game.seats, sizes))
    signs = np.repeat([1.0, -1.0], [size, len(sets)])
    places = np.r_[0, np.repeat(sets, sizes), sets], np.r_[np.arange(size), game.parent]
    sums = sparse.csr_array((signs, places))
    own = [np.flatnonzero(allowed & (owner != 1 - seat)) for seat in (0, 1)]
    e, f = (sums[np.r_[0, sets[game.seats == seat]]][:, own[seat]] for seat in (0, 1))
    lead = game.payoffs[:, 0] - game.payoffs[:, 1]
    a = sparse.csr_array((lead / (abs(lead).max() or 1), game.sequences.T), (size, size))
    a = a[own[0]][:, own[1]]
    first = _Programme(a, e, f)
    if not (found := first.solve(None)).success:
        return None
    x, y = found.x[: len(own[0])], -found.ineqlin.marginals
    if size <= WIDENED_SLOTS:
        x, y = first.widened(x, -found.fun), _Programme(-a.T, f, e).widened(y, found.fun)
    if x is None or y is None:
        return None
    plan = np.zeros(size)
    plan[own[0]], plan[own[1]] = x, y
    return plan


class _Programme:
    """One seat's side. The variables are its plan x, then q, whose first is what it is sure of."""

    def __init__(self, a: Any, e: Any, f: Any) -> None:
        self.slots, self.free = a.shape[0], f.shape[0]
        self.below = sparse.hstack([-a.T, f.T])
        self.equal = sparse.hstack([e, sparse.csr_array((e.shape[0], self.free))])

    def solve(self, wanted: Array | None, sure_of: float = -np.inf) -> Any:
        """Maximise the use of the `wanted` slots, or without any, what the seat is sure of."""
        bounds = np.repeat([(0, np.inf), (-np.inf, np.inf)], [self.slots, self.free], axis=0)
        bounds[self.slots, 0], gains = sure_of, np.zeros(len(bounds))
        gains[self.slots if wanted is None else np.flatnonzero(wanted)] = 1
        zeros, one = np.zeros(self.below.shape[0]), np.eye(1, self.equal.shape[0])[0]
        return optimize.linprog(-gains, self.below, zeros, self.equal, one, bounds, "highs-ds")

    def widened(self, plan: Array, value: float) -> Array | None:
        corners = [plan]
        while (unused := np.max(corners, axis=0) <= _USED).any():
            if not (found := self.solve(unused, value)).success:
                return None
            if found.x[: self.slots][unused].max() <= _USED:
                break
            corners.append(found.x[: self.slots])
        return np.mean(corners, axis=0)
