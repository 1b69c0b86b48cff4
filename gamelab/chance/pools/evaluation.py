"""From the parts of a pool to a `Dist`, one member of the batch at a time."""

import functools
import itertools
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from gamelab.chance import rerolls, tables
from gamelab.chance.checks import Array
from gamelab.chance.dist import Dist, carried, mixture
from gamelab.chance.pools import evaluators, parts, totals
from gamelab.chance.pools.fold import Evaluator
from gamelab.chance.pools.parts import Mix, Part, Score, Setting, read_sides
from gamelab.chance.pools.transitions import Budget, Hand, faces_of
from gamelab.chance.tables import Table

MAX_SETTINGS = 10_000
#: A sum whose whole cost is known before it starts may run this long; see `Budget`.
PLANNED_WORK = 1e10


def for_each(shape: tuple[int, ...], ask: Callable[[Setting], Dist]) -> Dist:
    if not shape:
        return ask(Setting((), (), Budget()))
    if math.prod(shape) > MAX_SETTINGS:
        raise ValueError(
            f"A batch of {math.prod(shape):,} sorted pools is past the limit of "
            f"{MAX_SETTINGS:,}. Split the batch."
        )
    # The largest setting is usually the last, and a refusal should come early.
    places = list(np.ndindex(shape))[::-1]
    rolls = [ask(Setting(shape, place, Budget())) for place in places][::-1]
    table = tables.stack([roll._table for roll in rolls], shape)
    return carried(Dist._of(table, np.reshape([roll.cut for roll in rolls], shape)), rolls)


def answer(sides: list[Part], evaluator: Evaluator, shape: tuple[int, ...]) -> Dist:
    """What the evaluator makes of one pool, or of several that it reads side by side."""
    read = sides[0].read if len(sides) == 1 else functools.partial(read_sides, sides)
    exact = is_exact(*sides)
    found = for_each(shape, lambda at: finished(read(evaluator, at), evaluator, exact))
    return carried(found, [roll for side in sides for roll in side.rolls()])


def finished(mix: Mix, evaluator: Evaluator, exact: bool) -> Dist:
    results = [evaluator.finish(state) for state in mix.chances]
    if any(isinstance(x, np.ndarray) or (isinstance(x, Dist) and x.shape) for x in results):
        raise TypeError("A function of the sorted roll must return one outcome or one roll.")
    return mixture(results, _weights(mix.chances, exact), mix.cut)


def _weights(chances: dict[Any, Any], exact: bool) -> Array:
    weights = tables.objects(chances.values())
    exact = exact and not any(isinstance(x, float) for x in weights)
    return tables.as_fractions(weights) if exact else weights.astype(float)


def is_exact(*sides: Part) -> bool:
    return all(tables.is_exact(die.chances) for part in sides for die in part.dice())


def total(part: Part, score: Score, shape: tuple[int, ...]) -> Dist:
    """The sum of the scores of the kept dice."""
    if isinstance(part, parts.Mixed):
        return functools.reduce(operator.add, (total(x, score, shape) for x in part.parts))
    unsorted = part.total(score)
    if unsorted is not None:
        return unsorted
    if (
        isinstance(part, parts.Exploded)
        and isinstance(part.inner, parts.Kept)
        and not shape
        and score(tables.distinct(part.faces())[0]).dtype.kind == "i"
    ):
        return _kept_then_exploded(part, score)
    return for_each(shape, lambda at: _sorted_total(part, score, at))


def _kept_then_exploded(part: parts.Exploded, score: Score) -> Dist:
    """Only the kept total and the number of dice that explode matter, not the whole roll."""
    if part.times == 0:
        return total(part.inner, score, ())
    die = part.dice()[0]
    later = Table(score(rerolls.lowered(die.outcomes, part.less)), die.chances)
    times = None if part.times is None else part.times - 1
    chain = Dist._of(*rerolls.compound(later, later, die.cut, part.again, times))
    added, hot = functools.cache(chain.__rmatmul__), set(die.outcomes[part.again].tolist())

    def marked(faces: Array) -> Array:
        marks = (int(face in hot) for face in faces.tolist())
        return tables.objects(zip(score(faces).tolist(), marks, strict=True))

    return total(part.inner, marked, ()).map(lambda kept: added(kept[1]) + kept[0])


def _sorted_total(part: Part, score: Score, at: Setting) -> Dist:
    exact = is_exact(part)
    planned = None if isinstance(part, parts.Cancelled) else _planned_total(part, score, at, exact)
    if planned is not None:
        return planned
    faces = tables.distinct(part.faces())[0]
    scores = at.pick(score(faces), 1)
    effort = 4_000 if scores.dtype == object else 1_000
    evaluator = evaluators.total(dict(zip(faces.tolist(), scores.tolist(), strict=True)), effort)
    return finished(part.read(evaluator, at), evaluator, exact)


def _planned_total(part: Part, score: Score, at: Setting, exact: bool) -> Dist | None:
    (hands, cut), budget = part.hands(at), Budget(PLANNED_WORK)
    at.budget.spend(sum(60_000 * len(hand.dice) for hand in hands))
    tiers = [hand.tiers() for hand in hands]
    jobs: dict[Hand, Callable[[], Table]] = {}
    for tier in dict.fromkeys(itertools.chain(*tiers)):
        faces, (rows,) = faces_of([tier])
        at.budget.spend(200 * len(faces))
        scores = at.pick(score(faces), 1)
        if scores.dtype.kind == "i" and (len(faces) == 1 or len(tier.ranks) == tier.size):
            jobs[tier] = functools.partial(totals.unsorted, tier, rows, scores)
        elif job := totals.plan(tier, rows, scores):
            budget.spend(job.work)
            jobs[tier] = functools.partial(totals.add_up, job)
        else:
            return None
    if not jobs:
        return None
    added = {tier: job() for tier, job in jobs.items()}
    nothing = Table(np.zeros(1, np.int64), np.ones(1, object))
    sums = [totals.joined([added[tier] for tier in each] or [nothing]) for each in tiers]
    weights = _weights(hands, exact)
    if len(sums) == 1:
        weights, chances = tables.alike(weights, sums[0].chances)
        return Dist._of(Table(sums[0].outcomes, chances * weights), cut)
    return Dist._of(tables.mix(sums, weights), cut)
