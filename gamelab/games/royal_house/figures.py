"""One game on the map."""

from typing import Any

import ipywidgets as widgets
import matplotlib.pyplot as plt
from matplotlib.axes import Axes

from gamelab.charts import Chart, Panel, look, new_axes, plot, theme
from gamelab.engine import Bot, simulate

from .game import RoyalHouse
from .state import CAVALRY, DRAW, FORTRESS, NOBODY, State


def chronicle(game: RoyalHouse, bots: Bot | None = None, *, seed: int = 0) -> Axes:
    """One game, with `bots` in every seat, as four maps from the first round to the last.

    >>> first = chronicle(RoyalHouse(rounds=10)).figure.axes[0]
    >>> first.get_title("left")
    'Round 1'
    """
    states = _round_ends(game, bots, seed)
    with theme():
        figure = plt.figure()
        for place, turn in enumerate((1, game.rounds // 4, game.rounds // 2, game.rounds), 1):
            ax = figure.add_subplot(1, 4, place, axes_class=Chart)
            figure.set_size_inches(11, 3.4)
            _draw(game, states[turn], ax, title=f"Round {turn}", labels=False, legend=False)
        figure.set_size_inches(11, 3.4)
        figure.supxlabel(
            "One simulated game. Each side has a colour; pale areas are empty.",
            color=look.muted,
            size=9,
        )
    return ax


def follow(game: RoyalHouse, bots: Bot | None = None, *, seed: int = 0) -> Any:
    """A slider that steps through one game on the map, round by round, with `bots` in every seat.

    >>> shown = follow(RoyalHouse(rounds=10))
    >>> shown.slider.min, shown.slider.max
    (1, 10)
    """
    return _Follower(game, _round_ends(game, bots, seed))


class _Follower(Panel):
    def __init__(self, game: RoyalHouse, states: dict[int, State]) -> None:
        super().__init__(width="720px")
        self._game, self._states = game, states
        self.slider = widgets.IntSlider(
            game.rounds, 1, game.rounds, description="round", continuous_update=False
        )
        self.hold(self.slider, self.image)
        self.slider.observe(self._redraw, "value")
        self._redraw(None)

    def _redraw(self, change: Any) -> None:
        game, state = self._game, self._states[self.slider.value]
        held = ", ".join(map(str, game.tables.scores(state.units, game.players)))
        title = f"After round {state.round}, the seats hold {held} titles"
        self.paint(lambda: _draw(game, state, new_axes(), title=title))

    def describe(self) -> str:
        return "Run this notebook in JupyterLab to step through the game."


def _round_ends(game: RoyalHouse, bots: Bot | None, seed: int) -> dict[int, State]:
    if not isinstance(game, RoyalHouse):
        raise TypeError(f"game must be a RoyalHouse(...), not {game!r:.60}.")
    steps = simulate(game, bots, games=1, seed=seed).replay(0).steps
    return {step.state.round: step.state for step in steps if step.state.phase == DRAW}


def _draw(game: RoyalHouse, state: State, ax: Axes, **options: Any) -> Axes:
    units = zip(game.map, state.units, strict=True)
    owners = {area: game.sides[side] for area, side in units if side != NOBODY}
    if options.get("labels", True) and (kinds := getattr(state, "kinds", ())):
        marked = zip(game.map, kinds, strict=True)
        options["pieces"] = {area: [kind] for area, kind in marked if kind in (CAVALRY, FORTRESS)}
    return plot(game.map, owners=owners, colours=game.sides, ax=ax, **options)
