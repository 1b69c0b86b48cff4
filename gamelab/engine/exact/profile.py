"""A strategy profile: a game's graph with a chance on every edge, and what can be asked of it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from gamelab.chance import Dist
from gamelab.chance.checks import Array
from gamelab.engine.endings import Utility
from gamelab.engine.errors import NeedsRecall
from gamelab.engine.exact.decisions import DecisionRecorder
from gamelab.engine.exact.expansion import StepExpander
from gamelab.engine.exact.extensive_form import ExtensiveForm
from gamelab.engine.exact.game_tree import GameTree
from gamelab.engine.exact.graph import Limits, build
from gamelab.engine.exact.markov_chain import MarkovChain
from gamelab.engine.exact.solution import Solution
from gamelab.engine.exact.value_iteration import Payoff, best_play, expected, mean_values
from gamelab.engine.game import Bot, Game
from gamelab.engine.play import bot_names, cautions
from gamelab.engine.purity import first_state
from gamelab.engine.results import measures
from gamelab.engine.results.result import Outcomes, Result


def evaluate_profile(
    game: Game, bots: Sequence[Bot], limits: Limits, every_option: bool = False
) -> "Profile":
    """The play of these bots. With `every_option`, the graph also has those they do not take."""
    method = f"exact, with {bot_names(bots, game)}"
    recorder = DecisionRecorder(game, bots) if every_option else None
    play = recorder or StepExpander(game, game.players, game.step, bots)
    profile: Profile
    try:
        graph = build(play, first_state(game), limits)
    except NeedsRecall:
        tree = GameTree(game, limits)
        chain = MarkovChain(tree.graph, tree.policy(strategy := tree.poll(bots)))
        profile = StrategyProfile(Result(game, method, chain), chain, tree, strategy)
    else:
        chain = MarkovChain(graph, graph.chance)
        profile = Profile(Result(game, method, chain), chain, recorder)
    profile.result.caution = cautions(bots, game)
    return profile


class Recomputed(Outcomes):
    """The endings that another process found. Its graph is too large to send, so for lengths and
    tallies it is built again here."""

    def __init__(self, game: Game, bots: Sequence[Bot], endings: Any) -> None:
        self._game, self._bots, self.endings = game, bots, endings

    @staticmethod
    def summary(result: Result) -> tuple[str, Any]:
        return result.method, measures.endings(result)

    @classmethod
    def result(cls, game: Game, bots: Sequence[Bot], method: str, endings: Any) -> Result:
        result = Result(game, method, cls(game, bots, endings))
        result.caution = cautions(bots, game)
        return result

    @cached_property
    def _whole(self) -> Result:
        return evaluate_profile(self._game, self._bots, Limits()).result

    def length(self) -> Dist:
        return self._whole.length

    def mean_length(self) -> float:
        return measures.of(self._whole)["length"]

    def tallies(self) -> dict[str, float]:
        return self._whole.tallies


class Profile:
    """Its arrays have a row for each node: the start of a step, a roll, a decision or an ending."""

    #: Whether this is best play that is known to take every option that any best play does.
    widest = False

    def __init__(
        self, result: Result, chain: MarkovChain, recorder: DecisionRecorder | None
    ) -> None:
        self.result, self.players, self._recorder = result, result.game.players, recorder
        self._graph, self._policy = chain.graph, chain.policy
        self.start, self.visits = chain.graph.start, chain.visits
        self.has_every_option = recorder is not None

    @cached_property
    def utility(self) -> Utility:
        return Utility.of(self.result.game, self._graph.endings.values())

    @cached_property
    def between_steps(self) -> Array:
        """Whether each node is the start of a step, or an ending."""
        return np.bincount(self._graph.roots, minlength=len(self.visits)) > 0

    @cached_property
    def shares(self) -> Array:
        """Each seat's expected share from each node."""
        return self.expected(Utility(self.players))

    def shares_at(self, state: Any) -> Array:
        return self.shares[self._graph.node_of(state)]

    def expected(self, payoff: Payoff) -> Array:
        """The mean of each of an ending's payoffs, from each node."""
        return expected(self._graph, self._policy, payoff)

    def until(self, stops: Array, payoff: Array) -> Array:
        """The mean `payoff` at the first stop or ending from each node on."""
        cut = replace(self._graph, chance=self._policy).keeping(~self._graph.by_edge(stops))
        return mean_values(cut, cut.chance, np.where(cut.sizes == 0, payoff, 0.0))

    def after(self, nodes: Array, values: Array) -> float:
        """The total, over an average game's visits to these nodes, of the next node's value."""
        reach = self._graph.by_edge(self.visits * nodes) * self._policy
        return float(reach @ values[self._graph.target])

    @cached_property
    def offers(self) -> list[tuple[Sequence[Any], float]]:
        """Each decision's options, and how often it is met in games that finish."""
        assert self._recorder is not None
        met = (self.visits * self._finishes)[self._graph.owner >= 0] * self._recorder.counts
        return [(x.options, n) for x, n in zip(self._recorder.decisions, met.tolist(), strict=True)]

    def option_values(self, payoff: Payoff) -> tuple[Array, Array]:
        """The chance of each option of `offers` in turn, and its worth to the seat that decides.

        The worth is NaN where the other seats never lead to the decision and so say nothing.
        """
        owner = self._graph.by_edge(self._graph.owner)
        worth = self.expected(payoff)[self._graph.target[owner >= 0], owner[owner >= 0]]
        return self._policy[owner >= 0], worth

    def with_errors(self, seat: int, careless: Sequence[int], error: float) -> float:
        """A seat's utility when the `careless` seats make this part of their moves at random."""
        graph = self._graph
        slipping = (1 - error) * self._policy + error / graph.by_edge(graph.sizes)
        slips = graph.by_edge(np.isin(graph.owner, careless))
        return self._opening(seat, np.where(slips, slipping, self._policy))

    def cost_of_forbidding(self, banned: Callable[[Any], Any]) -> tuple[list[float], bool]:
        """The utility that each seat loses when it alone may not take these options, and whether
        that is exact.

        Best play is found again. Other bots pick another option at random, and nobody adapts.
        """
        graph, owner = self._graph, self._graph.by_edge(self._graph.owner)
        source = graph.by_edge(np.arange(len(graph.owner)))

        def total(by_edge: Array) -> Array:
            return np.bincount(source, by_edge, len(graph.owner))[source]

        marked = np.zeros(len(owner), dtype=bool)
        marked[owner >= 0] = [bool(banned(x)) for each, _ in self.offers for x in each]
        left, costs = total(~marked), []
        for seat in range(self.players):
            gone = marked & (left > 0) & (owner == seat)
            if isinstance(self.result, Solution):
                after = best_play(graph.keeping(~gone), self.utility)[0][graph.start, seat]
            else:
                moved = total(self._policy * gone) / np.maximum(left, 1)
                after = self._opening(seat, (self._policy + moved) * ~gone)
            costs.append(self._opening(seat, self._policy) - after)
        return costs, True

    def _opening(self, seat: int, policy: Array) -> float:
        return expected(self._graph, policy, lambda end: [self.utility(end)[seat]])[self.start, 0]

    @cached_property
    def _finishes(self) -> Array:
        return self.expected(lambda end: [end is not None])[:, 0]


