"""`LearnedBot`: a policy, with what is known of its strength and of the game that it learned."""

import math
import zlib
from collections.abc import Callable, Sequence
from textwrap import fill
from typing import TYPE_CHECKING, Any, NamedTuple

from gamelab._lazy import pd
from gamelab._warnings import warn
from gamelab.chance.checks import brief
from gamelab.chance.display import percent
from gamelab.engine.game import Game
from gamelab.engine.learning.schema import label_of
from gamelab.engine.parameters import knobs_of
from gamelab.engine.play import random
from gamelab.engine.results import intervals
from gamelab.engine.sampling.rollout import SamplingPlay

if TYPE_CHECKING:
    from gamelab.engine.learning.policy import Policy

_TRACED_GAMES, _TRACED_STEPS = 6, 100
#: An option that is taken in less than this part of the decisions that offer it is all but dead.
RARELY = 0.005
_MOST_NAMED = 8


class Origin(NamedTuple):
    """What tells one game from another, with nothing of its code."""

    name: str
    knobs: dict[str, str]
    #: A checksum of a few random games, which most changes to the rules will alter.
    trace: int

    @classmethod
    def of(cls, game: Game) -> "Origin":
        met: list[Any] = []

        def watch(view: Any, options: Sequence[Any], play: Any) -> Any:
            met.append(label_of((view, options)))
            return random(view, options, play)

        table = SamplingPlay(game, [watch] * game.players)
        for number in range(_TRACED_GAMES):
            end, steps = table.run(table.begin(0, number), _TRACED_STEPS)
            met.append(label_of((end and (end.winners, end.scores), steps)))
        knobs = {name: label_of(getattr(game, name))[:60] for name in knobs_of(game)}
        trace = zlib.crc32(str([game.plays_for, met]).encode(errors="replace"))
        return cls(type(game).__name__, knobs, trace)

    def unlike(self, other: "Origin") -> str:
        """How this game differs from the other, or "" if it does not."""
        if self.name != other.name:
            return self.name
        changed = [f"{name}={x}" for name, x in self.knobs.items() if other.knobs.get(name, x) != x]
        return ", ".join(changed) or "other rules" * (self.trace != other.trace)


class LearnedBot:
    """What `learn` returns: an ordinary bot, which knows how good it is.

    `strength` has its results on fresh games against each yardstick, and `habits` how often it
    takes each option. `games` is the number that it trained on. `caution` says why it may be too
    weak to stand for good play, and is empty if no reason is known. It `mixes` its options if the
    game has secrets or blind choices.
    """

    __name__ = "learned"

    def __init__(self, policy: "Policy", origin: Origin, games: int) -> None:
        self._policy, self._origin, self.games, self.mixes = policy, origin, games, policy.mixes
        self.strength, self.habits, self.caution = pd.DataFrame(), pd.DataFrame(), ""
        #: The last game that it played, and the last that it was compared with and how they differ.
        self._playing: Game | None = None
        self._checked: tuple[Game | None, str] = None, ""

    def __call__(self, view: Any, options: Sequence[Any], play: Any) -> Any:
        if play.game is not self._playing:
            self._playing = play.game
            if other := self._learned_for(play.game):
                warn(
                    f"This bot was learned for {other}, and is playing a different game, to which "
                    "it has not adapted. To adapt it, use gl.learn(game, start=bot).",
                    once=True,
                )
        return self._policy(view, options, play)

    @property
    def caution(self) -> str:
        return self._caution

    @caution.setter
    def caution(self, words: str) -> None:
        """The tables carry it too, for their charts."""
        self._caution = self.strength.attrs["caution"] = self.habits.attrs["caution"] = words

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_playing": None, "_checked": (None, "")}

    def _learned_for(self, game: Game | None) -> str:
        if game is not None and game is not self._checked[0]:
            self._checked = game, self._origin.unlike(Origin.of(game))
        return self._checked[1] if game is not None else ""

    def caution_in(self, game: Game | None) -> str:
        """Its `caution`, and whether this is another game than the one that it learned."""
        other = self._learned_for(game)
        return "; ".join(filter(None, [other and f"learned for {other}", self.caution]))

    def __repr__(self) -> str:
        lines = [f"A bot that learned {self._origin.name} from {self.games:,} games."]
        lines += [f"Caution: {self.caution}."] * bool(self.caution)
        rows = self.strength.to_dict("records")
        lines += [f"Against {row['against']}: {strength_in_words(row)}." for row in rows]
        if len(self.habits):
            taken = self.habits[self.habits["rate"] >= RARELY].head(_MOST_NAMED)
            often = (
                f"{_quoted(x)} ({n:.2g})" for x, n in zip(taken.option, taken.taken, strict=True)
            )
            lines.append(
                "Its commonest choices, with the times in a game for a seat that has them: "
                f"{', '.join(often)}."
            )
            if never := list(map(_quoted, self.habits["option"][self.habits["rate"] < RARELY])):
                more = f" and {len(never) - _MOST_NAMED} others" * (len(never) > _MOST_NAMED)
                lines.append(
                    f"It never or hardly ever takes {', '.join(never[:_MOST_NAMED])}{more}."
                )
        return "\n".join(fill(line, 96, subsequent_indent="  ") for line in lines)


def _quoted(option: Any) -> str:
    """A tuple is held as it prints, and has its own brackets."""
    text = brief(option)
    return text[1:-1] if text[1:2] == "(" and isinstance(option, str) else text


def strength_in_words(row: dict[Any, Any]) -> str:
    show: Callable[[float], str] = percent
    got = f"about {percent(row['share'])} of the wins"
    if "score" in row:
        # Enough digits to tell the ends of the interval apart.
        size = abs(row["score"]) / ((row["high"] - row["low"]) or math.inf)
        show = f"{{:.{2 + math.ceil(math.log10(max(size, 10)))}g}}".format
        got = f"a mean score of about {show(row['score'])}"
    span = intervals.in_words(row["low"], row["high"], show, "95% interval ")
    return f"{got} ({span}), where par is {show(row['par'])}"


def policy_of(bot: Any) -> "Policy | None":
    return bot._policy if isinstance(bot, LearnedBot) else None  # noqa: SLF001 (not for users)


def origin_of(bot: LearnedBot) -> Origin:
    return bot._origin  # noqa: SLF001 (not for users)
