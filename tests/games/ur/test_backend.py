import itertools
import pickle
import threading

import numpy as np
import pytest

import gamelab as gl
from gamelab.engine import measures
from gamelab.games import ur
from gamelab.games.ur import Ur, bots
from gamelab.games.ur.compiled import backend, rollouts, tablebase

SMALL = ur.Board(5, (2, 4), (1, 3))
READINGS = [
    {},
    {"release_to": "board", "zero_loses": True, "flanked_by": "capturer", "exact_exit": False},
]
MIXES = [
    {"prison": prison, "blocked_loses": blocked, **reading}
    for prison, blocked, reading in itertools.product([None, 2], [False, True], READINGS)
]


@pytest.mark.parametrize(
    ("knobs", "chance"),
    [
        (("classic", 1), 0.530049840),
        (("classic", 2), 0.518572907),
        (("classic", 3), 0.516201102),
        (("long", 1), 0.525702069),
        (("long", 2), 0.512826741),
        (("long", 1, 2), 0.506509327),
        (("long", 2, 2), 0.499779853),
        (("long", 1, None, True), 0.497766551),
        (("long", 2, None, True), 0.492181322),
    ],
)
def test_check_values(knobs, chance):
    assert gl.solve(Ur(*knobs)).win[0] == pytest.approx(chance, abs=1e-9)


@pytest.mark.parametrize(
    "game",
    [Ur(SMALL, 2, dice=3, **mix) for mix in MIXES]
    + [
        Ur(ur.Board(3, (1, 3), (2,)), 3, 1, dice=2, release_to="board"),
        Ur(ur.Board(4, (4, 4), (2,)), 2, 3),
        Ur(ur.Board(18, (3, 16), (9, 17)), 1, 2),
        Ur(SMALL, 2, dice="d4"),
    ],
    ids=lambda game: game.title,
)
def test_every_value_is_that_of_the_plain_rules(game):
    assert game._kernel().solve(None) is not None
    quick, plain = gl.solve(game), gl.solve(game, general=True)
    states = [x for x in plain.bot.value.tables[0][0] if isinstance(x, ur.Position)]
    assert len(states) > 50
    found = [[result.value(state) for state in states] for result in (quick, plain)]
    np.testing.assert_allclose(*found, rtol=0, atol=1e-10)


def test_dice_that_can_strand_both_sides_leave_games_unfinished():
    result = gl.solve(Ur(SMALL, 1, dice="d2+1"))
    assert result.unfinished > 0.01
    assert result.win == gl.solve(result.game, general=True).win


def test_length_is_exact_or_refused():
    game = Ur(pieces=1)
    assert gl.solve(game).length.mean() == pytest.approx(gl.solve(game, general=True).length.mean())
    best = gl.solve(Ur(pieces=2, prison=3))
    assert "steps" not in repr(best)
    assert "_chain" not in vars(best._outcomes)
    best._outcomes.unexplored = 10**7
    with pytest.raises(ValueError, match="simulate"):
        best.tallies  # noqa: B018


@pytest.mark.parametrize("frags", [False, True])
@pytest.mark.parametrize("mix", MIXES)
def test_compiled_games_are_games_of_the_plain_rules(mix, frags):
    game = Ur("long" if mix["prison"] else "classic", frags=frags, mercy=9, **mix)
    sample = gl.simulate(game, [ur.greedy, gl.bots.random], games=6000, max_steps=150)
    for number in [*range(12), 5999]:
        row, replay = sample.table.iloc[number], sample.replay(number)
        assert len(replay.steps) == row.length
        assert (replay.end is None) == (row.outcome == "unfinished")
        assert (replay.end or gl.End()).shares(2) == (row.share_0, row.share_1)
        assert replay.steps[-1].levels.get("lead", 0) == row.lead
        events = [event for step in replay.steps for event in step.events]
        assert sum(x.kind == "choose" for x in events) == row.decisions
        for name in ("captures", "blocked", "cell rolls", "frags 0", "frags 1"):
            assert sum(x.answer for x in events if x[::2] == ("tally", name)) == row.get(name, 0)


@pytest.mark.parametrize("frags", [False, True])
@pytest.mark.parametrize("mix", MIXES[::2])
def test_compiled_games_have_the_exact_odds(mix, frags):
    game = Ur(SMALL, 2 - frags, frags=frags, turns=3, mercy=4, dice=3, **mix)
    exact, sample = gl.evaluate(game), gl.simulate(game, games=40_000)
    for name, value in measures.of(exact, extras=True).items():
        low, high = sample.intervals[name]
        assert abs(value - (low + high) / 2) <= 1.2 * (high - low) + 1e-12, name


