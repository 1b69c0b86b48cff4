"""The campaign: its knobs, the sequence of a quarter, politics and victory."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from gamelab.engine import Bot, End, Game, Play, knob
from gamelab.games.vietnam import bots
from gamelab.games.vietnam.data import (
    ALLIED,
    ARVN,
    BASES,
    CITY,
    HOLD,
    PACIFY,
    Order,
    Theatre,
    orders,
    read_theatre,
)
from gamelab.games.vietnam.models import LOW_TECH, MARKET_REFORM, NO_BOMBING, PHOENIX, open_reforms
from gamelab.games.vietnam.rules import Fighting
from gamelab.games.vietnam.state import (
    FIRST_YEAR,
    FREE_WORLD,
    LIBERATION,
    NO_REFORM,
    PHASES,
    QUARTERS,
    WITHDRAWN,
    War,
    stacks,
)

MAX_MORALE = 100.0
SURVIVAL = End(FREE_WORLD, scores=(1, 0))
ORDINARY, DECISIVE = End(LIBERATION, scores=(0, 1)), End(LIBERATION, scores=(0, 2))


def _guess(default: Any, low: float, high: float) -> Any:
    return knob(default, low, high, assumed=True)


@dataclass(frozen=True)
class Vietnam(Game):
    """A reconstruction of Neil Thomas's campaign. Seat 0 is the Free World, 1 National Liberation.

    A quarter is four steps: National Liberation moves and attacks, then the Free World does.
    A decisive victory scores 2 and any other 1. `mechanisation=1976` means never. `folder` is
    your own copy of data/vietnam.

    >>> import gamelab as gl
    >>> game = Vietnam()
    >>> gl.simulate(game, game.strategies()["historical"], games=5).unfinished
    0.0
    """

    mechanisation: int = knob(1970, FIRST_YEAR, 1976)

    # Strength points, and what the dice do with them.
    us_strength: int = _guess(6, 5, 8)
    arvn_strength: int = _guess(3, 2, 4)
    nlf_strength: int = _guess(2, 2, 3)
    pavn_strength: int = _guess(3, 2, 4)
    mechanised_strength: int = _guess(5, 5, 7)
    shaken_strength: float = knob(0.5, choices=(0.25, 0.5, 0.75), assumed=True)
    hit_faces: int = _guess(1, 1, 2)
    air_dice: int = _guess(3, 2, 5)
    search_arvn: int = _guess(2, 1, 2)
    search_us: int = _guess(3, 2, 4)
    search_airborne: int = _guess(4, 4, 5)

    # Areas moved, and points regained, in a quarter.
    normal_move: int = _guess(1, 1, 2)
    strategic_move: int = _guess(3, 3, 5)
    refit: int = _guess(2, 1, 3)
    replacements: int = _guess(3, 1, 5)

    # Morale, for each province occupied, air strike, point lost and enemy point removed.
    starting_morale: int = _guess(60, 50, 70)
    occupation_cost_south: float = _guess(0.1, 0.02, 0.25)
    occupation_cost_us: float = _guess(0.1, 0.02, 0.25)
    city_weight: int = _guess(2, 1, 3)
    #: Whether a city's holding garrison must be destroyed first, as pacifying troops must.
    garrisons_guard: bool = knob(False, choices=(False, True), assumed=True)
    air_cost_south: float = _guess(0.19, 0.02, 0.4)
    air_cost_us: float = _guess(0.1, 0.02, 0.4)
    loss_cost_south: float = _guess(0.24, 0.05, 0.5)
    loss_cost_us: float = _guess(0.6, 0.2, 1.0)
    #: Below zero, the other reading: the killing itself loses support.
    body_count_south: float = _guess(0.05, -0.1, 0.3)
    body_count_us: float = _guess(0.05, -0.1, 0.3)

    # Politics.
    withdrawal_step: int = _guess(10, 7, 15)
    unrest_below: int = _guess(15, 5, 30)
    coup_faces: int = _guess(2, 1, 3)
    coup_cost: int = _guess(5, 2, 8)
    phoenix_gain: int = _guess(10, 5, 15)
    phoenix_loss: int = _guess(5, 2, 10)
    phoenix_backfire_faces: int = _guess(2, 1, 3)
    no_bombing_gain: int = _guess(5, 2, 10)
    purge_gain: int = _guess(1, 1, 2)
    arvn_dismay: int = _guess(1, 1, 2)
    market_gain: int = _guess(15, 10, 25)
    market_faces: int = _guess(3, 2, 4)
    low_tech_strength: float = knob(0.5, choices=(0.25, 0.5, 0.75), assumed=True)

    folder: str | None = None
    players = 2

    def __post_init__(self) -> None:
        self.check_knobs()
        self.theatre  # noqa: B018  (a broken file is refused now, not in the middle of a game)

    @cached_property
    def theatre(self) -> Theatre:
        """The `map`, its `provinces` and the `units`."""
        return read_theatre(self.folder)

    @cached_property
    def _orders(self) -> list[dict[str, tuple[Order, ...]]]:
        return orders(self.theatre, self.normal_move, self.strategic_move)

    @cached_property
    def _weights(self) -> dict[str, int]:
        terrain = self.theatre.terrain
        return {p: self.city_weight if terrain[p] == CITY else 1 for p in self.theatre.provinces}

    @cached_property
    def _search_faces(self) -> tuple[int, ...]:
        faces = {"airborne": self.search_airborne, "us": self.search_us, "rangers": self.search_us}
        return tuple(faces.get(unit.kind, self.search_arvn) for unit in self.theatre.units)

    @cached_property
    def _establishments(self) -> list[tuple[int, ...]]:
        full = dict.fromkeys(ALLIED, self.us_strength) | dict.fromkeys(ARVN, self.arvn_strength)
        full["nlf"] = self.nlf_strength
        return [
            tuple(full.get(unit.kind, pavn) for unit in self.theatre.units)
            for pavn in (self.pavn_strength, self.mechanised_strength)
        ]

    def _full(self, year: int) -> tuple[int, ...]:
        return self._establishments[year >= self.mechanisation]

    def _guards(self, province: str, defenders: list[int], operations: Sequence[str]) -> bool:
        """Whether these defenders must all be destroyed before the province is occupied."""
        if self.theatre.terrain[province] == CITY:
            return self.garrisons_guard and HOLD in [operations[i] for i in defenders]
        return operations[defenders[0]] == PACIFY and all(
            operations[i] == PACIFY for i in defenders
        )

    def start(self) -> War:
        morale, places = float(self.starting_morale), tuple(u.at for u in self.theatre.units)
        return War(0, 0, morale, morale, (), places, self._full(FIRST_YEAR), (HOLD,) * len(places))

    def step(self, war: War, play: Play) -> War | End:
        if war.phase == 0:
            if war.quarter % 4 == 0:
                war = self._reform(war, play)
            return self._move(war, play, LIBERATION)
        if war.phase == 2:
            return self._move(war, play, FREE_WORLD)
        fighting = Fighting(self, war, play)
        if war.phase == 1:
            occupied = fighting.liberation_attacks()
            if LOW_TECH not in war.reforms:
                fighting.occupy(occupied)
            return fighting.result(war.quarter, 2, occupied)
        fighting.free_world_attacks()
        if LOW_TECH in war.reforms:
            fighting.occupy(fighting.still_held())
        return self._end_quarter(fighting, play)

    def _reform(self, war: War, play: Play) -> War:
        options = open_reforms(war.reforms)
        if not options or (reform := play.choose(FREE_WORLD, (NO_REFORM, *options))) == NO_REFORM:
            return war
        south = war.south
        if reform == PHOENIX:
            backfires = play.roll("d6") <= self.phoenix_backfire_faces
            south += -self.phoenix_loss if backfires else self.phoenix_gain
        elif reform == NO_BOMBING:
            south += self.no_bombing_gain
        elif reform == MARKET_REFORM and play.roll("d6") <= self.market_faces:
            south += self.market_gain
        if reform != PHOENIX:
            south -= self._unrest(play)
        return war._replace(south=min(south, MAX_MORALE), reforms=(*war.reforms, reform))

    def _unrest(self, play: Play) -> int:
        """The morale lost to a test of unrest."""
        coup = play.roll("d6") <= self.coup_faces
        play.tally("coups", int(coup))
        return self.coup_cost * coup

    def _move(self, war: War, play: Play, side: int) -> War:
        theatre, open_to, choose = self.theatre, self._orders, play.choose
        places, points, operations = list(war.places), list(war.points), list(war.operations)
        for i in theatre.liberation if side == LIBERATION else theatre.free_world:
            if points[i]:
                places[i], operations[i], _ = choose(side, open_to[i][places[i]])
            else:
                operations[i] = HOLD
        if side == LIBERATION:
            full = self._full(war.year)
            for i in theatre.liberation:
                if operations[i] != HOLD:
                    continue
                if theatre.terrain[places[i]] == BASES[theatre.units[i].kind]:
                    points[i] = min(points[i] + self.refit, full[i])
        units = tuple(places), tuple(points), tuple(operations)
        return War(war.quarter, war.phase + 1, war.south, war.us, war.reforms, *units, war.occupied)

    def _end_quarter(self, now: Fighting, play: Play) -> War | End:
        quarter, year = now.war.quarter + 1, now.war.year
        if 0 < now.south < self.unrest_below:
            now.south -= self._unrest(play)
        # Rounded, so that costs such as 0.1 add up to exactly what a player would get.
        now.south = min(max(round(now.south, 9), 0.0), MAX_MORALE)
        now.us = min(max(round(now.us, 9), 0.0), MAX_MORALE)
        play.tally("quarters")
        play.record("South Vietnamese morale", now.south)
        play.record("US morale", now.us)
        collapse = not (now.south and now.us)
        if collapse or quarter == QUARTERS:
            decisive = collapse and year < self.mechanisation
            play.tally("decisive", int(decisive))
            return DECISIVE if decisive else ORDINARY if collapse else SURVIVAL
        leaving = int((self.starting_morale - now.us) // self.withdrawal_step)
        for i in self.theatre.allied[::-1][: max(leaving, 0)]:
            now.places[i], now.points[i] = WITHDRAWN, 0
        full = self._full(year)
        self._replace_losses(now.places, now.points, full)
        if (coming := self._full(FIRST_YEAR + quarter // 4)) is not full:
            for i in self.theatre.liberation:
                now.points[i] += coming[i] - full[i] if now.points[i] else 0
        return now.result(quarter, 0)

    def _replace_losses(self, places: list[str], points: list[int], full: Sequence[int]) -> None:
        """Each of the Free World's replacements goes to the weakest unit under strength."""
        side = self.theatre.free_world
        short = [i for i in side if points[i] < full[i] and places[i] != WITHDRAWN]
        for _ in range(self.replacements):
            if not short:
                return
            i = min(short, key=points.__getitem__)
            points[i] += 1
            if points[i] == full[i]:
                short.remove(i)

    def describe(self, war: War) -> str:
        lines = [
            f"{war.year}, quarter {war.quarter % 4 + 1}: {PHASES[war.phase]}. "
            f"Morale: South Vietnam {war.south:.1f}, US {war.us:.1f}. "
            f"Reforms: {', '.join(war.reforms) or 'none'}."
        ]
        units = self.theatre.units
        for area, stack in sorted(stacks(range(len(units)), war.places, war.points).items()):
            listed = (f"{units[i].name} ({war.points[i]}, {war.operations[i]})" for i in stack)
            lines.append(f"{area}{' (occupied)' * (area in war.occupied)}: {', '.join(listed)}")
        return "\n".join(lines)

    def strategies(self) -> dict[str, Bot]:
        """Three ways to play the Free World. All play National Liberation alike."""
        return {
            "historical": bots.Commander(),
            "hold and pacify": bots.Commander(pacify=True, air=False),
            "reformer": bots.Commander(reforms=bots.REFORMER),
        }
