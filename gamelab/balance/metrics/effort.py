"""How much of a game can be afforded. Work is counted and never timed, so results repeat."""

import sys
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from gamelab.engine.errors import TooLarge
from gamelab.engine.game import Bot, Game
from gamelab.engine.sampling.rollout import SamplingPlay

#: Function calls, at several million a second: in one batch of games, and in exploring a game.
BATCH, EXPLORING = 12_000_000, 16_000_000
_SIZES = (100, 200, 500, 1000, 2000, 5000)
_PILOT_GAMES, _PILOT_STEPS, _MOST_STEPS = 8, 1000, 1_000_000


class Pace(NamedTuple):
    """What an average game takes."""

    steps: float
    decisions: float
    calls: float

    @property
    def games(self) -> int:
        """The size of a batch. The sizes are few, so that a small edit seldom changes it."""
        return max([size for size in _SIZES if size * self.calls <= BATCH], default=_SIZES[0])


def pace_of(game: Game, bots: Sequence[Bot], max_steps: int) -> Pace:
    """Count the function calls in a few games, once a first run has filled any caches."""
    play, games, steps, decisions, calls = SamplingPlay(game, bots), 0, 0, 0, 0

    def count(frame: Any, event: str, argument: Any) -> None:
        nonlocal calls
        calls += event in ("call", "c_call")

    while games < _PILOT_GAMES and steps < _PILOT_STEPS and calls < BATCH / 50:
        steps += play.run(play.begin(0, games), max_steps)[1]
        decisions += play.decisions
        before: Any = sys.getprofile()
        sys.setprofile(count)
        try:
            play.run(play.begin(0, games), max_steps)
        finally:
            sys.setprofile(before if callable(before) else None)
            if hasattr(before, "enable"):  # cProfile cannot be put back through setprofile
                before.enable()
        games += 1
    return Pace(steps / games, decisions / games, calls / games)


def rationed(game: Game, pace: Pace) -> Callable[[Any, Any], Any]:
    """The game's `step`, which gives up when exploring has had its share of the work."""
    step, left = game.step, min(EXPLORING * pace.steps / pace.calls, _MOST_STEPS)

    def counted(state: Any, play: Any) -> Any:
        nonlocal left
        left -= 1
        if left < 0:
            raise TooLarge(f"{type(game).__name__} is too large to explore quickly.")
        return step(state, play)

    return counted
