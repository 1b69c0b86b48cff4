"""How often each kind of 95% interval holds a truth that is known exactly."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from small_games import game

import gamelab as gl
from gamelab.engine.results import intervals

UNBOUNDED = -math.inf, math.inf
KNOBS = {"a": gl.between(0.0, 1.0), "b": gl.between(0.0, 1.0)}


def covered(truth, spans):
    return np.mean([low - 1e-9 <= truth <= high + 1e-9 for *_, low, high in spans])


def rare_coverage(games, chance, truth, interval):
    """The exact coverage, where `interval` takes a column of ones for a rare event and zeros."""
    counts = np.arange(int(stats.binom.ppf(1 - 1e-6, games, chance)) + 1)
    held = [covered(truth, [interval((np.arange(games) < k) * 1.0)]) for k in counts]
    return stats.binom.pmf(counts, games, chance) @ held


def lottery(prize):
    def step(_, play):
        return gl.End(scores=(prize * all(play.roll("d10") == 1 for _ in range(3)),))

    return game(step, players=1)


SIGHTINGS = 0.1, 0.17, 0.5, 1, 2, 3, 4, 5, 7, 10, 15


@pytest.mark.parametrize("games", [20, 500])
def test_chances(games):
    found = [
        rare_coverage(games, x / games, x / games, lambda won: gl.estimate(won == 1))
        for x in SIGHTINGS
    ]
    assert min(found) > 0.92


@pytest.mark.parametrize("players", [2, 4, 10])
def test_shares_that_are_nearly_always_split(players):
    def interval(won):
        return gl.estimate(np.maximum(won, 1 / players), share=True)

    for chance in np.array(SIGHTINGS) / 200:
        assert rare_coverage(200, chance, chance + (1 - chance) / players, interval) > 0.92


def test_a_share_of_nearly_one_by_rounding_is_as_unsure_as_one():
    assert gl.estimate([1 - 1e-16] * 20, share=True).low == pytest.approx(0.839, abs=1e-3)


@pytest.mark.parametrize("prize", [1000, -1000])
def test_means_of_a_rare_prize(prize):
    for chance in np.array([*SIGHTINGS, 30]) / 500:
        found = rare_coverage(500, chance, prize * chance, lambda won: gl.estimate(prize * won))
        assert found > 0.92


@pytest.mark.parametrize(
    ("shape", "games"),
    [(stats.norm(), 5), (stats.randint(1, 7), 20), (stats.geom(0.2), 30), (stats.lognorm(1), 100)],
)
def test_ordinary_means(shape, games):
    samples = shape.rvs((1000, games), random_state=0)
    assert 0.92 < covered(shape.mean(), map(gl.estimate, samples)) < 0.98


@pytest.mark.parametrize("values", [[0, 0, 0], [0.1 + 0.2, 0.3], [0.1 + 0.2 - 0.3, 0], [1e9] * 9])
def test_no_spread_bounds_nothing(values):
    assert gl.estimate(values)[1:] == UNBOUNDED
    assert str(gl.estimate(values)).endswith("(the sample cannot bound the mean)")


def test_a_prize_of_one_in_a_thousand():
    samples = [gl.simulate(lottery(1000), games=500, seed=seed) for seed in range(30)]
    assert covered(1, [each.intervals["score_0"] for each in samples]) > 0.9
    blank = next(each for each in samples if not each.score[0].mean())
    assert blank.intervals["score_0"] == UNBOUNDED
    assert "cannot bound the mean" in repr(blank) and "inf" not in repr(blank)
    better = [gl.simulate(lottery(3000), games=500, seed=seed) for seed in range(30)]
    for afters in (better, better[::-1], [gl.evaluate(lottery(3000))] * 30):
        tables = [
            gl.compare(*pair).set_index("measure") for pair in zip(samples, afters, strict=True)
        ]
        assert covered(2, [table.loc["score_0", ["low", "high"]] for table in tables]) > 0.9


def test_a_tally_that_one_sample_never_saw_is_not_known_to_be_zero():
    def mine(odds):
        def step(_, play):
            if play.roll(odds) == 1:
                play.tally("gold", 1000)
            return gl.End()

        return game(step)

    pair = [gl.simulate(mine(odds), games=10) for odds in ("d10000", "d2")]
    assert "gold" not in pair[0].tallies
    assert tuple(gl.compare(*pair).set_index("measure").loc["gold", ["low", "high"]]) == UNBOUNDED


@pytest.mark.parametrize("chance", [False, True])
def test_paired_differences_that_few_games_show(chance):
    usual = np.arange(300) // 150 * 1.0 if chance else np.arange(300) % 6 * 1.0
    for often in np.array(SIGHTINGS) / 300:
        found = rare_coverage(
            300, often, often, lambda hit: intervals.difference(usual, usual + hit, chance=chance)
        )
        assert found > 0.92


def test_paired_differences_with_unfinished_games():
    dice, spans = np.random.default_rng(0), []
    for _ in range(600):
        before = dice.geometric(0.2, 60) * 1.0
        after = before + dice.binomial(4, 0.5, 60)
        after[dice.random(60) < 0.3] = np.nan
        spans.append(intervals.difference(before, after))
    assert 0.92 < covered(2, spans) < 0.98


@pytest.mark.parametrize("part", [False, True])
@pytest.mark.parametrize("chance", [0.005, 0.03, 0.5, 0.98])
def test_ratios_of_events_that_cluster_by_game(chance, part):
    dice = np.random.default_rng(0)
    wholes = dice.poisson(5, (600, 100))
    parts = wholes * (dice.random(wholes.shape) < chance)
    spans = [intervals.ratio(*pair, part=part) for pair in zip(parts, wholes, strict=True)]
    assert covered(chance, spans) > 0.92


def test_a_ratio_to_something_that_could_be_zero_is_unbounded():
    assert intervals.ratio([4, 5, 6, 5], [3, -2, 1, -1])[1:] == UNBOUNDED


@pytest.mark.parametrize("level", [0.05, 0.5, 0.95])
@pytest.mark.parametrize("games", [20, 200])
def test_quantiles(level, games):
    samples = stats.geom(0.05).rvs((200, games), random_state=0)
    spans = [intervals.quantile(each, level, (1, math.inf)) for each in samples]
    assert covered(stats.geom(0.05).ppf(level), spans) > 0.92


def test_playtest_rates_and_luck():
    rates, lucks = [], []
    for wins in range(31):
        log = pd.DataFrame({"seat": [1, 2] * 30, "game": np.arange(60) // 2})
        log["won"] = (log["game"] < wins) == (log["seat"] == 1)
        rates.append(gl.win_rates(log).table.loc[1, ["low", "high"]])
        luck = gl.check_luck({"win": wins, "loss": 30 - wins}, 0.5)
        lucks.append(luck.table.loc["win", ["low", "high"]])
    for chance in (0.0055, 0.05, 0.3, 0.5, 0.9):
        weights = stats.binom.pmf(range(31), 30, chance)
        for spans in (rates, lucks):
            assert weights @ [covered(chance, [span]) for span in spans] > 0.92


def test_tournaments_and_play_offs():
    def duel(_, play):
        return gl.End(scores=[play.roll(play.choose(seat, ("d4", "d6"))) for seat in (0, 1)])

    def sampled(pick):
        return lambda view, options, play: play.memory.setdefault("pick", pick)

    bots, units = {x: sampled(x) for x in ("d4", "d6")}, pd.DataFrame({"name": ["d4", "d6"]})
    rounds, fights = [], []
    for seed in range(30):
        played = gl.tournament(game(duel), bots, games=30, seed=seed)
        assert not played.exact
        rounds.append(played.table.loc[2, ["low", "high"]])
        fought = gl.play_off(units, lambda a, b, x=played: x.results[a["name"], b["name"]])
        fights.append(fought.table.loc[2, ["low", "high"]])
    assert min(covered(2 / 3, rounds), covered(2 / 3, fights)) >= 0.9


def race(edge):
    """A tug of war, in which pulling hard adds `edge` to a 50% chance."""

    def step(state, play):
        turn, rope = state
        hard = play.choose(turn % 2, ("hard", "soft")) == "hard"
        rope += (1 - 2 * (turn % 2)) * (1 if play.roll("d100") <= 50 + edge * hard else -1)
        return (turn + 1, rope) if turn < 2 else gl.End(winner=int(rope < 0))

    return game(step, (0, 0))


def gamble(edge):
    """One choice, which adds `edge` to a 50% chance to win."""

    def step(_, play):
        hard = play.choose(0, ("hard", "soft")) == "hard"
        dice = play.roll("d20"), play.roll("d20")
        return gl.End(winner=int(dice[hard and not edge] > 10 + edge // 5 * hard))

    return game(step)


def wait(turn, play):
    """The underdog stays just above the 25% from which a win would be a comeback."""
    play.choose(0, ("hard",))
    return turn + 1 if turn < 3 else gl.End(winner=int(play.draw(range(25)) < 7))


def hard(view, options, play):
    return "hard"


@pytest.mark.parametrize("played", [race(20), gamble(5), gamble(0), game(wait)])
def test_every_sampled_metric_of_assess(played):
    def table(**options):
        return gl.assess(played, hard, forbid=["hard"], **options).set_index(["metric", "measure"])

    truth = table(exact=True)["value"].dropna().drop("dominant strategy", level=0)
    tables = [table(exact=False, games=40, seed=seed) for seed in range(12)]
    for row, value in truth.items():
        assert covered(value, [each.loc[row, ["low", "high"]] for each in tables]) > 0.8, row


@pytest.mark.parametrize(
    ("model", "total", "alone", "share"),
    [
        (lambda a, b: 2 * a + b, 0.2, 0.2, 0.75),
        (lambda a, b: 2 * a + (b > 0.99), 0.02884, 0.02884, 0.505),
        (lambda a, b: float(min(a, b) > 0.8), 5 / 6, 1 / 6, 0.04),
    ],
    ids=["smooth", "rare effect", "cliff"],
)
def test_sensitivity(model, total, alone, share):
    found = [gl.sensitivity(model, KNOBS, at_least=1, budget=256, seed=x) for x in range(10)]
    rows = [each.ranking.set_index("knob").loc["b"] for each in found]
    assert covered(total, [row[["total_low", "total_high"]] for row in rows]) > 0.8
    assert covered(alone, [row[["alone_low", "alone_high"]] for row in rows]) > 0.8
    assert covered(share, [each.share_interval for each in found]) > 0.8


def test_a_sample_of_settings_that_all_agree_ranks_nothing():
    found = gl.sensitivity(lambda a, b: float(0.5 < a < 0.500001), KNOBS, budget=64)
    assert found.ranking["total_high"].tolist() == [1, 1]
    assert "cannot rank" in repr(found)
