"""An IPython extension, loaded in the export's kernel, that sends out every figure shown."""

from base64 import b64encode
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CHART = "application/vnd.gamelab.chart+json"


def load_ipython_extension(shell: Any) -> None:
    # matplotlib's inline backend resets the formatter of each image type, but not this one.
    formatter = shell.display_formatter.mimebundle_formatter
    formatter.for_type_by_name("matplotlib.figure", "Figure", _bundle)
    formatter.for_type_by_name("gamelab.charts.widgets.explorer", "Explorer", _still)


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
