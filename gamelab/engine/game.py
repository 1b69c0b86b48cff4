"""What a designer writes: a `Game` with knobs, whose steps ask a `Play` and reach an `End`."""

import dataclasses
import functools
import math
import operator
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple, Protocol, TypeVar

from gamelab._warnings import warn
from gamelab.chance import Dist, checks

T = TypeVar("T")


class Bot(Protocol):
    """The type of a bot, for annotations: any function of `(view, options, play)` will do.

    >>> cautious: Bot = lambda view, options, play: "hold" if view >= 20 else "roll"
    >>> cautious(21, ("roll", "hold"), None)
    'hold'
    """

    def __call__(self, view: Any, options: Sequence[Any], play: Any, /) -> Any:
        """One of the options."""


class Play(Protocol):
    """What a rule asks for every roll and decision. Use it as a type annotation.

    >>> import gamelab as gl
    >>> def double(play: gl.Play) -> bool:
    ...     return play.roll("d4") == play.roll("d4")
    >>> gl.odds(double).p(True)
    0.25
    """

    def roll(self, dice: Dist | str, /) -> Any:
        """The outcome of a `Dist`, or of dice notation."""

    def draw(self, items: Sequence[T], /) -> T:
        """One of the items, at random. The rule removes it from its own state."""

    def choose(self, seat: int, options: Sequence[T], /) -> T:
        """The option that this seat picks."""

    def together(self, options: Mapping[int, Sequence[Any]], /) -> dict[int, Any]:
        """Each seat's pick, made without seeing the others."""

    def tally(self, name: str, amount: float = 1) -> None:
        """Count an event, outside the state."""

    def record(self, name: str, value: float) -> None:
        """Note the present level of a quantity, for charts of simulated games."""


class End:
    """The end of a game.

    Give a `winner`; None is a tie among all. `winners=(0, 2)` is a tie between those seats, and
    `winners=()` means that everyone loses. With `scores` alone the highest wins; add a winner
    too when something else breaks ties.

    >>> End(scores=(3, 7, 7))
    End(winners=(1, 2), scores=(3, 7, 7))
    """

    __slots__ = ("_hash", "scores", "winners")
    winners: tuple[int, ...] | None
    scores: tuple[float, ...] | None
    _hash: int

    def __new__(
        cls,
        winner: int | None = None,
        *,
        winners: Iterable[int] | None = None,
        scores: Iterable[float] | None = None,
    ) -> "End":
        if type(winner) is int and winners is scores is None and winner in _PLAIN_WINS:
            return _PLAIN_WINS[winner]
        if winner is not None and winners is not None:
            raise ValueError("End takes winner= or winners=, not both.")
        points = None if scores is None else _scores(scores)
        if winner is not None:
            winners = (winner,)
        elif winners is None and points is not None:
            top = max(points)
            winners = [seat for seat, score in enumerate(points) if score == top]
        seats = None if winners is None else _seats(winners, winners if winner is None else winner)
        self = object.__new__(cls)
        object.__setattr__(self, "winners", seats)
        object.__setattr__(self, "scores", points)
        object.__setattr__(self, "_hash", hash((seats, points)))
        return self

    def __eq__(self, other: object) -> bool:
        return type(other) is End and (self.winners, self.scores) == (other.winners, other.scores)

    def __hash__(self) -> int:
        return self._hash

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError("An End cannot be changed.")

    def __reduce__(self) -> tuple[Any, ...]:
        if self.winners is None:
            return End, ()
        return functools.partial(End, winners=self.winners, scores=self.scores), ()

    @property
    def winner(self) -> int | None:
        """The seat that won outright, if one did."""
        return self.winners[0] if self.winners is not None and len(self.winners) == 1 else None

    def shares(self, players: int) -> tuple[float, ...]:
        """Each seat's part of the win, with ties split."""
        if self.winners is None:
            return even_shares(players)
        return tuple(1 / len(self.winners) if s in self.winners else 0.0 for s in range(players))

    def __repr__(self) -> str:
        plural = self.winners is not None and self.winner is None
        who = f"winners={self.winners}" if plural else f"winner={self.winner}"
        return f"End({who}{'' if self.scores is None else f', scores={self.scores}'})"


