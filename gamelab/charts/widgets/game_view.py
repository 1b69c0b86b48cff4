"""The widget that `play` returns."""

from collections.abc import Callable, Sequence
from functools import partial
from threading import Timer
from time import monotonic
from typing import Any

import ipywidgets as widgets

from gamelab.charts.widgets.panel import Panel, alert, text
from gamelab.engine import Bot, Game, HumanSession, names_of_seats

_MOST_BUTTONS = 16
_LOG_LINES = 200
#: Seconds after a click in which another is taken for the second half of a double click, and
#: seconds that the browser may need to show new buttons.
_DOUBLE_CLICK, _SHOWING = 0.55, 0.15


class GameView(Panel):
    """The options are `buttons`, or if there are many, a `menu` and one button to play its pick."""

    def __init__(self, game: Game, bots: Sequence[Bot], seat: int, seed: int, **hooks: Any) -> None:
        super().__init__(align_self="flex-start", display="none")
        self._new_session = partial(HumanSession, game, bots, seat, seed, narrate=hooks["narrate"])
        self._draw, self._ending = hooks["draw"], hooks["ending"]
        self._label, self._comment = hooks["label"], hooks["comment"]
        self._games, self._status = 0, ""
        self._by_hand, self._deaf_until = False, 0.0
        self.buttons: list[Any] = []
        self.menu: Any = None
        self.position, self.remark, self.message, self.record = (widgets.HTML() for _ in range(4))
        self._choices = widgets.HBox(layout={"flex_flow": "row wrap"})
        self.undo = self._button("Undo", lambda _: self._act(self._take_back))
        self.again = self._button("New game", self._ask_again)
        self._stay = self._button("No, play on", lambda _: self._ask(False))
        leave = self._button("Yes, start again", lambda _: self._act(self._begin))
        self._question = widgets.HBox([widgets.Label("Give up this game?"), self._stay, leave])
        tools = widgets.HBox([self.undo, self.again])
        top = [self.image, self.position, self._choices, self.remark, self.message]
        self.hold(*top, self.record, tools, self._question)
        self._act(self._begin)

    @property
    def sitting(self) -> HumanSession:
        """The released name of `session`."""
        return self.session

    def describe(self) -> str:
        return f"{self._status}\nRun this notebook in JupyterLab to play."

    def _button(self, name: str, action: Callable[[Any], None]) -> Any:
        button = widgets.Button(description=name, layout={"width": "auto", "min_width": "70px"})
        button.on_click(action)
        # Clicks from the browser are guarded. A program's `click()` is always obeyed.
        button.on_msg(button._handle_button_msg, remove=True)  # noqa: SLF001
        button.on_msg(self._clicked)
        return button

    def _clicked(self, button: Any, content: dict[str, Any], buffers: Any) -> None:
        if content.get("event") != "click" or (began := monotonic()) < self._deaf_until:
            return
        self._by_hand = True
        try:
            button.click()
        finally:
            self._by_hand = False
            self._deaf_until = max(began + _DOUBLE_CLICK, monotonic() + _SHOWING)
        if self._question.layout.display != "none":
            wanted = self._stay
        elif button is self.undo and not self.undo.disabled:
            wanted = self.undo
        else:
            wanted = self.menu or next(iter(self.buttons), self.again)
        wanted.send({"do": "focus"})
        Timer(_SHOWING, wanted.send, [{"do": "focus"}]).start()

    def _ask_again(self, button: Any) -> None:
        if self._by_hand and self.buttons and self.session.moves:
            self._ask(True)
        else:
            self._act(self._begin)

    def _ask(self, asking: bool) -> None:
        self._question.layout.display = "flex" if asking else "none"

    def _begin(self) -> None:
        self.remark.value = self.record.value = ""
        self._games += 1
        self.session = self._new_session(self._games - 1)
        self.session.advance()

    def _take_back(self) -> None:
        self.remark.value = ""
        self.session.undo()

    def _move(self, place: int) -> None:
        session = self.session
        asked = session.view, session.seen, session.options[place]
        remark = self._comment and self._comment(*asked)
        self.remark.value = text(remark, "font-style: italic") if remark else ""
        session.answer(asked[2], str(self._label(*asked)) if self._label else None)

    def _choose(self, place: int | None, button: Any) -> None:
        # A click on the last question's button arrives late, and must not answer the next one.
        if button in self.buttons:
            self._act(partial(self._move, self.menu.index if place is None else place))

    def _act(self, action: Callable[[], None]) -> None:
        old, self.buttons, self.menu, self.error = self._choices.children, [], None, None
        self._ask(False)
        self._choices.add_class("gamelab-stale")
        try:
            action()
            self._show()
        except Exception as error:
            self.error, self.buttons, self.menu = error, [], None
            notes = getattr(error, "__notes__", [])
            self._status = "\n".join([f"{type(error).__name__}: {error}", *notes])
        self.message.value = alert(self._status) if self.error else ""
        self.undo.disabled = not (hasattr(self, "session") and self.session.moves)
        self._choices.children = [self.menu, *self.buttons] if self.menu else self.buttons
        self._choices.remove_class("gamelab-stale")
        for control in old:
            for part in (control.layout, control.style, control):
                part.close()

    def _show(self) -> None:
        session = self.session
        view, seen = session.view, session.seen
        where = session.game.describe(view)
        picture = self._draw and partial(self._draw, view, seen)
        if session.options:
            heading = f"You are {names_of_seats(session.game)[session.seat]}. Your move."
            where += f"\nThis step: {session.words(session.events)}" if seen else ""
        else:
            won = session.end is not None and session.end.winner == session.seat
            heading = f"{'You win!' if won else 'Game over.'} {session.log[-1]}"
            where = f"Before the last step: {where}"
            if session.end is not None and self._ending:
                picture = partial(self._ending, view, session.last_seen, session.end)
                where = session.last_words
            elif session.last_words:
                where += f"\nThe last step: {session.last_words}"
        self._status = f"{heading}\n{where}"
        self.position.value = text(heading, "font-weight: bold", 'role="status"') + text(where)
        # A column-reverse box starts scrolled to its end, where the newest line is.
        self.record.value = text(
            "\n".join(session.log[-_LOG_LINES:]),
            "max-height: 12em; overflow: auto; opacity: 0.75; display: flex; "
            "flex-direction: column-reverse",
        )
        if picture:
            self.paint(picture)
        else:
            self.image.value = b""
        self.image.layout.display = "block" if picture else "none"
        names = [str(self._label(view, seen, x) if self._label else x) for x in session.options]
        offers: list[tuple[int | None, str]] = list(enumerate(names))
        if len(names) > _MOST_BUTTONS:
            self.menu = widgets.Dropdown(options=[(name, place) for place, name in offers])
            offers = [(None, "Play")]
        self.buttons = [self._button(name, partial(self._choose, place)) for place, name in offers]
