import pickle
from collections import Counter
from dataclasses import replace
from random import Random
from types import SimpleNamespace

import pytest
from scripted import Script

import gamelab as gl
from gamelab.engine.sampling.rollout import RandomStream
from gamelab.games.royal_house import RoyalHouse

GAME = RoyalHouse(players=3)
TACTICIAN, GREEDY, COLLECTOR, NEVER = GAME.strategies().values()


def position(phase, units=(), game=GAME, **more):
    for pile in ("hands", "face_up", "houses"):
        more[pile] = tuple(tuple(more.get(pile, {}).get(seat, ())) for seat in range(game.players))
    placed = tuple(dict(units).get(area, -1) for area in game.map)
    return game.start()._replace(phase=phase, units=placed, **more)


def held(state):
    return {area: seat for area, seat in zip(GAME.map, state.units, strict=True) if seat >= 0}


def test_europe_has_the_shape_that_the_designer_describes():
    land = GAME.map
    regions = Counter(land[area].get("region") for area in GAME.titled)
    names = ["Iberia", "Germany", "Italy", "France", "Britain", "Scandinavia", "East"]
    assert [regions[name] for name in names] == [5, 7, 5, 4, 3, 3, 3]
    spain = ["Castile", "Aragon", "Leon", "Granada", "Portugal"]
    assert all(set(land.neighbours(area)).isdisjoint(GAME.titled) for area in spain)
    assert len(land.groups(x for x in GAME.titled if land[x].get("region") == "Germany")) == 1
    assert all(land[area].port for area in ("Aragon", "Venice", "Genoa"))


def test_six_titles_are_dealt_and_then_the_actions_are_shuffled_in():
    script = Script(*sorted(GAME.titled * 3)[:18])
    dealt = GAME.step(GAME.start(), script)
    assert [len(hand) for hand in dealt.hands] == [6, 6, 6]
    assert not any("Revolt" in possible for _, _, possible in script.asked)
    assert (len(dealt.deck), dealt.deck.count("Revolt"), dealt.deck.count("Marriage")) == (78, 3, 3)


def test_an_occupier_takes_face_up_cards_and_one_card_of_a_house():
    state = position(
        "capture",
        {"Rome": 0, "Leon": 0, "Milan": 0, "Paris": 2},
        face_up={0: ["Milan"], 1: ["Rome", "Paris", "Rome"]},
        houses={2: ["Leon"] * 3},
    )
    after = GAME.step(state, Script())
    assert after.hands == (("Leon", "Rome", "Rome"), (), ())
    assert after.face_up == (("Milan",), ("Paris",), ())
    assert after.houses[2] == ("Leon", "Leon")


@pytest.mark.parametrize(("reading", "left"), [("all", ()), ("oldest", ("Leon", "Paris"))])
def test_three_face_up_cards_are_discarded_and_two_are_not(reading, left):
    game, table = replace(GAME, discard=reading), ["Rome", "Leon", "Paris"]
    after = game.step(position("bank", face_up={0: table}), Script())
    assert (after.face_up[0], set(after.discards)) == (left, set(table) - set(left))
    assert game.step(position("bank", face_up={0: table[:2]}), Script()).discards == ()


def test_a_house_is_banked_from_hand_and_table_before_the_discard():
    state = position("bank", hands={0: ["Rome"]}, face_up={0: ["Rome", "Leon", "Rome"]})
    after = GAME.step(state, Script("bank Rome"))
    assert (after.houses[0], after.hands[0], after.face_up[0]) == (("Rome",) * 3, (), ("Leon",))
    assert GAME.step(state, Script("do not bank")).discards == ("Leon", "Rome", "Rome")


def test_a_house_can_be_mended_and_actions_cannot_be_banked():
    hand = ["Revolt"] * 3 + ["Rome"]
    state = position("bank", hands={0: hand}, houses={0: ["Leon"] * 3 + ["Rome"] * 2})
    assert GAME.step(state, Script("bank Rome")).houses[0].count("Rome") == 3


