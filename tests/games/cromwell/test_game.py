import pickle

import pytest
from scripted import Script

import gamelab as gl
from gamelab.games.cromwell import Cromwell

FATES = ["dead", "released", "resettled", "deported", "in neutral towns"]


def run(game, *answers, steps=1, at=None):
    play, at = Script(*answers), at or game.start()
    for _ in range(steps):
        at = game.step(at, play)
    assert not play.left
    return at, play


def pair(**knobs):
    return Cromwell(players=2, catholics=1, **knobs)


def test_ten_makes_a_protestant_and_the_roll_off_orders_the_towns():
    at, _ = run(Cromwell(), 9, 10, 2, 7, 3, 0, steps=5)
    assert (at.catholics, at.protestants, at.tokens) == ((3, 0, 2), (1,), (8, 8, 6, 5, 3))


def test_a_whole_game_town_by_town():
    roles, roll_off = (9, 12, 3, 10), (2,)
    drogheda = (1, "stand by", "stand by", "accept terms")
    wexford = (0, "reject terms", 4, "stand by", "give aid")
    clonmel, waterford, kilkenny = (0, 5), (3, 9), (1, 0)
    settlement = (2, 3, 1, 1)  # released, then resettled, for each Catholic's town
    sieges = (*drogheda, *wexford, *clonmel, *waterford, *kilkenny)
    end, play = run(Cromwell(), *roles, *roll_off, *sieges, *settlement, steps=18)
    # Seat 2 held Drogheda and seat 0 Wexford, which seat 3 helped. Seat 1 has all the resettled.
    assert (end.scores, end.winner) == ((1, 4, 2, 1), 1)
    assert [play.tallies[fate] for fate in FATES] == [15, 3, 4, 5, 3]
    assert [seat for kind, seat, _ in play.asked if kind == "choose"] == [1, 3, 2, 0, 1, 3]


def test_the_dice_thrown_are_the_designers():
    thrown = []

    class Watching(Script):
        def roll(self, dice):
            thrown.append(dice)
            return super().roll(dice)

    game, play = Cromwell(players=1, towns=(8,)), Watching(2, 1, "reject terms", 3, 1, 2)
    at = game.start()
    while play.left:
        at = game.step(at, play)
    role, assault, massacre, released, resettled = thrown
    assert role.at_least(10) == pytest.approx(6 / 36)
    assert assault.p(3) == pytest.approx(1 / 6**3)
    assert massacre.p(0) == pytest.approx((5 / 6) ** (10 * 3))
    # Four are arrested. Of the five faces that do not release a token, three are even.
    assert (released.p(4), resettled.p(3)) == pytest.approx((1 / 6**4, (3 / 5) ** 3))


def test_rolled_roles_favour_no_seat():
    game = Cromwell(players=3, towns=(2, 1))
    result = gl.evaluate(game, game.strategies()["reject terms"])
    assert result.share == pytest.approx([1 / 3] * 3)


def test_terms_end_the_attack():
    at, play = run(Cromwell(players=1, catholics=1), 2, "accept terms", steps=2)
    assert (at.stage, at.town, at.tokens[0]) == ("assault", 1, 6)
    assert play.asked[0][2] == [0, 1, 2, 3]


def test_a_rejection_brings_the_massacre_which_cannot_kill_more_than_the_town():
    at, play = run(Cromwell(players=1, catholics=1), 1, "reject terms", 10, steps=3)
    assert (at.town, at.tokens[0], play.tallies["dead"]) == (1, 0, 8)


def test_an_emptied_town_is_offered_no_terms():
    at, _ = run(Cromwell(players=1, catholics=1, towns=(3, 4)), 3)
    assert (at.stage, at.town) == ("assault", 1)


def test_neutral_towns_reject_and_get_no_aid():
    at, play = run(Cromwell(players=1, catholics=0), 1, 4, steps=2)
    assert at.town == 1
    assert play.tallies == {"dead": 5, "in neutral towns": 3}


@pytest.mark.parametrize(("settle", "rolls", "points"), [(False, (), 1), (True, (1, 3), 4)])
def test_settlement_and_both_readings_of_neutral_towns(settle, rolls, points):
    game = pair(towns=(4, 6), settle_neutrals=settle)
    end, play = run(game, 0, "accept terms", 0, 2, *rolls, 2, 1, steps=5 + settle)
    assert end == gl.End(scores=(2, points))
    assert play.tallies["deported"] == 1


def test_aid_cancels_one_six_once_and_takes_the_catholics_score():
    end, play = run(pair(towns=(8,)), 2, "give aid", "reject terms", 3, 1, 3, steps=4)
    assert play.tallies["dead"] == 4
    assert end == gl.End(scores=(1, 1))


def test_no_more_aid_is_asked_for_than_there_are_sixes():
    at, _ = run(Cromwell(players=4, catholics=1), 1, "stand by", "give aid")
    assert (at.tokens[0], at.aid) == (8, ((2, 0),))


