"""Knobs typed on the command line, read by each knob's own type."""

import argparse
import dataclasses
import math
import re
from collections.abc import Sequence
from contextlib import suppress
from enum import Enum
from typing import Any

from gamelab.chance import Dist, checks, dice
from gamelab.engine import Game, Knob, check_game, with_knobs

_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_KINDS = {"bool": bool, "int": int, "float": float, "str": str, "Dist": Dist, "tuple": tuple}
_WANTED = {bool: "true or false", int: "a whole number", float: "a number such as 1.5"}


def add_game(parser: argparse.ArgumentParser) -> None:
    """The arguments of every command that plays a game."""
    parser.add_argument(
        "game", metavar="GAME", help="FILE.py:NAME, or a bundled game such as ur or ecw.Melee"
    )
    parser.add_argument(
        "--set",
        metavar="KNOB=VALUE",
        action="append",
        default=[],
        help="change a knob; may be repeated",
    )
    parser.add_argument("--seed", metavar="N", type=int, default=0, help="for samples (default: 0)")
    parser.add_argument(
        "--jobs", metavar="N", type=int, help="workers (default: all, if it is slow)"
    )


def configured(game: Any, settings: Sequence[str]) -> Game:
    """A game, or one of this class, with each "KNOB=VALUE" applied."""
    name = (game if isinstance(game, type) else type(game)).__name__
    listed: Any = dataclasses.fields(game) if dataclasses.is_dataclass(game) else ()
    fields = {field.name: field for field in listed if field.init}
    if isinstance(game, type) and not fields:
        check_game(game := game())
    values = {}
    for setting in settings:
        knob, equals, text = map(str.strip, setting.partition("="))
        if not equals:
            raise ValueError(f"--set takes KNOB=VALUE, such as goal=30, not {setting!r}.")
        if knob not in fields:
            hint = checks.suggestion(knob, fields) if fields else "It has none."
            raise ValueError(f"{name} has no knob {knob!r}. {hint}")
        values[knob] = _value(fields[knob], getattr(game, knob, None), text)
    return game(**values) if isinstance(game, type) else with_knobs(game, values)


def _value(field: "dataclasses.Field[Any]", usual: Any, text: str) -> Any:
    choices = field.metadata.get("knob", Knob()).choices
    if choices is None and isinstance(usual, Enum):
        choices = tuple(type(usual))
    # The annotation may be only a string, so it is read as text.
    words = re.findall(r"\w+", getattr(field.type, "__name__", "") + f" {field.type}")
    if choices is not None:
        named = {each.name if isinstance(each, Enum) else str(each): each for each in choices}
        alike = [name for name in named if name.casefold() == text.casefold()]
        if text in named or len(alike) == 1:
            return named[text if text in named else alike[0]]
        if not all(isinstance(each, int | float | tuple | None) for each in choices):
            raise ValueError(f"{field.name} cannot be {text!r}. {checks.suggestion(text, named)}")
    if text.casefold() == "none" and (usual is None or {"None", "Optional"} & set(words)):
        return None
    kinds = [_KINDS[word] for word in words if word in _KINDS]
    if usual is not None:
        kinds.append(Dist if isinstance(usual, Dist) else type(usual))
    if tuple not in kinds:
        return _one(field.name, text, kinds)
    inner = [kind for kind in kinds if kind is not tuple] + list(map(type, usual or ()))
    if any(isinstance(each, tuple) for each in usual or ()):
        inner = []
    parts = text.strip("()[], ").split(",") if text.strip("()[], ") else []
    return tuple(_one(field.name, part.strip(), inner) for part in parts)


def _one(knob: str, text: str, kinds: Sequence[type]) -> Any:
    """The text as the first of these kinds that it can be, trying the strictest first."""
    for kind in (int, float):
        with suppress(ValueError, OverflowError):
            if kind in kinds and math.isfinite(number := kind(text)):
                return number
    if bool in kinds and text.casefold() in _FLAGS:
        return _FLAGS[text.casefold()]
    if str in kinds:
        return text
    if Dist in kinds:
        return dice(text)
    if wanted := [words for kind, words in _WANTED.items() if kind in kinds]:
        raise ValueError(f"{knob} must be {wanted[-1]}, not {text!r}.")
    raise ValueError(f"--set cannot read a value for {knob}. Set it in Python instead.")
