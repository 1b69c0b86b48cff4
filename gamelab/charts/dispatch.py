"""`plot`, and the register of what it can draw.

To add a type, register a function that draws on the axes and returns a `Caption`. Its
keyword-only parameters are the options that `plot` accepts for that type:

    @draw.register
    def _(data: Tournament, ax: Axes, *, mark: str | None = None) -> Caption: ...
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import singledispatch
from inspect import signature
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

from gamelab.balance.model import WEAK_BOT, WEAK_BOTS
from gamelab.chance.display import label
from gamelab.charts.core.axes import Caption, finish, new_axes, reworded
from gamelab.charts.core.names import naming
from gamelab.charts.core.panels import Panels
from gamelab.charts.core.style import theme
from gamelab.charts.core.text import sentences
from gamelab.engine import Game, averaged


@singledispatch
def draw(data: Any, ax: Axes) -> Caption:
    """Draw one thing."""
    hint = ""
    if isinstance(data, Game):
        hint = " Play the game first, as in plot(gl.solve(game))."
    elif isinstance(data, list | tuple):
        hint = " Pick one of these, or name them all, as in plot(dict(enumerate(data)))."
    raise TypeError(
        f"data is a {type(data).__name__}, {repr(data).partition(chr(10))[0]:.60}; plot draws a "
        "Dist, Odds, a Result, a dict of any one of those or of numbers, a DataFrame, a Map, a "
        "results table, or "
        "what comes from sweep, tune, sensitivity, assess, tournament, compare, a sample's "
        f"history or the playtest functions.{hint}"
    )


@singledispatch
def draw_many(first: Any, named: Mapping[str, Any], ax: Axes) -> Caption:
    """Draw a dict of things of one type, chosen by the first of them."""
    raise TypeError(
        f"data is a dict of {type(first).__name__}; plot compares Dists, Odds, Results, Estimates "
        "or numbers."
    )


@singledispatch
def split(data: Any, options: Mapping[str, Any]) -> Panels | None:
    """The panels that `facet=` asks for or that a crowd of lines needs, or None for one chart."""
    if isinstance(data, Mapping) and len(set(map(label, data))) == len(data) > 0:
        named = {label(name): value for name, value in data.items()}
        if len({split_many.dispatch(type(value)) for value in named.values()}) == 1:
            return split_many(next(iter(named.values())), named, options)
    return None


@singledispatch
def split_many(first: Any, named: Mapping[str, Any], options: Mapping[str, Any]) -> Panels | None:
    """The same for a dict of things of one type."""
    return None


def check_kind(kind: str, allowed: Sequence[str]) -> None:
    """Refuse a kind of chart that does not suit the data."""
    if kind not in allowed:
        raise ValueError(f"kind={kind!r} does not suit this data; use {' or '.join(allowed)}.")


def render(data: Any, ax: Axes, **options: Any) -> Caption:
    """Draw data with those options that are not None, leaving the caption to the caller."""
    drawer: Callable[..., Caption]
    arguments: tuple[Any, ...]
    if isinstance(data, Mapping):
        named = {label(name): value for name, value in data.items()}
        if not named or len(named) < len(data):
            raise ValueError(f"data has the names {list(data)}; give one or more, all distinct.")
        drawers = {draw_many.dispatch(type(value)) for value in named.values()}
        if len(drawers) > 1:
            types = sorted({type(value).__name__ for value in named.values()})
            raise TypeError(f"data mixes {' and '.join(types)}; compare things of one type.")
        drawer, arguments = drawers.pop(), (next(iter(named.values())), named, ax)
    else:
        drawer, arguments = draw.dispatch(type(data)), (data, ax)
    given = {name: value for name, value in options.items() if value is not None}
    allowed = list(signature(drawer).parameters)[len(arguments) :]
    for name in given:
        if name not in allowed:
            raise TypeError(
                f"{name}={given[name]!r} does not apply to a {type(data).__name__}; its options "
                f"are {', '.join([*allowed, 'title', 'xlabel', 'ylabel', 'ax'])}."
            )
    with naming(data):
        caption = drawer(*arguments, **given)
    return _cautioned(caption, data)


def _cautioned(caption: Caption, data: Any) -> Caption:
    if WEAK_BOT in getattr(data, "columns", ()):
        return replace(caption, note=sentences(caption.note, WEAK_BOTS))
    return caption


def plot(
    data: Any,
    *,
    kind: str | None = None,
    ax: Axes | None = None,
    title: str | None = None,
    xlabel: str | None = None,
    ylabel: str | None = None,
    x: str | None = None,
    of: str | Sequence[str] | None = None,
    by: str | Sequence[str] | None = None,
    percent: bool | None = None,
    mark: Any = None,
    facet: str | bool | None = None,
    **options: Any,
) -> Axes:
    """Chart a Dist, Odds, Result or a dict of them; a dict of numbers; a sweep, tuning or history.

    Args:
        kind: For Dists, "chances", "at_least", "at_most" or "stacked". For a Result, "bars" by
            seat, "roles" or "matchups". For a table, "lines", "heatmap", "stacked", "intervals"
            (of estimates), "means" (of columns of observations) or "scatter".
        ax: Axes to draw on, instead of a new figure.
        title: Your own words, instead of a finding from the data; likewise `xlabel` and `ylabel`.
        x: A table's column along the bottom.
        of: Its measure or measures.
        by: The columns that tell its lines or rows apart.
        percent: Whether the measure is a chance, when its name does not say.
        mark: An outcome, a name, a setting or, among dots, a value to highlight. On a number line
            it may be a range: `(6, 10)` takes in both ends, as does `range(6, 11)`.
        facet: A table's column, for a panel to each of its values; or True, for a panel to each
            Dist of a dict. More lines than the theme has colours become panels unless it is False.
        **options: Those of one kind of data, such as `seats=["Hare", "Fox"]` to name the seats.

    >>> import gamelab as gl
    >>> ax = gl.plot({"2d6": 2 @ gl.d(6), "d12": gl.d(12)}, kind="at_least")
    >>> ax.get_title("left")
    '2d6 has the higher average: 7, against 6.5 for d12'
    """
    if ax is not None and not isinstance(ax, Axes):
        raise TypeError(f"ax is {ax!r:.60}; give one matplotlib Axes, or leave it out.")
    data = averaged(data)
    options.update(kind=kind, x=x, of=of, by=by, percent=percent, mark=mark)
    words = {"title": title, "xlabel": xlabel, "ylabel": ylabel}
    wanted = facet is not None and facet is not False
    if wanted and ax is not None:
        raise ValueError(f"facet={facet!r} makes a figure of its own; leave out ax=.")
    axes = new_axes() if ax is None else ax
    try:
        with theme(), naming(data, options.pop("seats", None)):
            given = {k: x for k, x in (options | {"facet": facet}).items() if x is not None}
            if ax is None and facet is not False and (panels := split(data, given)):
                return panels.draw(axes, lambda x: reworded(_cautioned(x, data), **words))
            if wanted:
                raise TypeError(
                    f"facet={facet!r} does not apply to this {type(data).__name__}; it splits a "
                    "table by a column, or a dict of Dists."
                )
            return finish(axes, reworded(render(data, axes, **options), **words))
    except Exception:
        if ax is None:
            plt.close(axes.figure.figure)
        raise
