"""`Map`: areas, and the ways between them."""

from collections.abc import Iterable, Mapping
from typing import Any

from gamelab._lazy import nx
from gamelab.chance.checks import suggestion
from gamelab.maps.checking import BORDER, COAST, LINKS, STRAIT, Area, read_areas
from gamelab.maps.drawing import Drawing, read_drawing

By = str | tuple[str, ...]
OVERLAND = (BORDER, STRAIT)
PORT = "port"


class Map:
    """A checked area map. It is a value, so it can be a knob.

    In its methods, `by=` names the links to follow: "border", "strait", "coast" (an area and its
    sea), "port" (only the coasts of ports) and "sea" (two seas). The default is the first two.

    Args:
        areas: Each land area's name and its details, as in a map file.
        seas: The same for seas.
        drawing: Its coasts, outlines and landmarks, as in a map file's `[drawing]` table.

    >>> isle = Map({"A": {"borders": ["B"]}, "B": {"straits": ["C"]}, "C": {"terrain": "marsh"}})
    >>> isle.neighbours("B"), isle.distance("A", "C"), isle["C"].terrain
    (('A', 'C'), 2, 'marsh')
    """

    # A map with no drawing holds none, so that a kept sweep knows it for the same map.
    drawing = Drawing()

    def __init__(
        self,
        areas: Mapping[str, Mapping[str, Any]],
        seas: Mapping[str, Mapping[str, Any]] | None = None,
        *,
        name: str = "Map",
        drawing: Mapping[str, Any] | None = None,
    ) -> None:
        found, self._links = read_areas(areas, {} if seas is None else seas)
        if drawing is not None:
            self.drawing = read_drawing(drawing, found)
        self.name = str(name)
        self._areas = {area.name: area for area in found}
        self.areas = tuple(area.name for area in found if not area.sea)
        self.seas = tuple(area.name for area in found if area.sea)
        self._graphs: dict[By, nx.Graph] = {}
        first, *cut_off = self.groups(self._areas, by=LINKS)
        if cut_off:
            names = ", ".join(repr(area) for group in cut_off for area in group)
            raise ValueError(
                f"Unreachable from {first[0]!r}: {names}. Add a border, strait or sea."
            )

    def __getitem__(self, area: str) -> Area:
        """An area's `terrain`, `at`, `sea` and `port`; `.get(key)` reads your own keys."""
        if area not in self._areas:
            raise ValueError(f"{self.name} has no area {area!r}. {suggestion(area, self._areas)}")
        return self._areas[area]

    def __iter__(self) -> Any:
        return iter(self._areas)

    def graph(self, *, by: By = OVERLAND) -> "nx.Graph":
        """A frozen networkx graph of every area and sea, with `by` links as edges of a `kind`."""
        kinds = (by,) if isinstance(by, str) else tuple(by)
        if kinds not in self._graphs:
            if unknown := set(kinds) - {*LINKS, PORT}:
                raise ValueError(f"by has {unknown.pop()!r}; use {', '.join([*LINKS, PORT])}.")
            graph = nx.Graph()
            graph.add_nodes_from(self._areas)
            for (one, other), kind in self._links.items():
                port = kind == COAST and (self[one].port or self[other].port)
                if kind in kinds or (port and PORT in kinds):
                    graph.add_edge(one, other, kind=PORT if port else kind)
            self._graphs[kinds] = nx.freeze(graph)
        return self._graphs[kinds]

    def neighbours(self, area: str, *, by: By = OVERLAND) -> tuple[str, ...]:
        """The areas one step away along `by` links, in alphabetical order."""
        return tuple(sorted(self.graph(by=by)[self[area].name]))

    def distances(self, area: str, *, by: By = OVERLAND) -> dict[str, int]:
        """The steps from this area to each one that `by` links can reach."""
        return dict(nx.single_source_shortest_path_length(self.graph(by=by), self[area].name))

    def distance(self, start: str, end: str, *, by: By = OVERLAND) -> int | None:
        """The fewest steps between two areas, or None if `by` links do not join them."""
        return self.distances(start, by=by).get(self[end].name)

    def path(self, start: str, end: str, *, by: By = OVERLAND) -> tuple[str, ...] | None:
        """A shortest way, with both its ends, or None. Ties go by alphabetical order."""
        steps, way = self.distances(end, by=by), [self[start].name]
        if way[0] not in steps:
            return None
        while steps[way[-1]]:
            way.append(min(self.neighbours(way[-1], by=by), key=steps.__getitem__))
        return tuple(way)

    def groups(self, areas: Iterable[str], *, by: By = OVERLAND) -> list[tuple[str, ...]]:
        """These areas as blocs that `by` links connect, the largest first."""
        among = self.graph(by=by).subgraph([self[area].name for area in areas])
        blocs = (tuple(sorted(bloc)) for bloc in nx.connected_components(among))
        return sorted(blocs, key=lambda bloc: (-len(bloc), bloc))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_graphs": {}}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Map) and self.__getstate__() == other.__getstate__()

    def __hash__(self) -> int:
        return hash((self.name, self.areas))

    def __repr__(self) -> str:
        return f"<{self.name}: {len(self.areas)} areas, {len(self.seas)} seas>"
