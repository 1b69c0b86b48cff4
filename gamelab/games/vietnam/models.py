"""Exact odds for one fight, and the legal plans of reform."""

from itertools import permutations

import numpy as np

from gamelab.chance import Dist, Numbers, batched, binomial, checks

REFORMS = ("Phoenix", "No Bombing", "ARVN Reform", "Market Reform", "Low Tech")
PHOENIX, NO_BOMBING, ARVN_REFORM, MARKET_REFORM, LOW_TECH = REFORMS
MAX_DICE = 2000


@batched
def arvn_strength(morale: Numbers = 2) -> Dist:
    """The multiplier on an ARVN unit's strength: 1 on a d6 at or under its morale, else a half.

    The half is assumed. Morale runs from 1 to 4; 6 stands for the marines and paratroops.

    >>> round(arvn_strength(3).mean(), 4)
    0.75
    """
    steady = binomial(1, checks.whole("morale", morale, 1, 6) / 6)
    return steady.map(lambda passed: 1.0 if passed else 0.5)


@batched
def hits(dice: Numbers = 6, hit_faces: Numbers = 1) -> Dist:
    """Points removed by d6s that each hit on `hit_faces` faces. Half a die has half the chance.

    >>> round(hits(1.5).mean(), 4)
    0.25
    """
    dice = checks.number("dice", dice, 0, MAX_DICE)
    chance = checks.whole("hit_faces", hit_faces, 1, 6) / 6
    checks.batch_shape(dice=dice, hit_faces=chance)
    return binomial(np.floor(dice).astype(int), chance) + binomial(1, dice % 1 * chance)


@batched
def arvn_hits(morale: Numbers = 2, stance: Numbers = 1, strength: Numbers = 3) -> Dist:
    """Hits by one ARVN unit, which rolls `strength` times `stance` dice, or half that if shaken.

    Args:
        morale: As for `arvn_strength`.
        stance: 1 attacking, 2 holding and 0.5 pacifying.

    >>> round(arvn_hits(morale=3, stance=2).mean(), 4)
    0.75
    """
    stance = checks.number("stance", stance, 0, 4)
    strength = checks.whole("strength", strength, 0, 100)
    checks.batch_shape(morale=np.asarray(morale), stance=stance, strength=strength)
    return arvn_strength(morale).map(lambda part: hits(strength * stance * part))


@batched
def air_gain(
    dice: Numbers = 6, enemy: Numbers = 2, air_dice: Numbers = 3, hit_faces: Numbers = 1
) -> Numbers:
    """The mean extra losses that air support causes.

    Args:
        dice: Those rolled without it. It adds `air_dice`, and all hit on `hit_faces` faces.
        enemy: The strength points that the enemy has to lose.

    >>> round(air_gain(enemy=20), 4)
    0.5
    """
    dice, enemy = checks.number("dice", dice, 0, 500), checks.whole("enemy", enemy)
    air_dice = checks.whole("air_dice", air_dice, 0, 100)
    checks.batch_shape(dice=dice, enemy=enemy, air_dice=air_dice, hit_faces=np.asarray(hit_faces))
    supported, alone = (hits(n, hit_faces).clip(high=enemy) for n in (dice + air_dice, dice))
    return supported.mean() - alone.mean()


def open_reforms(taken: tuple[str, ...]) -> tuple[str, ...]:
    """What can follow these reforms: each once, and the market only after the army."""
    left = (reform for reform in REFORMS if reform not in taken)
    return tuple(reform for reform in left if reform != MARKET_REFORM or ARVN_REFORM in taken)


def is_legal(plan: tuple[str, ...]) -> bool:
    return all(reform in open_reforms(plan[:year]) for year, reform in enumerate(plan))


def reform_plans() -> list[tuple[str, ...]]:
    """Every legal order of reforms, shortest first, starting with none at all.

    >>> len(reform_plans()), len({frozenset(plan) for plan in reform_plans()})
    (171, 24)
    """
    sizes = range(len(REFORMS) + 1)
    return [plan for size in sizes for plan in permutations(REFORMS, size) if is_legal(plan)]