@pytest.mark.parametrize(("reading", "seat"), [("blocks", 1), ("is removed", 0)])
def test_cards_and_houses_build(reading, seat):
    state = position(
        "reveal",
        {"Milan": 1, "Venice": 1},
        hands={0: ["Rome"]},
        face_up={0: ["Paris", "Milan"]},
        houses={0: ["Leon"] * 3 + ["Venice"] * 3},
    )
    after = replace(GAME, occupier=reading, house_builds="like a card").step(state, Script("Rome"))
    assert held(after) == {"Rome": 0, "Paris": 0, "Leon": 0, "Milan": seat, "Venice": seat}
    assert (after.houses, after.hands[1]) == (state.houses, ())


@pytest.mark.parametrize(("ousted", "taken"), [("takes a card", 1), ("takes nothing", 0)])
def test_a_house_always_builds_though_a_card_is_blocked(ousted, taken):
    state = position(
        "reveal",
        {"Milan": 1, "Venice": 2, "Rome": 0},
        face_up={0: ["Milan"]},
        houses={0: ["Leon"] * 3 + ["Rome"] * 3 + ["Venice"] * 3},
    )
    after = replace(GAME, ousted=ousted).step(state, script := Script())
    assert held(after) == {"Leon": 0, "Milan": 1, "Rome": 0, "Venice": 0}
    assert after.hands == ((), (), ("Venice",) * taken)
    assert (len(after.houses[0]), script.tallies["cards captured"]) == (9 - taken, taken)
    assert "Venice" in after.unmoved


def test_a_house_that_always_builds_is_broken_up_card_by_card():
    state = position("reveal", {"Venice": 1}, houses={0: ["Venice"] * 3})
    for left, holder in [(2, 0), (1, 0), (0, 0), (0, 1)]:
        after = GAME.step(state, Script())
        assert (len(after.houses[0]), held(after)) == (left, {"Venice": holder})
        state = state._replace(houses=after.houses, hands=after.hands)
    assert state.hands[1] == ("Venice",) * 3


def test_a_turn_runs_in_the_designers_order():
    state = position("capture", hands={0: ["Rome"]}, deck=("Leon",))
    script, phases = Script("Rome", "Naples", "Leon"), []
    while state.seat == 0:
        phases.append(state.phase)
        state = GAME.step(state, script)
    assert phases == ["capture", "bank", "reveal", "move", "draw"]
    assert (held(state), state.face_up[0], state.hands[0]) == ({"Naples": 0}, ("Rome",), ("Leon",))


def test_blocked_houses_and_greedy_bots_play_the_released_games():
    game = RoyalHouse(rounds=15, house_builds="like a card")
    sample = gl.simulate(game, GREEDY, games=2, seed=7)
    assert list(sample.share) == [0, 0, 0, 0.5, 0.5]
    assert (sample.tallies["fights"], sample.tallies["decisions"]) == (103.5, 553.5)


@pytest.mark.parametrize(("reading", "units"), [("builds", {"Leon": 0}), ("stops", {})])
def test_a_broken_house(reading, units):
    state = position("reveal", houses={0: ["Leon"] * 2})
    assert held(replace(GAME, broken_house=reading).step(state, Script())) == units


def test_revolt_places_or_kills_instead_of_a_reveal():
    state = position("reveal", {"Rome": 1}, hands={0: ["Leon", "Revolt"]})
    assert held(GAME.step(state, Script("Revolt", "Wales"))) == {"Rome": 1, "Wales": 0}
    after = GAME.step(state, Script("Revolt", "Rome"))
    assert (held(after), after.discards, after.face_up[0]) == ({}, ("Revolt",), ())


def test_marriage_takes_a_random_card():
    script = Script("Marriage", 2, "Rome")
    after = GAME.step(position("reveal", hands={0: ["Marriage"], 2: ["Leon", "Rome"]}), script)
    assert after.hands == (("Rome",), (), ("Leon",))
    assert script.asked[1:] == [("choose", 0, [2]), ("draw", None, ["Leon", "Rome"])]


