import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special

import gamelab as gl
from gamelab.balance.playtests.plackett_luce import PRIOR

FACTIONS = np.array(["Elves", "Orcs", "Gnomes", "Trolls"])


def played(seed, games, skill, elves=0.0, loyalty=0.8):
    """Simulated games of three of six players. The best, player 0, favours the Elves."""
    rng, rows = np.random.default_rng(seed), []
    for game in range(games):
        players, factions = rng.permutation(6)[:3], rng.permutation(4)[:3]
        if 0 in players and rng.random() < loyalty:
            factions = np.where(players == 0, 0, rng.permutation(3) + 1)
        strength = skill * (players == 0) + elves * (factions == 0) + [0.3, 0, 0]
        winner = np.argmax(strength + rng.gumbel(size=3))
        rows += [(game, i, f"P{players[i]}", FACTIONS[factions[i]], i == winner) for i in range(3)]
    return pd.DataFrame(rows, columns=["game", "seat", "player", "faction", "won"])


def test_the_fit_is_the_maximum_of_the_likelihood():
    log = played(0, 80, 1.5, elves=0.5)
    dummies = pd.get_dummies(log[["faction", "player", "seat"]].astype(str), dtype=float)
    design, won = dummies.to_numpy(), log["won"].to_numpy()

    def loss(effects):
        chances = special.log_softmax((design @ effects).reshape(-1, 3), axis=1)
        return effects @ effects / (2 * PRIOR**2) - chances.ravel()[won].sum()

    effects = optimize.minimize(loss, np.zeros(design.shape[1])).x
    equal = special.softmax((design[:, :4] @ effects[:4]).reshape(-1, 3), axis=1).ravel()
    expected = log.assign(chance=equal).groupby("faction")["chance"].mean()
    assert gl.win_rates(log, "faction").table.adjusted.to_dict() == pytest.approx(
        expected.to_dict(), abs=2e-4
    )


def test_the_best_players_favourite_is_not_called_broken():
    rates = gl.win_rates(played(1, 400, 2.0), "faction")
    elves = rates.table.loc["Elves"]
    assert elves.p < 0.001 and elves.adjusted_low < 1 / 3 < elves.adjusted_high
    assert rates.verdict.endswith("too many for luck, but player or seat could explain it")
    assert "allows for player and seat" in rates.reading
    broken = gl.win_rates(played(1, 400, 2.0, elves=1.0), "faction")
    assert broken.verdict.startswith("Elves") and broken.verdict.endswith("to put down to luck")


def test_a_weak_player_can_hide_a_strong_faction():
    rates = gl.win_rates(played(2, 600, -2.2, elves=0.9), "faction")
    assert rates.table.p["Elves"] > 0.05
    assert rates.verdict.endswith("too many for luck, once we allow for player and seat")


def test_a_faction_that_one_player_owns_cannot_be_judged():
    log = played(3, 200, 2.0)
    log["faction"] = log["player"].str.replace("P", "F")
    row = gl.win_rates(log, "faction").table.loc["F0"]
    assert row.adjusted_high - row.adjusted_low > 0.7 and row.adjusted_p > 0.05


def test_adjusted_intervals_cover_and_seldom_cry_wolf():
    tables = [gl.win_rates(played(seed, 60, 1.5), "faction").table for seed in range(100, 160)]
    covered = np.mean([(x.adjusted_low < 1 / 3) & (x.adjusted_high > 1 / 3) for x in tables])
    assert covered > 0.9
    assert sum((x.adjusted_p < 0.05).any() for x in tables) <= 7
