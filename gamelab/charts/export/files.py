"""Charts and tables as files."""

from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import Any

import matplotlib as mpl
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gamelab._files import atomic_write
from gamelab._warnings import warn
from gamelab.balance.goal_files import FileName, write_terms, write_variant
from gamelab.balance.tuning import Tuning, Tunings
from gamelab.chance import ResultsTable
from gamelab.charts.export.player_aid import aid_figure, aid_page
from gamelab.charts.export.tables import odds_table
from gamelab.engine import LearnedBot, write_bot

# Dates are left out so that the same chart gives the same bytes.
_METADATA: dict[str, dict[str, Any]] = {
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
    "png": {},
}


def save(
    chart: Axes | Figure | pd.DataFrame | LearnedBot | Tuning | ResultsTable,
    path: str | PathLike[str],
    *,
    dpi: float = 200,
    of: str | None = None,
    percent: bool | None = None,
    grid: bool | None = None,
    variant: str | None = None,
    force: bool = False,
) -> Path:
    """Write a chart as SVG, PDF or PNG, or a table as Markdown, HTML or CSV, and return the path.

    A bot from `learn` goes in a .bot file, for `read_bot`. A tuning goes in a .toml file: its
    goals, for `check`, or with `variant` its best setting, for `variants`. A results table
    becomes a player aid, in HTML or as a picture.

    Args:
        path: The file, whose ending chooses the format.
        dpi: Dots per inch in a PNG.
        of: The one measure of a table to write. In a grid it is the main one by default.
        percent: Whether a table's figures are chances, when their names do not say.
        grid: Two knobs make a grid of one measure; False lists every measure instead.
        variant: The name under which to add the setting to the file.
        force: True replaces other goals, or another variant of that name.

    >>> import tempfile, gamelab as gl
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     gl.save(gl.plot(gl.d(6)), f"{folder}/d6.svg").name
    'd6.svg'
    """
    if isinstance(chart, Tunings):
        raise TypeError("This is a tuning for each level. Save its .table, or one of its .tunings.")
    if not isinstance(chart, Tuning) and (variant is not None or force):
        raise ValueError("variant= and force= are for saving one tuning.")
    if isinstance(chart, pd.DataFrame):
        atomic_write(path, odds_table(chart, Path(path).suffix.lower(), of, percent, grid))
        return Path(path)
    if (of, percent, grid) != (None, None, None):
        raise ValueError("of=, percent= and grid= are for saving a table, not a chart.")
    if isinstance(chart, Tuning):
        _save_tuning(chart, path, variant, force)
        return Path(path)
    if isinstance(chart, LearnedBot):
        write_bot(chart, path)
        return Path(path)
    if isinstance(chart, ResultsTable):
        if (ending := Path(path).suffix.lower()) == ".html":
            atomic_write(path, aid_page(chart))
            return Path(path)
        if ending[1:] not in _METADATA:
            raise ValueError(
                f"path is {str(path)!r}; a player aid ends in .html, .pdf, .svg or .png."
            )
        chart = aid_figure(chart)
    if not isinstance(chart, Axes | Figure):
        raise TypeError(
            f"chart is {chart!r:.60}; give a chart, a table, one tuning or a bot from learn."
        )
    if (format := Path(path).suffix.lower()[1:]) not in _METADATA:
        raise ValueError(f"path is {str(path)!r}; it must end in .svg, .pdf or .png.")
    atomic_write(path, to_bytes(chart, format, dpi))
    return Path(path)


def _save_tuning(found: Tuning, path: FileName, variant: str | None, force: bool) -> None:
    if Path(path).suffix.lower() != ".toml" or found.terms is None:
        raise ValueError(
            f"path is {str(path)!r}; a tuning goes in a .toml file. To save its chart or its "
            "table, pass gl.plot(found) or found.table."
        )
    if variant is None:
        write_terms(found.terms, path, force)
    else:
        base = {k: x for k, x in found.terms.base.items() if k not in found.terms.across.knobs}
        write_variant(base | found.best, variant, path, force)
        if not found.met:
            warn(f"The variant {variant!r} does not meet its goals: it is only the nearest found.")


def to_bytes(chart: Axes | Figure, format: str, dpi: float = 200) -> bytes:
    """What `save` would write, where `format` is "svg", "pdf" or "png"."""
    figure = chart.figure.figure
    picture = BytesIO()
    places = [(ax, ax.get_position(original=True), ax.get_in_layout()) for ax in figure.axes]
    with mpl.rc_context({"svg.hashsalt": "gamelab", "pdf.fonttype": 42}):
        figure.savefig(
            picture, format=format, dpi=dpi, metadata=_METADATA[format], bbox_inches="tight"
        )
    # Each layout starts from the last, so without this a second save would differ slightly.
    for ax, place, in_layout in places:
        ax.set_position(place)
        ax.set_in_layout(in_layout)
    return picture.getvalue()
