"""Dice, pools and cards beside icepool. An argument picks the cases whose names hold it.

Each timing is the CPU time of one call in a freshly forked process, so no cache holds anything of
the question. Before it, both libraries answer small questions about other dice, which loads their
code. The best of 15 is shown, or of as many as fit in a second. Answers must agree.
"""

import gc
import sys
from typing import NamedTuple

import icepool as ice
import numpy as np
from harness import apart, timed

import gamelab as gl

MIXED = {12: 3, 10: 4, 8: 5, 6: 6}
CARDS = dict.fromkeys(range(1, 10), 20)
RANKS = dict.fromkeys(range(2, 15), 4)
FACTORS = np.arange(1, 41)
# As deep as gamelab follows an exploding d10.
DEPTH = int(gl.d(10).explode().outcomes[-1]) // 10
SIXES = int(gl.d(6).explode().outcomes[-1]) // 6


def our_melee():
    deck = gl.deck(CARDS)
    lead = deck.deal(10).sum() - deck.deal(8).sum()
    luck = gl.d(100) - gl.d(100)
    return luck.under(FACTORS[:, None] * lead.outcomes) @ lead.chances


def their_melee():
    deck = ice.Deck(CARDS)
    lead = deck.deal(10).sum() - deck.deal(8).sum()
    luck = ice.d(100) - ice.d(100)
    return [float((f * lead > luck).probability(True)) for f in FACTORS.tolist()]


def their_successes():
    hits = [(ice.d(10) >= target).map({True: 1, False: 0}) for target in range(2, 11)]
    return [[n @ hit for hit in hits] for n in range(1, 31)]


def their_exploding():
    """Every chain of sixes ends in one lower die, and the die dropped is one of those.

    Told so, icepool is far quicker than with its own `explode_to_pool`.
    """
    sixes = (ice.d(6) == 6).map({True: 6, False: 0}).explode(depth=SIXES)
    return ice.d(5).pool(20).highest(19).sum() + 20 @ sixes


class Case(NamedTuple):
    target: int
    ours: object
    theirs: object


CASES = {
    "100d6": Case(100, lambda: 100 @ gl.d(6), lambda: 100 @ ice.d(6)),
    "1000d6": Case(1000, lambda: 1000 @ gl.d(6), lambda: 1000 @ ice.d(6)),
    "100d20 keep 10": Case(
        30,
        lambda: gl.pool(100, gl.d(20)).highest(10).sum(),
        lambda: ice.d(20).pool(100).highest(10).sum(),
    ),
    "10d10 compounding keep 5": Case(
        20,
        lambda: gl.pool(10, gl.d(10).explode()).highest(5).sum(),
        lambda: ice.d(10).explode(depth=DEPTH).pool(10).highest(5).sum(),
    ),
    "successes, 30 pools x 9 targets": Case(
        30,
        lambda: gl.pool(np.arange(1, 31)[:, None], gl.d(10)).count(at_least=np.arange(2, 11)),
        their_successes,
    ),
    "cards x factor + d100, 40 factors": Case(100, our_melee, their_melee),
    "4d6 keep 3": Case(
        1,
        lambda: gl.pool(4, gl.d(6)).highest(3).sum(),
        lambda: ice.d(6).pool(4).highest(3).sum(),
    ),
    'the notation "4d6kh3"': Case(
        1, lambda: gl.dice("4d6kh3"), lambda: ice.d(6).pool(4).highest(3).sum()
    ),
    'the notation "20d6!dl1"': Case(1, lambda: gl.dice("20d6!dl1"), their_exploding),
    "ranks 1, 8, 9, 16 of 16d12": Case(
        1,
        lambda: gl.pool(16, gl.d(12)).pick(0, 7, 8, 15).sum(),
        lambda: ice.d(12).pool(16)[[int(i in (0, 7, 8, 15)) for i in range(16)]].sum(),
    ),
    "sets in 13d10": Case(
        1, lambda: gl.pool(13, gl.d(10)).sets(), lambda: ice.d(10).pool(13).all_counts()
    ),
    "20d10 keep 10": Case(
        1,
        lambda: gl.pool(20, gl.d(10)).highest(10).sum(),
        lambda: ice.d(10).pool(20).highest(10).sum(),
    ),
    "3d12+4d10+5d8+6d6 keep 5": Case(
        1,
        lambda: sum(gl.pool(n, gl.d(sides)) for sides, n in MIXED.items()).highest(5).sum(),
        lambda: ice.Pool({ice.d(sides): n for sides, n in MIXED.items()}).highest(5).sum(),
    ),
    "largest set in 10d10": Case(
        1, lambda: gl.pool(10, gl.d(10)).largest_set(), lambda: ice.d(10).pool(10).largest_count()
    ),
    "longest run in 10d10": Case(
        1,
        lambda: gl.pool(10, gl.d(10)).longest_run(),
        lambda: ice.d(10).pool(10).largest_straight(),
    ),
    "poker ranks": Case(
        1, lambda: gl.deck(RANKS).deal(5).sets(), lambda: ice.Deck(RANKS).deal(5).all_counts()
    ),
}


