"""Modifiers that compare dice with each other, such as keeping the highest."""

import operator
from collections.abc import Callable, Sequence
from functools import cache, reduce
from typing import Any, NamedTuple

import numpy as np

from gamelab.chance.dist import Dist
from gamelab.chance.notation.each_die import Steps, Supply, hit, only, sure, worth
from gamelab.chance.notation.errors import NotationError
from gamelab.chance.notation.nodes import CLAMPS, ENDLESS, KEEPS, ROLLS, SCORES, SPAWNS, Step
from gamelab.chance.pools import pool

Roll = tuple[Any, ...]
Finish = Callable[[Any], Dist]

SLICES = {
    ("keep", "h"): "highest",
    ("keep", "l"): "lowest",
    ("drop", "h"): "drop_highest",
    ("drop", "l"): "drop_lowest",
}


class Stages(NamedTuple):
    """A term's steps, by the way in which each is computed."""

    #: Steps before the first that compares dice. They decide what dice are in the pool.
    before: Steps
    #: Keeps and drops of the highest or lowest, which `Pool` does without listing rolls.
    slices: Steps
    #: Further steps up to the last that compares dice, applied to every sorted roll in turn.
    listed: Steps
    #: Steps that treat each remaining die alone.
    after: Steps

    @property
    def lists_rolls(self) -> bool:
        return bool(self.listed) or any(step.kind in ROLLS for step in self.after)


def stages(steps: Steps) -> Stages:
    ranked = [i for i, step in enumerate(steps) if step.ranked]
    if not ranked:
        return Stages((), (), (), steps)
    early, after = steps[: ranked[-1] + 1], steps[ranked[-1] + 1 :]
    # A count changes no face, so it can be applied last, unless new dice are rolled after it.
    scores = [step for step in early if step.kind in SCORES]
    if scores and any(step.kind in ROLLS for step in early[early.index(scores[0]) :]):
        raise _beyond("a count, min or max, then an explosion or reroll, then a keep")
    early = [step for step in early if step.kind not in SCORES]
    start = stop = next(i for i, step in enumerate(early) if step.ranked)
    while stop < len(early) and (early[stop].slices or early[stop].kind in CLAMPS):
        stop += 1
    # A clamp leaves the dice in order, so it can go before the slices.
    clamps = [step for step in early[start:stop] if step.kind in CLAMPS]
    slices = [step for step in early[start:stop] if step.slices]
    before, listed = [*early[:start], *clamps], early[stop:]
    if any(s.kind in ENDLESS and (s.ranked or s.kind != "reroll") for s in listed):
        raise _beyond("an open-ended explosion or reroll between keeps, or of dice picked by rank")
    spawns = [i for i, step in enumerate(before) if step.kind in SPAWNS]
    if spawns and any(step.kind in (*SPAWNS, *KEEPS) for step in before[spawns[0] + 1 :]):
        raise _beyond("an explosion, then another or a keep by face, then a keep by rank")
    return Stages(before, slices, listed, [*scores, *after])


def _beyond(what: str) -> NotationError:
    return NotationError(f"exact odds are out of reach for {what}. Write it as a rule instead.")


