import sys
from dataclasses import dataclass

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect
from test_browser import page  # noqa: F401

import gamelab as gl
from gamelab.cli import main
from gamelab.commands import finding
from gamelab.commands.finding import find_game
from gamelab.commands.settings import configured

HOSTILE = '"><script>document.title="run"</script><img src=x> $\\nope$ {{7*7}}'
DUEL = """\
from __future__ import annotations
from dataclasses import dataclass
import gamelab as gl
from duel_parts import HOSTILE, roll

@dataclass(frozen=True)
class Duel(gl.Game):
    bonus: int = gl.knob(0, 0, 3)
    motto: str = gl.knob(HOSTILE, assumed=True)

    def start(self):
        return 0, 0

    def step(self, state, play):
        seat, first = state
        rolled = roll(play, play.choose(seat, ("d2", "d4")), self.bonus)
        return gl.End(scores=(first, rolled)) if seat else (1, rolled + self.bonus)

    def strategies(self):
        return {HOSTILE: lambda view, options, play: "d4"}
"""
PARTS = f"""\
HOSTILE = {HOSTILE!r}
def roll(play, die, bonus):
    return play.roll(die) + 0 // (3 - bonus)
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("my game")
    files = {
        "duel.py": DUEL,
        "duel_parts.py": PARTS,
        "typo.py": "x = 1\nclass Pig(:\n",
        "needs.py": "import no_such_module_here\n",
        "quits.py": "raise SystemExit(0)\n",
        "empty.py": "",
        "mine.html": "my notes",
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setattr(sys, "path", list(sys.path))
        yield folder


@pytest.fixture(scope="module")
def written(folder):
    assert main(["report", "duel.py:Duel", "--set", "bonus=1", "--to", "duel.html"]) == 0
    return folder / "duel.html"


def test_the_page_has_the_true_figures_in_order(written):
    soup = BeautifulSoup(written.read_text(), "html.parser")
    assert [h.text for h in soup("h2")] == ["Verdicts", "Charts", "Knobs", "Method"]
    alts = [image["alt"] for image in soup("img")]
    assert len(alts) == 5
    # d4 + 1 beats d4 in 10 of 16 ways, and loses in 3.
    assert "Seat 0 wins 62.5% of games, and seat 1 wins 18.8%" in alts[0]
    assert [row.td.text for row in soup("tr") if row.mark] == ["motto assumed"]


@pytest.mark.parametrize("width", [1200, 360])
def test_in_a_browser_names_stay_text_and_nothing_is_fetched(written, page, width):  # noqa: F811
    asked, errors = [], []
    page.context.set_offline(True)
    page.on("request", lambda request: asked.append(request.url))
    page.on("console", lambda message: errors.append(message.text))
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(written.as_uri())
    page.get_by_text("Every figure", exact=True).click()
    expect(page.get_by_role("cell", name=HOSTILE, exact=True).first).to_be_visible()
    assert [url for url in asked if not url.startswith("data:")] == [written.as_uri()]
    assert not errors
    assert page.title() == "Duel: balance report"
    assert page.locator("script").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    scales = page.evaluate("[...document.images].map(i => i.clientWidth / i.naturalWidth)")
    assert len(scales) == 5
    assert all(0.65 < scale <= 1.01 for scale in scales)


def test_only_an_unedited_report_is_replaced(written, tmp_path):
    class Alone(gl.Game):
        players = 1

        def start(self):
            return "ready"

        def step(self, state, play):
            return gl.End(winners=play.draw([(0,), ()]))

    path = tmp_path / "report.html"
    path.write_bytes(written.read_bytes())
    gl.report(Alone(), path)
    edited = path.read_text().replace("Alone: balance", "My")
    assert "Not drawn" in edited
    path.write_text(edited)
    with pytest.raises(FileExistsError, match="force"):
        gl.report(Alone(), path)
    assert path.read_text() == edited
    gl.report(Alone(), path, force=True)
    assert "Alone: balance" in path.read_text()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("typo.py:Pig", "typo.py, line 2: SyntaxError"),
        ("needs.py:Pig", "needs.py, line 1: ModuleNotFoundError"),
        ("quits.py", "quits.py, line 1: SystemExit"),
        ("empty.py", "has no game"),
        ("gone.py:Pig", "no file gone.py"),
        ("duel.py:Dual", "one of: Duel"),
        ("duel.py --set bonus=3", "duel_parts.py, line 3: ZeroDivisionError"),
        ("duel.py --set bonus=1+1", "bonus must be a whole number"),
        ("duel.py --set bonsu=1", "no knob 'bonsu'"),
        ("duel.py --set bonus", "KNOB=VALUE"),
        ("duel.py --games 0", "games"),
        ("duel.py --to mine.html", "left alone"),
        ("duel.py --to duel.py --force", "must end in .html"),
        ("duel.py --to no/out.html", "folder does not exist"),
        ("chess", "ecw.Melee"),
    ],
)
def test_a_mistake_gets_one_line(folder, capsys, arguments, words):
    assert main(["report", "--to", "out.html", *arguments.split()]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert words in line
    assert not (folder / "out.html").exists()


def test_a_warning_gets_one_line_with_any_place_in_the_users_file(folder, capsys):
    (folder / "slip.py").write_text(
        "import dataclasses, gamelab as gl\n"
        "@dataclasses.dataclass(frozen=True)\n"
        "class Slip(gl.Game):\n"
        "    die: gl.Dist = gl.dice('d8ro9')\n"
    )
    main(["report", "slip.py", "--set", "die=d6ro7", "--to", "slip.html"])
    in_file, typed, _ = capsys.readouterr().err.splitlines()
    assert in_file.startswith('gamelab: warning: slip.py, line 4: Check "d8ro9"')
    assert typed.startswith('gamelab: warning: Check "d6ro7"')


def test_bundled_games_are_found_by_any_of_their_names():
    from gamelab.games import ecw

    assert {finding.find_game(name) for name in ("ecw.Melee", "melee", "ECW.MELEE")} == {ecw.Melee}
    with pytest.raises(ValueError, match=r"could be .*ecw\.Melee"):
        finding.find_game("ecw")


def test_settings_are_read_by_type():
    @dataclass(frozen=True)
    class Knobs(gl.Game):
        rate: float = 1
        fog: bool = True
        name: str = "x"
        cap: int | None = None
        hands: tuple[int, ...] = (1, 2)
        mode: str = gl.knob("slow", choices=["slow", "Fast"])

    typed = ["rate=0.5", "fog=False", "name=12", "cap=4", "hands=3, 4,5", "mode=fast"]
    assert configured(Knobs, typed) == Knobs(0.5, False, "12", 4, (3, 4, 5), "Fast")
    assert configured(Knobs(cap=3), ["cap=none"]) == Knobs()
    for wrong in ("rate=nan", "fog=maybe", "mode=quick", "hands=1,x"):
        with pytest.raises(ValueError, match=wrong.split("=")[0]):
            configured(Knobs, [wrong])


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("impulse", "impulse.game.corridor"),
        ("austerlitz", "austerlitz.game.sectors"),
        ("battle", "ecw.game.battle"),
        ("royal_house", "royal_house.game"),
    ],
)
def test_a_released_short_name_keeps_its_game(name, kind):
    assert find_game(name).__module__ == f"gamelab.games.{kind}"
