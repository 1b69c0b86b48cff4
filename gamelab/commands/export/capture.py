"""An IPython extension, loaded in the export's kernel, that sends out every figure shown."""

import json
import os
import sys
from base64 import b64encode
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gamelab._outside import watch_outside

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CHART = "application/vnd.gamelab.chart+json"
#: The notebook's theme as CSS, sent whenever it changes.
THEME = "application/vnd.gamelab.theme+json"
#: The variable that holds the command's `theme`, `still` and `seconds`, as JSON.
OPTIONS = "GAMELAB_EXPORT_OPTIONS"

#: Variables for a notebook that runs beside others: the file to make if it writes anything, and
#: whether it is ahead of its turn and so must stop instead.
MARK, AHEAD = "GAMELAB_EXPORT_MARK", "GAMELAB_EXPORT_AHEAD"


def load_ipython_extension(shell: Any) -> None:
    # matplotlib's inline backend resets the formatter of each image type, but not this one.
    formatter = shell.display_formatter.mimebundle_formatter
    formatter.for_type_by_name("matplotlib.figure", "Figure", _bundle)
    options, own = (
        json.loads(os.environ.pop(OPTIONS, "{}")),
        shell.display_formatter.ipython_display_formatter,
    )
    own.for_type_by_name(
        "gamelab.charts.widgets.explorer", "Explorer", partial(_sliders, shell, options)
    )
    own.for_type_by_name("gamelab.charts.widgets.panel", "Panel", partial(_widget, shell))
    if options.get("theme"):
        from gamelab.charts import use_theme

        use_theme(options["theme"])
    _report_themes(shell)
    if MARK in os.environ:
        _report_writes(shell)


def _report_themes(shell: Any) -> None:
    sent = [""]

    def report(_: Any) -> None:
        style = sys.modules.get("gamelab.charts.core.style")
        if style and (css := style.current().css) != sent[0]:
            sent[0] = css
            shell.display_pub.publish({THEME: {"css": css}})

    shell.events.register("post_run_cell", report)


def _report_writes(shell: Any) -> None:
    running: list[Any] = []
    mark, ahead = os.environ.pop(MARK), os.environ.pop(AHEAD, "")

    def notice(_: str) -> None:
        if running:
            running.clear()
            if ahead:
                os._exit(1)
            Path(mark).touch()

    shell.events.register("pre_run_cell", running.append)
    shell.events.register("post_run_cell", lambda _: running.clear())
    watch_outside(notice)


def title_of(figure: "Figure") -> str:
    """The figure's own title, or else its panels' titles, or else what its axes measure."""
    panels = [part.get_suptitle() for part in figure.subfigs] + [
        ax.get_title("left") or ax.get_title("center") or ax.get_title("right")
        for ax in figure.axes
    ]
    labels = [
        " by ".join(filter(None, (ax.get_ylabel(), ax.get_xlabel()))) for ax in figure.axes[:1]
    ]
    title = figure.get_suptitle() or "; ".join(filter(None, panels)) or "".join(labels)
    return " ".join(title.replace(r"\$", "$").split())


def _widget(shell: Any, panel: Any) -> None:
    shell.display_pub.publish(panel._repr_mimebundle_())


def _sliders(shell: Any, options: dict[str, Any], view: Any) -> None:
    """A still; and unless that is all that is wanted or can be had, the data of a live page."""
    from gamelab.charts.export import explored
    from gamelab.charts.widgets.sliders import in_words

    with explored.up_to_date(view):
        chart = _bundle(explored.still(view, setting := view.setting).figure.figure)[CHART]
        chart["setting"] = f"Shown at {in_words(setting)}."
        try:
            if not options.get("still"):
                chart["live"] = data = explored.live(view, setting, options.get("seconds"))
                chart["notice"] = data["thinned"] and f"{data['thinned']} {data['advice']}"
        except ValueError as error:
            chart["notice"] = f"It is a still. {error}"
    shell.display_pub.publish({CHART: chart})


def _bundle(figure: "Figure") -> dict[str, dict[str, Any]]:
    from gamelab.charts.export.pictures import to_bytes

    # A figure's first child is its background.
    if not figure.get_children()[1:]:
        return {}
    pictures = {kind: b64encode(to_bytes(figure, kind)).decode() for kind in ("svg", "png")}
    return {CHART: {"figure": id(figure), "title": title_of(figure), **pictures}}
