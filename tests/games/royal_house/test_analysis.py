from collections import Counter
from itertools import permutations

import matplotlib.pyplot as plt
import numpy as np
import pytest

import gamelab as gl
from gamelab.games import royal_house as rh
from gamelab.games.royal_house import analysis, data
from gamelab.games.royal_house.analysis import Watched


def test_check_values():
    hands = rh.opening_hand([20, 30, 40])
    assert hands.at_least(2) == pytest.approx([0.4356, 0.3048, 0.2340], abs=5e-5)
    assert hands.p(3) == pytest.approx([0.0117, 0.0051, 0.0028], abs=5e-5)
    assert rh.split_titles([20, 30, 40]) == pytest.approx([8.63, 6.53, 5.18], abs=5e-3)


def test_opening_hands_match_the_deck_model():
    grid = rh.opening_hand(np.array([[4], [9]]), np.arange(1, 13))
    for row, titles in enumerate((4, 9)):
        for cards in range(1, 13):
            dealt = gl.deck(dict.fromkeys(range(titles), 3)).deal(cards).largest_set()
            for most in (1, 2, 3):
                assert grid.p(most)[row, cards - 1] == pytest.approx(dealt.p(most), abs=1e-12)


def test_split_titles_by_brute_force():
    seats = [0, 0, 1, 1, 2, 2] + [None] * 6
    split = [len(set(places) - {None}) > 1 for places in permutations(seats, 3)]
    assert rh.split_titles(4, 2, 3) == pytest.approx(4 * np.mean(split))


def test_the_game_deals_as_the_models_say():
    game = rh.RoyalHouse()
    dealt = gl.simulate(game, games=500, max_steps=2)
    deals = [dealt.replay(x).steps[1].state.hands for x in range(500)]
    pairs = [len(set(hand)) < 6 for hands in deals for hand in hands]
    owners = [Counter(x for hand in hands for x in set(hand)) for hands in deals]
    assert np.mean(pairs) == pytest.approx(rh.opening_hand().at_least(2), abs=0.03)
    split = np.mean([sum(n > 1 for n in each.values()) for each in owners])
    assert split == pytest.approx(rh.split_titles(), abs=0.25)


def test_too_large_a_deal_is_refused():
    with pytest.raises(ValueError, match="cards is 7, but titles=2 has 6"):
        rh.opening_hand([5, 2], 7)


def test_blocs_match_the_maps_groups():
    game, dice = Watched(), np.random.default_rng(0)
    for _ in range(10):
        units = tuple(dice.integers(-1, 5, 49).tolist())
        owned = list(zip(game.map.areas, units, strict=False))
        groups = [game.map.groups(x for x, unit in owned if unit == seat) for seat in range(5)]
        largest = [len(each[0]) if each else 0 for each in groups]
        assert game.blocs(units) == (sum(map(len, groups)), largest)
        assert sorted(game.scattered(units)) == sorted(units)
        assert game.tables.scores(game.scattered(units), 5) == game.tables.scores(units, 5)


def test_watching_leaves_the_games_alone():
    game = rh.RoyalHouse(rounds=10)
    found = rh.survey(game, games=10, seed=3)["value"]
    plain = gl.simulate(game, games=10, seed=3)
    assert found.filter(like="share_").tolist() == pytest.approx(plain.share)
    assert found.filter(like="fights in").sum() == pytest.approx(plain.tallies["fights"])


@pytest.mark.parametrize("game", [rh.RoyalHouse(rounds=12), rh.SunKing(rounds=12)])
def test_the_measures_of_a_realm_match_a_replay(game):
    bot, counted = game.strategies()["tactician"], []
    sample = gl.simulate(game, bot, games=3)
    for number in range(3):
        states = [step.state for step in sample.replay(number).steps]
        ends = {
            x.round: dict(zip(game.map, x.units, strict=True)) for x in states if x.phase == "draw"
        }
        final = {area: seat for area, seat in ends[12].items() if seat in range(5)}
        realms = [[x for x in game.map.areas if final.get(x) == seat] for seat in range(5)]
        biggest = max(len(bloc) for realm in realms for bloc in game.map.groups(realm))
        titles = [x for x in game.titled if x in final]
        kept = {x for x in titles if ends[9][x] == final[x]}
        second = sorted(sum(ends[10][x] == seat for x in game.titled) for seat in range(5))[-2]
        british = len(kept & {"England", "Scotland", "Ireland"}) / 3
        counted.append([len(final), biggest, len(titles), len(kept), second, british])
    found = rh.survey(game, bot, games=3)["value"]
    measures = ["units", "biggest bloc", "titles held", "titles kept", "ranked 2 in round 10"]
    measures += ["kept in Britain"] * (type(game) is rh.RoyalHouse)  # the later map has no regions
    means = np.mean(counted, axis=0)[: len(measures)]
    assert found[measures].tolist() == pytest.approx(means)


