"""Measure a game's balance and write the findings as one HTML page."""

import argparse
import traceback
from pathlib import Path

from gamelab.commands import MISTAKES
from gamelab.commands.finding import find_game, is_users_file
from gamelab.commands.settings import configured


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "game", metavar="GAME", help="FILE.py:NAME, or a bundled game such as ur or ecw.Melee"
    )
    parser.add_argument("--to", metavar="FILE", type=Path, required=True, help="the .html to write")
    parser.add_argument(
        "--set",
        metavar="KNOB=VALUE",
        action="append",
        default=[],
        help="change a knob; may be repeated",
    )
    parser.add_argument("--games", metavar="N", type=int, help="games in each sample")
    parser.add_argument(
        "--effort", metavar="X", type=float, help="of learning a large game; 1 is about a minute"
    )
    parser.add_argument("--seed", metavar="N", type=int, default=0, help="for samples (default: 0)")
    parser.add_argument("--jobs", metavar="N", type=int, help="workers; -1 is every core")
    parser.add_argument(
        "--force", action="store_true", help="also replace a file that you wrote or edited"
    )


def run(args: argparse.Namespace) -> int:
    import matplotlib

    matplotlib.use("agg")
    from gamelab.charts import report

    try:
        game = configured(find_game(args.game), args.set)
        options = {
            name: getattr(args, name) for name in ("games", "effort", "seed", "jobs", "force")
        }
        page = report(game, args.to, **options)
    except (Exception, SystemExit) as error:
        if place := _place(error):
            what = error.msg if isinstance(error, SyntaxError) else error
            notes = " ".join(getattr(error, "__notes__", ()))
            said = f"{place}: {type(error).__name__}: {what}".rstrip(":. ")
            raise ValueError(f"{said}. {notes}") from error
        if isinstance(error, MISTAKES):
            raise
        raise ValueError(f"{args.game} failed: {type(error).__name__}: {error}") from error
    print(f"Wrote {page}")
    return 0


def _place(error: BaseException) -> str:
    """The last line of the user's own file, or of one beside it, that led to the error."""
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        return f"{Path(error.filename).name}, line {error.lineno}"
    steps = [x for x in traceback.extract_tb(error.__traceback__) if is_users_file(x.filename)]
    return f"{Path(steps[-1].filename).name}, line {steps[-1].lineno}" if steps else ""
