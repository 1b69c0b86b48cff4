import subprocess
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pytest
from tuning_games import Duel, Guests

import gamelab as gl
from gamelab.cli import main

FAIR = "format = 1\n[across]\nplayers = [2, 3]\n[targets]\nedge = [-0.02, 0.02]\n"
SAMPLED = '[play]\nusing = "simulate"\n'


@pytest.fixture
def goals(tmp_path):
    def write(text, encoding="utf-8"):
        (file := tmp_path / "goals.toml").write_bytes(text.encode(encoding))
        return file

    return write


@dataclass(frozen=True)
class Coin(gl.Game):
    heads: int = 50

    def start(self):
        return 0

    def step(self, state, play):
        return gl.End(winner=int(play.roll("d100") > self.heads))


def test_a_changed_rule_is_told_what_it_broke(goals):
    assert gl.check(Duel(ogre_bonus=0), goals(FAIR)).passed
    found = gl.check(game := Duel(ogre_bonus=1), goals(FAIR + "edge_Elf = { at_least = -0.2 }"))
    assert not found.passed and not found.games.any()
    at_two = found[found.case == "players=2"].set_index("measure")
    assert at_two.verdict.to_dict() == {"edge_Imp": "fail", "edge_Ogre": "fail", "edge_Elf": "pass"}
    assert at_two.value["edge_Ogre"] == pytest.approx(game.share("Ogre") - 0.5)
    assert "4 of 6 targets failed: edge_Imp (players=2)" in repr(found)
    assert gl.plot(found).get_title("left").startswith("Imp's edge (players=2) misses")


@pytest.mark.parametrize(
    ("heads", "verdict", "fewest", "most"),
    [(50, "pass", 1000, 4000), (53, "pass", 4000, 16_000), (70, "fail", 1000, 1000)],
)
def test_more_games_are_played_until_it_can_tell(goals, heads, verdict, fewest, most):
    found = gl.check(Coin(heads), goals("[targets]\nwin_0 = [0.45, 0.55]\n" + SAMPLED)).iloc[0]
    assert found.verdict == verdict and fewest <= found.games <= most
    assert found.low < heads / 100 < found.high


@pytest.mark.parametrize("plain", [False, True])
def test_a_figure_on_its_bound_is_unsure_within_the_limit(goals, plain):
    played = []

    def using(game):
        played.append(sample := gl.simulate(game, games=100))
        return {"win_0": sample.win[0]} if plain else sample

    file, verdicts = goals("[targets]\nwin_0 = [0.2, 0.5]"), []
    for seed in range(20):
        played.clear()
        verdicts.append(gl.check(Coin(), file, using=using, games=3000, seed=seed).verdict[0])
        assert sum(x.games for x in played) <= 3000
    assert verdicts.count("unsure") >= 18


def test_a_tuning_writes_its_goals_and_its_variant(tmp_path):
    options = {
        "targets": {"edge": (-0.05, 0.05), "tie": (None, 0.3)},
        "across": {"players": [2, 3]},
    }
    found = gl.tune(Duel(), ["ogre_bonus"], using=partial(gl.simulate, games=900), **options)
    file, variants = gl.save(found, tmp_path / "goals.toml"), tmp_path / "variants.toml"
    variants.write_text("# Mine\n[imps]\nimp_bonus = 1  # keep\n")
    gl.save(found, variants, variant="fair v1.2")
    assert variants.read_text().startswith("# Mine\n[imps]\nimp_bonus = 1  # keep\n")
    fair = gl.variants(Duel(), variants)["fair v1.2"]
    assert fair == Duel(ogre_bonus=0)
    checked = gl.check(fair, file)
    assert checked.passed and len(checked) == 8 and "the bot random" in repr(checked)
    assert not gl.check(Duel(), file).passed

    gl.save(found, file)
    file.write_text(edited := file.read_text().replace("0.3", "0.4"))
    with pytest.raises(FileExistsError, match="force=True"):
        gl.save(found, file)
    with pytest.raises(FileExistsError, match="another variant 'imps'"):
        gl.save(found, variants, variant="imps")
    with pytest.raises(ValueError, match="is a goals file"):
        gl.save(found, file, variant="fair")
    assert file.read_text() == edited != gl.save(found, file, force=True).read_text()


