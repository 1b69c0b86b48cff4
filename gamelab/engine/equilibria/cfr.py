"""Counterfactual regret minimisation, over a tree's flat arrays.

A slot's counterfactual value is what its seat gets from the leaves below, weighted by how likely
the dice and the other seats are to lead there. Each information set plays its options in
proportion to their positive regret, with the latest regret counted twice as a prediction, and the
strategies are averaged with weight t squared. That is predictive CFR+ (Farina, Kroer and Sandholm,
"Faster game solving via predictive Blackwell approachability", 2021).

With two opposed seats the average tends to an equilibrium. Otherwise nothing is promised, and the
seats move at once so that a symmetric game stays symmetric. There is no stopping rule here: the
caller measures the exploitability of what `candidates` offers.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gamelab._jit import compiled
from gamelab.chance.checks import Array

MAX_ITERATIONS = 200_000
#: Leaves and slots to visit between one candidate and the next.
_BETWEEN_CHECKS = 2e8


class Sequences(NamedTuple):
    """A game in sequence form, as `GameTree` describes these arrays. Parents come first."""

    seats: Array
    first: Array
    parent: Array
    sequences: Array
    payoffs: Array


def candidates(
    game: Sequences, allowed: Array, opposed: bool, iterations: int = MAX_ITERATIONS
) -> Iterator[tuple[Array, float]]:
    """Ever better weights for the slots, average and latest by turns, with the work so far."""
    cost = game.sequences.size + len(allowed) * game.sequences.shape[1]
    regret, average, strategy = np.zeros((3, len(allowed)))
    _match(game.first, 0, len(game.seats), allowed, regret, strategy)
    done = 0
    while done < iterations:
        more = min(max(min(done // 2, int(_BETWEEN_CHECKS / cost)), 10), iterations - done)
        _iterate(game, allowed, opposed, regret, strategy, average, done + 1, done + more + 1)
        done += more
        yield average.copy(), done * cost
        yield strategy.copy(), done * cost


@compiled
def realisation(game: Sequences, strategy: Array) -> Array:
    """The chance that a seat's own choices lead to each of its slots."""
    plan = np.ones(len(strategy))
    for i in range(len(game.seats)):
        for slot in range(game.first[i], game.first[i + 1]):
            plan[slot] = plan[game.parent[i]] * strategy[slot]
    return plan


@compiled
def leaf_values(game: Sequences, plan: Array, seat: int) -> Array:
    """What each of a seat's slots gains from the leaves at which it is that seat's last."""
    values = np.zeros(len(plan))
    for leaf in range(len(game.sequences)):
        worth = game.payoffs[leaf, seat]
        for other in range(game.sequences.shape[1]):
            if other != seat:
                worth *= plan[game.sequences[leaf, other]]
        values[game.sequences[leaf, seat]] += worth
    return values


@compiled
def best_reply(game: Sequences, allowed: Array, seat: int, values: Array) -> None:
    """Add to each slot's leaf value the most that the seat can get from its later decisions."""
    for i in range(len(game.seats) - 1, -1, -1):
        if game.seats[i] == seat:
            best = -np.inf
            for slot in range(game.first[i], game.first[i + 1]):
                if allowed[slot]:
                    best = max(best, values[slot])
            values[game.parent[i]] += best


@compiled
def _match(first: Array, low: int, high: int, allowed: Array, regret: Array, out: Array) -> None:
    out[0] = 1.0
    for i in range(low, high):
        total, count = 0.0, 0
        for slot in range(first[i], first[i + 1]):
            out[slot] = max(regret[slot], 0.0) * allowed[slot]
            total, count = total + out[slot], count + allowed[slot]
        for slot in range(first[i], first[i + 1]):
            out[slot] = out[slot] / total if total > 0 else allowed[slot] / count


@compiled
def _iterate(
    game: Sequences,
    allowed: Array,
    alternate: bool,
    regret: Array,
    strategy: Array,
    average: Array,
    begin: int,
    end: int,
) -> None:
    plan = realisation(game, strategy)
    for t in range(begin, end):
        for seat in range(game.sequences.shape[1]):
            values = leaf_values(game, plan, seat)
            predicted = values.copy()  # the same, but with the new strategy further down
            for i in range(len(game.seats) - 1, -1, -1):
                if game.seats[i] != seat:
                    continue
                low, high, mean, expected = game.first[i], game.first[i + 1], 0.0, 0.0
                for slot in range(low, high):
                    mean += strategy[slot] * values[slot]
                    expected += strategy[slot] * predicted[slot]
                values[game.parent[i]] += mean
                for slot in range(low, high):
                    regret[slot] = max(regret[slot] + values[slot] - mean, 0.0)
                    values[slot] = regret[slot] + predicted[slot] - expected
                _match(game.first, i, i + 1, allowed, values, strategy)
                for slot in range(low, high):
                    predicted[game.parent[i]] += strategy[slot] * predicted[slot]
            if alternate:
                plan = realisation(game, strategy)
        if not alternate:
            plan = realisation(game, strategy)
        for slot in range(len(plan)):
            average[slot] += plan[slot] * t * t
