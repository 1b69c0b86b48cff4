"""The widget that `explore` returns."""

from collections.abc import Mapping
from functools import partial
from html import escape
from pathlib import Path
from threading import RLock
from time import monotonic
from typing import Any

import ipywidgets as widgets
from matplotlib.axes import Axes

from gamelab.balance.space import Between, Knobs, Setting
from gamelab.chance.display import label
from gamelab.charts.core.style import applied
from gamelab.charts.export.explored import Saveable, save_explored
from gamelab.charts.export.names import file_stem, numbered
from gamelab.charts.widgets import pictures, sliders
from gamelab.charts.widgets.background import Job
from gamelab.charts.widgets.explorer_chart import ExplorerChart, longest_slider
from gamelab.charts.widgets.panel import Panel, alert, text
from gamelab.charts.widgets.readings import Explored, Reading

#: Seconds that may go on filling in a curve after a move, and between its redraws.
_FILLING, _REDRAW = 20.0, 0.7
_FORMATS = {"PNG": "png", "SVG": "svg", "PDF": "pdf", "live page": "html", "CSV": "csv"}
# Only the browser can reach the clipboard. Where it may not, the code is left selected.
_COPY = (
    "const code = this.nextElementSibling; getSelection().selectAllChildren(code); "
    "navigator.clipboard?.writeText(code.textContent).then(() => this.textContent = 'Copied')"
)


