"""How much work a game takes. It is counted in function calls, never timed, so results repeat."""

import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

from gamelab.engine.game import Bot, Game
from gamelab.engine.sampling.preflight import preflight
from gamelab.engine.sampling.rollout import SamplingPlay

_PILOT_GAMES, _PILOT_STEPS, _PILOT_CALLS = 8, 1000, 240_000


class Pace(NamedTuple):
    """What an average game takes."""

    steps: float
    decisions: float
    calls: float

    @classmethod
    def of(cls, game: Game, bots: Sequence[Bot], seed: int, max_steps: int) -> "Pace":
        """Count the calls in a few games, each once a first run has filled any caches.

        A bot that thinks in compiled code can state what that is worth, as `calls_in_a_decision`.
        """
        preflight(game, bots, seed, max_steps)
        play, games, steps, decisions, calls = SamplingPlay(game, bots), 0, 0, 0, 0

        def count(frame: Any, event: str, argument: Any) -> None:
            nonlocal calls
            calls += event in ("call", "c_call")

        while games < _PILOT_GAMES and steps < _PILOT_STEPS and calls < _PILOT_CALLS:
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
        unseen = sum(getattr(bot, "calls_in_a_decision", 0) for bot in bots) / len(bots)
        return cls(steps / games, decisions / games, (calls + unseen * decisions) / games)
