"""The figures that take too long for a notebook, kept in data/ur/solved.csv.

`python -m gamelab.games.ur [NAME...]` works them out again and rewrites their rows.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from gamelab._files import atomic_write, bundled, read_toml
from gamelab.engine import Bot, bots, simulate, solve
from gamelab.games.ur.analysis import survey, worth
from gamelab.games.ur.bots import expectimax, greedy, perfect
from gamelab.games.ur.game import Ur

if TYPE_CHECKING:
    import pandas as pd

FORMAT = "# format 1"
GAMES = 20_000
_COLUMNS = ["game", "measure", "value", "low", "high", "games"]


def studied() -> dict[str, Ur]:
    tables = read_toml(bundled("data") / "ur" / "studied.toml")
    return {name: Ur(**knobs) for name, knobs in tables.items()}


def figures(name: str) -> "pd.DataFrame":
    """The rows of one studied game."""
    import pandas as pd

    game = studied()[name]
    best = solve(game)
    exact = {"first player": best.share[0]}
    sampled = []
    if game.frags:
        exact["tie"] = best.tie
    else:
        exact |= {f"worth {square}": x for square, x in worth(game).items()}
        sampled = list(survey(game, perfect, games=GAMES).itertuples(name=None))
        for bot in (bots.random, greedy, expectimax):
            sampled.append((f"{bot.__name__} beats perfect", *_upsets(game, bot)))
    rows = [(name, measure, x, x, x, 0) for measure, x in exact.items()]
    return pd.DataFrame(rows + [(name, *row, GAMES) for row in sampled], columns=_COLUMNS)


def _upsets(game: Ur, bot: Bot) -> tuple[float, float, float]:
    """The bot's chance against best play, with half the games in each seat."""
    from gamelab.engine import intervals

    pairs = [bot, perfect], [perfect, bot]
    wins = [simulate(game, x, games=GAMES // 2, seed=i).win[i] for i, x in enumerate(pairs)]
    return sum(wins) / 2, *intervals.wilson(sum(wins) / 2, GAMES)


def study() -> "pd.DataFrame":
    """Best play in the full-size games, by game and measure. Where `games` is 0, it is exact.

    >>> round(float(study().value["classic 7", "first player"]), 8)
    0.51540473
    """
    return _read(bundled("data") / "ur" / "solved.csv").set_index(["game", "measure"]).sort_index()


def _read(path: Path) -> "pd.DataFrame":
    import pandas as pd

    with path.open(encoding="utf-8") as file:
        if file.readline().strip() != FORMAT:
            raise ValueError(f"{path} does not begin with {FORMAT!r}. Delete it and regenerate it.")
        return pd.read_csv(file)


def main(arguments: Sequence[str] | None = None) -> None:
    import pandas as pd

    known = list(studied())
    parser = argparse.ArgumentParser(prog="python -m gamelab.games.ur", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"from {known}; default: all")
    parser.add_argument("--to", type=Path, default=bundled("data") / "ur" / "solved.csv")
    given = parser.parse_args(arguments)
    if unknown := [name for name in given.names if name not in known]:
        parser.error(f"there is no game {unknown[0]!r}; choose from {known}")
    for name in given.names or known:
        new = figures(name)
        old = dict(list(_read(given.to).groupby("game"))) if given.to.exists() else {}
        table = pd.concat([rows for x in known if (rows := (old | {name: new}).get(x)) is not None])
        text = table.to_csv(index=False, float_format="%.10g", lineterminator="\n")
        atomic_write(given.to, f"{FORMAT}\n{text}")
        print(f"{name}: the first player's share is {new.value[0]:.10f}", flush=True)
