"""A whole `Dist` as a target, with total variation as the distance from it."""

import re
from typing import Any

import numpy as np

from gamelab.balance.model import WEAK_BOT, Measures
from gamelab.chance import Dist
from gamelab.chance.frequencies import games_behind
from gamelab.engine import Result

DISTANCE = "distance"
#: A fit is poor if it gives some set of outcomes a chance that is wrong by more than this.
POOR_FIT = 0.25


class Fit:
    """Reads a model's answer as its distance from `target`. `of` picks a Dist of a Result."""

    def __init__(self, target: Dist, of: str | None) -> None:
        if target.shape:
            raise ValueError(f"target is a batch of shape {target.shape}; choose one setting.")
        self.target, self.of = target, of

    def dist(self, answer: Any) -> Dist:
        if isinstance(answer, Result) and self.of == "length":
            answer = answer.length
        elif isinstance(answer, Result) and (seat := re.fullmatch(r"score_(\d+)", self.of or "")):
            answer = dict(enumerate(answer.score)).get(int(seat[1]), answer)
        elif self.of is not None and isinstance(answer, Dist):
            raise ValueError(f"target is a whole Dist, so leave out of={self.of!r}.")
        if not isinstance(answer, Dist):
            raise TypeError(
                'target is a Dist, so the model must give one too, or a Result with of="length" or '
                f'a seat\'s score, as in of="score_0". It gave a {type(answer).__name__}.'
            )
        return answer

    def __call__(self, answer: Any) -> Measures:
        dist = self.dist(answer)
        wanted = dict(zip(self.target.outcomes.tolist(), self.target.chances, strict=True))
        aims = np.array([wanted.pop(outcome, 0.0) for outcome in dist.outcomes.tolist()], float)
        apart = abs(np.asarray(dist.chances, float) - aims).sum(axis=-1) + sum(wanted.values())
        row = Measures({DISTANCE: apart / 2 if dist.shape else float(apart / 2)})
        row.games = games_behind(dist)
        if getattr(answer, "caution", ""):
            row[WEAK_BOT] = 1.0
        return row
