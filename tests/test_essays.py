"""The bundled notebooks are fit to learn from: short cells, and each paragraph met once."""

import nbformat
import pytest

from gamelab.commands import bundled_notebooks, export

RELEASED = """
austerlitz balance_guide britannia cromwell cromwell_table dice_and_cards ecw ecw_battle ecw_cards
impulse playtest_guide royal_house start ur_boards ur_dice ur_variants vietnam your_own_game
"""


@pytest.fixture(params=bundled_notebooks())
def cells(request):
    notebook = nbformat.read(bundled_notebooks()[request.param], 4)
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def test_cells_are_short(cells):
    assert [x.source for x in cells if len(x.source.splitlines()) > 12 or "NBVAL" in x.source] == []


def test_just_the_cells_that_write_prose_are_hidden(cells):
    hidden = [x.source for x in cells if x.metadata.get("jupyter", {}).get("source_hidden")]
    assert hidden == [x.source for x in cells if "Markdown(" in x.source]


def test_it_was_run_from_top_to_bottom_without_a_warning(cells):
    assert [x.execution_count for x in cells] == list(range(1, len(cells) + 1))
    assert [x.text for cell in cells for x in cell.outputs if x.get("name") == "stderr"] == []


def test_every_released_name_can_be_exported():
    assert list(export._find_all(RELEASED.split())) == RELEASED.split()
    assert export._find("notebooks/ur_dice.ipynb") == ("ur_dice", bundled_notebooks()["ur_boards"])
