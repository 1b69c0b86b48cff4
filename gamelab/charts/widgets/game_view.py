"""The widget that `play` returns."""

from collections.abc import Callable, Sequence
from functools import partial
from html import escape
from io import BytesIO
from typing import Any

import ipywidgets as widgets
import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gamelab.charts.core.style import theme
from gamelab.charts.widgets.panel import Panel, alert
from gamelab.engine import Bot, Game, HumanSession, names_of_seats

_MOST_BUTTONS = 16
_LOG_LINES = 200


class GameView(Panel):
    """The options are `buttons`, or if there are many, a `menu` and one button to play its pick."""

    def __init__(
        self,
        game: Game,
        bots: Sequence[Bot],
        seat: int,
        seed: int,
        draw: Any,
        label: Any,
        comment: Any,
    ) -> None:
        super().__init__()
        self._new_session = partial(HumanSession, game, bots, seat, seed)
        self._draw, self._label, self._comment = draw, label, comment
        self._games, self._status = 0, ""
        self.error: Exception | None = None
        self.buttons: list[Any] = []
        self.menu: Any = None
        natural = {"max_width": "100%", "align_self": "flex-start", "display": "none"}
        self.image = widgets.Image(format="png", layout=natural)
        self.position, self.remark, self.message, self.record = (widgets.HTML() for _ in range(4))
        self._choices = widgets.HBox(layout={"flex_flow": "row wrap"})
        self.again = widgets.Button(description="New game")
        self.again.on_click(lambda _: self._act(self._begin))
        top = [self.image, self.position, self._choices, self.remark, self.message]
        self.children = [*top, self.record, self.again]
        self._act(self._begin)

    @property
    def sitting(self) -> HumanSession:
        """The released name of `session`."""
        return self.session

    def _begin(self) -> None:
        self.remark.value = self.record.value = ""
        self._games += 1
        self.session = self._new_session(self._games - 1)
        self.session.advance()

    def _move(self, place: int) -> None:
        session = self.session
        option = session.options[place]
        remark = self._comment and self._comment(session.view, session.seen, option)
        self.remark.value = _text(remark, "font-style: italic") if remark else ""
        session.answer(option)

    def _click(self, place: int | None, button: Any) -> None:
        # The second half of a double click arrives late, and must not answer the next question.
        if button in self.buttons:
            self._act(partial(self._move, self.menu.index if place is None else place))

    def _act(self, action: Callable[[], None]) -> None:
        old, self.buttons, self.menu, self.error = self._choices.children, [], None, None
        for control in old:
            control.disabled = True
        try:
            action()
            self._show()
        except Exception as error:
            self.error, self.buttons, self.menu = error, [], None
            notes = getattr(error, "__notes__", [])
            self._status = "\n".join([f"{type(error).__name__}: {error}", *notes])
        self.message.value = alert(self._status) if self.error else ""
        self._choices.children = [self.menu, *self.buttons] if self.menu else self.buttons
        for control in old:
            for part in (control.layout, control.style, control):
                part.close()

    def _show(self) -> None:
        session = self.session
        view, seen = session.view, session.seen
        where = session.game.describe(view)
        if session.options:
            heading = f"You are {names_of_seats(session.game)[session.seat]}. Your move."
            where += f"\nThis step: {session.words(session.events)}" if seen else ""
        else:
            won = session.end is not None and session.end.winner == session.seat
            heading = f"{'You win!' if won else 'Game over.'} {session.log[-1]}"
            where = f"Before the last step: {where}"
        self._status = f"{heading}\n{where}"
        self.position.value = _text(heading, "font-weight: bold") + _text(where)
        # A column-reverse box starts scrolled to its end, where the newest line is.
        self.record.value = _text(
            "\n".join(session.log[-_LOG_LINES:]),
            "max-height: 12em; overflow: auto; opacity: 0.75; display: flex; "
            "flex-direction: column-reverse",
        )
        if self._draw:
            with theme():
                self.image.value = _png(self._draw(view, seen))
            self.image.layout.display = "block"
        names = [str(self._label(view, seen, x) if self._label else x) for x in session.options]
        offers: list[tuple[int | None, str]] = list(enumerate(names))
        if len(names) > _MOST_BUTTONS:
            self.menu = widgets.Dropdown(options=[(name, place) for place, name in offers])
            offers = [(None, "Play")]
        for place, name in offers:
            layout = {"width": "auto", "min_width": "70px"}
            self.buttons.append(widgets.Button(description=name, layout=layout))
            self.buttons[-1].on_click(partial(self._click, place))

    def describe(self) -> str:
        return f"{self._status}\nRun this notebook in JupyterLab to play."


def _text(words: Any, style: str = "") -> str:
    # In a <pre>, Jupyter does not take text between dollar signs for mathematics.
    return (
        f'<pre style="white-space: pre-wrap; line-height: 1.4; margin: 4px 0; {style}">'
        f"{escape(str(words))}</pre>"
    )


def _png(drawing: Any) -> bytes:
    if not isinstance(drawing, Axes | Figure):
        raise TypeError(f"draw must return matplotlib Axes or a Figure, not {drawing!r:.60}.")
    figure: Any = drawing.figure
    picture = BytesIO()
    try:
        figure.savefig(picture, format="png")
    finally:
        plt.close(figure)
    return picture.getvalue()
