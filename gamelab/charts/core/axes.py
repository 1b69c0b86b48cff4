"""Building blocks for any chart: make axes, draw on them inside `theme()`, then `finish`."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from typing import Any

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator

from gamelab.chance.display import label
from gamelab.charts.core.fonts import fill
from gamelab.charts.core.formats import Format, percentage
from gamelab.charts.core.labels import label_lines, lay_out, write
from gamelab.charts.core.style import MARKERS, SIZE, look, theme
from gamelab.engine import intervals

#: The `gid` of the text that names what `mark=` points at.
MARK = "mark"
WHISKER: dict[str, Any] = {"marker": "|", "markersize": 7, "lw": 1.2}


@dataclass
class Caption:
    """A chart's words. `note` goes below in small print, and `lines` are named where they run."""

    title: str
    xlabel: str = ""
    ylabel: str = ""
    note: str = ""
    lines: Mapping[str, Line2D] = field(default_factory=dict)


def reworded(caption: Caption, **words: Any) -> Caption:
    """The caption with a user's own title or axis labels in place of those that are not None."""
    given: dict[str, Any] = {name: str(text) for name, text in words.items() if text is not None}
    return replace(caption, **given)


class Chart(Axes):
    """Axes that show in a notebook as their picture, without a line of `<Axes: ...>`."""

    def _ipython_display_(self) -> None:
        from IPython.display import display

        if "inline" in mpl.get_backend():
            display(self.figure)
            # Closed, or the backend would show it a second time at the end of the cell.
            plt.close(self.figure.figure)
        else:
            print(repr(self))


def new_axes(size: tuple[float, float] = SIZE) -> Axes:
    """Themed axes on a new pyplot figure, `size` inches wide and high."""
    with theme():
        return plt.figure(figsize=size).add_subplot(axes_class=Chart)


def make_room(ax: Axes, height: float) -> None:
    """Set the height in inches of a figure made by `new_axes`; a user's own is left alone."""
    if isinstance(ax, Chart):
        ax.figure.figure.set_figheight(height)