class StrategyProfile(Profile):
    """The profile of a strategy by information set, where a seat may not know its node."""

    def __init__(
        self,
        result: Result,
        chain: MarkovChain,
        form: ExtensiveForm,
        strategy: Array,
        solve_within: Callable[[Array], tuple[Array, bool]] | None = None,
    ) -> None:
        """For best play, `solve_within` gives the seats' utilities with only some slots allowed,
        and whether they are exact."""
        super().__init__(result, chain, None)
        self._form, self._strategy, self._solve_within = form, strategy, solve_within
        self.has_every_option = True

    def shares_at(self, state: Any) -> Array:
        return self._form.value_at(state, self.shares, self.visits)

    @cached_property
    def offers(self) -> list[tuple[Sequence[Any], float]]:
        form = self._form
        met = form.totals(form.taken(self._strategy, self.visits * self._finishes)).tolist()
        offered = (form.options[low:high] for low, high in pairwise(form.first))
        return list(zip(offered, met, strict=True))

    def option_values(self, payoff: Payoff) -> tuple[Array, Array]:
        worths = self._form.worths(self._strategy, self.expected(payoff))
        return self._strategy[1:], worths[1:]

    def with_errors(self, seat: int, careless: Sequence[int], error: float) -> float:
        form = self._form
        slipping = (1 - error) * self._strategy + error / form.by_slot(form.sizes, 1)
        strategy = np.where(np.isin(form.owner, careless), slipping, self._strategy)
        return self._opening(seat, form.policy(strategy))

    def cost_of_forbidding(self, banned: Callable[[Any], Any]) -> tuple[list[float], bool]:
        form, strategy, costs, exact = self._form, self._strategy, [], True
        marked = np.array([False, *(bool(banned(option)) for option in form.options[1:])])
        left = form.by_slot(form.totals(1 - marked), 1)
        for seat in range(self.players):
            gone = marked & (left > 0) & (form.owner == seat)
            if self._solve_within and strategy[gone].any():
                utilities, solved = self._solve_within(~gone)
                after, exact = utilities[seat], exact and solved
            else:
                moved = form.by_slot(form.totals(strategy * gone), 0) / np.maximum(left, 1)
                after = self._opening(seat, form.policy((strategy + moved) * ~gone))
            costs.append(self._opening(seat, self._policy) - after)
        return costs, exact
