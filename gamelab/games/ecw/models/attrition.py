"""Exact odds for firing and for desertion."""

from functools import partial

import numpy as np

from gamelab.chance import Dist, Numbers, batched, binomial, checks, die

MAX_POINTS = 1000
TOKEN_BONUS = 10
MELEE_POINTS = 3


def efficiency(roll: Numbers) -> Numbers:
    """The chance to hit that goes with an efficiency roll, once tokens are taken off it."""
    return np.where(roll <= 33, 0.7, np.where(roll <= 66, 0.5, 0.3))


@batched
def hit_chance(tokens: Numbers = 0) -> Numbers:
    """The chance that a unit's fire hits, after spending green tokens on the efficiency roll.

    >>> round(hit_chance(4), 3)
    0.646
    """
    bonus = TOKEN_BONUS * checks.whole("tokens", tokens, 0, MAX_POINTS)
    return checks.plain(efficiency(np.arange(1, 101) - bonus[..., None]).mean(axis=-1))


@batched
def desertions(
    points: Numbers = 23, threshold: Numbers = 10, units: Numbers = 10, chance: Numbers = 0.5
) -> Dist:
    """Units lost in one administration phase: a die for each loss point over the threshold.

    Args:
        units: How many the division has to lose.
        chance: That each die takes a unit.

    >>> round(desertions().at_least(6), 4)
    0.7095
    """
    points = checks.whole("points", points, 0, MAX_POINTS)
    threshold, units = checks.whole("threshold", threshold), checks.whole("units", units)
    chance = checks.chance("chance", chance)
    checks.batch_shape(points=points, threshold=threshold, units=units, chance=chance)
    return binomial(np.maximum(points - threshold, 0), chance).clip(high=units)


@batched
def spiral(
    phases: Numbers = 2,
    points: Numbers = 23,
    threshold: Numbers = 10,
    units: Numbers = 10,
    chance: Numbers = 0.5,
    *,
    more_points: Numbers = 0,
    cleared: Numbers = False,
) -> Dist:
    """Units lost over several phases, as each deserter adds a point to the next test.

    Args:
        points, threshold, units, chance: As in `desertions`, for the first phase.
        more_points: What the fighting adds between phases.
        cleared: Whether points over the threshold are wiped by their test. The rules do not say.

    >>> round(spiral(phases=2).p(10), 4)
    0.9767
    """
    phases, points, threshold, units, chance, more, cleared = checks.together(
        phases=(checks.whole, phases, 0, 30),
        points=(checks.whole, points, 0, 300),
        threshold=(checks.whole, threshold),
        units=(checks.whole, units, 0, 40),
        chance=(checks.chance, chance),
        more_points=(checks.whole, more_points, 0, 20),
        cleared=(checks.flag, cleared),
    )

    def next_phase(done: int, state: tuple[int, int]) -> Dist:
        lost, last = state
        from_fighting = points + more * done
        carried = np.minimum(from_fighting - more, threshold) + more + last
        now = np.where(cleared & (done > 0), carried, from_fighting + lost)
        gone = desertions(now, threshold, np.maximum(units - lost, 0) * (phases > done), chance)
        return gone.map(lambda count: (lost + count, count if cleared.any() else 0))

    state = die([(0, 0)])  # units lost in all, and in the last phase
    for done in range(max(int(phases.max()), 1)):
        state = state.map(partial(next_phase, done))
    return state.map(lambda pair: pair[0])
