"""The table of towns and tokens, and the cost of best play."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from gamelab.charts import Caption, finish, look, new_axes, theme

from .analysis import study
from .game import Cromwell
from .rules import town_name
from .state import Position

_ACROSS, _GAP = 4, 0.2  # tokens in a row of a pile, and their spacing in card widths


def position_chart(
    game: Cromwell, state: Position | None = None, *, title: str | None = None
) -> Axes:
    """Each town's pile of tokens and its player, in the order of attack, and then Ulster.

    A position does not record what became of a neutral town once it has fallen, or of any town
    once it is settled, so those tokens are shown as off the table.

    Args:
        state: One from a replay; by default the first.

    >>> chart = position_chart(Cromwell(players=4, catholics=3))
    >>> chart.get_title("left")
    'Drogheda: the assault'
    """
    if not isinstance(game, Cromwell):
        raise TypeError(f"game must be a Cromwell(...), not {game!r:.60}.")
    at = game.start() if state is None else state
    if not isinstance(at, Position) or len(at.tokens) != len(game.towns):
        raise TypeError(f"state must be a state of this game, not {state!r:.60}.")
    seated, besieging = at.stage not in ("roles", "roll-off"), at.stage != "settlement"
    names, piles = game.seat_names, [_pile(game, at, town) for town in range(len(game.towns))]
    depth = 0.65 + _GAP * -(-max(game.towns) // _ACROSS)
    with theme():
        ax, styles = new_axes((7.2, 1.25 + 1.15 * depth)), _styles()
        size = min(12, 72 / (len(piles) + 1))
        for town, pile in enumerate(piles):
            holder = names[at.catholics[town]] if town < len(at.catholics) else "neutral"
            _card(ax, town, depth, town_name(town), holder if seated else "")
            for place, fate in enumerate(pile):
                row, column = divmod(place, _ACROSS)
                x, y = town + 0.2 + _GAP * column, 0.65 + _GAP * row
                ax.plot(x, y, markersize=size, label=fate, **styles[fate])
        letters = ", ".join(names[seat].split()[-1] for seat in at.protestants)
        holders = f"Player{'s' * (len(at.protestants) > 1)} {letters}" if letters else ""
        _card(ax, len(piles), depth, "Ulster", holders)
        ax.text(len(piles) + 0.5, 0.65, "Protestant:\nno tokens", ha="center", va="top", size=9)
        if seated and besieging:
            ax.text(at.town + 0.5, -0.05, "Cromwell ▼", ha="center", color=look.accent, size=10)
        shown = [fate for fate in styles if any(fate in pile for pile in piles)]
        if len(shown) > 1:
            key = [Line2D([], [], markersize=10, **styles[fate]) for fate in shown]
            ax.legend(key, shown, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=len(key))
        ax.set(xlim=(0, len(piles) + 1), ylim=(depth + 0.02, -0.2))
        ax.set_axis_off()
        stage = f"{town_name(at.town)}: the {at.stage}" if besieging else "The settlement"
        return finish(ax, Caption(title or (stage if seated else "Setting up")))


def _pile(game: Cromwell, at: Position, town: int) -> list[str]:
    settling = at.stage == "settlement"
    fallen = settling or town < at.town
    if (fallen and town >= len(at.catholics)) or (settling and town < at.town):
        return ["off the table"] * game.towns[town]
    living, dead = at.tokens[town], game.towns[town] - at.tokens[town]
    return ["arrested" if fallen else "in the town"] * living + ["dead"] * dead


def _styles() -> dict[str, dict[str, Any]]:
    disc: dict[str, Any] = {"marker": "o", "linestyle": "", "markeredgewidth": 1.8}
    return {
        "in the town": disc | {"color": look.first},
        "arrested": disc | {"color": look.first, "markerfacecolor": look.background},
        "dead": disc | {"color": look.faint, "markeredgewidth": 0},
        "off the table": disc | {"color": look.muted, "marker": "_"},
    }


def _card(ax: Axes, place: int, depth: float, name: str, holder: str) -> None:
    ax.add_patch(Rectangle((place + 0.03, 0), 0.94, depth, fill=False, edgecolor=look.faint))
    ax.text(place + 0.5, 0.22, name, ha="center", fontweight="bold", size=10)
    ax.text(place + 0.5, 0.4, holder, ha="center", color=look.muted, size=9)


def toll_chart(*, title: str = "Tokens killed, against one Protestant") -> Axes:
    """From the `study`: the dead if every player accepts terms, and with best play.

    >>> len(toll_chart().patches)
    6
    """
    rows = study().query("game == 'as assumed' and protestants == 1")
    with theme():
        ax = new_axes((7.2, 3.8))
        for shift, column, words, colour in (
            (-0.19, "dead_accepting", "if the players accept terms", look.faint),
            (0.19, "dead", "if they play to win", look.first),
        ):
            bars = ax.barh(rows["catholics"] + shift, rows[column], 0.34, color=colour)
            ax.bar_label(bars, [f"{dead:.1f} {words}" for dead in rows[column]], padding=4, size=9)
        ax.set_yticks([1, 2, 3], ["One Catholic", "Two Catholics", "Three Catholics"])
        ax.set(xlim=(0, sum(Cromwell().towns)), ylim=(3.55, 0.45))
        ax.grid(False)
        return finish(ax, Caption(title, "Tokens killed in all five towns, on average"))
