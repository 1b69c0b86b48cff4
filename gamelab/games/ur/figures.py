"""The board, drawn: positions, heat on the squares, and play by hand."""

from collections.abc import Mapping, Sequence
from math import isnan
from typing import Any

from matplotlib.axes import Axes
from matplotlib.patches import Circle, Rectangle

from gamelab import charts
from gamelab.chance import checks, percent
from gamelab.charts import Caption, finish, ink_on, look, new_axes, theme
from gamelab.engine import End, solve

from .game import Ur
from .state import CELL, WAITING, Position, Side


def heat(
    game: Ur, chances: Mapping[int, float], *, title: str, note: str = "", ax: Axes | None = None
) -> Axes:
    """The board, with a chance for some of its squares shown as a percentage and a shade.

    Args:
        chances: By square. A change in a chance may be negative, and gets the second colour.
        note: A line of small print under the board.

    >>> heat(Ur(), {5: 0.4, 6: 0.2}, title="Danger").get_title("left")
    'Danger'
    """
    shown = _checked(game, chances)
    with theme():
        ax = _board(game, ax, 0)
        _shade(game, ax, shown, max(map(abs, shown.values()), default=0))
        return finish(ax, Caption(title, note=f"{note} A star marks a rosette.".strip()))


def boards_chart(
    games: Mapping[str, Ur], chances: Any = None, *, title: str, note: str = ""
) -> Axes:
    """Named boards, one under another and to one scale, with the path that each side follows.

    Args:
        chances: Shades the squares instead, as `heat` does. By name, then square: see `by_square`.
        note: A line of small print under the boards.

    >>> boards_chart({"Classic": Ur("classic"), "Long": Ur()}, title="Paths").get_title("left")
    'Paths'
    """
    if not isinstance(games, Mapping) or not games:
        raise TypeError(f'games must be a dict, such as {{"Long": ur.Ur()}}, not {games!r:.60}.')
    shown = {}
    for name, game in games.items() if chances is not None else ():
        shown[name] = _checked(game, {x: p for x, p in chances[name].items() if not isnan(p)})
    top = max((abs(p) for each in shown.values() for p in each.values()), default=0)
    width = max(_place(game, 0, x)[0] for game in games.values() for x in range(game.off + 1)) + 0.7
    height, count = 3.9, len(games)
    with theme():
        outer = _bare(new_axes((7.2, 1.1 + 6.9 * height * count / width)))
        for row, (name, game) in enumerate(games.items()):
            ax = _board(game, outer.inset_axes((0, 1 - (row + 1) / count, 1, 1 / count)), 0)
            ax.set(xlim=(-0.55, width - 0.55), ylim=(-1.7, height - 1.7), anchor="W")
            ax.text(-0.5, 1.8, name, va="center", parse_math=False)
            if shown:
                _shade(game, ax, shown[name], top)
            else:
                _paths(game, ax)
        return finish(outer, Caption(title, note=f"{note} A star marks a rosette.".strip()))