def test_further_aid_goes_only_to_the_same_town():
    game = Cromwell(players=3, catholics=2, aids=3)
    at, _ = run(game, 1, "give aid", "reject terms", 4, "give aid", 2, steps=4)
    assert at.tokens[:2] == (5, 6)


def test_a_cancelled_die_may_be_thrown_again():
    at, _ = run(pair(reroll_cancelled=True), 1, "give aid", 1)
    assert (at.tokens[0], at.aid) == (7, ((1, 0),))


@pytest.mark.parametrize(("sixes", "tokens", "aid"), [(0, 8, ()), (2, 7, ((1, 0),))])
def test_a_blind_pledge_counts_only_if_a_six_falls(sixes, tokens, aid):
    at, _ = run(pair(sees_dice=False), "give aid", sixes)
    assert (at.tokens[0], at.aid) == (tokens, aid)


@pytest.mark.parametrize(("shared", "winners"), [(True, (0, 1)), (False, ())])
def test_a_catholic_without_a_town_scores_nothing_and_may_tie(shared, winners):
    game = Cromwell(players=2, catholics=2, towns=(3,), share_ties=shared)
    end, _ = run(game, 0, "accept terms", 0, 2, steps=3)
    assert end == gl.End(winners=winners, scores=(0, 0))


@pytest.mark.parametrize("players", range(1, 9))
@pytest.mark.parametrize(
    "knobs",
    [{}, {"settle_neutrals": True, "aids": 3}, {"sees_dice": False, "reroll_cancelled": True}],
)
def test_every_token_is_accounted_for_in_every_game(players, knobs):
    table = gl.simulate(Cromwell(players=players, **knobs), games=100, seed=players).table
    assert (table.filter(FATES).sum(axis=1) == 30).all()


def test_the_whole_game_against_a_table_of_single_dice(rng, assert_fits):
    dice = rng.integers(1, 7, (40_000, 10))
    for _ in range(2):
        dice[dice < 6] = rng.integers(1, 7, (dice < 6).sum())
    living = 8 - (dice == 6).sum(axis=1) - (rng.integers(1, 7, (40_000, 3)) == 6).sum(axis=1)
    faces = rng.integers(1, 7, (40_000, 8))
    arrested = living[:, None] > list(range(8))
    game = pair()
    result = gl.evaluate(game, game.strategies()["reject terms"])
    assert_fits((arrested & (faces == 1)).sum(axis=1), result.score[0])
    assert_fits((arrested & (faces % 2 == 0)).sum(axis=1), result.score[1])


def test_best_play_rejects_terms_against_a_protestant_but_not_against_a_catholic():
    best = gl.solve(pair())
    assert best.share[0] == pytest.approx(0.237970223326, abs=1e-11)
    assert gl.solve(Cromwell(players=2, catholics=2)).tallies.get("terms rejected", 0) == 0


@pytest.mark.parametrize("sees_dice", [True, False])
def test_the_calculating_bot_finds_aid_where_it_pays(sees_dice):
    game = pair(released_points=12, assault_dice=6, sees_dice=sees_dice)
    bots = game.strategies()
    assert all(pickle.dumps(bot) for bot in bots.values())
    plain = gl.evaluate(game, bots["accept terms"]).share[1]
    clever = gl.evaluate(game, [bots["accept terms"], bots["calculate"]]).share[1]
    eager = gl.evaluate(game, bots["give aid"]).share[1]
    assert clever >= eager - 1e-12
    assert clever > plain + 0.05


def test_the_calculating_bot_matches_best_play_for_a_pair():
    result = gl.evaluate(pair(), pair().strategies()["calculate"])
    assert result.share == pytest.approx(gl.solve(pair()).share)


def test_the_first_bot_beats_each_of_the_others():
    game = Cromwell(players=2, towns=(8, 8))
    first, *others = game.strategies().values()
    assert min(gl.evaluate(game, [first, other]).share[0] for other in others) > 0.51


def test_a_replay_names_the_towns():
    game = Cromwell()
    told = str(gl.simulate(game, game.strategies()["give aid"], games=1, seed=3).replay(0))
    assert "Kilkenny, with 3 tokens: the assault" in told


@pytest.mark.parametrize(
    ("knobs", "words"),
    [
        ({"players": 0}, "players must be a whole number from 1 to 8, not 0"),
        ({"players": 9}, "players"),
        ({"towns": ()}, "towns must list"),
        ({"towns": 8}, "towns must list"),
        ({"towns": (8, 0)}, "each of towns"),
        ({"catholics": 5}, "catholics must be a whole number from 0 to 4, not 5"),
        ({"catholics": -1}, "catholics"),
        ({"role_dice": 0}, "role_dice"),
        ({"massacre_dice": -1}, "massacre_dice"),
        ({"rerolls": 1.5}, "rerolls"),
        ({"kill_from": 7}, "kill_from"),
        ({"aids": -1}, "aids"),
        ({"sees_dice": "no"}, "sees_dice"),
        ({"release_faces": 4}, "add up to 6"),
    ],
)
def test_impossible_set_ups(knobs, words):
    with pytest.raises(ValueError, match=words):
        Cromwell(**knobs)
