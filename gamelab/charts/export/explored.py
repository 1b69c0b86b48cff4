"""What `explore` returns, as a file: a still, a table of its numbers, or a live page."""

# ruff: noqa: SLF001 (`Saveable` keeps its chart from users, and not from this module)

import math
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from gamelab._files import atomic_write
from gamelab._warnings import warn
from gamelab.balance.space import Setting
from gamelab.charts.core.formats import percentage
from gamelab.charts.core.scenes import Scene
from gamelab.charts.core.style import Theme, applied, block_theme, current
from gamelab.charts.export import live_page
from gamelab.charts.export.live_grid import SECONDS, live_data
from gamelab.charts.export.pictures import FORMATS, to_bytes
from gamelab.charts.export.tables import odds_table
from gamelab.charts.widgets import pictures
from gamelab.charts.widgets.explorer_chart import ExplorerChart
from gamelab.charts.widgets.sliders import in_words, name_of


class Saveable:
    """The part of a view that `save` needs, which does not load ipywidgets."""

    _chart: ExplorerChart
    #: That of the `with` block in which it was made.
    theme: Theme | None

    @property
    def setting(self) -> Setting:
        raise NotImplementedError


def theme_of(view: Saveable) -> Theme:
    return block_theme() or view.theme or current()


def still(view: Saveable, setting: Setting) -> Axes:
    chart = view._chart
    scene = chart.scene(setting, whole=True)
    with applied(theme_of(view)):
        return pictures.to_save(scene, chart.model.words, in_words(setting | chart.model.fixed))


def live(view: Saveable, setting: Setting, seconds: float | None) -> dict[str, Any]:
    """The data of a live page."""
    live_page.library()  # before the long work, since it may be missing
    return live_data(view._chart, setting, theme_of(view), seconds or SECONDS)


def save_explored(
    view: Saveable,
    path: str | PathLike[str],
    dpi: float = 200,
    seconds: float | None = None,
    setting: Setting | None = None,
) -> None:
    with up_to_date(view):
        _write(view, path, dpi, seconds, setting or view.setting)


@contextmanager
def up_to_date(view: Saveable) -> Iterator[None]:
    with view._chart.working() as changed:
        if changed:
            warn(
                "A variable that the model uses has changed since these sliders were drawn. What "
                "is saved has its new value, and may differ from the screen."
            )
        yield


def _write(
    view: Saveable, path: str | PathLike[str], dpi: float, seconds: float | None, setting: Setting
) -> None:
    ending = Path(path).suffix.lower()
    if ending[1:] in FORMATS:
        atomic_write(path, to_bytes(still(view, setting), ending[1:], dpi))
    elif ending in (".csv", ".md"):
        atomic_write(path, _numbers(view._chart, setting, ending))
    elif ending == ".html":
        data = live(view, setting, seconds)
        atomic_write(path, live_page.page(data, to_bytes(still(view, setting), "svg")))
        if data["thinned"]:
            warn(f"{data['thinned']} {data['advice']}")
    else:
        raise ValueError(
            f"path is {str(path)!r}; sliders are saved as a live .html page, a still .svg, .pdf or "
            ".png, or their numbers as .csv or .md."
        )


def _numbers(chart: ExplorerChart, setting: Setting, ending: str) -> str:
    model, known = copy(chart.model), chart.ask(setting)
    model.tail = 0  # a table has room for the long tail that a chart leaves off
    scene = model.read_answer(setting, known.answer).scene or chart.scene(setting, whole=True)
    table = _table(scene, setting | model.fixed, model.x)
    with model.naming(known.reading):
        return odds_table(table, ending, None, scene.show is percentage, False)


def _table(scene: Scene, setting: Setting, x: str | None) -> pd.DataFrame:
    """A row for each bar or point of the chart, after the knobs."""
    key = str(x) if scene.form == "curve" else "outcome" if not scene.rows else "name"
    while key in setting and scene.form != "curve":
        key += " drawn"
    columns = {}
    for name, (places, *figures) in scene.series.items():
        if scene.form != "curve":
            name = name or (scene.caption.xlabel if scene.rows else scene.caption.ylabel) or "value"
        name += " result" * (name in setting)
        for end, values in zip(("", "_low", "_high"), figures, strict=True):
            if not end or not all(map(math.isnan, values)):
                columns[name + end] = pd.Series(values, scene.rows or places)
    table = pd.DataFrame(columns).rename_axis(key).reset_index()
    if getattr(scene, "kind", "") == "chances" and len(columns) == len(scene.series):
        table = table.fillna(0)  # an outcome that only another Dist has
    knobs = {
        k: v if isinstance(v, int | float) else name_of(v) for k, v in setting.items() if k != key
    }
    labels = [*knobs, key] if scene.rows != [""] else [*knobs]
    table = table.assign(**knobs)[[*labels, *columns]]
    table.attrs["knobs"] = labels
    return table
