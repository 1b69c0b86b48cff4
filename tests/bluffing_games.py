"""Games with secrets or blind choices whose values are known, written as a user would."""

from dataclasses import dataclass

import numpy as np
from small_games import Kuhn, game

import gamelab as gl


def secret(step, view, start=0, players=2, **more):
    methods = {"view": lambda self, state, seat: view(state, seat), **more}
    return type("Trial", (type(game(step, start, players)),), methods)()


def blind(table, players=2):
    """One blind choice, with scores from an array that has an axis for each seat and one more."""
    table = np.array(table, dtype=float)

    def step(state, play):
        picks = play.together({seat: range(table.shape[seat]) for seat in range(players)})
        return gl.End(scores=table[tuple(picks.values())].tolist())

    return type("Blind", (type(game(step, players=players)),), {"plays_for": "score"})()


class KuhnForChips(Kuhn):
    plays_for = "score"


class Leduc(gl.Game):
    """Leduc hold'em: six cards, an ante of 1, bets of 2 and then 4, and two raises a round."""

    plays_for = "score"
    #: A card's rank is its whole part.
    pack = (0, 0, 1, 1, 2, 2)

    def start(self):
        return (), "", (1, 1)

    def step(self, state, play):
        cards, bets, pot = state
        if len(cards) < 2 + bets.count("/"):
            left = list(self.pack)
            for card in cards:
                left.remove(card)
            return (*cards, play.draw(left)), bets, pot
        current = bets.rpartition("/")[2]
        seat = len(current) % 2
        options = ("fold",) * (pot[0] != pot[1]) + ("call",) + ("raise",) * (current.count("r") < 2)
        move = play.choose(seat, options)
        if move == "fold":
            return _paid(1 - seat, pot[seat])
        stake = max(pot) + (move == "raise") * (4 if "/" in bets else 2)
        pot, bets = ((pot[0], stake) if seat else (stake, pot[1])), bets + move[0]
        if move == "raise" or not current:
            return cards, bets, pot
        if "/" not in bets:
            return cards, bets + "/", pot
        first, second = (card // 1 + 10 * (card // 1 == cards[2] // 1) for card in cards[:2])
        return _paid(int(second > first), stake * (first != second))

    def view(self, state, seat):
        cards, bets, _ = state
        return cards[seat : seat + 1], cards[2:], bets


def _paid(winner, chips):
    return gl.End(scores=(-chips, chips) if winner else (chips, -chips))


@dataclass(frozen=True)
class LiarsDice(gl.Game):
    """One die each, with the top face wild. The view shows only the last bid."""

    sides: int = 6

    def start(self):
        return (), -1, 0

    def step(self, state, play):
        dice, bid, seat = state
        if not dice:
            return (play.roll(f"d{self.sides}"), play.roll(f"d{self.sides}")), bid, seat
        move = play.choose(seat, [*range(bid + 1, 2 * self.sides), *["liar"] * (bid >= 0)])
        if move != "liar":
            return dice, move, 1 - seat
        count, face = divmod(bid, self.sides)
        true = sum(die in (face + 1, self.sides) for die in dice) > count
        return gl.End(winner=1 - seat if true else seat)

    def view(self, state, seat):
        return state[0][seat : seat + 1], state[1]


@dataclass(frozen=True)
class Goofspiel(gl.Game):
    """Each prize is turned up at random and bid for blind; a tie discards it."""

    cards: int = 5

    def start(self):
        hand = tuple(range(1, self.cards + 1))
        return hand, (hand, hand), 0

    def step(self, state, play):
        prizes, hands, lead = state
        prize = play.draw(prizes)
        bids = play.together({0: hands[0], 1: hands[1]})
        lead += prize * ((bids[0] > bids[1]) - (bids[0] < bids[1]))
        if len(prizes) == 1:
            return gl.End(winner=None if lead == 0 else int(lead < 0))
        return _less(prizes, prize), (_less(hands[0], bids[0]), _less(hands[1], bids[1])), lead


def _less(cards, card):
    return tuple(each for each in cards if each != card)


BEATS = {"rock": ("scissors",), "paper": ("rock", "well"), "scissors": ("paper",)}
BEATS["well"] = "rock", "scissors"


@dataclass(frozen=True)
class Well(gl.Game):
    """Rock, paper, scissors and well. With `again`, a tie is thrown again."""

    again: bool = False

    def start(self):
        return "ready"

    def step(self, state, play):
        picks = play.together({0: tuple(BEATS), 1: tuple(BEATS)})
        if picks[0] == picks[1]:
            return state if self.again else gl.End()
        return gl.End(winner=0 if picks[1] in BEATS[picks[0]] else 1)
