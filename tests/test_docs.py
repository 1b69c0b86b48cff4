"""The code in the README and the manual runs, and their links lead somewhere."""

import ast
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def code_of(page):
    return "\n".join(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL))


#: The figures that a page states in its comments or prose.
CHECKS = {
    "README.md": """
assert (round(best.win[0], 3), fair.best, round(fair.value, 3)) == (0.559, {"head_start": 2}, 0.492)
""",
    "games.md": """
assert abs(gl.odds(attack, {"armour": 11}).mean() - 3.5) < 1e-9
# From 8, a sprint wins on a 4, 5 or 6; anything else loses to a walk from 9.
assert [round(x, 9) for x in best.options((0, (8, 9))).values()] == [0, 0.5]
bold = gl.evaluate(HighCard(), lambda card, options, play: 1 + (card > 5))
assert abs(bold.score[0].mean() - 0.25) < 1e-9
""",
    "tuning.md": '\nassert patch.notes == ["Dice 3 to 4"]',
    "goals.md": "\nassert checked.passed",
    "bluffing.md": """
assert abs(best.score[0].mean() - 1 / 3) < 1e-9 and abs(reply.score[1].mean()) < 1e-9
bluff = best.strategy().query("view == 'holding low' and option == 'raise'")
assert abs(bluff.chance.item() - 1 / 3) < 1e-9
""",
}


@pytest.mark.parametrize("page", [p for p in PAGES if code_of(p)], ids=lambda page: page.name)
def test_the_code_runs(page, tmp_path):
    code = code_of(page)
    if "Race(" in code and "class Race" not in code:
        parts = ast.parse(code_of(ROOT / "docs/games.md")).body
        borrowed = [x for x in parts if not isinstance(x, ast.Expr | ast.Assign)]
        code = "\n".join([*map(ast.unparse, borrowed), code])
    ran = subprocess.run(
        [sys.executable, "-c", f"import gamelab as gl\n{code}{CHECKS.get(page.name, '')}"],
        cwd=tmp_path,
        env=os.environ | {"MPLBACKEND": "Agg"},
        capture_output=True,
        text=True,
    )
    assert ran.returncode == 0, ran.stderr


@pytest.mark.parametrize("page", [*PAGES, *ROOT.glob("notebooks/*.ipynb")], ids=lambda p: p.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\(([\w./-]+\.\w+)(?:#[\w-]+)?\)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_every_page_and_notebook_is_listed():
    readme, start = (ROOT / name for name in ("README.md", "notebooks/start.ipynb"))
    assert [p.name for p in PAGES[1:] if f"docs/{p.name}" not in readme.read_text("utf-8")] == []
    others = [p.name for p in ROOT.glob("notebooks/*.ipynb") if p != start]
    assert [name for name in others if f"({name})" not in start.read_text("utf-8")] == []
