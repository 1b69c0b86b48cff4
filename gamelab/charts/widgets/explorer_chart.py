"""The picture behind the sliders: one frame for each setting, on axes that hold still."""

import os
from collections.abc import Mapping
from contextlib import suppress
from io import BytesIO
from time import perf_counter
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from gamelab.balance.model import Model, read_measures
from gamelab.balance.space import Between, Setting
from gamelab.chance import Dist, Odds
from gamelab.chance.display import label
from gamelab.charts.core import axes
from gamelab.charts.core.axes import Caption
from gamelab.charts.core.formats import format_for, is_number, percentage
from gamelab.charts.core.names import naming
from gamelab.charts.core.style import BLUE, FAINT, MUTED, RED, theme
from gamelab.charts.core.text import capital, phrase, ranking, sentences, the
from gamelab.charts.dispatch import check_kind, render
from gamelab.charts.plots.bars import named_bars
from gamelab.charts.plots.distributions import on_number_line
from gamelab.engine import Result, intervals

# Seconds that may go on settings nobody asked for: once to size the axes, then in each redraw.
_SURVEY_TIME, _CURVE_TIME = 1.0, 0.08
#: Seconds for the first curve. An export has no sliders to fill in its gaps, so it waits longer.
_FIRST_TIME, _EXPORT_TIME = 0.5, 15.0
_CURVE_POINTS = 41
_REMEMBERED = 2000


def stops(values: Any) -> list[Any]:
    """The settings of a knob at which a curve is drawn."""
    if isinstance(values, Between):
        return values.points(_CURVE_POINTS)
    picks = np.unique(np.linspace(0, len(values) - 1, _CURVE_POINTS).round().astype(int))
    return [values[i] for i in picks]


