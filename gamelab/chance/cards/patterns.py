"""Sets and runs, kept up to date as a hand takes its cards from the lowest key to the highest."""

from typing import Any

from gamelab.chance import tables
from gamelab.chance.cards.counting import Piles, Step

#: The longest run, the run in hand, the key it ends on, and the length of the run up from 2.
NO_RUN = (0, 0, None, 0)


def add_set(sizes: tuple[int, ...], _: Any, cards: int) -> tuple[int, ...]:
    return tuple(sorted((*sizes, cards), reverse=True))


def run_step(piles: Piles, ace: int | None) -> Step:
    """The step for runs among these keys, of which `ace` also counts as 1."""
    for value in piles:
        if not isinstance(value, tables.NUMBER_TYPES) or value % 1:
            raise TypeError(f"{value!r} is in no run: key= must give each card a whole number.")
    if ace is not None and (ace != max(piles) or min(piles) < 2):
        raise ValueError(
            f"ace is {ace!r}, but must be the highest of keys that are all 2 or more; "
            f"these go from {min(piles)} to {max(piles)}."
        )

    def add_run(state: Any, value: int, _: int) -> Any:
        best, run, last, low = state
        run = run + 1 if last == value - 1 else 1
        if value == ace:
            return max(best, run, low + 1), 0, None, 0
        return max(best, run), run, value, run if ace and run == value - 1 else low

    return add_run
