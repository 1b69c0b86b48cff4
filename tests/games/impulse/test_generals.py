from types import SimpleNamespace

import numpy as np
import pytest

import gamelab as gl
from gamelab.games import impulse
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
    kinds = set()
    for view, options, play in asked[-90:]:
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
