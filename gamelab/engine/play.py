"""What every kind of `Play` shares: reading a rule's questions, and naming its mistakes."""

import inspect
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate
from numbers import Integral, Real
from typing import Any, NamedTuple, NoReturn

import numpy as np

from gamelab import chance
from gamelab._warnings import warn
from gamelab.chance.checks import brief
from gamelab.chance.frequencies import games_behind
from gamelab.engine.endings import End, warn_of_true_or_false
from gamelab.engine.game import Bot, Game, has_secrets, names_of_seats
from gamelab.engine.lookalikes import place_of

#: These two are tallied in every game.
ROLLS, DECISIONS = "rolls", "decisions"
#: Text with no vowel, such as "HT", is no word, so its letters are meant as the options.
_PLAINLY_LETTERS = re.compile(".?|[b-df-hj-np-tv-xz]+", re.IGNORECASE)
_INSTEAD = {
    "Pool": "To see each die, roll pool.map(tuple).",
    "Hand": "To see the cards, roll deal.map(tuple), or for two hands deal.map(lambda *h: h).",
}
#: What to say in place of Python's own complaint about a call.
_CALLS = {
    r"Play\.draw\(\) (takes|got an)": (
        "play.draw() takes one list and gives one item. For several, remove each from the list and "
        "draw again."
    ),
    r"Play\.roll\(\) (takes|got an)": (
        "play.roll() takes one Dist or notation, and nothing else. For a dialect, roll "
        'gl.dice("...", dialect=...); to name a result in replays, play.tally it.'
    ),
    r"^End\.__new__\(\) got an": (
        "gl.End takes winner, winners, scores and roles. A lone seat or team wins with winner=0, "
        'and loses with winners=(). To count how games end, call play.tally("overrun") first.'
    ),
}


class Faces(NamedTuple):
    """A roll as plain lists, which are quicker than arrays for one outcome at a time."""

    values: list[Any]
    chances: list[float]
    bounds: list[float]
    cut: float
    answers: list[tuple[Any, float]]
    #: The size of the sample that the roll's chances rest on, or 0 if they are exact.
    games: int


#: Faces by notation, or by the `id` of a Dist, since hashing and comparing Dists is slow.
FACES: dict[str | int, Faces] = {}
#: The Dists in FACES are kept alive, so that no other can come to have the same `id`.
_HELD: list[Any] = []


@lru_cache(maxsize=1024)
def _faces(roll: chance.Dist, dtype: Any, cut: float, games: int) -> Faces:
    """The last three are in the cache's key because Dists that differ in them are still equal."""
    chances = roll.chances.astype(float)
    values, kept = roll.outcomes[chances > 0].tolist(), chances[chances > 0].tolist()
    bounds = list(accumulate(kept[:-1]))
    return Faces(values, kept, bounds, cut, list(zip(values, kept, strict=True)), games)


def weighted(mix: Sequence[tuple[Any, float]]) -> Faces:
    """A bot's roll among these values, each in proportion to its weight."""
    total = sum(weight for _, weight in mix)
    answers = [(value, weight / total) for value, weight in mix]
    values, chances = map(list, zip(*answers, strict=True))
    return Faces(values, chances, [*accumulate(chances[:-1])], 0, answers, 0)


def random(view: Any, options: Sequence[Any], play: Any) -> Any:
    """The bot that picks any option with equal chance. It is the default.

    >>> import gamelab as gl
    >>> gl.odds(lambda play: play.choose(0, [1, 2]), bots=gl.bots.random).mean()
    1.5
    """
    return play.draw(options)


def seat_bots(bots: Bot | Sequence[Bot] | None, players: int) -> list[Bot]:
    """A bot for each seat."""
    if bots is None or callable(bots):
        return [random if bots is None else _checked(bots)] * players
    if not isinstance(bots, list | tuple) or not all(map(callable, bots)):
        hint = "For best play, use solve(game).bot."
        if isinstance(bots, Integral):
            hint = f"For a number of games, write games={bots}."
        raise TypeError(
            "bots must be a function bot(view, options, play), or a list of them by seat, not "
            f"{brief(bots).splitlines()[0]}. {hint}"
        )
    if len(bots) != players:
        raise ValueError(f"bots has {len(bots)} entries, but the game has {players} players.")
    return [_checked(bot) for bot in bots]