def test_moving_in_removes_a_rival_and_each_unit_moves_once():
    state = position("move", {"Rome": 0, "Genoa": 0, "Naples": 1}, unmoved=("Genoa", "Rome"))
    script = Script("Rome", "Naples")
    after = GAME.step(state, script)
    assert script.asked[1][2] == ["stay", "Naples", "Venice"]
    assert (held(after), after.unmoved) == ({"Genoa": 0, "Naples": 0}, ("Genoa",))
    assert GAME.step(after, Script("stay")).phase == "draw"


@pytest.mark.parametrize(
    ("source", "target", "landings", "allowed"),
    [
        ("Genoa", "Western Sea", "any coast", True),
        ("Rome", "Western Sea", "any coast", False),
        ("Western Sea", "Rome", "any coast", True),
        ("Western Sea", "Rome", "ports", False),
        ("Western Sea", "Eastern Sea", "ports", True),
        ("Paris", "England", "ports", True),
    ],
)
def test_ports_and_seas(source, target, landings, allowed):
    script = Script("stay")
    replace(GAME, landings=landings).step(position("move", {source: 0}, unmoved=(source,)), script)
    assert (target in script.asked[0][2]) == allowed


def test_the_discards_are_reshuffled_when_the_deck_runs_out():
    after = GAME.step(position("draw", deck=(), discards=("Leon", "Rome")), Script("Rome"))
    assert (after.hands[0], after.deck, after.discards, after.seat) == (("Rome",), ("Leon",), (), 1)
    assert GAME.step(position("draw", deck=()), Script()).hands[0] == ()


def test_titles_win_and_houses_break_ties():
    units = {"Rome": 0, "Wales": 0, "Leon": 1}
    assert GAME.step(position("over", units), Script()) == gl.End(scores=(1, 1, 0))
    houses = {1: ["Milan"] * 3, 2: ["Paris"] * 3 + ["Genoa"] * 3}
    assert GAME.step(position("over", units, houses=houses), Script()).winner == 1


def cards(state):
    return sorted(sum((*state.hands, *state.face_up, *state.houses), state.deck + state.discards))


@pytest.mark.parametrize("seed", range(30))
def test_cards_are_conserved_secrets_are_kept_and_games_end(seed):
    dice = Random(seed)
    game = RoyalHouse(
        players=2 + seed % 5,
        rounds=dice.choice([10, 25]),
        titles=dice.choice([20, 30, 40]),
        action_cards=dice.choice([1, 3]),
        discard=dice.choice(["all", "oldest"]),
        occupier=dice.choice(["blocks", "is removed"]),
        house_builds=dice.choice(["always", "like a card"]),
        broken_house=dice.choice(["builds", "stops"]),
        geography=dice.choice(["Europe", "Europe", "generated", "grid", "torus"]),
    )
    bots = [
        dice.choice([TACTICIAN, GREEDY, COLLECTOR, gl.bots.random]) for _ in range(game.players)
    ]
    played = gl.simulate(game, bots, games=1, seed=seed).replay(0)
    states = [step.state for step in played.steps[1:]]
    pack = sorted(game.titled * 3 + ("Revolt", "Marriage") * game.action_cards)
    assert played.end is not None
    assert len(game.titled) == game.titles
    assert sum(state.phase == "draw" for state in states) == game.rounds * game.players
    for state in states:
        assert cards(state) == pack
        assert max(map(len, state.face_up)) <= 3
    for state in states[:12] + states[::40]:
        seat = dice.randrange(game.players)
        view = game.view(state, seat)
        guess = game.imagine(view, seat, RandomStream(game, dice))
        assert (game.view(guess, seat), cards(guess)) == (view, pack)
        if state.round == 1:
            assert {"Revolt", "Marriage"}.isdisjoint(sum(guess.hands[state.seat :], ()))


