"""Released names for adding a chart, which live in `gamelab.charts.dispatch`."""

from gamelab.charts.dispatch import draw
from gamelab.charts.dispatch import draw_many as compare
