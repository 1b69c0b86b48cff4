"""Path enumeration: the `Play` that gives a step every possible sequence of answers in turn.

A path is a stack of frames, one for each question. The step is run again from its start for each
path, repeating the stacked answers, and a question past the top of the stack adds a frame.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any, NoReturn

from gamelab.engine.errors import Mismatch, NeedsRecall, NotExact, Simultaneous, TooLarge
from gamelab.engine.game import Bot, Game
from gamelab.engine.lookalikes import has_lookalikes, place_of
from gamelab.engine.play import FACES, BasePlay

# A frame's owner is a seat, or one of these.
CHANCE, BOT_CHANCE, GIVEN, NOTE = -1, -2, -3, -4
#: A path is given up once it is both this long and this unlikely: that is how a loop fades.
DEEP, FAINT = 8, 1e-18
MAX_DEPTH = 5000
#: Rolls and decisions so far are kept in one number, as rolls + DECISION * decisions.
DECISION = 1 << 20


class Faded(BaseException):
    """Stops a path. It is no Exception, so that a rule's own `except` lets it through."""


class Frame:
    """One question on the current path, the `answer` being tried, and the `rest` to try."""

    __slots__ = (
        "answer asked chance depth edges odds outer owner public question reach rest".split()
    )
    edges: list[int]
    outer: dict[int, float]
    #: Whether a recorded decision is seen by those who decide later in the step.
    public: bool

    def __init__(
        self, up: Any, owner: int, question: Any, answers: Iterable[tuple[Any, float]], asked: int
    ) -> None:
        self.owner, self.question = owner, question
        self.rest = iter(answers)
        self.answer, self.chance = next(self.rest)
        self.depth: int = up.depth + 1
        self.asked: int = up.asked + asked
        # The chance of coming here: `odds` over the whole path, `reach` since the last decision.
        self.odds: float = up.odds * up.chance
        self.reach: float = up.reach * up.chance if owner < 0 else 1.0


class _Top:
    asked, depth, odds, reach, chance = 0, 0, 1.0, 1.0, 1.0


def given_frames(seen: Sequence[Any]) -> list[Frame]:
    """A first frame that stands for no question, then one for each answer already given."""
    frames: list[Frame] = []
    for answer in (None, *seen):
        frames.append(Frame(frames[-1] if frames else _Top, GIVEN, None, ((answer, 1.0),), 0))
    return frames


@cache
def numbered(count: int) -> tuple[tuple[int, float], ...]:
    """The answers to a decision: each option's place, with a weight of 1."""
    return tuple((place, 1.0) for place in range(count))


