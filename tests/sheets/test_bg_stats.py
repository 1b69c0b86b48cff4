"""A made-up export, with the fields that the BG Stats app writes."""

import json

import pytest

import gamelab as gl


def score(player, winner, typed=None, **more):
    usual = {"newPlayer": False, "startPlayer": False, "rank": 0, "seatOrder": 0}
    return usual | {"playerRefId": player, "winner": winner, "score": typed} | more


def play(game, *scores, **more):
    usual = {"playDate": "2025-03-01 10:00:00", "ignored": False, "usesTeams": False}
    usual |= {"scoringSetting": 0, "durationMin": 0, "locationRefId": 1}
    return usual | {"gameRefId": game, "playerScores": list(scores)} | more


EXPORT = {
    "players": [
        {"id": 1, "name": "Anonymous player", "isAnonymous": True},
        *(
            {"id": n, "name": x, "isAnonymous": False}
            for n, x in [(2, "Zoë"), (3, "Bo"), (4, "Bo")]
        ),
    ],
    "locations": [{"id": 1, "name": "Home"}],
    "games": [
        {"id": 7, "name": "Port", "cooperative": False},
        {"id": 8, "name": "Flood", "cooperative": True},
    ],
    "plays": [
        play(7, score(2, True, "15+16-4", startPlayer=True), score(3, False, "9"), durationMin=45),
        play(7, score(2, False, ""), score(1, True), score(1, False)),
        play(
            7,
            score(2, True, team="0"),
            score(3, True, team="0"),
            score(4, False, team="1"),
            usesTeams=True,
        ),
        play(7, score(2, False), score(3, False)),
        play(7, score(2, True), score(3, False), ignored=True),
        play(7, score(2, True), score(3, True), scoringSetting=6),
        play(8, score(2, False), score(3, False)),
        play(7),
    ],
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_export_gives_its_owners_rates(tmp_path, encoding):
    (path := tmp_path / "export.json").write_text(
        json.dumps(EXPORT, indent=2, ensure_ascii=False), encoding
    )
    with pytest.warns(UserWarning, match="1 of the plays are marked to be ignored"):
        log = gl.read_playtests(path)
    assert log.loc[0, ["title", "player", "score", "minutes", "started"]].tolist() == [
        "Port",
        "Zoë",
        27,
        45,
        True,
    ]
    rates = gl.win_rates(log, "player")
    assert rates.table.loc["Zoë", ["games", "wins", "unopposed"]].tolist() == [3, 2, 2]
    assert rates.table.fair["Zoë"] == pytest.approx((1 / 2 + 1 / 3 + 1 / 2) / 3)
    assert rates.table.games[["Bo", "Bo (2)"]].tolist() == [2, 1]
    assert rates.note == "Left out: 1 game with no result; 2 co-operative games (1 won)."


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"plays": [', "damaged JSON"),
        ('{"cards": []}', "not laid out as a BG Stats export"),
        (json.dumps(EXPORT | {"plays": []}), "no plays"),
    ],
)
def test_other_json_is_refused(tmp_path, text, words):
    (path := tmp_path / "export.json").write_text(text)
    with pytest.raises(ValueError, match=words):
        gl.read_playtests(path)
