"""When one division should rest: a Markov decision process, solved by backward induction.

A turn under orders adds a point of fatigue f and is then worth the division's vigour v; a turn at
rest sheds r points and is worth nothing. With n turns left, and a chance g of getting a chit back,

    work = v(f + 1) + in_pool[n - 1, f + 1]     in_pool[n, f] = max(work, rest)
    rest = out[n - 1, max(f - r, 0)]            out[n, f] = rest + g max(work - rest, 0)

Both are 0 at n = 0. One pass a turn gives the best mean total exactly (Puterman, Markov Decision
Processes, 1994, chapter 4). A commander's rating scales every turn alike, so the plan ignores it.
"""

from typing import Any, NamedTuple

import numpy as np

from gamelab.chance import Array, Numbers, batched, checks

from ..rules.combat import FRESH_TURNS, MAX_TURNS, vigour
from .command import MAX_CHITS, TABLES, chits_allowed

#: Gains are rounded to this many places, so that equally good options differ by exactly 0.
DECIMALS = 12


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
    for a fresh division under orders, with best play and with no rest. Arrays give leading axes.

    Args:
        table: "French" or "Allied", or "older" for a pool that changes freely.
        fatigue_cost: The percentage of strength lost for each point of fatigue over `fresh_turns`.
        recovery: The fatigue shed in a turn at rest.
        queue: The division's place in line whenever chits are added.

    >>> plan = rest_plan("Allied")
    >>> round(plan.never, 1), bool(plan.withdraw[9, 8] > 0), bool(plan.withdraw[0, 8] > 0)
    (10.5, True, False)
    """
    _, turns, cost, recovery, queue, fresh = given = checks.together(
        table=(checks.words, table, TABLES),
        turns=(checks.whole, turns, 1, MAX_TURNS),
        fatigue_cost=(checks.whole, fatigue_cost, 0, 100),
        recovery=(checks.whole, recovery, 0, MAX_TURNS),
        queue=(checks.whole, queue, 1, MAX_CHITS),
        fresh_turns=(checks.whole, fresh_turns, 0, MAX_TURNS),
    )
    shape, allowed = np.broadcast(*given).shape, chits_allowed(table)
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
    gains = [np.stack(x, -2)[..., :longest].round(DECIMALS) for x in (withdraw, recall)]
    return RestPlan(gains[0], gains[1], checks.plain(best), checks.plain(never))


@batched
def rest_gain(
    table: Numbers = "French",
    turns: Numbers = 18,
    fatigue_cost: Numbers = 10,
    recovery: Numbers = 2,
    queue: Numbers = 1,
) -> Numbers:
    """How much more a division does under its `rest_plan` than with no rest, as a fraction.

    `table`, `turns`, `fatigue_cost`, `recovery` and `queue` are as in `rest_plan`.

    >>> round(rest_gain(turns=6), 9)
    0.0
    """
    plan = rest_plan(table, turns, fatigue_cost, recovery, queue=queue)
    return plan.best / plan.never - 1