class EnumeratingPlay(BasePlay):
    """With `bots`, their choices are chance like any other. Without, each is a decision."""

    __slots__ = ("at", "blind_seat", "bots", "frames", "missing", "region", "sampled", "tallied")

    def __init__(self, game: Game | None, players: int, bots: Sequence[Bot] | None) -> None:
        super().__init__(game, players)
        self.bots = bots
        self.blind_seat: int | None = None
        self.frames = given_frames(())
        self.at = 1
        self.region: dict[int, float] = {}
        self.missing = 0
        #: The size of the smallest sample that a roll rests on, or 0 if every roll is exact.
        self.sampled = 0
        self.tallied: dict[str, float] = {}

    def roll(self, dice: Any, *, owner: int = CHANCE) -> Any:
        at = self.at
        self.at = at + 1
        frames = self.frames
        if at < len(frames):
            frame = frames[at]
            if frame.question is not dice:
                self._check_roll(frame, dice)
            return frame.answer
        faces = (type(dice) is str and FACES.get(dice)) or self.faces(dice)
        if at > DEEP:
            self._check_depth()
        frame = Frame(frames[-1], owner, dice, faces.answers, 1 if owner == CHANCE else 0)
        frames.append(frame)
        if faces.cut:
            self.region[self.missing] = self.region.get(self.missing, 0.0) + frame.reach * faces.cut
        if faces.games:
            self.sampled = min(faces.games, self.sampled or faces.games)
        return frame.answer

    def draw(self, items: Any, *, owner: int = CHANCE) -> Any:
        if type(items) is not tuple or not items:
            items = self.listed(items, "draw")
        if self.at < len(self.frames):
            return self._again(items, owner)
        try:
            places = {item: place for place, item in enumerate(items)}
            answers = [(places[item], count / len(items)) for item, count in Counter(items).items()]
            mergeable = len(places) == len(items) or not has_lookalikes(items)
        except TypeError:
            mergeable = False
        if not mergeable:
            answers = [(place, 1 / len(items)) for place in range(len(items))]
        return items[self._push(owner, items, answers, owner == CHANCE).answer]

    def choose(self, seat: int, options: Any) -> Any:
        at, frames = self.at, self.frames
        if at < len(frames):
            frame = frames[at]
            if frame.question is options and frame.owner == seat:
                self.at = at + 1
                return options[frame.answer]
        if type(options) is not tuple or not options:
            options = self.listed(options, "choose")
        if type(seat) is not int or not 0 <= seat < self.players:
            self.check_seat(seat)
        if self.bots is not None:
            return self._consult(seat, options, public=True)
        if at < len(frames):
            return self._again(options, seat)
        frame = self._push(seat, options, numbered(len(options)), DECISION)
        frame.outer, frame.edges, self.region = self.region, [], {}
        return options[0]

    def together(self, options: Mapping[int, Sequence[Any]]) -> dict[int, Any]:
        asked = self.blind_options(options)
        if self.at < len(self.frames) and self.frames[self.at].owner == GIVEN:
            picks = self.frames[self.at].answer
            fits = isinstance(picks, dict) and picks.keys() == asked.keys()
            if not fits or any(picks[seat] not in asked[seat] for seat in asked):
                self.refuse(f"the seats cannot pick {picks!r}.", Mismatch)
            self.at += 1
            return dict(picks)
        if self.bots is not None:
            picks = {seat: self._consult(seat, asked[seat], public=False) for seat in asked}
        elif self.blind_seat is not None:
            # Looking ahead, a seat commits first and takes the others' picks to be random.
            order = sorted(asked, key=lambda seat: seat != self.blind_seat)
            picks = {
                s: self.choose(s, asked[s]) if s == self.blind_seat else self.draw(asked[s])
                for s in order
            }
        else:
            self.refuse("the seats choose together, so best play may be a mix.", Simultaneous)
        self._note(picks, 0, public=True)
        return {seat: picks[seat] for seat in asked}

    def tally(self, name: str, amount: float = 1) -> None:
        self.check_amount(name, amount)
        self.tallied[name] = self.tallied.get(name, 0) + float(amount)

    def record(self, name: str, value: float) -> None:
        self.check_amount(name, value)

    def seen(self) -> tuple[Any, ...]:
        """The public answers on this path so far."""
        answers = []
        for frame in self.frames[1 : self.at]:
            if frame.owner == CHANCE:
                drawn = type(frame.question) is tuple
                answers.append(frame.question[frame.answer] if drawn else frame.answer)
            elif frame.owner >= 0 and frame.public:
                answers.append(frame.question[frame.answer])
            elif frame.owner == NOTE and frame.question is True:
                answers.append(frame.answer)
        return tuple(answers)

    def recall(self) -> list[Any]:
        self.refuse("a bot needs to recall the game so far.", NeedsRecall)

    def _push(self, owner: int, question: Any, answers: Any, asked: int) -> Frame:
        if self.at > DEEP:
            self._check_depth()
        self.at += 1
        frame = Frame(self.frames[-1], owner, question, answers, asked)
        self.frames.append(frame)
        return frame

    def _note(self, answer: Any, asked: int, public: bool) -> Frame:
        """A frame with one answer: it marks a place on the path."""
        if self.at == len(self.frames):
            return self._push(NOTE, public, ((answer, 1.0),), asked)
        self.at += 1
        if self.frames[self.at - 1].owner != NOTE:
            self.refuse_impure()
        return self.frames[self.at - 1]

    def _consult(self, seat: int, options: Sequence[Any], public: bool) -> Any:
        """A bot's pick. It is asked again on replay only if one of its own draws has moved on."""
        assert self.bots is not None
        memo = self._note([options, 0, None, 0], 0, public=False).answer
        before, end, closing, place = memo
        if before is not options and not _alike(before, options):
            self.refuse_impure()
        if end < len(self.frames) and self.frames[end] is closing:
            self.at = end + 1
            return options[place]
        place = self.ask_bot(self.bots[seat], options, ExactBotPlay(self, seat))
        memo[1:] = self.at, self._note(options[place], DECISION, public), place
        return options[place]

    def _again(self, items: Sequence[Any], owner: int) -> Any:
        frame = self.frames[self.at]
        self.at += 1
        if frame.owner == GIVEN:
            if frame.answer not in items:
                self.refuse(f"{frame.answer!r} is not one of the options.", Mismatch)
            return items[place_of(items, frame.answer)]
        if frame.owner != owner or not _alike(frame.question, items):
            self.refuse_impure()
        return items[frame.answer]

    def _check_roll(self, frame: Frame, dice: Any) -> None:
        if frame.owner == GIVEN:
            if frame.answer not in self.faces(dice).values:
                self.refuse(f"the dice cannot roll {frame.answer!r}.", Mismatch)
            frame.question = dice
        elif type(frame.question) is not type(dice) or frame.question != dice:
            self.refuse_impure()

    def _check_depth(self) -> None:
        if self.frames[-1].odds * self.frames[-1].chance < FAINT:
            raise Faded
        if self.at > MAX_DEPTH:
            self.refuse(
                f"one path asks more than {MAX_DEPTH:,} questions, so a loop may never end. "
                "Write a long loop as a Game, with a step for each time round.",
                TooLarge,
            )


def _alike(before: Any, now: Sequence[Any]) -> bool:
    """Whether two lists of options match, as far as can be told: some objects have no `==`."""
    if before == now:
        return True
    if type(before) is not tuple or len(before) != len(now):
        return False
    return all(
        x == y or (type(x) is type(y) and type(x).__hash__ in (None, object.__hash__))
        for x, y in zip(before, now, strict=True)
    )


class ExactBotPlay:
    """What a bot is handed by `evaluate` and `odds`."""

    __slots__ = ("_play", "game", "seat")

    def __init__(self, play: EnumeratingPlay, seat: int) -> None:
        self._play, self.seat, self.game = play, seat, play.game

    @property
    def seen(self) -> tuple[Any, ...]:
        return self._play.seen()

    @property
    def recall(self) -> list[Any]:
        return self._play.recall()

    @property
    def memory(self) -> NoReturn:
        self._play.refuse(
            "a bot used play.memory, which exists only in simulate. For exact results, keep "
            "what it must remember in the state.",
            NotExact,
        )

    def roll(self, dice: Any) -> Any:
        return self._play.roll(dice, owner=BOT_CHANCE)

    def draw(self, items: Any) -> Any:
        return self._play.draw(items, owner=BOT_CHANCE)
