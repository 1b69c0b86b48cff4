"""Released names for making a figure, which live in `gamelab.charts.core`."""

from gamelab.charts.core.axes import Caption, finish, new_axes
from gamelab.charts.core.style import theme
