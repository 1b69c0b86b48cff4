"""Playing a step whose first answers are given: for replays, rollouts and play by hand."""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from gamelab.engine.endings import End
from gamelab.engine.errors import Mismatch
from gamelab.engine.game import Bot, Game
from gamelab.engine.sampling.rollout import SamplingPlay
from gamelab.engine.sampling.transcript import Event, Step, Transcript


class ScriptedPlay:
    """Answers from its `script` while that lasts, and then as `live` does. It logs the `events`."""

    def __init__(self, live: SamplingPlay, script: Iterable[Any] = ()) -> None:
        self.live, self.script, self.record = live, deque(script), live.record
        self.events: list[Event] = []

    def step(self, state: Any) -> End | None:
        """Play one step. If the game goes on, the next state is `live.state`."""
        self.events = []
        return self.live.run(state, 1, self)[0]

    def roll(self, dice: Any) -> Any:
        return self._ask("roll", None, dice)

    def draw(self, items: Any) -> Any:
        return self._ask("draw", None, self.live.listed(items, "draw"))

    def choose(self, seat: int, options: Any) -> Any:
        return self._ask("choose", seat, self.live.listed(options, "choose"))

    def together(self, options: Mapping[int, Sequence[Any]]) -> dict[int, Any]:
        return dict(self._ask("together", None, self.live.blind_options(options)))

    def tally(self, name: str, amount: float = 1) -> None:
        self.live.tally(name, amount)
        if amount:
            self.events.append(Event("tally", None, name, amount))

    def _ask(self, kind: str, seat: int | None, question: Any) -> Any:
        if self.script:
            self.live.seen.append(answer := self._repeat(kind, seat, question))
        elif kind == "choose":
            answer = self.live.choose(seat, question)  # type: ignore[arg-type]
        else:
            answer = getattr(self.live, kind)(question)
        self.events.append(Event(kind, seat, question, answer))
        return answer

    def _repeat(self, kind: str, seat: int | None, question: Any) -> Any:
        return self.script.popleft()


def transcribe(
    game: Game,
    bots: Sequence[Bot],
    seed: int,
    max_steps: int,
    number: int,
    script: Iterable[Any] = (),
) -> Transcript:
    """The game with this number in a simulation, move by move."""
    play = ScriptedPlay(SamplingPlay(game, bots), script)
    state, end = play.live.begin(seed, number), None
    steps: list[Step] = []
    while end is None and len(steps) < max_steps:
        end = play.step(state)
        steps.append(Step(state, play.events, dict(play.live.levels)))
        state = play.live.state
    return Transcript(game, steps, end)


class _Forced(NamedTuple):
    seat: int
    option: Any


class Rollout(ScriptedPlay):
    """Plays a game out from one option of a decision, in a state that may only be imagined."""

    def finish(
        self, state: Any, seen: Sequence[Any], seat: int, option: Any, max_steps: int
    ) -> End | None:
        """Raises `Mismatch` if the answers `seen` do not lead from this state to the option."""
        self.script = deque([*seen, _Forced(seat, option)])
        self.live.reset()
        end = self.step(state)
        if self.script:
            raise Mismatch("The step never reaches the decision.")
        return end or self.live.run(self.live.state, max_steps)[0]

    def _repeat(self, kind: str, seat: int | None, question: Any) -> Any:
        answer = self.script.popleft()
        if type(answer) is _Forced and kind == "together":
            picks = {each: self.live.consult(each, items) for each, items in question.items()}
            answer = picks | {answer.seat: answer.option}
        elif type(answer) is _Forced and seat == answer.seat:
            answer = answer.option
        if kind == "together":
            fits = isinstance(answer, dict) and answer.keys() == question.keys()
            fits = fits and all(answer[each] in question[each] for each in question)
        else:
            possible = self.live.faces(question).values if kind == "roll" else question
            fits = type(answer) is not _Forced and answer in possible
        if not fits:
            raise Mismatch("The step could not have gone that way.")
        return answer
