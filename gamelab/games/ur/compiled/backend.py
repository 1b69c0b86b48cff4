"""Ur's `Backend`: the compiled solver and games, as `solve` and `simulate` call them."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from joblib import cpu_count

from gamelab.chance import Array
from gamelab.engine import BestBot, Bot, End, Limits, PlayedGames, Progress, TooLarge, bots
from gamelab.gamedata import cache_folder

from .. import bots as ur_bots
from ..game import Ur
from ..state import CELL, WAITING, Position
from . import rollouts
from .index import Index, build_index, fits
from .tablebase import Tables

_BATCH = 5000
#: The bots that have compiled twins, in the order of their numbers in `rollouts`.
_TWINNED = [bots.random, ur_bots.greedy, ur_bots.expectimax, ur_bots.cautious, ur_bots.perfect]


@dataclass
class UrBackend:
    game: Ur

    def solve(self, jobs: int | None) -> "Values | None":
        game = self.game
        if fits(game) and game.frags:
            # Boards, times turns, times leads. In a short game most boards are out of reach.
            states = Tables(game).size(game.pieces, game.pieces) * 2 * game.turns**2
            if game.turns > 4 and states > 2 * Limits().states:
                raise TooLarge(
                    f"{game.title} has in the order of {states:.0e} states, at about 600 bytes "
                    "each. Use fewer pieces or turns, simulate with ur.expectimax, or try it "
                    "anyway with general=True and max_states=."
                )
        return values_of(game, jobs)

    def is_quick(self) -> bool:
        return fits(self.game) and not self.game.frags and Tables(self.game).is_quick()

    def simulate(
        self, seated: Sequence[Bot], seed: int, max_steps: int, games: int, jobs: int | None
    ) -> PlayedGames | None:
        if (match := compiled_match(self.game, seated, seed, max_steps, jobs)) is None:
            return None
        column = dict(zip(rollouts.COLUMNS, match.rows(games, jobs).T, strict=True))
        ends, which = np.unique(column["end"], return_inverse=True)
        endings = [(End(0), End(1), End(), None)[end] for end in ends]
        counted = [x for x in rollouts.TALLIES if x == "decisions" or column[x].any()]
        counts = {name: column[name] for name in ("rolls", *counted)}
        return PlayedGames(endings, which, column["rolls"], counts, {"lead": column["lead"] * 1.0})

    def answers(self, seated: Sequence[Bot], seed: int, max_steps: int, number: int) -> list[Any]:
        match = compiled_match(self.game, seated, seed, max_steps)
        assert match is not None
        answers = match.steps(range(number, number + 1))[1][:, -2:].ravel()
        return answers[answers != rollouts.NO_MOVE].tolist()


class Values:
    """Each seat's chance to win from any position."""

    def __init__(self, game: Ur) -> None:
        self.game, self.tables = game, Tables(game)
        self.states = 2 * self.tables.positions  # a position is a state for each seat
        self.piece = rollouts.build_rules(game).piece.tolist()

    def __call__(self, state: Any) -> tuple[float, ...]:
        if type(state) is End:
            return state.shares(2)
        self._check(state)
        own, other = (
            sum(self.piece[square - CELL] for square in state.sides[seat])
            for seat in (state.seat, 1 - state.seat)
        )
        a, b, place = rollouts.locate(self.tables.index, self.game.pieces, own, other)
        edge = float(self.tables.layers[a, b][place]) * (-1 if state.seat else 1)
        return (1 + edge) / 2, (1 - edge) / 2

    def _check(self, state: Any) -> None:
        """The compiled index checks nothing, and would answer for some other position."""
        game, lowest = self.game, CELL if self.game.prison else WAITING
        if isinstance(state, Position) and state.seat in (0, 1):
            spots = [
                (square, game.path.is_shared(square) or seat + 2)
                for seat, side in enumerate(state.sides)
                for square in side
                if WAITING < square < game.off
            ]
            if len(set(spots)) == len(spots) and all(
                len(side) == game.pieces and lowest <= min(side) < game.off >= max(side)
                for side in state.sides
            ):
                return
        raise ValueError(
            f"{state!r:.200} is not a position of {game.title}. Make one with game.position()."
        )

    def addresses(self) -> Array:
        found = np.zeros((self.game.pieces + 1,) * 2, np.int64)
        for layer, values in self.tables.layers.items():
            found[layer] = values.ctypes.data
        return found

    def __reduce__(self) -> tuple[Any, ...]:
        return values_of, (self.game,)


def values_of(game: Ur, jobs: int | None = None) -> Values | None:
    """The game's values, solved once, or None if the compiled solver cannot give them."""
    if game.frags or not fits(game):
        return None
    values = _values_of(game, cache_folder())
    return values if values.tables.solve(_threads(jobs)) else None


@lru_cache(maxsize=16)
def _values_of(game: Ur, folder: Path) -> Values:
    return Values(game)


def _threads(jobs: int | None) -> int:
    return cpu_count() if jobs in (None, -1) else min(jobs, cpu_count())


def compiled_match(
    game: Ur, seated: Sequence[Bot], seed: int, max_steps: int, jobs: int | None = None
) -> "Match | None":
    """A match between the twins of these bots, or None if it needs the general engine."""
    kinds = []
    for bot in seated:
        if type(bot) is BestBot and isinstance(bot.value, Values) and bot.game == game:
            bot = ur_bots.perfect
        if bot not in _TWINNED or not fits(game):
            return None
        kinds.append(_TWINNED.index(bot))
    values = None
    if rollouts.PERFECT in kinds and (values := values_of(game, jobs)) is None:
        return None
    return Match(rollouts.build_rules(game), build_index(game), values, kinds, seed, max_steps)


@dataclass
class Match:
    """Two compiled bots at a game. Each game depends only on the seed and its own number."""

    rules: rollouts.Rules
    index: Index
    values: Values | None
    kinds: list[int]
    seed: int
    max_steps: int

    def rows(self, games: int, jobs: int | None) -> Array:
        """A row of `rollouts.COLUMNS` for each game."""
        batches = [range(x, min(x + _BATCH, games)) for x in range(0, games, _BATCH)]
        parts, threads = [], _threads(jobs)
        with Progress("Playing", "games", games) as bar, ThreadPoolExecutor(threads) as pool:
            for part, _ in pool.map(self._play, batches):
                parts.append(part)
                bar.update(len(part))
        return np.concatenate(parts)

    def steps(self, numbers: range) -> tuple[Array, Array]:
        """These games' rows, and a row of `rollouts.LOG` for each of their steps."""
        rows, _ = self._play(numbers)
        return self._play(numbers, rows[:, rollouts.COLUMNS.index("rolls")].sum())

    def _play(self, numbers: range, logged: int = 0) -> tuple[Array, Array]:
        streams = np.random.PCG64(self.seed).advance(numbers.start).random_raw(len(numbers))
        rows = np.zeros((len(numbers), len(rollouts.COLUMNS)), np.int64)
        log = np.zeros((logged, len(rollouts.LOG)), np.int64)
        layers = self.values.addresses() if self.values else np.zeros((1, 1), np.int64)
        kinds = np.array(self.kinds)
        rollouts.play(self.rules, self.index, layers, kinds, streams, self.max_steps, rows, log)
        return rows, log
