import pickle
import shutil
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pytest
from scripted import Script

import gamelab as gl
from gamelab.gamedata import put
from gamelab.games import austerlitz as au
from gamelab.games.austerlitz.analysis import STUDY

GAME = au.GrandeArmee()
NAMES, PLACES = GAME.roster.names, GAME.field.names
UNIT = {name: unit for unit, name in enumerate(NAMES)}
#: The one chit that is left in the cup.
NEXT = UNIT["Suchet"]
CLEAR = GAME.fog + 1


def position(active=None, places=None, *, turn=CLEAR, game=GAME, **changes):
    """The starting position with these divisions moved. A detachment that is placed is formed."""
    state = game.start()._replace(turn=turn)
    if active:
        state = state._replace(active=UNIT[active], cup=(NEXT,))
    changes["place"] = {name: PLACES.index(at) for name, at in (places or {}).items()}
    sizes = {name: game.roster.divisions[UNIT[name]].steps for name in changes["place"]}
    changes["steps"] = sizes | changes.get("steps", {})
    for field, values in changes.items():
        for name, value in values.items():
            state = state._replace(**{field: put(getattr(state, field), UNIT[name], value)})
    return state


def run(state, *answers, game=GAME):
    script = Script(*answers)
    after = game.step(state, script)
    assert not script.left
    return after, script


def at(state, *names):
    found = [(PLACES[state.place[UNIT[name]]], state.steps[UNIT[name]]) for name in names]
    return found if len(names) > 1 else found[0]


def offered(state, *rolls, game=GAME):
    """The options of the first choice after these rolls."""
    script = Script(*rolls)
    script.choose = lambda seat, options: (_ for _ in ()).throw(LookupError(options))
    with pytest.raises(LookupError) as asked:
        game.step(state, script)
    return set(asked.value.args[0])


def test_the_armies_are_as_the_article_says():
    french, allied = ([x for x in GAME.roster.divisions if x.seat == seat] for seat in (0, 1))
    ratings = {x.name: x.rating for x in french + allied}
    assert [ratings[x] for x in ("Vandamme", "Kellermann", "Carneville", "Monakhtin")] == [
        7,
        7,
        4,
        4,
    ]
    assert set(ratings.values()) == {4, 5, 6, 7}
    gap = np.mean([x.rating for x in french]) - np.mean([x.rating for x in allied])
    assert gap == pytest.approx(2, abs=0.25)
    steps = GAME.start().steps
    assert 1 < sum(steps[: len(french)]) / sum(steps[len(french) :]) < 1.05


def test_the_map_is_in_kilometres():
    """From the Santon's chapel to Telnitz church is 10.2 km, by their latitudes and longitudes."""
    chart = GAME.scenario.map
    apart = np.subtract(chart["Santon"].at, chart["Telnitz"].at)
    assert np.hypot(*apart) == pytest.approx(10.2, abs=0.5)


@pytest.mark.parametrize(("name", "bonus", "most"), [("Vandamme", 0, 7), ("Monakhtin", 2, 6)])
def test_a_named_commander_activates_on_his_rating(name, bonus, most):
    game = au.GrandeArmee(allied_bonus=bonus)
    assert run(position(name), most, "hold", NEXT, game=game)[1].tallies == {"full": 1}
    assert run(position(name), most + 1, "frozen", NEXT, game=game)[1].tallies == {"frozen": 1}


def test_infantry_marches_an_area_and_not_into_the_enemy():
    state = position("St Hilaire", {"St Hilaire": "Pratze"})
    beside = "Puntowitz", "Jirzikowitz", "Kobelnitz", "Lower slopes", "Stare Vinohrady"
    marches = {f"march to {area}" for area in beside}
    assert offered(state, 1) == {"hold", *marches, "attack Langeron", "attack Przybyszewski"}


