"""Three ways to play: passive, opportunist and unifying."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from gamelab.chance import checks

from . import rules
from .data import Theatre
from .models import MAX_ARMIES, battle
from .rules import leader_at
from .state import BRITAIN, FALL_BACK, FIGHT_ON, HALT, Board, Move, Order, Position

#: No more armies are added to an attack that is this likely to win, while others have a use.
ENOUGH = 0.8
#: A side retreats, if it has somewhere to go, when it is less likely than this to be left alone.
HOPELESS = 0.25
Parties = dict[int, list[Move]]


@dataclass(frozen=True)
class Chief:
    """A bot that keeps an army in each area, takes empty ones, and attacks at `nerve` or better.

    `nerve` is a chance to win the battle; with None it never attacks. It spares its own colour,
    and sends armies that it cannot keep to Britain if it can. One who `unifies` attacks only in
    Ireland, spares nobody, and throws those armies in at any odds.

    >>> from gamelab.games.britannia import Ireland
    >>> Ireland().strategies()["opportunist"]
    Chief(nerve=0.6, unifies=False)
    """

    nerve: float | None
    unifies: bool = False

    def __post_init__(self) -> None:
        checks.flag("unifies", self.unifies)
        if self.nerve is not None and checks.chance("nerve", self.nerve).ndim:
            raise TypeError(f"nerve must be one chance or None, not {self.nerve!r:.60}.")

    def __call__(self, view: Position, options: Sequence[Any], play: Any) -> Any:
        # Always taking the first of equal targets would doom whoever is first in the map file.
        best = self._shortlist(view, options, play.game)
        return best[0] if len(best) == 1 else play.draw(best)

    def _shortlist(self, view: Position, options: Sequence[Any], game: Any) -> tuple[Any, ...]:
        theatre, armies = game.theatre, view.board.armies
        if view.phase == "move":
            knobs = game.has_boats(view), game.strait_alone, game.armies_per_area
            return _plan(self, theatre, view.board, view.nation, *knobs)
        if view.phase == "retreat":
            return _stand_or_run(theatre, view, options)
        if options[0].area == BRITAIN and self.nerve is None:
            return (options[0],)
        return _homes(theatre, armies, tuple(options), view.phase == "muster")


@rules.remembered
def _homes(
    theatre: Theatre, armies: tuple[int, ...], options: tuple[Order, ...], raising: bool
) -> tuple[Order, ...]:
    """A new army joins the weakest Irish stack; Brian joins the strongest, which also disbands."""
    homes = {order: theatre.number[order.area] for order in options if order.area != BRITAIN}
    if raising:
        return _best({order: (x in theatre.irish, -armies[x]) for order, x in homes.items()})
    return _best({order: armies[area] for order, area in homes.items()})


@rules.remembered
def _plan(
    chief: Chief,
    theatre: Theatre,
    board: Board,
    nation: str,
    boats: bool,
    strait_alone: bool,
    per_area: int,
) -> tuple[Move | str, ...]:
    stacks = rules.stacks_of(board, nation)
    surplus = sum(stacks) - per_area * sum(map(bool, stacks[: len(theatre.areas)]))
    spare = _spare_moves(theatre, board, rules.moves(theatre, board, nation, boats, strait_alone))
    advances, landings = {}, {}
    afloat = sum(stacks[sea] for sea in theatre.seas)
    for to, parties in spare.items():
        if to in theatre.areas and board.holders[to] != nation:
            worth, needed = _advance(chief, theatre, board, nation, to, parties, surplus)
            if worth:
                advances[_party(parties, needed)] = worth
        if to in theatre.areas and stacks[to] and afloat:
            landing = [x for x in parties if theatre.number[x.origin] in theatre.seas]
            if landing and (afloat > surplus or (chief.unifies and board.attackers[to])):
                landings[_party(landing, 1)] = -stacks[to]
    if advances or landings:
        return _best(advances or landings)
    leaving = [x for to in theatre.britain for x in spare.get(to, ()) if not x.leader]
    if leaving and surplus > afloat and not any(board.attackers):
        return (_party(leaving, 1),)
    return (HALT,)


def _best(worths: Mapping[Any, Any]) -> tuple[Any, ...]:
    top = max(worths.values())
    return tuple(option for option, worth in worths.items() if worth == top)


def _advance(
    chief: Chief,
    theatre: Theatre,
    board: Board,
    nation: str,
    to: int,
    parties: list[Move],
    surplus: int,
) -> tuple[float, int]:
    """How pressing it is to enter an area, or 0 if it is not, and how many more armies to send.

    An attack already begun comes first, then an empty area, then the best chance to win.
    """
    holder = board.holders[to]
    if not holder:
        return 2, 1
    friendly = theatre.seat[holder] == theatre.seat[nation]
    if chief.nerve is None or (to not in theatre.irish if chief.unifies else friendly):
        return 0, 0
    stacks, most = rules.stacks_of(board, nation), {move.origin: move.armies for move in parties}
    there, more = stacks[to], min(sum(most.values()), max(rules.room(theatre, stacks, to), 1))
    led = bool(leader_at(board, nation, to)) or any(move.leader for move in parties)
    enemy = board.armies[to], theatre.difficult[to], led, bool(leader_at(board, holder, to))
    chances = [_odds(there + extra, *enemy)[0] for extra in range(more + 1)]
    if chances[0] >= ENOUGH:
        return 0, 0
    needed = next((n for n, chance in enumerate(chances) if chance >= ENOUGH), more)
    if there:
        return 3, needed
    if chances[-1] >= chief.nerve:
        return chances[-1], needed
    return (chances[-1], min(surplus, more)) if chief.unifies and surplus > 0 else (0, 0)


def _spare_moves(theatre: Theatre, board: Board, options: Sequence[Any]) -> Parties:
    """The moves that abandon no area, by where they end, the smallest from each origin first."""
    found: Parties = {}
    number = theatre.number
    for move in options[1:]:
        origin = number[move.origin]
        if move.armies < board.armies[origin] or origin in theatre.seas:
            found.setdefault(number[move.to], []).append(move)
    return found


def _party(parties: list[Move], needed: int) -> Move:
    return max(parties, key=lambda move: (move.leader, -abs(move.armies - needed)))


def _stand_or_run(theatre: Theatre, view: Position, options: Sequence[Any]) -> tuple[Any, ...]:
    board, area = view.board, rules.battlefield(view.board)
    sides = board.attackers[area], board.armies[area]
    leaders = (bool(leader_at(board, x, area)) for x in (view.nation, board.holders[area]))
    win, _, loss = _odds(*sides, theatre.difficult[area], *leaders)
    ways: list[Order] = [x for x in options[1:] if theatre.number[x.area] not in theatre.britain]
    if ways and (loss if ways[0].words == FALL_BACK else win) < HOPELESS:
        return _best({order: -board.armies[theatre.number[order.area]] for order in ways})
    return (FIGHT_ON,)


@cache
def _odds(attackers: int, defenders: int, difficult: bool, *leaders: bool) -> tuple[float, ...]:
    sides = min(attackers, MAX_ARMIES), min(defenders, MAX_ARMIES)
    odds = battle(*sides, "difficult" if difficult else "clear", *leaders)
    # Rounded, so that a chance exactly on a threshold falls the same way on every machine.
    return tuple(round(chance, 9) for chance in odds)


STRATEGIES = {
    "unifying": Chief(nerve=0.4, unifies=True),
    "opportunist": Chief(nerve=0.6),
    "passive": Chief(nerve=None),
}
