"""`play`: a person takes a seat in any game, with buttons."""

from collections.abc import Callable, Sequence
from secrets import randbits
from typing import TYPE_CHECKING, Any

from gamelab.chance import checks
from gamelab.engine.game import Bot, Game, check_game
from gamelab.engine.play import random, seat_bots

if TYPE_CHECKING:
    from gamelab.charts.widgets.game_view import Board

Seen = tuple[Any, ...]


def play(
    game: Game,
    bots: Bot | Sequence[Bot | None] | None = None,
    *,
    seat: int = 0,
    seed: int | None = None,
    draw: Callable[[Any, Seen], Any] | None = None,
    label: Callable[[Any, Seen, Any], str] | None = None,
    comment: Callable[[Any, Seen, Any], str | None] | None = None,
) -> "Board":
    """Play a game by hand in a notebook, against one bot for all other seats or a list by seat.

    You see your view, this step's answers (`seen`) and a log. Without a `seed` the dice are fresh.
    `draw(view, seen)` pictures the position, as matplotlib Axes or a Figure.
    `label(view, seen, option)` names a button, and `comment(view, seen, option)` remarks on the
    move that you made.

    >>> import gamelab as gl
    >>> class Guess(gl.Game):
    ...     def start(self):
    ...         return "odd or even?"
    ...     def step(self, state, play):
    ...         return gl.End(winner=int(play.choose(0, (0, 1)) != play.roll("d6") % 2))
    >>> [button.description for button in gl.play(Guess()).buttons]
    ['0', '1']
    """
    from gamelab.charts.widgets.game_view import Board

    players = check_game(game)
    seat = checks.one_whole("seat", seat, 0, players - 1)
    seed = randbits(32) if seed is None else checks.one_whole("seed", seed, 0)
    given: Any = bots
    if isinstance(bots, list | tuple):
        given = [random if place == seat else bot for place, bot in enumerate(bots)]
    for name, hook in {"draw": draw, "label": label, "comment": comment}.items():
        if hook is not None and not callable(hook):
            raise TypeError(f"{name} must be a function, not {hook!r:.60}.")
    return Board(game, seat_bots(given, players), seat, seed, draw, label, comment)