def test_two_limited_activations_make_a_move_and_neither_attacks():
    state = position("St Hilaire", {"St Hilaire": "Pratze"})
    assert not [x for x in offered(state, 8, "limited") if x != "hold" and "half way" not in x]
    half, _ = run(state, 8, "limited", "march to Pratze, half way to Kobelnitz", NEXT)
    again = half._replace(active=state.active, cup=(NEXT,))
    assert (
        at(run(again, 8, "limited", "march to Kobelnitz", NEXT)[0], "St Hilaire")[0] == "Kobelnitz"
    )
    assert "march to Kobelnitz, half way to Maxdorf" in offered(again, 1)
    assert "attack St Hilaire" in offered(half._replace(active=UNIT["Langeron"]), 1)


def test_cavalry_goes_twice_as_far_but_not_in_fog_or_through_the_enemy():
    game = au.GrandeArmee(plans=False)
    assert "march to Pratze" in offered(position("Nansouty"), 1)
    assert "march to Jirzikowitz" in offered(position("Nansouty"), 7, "limited")
    assert "march to Pratze" not in offered(position("Nansouty", turn=1), 1, game=game)
    assert "march to Posoritz" not in offered(position("Nansouty", {"Nansouty": "Olmütz road"}), 1)


def test_a_breakdown_retreats_toward_home():
    assert at(run(position("Kollowrat"), 5, "retreat", NEXT)[0], "Kollowrat") == ("Austerlitz", 5)


def test_a_headlong_charge_rushes_at_the_nearest_enemy():
    state = position(
        "Bagration", {"Bagration": "Holubitz", "Kellermann": "Zuran", "Vandamme": "Zuran"}
    )
    after, script = run(state, 6, "charge", UNIT["Suchet"], 71, NEXT)
    assert script.tallies == {"charge": 1, "assaults": 1, "breaks": 1}
    assert at(after, "Bagration")[1] == 5


MEETING = {"St Hilaire": "Pratze", "Langeron": "Lower slopes"}


@pytest.mark.parametrize(
    ("answers", "french", "allied"),
    [
        ((70, 50), ("Pratze", 5), ("Lower slopes", 6)),
        ((71, 50), ("Kobelnitz", 4), ("Lower slopes", 6)),
        ((70, 51, "hold"), ("Pratze", 5), ("Hostieradek", 5)),
        ((70, 51, "march to Lower slopes"), ("Lower slopes", 5), ("Hostieradek", 5)),
        ((71, 51), ("Kobelnitz", 4), ("Hostieradek", 5)),
    ],
)
def test_melee_in_the_open(answers, french, allied):
    after, _ = run(position("St Hilaire", MEETING), 1, "attack Langeron", *answers, NEXT)
    assert at(after, "St Hilaire", "Langeron") == [french, allied]


@pytest.mark.parametrize(("roll", "steps"), [(60, 6), (61, 5)])
def test_the_heights_steady_a_defender_and_a_second_one_keeps_the_ground(roll, steps):
    state = position("St Hilaire", {"St Hilaire": "Pratze"})
    after, _ = run(state, 1, "attack Langeron", 1, roll, NEXT)
    assert at(after, "Langeron")[1] == steps


def test_a_division_that_is_cut_off_surrenders():
    ring = {"Carneville": "Hostieradek", "Friant": "Augezd", "Legrand": "Goldbach meadows"}
    state = position("Friant", ring | {"Dokhturov": "Vineyards", "Kienmayer": "Hostieradek"})
    after, _ = run(state, 1, "attack Dokhturov", 1, 100, "hold", NEXT)
    assert at(after, "Dokhturov") == ("destroyed", 0)
    assert UNIT["Dokhturov"] not in after.pool


@pytest.mark.parametrize("defender", ["Merle", "Legrand"])
def test_buildings_and_walls_are_assaulted(defender):
    state = position("Langeron", {"Langeron": "Goldbach meadows"})
    after, script = run(state, 1, f"attack {defender}", 70, 3, 5, 5, "hold", NEXT)
    assert script.tallies == {"full": 1, "assaults": 1, "breaks": 1}
    assert at(after, "Langeron")[1] == 5
    assert at(after, defender)[1] == at(state, defender)[1] - 1


