import pytest

import gamelab as gl
from gamelab.games import britannia
from gamelab.games.britannia import Ireland, rules

GAME = Ireland()
UNIFIER = GAME.strategies()["unifying"]


def test_the_essays_turn():
    steps = gl.simulate(GAME, UNIFIER, games=1, seed=14).replay(0).steps
    turn = [x for x in steps if (x.state.turn, x.state.nation) == (7, "Scots")]
    answers = [str(y.answer) for x in turn for y in x.events if y.kind in ("roll", "choose")]
    assert answers == [
        *("2", "move 2 with the leader from Irish Sea to Ulster", "move 1 from Meath to Ulster"),
        *("end the moves", *"35452", "fight on", "fight on", *"655"),
    ]
    after = next(x.state for x in steps if x.state.turn == 8)
    assert after.board.holders[:4] == ("Scots", "Scots", "Scots", "Irish")
    assert after.scores[3] - turn[0].state.scores[3] == 1.5

    landing = next(x.state for x in turn if x.state.phase == "fight")
    words = {text.get_text() for text in britannia.position_chart(GAME, landing).texts}
    assert {"Scots: 3 and a leader", "Caledonians: 2"} <= words


@pytest.mark.parametrize(
    ("others", "claims"),
    [
        (("Irish", "Dubliners"), ["Scots", "Scots"]),
        (("Dubliners", "Dubliners"), ["Scots", "Scots"]),
        (("Irish", "Irish"), ["", ""]),
        (("Norsemen", "Norsemen"), ["", "Scots"]),
    ],
)
def test_the_essays_table_of_brians_readings(others, claims):
    holders = ("Scots", "Scots", *others, "Belgae", "", "")
    assert [rules.brians_nation(GAME.theatre, holders, x) for x in ("colours", "Celts")] == claims


def test_one_province_wins_brian_if_only_celts_count():
    holders = ("Irish", *["Dubliners"] * 3, "Belgae", "", "")
    assert rules.brians_nation(GAME.theatre, holders, "Celts") == "Irish"
    assert not rules.brians_nation(GAME.theatre, holders, "colours")


def test_the_map_refuses_what_is_not_a_position():
    with pytest.raises(TypeError, match="state must be a state of this game"):
        britannia.position_chart(GAME, "turn 7")


def test_the_stored_study_is_of_these_rules_and_these_bots():
    rows = britannia.study().query("game == 'as assumed' and bots == 'unifying'")
    stored = rows[rows.to_ireland == 0.5].set_index("measure")["value"]
    fresh = britannia.survey(GAME, UNIFIER, games=30, seed=5)
    for name, row in fresh.loc[["blue", "red", "green", "purple"]].iterrows():
        assert abs(stored[name] - row.value) < row.high - row.low
    # Green never unites Ireland or holds Man, so its points are half of its areas at each scoring.
    areas = 4 * stored.filter(like="green holds").sum()
    assert stored["green"] == pytest.approx(areas / 2, abs=0.02)


def test_green_is_last_or_level_with_the_last_in_every_stored_case():
    scores = britannia.study().query("measure in ['blue', 'red', 'green', 'purple']")
    for _, rows in scores.groupby(["game", "bots", "to_ireland"]):
        assert rows.set_index("measure").low["green"] <= rows.high.min()
