"""The subcommands of `gamelab`.

Each is a module listed in `gamelab.cli`, with a one-line docstring for the help,
`configure(parser)` to declare its arguments and `run(args)` to return its exit status. It reports
a user's mistake by raising one of `MISTAKES`, and keeps slow imports inside `run`.
"""

import argparse
import sys
from pathlib import Path

from gamelab._files import bundled

MISTAKES = (ValueError, TypeError, OSError)


def complain(problem: Exception | str) -> None:
    """Tell the user what went wrong, in one line."""
    if isinstance(problem, OSError) and problem.filename:
        problem = f"{problem.filename}: {problem.strerror}."
    lines = (line.strip() for line in str(problem).splitlines())
    print("gamelab:", *filter(None, lines), file=sys.stderr, flush=True)


def add_theme(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--theme", choices=["light", "dark", "print"], help="of charts and pages")


def bundled_notebooks() -> dict[str, Path]:
    """The notebooks that ship with gamelab, by name."""
    return {path.stem: path for path in sorted(bundled("notebooks").glob("*.ipynb"))}


def make_folder(folder: Path) -> None:
    """Create `folder` and its parents unless it exists."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except FileExistsError:
        raise ValueError(f"{folder} is a file, but a folder is needed there.") from None
