"""An absorbing Markov chain: a game whose every choice has been given a chance.

The expected visits to each node solve n = e + nP, where e is the start (Kemeny and Snell, "Finite
Markov Chains", 1960). Chance is pushed through one strongly connected component at a time until
only `kernels.DRAINED` of it is left there; a slow component is solved by sparse LU. Lengths come
from playing all games forward a step at a time, until those still going weigh under `_TAIL`.
"""

from functools import cached_property

import numpy as np

from gamelab._lazy import Lazy
from gamelab._progress import Progress
from gamelab.chance import Dist
from gamelab.chance.checks import Array
from gamelab.engine.errors import TooLarge
from gamelab.engine.exact.graph import Graph
from gamelab.engine.exact.value_iteration import best_values
from gamelab.engine.results.result import Outcomes

kernels = Lazy("gamelab.engine.exact.kernels")
strategy_iteration = Lazy("gamelab.engine.exact.strategy_iteration")
MAX_LENGTH = 2_000_000
_TAIL = 1e-14


class MarkovChain(Outcomes):
    """A Markov chain: where it ends, after how many steps, and what it tallies on the way."""

    def __init__(self, graph: Graph, chance: Array) -> None:
        self.graph, self.policy, self.arrays = graph, chance, (graph.first, graph.target, chance)
        size, self.sampled = len(graph.owner), graph.sampled
        part_of, order, bounds = kernels.components(*self.arrays)
        waiting, self.visits, self.closed = np.zeros(size), np.zeros(size), np.zeros(size, bool)
        waiting[graph.start], part = 1.0, len(bounds) - 2
        while part >= 0:
            part, stuck = kernels.push_forward(
                *self.arrays, part_of, order, bounds, waiting, self.visits, self.closed, part
            )
            if stuck:
                nodes = order[bounds[part] : bounds[part + 1]]
                strategy_iteration.Component(*self.arrays, nodes).drain(waiting, self.visits)
                part -= 1
        self.ends = np.zeros(size, dtype=bool)
        self.ends[[node for node, end in graph.endings.items() if end is not None]] = True
        self.endings = {
            end: float(waiting[node]) for node, end in graph.endings.items() if waiting[node]
        }
        self.endings[None] = float(waiting[self.closed & ~self.ends].sum())
        self.finished = float(waiting[self.ends].sum())
        self._traps = np.flatnonzero(self.closed & ~self.ends & (waiting > 0))
        self._trapped = waiting[self._traps]

    def closed_classes(self) -> list[tuple[Array, float]]:
        """Each set of nodes that play can be caught in for ever, and the chance that it is."""
        part_of, order, bounds = kernels.components(*self.arrays)
        chances = np.bincount(part_of[self._traps], self._trapped)
        return [(order[bounds[i] : bounds[i + 1]], chances[i]) for i in np.flatnonzero(chances)]

    @cached_property
    def recurring(self) -> Array:
        """Whether play can come to each node again and again for ever, which `visits` omits."""
        part_of = kernels.components(*self.arrays)[0]
        return np.isin(part_of, part_of[self._traps])

    @cached_property
    def _finishes(self) -> Array:
        """The chance, from each node, that the game will end."""
        size = len(self.ends)
        if self.endings[None] <= 1e-11:
            return np.ones(size)
        return best_values(self.graph, self.policy, np.zeros(size, np.int8), self.ends * 1.0)

    def mean_length(self) -> float:
        roots = self.graph.roots
        return float(self.visits[roots] @ self._finishes[roots] / self.finished)

    def tallies(self) -> dict[str, float]:
        graph = self.graph
        reach = graph.by_edge(self.visits) * self.policy * self._finishes[graph.target]
        return {
            name: float(np.bincount(graph.tag, reach, len(amounts)) @ amounts / self.finished)
            for name, amounts in graph.tallies.items()
        }

    def length(self) -> Dist:
        mean = self.mean_length()
        if mean > MAX_LENGTH / 50:
            raise TooLarge(f"Games last {mean:,.0f} steps on average: too many to list.")
        (first, target, chance), roots, size = self.arrays, self.graph.roots, len(self.ends)
        slots, now = np.arange(size, dtype=np.uint32), np.zeros(size + len(roots))
        slots[roots], now[self.graph.start] = size + np.arange(len(roots)), 1.0
        status = np.where(self.ends, 1, np.where(self.closed, -1, 0)).astype(np.int8)[roots]
        arrays = first, slots[target], chance, roots
        batch = int(np.clip(20_000_000 // len(self.graph.target), 4, 64))
        parts: list[Array] = []
        live = 1.0
        with Progress("Timing", "steps") as bar:
            while live * batch * (len(parts) + 1) > _TAIL * self.finished:
                if batch * len(parts) > MAX_LENGTH:
                    raise TooLarge(f"Some games last over {MAX_LENGTH:,} steps: too many to list.")
                ended, live = kernels.take_steps(*arrays, status, now, batch)
                parts.append(ended)
                bar.update(batch)
        chances = np.concatenate(parts) / self.finished
        return Dist(np.arange(1, len(chances) + 1), chances, cut=live / self.finished)
