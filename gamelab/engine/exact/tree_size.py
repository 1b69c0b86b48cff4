"""Refusing a game with secrets whose tree of histories is endless or too large, and early.

A few random descents come first. The product of the choices along one is an unbiased estimate of
the tree's size (Knuth, "Estimating the efficiency of backtrack programs", 1975), and a game is
refused if their mean is `_MARGIN` times the limit. A step too wide even to list is caught
sooner, by one random path through it. A game that passes is explored, and counted.
"""

import math
from contextlib import suppress
from random import Random
from typing import Any, NoReturn

import numpy as np

from gamelab.chance.checks import Array, brief
from gamelab.engine.endings import End
from gamelab.engine.errors import TooLarge
from gamelab.engine.exact.decisions import ChoiceRecorder
from gamelab.engine.exact.expansion import Unexplored
from gamelab.engine.exact.graph import Graph, Limits, build, check_start, state_number
from gamelab.engine.game import Game
from gamelab.engine.play import BasePlay
from gamelab.engine.purity import first_state
from gamelab.engine.recall import frozen

#: A history takes about a third of the memory of a state.
HISTORIES_PER_STATE = 3
_DESCENTS, _MARGIN, _SURELY, _VAST, _DEEPEST = 6, 30, 1000, 1e15, 2000
_INSTEAD = "Use simulate with bots such as bots.search(), and compare them in a tournament"


def explore(recorder: ChoiceRecorder, limits: Limits) -> tuple[Graph, Array]:
    """The merged graph, and whether a decision can still come from each of its nodes."""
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
    if looped.any():
        _refuse_endless(
            game, f"can come back to {brief(recorder.states[looped[graph.roots].argmax()])}"
        )
    layer, histories = (np.arange(size) == graph.start) * 1.0, 0.0
    while layer.any() and histories <= _VAST:
        histories += layer.sum()
        layer = (layer * undecided) @ ahead
    if histories > most:
        _refuse(game, histories, most, counted=True)
    return graph, undecided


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
        distinct = list({frozen(item): item for item in self.listed(items, "draw")}.values())
        self.ways, self.asked = self.ways * len(distinct), self.asked + 1
        if self.asked > 10 * _DEEPEST:
            raise TooLarge
        return self.dice.choice(distinct)

    def roll(self, dice: Any) -> Any:
        return self.draw(self.faces(dice).values)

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
            after = (step.states[state_number(edge)] for edge in step.edges if edge < 0)
            going = [x for x in after if type(x) is not End and x is not Unexplored]
            steps[state] = going, len(step.decisions)
        going, asked = steps[state]
        size, decisions = size + (ways * asked if asked else 0), decisions + bool(asked)
        if not going:
            break
        state, ways = dice.choice(going), ways * len(going)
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
