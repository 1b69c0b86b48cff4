"""What a bot that looks ahead needs: dice of its own, and a guess at what is hidden."""

from collections.abc import Callable
from random import Random
from typing import Any, TypeVar

from gamelab.engine.errors import Mismatch
from gamelab.engine.game import Game, has_secrets
from gamelab.engine.sampling.rollout import RandomStream

T = TypeVar("T")
_BYTES, _TRIES = tuple(range(256)), 2000


def own_generator(play: Any) -> Random:
    return Random(bytes(play.draw(_BYTES) for _ in range(6)))


def determinize(game: Game, view: Any, seat: int, dice: RandomStream, use: Callable[[Any], T]) -> T:
    """`use` a state that fits both the view and what has happened in this step."""
    if not has_secrets(game):
        return use(view)
    imagine = getattr(game, "imagine", None)
    if imagine is None:
        raise TypeError(
            f"{type(game).__name__} has a view(), so a bot that looks ahead needs "
            "imagine(view, seat, play): a random state that fits that view."
        )
    for _ in range(_TRIES):
        try:
            return use(imagine(view, seat, dice))
        except Mismatch:
            continue
    raise ValueError(
        f"None of {_TRIES:,} states from imagine() fits what has happened in this step. "
        "End the step when something is revealed, so that the view includes it."
    )
