import io
import json
import runpy
import zipfile
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from learning_games import Bazaar, NameIt

import gamelab as gl


@pytest.fixture(scope="module")
def bot():
    return gl.learn(Bazaar(), effort=0.01)


@pytest.fixture
def file(bot, tmp_path):
    return gl.save(bot, tmp_path / "bazaar.bot")


def rewritten(file, header=(), **arrays):
    parts = dict(np.load(file))
    text = json.dumps(json.loads(parts["header"].tobytes()) | dict(header))
    with file.open("wb") as out:
        np.savez(out, **parts | {"header": np.frombuffer(text.encode(), np.uint8)} | arrays)
    return file


def test_a_bot_comes_back_whole(bot, file, recwarn):
    again = gl.read_bot(file)
    games = (gl.simulate(Bazaar(), [x, gl.bots.random], games=50).table for x in (bot, again))
    pd.testing.assert_frame_equal(*games)
    pd.testing.assert_frame_equal(bot.strength, again.strength)
    pd.testing.assert_frame_equal(bot.habits, again.habits)
    assert repr(again) == repr(bot) and not recwarn


def test_the_shipped_bot_still_plays_as_it_did_when_it_was_saved(recwarn):
    """Its file is format 1, so this fails if the features' names change."""
    market = runpy.run_path(str(gl.example("market/market.py")))["Market"]()
    bot = gl.read_bot(gl.example("market/market.bot"))
    stored = bot.habits.set_index("option").loc["caravan"]
    bought = gl.simulate(market, bot, games=100).tallies["caravans"] / 2
    assert bought == pytest.approx(stored.taken, abs=0.5) and not recwarn


def test_it_says_when_the_game_is_another(file):
    class Dearer(Bazaar):
        def start(self):
            return super().start() | {"coins": [20, 20]}

    edited = dataclass(frozen=True)(type("Bazaar", (Dearer,), {}))
    for game, said in [(Bazaar(silk=5), "silk=2"), (NameIt(), "Bazaar"), (edited(), "other rules")]:
        with pytest.warns(UserWarning, match=f"learned for {said}, and is playing a different"):
            result = gl.simulate(game, gl.read_bot(file), games=5)
        assert f"learned for {said}" in result.caution and result.caution in repr(result)
    with pytest.warns(UserWarning), pytest.raises(ValueError, match="cannot take seat 2"):
        gl.simulate(Bazaar(players=3), gl.read_bot(file), games=5)


def test_damage_is_named(file):
    whole = file.read_bytes()
    flipped = bytearray(whole)
    flipped[len(whole) // 2] ^= 1
    for content in (b"", b"seat,score\n", whole[: len(whole) // 2], flipped):
        file.write_bytes(content)
        with pytest.raises(ValueError, match=r"bazaar.bot is damaged, or is not a bot's file"):
            gl.read_bot(file)


@pytest.mark.parametrize(
    "change",
    [
        {"names": np.array([0, 2**30]), "weights": np.zeros((2, 128))},
        {"weights": np.zeros((3, 5))},
        {"weights": np.array([print], dtype=object)},
        {"header": {"schema": {}}},
    ],
)
def test_a_sound_zip_with_unsound_contents_is_refused(file, change):
    with pytest.raises(ValueError, match="damaged"):
        gl.read_bot(rewritten(file, **change))


def test_a_huge_file_is_refused_unread(tmp_path):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("header.npy", bytes(70_000_000))
    (tmp_path / "huge.bot").write_bytes(content.getvalue())
    with pytest.raises(ValueError, match="more than 64,000,000 bytes"):
        gl.read_bot(tmp_path / "huge.bot")


def test_other_refusals(bot, file):
    with pytest.raises(ValueError, match="format 2, from a newer gamelab"):
        gl.read_bot(rewritten(file, {"format": 2}))
    with pytest.raises(FileNotFoundError, match="Cannot read"):
        gl.read_bot(file.with_name("missing.bot"))
    with pytest.raises(ValueError, match=r"must end in \.bot"):
        gl.save(bot, file.with_suffix(".py"))
