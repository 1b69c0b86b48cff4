"""The random clock, and how far a stack gets before it runs out."""

import numpy as np

from gamelab.chance import Dist, Numbers, batched, checks, d

TWO_DICE = 2 @ d(6)
LONGEST_TURN = 13


def turn_length() -> Dist:
    """Impulses in a turn, which ends after impulse n if 2d6 is less than n.

    >>> round(turn_length().mean(), 4)
    6.6285
    """
    impulses = np.arange(3, LONGEST_TURN + 1)
    lasts = np.cumprod(TWO_DICE.at_least(impulses - 1))
    return Dist(impulses, lasts * TWO_DICE.under(impulses))


@batched
def reach(
    orders: Numbers = LONGEST_TURN,
    *,
    reserve: Numbers = False,
    reserve_move: Numbers = 5,
    paired: Numbers = True,
) -> Dist:
    """Areas covered in a turn, on an open road, by a stack given up to `orders` impulses.

    Args:
        reserve: Whether it makes one move of `reserve_move` areas, and then halts.
        paired: Whether both sides act in every impulse. Otherwise they alternate, its side first.

    >>> round(reach().mean(), 2), round(reach(1, reserve=True).mean(), 2)
    (6.63, 5.0)
    """
    orders, far = checks.whole("orders", orders), checks.whole("reserve_move", reserve_move, 1, 50)
    reserve, paired = checks.flag("reserve", reserve), checks.flag("paired", paired)
    checks.batch_shape(orders=orders, reserve=reserve, reserve_move=far, paired=paired)
    turn = turn_length()
    own = np.where(paired[..., None], turn.outcomes, (turn.outcomes + 1) // 2)
    given = np.minimum(own, orders[..., None])
    return Dist(np.where(reserve[..., None], far[..., None] * (given > 0), given), turn.chances)
