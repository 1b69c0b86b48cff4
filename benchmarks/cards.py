"""Card questions in gamelab and icepool: least processor time of 7 runs, on new decks each time."""

import math
from functools import partial
from operator import itemgetter

import icepool
from harness import race

import gamelab as gl

PACK = [(rank, suit) for rank in range(2, 15) for suit in "CDHS"]
NUMBERED = dict.fromkeys(range(1, 10), 20)
RANKS = dict.fromkeys(range(2, 15), 4)


def poker(ranks, flush):
    sets = tuple(sorted(map(ranks.count, set(ranks))))
    straight = len(sets) == 5 and (ranks[4] - ranks[0] == 4 or ranks[3:] == (5, 14))
    return sets, straight, flush


class Poker(icepool.MultisetEvaluator):
    """Card by card, forgetting ranks and suits as soon as they cannot matter."""

    def initial_state(self, order, outcomes, *sizes):
        if order != icepool.Order.Ascending:
            raise icepool.UnsupportedOrder()
        return (), 0, 0, None

    def next_state(self, state, order, card, count):
        sets, held, run, flush = state
        rank, suit = card
        if count:
            held += 1
            flush = suit if flush in (None, suit) else ""
        if suit == "S":
            if held > 1:
                run = -1
            elif run == 4 and rank == 6 and not held:
                run = "wheel"
            elif run == "wheel":
                run = run if not held else 5 if rank == 14 else -1
            elif 0 <= run < 5:
                run = run + 1 if held else -1 if run else 0
            sets, held = (tuple(sorted((*sets, held))) if held else sets), 0
        return sets, held, run, flush

    def final_outcome(self, state, order, outcomes, *sizes):
        return state[0], state[2] == 5, bool(state[3])


def by_pattern():
    hands = gl.deck(PACK).deal(5).pattern(itemgetter(0), ace=14, same=itemgetter(1))
    return hands.map(lambda hand: (hand[0][::-1], hand[1] == 5, hand[2]))


CASES = {
    "poker by pattern": (by_pattern, lambda: Poker().evaluate(icepool.Deck(PACK).deal(5))),
    "poker by map": (
        lambda: gl.deck(PACK).deal(5).map(poker, key=itemgetter(0), same=itemgetter(1)),
        lambda: Poker().evaluate(icepool.Deck(PACK).deal(5)),
    ),
    "poker sets alone": (
        lambda: gl.deck(RANKS).deal(5).sets(),
        lambda: icepool.Deck(RANKS).deal(5).all_counts(),
    ),
    "sum of 10 cards": (
        lambda: gl.deck(NUMBERED).deal(10).sum(),
        lambda: icepool.Deck(NUMBERED).deal(10).sum(),
    ),
    "longest run in 13": (
        lambda: gl.deck(RANKS).deal(13).longest_run(),
        lambda: icepool.Deck(RANKS).deal(13).largest_straight(),
    ),
}


def forgetting(question):
    """icepool's built-in evaluators are shared, and remember their answers."""
    for shared in vars(icepool.evaluator).values():
        getattr(shared, "_cache", {}).clear()
    return question()


if __name__ == "__main__":
    for name, (ours, theirs) in CASES.items():
        (our_time, dist), (their_time, die) = race(ours, partial(forgetting, theirs), runs=7)
        assert all(math.isclose(dist.p(x), n / die.denominator()) for x, n in die.items()), name
        print(f"{name:18} {our_time * 1e3:7.2f} ms   icepool {their_time * 1e3:7.2f} ms")
