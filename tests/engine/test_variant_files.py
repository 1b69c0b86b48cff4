from dataclasses import dataclass

import pytest

import gamelab as gl


@dataclass(frozen=True)
class Race(gl.Game):
    goal: int = gl.knob(100, 10, 200)
    luck: float = gl.knob(0.5, 0, 1, assumed=True)
    safe: tuple = (4, 8)
    exact: bool = False
    finish: str = gl.knob("bounce", choices=["bounce", "stop"])

    def __post_init__(self):
        if self.goal < 1:
            raise ValueError("goal must be positive.")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_reads_what_an_editor_saves(tmp_path, encoding, newline):
    path = tmp_path / "race.toml"
    text = 'format = 1\n[plain]\n["Éire €5"]\ngoal = 30\nsafe = [[1, 2], 3]\n'
    path.write_text(text, encoding, newline=newline)
    found = gl.variants(Race(luck=0.1), path)
    assert found == {"plain": Race(luck=0.1), "Éire €5": Race(30, 0.1, ((1, 2), 3))}
    assert len(set(found.values())) == 2


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[a]\ngaol = 3", r"\[a\].*Did you mean 'goal'"),
        ("[a]\ngoal = 0", r"\[a\].*positive"),
        ('[a]\nexact = "false"', "true or false"),
        ('[a]\nfinish = "stopp"', "Did you mean 'stop'"),
        ("[v1.2]\ngoal = 3", "in quotes"),
        ("goal = 3", "not in a variant"),
        ("format = 2\n[a]", "newer gamelab"),
        ("format = true\n[a]", "format = 1"),
        ("[a]\ngoal = 1,5", "line 2"),
        ("[a]\0", "not a text file"),
        ("", "no variants"),
    ],
)
def test_mistakes_name_the_file(tmp_path, text, words):
    (tmp_path / "race.toml").write_text(text)
    with pytest.raises(ValueError, match=rf"race\.toml.*{words}"):
        gl.variants(Race(), tmp_path / "race.toml")


def test_notepads_hidden_extension_is_pointed_out(tmp_path):
    (tmp_path / "race.toml.txt").touch()
    with pytest.raises(FileNotFoundError, match=r"race\.toml\.txt"):
        gl.variants(Race(), tmp_path / "race.toml")


def test_the_table_of_knobs():
    assert gl.knobs(Race(goal=30)).to_numpy().tolist()[0] == ["goal", 30, "10 to 200", False]
    assert list(gl.knobs(Race(), assumed=True).knob) == ["luck"]
    assert list(gl.knobs(Race(), assumed=False).knob) == ["goal", "safe", "exact", "finish"]
    assert gl.knobs(gl.Game()).empty
