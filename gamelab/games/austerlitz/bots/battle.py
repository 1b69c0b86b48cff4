"""Marshals for the map. One gives every division a goal, and spends his chits by need."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import mul
from typing import Any, NamedTuple

from ..fields import FULL, AreaField
from ..state import BATTERY, CAVALRY, COSSACKS, INFANTRY, SKIRMISHERS, Roster, State

#: What a division still counts for at an objective, for each half move away.
FADE = 0.82
#: The enemy steps that he allows for at an objective, besides those that he knows of.
UNKNOWN = 2
#: In steps, what he gives for a point of ground, for half a move towards a goal, and to attack.
GROUND, MARCH, BOLDNESS = 0.35, 0.1, 0.12
#: The turns that he keeps to his goals, and the fatigue that a rest must shed.
RESOLVE, RESTED = 3, 3
#: The need of a detachment near the enemy, and that of a division that is turning back.
DETACH, URGENT = 2, 100
#: For how many turns after the fog he drives an army that is turning back.
EFFORT = 6
#: An enemy, the steps that attacking it gains, and the chances that the attack wins and loses.
Odds = tuple[int, float, float, float]


class Plan(NamedTuple):
    """For each division, the area that it makes for, and how much it could do with a chit."""

    turn: int
    goal: dict[int, int]
    need: dict[int, float]


@dataclass(frozen=True)
class Marshal:
    """Sends each division to the objective where it adds most, and attacks where that pays.

    As the Allies, one who `turns_back` throws every division at the Pratzen when the fog lifts,
    without rest and whatever the odds. One who `presses_on` keeps the columns to their first goals.
    """

    name: str
    marches: bool = True
    rests: bool = True
    detaches: bool = True
    turns_back: bool = False
    presses_on: bool = False

    def __repr__(self) -> str:
        return self.name

    def __call__(self, view: State, options: Sequence[str], play: Any) -> str:
        if len(options) == 1:
            return options[0]
        game, memory, unit = play.game, getattr(play, "memory", {}), view.active
        plan = memory.get("plan")
        if plan is None or plan.turn != view.turn:
            plan = memory["plan"] = self._plan(view, game, play.seat, plan)
        if unit is None or options[0] == "pass":
            return self._command(view, options, game, plan)
        return _act(view, options, game, unit, plan) if unit in plan.goal else options[0]

    def _plan(self, view: State, game: Any, seat: int, last: Plan | None) -> Plan:
        roster, field, (turn, place, steps, fatigue, *_) = game.roster, game.field, view
        arms, distance, area, clear = roster.arm, field.distance, field.area, turn - game.fog
        own = [x for x in roster.armies[seat] if steps[x] and arms[x] != COSSACKS]
        enemies = [x for x in roster.armies[1 - seat] if steps[x]]
        urgent = self.turns_back and seat == 1 and 0 < clear <= EFFORT
        if urgent:
            goal = {x: min(game.pratzen, key=distance[place[x]].__getitem__) for x in own}
        elif not self.marches:
            goal = {x: area[place[x]] for x in own}
        elif last and last.turn == turn - 1 and (clear - 1) % RESOLVE:
            goal = last.goal
        else:
            kept = game.goals if clear <= 0 or (self.presses_on and seat == 1) else {}
            goal = _share_out(view, game, own, enemies, kept)

        # The most tired enemy in each area stands for the rest.
        softest = {area[place[x]]: x for x in sorted(enemies, key=fatigue.__getitem__)}
        softest.pop(field.unseen, None)
        need = dict.fromkeys(roster.armies[seat], 0.0)
        for unit in own:
            here = place[unit]
            if far := distance[here][goal.setdefault(unit, area[here])]:
                need[unit] = (2 if arms[unit] == BATTERY else steps[unit] / 2) * FADE**far
                need[unit] += URGENT * urgent
            if near := [softest[x] for x in field.beside[area[here]] if x in softest]:
                need[unit] += max(0, *[x[1] for x in _odds(view, game, unit, near)])
        for unit in roster.detachments[seat] if self.detaches else ():
            if place[unit] == field.unformed and (parent := roster.parent[unit]) in own:
                goal[unit], away = goal[parent], distance[place[parent]]
                need[unit] = DETACH * any(away[x] <= 2 * FULL for x in softest)
        return Plan(turn, goal, need)

    def _command(self, view: State, options: Sequence[str], game: Any, plan: Plan) -> str:
        """Which division to rest, to put under orders, or to activate as a gift."""
        named, fatigue, need = game.roster.named, view.fatigue, plan.need
        # A rest needs time to pay.
        pays = self.rests and game.fatigue_cost and game.turns - view.turn > 2
        limit = game.fresh_turns if pays else game.turns + RESTED
        if options[1].startswith("rest"):
            for option in options[1:]:
                unit = named[option]
                if not need[unit] or (fatigue[unit] >= limit and need[unit] < URGENT):
                    return option
            return "pass"
        best, most, fresh = "pass", 0.0, limit - RESTED if view.active is None else game.turns
        for option in options[1:]:
            unit = named[option]
            if need[unit] > most and (fatigue[unit] <= fresh or need[unit] >= URGENT):
                best, most = option, need[unit]
        return best


def _share_out(
    view: State, game: Any, own: list[int], enemies: list[int], kept: dict[int, int]
) -> dict[int, int]:
    """Nearest first, each division goes where it most raises its side's share of the strength."""
    field, arms, (turn, place, steps, *_) = game.field, game.roster.arm, view
    goal = {unit: kept.get(unit, field.area[place[unit]]) for unit in own}
    if not (enemies and (areas := tuple(game.objectives))):
        return goal
    pull, threat, nearest = _pulls(field, areas)
    guess = _guesses(field, game.roster)
    theirs = [guess[x] if place[x] == field.unseen else place[x] for x in enemies]
    sizes, threats = [steps[x] for x in enemies], zip(*[threat[x] for x in theirs], strict=True)
    total = [UNKNOWN + sum(map(mul, sizes, each)) for each in threats]
    stakes = list(map(mul, game.objectives.values(), total))
    walled = {field.area[x] for x in theirs} & field.cover
    too_far = FADE ** (FULL * (game.turns - turn + 1))
    for _, unit in sorted([(nearest[place[x]], x) for x in own]):
        size, weights, most = steps[unit], pull[place[unit]], 0.0
        shut = () if arms[unit] == INFANTRY else walled
        for n, weight in enumerate(() if unit in kept else weights):
            gain = stakes[n] * weight / (total[n] * (total[n] + size * weight))
            if gain > most and weight >= too_far and areas[n] not in shut:
                most, goal[unit] = gain, areas[n]
        if goal[unit] in areas:
            n = areas.index(goal[unit])
            total[n] += size * weights[n]
    return goal


