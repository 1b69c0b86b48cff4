"""One game on the map."""

from collections.abc import Mapping
from typing import Any

import ipywidgets as widgets
import matplotlib.pyplot as plt
from matplotlib.axes import Axes

from gamelab.charts import Chart, Panel, look, new_axes, plot, theme
from gamelab.engine import Bot, simulate

from .game import RoyalHouse
from .state import CAVALRY, DRAW, FORTRESS, NOBODY, State


def position_chart(
    game: RoyalHouse,
    state: State | None = None,
    *,
    moves: Mapping[str, str] | None = None,
    title: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A `state` on the map, with titled areas shaded and a counter for each unit.

    Args:
        state: One from a replay, or a view of one. The default is the empty map.
        moves: Arrows to draw, each from one area to another.

    >>> position_chart(RoyalHouse(), moves={"Paris": "Brittany"}).get_title("left")
    'Europe in round 1'
    """
    _check(game)
    state = game.start() if state is None else state
    if len(getattr(state, "units", ())) != len(game.tables.names):
        raise TypeError(f"state must be a state of this game, as in a replay, not {state!r:.60}.")
    arrows = [[game.map[area].name for area in move] for move in (moves or {}).items()]
    units = zip(game.map, state.units, strict=True)
    owners = {area: game.sides[side] for area, side in units if side != NOBODY}
    with theme():
        colours = {side: look.colour(place) for place, side in enumerate(game.sides)}
        ax = plot(
            game.map,
            owners=dict.fromkeys(game.titled, "titled area"),
            pieces={area: {side: [side.split()[-1][0]]} for area, side in owners.items()},
            colours=colours | {"titled area": look.second},
            title=title or f"{game.map.name} in round {state.round}",
            ax=ax,
        )
        written = (text for text in ax.texts if not text.get_bbox_patch())  # counters have boxes
        names: dict[str, Any] = {" ".join(text.get_text().split()): text for text in written}
        style = {"arrowstyle": "-|>", "color": look.ink, "lw": 1.6, "shrinkA": 13, "shrinkB": 13}
        style["connectionstyle"] = "arc3,rad=0.6"
        for source, target in arrows:
            ax.annotate("", names[target].xy, names[source].xy, arrowprops=style)
    return ax


def chronicle(
    game: RoyalHouse, bots: Bot | None = None, *, seed: int = 0, title: str | None = None
) -> Axes:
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
            figure.set_size_inches(11, 4.2)
            _draw(game, states[turn], ax, title=f"Round {turn}", labels=False, legend=False)
        figure.set_size_inches(11, 4.2)
        if title:
            figure.suptitle(title, x=0.005, ha="left", size=17, weight="bold", parse_math=False)
        figure.supxlabel(
            "One simulated game. Each side has a colour; uncoloured areas are empty.",
            color=look.muted,
            size=12,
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


def _check(game: RoyalHouse) -> None:
    if not isinstance(game, RoyalHouse):
        raise TypeError(f"game must be a RoyalHouse(...), not {game!r:.60}.")


def _round_ends(game: RoyalHouse, bots: Bot | None, seed: int) -> dict[int, State]:
    _check(game)
    steps = simulate(game, bots, games=1, seed=seed).replay(0).steps
    return {step.state.round: step.state for step in steps if step.state.phase == DRAW}


def _draw(game: RoyalHouse, state: State, ax: Axes, **options: Any) -> Axes:
    units = zip(game.map, state.units, strict=True)
    owners = {area: game.sides[side] for area, side in units if side != NOBODY}
    if options.get("labels", True) and (kinds := getattr(state, "kinds", ())):
        marked = zip(game.map, kinds, strict=True)
        options["pieces"] = {area: [kind] for area, kind in marked if kind in (CAVALRY, FORTRESS)}
    return plot(game.map, owners=owners, colours=game.sides, ax=ax, **options)
