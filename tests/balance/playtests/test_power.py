import numpy as np
import pytest
from scipy import stats

import gamelab as gl


@pytest.mark.parametrize(("chance", "against"), [(0.55, 0.5), (0.3, 0.25), (0.4, 0.5)])
def test_games_needed_gives_the_power_it_promises(chance, against):
    games = gl.games_needed(chance, against=against)
    wins = np.arange(games + 1)
    noticed = abs(wins - games * against) > 1.96 * np.sqrt(games * against * (1 - against))
    assert stats.binom.pmf(wins[noticed], games, chance).sum() == pytest.approx(0.8, abs=0.025)
