import dataclasses
import json
import os
import signal
import subprocess
import sys
import threading
import warnings

import pandas as pd
import pytest
from scipy import stats
from small_games import Pig

import gamelab as gl
from gamelab.balance.sweeps import checkpoint
from gamelab.balance.sweeps.code_hash import fingerprint

CELL = """
import enum, functools, typing
from dataclasses import dataclass
import numpy as np
import gamelab as gl

BONUS, NAMES, TABLE, DIE = 1, {"ash", "elm", "oak"}, np.array([5, 6]), gl.d(4)

class Side(enum.Enum):
    KING = "king"
    PARLIAMENT = "parliament"

class State(typing.NamedTuple):
    seat: int = 0

SIDES = {Side.KING, Side.PARLIAMENT}

@functools.cache
def helper(n, step=1):
    return BONUS if n == 0 else helper(n - 1) + step

@dataclass(frozen=True)
class Race(gl.Game):
    goal: int = gl.knob(3, 1, 9)
    handicap: int = 0

    @functools.cached_property
    def reach(self):
        return helper(self.goal) + len(NAMES) + len(SIDES) + int(TABLE[0])

    def start(self):
        return State()

    def step(self, state, play):
        die = play.choose(state.seat, (DIE, gl.d(12)))
        won = play.roll(die) >= self.reach or "x" in {"y", "z"}
        return gl.End(winner=state.seat) if won else State(1 - state.seat)

def picks(place):
    return lambda view, options, play: options[place]

bots = [gl.bots.noisy(picks(1), 0.25), gl.solve(Race(2)).bot]
model = Race(handicap=0), functools.partial(gl.simulate, bots=bots, games=20)
"""


def run_cell(source, name="<cell 1>"):
    scope = {"__name__": "__main__"}
    exec(compile(source, name, "exec"), scope)
    return scope["model"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("= 1, {", "= 2, {"),
        ('"elm", ', ""),
        ("[5, 6]", "[4, 6]"),
        ("gl.d(4)", "gl.d(6)"),
        ('"king"', '"queen"'),
        ("seat: int = 0", "seat: int = 1"),
        ("step=1", "step=0"),
        ("+ step", "- step"),
        (">= self", "> self"),
        ("handicap=0", "handicap=1"),
        ("picks(1)", "picks(0)"),
        ("0.25", "0.5"),
        ("Race(2)", "Race(1)"),
        ("games=20", "games=21"),
    ],
)
def test_any_change_to_a_model_changes_its_fingerprint(old, new):
    assert fingerprint(run_cell(CELL)) != fingerprint(run_cell(CELL.replace(old, new)))


def test_a_fingerprint_outlasts_use_a_rerun_and_the_process():
    game, using = model = run_cell(CELL)
    before = fingerprint(model)
    using(game)
    assert fingerprint(model) == before
    assert fingerprint(run_cell("\n# moved down\nunrelated = 1\n" + CELL, "<cell 9>")) == before
    script = CELL + "from gamelab.balance.sweeps.code_hash import *\nprint(fingerprint(model))"
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert printed.strip() == before


def test_a_users_module_counts_even_when_imported_inside_the_model(tmp_path, monkeypatch):
    (tmp_path / "house_rules.py").write_text("BONUS = 1")
    monkeypatch.syspath_prepend(tmp_path)

    def model():
        import house_rules

        return house_rules.BONUS

    before = fingerprint(model)
    sys.modules["house_rules"].BONUS = 2
    assert fingerprint(model) != before
    del sys.modules["house_rules"]


KILLED = """
import os, signal, sys
import gamelab as gl

def model(n):
    print(n, file=sys.stderr, flush=True)
    if str(n) == os.getenv("DIE_AT"):
        os.kill(os.getpid(), signal.SIGKILL)
    return {"third": n / 3, "whole": n * n, "odd": [float("nan"), float("inf")][n % 2]}

table = gl.sweep(model, {"n": range(8)}, keep=sys.argv[1])
print(table.to_csv(), table.dtypes.tolist())
"""


