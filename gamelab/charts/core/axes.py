"""Building blocks for any chart: make axes, draw on them inside `theme()`, then `finish`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator, PercentFormatter

from gamelab.charts.core.labels import label_lines
from gamelab.charts.core.style import INK, MARKERS, MUTED, PALETTE, SIZE, theme
from gamelab.engine import intervals


@dataclass
class Caption:
    """The words that a drawing proposes for itself, and the lines to be labelled directly."""

    title: str
    xlabel: str = ""
    ylabel: str = ""
    note: str = ""
    lines: Mapping[str, Line2D] = field(default_factory=dict)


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
        "color": PALETTE[index % len(PALETTE)],
        "marker": MARKERS[index % len(MARKERS)] if points <= 30 else "",
        "linestyle": ("-", "--", ":", "-.")[index // 3 % 4],
    }


def percent_axis(axis: Axis) -> None:
    """Show an axis of chances as percentages."""
    axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(_Percent(1))


class _Percent(PercentFormatter):
    def format_pct(self, x: float, display_range: float) -> str:
        return self.fix_minus(np.format_float_positional(round(100 * x, 10) + 0.0, trim="-")) + "%"


def whole_axis(axis: Axis, values: Any) -> None:
    """Keep ticks on whole numbers if all the values are whole."""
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
    axis.set_ticks(range(len(names)), names, parse_math=False, color=INK, **style)


def mark_unbounded(rule: Any, places: Any, low: Any, high: Any, colour: Any = INK) -> str:
    """Draw each interval that has no end right across the axes, and return a note on them.

    `rule` is `ax.axhline` or `ax.axvline`.
    """
    endless = np.isinf(np.asarray(low, dtype=float)) | np.isinf(np.asarray(high, dtype=float))
    for place in np.asarray(places)[endless]:
        rule(place, color=colour, linestyle=":", linewidth=1.2, alpha=0.7)
    return f"Dotted lines mark where {intervals.UNBOUNDED}." * bool(endless.any())


def mark_line(ax: Axes, x: float, text: str) -> None:
    """A labelled vertical line."""
    ax.axvline(x, color=MUTED, linewidth=1, linestyle=":")
    tag(ax, text, (x, 1), ("data", "axes fraction"), below=True)


def tag(
    ax: Axes, text: str, at: tuple[float, float], system: Any = "data", *, below: bool = False
) -> None:
    """A short text beside a point, on the side that has more room."""
    right = at[0] < np.mean(ax.get_xlim())
    ax.annotate(
        text,
        at,
        xycoords=system,
        annotation_clip=False,
        xytext=(7 if right else -7, -7 if below else 7),
        textcoords="offset points",
        ha="left" if right else "right",
        va="top" if below else "bottom",
        fontweight="bold",
        bbox={"facecolor": "white", "edgecolor": "none", "alpha": 0.8, "pad": 1},
    )


def finish(ax: Axes, caption: Caption) -> Axes:
    """Add the title, axis labels, note and direct labels, with all text taken literally."""
    ax.set_xlabel(caption.xlabel, parse_math=False)
    ax.set_ylabel(caption.ylabel, parse_math=False)
    for text in ax.texts:
        text.set_parse_math(False)
    # Wrapping and labelling need the size that the axes will have in the end.
    _lay_out(ax)
    width = ax.bbox.width
    _wrap(ax.xaxis.label, width)
    _wrap(ax.yaxis.label, ax.bbox.height)
    title = ax.set_title(caption.title, loc="left", parse_math=False)
    _wrap(title, width)
    if caption.note:
        note = ax.annotate(
            caption.note,
            (0, 0),
            xycoords=("axes fraction", ax.xaxis.label),
            xytext=(0, -6),
            textcoords="offset points",
            va="top",
            fontsize=8.5,
            color=MUTED,
            parse_math=False,
            annotation_clip=False,
        )
        _wrap(note, width)
    if caption.lines:
        _lay_out(ax)
        label_lines(ax, caption.lines)
        _lay_out(ax)
        title.set_text(caption.title)
        _wrap(title, width if len(ax.figure.axes) == 1 else ax.bbox.width)
    return ax


def _lay_out(ax: Axes) -> None:
    figure = ax.figure.figure
    if engine := figure.get_layout_engine():
        engine.execute(figure)


def _wrap(text: Text, pixels: float) -> None:
    renderer = text.figure.figure._get_renderer()  # type: ignore[attr-defined]
    font = text.get_fontproperties()

    def width(words: str) -> float:
        return renderer.get_text_width_height_descent(words or " ", font, False)[0]

    lines = []
    for paragraph in text.get_text().split("\n"):
        full = width(paragraph)
        line, *words = [paragraph] if full <= pixels else paragraph.split(" ")
        # Lines of about one length, so that no word is left alone on the last.
        room = min(pixels, 1.2 * full / max(np.ceil(full / max(pixels, 1)), 1))
        for word in words:
            longer = f"{line} {word}"
            if width(longer) > room:
                lines.append(line)
                longer = word
            line = longer
        lines.append(line)
    text.set_text("\n".join(lines))