def _seats(winners: Any, given: Any) -> tuple[int, ...]:
    try:
        listed = list(winners)
        seats = tuple(sorted(set(map(operator.index, listed))))
    except TypeError:
        raise TypeError(
            f"End got {given!r}. winner is a seat number, and winners is a tuple of them."
        ) from None
    flags = sum(type(seat) is bool for seat in listed)
    if flags > 1:
        raise TypeError(
            f"End got winners={tuple(listed)}, but winners lists seat numbers, not a True or False "
            "for each seat. Write End(scores=(a, b)), or End(winner=0 if a > b else 1)."
        )
    if flags:
        warn_of_true_or_false("End's winner")
    return seats


def warn_of_true_or_false(what: str) -> None:
    warn(
        f"{what} is True or False, where a seat number belongs. True is read as seat 1 and False "
        "as seat 0, so a > b means seat 1 when a is higher. Write 0 if a > b else 1, or int(...) "
        "if this is what you meant.",
        once=True,
    )


# The commonest endings are made once: an exact method meets them millions of times.
_PLAIN_WINS: dict[int, End] = {seat: End(winners=(seat,)) for seat in range(8)}


def _scores(scores: Any) -> tuple[float, ...]:
    ordered = isinstance(scores, Iterable) and not isinstance(scores, Mapping | set | frozenset)
    points = tuple(scores) if ordered else ()
    if not points or not all(isinstance(x, Real) and math.isfinite(x) for x in points):
        raise ValueError(f"scores must be a tuple of numbers, one for each seat, not {scores!r}.")
    return points


def even_shares(players: int) -> tuple[float, ...]:
    """What a tie, or endless play, is worth. A lone player has nobody to split a win with."""
    return (1 / players,) * players if players > 1 else (0.0,)


class Utility(NamedTuple):
    """What an ending is worth to each seat: the one thing that solvers and bots maximise.

    A seat plays for its share of the win. A lone seat plays for points if any ending has a score.
    An ending with no score, or endless play, is then worth `unscored`: 0, or the lowest score if
    that is negative, so that giving up never beats playing.
    """

    players: int
    unscored: float | None = None

    @classmethod
    def of(cls, players: int, endings: Iterable[End | None]) -> "Utility":
        """The utility of a game that is known to have these endings."""
        scores = [end.scores[0] for end in endings if end and end.scores] if players == 1 else ()
        return cls(players, min(0, *scores) if scores else None)

    @property
    def scored(self) -> bool:
        return self.unscored is not None

    def __call__(self, end: End | None) -> tuple[float, ...]:
        """None stands for play that does not end."""
        if self.unscored is not None:
            return (end and end.scores) or (self.unscored,)
        return even_shares(self.players) if end is None else end.shares(self.players)

    def warn_of_guesses(self, endings: Iterable[End | None]) -> None:
        """A lost game with no score plainly scores 0, unless scores can be lower than that."""
        bare = [end for end in endings if end and not end.scores] if self.scored else []
        if bare and (self.unscored or any(end.winners for end in bare)):
            warn(
                "This solitaire is played for points, but some endings have no score. They count "
                "as 0, or as the lowest score met if that is negative. Give every ending its "
                "score, as in gl.End(winners=(), scores=(-10,)).",
                once=True,
            )


class Knob(NamedTuple):
    low: Any = None
    high: Any = None
    choices: tuple[Any, ...] | None = None
    assumed: bool = False


def knob(
    default: Any,
    low: float | None = None,
    high: float | None = None,
    *,
    choices: Sequence[Any] | None = None,
    assumed: bool = False,
) -> Any:
    """A field of a `Game`, with the range that sliders and searches give it.

    `assumed=True` marks a value that is a guess, and not the designer's rule.

    >>> from dataclasses import dataclass
    >>> @dataclass(frozen=True)
    ... class Race(Game):
    ...     goal: int = knob(100, 10, 200)
    >>> Race().goal
    100
    """
    if (low is None) != (high is None) or (low is not None and choices is not None):
        raise ValueError("A knob takes both low and high, or choices, or neither.")
    if low is not None and checks.number("low", low) > checks.number("high", high):
        raise ValueError(f"A knob's low={low} is more than its high={high}.")
    if choices is not None and (isinstance(choices, set | frozenset | str) or not len(choices)):
        raise ValueError(f"choices must be a list or tuple of values, not {choices!r}.")
    marks = Knob(low, high, None if choices is None else tuple(choices), assumed)
    return dataclasses.field(default=default, metadata={"knob": marks})


