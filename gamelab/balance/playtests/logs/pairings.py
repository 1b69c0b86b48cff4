"""A log of duels that names the winner and the loser, or a player and the opponent."""

import re

import numpy as np
import pandas as pd

from gamelab.balance.playtests.logs import by_game, by_player
from gamelab.balance.playtests.logs.entries import (
    RESULTS,
    TIES,
    WINNERS,
    Entries,
    Question,
    among,
    in_game,
    keys,
    usual,
)


def entries(log: pd.DataFrame, question: Question) -> Entries | None:
    """None if the log has neither layout."""
    if "player" in log and "opponent" in log:
        return _against_opponents(log, question)
    return None if question.by in (*log, "seat") else _winner_and_loser(log, question.by)


def _winner_and_loser(log: pd.DataFrame, by: str) -> Entries | None:
    """Columns such as "winner" and "loser", or "winning deck" and "losing deck"."""
    families: by_game.Families = {}
    for name in map(str, log.columns):
        match = re.fullmatch(r"winn(er|ing)(?:'s)?[ _]?(.*)", name)
        if match and (other := name.replace("winn", "los", 1)) in log:
            families[match[2] or "player"] = {1: name, 2: other}
    if by not in families:
        if "player" not in families or f"{by} 1" in log:
            return None
        families[by] = families.pop("player")
    found = by_game.numbered(log, families)
    if drawn := usual(log, TIES):
        found.tied = among(keys(log[drawn]), ["yes", "y", "true", "1", "x", *TIES])[found.game]
    found.won = (found.cells.pop("seat").to_numpy() == 1) & ~found.tied
    found.known = in_game(found.game, None) == 2
    found.reading = ["Each row is a game, with {!r} and {!r}.".format(*families[by].values())]
    return by_game.with_context(log, found)


def _against_opponents(log: pd.DataFrame, question: Question) -> Entries | None:
    """Each duel may have a row from each side, or from only one."""
    ours, theirs = keys(log["player"]), keys(log["opponent"])
    if (ours == "").any() or among(theirs, set(ours)).mean() < 0.5:
        return None  # they are strangers, whose other games are not here
    pairs = pd.DataFrame({"ours": ours, "theirs": theirs})
    pairs["meeting"] = pairs.groupby(["ours", "theirs"]).cumcount()
    mirrored = pairs.rename(columns={"ours": "theirs", "theirs": "ours"})
    played = ~among(theirs, ["", "bye", "-"])
    if len(pairs.merge(mirrored)) == played.sum():
        sides = np.sort([ours, theirs], axis=0)
        duel = pd.MultiIndex.from_arrays([*sides, pairs["meeting"]]).factorize()[0] + 1
        found = by_player.entries(log.assign(duel=duel), question._replace(game=["duel"]))
        found.reading[0] = "A game is a row and that of its 'opponent'."
        return found
    winner = question.winner or usual(log, WINNERS)
    if winner not in log or question.by != "player":
        return None
    results = pd.Series(keys(log[winner])).map(RESULTS | {"": ""})
    if results.isna().any():
        return None
    found = by_game.numbered(log, {"player": {1: "player", 2: "opponent"}})
    result, first = results.to_numpy()[found.game], found.cells.pop("seat").to_numpy() == 1
    found.won, found.tied = result == np.where(first, "win", "loss"), result == "tie"
    found.known = result != ""
    found.reading = [f"Each row is a game with an 'opponent'; {winner!r} is for its 'player'."]
    return by_game.with_context(log, found)
