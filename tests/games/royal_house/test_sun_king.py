from dataclasses import replace
from random import Random

import pytest
from scripted import Script

import gamelab as gl
from gamelab.commands.finding import find_game
from gamelab.engine.sampling.rollout import RandomStream
from gamelab.games.royal_house import RoyalHouse, SunKing

GAME = SunKing(players=2)
OTTOMANS, RUSSIANS = 2, 3


def position(phase, pieces=(), **more):
    """`pieces` gives each point's side, or its side and a kind other than infantry."""
    found = {at: x if isinstance(x, tuple) else (x, "infantry") for at, x in dict(pieces).items()}
    units, kinds = zip(*(found.get(at, (-1, "")) for at in GAME.map), strict=True)
    return GAME.start()._replace(phase=phase, units=units, kinds=kinds, **more)


def pieces(state):
    found = zip(GAME.map, state.units, state.kinds, strict=True)
    return {at: side if kind == "infantry" else (side, kind) for at, side, kind in found if kind}


def test_the_track_is_the_schism_the_council_and_38_popes():
    played = gl.simulate(GAME, games=1).replay(0)
    said = [GAME.describe(GAME.view(x.state, 0)) for x in played.steps if x.state.phase == "draw"]
    spaces = list(dict.fromkeys(words.splitlines()[0] for words in said))
    assert spaces[:3] == ["The Great Schism.", "The Council.", "Pope 1 of 38."]
    assert (len(spaces), spaces[-1]) == (40, "Pope 38 of 38.")


def test_the_kind_of_each_new_unit_is_chosen():
    cards = {"face_up": (("Paris", "Milan"), ()), "hands": (("Rome",), ())}
    state = position("reveal", {"Milan": (0, "cavalry")}, **cards)
    script = Script("Rome", "cavalry", "fortress")
    while state.phase != "roll for the monarch":
        state = GAME.step(state, script)
    assert pieces(state) == {
        "Paris": (0, "cavalry"),
        "Milan": (0, "cavalry"),
        "Rome": (0, "fortress"),
    }
    assert script.asked[2][2] == ["infantry", "fortress"]  # both cavalry are on the map


def test_no_fortress_stands_at_sea_or_exceeds_the_limit():
    forts = dict.fromkeys(["Rome", "Paris"], (0, "fortress"))
    for placed in ({"Atlantic": (0, "recruit")}, forts | {"Leon": (0, "recruit")}):
        GAME.step(position("muster", placed), script := Script("infantry"))
        assert script.asked[0][2] == ["infantry", "cavalry"]


def test_a_monarch_dies_and_the_realm_stands_still():
    state = position("roll for the monarch", {"Rome": 0, "Paris": (0, "fortress")})
    lives, dies = GAME.step(state, Script(2)), GAME.step(state, Script(1, 3))
    assert (lives.phase, lives.unmoved, lives.monarchs) == ("move", ("Rome",), (1, 1))
    assert (dies.phase, dies.monarchs) == ("draw", (2, 1))


@pytest.mark.parametrize(
    ("kind", "reach"),
    [
        ("infantry", {"Genoa", "Naples", "Venice"}),
        ("cavalry", {"Genoa", "Eastern Sea", "Western Sea", "Naples"}),
    ],
)
def test_cavalry_ride_through_empty_land_and_shun_fortresses(kind, reach):
    placed = {"Rome": (0, kind), "Genoa": 1, "Venice": (1, "fortress")}
    GAME.step(position("move", placed, unmoved=("Rome",)), script := Script("stay"))
    assert set(script.asked[0][2]) == {"stay", *reach}


def test_cavalry_remove_a_unit_two_points_away():
    state = position("move", {"Rome": (0, "cavalry"), "Milan": 1}, unmoved=("Rome",))
    assert pieces(GAME.step(state, Script("Milan"))) == {"Milan": (0, "cavalry")}


