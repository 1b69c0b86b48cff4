"""What gamelab's widgets share: a still picture wherever they cannot run, and plain text."""

from base64 import b64encode
from collections.abc import Callable
from html import escape
from io import BytesIO
from typing import Any

import ipywidgets as widgets
import matplotlib.pyplot as plt
from IPython.display import display
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gamelab.charts.core.style import applied, block_theme

_WIDGET = "application/vnd.jupyter.widget-view+json"
# In a saved notebook, JupyterLab writes an error in place of a widget whose kernel has gone, and
# tries none of its other forms. So a hidden picture follows, which shows where that has happened.
_FAILED = ".jp-OutputArea-child:not(:has(.gamelab))"
_STILL = f"""<style>
{_FAILED}:has(+ * .gamelab-still) {{ display: none }}
{_FAILED} + * .gamelab-still {{ display: block !important }}
</style>"""
STYLE = """<style>
.gamelab .widget-label { white-space: normal; height: auto; line-height: 1.2; align-self: center }
.gamelab .widget-inline-hbox, .gamelab .widget-button { height: auto; min-height: 28px }
.gamelab .widget-button { white-space: normal }
.gamelab .widget-readout { max-width: none }
.gamelab .gamelab-stale { opacity: 0.25; transition: opacity 0.1s 0.2s }
.gamelab .gamelab-rough { opacity: 0.8 }
.gamelab .gamelab-busy { animation: gamelab-wait 0.2s step-end }
@keyframes gamelab-wait { from { opacity: 0 } }
.gamelab.jupyter-widgets-disconnected > :not(img) { opacity: 0.5; pointer-events: none }
.gamelab::before, .gamelab .jupyter-widgets-disconnected::before { display: none !important }
.gamelab.jupyter-widgets-disconnected::after { content: "Run this cell again to use its controls." }
</style>"""


class Panel(widgets.VBox):
    """A box with an `image`. That and its `describe()` stand in for it where it cannot run."""

    error: Exception | None = None

    def __init__(self, **layout: Any) -> None:
        super().__init__()
        self.add_class("gamelab")
        #: That of the `with` block in which it was made.
        self.theme = block_theme()
        self.image = widgets.Image(format="png", layout={"max_width": "100%", **layout})
        self._style = widgets.HTML(STYLE, layout={"display": "none"})

    def hold(self, *parts: Any) -> None:
        self.children = [*parts, self._style]

    def paint(self, draw: Callable[[], Any]) -> None:
        """Show the Axes or Figure that `draw` makes."""
        with applied(self.theme):
            if not isinstance(drawing := draw(), Axes | Figure):
                raise TypeError(
                    f"draw must return matplotlib Axes or a Figure, not {drawing!r:.60}."
                )
            figure, picture = drawing.figure.figure, BytesIO()
            # Closed, or a notebook would show each frame under the widget too.
            plt.close(figure)
            figure.savefig(picture, format="png")
        self.image.value = picture.getvalue()

    def describe(self) -> str:
        raise NotImplementedError

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        view = {"version_major": 2, "version_minor": 0, "model_id": self.model_id}
        bundle = {_WIDGET: view, "text/plain": self.describe()}
        if self.image.value and not self.error:
            bundle["image/png"] = b64encode(self.image.value).decode()
        return bundle

    def _ipython_display_(self, **kwargs: Any) -> None:
        bundle = self._repr_mimebundle_()
        display(bundle, raw=True)
        png = bundle.get("image/png")
        picture = f'<img alt="" width="720" src="data:image/png;base64,{png}">' if png else ""
        hidden = '<div class="gamelab-still" hidden style="display: none">'
        display({"text/html": f"{_STILL}{hidden}{picture}{text(self.describe())}</div>"}, raw=True)


def text(words: Any, style: str = "", attributes: str = "") -> str:
    """Words as HTML."""
    # In a <pre>, Jupyter does not take text between dollar signs for mathematics.
    style = f"white-space: pre-wrap; line-height: 1.4; margin: 4px 0; {style}"
    return f'<pre {attributes} style="{style}">{escape(str(words))}</pre>'


def alert(words: str) -> str:
    """An error's text as HTML."""
    return text(words, "padding: 8px; color: #222; background: #fdd", 'role="alert"')
