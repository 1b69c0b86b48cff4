"""Modifiers that treat every die alone: what one die finally adds to the total."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from gamelab.chance.dist import Dist, mixture
from gamelab.chance.notation.errors import NotationError
from gamelab.chance.notation.nodes import CLAMPS, ENDLESS, KEEPS, REROLLS, SCORES, Step
from gamelab.chance.tables import Table, as_outcomes, collect, is_exact

Steps = Sequence[Step]


def sure(value: Any, like: Dist) -> Dist:
    """A certain outcome, in floats or fractions as `like` is."""
    chance = Fraction(1) if is_exact(like.chances) else 1.0
    return Dist._of(Table(as_outcomes([value]), np.array([chance])))


def split(
    roll: Dist, step: Step, picked: Callable[[Dist], Any], rest: Callable[[Dist], Any]
) -> Dist:
    """Apply `picked` to the faces that the step picks and `rest` to the others, and recombine."""
    mask = np.asarray(step.picks(roll.outcomes), dtype=bool)
    parts, weights = [], []
    for side, then in ((mask, picked), (~mask, rest)):
        chance = roll.chances[side].sum()
        if chance > 0:
            parts.append(then(Dist._of(Table(roll.outcomes[side], roll.chances[side] / chance))))
            weights.append(chance)
    return mixture(parts, np.array(weights, dtype=roll.chances.dtype), roll.cut)


def only(roll: Dist, step: Step, picked: bool) -> Dist:
    """The roll, given that the step picks it or, if `picked` is false, that it does not."""
    side = np.asarray(step.picks(roll.outcomes), dtype=bool) == picked
    chances = roll.chances[side]
    return Dist._of(Table(roll.outcomes[side], chances / chances.sum()), roll.cut)


def hit(roll: Dist, step: Step) -> Dist:
    """1 if the step picks the die, else 0."""
    return Dist._of(collect(step.picks(roll.outcomes).astype(np.int64), roll.chances), roll.cut)


def worth(faces: Any, scores: Steps) -> Any:
    """What a face, or each of an array of them, adds to the total."""
    value = faces
    for step in scores:
        if step.kind == "count":
            value = step.picks(faces) * 1
        elif step.kind == "subtract":
            value = value - step.picks(faces)
        elif step.kind == "deduct":
            value = np.where(step.picks(faces), -1, value)
        else:
            past = faces < step.number if step.kind == "worth_min" else faces > step.number
            value = np.where(past, step.number, value)
    return value if np.ndim(value) else np.asarray(value).item()


class Supply:
    """The source of new dice for rerolls and explosions. `fresh` is one newly rolled die."""

    def __init__(self, fresh: Dist) -> None:
        self.fresh = fresh

    def check_ends(self, step: Step) -> None:
        if step.kind in ENDLESS and np.all(step.picks(self.fresh.outcomes)):
            verb = "is rerolled" if step.kind == "reroll" else "explodes"
            raise NotationError(f"the roll never ends, since every face {verb}.")

    def replacement(self, step: Step) -> Dist:
        return only(self.fresh, step, False) if step.kind == "reroll" else self.fresh

    def streak(self, step: Step) -> Dist:
        """How many new dice in a row the step picks."""
        return hit(self.fresh, step).explode([1])

    def compounded(self, step: Step) -> Dist:
        faces = self.fresh.outcomes[step.picks(self.fresh.outcomes)]
        return self.fresh.explode(faces.tolist()) if len(faces) else self.fresh

    def change(self, shown: Dist, step: Step) -> Dist:
        """A die's face after a reroll, a clamp or a compounding explosion, which add no dice."""
        if step.kind in CLAMPS:
            return shown.clip(step.number) if step.kind == "min" else shown.clip(high=step.number)
        if step.kind in REROLLS:
            return split(shown, step, lambda _: self.replacement(step), lambda same: same)
        if shown is self.fresh:
            return self.compounded(step)
        return split(shown, step, lambda high: high + self.compounded(step), lambda same: same)

    def total(self, shown: Dist, steps: Steps, scores: Steps = ()) -> Dist:
        """What a die showing `shown` adds up to, with all the dice that it brings in."""
        if not steps:
            if not scores:
                return shown
            return Dist._of(collect(worth(shown.outcomes, scores), shown.chances), shown.cut)
        step, rest = steps[0], steps[1:]

        def onward(faces: Dist) -> Dist:
            return self.total(faces, rest, scores)

        def nothing(faces: Dist) -> Dist:
            return sure(0, faces)

        if step.kind in SCORES:
            return self.total(shown, rest, (*scores, step))
        if step.kind in KEEPS:
            return split(shown, step, *((onward, nothing)[:: 1 if step.kind == "keep" else -1]))
        if step.kind in REROLLS and scores:
            return split(shown, step, lambda _: self.total(self.replacement(step), rest), onward)
        if step.kind in (*REROLLS, *CLAMPS, "compound"):
            return onward(self.change(shown, step))
        if step.kind == "explode" and shown is self.fresh and not rest and not scores:
            return self.compounded(step)
        return split(shown, step, lambda high: onward(high) + self._extras(step, rest), onward)

    def _extras(self, step: Step, rest: Steps) -> Dist:
        if step.kind == "explode_once" or not step.picks(self.fresh.outcomes).any():
            return self.total(self.fresh - int(step.kind == "penetrate"), rest)
        again, last = (self.total(faces, rest) for faces in self.extra_dice(step))
        return self.streak(step) @ again + last

    def extra_dice(self, step: Step) -> tuple[Dist, Dist]:
        """The faces of an added die that explodes again, and of one that does not."""
        less = int(step.kind == "penetrate")
        return only(self.fresh, step, True) - less, only(self.fresh, step, False) - less
