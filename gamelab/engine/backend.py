"""What a bundled game's compiled code gives the engine, through `Game._kernel`.

A backend returns values and arrays, from which the engine builds the results. Where it returns
None, the general engine does the work. `jobs` limits its threads; None means every core.
"""

from collections.abc import Sequence
from typing import Any, Protocol

from gamelab.engine.game import Bot
from gamelab.engine.results.sample import PlayedGames


class Values(Protocol):
    """Each seat's chance to win under best play, in a game that always has one winner."""

    #: How many states the general engine would meet.
    states: int

    def __call__(self, state: Any) -> tuple[float, ...]: ...


class Backend(Protocol):
    def is_quick(self) -> bool:
        """Whether `solve` would give values within seconds."""

    def solve(self, jobs: int | None) -> Values | None: ...

    def simulate(
        self, bots: Sequence[Bot], seed: int, max_steps: int, games: int, jobs: int | None
    ) -> PlayedGames | None: ...

    def answers(self, bots: Sequence[Bot], seed: int, max_steps: int, number: int) -> list[Any]:
        """Every roll and choice of one simulated game, for the plain rules to replay."""