class ExplorerChart:
    """Draws a model's answer at any setting, over its answer at the start."""

    def __init__(
        self,
        model: Model,
        knobs: Mapping[str, Any],
        start: Setting,
        *,
        of: str | None,
        kind: str | None,
        words: Mapping[str, Any],
        percent: bool | None,
    ) -> None:
        self.model, self.knobs, self.start = model, knobs, start
        self.of, self.kind, self.words, self.percent = of, kind, words, percent
        self.ax: Axes | None = None
        self._answers: dict[tuple[str, ...], Any] = {}
        self._seconds = 0.0
        self._limits: dict[str, tuple[float, float]] = {}
        self._visited: list[Setting] = []
        ranges = {name: stops(values) for name, values in knobs.items()}
        numeric = [n for n, v in ranges.items() if len(v) > 1 and all(map(is_number, v))]
        self._x = max(numeric, key=lambda name: len(ranges[name]), default=None)

    def answer(self, setting: Setting) -> Any:
        """The model's answer, remembered."""
        key = self._key(setting)
        if key not in self._answers:
            began = perf_counter()
            try:
                answer = self.model.answer(dict(setting))
            finally:
                self._seconds = perf_counter() - began
            if len(self._answers) >= _REMEMBERED:
                del self._answers[next(k for k in self._answers if k != self._key(self.start))]
            self._answers[key] = answer
        return self._answers[key]

    def picture(self, setting: Setting) -> bytes:
        """The chart at this setting, as PNG."""
        answer = self.answer(setting)
        if setting not in self._visited:
            self._visited = [*self._visited[-_REMEMBERED:], setting]
        first = _EXPORT_TIME if os.environ.get("GAMELAB_EXPORTING") else _FIRST_TIME
        with theme(), naming(answer), naming(self.model.model):
            ax = _blank()
            caption = self._draw(ax, setting, answer, _CURVE_TIME if self._limits else first)
            if not self._limits:
                self._widen(ax)
                self._survey()
            if self._widen(ax):
                caption.note += " The axes have grown to fit."
            ax.set(**self._limits)
            if "ylim" in self._limits:
                # Ticks chosen for one frame's data would change as the slider moves.
                ax.locator_params("x", nbins=12, steps=[1, 2, 5, 10])
            caption = axes.reworded(caption, **self.words)
            caption.note = caption.note.strip()
            _set_margins(ax, caption)
            axes.finish(ax, caption)
            picture = BytesIO()
            FigureCanvasAgg(ax.figure.figure).print_png(picture, pil_kwargs={"compress_level": 2})
        self.ax = ax
        return picture.getvalue()

    def _key(self, setting: Setting) -> tuple[str, ...]:
        # By identity where a value may be unhashable, or print like a different one.
        values = (setting[name] for name in self.knobs)
        return tuple(repr(v) if is_number(v) else f"#{id(v)}" for v in values)

    def _extremes(self) -> list[Setting]:
        ends = [{name: stops(values)[i] for name, values in self.knobs.items()} for i in (-1, 0)]
        return ends + [self.start | {name: end[name]} for end in ends for name in end]

    def _survey(self) -> None:
        """Size the axes for the ends of each slider, if the model is quick enough to ask."""
        deadline = perf_counter() + _SURVEY_TIME
        for setting in self._extremes():
            if perf_counter() + 4 * self._seconds > deadline:
                return
            # A failing setting shows its error when a slider reaches it.
            with suppress(Exception):
                ax = _blank()
                self._draw(ax, setting, self.answer(setting), _CURVE_TIME)
                self._widen(ax)

    def _widen(self, ax: Axes) -> bool:
        """Grow the limits that all frames share to hold this one, and say whether they grew."""
        wanted = {"xlim": ax.get_xlim()}
        if not ax.yaxis_inverted():  # inverted axes hold named rows, which have no scale to keep
            wanted["ylim"] = ax.get_ylim()
        grown = False
        for name, (low, high) in wanted.items():
            old = self._limits.get(name, (low, high))
            first, last = ax.dataLim.intervalx if name == "xlim" else ax.dataLim.intervaly
            if self.ax is None or first < old[0] or last > old[1]:
                self._limits[name] = min(low, old[0]), max(high, old[1])
                grown |= self._limits[name] != old
            else:
                self._limits[name] = old
        return grown

    def _draw(self, ax: Axes, setting: Setting, answer: Any, seconds: float) -> Caption:
        start = self._answers.get(self._key(self.start))
        moved = start is not None and self._key(setting) != self._key(self.start)
        start = start if moved else None
        sample = next(iter(answer.values()), None) if isinstance(answer, Mapping) else answer
        whole = self._x is None or self.kind in ("bars", "roles") or isinstance(answer, Mapping)
        if self.of is None and isinstance(sample, Result) and whole:
            caption = render(answer, ax if start is None else _blank(), kind=self.kind)
            if start is not None:
                render(_beside(answer, start), ax, kind=self.kind)
            return caption
        if self.of is None and isinstance(sample, Dist | Odds):
            caption = self._chances(ax, answer, start, sample)
        else:
            values = self._measures(answer)
            curve = self._x is not None and len(values) == 1
            if self.kind is not None:
                check_kind(self.kind, ["lines", "bars"] if curve else ["bars"])
            if curve and self.kind != "bars":
                caption = self._curve(ax, setting, next(iter(values)), seconds)
            else:
                caption = self._bars(ax, values, None if start is None else self._measures(start))
                found = self._read(answer)
                if any(f"{name}_low" in found for name in values):
                    caption.note = "Sampled: these are estimates."
                if endless := [phrase(x) for x in values if found.get(f"{x}_high") == np.inf]:
                    caption.note += f" For {', '.join(endless)}, {intervals.UNBOUNDED}."
        if moved:
            caption.note = f"Faint: the starting setting. {caption.note}"
        return caption

    def _read(self, answer: Any) -> dict[str, Any]:
        def filled(found: Any) -> dict[str, Any]:
            self.model.finish([row := read_measures(found, [self.of])])
            return row

        values = filled(answer)
        if self.of is not None and self.of not in values and isinstance(answer, Result):
            # It may be a tally that comes up only elsewhere on the sliders.
            for setting in self._extremes():
                with suppress(Exception):
                    if self.of in filled(self.answer(setting)):
                        return filled(answer)
        return values

    def _measures(self, answer: Any) -> dict[str, float]:
        values = self._read(answer)
        if self.of is None and isinstance(answer, Result):
            return dict([next(iter(values.items()))])  # what seat 0 plays for
        if self.of is None:
            ends = {f"{name}_{end}" for name in values for end in ("low", "high")}
            return {name: value for name, value in values.items() if name not in ends}
        if self.of not in values:
            raise ValueError(f"of={self.of!r} is not a measure; use one of {', '.join(values)}.")
        return {self.of: values[self.of]}

    def _chances(self, ax: Axes, answer: Any, start: Any, sample: Any) -> Caption:
        if isinstance(sample, Dist) and on_number_line(sample):
            if start is not None:
                render(start, ax, kind=self.kind)
                _fade(ax)
            return render(answer, ax, kind=self.kind)
        # Named rows: the start is always there, so that rows do not jump at the first move.
        caption = render(answer, _blank(), kind=self.kind)
        start = answer if start is None else start
        both = _beside(answer, start)
        render(both, ax, kind=self.kind)
        half = len(both) // 2
        groups: list[Any] = list(ax.containers)
        old = [bars[half:] for bars in groups] if isinstance(sample, Odds) else groups[half:]
        _pale([bar for bars in old for bar in bars], ax, key=isinstance(sample, Dist))
        for index, text in enumerate(ax.texts):
            if isinstance(sample, Odds) and index % len(both) >= half:
                text.set_color(MUTED)
        return caption

    def _bars(self, ax: Axes, now: dict[str, float], start: dict[str, float] | None) -> Caption:
        for name, value in now.items():
            if not np.isfinite(value):
                raise ValueError(f"The model's {name} is {value}; a bar needs a finite number.")
        show = format_for(list(now), list(now.values()), self.percent)
        before = [(start or now).get(name, np.nan) for name in now]
        names = [phrase(name) for name in now]
        named_bars(ax, names, {"now": list(now.values()), "start": before}, show)
        _pale(ax.containers[1], ax, key=True)
        title = ranking(dict(zip(names, now.values(), strict=True)), "value", show)
        return Caption(title, "Percentage" if show is percentage else "Value")

    def _curve(self, ax: Axes, setting: Setting, name: str, seconds: float) -> Caption:
        x = str(self._x)
        xs = stops(self.knobs[x])
        deadline = perf_counter() + seconds
        # The ends first, then the middle, the quarters and so on (`i & -i` is the largest power of
        # two that divides i), so that a curve cut short still spans the axis.
        order = sorted(range(len(xs)), key=lambda i: -(i & -i) if 0 < i < len(xs) - 1 else -np.inf)
        for index in order:
            if perf_counter() + self._seconds > deadline:
                break
            with suppress(Exception):
                self.answer(setting | {x: xs[index]})
        places = sorted({*xs, setting[x], *(seen[x] for seen in self._visited)})
        if self._key(setting) != self._key(self.start):
            before = self._known(self.start, places, name)
            ax.plot(places, before[0], color=FAINT, marker="o", markersize=2.5)
            ax.plot(self.start[x], before[0][places.index(self.start[x])], "o", c=FAINT, ms=9)
        ys, lows, highs = self._known(setting, places, name)
        value = ys[places.index(setting[x])]
        if not np.isfinite(value):
            raise ValueError(f"The model's {name} is {value}; a curve needs a finite number.")
        ax.plot(places, ys, color=BLUE, marker="o", markersize=3)
        endless = axes.interval(ax, places, lows, highs, BLUE, alpha=0.3, linewidth=4)
        ax.plot(setting[x], value, "o", color=RED, markersize=10, markeredgecolor="white")
        margin = 0.04 * (places[-1] - places[0])
        ax.set_xlim(places[0] - margin, places[-1] + margin)
        ax.margins(y=0.12)
        axes.whole_axis(ax.xaxis, places)
        show = format_for([name], ys, self.percent)
        axes.percent_axis(ax.yaxis, show)
        axes.tag(ax, show(value), (setting[x], value))
        gaps = "Gaps are settings not yet run, or with no answer." * bool(np.isnan(ys).any())
        bars = "Sampled: bars show 95% intervals." * bool(np.isfinite(highs).any())
        about = "about " if not np.isnan(lows).all() else ""
        title = f"At {phrase(x)} {label(setting[x])}, {the(phrase(name))} is {about}{show(value)}"
        note = sentences(gaps, bars, endless)
        return Caption(title, capital(phrase(x)), capital(phrase(name)), note)

    def _known(self, setting: Setting, places: list[Any], name: str) -> Any:
        """A measure and its interval along the curve, with NaN where nothing is known."""
        found = np.full((3, len(places)), np.nan)
        for index, place in enumerate(places):
            answer = self._answers.get(self._key(setting | {str(self._x): place}))
            if answer is not None:
                values = self._read(answer)
                found[:, index] = [values.get(name + end, np.nan) for end in ("", "_low", "_high")]
        return found


