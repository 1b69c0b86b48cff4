"""Samples of games boiled down to the figures that the add-on is judged by, and a stored study."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gamelab.chance import checks
from gamelab.engine import Bot, Estimate, Play, estimate, intervals, simulate
from gamelab.gamedata import StoredStudy, bundled, pd, survey_table

from .data import COLOURS
from .game import IN_BRITAIN, READINGS, SCORING_TURNS, Ireland
from .state import Position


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
    return survey_table(found)


class _Census(Ireland):
    """The game with a tally of who holds the Irish areas at each scoring."""

    def _score(self, state: Position, holders: tuple[str, ...], play: Play) -> Position:
        for area in self.theatre.irish:
            colour = COLOURS[self.theatre.seat[holders[area]]] if holders[area] else "nobody"
            play.tally(f"{colour} holds, turn {state.turn}", 1 / len(self.theatre.irish))
        return super()._score(state, holders, play)


def census(bot: Bot, games: int) -> "pd.DataFrame":
    """The share of the Irish areas that each colour holds at each scoring, at the default knobs."""
    table = simulate(_Census(), bot, games=games, seed=0).table
    names = [f"{x} holds, turn {turn}" for turn in SCORING_TURNS for x in (*COLOURS, "nobody")]
    return survey_table({x: estimate(table.get(x, np.zeros(games)), share=True) for x in names})


def study() -> "pd.DataFrame":
    """Stored results of `survey`, by `game` (a variant in studied.toml), `bots` and `to_ireland`.

    Measures such as "red holds, turn 7" are a colour's share of the four Irish areas.
    `python -m gamelab.games.britannia` makes the table again, in about three minutes.

    >>> sorted(set(study().query("game == 'as assumed'")["bots"]))
    ['opportunist', 'unifying']
    """
    return STUDY.read()


def _recipe(name: str) -> "pd.DataFrame":
    game = STUDY.games()[name]
    bots, parts = game.strategies(), []
    runs = [("unifying", share, 400) for share in (0.0, 0.5, 1.0)]
    if game == Ireland():
        runs = [("unifying", share / 4, 1000) for share in range(5)]
        runs += [("opportunist", share, 400) for share in (0.0, 0.5, 1.0)]
        held = census(bots["unifying"], 1000)
        parts.append(held.assign(bots="unifying", to_ireland=game.to_ireland, games=1000))
    for style, share, games in runs:
        found = survey(replace(game, to_ireland=share), bots[style], games=games)
        parts.append(found.assign(bots=style, to_ireland=share, games=games))
    return pd.concat(parts).reset_index().round(4)


_COLUMNS = ["game", "bots", "to_ireland", "measure", "value", "low", "high", "games"]
STUDY = StoredStudy(bundled("data") / "britannia" / "studied.csv", Ireland, _COLUMNS, _recipe)
