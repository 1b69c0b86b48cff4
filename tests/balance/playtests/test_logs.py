"""The layouts that play logs come in. Every row here is made up."""

import io

import numpy as np
import pandas as pd
import pytest

import gamelab as gl


def table(text):
    return pd.read_csv(io.StringIO("\n".join(text.split())))


def record(rates):
    return {name: (row.wins, row.games) for name, row in rates.table.iterrows()}


TWO_NIGHTS = [
    (day, n, f, (f == "Red") == (day == 1))
    for day in (1, 8, 15)
    for n in (1, 2)
    for f in ("Red", "Blue")
]
NIGHTS = pd.DataFrame(TWO_NIGHTS, columns=["date", "game", "faction", "won"])
RACE = table(
    "game_id,seat,points,place 1,red,41,1 1,blue,30,2 2,red,22,2 2,blue,35,1 3,red,50,1 3,blue,44,2"
)


@pytest.mark.parametrize("number", ["game_id", "Match No", "play", "#"])
def test_a_title_is_never_the_game(number):
    log = table(
        "game,n,player,won Port,1,Ada,yes Port,1,Bo,no Port,2,Ada,no Port,2,Bo,yes Port,3,Ada,yes "
        "Port,3,Bo,no"
    )
    rates = gl.win_rates(log.rename(columns={"n": number}), "player")
    assert record(rates) == {"Ada": (2, 3), "Bo": (1, 3)}
    assert repr(number.lower()) in rates.reading and rates.reading in repr(rates)
    assert record(gl.win_rates(log.rename(columns={"n": "date"}), "player")) == record(rates)
    with pytest.raises(ValueError, match="game Port has the player Ada twice"):
        gl.win_rates(log.drop(columns="n"), "player")
    with pytest.raises(ValueError, match="has the player Ada twice"):
        gl.win_rates(log, "player", game="Game")


def test_numbers_may_start_again_each_evening():
    once = NIGHTS.assign(date=NIGHTS["date"].drop_duplicates())
    for log in (
        NIGHTS,
        NIGHTS.rename(columns={"date": "evening"}),
        once,
        NIGHTS.sample(frac=1, random_state=0),
    ):
        assert record(gl.win_rates(log, "faction")) == {"Blue": (4, 6), "Red": (2, 6)}
    assert gl.win_rates(NIGHTS, "faction", game=["Date", "Game"]).table.fair.tolist() == [0.5, 0.5]
    with pytest.raises(ValueError, match="game 1 comes up again further down"):
        gl.win_rates(NIGHTS.drop(columns="date"), "faction")


def test_a_time_beside_each_row_does_not_split_a_game():
    log = NIGHTS.assign(
        game=np.arange(12) // 2, date=pd.date_range("2025-01-01", periods=12, freq="min")
    )
    assert gl.win_rates(log, "faction").table.fair.tolist() == [0.5, 0.5]


def test_one_persons_record_is_not_grouped():
    log = table("date,deck,won 1,Elves,yes 1,Elves,no 1,Orcs,no 2,Orcs,yes 2,Elves,no 2,Elves,yes")
    for each in log, log.assign(game="Duel"):
        rates = gl.win_rates(each, "deck")
        assert record(rates) == {"Elves": (2, 4), "Orcs": (1, 2)}
        assert rates.table.fair.isna().all() and "stands alone" in rates.reading


def test_a_value_counts_for_each_player_who_has_it():
    rows = [
        (n, seat, "no" if seat else "yes", int(seat == (n >= 8) * (1 + n % 3)))
        for n in range(20)
        for seat in range(4)
    ]
    rates = gl.win_rates(pd.DataFrame(rows, columns=["game", "seat", "started", "won"]), "started")
    assert record(rates) == {"yes": (8, 20), "no": (12, 60)}
    assert rates.table.fair.tolist() == [0.25, 0.25]
    assert rates.table.p["yes"] == pytest.approx(rates.table.p["no"])
    assert rates.verdict.startswith("Started = yes won 8 of 20")


