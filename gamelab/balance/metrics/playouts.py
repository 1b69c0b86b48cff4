"""Playing games out from their middle. The work comes in lots that any core can take."""

import math
from collections.abc import Callable, Sequence
from random import Random
from typing import Any, NamedTuple

import numpy as np

from gamelab.chance.checks import Array
from gamelab.engine import Bot, End, Game, NeedsRecall, Rollout, SamplingPlay, Utility


class Table(NamedTuple):
    game: Game
    bots: Sequence[Bot]
    seed: int
    max_steps: int


def each_lot(work: Callable[..., list[Any]], lots: Sequence[Any], span: range) -> list[Any]:
    return [found for number in span for found in work(number, lots[number])]


def from_moments(table: Table, playouts: int, lot: int, starts: Sequence[Any]) -> list[Any]:
    """From each (step, state): each seat's mean share and its standard error, or None if the bots
    cannot take up a game in its middle."""
    # The word is part of the seed: another would change every released figure from playouts.
    dice = Random(f"courses {table.seed}{f' {lot}' * bool(lot)}")
    play, found = SamplingPlay(table.game, table.bots, dice), []
    for step, state in starts:
        shares = np.zeros((playouts, table.game.players))
        for turn in range(playouts):
            play.reset()
            try:
                end, _ = play.run(state, table.max_steps - step)
            except NeedsRecall:
                return [None] * len(starts)
            shares[turn] = (end or End()).shares(table.game.players)
        found.append((shares.mean(axis=0), shares.std(axis=0, ddof=1) / math.sqrt(playouts)))
    return found


def from_options(table: Table, stake: Utility, _: int, trials: Sequence[Any]) -> list[Array]:
    """For each decision, what each option got on each set of dice, as a part of the stakes."""
    play, found = Rollout(SamplingPlay(table.game, table.bots, Random(0))), []
    for state, seen, seat, options, seeds in trials:
        found.append(shares := np.zeros((len(options), len(seeds))))
        for turn, luck in enumerate(seeds):
            for place, option in enumerate(options):
                play.live.generator.seed(luck)  # every option meets the same dice
                end = play.finish(state, seen, seat, option, table.max_steps)
                shares[place, turn] = stake(end)[seat] / stake.spread
    return found
