"""Exact odds for a melee in the open and for an assault on buildings."""

import numpy as np

from gamelab.chance import Array, Dist, Numbers, batched, checks, d, die

from ..rules.combat import nerve


def _results(defender: Array, attacker: Array, both: Array, nothing: Array) -> Dist:
    names = ("defender breaks", "attacker breaks", "both break", "nothing")
    chances = np.broadcast_arrays(defender, attacker, both, nothing)
    return die(dict(zip(names, chances, strict=True)))


@batched
def open_melee(
    morale: Numbers = 7,
    shock: Numbers = 0,
    *,
    attacker_vigour: Numbers = 100,
    defender_vigour: Numbers = 100,
    failures_cancel: Numbers = False,
) -> Dist:
    """Who breaks when both sides check morale: "defender breaks", "attacker breaks" and so on.

    Args:
        morale: The chance to pass, in tenths. `shock` comes off the defender's.
        attacker_vigour, defender_vigour: The percentage of strength that fatigue has left.
        failures_cancel: Whether nothing happens if both fail. Otherwise both break.

    >>> round(open_melee().p("nothing"), 2)
    0.49
    """
    morale, shock, ours, theirs = checks.together(
        morale=(checks.whole, morale, 0, 10),
        shock=(checks.whole, shock, 0, 10),
        attacker_vigour=(checks.whole, attacker_vigour, 0, 100),
        defender_vigour=(checks.whole, defender_vigour, 0, 100),
    )
    cancel = checks.flag("failures_cancel", failures_cancel)
    goes_in, stands = nerve(morale, ours) / 100, nerve(np.maximum(morale - shock, 0), theirs) / 100
    both = (1 - goes_in) * (1 - stands)
    nothing = goes_in * stands + both * cancel
    return _results(goes_in * (1 - stands), (1 - goes_in) * stands, both * ~cancel, nothing)


@batched
def assault(
    morale: Numbers = 7,
    fire: Numbers = 3,
    attacker: Numbers = 4,
    defender: Numbers = 4,
    *,
    attacker_vigour: Numbers = 100,
    defender_vigour: Numbers = 100,
    garrison_checks: Numbers = False,
) -> Dist:
    """Who breaks in an assault: a morale check, defensive fire, then d10 plus steps a side.

    An attacker shot to pieces counts as broken. A tie is "nothing", even if the fire took a step.

    Args:
        morale, fire: The chances, in tenths, to pass the check and to lose a step to fire.
        attacker, defender: Their steps.
        attacker_vigour, defender_vigour: What each of their steps is worth, as a percentage.
        garrison_checks: Whether the defender checks morale too.

    >>> round(assault().p("nothing"), 4)
    0.0679
    """
    morale, fire, attacker, defender, ours, theirs = checks.together(
        morale=(checks.whole, morale, 0, 10),
        fire=(checks.whole, fire, 0, 10),
        attacker=(checks.whole, attacker, 1, 20),
        defender=(checks.whole, defender, 1, 20),
        attacker_vigour=(checks.whole, attacker_vigour, 0, 100),
        defender_vigour=(checks.whole, defender_vigour, 0, 100),
    )
    goes_in = nerve(morale, ours) / 100
    checked = checks.flag("garrison_checks", garrison_checks)
    stands = np.where(checked, nerve(morale, theirs), 100) / 100
    dice = d(10) - d(10)
    won = tied = lost = np.zeros(())
    for steps, chance in (attacker, 1 - fire / 10), (attacker - 1, fire / 10):
        lead = (steps * ours - defender * theirs)[..., None] + 100 * dice.outcomes
        lead = np.where(steps[..., None] > 0, lead, -1)
        won = won + chance * ((lead > 0) @ dice.chances)
        tied = tied + chance * ((lead == 0) @ dice.chances)
        lost = lost + chance * ((lead < 0) @ dice.chances)
    taken, repulsed = goes_in * (1 - stands + stands * won), 1 - goes_in + goes_in * stands * lost
    return _results(taken, repulsed, np.zeros(()), goes_in * stands * tied)
