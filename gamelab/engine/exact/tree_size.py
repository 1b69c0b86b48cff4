"""Refusing early a game whose tree of histories, or whose graph, is endless or too large.

A few random descents come first. The product of the choices along one is an unbiased estimate of
the tree's size (Knuth, "Estimating the efficiency of backtrack programs", 1975), and a game is
refused if their mean is `_MARGIN` times the limit. A step too wide even to list is caught
sooner, by one random path through it. A game that passes is explored, and counted.

With no secrets, equal states merge. If f1 of those that random games meet at some step are met
once and f2 twice, there are at least about f1 * f1 / (2 * f2) (Chao's estimator). Games are added
until that is under the limit, or over it even with `_UNLUCKY` more pairs.
"""

import math
from collections import Counter, defaultdict
from contextlib import suppress
from random import Random
from typing import Any, NoReturn

import numpy as np

from gamelab.chance.checks import Array, brief
from gamelab.engine.endings import End
from gamelab.engine.errors import TooLarge
from gamelab.engine.exact.decisions import ChoiceRecorder
from gamelab.engine.exact.expansion import Unexplored
from gamelab.engine.exact.graph import Graph, Limits, build, check_pure, check_start, state_number
from gamelab.engine.game import Game
from gamelab.engine.play import BasePlay
from gamelab.engine.purity import first_state
from gamelab.engine.recall import NO_VIEW, frozen, glimpse

#: A history takes about a third of the memory of a state.
HISTORIES_PER_STATE = 3
_DESCENTS, _MARGIN, _SURELY, _VAST, _DEEPEST = 6, 30, 1000, 1e15, 2000
_FIRST_GAMES, _UNLUCKY, _STEPS_PROBED = 64, 12, 30
_INSTEAD = "Use gl.best_play(game) or gl.learn(game), or simulate with bots such as bots.search()"


