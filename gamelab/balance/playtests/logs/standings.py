"""Who won, from a column of places or of points."""

import re
from typing import Any

import numpy as np
import pandas as pd

from gamelab.balance.playtests.logs.entries import PLACES, POINTS, in_game, keys, usual
from gamelab.chance.checks import Array

_OUT = ("", "dnf", "out", "eliminated", "resigned", "-")


def is_standing(name: Any) -> bool:
    return usual([name], [*PLACES, *POINTS]) is not None


def standing_column(names: Any) -> Any:
    """The column of places, or else the only one of points."""
    points = [name for name in names if usual([name], POINTS)]
    if not usual(names, PLACES) and len(points) > 1:
        raise ValueError(
            f"{' and '.join(map(repr, points))} could each decide the winner. Say which, as in "
            f"winner={points[-1]!r}."
        )
    return usual(names, PLACES) or next(iter(points), None)


def look_like_places(figures: Any, game: Array) -> bool:
    """Places start again from 1 in every game, and never pass the number of players."""
    figures = pd.Series(figures)
    least = figures.groupby(game).transform("min")
    return bool(((least == 1) & (figures <= in_game(game, None)) | figures.isna()).all())


def numbers(name: str, values: pd.Series) -> Array:
    """The column as numbers, with "2nd" and "T2" as 2, and NaN for a blank."""
    if pd.api.types.is_numeric_dtype(values):
        return values.to_numpy(dtype=float, na_value=np.nan)
    codes, words = pd.factorize(keys(values))
    form = r"[t=]?(-?[0-9]+(?:\.[0-9]+)?)(?:st|nd|rd|th|\.|=)?"
    found = [re.fullmatch(form, word) for word in words]
    for word, number in zip(words, found, strict=True):
        if not number and word not in _OUT:
            raise ValueError(f"The column {name!r} has {word!r:.60}, which is no place or points.")
    return np.array([float(x[1]) if x else np.nan for x in found])[codes]


def winners(name: str, values: Any, game: Array, lowest: bool) -> tuple[Array, Array, str]:
    """Who won, whether each row's game has a result, and how that was read."""
    figures = pd.Series(numbers(name, values))
    least, size = figures.groupby(game).transform("min"), in_game(game, None)
    if usual([name], PLACES) or (look_like_places(figures, game) and not usual([name], POINTS)):
        if (least == 1).sum() > ((least == 0) & (in_game(game, figures > 0) > 0)).sum():
            figures = figures.where(figures != 0)  # among places from 1, a 0 is a blank
            least = figures.groupby(game).transform("min")
        known = (least <= 1) & (in_game(game, figures > 0) > 0)
        won, words = figures == least, "First place"
    else:
        # A player with no points written down might have had the most.
        known = in_game(game, figures.isna()) == 0
        won = figures == (least if lowest else figures.groupby(game).transform("max"))
        words = f"The {'lowest' if lowest else 'highest'} figure"
    decided = np.asarray(known & (size > 1))
    return won.to_numpy() & decided, decided, f"{words} in {name!r} wins."
