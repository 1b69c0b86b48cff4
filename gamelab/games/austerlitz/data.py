"""The Command Change Table, the Command Breakdown Chart and the order of battle, from a file."""

import os
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from gamelab._files import bundled, read_toml
from gamelab.chance import Dist, die

SIDES = ("French", "Allied")
SECTORS = ("left", "centre", "right")
PERSONALITIES = ("aggressive", "normal", "cautious")
BREAKDOWNS = ("limited", "frozen", "retreat", "charge", "enemy")


class Tables(NamedTuple):
    change: dict[str, Dist]
    breakdown: dict[str, Dist]
    personalities: tuple[str, ...]
    deployment: tuple[str, ...]


def read_tables(path: str | os.PathLike[str] | None = None) -> Tables:
    """The assumed tables that ship with gamelab, or your edited copy of that file.

    `change` has a `Dist` of chits for each side, and `breakdown` one for each personality.

    >>> read_tables().change["Allied"].p(0), read_tables().breakdown["aggressive"].p("charge")
    (0.4, 0.3)
    """
    if path is None:
        return _bundled()
    top = _section(path, "the file", read_toml(path), ["assumed"])
    assumed = _section(path, "[assumed]", top["assumed"], Tables._fields)

    def chart(name: str, rows: Sequence[str], results: Sequence[Any]) -> dict[str, Dist]:
        found = _section(path, f"[assumed.{name}]", assumed[name], rows)
        for row, faces in found.items():
            counts = isinstance(faces, list) and all(type(n) is int and n >= 0 for n in faces)
            if not counts or len(faces) != len(results) or sum(faces) != 10:
                raise ValueError(
                    f"{path}: {name}.{row} must be {len(results)} whole numbers that add up to "
                    f"10, one for each of {tuple(results)}, not {faces!r:.60}."
                )
        return {row: die(dict(zip(results, found[row], strict=True))) for row in rows}

    def names(name: str, known: Sequence[str]) -> tuple[str, ...]:
        found = assumed[name]
        if not isinstance(found, list) or not found or any(x not in known for x in found):
            raise ValueError(f"{path}: {name} must be a list from {known}, not {found!r:.80}.")
        return tuple(found)

    return Tables(
        chart("change", SIDES, range(3)),
        chart("breakdown", PERSONALITIES, BREAKDOWNS),
        names("personalities", PERSONALITIES),
        names("deployment", SECTORS),
    )


@cache
def _bundled() -> Tables:
    return read_tables(bundled("data") / "austerlitz" / "tables.toml")


def _section(path: Any, name: str, found: Any, keys: Sequence[str]) -> dict[str, Any]:
    if not isinstance(found, dict) or set(found) != set(keys):
        has = list(found) if isinstance(found, dict) else found
        raise ValueError(f"{path}: {name} must have just {', '.join(keys)}, not {has!r:.100}.")
    return found