def test_a_majority_is_more_than_all_the_rest():
    game = rh.RoyalHouse(players=3, rounds=10)
    scores = gl.simulate(game, games=10).table[["score_0", "score_1", "score_2"]].to_numpy()
    expected = np.mean([first > second + third for third, second, first in np.sort(scores)])
    assert 0 < rh.survey(game, games=10)["value"]["majority"] == expected < 1


def test_a_study_in_the_first_format_opens(tmp_path):
    (path := tmp_path / "studied.csv").write_text(
        "# format 1\ngame,bots,measure,value,low,high,games\n"
        "standard,greedy,order,0.4303,0.4054,0.4552,1000\n"
    )
    assert analysis.STUDY.read(path).iloc[0, :4].tolist() == ["standard", "greedy", "order", 0.4303]


def test_the_stored_study_has_every_line_up():
    stored = rh.study().groupby(["game", "bots"])["games"].first().to_dict()
    assert stored == {
        (name, bots): games
        for name in analysis.STUDY.games()
        for bots, games in analysis._line_ups(name).items()
    }


@pytest.mark.parametrize(
    ("name", "bots"),
    [
        ("10 rounds", "tactician"),
        ("10 rounds", "greedy"),
        ("10 rounds", "collector among greedy"),
        ("later, short reigns", "tactician"),
    ],
)
def test_the_stored_study_is_current(name, bots):
    stored = rh.study().query("game == @name and bots == @bots")
    fresh = analysis.study_rows(name, bots)
    assert stored["measure"].tolist() == fresh["measure"].tolist()
    figures = ["value", "low", "high", "games"]
    assert stored[figures].to_numpy() == pytest.approx(fresh[figures].to_numpy(), abs=2e-4)


def test_broken_data_files_are_named(tmp_path, monkeypatch):
    europe, folder = rh.RoyalHouse().map, tmp_path / "royal_house"
    folder.mkdir()
    (folder / "titles.toml").write_text('[assumed]\ndropped = ["Wales"]')
    (folder / "studied.csv").write_text("# format 2\n")
    monkeypatch.setattr(data, "bundled", lambda name: tmp_path)
    monkeypatch.setattr(analysis, "STUDY", analysis.STUDY._replace(path=folder / "studied.csv"))
    with pytest.raises(ValueError, match=r"titles\.toml: for titles=29, dropped"):
        data._resized(europe, 29)
    with pytest.raises(ValueError, match=r"studied\.csv is not in format 1"):
        rh.study()


def test_the_slider_works_at_both_ends():
    before = plt.get_fignums()
    land = gl.Map({x: {"title": True, "borders": [y]} for x, y in ("ab", "bc", "cd", "da")})
    shown = rh.follow(rh.RoyalHouse(players=2, cards=2, rounds=10, board=land))
    last = shown.image.value
    shown.slider.value = 1
    assert shown.image.value != last
    assert plt.get_fignums() == before


def test_the_essays_worked_turn():
    game = rh.RoyalHouse()
    steps = gl.simulate(game, game.strategies()["tactician"], games=1).replay(0).steps
    first = next(n for n, step in enumerate(steps) if step.state[:2] == (5, 2))
    turn = [step for step in steps if step.state[:2] == (5, 2)]
    start, built, end = turn[0].state, turn[3].state, steps[first + len(turn)].state

    def areas(state, seat):
        return {area for area, unit in zip(game.map, state.units, strict=True) if unit == seat}

    assert (start.face_up[0], start.face_up[2]) == (("Bohemia", "Naples"), ("Poland",))
    assert (end.face_up[0], end.face_up[2]) == (("Naples",), ("Poland", "Scotland"))
    assert "Bohemia" in areas(start, 2)
    assert areas(built, 2) - areas(start, 2) == {"Poland", "Scotland"}
    moved = {step.events[-1 - (step.events[-1].kind == "tally")].answer for step in turn[3:-1]}
    assert moved == {"Ireland", "Bavaria", "Brandenburg", "stay"}
    assert areas(built, 2) - areas(end, 2) == {"Scotland", "Bohemia", "Poland"}
    assert [areas(start, x) - areas(end, x) for x in (1, 4)] == [{"Ireland"}, {"Bavaria"}]


def test_a_position_shows_its_units_and_moves():
    row = {"A": {"borders": ["B"], "title": True}, "B": {"borders": ["Far"]}, "Far": {}}
    game = rh.RoyalHouse(players=2, cards=1, board=gl.Map(row))
    state = game.start()._replace(units=(1, -1, 0))
    texts = rh.position_chart(game, state, moves={"A": "B"}).texts
    at = {x.get_text(): x.xy for x in texts if not x.get_bbox_patch()}
    counters = {x.get_text().strip(): x.xy for x in texts if x.get_bbox_patch()}
    assert counters == {"B": at["A"], "A": at["Far"]}
    assert (texts[-1].xyann, texts[-1].xy) == (at["A"], at["B"])
    with pytest.raises(TypeError, match="state must be a state of this game"):
        rh.position_chart(rh.RoyalHouse(), state)