class Asked:
    def __init__(self, game, seat, rolled):
        self.game, self.seat, self.seen, self.best = game, seat, (rolled,), None

    def draw(self, places):
        self.best = places
        return places[0]


@pytest.mark.parametrize(
    ("game", "bot"),
    [
        (Ur(prison=2, blocked_loses=True), ur.greedy),
        (Ur(pieces=4, prison=2, blocked_loses=True), ur.expectimax),
        (Ur(frags=True, turns=12), ur.expectimax),
        (Ur(pieces=3, prison=2, blocked_loses=True), bots.cautious),
        (Ur("classic", 2, prison=1), ur.perfect),
    ],
)
def test_compiled_bots_choose_as_the_plain_ones_do(game, bot):
    sample, choices = gl.simulate(game, bot, games=3), 0
    for state, events, _ in (x for number in range(3) for x in sample.replay(number).steps):
        for _, seat, options, source in (x for x in events if x.kind == "choose"):
            play = Asked(game, seat, events[0].answer)
            pick = bot(state, options, play)
            assert source in ([options[place] for place in play.best] if play.best else [pick])
            choices += len(options) > 1
    assert choices > 20


def test_published_length_of_random_games():
    mean = gl.simulate(Ur("classic"), games=40_000).length.mean()
    assert mean == pytest.approx(156.5, abs=0.5)


def test_a_solved_bot_is_compiled_and_can_go_to_a_worker():
    game = Ur(pieces=2)
    bot = pickle.loads(pickle.dumps(gl.solve(game).bot))  # noqa: S301
    tables = [gl.simulate(game, each, games=50).table for each in (bot, ur.perfect)]
    assert tables[0].equals(tables[1])
    assert game._kernel().simulate([bot, gl.bots.greedy(bots.rating)], 0, 100, 5, None) is None


def test_a_compiled_solution_is_assessed_with_sampled_lengths():
    table = gl.assess(Ur("classic", 3), games=20).set_index("measure")
    assert table.value["seat 0"] == pytest.approx(0.016201102, abs=1e-9)
    assert (table.exact["seat 0"], table.exact["mean"]) == (True, False)


def test_what_a_compiled_solution_has_not_counted_is_never_shown_as_zero():
    change = gl.compare(gl.solve(Ur("classic", 3)), gl.solve(Ur("classic", 1)))
    assert "rolls" not in change["measure"].tolist()
    small = Ur("classic", 1)
    assert gl.sweep(small, {"pieces": [1]}, using=gl.solve)["length"].isna().all()
    asked = gl.sweep(small, {"pieces": [1]}, using=gl.solve, of="length")
    assert asked["length"][0] == pytest.approx(gl.solve(small, general=True).length.mean())


@pytest.fixture
def run_with(monkeypatch, tmp_path):
    """Runs a call from an empty cache, as if on four cores, and counts each kernel's threads."""
    monkeypatch.setattr(backend, "cpu_count", lambda: 4)
    monkeypatch.setattr(backend, "_BATCH", 500)
    monkeypatch.setattr(tablebase, "THREADED_FROM", 0)
    threads, folders = {}, itertools.count()

    def watch(module, name):
        real = getattr(module, name)

        def watched(*arguments):
            threads.setdefault(name, set()).add(threading.current_thread().name)
            return real(*arguments)

        monkeypatch.setattr(module, name, watched)

    watch(tablebase, "sweep")
    watch(rollouts, "play")

    def run(call, *arguments, **options):
        monkeypatch.setenv("GAMELAB_CACHE", str(tmp_path / str(next(folders))))
        threads.clear()
        return call(*arguments, **options), {name: len(seen) for name, seen in threads.items()}

    return run


def test_jobs_limits_the_threads_of_a_solve_and_changes_no_figure(run_with):
    for jobs, allowed in {1: [1], 2: [1, 2], None: [2, 3, 4]}.items():
        best, threads = run_with(gl.solve, Ur("classic", 2), jobs=jobs)
        assert threads["sweep"] in allowed
        assert best.win[0] == pytest.approx(0.518572907, abs=1e-9)


def test_jobs_limits_the_threads_of_a_simulation_and_changes_no_game(run_with):
    arguments = gl.simulate, Ur("classic", 2), [ur.perfect, ur.expectimax]
    alone, threads = run_with(*arguments, jobs=1)
    assert threads == {"sweep": 1, "play": 1}
    shared, threads = run_with(*arguments, jobs=3)
    assert set(threads.values()) <= {2, 3}
    assert shared.table.equals(alone.table)