def test_only_infantry_is_sheltered():
    state = position("Langeron", {"Langeron": "Goldbach meadows", "Nansouty": "Telnitz"})
    assert run(state, 1, "attack Nansouty", 1, 1, NEXT)[1].tallies["melees"] == 1
    riding = position("Liechtenstein", {"Liechtenstein": "Vineyards", "Nansouty": "Telnitz"})
    assert {x for x in offered(riding, 1) if "attack" in x} == {"attack Nansouty"}


@pytest.mark.parametrize(("answers", "steps"), [((7, 5, "hold"), [3, 2]), ((6, 5), [1, 4])])
def test_a_cavalry_charge_is_decisive_even_on_a_tie(answers, steps):
    state = position("Nansouty", {"Nansouty": "Blasowitz"})
    after, _ = run(state, 1, "attack Liechtenstein", *answers, NEXT)
    assert [count for _, count in at(after, "Nansouty", "Liechtenstein")] == steps


def test_cossacks_do_not_attack_hardly_stand_and_hold_nothing():
    near = {"Vandamme": "Olmütz road"}
    assert not [x for x in offered(position("Cossacks", near), 1) if "attack" in x]
    stood, _ = run(position("Vandamme", near), 1, "attack Cossacks", 1, 10, NEXT)
    fled, _ = run(position("Vandamme", near), 1, "attack Cossacks", 1, 11, "hold", NEXT)
    assert (at(stood, "Cossacks")[1], at(fled, "Cossacks")[1]) == (1, 0)
    assert ending({"Cossacks": "Pratze"}).scores == ending().scores


def forms(state, allowed=2):
    return {x.removeprefix("form ") for x in offered_orders(state, allowed) if "form" in x}


def offered_orders(state, allowed=2, game=GAME):
    return offered(state._replace(pool=()), allowed, game=game)


@pytest.mark.parametrize(
    ("name", "parent", "size"),
    [
        ("Tirailleurs Corses", "Legrand", 1),
        ("Tirailleurs du Pô", "Legrand", 1),
        ("Napoleon's battery", "Bessières", 1),
        ("Songis's battery", "Oudinot", 1),
        ("Rapp", "Bessières", 2),
    ],
)
def test_a_detachment_takes_a_chit_and_its_parents_steps(name, parent, size):
    state = position(fatigue={parent: 2})._replace(pool=())
    after, _ = run(state, 1, f"form {name}", 0, UNIT[name])
    place, steps = at(state, parent)
    assert at(after, name, parent) == [(place, size), (place, steps - size)]
    assert (after.pool, after.fatigue[UNIT[name]]) == ((UNIT[name],), 3)
    assert name not in forms(position()._replace(place=after.place, steps=after.steps))


def test_there_is_one_grand_battery_and_a_parent_keeps_a_step():
    assert len(forms(position())) == 5
    state = position(None, {"Songis's battery": "Zuran"}, steps={"Legrand": 1})
    assert forms(state) == {"Rapp"}


@pytest.mark.parametrize(
    ("name", "roll", "steps"),
    [
        ("Tirailleurs Corses", 20, 5),
        ("Tirailleurs Corses", 21, 6),
        ("Songis's battery", 50, 5),
        ("Songis's battery", 51, 6),
    ],
)
def test_skirmishers_and_guns_fire_without_closing(name, roll, steps):
    after, _ = run(position(name, {name: "Pratze"}), 1, "attack Langeron", roll, NEXT)
    assert at(after, name, "Langeron") == [("Pratze", 1), ("Pratzeberg", steps)]


def test_skirmishers_evade_infantry_but_not_cavalry():
    light = "Tirailleurs du Pô"
    places = {light: "Pratze", "Liechtenstein": "Pratzeberg"}
    evaded, _ = run(position("Langeron", places), 1, f"attack {light}", "hold", NEXT)
    caught, _ = run(position("Liechtenstein", places), 1, f"attack {light}", 5, 5, "hold", NEXT)
    assert (at(evaded, light), at(caught, light)) == (("Kobelnitz", 1), ("destroyed", 0))


