"""Charts that can go into an essay untouched, and sliders that redraw them."""

# Importing these registers their kinds of data with `plot`.
from gamelab.charts.core.style import theme
from gamelab.charts.dispatch import plot
from gamelab.charts.export import report
from gamelab.charts.export.files import save
from gamelab.charts.plots import (
    assessment,  # noqa: F401
    bars,  # noqa: F401
    distributions,  # noqa: F401
    frames,  # noqa: F401
    maps,  # noqa: F401
    playtests,  # noqa: F401
    results,  # noqa: F401
    sensitivity,  # noqa: F401
    tournament,  # noqa: F401
    tuning,  # noqa: F401
)
from gamelab.charts.widgets import explore, play

__all__ = ["explore", "play", "plot", "report", "save", "theme"]