class Game:
    """Subclass this, set `players`, and write `start` and `step`.

    A game that hides something adds `view(state, seat)`, and for searching bots
    `imagine(view, seat, play)`, which returns a random state that fits the view.

    >>> import gamelab as gl
    >>> class FirstSix(gl.Game):
    ...     players = 2
    ...     def start(self):
    ...         return 0
    ...     def step(self, seat, play):
    ...         return gl.End(winner=seat) if play.roll("d6") == 6 else 1 - seat
    >>> round(gl.evaluate(FirstSix()).win[0], 4)
    0.5455
    """

    players: int = 2

    def start(self) -> Any:
        """The first state: any hashable value. A random set-up is the first step."""
        raise TypeError(f"{type(self).__name__} needs a start(self) that returns the first state.")

    def step(self, state: Any, play: Play) -> Any:
        """The next state, or an `End`."""
        raise TypeError(f"{type(self).__name__} needs a step(self, state, play).")

    def describe(self, view: Any) -> str:
        """A state, or a seat's view of one, in words: for replays and for play by hand."""
        return repr(view)

    def strategies(self) -> dict[str, Bot]:
        """The game's own bots by name, the usual one first. `assess` plays them off."""
        return {}

    def check_knobs(self) -> None:
        """Refuse a knob outside its range or choices. Call it from `__post_init__` if you wish."""
        for name, (low, high, choices, _) in knobs_of(self).items():
            value, default = getattr(self, name), getattr(type(self), name, None)
            if choices is not None and value not in choices:
                raise ValueError(f"{name} cannot be {value!r}. {checks.suggestion(value, choices)}")
            if isinstance(default, bool):
                checks.flag(name, value)
            elif low is not None and value is not None:
                whole = all(isinstance(x, int) for x in (low, high, default or 0))
                checked = (checks.whole if whole else checks.number)(name, value, low, high)
                if checked.ndim:
                    raise TypeError(f"{name} must be one number, not {value!r}.")
                if whole:
                    object.__setattr__(self, name, int(checked))

    def _kernel(self) -> Any:
        """A bundled game's compiled stand-in for `solve` and `simulate`, if it has one."""
        return None


def knobs_of(game: Game) -> dict[str, Knob]:
    """Every field of the game, with its marks."""
    fields: Any = dataclasses.fields(game) if dataclasses.is_dataclass(game) else ()
    return {field.name: field.metadata.get("knob", Knob()) for field in fields if field.init}


def with_knobs(game: Any, setting: Mapping[str, Any]) -> Any:
    """The game with some knobs changed."""
    known = knobs_of(game)
    for name in setting:
        if name not in known:
            hint = checks.suggestion(name, known)
            raise ValueError(f"{type(game).__name__} has no knob {name!r}. {hint}")
    return dataclasses.replace(game, **setting) if setting else game


def check_game(game: Any) -> int:
    """The number of players, once the usual slips in setting up a game are ruled out."""
    if isinstance(game, type) and issubclass(game, Game):
        raise TypeError(f"Pass a game and not its class: write {game.__name__}().")
    if not isinstance(game, Game):
        raise TypeError(f"game must be a gamelab.Game, not {game!r:.80}. For a rule, use odds().")
    for base in type(game).__mro__:
        for name, value in vars(base).items():
            if isinstance(value, dataclasses.Field):
                raise TypeError(
                    f"{base.__name__} has the knob {name!r}, so it needs "
                    "@dataclass(frozen=True) above its class line."
                )
    _warn_of_ignored_values(game)
    return checks.one_whole("players", game.players, 1, 100)


def _warn_of_ignored_values(game: Any) -> None:
    """A dataclass passes over a subclass's value unless it has both a type and the decorator."""
    for field in dataclasses.fields(game) if dataclasses.is_dataclass(game) else ():
        name, kind = field.name, type(game)
        written = getattr(kind, name, field.default)
        if hasattr(written, "__get__") or not field.init:
            continue
        if not same(written, field.default) and not same(written, getattr(game, name, written)):
            warn(
                f"{name} = {written!r:.60} in {kind.__name__} is ignored. To change a knob in a "
                f"subclass, give it a type, as in {name}: {type(written).__name__} = "
                f"{written!r:.60}, and put @dataclass(frozen=True) above the class line.",
                once=True,
            )


def same(one: Any, other: Any) -> bool:
    """Whether two values of a knob are alike, even if they are arrays or have no `==`."""
    return one is other or repr(one) == repr(other) or (one == other) is True


def has_secrets(game: Game | None) -> bool:
    return callable(getattr(game, "view", None))
