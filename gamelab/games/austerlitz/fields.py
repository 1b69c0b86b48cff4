"""The ground that a battle is fought on: an area map, or three sectors in a line.

A place is a number. Distances are in half moves, since a limited activation makes one of those.
"""

from collections.abc import Collection, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import Protocol

from gamelab.maps import Map

from .data import SECTORS

#: Where each order leads.
Moves = dict[str, int]
Areas = frozenset[int]
HALF, FULL = 1, 2


class Field(Protocol):
    """What the rules ask of the ground. `barred` is always the answer of `held`."""

    names: list[str]
    #: For each place, the area that it counts as, and the places that can be attacked from it.
    area: Sequence[int]
    reach: Sequence[Collection[int]]
    #: The areas with buildings or walls, and those on high ground.
    cover: Collection[int | None]
    heights: Collection[int]
    #: The places of a destroyed division, and of a detachment that has not been formed.
    gone: int
    unformed: int

    def held(self, places: Sequence[int]) -> Areas:
        """The areas that enemies in these places bar."""

    def moves(self, place: int, halves: int, barred: Areas) -> Moves:
        """The marches of up to so many half moves, after "hold"."""

    def retreat(self, place: int, seat: int, barred: Areas) -> int | None:
        """Where a division falls back to, or None if it is cut off."""

    def rush(self, place: int, halves: int, barred: Areas) -> int:
        """Where a headlong charge takes a division that has no enemy in reach."""


class AreaField(Field):
    """An area holds one side only, and is attacked from the areas beside it.

    The first places are the areas. Each of the next is half way from one area to another: a
    division there still holds the first, and fights in it.
    """

    def __init__(self, chart: Map, homes: Sequence[str]) -> None:
        self.map, areas = chart, chart.areas
        self.beside = [[areas.index(x) for x in chart.neighbours(name)] for name in areas]
        roads = [(area, to) for area, beside in enumerate(self.beside) for to in beside]
        self.names = [*areas, *[f"{areas[a]}, half way to {areas[b]}" for a, b in roads]]
        self.gone, self.unformed, self.unseen = off = range(len(self.names), len(self.names) + 3)
        self._orders = [f"march to {name}" for name in self.names]
        self.leads_to = {order: place for place, order in enumerate(self._orders)}
        self.names += ["destroyed", "not formed", "hidden by fog"]
        self.area = [*range(len(areas)), *[area for area, _ in roads], *off]
        self._roads = {road: place for place, road in enumerate(roads, len(areas))}
        self._toward = {place: to for (_, to), place in self._roads.items()}

        near = [{p for p, area in enumerate(self.area) if area in x} for x in self.beside]
        self.reach = [near[area] if area < len(areas) else set() for area in self.area]
        terrain = [chart[name].terrain for name in areas]
        self.cover = {area for area, x in enumerate(terrain) if x in ("buildings", "walls")}
        self.heights = {area for area, x in enumerate(terrain) if x == "heights"}

        far = [[FULL * found[x] for x in areas] for found in map(chart.distances, areas)]
        far += [[min(x, y + HALF) for x, y in zip(far[a], far[b], strict=True)] for a, b in roads]
        #: From each place on the map, to each area.
        self.distance = far
        self._ways_home = [
            [sorted(x, key=far[areas.index(home)].__getitem__) for x in self.beside]
            for home in homes
        ]
        self._in_range = [
            [
                frozenset(a for a, x in enumerate(row) if x <= halves)
                for halves in range(2 * FULL + 1)
            ]
            for row in far
        ]
        self._moves: dict[tuple[int, int, Areas], Moves] = {}

    def held(self, places: Sequence[int]) -> Areas:
        return frozenset(itemgetter(self.gone, *places)(self.area))

    def moves(self, place: int, halves: int, barred: Areas) -> Moves:
        key = place, halves, barred & self._in_range[place][halves]
        if (moves := self._moves.get(key)) is None:
            reached = {place}
            for _ in range(halves):
                reached |= {to for at in reached for to in self._half_moves(at, barred)}
            # Only those who would otherwise waste half a move are offered a stop between areas.
            stops = [x for x in sorted(reached - {place}) if self._is_stop(x, place, halves)]
            moves = {"hold": place} | {self._orders[x]: x for x in stops}
            self._moves[key] = moves
        return moves

    def _half_moves(self, place: int, barred: Areas) -> list[int]:
        area, onward = self.area[place], self._toward.get(place)
        edging = [self._roads[area, to] for to in self.beside[area]]
        return edging if onward is None or onward in barred else [*edging, onward]

    def _is_stop(self, to: int, start: int, halves: int) -> bool:
        if to not in self._toward:
            return True
        home = self.area[start]
        moved_on = self.area[to] != home and self._toward[to] != home
        return halves == HALF or (halves == FULL and moved_on)

    def retreat(self, place: int, seat: int, barred: Areas) -> int | None:
        return next((x for x in self._ways_home[seat][self.area[place]] if x not in barred), None)

    def rush(self, place: int, halves: int, barred: Areas) -> int:
        enemies = [area for area in barred if area < self.gone]
        stops = self.moves(place, halves, barred).values()
        return min(stops, key=lambda to: min([self.distance[to][x] for x in enemies], default=0))


#: Battles on one map share its field, which remembers the moves that it has worked out.
area_field = lru_cache(maxsize=4)(AreaField)

LINE = (0, 2, 4)
CENTRE, BEHIND, GONE = 2, 5, 10
_NOWHERE: Areas = frozenset()


class Sectors(Field):
    """Both sides stand in a sector, and fight there.

    The line runs from 0 to 4: the even places are the sectors, and the odd ones the roads between.
    A division that has retreated is at BEHIND plus its old place. Off a sector it is out of reach.
    """

    gone, unformed, heights, area = GONE, GONE + 1, _NOWHERE, range(GONE + 1)

    def __init__(self, village: int | None) -> None:
        line = [f"{SECTORS[x - 1]} road" if x % 2 else SECTORS[x // 2] for x in range(BEHIND)]
        self.names = [*line, *[f"behind the {name}" for name in line]]
        self.reach = [(place,) if place in LINE else () for place in range(GONE)]
        self.cover = (village,)
        self._moves = [[self._marches(x, halves) for halves in range(3)] for x in range(GONE)]

    @staticmethod
    def _marches(place: int, halves: int) -> Moves:
        if place >= BEHIND:
            return {"hold": place, "advance": place - BEHIND}
        moves = {"edge left": place - HALF, "edge right": place + HALF}
        if halves == FULL:
            moves |= {"march left": place - FULL, "march right": place + FULL}
        return {"hold": place} | {name: to for name, to in moves.items() if 0 <= to < BEHIND}

    def held(self, places: Sequence[int]) -> Areas:
        return _NOWHERE

    def moves(self, place: int, halves: int, barred: Areas) -> Moves:
        return self._moves[place][halves]

    def retreat(self, place: int, seat: int, barred: Areas) -> int:
        return place % BEHIND + BEHIND

    def rush(self, place: int, halves: int, barred: Areas) -> int:
        return place % BEHIND if place % BEHIND in LINE else CENTRE
