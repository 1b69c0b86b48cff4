import random
from collections import Counter

import matplotlib.pyplot as plt
import numpy as np
import pytest
from bluffing_games import KuhnForChips, blind
from small_games import Kuhn, Pig, game, hold_at_10

import gamelab as gl
from gamelab.balance import budget
from gamelab.balance.metrics.analysis import Analysis
from gamelab.engine import Sampling
from gamelab.engine.equilibria import search, sequence_form_lp, stochastic_game

LEAD, COMEBACK = ("lead changes", "per game"), ("comeback", "chance")
DEAD, MEANINGFUL = ("dead endgame", "part of the game"), ("meaningful decisions", "meaningful")
FORCED = ("meaningful decisions", "forced")


def rows(table):
    return table.set_index(["metric", "measure"])


def values(table):
    return rows(table)["value"]


def metrics_of(played, bots=None):
    return Analysis(played, bots, 20, True, Sampling(20, 0, None, 1000)).exact_metrics


def ruin(state, play):
    """A fair walk from 2, to 0 or 4: v is the position over 4."""
    state += play.draw((-1, 1))
    return gl.End(winner=int(state == 0)) if state in (0, 4) else state


def duel(state, play):
    """Each seat picks a die; the higher roll wins. Seat 1 then has a pointless, forced move."""
    if len(state) < 2:
        return (*state, play.roll(play.choose(len(state), ("d2", "d4"))))
    play.choose(1, ("bow",))
    return gl.End(scores=state)


def race(state, play):
    """Three seats, two laps, and a choice that depends on a roll."""
    turn, points = state
    seat, roll = turn % 3, play.roll("d3")
    if play.choose(seat, ("keep", "swap")) == "swap":
        roll = play.roll("d2")
    points = tuple(x + roll * (s == seat) for s, x in enumerate(points))
    return gl.End(scores=points) if turn == 5 else (turn + 1, points)


def keep_high(view, options, play):
    return "keep" if play.seen[0] > 1 else "swap"


def test_a_fair_walk_by_hand():
    found = values(gl.assess(game(ruin, 2)))
    assert found["length", "mean"] == pytest.approx(4)
    # From a lead, the other side leads next with chance 1/3, so changes are geometric.
    assert found[LEAD] == pytest.approx(1 / 2)
    # Each seat falls to 1/4 with chance 2/3, and then wins one time in four.
    assert found[COMEBACK] == pytest.approx(1 / 3)
    assert found[DEAD] == 0


def test_a_duel_by_hand():
    table = gl.assess(game(duel, ()))
    found = values(table)
    assert table.dropna()["exact"].all() and table["bots"][0] == "best"
    assert found["ties", "tied"] == pytest.approx(1 / 4)
    assert found[FORCED] == pytest.approx(1 / 3)
    assert found[MEANINGFUL] == pytest.approx(2 / 3)
    assert found[DEAD] == pytest.approx(1 / 3)
    # A d4 takes 3/4 of the wins against a d2, which random play picks half the time.
    assert found["skill", "100% random"] == pytest.approx(5 / 8)
    assert found["skill", "50% random"] == pytest.approx(9 / 16)
    assert found["restricted play", "'d4'"] == pytest.approx(1 / 4)
    assert found["restricted play", "'d2'"] == 0
    assert table.tournament.dominant == "best"


def test_path_metrics_match_every_path_written_out():
    played = game(race, (0, (0, 0, 0)), players=3)

    def paths(state):
        if isinstance(state, gl.End):
            return [(1.0, [np.array(state.shares(3))])]
        turn, points = state
        found = []
        for gain, chance in {1: 1 / 6, 2: 1 / 2, 3: 1 / 3}.items():
            new = tuple(x + gain * (s == turn % 3) for s, x in enumerate(points))
            rest = paths(gl.End(scores=new) if turn == 5 else (turn + 1, new))
            found += [(chance * p, path) for p, path in rest]
        v = sum(p * path[-1] for p, path in found)
        return [(p, [v, *path]) for p, path in found]

    totals = Counter()
    for chance, path in paths(played.start()):
        leaders = [v.argmax() for v in path if np.sort(v)[-1] - np.sort(v)[-2] > 1e-9]
        totals["changes"] += chance * np.count_nonzero(np.diff(leaders))
        if path[-1].max() == 1:
            own = np.array(path)[:, path[-1].argmax()]
            totals["won"] += chance
            totals["back"] += chance * (own.min() <= 1 / 6 + 1e-9)
            totals["dead"] += chance * (5 - np.flatnonzero(own < 0.9 - 1e-9)[-1])
    found = values(gl.assess(played, keep_high))
    assert found[LEAD] == pytest.approx(totals["changes"])
    assert found[COMEBACK] == pytest.approx(totals["back"] / totals["won"])
    assert found[DEAD] == pytest.approx(totals["dead"] / totals["won"] / 6)


