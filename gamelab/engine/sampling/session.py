"""One game played by hand: it runs until the person must decide, and logs what they may know.

A step cannot be paused, so it is abandoned at the person's question and run again from its start
with the answers so far. Dice are rolled, and bots are asked, only once.
"""

from collections import deque
from collections.abc import Callable, Sequence
from copy import deepcopy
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

    def __init__(
        self,
        game: Game,
        bots: Sequence[Bot],
        seat: int,
        seed: int,
        number: int,
        narrate: Callable[[Any, tuple[Any, ...]], str | None] | None = None,
    ) -> None:
        seated = [self._person if place == seat else bot for place, bot in enumerate(bots)]
        super().__init__(SamplingPlay(game, seated))
        self.game, self.seat, self.secret = game, seat, has_secrets(game)
        self.log: list[str] = []
        self.options: Sequence[Any] = ()
        self.end: End | None = None
        #: What the person may know of the latest finished step: its answers, and in words.
        self.last_seen: tuple[Any, ...] = ()
        self.last_words, self._narrate = "", narrate
        self._picked: list[Any] = []
        #: What the person's choices in this step are called, by their place among its events.
        self._names: dict[int, str] = {}
        self._undoing: list[Callable[[], None]] = []
        self._known, self._last_view = 0, ""
        self._state = self.live.begin(seed, number)

    @property
    def view(self) -> Any:
        return self.live.view(self._state, self.seat) if self.live.view else self._state

    @property
    def seen(self) -> tuple[Any, ...]:
        return tuple(event.answer for event in self.events)

    @property
    def moves(self) -> int:
        """How many decisions the person has made."""
        return len(self._undoing)

    def answer(self, option: Any, name: str | None = None) -> None:
        self._undoing.append(self._way_back())
        self._names = self._names | ({} if name is None else {len(self.events): name})
        self._picked, self.options = [option], ()
        self.advance()

    def undo(self) -> None:
        """Go back to the person's last decision. The dice to come stay the same."""
        if self._undoing:
            self._undoing.pop()()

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
        said, seats = [], given_seat_names(self.game)
        for place, event in enumerate(events):
            if event[:2] == ("choose", self.seat):
                said.append(f"you chose {self._names.get(place, event.answer)}")
                continue
            if event.kind == "together" and place in self._names:
                event = event._replace(answer=event.answer | {self.seat: self._names[place]})
            said.append(event.words(seats))
        return "; ".join(said)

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
        self.last_seen = tuple(event.answer for event in events)
        told = self._narrate and self._narrate(self.view, self.last_seen)
        self.last_words = str(told or self.words(events))
        if told:
            self.log.append(self.last_words)
        # Even an empty line would give away how many hidden steps there were.
        elif events or view != self._last_view:
            self.log.append(f"{view}  →  {self.last_words}" if events else view)
        self._last_view, self.events, self._known, self._names = view, [], 0, {}

    def _way_back(self) -> Callable[[], None]:
        """A call that puts the game, its dice and its bots' memories back as they are now."""
        live, own = self.live, vars(self) | {"events": self.events[:], "log": self.log[:]}
        dice = [(x, x.uniform, x.generator.getstate()) for x in (live, live.bot_dice)]
        trail, memories = len(live.trail), [_copied(play.memory) for play in live.bot_plays]

        def restore() -> None:
            vars(self).update(own, _picked=[])
            del live.trail[trail:]
            for stream, uniform, state in dice:
                stream.uniform = uniform
                stream.generator.setstate(state)
            for play, memory in zip(live.bot_plays, memories, strict=True):
                play.memory = memory

        return restore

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


def _copied(memory: dict[Any, Any]) -> dict[Any, Any]:
    try:
        return deepcopy(memory)
    except TypeError:  # as for a generator, which cannot be wound back
        return dict(memory)
