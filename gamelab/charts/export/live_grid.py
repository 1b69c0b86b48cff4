"""Every setting of some sliders, worked out beforehand, as the data of a live page.

The page only looks up and draws. Every figure and sentence in it was written here.
"""

import itertools
import json
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from random import Random
from time import perf_counter
from typing import Any

import numpy as np
from joblib import cpu_count

from gamelab._progress import Progress
from gamelab._warnings import warn
from gamelab.balance.space import Between, Grid, Setting, settings
from gamelab.balance.tabulation import measured_rows
from gamelab.chance import Dist, Odds
from gamelab.chance.frequencies import games_behind
from gamelab.charts.core.formats import is_number
from gamelab.charts.core.scenes import Scene
from gamelab.charts.core.style import Theme, applied
from gamelab.charts.export.live_frames import Frames
from gamelab.charts.plots.stacked import with_parts
from gamelab.charts.widgets.explorer_chart import ExplorerChart
from gamelab.charts.widgets.readings import Explored, Reading
from gamelab.charts.widgets.sliders import in_words, matches, name_of, stops
from gamelab.engine import sharing

SECONDS = 60.0
MAX_SETTINGS, MAX_BYTES = 30_000, 4_000_000
_PROBES, _SMALL_BATCH = 6, 64
#: The fewest values that a thinned slider keeps: its ends and a middle.
_FEWEST = 3


def live_data(
    chart: ExplorerChart, setting: Setting, theme: Theme, seconds: float
) -> dict[str, Any]:
    """What a page needs to open at this setting. The grid is thinned to take about `seconds`."""
    model = chart.model
    full = _thinned(chart.knobs, setting, math.inf)
    grid, cause = _thinned(full, setting, MAX_SETTINGS), "small"
    found: list[Any] | None = None
    with chart.lock:
        if model.takes_arrays:
            with suppress(Exception):  # one at a time, the settings that fail can be told apart
                quick = _thinned(grid, setting, _batch_room(chart, grid, setting, seconds))
                found = _checked(chart, quick, setting, _batched(model, quick))
        if found is None:
            quick = _thinned(grid, setting, seconds / _pace(chart, grid, setting, seconds))
            found = measured_rows(model, settings(quick), None, None, 0)
    cause = "quick to make" if _size(quick) < _size(grid) else cause
    readings: dict[Any, Any] = dict(zip(_every(quick), found, strict=True))
    grid = quick
    while True:
        places = [[_place(quick[k], x) for x in values] for k, values in grid.items()]
        scenes = _scenes(model, grid, [readings[at] for at in itertools.product(*places)])
        at = [_place(values, setting[name]) for name, values in grid.items()]
        start = scenes[int(np.ravel_multi_index(at, [len(values) for values in grid.values()]))]
        if isinstance(start, str):
            raise ValueError(f"The model fails at the setting that the page would open at. {start}")
        with applied(theme):
            data = Frames(start, scenes, model.words).data
        if (size := len(json.dumps(data, separators=(",", ":")))) <= MAX_BYTES:
            break
        grid, cause = _thinned(grid, setting, 0.85 * _size(grid) * MAX_BYTES / size), "small"
    fewer = [
        f"{name.replace('_', ' ')} has {len(values)} of its {len(full[name]):,} values"
        for name, values in grid.items()
        if len(values) < len(full[name])
    ]
    knobs = [
        _knob(name, values, place) for (name, values), place in zip(grid.items(), at, strict=True)
    ]
    knobs += [_knob(name, [value], 0) for name, value in model.fixed.items()]
    thinned = f"To keep this page {cause}, {', and '.join(fewer)}. None is interpolated."
    longer = ", or allow more seconds" * (cause != "small")
    advice = f"To choose which are kept, give the knobs fewer values{longer}."
    return data | {"knobs": knobs, "thinned": thinned * bool(fewer), "advice": advice}


def _knob(name: str, values: list[Any], at: int) -> dict[str, Any]:
    kind = "range" if all(map(is_number, values)) else "select"
    if len(values) == 2 and {type(x) for x in values} == {bool}:
        kind = "checkbox"
    names, taken = list(map(name_of, values)), set()
    # The address holds a value by its name, so two alike must be told apart.
    for place, each in enumerate(names):
        names[place] += f" ({place + 1})" * (each in taken)
        taken.add(each)
    return {"name": name, "kind": kind, "values": names, "start": at}


