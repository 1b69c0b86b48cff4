import matplotlib.pyplot as plt
import pandas as pd
import pytest
from scipy import stats

import gamelab as gl

GAMES = [("Red", "Blue", 1)] * 5 + [("Blue", "Red", 2)] * 3 + [("Blue", "Red", 1)] * 2
GAMES += [("Red", "Blue", "draw"), ("Red", "Blue", None)]
WIDE = pd.DataFrame(GAMES, columns=["faction 1", "faction 2", "winner"])
NAMES = [g[g[2] - 1] if g[2] in (1, 2) else g[2] for g in GAMES]


def long(column, say):
    rows = [(n, s, g[s - 1], say(n, s, g[2])) for n, g in enumerate(GAMES) for s in (1, 2)]
    return pd.DataFrame(rows, columns=["game", "seat", "faction", column])


@pytest.mark.parametrize(
    "log",
    [
        WIDE,
        WIDE.assign(winner=NAMES),
        WIDE.rename(columns={"faction 1": "p1 faction", "faction 2": "p2 faction"}),
        long("result", lambda n, s, w: w if w in ("draw", None) else "Won" if w == s else "lost"),
        long("won", lambda n, s, w: w if w in ("draw", None) else int(w == s)),
        long("won", lambda n, s, w: w if w == "draw" else "x" if w == s else None),
        long("won", lambda n, s, w: w if w == "draw" else 1 if w == s else None),
        long("winner", lambda n, s, w: NAMES[n]),
        long("winner", lambda n, s, w: w),
    ],
)
def test_every_layout_gives_the_same_counts(log):
    counts = ["games", "wins", "ties"]
    assert gl.win_rates(log).table[counts].to_numpy().tolist() == [[11, 7, 1], [11, 3, 1]]
    rates = gl.win_rates(log, "faction")
    assert rates.table.loc["Red", counts].tolist() == [11, 8, 1]
    assert rates.table.loc["Red", "p"] == pytest.approx(stats.binomtest(8, 10).pvalue)
    interval = stats.binomtest(8, 11).proportion_ci(method="wilson")
    assert rates.table.loc["Red", ["low", "high"]].tolist() == pytest.approx(list(interval))
    assert "1 game with no result" in rates.note


def test_mirror_matches_say_nothing_about_a_faction():
    log = pd.DataFrame([*GAMES[:5], ("Red", "Red", "Red")], columns=WIDE.columns)
    assert gl.win_rates(log, "faction").table.loc["Red", "games"] == 5
    with pytest.raises(ValueError, match="more than one seat"):
        gl.win_rates(log)


def test_an_unknown_winner_is_not_a_loss():
    with pytest.raises(ValueError, match=r"loc\[11, 'winner'\] is 'Rde'"):
        gl.win_rates(WIDE.assign(winner=[*NAMES[:-1], "Rde"]), "faction")


def test_a_seat_counts_only_the_games_it_was_in():
    table = gl.win_rates(pd.DataFrame({"players": [2, 2, 3], "winner": [1, 2, 1]})).table
    assert table["games"].tolist() == [3, 3, 1]
    assert table["fair"].tolist() == pytest.approx([4 / 9, 4 / 9, 1 / 3])


def test_the_chart_states_the_finding():
    ax = gl.plot(gl.win_rates(WIDE, "faction"))
    assert ax.get_title("left").startswith("Red won 8 of 11")
    plt.close(ax.figure)
