"""Search guided by a learned bot: short playouts of its likeliest options, valued by its critic.

A playout stops at the seat's `_HORIZON`-th decision from now. Playouts are noisy, so the bot's own
choice stands unless another beats it, on the same dice, by `_SURE` standard errors.
"""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from gamelab.engine.bots.determinization import determinize, own_generator
from gamelab.engine.game import Bot
from gamelab.engine.sampling.rollout import RandomStream, SamplingPlay
from gamelab.engine.sampling.scripted import Rollout

if TYPE_CHECKING:
    from gamelab.engine.learning.policy import Policy

_HORIZON, _CANDIDATES, _SURE = 6, 3, 1.5
#: Options with less than this part of the likeliest one's chance are not tried.
_FAINT = 0.002


class _Horizon(BaseException):
    """Ends a playout, with the critic's value."""


def best_by_critic(
    view: Any,
    options: Sequence[Any],
    play: Any,
    budget: int,
    policy: "Policy",
    others: Bot,
    max_steps: int,
) -> Any:
    game, seat, seen = play.game, play.seat, play.seen
    places, chances, _ = policy.judge(view, options, play)
    usual = policy(view, options, play)
    ranked = sorted(zip(chances, places, strict=True), reverse=True)
    rivals = [
        options[x] for p, x in ranked if p > _FAINT * ranked[0][0] and options[x] is not usual
    ]
    if not (tried := [usual, *rivals[: _CANDIDATES - 1]])[1:]:
        return usual
    left, generator = 0, own_generator(play)

    def own(view: Any, options: Sequence[Any], play: Any) -> Any:
        nonlocal left
        if len(options) > 1 and (left := left - 1) <= 0:
            raise _Horizon(policy.judge(view, options, play)[2])
        return policy(view, options, play)

    seated = [own if each == seat else others for each in range(game.players)]
    rollout, dice = Rollout(SamplingPlay(game, seated, generator)), RandomStream(game, generator)
    values = np.zeros((max(budget // len(tried), 2), len(tried)))
    for row in values:
        luck = generator.getrandbits(60)
        for place, option in enumerate(tried):
            generator.seed(luck)

            def finish(state: Any, option: Any = option) -> float:
                nonlocal left
                left = _HORIZON
                try:
                    return policy.reward(rollout.finish(state, seen, seat, option, max_steps))[seat]
                except _Horizon as stop:
                    return float(stop.args[0])

            row[place] = determinize(game, view, seat, dice, finish)
    gains = values - values[:, :1]
    sure = gains.mean(axis=0) - _SURE * gains.std(axis=0, ddof=1) / math.sqrt(len(gains))
    return tried[int(sure.argmax())]