def with_pool(supply: Supply, count: Any, shown: Dist, steps: Steps, finish: Finish) -> Dist:
    """Apply the steps to `count` dice that each show `shown`, and pass the pool to `finish`."""
    if not steps:
        return finish(pool(count, shown))
    step, rest = steps[0], steps[1:]
    picks = step.picks(shown.outcomes)
    if step.kind in KEEPS:
        keep = step.kind == "keep"
        if not np.any(picks == keep):
            return finish(pool(0, shown))
        stay = hit(shown, step) if keep else 1 - hit(shown, step)
        return with_pool(supply, count @ stay, only(shown, step, keep), rest, finish)
    if step.kind not in SPAWNS:
        return with_pool(supply, count, supply.change(shown, step), rest, finish)
    if not picks.any():
        return with_pool(supply, count, shown, rest, finish)
    if shown is supply.fresh and not rest and step.kind != "penetrate":
        times = 1 if step.kind == "explode_once" else None
        return finish(pool(count, shown).explode(shown.outcomes[picks].tolist(), times=times))
    if isinstance(count, Dist):
        return count.map(lambda n: with_pool(supply, n, shown, steps, finish))

    def exploded(hits: int) -> Dist:
        parts: list[tuple[Any, Dist]] = []
        if hits < count:
            parts.append((count - hits, only(shown, step, False)))
        if hits:
            parts.append((hits, only(shown, step, True)))
            if step.kind == "explode_once" or not step.picks(supply.fresh.outcomes).any():
                parts.append((hits, supply.fresh - int(step.kind == "penetrate")))
            else:
                again, last = supply.extra_dice(step)
                parts += [(hits @ supply.streak(step), again), (hits, last)]
        pools = [pool(n, reduce(supply.change, rest, faces)) for n, faces in parts]
        return finish(reduce(operator.add, pools) if pools else pool(0, shown))

    return (count @ hit(shown, step)).map(exploded)


def total(dice: Any, plan: Stages, supply: Supply) -> Dist:
    """The total of a pool that has been through `plan.before`."""
    for step in plan.slices:
        dice = getattr(dice, SLICES[step.kind, step.targets[0].sign])(step.number)
    if not plan.lists_rolls:
        if not plan.after:
            return dice.sum()
        if all(step.kind in SCORES for step in plan.after):
            return dice.sum(score=lambda face: worth(face, plan.after))

    @cache
    def alone(face: Any) -> Dist:
        return supply.total(sure(face, supply.fresh), plan.after)

    if not plan.lists_rolls:
        return dice.sum(score=lambda face: alone(face).outcomes.item())
    rolls = dice.map(tuple)
    for step in plan.listed:
        rolls = rolls.map(lambda roll, step=step: _apply(step, roll, supply))
    return _add_up(rolls, alone, sure(0, supply.fresh))


def _add_up(rolls: Dist, alone: Callable[[Any], Dist], zero: Dist) -> Dist:
    """The total of sorted rolls, where `alone(face)` is what a die showing that face adds.

    Each die adds its least value plus a random rest. Many rolls have the same rests, so those are
    summed once.
    """
    shapes: dict[Dist, int] = {}

    @cache
    def parts(face: Any) -> tuple[Any, int]:
        least = alone(face).outcomes.tolist()[0]
        return least, shapes.setdefault(alone(face) - least, len(shapes))

    def key(roll: Roll) -> tuple[Any, Roll]:
        return sum(parts(face)[0] for face in roll), tuple(sorted(parts(f)[1] for f in roll))

    @cache
    def uncertain(kinds: Roll) -> Dist:
        return uncertain(kinds[:-1]) + list(shapes)[kinds[-1]] if kinds else zero

    return rolls.map(key).map(lambda pair: uncertain(pair[1]) + pair[0])


def _apply(step: Step, roll: Roll, supply: Supply) -> Roll | Dist:
    """A sorted roll after one step."""
    if step.kind in CLAMPS:
        return tuple((max if step.kind == "min" else min)(face, step.number) for face in roll)
    places = _places(step, roll)
    if step.kind == "keep":
        return tuple(roll[i] for i in sorted(places))
    others = tuple(face for i, face in enumerate(roll) if i not in places)
    if step.kind == "drop":
        return others
    if not places:
        return roll
    stay = roll if step.kind in SPAWNS else others
    new = pool(1 if step.kind == "add_one" else len(places), supply.replacement(step))
    return new.map(lambda faces: tuple(sorted((*stay, *faces))))


def _places(step: Step, roll: Sequence[Any]) -> set[int]:
    """The positions of the dice that the step picks in a sorted roll."""
    places = {i for i, face in enumerate(roll) if step.picks(face)}
    for sign, number in step.targets:
        # Among equal dice, Avrae's highest and lowest both start from the same one.
        if sign == "l":
            places.update(range(len(roll))[:number])
        elif sign == "h":
            places.update(sorted(range(len(roll)), key=lambda i: -roll[i])[:number])
    return places
