"""Released names for adding a chart, which live in `gamelab.charts.dispatch`."""

from gamelab.charts.dispatch import compare, draw

__all__ = ["compare", "draw"]
