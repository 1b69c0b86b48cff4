"""Scripted players. They look one area ahead, and know nothing of regions, blocs or edges."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from .rules import building, due
from .state import BANK, MARRIAGE, MOVE, NOBODY, REVOLT, STAY, WAIT, Cards, View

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
        elif not play.seen:
            worths = [self._card(view, card, play.game) for card in options]
        elif play.seen[0] == MARRIAGE:
            worths = [view.hand_sizes[rival] for rival in options]
        else:
            board = play.game.tables
            areas = [board.place[name] for name in options]
            worths = [TITLE * board.titled[x] + (view.units[x] == NOBODY) for x in areas]
        top = max(worths)
        if worths.count(top) == 1:
            return options[worths.index(top)]
        return play.draw([x for x, worth in zip(options, worths, strict=True) if worth == top])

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
            if (source in table and source in table[due(table, game.discard) :]) or (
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
