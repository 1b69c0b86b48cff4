"""The whole battle. There is no map: each division fights the one opposite, then the nearest."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from gamelab.engine import Bot, End, Game, Play, knob

from .. import rules
from ..bots.battle import STRATEGIES
from ..data import usual_army
from ..models.attrition import MELEE_POINTS, TOKEN_BONUS
from ..rules import Forces
from ..state import LEVELS, SET_UP, SIDES, Division, Field, Unit, check_unit

NEXT_PHASE = {"fire": "morale", "morale": "melee", "melee": "administration"}
UNITS_LEFT = ("Royalist units", "Parliament units")


@dataclass(frozen=True)
class Battle(Game):
    """Royalists, in seat 0, attack Parliament on its ridge. The last side with units wins.

    docs/ecw.md holds each rule against the designer's article, and describes the fit.

    Args:
        factor, sides, levels: As in `melee`, from which melees are drawn. So cards are played
            at random.
        threshold, spread: A general's Loss Threshold is diced evenly within `spread` of it.
        desertion: The chance that each point over it costs a unit.
        cleared: Whether a test wipes those points.
        first_test: The first bound with such a test.
        firing: The shots of a full division in a bound. Beyond one for each musket and gun, some
            fire again, and the shots fall in step with those units.
        melees: How many a division fights in a bound, against each division that it faces.
        tokens: The green tokens that a side gains in a bound.
        morale_pass, morale_bonus: The highest d100 that passes, and what a token adds to it.
        army: A division's units, from `ecw.army(path)`. The sides take the first
            `royalist_units` and `parliament_units` of them.
        ridge: Parliament's extra cards in a melee against the division opposite.
        approach: The bounds of fire alone, while the Royalists advance. It is fitted.
        charge: The extra melees on each front in the bound when they arrive. It is fitted.
        other_cards: What every hand gets from sources that the designer does not name.

    >>> import gamelab as gl
    >>> game = Battle(divisions=1)
    >>> gl.simulate(game, game.strategies()["melee"], games=50).unfinished
    0.0
    """

    divisions: int = knob(3, 1, 3)
    factor: int = knob(5, 1, 100)
    sides: int = knob(100, 1, 100)
    threshold: int = knob(12, 5, 30)
    spread: int = knob(2, 0, 4)
    desertion: float = knob(0.5, 0.1, 1.0)
    cleared: bool = knob(False, choices=(False, True), assumed=True)
    first_test: int = knob(1, 1, 5, assumed=True)
    royalist_units: int = knob(10, 9, 10, assumed=True)
    parliament_units: int = knob(9, 9, 10, assumed=True)
    firing: int = knob(3, 1, 5, assumed=True)
    melees: int = knob(2, 1, 4, assumed=True)
    tokens: int = knob(2, 1, 6, assumed=True)
    morale_pass: int = knob(70, 50, 90, assumed=True)
    morale_bonus: int = knob(10, 5, 30, assumed=True)
    army: tuple[Unit, ...] | None = None
    levels: str = knob(LEVELS[0], choices=LEVELS, assumed=True)
    ridge: int = knob(2, 0, 4, assumed=True)
    approach: int = knob(4, 0, 5, assumed=True)
    charge: int = knob(4, 0, 6, assumed=True)
    other_cards: int = knob(2, 0, 4, assumed=True)
    players = 2
    seat_names = ("the King", "Parliament")

    def __post_init__(self) -> None:
        self.check_knobs()
        needed = max(self.royalist_units, self.parliament_units)
        units = self._units()
        if not isinstance(units, tuple) or len(units) < needed:
            raise ValueError(f"army must be a tuple of {needed} Units or more, not {units!r:.60}.")
        for unit in units:
            check_unit("each of army", unit)

    def _units(self) -> tuple[Unit, ...]:
        return usual_army() if self.army is None else self.army

    @cached_property
    def _mustered(self) -> list[tuple[Unit, ...]]:
        return [self._units()[:size] for size in (self.royalist_units, self.parliament_units)]

    def start(self) -> str:
        return SET_UP

    def step(self, field: Any, play: Play) -> Field | End:
        if field == SET_UP:
            return self._new_bound(1, self._muster(play), [0, 0], play)
        bound, phase, (royalists, parliament) = field
        forces = [list(royalists), list(parliament)]
        tokens = [royalists[0].tokens, parliament[0].tokens]
        if phase == "administration":
            self._administer(bound, forces, play)
            standing = {seat for seat in (0, 1) for each in forces[seat] if each.units}
            if len(standing) == 2:
                return self._new_bound(bound + 1, forces, tokens, play)
            return End(winner=min(standing, default=None))
        if phase == "fire":
            self._fire(forces, tokens, play)
        elif phase == "morale":
            self._test_morale(forces, tokens, play)
        else:
            self._fight(bound, forces, tokens, play)
        play.tally(f"tokens on {phase}", royalists[0].tokens + parliament[0].tokens - sum(tokens))
        phase = NEXT_PHASE[phase]
        if phase == "melee" and bound <= self.approach:
            phase = NEXT_PHASE[phase]
        return Field(bound, phase, tuple(map(rules.supplied, forces, tokens)))

    def _muster(self, play: Play) -> Forces:
        dice = rules.thresholds(self.threshold, self.spread)
        forces = [
            [Division(units, play.roll(dice)) for _ in range(self.divisions)]
            for units in self._mustered
        ]
        play.tally("dice", 2 * self.divisions * (self.spread > 0))
        edge = sum(r.threshold - p.threshold for r, p in zip(*forces, strict=True))
        play.record("threshold edge", edge)
        play.record("flank threshold", forces[1][0].threshold)
        return forces

    def _new_bound(self, bound: int, forces: Forces, tokens: list[int], play: Play) -> Field:
        play.tally("bounds")
        tokens = [tokens[0] + self.tokens, tokens[1] + self.tokens]
        return Field(bound, "fire", tuple(map(rules.supplied, forces, tokens)))

    def _fire(self, forces: Forces, tokens: list[int], play: Play) -> None:
        dice = all_hits = 0
        for seat, side in enumerate(forces):
            shots = [rules.shots(each.units, self._mustered[seat], self.firing) for each in side]
            if not any(shots):
                continue
            spent = rules.spend(tokens, seat, "fire", 0, play)
            roll, enemies = play.roll("d100") - TOKEN_BONUS * spent, forces[1 - seat]
            dice += 1 + sum(shots)
            for place, count in enumerate(shots):
                if count and (hits := play.roll(rules.volley(count, roll))):
                    aim = rules.nearest(enemies, place)
                    enemies[aim] = rules.suffer(enemies[aim], hits, enemies[aim].hit + hits)
                    all_hits += hits
        play.tally("dice", dice)
        play.tally("hits", all_hits)

    def _test_morale(self, forces: Forces, tokens: list[int], play: Play) -> None:
        dice = failures = 0
        for seat, side in enumerate(forces):
            later = sum([each.hit for each in side])
            dice += later
            for place, each in enumerate(side):
                failed = 0
                for _ in range(each.hit):
                    later -= 1
                    spent = rules.spend(tokens, seat, "morale", later, play)
                    failed += play.roll("d100") > self.morale_pass + self.morale_bonus * spent
                if each.hit:
                    side[place] = rules.suffer(each, failed)
                failures += failed
        play.tally("dice", dice)
        play.tally("failed morale", failures)

    def _fight(self, bound: int, forces: Forces, tokens: list[int], play: Play) -> None:
        melees = self.melees + self.charge * (bound == self.approach + 1)
        # A unit fights or supports once in a bound, and fighting comes first.
        free = [[list(each.units) for each in side] for side in forces]
        clashes = []
        for royal, rebel in rules.fronts(forces):
            lines = free[0][royal], free[1][rebel]
            for _ in range(min(melees, *map(len, lines))):
                clashes.append(((royal, rebel), [rules.take(line, play) for line in lines]))
        for number, (places, units) in enumerate(clashes, 1):
            bids, cards = rules.bid(tokens, len(clashes) - number, play), []
            for seat, place in enumerate(places):
                reserve, ours, theirs = free[seat][place], units[seat], units[1 - seat]
                hand = rules.hand_size(ours, theirs, support=bool(reserve), tokens=bids[seat])
                cards.append(hand + self.other_cards)
                del reserve[-1:]
            # The slope is no help against a division that comes along the ridge from the flank.
            cards[1] += self.ridge * (places[0] == places[1])
            winner = play.roll(rules.melee_winner(*cards, self.factor, self.sides, self.levels))
            if winner != "tie":
                loser = 1 - SIDES.index(winner)
                place = places[loser]
                forces[loser][place] = rules.suffer(forces[loser][place], MELEE_POINTS)
            play.tally("cards played", sum(cards))
        play.tally("melees", len(clashes))
        play.tally("dice", 2 * len(clashes))

    def _administer(self, bound: int, forces: Forces, play: Play) -> None:
        flank = forces[1][0]
        for seat, side in enumerate(forces):
            for place, each in enumerate(side):
                if each.units and each.points > each.threshold and bound >= self.first_test:
                    side[place] = self._desert(seat, each, play)
            play.record(UNITS_LEFT[seat], sum([len(each.units) for each in side]))
        # The flank is Parliament's first division, which stands for the one in the report.
        if len(forces[1][0].units) < len(flank.units) == self.parliament_units:
            play.record("flank first loss", bound)
            play.record("flank points", flank.points)
        if flank.units and not forces[1][0].units:
            play.record("flank gone", bound)
            play.record("flank enemy lost", self.royalist_units - len(forces[0][0].units))

    def _desert(self, seat: int, division: Division, play: Play) -> Division:
        units, dice = list(division.units), division.points - division.threshold
        lost = min(play.roll(rules.successes(dice, self.desertion)), len(units))
        if lost == len(units):
            units.clear()
        else:
            for _ in range(lost):
                kinds = tuple(dict.fromkeys(units))
                units.remove(play.choose(seat, kinds) if len(kinds) > 1 else kinds[0])
        play.tally("dice", dice)
        play.tally("desertion tests")
        play.tally("deserters", lost)
        points = (division.threshold if self.cleared else division.points) + lost
        return Division(tuple(units), division.threshold, points, division.tokens)

    def describe(self, view: Any) -> str:
        if view == SET_UP:
            return "The generals are about to dice for their Loss Thresholds."
        stage = "advancing on" if view.bound <= self.approach else "at"
        lines = [f"Bound {view.bound}, {view.phase}. The Royalists are {stage} the ridge."]
        for name, side in zip(SIDES, view.forces, strict=True):
            lines.append(f"{name}: green tokens {side[0].tokens}.")
            for number, each in enumerate(side, 1):
                kinds = [unit.kind for unit in each.units]
                units = ", ".join(f"{kinds.count(kind)} {kind}" for kind in dict.fromkeys(kinds))
                ledger = f"loss points {each.points} of {each.threshold}"
                lines.append(f"{name} {number}: {f'{units}; {ledger}' if units else 'gone'}.")
        return "\n".join(lines)

    def strategies(self) -> dict[str, Bot]:
        return dict(STRATEGIES)
