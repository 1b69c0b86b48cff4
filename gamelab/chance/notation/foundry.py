"""Where Foundry would roll something other than what the text says.

Foundry passes over a modifier that it does not know, without an error. gamelab gives the odds of
the text, so such a roll's reading must not begin "As in Foundry". The facts are from Foundry's
`DiceTerm`, `Die`, `FateDie` and `PoolTerm` classes.
"""

from collections.abc import Sequence
from itertools import pairwise

from gamelab.chance.notation.dialects import Context, Modifier
from gamelab.chance.notation.nodes import FUDGE, KEEPS, ROLLS, SPAWNS, Dice, Number

_ON_GROUPS = ("k", "d", "cs", "cf")
_ON_FUDGE = ("k", "d", "r", "rr")
_ON_DICE = (*_ON_GROUPS, "r", "rr", "x", "xo", "min", "max", "df")


def check(context: Context, modifiers: Sequence[Modifier], dice: Dice | None) -> None:
    """Record how Foundry departs from the modifiers of these dice or, given None, of a group."""
    known = _ON_GROUPS if dice is None else _ON_FUDGE if dice.sides == FUDGE else _ON_DICE
    for i, modifier in enumerate(modifiers):
        name, sign, digits, _ = modifier
        counted = any(earlier.kind == "count" for earlier in modifiers[:i])
        if name not in known or sign == "!=" or digits.startswith("-"):
            where = " on a group" if dice is None else " on dF" if dice.sides == FUDGE else ""
            context.departs(f"Foundry itself does not understand {modifier.text}{where}.")
        elif modifier.bare and (name in ("cs", "cf") or (name == "df" and not counted)):
            context.departs(
                f"Foundry documents a bare {name} this way, but in version 14 it picks no dice: "
                "give it a number there."
            )
    if dice and isinstance(dice.count, Number):
        _check_drops(context, modifiers, int(dice.count.value))
    if all(modifier.name in known for modifier in modifiers):
        _check_joins(context, modifiers, dice)


def _check_drops(context: Context, modifiers: Sequence[Modifier], fewest: int) -> None:
    for modifier in modifiers:
        number = max(int(modifier.number or 1), 1)
        if modifier.kind == "drop" and 0 < fewest <= number:
            context.departs(f"Where {modifier.text} would drop every die, Foundry drops none.")
        if modifier.kind in KEEPS:
            fewest = min(fewest, number) if modifier.kind == "keep" else fewest - number


def _check_joins(context: Context, modifiers: Sequence[Modifier], dice: Dice | None) -> None:
    """Foundry takes the "xkh3" of "4d6xkh3" as one word, and loses the 3 in splitting it."""
    top = str(dice.sides.value) if dice and isinstance(dice.sides, Number) else None

    def default(modifier: Modifier) -> str | None:
        return top if modifier.kind in SPAWNS or modifier.name == "cs" else "1"

    for first, second in pairwise(modifiers):
        harmless = not second.number or (
            second.kind in (*KEEPS, *ROLLS)
            and second.sign in ("", "=", "h", "l")
            and second.number == default(second)
        )
        if first.number or harmless:
            continue
        problem = (
            f"Foundry itself joins {first.text} and {second.text} into one word and loses "
            f"the {second.number}, so it rolls something else."
        )
        fix = f"Give {first.text} its number"
        if default(first) and first.name != "df":
            fix = f"Write {context.respelled(first.end, first.end, default(first) or '')}"
        context.departs(problem)
        context.slips.append(f"{problem} {fix} to get these odds there too.")
