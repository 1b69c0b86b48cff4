"""Market Day: a small deck-builder, made up for the learning guide."""

from dataclasses import dataclass
from typing import NamedTuple

import gamelab as gl

COINS = {"penny": 1, "shilling": 2, "crown": 3, "pedlar": 1, "bailiff": 1}
DRAWS = {"pedlar": 1, "caravan": 2}
POINTS = {"cottage": 1, "farm": 3, "manor": 6, "debt": -1}
PRICES = {"cottage": 2, "shilling": 3, "farm": 5, "crown": 6, "manor": 8}
ACTIONS = ("furnace", "pedlar", "caravan", "bailiff")


class Table(NamedTuple):
    turn: int
    manors: int
    piles: tuple[gl.Piles, gl.Piles]
    coins: int | None = None  # None until the hand has been played


@dataclass(frozen=True)
class Market(gl.Game):
    """Play five cards, buy one, and have the most points when the manors run out."""

    furnace: int = gl.knob(3, 2, 7)
    pedlar: int = gl.knob(4, 2, 7)
    caravan: int = gl.knob(3, 3, 9)
    bailiff: int = gl.knob(6, 2, 7)
    seat_names = ("the first player", "the second player")
    plays_for = "win"

    def start(self):
        piles = gl.Piles(deck=("cottage",) * 3 + ("penny",) * 7)
        return Table(turn=0, manors=8, piles=(piles, piles))

    def step(self, table, play):
        seat, turn, manors, coins = table.turn % 2, table.turn, table.manors, None
        mine, theirs = table.piles[seat], table.piles[1 - seat]
        if table.coins is None:
            mine, theirs, coins = self.play_hand(mine, theirs, play)
        else:
            prices = PRICES | {card: getattr(self, card) for card in ACTIONS}
            card = play.choose(seat, ["nothing", *(x for x in prices if prices[x] <= table.coins)])
            if card != "nothing":
                play.tally(f"{card}s")
                mine = mine.gain(card)
            turn, manors = turn + 1, manors - (card == "manor")
        piles = (theirs, mine) if seat else (mine, theirs)
        if turn == 60 or not manors:
            return gl.End(scores=[sum(POINTS.get(x, 0) for x in each.cards) for each in piles])
        return Table(turn, manors, piles, coins)

    def describe(self, table):
        decks = [
            ", ".join(f"{x.cards.count(c)} {c}" for c in sorted({*x.cards})) for x in table.piles
        ]
        owned = f"The first player owns {decks[0]}; the second {decks[1]}."
        spend = f" Coins to spend: {table.coins}." * (table.coins is not None)
        return f"{table.manors} manors left. {owned}{spend}"

    def play_hand(self, mine, theirs, play):
        """Every card in hand is played. Gives both players' piles, and the coins to spend."""
        size = 0
        while (wanted := 5 + sum(DRAWS.get(card, 0) for card in mine.hand)) > size:
            mine, size = mine.draw(wanted - size, play), wanted
        if "furnace" in mine.hand:  # it burns the worst card in hand
            mine = mine.trash(*[x for x in ("debt", "cottage", "penny") if x in mine.hand][:1])
        if "bailiff" in mine.hand:
            theirs = theirs.gain("debt")
        return mine.put_down(*mine.hand), theirs, sum(COINS.get(card, 0) for card in mine.hand)
