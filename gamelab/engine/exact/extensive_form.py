"""A game as its seats face it: a graph whose decisions are grouped into information sets.

An information set is a decision as far as its seat can tell. Each of its options has a *slot*,
and a *strategy* is an array with every slot's chance, for all seats at once. Slot 0 stands for no
decision, and always has chance 1.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from gamelab.chance.checks import Array
from gamelab.engine.endings import Utility
from gamelab.engine.exact import tree_size
from gamelab.engine.exact.decisions import ChoiceRecorder, Decision, Poll
from gamelab.engine.exact.graph import Graph, Limits, build, spans
from gamelab.engine.exact.lookahead import EQUAL
from gamelab.engine.exact.markov_chain import MarkovChain
from gamelab.engine.exact.value_iteration import Payoff, expected
from gamelab.engine.game import Bot, Game
from gamelab.engine.purity import first_state, generator_states, is_pure, own_generators


class ExtensiveForm:
    """Information set i is `decisions[i]`, with the slots from `first[i]` to `first[i + 1]`."""

    graph: Graph
    #: For each edge, the slots that must all be chosen for play to take it.
    slots: Array

    def __init__(self, game: Game, graph: Graph, decisions: list[Decision]) -> None:
        self.game, self.players, self.decisions = game, game.players, decisions
        self.utility = Utility.of(game, graph.endings.values())
        self.sizes = np.array([len(each.places) for each in decisions], dtype=np.int64)
        self.seats = np.array([each.seat for each in decisions], dtype=np.int64)
        self.first = np.cumsum([1, *self.sizes])
        #: Each slot's seat.
        self.owner = self.by_slot(self.seats, -1)

    def by_slot(self, by_set: Array, blank: Any) -> Array:
        return np.append(blank, np.repeat(by_set, self.sizes))

    def totals(self, by_slot: Array, add: np.ufunc = np.add) -> Array:
        """The total over each information set."""
        return add.reduceat(by_slot, self.first[:-1])

    @cached_property
    def options(self) -> list[Any]:
        """Each slot's option."""
        return [None, *(each.options[place] for each in self.decisions for place in each.places)]

    def normalised(self, weights: Array, allowed: Array | bool = True) -> Array:
        """The strategy with chances in proportion to the weights, or even where all are 0."""
        weights = np.maximum(weights, 0.0) * allowed
        weights = np.where(self.by_slot(self.totals(weights), 0) > 0, weights, allowed)
        return weights / self.by_slot(self.totals(weights), weights[0])

    def greedy(self, worth: Array, allowed: Array | bool = True, size: float = 1.0) -> Array:
        """The strategy that picks evenly among the best options. `size` scales what is a tie."""
        worth = np.where(allowed, worth, -np.inf)
        top = self.by_slot(self.totals(worth, np.maximum), worth[0])
        return self.normalised(worth >= top - EQUAL * self.utility.spread * size)

    def policy(self, strategy: Array) -> Array:
        """The chance of each edge."""
        return self.graph.chance * strategy[self.slots].prod(axis=1)

    def values(self, strategy: Array, payoff: Payoff | None = None) -> Array:
        """Each seat's mean utility, or other payoff, from each node."""
        return expected(self.graph, self.policy(strategy), payoff or self.utility)

    def stakes(self, strategy: Array) -> float:
        """The gap between the best and worst endings that this strategy commonly leads to."""
        if not self.utility.scored:
            return 1.0
        return self.utility.stakes(MarkovChain(self.graph, self.policy(strategy)).endings)

    def taken(self, strategy: Array, visits: Array) -> Array:
        """How often each slot is chosen in a game, given the visits to each node."""
        reach = self.graph.by_edge(visits) * self.policy(strategy)
        return np.sum([np.bincount(x, reach, len(strategy)) for x in self.slots.T], axis=0)

    def worths(self, strategy: Array, values: Array) -> Array:
        """What each option is worth to its seat; NaN where the others never lead there."""
        total, weight = np.zeros((2, len(strategy)))
        likely = self.graph.by_edge(self.beliefs(strategy))
        for place, column in enumerate(self.slots.T):
            chance = likely * strategy[np.delete(self.slots, place, axis=1)].prod(axis=1)
            worth = values[self.graph.target, self.owner[column]]
            total += np.bincount(column, chance * worth, len(strategy))
            weight += np.bincount(column, chance, len(strategy))
        return total / np.where(weight > 0, weight, np.nan)

    def beliefs(self, strategy: Array) -> Array:
        """How likely each node is, against the others of its information set."""
        return np.ones(len(self.graph.owner))

    def value_at(self, state: Any, values: Array, visits: Array) -> Array:
        return values[self.graph.node_of(state)]

    def history(self, number: int) -> Callable[[], list[Any]] | None:
        """What gives the seat's recall at this information set, if it needs one."""
        return None

    def poll(self, bots: Sequence[Bot | None], everywhere: bool = False) -> Array:
        """The strategy that these bots play. A seat with None picks evenly.

        Unless `everywhere`, a bot is asked only about decisions that its own play can lead to.
        """
        strategy, poll = self.normalised(np.zeros(self.first[-1])), Poll(self.game)
        own, asked = own_generators(*bots), []
        generators = generator_states(own)
        for number in range(len(self.decisions)) if everywhere else self._reachable(strategy):
            decision = self.decisions[number]
            if len(decision.places) > 1 and (bot := bots[decision.seat]) is not None:
                asked.append(partial(poll.ask, bot, decision, self.history(number)))
                strategy[self.first[number] : self.first[number + 1]] = asked[-1]()
        # A few answers are checked, and all of them if a random generator has moved meanwhile.
        for ask in asked[:: len(asked) // 8 + 1 if generator_states(own) == generators else 1]:
            if not is_pure(ask, own):
                poll.refuse_impure()
        return strategy

    def _reachable(self, strategy: Array) -> Any:
        """The information sets that play can reach, while the caller fills in the strategy."""
        raise NotImplementedError


class MarkovGame(ExtensiveForm):
    """A game with no secrets, in which the state and the step's answers are all there is to know.

    Choices made together are one node, with an edge for each combination of picks. `slots` has a
    column for each seat.
    """

    def __init__(self, game: Game, limits: Limits) -> None:
        tree_size.check_states(recorder := ChoiceRecorder(game, limits.paths), limits)
        graph = build(recorder, first_state(game), limits)
        turns = np.zeros(len(graph.owner), dtype=np.int64)
        turns[graph.owner >= 0] = [each.turn for each in recorder.decisions]
        source, place = graph.by_edge(np.arange(len(turns))), spans(0, graph.sizes)
        # The recorder asks the seats in turn. Each later node belongs to the first seat's.
        top, inner = np.arange(len(turns)), turns[graph.target] > 0
        for _ in range(turns.max()):
            top[graph.target[inner]] = top[source[inner]]
        keys = (top * game.players + turns)[graph.owner >= 0]
        _, chosen, sets = np.unique(keys, return_index=True, return_inverse=True)
        super().__init__(game, graph, [recorder.decisions[x] for x in chosen])
        decides = np.flatnonzero(graph.by_edge(graph.owner >= 0))
        own = np.zeros((len(source), game.players), dtype=np.int32)
        sets = np.repeat(sets, graph.sizes[graph.owner >= 0])
        own[decides, self.seats[sets]] = self.first[sets] + place[decides]
        above = np.zeros((len(turns), game.players), dtype=np.int32)
        for _ in range(turns.max()):
            above[graph.target[inner]] = above[source[inner]] + own[inner]
        edges = np.flatnonzero(~inner)
        edges = edges[np.argsort(top[source[edges]], kind="stable")]
        first = np.append(0, np.cumsum(np.bincount(top[source[edges]], minlength=len(top))))
        target, chance, tag = graph.target[edges], graph.chance[edges], graph.tag[edges]
        self.graph = replace(graph, first=first, target=target, chance=chance, tag=tag)
        self.slots = above[source[edges]] + own[edges]
        #: Each information set's node, in rising order.
        self.nodes = top[graph.owner >= 0][chosen]

    def _reachable(self, strategy: Array) -> Any:
        graph, layer = self.graph, np.array([self.graph.start])
        met, sizes = np.zeros(len(graph.owner), dtype=bool), graph.sizes
        while len(layer):
            met[layer] = True
            low, high = (np.searchsorted(self.nodes, layer, side) for side in ("left", "right"))
            yield from spans(low, high - low).tolist()
            edges = spans(graph.first[layer], sizes[layer])
            after = graph.target[edges[strategy[self.slots[edges]].all(axis=1)]]
            layer = np.unique(after[~met[after]])