def test_variants_and_your_own_play_are_kept_in_the_file(tmp_path):
    using, across = (lambda game: gl.evaluate(game)), {"imps": Duel(imp_bonus=2), "plain": Duel()}
    found = gl.tune(Duel(), ["elf_bonus"], using=using, of="tie", at_most=0.5, across=across)
    file = gl.save(found, tmp_path / "goals.toml")
    with pytest.raises(ValueError, match="tuned with your own function"):
        gl.check(Duel(), file)
    assert gl.check(Duel(), file, using=using).case.tolist() == ["imps", "plain"]
    with pytest.raises(ValueError, match="needs a range for 'value'"):
        gl.save(gl.tune(lambda n: n, {"n": [1, 2]}, target=2), tmp_path / "lone.toml")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_notepad_saves_it(goals, encoding):
    text = "# café\n[across]\nplayers = 2\n[targets]\n'share_Elf' = [ 0 , inf ]\n"
    assert gl.check(Duel(), goals(text.replace("\n", "\r\n"), encoding)).passed


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no targets"),
        ("edge = [-0.02, 0.02]", "under no heading"),
        ("[target]\nedge = [0, 1]", "Did you mean 'targets'"),
        ("[targets]\nedge = [-2%, 2%]", "not valid TOML.*line 2"),
        ("[targets]\nedge = [-2, 2]", "write 2% as 0.02"),
        ("[targets]\nedge = [-0,02, 0,02]", "not valid TOML"),
        ("[targets]\nedge = 0.02", "not a range"),
        ('[targets]\nedge = ["-2%", "2%"]', "not a range"),
        ("[targets]\nedge = { max = 0.02 }", "at_most"),
        ("[targets]\nedge = [0.02, -0.02]", "is more than"),
        ("[targets]\nedge = [nan, 1]", "low"),
        ("[targets]\nedge_Elv = [0, 1]", "'edge_Elv' is not one.*Did you mean 'edge_Elf'"),
        (FAIR.replace("players", "player"), "no knob 'player'"),
        (FAIR.replace("[2, 3]", '["2", "3"]'), "players must be a number"),
        (FAIR.replace("[2, 3]", "[]"), "no values"),
        (FAIR.replace("1", "2", 1), "newer gamelab"),
        (FAIR + "[variants.big]\nplayers = 3", "both in across and set by"),
        (FAIR + '[play]\nusing = "simulte"', "Did you mean 'simulate'"),
        (FAIR + '[play]\nbots = "clever"', "bots"),
        (FAIR + "[play]\ngames = 5", "games is no option"),
    ],
)
def test_a_mistake_in_the_file_is_named(goals, text, cause):
    with pytest.raises(ValueError, match=cause):
        gl.check(Duel(), goals(text))


def test_the_exit_status_suits_ci(goals, tmp_path, capsys):
    source = Path(__file__).parents[1] / "tuning_games.py"
    (game := tmp_path / "duel.py").write_text(f"{source.read_text()}\nexactly = gl.evaluate\n")

    def status(text, *options):
        return main(["check", f"{game}:Duel", str(goals(text)), *options])

    assert status(FAIR, "--set", "ogre_bonus=0", "--using", "exactly") == 0
    assert status(FAIR + SAMPLED, "--set", "ogre_bonus=0", "--games", "100") == 3
    assert status(FAIR, "--using", "exatcly") == status("[targets]") == 2
    assert "goals.toml: there are no targets" in capsys.readouterr().err
    command = [sys.executable, "-m", "gamelab", "check", f"{game}:Duel", goals(FAIR)]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode == 1 and "edge_Ogre (players=3)" in run.stdout


