"""Simulated games, watched for signs of order and for where the fighting is."""

from dataclasses import dataclass, fields
from functools import cached_property
from math import dist
from random import Random
from typing import TYPE_CHECKING, Any

import numpy as np

from gamelab import engine
from gamelab.chance import checks
from gamelab.engine import Bot, Play, estimate, simulate
from gamelab.games.royal_house.game import RoyalHouse
from gamelab.games.royal_house.state import NOBODY, State

if TYPE_CHECKING:
    import pandas as pd

OPENING = 3


@dataclass(frozen=True)
class Watched(RoyalHouse):
    """The same game, with more written down. It asks for no chance of its own."""

    @cached_property
    def remoteness(self) -> dict[str, int]:
        """Each land area's rank, from the nearest to all other land to the farthest.

        Ties go by distance from the middle of the drawing, which gives a torus a sham centre.
        """
        land, by = self.map, ("border", "strait", "coast", "sea")
        spots = {area: land[area].at or (0.0, 0.0) for area in land.areas}
        middle = np.mean(list(spots.values()), axis=0)

        def far(area: str) -> tuple[int, float]:
            steps = land.distances(area, by=by)
            return sum(steps[other] for other in land.areas), dist(spots[area], middle)

        return {area: rank for rank, area in enumerate(sorted(land.areas, key=far))}

    @cached_property
    def _borders(self) -> list[list[int]]:
        return [[self._board.place[x] for x in self.map.neighbours(a)] for a in self.map.areas]

    def blocs(self, units: Any) -> tuple[float, float]:
        """The mean player's number of blocs on land, and the size of their largest."""
        left, largest, count = list(units), [0] * self.players, 0
        for start in range(len(self._borders)):
            if (seat := left[start]) == NOBODY:
                continue
            bloc, left[start] = [start], NOBODY
            for area in bloc:
                for other in self._borders[area]:
                    if left[other] == seat:
                        left[other] = NOBODY
                        bloc.append(other)
            count, largest[seat] = count + 1, max(largest[seat], len(bloc))
        return count / self.players, sum(largest) / self.players

    def scattered(self, units: tuple[int, ...]) -> list[int]:
        """Shuffled among titled areas and among barren ones, or liking titles would be order."""
        dice, shuffled = Random(hash(units)), list(units)
        for kind in (True, False):
            areas = [x for x in range(len(self.map.areas)) if self._board.titled[x] == kind]
            for area, other in zip(areas, dice.sample(areas, len(areas)), strict=True):
                shuffled[area] = units[other]
        return shuffled

    def _fight(self, area: str, play: Play) -> None:
        super()._fight(area, play)
        play.tally(f"fights in {area}")

    def _end_round(self, state: State, play: Play) -> None:
        super()._end_round(state, play)
        for kind, units in (("played", state.units), ("scattered", self.scattered(state.units))):
            count, largest = self.blocs(units)
            play.record(f"{kind} blocs in round {state.round}", count)
            play.record(f"{kind} largest in round {state.round}", largest)
        if state.round == OPENING:
            ranks: dict[int, list[int]] = {}
            for area, seat in zip(self.map.areas, state.units, strict=False):
                if seat != NOBODY:
                    ranks.setdefault(seat, []).append(self.remoteness[area])
            # Shuffled, so that a tie favours no seat.
            seats = Random(hash(state.units)).sample(list(ranks), len(ranks)) or [0]
            seats.sort(key=lambda seat: float(np.mean(ranks.get(seat, 0))))
            play.record("central seat", seats[0])
            play.record("fringe seat", seats[-1])


