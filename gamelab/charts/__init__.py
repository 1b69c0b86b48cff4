"""Charts that can go into an essay untouched, and sliders that redraw them."""

from typing import Any

from gamelab.charts import plots  # registers each kind of data with `plot`
from gamelab.charts.core.axes import Caption, Chart, finish, new_axes, whole_axis
from gamelab.charts.core.labels import legend
from gamelab.charts.core.style import ink_on, look, theme, use_theme
from gamelab.charts.dispatch import plot
from gamelab.charts.export.files import save
from gamelab.charts.export.html_report import report
from gamelab.charts.plots.heatmap import cells
from gamelab.charts.widgets import explore, play


def __getattr__(name: str) -> Any:
    """`Panel`, the base of a game's own widgets, loads ipywidgets only when it is asked for."""
    if name != "Panel":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from gamelab.charts.widgets.panel import Panel

    return Panel
