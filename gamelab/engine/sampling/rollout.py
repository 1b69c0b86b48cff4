"""The `Play` of a simulation: it answers at random, and asks the bots."""

from bisect import bisect
from collections.abc import Callable, Mapping, Sequence
from math import floor
from random import Random
from types import FunctionType
from typing import Any

from gamelab.engine.endings import End
from gamelab.engine.errors import NeedsRecall
from gamelab.engine.game import Bot, Game
from gamelab.engine.lookalikes import place_of
from gamelab.engine.play import FACES, BasePlay, random
from gamelab.engine.recall import Choice, recalled

# For a whole number, `Random.seed` only passes the call on to this.
_seed: Any = Random.__mro__[1].seed  # type: ignore[attr-defined]


class RandomStream(BasePlay):
    """A stream of rolls and draws."""

    __slots__ = ("bounds", "generator", "key", "last", "uniform", "values")

    def __init__(self, game: Game, generator: Random) -> None:
        super().__init__(game, game.players)
        self.generator = generator
        self.uniform: Callable[[], float] = generator.random
        self._take_up("d6")

    def reseed(self, key: int) -> None:
        """Seeding takes as long as a short game, so it waits for the first number to be drawn."""
        self.key, self.uniform = key, self._first_number

    def _first_number(self) -> float:
        _seed(self.generator, self.key)
        self.uniform = self.generator.random
        return self.uniform()

    def _take_up(self, dice: Any) -> None:
        """Most rolls are the same as the last, so its faces are kept to hand."""
        faces = FACES.get(dice if type(dice) is str else id(dice)) or self.faces(dice)
        self.last, self.values, self.bounds = dice, faces[0], faces[2]

    def roll(self, dice: Any) -> Any:
        if dice is not self.last:
            self._take_up(dice)
        return self.values[bisect(self.bounds, self.uniform())]

    def draw(self, items: Any) -> Any:
        if type(items) not in (tuple, list) or not items:
            items = self.listed(items, "draw")
        return items[floor(self.uniform() * len(items))]


class BotPlay:
    """What a bot is handed by `simulate`. Its dice are not the game's, and reveal none of them."""

    __slots__ = ("_answers", "_trail", "draw", "game", "memory", "roll", "seat")

    def __init__(self, dice: RandomStream, answers: list[Any], trail: list[Any], seat: int) -> None:
        self.roll, self.draw, self._answers = dice.roll, dice.draw, answers
        self.game: Any = dice.game
        self.seat, self._trail = seat, trail
        self.memory: dict[Any, Any] = {}

    @property
    def seen(self) -> tuple[Any, ...]:
        return tuple(self._answers)

    @property
    def recall(self) -> list[Any]:
        if not self._trail:
            raise NeedsRecall(
                "This bot needs to recall the game so far, since the game's view forgets. It "
                "cannot take up a game in the middle, as the playout of a search must."
            )
        return recalled(self._trail, self.game.view, self.seat)


