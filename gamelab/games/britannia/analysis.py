"""A sample of games, boiled down to the figures that the add-on is judged by."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gamelab.chance import checks
from gamelab.engine import Bot, Estimate, estimate, intervals, simulate
from gamelab.gamedata import pd

from .data import COLOURS
from .game import IN_BRITAIN, READINGS, Ireland


def survey(
    game: Ireland, bots: Bot | Sequence[Bot] | None = None, *, games: int = 100, seed: int = 0
) -> "pd.DataFrame":
    """Sampled measures of the add-on, by `measure`: a `value`, and its 95% `low` and `high`.

    Britain is not modelled, so the points are those of the five new areas alone.
    `bots`, `games` and `seed` are as in `gl.simulate`.

    | Measure | Is |
    |---|---|
    | `blue`, `red`, `green`, `purple` | mean points |
    | `blue_lead` | blue's points less the mean of the other three |
    | `united` | the chance that the unity bonus is ever scored |
    | `brian_colours`, `brian_celts` | the chance that Brian appears, under each reading |
    | `break_even` | the points an army must earn in Britain for three to bring blue level |
    | `net_break_even` | the same, counting every army that a colour gives or denies Britain |

    A negative break-even means that blue is ahead before any compensation. The net one is NaN
    unless the add-on leaves blue more armies in Britain than it leaves the others.

    >>> game = Ireland()
    >>> float(survey(game, game.strategies()["passive"], games=5).value["blue_lead"])
    2.5
    """
    if not isinstance(game, Ireland):
        raise TypeError(f"game must be an Ireland(...), not {game!r:.60}.")
    sample = simulate(game, bots, games=checks.one_whole("games", games, 2), seed=seed)
    if sample.unfinished:
        raise ValueError("bots left some games unfinished, so they cannot be scored.")
    table = sample.table

    def column(name: str) -> Any:
        return table[name].to_numpy(dtype=float) if name in table else np.zeros(len(table))

    points = np.array([column(f"score_{seat}") for seat in range(len(COLOURS))])
    armies = np.array([column(name) for name in IN_BRITAIN])
    lead, surplus = (each[0] - each[1:].mean(axis=0) for each in (points, armies))
    observed = dict(zip(COLOURS, points, strict=True))
    observed |= {"blue_lead": lead, "united": column("unity bonuses") > 0}
    observed |= {f"brian_{x.lower()}": column(f"Brian against {x}") > 0 for x in READINGS}
    observed["break_even"] = -lead / 3
    found = {name: estimate(values) for name, values in observed.items()}
    found["net_break_even"] = Estimate(np.nan, np.nan, np.nan)
    if surplus.mean() > 0:
        found["net_break_even"] = intervals.ratio(-lead, surplus)
    return pd.DataFrame(list(found.values()), index=pd.Index(list(found), name="measure"))
