"""Exact odds for a battle fought to the end: an absorbing Markov chain on the armies left.

Each round, a attackers and d defenders deal independent binomial kills, i and j. Armies never grow,
so one pass from small battles to large is exact, with no iteration and no tolerance:

    V(a, d) = sum over (i, j) != (0, 0) of P(i, j) V(a - j, d - i) / (1 - P(0, 0))
"""

from functools import cache

import numpy as np

from gamelab.chance import Array, Numbers, Odds, batched, binomial, checks

from .rules import kills_on

MAX_ARMIES = 40
TERRAINS = ("clear", "difficult")


@batched
def battle(
    attackers: Numbers,
    defenders: Numbers,
    terrain: Numbers = "clear",
    attacking_leader: Numbers = False,
    defending_leader: Numbers = False,
) -> Odds:
    """The odds of a fight with no retreat: the attacker alone survives, neither, or the defender.

    Args:
        attackers, defenders: Their armies, each of which rolls a d6 and kills on a 5 or 6.
        terrain: "clear", or "difficult", where the attacker needs one more.
        attacking_leader, defending_leader: Whether that side has one, and so needs one less.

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
    given = checks.together(
        attackers=(checks.whole, attackers, 0, MAX_ARMIES),
        defenders=(checks.whole, defenders, 0, MAX_ARMIES),
        terrain=(checks.words, terrain, TERRAINS),
        attacking_leader=(checks.flag, ours),
        defending_leader=(checks.flag, theirs),
    )
    given[2] = given[2] == "difficult"
    index = tuple(np.asarray(each, dtype=int) for each in given)
    found = _table(max(int(index[0].max()), int(index[1].max()), 8))[index]
    return [checks.plain(each) for each in np.moveaxis(found, -1, 0)]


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
