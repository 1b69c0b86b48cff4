"""Pictures of a position: the Battle Board of a melee, and the divisions of a battle."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.patches import Circle, Rectangle

from gamelab.charts import Caption, finish, ink_on, look, new_axes, theme

from .data import usual_army
from .game.battle import Battle
from .game.melee import Melee
from .models.melee import BOARD_TOKENS, board_tokens
from .state import KINDS, NO_CARD, SIDES, Division, Field, Table, Unit

_CENTRED: dict[str, Any] = {"ha": "center", "va": "center_baseline"}


def position_chart(game: Melee | Battle, state: Any, *, title: str | None = None) -> Axes:
    """A melee's Battle Board with both hands, or a battle's divisions with their loss points.

    Args:
        state: One from a replay, after the deal or the set-up.

    >>> import gamelab as gl
    >>> dealt = gl.simulate(Melee(), games=1).replay(0).steps[1].state
    >>> chart = position_chart(Melee(), dealt, title="Ten cards a side")
    """
    if not isinstance(game, Melee | Battle):
        raise TypeError(f"game must be a Melee(...) or a Battle(...), not {game!r:.60}.")
    with theme():
        if isinstance(game, Melee) and isinstance(state, Table):
            ax, caption = _melee(game, state)
        elif isinstance(game, Battle) and isinstance(state, Field):
            ax, caption = _battle(game, state)
        else:
            raise TypeError(
                "state must be a state of this game after its first step, such as "
                f"replay.steps[1].state, not {state!r:.60}."
            )
        ax.set(xticks=[], yticks=[], frame_on=False)
        caption.title = caption.title if title is None else title
        return finish(ax, caption)


def _melee(game: Melee, table: Table) -> tuple[Axes, Caption]:
    values = [int(value) for value in game.levels.split("-")]
    stages = {sum(tokens): tokens for tokens in board_tokens(game.levels)}
    if not set(table.board) <= set(stages):
        raise ValueError(
            f"A board of {game.levels} has no totals {table.board}; is it this game's?"
        )
    depth = len(values) + 0.4 + 1.1 * -(-max(1, *map(len, table.hands)) // 8)
    ax = new_axes((7, 0.9 + 0.5 * (depth + 0.8)))
    ax.set(xlim=(-6.7, 6.7), ylim=(depth, -0.8), aspect="equal")
    for row, value in enumerate(values):
        ax.text(0, row + 0.5, f"Worth {value}" if row else f"Start: {value}", **_CENTRED)
    for seat, (left, colour) in enumerate([(-6.6, look.first), (1.1, look.second)]):
        width = 5.5 / BOARD_TOKENS
        name = f"{('Attacker', 'Defender')[seat]}: total {table.board[seat]}"
        ax.text(left + 2.75, -0.4, name, weight="bold", **_CENTRED)
        for column, worth in enumerate(stages[table.board[seat]]):
            x = left + column * width
            for row in range(len(values)):
                ax.add_patch(Rectangle((x, row), width, 1, fc=look.land, ec=look.muted, lw=0.8))
            ax.add_patch(Circle((x + width / 2, values.index(worth) + 0.5), 0.34, color=colour))
        for number, card in enumerate(table.hands[seat]):
            x, y = left + 0.7 * (number % 8), len(values) + 0.4 + 1.1 * (number // 8)
            ax.add_patch(Rectangle((x, y), 0.6, 0.9, fill=False, ec=colour, lw=1.5))
            ax.text(x + 0.3, y + 0.45, str(card), size=13, **_CENTRED)
    ax.text(0, len(values) + 0.85, "In hand", **_CENTRED)
    strike = f"The {('attacker', 'defender')[table.striker]} strikes with {table.card}."
    return ax, Caption("The Battle Board", note=strike * (table.card != NO_CARD))


def _battle(game: Battle, field: Field) -> tuple[Axes, Caption]:
    ax = new_axes((7, 4.5))
    ax.set(xlim=(-0.3, 18.3), ylim=(9.9, -0.2), aspect="equal")
    ax.add_patch(Rectangle((-0.3, 5), 18.6, 4.9, color=look.land, lw=0))
    longest = max(max(each.points, each.threshold) for side in field.forces for each in side)
    for seat, size in enumerate((game.royalist_units, game.parliament_units)):
        side, top = field.forces[seat], 5.3 * seat
        ax.text(0.1, top + 0.3, SIDES[seat] + ", on the ridge" * seat, weight="bold", va="center")
        tokens = f"Green tokens: {side[0].tokens}"
        ax.text(17.9, top + 0.3, tokens, color=look.muted, ha="right", va="center")
        for place, division in enumerate(side):
            # The first division is Parliament's right flank, and the one that faces it.
            left = 6.5 + 6.4 * ((len(side) - 1) / 2 - place)
            mustered = (game.army or usual_army())[:size]
            _units(ax, division, mustered, left, top + 0.9, (look.first, look.second)[seat])
            _ledger(ax, division, max(30, longest), left, top + 3.15)
    key = ", ".join(f"{kind[0].upper()} {kind}" for kind in KINDS)
    note = f"{key}. Hollow units have deserted. The tick on each bar is the general's threshold."
    return ax, Caption(f"Bound {field.bound}, before the {field.phase} phase", note=note)


def _units(
    ax: Axes, division: Division, mustered: tuple[Unit, ...], left: float, top: float, colour: str
) -> None:
    for number, unit in enumerate(mustered):
        here = mustered[:number].count(unit) < division.units.count(unit)
        x, y = left + 1.025 * (number % 5), top + 1.025 * (number // 5)
        edge, ink = (colour, ink_on(colour)) if here else (look.faint, look.muted)
        ax.add_patch(Rectangle((x, y), 0.9, 0.9, fill=here, fc=colour, ec=edge, gid="unit"))
        ax.text(x + 0.45, y + 0.45, unit.kind[0].upper(), color=ink, **_CENTRED)


def _ledger(ax: Axes, division: Division, most: int, left: float, top: float) -> None:
    points, threshold, step = division.points, division.threshold, 5 / most
    for length, colour in ((most, look.faint), (points, look.ink)):
        ax.add_patch(Rectangle((left, top), length * step, 0.3, color=colour, lw=0))
    ax.vlines(left + threshold * step, top - 0.13, top + 0.43, color=look.accent, lw=2.5)
    words = f"{points} point{'s' * (points != 1)}, threshold {threshold}"
    ax.text(left, top + 0.85, words, size=9.5, va="center")
