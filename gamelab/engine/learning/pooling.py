"""One sample from bots that learned a game apart, with intervals that allow for their luck."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from gamelab.engine.game import Game
from gamelab.engine.learning.learned_bot import LearnedBot
from gamelab.engine.results import intervals, measures
from gamelab.engine.results.sample import Sample
from gamelab.engine.sampling.simulation import Sampling, joined
from gamelab.engine.sampling.transcript import Transcript


class LearnedSample(Sample):
    """The games of each of `bots` against itself, one bot after another. `bot` is the first."""

    def __init__(self, game: Game, bots: Sequence[LearnedBot], parts: Sequence[Sample]) -> None:
        self.bot, self.bots, self._parts = bots[0], list(bots), parts
        caution = max((bot.caution for bot in bots), key=len)
        who = f"{len(bots)} bots that learned it apart" + f" (of one, {caution})" * bool(caution)
        who += "; best play may lie outside their intervals"
        played = joined([measures.played(part) for part in parts])
        super().__init__(game, who, played, parts[0].seed, self._replay_part)
        self.caution = caution

    def _replay_part(self, number: int) -> Transcript:
        part, number = divmod(number, self._parts[0].games)
        return self._parts[part].replay(number)

    @cached_property
    def intervals(self) -> dict[str, intervals.Interval]:
        return measures.allowing_for_learners(self, super().intervals)


def simulate_learners(game: Game, bots: Sequence[LearnedBot], sampling: Sampling) -> LearnedSample:
    """Each bot plays its share of the games, on dice of its own."""
    each = sampling._replace(games=-(-sampling.games // len(bots)))
    seeds = np.random.SeedSequence(sampling.seed).generate_state(len(bots)).tolist()
    parts = [
        each._replace(seed=seed).run(game, [bot] * game.players)
        for seed, bot in zip(seeds, bots, strict=True)
    ]
    return LearnedSample(game, bots, parts)