def draw(
    game: Ur,
    position: Position | None = None,
    rolled: int | None = None,
    *,
    worths: Mapping[int, float] | None = None,
    title: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A position, with an arrow for each move that `rolled` allows. Seat 0 is Blue, below.

    Args:
        position: From `game.position(...)`; by default, the start.
        worths: Labels for the arrows: `gl.solve(game).options(position, [rolled])`.

    >>> game = Ur(pieces=3)
    >>> draw(game, game.position((3, 8), (6,)), 3).get_title("left")
    'Blue has rolled 3'
    """
    position = game.start() if position is None else position
    if not isinstance(position, Position):
        raise TypeError(f"position must come from game.position(...), not {position!r:.60}.")
    game.position(*position.sides, seat=position.seat)
    if rolled is not None:
        rolled = checks.one_whole("rolled", rolled, 0, game.off)
    with theme():
        ax = _pieces(game, position.sides, ax)
        for source in game.moves(position, rolled or 0):
            _arrow(game, ax, position.seat, source, game.target(source, rolled or 0), worths or {})
        mover = game.seat_names[position.seat]
        words = f"{mover} to roll" if rolled is None else f"{mover} has rolled {rolled}"
        note = f"Each arrow has {mover}'s exact chance to win after that move." if worths else ""
        if game.frags:
            note += f" Turn {position.turn // 2 + 1}; Blue's lead in frags is {position.lead}."
        return finish(ax, Caption(title or words, note=note.strip()))


def challenge(game: Ur, *, seat: int = 0, seed: int | None = None) -> Any:
    """Play in `seat` against the perfect bot on the drawn board, and be told what each move cost.

    >>> [button.description for button in challenge(Ur(pieces=2), seed=1).buttons][0][:5]
    'Enter'
    """
    best = solve(game)

    def label(view: Position, seen: tuple[int, ...], source: int) -> str:
        target = game.target(source, seen[0])
        if source <= WAITING:
            return "Free a prisoner" if source == CELL else f"Enter on {target}"
        return f"{source} off" if target == game.off else f"{source} to {target}"

    def comment(view: Position, seen: tuple[int, ...], source: int) -> str:
        worths = best.options(view, seen)
        top = max(worths, key=worths.__getitem__)
        chance = percent(worths[source])
        if (cost := worths[top] - worths[source]) < 1e-9:
            kind = "The only move" if len(worths) == 1 else "Best"
            return f"{kind}: your chance is {chance}."
        return (
            f"That cost {percent(cost).removesuffix('%')} points: your chance is {chance}, and "
            f'"{label(view, seen, top)}" would have left {percent(worths[top])}.'
        )

    def picture(view: Position, seen: tuple[int, ...]) -> Axes:
        return draw(game, view, seen[0] if seen else None)

    def narrate(view: Position, seen: tuple[int, ...]) -> str:
        roll = f"{game.seat_names[view.seat]} rolled {seen[0]}"
        if len(seen) == 1:
            return f"{roll} and could not move."
        target = game.target(seen[1], seen[0])
        capture = f", capturing a {game.seat_names[1 - view.seat]} piece"
        capture *= _captures(game, view, target)
        rosette = ", on a rosette" * (target in game.path.rosettes)
        return f"{roll}: {label(view, seen, seen[1])}{capture}{rosette}."

    def ending(view: Position, seen: tuple[int, ...], end: End) -> Axes:
        ax = _pieces(game, _after(game, view, *seen))
        if len(seen) > 1:
            _arrow(game, ax, view.seat, seen[1], game.target(seen[1], seen[0]), {})
        result = "A tie" if end.winner is None else f"{game.seat_names[end.winner]} wins"
        return finish(ax, Caption(f"{result}. {narrate(view, seen)}"))

    hooks: dict[str, Any] = {"draw": picture, "label": label, "comment": comment}
    return charts.play(
        game, best.bot, seat=seat, seed=seed, narrate=narrate, ending=ending, **hooks
    )


def _checked(game: Ur, chances: Mapping[int, float]) -> dict[int, float]:
    return {
        checks.one_whole("square", square, 1, game.path.squares): float(checks.number("chance", x))
        for square, x in dict(chances).items()
    }


def _shade(game: Ur, ax: Axes, chances: Mapping[int, float], top: float) -> None:
    """`top` is the chance that gets the deepest shade."""
    top, inks = top or 1, {}
    for square, chance in chances.items():
        colour = look.tint(0.05 + 0.85 * abs(chance) / top, look.colour(chance < 0))
        ink = inks[square] = ink_on(colour)
        for x, y in {_place(game, seat, square) for seat in (0, 1)}:
            ax.add_patch(Rectangle((x - 0.5, y - 0.5), 1, 1, fc=colour, ec=look.ink, lw=0.8))
            words = percent(chance, 0 if top > 0.2 else 1)
            ax.text(x, y - 0.1, words, ha="center", va="center", color=ink, size=9)
    _number(game, ax, inks)


def _paths(game: Ur, ax: Axes) -> None:
    """Each side's way from waiting to off, a little apart where they share the lane."""
    _number(game, ax, {})
    for seat, name in enumerate(game.seat_names):
        colour, apart = look.colour(seat), 0.18 * seat - 0.09
        places = [_place(game, seat, square) for square in range(game.off + 1)]
        xs, ys = [x for x, _ in places], [y - 0.14 + apart * (not y) for _, y in places]
        xs[0] -= 0.35
        ax.plot(xs[:-1], ys[:-1], color=colour, marker="o", markevery=[0], markersize=7)
        style = {"arrowstyle": "-|>", "color": colour, "lw": 2, "shrinkA": 0, "shrinkB": 0}
        ax.annotate("", (xs[-1], ys[-1]), (xs[-2], ys[-2]), arrowprops=style)
        ax.text(xs[0], ys[0] + 0.28, name, size=9, va="center", ha="left")


def _captures(game: Ur, position: Position, target: int) -> bool:
    return target in position.sides[1 - position.seat] and game.path.is_shared(target)


def _after(game: Ur, position: Position, rolled: int, source: int | None = None) -> list[Side]:
    """The pieces after the last move of a game, for which the rules give no position."""
    sides = [list(side) for side in position.sides]
    if source is not None:
        own, other, target = (
            sides[position.seat],
            sides[1 - position.seat],
            game.target(source, rolled),
        )
        own[own.index(source)] = target
        if _captures(game, position, target):
            other[other.index(target)] = CELL if game.prison else WAITING
    return [tuple(side) for side in sides]


def _pieces(game: Ur, sides: Sequence[Side], ax: Axes | None = None) -> Axes:
    ax = _board(game, ax, 0.55)
    _number(game, ax, {})
    for seat, side in enumerate(sides):
        name, colour = game.seat_names[seat], look.colour(seat)
        ink = ink_on(colour)
        for square in side:
            if WAITING < square < game.off:
                x, y = _place(game, seat, square)
                ax.add_patch(Circle((x, y - 0.08), 0.27, fc=colour, ec=look.ink, zorder=3))
                ax.text(x, y - 0.1, name[0], color=ink, ha="center", va="center", zorder=4)
        counts = {"waiting": WAITING, "off": game.off}
        counts |= {"in the cell": CELL} if game.prison else {}
        words = ", ".join(f"{side.count(x)} {where}" for where, x in counts.items())
        ax.text(-0.5, 3.6 * seat - 1.8, f"{name}: {words}", va="center")
    return ax


def _place(game: Ur, seat: int, square: int) -> tuple[float, float]:
    """The lane runs left to right. Each side's own squares fold back beside it, if they fit."""
    (low, high), edge = game.path.shared, 2 * seat - 1
    if square == CELL:
        return low + 0.4, 1.75 * edge
    if square < low:
        return low - 1 - square, edge
    if square <= high or high == game.path.squares:
        return square - low, 0
    folds = (low - 1) + (game.path.squares - high) + 2 <= high - low + 1
    return (high - low + (square - high - 1) * (-1 if folds else 1)), edge


def _board(game: Ur, ax: Axes | None, margin: float) -> Axes:
    places = {_place(game, seat, x) for seat in (0, 1) for x in range(1, game.off)}
    width = max(_place(game, 0, x)[0] for x in range(game.off + 1 if margin else game.off)) + 1.2
    height = 3.1 + 2 * margin
    ax = ax or new_axes((7.2, 1.25 + 6.8 * height / max(width, 9)))
    for x, y in sorted(places):
        ax.add_patch(Rectangle((x - 0.5, y - 0.5), 1, 1, fc=look.land, ec=look.ink, lw=0.8))
    ax.set(xlim=(-0.55, max(width, 9) - 0.55), ylim=(-height / 2, height / 2), aspect="equal")
    return _bare(ax)


def _bare(ax: Axes) -> Axes:
    ax.set(xticks=[], yticks=[])
    ax.spines[:].set_visible(False)
    return ax


def _number(game: Ur, ax: Axes, inks: Mapping[int, str]) -> None:
    """`inks` has the colour of text on each shaded square."""
    for square in range(1, game.off):
        for x, y in {_place(game, seat, square) for seat in (0, 1)}:
            ink, star = inks.get(square, look.muted), inks.get(square, look.accent)
            ax.text(x - 0.44, y + 0.44, str(square), size=7, va="top", color=ink)
            if square in game.path.rosettes:
                ax.plot(x + 0.31, y + 0.31, marker=(8, 1, 0), markersize=10, color=star, mew=0)


def _arrow(
    game: Ur, ax: Axes, seat: int, source: int, target: int, worths: Mapping[int, float]
) -> None:
    start, end = _place(game, seat, source), _place(game, seat, target)
    best = source in worths and worths[source] == max(worths.values())
    bow = 0.25 if end[0] > start[0] else -0.25  # downwards, away from the squares' numbers
    style = {"arrowstyle": "-|>", "connectionstyle": f"arc3,rad={bow}", "shrinkA": 12, "shrinkB": 9}
    ax.annotate(
        "", end, start, arrowprops=style | {"color": look.accent, "lw": 2.4 if best else 1.2}
    )
    if source == CELL:
        ax.text(*start, "cell", ha="center", va="center", color=look.accent)
    if source in worths:
        box = {"fc": look.background, "ec": look.accent, "boxstyle": "round,pad=0.2"}
        words, weight = percent(worths[source]), "bold" if best else "normal"
        x, y = end[0], end[1] + (-0.33 if end[1] else -0.62 if seat else 0.66)
        ax.text(x, y, words, ha="center", va="center", size=9, weight=weight, bbox=box, zorder=5)
