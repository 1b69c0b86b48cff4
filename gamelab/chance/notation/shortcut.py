"""A keep or drop such as "4d6kh3", answered without the parser.

Parsing and checking so small a roll take twice as long as working out its odds.
"""

import re
from fractions import Fraction

from gamelab.chance.display import capital
from gamelab.chance.faces import d
from gamelab.chance.notation.describe import describe
from gamelab.chance.notation.keep_drop import SLICES
from gamelab.chance.notation.nodes import Dice, Number, Step, Target
from gamelab.chance.notation.roll import Roll
from gamelab.chance.pools import totals
from gamelab.chance.pools.parts import KEEPS
from gamelab.chance.pools.transitions import Hand

_FORM = re.compile(r"([1-9][0-9]?)d([1-9][0-9]?)([kd])([hl])([1-9])")


def plain_keep(text: str) -> Roll | None:
    """The roll, or None if it has another form or could need a remark."""
    if not (found := _FORM.fullmatch(text)):
        return None
    count, sides, number = map(int, found.group(1, 2, 5))
    if not (number < count <= 20 and sides <= 20):
        return None
    step = Step("keep" if found[3] == "k" else "drop", (Target(found[4], number),))
    die, ranks = d(sides), range(count)[KEEPS[SLICES[step.kind, found[4]]](count, number)]
    plan = totals.plan(Hand(((die, count),), ranks), [die.chances], die.outcomes)
    assert plan is not None
    words = describe(Dice(Number(Fraction(count)), Number(Fraction(sides)), (step,)))
    return Roll._read_as(totals.add_up(plan), 0.0, f"{capital(words)}.")