class Explorer(Panel, Saveable):
    """Controls by knob in `controls`, their values in `setting`, and the chart's Axes in `ax`.

    A control that a program sets has been redrawn by the time that the program goes on. One that
    is moved in the browser is worked out in the background.
    """

    def __init__(
        self, model: Any, knobs: Knobs, start: Mapping[str, Any], using: Any, **options: Any
    ) -> None:
        super().__init__(width="720px")
        values = sliders.slider_values(knobs, model)
        explored = Explored(model, list(values), using, longest_slider(values), **options)
        start = sliders.starting_setting(values, start, explored.defaults, model)
        self._chart = ExplorerChart(explored, values, start)
        moving = {k: x for k, x in values.items() if isinstance(x, Between) or len(x) > 1}
        letters = max(map(len, moving), default=0)
        self.controls = {k: sliders.control(k, x, start[k], letters) for k, x in moving.items()}
        self.message, self._code = widgets.HTML(), widgets.HTML()
        self._status = widgets.HTML(layout={"min_height": "28px"})
        self._format = widgets.Dropdown(options=_FORMATS, layout={"width": "auto"})
        self._saved, save = widgets.HTML(), widgets.Button(description="Save chart")
        save.on_click(lambda _: Job(partial(self._save, self.setting, self._format.value)))
        tools = widgets.HBox([save, self._format, self._code], layout={"flex_flow": "row wrap"})
        self.hold(
            *self.controls.values(), self._status, self.message, self.image, tools, self._saved
        )
        self._lock = RLock()
        self._job: Job | None = None
        self._ax: Axes | None = None
        #: The setting whose full answer, or error, is on show.
        self._shown: Setting | None = None
        self._show_code()
        with self._chart.working():
            try:
                self._chart.ask(start)
            except Exception as error:
                if vars(error).get("unreadable"):
                    raise
                self._fail(start, error)
            else:
                # Not caught: no slider can mend a wrong `of` or `kind`.
                self._draw(start)
        for control in self.controls.values():
            control.observe(self._moved, "value")

    @property
    def setting(self) -> Setting:
        """The value of every knob."""
        moved = {name: sliders.tidy(control.value) for name, control in self.controls.items()}
        return self._chart.start | moved

    @property
    def answer(self) -> Any:
        """What the model returns at the current setting."""
        self._catch_up()
        return self._chart.ask(self.setting).answer

    @property
    def ax(self) -> Any:
        """The chart on screen, or None if the model fails at the current setting."""
        self._catch_up()
        return self._ax

    def describe(self) -> str:
        where = ", ".join(f"{name}={label(value)}" for name, value in self.setting.items())
        if self.error:
            return f"{type(self.error).__name__} at {where}: {self.error}"
        return f"Sliders at {where}. Run this notebook in JupyterLab to move them."

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        self._catch_up()
        return super()._repr_mimebundle_(**kwargs)

    def _moved(self, change: Any) -> None:
        with self._lock:
            self._shown, setting = None, self.setting
            self._show_code()
            self._mark("stale", f"Working out {sliders.in_words(setting)}…")
            if sliders.moved_by_hand(change.owner):
                if self._job:
                    self._job.drop()
                self._job = Job(partial(self._work, setting), self._job)
                return
        self._catch_up()

    def _catch_up(self) -> None:
        """Draw the current setting here and now, unless it is on show."""
        if self._shown is not None:
            return
        if self._job:
            self._job.drop(at_once=True)
        setting = self.setting
        try:
            with self._chart.working():
                self._draw(setting)
        except Exception as error:
            self._fail(setting, error)
        except KeyboardInterrupt:
            self._mark("stale", "Interrupted: this chart is of an earlier setting.")
            raise

    def _work(self, setting: Setting, job: Job) -> None:
        try:
            with self._chart.working():
                for rough in self._chart.rough(setting):
                    self._draw(setting, job, rough)
                    if job.dropped:
                        return
                self._draw(setting, job)
                self._fill_in(setting, job)
        except Exception as error:
            with self._lock:
                if not job.dropped:
                    self._fail(setting, error)

    def _fill_in(self, setting: Setting, job: Job) -> None:
        gaps, drawn = self._chart.gaps(setting), monotonic()
        deadline = drawn + _FILLING
        while gaps and not job.dropped:
            self._chart.try_out(gaps.pop(0))
            if monotonic() > deadline:
                gaps.clear()
            if not gaps or monotonic() > drawn + _REDRAW:
                self._draw(setting, job)
                drawn = monotonic()

    def _draw(self, setting: Setting, job: Job | None = None, rough: Reading | None = None) -> None:
        chart, warning = self._chart, ""
        if rough is not None:
            warning = f"Rough, from the first {rough.played:,} games."
        elif chart.limits is None:
            chart.survey(setting)
        else:
            chart.fill(setting)
        scene, start = chart.scene(setting, rough), None
        if chart.known(chart.start) is not chart.known(setting):
            start = pictures.comparable(scene, chart.baseline())
        with applied(self.theme):
            ax, png = pictures.on_screen(
                scene, start, chart.limits or {}, chart.model.words, warning
            )
        with self._lock:
            if job and job.dropped:
                # While a slider is dragged, a chart marked as stale is better than none.
                if self._shown is None and rough is None and not self.error:
                    self.image.value = png
                return
            self.image.value, self.image.layout.visibility = png, "visible"
            self.error, self.message.value = None, ""
            if rough is None:
                self._ax, self._shown = ax, setting
            self._mark("rough" * bool(warning), warning and f"{warning} Sharpening…")

    def _fail(self, setting: Setting, error: Exception) -> None:
        self.error, self._ax, self._shown = error, None, setting
        # The old chart would pass for the answer at the new setting.
        self.image.layout.visibility = "hidden"
        self.message.value = alert(self.describe())
        self._mark("", "")

    def _mark(self, state: str, words: str) -> None:
        for name in ("stale", "rough"):
            (self.image.add_class if name == state else self.image.remove_class)(f"gamelab-{name}")
        wait = 'class="gamelab-busy"' * (state == "stale")
        self._status.value = words and text(words, "font-family: inherit", f'role="status" {wait}')

    def _show_code(self) -> None:
        self._code.value = (
            f'<button class="jupyter-widgets jupyter-button widget-button" onclick="{_COPY}">'
            f"Copy setting</button> <code>{escape(sliders.as_code(self.setting))}</code>"
        )

    def _save(self, setting: Setting, ending: str, job: Job) -> None:
        self._saved.value = text("Saving…", attributes='role="status"')
        stem = file_stem(f"{self._chart.model.subject} {sliders.in_words(setting)}")
        names = numbered(stem)
        try:
            path = next(x for name in names if not (x := Path(f"{name}.{ending}")).exists())
            save_explored(self, path, setting=setting)
        except Exception as error:
            self._saved.value = alert(f"Not saved. {type(error).__name__}: {error}")
        else:
            self._saved.value = text(f"Saved {path.resolve()}", attributes='role="status"')
