"""Charts and tables as files."""

from os import PathLike
from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gamelab._files import atomic_write
from gamelab._warnings import warn
from gamelab.balance.goal_files import FileName, write_terms, write_variant
from gamelab.balance.tuning import Tuning, Tunings
from gamelab.chance import ResultsTable
from gamelab.charts.core.formats import is_number
from gamelab.charts.export.explored import Saveable, save_explored
from gamelab.charts.export.pictures import FORMATS, to_bytes
from gamelab.charts.export.player_aid import aid_figure, aid_page
from gamelab.charts.export.tables import odds_table
from gamelab.engine import LearnedBot, write_bot


def save(
    chart: Axes | Figure | pd.DataFrame | LearnedBot | Tuning | ResultsTable | Saveable,
    path: str | PathLike[str],
    *,
    dpi: float = 200,
    of: str | None = None,
    percent: bool | None = None,
    grid: bool | None = None,
    variant: str | None = None,
    force: bool = False,
    seconds: float | None = None,
) -> Path:
    """Write a chart as SVG, PDF or PNG, or a table as Markdown, HTML or CSV, and return the path.

    A bot from `learn` goes in a .bot file, for `read_bot`. A tuning goes in a .toml file: its
    goals, for `check`, or with `variant` its best setting, for `variants`. A results table
    becomes a player aid, in HTML or as a picture. What `explore` returns becomes a page with
    working sliders in .html; or, at its current setting, a picture or a table in .csv or .md.

    Args:
        path: The file, whose ending chooses the format.
        dpi: Dots per inch in a PNG.
        of: The one measure of a table to write. In a grid it is the main one by default.
        percent: Whether a table's figures are chances, when their names do not say.
        grid: Two knobs make a grid of one measure; False lists every measure instead.
        variant: The name under which to add the setting to the file.
        force: True replaces other goals, or another variant of that name.
        seconds: About the longest to spend on a page's settings, 60 by default. Sliders that would
            take longer keep fewer values.

    >>> import tempfile, gamelab as gl
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     gl.save(gl.plot(gl.d(6)), f"{folder}/d6.svg").name
    'd6.svg'
    """
    if seconds is not None:
        if not isinstance(chart, Saveable) or Path(path).suffix.lower() != ".html":
            raise ValueError("seconds= is for saving sliders as an .html page.")
        if not is_number(seconds) or not seconds > 0:
            raise ValueError(f"seconds={seconds!r} must be a number above 0.")
    if isinstance(chart, Tunings):
        raise TypeError("This is a tuning for each level. Save its .table, or one of its .tunings.")
    if not isinstance(chart, Tuning) and (variant is not None or force):
        raise ValueError("variant= and force= are for saving one tuning.")
    if isinstance(chart, pd.DataFrame):
        atomic_write(path, odds_table(chart, Path(path).suffix.lower(), of, percent, grid))
        return Path(path)
    if (of, percent, grid) != (None, None, None):
        raise ValueError("of=, percent= and grid= are for saving a table, not a chart.")
    if isinstance(chart, Saveable):
        save_explored(chart, path, dpi, seconds)
        return Path(path)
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
        if ending[1:] not in FORMATS:
            raise ValueError(
                f"path is {str(path)!r}; a player aid ends in .html, .pdf, .svg or .png."
            )
        chart = aid_figure(chart)
    if not isinstance(chart, Axes | Figure):
        raise TypeError(
            f"chart is {chart!r:.60}; give a chart, sliders, a table, one tuning or a learned bot."
        )
    if (format := Path(path).suffix.lower()[1:]) not in FORMATS:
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
