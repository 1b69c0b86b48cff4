"""What a bot can find out by sampling: states that fit its view, and how games end."""

from collections.abc import Callable
from typing import Any, TypeVar

from gamelab.engine.endings import End
from gamelab.engine.errors import Mismatch
from gamelab.engine.game import Game, has_secrets
from gamelab.engine.play import random
from gamelab.engine.sampling.rollout import RandomStream, SamplingPlay

T = TypeVar("T")
_TRIES = 2000
_SCOUTED_GAMES, _SCOUTED_STEPS = 100, 200
#: The last solitaire that was scouted, and its endings. A game need not be hashable.
_scouted: tuple[Game | None, frozenset[End | None]] = None, frozenset()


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


def usual_endings(game: Game) -> frozenset[End | None]:
    """How some random games of a solitaire end, which shows whether it is played for points."""
    global _scouted
    known, endings = _scouted
    if game.players > 1:
        return frozenset()
    if known is not game:
        play, games = SamplingPlay(game, [random]), range(_SCOUTED_GAMES)
        endings = frozenset(play.run(play.begin(0, x), _SCOUTED_STEPS)[0] for x in games)
        _scouted = game, endings
    return endings
