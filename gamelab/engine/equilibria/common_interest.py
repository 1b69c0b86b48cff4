"""Seats that always get the same: the best joint plan, and not just any equilibrium.

Meaningless hints that nobody heeds are an equilibrium, and CFR would stay there. No plan beats
that of one mind which sees everything and plays every seat, so that is the bound, and the first
start. With no secrets it can be played. Otherwise the seats give best replies in turn, breaking
ties at random so that unused signals come to be tried, and start afresh after `_PATIENCE` rounds
with no gain. That stops at the bound, or when the work is done; it may miss the best plan.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from gamelab.chance.checks import Array
from gamelab.engine.equilibria.exploitability import best_reply, utilities
from gamelab.engine.exact.extensive_form import ExtensiveForm
from gamelab.engine.exact.value_iteration import best_values

_PATIENCE, _FEWEST_ROUNDS, _MOST_ROUNDS, _WORK = 20, 10, 500, 1e8
#: As parts of the spread, smaller differences are rounding error.
_EQUAL = 1e-13


def applies(form: ExtensiveForm) -> bool:
    alike = all(len(set(form.utility(end))) == 1 for end in form.graph.endings.values())
    return alike and form.players > 1 and not form.utility.opposed and bool(form.decisions)


def best_plan(form: ExtensiveForm, allowed: Array) -> tuple[Array, float]:
    """The best strategy found, and a value that no strategy beats."""
    strategy, bound = _seeing_everything(form, allowed)
    dice, slack = np.random.default_rng(0), _EQUAL * form.utility.spread
    best, most, latest, idle = strategy, -np.inf, -np.inf, 0
    for _ in range(int(np.clip(_WORK / form.slots.size, _FEWEST_ROUNDS, _MOST_ROUNDS))):
        if (value := utilities(form, strategy)[0]) > most + slack:
            best, most = strategy, value
        if most >= bound - slack:
            break
        latest, idle = value, 0 if value > latest + slack else idle + 1
        if idle >= _PATIENCE:
            strategy, latest = form.normalised(dice.random(len(allowed)) ** 4, allowed), -np.inf
        for seat in range(form.players):
            good = form.greedy(best_reply(form, strategy, seat, allowed)[1], allowed) > 0
            pure = form.greedy(dice.random(len(allowed)), good, 0.0)
            strategy = np.where(form.owner == seat, pure, strategy)
    return best, bound


def _seeing_everything(form: ExtensiveForm, allowed: Array) -> tuple[Array, float]:
    """The one mind's plan, as nearly as the seats can follow it, and what it gets."""
    kept, spread = allowed[form.slots].min(axis=1), form.utility.spread
    graph = form.graph.keeping(kept)
    payoff, endless = graph.payoffs(form.utility)
    decides = (graph.owner >= 0) & (graph.sizes > 0)
    value = best_values(graph, graph.chance, decides.astype(np.int8), payoff[:, 0] / spread)
    source, chosen = graph.by_edge(np.arange(len(value))), graph.by_edge(decides)
    good = np.flatnonzero(~chosen | (value[graph.target] >= value[source] - _EQUAL))
    # Of equally good picks, the one nearest to an ending cannot stall.
    back = sparse.csr_matrix((good + 1.0, (graph.target[good], source[good])), (len(value),) * 2)
    far = dijkstra(back, indices=list(graph.endings), unweighted=True, min_only=True)
    good = good[chosen[good]]
    good = good[np.argsort(far[graph.target[good]], kind="stable")]
    picks = form.slots[kept][good[np.unique(source[good], return_index=True)[1]]]
    weights = np.bincount(np.append(picks, 0), minlength=len(allowed))
    return form.normalised(weights, allowed), value[graph.start] * spread + endless[0]
