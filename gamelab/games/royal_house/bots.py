"""Scripted players. They see only an area and its neighbours, and know nothing of regions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from .rules import TABLE_LIMIT, building, staying
from .state import (
    BANK,
    CAVALRY,
    FORTRESS,
    INFANTRY,
    MARRIAGE,
    MOVE,
    MUSTER,
    NOBODY,
    RECRUIT,
    REVOLT,
    STAY,
    WAIT,
    Cards,
    View,
)

# What an area is worth: for its title, for a rival's unit, for a rival's card, and to a collector
# for each card of that title in hand. These are judgements, and have not been tuned.
TITLE, KILL, CARD, MATCH = 4, 3, 2, 3


@dataclass(frozen=True)
class Ruler:
    """Takes titles and removes rivals. A collector also keeps pairs and hunts their third card."""

    name: str
    collects: bool = False
    banks: bool = True

    @property
    def __name__(self) -> str:
        return self.name

    def __call__(self, view: View, options: Sequence[Any], play: Any) -> Any:
        if view.phase == MOVE:
            if options[0] != STAY:
                return play.draw(options)
            worths = self._moves(view, options, play)
        elif view.phase == BANK:
            return options[0] if self.banks else WAIT
        elif view.phase == MUSTER:
            return _muster(view, options, play.game)
        elif not play.seen:
            worths = [self._card(view, card, play.game) for card in options]
        elif play.seen[0] == MARRIAGE:
            worths = [view.hand_sizes[rival] for rival in options]
        else:
            board = play.game.tables
            areas = [board.place[name] for name in options]
            worths = [TITLE * board.titled[x] + (view.units[x] == NOBODY) for x in areas]
        return _best(options, worths, play)

    def _card(self, view: View, card: str, game: Any) -> int:
        if card in (REVOLT, MARRIAGE):
            return TITLE if card == REVOLT or self.collects else 1
        unit, table = view.units[game.tables.place[card]], view.face_up[view.seat]
        if unit == view.seat:
            worth = 0 if card in table else 2
        else:
            worth = TITLE + 1 if unit == NOBODY or game.occupier == "is removed" else 0
        return worth - 2 * MATCH * (self.collects and (view.hand + table).count(card) > 1)

    def _moves(self, view: View, options: Sequence[str], play: Any) -> list[int]:
        game, seat, units = play.game, view.seat, view.units
        place, titled = game.tables.place, game.tables.titled
        source = play.seen[0] if len(view.unmoved) > 1 else view.unmoved[0]
        home, prizes = TITLE * titled[place[source]], {}
        if view.round < game.rounds:
            prizes = _prizes(view.face_up, view.houses, seat, view.hand if self.collects else ())
            table, house = view.face_up[seat], view.houses[seat]
            if (source in table and source in staying(table, game.discard)) or (
                source in house and source in building(house, game.broken_house)
            ):
                home = -1  # leave, so that next turn's build finds the area empty
        worths = [home + prizes.get(source, 0)]
        for name in options[1:]:
            area = place[name]
            worths.append(TITLE * titled[area] + KILL * (units[area] >= 0) + prizes.get(name, 0))
        return worths


@lru_cache(maxsize=8)
def _prizes(
    face_up: tuple[Cards, ...], houses: tuple[Cards, ...], seat: int, wanted: Cards
) -> dict[str, int]:
    """The worth of each area where a rival's card could be captured."""
    return {
        card: CARD + MATCH * wanted.count(card)
        for rival, (table, house) in enumerate(zip(face_up, houses, strict=True))
        if rival != seat
        for card in table + house
    }