def _place(values: list[Any], value: Any) -> int:
    same = next((i for i, x in enumerate(values) if x is value), None)
    return values.index(matches(values, value)[0]) if same is None else same


def _every(grid: Grid) -> Iterator[tuple[int, ...]]:
    """Each setting, as the place of each knob's value."""
    return np.ndindex(*map(len, grid.values()))


def _size(grid: Grid) -> int:
    return math.prod(map(len, grid.values()))


def _thinned(knobs: Mapping[str, Any], setting: Setting, most: float) -> Grid:
    """At most so many settings, this one among them. The longest sliders lose values first."""

    def pick(name: str, count: int) -> list[Any]:
        values = knobs[name]
        if not isinstance(values, Between) and count >= len(values):
            return list(values)
        kept = stops(values, count)
        if not matches(kept, setting[name]):
            kept = sorted([*kept, setting[name]], reverse=kept[0] > kept[-1])
        return kept

    counts = {k: 101 if isinstance(x, Between) else len(x) for k, x in knobs.items()}
    numeric = [name for name, values in knobs.items() if all(map(is_number, values))]
    while True:
        if math.prod(counts.values()) <= 4 * most or not any(counts[x] > _FEWEST for x in numeric):
            grid = {name: pick(name, count) for name, count in counts.items()}
            if _size(grid) <= most:
                return grid
        longest = max(numeric, key=counts.__getitem__, default=None)
        if longest is None or counts[longest] <= _FEWEST:
            raise ValueError(
                f"A live page needs every setting worked out, and even thinned these sliders have "
                f"{_size(grid):,}, where there is time and room for {int(most):,}. Fix some knobs "
                "at one value, use a quicker model, allow more seconds, or save a still."
            )
        counts[longest] = max(min(counts[longest] - 1, int(counts[longest] * 0.9)), _FEWEST)


def _pace(chart: ExplorerChart, grid: Grid, setting: Setting, seconds: float) -> float:
    """The seconds that each setting will add, from a few that are picked by lot."""
    lots, began, times = Random(0), perf_counter(), []
    for _ in range(4 * _PROBES):
        probe = {name: lots.choice(values) for name, values in grid.items()}
        # The first answer of all may have taken far longer, while libraries loaded.
        if chart.known(probe) is not chart.known(chart.start):
            with suppress(Exception):
                times.append(chart.ask(probe).seconds)
        if len(times) == _PROBES or perf_counter() - began > seconds / 8:
            break
    cores = cpu_count() if sharing.may_share(None) else 1
    each = max(float(np.mean(times or [chart.ask(setting).seconds])), 1e-6)
    return each / (1 + 0.6 * (cores - 1))


def _batch_room(chart: ExplorerChart, grid: Grid, setting: Setting, seconds: float) -> float:
    """How many settings a batched model can do in the time."""
    alone = chart.ask(setting).seconds
    if alone * _size(grid) <= seconds:
        return math.inf
    fewest = math.prod(
        min(len(x), _FEWEST + 1) if is_number(x[0]) else len(x) for x in grid.values()
    )
    small, began = _thinned(grid, setting, max(_SMALL_BATCH, fewest)), perf_counter()
    _batched(chart.model, small)
    return max(seconds * _size(small) / max(perf_counter() - began - alone, 1e-6), fewest)


def _batched(model: Explored, grid: Grid) -> list[Any]:
    """One call for all the sliders, repeated for each choice in any menus."""
    arrays = {
        name: np.reshape(values, [-1 if other == name else 1 for other in grid])
        for name, values in grid.items()
        if len(values) > 1 and all(map(is_number, values))
    }
    answers: dict[tuple[int, ...], Any] = {}
    found = []
    with Progress("Working out", "settings", _size(grid)) as bar:
        for at in _every(grid):
            menus = {k: i for k, i in zip(grid, at, strict=True) if k not in arrays}
            if (key := tuple(menus.values())) not in answers:
                answers[key], count = model.counted(
                    {k: grid[k][i] for k, i in menus.items()} | arrays
                )
                if count.games:
                    raise ValueError("A batch would lose its sample's intervals.")
            setting = {name: grid[name][i] for name, i in zip(grid, at, strict=True)}
            found.append(model.read_answer(setting, _part(answers[key], at)))
            bar.update()
    return found


