import sys

import pandas as pd
import pytest

from gamelab.gamedata import StoredStudy, study_command
from gamelab.games.ur import Ur


@pytest.fixture
def study(tmp_path):
    """Two variants, whose one figure is how many times the recipe has been called."""
    (tmp_path / "studied.toml").write_text("[small]\npieces = 1\n[large]\n")
    calls = iter(range(1, 100))

    def recipe(name):
        return pd.DataFrame({"call": [next(calls)]})

    return StoredStudy(tmp_path / "study.csv", Ur, ["game", "call"], recipe)


@pytest.fixture
def run(study, monkeypatch):
    def command(*arguments):
        monkeypatch.setattr(sys, "argv", ["game", *arguments])
        study_command(study.path, study.regenerate, study.games())

    return command


def test_naming_a_variant_replaces_only_its_rows(study, run):
    run()
    assert study.path.read_text() == "# format 1\ngame,call\nsmall,1\nlarge,2\n"
    run("small")
    assert study.read().values.tolist() == [["small", 3], ["large", 2]]


def test_an_unknown_variant_is_refused_before_any_work(study, run, capsys):
    with pytest.raises(SystemExit):
        run("small", "huge")
    assert "there is no game 'huge'" in capsys.readouterr().err
    assert not study.path.exists()


def test_another_file_is_not_overwritten(run, tmp_path):
    (mine := tmp_path / "mine.csv").write_text("name,cost\nsword,3\n")
    with pytest.raises(ValueError, match=r"mine\.csv is not in format 1"):
        run("--to", str(mine))
    assert mine.read_text() == "name,cost\nsword,3\n"
