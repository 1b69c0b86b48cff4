"""Reads data/impulse/: the map, and who stands on it."""

from typing import Any, NamedTuple

from gamelab.chance import checks
from gamelab.gamedata import Folder, blaming, paths, read_toml, table
from gamelab.maps import Map, read_map

from .state import AWAITED, PLAIN, SIDES, Force, Ground

MOST_AREAS, MOST_UNITS = 100, 12
_STACK_KEYS = "name", "area", "turn", "enters", "troops", "guns", "leaders"


class Scenario(NamedTuple):
    map: Map
    ground: Ground
    #: The first force in each area or road, and the points for holding it.
    forces: tuple[Force, ...]
    points: tuple[int, ...]


def read_scenario(folder: Folder) -> Scenario:
    map_path, path = paths("impulse", folder, "map.toml", "scenario.toml")
    land, data = read_map(map_path), read_toml(path, newest=1)
    with blaming(map_path):
        checks.one_whole("the number of areas", len(land.areas), 2, MOST_AREAS)
        if cut_off := land.groups(land.areas)[1:]:
            raise ValueError(f"Nobody can march to {cut_off[0][0]!r}. Give it a border.")
    with blaming(path):
        assumed = table("the file", data, ("format", "assumed")).get("assumed")
        return _scenario(land, table("assumed", assumed, ("terrain", "objectives", *SIDES)))


def _scenario(land: Map, data: dict[str, Any]) -> Scenario:
    def place(what: str, area: Any) -> int:
        return land.areas.index(checks.one_of(what, area, land.areas))

    names, kinds = list(land.areas), table("assumed.terrain", data.get("terrain"))
    terrain = []
    for name in names:
        kind = checks.one_of(f"the terrain of {name}", land[name].terrain, kinds)
        terrain.append(checks.one_whole(f"terrain.{kind}", kinds[kind], 0, 10))
    exits = [tuple(sorted(map(names.index, land.neighbours(area)))) for area in names]
    points = {
        place("an objective", area): checks.one_whole(f"the points for {area}", worth, 0, 100)
        for area, worth in table("assumed.objectives", data.get("objectives")).items()
    }
    forces, rears, arrivals = [Force()] * len(names), [], []
    for side, general in enumerate(SIDES):
        army = table(f"assumed.{general}", data.get(general), ("rear", "stacks"))
        rears.append(place(f"{general}'s rear", army.get("rear")))
        for number, given in enumerate(_listed(f"{general}'s stacks", army.get("stacks")), 1):
            stack = table(f"{general}'s stack {number}", given, _STACK_KEYS)
            force = _force(
                name := str(stack.get("name", f"{general}'s stack {number}")), side, stack
            )
            if "area" in stack:
                if forces[area := place(f"the area of {name}", stack["area"])].units:
                    raise ValueError(f"{name} starts in {names[area]}, as another does. Move one.")
                forces[area] = force
                continue
            turn = checks.one_whole(f"the turn of {name}", stack["turn"], 1, 100)
            entries = _listed(f"enters for {name}", stack.get("enters"))
            exits.append(tuple({place(f"an entry of {name}", x): 0 for x in entries}))
            arrivals.append((len(names), turn))
            names.append(f"{name}'s road")
            forces.append(force)
        if not any(force.leaders for force in forces if force.side == side):
            raise ValueError(f"{general} has no leader to give orders. Give a stack leaders = 1.")
    checks.one_whole("the number of arriving stacks", len(arrivals), 0, 20)
    if len(set(names)) < len(names):
        raise ValueError("Two stacks that arrive have the same name. Give each its own.")
    ground = Ground(
        tuple(names), tuple(terrain), tuple(exits), (rears[0], rears[1]), tuple(arrivals)
    )
    return Scenario(land, ground, tuple(forces), tuple(points.get(x, 0) for x in range(len(names))))


def _force(name: str, side: int, stack: dict[str, Any]) -> Force:
    if ("area" in stack) == ("turn" in stack) or ("area" in stack and "enters" in stack):
        raise ValueError(f"{name} needs either an area, or else a turn and the areas it enters.")
    troops, guns, leaders = (
        checks.one_whole(f"the {key} of {name}", stack.get(key, 0), 0, MOST_UNITS)
        for key in ("troops", "guns", "leaders")
    )
    units = checks.one_whole(f"the troops and guns of {name}", troops + guns, 1, MOST_UNITS)
    return Force(side, units, units, guns, guns, leaders, PLAIN if "area" in stack else AWAITED)


def _listed(what: str, value: Any) -> list[Any]:
    if not isinstance(value, list) or not value:
        raise ValueError(f"{what} must be a list, in [ ], of one or more, not {value!r:.60}.")
    return value
