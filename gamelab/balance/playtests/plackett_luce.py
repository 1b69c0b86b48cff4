"""Each name's chance of winning, once who played it and from which seat are allowed for.

A side wins in proportion to exp(strength), its strength being a sum of effects: the Plackett-Luce
model of first place, which for two sides is Bradley and Terry's. A logistic regression of each
winner against each rival has the same maximum, if a pair is weighted by the two sides' chances, so
scikit-learn's is fitted until those weights settle. A wide normal prior keeps every effect finite.
Intervals come from the curvature at the maximum, so a name that only one player has used gets a
wide one.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse, special

from gamelab.chance.checks import Array
from gamelab.engine import intervals

#: Past this many values of one column, the rarest count as one.
MAX_VALUES = 500
#: The prior's standard deviation, in log odds. Two such effects apart is 98 wins in 100.
PRIOR = 2.0
_ROUNDS = 20


def adjusted(players: pd.DataFrame, others: Mapping[str, Array]) -> pd.DataFrame:
    """By key: the share of wins had all `others` been equal, its interval, and the z of its edge.

    `players` is as in `Sides`, and `others` has the keys of other columns for the same rows.
    """
    side, sides = pd.factorize(players["side"])
    first = np.unique(side, return_index=True)[1]
    game = pd.factorize(players["game"].to_numpy()[first])[0]
    members = sparse.diags_array(1 / np.bincount(side)) @ _indicators(side).T
    codes, names = _commonest(players["key"].to_numpy())
    own = members @ _indicators(codes)
    blocks = [members @ _indicators(_commonest(x)[0]) for x in others.values()]
    design = sparse.hstack([own, *blocks], format="csr")
    won = np.bincount(side, players["won"], len(sides)) > 0
    effects = _fit(design, game, won)
    precision = _information(design, game, _chances(design @ effects, game)).toarray()
    size = len(names)
    covariance = np.linalg.inv(precision + np.eye(len(effects)) / PRIOR**2)[:size, :size]
    seats = np.asarray(own.sum(axis=0))
    chances = _chances(own @ effects[:size], game)
    share, fair = (own.T @ x / seats for x in (chances, 1 / np.bincount(game)[game]))
    slopes = _information(own, game, chances).toarray() / (seats * share * (1 - share))[:, None]
    error = np.sqrt(((slopes @ covariance) * slopes).sum(axis=1)).clip(1e-9)
    ends = [special.expit(special.logit(share) + way * intervals.Z * error) for way in (-1, 1)]
    z = (special.logit(share) - special.logit(fair)) / error
    columns = ["adjusted", "adjusted_low", "adjusted_high", "z"]
    return pd.DataFrame(np.transpose([share, *ends, z]), names, columns).drop("", errors="ignore")


def _commonest(keys: Array) -> tuple[Array, Any]:
    values = pd.Series(keys, dtype=object)
    return pd.factorize(values.where(values.isin(values.value_counts().index[:MAX_VALUES]), ""))


def _indicators(codes: Array) -> Any:
    return sparse.csr_array((np.ones(len(codes)), (np.arange(len(codes)), codes)))


def _chances(strength: Array, game: Array) -> Array:
    weight = np.exp(strength - pd.Series(strength).groupby(game).transform("max").to_numpy())
    return weight / np.bincount(game, weight)[game]


def _information(design: Any, game: Array, chances: Array) -> Any:
    """The covariance of the winner's row of the design, added over the games."""
    weighted = sparse.diags_array(chances) @ design
    means = _indicators(game).T @ weighted
    return design.T @ weighted - means.T @ means


def _fit(design: Any, game: Array, won: Array) -> Array:
    from sklearn.linear_model import LogisticRegression

    table = _indicators(game)
    row, rival = (table[won] @ table.T).nonzero()
    winner = np.flatnonzero(won)[row]
    winner, rival = winner[winner != rival], rival[winner != rival]
    gaps, part = design[winner] - design[rival], 1 / np.bincount(game, won)[game[winner]]
    # Half the pairs are turned round, since a classifier needs examples of both answers.
    beaten = np.arange(len(winner)) % 2 == 0
    gaps = sparse.csr_matrix(sparse.diags_array(np.where(beaten, 1.0, -1.0)) @ gaps)
    model = LogisticRegression(
        C=PRIOR**2, fit_intercept=False, solver="newton-cg", tol=1e-8, warm_start=True
    )
    weights = np.zeros(len(winner))
    effects = np.zeros(design.shape[1])
    for _ in range(_ROUNDS):
        chances = _chances(design @ effects, game)
        before, weights = weights, part * (chances[winner] + chances[rival])
        if abs(weights - before).max() < 1e-4:
            break
        effects = model.fit(gaps, beaten, sample_weight=weights).coef_[0]
    return effects
