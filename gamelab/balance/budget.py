"""An exact result if one can be had quickly."""

import copy
import secrets
from collections.abc import Sequence
from typing import Any

from gamelab.chance import checks
from gamelab.engine import Game, Result, evaluate, simulate
from gamelab.engine.errors import NotExact, TooLarge
from gamelab.engine.game import Bot
from gamelab.engine.sampling.simulation import MAX_GAMES, check_jobs

# Work is counted and not timed, so that every machine gives the same answer.
_STEPS, _STATES, _PATHS = 400_000, 40_000, 20_000
_LIGHT_STATE = 40  # characters; a step from a longer state is charged in proportion


class Attempts:
    """Evaluates one game with bot after bot, and stops trying once it has proved too large."""

    def __init__(self, game: Game) -> None:
        self.game, self._too_large = game, False

    def exact(self, bots: Bot | Sequence[Bot] | None) -> Result | None:
        """The exact result, or None if it must be sampled. A fault in the rules is raised."""
        if self._too_large:
            return None
        try:
            result = evaluate(_metered(self.game), bots, max_states=_STATES, max_paths=_PATHS)
        except TooLarge:
            self._too_large = True
            return None
        except NotExact:
            return None
        result.game = self.game
        return result


def sampling(games: int, seed: int | None, jobs: int | None) -> dict[str, Any]:
    """Options for `simulate`, checked even if unused, with one seed that all runs share."""
    check_jobs(jobs)
    seed = secrets.randbits(48) if seed is None else checks.one_whole("seed", seed, 0, 2**63 - 1)
    return {"games": checks.one_whole("games", games, 2, MAX_GAMES), "seed": seed, "jobs": jobs}


def all_exact_or_all_sampled(
    runs: Sequence[tuple[Attempts, Bot | Sequence[Bot] | None]], options: dict[str, Any]
) -> list[Result]:
    """The result of each game with its bots, found alike so that they can be combined."""
    exact = []
    for attempts, bots in runs:
        if (result := attempts.exact(bots)) is None:
            return [simulate(each.game, seated, **options) for each, seated in runs]
        exact.append(result)
    return exact


def _metered(game: Game) -> Game:
    """A copy whose steps run out, counting those that bots take to look ahead."""
    step, calls, left = game.step, 0, float(_STEPS)

    def counted(state: Any, play: Any) -> Any:
        nonlocal calls, left
        calls += 1
        if not calls % 256:
            left -= 256 * max(1.0, len(repr(state)) / _LIGHT_STATE)
            if left < 0:
                raise TooLarge("The game is too large to evaluate quickly.")
        return step(state, play)

    metered = copy.copy(game)
    object.__setattr__(metered, "step", counted)
    return metered
