"""The surveys that take too long for a notebook, kept in data/royal_house/studied.csv."""

import argparse
from io import StringIO
from pathlib import Path
from typing import TYPE_CHECKING

from gamelab._files import atomic_write, bundled, read_text
from gamelab.engine import bots, variants
from gamelab.games.royal_house.analysis import survey
from gamelab.games.royal_house.game import RoyalHouse

if TYPE_CHECKING:
    import pandas as pd

FORMAT = "# format 1"
_COLUMNS = ["game", "bots", "measure", "value", "low", "high", "games"]
_COMMAND = "python -m gamelab.games.royal_house"
_CHALLENGES = ("never banks among greedy", "collector among greedy")
_DETAIL = ("played", "scattered", "fights in")


def _games() -> dict[str, RoyalHouse]:
    return variants(RoyalHouse(), bundled("data") / "royal_house" / "studied.toml")


def _plan(name: str, game: RoyalHouse) -> dict[str, int]:
    """How many games each table of bots plays."""
    if name == "standard":
        tables = {"greedy": 1000, "collector": 300, "random": 300, "greedy among random": 100}
        return tables | dict.fromkeys(_CHALLENGES, 600)
    if game.geography != "Europe":
        return {"greedy": 150}
    return {"greedy": 200} | dict.fromkeys(_CHALLENGES, 150)


def rows(name: str, table: str) -> "pd.DataFrame":
    """The survey of one variant with one table of bots, played afresh."""
    game = _games()[name]
    known = game.strategies() | {"random": bots.random}
    challenger, _, field = table.rpartition(" among ")
    # Variants get dice of their own, so that their agreement is not one run of luck.
    seed, games = list(_games()).index(name), _plan(name, game)[table]
    found = survey(game, known[field], challenger=known.get(challenger), games=games, seed=seed)
    found = found.reset_index()
    if challenger:
        found = found[found["measure"].str.startswith("challenger")]
    elif name != "standard":
        found = found[~found["measure"].str.startswith(_DETAIL)]
    return found.assign(game=name, bots=table)[_COLUMNS].round(4)


def study() -> "pd.DataFrame":
    """Stored results of `survey`, by `game` (a variant in studied.toml) and `bots`.

    `python -m gamelab.games.royal_house` makes them again, in about four minutes.

    >>> study().query("game == 'standard' and bots == 'greedy'")["games"].unique().tolist()
    [1000]
    """
    import pandas as pd

    path = _path()
    first, _, body = read_text(path).partition("\n")
    if first != FORMAT or body.partition("\n")[0] != ",".join(_COLUMNS):
        raise ValueError(f"{path} is not in {FORMAT[2:]}. Make it again with `{_COMMAND}`.")
    return pd.read_csv(StringIO(body))


def _path() -> Path:
    return bundled("data") / "royal_house" / "studied.csv"


def main() -> None:
    import pandas as pd

    argparse.ArgumentParser(_COMMAND, description=__doc__).parse_args()
    parts = []
    for name, game in _games().items():
        print(name, flush=True)
        parts += [rows(name, table) for table in _plan(name, game)]
    atomic_write(_path(), f"{FORMAT}\n" + pd.concat(parts).to_csv(index=False, lineterminator="\n"))
