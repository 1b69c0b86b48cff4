"""Fatigue, and when one division should rest, solved by working back from the last turn.

A turn under orders adds a point of fatigue and is then worth the division's vigour. A turn at rest
is worth nothing. The plan maximises the mean total. A commander's rating scales every turn alike,
so it does not change the plan.
"""

from typing import Any, NamedTuple

import numpy as np

from gamelab.chance import batched, checks
from gamelab.chance.checks import Array, Numbers
from gamelab.games.austerlitz.models.command import MAX_CHITS, chits_allowed

FRESH_TURNS = 6
MAX_TURNS = 40


def vigour(fatigue: Numbers, cost: Numbers, fresh_turns: Numbers = FRESH_TURNS) -> Array:
    """The percentage of its strength that a division keeps."""
    return np.clip(100 - cost * (np.asarray(fatigue) - fresh_turns), 0, 100)


class RestPlan(NamedTuple):
    """`withdraw` and `recall` are what each gains over leaving the chit be, by turn and fatigue."""

    withdraw: Array
    recall: Array
    best: Any
    never: Any


def rest_plan(
    table: Numbers = "French",
    turns: Numbers = 18,
    fatigue_cost: Numbers = 10,
    recovery: Numbers = 2,
    *,
    queue: Numbers = 1,
    fresh_turns: Numbers = FRESH_TURNS,
) -> RestPlan:
    """The exact best use of one division's chit, in turns at full strength.

    `withdraw[turns_left - 1, fatigue]` is the gain from taking the chit out of the pool at the
    start of a turn, and `recall` that from asking for it back. `best` and `never` are the totals
    for a fresh division under orders, with best play and with no rest. It is `queue`-th in line
    whenever chits are added. Arrays give leading axes.

    >>> plan = rest_plan("Allied")
    >>> round(plan.never, 1), bool(plan.withdraw[9, 8] > 0), bool(plan.withdraw[0, 8] > 0)
    (10.5, True, False)
    """
    turns = checks.whole("turns", turns, 1, MAX_TURNS)
    cost = checks.whole("fatigue_cost", fatigue_cost, 0, 100)
    recovery = checks.whole("recovery", recovery, 0, MAX_TURNS)
    queue = checks.whole("queue", queue, 1, MAX_CHITS)
    fresh = checks.whole("fresh_turns", fresh_turns, 0, MAX_TURNS)
    allowed = chits_allowed(table)
    shape = checks.batch_shape(
        table=allowed[..., 0],
        turns=turns,
        fatigue_cost=cost,
        recovery=recovery,
        queue=queue,
        fresh_turns=fresh,
    )
    gets_back = (allowed * (np.arange(MAX_CHITS + 1) >= queue[..., None])).sum(-1, keepdims=True)

    # Twice the battle's length, so that no fatigue reported can grow past the top.
    longest = int(turns.max())
    fatigue = np.arange(2 * longest + 1)
    tired = np.minimum(fatigue + 1, fatigue[-1])
    rested = np.broadcast_to(np.maximum(fatigue - recovery[..., None], 0), (*shape, len(fatigue)))
    worth = vigour(fatigue + 1, cost[..., None], fresh[..., None]) / 100

    in_pool = out = np.zeros(rested.shape)
    withdraw, recall, best = [], [], np.zeros(shape)
    for left in range(1, longest + 1):
        work, rest = worth + in_pool[..., tired], np.take_along_axis(out, rested, -1)
        withdraw.append(rest - work)
        recall.append(gets_back * (work - rest))
        in_pool, out = np.maximum(work, rest), rest + np.maximum(recall[-1], 0)
        best = np.where(turns == left, in_pool[..., 0], best)
    never = np.zeros(shape) + (worth * (fatigue < turns[..., None])).sum(-1)
    # Rounded, so that equally good options are told from better ones.
    gains = [np.stack(x, -2)[..., :longest].round(12) for x in (withdraw, recall)]
    return RestPlan(gains[0], gains[1], *(x if shape else float(x) for x in (best, never)))


@batched
def rest_gain(
    table: Numbers = "French",
    turns: Numbers = 18,
    fatigue_cost: Numbers = 10,
    recovery: Numbers = 2,
    queue: Numbers = 1,
) -> Numbers:
    """How much more a division does with best rest than with none, as a fraction.

    >>> round(rest_gain(turns=6), 9)
    0.0
    """
    plan = rest_plan(table, turns, fatigue_cost, recovery, queue=queue)
    return plan.best / plan.never - 1
