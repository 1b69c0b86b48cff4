"""Each knob's control: its values, where it starts, and how a setting is written."""

import json
from collections.abc import Mapping
from math import ceil, floor, isclose, log10
from textwrap import shorten
from typing import Any

import numpy as np

from gamelab._warnings import warn
from gamelab.balance.space import Between, Knobs, Setting, read_knobs
from gamelab.chance import Dist
from gamelab.chance.display import label, number
from gamelab.charts.core.formats import is_number
from gamelab.engine import Game

CURVE_POINTS = 41


def tidy(value: Any) -> Any:
    """0.3 for 0.30000000000000004, and anything else as it is."""
    if isinstance(value, float) and isclose(short := float(f"{value:.10g}"), value, rel_tol=1e-14):
        return short + 0.0
    return value


def step_of(span: Between, steps: int) -> float:
    """The round step that cuts the span into at most this many."""
    least = (span.high - span.low) / steps
    unit = 10 ** floor(log10(least))
    return tidy(float(next(x * unit for x in (1, 2, 2.5, 5, 10) if x * unit >= least * 0.999)))


def stops(values: Any, most: int = CURVE_POINTS) -> list[Any]:
    """Evenly spread values of a knob, both ends among them."""
    if isinstance(values, Between):
        step = step_of(values, most - 1)
        inner = range(floor(values.low / step + 0.25) + 1, ceil(values.high / step - 0.25))
        return [values.low, *(tidy(index * step) for index in inner), values.high]
    picks = np.unique(np.linspace(0, len(values) - 1, min(most, len(values))).round().astype(int))
    return [values[i] for i in picks]


def slider_values(knobs: Knobs, model: Any) -> dict[str, Any]:
    """As `read_knobs`. A game's declared range is widened to hold the game's own value."""
    read = read_knobs(knobs, model)
    for name, values in read.items():
        own = [] if isinstance(knobs, Mapping) else [getattr(model, name)]
        own = [x for x in own if not matches(values, x)]
        if not isinstance(values, Between):
            values = [*map(tidy, values), *own]
            read[name] = sorted(values) if own and all(map(is_number, values)) else values
        elif own and is_number(own[0]):
            read[name] = Between(float(min(values.low, *own)), float(max(values.high, *own)))
    return read


def starting_setting(
    knobs: Mapping[str, Any], start: Mapping[str, Any], defaults: Mapping[str, Any], model: Any
) -> Setting:
    if not isinstance(start, Mapping):
        raise TypeError(f"start is {start!r}; give a dict from knob to value.")
    for name, value in start.items():
        if name not in knobs:
            raise ValueError(f"start names {name!r}; the knobs are {', '.join(knobs)}.")
        if not matches(knobs[name], value):
            raise ValueError(f"start has {name}={value!r}; it must be in {knobs[name]!r:.200}.")
    setting = {}
    for name, values in knobs.items():
        wanted = [source[name] for source in (start, defaults) if name in source]
        if found := [match for value in wanted for match in matches(values, value)]:
            setting[name] = found[0]
            continue
        if isinstance(values, Between):
            setting[name] = tidy((values.low + values.high) / 2)
        else:
            setting[name] = values[(len(values) - 1) // 2 if is_number(values[0]) else 0]
        if isinstance(model, Game) and len(values) > 1:
            warn(
                f"This {type(model).__name__} has {name}={defaults[name]!r:.60}, which is not "
                f"among the values given, so the slider starts at {name_of(setting[name])}. Add "
                "that value, or choose with start=."
            )
    return setting


def matches(values: Any, wanted: Any) -> list[Any]:
    if isinstance(values, Between):
        return [float(wanted)] if is_number(wanted) and values.low <= wanted <= values.high else []
    if is_number(wanted):
        return [v for v in values if is_number(v) and abs(v - wanted) <= 1e-12 * abs(wanted)]
    return [v for v in values if v is wanted or (v == wanted) is True]


def _is_die(dist: Dist) -> bool:
    faces = dist.outcomes.tolist()
    return faces == list(range(1, len(faces) + 1)) and len(set(dist.chances.tolist())) == 1


def name_of(value: Any) -> str:
    if isinstance(value, Dist) and not value.shape:
        outcomes = value.outcomes.tolist()
        if _is_die(value):
            return f"d{len(outcomes)}"
        if value.numeric:
            return f"{label(outcomes[0])} to {label(outcomes[-1])}, mean {number(value.mean())}"
        return shorten(" / ".join(map(label, outcomes)), 60)
    return getattr(value, "__name__", None) or " ".join(label(value).split())


def in_words(setting: Mapping[str, Any]) -> str:
    return ", ".join(f"{name.replace('_', ' ')} = {name_of(x)}" for name, x in setting.items())


def as_code(setting: Mapping[str, Any]) -> str:
    """A dict that can be given as `start=`, or with `**` to the model or game.

    >>> as_code({"factor": 7, "pick": max, "table": "French"})
    '{"factor": 7, "pick": max, "table": "French"}'
    """

    def code(value: Any) -> str:
        if type(value) is str:
            return json.dumps(value, ensure_ascii=False)
        if isinstance(value, Dist) and not value.shape:
            faces = dict(zip(value.outcomes.tolist(), value.chances.tolist(), strict=True))
            return f"gl.d({len(faces)})" if _is_die(value) else f"gl.die({faces})"
        return getattr(value, "__name__", None) or repr(value)

    return "{" + ", ".join(f"{code(name)}: {code(x)}" for name, x in setting.items()) + "}"


def control(name: str, values: Any, value: Any, letters: int) -> Any:
    """`letters` is the length of the longest knob's name, so that the controls line up."""
    import ipywidgets as widgets

    common = {
        "description": name.replace("_", " "),
        "value": value,
        "style": {"description_width": f"{min(letters, 28) + 2}ch"},
        "layout": {"width": "620px", "max_width": "100%"},
    }
    if isinstance(values, Between):
        step = step_of(values, 200)
        places = max(len(f"{x:.6f}".rstrip("0").partition(".")[2]) for x in (step, *values, value))
        return widgets.FloatSlider(
            min=values.low,
            max=values.high,
            step=step,
            readout_format=f".{places}f" if step >= 1e-5 else ".4g",
            **common,
        )
    if len(values) == 2 and {type(v) for v in values} == {bool}:
        return widgets.Checkbox(**common)
    options = [(name_of(v), v) for v in values]
    if all(map(is_number, values)):
        return widgets.SelectionSlider(options=options, **common)
    return widgets.Dropdown(options=options, equals=lambda a, b: bool(matches([a], b)), **common)


def moved_by_hand(widget: Any) -> bool:
    """Whether the change being told of came from the browser, and not from a program."""
    return bool(widget._property_lock)  # noqa: SLF001 (ipywidgets has no public sign of it)
