"""Exact odds for a whole table, when answers to the terms are fixed and nobody gives aid."""

from collections.abc import Sequence
from math import nan

import numpy as np

from gamelab.chance import binomial, checks

from ..game import Cromwell
from ..rules import MAX_PLAYERS
from .settlement import share, towns_at_start


def win_shares(
    surrenders: Sequence[bool], protestants: int, *, rules: Cromwell | None = None
) -> tuple[float, ...]:
    """Each seat's share of the win when nobody gives aid.

    Args:
        surrenders: Whether each Catholic accepts terms, in town order.
        protestants: How many there are. Their seats come last.
        rules: A game whose knobs apply, apart from those that seat the players.

    >>> [round(share, 3) for share in win_shares([False], 1)]
    [0.238, 0.762]
    >>> round(win_shares([False], 1, rules=Cromwell(settle_neutrals=True))[0], 3)
    0.031
    """
    rules = Cromwell() if rules is None else _checked("rules", rules)
    if np.ndim(np.asarray(surrenders, dtype=object)) != 1:
        raise TypeError(
            f"surrenders must be a list with True or False for each Catholic, not {surrenders!r}."
        )
    answers = checks.flag("surrenders", surrenders).tolist() if len(surrenders) else []
    protestants = checks.one_whole("protestants", protestants, 0, MAX_PLAYERS)
    if not 1 <= len(answers) + protestants <= MAX_PLAYERS:
        raise ValueError(
            f"{len(answers)} surrenders and protestants={protestants} make "
            f"{len(answers) + protestants} players; the game takes 1 to {MAX_PLAYERS}."
        )
    towns = towns_at_start(rules, answers)
    shares = [share(rules, towns, protestants, seat) for seat in range(len(answers))]
    if protestants:
        shares += [share(rules, towns, protestants, None)] * protestants
    return tuple(shares)


def prospects(game: Cromwell, *, surrender: bool = True) -> dict[str, float]:
    """Exact measures over the role roll, if every Catholic answers `surrender` and nobody aids.

    - `catholic`, `protestant`: the share of the win that a player of that faith can expect.
    - `faith_gap`: the distance between those two.
    - `protestant_winner`: the Protestants' shares, added up.
    - `fixed`: the part of the variance in who wins that the role roll explains, ties going by lot.
    - `stake`: how much the first town's answer moves its share, up or down, on average.

    A measure that has no meaning at this table is NaN.

    >>> round(prospects(Cromwell(players=2, catholics=1))["stake"], 3)
    0.117
    """
    players = _checked("game", game).players
    answer = bool(checks.flag("surrender", surrender))
    tables = {game.catholics: 1.0} if game.catholics is not None else _role_odds(game)
    rows = []  # a table's chance, its Catholics, each faith's shares in all, and the stake
    for count, chance in tables.items():
        shares = win_shares([answer] * count, players - count, rules=game)
        stake = 0.0
        if count:
            other = towns_at_start(game, [not answer] + [answer] * (count - 1))
            stake = abs(shares[0] - share(game, other, players - count, 0))
        rows.append((chance, count, sum(shares[:count]), sum(shares[count:]), stake))
    chances, catholics, to_catholics, to_protestants, stakes = np.array(rows, dtype=float).T

    protestants = players - catholics
    catholic = _ratio(chances @ to_catholics, chances @ catholics)
    protestant = _ratio(chances @ to_protestants, chances @ protestants)
    mean = chances @ (to_catholics + to_protestants) / players
    squares = to_catholics**2 / np.maximum(catholics, 1)
    squares += to_protestants**2 / np.maximum(protestants, 1)
    explained = max(chances @ squares / players - mean**2, 0.0)
    rolled = game.catholics is None and players > 1
    return {
        "catholic": catholic,
        "protestant": protestant,
        "faith_gap": abs(protestant - catholic),
        "protestant_winner": float(chances @ to_protestants),
        "fixed": _ratio(explained, mean * (1 - mean)) if rolled else nan,
        "stake": _ratio(chances @ stakes, chances @ (catholics > 0)),
    }


def _role_odds(game: Cromwell) -> dict[int, float]:
    catholics = binomial(game.players, min(game.role_roll.under(game.protestant_from), 1.0))
    return dict(zip(catholics.outcomes.tolist(), catholics.chances.tolist(), strict=True))


def _ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else nan


def _checked(name: str, game: Cromwell) -> Cromwell:
    if not isinstance(game, Cromwell):
        raise TypeError(f"{name} must be a game, such as Cromwell(rerolls=1), not {game!r:.60}.")
    return game
