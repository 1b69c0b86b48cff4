"""A general tries every order against every roll and reply, and takes the one that is worth most.

He has no liking for any kind of order. All that he knows is the worth of a position: a sum over
its stacks, plus a network with one hidden layer, whose weights come from practice.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gamelab.chance import Array
from gamelab.engine import Bot, knobs_of
from gamelab.gamedata import bundled

from ..models.clock import LONGEST_TURN, turn_length
from ..rules.orders import Rulebook
from ..state import ATTACK, Order, Position
from .lookahead import EACH, FEATURES, FRESH, HOLDS, LEADER, SPENT, WIDTH, Lookahead, weigh


class Weights(NamedTuple):
    """A position's worth to Heth, beyond his lead so far."""

    linear: Array  # by area and feature
    hidden: Array  # by area, feature and hidden unit
    clock: Array  # by clock feature and hidden unit
    output: Array  # by the side that has just acted, and hidden unit


@cache
def clock_features(turns_left: int, impulse: int, side: int) -> Array:
    turn = turn_length()
    going_on = turn.at_least(np.arange(impulse + 1, LONGEST_TURN + 2)) / turn.at_least(impulse)
    rest = going_on.sum()
    time = [going_on[0], rest / 5, (rest + turns_left * turn.mean()) / 15, min(rest, 2) / 2]
    return np.array([1, side, *np.eye(3)[min(turns_left, 2)], *time], np.float32)


def lead_weights(game: Any) -> Array:
    """`Gettysburg.lead` as weights on the features, less a constant."""
    own = np.zeros((len(game.scenario.points), EACH), np.float32)
    own[:, HOLDS], own[:, [FRESH, SPENT]] = game.scenario.points, game.unit_points
    return np.hstack([own, -own])


def greedy_weights(game: Any) -> Weights:
    """A unit counts a little more if it is fresh, and the nearer it is to the objectives."""
    points, steps = np.array(game.scenario.points), np.array(game.rules.steps)
    away = steps[:, points > 0] @ points[points > 0] / max(points.sum(), 1)
    own = np.zeros((len(points), EACH), np.float32)
    own[:, [FRESH, SPENT]] = -0.08 * away[:, None]
    own[:, FRESH] += 0.25
    own[:, LEADER] = 0.05
    shapes = (len(points), FEATURES), clock_features(0, 1, 0).shape, (2,)
    return Weights(np.hstack([own, -own]), *(np.zeros((*x, WIDTH - 1), np.float32) for x in shapes))


class General:
    """A bot for `Gettysburg`. With no `weights` it is the greedy one, which suits any map.

    Args:
        practised: The game that the weights were learned in.
    """

    #: The function calls that would take as long as `weigh`, so that a report can pace itself.
    calls_in_a_decision = 120

    def __init__(self, weights: Weights | None = None, practised: Any = None):
        self.weights, self.practised = weights, practised
        self._eyes: Any = None
        self.__name__ = "practised" if weights else "greedy"

    def __call__(self, view: Position, options: Sequence[Any], play: Any) -> Any:
        return options[int(self.worths(view, options, play).argmax())]

    def worths(self, view: Position, options: Sequence[Any], play: Any) -> Array:
        """Each option's worth to the seat that chooses, less that of the position as it stands."""
        if self._eyes is None or self._eyes[0] is not play.game:
            self._eyes = play.game, _lookahead(play.game.rules), *self._fitted(play.game)
        game, ahead, weights, clock, output = self._eyes
        side, field = int(view.stage != ATTACK), view.board
        if type(options[0]) is Order:
            packed = ahead.orders(field, options)
        else:
            packed = ahead.replies(field, options, *play.seen)
        time = clock(game.turns - view.turn, view.impulse, side)
        worths = weigh(field, packed, len(options), weights, time, output[side], 1 - 2 * side)
        return worths if play.seat == side else -worths

    def _fitted(self, game: Any) -> tuple[Any, ...]:
        """The weights as `weigh` takes them, with this game's lead counted in."""
        if self.practised and self.practised.scenario.ground.names != game.scenario.ground.names:
            raise ValueError(
                "This general practised on other areas or roads than this game has. Make one for "
                'it with impulse.practise(game), or use game.strategies()["greedy"].'
            )
        linear, hidden, clock, output = self.weights or greedy_weights(game)
        weights = np.dstack([hidden, linear + lead_weights(game)])
        timed, output = (np.pad(x, ((0, 0), (0, 1))) for x in (clock, output))
        return weights, cache(lambda *time: clock_features(*time) @ timed), tuple(output)

    def caution_in(self, game: Any) -> str:
        """Results show this, so that play adapted to other rules is not taken for these rules'."""
        if (own := self.practised) is None or not hasattr(game, "scenario"):
            return ""
        other = [x for x in knobs_of(own) if x != "folder" and getattr(own, x) != getattr(game, x)]
        said = [f"{name}={getattr(own, name)!r}" for name in other]
        said += ["another scenario"] * (own.scenario[1:] != game.scenario[1:])
        return f"practised with {', '.join(said)}" if said else ""

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_eyes": None}


def stored_path(system: str) -> Path:
    return bundled("data") / "impulse" / f"{system.lower()}.npz"


def generals(game: Any, kind: type) -> dict[str, Bot]:
    """`kind` is the class of game in which the stored generals practised."""
    practised, found = _stored(kind, game.system), {"greedy": GREEDY}
    assert practised.practised is not None
    if practised.practised.scenario.ground.names == game.scenario.ground.names:
        return {"practised": practised, **found}
    return {**found}


@cache
def _stored(kind: type, system: str) -> General:
    with np.load(stored_path(system)) as file:
        weights = Weights(*(file[name].astype(np.float32) for name in Weights._fields))
    return General(weights, kind(system))


@lru_cache(2)
def _lookahead(rules: Rulebook) -> Lookahead:
    """Bots in the same game share what is cached."""
    return Lookahead(rules)


GREEDY = General()
