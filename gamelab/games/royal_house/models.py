"""Exact odds for the deal."""

import numpy as np

from gamelab.chance import Array, Dist, Numbers, batched, checks
from gamelab.gamedata import special

from .state import COPIES

MAX_TITLES = 100


@batched
def opening_hand(titles: Numbers = 30, cards: Numbers = 6) -> Dist:
    """The most of any one title in a hand of `cards`: 2 is a pair, and 3 is a Royal House.

    >>> round(opening_hand().at_least(2), 4)
    0.3048
    """
    titles, cards = checks.whole("titles", titles, 1, MAX_TITLES), checks.whole("cards", cards, 1)
    checks.batch_shape(titles=titles, cards=cards)
    _check_deal(titles, cards, "cards")
    # Count hands by their Houses and pairs. A pair or a single card can be had in three ways.
    t, n = titles[..., None], cards[..., None]
    pairs = np.arange(int(cards.max()) // 2 + 1)

    def hands(houses: int) -> Array:
        singles = n - 3 * houses - 2 * pairs
        sets = (
            special.comb(t, houses)
            * special.comb(t - houses, pairs)
            * special.comb(t - houses - pairs, singles)
        )
        return sets * 3.0 ** (pairs + singles)

    plain = hands(0)
    with_house = sum(hands(h).sum(axis=-1) for h in range(1, int(cards.max()) // 3 + 2))
    counts = np.stack([plain[..., 0], plain[..., 1:].sum(axis=-1), with_house], axis=-1)
    return Dist([1, 2, 3], counts / counts.sum(axis=-1, keepdims=True))


@batched
def split_titles(titles: Numbers = 30, cards: Numbers = 6, players: Numbers = 5) -> Numbers:
    """The mean number of titles that two or more players hold, when each is dealt `cards`.

    >>> round(split_titles(), 2)
    6.53
    """
    titles, cards = checks.whole("titles", titles, 1, MAX_TITLES), checks.whole("cards", cards, 1)
    players = checks.whole("players", players, 1, 100)
    checks.batch_shape(titles=titles, cards=cards, players=players)
    _check_deal(titles, cards * players, "cards times players")
    # Place one title's cards: in three hands, two and one, or two hands and the deck.
    size, two = COPIES * titles, special.comb(players, 2)
    ways = special.comb(players, 3) * cards**3 + 2 * two * special.comb(cards, 2) * cards
    ways = ways + two * cards**2 * (size - cards * players)
    mean = titles * ways / special.comb(size, COPIES)
    return mean if np.ndim(mean) else float(mean)


def _check_deal(titles: Array, dealt: Array, name: str) -> None:
    titles, dealt = np.broadcast_arrays(titles, dealt)
    if (over := dealt > COPIES * titles).any():
        few = titles[over][0]
        raise ValueError(f"{name} is {dealt[over][0]}, but titles={few} has {COPIES * few} cards.")