def series_style(index: int, points: int) -> dict[str, Any]:
    """A line's colour, with a marker and dashes that tell it apart in greyscale."""
    return {
        "color": look.colour(index),
        "marker": MARKERS[index % len(MARKERS)] if points <= 30 else "",
        "linestyle": ("-", "--", ":", "-.")[index // 3 % 4],
    }


def percent_axis(axis: Axis, show: Format = percentage) -> None:
    """Show an axis of chances as percentages, unless `show` writes its values another way."""
    if show is percentage:
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(_percent_tick)


def _percent_tick(x: float, _: Any) -> str:
    """A tick is a round number, so it gets as many places as it has."""
    x = round(x, 11)
    return percentage(x, next((places for places in range(1, 9) if round(x, places + 2) == x), 9))


def whole_axis(axis: Axis, values: Any) -> None:
    """Keep the ticks of `ax.xaxis` or `ax.yaxis` on whole numbers, if all its values are whole."""
    values = np.asarray(values, dtype=float)
    if np.all(values == np.round(values)):
        bins: Any = 21 if np.ptp(values) <= 19 and np.abs(values).max() < 100 else "auto"
        wide = axis.axes.bbox.width / axis.axes.figure.dpi > 4.5
        steps = [1, 2, 5, 10]
        axis.set_major_locator(
            MaxNLocator(bins if wide else "auto", integer=True, steps=steps, min_n_ticks=1)
        )


def name_ticks(axis: Axis, names: Iterable[str], **style: Any) -> None:
    """Put literal names at 0, 1, 2..."""
    names = list(names)
    axis.set_ticks(range(len(names)), names, parse_math=False, color=look.ink, **style)


def check_row(mark: Any, names: list[str]) -> None:
    if mark is not None and label(mark) not in names:
        raise ValueError(f"mark={mark!r} is not on the chart; use one of {', '.join(names)}.")


def rows(ax: Axes, names: list[str], mark: Any = None, *, bars: int = 1) -> None:
    """Named rows from the top down, with `bars` bars in each and `mark` in bold."""
    check_row(mark, names)
    wrapped = [fill(name, 26) for name in names]
    lines = max(bars, *(name.count("\n") + 1 for name in wrapped))
    make_room(ax, 1.9 + len(names) * (0.17 + 0.19 * lines))
    name_ticks(ax.yaxis, wrapped)
    ax.set_ylim(len(names) - 0.4, -0.6)
    ax.grid(False)
    if mark is not None:
        ax.get_yticklabels()[names.index(label(mark))].set_fontweight("bold")


def interval(
    ax: Axes, at: Any, low: Any, high: Any, color: Any = None, *, across: bool = False, **style: Any
) -> str:
    """Draw intervals, upright or `across`, at the places `at` on the other axis.

    One with no end is dotted right through the axes. Returns a note on those, if there are any.
    """
    color = look.ink if color is None else color
    at, low, high = (np.array(x, dtype=float, ndmin=1) for x in (at, low, high))
    endless, known = np.isinf(low) | np.isinf(high), np.isfinite(low) & np.isfinite(high)
    if across:
        ax.plot([low[known], high[known]], [at[known]] * 2, color=color, **style)
    elif known.any():
        ax.vlines(at[known], low[known], high[known], color=color, **style)
    for place in at[endless]:
        (ax.axhline if across else ax.axvline)(place, color=color, ls=":", lw=1.2, alpha=0.7)
    return f"Dotted lines mark where {intervals.UNBOUNDED}." * bool(endless.any())


def band(ax: Axes, xs: Any, low: Any, high: Any, color: Any, alpha: float = 0.18) -> str:
    """Intervals joined along a line. One with no neighbour to join is drawn by `interval`."""
    xs, low, high = (np.asarray(x, dtype=float) for x in (xs, low, high))
    ax.fill_between(xs, low, high, color=color, alpha=alpha, linewidth=0)
    known = np.pad(np.isfinite(high - low), 1)
    alone = ~(known[1:-1] & (known[:-2] | known[2:]))
    return interval(ax, xs[alone], low[alone], high[alone], color, alpha=0.3, lw=6)


def mark_line(ax: Axes, x: float, text: str) -> None:
    """A labelled vertical line."""
    ax.axvline(x, color=look.muted, linewidth=1, linestyle=":")
    mark_tag(ax, x, text)


def mark_tag(ax: Axes, x: float, text: str) -> None:
    tag(ax, text, (x, 1), below=True, xycoords=("data", "axes fraction"), gid=MARK)


def tag(ax: Axes, text: str, at: tuple[float, float], *, below: bool = False, **style: Any) -> None:
    """A short text beside a point, on the side that has more room."""
    dx, ha = (7, "left") if at[0] < np.mean(ax.get_xlim()) else (-7, "right")
    dy, va = (-7, "top") if below else (7, "bottom")
    style["bbox"] = {"facecolor": look.background, "edgecolor": "none", "alpha": 0.8, "pad": 1}
    write(ax, text, at, (dx, dy), ha=ha, va=va, fontweight="bold", annotation_clip=False, **style)


def finish(ax: Axes, caption: Caption) -> Axes:
    """Add the title, axis labels, note and direct labels, with all text taken literally."""
    ax.set_xlabel(caption.xlabel, parse_math=False)
    ax.set_ylabel(caption.ylabel, parse_math=False)
    for text in ax.texts:
        text.set_parse_math(False)
    # Wrapping and labelling need the size that the axes will have in the end.
    lay_out(ax)
    width = ax.bbox.width
    wrap(ax.xaxis.label, width)
    wrap(ax.yaxis.label, ax.bbox.height)
    title = ax.set_title(caption.title, loc="left", parse_math=False)
    wrap(title, width)
    if caption.note:
        under = {"xycoords": ("axes fraction", ax.xaxis.label), "annotation_clip": False}
        note = write(
            ax, caption.note, (0, 0), (0, -6), va="top", size=8.5, color=look.muted, **under
        )
        wrap(note, width)
    if caption.lines:
        label_lines(ax, caption.lines)
        lay_out(ax)
        title.set_text(caption.title)
        wrap(title, width if len(ax.figure.axes) == 1 else ax.bbox.width)
    return ax


@lru_cache(maxsize=4096)  # a slider's pictures repeat most of their words
def _width(font: Any, dpi: float, words: str) -> float:
    return RendererAgg(1, 1, dpi).get_text_width_height_descent(words or " ", font, False)[0]


def wrap(text: Text, pixels: float) -> None:
    width, lines = partial(_width, text.get_fontproperties().copy(), text.figure.dpi), []
    for paragraph in text.get_text().split("\n"):
        full = width(paragraph)
        line, *words = [paragraph] if full <= pixels else _pieces(paragraph, width, pixels)
        # Lines of about one length, so that no word is left alone on the last.
        room = min(pixels, 1.2 * full / max(np.ceil(full / max(pixels, 1)), 1))
        for word in words:
            longer = line + word
            if width(longer) > room:
                lines.append(line)
                longer = word.removeprefix(" ")
            line = longer
        lines.append(line)
    text.set_text("\n".join(lines))


def _pieces(text: str, width: Callable[[str], float], pixels: float) -> list[str]:
    """Each word with the space before it, but letter by letter if it is too long for a line."""
    words = re.findall(" ?[^ ]+| ", text)
    return [piece for word in words for piece in ([word] if width(word) <= 0.9 * pixels else word)]