@pytest.mark.parametrize(("skill", "roll", "falls"), [(0, 4, 0), (0, 5, 1), (2, 2, 0), (2, 3, 1)])
def test_a_siege_needs_five_with_the_monarchs_skill(skill, roll, falls):
    placed = {"Rome": 0, "Naples": (1, "fortress")}
    state = position("move", placed, unmoved=("Rome",), monarchs=(skill, 1))
    assert pieces(GAME.step(state, Script("Naples", roll))) == ({"Naples": 0} if falls else placed)


def test_the_powers_move_once_a_round_after_the_last_seat():
    state = position("roll for the monarch", seat=1)
    assert GAME.step(state._replace(seat=0), Script(6)).phase == "draw"
    state = GAME.step(state, Script(6))
    after = GAME.step(state, script := Script("Belgrade", "Smolensk"))
    assert (state.phase, after.phase) == ("move the powers", "draw")
    assert pieces(after) == {"Belgrade": OTTOMANS, "Smolensk": RUSSIANS}
    assert [(kind, set(ways)) for kind, _, ways in script.asked] == [
        ("draw", {"Belgrade", "Kiev"}),  # two links to Buda, and to Krakow
        ("draw", {"Smolensk"}),
    ]


def test_a_power_at_its_limit_builds_nothing_and_attacks():
    placed = {"Belgrade": OTTOMANS, "Buda": 0, "Smolensk": RUSSIANS, "Vilnius": (1, "fortress")}
    script = Script("Buda", "Vilnius", 4)
    after = replace(GAME, power_units=1).step(position("move the powers", placed, seat=1), script)
    assert pieces(after) == {"Buda": OTTOMANS, "Smolensk": RUSSIANS, "Vilnius": (1, "fortress")}


def test_powers_take_no_card_and_cannot_win():
    placed = {"Buda": OTTOMANS, "Krakow": OTTOMANS, "Rome": 1}
    after = GAME.step(position("reveal", placed, houses=(("Buda",) * 3, ())), Script())
    assert (pieces(after)["Buda"], len(after.houses[0])) == ((0, "recruit"), 3)
    assert GAME.step(position("over", placed), Script()) == gl.End(scores=(0, 1))


@pytest.mark.parametrize("seed", range(8))
def test_the_limits_hold_and_secrets_are_kept(seed):
    dice = Random(seed)
    limits = {name: dice.randrange(4) for name in ("cavalry", "fortresses", "power_units")}
    game = SunKing(players=2 + seed % 5, rounds=12, **limits)
    bots = dice.choices([*game.strategies().values(), gl.bots.random], k=game.players)
    played = gl.simulate(game, bots, games=1, seed=seed).replay(0)
    assert played.end is not None
    for step in played.steps:
        found = list(zip(step.state.units, step.state.kinds, strict=True))
        assert all((side == -1) == (kind == "") for side, kind in found)
        for seat in range(game.players):
            assert found.count((seat, "cavalry")) <= game.cavalry
            assert found.count((seat, "fortress")) <= game.fortresses
        assert step.state.units.count(game.players) <= game.power_units
    for step in played.steps[::25]:
        view = game.view(step.state, 0)
        assert game.view(game.imagine(view, 0, RandomStream(game, dice)), 0) == view


def test_impossible_set_ups_are_named():
    def isle(*powers):
        homes = {f"B{n}": {"power": x, "borders": ["A"]} for n, x in enumerate(powers)}
        return {"players": 2, "cards": 1, "board": gl.Map({"A": {"title": True}} | homes)}

    assert gl.simulate(SunKing(**isle("Moors")), games=2).unfinished == 0
    with pytest.raises(ValueError, match="power_units=3, but the board has no power"):
        SunKing(**isle())
    with pytest.raises(ValueError, match="'B0' has power = True"):
        SunKing(**isle(True))
    with pytest.raises(ValueError, match="each power has one home"):
        SunKing(**isle("Moors", "Moors"))
    with pytest.raises(ValueError, match="rounds"):
        SunKing(rounds=41)


def test_the_packages_name_still_means_the_original():
    assert (find_game("royal_house"), find_game("SunKing")) == (RoyalHouse, SunKing)