def test_each_card_in_a_cell_counts():
    log = pd.DataFrame(
        {
            "game": [1, 1, 2, 2],
            "cards": ["Mill, Mine", "Mine", "Mill", "Moat"],
            "won": [1, 0, 1, 0],
            "player": list("ABAB"),
        }
    )
    assert record(gl.win_rates(log, "card")) == {"Mill": (2, 2), "Mine": (1, 2), "Moat": (0, 1)}


def test_solo_and_cooperative_games_are_set_apart():
    duels = [(n, p, int((p == "Ada") == (n > 1))) for n in range(20) for p in ("Ada", "Bo")]
    others = [(20, "Cy", 1), (21, "Ada", 1), (21, "Bo", 1), (22, "Ada", 0), (22, "Bo", 0)]
    rates = gl.win_rates(pd.DataFrame(duels + others, columns=["game", "player", "won"]), "player")
    assert record(rates) == {"Ada": (18, 20), "Bo": (2, 20), "Cy": (0, 0)}
    assert rates.table.fair["Ada"] == 0.5
    assert rates.table.unopposed_wins.to_dict() == {"Ada": 1, "Bo": 1, "Cy": 1}
    assert rates.verdict == "Ada won 18 of 20 games: too many to put down to luck"
    assert rates.note == "Left out: 1 solo game (1 won); 2 co-operative games (1 won)."
    alone = gl.win_rates(pd.DataFrame(others[1:], columns=["game", "player", "won"]), "player")
    assert record(alone) == {"Ada": (1, 2), "Bo": (1, 2)} and alone.table.fair.isna().all()


def test_no_headline_rests_on_one_game():
    rows = [("Ada", "Bo", "Ada")] * 6 + [("Ada", "Bo", "Bo")] * 5 + [("Cy", "Bo", "Cy")]
    log = pd.DataFrame(rows, columns=["player 1", "player 2", "winner"])
    assert gl.win_rates(log, "player").verdict.startswith(
        "Ada won 6 of 11 games: the best rate of any with 5"
    )
    assert gl.win_rates(log.tail(1), "player").verdict.startswith("Too few games")


@pytest.mark.parametrize(
    ("log", "options"),
    [
        (RACE, {}),
        (RACE, {"winner": "Place"}),
        (RACE, {"winner": "points"}),
        (RACE.drop(columns="place"), {}),
        (RACE.assign(place=RACE["place"].map({1: "1st", 2: "2nd"})), {}),
        (RACE.assign(place=RACE["place"] - 1), {}),
        (RACE.rename(columns={"place": "came"}), {"winner": "came"}),
        (RACE.assign(strokes=-RACE["points"]), {"winner": "strokes", "lowest": True}),
    ],
)
def test_winners_from_places_and_points(log, options):
    assert record(gl.win_rates(log, **options)) == {"red": (2, 3), "blue": (1, 3)}


def test_missing_points_leave_a_game_without_a_result():
    rates = gl.win_rates(RACE.assign(points=[41, None, 22, 35, 50, 50]), winner="points")
    assert record(rates) == {"blue": (2, 2), "red": (1, 2)}
    assert "1 game with no result" in rates.note and "shared in 1 game" in rates.note


@pytest.mark.parametrize("joint", ["+", ", ", " & ", " and ", "/", "; "])
def test_names_joined_in_one_cell(joint):
    log = table("players,winner Ada+Bo,Ada Ada+Bo,Ada+Bo Bo+Cy,Cy Ada+Bo+Cy,Bo")
    rates = gl.win_rates(log.map(lambda cell: cell.replace("+", joint)), "player")
    assert record(rates) == {"Ada": (2, 3), "Bo": (2, 4), "Cy": (1, 2)}
    assert rates.table.shared.to_dict() == {"Ada": 1, "Bo": 1, "Cy": 0}
    with pytest.raises(ValueError, match="'Ada\\+Di', which is not"):
        gl.win_rates(log.assign(winner="Ada+Di"), "player")


