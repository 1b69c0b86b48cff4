"""`Policy`: a network as a bot."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from gamelab.chance.checks import Array
from gamelab.engine.learning.encoder import Encoder
from gamelab.engine.learning.network import Network, judge
from gamelab.engine.learning.reward import Reward
from gamelab.engine.play import weighted

#: A policy that mixes leaves out options with less than this part of the likeliest one's chance.
FAINT = 0.02


@dataclass(eq=False, repr=False)
class Policy:
    """Takes its likeliest option, or if it `mixes`, picks by chance where a bluff may pay."""

    encoder: Encoder
    network: Network
    #: What the critic predicts.
    reward: Reward
    mixes: bool
    __name__ = "learned"

    def __getstate__(self) -> dict[str, Any]:
        return {name: x for name, x in vars(self).items() if name != "_rows"}

    @cached_property
    def _rows(self) -> Array:
        return self.network.rows()

    def judge(
        self, view: Any, options: Sequence[Any], play: Any
    ) -> tuple[list[int], list[float], float]:
        """The place of each distinct option, its chance, and the critic's value of the position."""
        data, places = self.encoder(view, options, play.seat, play.seen)
        features = np.frombuffer(data, np.float32)
        chances, value = judge(self.network.weights, self._rows, features, len(places))
        return places, chances.tolist(), value

    def __call__(self, view: Any, options: Sequence[Any], play: Any) -> Any:
        if len(options) == 1:
            return options[0]
        places, chances, _ = self.judge(view, options, play)
        top = max(chances)
        if not self.mixes or self.encoder.is_open(options):
            return options[places[chances.index(top)]]
        mix = [pair for pair in zip(places, chances, strict=True) if pair[1] > FAINT * top]
        return options[mix[0][0] if len(mix) == 1 else play.roll(weighted(mix))]
