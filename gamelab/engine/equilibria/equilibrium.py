"""`Equilibrium`: the `Solution` of a game with secrets or blind choices."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

from gamelab._lazy import pd
from gamelab._warnings import warn
from gamelab.chance.checks import Array, brief
from gamelab.engine.equilibria import search
from gamelab.engine.equilibria.exploitability import utilities
from gamelab.engine.equilibria.mixed_bot import MixedBot
from gamelab.engine.equilibria.sequence_form_lp import WIDENED_SLOTS
from gamelab.engine.errors import NotExact
from gamelab.engine.exact.extensive_form import ExtensiveForm
from gamelab.engine.exact.game_tree import GameTree
from gamelab.engine.exact.markov_chain import MarkovChain
from gamelab.engine.exact.profile import StrategyProfile
from gamelab.engine.exact.solution import Solution
from gamelab.engine.exact.strategy_table import strategy_table
from gamelab.engine.results.result import BySeat


class Equilibrium(Solution):
    """Play from which no seat gains more than `exploitability` by changing its own strategy.

    It is `exact` if that is 0 but for rounding and, where all seats get the same, no joint plan
    can be better. Its figures are always exact for its `bot`.
    """

    def __init__(self, form: ExtensiveForm, tolerance: float | None, most_work: float) -> None:
        utility, self._form = form.utility, form
        utility.warn_of_guesses(form.graph.endings.values())
        self._search = partial(search.equilibrium, form, tolerance, min(most_work, search.MAX_WORK))
        found = self._search()
        self._strategy, gain = found.strategy, found.exploitability
        self.exact, self.exploitability = found.exact, gain
        self._chain = MarkovChain(form.graph, form.policy(self._strategy))
        bot = MixedBot("best" if self.exact else "approximate best", form, self._strategy)
        super().__init__(form.game, self._chain, bot, utility)
        unit = "of score" if utility.scored else "of a win"
        gains = doubt = f"a seat could gain {gain:.2g} {unit}"
        if found.shortfall:
            doubt = f"a better joint plan may exist, by at most {found.shortfall:.2g} {unit}"
        if not self.exact:
            self.method = self.method.replace("exact, with", "approximate") + f" ({doubt})"
        if form.players > 1 and not utility.opposed:
            self.method += "; other equilibria may give other figures"
        if not found.settled:
            warn(
                f"No equilibrium of {type(form.game).__name__} was found within the tolerance of "
                f"{found.tolerance:.2g}: {gains} by leaving the best strategy met. Read its "
                "figures as those of strong bots, or solve a smaller version of the game."
            )

    def value(self, state: Any) -> BySeat:
        """What each seat can expect from this state, which it may not be able to see."""
        if state not in self._form.graph.codes:
            raise ValueError(f"{brief(state)} is not a state that this game can reach.")
        return tuple(self._form.value_at(state, self._values, self._chain.visits).tolist())

    def options(self, state: Any, seen: Sequence[Any] = ()) -> dict[Any, float]:
        """The worth of each option to the seat that is asked first after the answers `seen`."""
        form = self._form
        if isinstance(form, GameTree):
            raise ValueError(
                "With secrets, an option's worth depends on what its seat knows and not on the "
                "state. See the worth column of strategy()."
            )
        for number, decision in enumerate(form.decisions):
            if decision[:2] == (state, tuple(seen)):
                slots = range(form.first[number], form.first[number + 1])
                return {form.options[slot]: float(self._worths[slot]) for slot in slots}
        raise ValueError(f"No decision comes in state {brief(state)} after seen={brief(seen)}.")

    def strategy(self) -> "pd.DataFrame":
        return strategy_table(self._form, self._strategy, self.method)

    def _profile(self) -> StrategyProfile:
        def solve_within(allowed: Array) -> tuple[Array, bool]:
            if not (found := self._search(allowed)).settled:
                raise NotExact("No equilibrium was found within the tolerance.")
            return utilities(self._form, found.strategy), found.exact

        form = self._form
        profile = StrategyProfile(self, self._chain, form, self._strategy, solve_within)
        small = isinstance(form, GameTree) and len(self._strategy) <= WIDENED_SLOTS
        profile.widest = small and form.utility.opposed and self.exact
        return profile

    @cached_property
    def _values(self) -> Array:
        return self._form.values(self._strategy)

    @cached_property
    def _worths(self) -> Array:
        return self._form.worths(self._strategy, self._values)
