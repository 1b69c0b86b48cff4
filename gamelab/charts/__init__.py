"""Charts that can go into an essay untouched, and sliders that redraw them."""

from gamelab.charts import plots  # registers each kind of data with `plot`
from gamelab.charts.core.axes import Caption, Chart, finish, new_axes, whole_axis
from gamelab.charts.core.labels import legend
from gamelab.charts.core.style import BLUE, FAINT, GOLD, INK, MUTED, RED, theme
from gamelab.charts.dispatch import plot
from gamelab.charts.export.files import save
from gamelab.charts.export.html_report import report
from gamelab.charts.plots.heatmap import cells
from gamelab.charts.widgets import explore, play
