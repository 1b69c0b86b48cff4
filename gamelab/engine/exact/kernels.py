"""The compiled loops over a graph's arrays.

The two solvers take one strongly connected component at a time. They hand back control after a
fixed amount of work, so that Ctrl-C is heard, and at any component that will not settle.
"""

import numpy as np

from gamelab._jit import compiled
from gamelab.chance.checks import Array

_WORK = 200_000_000
_SWEEPS = 1000
#: Values have settled when a sweep moves none by more than this.
CONVERGED = 1e-15
#: A component is empty when no more than this part of the chance that entered it is left.
DRAINED = 1e-17
#: An option keeps a value if it is this near: leniently for the losing side, strictly otherwise.
_LENIENT, _STRICT = 1e-11, 1e-14


@compiled
def components(first: Array, target: Array, chance: Array) -> tuple[Array, Array, Array]:
    """Tarjan's algorithm on edges with a chance. Later components lead only to earlier ones.

    Returns each node's component, the nodes in order of component, and where each one starts.
    Within a component a node comes after most of those it leads to, which suits both solvers.
    """
    size = len(first) - 1
    met, low = np.full(size, -1, np.int32), np.empty(size, np.int32)
    part, order = np.full(size, -1, np.int32), np.empty(size, np.int32)
    path, waiting = np.empty(size, np.int32), np.empty(size, np.int32)
    bounds, edge = np.zeros(size + 1, np.int64), first[:-1].copy()
    count = parts = waits = 0
    for root in range(size):
        depth = 0 if met[root] < 0 else -1
        path[0] = root
        while depth >= 0:
            node = path[depth]
            if met[node] < 0:
                met[node] = low[node] = count
                count += 1
            if edge[node] < first[node + 1]:
                after = target[edge[node]]
                if chance[edge[node]] > 0 and met[after] < 0:
                    depth += 1
                    path[depth] = after
                    continue
                if chance[edge[node]] > 0 and part[after] < 0:
                    low[node] = min(low[node], low[after])
                edge[node] += 1
                continue
            depth -= 1
            waiting[waits] = node
            waits += 1
            if low[node] == met[node]:
                end = waits
                while waits > 0 and met[waiting[waits - 1]] >= met[node]:
                    waits -= 1
                    part[waiting[waits]] = parts
                for i in range(waits, end):
                    order[bounds[parts] + i - waits] = waiting[i]
                bounds[parts + 1] = bounds[parts] + end - waits
                parts += 1
    return part, order, bounds[: parts + 1]


@compiled
def back_up(
    first: Array,
    target: Array,
    chance: Array,
    side: Array,
    order: Array,
    bounds: Array,
    value: Array,
    begin: int,
) -> tuple[int, bool]:
    """Value iteration from component `begin`. Returns where it stopped, and whether it is stuck.

    Side 1 maximises, -1 minimises and 0 is chance; endless play is worth 0. A component is done
    when its values have settled and the side that is losing cannot keep play inside it. The
    second test rules out the false fixed points that stalling brings.
    """
    work, stay = 0, np.zeros(len(value))
    for part in range(begin, len(bounds) - 1):
        if work > _WORK:
            return part, False
        nodes = order[bounds[part] : bounds[part + 1]]
        moved, looped = 0.0, len(nodes) > 1
        for _ in range(_SWEEPS):
            moved = 0.0
            for node in nodes:
                if first[node] == first[node + 1]:
                    continue
                # A node's edge to itself is taken as often as it comes up, in one go.
                total, leaving, best = 0.0, 0.0, -np.inf
                for e in range(first[node], first[node + 1]):
                    worth = value[target[e]] if target[e] != node else 0.0
                    total += chance[e] * worth
                    leaving += chance[e] if target[e] != node else 0.0
                    best = max(best, side[node] * worth)
                new = side[node] * best if side[node] else total / leaving if leaving else 0.0
                moved = max(moved, abs(new - value[node]))
                value[node] = new
                work += first[node + 1] - first[node]
            if not looped or moved <= CONVERGED:
                break
        if looped and (
            moved > CONVERGED or _lingers(first, target, chance, side, nodes, value, stay)
        ):
            return part, True
    return len(bounds) - 1, False


