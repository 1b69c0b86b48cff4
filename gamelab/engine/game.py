"""What a designer writes: a `Game` with knobs, whose steps ask a `Play` and reach an `End`."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from gamelab._lazy import pd
from gamelab._warnings import warn
from gamelab.chance import Dist, checks
from gamelab.engine.blind_picks import warn_of_misread_picks
from gamelab.engine.endings import Unsaid
from gamelab.engine.parameters import check_ranges, knobs_of, warn_of_ignored_values

if TYPE_CHECKING:
    from gamelab.engine.backend import Backend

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
        """The outcome of one `Dist`, or of dice notation such as "2d6+1"."""

    def draw(self, items: Sequence[T], /) -> T:
        """One of the items, at random. For several, remove each from the state and draw again."""

    def choose(self, seat: int, options: Sequence[T], /) -> T:
        """The one of `options`, a list or a tuple, that this seat picks."""

    def together(self, options: Mapping[int, Sequence[Any]], /) -> dict[int, Any]:
        """Each seat's pick from `{seat: options}`, made without seeing the others."""

    def tally(self, name: str, amount: float = 1) -> None:
        """Add `amount` to the count `name`, outside the state. Results give its mean for a game."""

    def record(self, name: str, value: float) -> None:
        """Note that the quantity `name` now stands at `value`, for a simulation's `history`."""


class Game:
    """Subclass this, set `players`, and write `start` and `step`.

    Each seat plays for its share of the win, or with `plays_for = "score"` for its mean score.
    `seat_names` says what readers see in place of "seat 0" and "seat 1".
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
    plays_for: str = Unsaid("win")
    seat_names: Sequence[str] = ()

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
        check_ranges(self)

    def _kernel(self) -> "Backend | None":
        """A bundled game's compiled stand-in for `solve` and `simulate`, if it has one."""
        return None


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
    if game.plays_for not in ("win", "score"):
        raise ValueError(f'plays_for must be "win" or "score", not {game.plays_for!r:.60}.')
    warn_of_ignored_values(game)
    warn_of_misread_picks(type(game))
    players = checks.one_whole("players", game.players, 1, 100)
    given_seat_names(game)
    return players


def given_seat_names(game: Game) -> tuple[str, ...]:
    """The game's own name for each seat, or none. With `players` as a knob it may have spares."""
    names: Any = game.seat_names
    fix = f'Give a distinct name for each of the {game.players} seats, as in ("Hare", "Fox").'
    if not isinstance(names, str | Sequence):
        # Before gamelab read it, a game may have had this attribute for its own use.
        warn(f"seat_names is not a tuple, so it is not used. {fix}", once=True)
        return ()
    if not names:
        return ()
    worded = not isinstance(names, str) and all(isinstance(x, str) and x.strip() for x in names)
    spare = len(names) > game.players and "players" in knobs_of(game)
    if not worded or len(set(names)) < len(names) or not (len(names) == game.players or spare):
        raise ValueError(f"{type(game).__name__} has seat_names = {names!r:.80}. {fix}")
    return tuple(names[: game.players])


def names_of_seats(game: Game) -> tuple[str, ...]:
    """What a reader sees for each seat: its name, or else "seat 0"."""
    return given_seat_names(game) or tuple(f"seat {seat}" for seat in range(game.players))


def backend_of(game: Game) -> "Backend | None":
    return game._kernel()  # noqa: SLF001 (private, so that it cannot meet a name of the user's)


def strategies_of(game: Game) -> dict[str, Bot]:
    named = game.strategies()
    if not isinstance(named, Mapping) or not all(
        isinstance(name, str) and callable(bot) for name, bot in named.items()
    ):
        raise TypeError(
            f"{type(game).__name__}.strategies() returned {checks.brief(named)}. It must map names "
            'to bots, as in {"bold": bold}.'
        )
    return dict(named)


def has_secrets(game: Game | None) -> bool:
    return callable(getattr(game, "view", None))


def knobs(game: Game, *, assumed: bool | None = None) -> "pd.DataFrame":
    """A row for each knob: its `value`, its `range` or choices, and whether it is `assumed`.

    Args:
        assumed: True keeps only the guesses, and False only the designer's own rules.

    >>> from dataclasses import dataclass
    >>> import gamelab as gl
    >>> @dataclass(frozen=True)
    ... class Race(gl.Game):
    ...     goal: int = gl.knob(100, 10, 200)
    ...     die: str = gl.knob("d6", choices=["d6", "d8"], assumed=True)
    >>> knobs(Race(), assumed=True)
      knob value   range  assumed
    0  die    d6  d6, d8     True
    """
    check_game(game)
    if assumed is not None:
        checks.flag("assumed", assumed)
    rows = []
    for name, marks in knobs_of(game).items():
        listed = ", ".join(map(str, marks.choices or ()))
        span = listed if marks.low is None else f"{marks.low} to {marks.high}"
        if assumed in (None, marks.assumed):
            rows.append((name, getattr(game, name), span, marks.assumed))
    # As objects, or one fractional knob would turn every whole number into a float.
    table = pd.DataFrame(rows, columns=["knob", "value", "range", "assumed"], dtype=object)
    return table.astype({"assumed": bool})
