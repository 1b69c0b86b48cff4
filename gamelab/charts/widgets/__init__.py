"""`explore` and `play`. They load ipywidgets only when they are called."""

from collections.abc import Callable, Mapping, Sequence
from secrets import randbits
from typing import TYPE_CHECKING, Any

from gamelab import engine
from gamelab.balance.space import Knobs
from gamelab.chance import checks
from gamelab.engine import Bot, End, Game, check_game, seat_bots

if TYPE_CHECKING:
    from gamelab.charts.widgets.explorer import Explorer
    from gamelab.charts.widgets.game_view import GameView

Seen = tuple[Any, ...]


def explore(
    model: Any,
    knobs: Knobs,
    *,
    start: Mapping[str, Any] | None = None,
    using: Callable[..., Any] | None = None,
    of: str | None = None,
    kind: str | None = None,
    title: str | Callable[..., str] | None = None,
    xlabel: str | None = None,
    ylabel: str | None = None,
    percent: bool | None = None,
) -> "Explorer":
    """Sliders for a model's knobs, over a live chart of its answer.

    A Dist or Odds is drawn as by `plot`, a number as a curve along the longest slider, and a dict
    of numbers as bars. `xlabel`, `ylabel` and `percent` are as for `plot`. The view has
    the current `setting` and `answer`, and `save` writes it as a picture, table or live page.

    Args:
        knobs: The values of each knob, as for `sweep`; for a `Game`, a list of names will do.
        start: Where the sliders begin, else at the model's defaults, else in the middle. That
            first answer stays as a faint baseline.
        using: How a `Game` is played, such as `solve`.
        of: The measure to draw as a curve. For a `Game` it is seat 0's chance to win by default.
        kind: As for `plot`; "bars" shows every ending of a `Game`, and "roles" every role.
        title: Text, or a function that words the finding at each setting. It is given the model's
            answer, and then any knobs that it names: `lambda odds, bonus: f"..."`.

    >>> import gamelab as gl
    >>> def damage(dice=3):
    ...     return dice @ gl.d(6)
    >>> gl.explore(damage, {"dice": range(1, 9)}).setting
    {'dice': 3}
    """
    from gamelab.charts.widgets.explorer import Explorer

    words = {"title": title, "xlabel": xlabel, "ylabel": ylabel}
    options = {"of": of, "kind": kind, "words": words, "percent": percent}
    return Explorer(model, knobs, start or {}, using, **options)


def play(
    game: Game,
    bots: Bot | Sequence[Bot | None] | None = None,
    *,
    seat: int = 0,
    seed: int | None = None,
    draw: Callable[[Any, Seen], Any] | None = None,
    label: Callable[[Any, Seen, Any], str] | None = None,
    comment: Callable[[Any, Seen, Any], str | None] | None = None,
    narrate: Callable[[Any, Seen], str | None] | None = None,
    ending: Callable[[Any, Seen, End], Any] | None = None,
) -> "GameView":
    """Play a game by hand in a notebook, against one bot for all other seats or a list by seat.

    You see your view, this step's answers so far (`seen`) and a log, and can undo your moves.

    Args:
        bots: Your opponents, random by default. In a list, your own seat may be None.
        seat: The seat that you play.
        seed: Fixes the dice, which are otherwise fresh.
        draw: `draw(view, seen)` pictures the position, as matplotlib Axes or a Figure.
        label: `label(view, seen, option)` names a button, and that move in the log.
        comment: `comment(view, seen, option)` remarks on the move that you made.
        narrate: `narrate(view, seen)` words a finished step, anyone's, for the log.
        ending: `ending(view, seen, end)` pictures the last step, in place of `draw`.

    >>> import gamelab as gl
    >>> class Guess(gl.Game):
    ...     def start(self):
    ...         return "odd or even?"
    ...     def step(self, state, play):
    ...         return gl.End(winner=int(play.choose(0, (0, 1)) != play.roll("d6") % 2))
    >>> [button.description for button in gl.play(Guess()).buttons]
    ['0', '1']
    """
    from gamelab.charts.widgets.game_view import GameView

    players = check_game(game)
    seat = checks.one_whole("seat", seat, 0, players - 1)
    seed = randbits(32) if seed is None else checks.one_whole("seed", seed, 0)
    given: Any = bots
    if isinstance(bots, list | tuple):
        given = [engine.bots.random if place == seat else bot for place, bot in enumerate(bots)]
    hooks = {"draw": draw, "label": label, "comment": comment, "narrate": narrate, "ending": ending}
    for name, hook in hooks.items():
        if hook is not None and not callable(hook):
            raise TypeError(f"{name} must be a function, not {hook!r:.60}.")
    return GameView(game, seat_bots(given, players), seat, seed, **hooks)
