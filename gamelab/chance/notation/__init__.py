"""Dice notation.

A text is parsed by `syntax`, given one meaning by `interpret`, refused by `cost` if it is too
large, turned into a distribution by `evaluate`, and put into words by `describe`.
"""

import reprlib
from functools import lru_cache

from gamelab._warnings import warn
from gamelab.chance import checks
from gamelab.chance.notation.errors import NotationError, quoted
from gamelab.chance.notation.nodes import DIALECTS
from gamelab.chance.notation.roll import Roll

MAX_LENGTH = 2000
_LARGEST_CACHED = 20_000


def dice(text: str, *, dialect: str | None = None, fractions: bool = False) -> Roll:
    """The distribution of a roll written in dice notation; its `reading` says it in words.

    Args:
        text: The roll, such as "2d6+3", "4d6kh3" or "max(d6, d8)".
        dialect: "roll20", "foundry" or "avrae", to read the text as that program does. Without
            one, a spelling on which they disagree is refused, with ways to write each meaning.
        fractions: Whether the chances are exact fractions instead of floats.

    A text that cannot be read, never ends or is too large raises `NotationError`, a `ValueError`.
    One that is probably a slip, such as a d6 that explodes on 7, gives a warning.

    >>> dice("4d6kh3", fractions=True).mean()
    Fraction(15869, 1296)
    >>> dice("2d6ro<2", dialect="roll20").reading
    'As in Roll20: 2 dice with 6 sides, then reroll dice showing 2 or less once.'
    """
    if not isinstance(text, str):
        raise TypeError(f'text must be dice notation such as "2d6+3", not {reprlib.repr(text)}.')
    if len(text) > MAX_LENGTH:
        raise NotationError(f"The roll has {len(text):,} characters; the limit is {MAX_LENGTH:,}.")
    if dialect is not None:
        if str(dialect).lower() not in DIALECTS:
            hint = checks.suggestion(dialect, DIALECTS)
            raise NotationError(f"There is no dialect {reprlib.repr(dialect)}. {hint}")
        dialect = dialect.lower()
    if not isinstance(fractions, bool):
        fractions = bool(checks.flag("fractions", fractions))
    roll, warning = _if_small(text, dialect, fractions) or _roll(text, dialect, fractions)
    if warning:
        warn(warning, once=True)
    return roll


@lru_cache(maxsize=1024)
def _if_small(text: str, dialect: str | None, fractions: bool) -> tuple[Roll, str] | None:
    """A long-lived cache for small rolls. Large ones give None, and stay only in `_roll`'s."""
    roll, warning = _roll(text, dialect, fractions)
    return (roll, warning) if len(roll.outcomes) <= _LARGEST_CACHED else None


@lru_cache(maxsize=4)
def _roll(text: str, dialect: str | None, fractions: bool) -> tuple[Roll, str]:
    """The roll and its warning, or "". The caller warns, so that a cached roll warns too."""
    # Loading these, and lark with them, would slow `import gamelab`.
    from gamelab.chance.notation.shortcut import plain_keep

    if not dialect and not fractions and (plain := plain_keep(text)) is not None:
        return plain, ""
    from gamelab.chance.notation import cost, describe, evaluate, interpret

    node, context = interpret.interpret(text, dialect)
    try:
        cost.check_cost(node, fractions)
        dist, idle = evaluate.evaluate(node, fractions)
    except ValueError as error:
        raise NotationError(f"Cannot roll {quoted(text.strip())}: {error}") from None
    words = describe.describe(node)
    if dialect and context.faithful:
        words = f"As in {DIALECTS[dialect]}: {words}"
    notes = dict.fromkeys([*context.notes, *(step.remark for step in idle)])
    reading = " ".join([f"{words[0].upper()}{words[1:]}.", *notes])
    slips = [*context.slips, *(f"{step.remark} {step.advice}" for step in idle if step.slip)]
    warning = " ".join([f"Check {quoted(text.strip())}:", *dict.fromkeys(slips)]) if slips else ""
    return Roll._read_as(dist._table, dist.cut, reading), warning
