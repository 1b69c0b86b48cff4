import itertools
import math
from collections import Counter, defaultdict
from fractions import Fraction

import icepool
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gamelab as gl
from gamelab import d, pool

quick = settings(derandomize=True, max_examples=80, deadline=None)
faces = st.lists(st.integers(-2, 5) | st.just(10**9), min_size=1, max_size=3)
groups = st.lists(st.tuples(st.integers(0, 2), faces), min_size=1, max_size=2)
KEEP = {
    "highest": lambda roll, k: roll[max(len(roll) - k, 0) :],
    "lowest": lambda roll, k: roll[:k],
    "middle": lambda roll, k: roll[max(len(roll) - k + 1, 0) // 2 :][:k],
    "drop_highest": lambda roll, k: roll[: max(len(roll) - k, 0)],
    "drop_lowest": lambda roll, k: roll[k:],
}
keeps = st.lists(st.tuples(st.sampled_from(list(KEEP)), st.integers(0, 4)), max_size=2)


def longest_run(roll):
    return max(n for n in range(len(roll) + 1) if n == 0 or has_run(set(roll), n))


def has_run(roll, n):
    return any(roll >= set(range(x, x + n)) for x in roll)


QUESTIONS = [
    (lambda p: p.sum(), sum),
    (lambda p: p.sum(lambda x: x % 3 - 1), lambda r: sum(x % 3 - 1 for x in r)),
    (lambda p: p.sum(lambda x: Fraction(x, 3)), lambda r: Fraction(sum(r), 3)),
    (lambda p: p.count(at_least=1, at_most=3), lambda r: sum(1 <= x <= 3 for x in r)),
    (lambda p: p.count([0, 2]), lambda r: r.count(0) + r.count(2)),
    (lambda p: p.largest_set(), lambda r: max(Counter(r).values(), default=0)),
    (lambda p: p.longest_run(), longest_run),
    (lambda p: p.sets(), lambda r: tuple(sorted(Counter(r).values(), reverse=True))),
    (lambda p: p.map(tuple), tuple),
]


def table(dist):
    return {x: p for x, p in zip(dist.outcomes.tolist(), dist.chances.tolist(), strict=True) if p}


def tally(pairs):
    found = defaultdict(Fraction)
    for outcome, chance in pairs:
        found[outcome] += chance
    return dict(found)


def changed(rolls, change):
    return tally((change(roll), chance) for roll, chance in rolls.items())


def paired(a, b, join):
    return tally((join(x, y), p * q) for x, p in a.items() for y, q in b.items())


def joined(a, b):
    return paired(a, b, lambda x, y: tuple(sorted(x + y)))


def chain(sides, on=None, times=0, less=0, off=0):
    """Every way that one die and the dice it adds can fall."""
    ways = []
    for face in sides:
        more = chain(sides, on, times - 1, less, less) if times and face == on else {(): 1}
        ways += joined({(face - off,): Fraction(1, len(sides))}, more).items()
    return tally(ways)


def both_ways(spec, steps, fractions=True, times=0, less=0):
    """A pool, and every roll of it listed by brute force."""
    built = sum(pool(n, gl.die(sides, fractions=fractions)) for n, sides in spec)
    if times:
        built = (built.penetrate if less else built.explode)(times=times)
    rolls = {(): Fraction(1)}
    for n, sides in spec:
        for _ in range(n):
            rolls = joined(rolls, chain(sides, max(sides), times, less))
    for rule, k in steps:
        built = getattr(built, rule)(k)
        rolls = changed(rolls, lambda roll, rule=rule, k=k: KEEP[rule](roll, k))
    return built, rolls


def check(built, rolls, fractions=True):
    for ask, brute in QUESTIONS:
        expected = changed(rolls, brute)
        if not fractions:
            expected = pytest.approx(expected, rel=1e-12, abs=0)
        assert table(ask(built)) == expected


@quick
@given(groups, keeps, st.booleans(), st.integers(0, 2), st.integers(0, 1))
def test_pools_match_brute_force(spec, steps, fractions, times, less):
    times = times if sum(n for n, _ in spec) < 4 else 0
    check(*both_ways(spec, steps, fractions, times, less), fractions)


@settings(quick, max_examples=30)
@given(groups, keeps, groups, keeps, st.booleans())
def test_two_pools_match_brute_force(ours, our_steps, theirs, their_steps, fractions):
    a, a_rolls = both_ways(ours, our_steps, fractions)
    b, b_rolls = both_ways(theirs, their_steps, fractions)
    left = paired(a_rolls, b_rolls, lambda x, y: tuple((Counter(x) - Counter(y)).elements()))
    check(a.cancel(b), left, fractions)
    check(a.cancel(b).lowest(1), changed(left, lambda roll: roll[:1]), fractions)
    best = changed(joined(a_rolls, b_rolls), lambda roll: roll[-2:])
    check((a + b).highest(2), best, fractions)
    for ties in ("win", "tie", "loss"):

        def score(x, y, ties=ties):
            pairs = zip(x[::-1], y[::-1], strict=False)
            names = ("win" if i > j else "loss" if i < j else ties for i, j in pairs)
            return gl.symbols(**Counter(names))

        assert table(a.pairs(b, ties=ties)) == pytest.approx(paired(a_rolls, b_rolls, score))


@settings(quick, max_examples=40)
@given(
    st.lists(st.tuples(st.integers(1, 6), st.integers(2, 12)), min_size=1, max_size=3),
    st.integers(1, 5),
    st.sampled_from(["highest", "lowest"]),
)
def test_larger_pools_match_icepool(spec, k, rule):
    ours = getattr(sum(pool(n, d(sides)) for n, sides in spec), rule)(k)
    theirs = getattr(icepool.Pool([icepool.d(s) for n, s in spec for _ in range(n)]), rule)(k)
    for got, peer in [
        (ours.sum(), theirs.sum()),
        (ours.largest_set(), theirs.largest_count()),
        (ours.longest_run(), theirs.largest_straight()),
    ]:
        expected = {x: peer.probability(x) for x in peer if peer[x]}
        assert table(got) == pytest.approx(expected, rel=1e-12, abs=0)


@pytest.mark.parametrize("less", [0, 1])
def test_only_kept_dice_explode_when_the_keep_comes_first(less):
    kept, rolls = both_ways([(3, [1, 2, 3])], [("highest", 2)])
    ways = []
    for roll, chance in rolls.items():
        grown = {roll: chance}
        for _ in range(roll.count(3)):
            grown = joined(grown, chain([1, 2, 3], 3, 1, less, less))
        ways += grown.items()
    check((kept.penetrate if less else kept.explode)(times=2), tally(ways))


@pytest.mark.parametrize("ranks", [(0,), (0, -1), (1, 3), (4, 0, 2), (-2, 0), (0, 1, 2, 3, 4)])
def test_picked_ranks_match_every_roll(ranks):
    dice = pool(3, d(4, fractions=True)) + pool(2, d(3, fractions=True))
    rolls = [sorted(x) for x in itertools.product(*[range(1, 5)] * 3, *[range(1, 4)] * 2)]
    kept = tally((tuple(sorted(x[i] for i in ranks)), Fraction(1, len(rolls))) for x in rolls)
    for ask, expected in QUESTIONS:
        assert table(ask(dice.pick(*ranks))) == changed(kept, expected)
    assert table(dice.pick(*ranks).highest(1).sum()) == changed(kept, max)


def test_ranks_and_sets_in_large_pools():
    assert pool(16, d(12)).pick(0, 7, 8, 15).sum().at_least(30) == pytest.approx(0.135475521871)
    three_pairs = math.comb(10, 3) * math.factorial(13) / 2**3 / 10**13
    assert pool(13, d(10)).sets().p((2, 2, 2) + (1,) * 7) == pytest.approx(three_pairs)
    assert pool(3, d(6)).pick(np.arange(3)).sum().mean().sum() == pytest.approx(10.5)
    with pytest.warns(UserWarning, match=r"Did you mean \(2, 2, 1\)"):
        pool(5, d(6)).sets().p((2, 2))
    assert pool(d(2), d(6)).pick(1).count().p(0) == pytest.approx(0.5)
    with pytest.raises(ValueError, match="rank 16, but the pool has at most 16 dice"):
        pool(16, d(12)).pick(1, 8, 9, 16).sum()
    with pytest.raises(ValueError, match="rank twice"):
        pool(3, d(6)).pick(1, 1)
    with pytest.raises(TypeError, match="each rank by itself"):
        pool(3, d(6)).pick([0, 2])


@pytest.mark.parametrize("fractions", [False, True])
@pytest.mark.parametrize("on", [[6], [5, 6], [1], [3]])
def test_dice_sorted_in_tiers_match_icepool(on, fractions):
    ours = pool(9, d(6, fractions=fractions)).explode(on, times=1).drop_lowest(2).drop_highest()
    theirs = icepool.d6.explode_to_pool(9, on, depth=1)[2:-1].sum()
    expected = {x: n / theirs.denominator() for x, n in theirs.items() if n}
    assert table(ours.sum()) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("text", ["4d6kh3", "2d20kl1", "5d8dh2", "20d20dl9", "3d1kh2", "3d6kh3"])
def test_the_shortcut_agrees_with_the_parser(text):
    quick, parsed = gl.dice(text), gl.dice(f" {text}")
    assert quick == parsed
    assert quick.reading == parsed.reading


def test_a_rolled_number_of_dice():
    die = d(3, fractions=True)
    sizes = [both_ways([(n, [1, 2, 3])], [("drop_lowest", 1)], times=1)[1] for n in range(3)]
    rolls = tally((roll, chance / 3) for each in sizes for roll, chance in each.items())
    check(pool(die - 1, die).explode(times=1).drop_lowest(), rolls)


@pytest.mark.parametrize("sides", [[0, 1], [0, 2, 4, 4], [1, 2], [0, 1, 10**9]])
def test_a_rolled_count_mixes_the_sums(sides):
    rolls = [(sum(r), n) for n in (0, 1, 4) for r in itertools.product(sides, repeat=n)]
    got = gl.die([0, 1, 4], fractions=True) @ gl.die(sides, fractions=True)
    assert table(got) == tally((x, Fraction(1, 3 * len(sides) ** n)) for x, n in rolls)
    assert pool(d(700), d(6)).count(6).mean() == pytest.approx(350.5 / 6, rel=1e-12)


def test_a_batch_is_each_of_its_settings():
    counts, sides, numbers = [0, 2, 4], [3, 6], [1, 2]
    grid = np.ix_(counts, sides, numbers)
    for ask in [
        lambda p, k: p.highest(k).sum(),
        lambda p, k: p.count(at_least=k + 1),
        lambda p, k: p.lowest(2).count(k),
        lambda p, k: p.explode(times=k).largest_set(),
        lambda p, k: p.explode(k).sum(),
        lambda p, k: p.pairs(pool(k, d(4))),
    ]:
        batch = ask(pool(grid[0], d(grid[1])), grid[2])
        for i, j, k in np.ndindex(3, 2, 2):
            one = table(ask(pool(counts[i], d(sides[j])), numbers[k]))
            # A batch follows every explosion as far as its longest one needs.
            got = {x: p for x, p in table(batch[i, j, k]).items() if x in one or p > 1e-14}
            assert got == pytest.approx(one, abs=1e-13)


def test_tails_keep_their_digits():
    best = pool(100, d(20)).highest(10).sum()
    assert best.p(10) == pytest.approx(20.0**-100, rel=1e-12, abs=0)
    assert best.p(11) == pytest.approx(100 * 20.0**-100, rel=1e-12, abs=0)
    rare = gl.die({0: 1, 1: 1e-30})
    assert pool(5, rare).highest(2).sum().p(2) == pytest.approx(1e-59, rel=1e-12, abs=0)
    many = pool(10_000, d(1000)).highest(1).sum()
    assert many.at_most(990) == pytest.approx(float(Fraction(99, 100) ** 10_000), rel=1e-12, abs=0)


def test_unbounded_pools_carry_their_cut():
    wild = d(6).explode()
    for roll in [
        pool(4, wild).highest(3).sum(),
        pool(4, d(6)).explode().highest(3).sum(),
        pool(2, d(6)).explode().largest_set(),
        pool(wild, d(4)).lowest(1).sum(),
        pool(3, d(6)).explode().count(at_least=5),
    ]:
        assert 0 < roll.cut < 1e-14
        assert roll.chances.sum() == pytest.approx(1, abs=1e-13)
    exact = pool(2, d(4, fractions=True)).explode().highest(2).sum()
    assert float(1 - exact.chances.sum()) == pytest.approx(exact.cut, rel=1e-9, abs=0)


def test_published_values():
    assert pool(10, d(10).explode()).highest(5).sum().mean() == pytest.approx(44.8910968719, 1e-11)
    assert pool(5, d(10)).explode([9, 10]).count(at_least=8).mean() == pytest.approx(1.875, 1e-12)
    assert pool(5, d(6, fractions=True)).largest_set().p(5) == Fraction(1, 1296)
    six = d(6, fractions=True)
    risk = pool(3, six).pairs(pool(2, six), ties="loss").marginal("win")
    assert table(risk) == {n: Fraction(x, 7776) for n, x in enumerate([2275, 2611, 2890])}


def test_labels_and_functions_that_roll_again():
    die = gl.die({"skull": 3, "shield": 2, "blank": 1}, fractions=True)
    assert pool(3, die).count("skull").p(2) == Fraction(3, 8)
    assert pool(2, die).sum({"skull": 2, "shield": 1, "blank": 0}).mean() == Fraction(8, 3)
    assert pool(2, die).explode("skull").count("skull").mean() == pytest.approx(2)
    assert pool(2, d(2)).map(lambda r: d(6) if r[0] == r[1] else 0).mean() == pytest.approx(1.75)


def test_symbol_dice_match_enumeration():
    sides = [{"hit": 1}, {"hit": 2, "crit": 1}, {}, {"block": 1, "crit": -1}]
    die = gl.die(sides, fractions=True)
    rolls = tally(
        (tuple(sum(f.get(k, 0) for f in roll) for k in ("hit", "crit", "block")), Fraction(1, 64))
        for roll in itertools.product(sides, repeat=3)
    )
    for total in (3 @ die, die + die + die, (pool(1, die) + pool(2, die)).sum()):
        assert table(total.map(lambda s: (s.hit, s["crit"], s.block))) == rolls
        net = total.cancel("hit", "block").marginal("hit")
        assert table(net) == changed(rolls, lambda r: max(r[0] - r[2], 0))
    assert (10 @ die).p({"block": 10, "crit": -10}) == Fraction(1, 4**10)
    assert (0 @ die).p({}) == (2 @ gl.die([{}])).p({}) == 1
    assert (die + {"hit": 1}).marginal("hit").mean() == Fraction(7, 4)
    assert pool(2, d(2)).highest().sum(lambda x: {"hit": x}).p({"hit": 2}) == 0.75


@quick
@given(faces, st.integers(-2, 5), st.integers(0, 3), st.booleans())
def test_rerolls_and_explosions_match_brute_force(sides, on, times, fractions):
    die, on = gl.die(sides, fractions=fractions), sides[on % len(sides)]
    same = (lambda x: x) if fractions else pytest.approx
    assert table(die.explode(on, times)) == same(changed(chain(sides, on, times), sum))
    assert table(die.penetrate(on, times)) == same(changed(chain(sides, on, times, 1), sum))
    rolls = list(itertools.product(sides, repeat=times + 1))
    stands = tally((next((x for x in r if x != on), on), Fraction(1, len(rolls))) for r in rolls)
    assert table(die.reroll(on, times)) == same(stands)


def test_unbounded_rolls_and_batches():
    sides = np.array([2, 6, 100])
    assert d(sides).explode().mean() == pytest.approx(sides * (sides + 1) / (2 * sides - 2), 1e-13)
    assert table(d(6).explode(3, times=0)) == table(d(6).explode(7)) == table(d(6))
    assert d(6).explode(times=[0, 1]).mean() == pytest.approx([3.5, 3.5 * 7 / 6])
    assert d(6).reroll(np.array([1, 6]), times=None).mean() == pytest.approx([4, 3])
    assert table(d(6, fractions=True).reroll(lambda x: x < 5, None)) == {5: 0.5, 6: 0.5}
    assert d(6).reroll(range(1, 6), 100).p(1) == pytest.approx((5 / 6) ** 100 / 6, 1e-12, abs=0)


def test_the_largest_promised_rolls_work():
    assert pool(10_000, d(6)).sum().std() == pytest.approx(math.sqrt(35e4 / 12))
    assert pool(10_000, d(6)).highest(3).sum().p(18) == pytest.approx(1)
    assert d(1_000_000).reroll(1, times=None).mean() == pytest.approx(500_001)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: d(1).explode(), "never ends"),
        (lambda: d(6).explode().explode(), "no highest"),
        (lambda: pool(2, d(1)).explode(), "never ends"),
        (lambda: d(6).reroll(lambda x: x <= 6, times=None), "never ends"),
        (lambda: d(1000).explode(lambda x: x > 1), "limit"),
        (lambda: d(10_000).explode(lambda x: x > 2000), "too many"),
        (lambda: pool(999_999_999, d(6)).highest(3).sum(), "limit"),
        (lambda: pool(5_000, d(100)).highest(2_500).sum(), "limit"),
        (lambda: pool(30, d(20)).map(sum), "limit"),
        (lambda: pool(3, d(10**6)).largest_set(), "limit"),
        (lambda: d(2000) @ d(6, fractions=True), "fractions"),
        (lambda: pool(2, gl.die([{"hit": 1}, {}])).count("hit"), "marginal"),
        (lambda: pool(-1, d(6)), "count must be"),
        (lambda: pool(2, 6), "die must be"),
        (lambda: pool(2, d(6)).highest(1.5), "k must be"),
        (lambda: pool(2, d(6)) + 1, "bonus"),
        (lambda: pool(2, gl.die(["a", "b"])).highest(), "no order"),
        (lambda: pool(1, gl.die(["a", "b"])).sum(), "Cannot add"),
        (lambda: pool(2, gl.die(["hit", "miss"])).count("hits"), "Did you mean 'hit'"),
        (lambda: gl.die([{"hit": 1}]).marginal("hits"), "Did you mean 'hit'"),
        (lambda: pool(2, d(6)).pairs(pool(2, d(6)), ties="defender"), "ties must be"),
        (lambda: (pool(1, d(6)) + pool(1, d(8))).highest().explode(), "Explode first"),
    ],
)
def test_refusals_say_why(make, words):
    with pytest.raises((ValueError, TypeError), match=words):
        make()
