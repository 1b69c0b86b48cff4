import functools
import math

import pandas as pd
import pytest
from small_games import Pig

import gamelab as gl
from gamelab.games import ecw


def test_a_batched_model_is_called_once_and_agrees_with_single_calls():
    calls = []

    @gl.batched
    def model(attacker, factor):
        calls.append(attacker)
        return ecw.melee(attacker, 8, factor)

    knobs = {"attacker": [8, 10, 12], "factor": range(1, 6)}
    table = gl.sweep(model, knobs)
    assert len(calls) == 1
    assert list(table) == ["attacker", "factor", "win", "tie", "loss"]
    wrapper = functools.wraps(model)(lambda **setting: model(**setting))
    pd.testing.assert_frame_equal(table, gl.sweep(wrapper, knobs))
    assert len(calls) == 16


def test_a_batched_model_is_called_for_each_label():
    model = gl.batched(lambda kind, n: n * {"a": 1, "b": 10}[kind])
    assert gl.sweep(model, {"n": [1, 2], "kind": ["a", "b"]})["value"].tolist() == [1, 10, 2, 20]


def test_knobs_may_share_a_name_with_an_option_or_a_measure():
    table = gl.sweep(lambda target, value: target + value, {"target": [1, 2], "value": 10})
    assert table.to_dict("list") == {"target": [1, 2], "value": [10, 10], "value_result": [11, 12]}


def test_workers_give_the_same_table():
    knobs = {"n": range(1, 5)}
    assert gl.sweep(lambda n: {"square": n * n}, knobs, jobs=2)["square"].tolist() == [1, 4, 9, 16]


@pytest.mark.parametrize(
    ("knobs", "options", "message"),
    [
        ({"facter": [1]}, {}, "Did you mean 'factor'"),
        ({"factor": range(5, 1)}, {}, "'factor' has no values"),
        ({"factor": [1, math.nan]}, {}, "'factor' include NaN"),
        ({"factor": [1]}, {"of": "wins"}, "Did you mean 'win'"),
        ({"factor": range(10**12)}, {}, "limit"),
        ({}, {}, "empty"),
    ],
)
def test_bad_input_is_named(knobs, options, message):
    with pytest.raises(ValueError, match=message):
        gl.sweep(ecw.melee, knobs, **options)


def test_a_games_knobs_are_swept_with_a_way_to_play():
    table = gl.sweep(Pig(), {"goal": [2, 10]}, using=gl.solve)
    assert list(table)[1:] == [
        "win_0",
        "win_1",
        "share_0",
        "share_1",
        "tie",
        "unfinished",
        "length",
    ]
    assert table["win_0"][0] == pytest.approx(6 / 7)  # the first to avoid a 1
    sampled = gl.sweep(Pig(), {"goal": [2]}, using=gl.simulate, of="rolls").iloc[0]
    assert sampled["rolls_low"] < 6 / 5 < sampled["rolls_high"]
    assert gl.sweep(Pig(), ["goal"], using=lambda game: game.goal)["value"].tolist() == [
        *range(10, 201)
    ]
    with pytest.raises(ValueError, match="using="):
        gl.sweep(Pig(), {"goal": [2]})
    with pytest.raises(ValueError, match="Did you mean 'goal'"):
        gl.sweep(Pig(), {"gaol": [2]}, using=gl.solve)