def test_a_killed_sweep_resumes_past_a_torn_line(tmp_path):
    def run(name, **variables):
        command = [sys.executable, "-c", KILLED, tmp_path / name]
        return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)

    assert run("rows", DIE_AT="5").returncode == -signal.SIGKILL
    file = tmp_path / "rows"
    file.write_bytes(file.read_bytes()[:-9])
    resumed, whole = run("rows"), run("whole")
    assert resumed.stderr.split() == ["4", "5", "6", "7"]
    assert resumed.stdout == whole.stdout != ""
    assert file.read_bytes() == (tmp_path / "whole").read_bytes()


def square(n):
    return n * n


def test_a_file_cut_at_any_byte_gives_the_same_table(tmp_path):
    file, knobs = tmp_path / "rows", {"n": [2, 3]}
    gl.sweep(square, knobs, keep=file)
    data = file.read_bytes()
    for size in range(len(data)):
        file.write_bytes(data[:size])
        assert gl.sweep(square, knobs, keep=file)["value"].tolist() == [4, 9]
        assert file.read_bytes() == data


def test_games_and_bundled_models_are_kept(tmp_path):
    from gamelab.games import ecw

    for name, model, knobs, using in [
        ("pig", Pig(), {"goal": [2, 5]}, gl.solve),
        ("melee", ecw.melee, {"attacker": [8, 9], "factor": [1, 5]}, None),
    ]:
        for _ in range(2):
            table = gl.sweep(model, knobs, using=using, keep=tmp_path / name)
            pd.testing.assert_frame_equal(table, gl.sweep(model, knobs, using=using))


@pytest.mark.parametrize(
    ("change", "model", "values", "message"),
    [
        (bytes, lambda n: n + n, [2, 3], "different model"),
        (bytes, square, [2, 4], "other knobs or values"),
        (lambda data: b"my notes", square, [2, 3], "not a file of kept"),
        (lambda data: b"\x80\x04\xff\n", square, [2, 3], "not a file of kept"),
        (lambda data: data.replace(b'"format": 2', b'"format": 3'), square, [2, 3], "newer"),
        (lambda data: data.replace(b'"value": 4', b'"value": 5'), square, [2, 3], "line 2"),
        (lambda data: data + b"my notes", square, [2, 3], "line 4"),
    ],
)
def test_a_file_that_does_not_fit_is_refused_untouched(tmp_path, change, model, values, message):
    file = tmp_path / "rows"
    gl.sweep(square, {"n": [2, 3]}, keep=file)
    file.write_bytes(data := change(file.read_bytes()))
    with pytest.raises(ValueError, match=message):
        gl.sweep(model, {"n": values}, keep=file)
    assert file.read_bytes() == data


def test_a_second_sweep_is_told_that_the_file_is_in_use(tmp_path):
    file = str(tmp_path / "rows")
    script = f"import gamelab as gl; gl.sweep(lambda n: n, dict(n=1), keep={file!r})"

    def model(n):
        second = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
        return "in use by another sweep" in second.stderr

    assert gl.sweep(model, {"n": 1}, keep=file)["value"].tolist() == [1]


def test_failed_settings_are_not_kept(tmp_path):
    with pytest.warns(UserWarning, match="n=0"):
        gl.sweep(lambda n: 1 / n, {"n": [0, 2]}, keep=tmp_path / "rows")
    lines = (tmp_path / "rows").read_text().splitlines()
    assert [json.loads(line)["measures"] for line in lines[1:]] == [{"value": 0.5}]


def test_a_model_that_cannot_be_fingerprinted_is_refused(tmp_path):
    lock = threading.Lock()
    with pytest.raises(ValueError, match="cannot tell whether the model has changed"):
        gl.sweep(lambda n: lock.locked(), {"n": 1}, keep=tmp_path / "rows")
    assert not (tmp_path / "rows").exists()


