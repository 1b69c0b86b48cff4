"""Generals for the three sectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from ..fields import BEHIND, GONE, LINE
from ..models.combat import assault
from ..state import State

#: A lead in steps that a general thinks safe.
SAFE_LEAD = 8
#: A division leaves its sector only if that adds this much to its side's estimated chance to win.
WORTH_A_MARCH = 0.08


@dataclass(frozen=True)
class General:
    """Rallies the broken, marches to where two sectors can be won, and attacks at good odds."""

    name: str
    rests: bool = True
    attacks: bool = True
    marches: bool = True

    def __repr__(self) -> str:
        return self.name

    def __call__(self, view: State, options: Sequence[str], play: Any) -> str:
        game, unit = play.game, view.active
        if unit is None or options[0] == "pass":
            return self._command(view, options, game)
        here = view.place[unit]
        if here >= BEHIND:
            return "advance"
        if self.marches or here % 2:
            leads = _leads(view.place, view.steps, game.french_divisions)
            way = _way(leads, play.seat, here, view.steps[unit])
            if way:
                march = f"march {way}"
                return march if here % 2 == 0 and march in options else f"edge {way}"
        if self.attacks and options[-1].startswith("attack"):
            return self._target(view, options, game, unit)
        return "hold"

    def _command(self, view: State, options: Sequence[str], game: Any) -> str:
        """Which division to rest, to put under orders, or to activate as a gift."""
        named, place, fatigue = game.roster.named, view.place, view.fatigue
        # A rest needs time to pay, and nobody rests out of the line.
        pays = self.rests and game.fatigue_cost and game.turns - view.turn > 3
        limit = game.fresh_turns if pays else game.turns + 1
        best, most = "pass", 0
        if options[1].startswith("rest"):
            for option in options[1:]:
                unit = named[option]
                if fatigue[unit] >= limit and place[unit] in LINE:
                    return option
            return best
        for option in options[1:]:
            unit = named[option]
            here = place[unit]
            if here >= BEHIND or here % 2:
                need = 200 + view.steps[unit]
            elif fatigue[unit] < limit - 1 or view.active is not None:
                need = 100 - fatigue[unit] - 10 * (here == game.village)
            else:
                continue
            if need > most:
                best, most = option, need
        return best

    def _target(self, view: State, options: Sequence[str], game: Any, unit: int) -> str:
        named, vigours, steps = game.roster.named, game.vigours, view.steps
        ours, village = vigours[view.fatigue[unit]], view.place[unit] == game.village
        best, most, morale, shaken = "hold", -1e-9, game.morale, game.morale - game.shock
        for option in options:
            if (enemy := named.get(option)) is None:
                continue
            theirs = vigours[view.fatigue[enemy]]
            if village:
                rules = game.morale, game.fire, game.garrison_checks
                edge = _assault_edge(rules, steps[unit], steps[enemy], ours, theirs)
            else:
                edge = morale * ours - shaken * theirs
            if edge > most:
                best, most = option, edge
        return best


@lru_cache(maxsize=64)
def _leads(place: tuple[int, ...], steps: tuple[int, ...], french: int) -> tuple[int, int, int]:
    """The French lead in each sector, counting divisions that have retreated from it."""
    at = [0] * (GONE + 1)
    for unit in range(french):
        at[place[unit]] += steps[unit]
    for unit in range(french, len(place)):
        at[place[unit]] -= steps[unit]
    return at[0] + at[BEHIND], at[2] + at[BEHIND + 2], at[4] + at[BEHIND + 4]


@lru_cache(maxsize=100_000)
def _way(french_leads: tuple[int, int, int], seat: int, here: int, steps: int) -> str:
    """Which way a division should go: "left", "right", or "" to stay."""
    leads = [
        (-lead if seat else lead) - steps * (sector == here)
        for sector, lead in zip(LINE, french_leads, strict=True)
    ]
    a, b, c = map(_hope, leads)
    # A sector decides the battle when the other two are split.
    decides = b + c - 2 * b * c, a + c - 2 * a * c, a + b - 2 * a * b
    hopes = [
        weight * (_hope(lead + steps) - now)
        for weight, lead, now in zip(decides, leads, (a, b, c), strict=True)
    ]
    sector = here // 2
    if here % 2:
        return "left" if hopes[sector] >= hopes[sector + 1] else "right"
    hopes[sector] += WORTH_A_MARCH
    goal = hopes.index(max(hopes))
    return "" if goal == sector else "left" if goal < sector else "right"


@cache
def _hope(lead: int) -> float:
    """A guess at the chance to hold a sector with this lead."""
    return min(max(0.5 + lead / (2 * SAFE_LEAD), 0.02), 0.98)


@cache
def _assault_edge(
    rules: tuple[int, int, bool], attacker: int, defender: int, ours: int, theirs: int
) -> float:
    morale, fire, garrison_checks = rules
    tired = {"attacker_vigour": ours, "defender_vigour": theirs}
    odds = assault(morale, fire, attacker, defender, garrison_checks=garrison_checks, **tired)
    return float(odds.p("defender breaks") - odds.p("attacker breaks"))


STRATEGIES = {
    general.name: general
    for general in (
        General("steady"),
        General("never rests", rests=False),
        General("never attacks", attacks=False),
        General("never marches", marches=False),
    )
}
