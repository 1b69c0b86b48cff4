import pickle
import shutil

import pytest

import gamelab as gl
from gamelab.games import britannia
from gamelab.games.britannia import Ireland
from gamelab.games.britannia.bots import Chief
from gamelab.games.britannia.state import BRIAN

BOTS = Ireland().strategies()
DATA = gl.example("britannia/ireland.toml")
OTHER_READINGS = Ireland(
    to_ireland=1.0,
    brian_rivals="Celts",
    starting_armies=2,
    armies_per_area=3,
    boats_for="nation",
    strait_alone=False,
    counters_in_britain=0.0,
    dubliner_sea="Atlantic",
)

PRESENT = ("Belgae", "Picts", "Caledonians", "Irish", "Scots", "Norsemen", "Dubliners")
WHOLE_MIX = dict(zip(PRESENT, (11, 14, 8, 10, 14, 11, 11), strict=True))
HALF_IN_BRITAIN = dict(zip(PRESENT, (6, 8, 5, 6, 8, 6, 7), strict=True))


@pytest.mark.parametrize("share", [0.0, 1.0])
def test_if_nobody_fights(share):
    sample = gl.simulate(Ireland(to_ireland=share), BOTS["passive"], games=5)
    assert [x.p(p) for x, p in zip(sample.score, (5, 2.5, 2.5, 2.5), strict=True)] == [1] * 4


@pytest.mark.parametrize("game", [Ireland(), OTHER_READINGS])
@pytest.mark.parametrize(
    "bots",
    [gl.bots.random, BOTS["opportunist"], BOTS["unifying"], [*BOTS.values(), gl.bots.random]],
)
def test_invariants(game, bots):
    sample, names, brians = gl.simulate(game, bots, games=30), game.theatre.names, 0
    assert not sample.unfinished
    counters = WHOLE_MIX if game is OTHER_READINGS else HALF_IN_BRITAIN
    for state in (step.state for n in range(30) for step in sample.replay(n).steps):
        board = state.board
        stacks = [*zip(board.holders, names, board.armies, strict=False)]
        stacks += [(state.nation, *x) for x in zip(names, board.attackers, strict=False) if x[1]]
        assert all(armies >= 0 and bool(armies) == bool(nation) for nation, _, armies in stacks)
        for nation, most in counters.items():
            assert sum(armies for whose, _, armies in stacks if whose == nation) <= most
        limits = {"Ulster": 2, "Meath": 3, "Connaught": 2, "Kilkenny": 2}
        large = [nation for nation, area, n in stacks if n > limits.get(area, n)]
        assert len(large) == len(set(large))
        for leader in board.leaders:
            assert (leader.nation, names[leader.place]) in [stack[:2] for stack in stacks]
            if leader.name == BRIAN:
                brians += 1
                assert names[leader.place] in limits
                assert state.turn >= 14
        if state.phase == "muster":
            assert not any(board.attackers + board.armies[5:])
    assert brians


def test_a_first_attack_wins_as_often_as_the_exact_model_says():
    class Assault(Ireland):
        def start(self):
            state = super().start()
            board = state.board._replace(attackers=(2, 0, 0, 0, 0, 0, 0))
            return state._replace(nation="Danes", phase="fight", board=board)

        def step(self, state, play):
            after = super().step(state, play)
            if after.phase in ("fight", "retreat"):
                return after
            return gl.End(winner=int(after.board.holders[0] != "Danes"))

    found = gl.evaluate(Assault(), lambda view, options, play: options[0])
    assert found.win[0] == pytest.approx(britannia.battle(2, 1, "difficult").win)


def test_bots_favour_none_of_several_equal_targets():
    class FirstBlood(Ireland):
        def step(self, state, play):
            after = super().step(state, play)
            if after.phase == "fight":
                return gl.End(winner=after.board.attackers.index(2))
            return after

    found = gl.evaluate(FirstBlood(to_ireland=0.0), BOTS["opportunist"])
    assert list(found.win) == pytest.approx([1 / 3, 0, 1 / 3, 1 / 3])