HIDDEN = {
    "an Enum's __init__": """
class Arm(enum.Enum):
    FOOT = 1
    def __init__(self, weight): self.power = weight * 111
model = lambda n: Arm.FOOT.power""",
    "an Enum's private method": """
class Arm(enum.IntFlag):
    FOOT = 1
    def _bonus(self): return 111
model = lambda n: Arm.FOOT._bonus()""",
    "an Enum's _missing_": """
class Arm(enum.Enum):
    FOOT, HORSE = 1, 2
    @classmethod
    def _missing_(cls, value): return cls.FOOT if value > 111 else cls.HORSE
model = lambda n: Arm(200).value""",
    "an attribute put on a member": """
Arm = enum.Enum("Arm", "FOOT")
Arm.FOOT.power = 111
model = lambda n: Arm.FOOT.power""",
    "a cached special method": """
class Table:
    @functools.cache
    def __call__(self): return 111
model = lambda n: Table()()""",
    "a metaclass": """
class Meta(type):
    bonus = 111
class Unit(metaclass=Meta): pass
model = lambda n: Unit.bonus""",
    "a class made by a call": """
Unit = types.new_class("Unit", exec_body=lambda body: body.update(bonus=111))
model = lambda n: Unit.bonus""",
    "a named partial": """
def hit(n, bonus): return n + bonus
named = functools.update_wrapper(functools.partial(hit, bonus=111), hit)
model = lambda n: named(n)""",
    "an object that pickles as a name": """
class Rules:
    def __reduce__(self): return "RULES"
    def bonus(self): return 111
RULES = Rules()
model = lambda n: RULES.bonus()""",
    "an array's subclass": """
class Table(np.ndarray):
    def bonus(self): return 111
TABLE = np.zeros(1).view(Table)
model = lambda n: TABLE.bonus()""",
    "a module's underscored name": """
rules = types.ModuleType("rules")
rules.__bonus = 111
model = lambda n: rules.__bonus""",
    "a bundled game's subclass": """
from gamelab.games import ur
@dataclasses.dataclass(frozen=True)
class Mine(ur.Ur):
    extra: tuple = dataclasses.field(default_factory=lambda: (111,))
model = lambda n: Mine().extra[0]""",
    "a result": """
from small_games import Pig
BASE = gl.simulate(Pig(3), games=20, seed=111)
model = lambda n: BASE.length.mean()""",
}


@pytest.mark.parametrize("name", HIDDEN)
def test_an_edit_out_of_plain_sight_is_refused(name, tmp_path):
    cell = "import dataclasses, enum, functools, types, numpy as np, gamelab as gl" + HIDDEN[name]
    for _ in range(2):
        kept = gl.sweep(run_cell(cell), {"n": 1}, keep=tmp_path / "rows")
    edited = run_cell(cell.replace("111", "222"))
    with pytest.raises(ValueError, match="different model"):
        gl.sweep(edited, {"n": 1}, keep=tmp_path / "rows")
    assert edited(1) != kept["value"][0]


def test_members_that_refer_to_each_other_count_alike_in_any_order():
    cell = """
import enum
class Side(enum.Enum):
    A, B = 1, 2
    def __hash__(self): return 0
Side.A.foe, Side.B.foe = Side.B, Side.A
model = """
    assert fingerprint(run_cell(cell + "{Side.A, Side.B}")) == fingerprint(
        run_cell(cell + "{Side.B, Side.A}")
    )


def test_a_bundled_game_counts_by_the_files_that_it_is_given(tmp_path):
    from gamelab.games import britannia

    for file in gl.example("playtests/raid_log.csv").parents[1].glob("britannia/*.toml"):
        (copy := tmp_path / file.name).write_bytes(file.read_bytes())
    before = fingerprint(britannia.Ireland(folder=tmp_path))
    copy.write_bytes(copy.read_bytes() + b"\n# edited\n")
    assert fingerprint(britannia.Ireland(folder=tmp_path)) != before


def test_a_later_release_may_move_a_game_and_add_a_knob():
    def release(module, *fields):
        kind = dataclasses.make_dataclass("Ur", fields, bases=(gl.Game,), frozen=True)
        kind.__module__ = f"gamelab.games.ur.{module}"
        return kind

    from gamelab.games import ur

    later = release("elsewhere", ("flood", int, 0), ("pieces", int, 7))
    assert fingerprint(later(pieces=2)) == fingerprint(ur.Ur(pieces=2))
    assert fingerprint(later(pieces=2, flood=1)) != fingerprint(ur.Ur(pieces=2))


def test_an_upgrade_gives_one_notice_and_edited_data_is_refused(tmp_path, monkeypatch):
    def run(**changes):
        monkeypatch.setattr(checkpoint, "_this_gamelab", lambda: this | changes)
        return gl.sweep(square, {"n": [2, 3]}, keep=tmp_path / "rows")["value"].tolist()

    this = checkpoint._this_gamelab()
    run()
    with pytest.raises(ValueError, match="data folder has been edited"):
        run(data="edited")
    with warnings.catch_warnings(record=True, action="always") as notices:
        assert run(gamelab="9.0", numpy="9.0") == run(gamelab="9.0", numpy="9.0") == [4, 9]
    assert ["older gamelab" in str(notice.message) for notice in notices] == [True]


