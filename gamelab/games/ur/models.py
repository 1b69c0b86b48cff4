"""Exact odds for Ur's dice."""

import numpy as np

from gamelab.chance import Dist, Numbers, batched, binomial, checks


@batched
def roll(dice: Numbers = 4) -> Dist:
    """Marked tips showing on this many tetrahedra, each with two of its four tips marked.

    >>> roll().p(2)
    0.375
    """
    return binomial(dice, 2 / 4)


@batched
def wait(release: Numbers = 2, dice: Numbers = 4) -> Dist:
    """Rolls that a prisoner waits to roll `release` on `dice` tetrahedra, that roll included.

    >>> round(wait(4).mean(), 9)
    16.0
    """
    release, dice = checks.whole("release", release), checks.whole("dice", dice, 1, 12)
    checks.batch_shape(release=release, dice=dice)
    if (release > dice).any():
        wanted, most = (a[release > dice][0] for a in np.broadcast_arrays(release, dice))
        raise ValueError(f"release={wanted} never comes up: {most} dice roll from 0 to {most}.")
    chance = np.asarray(roll(dice).p(release))
    # Past this many rolls, the rest of the tail moves the mean by less than 1e-12.
    longest = int(np.log(1e-14 * chance.min()) / np.log1p(-chance.min())) + 1
    rolls = np.arange(1, longest + 1)
    chances = chance[..., None] * (1 - chance[..., None]) ** (rolls - 1)
    return Dist(rolls, chances, cut=(1 - chance) ** longest)
