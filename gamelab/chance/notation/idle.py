"""Finds modifiers that can never do anything, such as exploding a d6 on 7 or more.

The faces that a die could show are followed from step to step. Where that is not known exactly,
too many faces are allowed, so a modifier that can act is never called idle.
"""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from gamelab.chance.dist import Dist
from gamelab.chance.notation.describe import describe_step
from gamelab.chance.notation.nodes import CLAMPS, KEEPS, REROLLS, SPAWNS, Step, Target

_AFTER_EXPLOSION = (
    "A test straight after an explosion says which faces explode. To count dice, follow the "
    'pattern "4d6!!cs>=7" (in Roll20, "{4d6!!}>7"); to test the total, "(4d6!!)>=7".'
)


class Idle(NamedTuple):
    """A step that does nothing."""

    step: Step
    #: What it acts on: "dice" or "totals".
    noun: str
    reason: str
    #: False if it merely says what is so already, as "3d6kh3" and "d6min1" do.
    slip: bool

    @property
    def remark(self) -> str:
        return f'The step "{describe_step(self.step, self.noun)}" never applies: {self.reason}.'

    @property
    def advice(self) -> str:
        explodes = self.step.kind in (*SPAWNS, "compound") and ">" in self.step.targets[0].sign
        return _AFTER_EXPLOSION if explodes else "Correct its number, or leave it out."


class Shown:
    """What could be on the table: at most `most` dice, each showing one of `faces`."""

    def __init__(self, faces: Iterable[Any], most: float, noun: str = "dice") -> None:
        self.faces, self.most, self.noun = set(faces), most, noun
        #: The faces of a newly rolled die, and all the numbers worth following.
        self._fresh: set[int] = set()
        self._landmarks: set[int] = set()

    @classmethod
    def rolled(cls, die: range, most: float, steps: Sequence[Step]) -> "Shown":
        """Fresh dice. Faces near the ends and near the steps' numbers stand for all the others."""
        numbers = {die[0], die[-1], *(target.number for step in steps for target in step.targets)}
        near = {number + gap for number in numbers for gap in range(-2, 3)} | set(die[:10])
        self = cls((face for face in near if face in die), most)
        self._fresh, self._landmarks = set(self.faces), near
        return self

    @classmethod
    def totals(cls, totals: Sequence[Dist], steps: Sequence[Step]) -> "Shown":
        """A group's members. The outcomes next to the steps' numbers stand for all the others."""
        numbers = [target.number for step in steps for target in step.targets]
        faces = set()
        for total in totals:
            for at in total.outcomes.searchsorted(numbers):
                faces.update(total.outcomes[max(at - 1, 0) : at + 2].tolist())
            if total.cut:
                # An open-ended total goes on past the ends of its table.
                low, high = total.outcomes[[0, -1]].tolist()
                faces.update(n + gap for n in numbers for gap in (-1, 0, 1) if not low < n < high)
        return cls(faces, len(totals), "totals")

    def follow(self, steps: Sequence[Step]) -> list[Idle]:
        """Apply the steps, and return those that do nothing, one for each idle target."""
        found = []
        for step in steps:
            for target in step.targets if self.most and self.faces else ():
                alone = Step(step.kind, (target,))
                if why := self._why_idle(alone):
                    found.append(Idle(alone, self.noun, *why))
            self._apply(step)
        return found

    def _settled(self, step: Step) -> Step:
        return step.settled(min(self._fresh), max(self._fresh)) if self._fresh else step

    def _why_idle(self, step: Step) -> tuple[str, bool] | None:
        if step.targets[0].ranked:
            if step.kind == "keep" and step.number >= self.most:
                return f"there are never more than {self.most}", step.number > self.most
            return ("it picks none", False) if step.kind != "keep" and not step.number else None
        if step.kind.endswith(CLAMPS):
            side, end = ("under", min) if step.kind.endswith("min") else ("over", max)
            if end(*self.faces, step.number) != step.number:
                return None
            return f"no face is {side} {step.number}", step.number not in self.faces
        picks = self._settled(step).picks
        return None if any(map(picks, self.faces)) else ("none can show that", True)

    def _apply(self, step: Step) -> None:
        step = self._settled(step)
        ranked = any(target.ranked for target in step.targets)
        picked = {face for face in self.faces if ranked or step.picks(face)}
        others = self.faces if ranked else self.faces - picked
        if step.kind in CLAMPS:
            self.faces = {(max if step.kind == "min" else min)(f, step.number) for f in self.faces}
        elif step.slices:
            kept = step.number if step.kind == "keep" else max(self.most - step.number, 0)
            self.most = min(self.most, kept)
        elif step.kind in KEEPS:
            self.faces = picked if step.kind == "keep" else others
        elif picked and step.kind in REROLLS:
            once = step.kind == "reroll_once"
            self.faces = others | {face for face in self._fresh if once or not step.picks(face)}
        elif picked and step.kind in SPAWNS:
            self.faces |= self._fresh
            if step.kind == "penetrate":
                self.faces.add(min(self._fresh) - 1)
            limits = {"add_one": self.most + 1, "explode_once": 2 * self.most}
            self.most = limits.get(step.kind, math.inf)
        elif picked and step.kind == "compound":
            top = max(self._fresh)
            # A d6 that compounds on 6 passes over 6, 12, 18 ... and can stop anywhere else.
            skips = min(self._fresh) == 1 and step.targets == (Target("=", top),)
            lowest = min(picked) if min(self._fresh) >= 0 else -math.inf
            sums = {x for x in self._landmarks if x >= lowest and not (skips and x % top == 0)}
            self.faces = others | sums