@dataclass(frozen=True)
class Tactician:
    """Blocks rivals' builds, keeps its own clear, strikes first and stays out of reach.

    Its worths were fitted by self-play on Europe, for wins and titles and never for blocs, and
    then rounded. One that `clusters` prefers to reveal a card beside its own units.
    """

    name: str
    clusters: bool = True
    banks: bool = True

    @property
    def __name__(self) -> str:
        return self.name

    def __call__(self, view: View, options: Sequence[Any], play: Any) -> Any:
        game = play.game
        if view.phase == MOVE:
            if options[0] != STAY:
                return self._next_unit(view, game)
            worths = self._moves(view, options, play)
        elif view.phase == BANK:
            return options[0] if self.banks else WAIT
        elif view.phase == MUSTER:
            return _muster(view, options, game)
        elif not play.seen:
            worths = [self._card(view, card, game) for card in options]
        elif play.seen[0] == MARRIAGE:
            worths = [view.hand_sizes[rival] for rival in options]
        else:  # a Revolt's unit moves at once, so one placed beside a rival also removes it
            units, board = view.units, game.tables
            worths = [
                units[board.place[name]] == NOBODY
                and any(units[x] not in (NOBODY, view.seat) for _, x in board.exits[name])
                for name in options
            ]
        return _best(options, worths, play)

    def _card(self, view: View, card: str, game: Any) -> float:
        seat, units, board = view.seat, view.units, game.tables
        table = view.face_up[seat]
        if card in (REVOLT, MARRIAGE):
            # An action puts off the third card, and so the loss of the whole table.
            saves = len(table) == TABLE_LIMIT - 1 and game.discard == "all"
            return (9 if card == REVOLT else 7) + 15 * saves
        area = board.place[card]
        builds = units[area] == NOBODY or (units[area] != seat and game.occupier == "is removed")
        worth = 16.0 * builds - 24 * (card in table) - len(board.entries[area])
        for _, other in board.exits[card]:
            if units[other] == seat:
                worth += 2.5 * self.clusters
            elif units[other] != NOBODY:
                worth -= 1.5
        return worth

    def _next_unit(self, view: View, game: Any) -> str:
        """Attackers go first; units on a build area go last, when there is most room to leave."""
        seat, units, exits = view.seat, view.units, game.tables.exits
        for name in view.unmoved:
            for _, area in exits[name]:
                if NOBODY != units[area] != seat:
                    return name
        for name in view.unmoved:
            if name not in view.face_up[seat] and name not in view.houses[seat]:
                return name
        return view.unmoved[0]

    def _moves(self, view: View, options: Sequence[str], play: Any) -> list[float]:
        game, seat, units = play.game, view.seat, view.units
        board, left = game.tables, game.rounds - view.round
        source = play.seen[0] if len(view.unmoved) > 1 else view.unmoved[0]
        readings = game.discard, game.occupier, game.broken_house, game.house_builds, game.ousted
        claims = _claims(view.face_up, view.houses, view.hand, seat, *readings)
        # In the last round only titles count, and only later seats can answer.
        harmless, worths = NOBODY if left else seat, []
        for name in (source, *options[1:]):
            area = board.place[name]
            kills, threatened = NOBODY != units[area] != seat, False
            for other in board.entries[area]:
                if harmless < units[other] != seat:
                    threatened = True
                    break
            if left:
                worth = (5 + 2 / left) * board.titled[area] + 16 * kills - 7 * threatened
                worths.append(worth + claims.get(name, 0) - 0.75 * len(board.entries[area]))
            else:
                worths.append(board.titled[area] * (17 + 7 * kills - 10 * threatened))
        return worths


@lru_cache(maxsize=8)
def _claims(
    face_up: tuple[Cards, ...],
    houses: tuple[Cards, ...],
    hand: Cards,
    seat: int,
    discard: str,
    occupier: str,
    broken_house: str,
    house_builds: str,
    ousted: str,
) -> dict[str, int]:
    """What a tactician gains by standing where a card will build, or might."""
    prize, deadly = 25, -16
    on_card = prize if occupier == "blocks" else deadly
    on_house = on_card
    if house_builds == "always":
        on_house = prize if ousted == "takes a card" else deadly
    claims = dict.fromkeys(hand, -4)
    for rival, table in enumerate(face_up):
        if rival != seat:
            for card in staying(table, discard):
                claims[card] = on_card
            for card in houses[rival]:
                claims[card] = on_house
    for card in staying(face_up[seat], discard) + building(houses[seat], broken_house):
        claims[card] = claims.get(card, 0) - 15
    return claims


def _muster(view: Any, options: Sequence[str], game: Any) -> str:
    """A fortress where it will block no build of ours; otherwise cavalry, while they last."""
    name = game.tables.names[view.kinds.index(RECRUIT)]
    due = staying(view.face_up[view.seat], game.discard) + view.houses[view.seat]
    if FORTRESS in options and name not in due:
        return FORTRESS
    return CAVALRY if CAVALRY in options else INFANTRY


def _best(options: Sequence[Any], worths: Sequence[float], play: Any) -> Any:
    top = max(worths)
    if worths.count(top) == 1:
        return options[worths.index(top)]
    return play.draw([x for x, worth in zip(options, worths, strict=True) if worth == top])
