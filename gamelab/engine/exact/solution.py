"""`Solution`: the result of best play."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from gamelab.chance import Dist
from gamelab.engine.endings import End
from gamelab.engine.errors import TooLarge
from gamelab.engine.exact.expansion import MAX_PATHS
from gamelab.engine.exact.graph import MAX_STATES, Limits
from gamelab.engine.exact.policy import BestBot, StateValues
from gamelab.engine.game import Game
from gamelab.engine.results.result import BySeat, Outcomes, Result

if TYPE_CHECKING:
    from gamelab.engine.backend import Values


class Solution(Result):
    """The result of best play, with the `bot` that plays it and the worth of any position."""

    def __init__(
        self,
        game: Game,
        outcomes: Outcomes,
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


class BackendOutcomes(Outcomes):
    """A backend's values give the endings. Length and tallies are left to the general engine."""

    def __init__(self, game: Game, values: "Values") -> None:
        self.game, self.unexplored = game, values.states
        self.endings = {End(seat): chance for seat, chance in enumerate(values(game.start()))}

    @cached_property
    def _chain(self) -> Outcomes:
        if self.unexplored > MAX_STATES:
            raise TooLarge(
                f"{type(self.game).__name__} is solved for its chances only: it has too many "
                "positions for an exact length or tallies. Sample them with "
                "gl.simulate(game, gl.solve(game).bot)."
            )
        return StateValues(self.game, Limits()).solve_from(self.game.start())

    def length(self) -> Dist:
        return self._chain.length()

    def mean_length(self) -> float:
        return self._chain.mean_length()

    def tallies(self) -> dict[str, float]:
        return self._chain.tallies()