def test_rapp_charges():
    _, script = run(position("Rapp", {"Rapp": "Pratze"}), 7, "attack Langeron", 1, 1, NEXT)
    assert script.tallies["cavalry charges"] == 1


def test_fog_hides_all_but_neighbours_until_it_lifts():
    state = position(None, {"Kienmayer": "Vineyards"}, turn=GAME.fog)

    def seen(seat):
        view, enemies = GAME.view(state, seat), GAME.roster.armies[1 - seat]
        return {NAMES[x] for x in enemies if state.steps[x] and view.place[x] == state.place[x]}

    assert (seen(0), seen(1)) == ({"Kienmayer"}, {"Merle"})
    clear = state._replace(turn=CLEAR)
    assert GAME.view(clear, 0) == GAME.view(clear, 1) == clear


def test_an_imagined_state_fits_the_view_and_options_reveal_nothing():
    class Last:
        def draw(self, items):
            return items[-1]

    game = au.GrandeArmee(plans=False, fog=8)
    for step in gl.simulate(game, game.strategies()["marshal"], games=1).replay(0).steps:
        state = step.state
        if state.turn <= game.fog and state.active is not None:
            seat = game.roster.seat[state.active]
            dreamt = game.imagine(game.view(state, seat), seat, Last())
            assert game.field.unseen not in dreamt.place
            assert game.view(dreamt, seat) == game.view(state, seat)
            rolls = () if state.gifted else (1,)
            assert offered(dreamt, *rolls, game=game) == offered(state, *rolls, game=game)


def test_the_columns_must_march_south_in_the_fog():
    assert offered(position("Langeron", turn=1), 1) == {"march to Lower slopes", "march to Pratze"}
    assert "hold" in offered(position("Langeron", {"Langeron": "Goldbach meadows"}, turn=1), 1)
    assert "march to Zbeischow" in offered(position("Langeron"), 1)
    free = au.GrandeArmee(plans=False)
    assert "march to Zbeischow" in offered(position("Langeron", turn=1), 1, game=free)


def test_in_the_fog_only_those_who_see_an_enemy_get_orders():
    _, script = run(GAME.start(), "pass", UNIT["Friant"])
    assert script.asked[0][2] == ["pass", "rest Friant"]
    state = position(None, {"Kienmayer": "Vineyards"}, turn=2)
    assert offered_orders(state) == {"pass", "order Merle"}


def next_turn(turn, game=GAME):
    state = position("Friant", turn=turn)._replace(cup=())
    return {NAMES[unit] for unit in run(state, 1, "hold", game=game)[0].pool}


def test_st_hilaire_and_vandamme_set_off_just_before_the_fog_lifts():
    assert next_turn(3) - next_turn(2) == {"St Hilaire", "Vandamme"}
    assert offered(position("St Hilaire", turn=4), 1) == {"march to Pratze"}


def test_the_columns_may_need_new_orders():
    assert "Langeron" in next_turn(GAME.fog)
    assert next_turn(GAME.fog, au.GrandeArmee(new_orders=True)) == {"Friant"}


def ending(places=None, **changes):
    return run(position("Friant", places, turn=18, **changes)._replace(cup=()), 1, "hold")[0]


def test_ground_and_losses_are_scored():
    assert ending().scores == (12, 4 + GAME.handicap)
    taken = ending(
        {"Vandamme": "Pratze, half way to Pratzeberg"}, steps={"Langeron": 1, "Merle": 1}
    )
    assert taken.scores == (16 + 5, 4 + 1 + GAME.handicap)
    assert ending({"Rapp": "Zuran"}, steps={"Bessières": 3}).scores == ending().scores