def survey(
    game: RoyalHouse,
    bots: Bot | None = None,
    *,
    challenger: Bot | None = None,
    games: int = 100,
    seed: int = 0,
) -> "pd.DataFrame":
    """Sampled measures of the designer's claims, by `measure`: `value`, 95% `low`, `high`, `games`.

    `bots` plays every seat, at random by default. Beside each seat's share, the tallies, the
    fights in each area and the blocs in each round, the measures are:

    - "order": by how many areas a player's largest bloc exceeds that of the same units scattered,
      over the last five rounds; "order gained" takes off the same figure for rounds 1 to 3.
    - "centre fights", "fringe fights": fights a game in each of the most central third of the
      titled areas, and of the most remote third; "centre excess" is their difference.
    - "fringe lead": the final titles of the player most remote after round 3, less those of the
      most central.
    - "last seat lead": the last seat's final titles, less the mean of the others'.

    A `challenger` takes each seat in turn, in `games // players` games each, and adds "challenger
    share" and "challenger lead".

    >>> found = survey(RoyalHouse(rounds=10), games=3)
    >>> round(float(found.filter(like="share_", axis=0)["value"].sum()), 6)
    1.0
    """
    import pandas as pd

    if not isinstance(game, RoyalHouse):
        raise TypeError(f"game must be a RoyalHouse(...), not {game!r:.60}.")
    seats = range(game.players)
    games = checks.one_whole("games", games, 2 if challenger is None else game.players)
    seed = checks.one_whole("seed", seed)
    watched = Watched(**{field.name: getattr(game, field.name) for field in fields(RoyalHouse)})
    if challenger is None:
        table = simulate(watched, bots, games=games, seed=seed).table
    else:
        parts = []
        for seat in seats:
            seated = [
                challenger if other == seat else bots or engine.bots.random for other in seats
            ]
            part = simulate(watched, seated, games=games // len(seats), seed=seed * 6 + seat).table
            own = {"challenger share": part[f"share_{seat}"]}
            parts.append(part.assign(**own, **{"challenger lead": _lead(part, seat, seats)}))
        table = pd.concat(parts, ignore_index=True).fillna({x: 0 for p in parts for x in p})
    rows = []
    for name, column in _measures(watched, table).items():
        values = np.asarray(column, dtype=float)
        chance = name.startswith(("share_", "challenger share"))
        rows.append((name, *estimate(values, share=chance), len(values)))
    columns = ["measure", "value", "low", "high", "games"]
    return pd.DataFrame(rows, columns=columns).set_index("measure")


def _lead(table: Any, seat: int, seats: range) -> Any:
    others = [f"score_{other}" for other in seats if other != seat]
    return table[f"score_{seat}"] - table[others].mean(axis=1)


def _measures(game: Watched, table: Any) -> dict[str, Any]:
    def mean(names: list[str]) -> Any:
        """A tally that never came up has no column."""
        return table.reindex(columns=names, fill_value=0).mean(axis=1)

    def order(rounds: range) -> Any:
        played, scattered = (
            mean([f"{kind} largest in round {x}" for x in rounds])
            for kind in ("played", "scattered")
        )
        return played - scattered

    seats, late = range(game.players), order(range(game.rounds - 4, game.rounds + 1))
    fights = [f"fights in {x}" for x in sorted(game.titled, key=game.remoteness.__getitem__)]
    third = max(len(fights) // 3, 1)
    centre, fringe = mean(fights[:third]), mean(fights[-third:])
    scores = table[[f"score_{seat}" for seat in seats]].to_numpy()
    outer, inner = (
        scores[np.arange(len(table)), table[f"{kind} seat"].astype(int)]
        for kind in ("fringe", "central")
    )
    found = {
        "order": late,
        "order gained": late - order(range(1, OPENING + 1)),
        "centre fights": centre,
        "fringe fights": fringe,
        "centre excess": centre - fringe,
        "fringe lead": outer - inner,
        "last seat lead": _lead(table, seats[-1], seats),
    }
    names = ["most titles", "Houses banked", "cards captured", "fights"]
    names += [x for x in table if x.startswith(("share_", "challenger", "played", "scattered"))]
    names += [f"fights in {area}" for area in game.map]
    return found | {name: table.get(name, np.zeros(len(table))) for name in names}
