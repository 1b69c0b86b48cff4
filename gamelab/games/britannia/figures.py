"""A position on the map, and charts in the players' colours."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from gamelab.charts import Caption, finish, ink_on, look, new_axes, plot, theme

from .analysis import study
from .data import COLOURS, TURNS
from .game import SCORING_TURNS, Ireland
from .state import Board, Position


def _inks() -> dict[str, str]:
    return dict(zip(COLOURS, map(look.colour, (0, 2, 4, 6)), strict=True))


def _checked(game: Ireland) -> Ireland:
    if not isinstance(game, Ireland):
        raise TypeError(f"game must be an Ireland(...), not {game!r:.60}.")
    return game


def position_chart(game: Ireland, state: Position | None = None, **options: Any) -> Axes:
    """The map, with each area in its holder's colour and a counter for each nation's armies.

    Args:
        state: One from a replay; by default the first.
        options: As for `gl.plot`.

    >>> position_chart(Ireland()).get_title("left")
    'Turn 1'
    """
    theatre = _checked(game).theatre
    state = game.start() if state is None else state
    board = getattr(state, "board", None)
    if not isinstance(board, Board) or len(board.holders) != len(theatre.start):
        raise TypeError(f"state must be a state of this game, not {state!r:.60}.")
    pieces: dict[str, dict[str, list[str]]] = {}
    for place, holder in enumerate(board.holders):
        stacks = (holder, board.armies[place]), (state.nation, board.attackers[place])
        for nation, armies in stacks:
            if armies:
                leaders = [x.name for x in board.leaders if (x.nation, x.place) == (nation, place)]
                counters = pieces.setdefault(theatre.names[place], {})
                words = " and ".join([f"{nation}: {armies}", *leaders])
                counters.setdefault(COLOURS[theatre.seat[nation]], []).append(words)
    options = {"colours": _inks(), "title": f"Turn {state.turn}"} | options
    return plot(game.map, owners=game.owners(state), pieces=pieces, **options)


def arrivals_chart(game: Ireland, *, title: str = "Armies that arrive by sea") -> Axes:
    """The armies due in the western seas on each turn, by nation, in their player's colour.

    >>> int(sum(bar.get_height() for bar in arrivals_chart(Ireland()).patches))
    31
    """
    theatre, turns = _checked(game).theatre, np.arange(1, TURNS + 1)
    due: dict[str, Any] = {}
    for (turn, nation), fleets in theatre.arrivals.items():
        due.setdefault(nation, np.zeros(TURNS))[turn - 1] = sum(x.armies for x in fleets)
    with theme():
        ax, below, seen = new_axes((7.2, 3.8)), np.zeros(TURNS), set()
        for nation, armies in due.items():
            colour = COLOURS[theatre.seat[nation]]
            style: dict[str, Any] = {"color": _inks()[colour], "hatch": "///" * (colour in seen)}
            words = f"{nation} ({colour}): {armies.sum():.0f}"
            ax.bar(turns, armies, 0.8, below, label=words, edgecolor=look.background, **style)
            below = below + armies
            seen.add(colour)
        ax.legend(loc="upper left", ncols=2, frameon=True, framealpha=1, edgecolor="none")
        ax.set_ylim(0, below.max() + 1)
        ax.set_xticks(turns, [f"{x}\n" + "scoring" * (x in SCORING_TURNS) for x in turns])
        return finish(ax, Caption(title, "Turn", "Armies that arrive by sea"))


def points_chart(*, title: str = "Points from the five new areas") -> Axes:
    """From the `study`: each colour's points, as more of the arrivals make for Ireland.

    >>> float(points_chart().get_ylim()[0])
    0.0
    """
    rows = study().query("game == 'as assumed' and bots == 'unifying' and measure in @COLOURS")
    ax = plot(
        rows.rename(columns={"low": "value_low", "high": "value_high"})[
            ["to_ireland", "measure", "value", "value_low", "value_high"]
        ],
        x="to_ireland",
        by="measure",
        of="value",
        colours=_inks(),
        title=title,
        xlabel="Share of seaborne armies that make for Ireland",
        ylabel="Points from the five new areas",
    )
    with theme():
        ax.set_xticks(sorted(set(rows["to_ireland"])))
        ax.xaxis.set_major_formatter(PercentFormatter(1))
        ax.set_ylim(bottom=0)
    return ax


def holdings_chart(*, title: str = "Who holds Ireland") -> Axes:
    """From the `study`: each colour's share of the four Irish areas at each scoring.

    >>> round(float(sum(bar.get_width() for bar in holdings_chart().patches)), 2)
    5.0
    """
    rows = study().query("measure.str.contains('holds')")
    held, turns = rows.set_index("measure")["value"], [f"Turn {x}" for x in SCORING_TURNS]
    with theme():
        ax, left = new_axes((7.2, 3.8)), np.zeros(len(turns))
        for colour, ink in (_inks() | {"nobody": look.faint}).items():
            shares = np.array([held[f"{colour} holds, turn {turn}"] for turn in SCORING_TURNS])
            bars = ax.barh(turns, shares, 0.76, left, color=ink, ec=look.background, label=colour)
            words = [f"{share:.0%}" * bool(share > 0.05) for share in shares]
            ax.bar_label(bars, words, label_type="center", color=ink_on(ink), fontsize=9)
            left = left + shares
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1), handlelength=1)
        ax.set(xlim=(0, 1), ylim=(len(turns) - 0.4, -0.6))
        ax.xaxis.set_major_formatter(PercentFormatter(1))
        ax.grid(False)
        games, margin = rows["games"].max(), np.ceil(50 * (rows["high"] - rows["low"]).max())
        note = (
            f"Averages of {games:,} simulated games, each ±{margin:.0f} percentage points or less."
        )
        return finish(ax, Caption(title, "Share of the four Irish provinces", note=note))
