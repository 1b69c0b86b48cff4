"""Playing practice games, and turning their decisions into a batch to learn from.

A decision's advantage is the generalised advantage estimate (Schulman and others, 2016) along its
own seat's decisions, with no discount. A game depends only on the seed, its number and the network,
so it comes out the same on any worker.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from gamelab.chance.checks import Array
from gamelab.engine.game import Bot, Game
from gamelab.engine.learning.encoder import Encoder
from gamelab.engine.learning.network import Batch, Network, pick
from gamelab.engine.learning.reward import Reward
from gamelab.engine.lookalikes import place_of
from gamelab.engine.sampling.rollout import SamplingPlay
from gamelab.engine.sampling.simulation import MAX_STEPS

#: How far a decision is credited with what follows, and not with the critic's next value.
LAMBDA = 0.65
#: While a script is being copied, it makes this part of the moves, and the network the rest.
_LED = 0.9


class Lesson(NamedTuple):
    """What a round of practice is played with."""

    network: Network
    #: How far rewards lean on the lead in score, and whether the teacher's moves are copied.
    lean: float
    copying: bool


@dataclass
class SelfPlay:
    """All that a worker needs. With `rivals`, the learner takes one seat in turn against them."""

    game: Game
    encoder: Encoder
    reward: Reward
    seed: int
    rivals: Sequence[Bot] | None
    teacher: Bot | None

    def practise(self, lesson: Lesson, numbers: range) -> Batch:
        weights, rows, encode = lesson.network.weights, lesson.network.rows(), self.encoder
        teacher, led = self.teacher, lesson.copying
        logs: list[list[Any]] = [[] for _ in range(self.game.players)]

        def learner(view: Any, options: Sequence[Any], play: Any) -> Any:
            if len(options) == 1:
                return options[0]
            data, places = encode(view, options, play.seat, play.seen)
            if (count := len(places)) == 1:
                return options[0]
            features = np.frombuffer(data, np.float32)
            made, chance, value = pick(weights, rows, features, count, stream.uniform())
            taught = _place(teacher(view, options, play), options, places) if teacher else -1
            if led:
                made, chance = taught if stream.uniform() < _LED else made, 0.0
            logs[play.seat].append((data, count, made, chance, taught, value))
            return options[places[made]]

        decisions, tables = [], self._tables(learner, self.rivals)
        for number in numbers:
            table = tables[number % len(tables)]
            stream = table.bot_dice
            end, _ = table.run(table.begin(self.seed, number), MAX_STEPS)
            for log, reward in zip(logs, self.reward(end, lesson.lean), strict=True):
                for *made, value in reversed(log):
                    decisions.append((*made, reward - value, reward))
                    reward = value + LAMBDA * (reward - value)
                log.clear()
        data, *columns = zip(*decisions, strict=True) if decisions else [()] * 7
        starts = np.cumsum([0, *map(len, data)], dtype=np.int64)[:-1] // 4
        kinds = np.int64, np.int64, float, np.int64, float, float
        arrays = (np.array(x, kind) for x, kind in zip(columns, kinds, strict=True))
        return Batch(np.frombuffer(b"".join(data), np.float32), starts, *arrays)

    def examine(self, bots: tuple[Bot, Bot], numbers: range) -> Array:
        """For each deal, what the first bot gets in the second's place, less what that would."""
        bot, holder = bots
        field = self.rivals or [holder] * self.game.players
        tables = self._tables(bot, field), self._tables(holder, field)
        gains = np.zeros(len(numbers))
        for row, number in enumerate(numbers):
            seat = number % self.game.players
            for sign, table in zip((1, -1), (each[seat] for each in tables), strict=True):
                end, _ = table.run(table.begin(self.seed, number), MAX_STEPS)
                gains[row] += sign * self.reward.utility(end)[seat]
        return gains

    def _tables(self, bot: Bot, others: Sequence[Bot] | None) -> list[SamplingPlay]:
        seats = range(self.game.players)
        if others is None:
            return [SamplingPlay(self.game, [bot] * len(seats))]
        return [SamplingPlay(self.game, [*others[:x], bot, *others[x + 1 :]]) for x in seats]


def _place(choice: Any, options: Sequence[Any], places: list[int]) -> int:
    """Where a script's choice stands among the distinct options."""
    if choice not in options:
        raise ValueError(f"The start= bot chose {choice!r:.60}, not one of {options!r:.200}.")
    return place_of([options[place] for place in places], choice)


def joined(batches: Sequence[Batch]) -> Batch:
    offsets = np.cumsum([0, *(len(batch.features) for batch in batches)])
    moved = (x._replace(starts=x.starts + at) for x, at in zip(batches, offsets, strict=False))
    return Batch(*map(np.concatenate, zip(*moved, strict=True)))
