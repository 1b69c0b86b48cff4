"""Blind choices with nothing else hidden: a matrix game at each state.

A node's value is that of the matrix game whose cells are the values of what follows (Shapley,
"Stochastic games", 1953). Nodes are solved from the endings backwards, and a loop is swept until
no value moves by `CONVERGED`, or `_MAX_SWEEPS` times. Endless play is a tie, and then the values
alone may not stop a winning seat from stalling (Everett, "Recursive games", 1957), so later
candidates make loops cost a little. Where seats are not opposed, each matrix is given to CFR.

Two opposed seats' matrices are solved by the simplex method, compiled here because a call to
HiGHS takes milliseconds and a game has thousands. The caller measures each candidate.
"""

from collections.abc import Iterator

import numpy as np

from gamelab._jit import compiled
from gamelab._progress import Progress
from gamelab.chance.checks import Array
from gamelab.engine.equilibria import cfr
from gamelab.engine.exact.extensive_form import MarkovGame
from gamelab.engine.exact.kernels import components

CONVERGED = 1e-14
#: In a matrix scaled from 0 to 1, smaller differences are rounding error.
_EQUAL, _SMALLEST_PIVOT = 1e-12, 1e-9
_MAX_SWEEPS, _MAX_WORK = 100_000, 3e8
#: What going round a loop costs, as a part of the value; and the iterations of CFR on a matrix.
_DISCOUNTS, _ITERATIONS = (0.0, 1e-10, 1e-6, 1e-3), (100, 1000, 10_000, 100_000)
_UNOPPOSED_SWEEPS, _NODES_AT_ONCE = 100, 50_000


def candidates(
    form: MarkovGame, allowed: Array, cap: float | None
) -> Iterator[tuple[Array, float]]:
    """Strategies, each with more care taken than the last, and a measure of the work.

    With a `cap`, no cell of a matrix counts for more than that, either way.
    """
    graph, opposed = form.graph, form.utility.opposed
    part, order, bounds = components(graph.first, graph.target, graph.chance)
    loops = np.unique(part[graph.target[graph.by_edge(part) == part[graph.target]]])
    # The nodes in the order of solving: each loop by itself, and the rest in long runs.
    runs = np.arange(0, len(order), _NODES_AT_ONCE)
    runs = bounds[np.searchsorted(bounds, runs)]
    cuts = np.unique(np.r_[runs, bounds[loops], bounds[loops + 1], len(order)])
    looped = np.isin(cuts, bounds[loops])
    for attempt in range(len(_DISCOUNTS) if len(loops) or not opposed else 1):
        payoffs, endless = graph.payoffs(form.utility)
        # Unless seats are opposed, endless play may itself be worth the extreme.
        value = (payoffs + endless * bool(cap and not opposed)) / (cap or form.utility.spread)
        strategy = np.ones(len(allowed))
        arrays = graph.first, graph.target, graph.chance, form.slots, allowed, value, strategy
        with Progress("Solving", "positions", len(order)) as bar:
            for low, high, loop in zip(cuts, cuts[1:], looped, strict=False):
                nodes, keep = order[low:high], 1 - _DISCOUNTS[attempt] * loop
                if opposed:
                    sweeps = np.clip(_MAX_WORK / len(nodes), 1000, _MAX_SWEEPS) if loop else 1
                    _sweep(*arrays, nodes, keep, True, int(sweeps))
                    bar.update(len(nodes))
                    continue
                for _ in range(_UNOPPOSED_SWEEPS if loop else 1):
                    before, at = value[nodes], 0
                    while (at := at + _sweep(*arrays, nodes[at:], 1.0, False, 1)) < len(nodes):
                        _by_regret(form, nodes[at], allowed, value, strategy, _ITERATIONS[attempt])
                        at += 1
                    if abs(value[nodes] - before).max() <= CONVERGED:
                        break
                bar.update(len(nodes))
        # The work given is that of the next attempt, which the caller may decline.
        yield strategy, 0 if opposed else 10 * _ITERATIONS[attempt] * form.slots.size


def _by_regret(
    form: MarkovGame, node: int, allowed: Array, value: Array, strategy: Array, iterations: int
) -> None:
    """Solve one node's matrix as a tree of its own, and keep the least exploitable mix."""
    edges = slice(*form.graph.first[node : node + 2])
    low, high = np.searchsorted(form.nodes, [node, node + 1])
    slots = np.r_[0, form.first[low] : form.first[high]]
    first, seats = form.first[low : high + 1] - form.first[low] + 1, form.seats[low:high]
    picks = np.searchsorted(slots, form.slots[edges]).astype(np.int32)
    cells = value[form.graph.target[edges]]
    game = cfr.Sequences(seats, first, 0 * seats, picks, cells.clip(-1, 1))
    least, may = np.inf, allowed[slots]
    for weights, _ in cfr.candidates(game, may, False, iterations):
        mix = weights / np.append(
            weights[0], np.add.reduceat(weights, first[:-1]).repeat(np.diff(first))
        )
        worth = mix[picks].prod(axis=1) @ game.payoffs
        replies = [cfr.leaf_values(game, mix, seat) for seat in seats]
        for seat, reply in zip(seats, replies, strict=True):
            cfr.best_reply(game, may, seat, reply)
        gain = max(reply[0] - worth[seat] for seat, reply in zip(seats, replies, strict=True))
        if gain < least:
            least, value[node], strategy[slots] = gain, mix[picks].prod(axis=1) @ cells, mix
        if least <= CONVERGED:
            break


