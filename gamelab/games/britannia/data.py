"""The map, nations and timetable, read from a folder of data and checked."""

from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from gamelab.chance import checks
from gamelab.gamedata import Folder, blaming, one_of, paths, read_toml, table
from gamelab.maps import Map, read_map

TURNS = 16
COLOURS = ("blue", "red", "green", "purple")
_FILES = ("map.toml", "ireland.toml")
_BASE, _EXTRA = "base_counters", "extra_counters"
_TABLES = {"nations": dict, "start": dict, "compensation": dict, "arrivals": list, "assumed": dict}


class Arrival(NamedTuple):
    sea: str | None
    armies: int
    leader: bool


class Theatre:
    """Places are numbered: the areas in play, then the seas, then the shores of Britain."""

    def __init__(self, chart: Map) -> None:
        for area in chart.areas:
            one_of(f"land of {area}", chart[area].get("land"), ("Ireland", "Man", "Britain"))
            one_of(f"terrain of {area}", chart[area].terrain, ("clear", "highland", "marsh"))
        shores = tuple(area for area in chart.areas if chart[area].get("land") == "Britain")
        areas = tuple(area for area in chart.areas if area not in shores)
        self.map, self.names = chart, areas + chart.seas + shores
        self.number = {name: place for place, name in enumerate(self.names)}
        self.areas = range(len(areas))
        self.seas = range(len(areas), len(areas) + len(chart.seas))
        self.britain = range(self.seas.stop, len(self.names))
        self.land = tuple(chart[area].get("land") for area in areas)
        self.irish = tuple(area for area in self.areas if self.land[area] == "Ireland")
        if not self.irish:
            raise ValueError('no area has land = "Ireland".')
        self.difficult = tuple(chart[area].terrain != "clear" for area in areas)
        self.limit = tuple(2 if difficult else 3 for difficult in self.difficult)
        self.borders, self.straits, self.coasts = (
            [tuple(self.number[to] for to in chart.neighbours(name, by=by)) for name in self.names]
            for by in ("border", "strait", "coast")
        )

    def people(self, data: dict[str, Any]) -> None:
        for key in data:
            one_of("a table", key, [*_TABLES, "britain"])
        for key, kind in _TABLES.items():
            if not isinstance(data.get(key), kind):
                raise ValueError(f"it needs {f'[{key}]' if kind is dict else f'[[{key}]]'}.")
        self.assumed: dict[str, str] = {k: x for k, x in data["assumed"].items() if k != _BASE}
        self.seat = {
            nation: COLOURS.index(one_of(f"the colour of the {nation}", colour, COLOURS))
            for nation, colour in data["nations"].items()
        }
        self.nations = tuple(self.seat)
        self.order = {nation: place for place, nation in enumerate(self.nations)}
        if not data["start"]:
            raise ValueError("[start] gives no area to any nation.")
        for area, nation in data["start"].items():
            one_of("an area in [start]", area, self.names[: len(self.areas)])
            one_of(f"the nation in {area}", nation, self.nations)
        self.start = tuple(data["start"].get(name, "") for name in self.names[: self.seas.stop])
        self.extra: dict[tuple[int, str], int] = {}
        for nation, turns in data["compensation"].items():
            one_of("a nation in [compensation]", nation, self.nations)
            for turn in turns if isinstance(turns, list) else [turns]:
                when = checks.one_whole("a turn in [compensation]", turn, 1, TURNS), nation
                self.extra[when] = self.extra.get(when, 0) + 1
        self.arrivals: dict[tuple[int, str], list[Arrival]] = {}
        for entry in data["arrivals"]:
            self._expect(entry)
        self.due = {*self.extra, *self.arrivals}
        self._count(
            data["assumed"].get(_BASE), table("[britain]", data.get("britain", {})).get(_EXTRA, {})
        )

    def _count(self, base: Any, extra: Any) -> None:
        """`counters` by nation: the base game's and the add-on's. One left out has no limit."""
        extra = table(f"[britain.{_EXTRA}]", extra)
        if base is None:  # the table is optional
            base = read_toml(*paths("britannia", None, _FILES[1]))["assumed"][_BASE]
        else:
            table(f"[assumed.{_BASE}]", base, self.nations)
            table(f"[britain.{_EXTRA}]", extra, base)
        self.counters = {
            nation: (
                checks.one_whole(f"{nation} in [assumed.{_BASE}]", count, 0),
                checks.one_whole(f"{nation} in [britain.{_EXTRA}]", extra.get(nation, 0), 0),
            )
            for nation, count in base.items()
        }

    def _expect(self, entry: Any) -> None:
        if not isinstance(entry, dict) or not isinstance(entry.get("armies"), dict):
            raise ValueError(f"arrivals need armies = {{ turn = number }}, unlike {entry!r:.80}.")
        table("arrivals", entry, ("nation", "sea", "armies", "leader"))
        nation = one_of("the nation of arrivals", entry.get("nation"), self.nations)
        if "sea" in entry or nation != "Dubliners":
            one_of(f"the sea of the {nation}", entry.get("sea"), self.map.seas)
        if "leader" in entry:
            one_of(f"the turn of the {nation}' leader", str(entry["leader"]), entry["armies"])
        for turn, armies in entry["armies"].items():
            one_of(f"a turn of the {nation}", turn, [str(n) for n in range(1, TURNS + 1)])
            count = checks.one_whole(f"the {nation} on turn {turn}", armies, 1, 12)
            arrival = Arrival(entry.get("sea"), count, turn == str(entry.get("leader")))
            self.arrivals.setdefault((int(turn), nation), []).append(arrival)


def read_theatre(folder: Folder) -> Theatre:
    files = paths("britannia", folder, *_FILES)
    return _read(*files, tuple(path.is_file() and path.read_bytes() for path in files))


@lru_cache(maxsize=8)
def _read(map_file: Path, people_file: Path, contents: object) -> Theatre:
    """`contents` is only part of the cache's key, so that an edited file is read again."""
    chart, data = read_map(map_file), read_toml(people_file)
    with blaming(map_file):
        theatre = Theatre(chart)
    with blaming(people_file):
        theatre.people(data)
    return theatre