@pytest.mark.parametrize("system", ["Fox", "older"])
def test_every_marshal_finishes_and_no_area_is_shared(system):
    game = pickle.loads(pickle.dumps(au.GrandeArmee(system=system)))  # noqa: S301
    for seed, bot in enumerate(game.strategies().values()):
        bots = [bot, gl.bots.noisy(bot, 0.3)][:: 1 if seed % 2 else -1]
        steps = gl.simulate(game, bots, games=1, seed=seed).replay(0).steps
        assert steps[-1].state.turn == 18
        for state in (step.state for step in steps):
            alive = [[x for x in army if state.steps[x]] for army in game.roster.armies]
            french, allied = ({game.field.area[state.place[x]] for x in side} for side in alive)
            assert not french & allied
            assert set(state.pool) <= {*alive[0], *alive[1]}


def test_manoeuvre_matters():
    bots = GAME.strategies()
    moving, still = (
        gl.simulate(GAME, [bots[name], bots["marshal"]], games=40).intervals["share_0"]
        for name in ("marshal", "never marches")
    )
    assert still[1] < moving[0]


def test_each_cure_slows_its_own_part_of_the_army():
    found = au.turn_back(games=25).set_index(["measure", "turns", "system"]).sort_index()
    columns, reserves = found.loc["columns", 3], found.loc["reserves", 3]
    assert columns.high["rolls only"] < columns.low["older"]
    assert reserves.high["table only"] < reserves.low["older"]
    assert found.loc["climbed", 0].value.nunique() == 1


def test_turning_back_against_a_count_from_replays():
    game, bots = au.GrandeArmee(fog=2), [GAME.strategies()[x] for x in ("marshal", "turns back")]
    sample, away, up = gl.simulate(game, bots, games=3), 0, 0

    def on_top(state, unit):
        return PLACES[state.place[unit]].split(",")[0] in (
            "Pratze",
            "Pratzeberg",
            "Stare Vinohrady",
        )

    for number in range(3):
        steps, there = sample.replay(number).steps, set()
        lifted = next(x.state for x in steps if x.state.turn == 3)
        off = {x for x in game.columns if lifted.steps[x] and not on_top(lifted, x)}

        class Watched(au.GrandeArmee):
            def _attack(self, state, attacker, defender, play, there=there):
                if 3 <= state.turn <= 5 and on_top(state, defender):
                    there.add(attacker)
                return super()._attack(state, attacker, defender, play)

        replayed = gl.simulate(Watched(fog=2), bots, games=3)
        there.clear()
        for state in (x.state for x in replayed.replay(number).steps):
            if state.active is None and 4 <= state.turn <= 6:
                there |= {x for x in off if on_top(state, x)}
        away, up = away + len(off), up + len(off & there)
    found = au.turn_back(game, games=3).query("system == 'Fox' & measure == 'columns' & turns == 3")
    assert 0 < up < away
    assert found.value.item() == pytest.approx(up / away)


def test_the_stored_study_is_of_these_rules_and_bots():
    stored = au.study()
    assert list(dict.fromkeys(stored.game)) == list(STUDY.games())
    row = stored.query(
        "game == 'turns = 12' & measure == 'French lead' & french == 'never marches'"
    )
    bots = [GAME.strategies()[name] for name in ("never marches", "marshal")]
    table = gl.simulate(replace(GAME, turns=12), bots, games=200).table
    assert row.value.item() == pytest.approx((table.score_0 - table.score_1).mean())


def test_the_chart_shows_only_what_a_side_sees():
    ax = au.position_chart(GAME, GAME.view(position(turn=4), 1))
    words = [text.get_text() for text in ax.texts]
    assert ax.get_title("left") == "Austerlitz at 8:00"
    assert "Langeron 6" in words
    assert "Vandamme 5" not in words
    plt.close("all")


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda: au.GrandeArmee(fog=20), "fog"),
        (lambda: au.GrandeArmee(folder=3), "folder"),
        (lambda: au.turn_back(au.Austerlitz()), "game"),
        (lambda: au.turn_back(games=0), "games"),
        (lambda: au.position_chart(GAME, au.Austerlitz().start()), "state"),
    ],
)
def test_bad_input_is_named(call, named):
    with pytest.raises((TypeError, ValueError), match=named):
        call()


