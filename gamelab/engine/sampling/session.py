"""One game played by hand: it runs until the person must decide, and logs what they may know.

A step cannot be paused, so it is abandoned at the person's question and run again from its start
with the answers so far. Dice are rolled, and bots are asked, only once.
"""

from collections import deque
from collections.abc import Sequence
from typing import Any

from gamelab.engine.endings import End
from gamelab.engine.game import Bot, Game, given_seat_names, has_secrets
from gamelab.engine.sampling.rollout import SamplingPlay
from gamelab.engine.sampling.scripted import ScriptedPlay
from gamelab.engine.sampling.transcript import Event, ending_words

_MAX_STEPS = 10_000  # in a row without a decision by the person


class _Waiting(BaseException):
    """Not an Exception, which a rule might catch."""


class HumanSession(ScriptedPlay):
    """The person has a `view`, has `seen` this step's answers, and has `options` until the end."""

    def __init__(self, game: Game, bots: Sequence[Bot], seat: int, seed: int, number: int) -> None:
        seated = [self._person if place == seat else bot for place, bot in enumerate(bots)]
        super().__init__(SamplingPlay(game, seated))
        self.game, self.seat, self.secret = game, seat, has_secrets(game)
        self.log: list[str] = []
        self.options: Sequence[Any] = ()
        self.end: End | None = None
        self._picked: list[Any] = []
        self._known, self._last_view = 0, ""
        self._state = self.live.begin(seed, number)

    @property
    def view(self) -> Any:
        return self.live.view(self._state, self.seat) if self.live.view else self._state

    @property
    def seen(self) -> tuple[Any, ...]:
        return tuple(event.answer for event in self.events)

    def answer(self, option: Any) -> None:
        self._picked, self.options = [option], ()
        self.advance()

    def advance(self) -> None:
        """Play on to the person's next decision, or to the end."""
        for _ in range(_MAX_STEPS):
            self.script = deque(self.events)
            try:
                self.end = self.step(self._state)
            except _Waiting:
                return
            self._log_step()
            if self.end is not None:
                break
            self._state = self.live.state
        self.log.append(ending_words(self.end, given_seat_names(self.game)))

    def words(self, events: Sequence[Event]) -> str:
        mine, seats = ("choose", self.seat), given_seat_names(self.game)
        return "; ".join(
            f"you chose {e.answer}" if e[:2] == mine else e.words(seats) for e in events
        )

    def tally(self, name: str, amount: float = 1) -> None:
        self.live.check_amount(name, amount)

    def _log_step(self) -> None:
        events = self.events
        if self.secret:
            # A bot in this seat would know the answers up to its own last one, and no later ones.
            events = events[: self._known]
            if events and events[-1].kind == "together":
                events[-1] = Event("choose", self.seat, (), events[-1].answer[self.seat])
        view = self.game.describe(self.view)
        # Even an empty line would give away how many hidden steps there were.
        if events or view != self._last_view:
            self.log.append(f"{view}  →  {self.words(events)}" if events else view)
        self._last_view, self.events, self._known = view, [], 0

    def _person(self, view: Any, options: Sequence[Any], play: Any) -> Any:
        self._known = len(self.events) + 1
        return self._picked.pop()

    def _ask(self, kind: str, seat: int | None, question: Any) -> Any:
        asked = question if kind == "together" else {seat: question}
        if self.seat in asked and not self.script and not self._picked:
            self.options = asked[self.seat]
            raise _Waiting
        return super()._ask(kind, seat, question)

    def _repeat(self, kind: str, seat: int | None, question: Any) -> Any:
        event = self.script.popleft()
        if (event.kind, event.seat) != (kind, seat):
            self.live.refuse_impure()
        return event.answer
