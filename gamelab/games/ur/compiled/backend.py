"""What `solve` and `simulate` call: each method gives None if the general engine must do it."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from joblib import cpu_count

from gamelab import _cache
from gamelab._progress import progress
from gamelab.chance import Dist
from gamelab.chance.checks import Array
from gamelab.engine import Bot, End, bots, solve
from gamelab.engine.exact.graph import MAX_STATES, TooLarge
from gamelab.engine.exact.policy import BestBot
from gamelab.engine.exact.solver import Solution
from gamelab.engine.play import bot_names
from gamelab.engine.results.sample import PlayedGames, Sample
from gamelab.engine.sampling.transcript import TranscribingPlay, Transcript
from gamelab.games.ur import bots as ur_bots
from gamelab.games.ur.compiled import rollouts
from gamelab.games.ur.compiled.index import build_index, fits
from gamelab.games.ur.compiled.tablebase import MayNotEnd, Tables
from gamelab.games.ur.game import Ur
from gamelab.games.ur.state import CELL, WAITING, Position

#: The general engine times a game of this many positions in about a second.
_SOON_TIMED = 30_000
_BATCH = 5000


class Kernel:
    def __init__(self, game: Ur) -> None:
        self.game = game

    def solve(self) -> Solution | None:
        game = self.game
        if not fits(game):
            return None
        if game.frags:
            # Boards, times turns, times leads. In a short game most boards are out of reach.
            states = Tables(game).size(game.pieces, game.pieces) * 2 * game.turns**2
            if game.turns > 4 and states > 2 * MAX_STATES:
                raise TooLarge(
                    f"{game.title} has in the order of {states:.0e} states, at about 600 bytes "
                    "each. Use fewer pieces or turns, simulate with ur.expectimax, or try it "
                    "anyway with general=True and max_states=."
                )
            return None
        values = values_of(game)
        return None if values is None else Solution(game, _Outcomes(values), values)

    def is_quick(self) -> bool:
        return fits(self.game) and not self.game.frags and Tables(self.game).is_quick()

    def simulate(
        self, seated: Sequence[Bot], games: int, seed: int, max_steps: int
    ) -> Sample | None:
        match = Match.of(self.game, seated, seed, max_steps)
        if match is None:
            return None
        column = dict(zip(rollouts.COLUMNS, match.rows(games).T, strict=True))
        ends, which = np.unique(column["end"], return_inverse=True)
        endings = [(End(0), End(1), End(), None)[end] for end in ends]
        counted = [x for x in rollouts.TALLIES if x == "decisions" or column[x].any()]
        counts = {name: column[name] for name in ("rolls", *counted)}
        played = PlayedGames(
            endings, which, column["rolls"], counts, {"lead": column["lead"] * 1.0}
        )
        return Sample(self.game, bot_names(seated), played, seed, match.replay)


class Values:
    """Each seat's chance to win from any position."""

    def __init__(self, game: Ur) -> None:
        self.game, self.tables = game, Tables(game)
        self.tables.solve()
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


def values_of(game: Ur) -> Values | None:
    return _values_of(game, _cache.folder())


@lru_cache(maxsize=16)
def _values_of(game: Ur, folder: Path) -> Values | None:
    try:
        return Values(game)
    except MayNotEnd:
        return None


class _Outcomes:
    """The tables give the endings. Length and tallies are left to the general engine."""

    def __init__(self, values: Values) -> None:
        self.game, self.positions = values.game, values.tables.positions
        self.endings = dict(zip((End(0), End(1)), values(self.game.start()), strict=True))

    def is_timed(self, extras: bool) -> bool:
        return extras and self.positions <= _SOON_TIMED

    @cached_property
    def _chain(self) -> Any:
        # A position is a state for each seat.
        if 2 * self.positions > MAX_STATES:
            raise TooLarge(
                f"{self.game.title} is solved for its chances only: it has too many positions "
                "for an exact length or tallies. Sample them with gl.simulate(game, ur.perfect)."
            )
        return solve(self.game, general=True)._outcomes

    def length(self) -> Dist:
        return self._chain.length()

    def mean_length(self) -> float:
        return self._chain.mean_length()

    def tallies(self) -> dict[str, float]:
        return self._chain.tallies()


class Match:
    """Two compiled bots at a game. Each game depends only on the seed and its own number."""

    def __init__(self, game: Ur, kinds: list[int], seed: int, max_steps: int) -> None:
        self.game, self.kinds, self.seed, self.max_steps = game, kinds, seed, max_steps
        self.rules, self.index = rollouts.build_rules(game), build_index(game)
        self.values = values_of(game) if rollouts.PERFECT in kinds else None

    @staticmethod
    def of(game: Ur, seated: Sequence[Bot], seed: int, max_steps: int) -> "Match | None":
        known = [bots.random, ur_bots.greedy, ur_bots.expectimax, ur_bots.perfect]
        kinds = []
        for bot in seated:
            if type(bot) is BestBot and isinstance(bot.value, Values) and bot.game == game:
                bot = ur_bots.perfect
            if bot not in known:
                return None
            kinds.append(known.index(bot))
        if not fits(game) or (rollouts.PERFECT in kinds and (game.frags or not values_of(game))):
            return None
        return Match(game, kinds, seed, max_steps)

    def rows(self, games: int) -> Array:
        """A row of `rollouts.COLUMNS` for each game."""
        batches = [range(x, min(x + _BATCH, games)) for x in range(0, games, _BATCH)]
        parts = []
        with progress("Playing", "games", games) as bar, ThreadPoolExecutor(cpu_count()) as pool:
            for part, _ in pool.map(self._play, batches):
                parts.append(part)
                bar.update(len(part))
        return np.concatenate(parts)

    def steps(self, numbers: range) -> tuple[Array, Array]:
        """These games' rows, and a row of `rollouts.LOG` for each of their steps."""
        rows, _ = self._play(numbers)
        return self._play(numbers, rows[:, rollouts.COLUMNS.index("rolls")].sum())

    def replay(self, number: int) -> Transcript:
        """The kernel's rolls and moves, put through the plain rules."""
        answers = self.steps(range(number, number + 1))[1][:, -2:].ravel()
        script = _Scripted(self.game, [bots.random] * 2)
        script.answers = iter(answers[answers != rollouts.NO_MOVE].tolist())
        return script.transcribe(self.seed, number, self.max_steps)

    def _play(self, numbers: range, logged: int = 0) -> tuple[Array, Array]:
        streams = np.random.PCG64(self.seed).advance(numbers.start).random_raw(len(numbers))
        rows = np.zeros((len(numbers), len(rollouts.COLUMNS)), np.int64)
        log = np.zeros((logged, len(rollouts.LOG)), np.int64)
        layers = self.values.addresses() if self.values else np.zeros((1, 1), np.int64)
        kinds = np.array(self.kinds)
        rollouts.play(self.rules, self.index, layers, kinds, streams, self.max_steps, rows, log)
        return rows, log


class _Scripted(TranscribingPlay):
    __slots__ = ("answers",)
    answers: Any

    def roll(self, dice: Any) -> Any:
        return self._log("roll", None, dice, next(self.answers))

    def choose(self, seat: int, options: Any) -> Any:
        return self._log("choose", seat, options, options[options.index(next(self.answers))])
