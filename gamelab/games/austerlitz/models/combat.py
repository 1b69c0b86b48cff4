"""Exact odds for a melee in the open and for an assault on buildings."""

from typing import Any

import numpy as np

from gamelab.chance import Dist, batched, checks, d, die
from gamelab.chance.checks import Array, Numbers


def nerve(morale: Any, vigour: Any) -> Any:
    """The most that passes a morale check on a d100: morale in tenths, worn down by fatigue."""
    return morale * vigour // 10


def _checked(**numbers: tuple[Numbers, int, int]) -> list[Array]:
    arrays = {name: checks.whole(name, *limits) for name, limits in numbers.items()}
    checks.batch_shape(**arrays)
    return list(arrays.values())


def _results(defender: Array, attacker: Array, both: Array, nothing: Array) -> Dist:
    names = ("defender breaks", "attacker breaks", "both break", "nothing")
    return die(
        dict(zip(names, np.broadcast_arrays(defender, attacker, both, nothing), strict=True))
    )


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

    `shock` comes off the defender's morale. Vigour is the percentage of strength that fatigue has
    left. If both fail, both break; `failures_cancel` is the other reading.

    >>> round(open_melee().p("nothing"), 2)
    0.49
    """
    morale, shock, ours, theirs = _checked(
        morale=(morale, 0, 10),
        shock=(shock, 0, 10),
        attacker_vigour=(attacker_vigour, 0, 100),
        defender_vigour=(defender_vigour, 0, 100),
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

    `attacker` and `defender` are steps. Only the attacker checks morale; `garrison_checks` is the
    other reading. An attacker shot to pieces counts as broken. A tied melee is "nothing", though
    the fire may have taken a step.

    >>> round(assault().p("nothing"), 4)
    0.0679
    """
    morale, fire, attacker, defender, ours, theirs = _checked(
        morale=(morale, 0, 10),
        fire=(fire, 0, 10),
        attacker=(attacker, 1, 20),
        defender=(defender, 1, 20),
        attacker_vigour=(attacker_vigour, 0, 100),
        defender_vigour=(defender_vigour, 0, 100),
    )
    goes_in = nerve(morale, ours) / 100
    stands = np.where(checks.flag("garrison_checks", garrison_checks), nerve(morale, theirs), 100)
    stands = stands / 100
    dice = d(10) - d(10)
    won: Any = 0
    tied: Any = 0
    lost: Any = 0
    for steps, chance in (attacker, 1 - fire / 10), (attacker - 1, fire / 10):
        lead = (steps * ours - defender * theirs)[..., None] + 100 * dice.outcomes
        lead = np.where(steps[..., None] > 0, lead, -1)
        won = won + chance * ((lead > 0) @ dice.chances)
        tied = tied + chance * ((lead == 0) @ dice.chances)
        lost = lost + chance * ((lead < 0) @ dice.chances)
    return _results(
        goes_in * (1 - stands + stands * won),
        1 - goes_in + goes_in * stands * lost,
        np.zeros(()),
        goes_in * stands * tied,
    )
