"""One simulated game, move by move."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from gamelab.chance.checks import brief
from gamelab.chance.display import capital, does
from gamelab.engine.endings import End
from gamelab.engine.game import Game, given_seat_names


class Event(NamedTuple):
    """A "roll", "draw", "choose", "together" or "tally": what was asked, and the answer."""

    kind: str
    seat: int | None
    question: Any
    answer: Any

    def __str__(self) -> str:
        return self.words()

    def words(self, seats: Sequence[str] = ()) -> str:
        """What happened, with the seats called by these names if there are any."""

        def chose(seat: Any, pick: Any) -> str:
            return f"{seats[seat] if seats else f'seat {seat}'} chose {pick}"

        if self.kind == "roll":
            dice = f"{self.question}: " if isinstance(self.question, str) else ""
            return f"rolled {dice}{self.answer}"
        if self.kind == "together":
            picks = (chose(seat, pick) for seat, pick in self.answer.items())
            return f"at once, {' and '.join(picks)}"
        if self.kind == "tally":
            return f"{self.question} {self.answer:+g}"
        return f"drew {self.answer}" if self.kind == "draw" else chose(self.seat, self.answer)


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
        lines, seats = [], given_seat_names(self.game)
        for number, (state, events, _) in enumerate(self.steps, 1):
            lines.append(f"{number:>3}. {brief(state) if secret else self.game.describe(state)}")
            if events:
                lines.append(f"     {'; '.join(event.words(seats) for event in events)}")
        return "\n".join([*lines, ending_words(self.end, seats)])


def ending_words(end: End | None, names: Sequence[str]) -> str:
    if end is None:
        return "Stopped unfinished."
    scores = "" if end.scores is None else f" Scores: {', '.join(map(str, end.scores))}."
    roles = "" if end.roles is None else f" Roles: {', '.join(end.roles)}."
    if end.winners is None:
        return f"A tie.{roles}"
    who = " and ".join(names[seat] if names else str(seat) for seat in end.winners)
    who = capital(who) if names else f"Seat{'s' * (end.winner is None)} {who}"
    said = f"{who} tie." if end.winner is None else f"{does(who, 'wins')}."
    return (said if end.winners else "Everyone loses.") + scores + roles
