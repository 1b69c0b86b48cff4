"""`solve`: best play by everyone.

With one seat, or two whose shares add up to 1, the game has one value, found by minimax. Else
the seats take turns to play a best response until none changes. Without loops that is backward
induction; with them it may not settle, and then `solve` says so. Either way the policy is then
evaluated on its own, and must give the values that were claimed for it.
"""

from collections.abc import Callable, Sequence
from typing import Any

from gamelab.engine.errors import NotExact
from gamelab.engine.exact.expansion import MAX_PATHS
from gamelab.engine.exact.graph import (
    MAX_STATES,
    check_limits,
)
from gamelab.engine.exact.policy import BestBot, StateValues
from gamelab.engine.game import Game, check_game, has_secrets
from gamelab.engine.purity import first_state
from gamelab.engine.results.result import BySeat, Result


class Solution(Result):
    """The result of best play, with the `bot` that plays it and the worth of any position."""

    def __init__(
        self,
        game: Game,
        outcomes: Any,
        value: Callable[[Any], BySeat],
        max_paths: int = MAX_PATHS,
    ) -> None:
        super().__init__(game, "exact, with best play", outcomes)
        self.bot = BestBot(game, value, max_paths)
        if isinstance(value, StateValues):
            self._utility = value.utility
        if self._for_points and self.win[0] < 1 - 1e-12:
            self.method = self.method.replace("best play", "best play for the mean score")

    def value(self, state: Any) -> BySeat:
        """Each seat's expected share from this state; for one seat, its score if there is one."""
        return self.bot.value(state)

    def options(self, state: Any, seen: Sequence[Any] = ()) -> dict[Any, float]:
        """The worth of each option, to the seat that decides next after the answers `seen`."""
        return dict(self.bot.worths(state, tuple(seen)))


def solve(
    game: Game,
    *,
    general: bool = False,
    max_states: int = MAX_STATES,
    max_paths: int = MAX_PATHS,
) -> Solution:
    """Best play: each seat maximises its share, and a lone seat its mean score if there is one.

    Endless play is valued as a tie, and reported as unfinished. `general=True` ignores a bundled
    game's compiled kernel.

    >>> import gamelab as gl
    >>> class Nim(gl.Game):
    ...     def start(self):
    ...         return 0, 4
    ...     def step(self, state, play):
    ...         seat, sticks = state
    ...         sticks -= play.choose(seat, (1, 2))
    ...         return (1 - seat, sticks) if sticks > 0 else gl.End(winner=seat)
    >>> best = solve(Nim())
    >>> best.win, best.options((0, 4))
    ((1.0, 0.0), {1: 1.0, 2: 0.0})
    """
    check_game(game)
    limits = check_limits(max_states, max_paths)
    if has_secrets(game):
        raise NotExact(
            f"solve cannot take {type(game).__name__}, whose view() hides something. Use evaluate "
            "or simulate with bots, such as bots.search(), and compare them in a tournament."
        )
    kernel = None if general else game._kernel()
    if kernel is not None and (solution := kernel.solve()) is not None:
        return solution
    values = StateValues(game, limits)
    return Solution(game, values.solve_from(first_state(game)), values, max_paths)
