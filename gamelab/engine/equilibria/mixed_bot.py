"""The bot that plays a strategy found for a game with secrets or blind choices."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from gamelab.chance.checks import Array, brief
from gamelab.engine.exact.extensive_form import ExtensiveForm
from gamelab.engine.exact.game_tree import GameTree
from gamelab.engine.exact.policy import differing_knobs
from gamelab.engine.game import Game, has_secrets
from gamelab.engine.lookalikes import place_of
from gamelab.engine.play import weighted
from gamelab.engine.recall import frozen


class MixedBot:
    """Looks up its decision by view, and by what it recalls only where the view forgets."""

    def __init__(
        self, name: str, form: ExtensiveForm, strategy: Array, seat: int | None = None
    ) -> None:
        """With a `seat`, it knows only that seat's play."""
        self.__name__, self.game, self.strategy, self.seat = name, form.game, strategy, seat
        self._decisions, self._first = form.decisions, form.first
        tree = form if isinstance(form, GameTree) else None
        self._recalls = tree.recalls if tree else None
        self._recalled = tree.recalled if tree else []
        self._alike: dict[Any, list[int]] = {}

    def solved_for(self, game: Game) -> str:
        return differing_knobs(self.game, game)

    def __call__(self, view: Any, options: Sequence[Any], play: Any) -> Any:
        if len(options) == 1:
            return options[0]
        if self.seat not in (None, play.seat):
            raise ValueError(
                f"This bot is a best response for seat {self.seat}, and sits in seat {play.seat}. "
                f"Seat it in a list of bots, or find another with seat={play.seat}."
            )
        number = self._find(view, options, play)
        decision = self._decisions[number]
        chances = self.strategy[self._first[number] : self._first[number + 1]].tolist()
        # A bot that wraps this one may have struck some options out.
        mix = [
            (place_of(options, decision.options[place]), chance)
            for place, chance in zip(decision.places, chances, strict=True)
            if chance and decision.options[place] in options
        ]
        if len(mix) < 2:
            return options[mix[0][0]] if mix else play.draw(options)
        return options[play.roll(weighted(mix))]

    def _find(self, view: Any, options: Sequence[Any], play: Any) -> int:
        decisions = self._decisions
        found = self._index().get(frozen((play.seat, view, play.seen)), [])
        if len(found) > 1 and self._recalls is not None:
            recall = self._recalls.find(play.seat, play.recall)
            found = [number for number in found if self._recalled[number] == recall]
        same = [number for number in found if decisions[number].options == tuple(options)]
        for number in same or found:
            if same or all(option in decisions[number].options for option in options):
                return number
        raise ValueError(
            f"This bot was solved for {self.game!r:.200}, where the view {brief(view)} does not "
            f"come up in this way with the options {brief(options)}. Solve the game that it plays."
        )

    def _index(self) -> dict[Any, list[int]]:
        if not self._alike:
            game: Any = self.game
            alike, secret = defaultdict(list), has_secrets(game)
            for number, (state, seen, seat, *_) in enumerate(self._decisions):
                view = game.view(state, seat) if secret else state
                alike[frozen((seat, view, seen))].append(number)
            self._alike = dict(alike)
        return self._alike
