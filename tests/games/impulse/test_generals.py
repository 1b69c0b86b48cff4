import pickle
from types import SimpleNamespace

import numpy as np
import pytest

import gamelab as gl
from gamelab.games import impulse
from gamelab.games.impulse.analysis import denied
from gamelab.games.impulse.bots.generals import General, clock_features, greedy_weights
from gamelab.games.impulse.bots.lookahead import LEADER, encode
from gamelab.games.impulse.state import ATTACKS, Order


@pytest.mark.parametrize("knobs", [{"spent_penalty": 1, "stack": 4}, {"system": "base"}])
def test_the_compiled_lookahead_agrees_with_playing_every_order_out(knobs):
    game, dice = impulse.Gettysburg(**knobs), np.random.default_rng(0)
    blank = greedy_weights(game)
    weights = blank._make(dice.normal(0, 0.2, x.shape).astype(np.float32) for x in blank)
    for part in weights[:2]:  # it does not work out where a leader flees to
        part[:, LEADER::9] = 0
    bot, rules, asked = General(weights), game.rules, []

    def watcher(view, options, play):
        asked.append((view, options, SimpleNamespace(game=game, seat=play.seat, seen=play.seen)))
        attacks = [x for x in options if getattr(x, "verb", "") in ATTACKS]
        return play.draw(attacks or options)

    def worth(field):
        x = np.frombuffer(b"".join(map(encode, field.forces)), np.int16)
        time = clock_features(game.turns - view.turn, view.impulse, side)
        hidden = np.maximum(x @ weights.hidden.reshape(len(x), -1) + time @ weights.clock, 0)
        heth = game.lead(field) + x @ weights.linear.ravel() + hidden @ weights.output[side]
        return -heth if side else heth

    def paid(order, margin, way):
        choices = rules.choices(view.board, order, rules.ways(view.board, order, margin)[way])
        return {x: worth(rules.fought(view.board, order, margin, way, x)) for x in choices}

    def ordered(order):
        if order.verb not in ATTACKS:
            return worth(rules.moved(view.board, order))
        roll = rules.margin(view.board, order)
        return roll.chances @ [
            min(max(paid(order, n, way).values()) for way in rules.ways(view.board, order, n))
            for n in roll.outcomes.tolist()
        ]

    gl.simulate(game, watcher, games=4, seed=1)
    kinds, barred = set(), []
    for view, options, play in asked:
        for order in (x for x in options if getattr(x, "verb", "") == "skirmish"):
            board = view.board._replace(barred=order.target)
            barred.append((view._replace(board=board), [order], play))
    for view, options, play in asked[-80:] + barred[:10]:
        side = int(view.stage == "defend")
        if type(options[0]) is Order:
            expected = [ordered(order) for order in options]
        elif play.seat == side:
            expected = [paid(*play.seen)[choice] for choice in options]
        else:
            expected = [max(paid(*play.seen, way).values()) for way in options]
        gains = (np.array(expected) - worth(view.board)) * (1 if play.seat == side else -1)
        assert bot.worths(view, options, play) == pytest.approx(gains, abs=1e-3)
        kinds.add(len(play.seen))
    assert kinds >= {0, 2}


@pytest.mark.parametrize("system", ["Perla", "base"])
def test_the_strongest_bot_comes_first(system):
    game = impulse.Gettysburg(system)
    practised, greedy = pickle.loads(pickle.dumps(game.strategies())).values()  # noqa: S301
    heth, buford = (
        gl.simulate(game, x, games=40) for x in ([practised, greedy], [greedy, practised])
    )
    assert gl.estimate(heth.table.score_0 + buford.table.score_1).low > 0
    assert heth.caution == ""


def test_a_general_says_when_he_has_not_practised_these_rules():
    game = impulse.Gettysburg(rally=4, turns=1)
    with pytest.warns(UserWarning, match="practised with turns=3, rally=2"):
        impulse.survey(game, games=2)


def test_on_another_map_practice_finds_what_greed_does_not(tmp_path):
    """The greater prize is behind walls that cannot be stormed, and the lesser lies open."""
    (tmp_path / "map.toml").write_text("""
        [areas]
        Prize = { borders = ["Lane"] }
        Lane = { borders = ["Camp"] }
        Camp = { borders = ["Farm"] }
        Farm = { borders = ["Fort"] }
        Fort = { terrain = "walls" }
    """)
    (tmp_path / "scenario.toml").write_text("""
        [assumed]
        terrain = { clear = 0, walls = 9 }
        objectives = { Prize = 2, Fort = 3 }
        Heth = { rear = "Camp", stacks = [{ area = "Camp", troops = 1, leaders = 1 }] }
        Buford = { rear = "Fort", stacks = [{ area = "Fort", guns = 1, leaders = 1 }] }
    """)
    game = impulse.Gettysburg(turns=1, folder=tmp_path, new_reserves=False)
    (greedy,) = game.strategies().values()
    best, learned = gl.solve(game), impulse.practise(game, 600)
    greed, practice = (gl.evaluate(game, [x, best.bot]).score[0].mean() for x in (greedy, learned))
    assert greed < best.score[0].mean() - 1 < practice
    with pytest.raises(ValueError, match=r"impulse\.practise\(game\)"):
        gl.simulate(game, impulse.Gettysburg().strategies()["practised"], games=1)
    with pytest.raises(ValueError, match="start must be a practised bot from the same map"):
        impulse.practise(impulse.Gettysburg(), start=learned)


def following(*orders):
    """A bot that gives these orders in turn, and then waits."""

    def bot(view, options, play):
        return next(play.memory.setdefault("orders", iter(orders)), "wait")

    return bot


@pytest.mark.parametrize(
    ("order", "wide", "in_force"),
    [
        ("move Knoxlyn Ridge to Upper Herr Ridge", 0, 0),
        ("move Knoxlyn Ridge to McMillan Woods", 0, 0),
        ("move Knoxlyn Ridge to Black Horse Tavern", 1, 1),
        ("detach half of Knoxlyn Ridge to Pitzer's Woods", 1, 0),
    ],
)
def test_the_survey_counts_wide_moves(order, wide, in_force):
    game = impulse.Gettysburg("base", turns=1, base_move=6)
    found = impulse.survey(game, [following(order), following()], games=2)["value"]
    assert list(found[["wide", "wide in force"]]) == [wide, in_force]


def test_a_general_denied_the_assault_makes_other_attacks():
    game = impulse.Gettysburg()
    general = game.strategies()["practised"]
    found = impulse.survey(game, [denied(general, "assault"), general], games=5)["value"]
    assert found["Heth assault"] == 0 < min(found["Heth's attacks"], found["Buford assault"])


def test_a_move_that_can_only_go_round_a_flank_is_wide():
    game = impulse.Gettysburg("base", turns=1, base_move=7)
    orders = following("move Knoxlyn Ridge to Cemetery Hill")
    assert impulse.survey(game, [orders, following()], games=2).loc["wide", "value"] == 0
    game = impulse.Gettysburg("base", turns=1, base_move=7, contact_cost=3)
    assert impulse.survey(game, [orders, following()], games=2).loc["wide", "value"] == 1


@pytest.mark.parametrize("system", ["Perla", "base"])
def test_the_stored_study_is_of_these_rules_and_these_generals(system):
    stored = impulse.study().set_index(["game", "bots", "measure"]).sort_index()["value"]
    fresh = impulse.survey(impulse.Gettysburg(system), games=80, seed=5)
    for name, row in fresh.loc[["lead", "Heth's attacks", "assault share", "wide"]].iterrows():
        assert abs(stored[system, "practised", name] - row.value) < row.high - row.low
