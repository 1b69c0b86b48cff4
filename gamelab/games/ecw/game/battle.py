"""The whole battle. There is no map: each division fights the one opposite, then the nearest."""

from dataclasses import dataclass
from typing import Any

from gamelab.engine import Bot, End, Game, Play, knob

from .. import rules
from ..bots.battle import STRATEGIES
from ..data import usual_army
from ..models.attrition import MELEE_POINTS, TOKEN_BONUS
from ..rules import Forces
from ..state import PHASES, SET_UP, SHOOTERS, SIDES, Division, Field, Unit, check_unit


@dataclass(frozen=True)
class Battle(Game):
    """Royalists, in seat 0, attack Parliament. The last side with units wins; if neither, a tie.

    A general's Loss Threshold is diced evenly within `spread` of `threshold`. In each bound a
    division gains `tokens`, fires with up to `firing` muskets and guns, and fights `melees` against
    each division that it faces. Morale passes on `morale_pass` or less on a d100, and a token adds
    `morale_bonus`. Tests for desertion begin in bound `first_test`; points are kept after them,
    unless `cleared`. Melees are drawn from the exact `melee`, with its `factor` and `sides`, so
    cards are played at random. `army` is a division's units, from `ecw.army(path)`; the sides take
    the first `royalist_units` and `parliament_units` of them.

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
    first_test: int = knob(1, 1, 4, assumed=True)
    royalist_units: int = knob(10, 9, 10, assumed=True)
    parliament_units: int = knob(9, 9, 10, assumed=True)
    firing: int = knob(3, 1, 5, assumed=True)
    melees: int = knob(2, 1, 4, assumed=True)
    tokens: int = knob(2, 1, 4, assumed=True)
    morale_pass: int = knob(70, 50, 90, assumed=True)
    morale_bonus: int = knob(10, 5, 30, assumed=True)
    army: tuple[Unit, ...] | None = None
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

    def start(self) -> str:
        return SET_UP

    def step(self, field: Any, play: Play) -> Field | End:
        if field == SET_UP:
            return self._new_bound(1, self._muster(play), play)
        bound, phase = field.bound, field.phase
        forces = [list(side) for side in field.forces]
        if phase == "fire":
            self._fire(forces, play)
        elif phase == "morale":
            self._test_morale(forces, play)
        elif phase == "melee":
            self._fight(forces, play)
        else:
            self._administer(bound, forces, play)
            standing = [seat for seat in (0, 1) if any(each.units for each in forces[seat])]
            if len(standing) == 2:
                return self._new_bound(bound + 1, forces, play)
            return End(winner=standing[0] if standing else None)
        return Field(bound, PHASES[PHASES.index(phase) + 1], tuple(map(tuple, forces)))

    def _muster(self, play: Play) -> Forces:
        dice = rules.thresholds(self.threshold, self.spread)
        forces = [
            [Division(self._units()[:size], play.roll(dice)) for _ in range(self.divisions)]
            for size in (self.royalist_units, self.parliament_units)
        ]
        play.tally("dice", 2 * self.divisions * (self.spread > 0))
        edge = sum(r.threshold - p.threshold for r, p in zip(*forces, strict=True))
        play.record("threshold edge", edge)
        play.record("flank threshold", forces[1][0].threshold)
        return forces

    def _new_bound(self, bound: int, forces: Forces, play: Play) -> Field:
        play.tally("bounds")
        supplied = (
            tuple(rules.gain(each, 0, self.tokens) if each.units else each for each in side)
            for side in forces
        )
        return Field(bound, PHASES[0], tuple(supplied))

    def _fire(self, forces: Forces, play: Play) -> None:
        for seat, place in rules.standing(forces):
            shots = min(self.firing, sum(u.kind in SHOOTERS for u in forces[seat][place].units))
            if not shots:
                continue
            spent = rules.spend(forces, seat, place, "fire", 0, play)
            hits = play.roll(rules.volley(shots, play.roll("d100") - TOKEN_BONUS * spent))
            play.tally("dice", 1 + shots)
            play.tally("hits", hits)
            enemies = forces[1 - seat]
            aim = rules.nearest(enemies, place)
            units, threshold, points, tokens, hit = enemies[aim]
            hit = min(hit + hits, len(units))
            enemies[aim] = Division(units, threshold, points + hits, tokens, hit)

    def _test_morale(self, forces: Forces, play: Play) -> None:
        for seat, place in rules.standing(forces):
            tests, failed = forces[seat][place].hit, 0
            for later in reversed(range(tests)):
                spent = rules.spend(forces, seat, place, "morale", later, play)
                failed += play.roll("d100") > self.morale_pass + self.morale_bonus * spent
            units, threshold, points, tokens, _ = forces[seat][place]
            forces[seat][place] = Division(units, threshold, points + failed, tokens)
            play.tally("dice", tests)
            play.tally("failed morale", failed)

    def _fight(self, forces: Forces, play: Play) -> None:
        # A unit fights or supports once in a bound, and fighting comes first.
        free = [[list(each.units) for each in side] for side in forces]
        clashes = []
        for royal, rebel in rules.fronts(forces):
            lines = free[0][royal], free[1][rebel]
            for _ in range(min(self.melees, *map(len, lines))):
                clashes.append(((royal, rebel), [rules.take(line, play) for line in lines]))
        for number, (places, units) in enumerate(clashes, 1):
            offers = {}
            for seat, place in enumerate(places):
                later = sum(other[seat] == place for other, _ in clashes[number:])
                offers[seat] = rules.offers(forces[seat][place].tokens, "melee", later)
            bids, cards = play.together(offers), []
            for seat, place in enumerate(places):
                reserve, spent = free[seat][place], bids[seat].tokens
                ours, theirs = units[seat], units[1 - seat]
                cards.append(rules.hand_size(ours, theirs, support=bool(reserve), tokens=spent))
                del reserve[-1:]
                forces[seat][place] = rules.gain(forces[seat][place], 0, -spent)
                play.tally("tokens on melee", spent)
            winner = play.roll(rules.melee_winner(*cards, self.factor, self.sides))
            if winner != "tie":
                loser = 1 - SIDES.index(winner)
                place = places[loser]
                forces[loser][place] = rules.gain(forces[loser][place], MELEE_POINTS, 0)
            play.tally("cards played", sum(cards))
        play.tally("melees", len(clashes))
        play.tally("dice", 2 * len(clashes))

    def _administer(self, bound: int, forces: Forces, play: Play) -> None:
        # The flank is Parliament's first division, which stands for the one in the report.
        flank = forces[1][0]
        if flank.units and bound == rules.reported_bounds():
            play.record("flank points", flank.points)
        for seat, place in rules.standing(forces):
            division = forces[seat][place]
            if bound >= self.first_test and division.points > division.threshold:
                forces[seat][place] = self._desert(seat, division, play)
        if flank.units and not forces[1][0].units:
            play.record("flank gone", bound)
            play.record("flank enemy lost", self.royalist_units - len(forces[0][0].units))
        for name, side in zip(("Royalist units", "Parliament units"), forces, strict=True):
            play.record(name, sum(len(each.units) for each in side))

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
        lines = [f"Bound {view.bound}, {view.phase}."]
        for name, side in zip(SIDES, view.forces, strict=True):
            for number, each in enumerate(side, 1):
                kinds = [unit.kind for unit in each.units]
                units = ", ".join(f"{kinds.count(kind)} {kind}" for kind in dict.fromkeys(kinds))
                ledger = f"loss points {each.points} of {each.threshold}; tokens {each.tokens}"
                lines.append(f"{name} {number}: {f'{units}; {ledger}' if units else 'gone'}.")
        return "\n".join(lines)

    def strategies(self) -> dict[str, Bot]:
        return dict(STRATEGIES)