@compiled
def _sweep(
    first: Array,
    target: Array,
    chance: Array,
    slots: Array,
    allowed: Array,
    value: Array,
    strategy: Array,
    nodes: Array,
    keep: float,
    opposed: bool,
    sweeps: int,
) -> int:
    """Solve the nodes in order. Returns how many it did before a matrix that it cannot solve."""
    players = value.shape[1]
    new = np.zeros(players)
    for _ in range(sweeps):
        moved = 0.0
        for at in range(len(nodes)):
            low, high = first[nodes[at]], first[nodes[at] + 1]
            if low == high:
                continue
            deciders = seat = 0
            for each in range(players):
                if slots[low, each]:
                    deciders, seat = deciders + 1, each
            if deciders > 1 and not opposed:
                return at
            if deciders:
                _decide(target, slots, allowed, value, strategy, low, high, seat, deciders > 1)
            for each in range(players):
                new[each] = 0.0
            for e in range(low, high):
                weight = chance[e] * keep
                for each in range(players):
                    weight *= strategy[slots[e, each]]
                for each in range(players):
                    new[each] += weight * value[target[e], each]
            for each in range(players):
                moved = max(moved, abs(new[each] - value[nodes[at], each]))
                value[nodes[at], each] = new[each]
        if moved <= CONVERGED:
            break
    return len(nodes)


@compiled
def _decide(
    target: Array,
    slots: Array,
    allowed: Array,
    value: Array,
    strategy: Array,
    low: int,
    high: int,
    seat: int,
    blind: bool,
) -> None:
    """Set the strategy at the node with these edges. A lone decider has a one-column matrix."""
    top, left = slots[low, seat], slots[low, 1 - seat] if blind else 0
    rows = slots[high - 1, seat] - top + 1
    columns = slots[high - 1, 1 - seat] - left + 1 if blind else 1
    # Each slot's place among those that are allowed.
    row, column = np.zeros(rows + 1, np.int64), np.zeros(columns + 1, np.int64)
    for i in range(rows):
        row[i + 1] = row[i] + allowed[top + i]
    for j in range(columns):
        column[j + 1] = column[j] + allowed[left + j]
    matrix = np.zeros((row[rows], column[columns]))
    for e in range(low, high):
        i, j = slots[e, seat] - top, slots[e, 1 - seat] - left if blind else 0
        if allowed[top + i] and allowed[left + j]:
            matrix[row[i], column[j]] = min(max(value[target[e], seat], -1.0), 1.0)
    x, y = solve_matrix(matrix)
    for i in range(rows):
        strategy[top + i] = x[row[i]] if allowed[top + i] else 0.0
    for j in range(columns):
        strategy[left + j] = y[column[j]] if allowed[left + j] else 0.0


@compiled
def solve_matrix(a: Array) -> tuple[Array, Array]:
    """Optimal mixes of rows and columns, for entries from -1 to 1 that the rows want high."""
    m, n = a.shape
    x, y = np.zeros(m), np.zeros(n)
    floor, ceiling, least, most = -2.0, 2.0, 2.0, -2.0
    for i in range(m):
        x[i] = 2.0
        for j in range(n):
            x[i], y[j] = min(x[i], a[i, j]), max(y[j], a[i, j]) if i else a[i, j]
        floor, least = max(floor, x[i]), min(least, x[i])
    for j in range(n):
        ceiling, most = min(ceiling, y[j]), max(most, y[j])
    if ceiling - floor <= _EQUAL:  # a saddle point: all the safe rows and columns are used evenly
        for i in range(m):
            x[i] = 1.0 if x[i] >= floor - _EQUAL else 0.0
        for j in range(n):
            y[j] = 1.0 if y[j] <= ceiling + _EQUAL else 0.0
    else:
        _simplex(a, least, most - least, x, y)
    for mix in (x, y):
        total = 0.0
        for weight in mix:
            total += weight
        for i in range(len(mix)):
            mix[i] /= total
    return x, y


@compiled
def _simplex(a: Array, least: float, spread: float, x: Array, y: Array) -> None:
    """Maximise sum(y) with Ay <= 1, for A scaled to lie from 1 to 2. The dual solution is x."""
    m, n = a.shape
    table, basis = np.zeros((m + 1, n + m + 1)), np.zeros(m, np.int64)
    for i in range(m):
        for j in range(n):
            table[i, j], table[m, j] = 1 + (a[i, j] - least) / spread, -1.0
        table[i, n + i], table[i, n + m], basis[i] = 1.0, 1.0, n + i
    for step in range(100 * (m + n)):
        entering, leaving, steepest, ratio = -1, -1, -_EQUAL, np.inf
        for j in range(n + m):
            # The steepest column is quickest, but only the first is sure not to cycle (Bland).
            if table[m, j] < steepest and (entering < 0 or step < 10 * (m + n)):
                entering, steepest = j, table[m, j]
        for i in range(m if entering >= 0 else 0):
            if table[i, entering] > _SMALLEST_PIVOT:
                room = table[i, n + m] / table[i, entering]
                if room < ratio - _EQUAL or (room <= ratio + _EQUAL and basis[i] < basis[leaving]):
                    leaving, ratio = i, room
        if leaving < 0:
            break
        pivot, basis[leaving] = table[leaving, entering], entering
        for j in range(n + m + 1):
            table[leaving, j] /= pivot
        for i in range(m + 1):
            factor = table[i, entering]
            for j in range(n + m + 1 if i != leaving else 0):
                table[i, j] -= factor * table[leaving, j]
    for j in range(n):
        y[j] = 0.0
    for i in range(m):
        x[i] = table[m, n + i] if table[m, n + i] > _EQUAL else 0.0
        if basis[i] < n and table[i, n + m] > _EQUAL:
            y[basis[i]] = table[i, n + m]