def test_a_game_that_does_not_finish_does_not_pass(goals):
    class Slow(Coin):
        def step(self, state, play):
            return super().step(state, play) if state or play.roll("d2") == 1 else 1

    cut = "[play]\nmax_steps = 1\n[targets]\nedge = [-0.1, 0.1]\n"
    assert set(gl.check(Guests(laps=9), goals(cut)).verdict) == {"fail"}
    half = gl.check(Slow(), goals(cut))
    assert set(half.verdict) == {"unsure"} and "did not finish" in repr(half)
    assert gl.check(Slow(), goals(cut + "unfinished = { at_most = 0.6 }")).passed


def test_a_tally_is_zero_and_a_role_is_skipped_where_it_is_absent(goals):
    text = "[across]\nplayers = [2, 3]\nhungry = [false, true]\n[targets]\nedge_Witch = [0, 0]\n"
    found = gl.check(Guests(), goals(text + "bites = { at_most = 1 }"))
    assert found.value.tolist() == [0, 1.5, 0, 0, 0, 1.5]
    assert gl.plot(found).get_yticklabels()[0].get_text().startswith("Bites")


def test_a_fixed_length_passes_with_a_note(goals):
    text = SAMPLED + "[targets]\nlength = { at_most = 4 }\nunfinished = { at_most = 0 }"
    found = gl.check(Guests(), goals(text))
    assert found.passed and "length was 1 in every game" in repr(found)


def test_a_variant_keeps_what_the_tuned_game_had_changed(tmp_path):
    found = gl.tune(Duel(imp_bonus=2), ["elf_bonus"], using=gl.evaluate, of="share_Elf", target=0.5)
    file = gl.save(found, tmp_path / "variants.toml", variant="fair")
    assert gl.variants(Duel(), file) == {"fair": Duel(imp_bonus=2, elf_bonus=2)}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("tally", ["edge_hits", "tie_breaks", "win_bonus", "score_cards"])
def test_a_tally_is_no_fraction_and_no_role_whatever_its_name(goals, tally):
    class Counted(Coin):
        def step(self, state, play):
            if self.heads > 50:
                play.tally(tally, 4)
            return super().step(state, play)

    text = f"[across]\nheads = [50, 60]\n[targets]\n{tally} = {{ at_least = 3 }}"
    assert gl.check(Counted(), goals(text)).verdict.tolist() == ["fail", "pass"]
    found = gl.tune(Counted(), {"heads": [50, 60]}, using=gl.evaluate, of=tally, at_least=3)
    assert found.best == {"heads": 60}


def test_a_case_can_have_a_goal_of_its_own(tmp_path):
    def roll(dice=1, sides=6):
        return dice @ gl.d(sides)

    knobs, sides = {"dice": range(1, 13)}, {"sides": [4, 8]}
    goals = {"mean": (12, 13), "mean (sides=8)": (22, 23)}
    assert gl.tune(roll, knobs, targets=goals, across=sides).best == {"dice": 5}
    apart = gl.tune(roll, knobs, targets=goals | {"mean": (7, 8)}, each=sides)
    assert list(apart.table.dice) == [3, 5] and "Goal at sides=8: mean at least 22" in repr(apart)
    with pytest.raises(ValueError, match="sides=9"):
        gl.tune(roll, knobs, targets={"mean (sides=9)": (1, 2)}, across=sides)
    with pytest.raises(ValueError, match="no goal for sides=4"):
        gl.tune(roll, knobs, targets={"mean (sides=8)": (22, 23)}, each=sides)
    path = tmp_path / "goals.toml"
    path.write_text(
        "[across]\nsides = [4, 6, 8]\n[targets]\n"
        '"mean (sides=4)" = [2, 3]\n"mean (sides=8)" = [2, 3]'
    )
    checked = gl.check(roll, path)
    assert (list(checked.value), list(checked.verdict)) == ([2.5, 4.5], ["pass", "fail"])
