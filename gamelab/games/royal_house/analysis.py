"""Surveys of how order emerges and where the fighting is, and the stored study of them."""

from dataclasses import dataclass, fields
from functools import cached_property
from math import dist
from random import Random
from typing import Any

import numpy as np

from gamelab import engine
from gamelab.chance import checks
from gamelab.engine import Bot, Play, estimate, simulate, variants
from gamelab.gamedata import StoredStudy, bundled, pd, survey_table

from .bots import Tactician
from .game import RoyalHouse
from .state import NOBODY, State
from .sun_king import SunKing

OPENING = 3
_CHALLENGES = ("never banks among greedy", "collector among greedy")
#: The variants for the two readings of a House's build, which are studied most closely.
_READINGS = ("standard", "Houses can be blocked")
#: The measures that the study keeps only for those.
_DETAIL = ("played", "scattered", "fights in", "ranked", "kept in", "majority")


@dataclass(frozen=True)
class Watched(RoyalHouse):
    """The game with more tallies and records. It draws nothing more, so a seed plays the same."""

    @cached_property
    def remoteness(self) -> dict[str, int]:
        """Each land area's rank, from the nearest to all other land to the farthest.

        Ties go by distance from the middle of the drawing, so even a torus has a centre to test.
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
        return [[self.tables.place[x] for x in self.map.neighbours(a)] for a in self.map.areas]

    def blocs(self, units: Any) -> tuple[int, list[int]]:
        """The players' number of blocs on land, and the size of each one's largest."""
        left, largest, count = list(units), [0] * self.players, 0
        for start in range(len(self._borders)):
            if not 0 <= (seat := left[start]) < self.players:
                continue
            bloc, left[start] = [start], NOBODY
            for area in bloc:
                for other in self._borders[area]:
                    if left[other] == seat:
                        left[other] = NOBODY
                        bloc.append(other)
            count, largest[seat] = count + 1, max(largest[seat], len(bloc))
        return count, largest

    def scattered(self, units: tuple[int, ...]) -> list[int]:
        """Shuffled within titled areas and within the rest, so that seeking titles is not order."""
        dice, shuffled, titled = Random(hash(units)), list(units), self.tables.titled
        land = [x for x in range(len(self._borders)) if units[x] < self.players]
        for kind in (True, False):
            areas = [x for x in land if titled[x] == kind]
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
            play.record(f"{kind} blocs in round {state.round}", count / self.players)
            play.record(f"{kind} largest in round {state.round}", sum(largest) / self.players)
            if state.round == self.rounds:
                play.record("biggest bloc" + " by chance" * (kind == "scattered"), max(largest))
        if state.round % 5 == 0:
            scores = sorted(self.tables.scores(state.units, self.players), reverse=True)
            for rank, titles in enumerate(scores, 1):
                play.record(f"ranked {rank} in round {state.round}", titles)
        if state.round in (self.rounds - self.rounds // 4, self.rounds):
            when = "final" if state.round == self.rounds else "earlier"
            for title in self.titled:
                play.record(f"{when} holder of {title}", state.units[self.tables.place[title]])
        if state.round == self.rounds:
            play.record("units", sum(0 <= unit < self.players for unit in state.units))
        if state.round == OPENING:
            ranks: dict[int, list[int]] = {}
            for area, seat in zip(self.map.areas, state.units, strict=False):
                if 0 <= seat < self.players:
                    ranks.setdefault(seat, []).append(self.remoteness[area])
            # Shuffled, so that a tie favours no seat.
            seats = Random(hash(state.units)).sample(list(ranks), len(ranks)) or [0]
            seats.sort(key=lambda seat: float(np.mean(ranks.get(seat, 0))))
            play.record("central seat", seats[0])
            play.record("fringe seat", seats[-1])


@dataclass(frozen=True)
class WatchedSunKing(SunKing, Watched):
    """The later version, watched in the same way."""


def survey(
    game: RoyalHouse,
    bots: Bot | None = None,
    *,
    challenger: Bot | None = None,
    games: int = 100,
    seed: int = 0,
) -> "pd.DataFrame":
    """Sampled measures of the designer's claims, by `measure`: `value`, 95% `low`, `high`, `games`.

    Beside the shares, the tallies, each area's fights and each round's blocs, the measures are:

    - "order": by how many areas a player's largest bloc exceeds that of the same units scattered,
      over the last five rounds; "order gained" takes off the same figure for rounds 1 to 3.
    - "biggest bloc", "biggest bloc by chance": the largest of any player at the end, as played and
      as scattered; "units" is how many the players then have in all.
    - "titles kept": how many titles have the same player in them at the end as three quarters of
      the way through; "titles held" is how many have any player in them at the end.
    - "majority": the share of games in which the winner has more titles than all the others.
    - "kept in Italy": the share of a region's titles that are kept, if areas have a `region`.
    - "ranked 1 in round 5": the titles of whoever then has most; so for each rank and fifth round.
    - "centre fights", "fringe fights": fights a game in each of the most central third of the
      titled areas, and of the most remote third; "centre excess" is their difference.
    - "fringe lead": the final titles of the player most remote after round 3, less those of the
      most central.
    - "last seat lead": the last seat's final titles, less the mean of the others'.

    Args:
        bots: The bot in every seat; by default, one that plays at random.
        challenger: Takes each seat in turn, in `games // players` games each, and adds the measures
            "challenger share" and "challenger lead".

    >>> found = survey(RoyalHouse(rounds=10), games=3)
    >>> round(float(found.filter(like="share_", axis=0)["value"].sum()), 6)
    1.0
    """
    if not isinstance(game, RoyalHouse):
        raise TypeError(f"game must be a RoyalHouse(...), not {game!r:.60}.")
    seats = range(game.players)
    games = checks.one_whole("games", games, 2 if challenger is None else game.players)
    seed = checks.one_whole("seed", seed)
    kind = WatchedSunKing if isinstance(game, SunKing) else Watched
    watched = kind(**{x.name: getattr(game, x.name) for x in fields(kind) if x.init})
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
    shares = ("share_", "challenger share", "majority")
    found = {
        name: estimate(np.asarray(x, float), share=name.startswith(shares))
        for name, x in _measures(watched, table).items()
    }
    return survey_table(found).assign(games=len(table))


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
    earlier, final = (
        table[[f"{when} holder of {title}" for title in game.titled]].to_numpy()
        for when in ("earlier", "final")
    )
    held = (final >= 0) & (final < game.players)
    kept, regions = held & (earlier == final), [game.map[x].get("region") for x in game.titled]
    found = {
        "order": late,
        "order gained": late - order(range(1, OPENING + 1)),
        "centre fights": centre,
        "fringe fights": fringe,
        "centre excess": centre - fringe,
        "fringe lead": outer - inner,
        "last seat lead": _lead(table, seats[-1], seats),
        "titles held": held.sum(axis=1),
        "titles kept": kept.sum(axis=1),
        "majority": 2 * scores.max(axis=1) > scores.sum(axis=1),
    }
    for region in filter(None, regions):
        found[f"kept in {region}"] = kept[:, [x == region for x in regions]].mean(axis=1)
    names = ["most titles", "Houses banked", "cards captured", "fights"]
    names += ["units", "biggest bloc", "biggest bloc by chance"]
    names += [x for x in table if x.startswith(("share_", "challenger", "played", "scattered"))]
    names += [x for x in table if x.startswith("ranked")]
    names += [f"fights in {area}" for area in game.map]
    return found | {name: table.get(name, np.zeros(len(table))) for name in names}


def study() -> "pd.DataFrame":
    """Stored results of `survey`, by `game` and `bots`.

    Each game is a variant in studied.toml, or for `SunKing` in studied_later.toml.
    `python -m gamelab.games.royal_house` makes them again, in about twelve minutes.

    >>> study().query("game == 'standard' and bots == 'greedy'")["games"].unique().tolist()
    [1000]
    """
    return STUDY.read()


def _line_ups(name: str) -> dict[str, int]:
    """How many games of this variant each line-up of bots plays."""
    game, duel = STUDY.games()[name], "tactician among greedy"
    if name in _READINGS:
        games = {"tactician": 600, "greedy": 300, "random": 300, "loner": 200}
        for old in ("greedy", "collector"):
            games |= {f"tactician among {old}": 300, f"{old} among tactician": 300}
        games |= {"spender among tactician": 300}
        if name == "standard":
            games |= {"greedy": 1000, "collector": 300, "greedy among random": 100}
            games |= dict.fromkeys(_CHALLENGES, 600)
        return games
    if name == "later version":
        return {"tactician": 200, "random": 150, duel: 150, "greedy among tactician": 150}
    if isinstance(game, SunKing):
        return {"tactician": 80}
    if game.geography != "Europe":
        return {"tactician": 100, "greedy": 150, duel: 50}
    return {"tactician": 120, "greedy": 200, duel: 50} | dict.fromkeys(_CHALLENGES, 150)


def study_rows(name: str, line_up: str) -> "pd.DataFrame":
    """The survey of one variant with one line-up of bots, played afresh."""
    game = (studied := STUDY.games())[name]
    known = game.strategies() | {
        "random": engine.bots.random,
        "loner": Tactician("loner", clusters=False),
        "spender": Tactician("spender", banks=False),
    }
    challenger, _, field = line_up.rpartition(" among ")
    # Variants get dice of their own, so that their agreement is not one run of luck.
    seed, games = list(studied).index(name), _line_ups(name)[line_up]
    found = survey(game, known[field], challenger=known.get(challenger), games=games, seed=seed)
    if challenger:
        found = found[found.index.str.startswith("challenger")]
    elif name not in _READINGS:
        found = found[~found.index.str.startswith(_DETAIL)]
    return found.reset_index().assign(bots=line_up).round(4)


def _recipe(name: str) -> "pd.DataFrame":
    return pd.concat([study_rows(name, line_up) for line_up in _line_ups(name)])


class _Study(StoredStudy):
    def games(self) -> dict[str, Any]:
        return super().games() | variants(SunKing(), self.path.with_name("studied_later.toml"))


_COLUMNS = ["game", "bots", "measure", "value", "low", "high", "games"]
STUDY = _Study(bundled("data") / "royal_house" / "studied.csv", RoyalHouse, _COLUMNS, _recipe)
