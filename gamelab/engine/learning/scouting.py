"""A first look at a game, from a little random play: its shape, its rewards and its cost."""

from collections.abc import Sequence
from random import Random
from typing import Any

from gamelab.engine.endings import End
from gamelab.engine.errors import CannotLearn, NoDecisions
from gamelab.engine.game import Bot, Game, has_secrets
from gamelab.engine.learning.encoder import END, Encoder, describe
from gamelab.engine.learning.reward import Reward
from gamelab.engine.learning.schema import label_of
from gamelab.engine.lookalikes import is_same
from gamelab.engine.play import random
from gamelab.engine.recall import glimpse
from gamelab.engine.sampling.preflight import preflight
from gamelab.engine.sampling.rollout import SamplingPlay
from gamelab.engine.sampling.simulation import MAX_STEPS

_FEWEST_GAMES, _MOST_GAMES, _ENOUGH_STEPS, _SAMPLE = 8, 300, 15_000, 1500
#: The least that a whole game costs, however short.
_A_GAME = 70
#: Games in which to look for a rare decision or ending, before saying that there is none.
_LAST_GAME, _LAST_STEP = 3000, 300_000


class Scouting:
    """Every other game is played by the `guide`, if there is one, which may get further."""

    def __init__(self, game: Game, seed: int, guide: Bot | None = None) -> None:
        self.endings: list[End | None] = []
        met: list[tuple[Any, Sequence[Any], int, tuple[Any, ...]]] = []
        #: This step's choices; and every choice so far, between the views before and after it.
        made: list[Any] = []
        moves: list[Any] = []

        def scout(view: Any, options: Sequence[Any], play: Any) -> Any:
            choice = (guide if guide and len(self.endings) % 2 else random)(view, options, play)
            if not all(is_same(options[0], option) for option in options[1:]):
                met.append((view, options, play.seat, play.seen))
                made.append((view, choice, play.seat))
            return choice

        preflight(game, [guide or random] * game.players, seed, MAX_STEPS)
        table = _Watched(game, [scout] * game.players)
        steps = asked = 0
        while self._wants_more(steps, bool(met)):
            state, end, length = table.begin(seed, len(self.endings)), None, 0
            while end is None and length < MAX_STEPS:
                made.clear()
                end, state, length = table.run(state, 1)[0], table.state, length + 1
                for view, choice, seat in () if end else made:
                    after = state if table.view is None else glimpse(table.view, state, seat)
                    moves.append((view, choice, after))
            self.endings.append(end)
            steps, asked = steps + length, asked + table.rolls + table.decisions
        name, games = type(game).__name__, len(self.endings)
        if not any(self.endings):
            raise CannotLearn(
                f"{name} did not end within {MAX_STEPS:,} steps in any of {games} random games, so "
                "there is nothing to learn from. Give it a last round, or pass start= a bot that "
                "can finish it."
            )
        if not met:
            raise NoDecisions(
                f"No seat had a choice in {games:,} random games of {name}, so there is nothing "
                "to learn. Ask for decisions with play.choose, or use evaluate or simulate."
            )
        #: Whether a seat may not know all that has been decided, so that bluffing can pay.
        self.blind = game.players > 1 and (has_secrets(game) or bool(table.blind))
        self.reward = Reward.of(game, self.endings)
        sample = Random(0).sample(met, min(len(met), _SAMPLE))
        schema = describe([each[:2] for each in sample], moves, game.players)
        firsts = {label_of(options[0]) for _, options, *_ in sample} - table.blind
        schema["open"] = sorted(firsts) if table.blind and not has_secrets(game) else []
        self.encoder = Encoder(schema)
        self.sample = [self.encoder(*decision)[0] for decision in sample]
        features = sum(map(len, self.sample)) / len(END) / len(sample)
        #: The decisions with a choice in a game, and about how many microseconds each one takes.
        self.decisions = len(met) / games
        self.cost = max(0.4 * features + (4 * asked + steps) / len(met), _A_GAME / self.decisions)

    def suits(self, encoder: Encoder) -> bool:
        """Whether an earlier bot's encoder was made for views of this outline."""
        ours, theirs = (
            (x["players"], {shape: list(y.get("parts", ())) for shape, y in x["view"].items()})
            for x in (self.encoder.schema, encoder.schema)
        )
        return ours == theirs

    def _wants_more(self, steps: int, decided: bool) -> bool:
        games = len(self.endings)
        if not (decided and any(self.endings)):
            return games < _LAST_GAME and steps < _LAST_STEP
        return games < _FEWEST_GAMES or (games < _MOST_GAMES and steps < _ENOUGH_STEPS)


class _Watched(SamplingPlay):
    """Notes the first option of each `blind` choice."""

    def __init__(self, game: Game, bots: Sequence[Bot]) -> None:
        super().__init__(game, bots)
        self.blind: set[str] = set()

    def together(self, options: Any) -> dict[int, Any]:
        if len(asked := self.blind_options(options)) > 1:
            self.blind.update(label_of(offered[0]) for offered in asked.values())
        return super().together(asked)
