"""Any layout of a play log as `Entries`: a row for each player in each game."""

from collections.abc import Sequence

import pandas as pd

from gamelab.balance.playtests.logs import by_game, by_player, pairings
from gamelab.balance.playtests.logs.entries import PLAYERS, Entries, Question, column, usual
from gamelab.chance import checks
from gamelab.sheets.columns import key

_SIMULATED = {"game", "outcome", "winner", "length", "share_0"}


def read_log(
    log: pd.DataFrame,
    by: str,
    winner: str | None,
    game: str | Sequence[str] | None,
    scores: Sequence[str] | None,
    lowest: bool,
) -> Entries:
    """The arguments are those of `win_rates`."""
    if not log.columns.is_unique:
        raise ValueError("log has two columns of one name. Rename one.")
    # A table made in pandas keeps the capitals that `read_playtests` would have taken off.
    plain = [key(name) for name in log.columns]
    if len(set(plain)) == len(plain):
        log = log.set_axis(plain, axis=1)
    by = by if by in log else key(by)
    if "name" in log and by in ("name", "player") and not usual(log, PLAYERS):
        log = log.assign(player=log["name"])
    games = [game] if isinstance(game, str) else list(game or ())
    question = Question(
        by,
        None if winner is None else winner if winner in log else key(winner),
        [column(log, "game", name) for name in games],
        bool(checks.flag("lowest", lowest)),
    )
    if scores is not None:
        if isinstance(scores, str) or len(set(scores)) < max(len(scores), 2):
            raise ValueError(f"scores must list two or more different columns, not {scores!r:.60}.")
        named = {name: column(log, "scores", name) for name in scores}
        return by_game.with_scores(log, question, named)
    if winner is None and set(log) >= _SIMULATED and (by == "seat" or f"{by}_0" in log):
        return by_game.simulated(log)
    if not games and (pairs := pairings.entries(log, question)):
        return pairs
    if by_player.suits(log, question):
        return by_player.entries(log, question)
    return by_game.entries(log, question)