def _beside(answer: Any, start: Any) -> dict[str, Any]:
    if isinstance(answer, Mapping):
        return {**answer, **{f"{name} at the start": item for name, item in start.items()}}
    return {"now": answer, "start": start}


def _blank() -> Axes:
    # Not through pyplot, which would keep every frame; and placed by hand, which is faster than
    # a layout engine and cannot shift between frames.
    figure = Figure(figsize=(7.2, 4.4), dpi=110)
    figure.set_layout_engine("none")
    FigureCanvasAgg(figure)
    return figure.add_axes((0.12, 0.21, 0.83, 0.64))


def _set_margins(ax: Axes, caption: Caption) -> None:
    left, right = 0.12, 0.95
    if ax.yaxis_inverted():
        widest = max(text.get_window_extent().width for text in ax.get_yticklabels())
        left = max(left, widest / ax.figure.bbox.width + 0.03)
    key = ax.get_legend()
    if caption.lines or (key and key.get_window_extent().x1 > ax.bbox.x1):
        width = key.get_window_extent().width / ax.figure.bbox.width if key else 0
        right = 0.78 if caption.lines else min(0.85, 0.97 - width)
    ax.set_position((left, 0.21, right - left, 0.64))


def _fade(ax: Axes) -> None:
    for line in ax.lines:
        line.set(color=FAINT, zorder=1.5)
    for area in ax.collections:
        area.set_color(FAINT)
    for bar in ax.patches:
        bar.set(facecolor=(FAINT, 0.45), edgecolor=FAINT, zorder=3)


def _pale(bars: Any, ax: Axes, *, key: bool) -> None:
    legend = ax.get_legend()
    patches = legend.get_patches() if key and legend else []
    for bar in [*bars, *patches[len(patches) // 2 :]]:
        bar.set_alpha(0.3)
