"""The metrics of a game whose whole graph is known.

A moment is the start of a step, or the end. Each path metric is the flow that reaches a moment,
times the chance of what follows, which is a value on the graph with some moments made endings.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from gamelab.balance.metrics.definitions import EQUAL, MEANINGFUL, SETTLED, Figure, known
from gamelab.chance.checks import Array
from gamelab.engine.endings import End
from gamelab.engine.exact.decisions import DecisionRecorder
from gamelab.engine.exact.graph import Graph, state_number
from gamelab.engine.exact.value_iteration import best_play

if TYPE_CHECKING:
    from gamelab.engine.exact.markov_chain import MarkovChain

Worth = Callable[[End | None], Sequence[float]]


class ExactMetrics:
    """A chain on a game's graph. With a `recorder`, the graph also holds the options not taken."""

    def __init__(
        self,
        chain: "MarkovChain",
        codes: dict[Any, int],
        players: int,
        recorder: DecisionRecorder | None,
    ) -> None:
        self.chain, self.codes, self.players, self.recorder = chain, codes, players, recorder
        self.graph, self.policy = chain.graph, chain.arrays[2]
        self.sizes = np.diff(self.graph.first)
        self.moment = np.zeros(len(self.sizes), dtype=bool)
        self.moment[self.graph.roots] = True
        #: Each node's expected share, and its chance of an outright win, with a column by seat.
        self.v = self._worths(lambda end: (end or End()).shares(players))
        self.wins = self._worths(lambda end: [(end or End()).winner == s for s in range(players)])

    def value(self, state: Any) -> Array:
        """Each seat's expected share from a state that play can reach."""
        return self.v[self.graph.roots[state_number(self.codes[state])]]

    def lead_changes(self) -> Figure:
        top = self.v >= self.v.max(axis=1, keepdims=True) - EQUAL
        led = self.moment & (top.sum(axis=1) == 1)
        changes = 0.0
        for leads in top.T:
            overtaken = self._until(led, led & ~leads)
            flow = self.graph.by_edge(self.chain.visits * (led & leads)) * self.policy
            changes += float(flow @ overtaken[self.graph.target])
        return known(changes)

    def comeback(self, floor: float) -> Figure:
        start, total = self.graph.start, 0.0
        for v, wins in zip(self.v.T, self.wins.T, strict=True):
            dips = self.moment & (v <= floor + EQUAL)
            total += float(self._until(dips, wins * dips)[start])
        return known(total / self.wins[start].sum())

    def dead_endgame(self) -> Figure:
        steps, dead = self.chain.visits * self.moment, 0.0
        for v, wins in zip(self.v.T, self.wins.T, strict=True):
            doubt = self.moment & (v < SETTLED - EQUAL)
            dead += float(steps @ self._until(doubt, wins * ~doubt))
        return known(dead / (steps @ self.wins.sum(axis=1)))

    def decisions(self) -> tuple[Figure, Figure] | None:
        """The parts that are meaningful and forced, or None if there are no decisions."""
        if not self._met.sum():
            return None
        owner, sizes = self.graph.by_edge(self.graph.owner), self.sizes[self.graph.owner >= 0]
        worth = self.v[self.graph.target[owner >= 0], owner[owner >= 0]]
        starts = np.cumsum(sizes) - sizes
        gap = np.maximum.reduceat(worth, starts) - np.minimum.reduceat(worth, starts)
        meaningful = np.average(gap >= MEANINGFUL - EQUAL, weights=self._met)
        return known(meaningful), known(np.average(sizes == 1, weights=self._met))

    def offers(self) -> Iterator[tuple[Sequence[Any], float]]:
        """Each decision's options, and how often it is met."""
        assert self.recorder is not None
        return zip(self.recorder.offers, self._met.tolist(), strict=True)

    def skill(self, error: float, worth: Worth) -> Figure:
        """A seat's mean worth when the others slip this often; a lone seat itself slips."""
        owner = self.graph.by_edge(self.graph.owner)
        slipping = (1 - error) * self.policy + error / self.graph.by_edge(self.sizes)
        found = []
        for seat in range(self.players):
            slips = (owner >= 0) & ((owner != seat) | (self.players == 1))
            found.append(self._opening(worth, seat, np.where(slips, slipping, self.policy)))
        return known(np.mean(found))

    def restricted(self, banned: Callable[[Any], Any], worth: Worth, solved: bool) -> Figure:
        """What a seat loses, on average over seats, when it alone may not take these options."""
        graph, owner = self.graph, self.graph.by_edge(self.graph.owner)
        source = graph.by_edge(np.arange(len(self.sizes)))

        def total(by_edge: Array) -> Array:
            return np.bincount(source, by_edge, len(self.sizes))[source]

        marked = np.zeros(len(owner), dtype=bool)
        marked[owner >= 0] = [bool(banned(x)) for options, _ in self.offers() for x in options]
        left = total(~marked)
        losses = []
        for seat in range(self.players):
            gone = marked & (left > 0) & (owner == seat)
            if solved:
                payoff, endless = self._payoff(worth)
                scale = max(abs(payoff).max(), 1.0)
                value = best_play(_keeping(graph, ~gone), payoff / scale)[0]
                after = value[graph.start, seat] * scale + endless[seat]
            else:
                moved = total(self.policy * gone) / np.maximum(left, 1)
                after = self._opening(worth, seat, (self.policy + moved) * ~gone)
            losses.append(self._opening(worth, seat, self.policy) - after)
        return known(np.mean(losses))

    @cached_property
    def _met(self) -> Array:
        """How often each decision is met, counting only games that finish."""
        assert self.recorder is not None
        finishes = self._worths(lambda end: [end is not None])[:, 0]
        return (self.chain.visits * finishes)[self.graph.owner >= 0] * self.recorder.counts

    def _payoff(self, worth: Worth) -> tuple[Array, Array]:
        """The endings' worths less that of endless play, which the solvers take to be 0."""
        endless = np.array(worth(None), dtype=float)
        payoff = np.zeros((len(self.sizes), len(endless)))
        payoff[list(self.graph.endings)] = [worth(end) for end in self.graph.endings.values()]
        payoff[list(self.graph.endings)] -= endless
        return payoff, endless

    def _worths(self, worth: Worth) -> Array:
        payoff, endless = self._payoff(worth)
        return np.stack([_expected(self.graph, self.policy, x) for x in payoff.T], 1) + endless

    def _opening(self, worth: Worth, seat: int, policy: Array) -> float:
        payoff, endless = self._payoff(worth)
        return _expected(self.graph, policy, payoff[:, seat])[self.graph.start] + endless[seat]

    def _until(self, stops: Array, payoff: Array) -> Array:
        """The mean `payoff` at the first stop or ending from each node on."""
        cut = _keeping(replace(self.graph, chance=self.policy), ~self.graph.by_edge(stops))
        return _expected(cut, cut.chance, np.where(np.diff(cut.first) == 0, payoff, 0.0))


def _expected(graph: Graph, chance: Array, payoff: Array) -> Array:
    from gamelab.engine.exact.value_iteration import best_values

    scale = max(abs(payoff).max(), 1.0)
    return best_values(graph, chance, np.zeros(len(payoff), np.int8), payoff / scale) * scale


def _keeping(graph: Graph, edges: Array) -> Graph:
    first = np.append(0, np.cumsum(edges))[graph.first]
    target, chance, tag = graph.target[edges], graph.chance[edges], graph.tag[edges]
    return replace(graph, first=first, target=target, chance=chance, tag=tag)