def warm_up():
    for n in (2, 3):
        gl.pool(n, gl.d(3).explode(times=1)).highest(2).sum(), n @ gl.d(3)
        gl.dice(f"{n}d3kl1"), gl.dice(f"{n}d20!dh1")
        gl.pool(n, gl.d(3)).largest_set(), gl.pool([1, n], gl.d(3)).count(at_least=[1, 2])
        gl.deck({1: 2, 2: 2}).deal(n).sum().under(3), gl.deck({1: 2, 2: 2}).deal(n).sets()
        ice.d(3).explode(depth=1).pool(n).highest(2).sum(), n @ ice.d(3)
        ice.d(3).pool(n).largest_count(), (ice.d(3) >= 2).map({True: 1, False: 0})
        ice.Deck({0: 2, 1: 2}).deal(n).sum(), ice.Deck({0: 2, 1: 2}).deal(n).all_counts()


def chances(answer, setting=()):
    """Either library's answer as a flat dict of floats."""
    if isinstance(answer, ice.Die):
        return {(*setting, x): n / answer.denominator() for x, n in answer.items()}
    if isinstance(answer, gl.Dist):
        outcomes = answer.outcomes.tolist()
        return {(*at[:-1], outcomes[at[-1]]): p for at, p in np.ndenumerate(answer.chances)}
    if isinstance(answer, float):
        return {setting: answer}
    return {k: p for i, part in enumerate(answer) for k, p in chances(part, (*setting, i)).items()}


def once(name, side):
    sys.setrecursionlimit(20_000)  # icepool recurses once for each die
    warm_up()
    gc.disable()
    seconds, answer = timed(getattr(CASES[name], side))
    return seconds, chances(answer)


def least(name, side):
    runs = []
    while len(runs) < 15 and sum(run[0] for run in runs) < 1:
        runs.append(apart(once, name, side, start="fork"))
    return min(runs, key=lambda run: run[0])


def main(wanted=""):
    print(f"{'case':<36}{'gamelab ms':>11}{'icepool ms':>12}{'ratio':>9}{'target':>8}")
    for name, case in CASES.items():
        if wanted in name:
            (ours, got), (theirs, expected) = least(name, "ours"), least(name, "theirs")
            for key in got.keys() | expected.keys():
                a, b = got.get(key, 0), expected.get(key, 0)
                assert abs(a - b) <= 1e-12 * b + 1e-15, (name, key, a, b)
            ratio = theirs / ours
            row = f"{name:<36}{ours * 1e3:>11.2f}{theirs * 1e3:>12.2f}{ratio:>9.1f}{case.target:>8}"
            print(row + ("  missed" if ratio < case.target else ""))


if __name__ == "__main__":
    main(*sys.argv[1:2])
