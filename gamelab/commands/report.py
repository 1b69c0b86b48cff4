"""Measure a game's balance and write the findings as one HTML page."""

import argparse
from pathlib import Path

from gamelab.commands import add_theme
from gamelab.commands.finding import find_game, naming_the_users_line
from gamelab.commands.settings import add_game, configured


def configure(parser: argparse.ArgumentParser) -> None:
    add_game(parser)
    parser.add_argument("--to", metavar="FILE", type=Path, required=True, help="the .html to write")
    add_theme(parser)
    parser.add_argument("--games", metavar="N", type=int, help="games in each sample")
    parser.add_argument(
        "--effort", metavar="X", type=float, help="of learning a large game; 1 is about a minute"
    )
    parser.add_argument(
        "--force", action="store_true", help="also replace a file that you wrote or edited"
    )


def run(args: argparse.Namespace) -> int:
    import matplotlib

    matplotlib.use("agg")
    from gamelab.charts import report, use_theme

    if args.theme:
        use_theme(args.theme)
    with naming_the_users_line(args.game):
        game = configured(find_game(args.game), args.set)
        options = {
            name: getattr(args, name) for name in ("games", "effort", "seed", "jobs", "force")
        }
        page = report(game, args.to, **options)
    print(f"Wrote {page}")
    return 0
