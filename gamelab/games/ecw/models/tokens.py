"""What a green token buys, exactly."""

import numpy as np

from gamelab.chance import Numbers, batched, checks

from ..rules import EXTRA_CARDS
from ..state import LEVELS
from .attrition import MELEE_POINTS, hit_chance
from .melee import MAX_HAND, Words, melee


@batched
def token_worth(
    factor: Numbers = 5,
    *,
    firing: Numbers = 3,
    morale_pass: Numbers = 70,
    morale_bonus: Numbers = 10,
    cards: Numbers = 8,
    divisions: Numbers = 3,
    levels: Words = LEVELS[0],
) -> dict[str, Numbers]:
    """The mean swing in loss points that one token buys in fire, in morale and in melee.

    Args:
        factor, firing, morale_pass, morale_bonus, levels: As in `Battle`.
        cards: What both sides of the melee hold, without the token.
        divisions: How many of the side's are firing. One roll serves them all.

    >>> {use: round(points, 2) for use, points in token_worth().items()}
    {'fire': 0.47, 'morale': 0.1, 'melee': 0.56}
    """
    firing = checks.whole("firing", firing, 0, 100)
    divisions = checks.whole("divisions", divisions, 0, 100)
    fail = 1 - checks.number("morale_pass", morale_pass, 0, 100) / 100
    bonus = checks.number("morale_bonus", morale_bonus, 0, 100) / 100
    cards = checks.whole("cards", cards, 0, MAX_HAND - EXTRA_CARDS)
    shape = checks.batch_shape(
        factor=np.asarray(factor),
        firing=firing,
        morale_pass=fail,
        morale_bonus=bonus,
        cards=cards,
        divisions=divisions,
        levels=np.asarray(levels),
    )
    before, after = (melee(cards + more, cards, factor, levels=levels) for more in (0, EXTRA_CARDS))
    worth = {
        "fire": divisions * firing * (hit_chance(1) - hit_chance(0)) * (1 + fail),
        "morale": np.minimum(bonus, fail),
        "melee": MELEE_POINTS * (after.win - after.loss - before.win + before.loss),
    }
    return {use: np.broadcast_to(x, shape) if shape else float(x) for use, x in worth.items()}
