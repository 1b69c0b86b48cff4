"""`games_needed`: how many games it takes to trust a win rate."""

import math
from statistics import NormalDist

from gamelab.chance import checks
from gamelab.engine import intervals


def games_needed(chance: float, *, against: float = 0.5, power: float = 0.8) -> int:
    """About how many games it takes to tell a true win `chance` from `against`.

    This is the normal approximation, which is rough below some 30 games.

    Args:
        power: How often a two-sided test at 5% should show the difference.

    >>> games_needed(0.55)
    783
    """
    given = {"chance": chance, "against": against, "power": power}
    for name, value in given.items():
        if checks.chance(name, value).ndim:
            raise TypeError(f"{name} must be a single chance, not {value!r:.60}.")
    if not 0.5 <= power < 1:
        raise ValueError(f"power must be at least 0.5 and below 1, not {power!r}.")
    if against in (0, 1):
        raise ValueError(f"against must be above 0 and below 1, not {against!r}.")
    if chance == against:
        raise ValueError(f"chance and against are both {chance!r}; give two that differ.")
    noise = intervals.Z * math.sqrt(against * (1 - against))
    noise += NormalDist().inv_cdf(power) * math.sqrt(chance * (1 - chance))
    return math.ceil((noise / (chance - against)) ** 2)