def edited(folder, name, old, new):
    shutil.copytree(gl.example("austerlitz/map.toml").parent, folder, dirs_exist_ok=True)
    text = (folder / name).read_text("utf-8")
    assert old in text
    (folder / name).write_text(text.replace(old, new, 1), "utf-8")
    return str(folder)


@pytest.mark.parametrize(
    ("name", "old", "new", "named"),
    [
        ("armies.toml", 'at = "Santon"', 'at = "Santo"', "Suchet.at"),
        ("armies.toml", 'at = "Santon"', 'at = "Krug"', "Suchet and Liechtenstein are enemies"),
        ("armies.toml", 'at = "Santon", ', "", "Suchet needs `at`"),
        ("armies.toml", "steps = 4, rating = 7", "steps = 0, rating = 7", "Suchet.steps"),
        ("armies.toml", "steps = 4, rating = 7", "steps = 4", "Suchet needs one rating"),
        ("armies.toml", "steps = 4, rating = 7", "step = 4, rating = 7", "key of Suchet"),
        ("armies.toml", '"cavalry"', '"lancers"', "Kellermann.arm"),
        ("armies.toml", "chit = true", 'chit = "yes"', "Friant.chit"),
        ("armies.toml", 'parent = "Legrand"', 'parent = "Langeron"', "Corses.parent"),
        ("armies.toml", '"Legrand", steps = 1', '"Legrand", steps = 4', "leave Legrand none"),
        ("armies.toml", '"Legrand", steps = 1', '"Legrand", chit = true, steps = 1', "detachment"),
        ("armies.toml", "Bagration =", "Suchet =", "both armies"),
        ("armies.toml", "Santon = 4", "Santon = -4", "points.Santon"),
        ("armies.toml", 'French = "Turas"', "", "home.French"),
        ("map.toml", '"walls"', '"wall"', "terrain of"),
    ],
)
def test_an_impossible_set_up_is_named(tmp_path, name, old, new, named):
    with pytest.raises(ValueError, match=f"{name}.*{named}"):
        au.GrandeArmee(folder=edited(tmp_path, name, old, new))


def test_a_users_armies_are_used(tmp_path):
    game = au.GrandeArmee(folder=edited(tmp_path, "armies.toml", 'at = "Santon"', 'at = "Turas"'))
    assert "Suchet: Turas, steps 4" in game.describe(game.start())


def test_with_no_fog_new_orders_are_needed_from_the_start():
    game = au.GrandeArmee(fog=0, new_orders=True)
    assert set(game.columns) <= set(au.GrandeArmee(fog=0).start().pool)
    assert game.columns and set(game.columns).isdisjoint(game.start().pool)


def test_the_essays_worked_turn():
    bots = [GAME.strategies()[name] for name in ("marshal", "turns back")]
    orders, *steps = (
        x for x in gl.simulate(GAME, bots, games=3).replay(2).steps if x.state.turn == CLEAR
    )

    def answers(step):
        return [x.answer for x in step.events if x.kind in ("roll", "choose")]

    idle = [NAMES[x] for x in GAME.roster.armies[1] if x not in orders.state.pool]
    assert idle[:-1] == ["Monakhtin", "Miloradovich", "Liechtenstein", "Constantine", "Bagration"]
    assert answers(orders)[-2:] == [1, "order Bagration"]
    drawn = [(GAME.roster.divisions[x.state.active], x) for x in steps]
    assert [(x.name, x.rating, *answers(step)) for x, step in drawn if x.seat] == [
        ("Kollowrat", 4, 4, "attack Vandamme", 49, 88, "march to Stare Vinohrady"),
        ("Bagration", 5, 7, "limited", "march to Posoritz, half way to Krug"),
        ("Carneville", 4, 5, "retreat"),
        ("Przybyszewski", 4, 8, "limited", "march to Augezd, half way to Lower slopes"),
        ("Dokhturov", 5, 2, "march to Lower slopes"),
        ("Langeron", 5, 3, "march to Lower slopes"),
        ("Kienmayer", 5, 6, "enemy", "activate Caffarelli"),
    ]
