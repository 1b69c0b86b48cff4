import pickle
import re
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text
from tuning_games import Duel, drawn

import gamelab as gl
from gamelab.engine import HumanSession, averaged
from gamelab.games import austerlitz, britannia, cromwell, ecw, impulse, royal_house, ur, vietnam

ROLES = ("Elf", "Imp", "Ogre")
NUMBERED = re.compile(r"\bseats? \d", re.IGNORECASE)


@pytest.mark.parametrize("players", [2, 3])
def test_exact_shares_match_a_listing_of_every_game(players):
    result = gl.evaluate(game := Duel(players))
    assert list(result.roles.columns) == ["played", "share", "fair", "edge"]
    for role in ROLES:
        row = result.roles.loc[role]
        share = game.share(role)
        assert row.tolist() == pytest.approx([players / 3, share, 1 / players, share - 1 / players])
    assert result.matchups.share["Elf", "Ogre"] == pytest.approx(game.share("Elf", "Ogre"))


@dataclass(frozen=True)
class Teams(gl.Game):
    """Three seats of one role win or lose together, so they are one observation and not three."""

    players = 4

    def start(self):
        return 0

    def endings(self):
        roles = ("Wolf", "Lamb", "Lamb", "Lamb")
        return {gl.End(0, roles=roles): 0.4, gl.End(winners=(1, 2, 3), roles=roles): 0.6}


def test_intervals_allow_for_roles_that_share_a_game():
    rows = [drawn(Teams(), 200, seed).roles.loc["Lamb"] for seed in range(200)]
    low, high = np.array([(row.edge_low, row.edge_high) for row in rows]).T
    assert 0.9 <= np.mean((low < -0.05) & (high > -0.05)) <= 0.99


def test_sweeps_comparisons_assessments_and_logs_agree():
    old, new = Duel(), Duel(ogre_bonus=1)
    table = gl.sweep(old, {"ogre_bonus": [1, 2]}, using=gl.evaluate)
    assert table.edge_Ogre.tolist() == pytest.approx([x.share("Ogre") - 0.5 for x in (new, old)])
    change = gl.compare(gl.evaluate(old), gl.evaluate(new)).set_index("measure").difference
    assert change["share_Elf_vs_Ogre"] == pytest.approx(
        new.share("Elf", "Ogre") - old.share("Elf", "Ogre")
    )
    found = gl.assess(old).set_index("measure").value
    assert found["Ogre"] == pytest.approx(old.share("Ogre") - 0.5)
    assert found["Elf against Ogre"] == pytest.approx(old.share("Elf", "Ogre") - 0.5)
    sample = gl.simulate(old, games=3000)
    pair = gl.win_rates(sample, by="role").matchups.loc["Elf", "Ogre"]
    assert pair.share == pytest.approx(sample.matchups.share["Elf", "Ogre"])
    assert pair.edge_low < old.share("Elf", "Ogre") - 0.5 < pair.edge_high


def test_a_log_splits_ties_and_weighs_each_table_by_its_size():
    log = pd.DataFrame(
        {"faction 1": list("AAB"), "faction 2": list("BBA"), "faction 3": [None, None, "C"]}
    )
    rates = gl.win_rates(log.assign(winner=["A", "tie", "C"]), by="faction")
    assert rates.table.share.to_dict() == pytest.approx({"A": 1 / 2, "B": 1 / 6, "C": 1})
    assert rates.table.edge["A"] == pytest.approx(1 / 2 - 4 / 9)
    assert rates.matchups.loc["A", "C"].games == 1


@dataclass(frozen=True)
class Seated(gl.Game):
    order: tuple = ("Ogre", "Elf")
    bonus: int = 1
    plays_for = "win"

    def start(self):
        return 0

    def step(self, state, play):
        scores = [play.roll("d6") + self.bonus * (role == "Ogre") for role in self.order]
        return gl.End(scores=scores, roles=self.order)


def both_ways(play, game):
    return [play(replace(game, order=order)) for order in (game.order, game.order[::-1])]


def test_an_average_over_seatings_keeps_its_interval():
    exact = averaged(both_ways(gl.evaluate, Seated()))
    assert exact.share == pytest.approx((0.5, 0.5))
    assert exact.roles.share["Ogre"] == pytest.approx((21 + 5 / 2) / 36)
    assert exact.length.mean() == pytest.approx(1)

    def swept(seed):
        using = partial(both_ways, partial(gl.simulate, games=100, seed=seed))
        return gl.sweep(Seated(), {"bonus": [1]}, using=using).iloc[0]

    rows = pd.DataFrame(map(swept, range(60)))
    # The two seatings share their dice, which cancels most of the luck.
    reach = (rows.share_Ogre_high - rows.share_Ogre_low).mean() / 2
    assert 1.5 * rows.share_Ogre.std() < reach < 3 * rows.share_Ogre.std()
    ax = gl.plot(both_ways(partial(gl.simulate, games=100), Seated()))
    assert "in each of 2 seatings" in " ".join(ax.texts[-1].get_text().split())