def test_teams_in_one_cell():
    log = pd.DataFrame({"players": ["Ada+Bo vs Cy", "Ada vs Bo+Cy"], "winner": ["Ada+Bo", "Ada"]})
    rates = gl.win_rates(log, "player")
    assert rates.table.fair.tolist() == [0.5] * 3 and not rates.table.shared.any()


def test_a_column_of_points_for_each_player():
    log = table("date,ada,bo,cy 1,10,8, 2,7,9,12 3,,0,-2 4,5,, 5,,,")
    rates = gl.win_rates(log, "player", scores=["Ada", "bo", "cy"])
    assert record(rates) == {"Ada": (1, 2), "cy": (1, 2), "bo": (1, 3)}
    assert rates.table.fair["Ada"] == pytest.approx((1 / 2 + 1 / 3) / 2)
    assert "2 games with no result" in rates.note
    fewest = gl.win_rates(log, "player", scores=["ada", "bo", "cy"], lowest=True)
    assert record(fewest) == {"ada": (1, 2), "cy": (1, 2), "bo": (1, 3)}
    with pytest.raises(ValueError, match="scores='di' is not a column"):
        gl.win_rates(log, "player", scores=["ada", "di"])


def test_numbered_columns_of_points():
    log = table("player_1,score_1,player_2,score_2,player_3,score_3 Ada,3,Bo,9,,0 Bo,4,Ada,2,Cy,1")
    assert record(gl.win_rates(log, "player")) == {"Bo": (2, 2), "Ada": (0, 2), "Cy": (0, 1)}
    assert record(gl.win_rates(log))[3] == (0, 1)


def test_winner_and_loser():
    log = table("winner,loser Ada,Bo Ada,Cy Cy,Bo")
    assert record(gl.win_rates(log, "player")) == {"Ada": (2, 2), "Cy": (1, 2), "Bo": (0, 2)}


def test_units_with_numbers_for_names():
    log = table("unit_1,unit_2,winner 2,1,2 2,1,2 2,1,2 1,2,2")
    with pytest.warns(UserWarning, match="could hold seats or the numbers in 'unit'"):
        assert record(gl.win_rates(log, "unit"))[2] == (4, 4)
    assert record(gl.win_rates(log + 4)) == {1: (3, 4), 2: (1, 4)}


def test_blank_seats_are_named():
    rates = gl.win_rates(table("game,seat,won 1,1,1 1,2,0 2,,1 2,,0"))
    assert rates.note == "Left out: 1 game with no seat (game 2)."


def test_nought_for_a_draw():
    log = pd.DataFrame({"winner": [1, 2, 1, 0, 2, 1]})
    with pytest.warns(UserWarning, match="0 is read as a draw"):
        assert gl.win_rates(log).table.ties.to_dict() == {1: 1, 2: 1}
    assert list(gl.win_rates(log.assign(players=2)).table.index) == [1, 2]
    assert list(gl.win_rates(log.assign(players=3)).table.index) == [0, 1, 2]
    with pytest.warns(UserWarning, match="0 is read as the first seat"):
        assert list(gl.win_rates(pd.DataFrame({"winner": [0, 1, 2] * 9})).table.index) == [0, 1, 2]


def test_an_even_game_of_unequal_teams_is_fair():
    rows = [
        (n, role, (role == "wolf") == n % 2)
        for n in range(60)
        for role in ["wolf", *["villager"] * 5]
    ]
    rates = gl.win_rates(pd.DataFrame(rows, columns=["game", "role", "won"]), "role")
    assert rates.table.fair.tolist() == [0.5, 0.5] and rates.table.p.min() == 1
    assert rates.table.low["villager"] == pytest.approx(rates.table.low["wolf"])


