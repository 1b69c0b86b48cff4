"""Ways to play a hand in a melee."""

from bisect import bisect_left
from collections.abc import Sequence
from random import Random
from typing import Any

from gamelab.engine import Bot, bots

from ..models.melee import COPIES, RANKS
from ..state import FACE_DOWN, NO_CARD, View

GUESSES = 16


def unseen(view: View, decks: int) -> list[int]:
    """The cards that the enemy might hold."""
    seen = (*view.hand, *view.played, view.card)
    return [r for r in range(1, RANKS + 1) for _ in range(COPIES * decks - seen.count(r))]


def strike_high(view: View, cards: Sequence[int], play: Any) -> int:
    """Strike with the highest card, and parry with the lowest."""
    return max(cards) if view.card == NO_CARD else min(cards)


def parry_high(view: View, cards: Sequence[int], play: Any) -> int:
    """Strike with the lowest card, and parry with the highest."""
    return min(cards) if view.card == NO_CARD else max(cards)


def cheapest_parry(view: View, cards: Sequence[int], play: Any) -> int:
    """Strike with the highest card; parry with the lowest that holds, or throw the lowest away."""
    return max(cards) if view.card == NO_CARD else cards[_cheapest(cards, view.card)]


def feint(view: View, cards: Sequence[int], play: Any) -> int:
    """Parry as `cheapest_parry` does, but strike with the lowest card."""
    return min(cards) if view.card == NO_CARD else cards[_cheapest(cards, view.card)]


def search(view: View, cards: Sequence[int], play: Any) -> int:
    """Try each card against `GUESSES` hands that the enemy might hold, and count the hits.

    Both hands are played out as `cheapest_parry` would. `gl.bots.search` works too, but it sees
    only who wins, and the dice drown that signal.
    """
    if view.card > 0:
        # Any other parry spends a better card for the same result.
        choices = sorted({cards[0], cards[_cheapest(cards, view.card)]})
    else:
        choices = sorted(set(cards))
    if len(choices) == 1:
        return choices[0]
    # Guesses follow from the view, which keeps the bot pure.
    guesser, pack = Random(hash(view)), unseen(view, play.game.decks)
    hits = dict.fromkeys(choices, 0)
    for _ in range(GUESSES):
        theirs = sorted(guesser.sample(pack, view.enemy_cards + (view.card == FACE_DOWN)))
        strike = theirs.pop() if view.card == FACE_DOWN else view.card
        for card in choices:
            ours = list(cards)
            ours.remove(card)
            if strike == NO_CARD:
                hits[card] += _net_hits(card, ours, theirs.copy(), play.game.face_down)
            else:
                hits[card] -= strike > card
                if ours and theirs:
                    hits[card] += _net_hits(ours.pop(), ours, theirs.copy(), play.game.face_down)
    return max(choices, key=hits.__getitem__)


def _cheapest(cards: Sequence[int], strike: int) -> int:
    """The place of that parry in a sorted hand. Against a hidden card, it is the middle."""
    if strike == FACE_DOWN:
        return (len(cards) - 1) // 2
    return bisect_left(cards, strike) % len(cards)


def _net_hits(card: int, ours: list[int], theirs: list[int], face_down: bool) -> int:
    """Our hits less theirs, from our strike with `card` until a hand is empty."""
    net, sign = 0, 1
    while True:
        if card > theirs.pop(_cheapest(theirs, FACE_DOWN if face_down else card)):
            net += sign
        if not (ours and theirs):
            return net
        ours, theirs, sign = theirs, ours, -sign
        card = ours.pop()


#: Strongest first, as `python benchmarks ecw cards` measures them.
STRATEGIES: dict[str, Bot] = {
    "search": search,
    "cheapest parry": cheapest_parry,
    "feint": feint,
    "strike high": strike_high,
    "random": bots.random,
    "parry high": parry_high,
}