def test_seatings_must_be_alike():
    mixed = [gl.evaluate(Seated()), gl.simulate(Seated(), games=9)]
    with pytest.raises(ValueError, match="all must be exact"):
        gl.plot(mixed)
    with pytest.raises(ValueError, match="players or seat_names"):
        gl.plot([gl.evaluate(Duel(2)), gl.evaluate(Duel(3))])


@pytest.mark.parametrize("roles", ["Ogre", ("Ogre", 1), ("Ogre", ""), {"Ogre", "Elf"}, ("0", "1")])
def test_roles_must_be_names_in_order(roles):
    with pytest.raises(ValueError, match="roles must be a tuple of names"):
        gl.End(0, roles=roles)


@pytest.mark.parametrize("play", [gl.evaluate, gl.simulate, gl.solve])
def test_roles_of_the_wrong_length_or_in_only_some_endings(play):
    class Short(Seated):
        def step(self, state, play):
            return gl.End(0, roles=["Ogre"])

    class Some(Seated):
        def step(self, state, play):
            return gl.End(0, roles=play.draw([None, self.order]))

    with pytest.raises(ValueError, match="one for each of the 2 players"):
        play(Short())
    with pytest.raises(ValueError, match="roles in some endings"):
        play(Some())


def test_an_end_keeps_its_roles_on_the_way_to_a_worker():
    end = gl.End(scores=(1, 2), roles=("Ogre", "Elf"))
    assert pickle.loads(pickle.dumps(end)) == end != gl.End(scores=(1, 2))  # noqa: S301


@dataclass(frozen=True)
class Chase(gl.Game):
    goal: int = gl.knob(4, 2, 6)
    seat_names = ("Hare", "the fox")

    def start(self):
        return 0, 0

    def step(self, state, play):
        seat, total = state
        total += play.roll(play.choose(seat, ("d2", "d4")))
        return gl.End(winner=seat) if total >= self.goal else (1 - seat, total)


@pytest.mark.parametrize("names", [("Hare",), ("Hare", "Hare"), "HF", ("Hare", 2)])
def test_seat_names_must_be_one_for_each_seat(names):
    with pytest.raises(ValueError, match="seat_names"):
        gl.solve(type("Bad", (Chase,), {"seat_names": names})())


def words(ax):
    return " ".join(text.get_text() for text in ax.figure.findobj(Text))


def test_nothing_that_a_reader_sees_numbers_a_named_seat(tmp_path):
    game = Chase()
    best, sample, found = gl.solve(game), gl.simulate(game, games=300), gl.assess(game)
    luck, rates = gl.check_luck(["Hare", "the fox", "hare"], best), gl.win_rates(sample)
    tuned = gl.tune(game, ["goal"], using=gl.solve, targets={"share_0": (0.3, 0.7)})
    session = HumanSession(game, [gl.bots.random] * 2, 0, 0, 0)
    while session.options:
        session.choose(session.options[0])
    texts = [best, sample, sample.replay(), luck, rates, *found.sentence, found._repr_html_()]
    texts += [*session.log, gl.best_response(game, gl.bots.random, seat=1)]
    texts.append(gl.report(game, tmp_path / "chase.html").read_text())
    swept = gl.sweep(game, ["goal"], using=gl.solve)
    felt = gl.sensitivity(game, ["goal"], using=gl.solve, of="share_0")
    drawn = [
        best,
        sample,
        {"a": best, "b": sample},
        swept,
        tuned,
        felt,
        luck,
        rates,
        rates.matchups,
    ]
    drawn += [gl.compare(best, sample), best.strategy(), best.roles, found]
    texts += [words(gl.plot(x)) for x in drawn] + [words(gl.plot(found, kind="swings"))]
    texts += [gl.explore(game, ["goal"], using=gl.solve, kind=x).ax for x in (None, "bars")]
    for text in texts:
        assert not NUMBERED.search(words(text) if hasattr(text, "figure") else str(text))
    assert "Hare wins" in repr(best) and "Hare's chance to win" in words(gl.plot(swept))


BUNDLED = [
    austerlitz.Austerlitz(),
    britannia.Ireland(),
    cromwell.Cromwell(),
    ecw.Battle(),
    ecw.Melee(),
    impulse.Corridor(),
    royal_house.RoyalHouse(),
    ur.Ur(pieces=1),
    vietnam.Vietnam(),
]


@pytest.mark.parametrize("game", BUNDLED, ids=lambda game: type(game).__name__)
def test_the_bundled_games_name_their_seats(game):
    sample = gl.simulate(game, next(iter(game.strategies().values())), games=2)
    assert not NUMBERED.search(f"{sample}\n{sample.replay()}")


def test_cromwell_knows_who_ended_the_game_a_protestant():
    assert list(gl.simulate(cromwell.Cromwell(), games=30).roles.index) == [
        "Catholic",
        "Protestant",
    ]
