"""One game played by hand: it runs until the person must decide, and logs what they may know.

A step cannot be paused, so it is abandoned at the person's question and run again from its start
with the answers so far. Dice are rolled, and bots are asked, only once.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from gamelab.engine.endings import End
from gamelab.engine.game import Bot, Game, has_secrets
from gamelab.engine.sampling.rollout import SamplingPlay
from gamelab.engine.sampling.transcript import Event, ending_words

_MAX_STEPS = 10_000  # in a row without a decision by the person


class _Waiting(BaseException):
    """Not an Exception, which a rule might catch."""


class HumanSession:
    """The person has a `view`, has `seen` this step's answers, and has `options` until the end."""

    def __init__(self, game: Game, bots: Sequence[Bot], seat: int, seed: int, number: int) -> None:
        self.game, self.seat, self.secret = game, seat, has_secrets(game)
        self.log: list[str] = []
        self.events: list[Event] = []
        self.options: Sequence[Any] = ()
        self.end: End | None = None
        self._picked: list[Any] = []
        self._asked = self._known = 0
        self._last_view = ""
        seated = [self._person if place == seat else bot for place, bot in enumerate(bots)]
        self._live = SamplingPlay(game, seated)
        self._state = self._live.begin(seed, number)

    @property
    def view(self) -> Any:
        game: Any = self.game
        return game.view(self._state, self.seat) if self.secret else self._state

    @property
    def seen(self) -> tuple[Any, ...]:
        return tuple(event.answer for event in self.events)

    def answer(self, option: Any) -> None:
        self._picked, self.options = [option], ()
        self.advance()

    def advance(self) -> None:
        """Play on to the person's next decision, or to the end."""
        live = self._live
        for _ in range(_MAX_STEPS):
            live.state, self._asked = self._state, 0
            try:
                after = self.game.step(self._state, self)
            except _Waiting:
                return
            except Exception as error:
                live.locate(error)
                raise
            if after is None:
                live.refuse_nothing()
            self._log_step()
            if type(after) is End:
                live.check_end(after)
                self.end = after
                break
            self._state = after
        self.log.append(ending_words(self.end))

    def words(self, events: Sequence[Event]) -> str:
        mine = ("choose", self.seat)
        return "; ".join(f"you chose {e.answer}" if e[:2] == mine else str(e) for e in events)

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
        self._live.seen.clear()

    def _person(self, view: Any, options: Sequence[Any], play: Any) -> Any:
        self._known = len(self.events) + 1
        return self._picked.pop()

    def _ask(self, kind: str, seat: int | None, *question: Any, mine: Sequence[Any] = ()) -> Any:
        if self._asked == len(self.events):
            if mine and not self._picked:
                self.options = mine
                raise _Waiting
            answer = getattr(self._live, kind)(*question)
            self.events.append(Event(kind, seat, question[-1], answer))
        event = self.events[self._asked]
        if (event.kind, event.seat) != (kind, seat):
            self._live.refuse_impure()
        self._asked += 1
        return event.answer

    def roll(self, dice: Any) -> Any:
        return self._ask("roll", None, dice)

    def draw(self, items: Any) -> Any:
        return self._ask("draw", None, items)

    def choose(self, seat: int, options: Any) -> Any:
        options = self._live.listed(options, "choose")
        return self._ask("choose", seat, seat, options, mine=options if seat == self.seat else ())

    def together(self, options: Mapping[int, Sequence[Any]]) -> dict[int, Any]:
        asked = self._live.blind_options(options)
        return dict(self._ask("together", None, asked, mine=asked.get(self.seat, ())))

    def tally(self, name: str, amount: float = 1) -> None:
        self._live.check_amount(name, amount)

    def record(self, name: str, value: float) -> None:
        self._live.check_amount(name, value)
