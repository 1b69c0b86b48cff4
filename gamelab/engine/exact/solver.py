"""`solve`: best play by everyone.

With one seat, or two whose shares add up to 1, the game has one value, found by minimax. Else
the seats take turns to play a best response until none changes. Without loops that is backward
induction; with them it may not settle, and then `solve` says so. Either way the policy is then
evaluated on its own, and must give the values that were claimed for it.
"""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from gamelab.chance.checks import Array
from gamelab.engine.errors import NotExact
from gamelab.engine.exact.evaluation import check_limits
from gamelab.engine.exact.expansion import MAX_PATHS
from gamelab.engine.exact.graph import MAX_STATES, Graph, build, check_start, state_number
from gamelab.engine.exact.lookahead import EQUAL, Lookahead, pick_best
from gamelab.engine.game import End, Game, Utility, check_game, has_secrets, knobs_of, same
from gamelab.engine.play import brief
from gamelab.engine.purity import first_state
from gamelab.engine.results.result import BySeat, Result

_MAX_ROUNDS = 300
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
        """The knobs in which this bot's own game differs from that variant of it."""
        own = knobs_of(self.game) if type(game) is type(self.game) else ()
        pairs = ((name, getattr(self.game, name), getattr(game, name)) for name in own)
        return ", ".join(f"{name}={brief(a)}" for name, a, b in pairs if not same(a, b))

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
            warnings.warn(problem, stacklevel=2)
        self._strayed += sum(len(codes) for codes, _, _ in tables[before:])
        if self._strayed > max(_STRAY_STATES, 10 * len(tables[0][0])):
            raise ValueError(problem)

    def worths(self, state: Any, seen: Sequence[Any]) -> list[tuple[Any, float]]:
        key = (state, *seen)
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
            worths = tuple(worths[known.index(option)] for option in options)
        return pick_best(options, worths, play)


class Solution(Result):
    """The result of best play, with the `bot` that plays it and the worth of any position."""

    def __init__(
        self, game: Game, course: Any, value: Callable[[Any], BySeat], max_paths: int = MAX_PATHS
    ) -> None:
        super().__init__(game, "exact, with best play", course)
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


class StateValues:
    """The solved worth of states. One that play never reaches is solved when it is asked for."""

    def __init__(self, game: Game, limits: tuple[int, int]) -> None:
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

    def solve_from(self, start: Any) -> Any:
        return self.solve_graph(*build(self.game, start, None, *self.limits))

    def solve_graph(self, graph: Graph, codes: dict[Any, int]) -> Any:
        from gamelab.engine.exact.markov_chain import Chain

        if not self.tables:
            self.utility = Utility.of(self.game.players, graph.endings.values())
            self.utility.warn_of_guesses(graph.endings.values())
        endless = self.utility(None)
        ends = {node: self.utility(end) for node, end in graph.endings.items()}
        payoff = np.zeros((len(graph.owner), self.game.players))
        payoff[list(ends)] = np.array(list(ends.values())) - endless
        scale = max(abs(payoff).max(), 1.0)
        value, policy = best_play(graph, payoff / scale)
        value = value * scale + endless
        chain = Chain(graph, policy)
        played = sum(p * np.array(self.utility(end)) for end, p in chain.endings.items())
        if not abs(played - value[graph.start]).max() <= 1e-9 * scale:
            raise NotExact("The best play found does not give the value claimed. Use simulate.")
        self.tables.append((codes, value[graph.roots], _best_as_bits(graph, policy)))
        return chain


def best_play(graph: Graph, payoff: Array) -> tuple[Array, Array]:
    """Each node's worth to each seat, and the chance of each edge."""
    from gamelab.engine.exact.markov_chain import best_values

    players = payoff.shape[1]
    if players == 1 or (players == 2 and not payoff.sum(axis=1).any()):
        side = (graph.owner == 0).astype(np.int8) - (graph.owner == 1)
        first = best_values(graph, graph.chance, side, payoff[:, 0].copy())
        return np.stack([first, -first][:players], axis=1), _policy(
            graph, graph.chance, side, first
        )
    looped = _decides_in_a_loop(graph)
    if looped and players > 2:
        raise NotExact(
            "solve cannot take a game of more than two players in which a decision can come round "
            "again. Use evaluate or simulate with bots, or put a turn limit in the state."
        )
    value = np.zeros_like(payoff)
    policy = _policy(graph, graph.chance, (graph.owner >= 0).astype(np.int8), value[:, 0])
    for _ in range(_MAX_ROUNDS if looped else len(value)):
        before = policy
        for seat in range(players):
            side = (graph.owner == seat).astype(np.int8)
            free = np.where(graph.by_edge(side), 1.0, policy)
            value[:, seat] = best_values(graph, free, side, payoff[:, seat].copy())
            policy = _policy(graph, policy, side, value[:, seat])
        if np.array_equal(before, policy):
            return value, policy
    raise NotExact(
        "This game has loops and endings where both seats lose, and each seat's best play keeps "
        "changing in reply to the other's. Use evaluate or simulate with bots."
    )


def _policy(graph: Graph, chance: Array, side: Array, value: Array) -> Array:
    """`chance`, with each deciding node's spread evenly over its best edges."""
    edges = np.flatnonzero(graph.by_edge(side != 0))
    policy = chance.copy()
    if len(edges):
        counts = np.diff(graph.first)[side != 0]
        starts = np.cumsum(counts) - counts
        worth = value[graph.target[edges]] * np.repeat(side[side != 0], counts)
        best = worth >= np.repeat(np.maximum.reduceat(worth, starts), counts) - EQUAL
        policy[edges] = best / np.repeat(np.add.reduceat(best * 1.0, starts), counts)
    return policy


def _best_as_bits(graph: Graph, policy: Array) -> Array:
    starts, sizes = graph.first[graph.roots], np.diff(graph.first)[graph.roots]
    sizes = np.where((graph.owner[graph.roots] >= 0) & (sizes < 64), sizes, 0)
    bits = np.zeros(len(sizes), dtype=np.int64)
    for place in range(sizes.max()):
        offered = sizes > place
        bits[offered] |= (policy[starts[offered] + place] > 0).astype(np.int64) << place
    return bits


def _decides_in_a_loop(graph: Graph) -> bool:
    from gamelab.engine.exact.kernels import components

    part = components(graph.first, graph.target, graph.chance)[0]
    decides = (graph.owner >= 0) & (np.diff(graph.first) > 1)
    return bool((graph.by_edge(decides) & (graph.by_edge(part) == part[graph.target])).any())
