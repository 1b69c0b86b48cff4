"""The solved worth of states, and the bot that plays by it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gamelab._warnings import warn
from gamelab.chance.checks import Array, brief
from gamelab.engine.endings import End, Utility
from gamelab.engine.errors import NotExact
from gamelab.engine.exact.expansion import StepExpander
from gamelab.engine.exact.graph import Graph, Limits, build, check_start, state_number
from gamelab.engine.exact.lookahead import EQUAL, Lookahead, pick_best
from gamelab.engine.exact.markov_chain import MarkovChain
from gamelab.engine.exact.value_iteration import best_play
from gamelab.engine.game import Game
from gamelab.engine.lookalikes import place_of
from gamelab.engine.parameters import knobs_of, same
from gamelab.engine.results.result import BySeat

#: A bot that strays into another variant may solve this many positions more, or ten times its own.
_STRAY_STATES = 20_000


class BestBot:
    """Looks one step ahead to the solved values, and picks evenly among the best options."""

    def __init__(self, game: Game, value: Callable[[Any], BySeat], max_paths: int) -> None:
        self.__name__ = "best"
        self.game, self.value, self.max_paths = game, value, max_paths
        self._known: dict[Any, list[tuple[Any, float]]] = {}
        self._strayed = 0

    def solved_for(self, game: Game) -> str:
        return differing_knobs(self.game, game)

    def _count_stray(self, game: Game, tables: list[Any], before: int) -> None:
        """Each position that only a variant reaches is solved afresh, with all that follows it."""
        if len(tables) == before or not (knobs := self.solved_for(game)):
            return
        problem = (
            f"This bot was solved for {knobs}, and has met positions that only the other variant "
            "reaches. It solves each by its own rules, which is slow and is not best play. "
            "Solve the variant itself, and use that bot."
        )
        if not self._strayed:
            warn(problem)
        self._strayed += sum(len(codes) for codes, _, _ in tables[before:])
        if self._strayed > max(_STRAY_STATES, 10 * len(tables[0][0])):
            raise ValueError(problem)

    def worths(self, state: Any, seen: Sequence[Any]) -> list[tuple[Any, float]]:
        key = (state, *seen, *map(type, seen))
        try:
            return self._known[key]
        except (KeyError, TypeError) as miss:
            storable = isinstance(miss, KeyError)
        found = Lookahead(self.game, state, seen, self.value, None, self.max_paths).decision()
        if storable and len(self._known) < 300_000:
            self._known[key] = found
        return found

    def unwrapped(self, view: Any, options: Sequence[Any], play: Any) -> Any:
        """A step's opening decision was noted while solving, so it needs no looking ahead."""
        if isinstance(self.value, StateValues) and play.game == self.game and not play.seen:
            best = self.value.best_options(view)
            places = [place for place in range(len(options)) if best >> place & 1]
            if places:
                return options[places[0] if len(places) == 1 else play.draw(places)]
        return self(view, options, play)

    def __call__(self, view: Any, options: Sequence[Any], play: Any) -> Any:
        if len(options) == 1:
            return options[0]
        tables = self.value.tables if isinstance(self.value, StateValues) else []
        before = len(tables)
        known, worths = zip(*self.worths(view, play.seen), strict=True)
        self._count_stray(play.game, tables, before)
        if known != tuple(options):  # a wrapping bot may have struck some out
            if not all(option in known for option in options):
                raise ValueError(f"This bot was solved for {self.game!r:.200}, a different game.")
            worths = tuple(worths[place_of(known, option)] for option in options)
        return pick_best(options, worths, play)


def differing_knobs(own: Game, other: Game) -> str:
    """The knobs in which a bot's own game differs from a variant of it."""
    names = knobs_of(own) if type(other) is type(own) else ()
    pairs = ((name, getattr(own, name), getattr(other, name)) for name in names)
    return ", ".join(f"{name}={brief(a)}" for name, a, b in pairs if not same(a, b))


class StateValues:
    """The solved worth of states. One that play never reaches is solved when it is asked for."""

    def __init__(self, game: Game, limits: Limits) -> None:
        self.game, self.limits = game, limits
        self.tables: list[tuple[dict[Any, int], Array, Array]] = []
        self.utility = Utility(game.players)

    def __call__(self, state: Any) -> BySeat:
        if type(state) is End:
            return self.utility(state)
        check_start(self.game, state)
        for codes, values, _ in self.tables:
            if state in codes:
                return tuple(values[state_number(codes[state])].tolist())
        self.solve_from(state)
        return self(state)

    def best_options(self, state: Any) -> int:
        """A bit for each best option, if this state's step opens with a decision; else 0."""
        check_start(self.game, state)
        codes, _, best = self.tables[0]
        code = codes.get(state)
        return 0 if code is None else best.item(state_number(code))

    def solve_from(self, start: Any) -> MarkovChain:
        play = StepExpander(self.game, self.game.players, self.game.step)
        return self.solve_graph(build(play, start, self.limits))

    def solve_graph(self, graph: Graph) -> MarkovChain:
        """The policy found is evaluated on its own, and must give the values claimed for it."""
        if not self.tables:
            self.utility = Utility.of(self.game, graph.endings.values())
            self.utility.warn_of_guesses(graph.endings.values())
        miss, value, chain = self._played(graph, EQUAL)
        if miss > max(1e-9 * self.utility.stakes(chain.endings), 1e-14 * self.utility.spread):
            # Beside an extreme ending that play avoids, real differences have passed for ties.
            finer = self._played(graph, EQUAL / 1e4)
            miss, value, chain = finer if finer[0] < miss else (miss, value, chain)
        if not miss <= 1e-9 * max(abs(value).max(), 1.0):
            raise NotExact("The best play found does not give the value claimed. Use simulate.")
        self.tables.append((graph.codes, value[graph.roots], _best_as_bits(graph, chain.policy)))
        return chain

    def _played(self, graph: Graph, tie: float) -> tuple[float, Array, MarkovChain]:
        """How far best play misses the value claimed for it; all the values; and that play."""
        # A state that play never reaches may lead to endings in which seats are not opposed.
        opposed = self.utility.opposed and Utility.of(self.game, graph.endings.values()).opposed
        value, policy = best_play(graph, replace(self.utility, opposed=opposed), tie)
        chain = MarkovChain(graph, policy)
        played = sum(p * np.array(self.utility(end)) for end, p in chain.endings.items())
        return abs(played - value[graph.start]).max(), value, chain


def _best_as_bits(graph: Graph, policy: Array) -> Array:
    starts, sizes = graph.first[graph.roots], graph.sizes[graph.roots]
    sizes = np.where((graph.owner[graph.roots] >= 0) & (sizes < 64), sizes, 0)
    bits = np.zeros(len(sizes), dtype=np.int64)
    for place in range(sizes.max()):
        offered = sizes > place
        bits[offered] |= (policy[starts[offered] + place] > 0).astype(np.int64) << place
    return bits
