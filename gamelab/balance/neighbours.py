"""The bots learned so far in one sweep or search, so that each setting can start from the nearest.

That depends on the order of the settings. So a worker hands back a setting that needs learning,
and the caller takes those in order, with its cores spent on the learning itself.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Real
from typing import Any, NamedTuple

from gamelab.engine import Game, LearnedBot, knobs_of, same

Bots = Sequence[LearnedBot]
#: The settings whose bots are kept, at a few megabytes each.
_KEPT = 40


class NeedsLearning(BaseException):
    """Raised in a worker. No `except Exception` in a model may hide it."""


class _Learned(NamedTuple):
    game: Game
    options: tuple[Any, ...]
    bots: Bots


class Neighbours:
    """With `afresh`, a setting met before learns again, so that its luck is not the same."""

    def __init__(self, sweeping: bool = True) -> None:
        self.sweeping, self.afresh = sweeping, False
        self._learned: list[_Learned] = []

    def __reduce__(self) -> tuple[Any, ...]:
        return Neighbours, ()

    @property
    def bots_known(self) -> bool:
        return bool(self._learned)

    def has(self, game: Game, *options: Any) -> bool:
        return any(x.options == options and not _distance(x.game, game) for x in self._kin(game))

    def bots(self, game: Game, effort: float, seed: Any, learn: Callable[[Any], Bots]) -> Bots:
        """The game's own bots, or what `learn` makes of the nearest ones, or of None."""
        if _AWAY.get():
            raise NeedsLearning
        kin = [x for x in reversed(self._kin(game)) if x.options == (effort, seed)]
        nearest = min(kin, key=lambda x: _distance(x.game, game), default=None)
        if nearest and not _distance(nearest.game, game) and not self.afresh:
            return nearest.bots
        bots = learn(nearest and nearest.bots)
        self._learned = [*self._learned[-_KEPT:], _Learned(game, (effort, seed), bots)]
        return bots

    def _kin(self, game: Game) -> list[_Learned]:
        alike = type(game), game.players
        return [x for x in self._learned if (type(x.game), x.game.players) == alike]


def _distance(one: Game, other: Game) -> float:
    """Each knob adds its difference as a part of its range, or 1 if it is not a number."""
    total = 0.0 if knobs_of(one) or same(vars(one), vars(other)) else 1.0
    for name, knob in knobs_of(one).items():
        a, b = getattr(one, name), getattr(other, name)
        if isinstance(a, Real) and isinstance(b, Real) and a != b:
            span = 0 if knob.low is None else knob.high - knob.low
            total += abs(float(a) - float(b)) / (span or abs(float(a)) + abs(float(b)))
        else:
            total += not same(a, b)
    return total


_ACTIVE: ContextVar[Neighbours | None] = ContextVar("neighbours", default=None)
_AWAY: ContextVar[bool] = ContextVar("away", default=False)


def active() -> Neighbours:
    return _ACTIVE.get() or Neighbours(sweeping=False)


@contextmanager
def among(neighbours: Neighbours) -> Iterator[None]:
    token = _ACTIVE.set(neighbours)
    try:
        yield
    finally:
        _ACTIVE.reset(token)


def unless_learning(work: Callable[[Any], Any], setting: Any) -> Any:
    """In a worker: what `work` gives, or None if it would have to learn."""
    token = _AWAY.set(True)
    try:
        return work(setting)
    except NeedsLearning:
        return None
    finally:
        _AWAY.reset(token)
