"""Strategy iteration, for loops that leak too slowly for sweeps and for games that can stall.

With both strategies fixed, the values solve (I - P) v = b, by sparse LU, refined until they move
by under `_REFINED`. A side then switches to any option that is better by `_BETTER`. When there is
none, it looks for a *trap*: a set of positions, all worse for it than endless play, in which it
can keep the game while giving away no more than `_EQUAL`. It stops when neither side has either,
so that each strategy is a best response to the other, and refuses after `_MAX_ROUNDS`. See
Hoffman and Karp, "On nonterminating stochastic games" (1966).
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order
from scipy.sparse.linalg import splu

from gamelab.chance.checks import Array
from gamelab.engine.errors import NotExact
from gamelab.engine.exact.graph import spans

_BETTER, _EQUAL = 1e-14, 1e-12
#: Refinement aims for the first, and refuses values that still move by the second.
_REFINED, _UNRELIABLE = 1e-14, 1e-11
_MAX_ROUNDS = 10_000


class Component:
    """Some nodes of a graph, numbered from 0, with all their edges."""

    def __init__(self, first: Array, target: Array, chance: Array, nodes: Array) -> None:
        self.nodes = nodes = np.sort(nodes)
        self.size = len(nodes)
        counts = first[nodes + 1] - first[nodes]
        self.starts = np.cumsum(counts) - counts
        self.source = np.repeat(np.arange(self.size), counts)
        edges = spans(first[nodes], counts)
        self.target, self.chance = target[edges], chance[edges]
        self.local = np.minimum(np.searchsorted(nodes, self.target), self.size - 1)
        self.inside = nodes[self.local] == self.target

    def drain(self, waiting: Array, visits: Array) -> None:
        """Pass all the chance that waits here on to the rest of the graph."""
        entered = waiting[self.nodes]
        more = self._factors(self.chance, np.ones(self.size, dtype=bool)).solve(entered, "T")
        out = (more[self.source] * self.chance)[~self.inside]
        # When the leak is slow, rounding errs mainly in the scale; all that enters must leave.
        scale = entered.sum() / out.sum()
        if not abs(scale - 1) < 1e-3:
            raise _too_slow()
        visits[self.nodes] += more * scale
        waiting[self.nodes] = 0
        np.add.at(waiting, self.target[~self.inside], out * scale)

    def settle(self, sides: Array, value: Array) -> None:
        """Set these nodes' values under best play, given those of the nodes they lead to."""
        side = sides[self.nodes]
        picks = self._first_best(side[self.source] * value[self.target])
        for _ in range(_MAX_ROUNDS):
            chosen = np.arange(len(self.source)) == picks[self.source]
            chance = np.where(side[self.source] == 0, self.chance, chosen)
            self._evaluate(chance, value)
            worth, own = value[self.target], value[self.nodes]
            keeps = abs(worth - own[self.source]) <= _EQUAL
            # The minimiser replies in full to each strategy of the maximiser.
            for mover, replies in ((-1, chosen), (1, keeps)):
                open_edges = np.where(side[self.source] == 0, self.chance > 0, replies)
                new = self._improve(side == mover, picks, mover * worth, mover * own, open_edges)
                if (new != picks).any():
                    picks = new
                    break
            else:
                return
        raise NotExact("Best play did not settle in one of this game's loops. Use simulate.")

    def _improve(
        self, mine: Array, picks: Array, worth: Array, own: Array, open_edges: Array
    ) -> Array:
        best = self._first_best(worth)
        gains = mine & (worth[best] > worth[picks] + _BETTER)
        if gains.any():
            return np.where(gains, best, picks)
        keeps = worth >= own[self.source] - _EQUAL
        trap = own < -_EQUAL
        while True:
            stays = self.inside & trap[self.local]
            can = np.logical_or.reduceat(stays & keeps, self.starts)
            must = np.logical_and.reduceat(stays | ~open_edges, self.starts)
            smaller = trap & np.where(mine, can, must)
            if (smaller == trap).all():
                switch = mine & trap & ~(stays & keeps)[picks]
                return np.where(switch, self._first_best((stays & keeps) * 1.0), picks)
            trap = smaller

    def _first_best(self, worth: Array) -> Array:
        top = np.maximum.reduceat(worth, self.starts)[self.source]
        places = np.where(worth == top, np.arange(len(worth)), len(worth))
        return np.minimum.reduceat(places, self.starts)

    def _evaluate(self, chance: Array, value: Array) -> None:
        used = chance > 0
        heads = np.where(self.inside, self.local, self.size)[used]
        shape = (self.size + 1, self.size + 1)
        backwards = sparse.csr_array((np.ones(len(heads)), (heads, self.source[used])), shape)
        leaves = np.zeros(self.size + 1, dtype=bool)
        leaves[breadth_first_order(backwards, self.size, return_predecessors=False)] = True
        factors = self._factors(chance, leaves[:-1])
        value[self.nodes] = 0
        # Written as differences, the residual stays accurate however slow the leak.
        for _ in range(40):
            gaps = chance * (value[self.target] - value[self.nodes][self.source])
            change = factors.solve(np.add.reduceat(gaps, self.starts) * leaves[:-1])
            value[self.nodes] += change * leaves[:-1]
            if abs(change).max() <= _REFINED:
                return
        if not abs(change).max() <= _UNRELIABLE:
            raise _too_slow()

    def _factors(self, chance: Array, live: Array) -> "sparse.linalg.SuperLU":
        """I - P, with its diagonal summed from the other edges. Rows not `live` are those of I."""
        chance = chance * live[self.source] * (self.target != self.nodes[self.source])
        within = (chance[self.inside], (self.source[self.inside], self.local[self.inside]))
        diagonal = sparse.diags_array(np.add.reduceat(chance, self.starts) + ~live)
        try:
            return splu((diagonal - sparse.csr_array(within, diagonal.shape)).tocsc())
        except RuntimeError:
            raise _too_slow() from None


def _too_slow() -> NotExact:
    return NotExact(
        "One of this game's loops is left so rarely, about once in 1e13 times or less, that "
        "its odds cannot be computed reliably."
    )
