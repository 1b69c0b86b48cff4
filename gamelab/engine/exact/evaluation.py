"""`odds` and `evaluate`: exact results when every choice is made by a bot."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from gamelab.chance import Dist, checks
from gamelab.chance.dist import mixture
from gamelab.engine.exact.expansion import MAX_PATHS, StepExpander
from gamelab.engine.exact.graph import MAX_STATES, Limits, check_pure, state_number
from gamelab.engine.exact.profile import evaluate_profile
from gamelab.engine.game import Bot, Game, check_game
from gamelab.engine.play import seat_bots
from gamelab.engine.purity import own_generators
from gamelab.engine.results.result import Result, resting_on

_SEATS = 100


def odds(
    rule: Callable[..., Any],
    knobs: Mapping[str, Any] | None = None,
    *,
    bots: Bot | Sequence[Bot] | None = None,
    max_paths: int = MAX_PATHS,
) -> Dist:
    """The exact distribution of what `rule(play, **knobs)` returns.

    A loop is followed until its chance fades below 1e-18, and the rest is shown as `cut`.

    Args:
        knobs: Values for the rule's other arguments, by name.
        bots: Who makes the rule's choices: one bot, or a list by seat. The default is random.
        max_paths: The most ways that the rule may go before it is refused.

    >>> def attack(play, armour=15):
    ...     return play.roll("2d6") if play.roll("d20") >= armour else 0
    >>> round(odds(attack, {"armour": 11}).mean(), 9)
    3.5
    """
    setting = _check_rule(rule, {} if knobs is None else knobs)
    players = len(bots) if isinstance(bots, list | tuple) else _SEATS
    seated = seat_bots(bots, players)
    limit = checks.one_whole("max_paths", max_paths, 1)
    play = StepExpander(None, players, lambda _, play: rule(play, **setting), seated, limit)
    play.expand(None)
    check_pure(play, None, own_generators(rule, *seated))
    numbers = state_number(np.array(play.edges))
    chances = np.bincount(numbers, play.chances, len(play.states))
    return resting_on(play.sampled, mixture(play.states[1:], chances[1:], chances[0]))


def evaluate(
    game: Game,
    bots: Bot | Sequence[Bot] | None = None,
    *,
    max_states: int = MAX_STATES,
    max_paths: int = MAX_PATHS,
) -> Result:
    """The exact result of a game between bots.

    Args:
        bots: One bot for all seats, or a list by seat. The default picks at random.
        max_states: The most states to explore before refusing.
        max_paths: The most ways that one step may go.

    >>> import gamelab as gl
    >>> class UntilSix(gl.Game):
    ...     players = 1
    ...     def start(self):
    ...         return "rolling"
    ...     def step(self, state, play):
    ...         return gl.End(winner=0) if play.roll("d6") == 6 else state
    >>> round(evaluate(UntilSix()).length.mean(), 9)
    6.0
    """
    seated = seat_bots(bots, check_game(game))
    return evaluate_profile(game, seated, Limits.checked(max_states, max_paths)).result


def _check_rule(rule: Any, knobs: Any) -> Mapping[str, Any]:
    if not callable(rule) or isinstance(rule, type):
        raise TypeError(f"rule must be a function of play, not {rule!r:.80}. A Game has evaluate.")
    if not isinstance(knobs, Mapping):
        raise TypeError(f"knobs must map names to values, not {knobs!r:.80}.")
    parameters = list(inspect.signature(rule).parameters.values())
    if not parameters:
        raise TypeError("The rule must take play as its first argument: def rule(play).")
    arguments = parameters[1:]
    if not any(argument.kind is argument.VAR_KEYWORD for argument in arguments):
        known = [argument.name for argument in arguments]
        for name in knobs:
            if name not in known:
                raise ValueError(f"The rule has no knob {name!r}. {checks.suggestion(name, known)}")
    return knobs
