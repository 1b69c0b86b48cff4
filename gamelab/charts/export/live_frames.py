"""Scenes as compact JSON, for live.js to draw.

Settings have much in common, so every text and list is stored once in a `pool`, and is referred to
by its place there. A frame is the place of an error's text, or a list in the order of `FIELDS`.
"""

import json
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from gamelab.charts.core.axes import reworded
from gamelab.charts.core.formats import percentage
from gamelab.charts.core.scenes import Scene, Series
from gamelab.charts.core.style import ink_on, look
from gamelab.charts.core.text import sentences
from gamelab.charts.plots.distributions import Spread
from gamelab.charts.widgets.limits import fitted, held_still, with_margins
from gamelab.charts.widgets.pictures import comparable, start_marks, start_note
from gamelab.charts.widgets.readings import Curve

FIELDS = "title", "note", "layout", "series", "marks", "at"


class Frames:
    def __init__(
        self, start: Scene, scenes: Sequence[Scene | str], words: Mapping[str, Any]
    ) -> None:
        self._pool: list[Any] = []
        self._places: dict[str, int] = {}
        #: The settings along one curve share its series.
        self._series: dict[int, int] = {}
        self._start, self._words = start, dict(words, title=None)
        self._usual = held_still(start, (x for x in scenes if not isinstance(x, str)))
        frames = [self._put(x) if isinstance(x, str) else self._frame(x) for x in scenes]
        colours = {
            x: getattr(look, x) for x in ("ink", "muted", "faint", "grid", "accent", "background")
        }
        self.data = {
            "heading": "" if words["title"] is None else str(words["title"]),
            "title": start.caption.title,
            "fields": FIELDS,
            "pool": self._pool,
            "frames": frames,
            "colours": colours,
            "style": look.variables,
        }

    def _put(self, value: Any) -> int:
        place = self._places.setdefault(json.dumps(value), len(self._pool))
        if place == len(self._pool):
            self._pool.append(value)
        return place

    def _frame(self, scene: Scene) -> list[Any]:
        start, caption = comparable(scene, self._start), reworded(scene.caption, **self._words)
        limits = with_margins(scene, fitted(scene, self._usual))
        colours = scene.colours()
        layout = {
            "form": scene.form,
            "xlabel": caption.xlabel,
            "ylabel": caption.ylabel,
            "rows": scene.rows,
            "percent": scene.show is percentage,
            "names": [""] if isinstance(scene, Curve) else list(scene.series),
            "colours": colours,
            "inks": list(map(ink_on, colours)),
            "limits": {axis: _numbers(span) for axis, span in limits.items()},
        }
        note = sentences(
            caption.note,
            "The model has no answer in the gaps." * scene.has_gaps(),
            start_note(scene) if start else "",
        )
        marks = [_numbers(x) for x in start_marks(scene, start)] if start and scene.rows else []
        series = [self._one(scene, name, each) for name, each in scene.series.items()]
        found = caption.title, note, layout, series, marks if start else None
        return [*map(self._put, found), getattr(scene, "at", 0)]

    def _one(self, scene: Scene, name: str, series: Series) -> int:
        if id(series) not in self._series:
            found: dict[str, Any] = {
                "places": self._put(_numbers(series.places, 10)),
                "values": _numbers(series.values),
                "texts": [
                    self._put(scene.show(x) if math.isfinite(x) else "") for x in series.values
                ],
            }
            if not np.isnan(series.lows).all():
                found["lows"], found["highs"] = _numbers(series.lows), _numbers(series.highs)
                found["spans"] = [self._put(_span(scene, x)) for x in series.spans]
            if isinstance(scene, Spread):
                found["style"] = style = scene.style(name)
                xs, ys = scene.path(name)
                if style == "bars":
                    found["width"] = scene.width()
                elif len(xs) != len(series.places):
                    found["path"] = _numbers(xs, 10), _numbers(ys)
            self._series[id(series)] = self._put(found)
        return self._series[id(series)]


def _numbers(values: Any, figures: int = 0) -> list[Any]:
    """To so many figures, or to as many as place them within a pixel. JSON has no infinity."""
    values = [float(x) for x in values]
    if not figures:
        known = [x for x in values if math.isfinite(x)] or [0]
        spread, size = max(known) - min(known), max(map(abs, known))
        figures = 4 + max(math.ceil(math.log10(size / spread)), 0) if spread else 6
    short = (float(f"{x:.{figures}g}") if math.isfinite(x) else None for x in values)
    return [int(x) if x is not None and x.is_integer() else x for x in short]


def _span(scene: Scene, span: tuple[float, float] | None) -> str:
    if span is None:
        return ""
    if math.isinf(span[1]):
        return "the sample cannot bound it"
    return f"95% interval {scene.show(span[0])} to {scene.show(span[1])}"
