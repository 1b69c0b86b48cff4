"""Bots for any game. `random` is a bot; the others are functions that make one."""

from collections.abc import Sequence
from typing import Any

from gamelab.chance import checks, die
from gamelab.chance.checks import brief
from gamelab.engine.bots.heuristic import expectimax, greedy
from gamelab.engine.bots.monte_carlo import search
from gamelab.engine.game import Bot
from gamelab.engine.play import named, random

__all__ = ["expectimax", "greedy", "noisy", "random", "search"]


def noisy(bot: Bot, error: float) -> Bot:
    """The same bot, made careless.

    Args:
        error: The part of its decisions, from 0 to 1, in which it picks at random.

    >>> import gamelab as gl
    >>> careless = noisy(lambda view, options, play: max(options), 0.5)
    >>> gl.odds(lambda play: play.choose(0, (1, 2)), bots=careless).p(2)
    0.75
    """
    if not callable(bot):
        raise TypeError(f"bot must be a function of (view, options, play), not {brief(bot)}.")
    error = float(checks.chance("error", error))
    slips = die({0: 1 - error, 1: error})

    def slipping(view: Any, options: Sequence[Any], play: Any) -> Any:
        return play.draw(options) if play.roll(slips) else bot(view, options, play)

    return named(f"noisy({getattr(bot, '__name__', 'bot')}, {error:g})", slipping, bot)
