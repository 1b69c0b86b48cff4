"""Run notebooks and write each as an HTML essay, with its charts as SVG and PNG."""

import argparse
from pathlib import Path

from gamelab.commands import MISTAKES, bundled_notebooks, complain
from gamelab.commands.export.folder import ExportFolder
from gamelab.engine import workers


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "notebooks",
        metavar="NOTEBOOK",
        nargs="*",
        help="an .ipynb file or the name of a bundled notebook (default: all the bundled ones)",
    )
    parser.add_argument("--to", metavar="DIR", type=Path, required=True, help="where to write")
    parser.add_argument("--jobs", metavar="N", type=int, help="cores to use (default: all)")
    parser.add_argument(
        "--force", action="store_true", help="also replace files that you wrote or edited"
    )


def run(args: argparse.Namespace) -> int:
    from joblib import cpu_count

    from gamelab.commands.export.charts import chart_files
    from gamelab.commands.export.essay import essay
    from gamelab.commands.export.together import in_turn

    workers.check_jobs(args.jobs)
    paths = _find_all(args.notebooks)
    folder = ExportFolder(args.to.expanduser(), force=args.force)
    essays = {path.stem for path in paths} | {page.stem for page in folder.path.glob("*.html")}
    failed = False
    cores = cpu_count() if args.jobs in (None, -1) else args.jobs
    for number, (ran, path) in enumerate(zip(in_turn(paths, cores), paths, strict=True), 1):
        label = f"[{number}/{len(paths)}] {path.name}"
        try:
            charts = chart_files(notebook := ran())
            page = folder.publish(path.stem, essay(notebook, path, essays), charts)
        except MISTAKES as error:
            complain(f"{path}: {error}")
            failed = True
        else:
            count = len(charts) // 2
            print(f"{label}: wrote {page} and {count} chart{'s' * (count != 1)}", flush=True)
    return int(failed)


def _find_all(names: list[str]) -> list[Path]:
    found: dict[str, Path] = {}
    for path in map(_find, names) if names else bundled_notebooks().values():
        # Windows and macOS do not tell Ur.html from ur.html.
        first = found.setdefault(path.stem.casefold(), path)
        if not first.samefile(path):
            raise ValueError(
                f"{first} and {path} would both become {path.stem}.html. "
                "Rename one, or export them to different folders."
            )
    return list(found.values())


def _find(name: str) -> Path:
    for path in (Path(name).expanduser(), Path(f"{name}.ipynb").expanduser()):
        if path.is_file():
            return path
    bundled = bundled_notebooks()
    if shipped := bundled.get(name.removesuffix(".ipynb")):
        return shipped
    raise ValueError(f"No notebook {name!r}. Give an .ipynb file or one of: {', '.join(bundled)}.")