def test_skill_and_restriction_match_evaluate():
    pig = Pig(12)
    found = values(gl.assess(pig, hold_at_10))

    def share(one, other):
        return (
            gl.evaluate(pig, [one, other]).share[0] + gl.evaluate(pig, [other, one]).share[1]
        ) / 2

    careless = gl.bots.noisy(hold_at_10, 0.25)
    assert found["skill", "25% random"] == pytest.approx(share(hold_at_10, careless))
    never_holds = share(lambda *_: "roll", hold_at_10)
    assert found["restricted play", "'hold'"] == pytest.approx(0.5 - never_holds)


@pytest.mark.parametrize(
    ("played", "bot"),
    [(Pig(15), hold_at_10), (game(race, (0, (0, 0, 0)), players=3), keep_high)],
)
def test_sampled_intervals_hold_the_exact_figures(played, bot):
    exact = rows(gl.assess(played, bot))
    sampled = rows(gl.assess(played, bot, exact=False, games=300)).reindex(exact.index)
    both = exact["value"].notna() & ~sampled["exact"]
    inside = exact["value"].between(sampled["low"] - 1e-9, sampled["high"] + 1e-9)
    assert both.sum() > 15 and (~inside[both]).sum() <= 2
    assert inside[[LEAD, COMEBACK, DEAD, MEANINGFUL]].all()


def test_playout_noise_is_not_taken_for_certain_drama():
    def dull(state, play):
        play.choose(0, ("this", "that"))
        return state + 1 if state < 5 else gl.End(winner=play.draw((0, 1)))

    found = rows(gl.assess(game(dull), exact=False, games=200))
    assert found.loc[LEAD, "low"] == 0 and found.loc[LEAD, "value"] < found.loc[LEAD, "high"] / 2
    assert found.loc[MEANINGFUL, "value"] == 0
    assert "playouts" in found.loc[LEAD, "sentence"]


def test_best_play_moves_v_only_by_chance_and_squared_swings_sum_to_the_variance():
    metrics = metrics_of(Pig(15))
    graph, v = metrics.profile._graph, metrics.v[:, 0]
    swing = v[graph.target] - graph.by_edge(v)
    often = graph.by_edge(metrics.profile.visits) * metrics.profile._policy
    assert abs(swing[(graph.by_edge(graph.owner) >= 0) & (often > 0)]).max() < 1e-9
    opening = gl.solve(Pig(15)).share[0]
    assert often @ swing**2 == pytest.approx(opening * (1 - opening))


def test_choices_made_together_are_weighed_blind():
    def pennies(state, play):
        picks = play.together({0: "ht", 1: "ht"})
        return gl.End(winner=int(picks[0] == picks[1]))

    def heads(view, options, play):
        return "h"

    # Only the seat that faces a predictable opponent has a choice that matters.
    for bots in ([heads, gl.bots.random], [gl.bots.random, heads]):
        assert values(gl.assess(game(pennies), bots, games=20))[MEANINGFUL] == pytest.approx(0.5)


def test_hidden_hands_are_solved_and_meet_the_games_strategies():
    class Poker(Kuhn):
        def strategies(self):
            return {"honest": lambda view, *_: "pb"[view[0] == 2], "wild": lambda *_: "b"}

    table = gl.assess(Poker())
    assert table["bots"][0] == "best" and table.dropna()["exact"].all()
    assert table.tournament.names == ["honest", "wild", "best", "random"]


def test_a_solitaire_for_points():
    def reroll(state, play):
        roll = play.roll("d6")
        again = play.choose(0, ("keep", "again")) == "again"
        return gl.End(scores=(play.roll("d6") if again else roll,))

    table = gl.assess(game(reroll, players=1))
    found = values(table)
    assert found["solitaire", "mean score"] == pytest.approx(4.25)
    assert found["skill", "100% random"] == pytest.approx(3.5)
    assert found["restricted play", "'again'"] == pytest.approx(0.75)
    assert table[table["value"].isna()]["sentence"].str.startswith("Not measured: ").all()


@pytest.mark.parametrize("exact", [None, False])
def test_endless_play(exact):
    played = game(lambda state, play: play.choose(0, (0, 1)))
    found = rows(gl.assess(played, exact=exact, games=20, max_steps=30))
    assert found.loc[("ties", "unfinished"), "value"] == 1
    assert "no game finished" in found.loc[("length", "mean"), "sentence"]


def test_unhashable_states_and_memory_are_sampled_and_repeat():
    def pile(state, play):
        state = [*state, play.roll(play.choose(len(state), ("d4", "d6")))]
        return gl.End(scores=state) if len(state) == 2 else state

    def remembering(view, options, play):
        return play.memory.setdefault("pick", options[1])

    for played in (game(pile, []), game(duel, ())):
        bot = remembering if played.start() == [] else lambda v, o, p: p.memory.get(0, o[-1])
        table = gl.assess(played, bot, games=50)
        assert not table["exact"].any()
        assert table.equals(gl.assess(played, bot, games=50))


def test_too_large_a_game_is_sampled(monkeypatch):
    monkeypatch.setattr(budget, "EXPLORING", 100)
    table = gl.assess(Pig(6), games=20)
    assert table["bots"][0] == "learned" and not table["exact"][0]


