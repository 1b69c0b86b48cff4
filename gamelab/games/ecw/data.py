"""The files that describe the armies and the reported battle."""

import os
from functools import cache

from gamelab.chance import checks
from gamelab.gamedata import blaming, bundled, read_toml

from .state import Unit, check_unit

_REPORTED = ("units", "threshold", "bounds", "points", "deserted", "gone", "enemy_lost")


def army(path: str | os.PathLike[str] | None = None) -> tuple[Unit, ...]:
    """A division's units, from a file like data/ecw/army.toml. That one's mix is assumed.

    >>> army()[0]
    Unit(kind='pike', stands=5)
    """
    path = bundled("data") / "ecw" / "army.toml" if path is None else path
    table = read_toml(path).get("assumed")
    kinds, stands = (table.get(key) if type(table) is dict else None for key in ("units", "stands"))
    if type(kinds) is not list or not kinds or type(stands) is not dict:
        raise ValueError(
            f'{path} needs units = ["pike", ...] under [assumed], and a table [assumed.stands].'
        )
    with blaming(path):
        for kind in [*kinds, *stands]:
            check_unit("a unit", Unit(kind))
            if type(stands.get(kind)) is not int:
                raise ValueError(f"[assumed.stands] needs a whole number for {kind}.")
            check_unit("a unit", Unit(kind, stands[kind]))
    return tuple(Unit(kind, stands[kind]) for kind in kinds)


def reported() -> dict[str, int]:
    """What befell Parliament's right flank in the battle that the designer reports.

    >>> reported()["points"]
    23
    """
    path = bundled("data") / "ecw" / "reported.toml"
    record = read_toml(path)
    with blaming(path):
        return {name: checks.one_whole(name, record.get(name)) for name in _REPORTED}


usual_army = cache(army)