def _checked(
    chart: ExplorerChart, grid: Grid, setting: Setting, batch: list[Any]
) -> list[Any] | None:
    """The batch, if it agrees with single calls at this setting, the corners and a few by lot."""
    shape, lots = [len(values) for values in grid.values()], Random(0)
    places = [[_place(values, setting[name]) for name, values in grid.items()]]
    places += [[0] * len(shape), [size - 1 for size in shape]]
    places += [[lots.choice((0, size - 1)) for size in shape] for _ in range(_PROBES)]
    places += [[lots.randrange(size) for size in shape] for _ in range(_PROBES)]
    for at in places:
        probe = {name: grid[name][place] for name, place in zip(grid, at, strict=True)}
        if not _alike(chart.ask(probe).reading, batch[np.ravel_multi_index(at, shape)]):
            warn(
                f"The model gives another answer in a batch than alone at {in_words(probe)}, so "
                "each setting was worked out alone. In arrays, whole numbers can overflow, and "
                "True + True is True."
            )
            return None
    return batch


def _alike(one: Reading, other: Reading) -> bool:
    def figures(reading: Reading) -> dict[Any, float]:
        series = reading.scene.series.items() if reading.scene else ()
        points = {(k, x): y for k, each in series for x, y in zip(*each[:2], strict=True)}
        return {**reading, **points}

    ours, theirs = figures(one), figures(other)
    pairs = [(ours.get(key, 0), theirs.get(key, 0)) for key in {*ours, *theirs}]
    first, second = np.transpose(pairs)
    return np.allclose(first, second, rtol=1e-6, atol=1e-9, equal_nan=True)


def _part(batch: Any, at: tuple[int, ...]) -> Any:
    """One setting's answer. A knob that made no difference may have left its axis out."""
    if games_behind(batch):
        raise ValueError("A batch would lose its sample's intervals.")
    if isinstance(batch, Mapping):
        return {name: _part(each, at) for name, each in batch.items()}
    if isinstance(batch, Odds):
        return Odds(*(_part(each, at) for each in batch))
    if not (shape := batch.shape if isinstance(batch, Dist) else np.shape(batch)):
        return batch
    return batch[tuple(i * (n > 1) for i, n in zip(at[-len(shape) :], shape, strict=True))]


def _scenes(model: Explored, grid: Grid, readings: Sequence[Reading | str]) -> list[Scene | str]:
    """Each setting's scene, or the text of its error."""
    model.finish([each for each in readings if not isinstance(each, str)])
    shape, axis = [len(x) for x in grid.values()], list(grid).index(model.x) if model.x else 0
    lines = np.moveaxis(np.arange(len(readings)).reshape(shape), axis, -1).reshape(-1, shape[axis])
    scenes: list[Scene | str] = [""] * len(readings)
    places = list(grid.values())[axis]
    order = np.argsort(places) if model.x else np.arange(len(places))
    for line in lines[:, order]:
        along, curves = [readings[i] for i in line], {}
        known = [None if isinstance(each, str) else each for each in along]
        for at, (index, reading) in enumerate(zip(line, along, strict=True)):
            try:
                if isinstance(reading, str):
                    scenes[index] = reading
                elif (name := model.curve_of(reading)) is None:
                    scenes[index] = reading.scene or model.bars(reading)
                else:
                    if name not in curves:
                        curves[name] = model.curve(name, sorted(places), known)
                    scenes[index] = model.on_curve(curves[name], at, reading)
            except ValueError as error:
                scenes[index] = f"ValueError: {error}"
    parts = {
        k: None for x in scenes if not isinstance(x, str) and x.form == "parts" for k in x.series
    }
    return [x if isinstance(x, str) else with_parts(x, parts) for x in scenes]
