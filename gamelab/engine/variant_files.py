"""Variants: named settings of a game's knobs, read from a TOML file."""

import dataclasses
import os
from collections.abc import Mapping
from functools import partial
from numbers import Real
from typing import Any, TypeVar

from gamelab._files import read_toml
from gamelab._warnings import warn
from gamelab.chance import checks
from gamelab.engine.game import Game, check_game
from gamelab.engine.parameters import knobs_of, with_knobs

G = TypeVar("G", bound=Game)
_KINDS = {bool: "true or false", Real: "a number", str: "text in quotes", tuple: "a list"}


def variants(game: G, path: str | os.PathLike[str]) -> dict[str, G]:
    """The game as changed by each table of a TOML file, by name and in the file's order.

    Args:
        game: Knobs that a variant does not list keep their values in this.
        path: The file, with a heading such as [quick] for each variant.

    >>> import dataclasses, pathlib, tempfile
    >>> @dataclasses.dataclass(frozen=True)
    ... class Race(Game):
    ...     goal: int = 100
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "race.toml")
    ...     _ = path.write_text("[standard]\\n[quick]\\ngoal = 30")
    ...     variants(Race(), path)
    {'standard': Race(goal=100), 'quick': Race(goal=30)}
    """
    check_game(game)
    found = {}
    for name, table in read_toml(path).items():
        if not isinstance(table, dict):
            raise ValueError(
                f"{path}: {name} = {table!r:.60} is not in a variant. Put it under a heading "
                "such as [quick], in single brackets."
            )
        try:
            found[name] = with_knobs(
                game, {k: knob_from_toml(game, k, v) for k, v in table.items()}
            )
        except (TypeError, ValueError) as error:
            raise ValueError(f"{path}, variant [{name}]: {error}") from error
        for knob in filter(partial(_is_fraction_of_whole, found[name]), table):
            warn(
                f"{path}, variant [{name}]: {knob} = {table[knob]} is used as it is, but {knob} is "
                f"declared as int. Write a whole number, or declare the knob as {knob}: float."
            )
    if not found:
        raise ValueError(f"{path} has no variants. Start each with a heading such as [quick].")
    return found


def knob_from_toml(game: Game, name: str, given: Any) -> Any:
    marks, value = knobs_of(game).get(name), _frozen(given)
    usual = getattr(game, name, None)
    if isinstance(value, dict) and not isinstance(usual, Mapping):
        raise ValueError(
            f'{name} is a table, not a value. Put a name with a dot in quotes, as in ["v1.2"].'
        )
    if marks is None or value in (marks.choices or ()):
        return value
    if marks.choices and isinstance(value, str):
        checks.one_of(name, value, marks.choices)
    # Unchecked, "false" in quotes would count as true.
    takes_text = isinstance(value, str) and "str" in str(_declared(game, name))
    if (kind := _kind(usual)) and _kind(value) != kind and not takes_text:
        raise ValueError(f"{name} must be {kind}, not {given!r:.60}.")
    return value


def _declared(game: Any, name: str) -> Any:
    return next(field.type for field in dataclasses.fields(game) if field.name == name)


def _is_fraction_of_whole(game: Any, name: str) -> bool:
    value = getattr(game, name)
    # The type is text under `from __future__ import annotations`.
    whole = _declared(game, name) in (int, int | None, "int", "int | None")
    return whole and isinstance(value, float) and not value.is_integer()


def _kind(value: Any) -> str | None:
    return next((words for kind, words in _KINDS.items() if isinstance(value, kind)), None)


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
