"""Trial games before a simulation, watched for mistakes that cost too much to watch for in all."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from gamelab.engine.endings import End
from gamelab.engine.game import Bot, Game
from gamelab.engine.purity import contents, first_state, generator_states, is_pure
from gamelab.engine.sampling.rollout import SamplingPlay
from gamelab.engine.sampling.scripted import ScriptedPlay

MAX_QUESTIONS = 1_000_000
_WATCHED_STEPS = 200


class WatchedPlay(ScriptedPlay):
    """Refuses a step that never stops asking."""

    def _ask(self, kind: str, seat: int | None, question: Any) -> Any:
        if len(self.live.seen) > MAX_QUESTIONS:
            self.live.refuse(
                f"one step asks more than {MAX_QUESTIONS:,} questions, so a loop may never end. "
                "Give each time round the loop a step of its own."
            )
        return super()._ask(kind, seat, question)


def preflight(game: Game, bots: Sequence[Bot], seed: int, max_steps: int) -> None:
    """Check the start, the first game's opening steps, and that the game can be repeated."""
    first_state(game)
    watched = WatchedPlay(play := SamplingPlay(game, bots))
    state = play.begin(seed, 0)
    for _ in range(min(max_steps, _WATCHED_STEPS)):
        before = contents(state)
        end = watched.step(state)
        after, play.state = play.state, state
        if contents(state) != before:
            play.refuse_change()
        if after is End:
            play.refuse_nothing(after)
        if end is not None:
            break
        state = after
    _check_repeats(play, seed, 0, max_steps)


def find_impurity(
    game: Game, bots: Sequence[Bot], seed: int, numbers: range, max_steps: int
) -> None:
    """A shared generator moved during these games. Refuse, unless another thread moved it."""
    play = SamplingPlay(game, bots)
    for number in numbers:
        dice = generator_states()
        play.run(play.begin(seed, number), max_steps)
        if generator_states() != dice:
            _check_repeats(play, seed, number, max_steps)


def _check_repeats(play: SamplingPlay, seed: int, number: int, max_steps: int) -> None:
    """Play one game again and again; if the games differ, find the step at which they part."""

    def run(steps: int) -> Any:
        ended = play.run(play.begin(seed, number), steps)
        return ended, play.uniform(), play.bot_dice.uniform(), play.tallied, play.levels

    if not is_pure(partial(run, max_steps)):
        good, bad = 0, max_steps
        while bad - good > 1:
            middle = (good + bad) // 2
            good, bad = (middle, bad) if is_pure(partial(run, middle)) else (good, middle)
        run(good)
        play.refuse_impure()
