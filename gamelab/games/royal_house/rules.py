"""Handling piles of cards."""

from gamelab.engine import Play

from .state import COPIES, Cards

TABLE_LIMIT = 3


def joined(cards: Cards, *more: str) -> Cards:
    return tuple(sorted(cards + more))


def due(table: Cards, discard: str) -> int:
    """How many of these face-up cards are discarded at the start of their owner's turn."""
    return 0 if len(table) < TABLE_LIMIT else len(table) if discard == "all" else 1


def staying(table: Cards, discard: str) -> Cards:
    """The face-up cards that will build again on their owner's next turn."""
    return table[due(table, discard) :]


def building(house: Cards, broken_house: str) -> Cards:
    """The titles among these banked cards that still count as Houses."""
    needed = 1 if broken_house == "builds" else COPIES
    return tuple([title for title in dict.fromkeys(house) if house.count(title) >= needed])


def dealt(deck: list[str], count: int, play: Play) -> Cards:
    hand = []
    for _ in range(count):
        hand.append(play.draw(tuple(deck)))
        deck.remove(hand[-1])
    return tuple(sorted(hand))
