"""A roll in words."""

from decimal import Decimal

from gamelab.chance.notation import nodes
from gamelab.chance.notation.nodes import Call, Chain, Dice, Group, Node, Number, Step, Target

_OPERATORS = {
    "+": "plus",
    "-": "minus",
    "*": "times",
    "/": "divided by",
    "//": "divided, rounding down, by",
    "%": "modulo",
    "remainder": "modulo (keeping its sign)",
    "<": "is under",
    "<=": "is at most",
    ">": "is over",
    ">=": "is at least",
    "=": "equals",
    "!=": "differs from",
}
_CALLS = {
    "floor": "{}, rounded down",
    "ceil": "{}, rounded up",
    "round": "{}, rounded to the nearest with halves up",
    "truncate": "{}, rounded towards zero",
    "abs": "the absolute value of {}",
    "minus": "minus {}",
}
_TARGETS = {
    "h": "the highest {}",
    "l": "the lowest {}",
    "top": "the top face",
    "bottom": "the bottom face",
    "=": "{}",
    "!=": "anything but {}",
    "<": "under {}",
    "<=": "{} or less",
    ">": "over {}",
    ">=": "{} or more",
}
_STEPS = {
    "keep": "keep {dice}",
    "drop": "drop {dice}",
    "reroll": "reroll {dice} until there are none",
    "reroll_once": "reroll {dice} once",
    "explode": "explode {dice} into separate dice",
    "explode_once": "explode {dice} into separate dice, once only",
    "compound": "explode {dice}, compounding into the same die",
    "penetrate": "explode {dice} into separate dice that each count one less",
    "add_one": "add one die if there are {dice}",
    "min": "raise each die to at least {number}",
    "max": "lower each die to at most {number}",
    "worth_min": "value faces under {number} at {number}",
    "worth_max": "value faces over {number} at {number}",
    "count": "count {dice}",
    "subtract": "subtract the number of {dice}",
    "deduct": "value {dice} at -1",
}


def describe(node: Node) -> str:
    match node:
        case Number(value):
            return f"{Decimal(value.numerator) / value.denominator:f}"
        case Call(name, argument):
            return _CALLS[name].format(_part(argument))
        case Chain(first, rest):
            words = " ".join([_part(first), *(f"{_OPERATORS[op]} {_part(x)}" for op, x in rest)])
            return f"1 if {words}, else 0" if rest[0][0] in nodes.COMPARISONS else words
        case Dice():
            return ", then ".join([_dice(node), *(describe_step(s, "dice") for s in node.steps)])
        case Group(members, steps, called=True):
            end = "highest" if steps[0].targets[0].sign == "h" else "lowest"
            return f"the {end} of " + " and ".join(map(_part, members))
        case Group(members, steps, loose):
            noun = "dice" if loose else "totals"
            listed = f"the {noun} of " + " and ".join(map(_part, members))
            return ", then ".join([listed, *(describe_step(step, noun) for step in steps)])


def _part(node: Node) -> str:
    simple = isinstance(node, Number) or (isinstance(node, Dice) and not node.steps)
    return describe(node) if simple else f"({describe(node)})"


def _dice(dice: Dice) -> str:
    count = _part(dice.count) if isinstance(dice.count, Number) else f"({describe(dice.count)})"
    start = f"{count} {'die' if dice.count == nodes.ONE else 'dice'}"
    if isinstance(dice.sides, range):
        return f"{start} with faces {'-1, 0, 1' if dice.sides == nodes.FUDGE else '0, 10 ... 90'}"
    sides = _part(dice.sides) if isinstance(dice.sides, Number) else f"({describe(dice.sides)})"
    return f"{start} with {sides} sides"


def describe_step(step: Step, noun: str) -> str:
    picked = " and ".join(_target(target, noun) for target in step.targets)
    return _STEPS[step.kind].format(dice=picked, number=step.number)


def _target(target: Target, noun: str) -> str:
    words = _TARGETS[target.sign].format(target.number)
    return words if target.ranked else f"{noun} showing {words}"
