"""Choosing among sampled settings: heats, and then a confirmation on fresh games.

Each heat gives more games to fewer settings, on common random numbers, as in successive halving
(Karnin, Koren and Somekh, "Almost optimal exploration in multi-armed bandits", 2013). The best of
many noisy figures is partly luck, so the winner's figures come from games that chose nothing.
"""

import numpy as np

from gamelab.balance.runner import PLAYED, cached_error
from gamelab.balance.tuning.trials import Trials

#: For each heat, the settings kept, and their games as a multiple of the model's own.
_HEATS = ((8, 1), (4, 2))
_CONFIRMATIONS = 3


def race(trials: Trials) -> int:
    """The first row to pass on fresh games, or else the nearest. The trials get the new figures."""
    order, ranking = _heats(trials), trials.ranking
    trials.found["retested"] = False
    hopeful = ranking.within(trials.found)
    # With nothing in range the leader is still measured, for an honest nearest.
    for row in ([x for x in order if hopeful[x]] or order[:1])[:_CONFIRMATIONS]:
        if trials.found[PLAYED][row] > 0:
            trials.rewrite(row, trials.runner.confirm(trials.setting(row), ranking.goals))
        trials.found.loc[row, "retested"] = True
        if ranking.in_reach(trials.found, row):
            return row
    return int(ranking.order(trials.found[trials.found["retested"]])[0])


def _heats(trials: Trials) -> list[int]:
    """Every row, in the order in which the heats leave them."""
    runner, ranking, found, setting = trials.runner, trials.ranking, trials.found, trials.setting
    order = list(ranking.order(found))
    if ranking.first and not ranking.lone.any():
        # The first to meet a bound is next to it, where a near miss may be bad luck.
        close = np.argsort(abs(ranking.gaps(found)[:, 0]), kind="stable").tolist()
        order = list(dict.fromkeys(x for pair in zip(order, close, strict=True) for x in pair))
    names = list(ranking.goals)
    for done, (kept, scale) in enumerate(_HEATS):
        rows = sorted(order[:kept])
        if runner.model.neighbours.bots_known and not ranking.first:
            # Games between learned bots are dear, so none go on a setting that is ruled out.
            hopeless = ranking.outclassed(found, order[0])
            rows = [row for row in rows if not hopeless[row]]
        if len(rows) == 1:
            break
        heat = runner.common(list(map(setting, rows)), scale, next(runner.fresh))
        screened = found[names].copy()
        for place, row in enumerate(rows):
            if found[PLAYED][row] > 0 and heat[PLAYED][place] == 0:
                raise cached_error(runner.model, setting(row))
            trials.rewrite(row, heat.iloc[place].to_dict())
        found = trials.found
        if done:
            order = [*ranking.order(found.loc[rows]), *(row for row in order if row not in rows)]
        else:
            # Shared seeds tilt every screened figure alike. The first heat shows by how much,
            # and so brings back settings that the tilt kept out.
            level = screened + (found[names] - screened).loc[rows].mean().fillna(0)
            level.loc[rows] = found.loc[rows, names]
            order = list(ranking.order(level))
    return order