FOUR = "1,Ada,{0},10 1,Bo,{0},9 1,Cy,{1},8 1,Di,{1},7 2,Ada,{0},6 2,Bo,{0},9 2,Cy,{1},8 2,Di,{1},7"
SWISS = "1,1,Ada,3 1,1,Bo,0 1,2,Cy,2 1,2,Di,1 2,1,Ada,0 2,1,Cy,3 2,2,Bo,2 2,2,Di,0"
SWISS_RECORD = {"Cy": (2, 2), "Ada": (1, 2), "Bo": (1, 2), "Di": (0, 2)}
DUELS = {"Ada": (2, 3), "Cy": (1, 2), "Bo": (1, 3)}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *(
            (f"{x},player,points {SWISS}", SWISS_RECORD)
            for x in ("round,table", "game,table", "round,pod", "date,group")
        ),
        *(
            (
                f"game,player,{x},score {FOUR.format(1, 2)}",
                {"Ada": (1, 2), "Bo": (1, 2), "Cy": (0, 2), "Di": (0, 2)},
            )
            for x in ("age_group", "round", "group", "no", "id")
        ),
        (
            "game,player,score,Won? 1,Ada,10,Y 1,Bo,30,N 2,Ada,3,Y 2,Bo,9,N",
            {"Ada": (2, 2), "Bo": (0, 2)},
        ),
        ("date,name,score 1,Ada,10 1,Bo,3 2,Ada,4 2,Bo,1", {"Ada": (2, 2), "Bo": (0, 2)}),
        ("player,opponent,result Ada,Bo,W Ada,Cy,L Bo,Cy,W Bo,Ada,L", DUELS),
        (
            "player,opponent,score Ada,Bo,2 Bo,Ada,0 Cy,Ada,2 Ada,Cy,0 Bo,Cy,2 Cy,Bo,0 Bo,Ada,0 "
            "Ada,Bo,2",
            DUELS,
        ),
        ("white,black,result Ada,Bo,1-0 Ada,Cy,0-1 Bo,Cy,1-0 Bo,Ada,0-1", DUELS),
        ("winner,loser,draw Ada,Bo, Ada,Bo,yes", {"Ada": (1, 2), "Bo": (0, 2)}),
        ("p1,p2,p3,winner Ada,Bo,-,Bo Ada,BYE,-,Ada", {"Bo": (1, 1), "Ada": (0, 1)}),
        (
            "player1,team1,player2,team2,player3,team3,winner Ada,N,Bo,S,Cy,N,N",
            {"Ada": (1, 1), "Cy": (1, 1), "Bo": (0, 1)},
        ),
    ],
)
def test_more_layouts(text, expected):
    assert record(gl.win_rates(table(text), "player")) == expected


@pytest.mark.parametrize("numbers", ["game_#,x", "match,game", "date,round", "x,game"])
def test_one_persons_numbers_may_start_again(numbers):
    rows = "1,1,Burn,W 1,2,Burn,L 1,3,Burn,W 2,1,Elves,W 2,2,Elves,W 3,1,Burn,L 3,2,Burn,L"
    log = table(f"{numbers},deck,result {rows}")
    log = log.assign(**{"game_#": log["x"]}) if "game_#" in log else log
    rates = gl.win_rates(log, "deck")
    assert record(rates) == {"Elves": (2, 2), "Burn": (2, 5)} and rates.table.fair.isna().all()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("game,player,points,vp 1,Ada,2000,45 1,Bo,1995,80", "could each decide the winner"),
        ("player1,player2,won Ada,Bo,1 Ada,Cy,0", "is not a seat"),
        ("game,player,score 1,Ada,3 ,Bo,1 2,Ada,3 ,Bo,4", "is blank. Fill it in"),
    ],
)
def test_what_could_be_read_two_ways_is_refused(text, words):
    with pytest.raises(ValueError, match=words):
        gl.win_rates(table(text), "player")


def test_doubtful_points_warn():
    with pytest.warns(UserWarning, match="look like places"):
        gl.win_rates(table("ada,bo 1,2 2,1"), "player", scores=["ada", "bo"])
    with pytest.warns(UserWarning, match="If team-mates add theirs up"):
        gl.win_rates(table(f"game,player,team,score {FOUR.format('A', 'B')}"), "player")
