"""`tournament`: every bot against every other, in every seat."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from gamelab import engine
from gamelab.balance.budget import exact_where_affordable
from gamelab.balance.tournaments.payoff_matrix import Matchups
from gamelab.chance.checks import brief
from gamelab.chance.display import percent
from gamelab.engine import Bot, Game, Result, Sample, Sampling, intervals, measures


class Tournament(Matchups):
    """What `tournament` returns. `results` has the `Result` of each seating of names."""

    def __init__(
        self, game: Game, names: Sequence[str], results: Mapping[tuple[str, ...], Result]
    ) -> None:
        self.game, self.results = game, results
        players, rows, scored = game.players, [], game.plays_for == "score"
        for bot, opponent in itertools.product(names, repeat=2):
            played = [results[seating] for seating in _seatings(bot, opponent, players)]
            value, low, high = _averaged(played, scored, bot == opponent)
            share = np.mean([each.share[seat] for seat, each in enumerate(played)])
            exact, unfinished = (
                not isinstance(played[0], Sample),
                np.mean([each.unfinished for each in played]),
            )
            rows.append((bot, opponent, share, low, high, exact, unfinished, value))
        columns = ["bot", "opponent", "share", "low", "high", "exact", "unfinished", "score"]
        table = pd.DataFrame(rows, columns=columns).drop(columns=[] if scored else "score")
        if not scored and not any(result.lost for result in results.values()):
            # Whoever wins, a bot that fills every seat averages a fair share.
            table.loc[table["bot"] == table["opponent"], ["share", "low", "high"]] = 1 / players
        games = [result.games for result in results.values() if isinstance(result, Sample)]
        method = f"Sampled, {games[0]:,} games in each seating" if games else "Exact"
        if 0 < len(games) < len(results):
            method += " (some pairs are exact)"
        method += ", averaged over seats."
        if worst := table["unfinished"].max():
            method += f" Unfinished games, up to {percent(worst)} of a pair's, count as ties."
        if caution := max((result.caution for result in results.values()), key=len):
            method += f" Of a learned bot here: {caution}."
        note = max(map(measures.aim_note, results.values()))
        super().__init__(table, players=players, method=f"{method} {note}".strip())

    def __repr__(self) -> str:
        return f"{type(self.game).__name__} tournament. {super().__repr__()}"


def tournament(
    game: Game,
    bots: Mapping[str, Bot] | None = None,
    *,
    games: int = 1000,
    seed: int | None = 0,
    jobs: int | None = None,
) -> Tournament:
    """Play each bot against each, in every seat. See `.matrix`, `.dominant`, `.mix` and `.table`.

    With three or more seats, one bot faces a field of the other. A pair is exact if that is quick.
    It counts shares of the win, or mean scores if the game `plays_for` score.

    Args:
        bots: `{name: bot}`. The default is the game's `strategies()` and the random bot.
        games: The games in each seating of a pair that must be sampled.
        seed, jobs: As for `simulate`.

    >>> import gamelab as gl
    >>> class Duel(gl.Game):
    ...     def start(self):
    ...         return "ready"
    ...     def step(self, state, play):
    ...         picks = play.together({0: ("d4", "d6"), 1: ("d4", "d6")})
    ...         return gl.End(scores=(play.roll(picks[0]), play.roll(picks[1])))
    >>> played = tournament(Duel(), {"small": lambda *_: "d4", "big": lambda *_: "d6"})
    >>> played.dominant, round(float(played.matrix.loc["big", "small"]), 4)
    ('big', 0.6667)
    """
    players = engine.check_game(game)
    if players < 2:
        raise ValueError(
            f"game has one seat, so its bots cannot meet. Use evaluate or simulate on "
            f"{type(game).__name__} with each bot."
        )
    return round_robin(game, _entrants(game, bots), Sampling.checked(games, seed, jobs))


def round_robin(
    game: Game, entrants: Mapping[str, Bot], sampling: Sampling, too_large: bool = False
) -> Tournament:
    """`tournament` with its arguments checked. A game that is `too_large` is only sampled."""
    # With two seats, a pair and its reverse are the same games.
    distinct: dict[frozenset[Any], Any] = {}
    for pair in itertools.product(entrants, repeat=2):
        seatings = dict.fromkeys(_seatings(pair[0], pair[1], game.players))
        distinct.setdefault(frozenset(seatings), seatings)
    pairs = list(distinct.values())
    groups = [[(game, [entrants[name] for name in names]) for names in each] for each in pairs]
    found = exact_where_affordable(groups, sampling, too_large)
    results = dict(zip(itertools.chain(*pairs), itertools.chain(*found), strict=True))
    return Tournament(game, list(entrants), results)


def _entrants(game: Game, bots: Any) -> dict[str, Bot]:
    if bots is None:
        bots = dict(game.strategies())
        if engine.bots.random not in bots.values():
            bots.setdefault("random", engine.bots.random)
    if not isinstance(bots, Mapping) or not all(isinstance(name, str) for name in bots):
        raise TypeError(f'bots must map names to bots, as in {{"bold": bold}}, not {brief(bots)}.')
    for name, bot in bots.items():
        if not callable(bot):
            raise TypeError(f"bots[{name!r}] is {brief(bot)}, not a bot(view, options, play).")
        engine.seat_bots(bot, 1)
    if len(bots) < 2:
        raise ValueError(
            f"bots has only {list(bots)}, and a tournament needs two or more. Pass "
            f"{{name: bot}}, or give {type(game).__name__} a strategies() that returns that."
        )
    return dict(bots)


def _seatings(bot: str, field: str, players: int) -> list[tuple[str, ...]]:
    seats = range(players)
    return [tuple(bot if each == seat else field for each in seats) for seat in seats]


def _averaged(by_seat: Sequence[Result], scored: bool, mirrored: bool) -> intervals.Estimate:
    """What a bot plays for, with its interval, from the result with the bot in each seat."""
    value = float(np.mean([measures.mean_utilities(x)[seat] for seat, x in enumerate(by_seat)]))
    samples = [result for result in by_seat if isinstance(result, Sample)]
    if not samples:
        return intervals.Estimate(value, value, value)
    # The seatings share their dice, so one game from each makes a single observation.
    games = (measures.utilities(x, measures.utility(x))[:, seat] for seat, x in enumerate(samples))
    found = (intervals.mean if scored else intervals.share)(np.mean(list(games), axis=0))
    if mirrored and np.isinf(found.high):  # against itself, where the scores have a fixed total
        return intervals.Estimate(value, value, value)
    return found._replace(value=value)
