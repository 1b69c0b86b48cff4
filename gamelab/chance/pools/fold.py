"""Any question that can be answered by reading off, face by face, how many dice show it.

This is dynamic programming on (place, state), after Liu, "Icepool: Efficient Computation of Dice
Pool Probabilities", AIIDE 2022. At each face, every pair passes its chance along each move of
`transitions` to (target, step(state, face, count)), and equal pairs merge. It stops when every kept
die is placed. There is no tolerance: work past the `Budget` is refused, never pruned.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from gamelab.chance import tables
from gamelab.chance.checks import Array
from gamelab.chance.pools import transitions
from gamelab.chance.pools.transitions import Budget, Hand, Moves


class Evaluator(NamedTuple):
    """`step(state, face, *counts)` sees the faces from the highest down, a count for each hand.

    Reading stops after the last kept die. `effort` is the work of one step.
    """

    start: Any
    step: Callable[..., Any]
    finish: Callable[[Any], Any] = lambda state: state
    effort: int = 900


def fold(hands: Sequence[Hand], evaluator: Evaluator, budget: Budget) -> dict[Any, Any]:
    """The chance of each state that the evaluator can end in."""
    if not any(hand.stop for hand in hands):
        return {evaluator.start: 1}
    faces, rows = transitions.faces_of(hands)
    budget.spend(80_000 * len(faces))
    dtype = next(row.dtype for each in rows for row in each)
    source, target, weights, counts, under = _joint_moves(hands, rows, len(faces), dtype, budget)
    done = int(source[-1])
    kind_shape = tuple(counts.max(axis=1) + 1)
    kind_of = np.ravel_multi_index(tuple(counts), kind_shape)
    kinds = list(np.ndindex(kind_shape))
    each = 150 + under.bit_length() // 2 if tables.is_exact(weights) else 70

    states = [evaluator.start]
    ended: dict[Any, Any] = {}
    place, state, weight = np.zeros(1, np.intp), np.zeros(1, np.intp), np.ones(1, dtype)
    for face, row in zip(faces.tolist()[::-1], weights, strict=True):
        usable = np.flatnonzero(row)
        firsts = np.searchsorted(source[usable], np.arange(done + 1))
        fan = firsts[place + 1] - firsts[place]
        budget.spend(int(fan.sum()) * each)
        entry = np.repeat(np.arange(len(place)), fan)
        move = usable[np.arange(len(entry)) + (firsts[place] - np.cumsum(fan) + fan)[entry]]
        asked, answer = tables.distinct_whole(state[entry] * len(kinds) + kind_of[move])
        budget.spend(len(asked) * evaluator.effort)
        number: dict[Any, int] = {}
        olds, seen = (part.tolist() for part in np.divmod(asked, len(kinds)))
        reached = [
            number.setdefault(evaluator.step(states[old], face, *kinds[kind]), len(number))
            for old, kind in zip(olds, seen, strict=True)
        ]
        states = list(number)
        cells, cell = tables.distinct_whole(target[move] * len(states) + np.array(reached)[answer])
        moved, weight = weight[entry] * row[move], np.zeros(len(cells), dtype)
        np.add.at(weight, cell, moved)
        place, state = np.divmod(cells, len(states))
        live = int(np.searchsorted(place, done))
        finished = transitions.as_chances(weight[live:], under).tolist()
        budget.spend(len(finished) * (30 * each if tables.is_exact(weight) else 300))
        for index, chance in zip(state[live:].tolist(), finished, strict=True):
            ended[states[index]] = ended.get(states[index], 0) + chance
        place, state, weight = place[:live], state[:live], weight[:live]
        if not live:
            break
    return ended


def _joint_moves(
    hands: Sequence[Hand], rows: list[list[Array]], faces: int, dtype: np.dtype, budget: Budget
) -> Moves:
    """The moves of all hands at once, in order of source. `kept` is by hand and move."""
    budget.spend(sum(transitions.measure(hand, faces)[1] for hand in hands))
    sides = [
        transitions.moves_of(hand, [row[::-1] for row in each], faces, dtype)
        for hand, each in zip(hands, rows, strict=True)
    ]
    sizes = [len(side.source) for side in sides]
    if faces * math.prod(sizes) > transitions.MAX_MOVES:
        raise transitions.too_large()
    budget.spend(math.prod(sizes) * (100 + faces * (300 if dtype.hasobject else 10)))
    picks = list(zip(sides, np.indices(sizes).reshape(len(sides), -1), strict=True))
    shape = [len(side.kept) for side in sides]
    source = np.ravel_multi_index([side.source[pick] for side, pick in picks], shape)
    target = np.ravel_multi_index([side.target[pick] for side, pick in picks], shape)
    counts = np.array([(s.kept[s.target] - s.kept[s.source])[pick] for s, pick in picks])
    weights: Any = math.prod(side.weights[:, pick] for side, pick in picks)
    order, under = np.argsort(source, kind="stable"), math.prod(side.under for side in sides)
    return Moves(source[order], target[order], weights[:, order], counts[:, order], under)
