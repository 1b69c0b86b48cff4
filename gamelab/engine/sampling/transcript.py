"""One simulated game, move by move."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from gamelab.engine.endings import End
from gamelab.engine.game import Bot, Game
from gamelab.engine.play import brief
from gamelab.engine.sampling.rollout import SamplingPlay


class Event(NamedTuple):
    """A "roll", "draw", "choose", "together" or "tally": what was asked, and the answer."""

    kind: str
    seat: int | None
    question: Any
    answer: Any

    def __str__(self) -> str:
        if self.kind == "roll":
            dice = f"{self.question}: " if isinstance(self.question, str) else ""
            return f"rolled {dice}{self.answer}"
        if self.kind == "together":
            picks = (f"seat {seat} chose {pick}" for seat, pick in self.answer.items())
            return f"at once, {' and '.join(picks)}"
        if self.kind == "tally":
            return f"{self.question} {self.answer:+g}"
        return (
            f"drew {self.answer}"
            if self.kind == "draw"
            else f"seat {self.seat} chose {self.answer}"
        )


class Step(NamedTuple):
    """The state before a step, what happened in it, and the recorded quantities after it."""

    state: Any
    events: list[Event]
    levels: dict[str, float]


@dataclass(frozen=True, repr=False)
class Transcript:
    """The `steps` of one game and its `end`, which is None if it was stopped."""

    game: Game
    steps: list[Step]
    end: End | None

    def __repr__(self) -> str:
        secret = hasattr(self.game, "view")  # then describe() is written for views
        lines = []
        for number, (state, events, _) in enumerate(self.steps, 1):
            lines.append(f"{number:>3}. {brief(state) if secret else self.game.describe(state)}")
            if events:
                lines.append(f"     {'; '.join(map(str, events))}")
        return "\n".join([*lines, ending_words(self.end)])


def ending_words(end: End | None) -> str:
    if end is None:
        return "Stopped unfinished."
    scores = "" if end.scores is None else f" Scores: {', '.join(map(str, end.scores))}."
    if end.winner is not None:
        return f"Seat {end.winner} wins.{scores}"
    if end.winners is None:
        return "A tie."
    seats = " and ".join(map(str, end.winners))
    return (f"Seats {seats} tie." if seats else "Everyone loses.") + scores


class TranscribingPlay(SamplingPlay):
    """Plays exactly as `SamplingPlay` does, and keeps this step's `events`."""

    __slots__ = ("events",)

    def __init__(self, game: Game, bots: Sequence[Bot]) -> None:
        super().__init__(game, bots)
        self.events: list[Event] = []

    def transcribe(self, seed: int, number: int, max_steps: int) -> Transcript:
        assert self.game is not None
        state, end = self.begin(seed, number), None
        steps: list[Step] = []
        while end is None and len(steps) < max_steps:
            self.events = []
            end, _ = self.run(state, 1)
            steps.append(Step(state, self.events, dict(self.levels)))
            state = self.state
        return Transcript(self.game, steps, end)

    def roll(self, dice: Any) -> Any:
        return self._log("roll", None, dice, super().roll(dice))

    def draw(self, items: Any) -> Any:
        items = self.listed(items, "draw")
        return self._log("draw", None, items, super().draw(items))

    def choose(self, seat: int, options: Any) -> Any:
        options = self.listed(options, "choose")
        return self._log("choose", seat, options, super().choose(seat, options))

    def together(self, options: Mapping[int, Sequence[Any]]) -> dict[int, Any]:
        asked = self.blind_options(options)
        return dict(self._log("together", None, asked, super().together(asked)))

    def tally(self, name: str, amount: float = 1) -> None:
        super().tally(name, amount)
        if amount:
            self._log("tally", None, name, amount)

    def _log(self, kind: str, seat: int | None, question: Any, answer: Any) -> Any:
        self.events.append(Event(kind, seat, question, answer))
        return answer
