"""An IPython extension, loaded in the export's kernel, that sends out every figure shown."""

import os
from base64 import b64encode
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gamelab._outside import watch_outside

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CHART = "application/vnd.gamelab.chart+json"

#: Variables for a notebook that runs beside others: the file to make if it writes anything, and
#: whether it is ahead of its turn and so must stop instead.
MARK, AHEAD = "GAMELAB_EXPORT_MARK", "GAMELAB_EXPORT_AHEAD"


def load_ipython_extension(shell: Any) -> None:
    # matplotlib's inline backend resets the formatter of each image type, but not this one.
    formatter = shell.display_formatter.mimebundle_formatter
    formatter.for_type_by_name("matplotlib.figure", "Figure", _bundle)
    formatter.for_type_by_name("gamelab.charts.widgets.explorer", "Explorer", _still)
    if MARK in os.environ:
        _report_writes(shell)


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


def _still(explorer: Any) -> dict[str, dict[str, Any]]:
    if explorer.error:
        raise explorer.error
    setting = ", ".join(f"{name} = {value}" for name, value in explorer.setting.items())
    caption = f"Shown at {setting}. In the notebook, sliders change this chart."
    return {CHART: _bundle(explorer.ax.figure)[CHART] | {"caption": caption}}


def _bundle(figure: "Figure") -> dict[str, dict[str, Any]]:
    from gamelab.charts.export.files import to_bytes

    # A figure's first child is its background.
    if not figure.get_children()[1:]:
        return {}
    pictures = {kind: b64encode(to_bytes(figure, kind)).decode() for kind in ("svg", "png")}
    return {CHART: {"figure": id(figure), "title": title_of(figure), **pictures}}