def test_a_quick_kernel_gives_exact_values_without_a_graph(monkeypatch):
    class Kernel:
        def is_quick(self):
            return True

        def solve(self, jobs):
            values = gl.solve(Compiled(8), general=True).bot.value
            values.states = 1000
            return values

        def simulate(self, *_):
            return None

    class Compiled(Pig):
        def _kernel(self):
            return Kernel()

    exact = values(gl.assess(Pig(8)))
    monkeypatch.setattr(budget, "EXPLORING", 1000)
    found = rows(gl.assess(Compiled(8), games=200))
    assert found["exact"].iloc[0] and found["bots"].iloc[0] == "best"
    for key in (LEAD, COMEBACK, DEAD, MEANINGFUL):
        assert found.loc[key, "low"] <= exact[key] <= found.loc[key, "high"]
        assert "playouts" not in found.loc[key, "sentence"]


def test_mistakes_are_raised():
    def rare(state, play):
        return 1 // 0 if play.roll("d1000") == 1 else gl.End(winner=0)

    with pytest.raises(ZeroDivisionError):
        gl.assess(game(rare))
    with pytest.raises(ValueError, match="random module"):
        gl.assess(game(lambda state, play: gl.End(winner=random.randrange(2))))
    with pytest.raises(ValueError, match=r"never offers.*d4"):
        gl.assess(game(duel, ()), forbid=["d44"])
    with pytest.raises(TypeError, match="forbid must be"):
        gl.assess(game(duel, ()), forbid=3)
    with pytest.raises(ValueError, match="games"):
        gl.assess(game(duel, ()), games=1)


def test_sentences_are_shown_whole_and_as_text():
    table = gl.assess(game(duel, ()), forbid={"<b>big</b>": lambda option: option == "d4"})
    page = table[["measure", "sentence"]]._repr_html_()
    assert "<b>" not in page and "loses 25 points of share." in page


def test_charts_draw_the_tables_figures():
    table = gl.assess(game(duel, ()))
    skill = gl.plot(table, kind="skill")
    assert skill.lines[0].get_ydata()[-1] == pytest.approx(5 / 8)
    assert "62.5%" in skill.get_title("left")
    swings = gl.plot(table, kind="swings")
    assert swings.lines[0].get_ydata()[0] == pytest.approx(0.5)
    with pytest.raises(ValueError, match="no skill curve"):
        gl.plot(gl.assess(game(ruin, 2)), kind="skill")
    plt.close("all")


@pytest.mark.parametrize("exact", [None, False])
def test_a_rare_jackpot_does_not_make_decisions_meaningless(exact):
    class Jackpot(KuhnForChips):
        def step(self, state, play):
            if not state[0] and play.roll(gl.Dist([0, 1], [0.998, 0.002])):
                return gl.End(scores=play.draw([(10_000, -10_000), (-10_000, 10_000)]))
            return super().step(state, play)

    plain, rich = (
        rows(gl.assess(rules, gl.bots.random, exact=exact, games=2000, forbid=[])).loc[MEANINGFUL]
        for rules in (KuhnForChips(), Jackpot())
    )
    assert rich["low"] - 1e-9 <= plain["value"] <= rich["high"] + 1e-9
    assert plain["value"] > 0.5 and "0.08 of score" in rich["sentence"]


def test_best_play_that_stalls_is_not_transcribed_at_the_pace_of_random_play():
    def step(state, play):
        picks = play.together({0: ("guard", "lunge"), 1: ("guard", "lunge")})
        return state if picks[0] == picks[1] else gl.End(winner=int(picks[0] == "lunge"))

    analysis = Analysis(game(step), None, None, None, Sampling(20, 0, None, 10_000))
    assert analysis.pace.steps == pytest.approx(10_000)
    assert values(gl.assess(game(step), max_steps=200))["ties", "unfinished"] == 1


def test_a_cost_is_exact_only_if_the_game_without_the_option_is_solved(monkeypatch):
    # The third row is best. Without it both seats must mix, which the search only approaches.
    rules = blind([[(3, 0), (0, 2)], [(0, 5), (7, 1)], [(9, 1), (9, 0)]])
    monkeypatch.setattr(stochastic_game, "_ITERATIONS", (10,) * 4)
    cost = "restricted play", "2"
    found = rows(gl.assess(rules, forbid=[2]))
    assert found["exact"].iloc[0] and "does not settle" in found.loc[cost, "sentence"]
    monkeypatch.setattr(search, "TOLERANCE", 0.5)
    rough = rows(gl.assess(rules, forbid=[2])).loc[cost]
    assert not rough["exact"] and "loses about" in rough["sentence"]


def test_figures_from_an_approximate_equilibrium_are_not_exact(monkeypatch):
    monkeypatch.setattr(sequence_form_lp, "MAX_SLOTS", 0)
    monkeypatch.setattr(search, "_CHEAP_WORK", 0)
    table = gl.assess(KuhnForChips(), games=20)
    assert not table[table["bots"] == "approximate best"]["exact"].any()
    assert not table.skill["exact"].any() and "about" in table["sentence"][0]
    gl.plot(table, kind="skill")
    plt.close("all")
