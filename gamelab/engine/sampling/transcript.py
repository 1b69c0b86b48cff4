"""One simulated game, move by move."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from gamelab.chance.checks import brief
from gamelab.engine.endings import End
from gamelab.engine.game import Game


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