def test_a_kept_file_is_read_with_its_knobs(tmp_path):
    knobs = {"n": [1, 2.5], "hand": [(1, ("é", None))], "bot": [lambda: 0, lambda: 1]}
    table = gl.sweep(lambda n, hand, bot: n + bot(), knobs, keep=tmp_path / "rows")
    found = gl.read_sweep(tmp_path / "rows")
    pd.testing.assert_frame_equal(found.drop(columns="bot"), table.drop(columns="bot"))
    assert found["bot"].tolist() == ["<lambda>", "<lambda> (2)"] * 2
    assert len(gl.plot(found).get_lines()) >= 2


@pytest.mark.parametrize(
    ("change", "values"),
    [
        (lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"), [4, 9]),
        (lambda data: data.rstrip(), [4, 9]),
        (lambda data: data + b"\n", [4, 9]),
        (lambda data: data[:-9], [4]),
        (lambda data: data[:-9] + bytes(9), [4]),
        (lambda data: data.splitlines(keepends=True)[0], []),
        (lambda data: data[:30], []),
    ],
)
def test_a_torn_or_resaved_file_is_read_and_resumed(tmp_path, change, values):
    file = tmp_path / "rows"
    table = gl.sweep(square, {"n": [2, 3]}, keep=file)
    file.write_bytes(data := change(file.read_bytes()))
    assert list(gl.read_sweep(file).get("value", [])) == values
    assert file.read_bytes() == data
    assert gl.sweep(square, {"n": [2, 3]}, keep=file).equals(table)
    assert gl.read_sweep(file).equals(table)


def test_reading_passes_over_a_damaged_row_and_refuses_other_files(tmp_path):
    gl.sweep(square, {"n": [2, 3]}, keep=(file := tmp_path / "rows"))
    data = file.read_bytes()
    file.write_bytes(data.replace(b'"n": 2', b'"n": 5'))
    with pytest.warns(UserWarning, match="damaged at line 2"):
        assert gl.read_sweep(file).to_dict("index") == {1: {"n": 3, "value": 9}}
    for other, message in (data.replace(b't": 2', b't": 3'), "newer"), (b"a,b\n", "not a file of"):
        file.write_bytes(other)
        with pytest.raises(ValueError, match=message):
            gl.read_sweep(file)
    with pytest.raises(FileNotFoundError, match="Cannot read"):
        gl.read_sweep(tmp_path / "missing")


def test_a_running_sweep_can_be_read(tmp_path):
    file = str(tmp_path / "rows")
    table = gl.sweep(lambda n: len(gl.read_sweep(file)), {"n": range(3)}, keep=file)
    assert table["value"].tolist() == [0, 1, 2]


def test_the_lock_of_a_killed_sweep_does_not_block_the_next(tmp_path):
    file = str(tmp_path / "rows")
    script = (
        "import os, sys, gamelab as gl\n"
        "model = lambda n: os._exit(9) if n == 2 and os.getenv('DIE') else n\n"
        f"print(gl.sweep(model, dict(n=[1, 2]), keep={file!r}).value.tolist())"
    )
    command = [sys.executable, "-c", script]
    assert subprocess.run(command, env=os.environ | {"DIE": "1"}).returncode == 9
    assert len(gl.read_sweep(file)) == 1
    assert subprocess.run(command, capture_output=True, text=True).stdout == "[1, 2]\n"


def test_a_misspelt_folder_is_not_made(tmp_path):
    with pytest.raises(FileNotFoundError, match="Cannot keep rows"):
        gl.sweep(square, {"n": 1}, keep=tmp_path / "typo" / "rows")
    assert not list(tmp_path.iterdir())


def test_a_scipy_distribution_counts_by_its_parameters_and_not_the_global_generator(tmp_path):
    def run(spread):
        return gl.sweep(lambda x: spread.cdf(x), {"x": [0, 1]}, keep=tmp_path / "rows.jsonl")

    first = run(stats.norm(0, 2))
    stats.norm.rvs()
    assert run(stats.norm(0, 2)).equals(first)
    with pytest.raises(ValueError, match="different model"):
        run(stats.norm(0, 3))
