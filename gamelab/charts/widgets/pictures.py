"""A scene of `explore` as a picture: on screen over its starting setting, or to be saved."""

from collections.abc import Mapping
from dataclasses import replace
from io import BytesIO
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from gamelab.charts.core import axes
from gamelab.charts.core.scenes import Scene
from gamelab.charts.core.style import SIZE, look
from gamelab.charts.core.text import sentences
from gamelab.charts.widgets.limits import Limits, fitted, with_margins
from gamelab.charts.widgets.readings import Curve

#: Inches: the title's two lines, and the axis with its label and two lines of notes.
_ABOVE, _BELOW = 0.7, 1.05
#: More lines than this would be a tangle with the start's among them.
_MOST_DOUBLED = 4


def start_note(scene: Scene) -> str:
    return "Triangles mark the starting setting." if scene.rows else "Faint: the starting setting."


def comparable(scene: Scene, start: Scene | None) -> Scene | None:
    """The start, if it can be drawn on this scene's axes and would not be hidden by it."""
    if start is None or start.form != scene.form or start is scene:
        return None
    if not scene.rows and len(scene.series) > _MOST_DOUBLED:
        return None
    return start if not scene.rows or set(scene.rows) & set(start.rows) else None


def start_marks(scene: Scene, start: Scene) -> list[tuple[float, float]]:
    """Where each bar or part ended at the start, as x and the y of its lower edge."""
    values = np.array([each.values for each in start.series.values()])
    if scene.form == "parts":
        edges = [(ends, 0.38) for ends in np.cumsum(values, axis=0)[:-1]]
    else:
        names, old = list(scene.series), dict(zip(start.series, values, strict=True))
        edges = [
            (old[x], 0.72 * (i + 1) / len(names) - 0.36) for i, x in enumerate(names) if x in old
        ]
    return [
        (float(end), scene.rows.index(row) + edge)
        for ends, edge in edges
        for row, end in zip(start.rows, ends, strict=True)
        if row in scene.rows and np.isfinite(end)
    ]


def on_screen(
    scene: Scene, start: Scene | None, usual: Limits, words: Mapping[str, Any], warning: str = ""
) -> tuple[Axes, bytes]:
    """The chart and its PNG. It is laid out by hand, which is fast and cannot shift as it moves."""
    ax = _blank()
    ax.figure.figure.set_layout_engine("none")
    if start and not scene.rows:
        start.draw(ax)
        _fade(ax)
    caption = axes.reworded(scene.draw(ax), **words)
    if start and scene.rows and (marks := start_marks(scene, start)):
        ax.plot(*np.transpose(marks), ls="", marker=6, ms=6, color=look.muted, clip_on=False)
    if start:
        usual = fitted(start, usual)
    grown = (limits := fitted(scene, usual)) != usual
    _set_limits(ax, scene, limits)
    note = sentences(
        warning,
        start_note(scene) if start else "",
        "Gaps are settings not yet run, or with no answer." * scene.has_gaps(),
        caption.note,
        "The axes have grown to fit." * grown,
    )
    _place(ax, caption := replace(caption, note=note))
    axes.finish(ax, caption)
    if caption.lines and ax.get_legend():  # there was no room to name the lines where they run
        _place(ax, replace(caption, lines={}))
    picture = BytesIO()
    FigureCanvasAgg(ax.figure.figure).print_png(picture, pil_kwargs={"compress_level": 2})
    return ax, picture.getvalue()


def to_save(scene: Scene, words: Mapping[str, Any], setting: str) -> Axes:
    """The chart alone, with the setting in its note."""
    ax = _blank()
    caption = axes.reworded(scene.draw(ax), **words)
    _set_limits(ax, scene, scene.extents())
    note = sentences(
        f"With {setting}.", caption.note, "The model has no answer in the gaps." * scene.has_gaps()
    )
    return axes.finish(ax, replace(caption, note=note))


def _blank() -> Axes:
    # Not through pyplot, which would keep every frame.
    figure = Figure(figsize=(SIZE[0], 4.4), dpi=110)
    FigureCanvasAgg(figure)
    return figure.add_subplot(axes_class=axes.Chart)


def _set_limits(ax: Axes, scene: Scene, limits: Limits) -> None:
    ax.set(**{f"{axis}lim": span for axis, span in with_margins(scene, limits).items()})
    if not scene.rows:
        # Ticks chosen for one frame's data would change as the slider moves.
        ax.locator_params("x", nbins=12, steps=[1, 2, 5, 10])
    if isinstance(scene, Curve):
        (line,) = scene.series.values()
        axes.tag(
            ax, scene.show(line.values[scene.at]), (line.places[scene.at], line.values[scene.at])
        )


def _place(ax: Axes, caption: axes.Caption) -> None:
    figure, key = ax.figure.figure, ax.get_legend()
    below = _BELOW + 0.15 * max(len(caption.note) // 85 - 1, 0)
    if ax.yaxis_inverted():
        figure.set_figheight(figure.get_figheight() + 0.3)
    width, height = figure.bbox.width, figure.get_figheight()
    widest = max((text.get_window_extent().width for text in ax.get_yticklabels()), default=0)
    left = widest / width + 0.04 if ax.yaxis_inverted() else max(0.13, widest / width + 0.07)
    right = 0.78 if caption.lines else 0.95
    if key and not caption.lines and key.get_window_extent().x1 > ax.bbox.x1:
        right = min(0.85, 0.97 - key.get_window_extent().width / width)
    ax.set_position((left, below / height, right - left, 1 - (_ABOVE + below) / height))


def _fade(ax: Axes) -> None:
    for line in ax.lines:
        line.set(color=look.faint, mec=look.faint, zorder=1.5)
    for area in ax.collections:
        area.set_color(look.faint)
    for bar in ax.patches:
        bar.set(facecolor=(look.faint, 0.45), edgecolor=look.faint, zorder=3)
