"""The map and the forces: read, checked, and turned into the orders that each unit can take."""

from functools import cache, lru_cache
from typing import Any, NamedTuple

from gamelab.chance import checks
from gamelab.gamedata import Folder, blaming, nx, one_of, paths, read_toml, table
from gamelab.maps import Map, read_map

NORMAL, STRATEGIC, HOLD, PACIFY = "normal", "strategic", "hold", "pacify"
RURAL, CITY = "rural", "city"
BASES = {"nlf": "sanctuary", "pavn": "north"}
ALLIED, ARVN = ("airborne", "us"), ("elite", "rangers", "arvn")
GROUND = dict.fromkeys(ALLIED + ARVN, (RURAL, CITY)) | {
    "nlf": (RURAL, CITY, "sanctuary"),
    "pavn": (RURAL, CITY, "trail", "north"),
}
TERRAIN = (RURAL, CITY, "sanctuary", "trail", "north")


class Unit(NamedTuple):
    name: str
    kind: str
    at: str
    morale: int | None  # None if it never has to roll


class Order(NamedTuple):
    to: str
    operation: str
    unit: str

    def __str__(self) -> str:
        return f"{self.unit}: {self.operation}, {self.to}"


class Theatre:
    """A map and the forces on it. Units are known by their place in `units`."""

    def __init__(self, board: Map, units: tuple[Unit, ...], capital: str) -> None:
        self.map, self.units, self.capital = board, units, capital
        self.terrain = {area: board[area].terrain for area in board.areas}
        self.provinces = tuple(a for a in board.areas if self.terrain[a] in (RURAL, CITY))
        self.free_world = tuple(i for i, unit in enumerate(units) if unit.kind not in BASES)
        self.liberation = tuple(i for i, unit in enumerate(units) if unit.kind in BASES)
        self.allied = tuple(i for i, unit in enumerate(units) if unit.kind in ALLIED)
        #: By kind of unit, the steps between any two areas, over ground that is open to it.
        self.steps = {kind: self._steps(kind) for kind in {unit.kind for unit in units}}
        #: By kind of National Liberation unit, the nearest base to each area.
        self.base = {kind: self._bases(kind) for kind in BASES if kind in self.steps}

    def _steps(self, kind: str) -> dict[str, dict[str, int]]:
        ground = [area for area, terrain in self.terrain.items() if terrain in GROUND[kind]]
        if len(groups := self.map.groups(ground)) > 1:
            raise ValueError(f"{kind} units cannot get from {groups[0][0]} to {groups[1][0]}.")
        steps = dict(nx.all_pairs_shortest_path_length(self.map.graph().subgraph(ground)))
        return {start: {end: steps[start][end] for end in ground} for start in ground}

    def _bases(self, kind: str) -> dict[str, str]:
        bases = [area for area, terrain in self.terrain.items() if terrain == BASES[kind]]
        if not bases:
            raise ValueError(f"{kind} units need an area whose terrain is {BASES[kind]!r}.")
        return {area: min(bases, key=far.__getitem__) for area, far in self.steps[kind].items()}


@lru_cache(maxsize=32)
def orders(theatre: Theatre, normal: int, strategic: int) -> list[dict[str, tuple[Order, ...]]]:
    """For each unit, the orders open to it in each area, at these two speeds."""

    def open_to(unit: Unit, area: str) -> tuple[Order, ...]:
        far = theatre.steps[unit.kind][area]
        found = [(area, HOLD)]
        if unit.kind not in BASES and theatre.terrain[area] == RURAL:
            found.append((area, PACIFY))
        found += [(to, NORMAL) for to in sorted(far, key=far.__getitem__) if far[to] <= normal]
        found += [(to, STRATEGIC) for to in far if 0 < far[to] <= strategic]
        return tuple(Order(to, operation, unit.name) for to, operation in found)

    return [{a: open_to(unit, a) for a in theatre.steps[unit.kind]} for unit in theatre.units]


def read_theatre(folder: Folder) -> Theatre:
    """The theatre in a copy of data/vietnam, or else the bundled one. Errors name the file."""
    return _bundled(None) if folder is None else _read(folder)


def _read(folder: Folder) -> Theatre:
    map_path, forces_path = paths("vietnam", folder, "map.toml", "forces.toml")
    board, content = read_map(map_path), read_toml(forces_path)
    with blaming(map_path):
        for area in board:
            one_of(f"the terrain of {area}", board[area].terrain, TERRAIN)
    with blaming(forces_path):
        units, capital = _forces(content, board)
    with blaming(map_path):
        return Theatre(board, units, capital)


_bundled = cache(_read)


def _forces(content: dict[str, Any], board: Map) -> tuple[tuple[Unit, ...], str]:
    assumed = table("the file", content, ("assumed",)).get("assumed")
    assumed = table("[assumed]", assumed, ("capital", "units"))
    listed = table("[assumed.units]", assumed.get("units"))
    units = tuple(_unit(name, keys, board) for name, keys in listed.items())
    if len({unit.kind in BASES for unit in units}) < 2:
        raise ValueError("[assumed.units] needs a unit on each side.")
    return units, _area("capital", assumed.get("capital"), board, (RURAL, CITY))


def _area(name: str, area: Any, board: Map, ground: tuple[str, ...]) -> str:
    allowed = [each for each in board.areas if board[each].terrain in ground]
    if area not in allowed:
        raise ValueError(f"{name} cannot be at {area!r}. {checks.suggestion(area, allowed)}")
    return allowed[allowed.index(area)]


def _unit(name: str, keys: Any, board: Map) -> Unit:
    keys = table(name, keys, ("kind", "at", "morale"))
    kind, morale = one_of(f"the kind of {name}", keys.get("kind"), GROUND), keys.get("morale")
    if kind not in ("rangers", "arvn"):
        if morale is not None:
            raise ValueError(f"{name} has a morale, but only rangers and arvn roll for it.")
    elif type(morale) is not int or not 1 <= morale <= 4:
        raise ValueError(f"{name} needs a morale from 1 to 4, not {morale!r}.")
    return Unit(name, kind, _area(name, keys.get("at"), board, GROUND[kind]), morale)
