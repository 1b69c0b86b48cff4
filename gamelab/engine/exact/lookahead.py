"""The worth of each option at a decision, given the worth of the states that can follow.

It is one step of expectimax (Michie, "Game-playing and game-learning automata", 1966): the mean
at a roll, and at a decision the mean of the options that are best for the seat that decides.
"""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any

from gamelab.engine.endings import End
from gamelab.engine.errors import Mismatch
from gamelab.engine.exact.expansion import MAX_PATHS, TAG_BITS, StepExpander
from gamelab.engine.game import Game

#: Options whose worth differs by less than this, relatively, are equally good.
EQUAL = 1e-11
Worth = Sequence[float]
_ENDLESS = End()


class Lookahead(StepExpander):
    """One step, expanded from part-way through, and valued from its ends backwards."""

    __slots__ = ("first", "options", "top", "worths")

    def __init__(
        self,
        game: Game,
        state: Any,
        seen: Sequence[Any],
        worth_of: Callable[[Any], Worth],
        seat: int | None = None,
        max_paths: int = MAX_PATHS,
    ) -> None:
        """`worth_of` takes a state or an End, and gives a number for each seat."""
        super().__init__(game, game.players, game.step, None, max_paths)
        self.blind_seat, self.options = seat, ()
        self.top = self.expand(state, seen)
        self.first = [0, *accumulate(self.sizes)]
        leaves = [worth_of(_ENDLESS), *map(worth_of, self.states[1:])]
        # The nodes' worths come first; a state's negative target counts from the end.
        self.worths: list[Worth] = [*([()] * len(self.owners)), *reversed(leaves)]
        for node, owner in enumerate(self.owners):
            after, chances = self.after(node), self.chances[self._edges_of(node)]
            if owner >= 0:
                after = [after[place] for place in best_places([x[owner] for x in after])]
                chances = [1 / len(after)] * len(after)
            self.worths[node] = [
                sum([p * x for p, x in zip(chances, by_seat, strict=True)])
                for by_seat in zip(*after, strict=True)
            ]

    def meet(self, state: Any) -> int:
        try:
            return super().meet(state)
        except TypeError:
            if state is None or state is End:
                raise
        # A simulated game's states need not be hashable; they just go unmerged.
        self.states.append(state)
        return -len(self.states) << TAG_BITS

    def choose(self, seat: int, options: Any) -> Any:
        answer = super().choose(seat, options)
        if not self.options and self.frames[self.at - 1].owner >= 0:
            self.options = self.frames[self.at - 1].question
        return answer

    def after(self, node: int) -> list[Worth]:
        return [self.worths[edge >> TAG_BITS] for edge in self.edges[self._edges_of(node)]]

    def decision(self) -> list[tuple[Any, float]]:
        """Each option of the decision that comes next, with its worth to the seat that decides."""
        seat = self.owners[self.top]
        if seat < 0:
            self.refuse(
                "no decision comes next. Pass the step's earlier answers, such as a roll, "
                "as seen=.",
                Mismatch,
            )
        return list(zip(self.options, (x[seat] for x in self.after(self.top)), strict=True))

    def _edges_of(self, node: int) -> slice:
        return slice(self.first[node], self.first[node + 1])


def best_places(worths: Sequence[float]) -> list[int]:
    top = max(worths)
    floor = top - EQUAL * max(1.0, abs(top))
    return [place for place, worth in enumerate(worths) if worth >= floor]


def pick_best(options: Sequence[Any], worths: Sequence[float], play: Any) -> Any:
    """One of the best options, at random: always taking the first could stall for ever."""
    places = best_places(worths)
    return options[places[0] if len(places) == 1 else play.draw(places)]
