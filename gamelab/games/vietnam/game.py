"""The campaign: the sequence of a quarter, politics and victory."""

from collections.abc import Sequence
from dataclasses import dataclass

from gamelab.engine import Bot, End, Play

from . import bots
from .data import BASES, HOLD
from .models import LOW_TECH, MARKET_REFORM, NO_BOMBING, PHOENIX, open_reforms
from .rules import Fighting, Rules
from .state import (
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


@dataclass(frozen=True)
class Vietnam(Rules):
    """A reconstruction of Neil Thomas's campaign. Seat 0 is the Free World, 1 National Liberation.

    A quarter is four steps: National Liberation moves and attacks, then the Free World does.
    A decisive victory scores 2 and any other 1. `gl.knobs(Vietnam())` lists the assumed numbers.

    Args:
        mechanisation: The year in which the North's army is mechanised; 1976 means never.
        folder: Your own copy of data/vietnam.
        us_strength, arvn_strength, nlf_strength, pavn_strength, mechanised_strength: A full unit's
            points, each worth a d6. The last is the North's, once mechanised.
        shaken_strength: The share of its dice left to an ARVN unit that fails its morale roll.
        hit_faces, air_dice: The faces of a d6 that hit, and the dice that an air strike adds.
        search_arvn, search_us, search_airborne: The faces on which each finds an evading enemy.
        normal_move, strategic_move: The areas moved in a quarter.
        refit, replacements: The points regained in a quarter by each National Liberation unit that
            holds at a base, and by the whole Free World.
        starting_morale: That of South Vietnam and of the US. The war is lost if either reaches 0.
        occupation_cost_south, occupation_cost_us, city_weight: The morale lost for each province
            occupied, and how many provinces a city counts as.
        garrisons_guard: Whether a city's holding garrison must be destroyed before it is occupied.
        air_cost_south, air_cost_us: The morale lost for each air strike.
        loss_cost_south, loss_cost_us: The morale lost with each ARVN point, and each allied one.
        body_count_south, body_count_us: The morale gained for each enemy point removed.
        withdrawal_step: The fall in US morale that sends each allied unit home.
        unrest_below, coup_faces, coup_cost: The South's morale below which each quarter risks a
            coup, the faces that bring one, and the morale that it costs.
        phoenix_gain, phoenix_loss, phoenix_backfire_faces: The South's morale gained by Phoenix, or
            lost if it backfires, and the faces on which it does.
        no_bombing_gain, market_gain, market_faces: The South's morale gained by ending the bombing
            and by market reform, and the faces on which that reform works.
        purge_gain, arvn_dismay: What ARVN units' morale gains from their reform, and loses from
            each of no bombing and low technology.
        low_tech_strength: The share of its dice left to the Free World under low technology.

    >>> import gamelab as gl
    >>> game = Vietnam()
    >>> gl.simulate(game, game.strategies()["historical"], games=5).unfinished
    0.0
    """

    seat_names = ("the Free World", "National Liberation")

    def start(self) -> War:
        morale, places = float(self.starting_morale), tuple(u.at for u in self.theatre.units)
        return War(
            0, 0, morale, morale, (), places, self.tables.full[FIRST_YEAR], (HOLD,) * len(places)
        )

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
        theatre, open_to, choose = self.theatre, self.tables.orders, play.choose
        places, points, operations = list(war.places), list(war.points), list(war.operations)
        for i in theatre.liberation if side == LIBERATION else theatre.free_world:
            if points[i]:
                places[i], operations[i], _ = choose(side, open_to[i][places[i]])
            else:
                operations[i] = HOLD
        if side == LIBERATION:
            full = self.tables.full[war.year]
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
        full = self.tables.full[year]
        self._replace_losses(now.places, now.points, full)
        if (coming := self.tables.full[FIRST_YEAR + quarter // 4]) is not full:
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
        """Ways to play the Free World, strongest first. All play National Liberation alike."""
        return dict(bots.STRATEGIES)