def check_states(recorder: ChoiceRecorder, limits: Limits) -> None:
    """Refuse a game with no secrets if random games show it to have too many states."""
    game, games = recorder.game, 0
    assert game is not None
    check_start(game, start := first_state(game))
    probe, met = _Probe(game, Random(0)), defaultdict[int, Counter[int]](Counter)
    while True:
        for _ in range(more := max(games // 2, _FIRST_GAMES)):
            state, probe.asked, probe.ways = game.start(), 0, 1.0
            with suppress(Exception):
                for step in range(_STEPS_PROBED):
                    if type(state := game.step(state, probe)) is End:
                        break
                    met[step][hash(state)] += 1
        games += more
        times = [Counter(each.values()) for each in met.values()]
        wide = [(f[1] ** 2 / 2, f[2]) for f in times if f[1] > games / 2]
        # The steps' states add up, unless some are met at more than one.
        apart = len(set().union(*met.values())) == sum(map(len, met.values()))
        total: Any = sum if apart else max
        if not wide or total(x / twice if twice else math.inf for x, twice in wide) < limits.states:
            return
        if total(x / (twice + _UNLUCKY) for x, twice in wide) > limits.states:
            check_pure(recorder, start, ())  # states that never equal their twins also look many
            ways = _roughly(_Probe(game, Random(0)).play_out(start)[1])
            raise TooLarge(
                f"{type(game).__name__} has {ways} ways to go, and random games show it to have "
                f"more than {limits.states:,} states (max_states=). {_INSTEAD}; or solve a "
                "smaller version, with fewer cards or rounds."
            )


def explore(recorder: ChoiceRecorder, limits: Limits) -> tuple[Graph, Array, Array]:
    """The merged graph; whether a decision can still come from each of its nodes; and whether
    each is a state in a loop of chance before one."""
    from scipy import sparse
    from scipy.sparse.csgraph import connected_components, dijkstra

    game, most = recorder.game, HISTORIES_PER_STATE * limits.states
    assert game is not None
    check_start(game, start := first_state(game))
    dice, total = Random(0), 0.0
    widest, ways = _Probe(game, dice).play_out(start)
    if widest > _SURELY * limits.paths:
        _refuse(game, ways, most)
    try:
        steps: dict[Any, Any] = {}
        for _ in range(_DESCENTS):
            total += _descend(game, start, limits, dice, steps) / _DESCENTS
            if total > _MARGIN * most:
                break
        else:
            graph = build(recorder, start, limits)
    except TooLarge as error:
        error.add_note(f"{type(game).__name__} has secrets, and {_roughly(ways)} ways to go.")
        error.add_note(f"{_INSTEAD}.")
        raise
    if total > _MARGIN * most:
        _refuse(game, total, most)
    size = len(graph.owner)
    ahead = sparse.csr_array((np.ones(len(graph.target)), graph.target, graph.first), (size, size))
    ahead, undecided = ahead.copy(), np.zeros(size, dtype=bool)
    ahead.sum_duplicates()
    if (graph.owner >= 0).any():
        undecided = np.isfinite(
            dijkstra(ahead.T, indices=np.flatnonzero(graph.owner >= 0), min_only=True)
        )
    part = connected_components(ahead, connection="strong")[1]
    looped = ((np.bincount(part)[part] > 1) | (ahead.diagonal() > 0)) & undecided
    redeals = np.zeros(size, dtype=bool)
    if looped.any():
        _check_loops(recorder, graph, part, looped)
        redeals[graph.roots] = looped[graph.roots]
        # Count a loop once, as if its first node had all its ways out.
        head = np.unique(part, return_index=True)[1][part]
        source, target = graph.by_edge(head), head[graph.target]
        ahead = sparse.csr_array(((source != target) * 1.0, (source, target)), (size, size))
    layer, histories = (part == part[graph.start]) * 1.0, 0.0
    while layer.any() and histories <= _VAST:
        histories += layer.sum()
        layer = (layer * undecided) @ ahead
    if histories > most:
        _refuse(game, histories, most, counted=True)
    return graph, undecided, redeals


def _check_loops(recorder: ChoiceRecorder, graph: Graph, part: Array, looped: Array) -> None:
    """A loop adds to what some seat recalls, if it holds a decision or changes a view."""
    game, view, deciding = recorder.game, recorder.view, set(part[graph.owner >= 0].tolist())
    assert game is not None and view is not None
    shown: dict[tuple[int, int], Any] = {}
    for number in np.flatnonzero(looped[graph.roots]):
        state, loop = recorder.states[number], part[graph.roots[number]]
        views = ((seat, glimpse(view, state, seat)) for seat in range(game.players))
        if loop in deciding or any(
            x is not NO_VIEW and shown.setdefault((loop, seat), x) != x for seat, x in views
        ):
            _refuse_endless(game, f"can come back to {brief(state)}")


class _Probe(BasePlay):
    """Answers evenly among the distinct answers, and multiplies their numbers."""

    def __init__(self, game: Game, dice: Random) -> None:
        super().__init__(game, game.players)
        self.dice, self.ways, self.asked = dice, 1.0, 0

    def play_out(self, state: Any) -> tuple[float, float]:
        """The ways that the widest step of one game could go, and the ways that all of it could."""
        assert self.game is not None
        widest = total = 1.0
        # A mistake in the rules is left for the exploring, which says where it is.
        with suppress(Exception):
            while type(state) is not End and total <= _VAST and self.asked < _DEEPEST:
                self.ways, self.asked = 1.0, self.asked + 1
                state = self.game.step(state, self)
                widest, total = max(widest, self.ways), total * self.ways
        return widest, total

    def draw(self, items: Any) -> Any:
        return self._pick(list({frozen(x): x for x in self.listed(items, "draw")}.values()))

    def _pick(self, distinct: list[Any]) -> Any:
        self.ways, self.asked = self.ways * len(distinct), self.asked + 1
        if self.asked > 10 * _DEEPEST:
            raise TooLarge
        return self.dice.choice(distinct)

    def roll(self, dice: Any) -> Any:
        return self._pick(self.faces(dice).values)

    def choose(self, seat: int, options: Any) -> Any:
        return self.draw(self.listed(options, "choose"))

    def together(self, options: Any) -> dict[int, Any]:
        return {seat: self.draw(items) for seat, items in self.blind_options(options).items()}

    def tally(self, name: str, amount: float = 1) -> None:
        """Tallies and records add no ways."""

    def record(self, name: str, value: float) -> None:
        self.tally(name)


def _descend(game: Game, state: Any, limits: Limits, dice: Random, steps: dict[Any, Any]) -> float:
    """One estimate of the histories that lead to a decision. `steps` keeps those expanded."""
    ways, size, decisions = 1.0, 0.0, 0
    decisions_before: dict[Any, int] = {}
    while size <= _VAST * _DESCENTS:
        if decisions > decisions_before.get(state, math.inf):
            _refuse_endless(game, f"can come back to {brief(state)}")
        if state in decisions_before:
            break
        if decisions > _DEEPEST * max(limits.states / Limits().states, 1):
            _refuse_endless(game, f"can go on for over {decisions:,} decisions")
        if len(decisions_before) > 10 * _DEEPEST:
            break
        decisions_before[state] = decisions
        if state not in steps:
            step = ChoiceRecorder(game, limits.paths)
            step.expand(state)
            # The last node written is the first of the step: if it is chance, its edges come
            # before any decision.
            chosen = len(step.edges) - step.sizes[-1] * (step.owners[-1] < 0)
            after = (
                (step.states[state_number(edge)], place < chosen)
                for place, edge in enumerate(step.edges)
                if edge < 0
            )
            going = [x for x in after if type(x[0]) is not End and x[0] is not Unexplored]
            steps[state] = going, len(step.decisions)
        going, asked = steps[state]
        size += ways * asked if asked else 0
        if not going:
            break
        (state, decided), ways = dice.choice(going), ways * len(going)
        decisions += decided
    return size


def _roughly(size: float) -> str:
    return f"over {_VAST:.0e}" if size > _VAST else f"roughly {size:.0e}"


def _refuse(game: Game, histories: float, most: int, counted: bool = False) -> NoReturn:
    size = f"{histories:,.0f}" if counted and histories <= _VAST else _roughly(histories)
    raise TooLarge(
        f"{type(game).__name__} has secrets and {size} histories, past the limit of {most:,}, "
        f"which is {HISTORIES_PER_STATE} times max_states=. {_INSTEAD}; or solve a smaller "
        "version, with fewer cards or rounds."
    )


def _refuse_endless(game: Game, how: str) -> NoReturn:
    raise TooLarge(
        f"{type(game).__name__} has secrets and {how}, so its seats have endless histories to "
        f"remember. Put a limit on its rounds in the state. Or: {_INSTEAD}."
    )
