"""Expanding a game so that every decision is kept, with all of its options."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from gamelab.engine.exact.enumeration import BOT_CHANCE, DECISION, ExactBotPlay, numbered
from gamelab.engine.exact.expansion import MAX_PATHS, StepExpander
from gamelab.engine.exact.graph import state_number
from gamelab.engine.game import Bot, Game
from gamelab.engine.lookalikes import place_of
from gamelab.engine.play import random


class Decision(NamedTuple):
    """What a seat is asked, in a step from `state` whose answers so far are `seen`."""

    state: Any
    seen: tuple[Any, ...]
    seat: int
    options: Sequence[Any]
    #: The options that have an edge, by their place among `options`.
    places: Sequence[int]
    #: Of the seats that choose together, how many were asked before this one.
    turn: int = 0


class DecisionRecorder(StepExpander):
    """Writes each decision as a node. With bots, its edges carry their chances of each option.

    `decisions` describes each such node, and `counts` says how many decisions it stands for.
    """

    __slots__ = ("counts", "decisions", "open", "poll")

    def __init__(self, game: Game, bots: Sequence[Bot] | None) -> None:
        super().__init__(game, game.players, game.step, bots)
        self.decisions: list[Decision] = []
        self.counts: list[int] = []
        self.open: list[tuple[Decision, int, list[float] | None]] = []
        self.poll = None if bots is None else Poll(game)

    def choose(self, seat: int, options: Any) -> Any:
        at, frames = self.at, self.frames
        if at < len(frames) and frames[at].question is options and frames[at].owner == seat:
            self.at = at + 1
            return options[frames[at].answer]
        if type(options) is not tuple or not options:
            options = self.listed(options, "choose")
        if type(seat) is not int or not 0 <= seat < self.players:
            self.check_seat(seat)
        return self._decide(seat, options, 1, None)

    def together(self, options: Mapping[int, Sequence[Any]]) -> dict[int, Any]:
        if self.bots is None:
            return super().together(options)
        asked = self.blind_options(options)
        # Only the first node is blind to the other picks, so each seat takes a turn to be first.
        first = self.draw(tuple(asked), owner=BOT_CHANCE) if asked else None
        return self._decide_together(asked, first)

    def _decide_together(self, asked: dict[int, Sequence[Any]], first: Any) -> dict[int, Any]:
        picks = {
            seat: self._decide(seat, asked[seat], len(asked) * (seat == first), turn)
            for turn, seat in enumerate(sorted(asked, key=lambda seat: seat != first))
        }
        picks = {seat: picks[seat] for seat in asked}
        self._note(dict(picks), 0, public=True)
        return picks

    def _decide(self, seat: int, options: Sequence[Any], count: int, turn: int | None) -> Any:
        if self.at < len(self.frames):
            return self._again(options, seat)
        seen = self.seen() if self.at > 1 else ()
        places, answers = self._branches(options)
        decision = Decision(self.state, seen, seat, options, places, turn or 0)
        chances = self.poll.ask(self.bots[seat], decision) if self.poll and self.bots else None
        frame = self._push(seat, options, answers, DECISION)
        self.open.append((decision, count, chances))
        frame.outer, frame.edges, frame.public, self.region = self.region, [], turn is None, {}
        return options[0]

    def _branches(self, options: Sequence[Any]) -> tuple[Sequence[int], Any]:
        return range(len(options)), numbered(len(options))

    def _write(self, owner: int, edges: Any, chances: Any) -> int:
        if owner >= 0:
            decision, count, weights = self.open.pop()
            self.decisions.append(decision)
            self.counts.append(count)
            chances = weights or chances
        return super()._write(owner, edges, chances)


class ChoiceRecorder(DecisionRecorder):
    """The same with no bots. Equal options are one, and seats that choose together take turns."""

    __slots__ = ()

    def __init__(self, game: Any, max_paths: int = MAX_PATHS) -> None:
        super().__init__(game, None)
        self.max_paths = max_paths

    def twin(self) -> "ChoiceRecorder":
        return ChoiceRecorder(self.game, self.max_paths)

    def together(self, options: Mapping[int, Sequence[Any]]) -> dict[int, Any]:
        return self._decide_together(self.blind_options(options), None)

    def _branches(self, options: Sequence[Any]) -> tuple[Sequence[int], Any]:
        try:
            distinct = len(set(options)) == len(options)
        except TypeError:
            distinct = False
        if distinct:
            return range(len(options)), numbered(len(options))
        places = [
            place for place, option in enumerate(options) if place_of(options, option) == place
        ]
        return places, [(place, 1.0) for place in places]


class Poll(StepExpander):
    """Replays a bot's own rolls and draws, to find its chance of each option."""

    __slots__ = ("decision", "history")

    def __init__(self, game: Game) -> None:
        super().__init__(game, game.players, game.step)

    def seen(self) -> tuple[Any, ...]:
        return self.decision.seen

    def recall(self) -> list[Any]:
        return super().recall() if self.history is None else self.history()

    def ask(
        self, bot: Bot, decision: Decision, history: Callable[[], list[Any]] | None = None
    ) -> list[float]:
        """The chance of each of the decision's `places`. `history` gives the seat's recall."""
        self.decision, self.history = decision, history
        options, places = decision.options, decision.places
        if bot is random and len(places) == len(options):
            return [1 / len(options)] * len(options)
        self.step = lambda *_: self.ask_bot(bot, options, ExactBotPlay(self, decision.seat))
        self.expand(decision.state)
        chances = [0.0] * len(options)
        for edge, chance in zip(self.edges, self.chances, strict=True):
            if number := state_number(edge):
                chances[self.states[number]] += chance
        for written in (self.owners, self.sizes, self.edges, self.chances):
            written.clear()
        return [chances[place] for place in places]
