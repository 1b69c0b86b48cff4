"""Who won each game, from a column that gives the winner's seat or a name in that row."""

import re
from typing import Any

import numpy as np
import pandas as pd

from gamelab._warnings import warn
from gamelab.balance.playtests.logs import standings
from gamelab.balance.playtests.logs.entries import (
    TIES,
    Entries,
    among,
    in_game,
    keys,
    names_in,
    refuse,
)
from gamelab.balance.playtests.logs.grouping import MAX_PLAYERS
from gamelab.chance.checks import Array
from gamelab.sheets.columns import key

_EVERYONE = ("all", "everyone", "everybody", "players", "won", "win")
_NOBODY = ("nobody", "no one", "none", "game", "the game", "lost", "loss")


def find_winners(log: pd.DataFrame, found: Entries, by: str, winner: str) -> None:
    """Fill in the results of `found`."""
    cells, game, written = found.cells, found.game, _by_score(keys(log[winner]), found)
    said = written[game]
    texts = [x for x in cells if x != "seat" and not _is_figures(cells[x])]
    seats = keys(cells["seat"]) if "seat" in cells else np.full(len(cells), "", dtype=object)
    labels = [keys(cells[x]) for x in texts]
    won = _matches(said, game, labels, seats)
    # Units may have numbers for names, but a score equals the winner's seat only by accident.
    for stem in (
        x for x in cells if x not in (*texts, "seat", "team") and not standings.is_standing(x)
    ):
        units = keys(cells[stem])
        named = (units == said) & (said != "")
        fits = np.where(among(said, ["", *TIES]), True, in_game(game, named) == 1).all()
        if fits and named.any() and (named != won).any():
            either = (in_game(game, won) > 0)[named].all()
            if either:
                warn(
                    f"{winner!r} could hold seats or the numbers in {stem!r}; it is read as "
                    f'{"the latter" if stem == by else "seats"}. To settle it, write "seat 1" for '
                    f"a seat, or give each {stem} a name."
                )
            if stem == by or not either:
                won = named
                found.reading.append(f"The winner is given by {stem}, not by seat.")
                break
    unclaimed = in_game(game, won) == 0
    # Among nothing but ones and noughts, a 0 is more likely to be the first seat's loss.
    no_seat_0 = "0" not in seats and "seat" in cells and not set(written) <= {"", "0", "1"}
    found.tied = among(said, [*TIES, *["0"] * no_seat_0]) & unclaimed
    together = among(said, _EVERYONE + _NOBODY) & unclaimed
    if (nobody := unclaimed & ~found.tied & ~together & (said != "")).any():
        listed = f"a seat ({', '.join(dict.fromkeys(seats))}), " * ("seat" in cells)
        problem = f"is not {listed}a name in that row or 'tie'. Try by={winner!r}."
        refuse(log, np.arange(len(log)) == game[nobody].min(), winner, problem)
    found.won, found.known = won | (together & among(said, _EVERYONE)), said != ""
    if together.any():
        cells["cooperative"] = together
    _check_one_side(log, found, by, winner, written)
    draws = " A 0 is a draw." * bool((found.tied & (said == "0")).any())
    found.reading.insert(1, f"{winner!r} names the winner.{draws}")


def _by_score(written: Array, found: Entries) -> Array:
    """Between two seats, a result such as 2-1 or ½-½ as the winning seat or a tie."""
    seats = list(dict.fromkeys(found.cells.get("seat", ())))
    meant = {}
    for text in set(written) if len(seats) == 2 else ():
        if score := re.fullmatch(
            r"([0-9]*\.?[0-9]+) ?[-:–] ?([0-9]*\.?[0-9]+)", re.sub("½|1/2", ".5", text)
        ):
            lead = float(score[1]) - float(score[2])
            meant[text] = f"seat {key(seats[lead < 0])}" if lead else "tie"
    return np.array([meant.get(text, text) for text in written], dtype=object) if meant else written


def _is_figures(values: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(values.infer_objects())


def _matches(said: Array, game: Array, labels: list[Array], seats: Array) -> Array:
    """Who is meant: those with that name, or else that seat; or else each of several joined."""

    def meant(words: Array, rows: Any) -> Array:
        named = np.any([each[rows] == words for each in labels] or [words == "\0"], axis=0)
        bare = pd.Series(words, dtype=object).str.replace(r"^(seat |player |p)", "", regex=True)
        claimed = np.bincount(game[rows], named & (words != ""))[game[rows]] > 0
        return np.where(claimed, named, bare.to_numpy() == seats[rows]) & (words != "")

    won = meant(said, slice(None))
    if len(rest := np.flatnonzero((in_game(game, won) == 0) & (said != ""))):
        pieces = {text: [key(x) for x in names_in(text)] for text in set(said[rest])}
        whole = np.ones(len(rest), bool)
        for i in range(min(max(map(len, pieces.values())), MAX_PLAYERS)):
            words = np.array([[*pieces[text][i:], ""][0] for text in said[rest]], dtype=object)
            found = meant(words, rest)
            whole &= (words == "") | (in_game(game[rest], found) > 0)
            won[rest] |= found
        won[rest] &= whole
    return won


def _check_one_side(log: pd.DataFrame, found: Entries, by: str, winner: str, said: Array) -> None:
    """Refuse a name that fits two seats, unless they count as one here or are a team."""
    rows = found.won & ~among(said, _EVERYONE)[found.game]
    side = "team" if "team" in found.cells else by
    sides = pd.Series(keys(found.cells[side])[rows]).groupby(found.game[rows]).nunique()
    for game in sides.index[sides > 1]:
        if len(names_in(said[game])) < 2:
            refuse(
                log,
                np.arange(len(log)) == game,
                winner,
                "fits more than one seat. Write the winner's seat.",
            )
