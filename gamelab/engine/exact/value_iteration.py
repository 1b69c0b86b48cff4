"""Value iteration: best play where nothing is hidden.

A node's value is the maximum of its successors' values where a seat decides, the minimum where
its opponent does, and their mean at a roll (Shapley, "Stochastic games", 1953). Strongly connected
components are solved from the endings backwards, by sweeps that stop when no value moves by
`kernels.CONVERGED`. One that is slow, or in which a side can stall, goes to strategy iteration.

That gives the one value of a game of one seat, or of two whose utilities are opposed. Otherwise
the seats take turns to play a best response until none changes. Without loops that is backward
induction; with them it may not settle in `_MAX_ROUNDS`, and the game is refused. Options within
`EQUAL` of the best are picked evenly.
"""

from collections.abc import Callable, Sequence

import numpy as np

from gamelab._lazy import Lazy
from gamelab._progress import Progress
from gamelab.chance.checks import Array
from gamelab.engine.endings import End, Utility
from gamelab.engine.errors import NotExact
from gamelab.engine.exact.graph import Graph
from gamelab.engine.exact.lookahead import EQUAL

kernels = Lazy("gamelab.engine.exact.kernels")
strategy_iteration = Lazy("gamelab.engine.exact.strategy_iteration")
_MAX_ROUNDS = 300
Payoff = Callable[[End | None], Sequence[float]]


def best_values(graph: Graph, chance: Array, side: Array, payoff: Array) -> Array:
    """Each node's worth when side 1 maximises and side -1 minimises. Endless play is worth 0.

    `payoff` holds the worth of the endings, from -1 to 1, and zeros elsewhere.
    """
    arrays = graph.first, graph.target, chance
    _, order, bounds = kernels.components(*arrays)
    value, part = payoff.copy(), 0
    with Progress("Solving", "parts", len(bounds) - 1) as bar:
        while part < len(bounds) - 1:
            part, stuck = kernels.back_up(*arrays, side, order, bounds, value, part)
            if stuck:
                strategy_iteration.Component(
                    *arrays, order[bounds[part] : bounds[part + 1]]
                ).settle(side, value)
                part += 1
            bar.update(part - bar.n)
    return value


def mean_values(graph: Graph, chance: Array, payoff: Array) -> Array:
    """The mean of the endings' `payoff` from each node, when every edge has a chance."""
    scale = max(abs(payoff).max(), 1.0)
    return best_values(graph, chance, np.zeros(len(payoff), np.int8), payoff / scale) * scale


def expected(graph: Graph, chance: Array, payoff: Payoff) -> Array:
    """The same, with a column for each of an ending's payoffs."""
    by_node, endless = graph.payoffs(payoff)
    return np.stack([mean_values(graph, chance, x) for x in by_node.T], 1) + endless


def exploitability(graph: Graph, policy: Array, utility: Utility) -> float:
    """The most that any seat gains by its best response to the policy."""
    payoff, gains = graph.payoffs(utility)[0] / utility.spread, [0.0]
    for seat, own in enumerate(payoff.T):
        side = (graph.owner == seat).astype(np.int8)
        best = best_values(graph, np.where(graph.by_edge(side), 1.0, policy), side, own.copy())
        gains.append((best - mean_values(graph, policy, own))[graph.start])
    return float(max(gains) * utility.spread)


def best_play(graph: Graph, utility: Utility, tie: float = EQUAL) -> tuple[Array, Array]:
    """Each node's worth to each seat, and the chance of each edge."""
    payoff, endless = graph.payoffs(utility)
    scale = max(abs(payoff).max(), 1.0)
    value, policy = _best_play(graph, payoff / scale, utility.opposed, tie)
    return value * scale + endless, policy


def _best_play(graph: Graph, payoff: Array, opposed: bool, tie: float) -> tuple[Array, Array]:
    players = payoff.shape[1]
    if players == 1 or opposed:
        side = (graph.owner == 0).astype(np.int8) - (graph.owner == 1)
        first = best_values(graph, graph.chance, side, payoff[:, 0].copy())
        return np.stack([first, -first][:players], axis=1), _policy(
            graph, graph.chance, side, first, tie
        )
    looped = _decides_in_a_loop(graph)
    if looped and players > 2:
        raise NotExact(
            "solve cannot take a game of more than two players in which a decision can come round "
            "again. Use evaluate or simulate with bots, or put a turn limit in the state."
        )
    value = np.zeros_like(payoff)
    policy = _policy(graph, graph.chance, (graph.owner >= 0).astype(np.int8), value[:, 0], tie)
    for _ in range(_MAX_ROUNDS if looped else len(value)):
        before = policy
        for seat in range(players):
            side = (graph.owner == seat).astype(np.int8)
            free = np.where(graph.by_edge(side), 1.0, policy)
            value[:, seat] = best_values(graph, free, side, payoff[:, seat].copy())
            policy = _policy(graph, policy, side, value[:, seat], tie)
        if np.array_equal(before, policy):
            return value, policy
    raise NotExact(
        "This game has loops and endings where both seats lose, and each seat's best play keeps "
        "changing in reply to the other's. Use evaluate or simulate with bots."
    )


def _policy(graph: Graph, chance: Array, side: Array, value: Array, tie: float) -> Array:
    """`chance`, with each deciding node's spread evenly over its best edges."""
    edges = np.flatnonzero(graph.by_edge(side != 0))
    policy = chance.copy()
    if len(edges):
        counts = graph.sizes[side != 0]
        starts = np.cumsum(counts) - counts
        worth = value[graph.target[edges]] * np.repeat(side[side != 0], counts)
        best = worth >= np.repeat(np.maximum.reduceat(worth, starts), counts) - tie
        policy[edges] = best / np.repeat(np.add.reduceat(best * 1.0, starts), counts)
    return policy


def _decides_in_a_loop(graph: Graph) -> bool:
    part = kernels.components(graph.first, graph.target, graph.chance)[0]
    decides = (graph.owner >= 0) & (graph.sizes > 1)
    return bool((graph.by_edge(decides) & (graph.by_edge(part) == part[graph.target])).any())
