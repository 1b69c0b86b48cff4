"""Replaying a game so that every option is kept, beside the chance that a bot would take it."""

from collections.abc import Mapping, Sequence
from typing import Any

from gamelab.engine.exact.enumeration import BOT_CHANCE, DECISION, ExactBotPlay, numbered
from gamelab.engine.exact.expansion import StepExpander
from gamelab.engine.exact.graph import state_number
from gamelab.engine.game import Bot, Game
from gamelab.engine.play import random


class DecisionRecorder(StepExpander):
    """Writes each decision as a node. With bots, its edges carry their chances of each option.

    `offers` has the options of each such node, and `counts` how many decisions it stands for.
    """

    __slots__ = ("counts", "offers", "open", "poll")

    def __init__(self, game: Game, bots: Sequence[Bot] | None) -> None:
        super().__init__(game, game.players, game.step, bots)
        self.offers: list[Sequence[Any]] = []
        self.counts: list[int] = []
        self.open: list[tuple[Sequence[Any], int, list[float] | None]] = []
        self.poll = _Poll(game, self)

    def choose(self, seat: int, options: Any) -> Any:
        if type(options) is not tuple or not options:
            options = self.listed(options, "choose")
        if type(seat) is not int or not 0 <= seat < self.players:
            self.check_seat(seat)
        pick = self._decide(seat, options, 1)
        if self.bots is not None:
            self._note(pick, 0, public=True)
        return pick

    def together(self, options: Mapping[int, Sequence[Any]]) -> dict[int, Any]:
        if self.bots is None:
            return super().together(options)
        asked = self.blind_options(options)
        # Only the first node is blind to the other picks, so each seat takes a turn to be first.
        first = self.draw(tuple(asked), owner=BOT_CHANCE) if asked else None
        picks = {
            seat: self._decide(seat, asked[seat], len(asked) * (seat == first))
            for seat in sorted(asked, key=lambda seat: seat != first)
        }
        picks = {seat: picks[seat] for seat in asked}
        self._note(dict(picks), 0, public=True)
        return picks

    def _decide(self, seat: int, options: Sequence[Any], count: int) -> Any:
        if self.at < len(self.frames):
            return self._again(options, seat)
        chances = None if self.bots is None else self.poll.ask(self.bots[seat], seat, options)
        frame = self._push(seat, options, numbered(len(options)), DECISION)
        self.open.append((options, count, chances))
        frame.outer, frame.edges, self.region = self.region, [], {}
        return options[0]

    def _write(self, owner: int, edges: Any, chances: Any) -> int:
        if owner >= 0:
            options, count, weights = self.open.pop()
            self.offers.append(options)
            self.counts.append(count)
            chances = weights or chances
        return super()._write(owner, edges, chances)


class _Poll(StepExpander):
    """Replays a bot's own rolls and draws, to find its chance of each option."""

    __slots__ = ("asker",)

    def __init__(self, game: Game, asker: StepExpander) -> None:
        super().__init__(game, game.players, game.step)
        self.asker = asker

    def seen(self) -> tuple[Any, ...]:
        return self.asker.seen()

    def ask(self, bot: Bot, seat: int, options: Sequence[Any]) -> list[float]:
        if bot is random:
            return [1 / len(options)] * len(options)
        self.step = lambda *_: self.ask_bot(bot, options, ExactBotPlay(self, seat))
        self.expand(self.asker.state)
        chances = [0.0] * len(options)
        for edge, chance in zip(self.edges, self.chances, strict=True):
            if number := state_number(edge):
                chances[self.states[number]] += chance
        for written in (self.owners, self.sizes, self.edges, self.chances):
            written.clear()
        return chances
