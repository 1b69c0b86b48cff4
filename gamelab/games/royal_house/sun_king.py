"""The later version. The designer names its additions and gives no rule, so the rules are ours."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

from gamelab.engine import End, Play, knob
from gamelab.gamedata import put, without

from .data import Board, board_for, homes, later_map
from .game import RoyalHouse
from .state import (
    CAVALRY,
    DRAW,
    FORTRESS,
    INFANTRY,
    MOVE,
    MUSTER,
    NOBODY,
    POWERS,
    RECRUIT,
    REIGN,
    REVEAL,
    STAY,
    LaterState,
    LaterView,
    State,
    View,
)

POPES = 38
TRACK = ("The Great Schism", "The Council", *(f"Pope {x + 1} of {POPES}" for x in range(POPES)))


@dataclass(frozen=True)
class SunKing(RoyalHouse):
    """Royal House from 1400 to 1721, with monarchs, three kinds of unit, Ottomans and Russians.

    It is played on a point-to-point map, with the original's rules and readings.

    Args:
        rounds: The spaces of the papal track that are played, one a round.
        board: Your own map, with `title = true`, and `power = "Ottomans"` at each power's home.
        cavalry: The most that a player may have. They can ride on through one empty point on
            land, and cannot attack a fortress.
        fortresses: The most that a player may have. They never move.
        siege: What a d6 plus the monarch's skill, from 0 to 2, must reach to take a fortress.
        mortality: A monarch dies on a d6 of this or less, rolled each turn. The player's units
            then stand still for that turn, and the heir's skill is rolled.
        power_units: The most units that each power run by the system may have.

    >>> game = SunKing()
    >>> game.describe(game.view(game.start(), 0)).splitlines()[0]
    'The Great Schism.'
    """

    rounds: int = knob(len(TRACK), 10, len(TRACK), assumed=True)
    titles: int = field(default=RoyalHouse.titles, init=False, repr=False)
    geography: str = field(default=RoyalHouse.geography, init=False, repr=False)
    map_seed: int = field(default=RoyalHouse.map_seed, init=False, repr=False)
    cavalry: int = knob(2, 0, 6, assumed=True)
    fortresses: int = knob(2, 0, 6, assumed=True)
    siege: int = knob(5, 2, 6, assumed=True)
    mortality: int = knob(1, 0, 3, assumed=True)
    power_units: int = knob(3, 0, 8, assumed=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self._homes and self.power_units:
            raise ValueError(
                f"power_units={self.power_units}, but the board has no power. Give an area "
                'power = "Ottomans", or pass power_units=0.'
            )

    @cached_property
    def tables(self) -> Board:
        land = later_map() if self.board is None else self.board
        return board_for(land, self.geography, self.titles, self.map_seed, self.landings)

    @cached_property
    def _homes(self) -> dict[str, str]:
        return homes(self.map)

    @cached_property
    def _marches(self) -> dict[str, dict[str, int]]:
        return {title: self.map.distances(title) for title in self.titled}

    @property
    def sides(self) -> tuple[str, ...]:
        return (*super().sides, *self._homes)

    def start(self) -> Any:
        return LaterState(*super().start(), ("",) * len(self.tables.names), (1,) * self.players)

    def step(self, state: Any, play: Play) -> Any:
        after = self._LATER_PARTS.get(state.phase, SunKing._original)(self, state, play)
        if isinstance(after, End) or state.phase == POWERS:
            return after
        ends_round = after.phase == DRAW and after.seat == self.players - 1
        return after._replace(phase=POWERS) if ends_round else after

    def _original(self, state: LaterState, play: Play) -> LaterState | End:
        after = super().step(State._make(state[:-2]), play)
        if isinstance(after, End):
            return after
        if state.phase != REVEAL:
            return LaterState(*after, state.kinds, state.monarchs)
        changes = zip(state.units, after.units, state.kinds, strict=True)
        kinds = tuple(
            [kind if old == new else "" if new == NOBODY else RECRUIT for old, new, kind in changes]
        )
        after = after._replace(phase=MUSTER if RECRUIT in kinds else REIGN, unmoved=())
        return LaterState(*after, kinds, state.monarchs)

    def _muster(self, state: LaterState, play: Play) -> LaterState:
        """Choose the kind of one new unit."""
        area, kinds = state.kinds.index(RECRUIT), state.kinds
        own = [kind for kind, unit in zip(kinds, state.units, strict=True) if unit == state.seat]
        options = [INFANTRY]
        if own.count(CAVALRY) < self.cavalry:
            options.append(CAVALRY)
        if own.count(FORTRESS) < self.fortresses and not self.map[self.tables.names[area]].sea:
            options.append(FORTRESS)
        kinds = put(kinds, area, play.choose(state.seat, options) if options[1:] else INFANTRY)
        return state._replace(phase=MUSTER if RECRUIT in kinds else REIGN, kinds=kinds)

    def _reign(self, state: LaterState, play: Play) -> LaterState:
        if play.roll("d6") <= self.mortality:
            play.tally("successions")
            monarchs = put(state.monarchs, state.seat, play.roll("d3") - 1)
            return state._replace(phase=DRAW, monarchs=monarchs)
        mobile = self._mobile(state, state.seat)
        return state._replace(phase=MOVE if mobile else DRAW, unmoved=mobile)

    def _mobile(self, state: LaterState, side: int) -> tuple[str, ...]:
        pieces = zip(self.tables.names, state.units, state.kinds, strict=True)
        return tuple([name for name, unit, kind in pieces if unit == side and kind != FORTRESS])

    def _march(self, state: LaterState, play: Play) -> LaterState:
        seat, units, unmoved, board = state.seat, state.units, state.unmoved, self.tables
        source = play.choose(seat, unmoved) if len(unmoved) > 1 else unmoved[0]
        reach = dict(board.exits[source])
        if state.kinds[board.place[source]] == CAVALRY:
            for name, area in board.exits[source]:
                if units[area] == NOBODY and not self.map[name].sea:
                    reach.update(board.exits[name])
            reach = {name: area for name, area in reach.items() if state.kinds[area] != FORTRESS}
        exits = [name for name, area in reach.items() if units[area] != seat]
        if exits and (target := play.choose(seat, (STAY, *exits))) != STAY:
            state = self._enter(state, source, target, state.monarchs[seat], play)
        unmoved = without(unmoved, source)
        return state._replace(phase=MOVE if unmoved else DRAW, unmoved=unmoved)

    def _enter(
        self, state: LaterState, source: str, target: str, skill: int, play: Play
    ) -> LaterState:
        """Move in and remove the occupant, unless it is a fortress that holds out."""
        units, kinds = state.units, state.kinds
        here, there = self.tables.place[source], self.tables.place[target]
        if units[there] != NOBODY:
            self._fight(target, play)
        if kinds[there] == FORTRESS and play.roll("d6") + skill < self.siege:
            return state
        return state._replace(
            units=put(put(units, there, units[here]), here, NOBODY),
            kinds=put(put(kinds, there, kinds[here]), here, ""),
        )

    def _powers(self, state: LaterState, play: Play) -> LaterState:
        """Each power builds infantry at home, and marches on the nearest titles that it lacks."""
        place = self.tables.place
        for power, home in enumerate(self._homes.values(), self.players):
            if state.units.count(power) < self.power_units:
                state = state._replace(
                    units=put(state.units, place[home], power),
                    kinds=put(state.kinds, place[home], INFANTRY),
                )
            for source in self._mobile(state, power):
                if ways := self._advances(state.units, source, power):
                    state = self._enter(state, source, play.draw(ways), 0, play)
        return state._replace(phase=DRAW)

    def _advances(self, units: tuple[int, ...], source: str, power: int) -> list[str]:
        """The next points on the shortest ways overland, but for those that the power holds."""
        place = self.tables.place
        aims = [
            steps
            for title, steps in self._marches.items()
            if units[place[title]] != power and source in steps
        ]
        nearest = min((steps[source] for steps in aims), default=0)
        return [
            name
            for name, area in self.tables.exits[source]
            if units[area] != power and any(steps.get(name) == nearest - 1 for steps in aims)
        ]

    _LATER_PARTS: ClassVar[dict[str, Any]] = {
        MUSTER: _muster,
        REIGN: _reign,
        MOVE: _march,
        POWERS: _powers,
    }

    def view(self, state: Any, seat: int) -> Any:
        return LaterView(*super().view(state, seat), state.kinds, state.monarchs)

    def imagine(self, view: Any, seat: int, play: Play) -> Any:
        guess = super().imagine(View._make(view[:-2]), seat, play)
        return LaterState._make((*guess[: len(State._fields)], view.kinds, view.monarchs))

    def describe(self, view: Any) -> str:
        lines = [f"{TRACK[view.round - 1]}.", super().describe(view)]
        pieces = list(zip(self.map, view.units, view.kinds, strict=True))
        for power, name in enumerate(self._homes, self.players):
            held = [area for area, unit, _ in pieces if unit == power]
            lines.append(f"{name}: {', '.join(held) or 'no units'}.")
        for wanted in (CAVALRY, FORTRESS, RECRUIT):
            if areas := [area for area, _, kind in pieces if kind == wanted]:
                lines.append(f"{wanted.capitalize()} in: {', '.join(areas)}.")
        skills = ", ".join(map(str, view.monarchs))
        return "\n".join([*lines, f"The monarchs' skills, by seat: {skills}."])
