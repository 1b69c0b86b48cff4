"""A small scenario: infantry on three sectors."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from gamelab.engine import knob

from ..bots.sectors import STRATEGIES
from ..data import SECTORS, SIDES, Charts, read_charts
from ..fields import LINE, Sectors
from ..rules.combat import FRESH_TURNS
from ..rules.command import SYSTEMS, Rules
from ..state import Division, Roster


@dataclass(frozen=True)
class Austerlitz(Rules):
    """`GrandeArmee` on three sectors, with infantry only. Seat 0 is French, and seat 1 Allied.

    A step is one turn's orders, or one activation. `system="older"` activates every chit and
    changes the pool freely; "rolls only" and "table only" each keep one of Fox's two cures.
    Every second commander is rated one above his side's rating.

    Args:
        french_divisions, allied_divisions, steps: The size of each army, and of each division.
        french_rating, allied_rating: A commander activates fully on a d10 at or under his rating.
        french_table, allied_table: The column that each side rolls on to change its pool.
        turns, chits: The length of the battle, and each side's chits in the pool at the start.
        fresh_turns, fatigue_cost: The fatigue that is free, and the percentage of strength lost for
            each point more.
        recovery: The fatigue shed in a turn at rest.
        morale, shock, fire: In tenths, the chance to pass a check, a defender's penalty to it in
            the open, and the chance to lose a step to a garrison's fire.
        buildings: The sector that must be taken by assault.
        failures_cancel: Whether nothing happens if both sides fail in a melee, or both break.
        garrison_checks: Whether the defender of buildings checks morale too.
        tables: A file for `read_tables`.

    >>> import gamelab as gl
    >>> game = Austerlitz(system="older")
    >>> "frozen" in gl.simulate(game, game.strategies()["steady"], games=5).tallies
    False
    """

    system: str = knob("Fox", choices=list(SYSTEMS))
    fresh_turns: int = knob(FRESH_TURNS, 3, 12)
    french_divisions: int = knob(8, 6, 10, assumed=True)
    allied_divisions: int = knob(9, 6, 14, assumed=True)
    french_rating: int = knob(6, 4, 6, assumed=True)
    allied_rating: int = knob(4, 4, 6, assumed=True)
    french_table: str = knob("French", choices=SIDES, assumed=True)
    allied_table: str = knob("Allied", choices=SIDES, assumed=True)
    turns: int = knob(18, 6, 30, assumed=True)
    chits: int = knob(4, 0, 6, assumed=True)
    steps: int = knob(4, 2, 6, assumed=True)
    fatigue_cost: int = knob(10, 0, 20, assumed=True)
    recovery: int = knob(2, 1, 4, assumed=True)
    morale: int = knob(7, 5, 9, assumed=True)
    shock: int = knob(2, 0, 4, assumed=True)
    fire: int = knob(3, 1, 5, assumed=True)
    buildings: str = knob("right", choices=[*SECTORS, "nowhere"], assumed=True)
    failures_cancel: bool = knob(False, choices=[False, True], assumed=True)
    garrison_checks: bool = knob(False, choices=[False, True], assumed=True)
    tables: str | None = None
    objectives = dict.fromkeys(LINE, 1)

    def __post_init__(self) -> None:
        self.check_knobs()
        _ = self.charts  # so that a broken file is refused at once

    @cached_property
    def charts(self) -> Charts:
        return read_charts(self.tables)

    @cached_property
    def village(self) -> int | None:
        """The place with buildings."""
        return dict(zip(SECTORS, LINE, strict=True)).get(self.buildings)

    @cached_property
    def field(self) -> Sectors:
        return Sectors(self.village)

    @cached_property
    def roster(self) -> Roster:
        sizes = self.french_divisions, self.allied_divisions
        return Roster([self._division(seat, n) for seat in (0, 1) for n in range(sizes[seat])])

    def _division(self, seat: int, rank: int) -> Division:
        sectors, kinds = self.charts.deployment, self.charts.personalities
        at, personality = sectors[rank % len(sectors)], kinds[rank % len(kinds)]
        rating = (self.french_rating, self.allied_rating)[seat] + rank % 2
        name = f"{SIDES[seat]} {rank + 1}"
        return Division(name, seat, at, self.steps, rating, personality, rank < self.chits)

    def strategies(self) -> dict[str, Any]:
        return dict(STRATEGIES)
