"""Playing a decision out at random, from states that fit what a seat can see."""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from random import Random
from typing import Any, TypeVar

from gamelab.engine.exact.enumeration import Mismatch
from gamelab.engine.game import Bot, End, Game, Utility, has_secrets
from gamelab.engine.play import random
from gamelab.engine.sampling.rollout import Dice, Live

T = TypeVar("T")
_TRIES = 2000
_SCOUTED_GAMES, _SCOUTED_STEPS = 100, 200
#: The last solitaire that was scouted, and its endings. A game need not be hashable.
_scouted: tuple[Game | None, frozenset[End | None]] = None, frozenset()
_BYTES = tuple(range(256))


def imagining(game: Game, view: Any, seat: int, dice: Dice, use: Callable[[Any], T]) -> T:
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


class Playout(Live):
    """Repeats a step's answers so far, makes one given choice, and plays on with bots."""

    __slots__ = ("forced", "script", "seat")

    def finish(
        self, state: Any, seen: Sequence[Any], seat: int, option: Any, max_steps: int
    ) -> End | None:
        self.script, self.seat, self.forced = list(reversed(seen)), seat, [option]
        self.reset()
        end, _ = self.run(state, 1)
        if self.forced:
            raise Mismatch("The step never reaches the decision.")
        return end or self.run(self.state, max_steps)[0]

    def roll(self, dice: Any) -> Any:
        if not self.forced:
            return super().roll(dice)
        return self._repeat(self.faces(dice).values)

    def draw(self, items: Any) -> Any:
        return self._repeat(self.listed(items, "draw")) if self.forced else super().draw(items)

    def choose(self, seat: int, options: Any) -> Any:
        if not self.forced:
            return super().choose(seat, options)
        if not self.script and seat == self.seat:
            self.script.append(self.forced.pop())
        return self._repeat(self.listed(options, "choose"))

    def together(self, options: Mapping[int, Sequence[Any]]) -> dict[int, Any]:
        if not self.forced:
            return super().together(options)
        asked = self.blind_options(options)
        if self.script:
            picks = self.script.pop()
        else:
            picks = {seat: self._consult(seat, items) for seat, items in asked.items()}
            picks[self.seat] = self.forced.pop()
        fits = isinstance(picks, dict) and picks.keys() == asked.keys()
        if not fits or any(picks[seat] not in asked[seat] for seat in asked):
            raise Mismatch("The seats could not have picked those options.")
        self.seen.append(picks)
        return dict(picks)

    def _repeat(self, possible: Sequence[Any]) -> Any:
        if not self.script or self.script[-1] not in possible:
            raise Mismatch("The step could not have gone that way.")
        self.seen.append(self.script.pop())
        return self.seen[-1]


def best_by_playouts(
    view: Any, options: Sequence[Any], play: Any, budget: int, bots: Sequence[Bot], max_steps: int
) -> Any:
    """Sequential halving: all options are tried, then the better half gets more of the budget."""
    game, seat, seen = play.game, play.seat, play.seen
    generator = Random(bytes(play.draw(_BYTES) for _ in range(6)))
    playout, dice = Playout(game, bots, generator), Dice(game, generator)
    alive = list(range(len(options)))
    generator.shuffle(alive)
    endings: list[list[End | None]] = [[] for _ in options]
    rounds = math.ceil(math.log2(len(alive)))
    while len(alive) > 1 and budget > 0:
        for _ in range(max(budget // (rounds * len(alive)), 1)):
            # Every option meets the same hidden cards and the same dice.
            luck = generator.getrandbits(60)
            for place in alive:
                generator.seed(luck)

                def finish(state: Any, option: Any = options[place]) -> End | None:
                    return playout.finish(state, seen, seat, option, max_steps)

                endings[place].append(imagining(game, view, seat, dice, finish))
                budget -= 1
        utility = Utility.of(game.players, chain(usual_endings(game), *endings))
        alive.sort(key=lambda place: -sum(utility(end)[seat] for end in endings[place]))
        alive, rounds = alive[: (len(alive) + 1) // 2], max(rounds - 1, 1)
    return options[alive[0]]


def usual_endings(game: Game) -> frozenset[End | None]:
    """How some random games of a solitaire end, which shows whether it is played for points."""
    global _scouted
    known, endings = _scouted
    if game.players > 1:
        return frozenset()
    if known is not game:
        play, games = Live(game, [random]), range(_SCOUTED_GAMES)
        endings = frozenset(play.run(play.begin(0, x), _SCOUTED_STEPS)[0] for x in games)
        _scouted = game, endings
    return endings
