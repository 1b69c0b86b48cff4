import json
import subprocess
import sys

import pytest

from gamelab.cli import main


@pytest.fixture
def odds(capsys):
    def run(*argv):
        assert main(["odds", *argv]) == 0
        return capsys.readouterr().out

    return run


def rows(output):
    return [line.replace("#", "").split() for line in output.splitlines()]


def test_one_roll(odds):
    output = odds("2d20kh1", "--at-least", "15")
    assert "keep the highest 1" in output
    assert "###" in output
    for row in (["mean", "13.825"], ["at", "least", "15", "51.00%"], ["20", "9.75%", "9.75%"]):
        assert row in rows(output)


def test_rolls_side_by_side(odds):
    table = rows(odds("d4", "2d4"))
    assert ["1", "25.00%", "100.00%", "0.00%", "100.00%"] in table
    assert ["5", "0.00%", "0.00%", "25.00%", "62.50%"] in table


def test_long_tables_share_rows_and_lose_nothing(odds):
    table = [row for row in rows(odds("d1000")) if row[1:2] == ["to"]]
    assert len(table) <= 40
    assert sum(float(row[3][:-1]) for row in table) == pytest.approx(100, abs=0.2)


def test_an_open_ended_roll_has_no_highest(odds):
    output = odds("d6!")
    assert "cut off" in output
    assert "highest" not in output


def test_json(odds):
    one = json.loads(odds("d4/2", "--json", "--dialect", "Roll20", "--at-least", "2"))
    assert one["distribution"] == dict.fromkeys(["0.5", "1", "1.5", "2"], 0.25)
    assert (one["mean"], one["std"], one["at_least"]) == pytest.approx((1.25, 5**0.5 / 4, 0.25))
    assert [each["mean"] for each in json.loads(odds("d2", "d4", "d2", "--json"))] == [
        1.5,
        2.5,
        1.5,
    ]


def test_plot(odds, tmp_path):
    odds("3d6", "4d6kh3", "--plot", str(tmp_path / "rolls.svg"))
    assert "4d6kh3" in (tmp_path / "rolls.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("argv", "words"),
    [
        (["2d6+*3"], "character 5"),
        (["2d6r1"], "pass --dialect"),
        (["d6", "d1!"], "never ends"),
        (["d20+@{str}"], "sheet value"),
        (["d6", "--at-least", "nan"], "must be a number"),
        (["d6", "--dialect", "x"], "roll20"),
    ],
)
def test_a_mistake_gets_one_line(argv, words, capsys):
    with pytest.raises(SystemExit) as stop:
        raise SystemExit(main(["odds", *argv]))
    output = capsys.readouterr()
    [line] = output.err.splitlines()
    assert stop.value.code
    assert words in line
    assert not output.out


def test_no_slow_imports():
    code = (
        "import sys; from gamelab.cli import main; main(['odds', '4d6kh3']); "
        "sys.exit(bool({'pandas', 'matplotlib', 'scipy', 'numba'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(("text", "options"), [("4d6!!>=7", []), ("d6ro7", ["--json"])])
def test_a_slip_gets_one_line_of_warning(text, options, capsys):
    assert main(["odds", text, "d6", text, *options]) == 0
    output = capsys.readouterr()
    [line] = output.err.splitlines()
    assert line.startswith(f'gamelab: warning: Check "{text}"')
    assert "never applies" in line
    assert "warning" not in output.out