@lru_cache(maxsize=16)
def _pulls(field: AreaField, areas: tuple[int, ...]) -> tuple[list[Any], ...]:
    """From each place: what a friend's step and an enemy's count for at each area; the nearest."""
    far = [[row[area] for area in areas] for row in field.distance]
    pull = [[FADE**halves for halves in row] for row in far]
    return pull, [[x * x for x in row] for row in pull], [min(row) for row in far]


@lru_cache(maxsize=16)
def _guesses(field: AreaField, roster: Roster) -> list[int]:
    """Where to suppose a hidden division: a column at its goal, and any other at its start."""
    whole = [roster.divisions[roster.parent.get(x, x)] for x in range(len(roster.names))]
    return [field.names.index(str(x.goal if x.goal and x.chit else x.at)) for x in whole]


def _act(view: State, options: Sequence[str], game: Any, unit: int, plan: Plan) -> str:
    """The march that gets nearest to the division's goal, or an attack that is worth more."""
    field, roster, place, goal = game.field, game.roster, view.place, plan.goal[unit]
    named, here, marches = roster.named, place[unit], len(options)
    while options[marches - 1] in named:
        marches -= 1
    best, gained = _best_march(field, tuple(options[:marches]), here, goal)
    if marches == len(options):
        return best
    distance, area, prizes = field.distance, field.area, game.objectives
    far, risked = distance[here][goal], GROUND * prizes.get(area[here], 0)
    urge = URGENT if plan.need[unit] >= URGENT else MARCH
    most = urge * gained - BOLDNESS
    for enemy, worth, wins, loses in _odds(view, game, unit, [named[x] for x in options[marches:]]):
        ground = area[place[enemy]]
        if distance[ground][goal] < far:
            worth += wins * (GROUND * prizes.get(ground, 0) + urge * FULL)
        if (worth := worth - loses * risked) > most:
            best, most = roster.attack[enemy], worth
    return best


@lru_cache(maxsize=50_000)
def _best_march(field: AreaField, orders: tuple[str, ...], here: int, goal: int) -> tuple[str, int]:
    """The order that leads nearest to the goal, and the half moves that it gains."""
    left = [field.distance[field.leads_to.get(order, here)][goal] for order in orders]
    return orders[left.index(min(left))], field.distance[here][goal] - min(left)


def _odds(view: State, game: Any, unit: int, enemies: list[int]) -> list[Odds]:
    """Rough odds, since the exact ones would take longer than the battle."""
    place, steps, fatigue = view[1:4]
    arms, vigours, field = game.roster.arm, game.vigours, game.field
    arm, ours, size = arms[unit], vigours[fatigue[unit]] / 100, steps[unit]
    if arm in (SKIRMISHERS, BATTERY):
        hits = ours * (game.bombardment if arm == BATTERY else game.skirmish) / 10
        return [(enemy, hits, 0, 0) for enemy in enemies]
    found: list[Odds] = []
    goes_in = game.morale * ours / 10
    for enemy in enemies:
        their_arm, ground = arms[enemy], field.area[place[enemy]]
        theirs = vigours[fatigue[enemy]] / 100
        if their_arm == COSSACKS:
            theirs *= game.cossack_worth / 100
        covered = their_arm == INFANTRY and ground in field.cover
        if arm == CAVALRY:
            wins, loss = _chance(size * ours - steps[enemy] * theirs), game.charge_loss
            gain = wins * min(loss, steps[enemy]) - (1 - wins) * min(loss, size)
            found.append((enemy, 0 if covered else gain, wins, 1 - wins))
        elif their_arm == SKIRMISHERS:
            found.append((enemy, 0, 1, 0))
        elif covered:
            wins = goes_in * _chance(size * ours - steps[enemy] * theirs - game.fire / 10)
            found.append((enemy, 2 * wins - 1 - goes_in * game.fire / 10, wins, 1 - wins))
        else:
            morale = game.morale - game.shock + (game.uphill if ground in field.heights else 0)
            stands = morale * theirs / 10
            found.append((enemy, goes_in - stands, goes_in * (1 - stands), 1 - goes_in))
    return found


def _chance(lead: float) -> float:
    """About the chance to win a struggle of a d10 each, with this lead in steps."""
    return 0.0 if lead < -5.8 else 1.0 if lead > 6.6 else 0.47 + 0.08 * lead


STRATEGIES = {
    marshal.name: marshal
    for marshal in (
        Marshal("marshal"),
        Marshal("presses on", presses_on=True),
        Marshal("turns back", turns_back=True),
        Marshal("never detaches", detaches=False),
        Marshal("never rests", rests=False),
        Marshal("never marches", marches=False),
    )
}
