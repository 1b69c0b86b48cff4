"""The widget that `explore` returns."""

from base64 import b64encode
from collections.abc import Mapping
from html import escape
from typing import Any

import ipywidgets as widgets

from gamelab.balance.model import Model
from gamelab.balance.space import Between, Knobs, read_knobs
from gamelab.chance.display import label
from gamelab.charts.core.formats import is_number
from gamelab.charts.widgets.explorer_chart import ExplorerChart


class Panel(widgets.VBox):
    """A box that shows its `image` and `_describe()` as a still, where widgets do not run."""

    # IPython prefers this method of ipywidgets 7 to `_repr_mimebundle_`, and would lose the still.
    _ipython_display_ = None

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        view = {"version_major": 2, "version_minor": 0, "model_id": self.model_id}
        bundle = {"application/vnd.jupyter.widget-view+json": view, "text/plain": self._describe()}
        if self.image.value and not self.error:
            bundle["image/png"] = b64encode(self.image.value).decode()
        return bundle


class Explorer(Panel):
    """Controls by knob in `controls`, their values in `setting`, and the chart's Axes in `ax`."""

    def __init__(
        self, model: Any, knobs: Knobs, start: Mapping[str, Any], using: Any, **look: Any
    ) -> None:
        super().__init__()
        self._knobs = read_knobs(knobs, model)
        asked = Model(model, list(self._knobs), using=using, wanted=[look["of"]])
        self._start = _starting_setting(self._knobs, start, asked.defaults)
        self._chart = ExplorerChart(asked, self._knobs, self._start, **look)
        self.controls = {
            name: _control(name, values, self._start[name])
            for name, values in self._knobs.items()
            if isinstance(values, Between) or len(values) > 1
        }
        self.image = widgets.Image(format="png", layout={"width": "720px", "max_width": "100%"})
        self.message = widgets.HTML()
        self.error: Exception | None = None
        self.children = [*self.controls.values(), self.message, self.image]
        try:
            self._chart.answer(self._start)
        except Exception as error:
            self._show(error)
        else:
            # Not caught: no slider can mend a wrong `of` or `kind`.
            self.image.value = self._chart.picture(self._start)
        for control in self.controls.values():
            control.observe(self._redraw, "value")

    @property
    def setting(self) -> dict[str, Any]:
        """The value of every knob."""
        return self._start | {name: control.value for name, control in self.controls.items()}

    @property
    def ax(self) -> Any:
        """The last chart drawn, for `save`."""
        return self._chart.ax

    def _redraw(self, change: Any) -> None:
        try:
            self.image.value = self._chart.picture(self.setting)
        except Exception as error:
            self._show(error)
        else:
            self._show(None)

    def _show(self, error: Exception | None) -> None:
        self.error = error
        # The old chart would pass for the answer at the new setting.
        self.image.layout.visibility = "hidden" if error else "visible"
        self.message.value = alert(self._describe()) if error else ""

    def _describe(self) -> str:
        where = ", ".join(f"{name}={label(value)}" for name, value in self.setting.items())
        if self.error:
            return f"{type(self.error).__name__} at {where}: {self.error}"
        return f"Sliders at {where}. Run this notebook in JupyterLab to move them."


def alert(text: str) -> str:
    """An error's text as HTML."""
    return (
        '<pre role="alert" style="white-space: pre-wrap; line-height: 1.4; padding: 8px; '
        f'color: #222; background: #fdd">{escape(text)}</pre>'
    )


def _starting_setting(
    knobs: Mapping[str, Any], start: Mapping[str, Any], defaults: Mapping[str, Any]
) -> dict[str, Any]:
    if not isinstance(start, Mapping):
        raise TypeError(f"start is {start!r}; give a dict from knob to value.")
    for name, value in start.items():
        if name not in knobs:
            raise ValueError(f"start names {name!r}; the knobs are {', '.join(knobs)}.")
        if not _matches(knobs[name], value):
            raise ValueError(f"start has {name}={value!r}; it must be in {knobs[name]!r:.200}.")
    setting = {}
    for name, values in knobs.items():
        wanted = [source[name] for source in (start, defaults) if name in source]
        found = [match for value in wanted for match in _matches(values, value)]
        if found:
            setting[name] = found[0]
        elif isinstance(values, Between):
            setting[name] = (values.low + values.high) / 2
        else:
            setting[name] = values[(len(values) - 1) // 2 if is_number(values[0]) else 0]
    return setting


def _matches(values: Any, wanted: Any) -> list[Any]:
    if isinstance(values, Between):
        return [float(wanted)] if is_number(wanted) and values.low <= wanted <= values.high else []
    if is_number(wanted):
        return [v for v in values if is_number(v) and abs(v - wanted) <= 1e-12 * abs(wanted)]
    return [v for v in values if v is wanted or (v == wanted) is True]


def _control(name: str, values: Any, value: Any) -> Any:
    common = {
        "description": name.replace("_", " "),
        "value": value,
        "style": {"description_width": "130px"},
        "layout": {"width": "520px", "max_width": "100%"},
    }
    if isinstance(values, Between):
        step = (values.high - values.low) / 200
        return widgets.FloatSlider(
            min=values.low, max=values.high, step=step, readout_format=".4g", **common
        )
    if len(values) == 2 and {type(v) for v in values} == {bool}:
        return widgets.Checkbox(**common)
    options = [(getattr(v, "__name__", None) or label(v), v) for v in values]
    if all(map(is_number, values)):
        return widgets.SelectionSlider(options=options, **common)
    return widgets.Dropdown(options=options, equals=lambda a, b: bool(_matches([a], b)), **common)
