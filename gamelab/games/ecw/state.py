"""Units, the cards that they earn in a melee, and the files that describe a battle."""

import os
from functools import cache
from typing import Any, NamedTuple

from gamelab._datafiles import blaming
from gamelab._files import bundled, read_toml
from gamelab.chance import checks

KINDS = ("pike", "musket", "sword-and-buckler", "cavalry", "artillery")
SHOOTERS = ("musket", "artillery")
PUSHOVERS = (
    ("pike", "cavalry"),
    ("cavalry", "musket"),
    ("cavalry", "sword-and-buckler"),
    ("sword-and-buckler", "pike"),
)
BASE_CARDS, EXTRA_CARDS = 4, 2
_REPORTED = ("units", "threshold", "bounds", "points", "deserted", "gone", "enemy_lost")


class Unit(NamedTuple):
    """A unit of pike, musket, sword-and-buckler, cavalry or artillery.

    >>> print(Unit("pike", stands=5))
    pike (5 stands)
    """

    kind: str
    stands: int = 4

    def __str__(self) -> str:
        return f"{self.kind} ({self.stands} stands)"


def check_unit(name: str, unit: Any) -> None:
    if not isinstance(unit, Unit):
        raise TypeError(f"{name} must be a Unit, such as Unit('pike'), not {unit!r:.60}.")
    if unit.kind not in KINDS:
        raise ValueError(f"{name} cannot be {unit.kind!r}. {checks.suggestion(unit.kind, KINDS)}")
    checks.one_whole(f"stands of {unit.kind}", unit.stands, 1, 100)


def hand(unit: Unit, enemy: Unit, *, support: bool = False, tokens: int = 0) -> int:
    """A unit's cards: 4, and 2 for a support, for more stands, for a pushover and for each token.

    >>> hand(Unit("pike"), Unit("cavalry"), support=True, tokens=1)
    10
    """
    check_unit("unit", unit)
    check_unit("enemy", enemy)
    edges = int(checks.flag("support", support)) + checks.one_whole("tokens", tokens)
    edges += (unit.stands > enemy.stands) + ((unit.kind, enemy.kind) in PUSHOVERS)
    return BASE_CARDS + EXTRA_CARDS * edges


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
    for name in _REPORTED:
        if type(record.get(name)) is not int or record[name] < 0:
            raise ValueError(
                f"{path}: {name} must be a whole number of 0 or more, not {record.get(name)!r:.60}."
            )
    return {name: record[name] for name in _REPORTED}


usual_army = cache(army)