def test_a_view_hides_rivals_cards():
    one = position("reveal", hands={0: ["Rome"], 1: ["Leon"]}, deck=("Paris",))
    other = position("reveal", hands={0: ["Rome"], 1: ["Paris"]}, deck=("Leon",))
    assert GAME.view(one, 0) == GAME.view(other, 0)
    assert GAME.view(one, 1) != GAME.view(other, 1)
    words = GAME.describe(GAME.view(one, 0))
    assert "Rome" in words and "Leon" not in words


def test_a_searching_bot_can_play():
    game = RoyalHouse(players=2, rounds=10)
    searcher = gl.bots.search(2, max_steps=5)
    assert gl.simulate(game, [searcher, GREEDY], games=1).unfinished == 0


def test_bots_pickle_and_live_up_to_their_names():
    game, bots = pickle.loads(pickle.dumps((GAME, (NEVER, GREEDY, COLLECTOR))))  # noqa: S301
    never, greedy, collector = (gl.simulate(game, bot, games=6).tallies for bot in bots)
    assert "Houses banked" not in never
    assert collector["Houses banked"] > greedy["Houses banked"]
    assert gl.simulate(game, [gl.bots.random, GREEDY, gl.bots.random], games=8).share[1] > 0.7


@pytest.mark.parametrize("reading", ["always", "like a card"])
def test_the_first_strategy_beats_the_greedy_bot_in_the_worst_seat(reading):
    sample = gl.simulate(RoyalHouse(house_builds=reading), [TACTICIAN] + [GREEDY] * 4, games=20)
    assert sample.intervals["share_0"][0] > 1 / 5


@pytest.mark.parametrize(
    ("units", "face_up", "target"),
    [
        ({"Milan": 1}, {}, "Milan"),  # strikes first
        ({"Milan": 1}, {2: ["Rome"]}, "Rome"),  # would rather block a build
        ({"Milan": 1}, {2: ["Rome", "Leon", "Paris"]}, "Milan"),  # but not one that is ending
        ({"Venice": 1}, {}, "stay"),  # keeps out of reach
        ({}, {0: ["Genoa"]}, "Rome"),  # clears its own build
    ],
)
def test_a_tactician_in_genoa(units, face_up, target):
    state = position("move", units | {"Genoa": 0}, unmoved=("Genoa",), face_up=face_up)
    play = SimpleNamespace(game=GAME, seen=())
    assert TACTICIAN(GAME.view(state, 0), ("stay", "Milan", "Rome", "Savoy"), play) == target


def test_generated_maps():
    torus = RoyalHouse(geography="torus").map
    assert len({tuple(sorted(torus.distances(area).values())) for area in torus}) == 1
    assert RoyalHouse(geography="grid").map.distance("A1", "G7") == 12
    assert len({str(RoyalHouse(geography="generated", map_seed=x).titled) for x in (1, 2)}) == 2


def test_a_board_of_your_own():
    isle = gl.Map({"A": {"title": True, "borders": ["B"]}, "B": {}})
    game = RoyalHouse(players=2, cards=1, board=isle)
    assert sum(score.mean() for score in gl.simulate(game, games=5).score) <= 1
    with pytest.raises(ValueError, match="need 30 title cards, but the board has 3"):
        RoyalHouse(board=isle)
    with pytest.raises(ValueError, match="titles=20 does not apply"):
        RoyalHouse(board=isle, titles=20)
    with pytest.raises(ValueError, match="'A' has title = 'yes'"):
        RoyalHouse(board=gl.Map({"A": {"title": "yes"}}))


@pytest.mark.parametrize("knobs", [{"players": 7}, {"discard": "some"}, {"board": "europe.toml"}])
def test_a_bad_knob_is_named(knobs):
    with pytest.raises((ValueError, TypeError), match=next(iter(knobs))):
        RoyalHouse(**knobs)
