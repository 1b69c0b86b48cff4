"""`Piles`: the cards of one player in a deck-builder."""

from typing import Any, NamedTuple

from gamelab.chance import checks
from gamelab.chance.checks import brief
from gamelab.engine.game import Play


class Piles(NamedTuple):
    """A draw pile, a hand and a discard pile, for a game's state. Each method gives new piles.

    The piles are kept sorted, so that equal positions merge: the shuffle is in the drawing. Cards
    can be any values that sort, such as names.

    >>> import gamelab as gl
    >>> piles = Piles(deck=("ace",), discard=("king", "queen"))
    >>> gl.odds(lambda play: "king" in piles.draw(2, play).hand).p(True)
    0.5
    >>> piles.gain("jack").cards
    ('ace', 'jack', 'king', 'queen')
    """

    deck: tuple[Any, ...] = ()
    hand: tuple[Any, ...] = ()
    discard: tuple[Any, ...] = ()

    @property
    def cards(self) -> tuple[Any, ...]:
        """Every card, whichever pile it is in."""
        return _sorted(*self.deck, *self.hand, *self.discard)

    def draw(self, count: int, play: Play) -> "Piles":
        """Draw `count` cards at random into the hand, or as many as there are.

        When the deck is empty and a card is wanted, the discard pile becomes the deck.
        """
        if type(count) is not int or count < 0:
            count = checks.one_whole("count", count, 0)
        deck, hand, discard = list(_sorted(*self.deck)), list(self.hand), self.discard
        for _ in range(min(count, len(deck) + len(discard))):
            if not deck:
                deck, discard = list(_sorted(*discard)), ()
            hand.append(card := play.draw(tuple(deck)))
            deck.remove(card)
        return Piles(tuple(deck), _sorted(*hand), _sorted(*discard))

    def gain(self, *cards: Any) -> "Piles":
        """Put new cards on the discard pile."""
        return Piles(self.deck, self.hand, _sorted(*self.discard, *cards))

    def trash(self, *cards: Any) -> "Piles":
        """Take these cards out of the hand, and out of the game."""
        hand = list(self.hand)
        for card in cards:
            if card not in hand:
                raise ValueError(f"{brief(card)} is not in the hand, {brief(tuple(hand))}.")
            hand.remove(card)
        return Piles(self.deck, tuple(hand), self.discard)

    def put_down(self, *cards: Any) -> "Piles":
        """Move these cards from the hand to the discard pile. `*piles.hand` moves them all."""
        return self.trash(*cards).gain(*cards)


def _sorted(*cards: Any) -> tuple[Any, ...]:
    try:
        return tuple(sorted(cards))
    except TypeError:
        raise TypeError(f"Piles need cards that sort, such as names, not {brief(cards)}.") from None