class SamplingPlay(RandomStream):
    """Plays games one at a time. A game depends only on the seed and its own number."""

    __slots__ = "bot_dice bot_plays bots calls decisions levels rolls seen tallied trail".split()

    def __init__(self, game: Game, bots: Sequence[Bot], generator: Random | None = None) -> None:
        """With a `generator`, the game and its bots all draw on that."""
        super().__init__(game, generator or Random(0))
        self.bots, self.bot_dice = bots, RandomStream(game, generator or Random(0))
        # Python calls a bound method faster than it calls an object.
        self.calls = [getattr(bot, "unwrapped", bot) for bot in bots]
        self.calls = [x if isinstance(x, FunctionType | type) else x.__call__ for x in self.calls]
        self.seen: list[Any] = []
        #: The states and choices so far, in a game with secrets that was played from its start.
        self.trail: list[Any] = []
        seats = range(self.players)
        self.bot_plays = [BotPlay(self.bot_dice, self.seen, self.trail, seat) for seat in seats]
        self.reset()

    def reset(self) -> None:
        self.rolls = self.decisions = 0
        self.trail.clear()
        self.tallied: dict[str, float] = {}
        self.levels: dict[str, float] = {}
        for play in self.bot_plays:
            play.memory = {}

    def begin(self, seed: int, number: int) -> Any:
        """Set up the dice for this game, and give its first state."""
        assert self.game is not None
        key = ((seed << 1 | 1) << 64 | number) << 1
        self.reseed(key)
        self.bot_dice.reseed(key | 1)
        self.reset()
        self.state = self.game.start()
        if self.state is None:
            self.refuse_nothing()
        if self.view is not None:
            self.trail.append(self.state)
        return self.state

    def run(self, state: Any, max_steps: int, proxy: Any = None) -> tuple[End | None, int]:
        """Play on from `state`. Gives the End, or None at the limit, and the steps taken.

        With a `proxy`, the rules put their questions to that.
        """
        assert self.game is not None
        step, clear, play, trail = self.game.step, self.seen.clear, proxy or self, self.trail
        try:
            for steps in range(1, max_steps + 1):
                self.state = state
                clear()
                state = step(state, play)
                if type(state) is End:
                    self.check_end(state)
                    return state, steps
                if state is None:
                    self.refuse_nothing()
                if trail:
                    trail.append(state)
        except Exception as error:
            self.locate(error, play)
            raise
        self.state = state
        return None, max_steps

    def roll(self, dice: Any) -> Any:
        # This and the next two repeat a few lines, since calls are most of a game's time.
        if dice is not self.last:
            self._take_up(dice)
        answer = self.values[bisect(self.bounds, self.uniform())]
        self.rolls += 1
        self.seen.append(answer)
        return answer

    def draw(self, items: Any) -> Any:
        if (type(items) is not tuple and type(items) is not list) or not items:
            items = self.listed(items, "draw")
        answer = items[floor(self.uniform() * len(items))]
        self.rolls += 1
        self.seen.append(answer)
        return answer

    def choose(self, seat: int, options: Any) -> Any:
        if type(options) is not tuple or not options:
            options = self.listed(options, "choose")
        if type(seat) is not int or not 0 <= seat < self.players:
            self.check_seat(seat)
        bot = self.bots[seat]
        if bot is random:
            answer = options[floor(self.bot_dice.uniform() * len(options))]
        else:
            view = self.state if self.view is None else self.view(self.state, seat)
            self.bot_dice.state = view
            answer = self.calls[seat](view, options, self.bot_plays[seat])
            try:
                if options[options.index(answer)] is not answer:
                    answer = options[place_of(options, answer)]
            except ValueError:
                self.refuse_choice(bot, seat, answer, options)
            if self.trail:
                self.trail.append(Choice((seat, self.seen[:], options, answer)))
        self.decisions += 1
        self.seen.append(answer)
        return answer

    def together(self, options: Mapping[int, Sequence[Any]]) -> dict[int, Any]:
        asked = self.blind_options(options)
        picks = {seat: self.consult(seat, items) for seat, items in asked.items()}
        if self.trail:
            self.trail += (Choice((x, self.seen[:], asked[x], picks[x])) for x in asked)
        self.decisions += len(picks)
        self.seen.append(dict(picks))
        return picks

    def tally(self, name: str, amount: float = 1) -> None:
        if name in self.tallied and type(amount) is int:
            self.tallied[name] += amount
        else:
            self.check_amount(name, amount)
            self.tallied[name] = self.tallied.get(name, 0) + amount

    def record(self, name: str, value: float) -> None:
        if name not in self.levels or type(value) is not int:
            self.check_amount(name, value)
        self.levels[name] = value

    def consult(self, seat: int, options: Sequence[Any]) -> Any:
        self.bot_dice.state = self.state if self.view is None else None
        return options[self.ask_bot(self.bots[seat], options, self.bot_plays[seat])]
