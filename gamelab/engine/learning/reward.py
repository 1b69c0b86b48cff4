"""What the network is trained to get from an ending."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gamelab.engine.endings import End, Utility
from gamelab.engine.game import Game

#: The lean on scores at the start of training, and at its end.
LEAN = 0.9, 0.2


@dataclass(frozen=True)
class Reward:
    """An ending's utility on a standard scale, which early in training leans on the scores."""

    utility: Utility
    centre: float
    scale: float
    #: What standardises a lead in score. It is 0 if leads say nothing about who wins.
    lead_scale: float
    #: A lone seat's lead is over its usual score.
    usual: float = 0.0

    @classmethod
    def of(cls, game: Game, endings: Sequence[End | None]) -> "Reward":
        utility = Utility.of(game, endings)
        worths = np.array([utility(end) for end in endings])
        if utility.scored:
            return cls(utility, _rounded(worths.mean()), _rounded(worths.std()) or 1.0, 0.0)
        leads, lead_scale = np.array([_leads(end, game.players) for end in endings]), 0.0
        if spread := _rounded(leads.std()):
            # A lone seat that never wins at random has only its score to go by.
            agree = float(game.players == 1)
            if worths.std():
                agree = np.corrcoef(leads.ravel(), worths.ravel())[0, 1]
            lead_scale = float(np.sign(agree)) / spread if abs(agree) > 0.3 else 0.0
        usual = _rounded(leads.mean()) if game.players == 1 else 0.0
        return cls(utility, 1 / max(game.players, 2), 0.5, lead_scale, usual)

    def __call__(self, end: End | None, lean: float = LEAN[1]) -> list[float]:
        """`lean` is the part that is the lead in score, which says more than who won."""
        worths = [(worth - self.centre) / self.scale for worth in self.utility(end)]
        if not self.lead_scale or end is None or not end.scores:
            return worths
        leads = (
            max(-3, min((x - self.usual) * self.lead_scale, 3)) for x in _leads(end, len(worths))
        )
        return [(1 - lean) * x + lean * lead for x, lead in zip(worths, leads, strict=True)]


def _leads(end: End | None, players: int) -> list[float]:
    scores = (end and end.scores) or (0,) * players
    return [x - (sum(scores) - x) / max(players - 1, 1) for x in scores]


def _rounded(figure: Any) -> float:
    return float(f"{figure:.6g}")
