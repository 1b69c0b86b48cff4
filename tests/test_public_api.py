"""What has been released, against its record. Run this file to add what is new to the record."""

import inspect
from collections import namedtuple
from dataclasses import make_dataclass
from pathlib import Path

import api_examples
import pandas as pd
import pytest
from api_record import Api, accepts, extend

RECORD = Path(__file__).with_name("public_api.txt")
PUBLIC = api_examples.public()


def test_everything_recorded_still_holds():
    api = api_examples.api()
    assert [line for line in RECORD.read_text("utf-8").splitlines() if not api.holds(line)] == []


@pytest.mark.parametrize("name", [name for name, thing in PUBLIC.items() if callable(thing)])
def test_every_public_name_has_an_example(name):
    assert ">>>" in PUBLIC[name].__doc__


def test_every_exported_class_has_an_instance_to_record():
    classes = {name for name, thing in PUBLIC.items() if inspect.isclass(thing)}
    assert classes - set(api_examples.INSTANCES) == {"gl.Bot", "gl.Play"}


@pytest.mark.parametrize(
    ("old", "new", "passes"),
    [
        ("(a, b=1, *, c=2)", "(a, b=1, *, c=2)", True),
        ("(a, b=1)", "(a, b=1, c=2)", True),
        ("(a, *, b=1, c=2)", "(a, *, d=3, c=2, b=1)", True),
        ("(a, *, b=1)", "(a, b=1)", True),
        ("(a)", "(a=1, **options)", True),
        ("(a, /)", "(renamed, /)", True),
        ("(a, b=1)", "(a)", False),
        ("(a, *, b=1)", "(a, **options)", False),
        ("(a, b=1)", "(a, renamed=1)", False),
        ("(a, *, b=1)", "(a, *, renamed=1)", False),
        ("(a, b)", "(b, a)", False),
        ("(a, b=1)", "(a, c=2, b=1)", False),
        ("(a, b=1)", "(a, b=2)", False),
        ("(a, *, b=None)", "(a, *, b=0)", False),
        ("(a, b=1)", "(a, b)", False),
        ("(a)", "(a, b)", False),
        ("(a)", "(a, *, b)", False),
        ("(a, b=1)", "(a, *, b=1)", False),
        ("(a)", "(a, /)", False),
        ("(a, *rest)", "(a)", False),
        ("(a, *rest)", "(a, b=1, *rest)", False),
        ("(a, **options)", "(a)", False),
    ],
)
def test_which_signatures_are_compatible(old, new, passes):
    assert accepts(new, old) is passes


def answer(name="Answer", module="gamelab.somewhere", **changes):
    """An object such as a call returns, with some members changed, or removed by `...`."""
    row = namedtuple("Row", changes.pop("row", "low high"), module=module)
    part = make_dataclass("Part", changes.pop("part", "first second").split())
    part.__module__ = module
    found = {
        "LIMIT": 3,
        "mean": lambda self, of=None: 1.5,
        "size": property(lambda self: 2),
        "__add__": lambda self, other: self,
        "best": {"dice": 2},
        "table": pd.DataFrame({"win": [0.5], "tie": [0.1]}),
        "rows": [row(*range(len(row._fields)))],
        "piece": part(*part.__dataclass_fields__),
    } | changes
    found = {key: x for key, x in found.items() if x is not ...}
    own = {key: found.pop(key) for key in ("best", "table", "rows", "piece") if key in found}
    thing = type(name, (), found | {"__module__": module})()
    vars(thing).update(own)
    return Api({"Answer": lambda: thing})


@pytest.mark.parametrize(
    ("changes", "broken"),
    [
        ({}, None),
        ({"name": "Renamed", "module": "gamelab.moved"}, None),
        ({"median": lambda self: 1}, None),
        ({"mean": lambda self, of=None, *, exact=True: 1.5}, None),
        ({"size": 2}, None),
        ({"best": {"dice": 3, "sides": 6}}, None),
        ({"table": pd.DataFrame({"win": [0.5], "loss": [0.4], "tie": [0.1]})}, None),
        ({"part": "first second third"}, None),
        ({"best": ...}, "Answer.best: is dict"),
        ({"best": [2]}, "Answer.best: is dict"),
        ({"best": {"die": 2}}, "Answer.best: keys ['dice']"),
        ({"mean": ...}, "Answer.mean(self, of=None)"),
        ({"mean": property(lambda self: 1.5)}, "Answer.mean(self, of=None)"),
        ({"mean": lambda self, of="win": 1.5}, "Answer.mean(self, of=None)"),
        ({"size": lambda self: 2}, "Answer.size: is number"),
        ({"LIMIT": 4}, "Answer.LIMIT: equals 3"),
        ({"__add__": ...}, "Answer: operators ['add']"),
        ({"table": pd.DataFrame({"win": [0.5]})}, "Answer.table: columns ['win', 'tie']"),
        ({"row": "high low"}, "Answer.rows[]: unpacks to ['low', 'high']"),
        ({"row": "low high width"}, "Answer.rows[]: unpacks to ['low', 'high']"),
        ({"part": "second first"}, "Answer.piece: fields ['first', 'second']"),
    ],
)
def test_additions_pass_and_breaks_fail(changes, broken):
    changed = answer(**changes)
    failures = [line for line in answer().lines() if not changed.holds(line)]
    assert broken in failures if broken else not failures


def test_a_removed_name_fails():
    assert not Api({}).holds("gl.d(sides)")
    assert not Api({}).holds("gl.bots")


def test_rewriting_only_adds_lines(tmp_path):
    record = tmp_path / "record.txt"
    record.write_text("gone(a)\nkept(a)\n")
    assert extend(record, ["new()", "kept(a, b=1)", "kept(a)"]) == ["new()", "kept(a, b=1)"]
    assert record.read_text() == "gone(a)\nkept(a)\nnew()\nkept(a, b=1)\n"


if __name__ == "__main__":
    print(*extend(RECORD, filter(api_examples.is_offered, api_examples.api().lines())), sep="\n")
