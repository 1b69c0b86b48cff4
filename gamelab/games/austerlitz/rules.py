"""What fatigue does to strength and morale, and where each order leads."""

import numpy as np

from gamelab.chance import Array, Numbers

from .state import BEHIND, GONE

FRESH_TURNS = 6
MAX_TURNS = 40


def vigour(fatigue: Numbers, cost: Numbers, fresh_turns: Numbers = FRESH_TURNS) -> Array:
    """The percentage of its strength that a division keeps."""
    return np.clip(100 - cost * (np.asarray(fatigue) - fresh_turns), 0, 100)


def nerve(morale: Numbers, vigour: Numbers) -> Numbers:
    """The most that passes a morale check on a d100: morale in tenths, worn down by fatigue."""
    return morale * vigour // 10


def _moves(place: int, full: bool) -> dict[str, int]:
    if place >= BEHIND:
        return {"hold": place, "advance": place - BEHIND}
    moves = {"edge left": place - 1, "edge right": place + 1}
    if full:
        moves |= {"march left": place - 2, "march right": place + 2}
    return {"hold": place} | {name: to for name, to in moves.items() if 0 <= to < BEHIND}


#: From each place, where each order leads.
HALF_MOVES = [_moves(place, False) for place in range(GONE)]
FULL_MOVES = [_moves(place, True) for place in range(GONE)]
