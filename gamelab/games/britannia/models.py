"""Exact odds for a battle fought to the end."""

from functools import cache

import numpy as np

from gamelab.chance import Odds, batched, binomial, checks
from gamelab.chance.checks import Array, Numbers

MAX_ARMIES = 40
TERRAINS = ("clear", "difficult")


def kills_on(difficult: Numbers, leader: Numbers) -> Numbers:
    """The lowest die that kills, when the target defends difficult terrain or a leader helps."""
    return 5 + difficult - leader


@batched
def battle(
    attackers: Numbers,
    defenders: Numbers,
    terrain: Numbers = "clear",
    attacking_leader: Numbers = False,
    defending_leader: Numbers = False,
) -> Odds:
    """The odds of a fight with no retreat: the attacker alone survives, neither, or the defender.

    `terrain` is "clear" or "difficult".

    >>> round(battle(2, 1).win, 4), round(battle(2, 1, "difficult").win, 4)
    (0.8737, 0.6767)
    """
    return Odds(*_fight(attackers, defenders, terrain, attacking_leader, defending_leader)[:3])


@batched
def losses(
    attackers: Numbers,
    defenders: Numbers,
    terrain: Numbers = "clear",
    attacking_leader: Numbers = False,
    defending_leader: Numbers = False,
) -> Numbers:
    """The armies that the attacker loses in that `battle`, on average, win or lose.

    >>> round(losses(1, 1), 4)
    0.6
    """
    return _fight(attackers, defenders, terrain, attacking_leader, defending_leader)[3]


def _fight(
    attackers: Numbers, defenders: Numbers, terrain: Numbers, ours: Numbers, theirs: Numbers
) -> list[Numbers]:
    terrain = np.asarray(terrain)
    for name in terrain.ravel().tolist():
        if name not in TERRAINS:
            raise ValueError(f"terrain must be 'clear' or 'difficult', not {name!r}.")
    given = {
        "attackers": checks.whole("attackers", attackers, 0, MAX_ARMIES),
        "defenders": checks.whole("defenders", defenders, 0, MAX_ARMIES),
        "terrain": terrain == "difficult",
        "attacking_leader": checks.flag("attacking_leader", ours),
        "defending_leader": checks.flag("defending_leader", theirs),
    }
    checks.batch_shape(**given)
    index = tuple(np.asarray(each, dtype=int) for each in given.values())
    found = _table(max(int(index[0].max()), int(index[1].max()), 8))[index]
    return [each if each.ndim else float(each) for each in np.moveaxis(found, -1, 0)]


@cache
def _table(most: int) -> Array:
    """Win, tie, loss and attackers lost, by attackers, defenders, terrain and the two leaders."""
    difficult, ours, theirs = np.indices((2, 2, 2))
    armies = np.arange(most + 1)

    def kills(lowest: Array) -> Array:
        rolled = binomial(armies[:, None, None, None], (7 - lowest) / 6)
        return np.stack([rolled.p(count) for count in armies], axis=1)

    dealt, taken = kills(kills_on(difficult, ours)), kills(kills_on(0, theirs))
    table = np.zeros((most + 1, most + 1, 2, 2, 2, 4))
    table[1:, 0, ..., 0] = table[0, 0, ..., 1] = table[0, 1:, ..., 2] = 1
    for a in range(1, most + 1):
        for d in range(1, most + 1):
            lost = np.minimum(armies[: d + 1], a)
            after = table[(a - lost)[:, None], np.maximum(d - armies[: a + 1], 0)]
            after[..., 3] += lost[:, None, None, None, None]
            chances = taken[d, : d + 1, None] * dealt[a, None, : a + 1]
            # A round with no kills is fought again, so the others share out its chance.
            changes = 1 - chances[0, 0]
            table[a, d] = (chances[..., None] * after).sum(axis=(0, 1)) / changes[..., None]
    return table
