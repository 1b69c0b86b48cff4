"""`Solution`: the result of best play."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from gamelab._lazy import pd
from gamelab.chance import Dist
from gamelab.engine.endings import End, Utility
from gamelab.engine.errors import TooLarge
from gamelab.engine.exact.extensive_form import MarkovGame
from gamelab.engine.exact.graph import MAX_STATES, Limits
from gamelab.engine.exact.markov_chain import MarkovChain
from gamelab.engine.exact.policy import StateValues
from gamelab.engine.exact.strategy_table import strategy_table
from gamelab.engine.exact.value_iteration import exploitability
from gamelab.engine.game import Game
from gamelab.engine.lookalikes import has_lookalikes
from gamelab.engine.results.result import BySeat, Outcomes, Result

if TYPE_CHECKING:
    from gamelab.engine.backend import Values


class Solution(Result):
    """The result of best play, with the `bot` that plays it and the worth of any position."""

    def __init__(
        self,
        game: Game,
        outcomes: Outcomes,
        bot: Any,
        utility: Utility,
        limits: Limits | None = None,
    ) -> None:
        super().__init__(game, "exact, with best play", outcomes)
        self.bot, self._utility, self._limits = bot, utility, limits or Limits()
        if utility.scored and (game.players > 1 or self.win[0] < 1 - 1e-12):
            self.method = self.method.replace("best play", "best play for the mean score")

    @cached_property
    def exploitability(self) -> float:
        """The most that any seat gains by leaving its strategy, in what it plays for."""
        chain: Any = self._outcomes
        chain = chain.chain if isinstance(chain, BackendOutcomes) else chain
        return exploitability(chain.graph, chain.policy, self._utility)

    def strategy(self) -> "pd.DataFrame":
        """A row for each option of each decision: `seat`, `view`, `option` and three figures.

        `chance` is how often best play takes the option there, `worth` what the seat then gets
        on average, and `reach` how often the decision comes up in a game.
        """
        form = MarkovGame(self.game, self._limits)
        bots = [self.bot] * self.game.players
        table = strategy_table(form, form.poll(bots, everywhere=True), self.method)
        table.attrs["open"] = True  # nothing is hidden, so options are mixed only where they tie
        return table

    def value(self, state: Any) -> BySeat:
        """What each seat can expect from this state: its share, or the score that it plays for."""
        return self.bot.value(state)

    def options(self, state: Any, seen: Sequence[Any] = ()) -> dict[Any, float]:
        """The worth of each option, to the seat that decides next after the answers `seen`."""
        worths = self.bot.worths(state, tuple(seen))
        has_lookalikes(option for option, _ in worths)  # warns: a dict holds only one of them
        return dict(worths)


class BackendOutcomes(Outcomes):
    """A backend's values give the endings. Length and tallies are left to the general engine."""

    def __init__(self, game: Game, values: "Values") -> None:
        self.game, self.unexplored = game, values.states
        self.endings = {End(seat): chance for seat, chance in enumerate(values(game.start()))}

    @cached_property
    def chain(self) -> MarkovChain:
        if self.unexplored > MAX_STATES:
            raise TooLarge(
                f"{type(self.game).__name__} is solved for its chances only: it has too many "
                "positions for an exact length, tallies or exploitability. Sample games with "
                "gl.simulate(game, gl.solve(game).bot)."
            )
        return StateValues(self.game, Limits()).solve_from(self.game.start())

    def length(self) -> Dist:
        return self.chain.length()

    def mean_length(self) -> float:
        return self.chain.mean_length()

    def tallies(self) -> dict[str, float]:
        return self.chain.tallies()