def _checked(bot: Bot) -> Bot:
    try:
        inspect.signature(bot, follow_wrapped=False).bind("view", "options", "play")
    except TypeError:
        raise TypeError(
            f"The bot {getattr(bot, '__name__', brief(bot))} must take (view, options, play). "
            "If it is a function that makes a bot, call it, as in gl.bots.search()."
        ) from None
    except ValueError:  # a compiled function may have no signature to read
        pass
    return bot


class BasePlay:
    """The checks on a step's questions and on what it returns."""

    __slots__ = ("game", "players", "state", "view")

    def __init__(self, game: Game | None, players: int) -> None:
        self.game, self.players = game, players
        self.view = game.view if has_secrets(game) else None  # type: ignore[union-attr]
        self.state: Any = None

    @property
    def place(self) -> str:
        return "In this rule" if self.game is None else f"In state {brief(self.state)}"

    def refuse(self, message: str, kind: type[Exception] = ValueError) -> NoReturn:
        error = kind(f"{self.place}: {message}")
        vars(error)["located"] = True
        raise error from None

    def locate(self, error: Exception, play: object = None) -> None:
        """Add the state to an error from the user's own code, and leave its traceback alone."""
        reword(error, play or self)
        if self.game is not None and "located" not in vars(error):
            vars(error)["located"] = True
            error.add_note(f"{self.place} of {type(self.game).__name__}.")

    def faces(self, dice: Any) -> Faces:
        key = dice if type(dice) is str else id(dice)
        if known := FACES.get(key):
            return known
        if type(dice) is Faces:
            return dice
        roll = chance.dice(dice) if isinstance(dice, str) else dice
        if not isinstance(roll, chance.Dist):
            self.refuse(
                f'play.roll takes a Dist or notation such as "2d6", not {brief(dice)}. '
                + _INSTEAD.get(type(dice).__name__, "To pick from a list, use play.draw."),
                TypeError,
            )
        if roll.shape:
            self.refuse(f"play.roll takes one roll, not a batch of shape {roll.shape}.")
        if len(_HELD) >= 1024:
            FACES.clear()
            _HELD.clear()
        _HELD.append(dice)
        FACES[key] = faces = _faces(roll, roll.outcomes.dtype, roll.cut, games_behind(roll))
        return faces

    def listed(self, options: Any, asked: str) -> Sequence[Any]:
        """The options of a `draw` or a `choose` as a sequence with something in it."""
        if isinstance(options, set | frozenset):
            self.refuse(
                f"play.{asked} got a set, whose order differs between runs. Use sorted(...).",
                TypeError,
            )
        if isinstance(options, Mapping) or not isinstance(options, Iterable):
            self.refuse(
                f"play.{asked} takes a list or a tuple, not {brief(options)}. "
                "For dice or weighted chances, use play.roll.",
                TypeError,
            )
        if isinstance(options, str) and not _PLAINLY_LETTERS.fullmatch(options):
            warn(
                f"play.{asked} got text, and offers each of its letters. One option needs a comma, "
                'as in ("attack",). If you meant the letters, write list("ab").',
                once=True,
            )
        items = tuple(options.tolist() if isinstance(options, np.ndarray) else options)
        if not items:
            self.refuse(f"play.{asked} got no options. Offer one, such as a pass, or do not ask.")
        return items

    def check_seat(self, seat: Any) -> None:
        if not isinstance(seat, Integral) or not 0 <= int(seat) < self.players:
            seats = f"Seats run from 0 to {self.players - 1}"
            if self.players == 1:
                seats = "A lone player is seat 0, and loses with gl.End(winners=())"
            if isinstance(seat, str) and self.game and seat in (names := names_of_seats(self.game)):
                self.refuse(f"a seat is given by its number, and {seat!r} is {names.index(seat)}.")
            self.refuse(
                f"there is no seat {brief(seat)}. {seats}; "
                "set players on the game if there are more."
            )
        if type(seat) is bool:
            warn_of_true_or_false("The seat that chooses")

    def blind_options(self, options: Any) -> dict[int, Sequence[Any]]:
        if not isinstance(options, Mapping):
            self.refuse(f"play.together takes {{seat: options}}, not {brief(options)}.", TypeError)
        for seat in options:
            self.check_seat(seat)
        return {seat: self.listed(items, "together") for seat, items in options.items()}

    def check_amount(self, name: Any, amount: Any) -> None:
        if type(name) is not str or name in (ROLLS, DECISIONS):
            self.refuse(f"name a tally with text other than {ROLLS!r} or {DECISIONS!r}: {name!r}.")
        if not isinstance(amount, Real | np.bool_) or not math.isfinite(amount):
            self.refuse(f"{name!r} must be counted with a number, not {brief(amount)}.")

    def check_end(self, end: End) -> None:
        if end.scores is not None and len(end.scores) != self.players:
            self.refuse(f"{end} needs a score for each of the {self.players} players.")
        if end.roles is not None and len(end.roles) != self.players:
            self.refuse(f"{end} needs roles to name one for each of the {self.players} players.")
        if end.scores is None and self.players > 1 and self.game and self.game.plays_for == "score":
            self.refuse(f'{end} has no scores, but the game has plays_for = "score". Add scores=.')
        for seat in end.winners or ():
            self.check_seat(seat)

    def refuse_nothing(self, returned: Any = None) -> NoReturn:
        if returned is End:
            self.refuse("it returned gl.End itself. Call it, as in gl.End(winner=0).", TypeError)
        wanted = "a result" if self.game is None else "the next state, or gl.End(...),"
        self.refuse(f"it returned nothing. Return {wanted} on every path.", TypeError)

    def refuse_impure(self) -> NoReturn:
        self.refuse(
            "the same answers led to something different on replay, or the random module, a "
            "random generator or a Dist's sample() was used. Rules and bots must get all chance "
            "from play.roll and play.draw, and must not change the state or anything outside it."
        )

    def refuse_change(self) -> NoReturn:
        self.refuse(
            "the state was changed in place, which spoils replays and bots that look ahead. "
            "Copy it, change the copy and return that; a NamedTuple has _replace for this."
        )

    def ask_bot(self, bot: Bot, options: Sequence[Any], play: Any) -> int:
        """The place among the options of the one that the bot picks."""
        view = self.state if self.view is None else self.view(self.state, play.seat)
        # A bot that has `unwrapped` can rely on getting the rule's own options, in their order.
        choice = getattr(bot, "unwrapped", bot)(view, options, play)
        try:
            return place_of(options, choice)
        except ValueError:
            self.refuse_choice(bot, play.seat, choice, options)

    def refuse_choice(self, bot: Bot, seat: int, choice: Any, options: Sequence[Any]) -> NoReturn:
        name = getattr(bot, "__name__", type(bot).__name__)
        self.refuse(
            f"the bot {name} in seat {seat} chose {brief(choice)}. "
            f"It must return one of its options: {brief(options)}."
        )