def test_survey_agrees_with_the_engine():
    sample = gl.simulate(Ireland(to_ireland=1.0), BOTS["opportunist"], games=60)
    survey = britannia.survey(sample.game, BOTS["opportunist"], games=60)
    found, means = survey["value"], [score.mean() for score in sample.score]
    assert (survey.low["red"], survey.high["red"]) == pytest.approx(sample.intervals["score_1"])
    assert means[0] + 3 * found["break_even"] == pytest.approx(sum(means[1:]) / 3)
    net = [
        points + found["net_break_even"] * sample.tallies.get(f"{colour} armies for Britain", 0)
        for points, colour in zip(means, ("blue", "red", "green", "purple"), strict=True)
    ]
    assert net[0] == pytest.approx(sum(net[1:]) / 3)
    assert found["brian_colours"] < found["brian_celts"]
    with pytest.raises(TypeError, match="game"):
        britannia.survey(sample)


def test_games_and_bots_survive_pickling():
    game, bot = pickle.loads(pickle.dumps((Ireland(), BOTS["unifying"])))  # noqa: S301
    original = gl.simulate(Ireland(), BOTS["unifying"], games=5)
    assert gl.simulate(game, bot, games=5).table.equals(original.table)


def test_the_added_counters_and_the_arrivals():
    assert sum(extra for _, extra in Ireland().theatre.counters.values()) == 16
    due = {}
    for (_, nation), arrivals in Ireland().theatre.arrivals.items():
        due[nation] = due.get(nation, 0) + sum(arrival.armies for arrival in arrivals)
    assert due == {"Irish": 8, "Scots": 9, "Norsemen": 4, "Dubliners": 10}


def edited(folder, name, old, new):
    shutil.copytree(DATA.parent, folder, dirs_exist_ok=True)
    (folder / name).write_text((folder / name).read_text().replace(old, new))
    return Ireland(folder=str(folder))


def test_an_edited_folder_is_read_again(tmp_path):
    for nation, points in (("Welsh", 2.5), ("Picts", 5)):
        game = edited(tmp_path, "ireland.toml", 'Meath = "Picts"', f'Meath = "{nation}"')
        assert gl.simulate(game, BOTS["passive"], games=1).score[0].mean() == points


@pytest.mark.parametrize(
    ("name", "old", "new", "named"),
    [
        ("ireland.toml", 'Meath = "Picts"', 'Meath = "Pixies"', "Pixies"),
        ("ireland.toml", "12 = 2, 13", "17 = 2, 13", "17"),
        ("ireland.toml", "13 = 5", "13 = -5", "-5"),
        ("ireland.toml", "leader = 7", "leader = 2", "leader"),
        ("ireland.toml", '"Atlantic"', '"Pacific"', "Pacific"),
        ("ireland.toml", "[start]", "[begin]", "begin"),
        ("ireland.toml", 'sea = "Atlantic"', "", "sea of the Irish"),
        ("ireland.toml", "Picts = 13", "Pits = 13", "Pits"),
        ("ireland.toml", "Picts = 13", "Picts = -1", "Picts.*-1"),
        ("ireland.toml", "Welsh = 2", "Welch = 2", "Welch"),
        ("ireland.toml", "Welsh = 2", "Welsh = 2.5", "Welsh.*2.5"),
        ("map.toml", '"marsh"', '"bog"', "bog"),
    ],
)
def test_a_broken_file_is_named(tmp_path, name, old, new, named):
    with pytest.raises(ValueError, match=f"{name}.*{named}"):
        edited(tmp_path, name, old, new)


def test_too_few_counters_for_the_set_up_are_refused():
    with pytest.raises(ValueError, match=r"starting_armies=2 .* Belgae.*counters_in_britain=1"):
        Ireland(starting_armies=2, counters_in_britain=1.0)


def test_a_file_without_base_counters_has_the_usual_ones(tmp_path):
    text = DATA.read_text()
    game = edited(tmp_path, "ireland.toml", text[text.index("\n[assumed.base_counters]") :], "")
    assert game.theatre.counters == Ireland().theatre.counters


def test_bad_knobs_are_named():
    with pytest.raises(ValueError, match="to_ireland"):
        Ireland(to_ireland=1.5)
    with pytest.raises(ValueError, match="nerve"):
        Chief(nerve=60)
