"""A strategy profile: a game's graph with a chance on every edge, and what can be asked of it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from gamelab.chance.checks import Array
from gamelab.engine.endings import End, Utility
from gamelab.engine.exact.decisions import DecisionRecorder
from gamelab.engine.exact.expansion import StepExpander
from gamelab.engine.exact.graph import Graph, Limits, build
from gamelab.engine.exact.markov_chain import MarkovChain
from gamelab.engine.exact.solution import Solution
from gamelab.engine.exact.value_iteration import best_play, best_values
from gamelab.engine.game import Bot, Game
from gamelab.engine.play import bot_names
from gamelab.engine.purity import first_state
from gamelab.engine.results.result import Result

Payoff = Callable[[End | None], Sequence[float]]


def evaluate_profile(
    game: Game, bots: Sequence[Bot], limits: Limits, every_option: bool = False
) -> "Profile":
    """The play of these bots. With `every_option`, the graph also has those they do not take."""
    recorder = DecisionRecorder(game, bots) if every_option else None
    play = recorder or StepExpander(game, game.players, game.step, bots)
    graph = build(play, first_state(game), limits)
    chain = MarkovChain(graph, graph.chance)
    return Profile(Result(game, f"exact, with {bot_names(bots, game)}", chain), chain, recorder)


class Profile:
    """Its arrays have a row for each node: the start of a step, a roll, a decision or an ending."""

    def __init__(
        self, result: Result, chain: MarkovChain, recorder: DecisionRecorder | None
    ) -> None:
        self.result, self.players, self._recorder = result, result.game.players, recorder
        self._graph, self._policy = chain.graph, chain.policy
        self.start, self.visits = chain.graph.start, chain.visits
        self.has_every_option = recorder is not None

    @cached_property
    def utility(self) -> Utility:
        return Utility.of(self.players, self._graph.endings.values())

    @cached_property
    def between_steps(self) -> Array:
        """Whether each node is the start of a step, or an ending."""
        return np.bincount(self._graph.roots, minlength=len(self.visits)) > 0

    @cached_property
    def shares(self) -> Array:
        """Each seat's expected share from each node."""
        return self.expected(Utility(self.players))

    def shares_at(self, state: Any) -> Array:
        return self.shares[self._graph.node_of(state)]

    def expected(self, payoff: Payoff, policy: Array | None = None) -> Array:
        """The mean of each of an ending's payoffs, from each node."""
        by_node, endless = self._graph.payoffs(payoff)
        chance = self._policy if policy is None else policy
        return np.stack([_mean(self._graph, chance, x) for x in by_node.T], 1) + endless

    def until(self, stops: Array, payoff: Array) -> Array:
        """The mean `payoff` at the first stop or ending from each node on."""
        cut = replace(self._graph, chance=self._policy).keeping(~self._graph.by_edge(stops))
        return _mean(cut, cut.chance, np.where(cut.sizes == 0, payoff, 0.0))

    def after(self, nodes: Array, values: Array) -> float:
        """The total, over an average game's visits to these nodes, of the next node's value."""
        flow = self._graph.by_edge(self.visits * nodes) * self._policy
        return float(flow @ values[self._graph.target])

    @cached_property
    def offers(self) -> list[tuple[Sequence[Any], float]]:
        """Each decision's options, and how often it is met in games that finish."""
        assert self._recorder is not None
        finishes = self.expected(lambda end: [end is not None])[:, 0]
        met = (self.visits * finishes)[self._graph.owner >= 0] * self._recorder.counts
        return list(zip(self._recorder.offers, met.tolist(), strict=True))

    def gaps(self) -> Array:
        """For each of `offers`, the share by which the best option beats the worst."""
        graph = self._graph
        owner, sizes = graph.by_edge(graph.owner), graph.sizes[graph.owner >= 0]
        worth = self.shares[graph.target[owner >= 0], owner[owner >= 0]]
        starts = np.cumsum(sizes) - sizes
        return np.maximum.reduceat(worth, starts) - np.minimum.reduceat(worth, starts)

    def with_errors(self, seat: int, careless: Sequence[int], error: float) -> float:
        """A seat's utility when the `careless` seats make this part of their moves at random."""
        graph = self._graph
        slipping = (1 - error) * self._policy + error / graph.by_edge(graph.sizes)
        slips = graph.by_edge(np.isin(graph.owner, careless))
        return self._opening(seat, np.where(slips, slipping, self._policy))

    def cost_of_forbidding(self, banned: Callable[[Any], Any]) -> list[float]:
        """The utility that each seat loses when it alone may not take these options.

        Best play is found again. Other bots pick another option at random, and nobody adapts.
        """
        assert self._recorder is not None
        graph, owner = self._graph, self._graph.by_edge(self._graph.owner)
        source = graph.by_edge(np.arange(len(graph.owner)))

        def total(by_edge: Array) -> Array:
            return np.bincount(source, by_edge, len(graph.owner))[source]

        marked = np.zeros(len(owner), dtype=bool)
        marked[owner >= 0] = [bool(banned(x)) for each in self._recorder.offers for x in each]
        left, costs = total(~marked), []
        for seat in range(self.players):
            gone = marked & (left > 0) & (owner == seat)
            if isinstance(self.result, Solution):
                after = best_play(graph.keeping(~gone), self.utility)[0][graph.start, seat]
            else:
                moved = total(self._policy * gone) / np.maximum(left, 1)
                after = self._opening(seat, (self._policy + moved) * ~gone)
            costs.append(self._opening(seat, self._policy) - after)
        return costs

    def _opening(self, seat: int, policy: Array) -> float:
        return self.expected(lambda end: [self.utility(end)[seat]], policy)[self.start, 0]


def _mean(graph: Graph, chance: Array, payoff: Array) -> Array:
    scale = max(abs(payoff).max(), 1.0)
    return best_values(graph, chance, np.zeros(len(payoff), np.int8), payoff / scale) * scale
