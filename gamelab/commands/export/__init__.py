"""Run notebooks and write each as an HTML essay with live sliders, and its charts as files."""

import argparse
import json
from collections.abc import Collection
from contextlib import suppress
from copy import copy
from pathlib import Path
from typing import Any

from gamelab.commands import MISTAKES, add_theme, bundled_notebooks, complain
from gamelab.commands.export.folder import ExportFolder
from gamelab.engine import workers

#: Released notebooks that are part of another.
_MERGED = {"cromwell_table": "cromwell", "ecw_cards": "ecw", "ur_dice": "ur_boards"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "notebooks",
        metavar="NOTEBOOK",
        nargs="*",
        help="an .ipynb file or the name of a bundled notebook (default: all the bundled ones)",
    )
    parser.add_argument("--to", metavar="DIR", type=Path, required=True, help="where to write")
    add_theme(parser)
    parser.add_argument("--still", action="store_true", help="pictures for sliders, and no scripts")
    parser.add_argument("--markdown", action="store_true", help="also write Markdown, for a blog")
    parser.add_argument(
        "--seconds", metavar="S", type=float, help="to spend on each set of sliders (default: 60)"
    )
    parser.add_argument("--jobs", metavar="N", type=int, help="cores to use (default: all)")
    parser.add_argument(
        "--force", action="store_true", help="also replace files that you wrote or edited"
    )


def run(args: argparse.Namespace) -> int:
    from joblib import cpu_count

    from gamelab.charts.core.style import THEMES
    from gamelab.commands.export.index import signpost, write_index
    from gamelab.commands.export.together import in_turn

    workers.check_jobs(args.jobs)
    if args.seconds is not None and not args.seconds > 0:
        raise ValueError(f"--seconds is {args.seconds:g}; it must be above 0.")
    pages = _find_all(args.notebooks)
    folder = ExportFolder(args.to.expanduser(), force=args.force)
    essays = {*pages} | {page.stem for page in folder.path.glob("*.html")}
    options = json.dumps({name: getattr(args, name) for name in ("theme", "still", "seconds")})
    usual, styles = THEMES[args.theme or "light"].css, []
    cores = cpu_count() if args.jobs in (None, -1) else args.jobs
    runs = in_turn(list(pages.values()), cores, options)
    for number, (ran, (name, path)) in enumerate(zip(runs, pages.items(), strict=True), 1):
        label = f"[{number}/{len(pages)}] {path.name}"
        try:
            styles.append(_publish(ran(), name, path, essays, folder, usual, args.markdown, label))
            for old in () if args.notebooks else (x for x in _MERGED if _MERGED[x] == name):
                with suppress(ValueError):  # a page that its owner has edited stays
                    folder.publish(old, signpost(name, styles[-1]), {})
        except MISTAKES as error:
            complain(f"{path}: {error}")
    if styles and (index := write_index(folder, max(styles, key=styles.count))):
        print(f"Wrote {index}")
    return int(len(styles) < len(pages))


def _publish(
    notebook: Any,
    name: str,
    path: Path,
    essays: Collection[str],
    folder: ExportFolder,
    css: str,
    markdown: bool,
    label: str,
) -> str:
    """Write the files of a notebook that has been run, and return the CSS of its last theme."""
    from gamelab.commands.export.blog import blog
    from gamelab.commands.export.capture import THEME
    from gamelab.commands.export.charts import chart_files, sent
    from gamelab.commands.export.essay import content, essay

    pictures, css = chart_files(notebook), [css, *(x["css"] for x in sent(notebook, THEME))][-1]
    body, charts = content(notebook, path, essays)
    text, more = blog(copy(body), name, charts) if markdown else ("", {})
    page = folder.publish(name, essay(body, name, charts, css), pictures | more, text)
    for chart in charts.values():
        if chart.get("notice"):
            complain(f'warning: {path.name}, the sliders of "{chart["title"]}": {chart["notice"]}')
    count = len(pictures) // 2
    print(f"{label}: wrote {page} and {count} chart{'s' * (count != 1)}", flush=True)
    return css


def _find_all(names: list[str]) -> dict[str, Path]:
    """Each notebook, by the name of its page."""
    found: dict[str, tuple[str, Path]] = {}
    for name, path in map(_find, names) if names else bundled_notebooks().items():
        # Windows and macOS do not tell Ur.html from ur.html.
        _, first = found.setdefault(name.casefold(), (name, path))
        if not first.samefile(path):
            raise ValueError(
                f"{first} and {path} would both become {name}.html. "
                "Rename one, or export them to different folders."
            )
    return dict(found.values())


def _find(name: str) -> tuple[str, Path]:
    for path in (Path(name).expanduser(), Path(f"{name}.ipynb").expanduser()):
        if path.is_file():
            return path.stem, path
    bundled, stem = bundled_notebooks(), name.removesuffix(".ipynb")
    if Path(name).parent.name == "notebooks" and Path(stem).name in _MERGED:  # as in a checkout
        stem = Path(stem).name
    if shipped := bundled.get(_MERGED.get(stem, stem)):
        return stem, shipped
    raise ValueError(f"No notebook {name!r}. Give an .ipynb file or one of: {', '.join(bundled)}.")