@compiled
def _lingers(
    first: Array, target: Array, chance: Array, side: Array, nodes: Array, value: Array, stay: Array
) -> bool:
    """Whether the losing side, with best moves, can stay for long where the value is not 0."""
    for node in nodes:
        stay[node] = value[node] != 0
    longest = 1.0
    for _ in range(_SWEEPS):
        longest = 0.0
        for node in nodes:
            if value[node] == 0:
                continue
            losing = side[node] * value[node] < 0
            new = 0.0 if losing or side[node] == 0 else 1.0
            for e in range(first[node], first[node + 1]):
                if side[node] == 0:
                    new += chance[e] * stay[target[e]]
                elif losing and abs(value[target[e]] - value[node]) <= _LENIENT:
                    new = max(new, stay[target[e]])
                elif not losing and abs(value[target[e]] - value[node]) <= _STRICT:
                    new = min(new, stay[target[e]])
            stay[node] = new
            longest = max(longest, new)
        if longest < 0.5:
            break
    for node in nodes:
        stay[node] = 0.0
    return longest >= 0.5


@compiled
def push_forward(
    first: Array,
    target: Array,
    chance: Array,
    part_of: Array,
    order: Array,
    bounds: Array,
    waiting: Array,
    visits: Array,
    closed: Array,
    begin: int,
) -> tuple[int, bool]:
    """Move the chance in `waiting` along the edges, from component `begin` down, adding up visits.

    What enters a component with no way out stays in `waiting`, and its nodes are marked closed.
    """
    work = 0
    for part in range(begin, -1, -1):
        if work > _WORK:
            return part, False
        nodes = order[bounds[part] : bounds[part + 1]][::-1]
        entered, way_out = 0.0, False
        for node in nodes:
            entered += waiting[node]
            for e in range(first[node], first[node + 1]):
                way_out = way_out or (chance[e] > 0 and part_of[target[e]] != part)
        if not way_out:
            for node in nodes:
                closed[node] = True
            continue
        left = entered
        for _ in range(_SWEEPS):
            if left <= DRAINED * entered:
                break
            for node in nodes:
                leaving = 0.0
                for e in range(first[node], first[node + 1]):
                    leaving += chance[e] if target[e] != node else 0.0
                amount = waiting[node] / leaving
                visits[node] += amount
                for e in range(first[node], first[node + 1]):
                    waiting[target[e]] += amount * chance[e]
                waiting[node] = 0.0
                work += first[node + 1] - first[node]
            left = 0.0
            for node in nodes:
                left += waiting[node]
        if left > DRAINED * entered:
            return part, True
    return -1, False


@compiled
def take_steps(
    first: Array, slot: Array, chance: Array, roots: Array, status: Array, now: Array, steps: int
) -> tuple[Array, float]:
    """Play `steps` more steps from the chances in `now`, which is updated.

    `now` has a slot for each node, then one for each root, where the next step's chance gathers;
    `slot` is each edge's. A root's `status` is 1 at an ending, -1 where play can no longer end, and
    0 elsewhere. Returns the chance of ending at each step, and the chance that play goes on.
    """
    ended, size, live = np.zeros(steps), len(first) - 1, 0.0
    for step in range(steps):
        # Within a step, a node is numbered above its children.
        for node in range(size - 1, -1, -1):
            amount, now[node] = now[node], 0.0
            if amount > 1e-290:
                # Unsigned indices spare numba its test for negative ones.
                for e in range(np.uint64(first[node]), np.uint64(first[node + 1])):
                    now[slot[e]] += amount * chance[e]
        live = 0.0
        for root in range(len(roots)):
            amount, now[size + root] = now[size + root], 0.0
            if status[root] == 0:
                now[roots[root]] = amount
                live += amount
            elif status[root] == 1:
                ended[step] += amount
    return ended, live
