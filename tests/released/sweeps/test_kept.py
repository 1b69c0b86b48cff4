"""Files that earlier releases kept still open, resume and guard against a changed model."""

import json
import runpy
import shutil
import sys
import warnings
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import released_order

import gamelab as gl
from gamelab.balance.model import Model
from gamelab.balance.sweeps import code_hash_v1

HERE = Path(__file__).parent
CELLS = runpy.run_path(str(HERE / "cases.py"))
CASES, BASELINES, arguments = CELLS["CASES"], CELLS["BASELINES"], CELLS["arguments"]
FORMATS = ["format_1", "format_2"]
same_python = pytest.mark.skipif(
    sys.version_info[:2] != (3, 11), reason="the files' fingerprints hold Python 3.11's bytecode"
)


def dists_for_this_processor():
    """Format 1 took in every bit of a chance, and processors round 2d6 differently."""
    rounding = zlib.crc32(np.convolve([1 / 6] * 6, [1 / 6] * 6).tobytes())
    files = {3635268628: "dists", 3568191717: "dists_with_avx512"}
    return files.get(rounding) or pytest.skip("3aa124b wrote no file on such a processor")


def copy(folder, name, tmp_path):
    if (folder, name) == ("format_1", "dists"):
        name = dists_for_this_processor()
    return Path(shutil.copy(HERE / folder / f"{name}.jsonl", tmp_path))


def stored(file):
    lines = [json.loads(line) for line in file.read_text().split("\n")[1:-1]]
    return {line["row"]: line["measures"] for line in lines}


@pytest.fixture
def calls(monkeypatch):
    made, answer = [], Model.answer
    monkeypatch.setattr(Model, "answer", lambda self, at: made.append(at) or answer(self, at))
    return made


def resume(file, **given):
    with pytest.warns(UserWarning, match="older gamelab") as notices:
        table = gl.sweep(**given, keep=file)
    assert [notice.filename for notice in notices] == [__file__]
    return table


@same_python
@pytest.mark.parametrize("folder", FORMATS)
@pytest.mark.parametrize("name", CASES)
def test_it_resumes_with_one_notice_and_refuses_an_edit(folder, name, tmp_path, calls, monkeypatch):
    released_order.restore(monkeypatch.setattr)
    file = copy(folder, name, tmp_path)
    before, rows = file.read_bytes(), stored(file)
    with pytest.raises(ValueError, match=r"different model|other knobs"):
        gl.sweep(**arguments(name, *CASES[name][1:]), keep=file)
    assert file.read_bytes() == before

    table = resume(file, **(given := arguments(name)))
    with warnings.catch_warnings(action="error"):
        pd.testing.assert_frame_equal(gl.sweep(**given, keep=file), table)
        whole = gl.read_sweep(file)
    assert calls == ([{"n": 3}] if name == "half_finished" else [])
    assert len(rows) == 3 - len(calls) and len(whole) == 3
    for place, row in rows.items():
        row.pop("(unseen tally)", None)
        assert stored(file)[place] == row
        assert all(table.loc[place, key] == row[key] for key in row if key in table)
    with pytest.raises(ValueError, match=r"different model|other knobs"):
        gl.sweep(**arguments(name, *CASES[name][1:]), keep=file)


@same_python
@pytest.mark.parametrize("name", BASELINES)
def test_it_resumes_with_a_result_as_baseline_unless_that_changed(name, tmp_path, calls):
    file = copy("format_1", name, tmp_path)
    rows = stored(file)
    with pytest.raises(ValueError, match="different model"):
        gl.sweep(**arguments(name, *BASELINES[name][1:]), keep=file)
    table = resume(file, **arguments(name))
    assert table["value"].tolist() == [rows[place]["value"] for place in range(3)]
    assert gl.sweep(**arguments(name), keep=file).equals(table)
    assert calls == []


@same_python
@pytest.mark.parametrize("folder", FORMATS)
def test_what_a_row_lacks_is_zero(folder, tmp_path):
    table = resume(copy(folder, "outcomes", tmp_path), **arguments("outcomes"))
    assert table["DE"].tolist() == [0, 1 / 4, 2 / 4]
    table = resume(copy(folder, "tally", tmp_path), **arguments("tally"))
    assert table.loc[0].tolist() == [0, 0, -float("inf"), float("inf")]


@same_python
def test_once_resumed_it_is_guarded_against_an_edit_to_an_enum(tmp_path):
    resume(file := copy("format_1", "enum", tmp_path), **arguments("enum"))
    with pytest.raises(ValueError, match="other knobs or values"):
        gl.sweep(**arguments("enum", "* 10", "* 20"), keep=file)


@same_python
def test_other_values_of_the_knobs_are_refused(tmp_path):
    file = copy("format_1", "function", tmp_path)
    with pytest.raises(ValueError, match="other knobs or values"):
        gl.sweep(**arguments("function", "[1, 2, 3]", "[1, 2, 4]"), keep=file)


@same_python
def test_it_resumes_after_numpy_is_upgraded_with_gamelab(tmp_path, monkeypatch, calls):
    real = code_hash_v1.version
    monkeypatch.setattr(code_hash_v1, "version", lambda x: "99" if x == "numpy" else real(x))
    resume(copy("format_1", "numpy", tmp_path), **arguments("numpy"))
    assert calls == []


@same_python
@pytest.mark.parametrize("name", ["windows_line_ends", "uninstalled"])
def test_it_resumes_from_another_kind_of_checkout(name, tmp_path, calls):
    resume(copy("format_1", name, tmp_path), **arguments("function"))
    assert calls == []


@pytest.mark.parametrize("name", CASES)
def test_every_file_can_be_read(name):
    with pytest.warns(UserWarning, match="did not store the values"):
        old = gl.read_sweep(HERE / "format_1" / f"{name}.jsonl")
    new = gl.read_sweep(HERE / "format_2" / f"{name}.jsonl")
    assert old["row"].tolist() == ([0, 1] if name == "half_finished" else [0, 1, 2])
    assert new.attrs["knobs"] == list(arguments(name)["knobs"])
    assert list(old.columns[1:]) == list(new.columns[len(new.attrs["knobs"]) :])
    assert not old.isna().any(axis=None)
    for place, row in stored(HERE / "format_1" / f"{name}.jsonl").items():
        assert all(old.loc[place, key] == row[key] for key in row if key in old)
