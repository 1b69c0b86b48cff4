"""The maps that Royal House is played on, and what the rules need to know of one."""

from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import combinations
from math import dist
from random import Random
from typing import NamedTuple

from gamelab.gamedata import bundled, read_toml
from gamelab.maps import Map, read_map

from .state import MARRIAGE, REVOLT, STAY, WAIT

_SIDE = 7
_CELLS = {f"{'ABCDEFG'[x]}{y + 1}": (x, y) for x in range(_SIDE) for y in range(_SIDE)}


class Board(NamedTuple):
    """A map as the rules and the bots look it up. An area's `place` is its index in `names`."""

    map: Map
    names: tuple[str, ...]
    place: dict[str, int]
    titles: tuple[str, ...]
    titled: tuple[bool, ...]
    exits: dict[str, tuple[tuple[str, int], ...]]
    entries: tuple[tuple[int, ...], ...]  # by place, the places from which a unit can move in

    def scores(self, units: tuple[int, ...], players: int) -> list[int]:
        """How many titled areas each seat holds."""
        held = [unit for unit, titled in zip(units, self.titled, strict=True) if titled]
        return [held.count(seat) for seat in range(players)]


@lru_cache(maxsize=64)
def board_for(own: Map | None, geography: str, titles: int, seed: int, landings: str) -> Board:
    if own is not None:
        return _board(own, _marked(own), landings)
    if geography == "Europe":
        europe = read_map(bundled("data") / "royal_house" / "europe.toml")
        return _board(europe, _resized(europe, titles), landings)
    dice = Random(seed)
    chosen = dice.sample(list(_CELLS), titles)
    made = _scattered(dice) if geography == "generated" else _lattice(geography == "torus")
    return _board(made, chosen, landings)


@cache
def later_map() -> Map:
    return read_map(bundled("data") / "royal_house" / "sun_king.toml")


def homes(land: Map) -> dict[str, str]:
    """The home of each power that the system runs, by the power's name."""
    found: dict[str, str] = {}
    for area in land:
        if (power := land[area].get("power")) is None:
            continue
        if not isinstance(power, str) or not power.strip() or power in found or land[area].sea:
            raise ValueError(
                f'{area!r} has power = {power!r}; it must be a name such as "Ottomans", and '
                "each power has one home, on land."
            )
        found[power] = area
    return found


def _marked(land: Map) -> list[str]:
    for area in land:
        mark = land[area].get("title", False)
        if not isinstance(mark, bool) or (mark and land[area].sea):
            raise ValueError(
                f"{area!r} has title = {mark!r}; it must be true or false, and a sea has no title."
            )
    return [area for area in land.areas if land[area].get("title")]


def _resized(europe: Map, titles: int) -> list[str]:
    path = bundled("data") / "royal_house" / "titles.toml"
    lists, usual = read_toml(path).get("assumed", {}), _marked(europe)
    key, needed = "added" if titles > len(usual) else "dropped", abs(titles - len(usual))
    allowed = [area for area in europe.areas if (area in usual) == (key == "dropped")]
    listed = lists.get(key) if isinstance(lists, dict) else None
    changed = listed[:needed] if isinstance(listed, list) else []
    if sum(area in changed for area in allowed) != needed:
        raise ValueError(
            f"{path}: for titles={titles}, {key} under [assumed] must begin with {needed} of "
            f"{', '.join(allowed)}."
        )
    return [area for area in europe.areas if (area in usual) != (area in changed)]


def _lattice(wrapped: bool) -> Map:
    names = {at: name for name, at in _CELLS.items()}
    areas = {}
    for name, (x, y) in _CELLS.items():
        beyond = [(x + 1, y), (x, y + 1)]
        if wrapped:
            beyond = [(a % _SIDE, b % _SIDE) for a, b in beyond]
        areas[name] = {"at": (x, y), "borders": [names[at] for at in beyond if at in names]}
    return Map(areas, name="Torus" if wrapped else "Grid")


def _scattered(dice: Random) -> Map:
    """A Gabriel graph of jittered points: it is always connected, and no borders cross."""
    spots = {
        name: (x + dice.uniform(-0.4, 0.4), y + dice.uniform(-0.4, 0.4))
        for name, (x, y) in _CELLS.items()
    }
    borders: dict[str, list[str]] = {name: [] for name in spots}
    for (one, a), (other, b) in combinations(spots.items(), 2):
        if all(dist(a, c) ** 2 + dist(b, c) ** 2 >= dist(a, b) ** 2 for c in spots.values()):
            borders[one].append(other)
    return Map({x: {"at": spots[x], "borders": borders[x]} for x in spots}, name="Generated")


def _board(land: Map, titles: Iterable[str], landings: str) -> Board:
    names, chosen = tuple(land), set(titles)
    if clashes := sorted({REVOLT, MARRIAGE, STAY, WAIT}.intersection(names)):
        raise ValueError(
            f"board has an area called {clashes[0]!r}, which the rules use. Rename it."
        )
    place = {name: index for index, name in enumerate(names)}
    from_sea = ("sea", "coast" if landings == "any coast" else "port")
    exits = {}
    for name in names:
        by = from_sea if land[name].sea else ("border", "strait", "port")
        exits[name] = tuple((other, place[other]) for other in land.neighbours(name, by=by))
    titled = tuple(name in chosen for name in names)
    entries: list[list[int]] = [[] for _ in names]
    for name in names:
        for _, area in exits[name]:
            entries[area].append(place[name])
    ways_in = tuple(map(tuple, entries))
    return Board(land, names, place, tuple(sorted(chosen)), titled, exits, ways_in)
