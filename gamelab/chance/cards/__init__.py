"""Cards and bags: draws without replacement."""

from gamelab.chance.cards.decks import Deck, deck
from gamelab.chance.cards.hands import Hand
