"""Exact results of one attack, by a fresh stack with one gun on fresh defenders."""

from functools import cache
from typing import Any

import numpy as np

from gamelab.chance import Array, Dist, Numbers, Odds, batched, checks, contest

from ..rules.combat import LEAD, LUCK, READINGS, Prices, cost, modifier, payments
from ..state import ASSAULT, KINDS, Stack

MAX_UNITS = 12
_PRICES = Prices()


@batched
def attack(
    kind: str | Array = ASSAULT,
    attackers: Numbers = 6,
    defenders: Numbers = 3,
    terrain: Numbers = 2,
    *,
    skirmish_bonus: Numbers = 0,
    gun_bonus: Numbers = 0,
) -> Odds:
    """The odds of a "skirmish", "assault" or "bombardment".

    Args:
        attackers, defenders: Their units. A bombardment is fired by the stack's one gun alone.
        terrain: The area's modifier, which a skirmish doubles.
        skirmish_bonus, gun_bonus: Changes to try, which are no part of the designer's rules.

    >>> round(attack("skirmish", 6, 3, 2).win, 4)
    0.3356
    """
    edge = _edge(kind, attackers, defenders, terrain, (skirmish_bonus, gun_bonus))
    return contest(LUCK, -edge)


@batched
def casualty_points(
    kind: str | Array = ASSAULT,
    attackers: Numbers = 6,
    defenders: Numbers = 3,
    terrain: Numbers = 2,
) -> Dist:
    """The points that an `attack` asks the defender to pay: the attacker's margin, if he wins.

    >>> round(casualty_points("assault").mean(), 3)
    1.928
    """
    return (LUCK + _edge(kind, attackers, defenders, terrain)).clip(low=0)


@batched
def attackers_spent(
    kind: str | Array = ASSAULT,
    attackers: Numbers = 6,
    defenders: Numbers = 3,
    terrain: Numbers = 2,
    *,
    failed_assault: str | Array = LEAD,
) -> Dist:
    """Attackers spent in an `attack`, if each defender is spent and retreated before the next.

    Args:
        failed_assault: What a lost assault spends: its "lead" unit, or "all".

    >>> round(attackers_spent("assault", failed_assault="all").mean(), 3)
    3.718
    """
    edge = _edge(kind, attackers, defenders, terrain)
    reading = checks.words("failed_assault", failed_assault, READINGS)
    checks.batch_shape(attack=edge, failed_assault=reading)
    spent = np.vectorize(_spent_in_order, signature="(),(),(),(),()->(n)")
    return Dist(spent(kind, attackers, defenders, edge, reading), LUCK.chances)


@batched
def worth(
    kind: str | Array = ASSAULT,
    attackers: Numbers = 6,
    defenders: Numbers = 3,
    terrain: Numbers = 2,
    *,
    failed_assault: str | Array = LEAD,
    fatigue: Numbers = 0.5,
    ground: Numbers = 1,
    skirmish_bonus: Numbers = 0,
    gun_bonus: Numbers = 0,
) -> Numbers:
    """An `attack`'s mean gain less its cost, when the defender pays in the way that gives least.

    The yardstick is assumed: a defender spent counts 1, and one eliminated 3.

    Args:
        failed_assault: What a lost assault spends: its "lead" unit, or "all".
        fatigue: The cost of each attacker spent.
        ground: The further gain for each defender that leaves the area, alive or not.

    >>> bool(worth("assault") > worth("skirmish"))
    True
    """
    edge = _edge(kind, attackers, defenders, terrain, (skirmish_bonus, gun_bonus))
    reading = checks.words("failed_assault", failed_assault, READINGS)
    fatigue, ground = checks.number("fatigue", fatigue, 0), checks.number("ground", ground, 0)
    checks.batch_shape(attack=edge, failed_assault=reading, fatigue=fatigue, ground=ground)
    mean = np.vectorize(_mean_worth, otypes=[float])
    return checks.plain(mean(kind, attackers, defenders, edge, reading, fatigue, ground))


def _edge(kind: Any, attackers: Any, defenders: Any, terrain: Any, bonuses: Any = (0, 0)) -> Array:
    kinds = checks.words("kind", kind, KINDS)
    numbers = {
        "attackers": checks.whole("attackers", attackers, 1, MAX_UNITS),
        "defenders": checks.whole("defenders", defenders, 1, MAX_UNITS),
        "terrain": checks.whole("terrain", terrain, 0, 10),
        "skirmish_bonus": checks.whole("skirmish_bonus", bonuses[0], -10, 10),
        "gun_bonus": checks.whole("gun_bonus", bonuses[1], -10, 10),
    }
    edge = np.zeros(checks.batch_shape(kind=kinds, **numbers), dtype=int)
    for each in KINDS:
        edge = np.where(kinds == each, modifier(each, **numbers), edge)
    return edge


def _overruns(kind: str, defenders: int, margin: int) -> bool:
    return kind == ASSAULT and margin > _PRICES.capacity(Stack(defenders))


def _spent_in_order(kind: str, attackers: int, defenders: int, edge: int, reading: str) -> Array:
    def spent(margin: int) -> int:
        hit = min(max(margin + 1, 0) // 2, defenders)
        overrun = _overruns(kind, defenders, margin)
        return 1 if overrun else cost(kind, attackers, margin, hit, reading)

    return np.array([spent(margin) for margin in LUCK.outcomes + edge])


@cache
def _mean_worth(
    kind: str,
    attackers: int,
    defenders: int,
    edge: int,
    reading: str,
    fatigue: float,
    ground: float,
) -> float:
    stack = Stack(int(defenders))
    lost = _PRICES.capacity(Stack(1))

    def net(margin: int) -> float:
        if _overruns(kind, stack.fresh, margin):
            return defenders * (lost + ground) - fatigue
        return min(
            stay.spent
            + retreat.spent
            + lost * (defenders - sum(stay) - sum(retreat))
            + ground * (defenders - sum(stay))
            - fatigue * cost(kind, attackers, margin, hit, reading)
            for stay, retreat, hit in payments(kind, stack, margin, _PRICES).values()
        )

    return float(LUCK.chances @ [net(margin) for margin in (LUCK.outcomes + edge).tolist()])