def reword(error: Exception, play: object) -> None:
    """Change the message in place, so that the traceback still ends at the user's own line."""
    if isinstance(error, AttributeError) and error.obj is play and error.name:
        error.args = (
            f"play has no {error.name!r}. A rule's play has roll, draw, choose, together, tally, "
            'record. For a chance, write play.roll("d100") <= 30; to shuffle, draw cards as they '
            "are needed.",
        )
    if type(error) is TypeError:
        for complaint, fix in _CALLS.items():
            if re.search(complaint, str(error)):
                error.args = (fix,)


def bot_names(bots: Sequence[Bot], game: Game | None = None) -> str:
    """With the `game`, a best bot that comes from another variant of it is marked."""
    names = [getattr(bot, "__name__", type(bot).__name__) for bot in bots]
    for seat, bot in enumerate(bots):
        if hasattr(bot, "solved_for") and (knobs := bot.solved_for(game)):
            names[seat] += f" (solved for {knobs})"
        elif caution := cautions([bot], game):
            names[seat] += f" ({caution})"
    return f"the bot {names[0]}" if len(set(bots)) == 1 else f"the bots {', '.join(names)}"


def cautions(bots: Sequence[Any], game: Game | None) -> str:
    """What any learned bots among these say of their own weakness."""
    said = (bot.caution_in(game) for bot in bots if hasattr(bot, "caution_in"))
    return "; ".join(dict.fromkeys(filter(None, said)))


def named(name: str, bot: Bot, inner: Any = None) -> Bot:
    """The bot with a name, and with the caution of a learned bot that it rests on."""
    if hasattr(inner, "caution_in"):
        vars(bot)["caution_in"] = inner.caution_in
    bot.__name__ = bot.__qualname__ = name  # type: ignore[attr-defined]
    return bot
