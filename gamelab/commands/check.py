"""Hold a game against a goals file. Exits 0 on a pass, 1 on a fail, 2 on an error, 3 if unsure."""

import argparse
from pathlib import Path

from gamelab.commands import MISTAKES, complain
from gamelab.commands.finding import find_function, find_game, naming_the_users_line
from gamelab.commands.settings import add_game, configured


def configure(parser: argparse.ArgumentParser) -> None:
    add_game(parser)
    parser.add_argument("goals", metavar="GOALS", type=Path, help="the .toml file of targets")
    parser.add_argument(
        "--using", metavar="NAME", help="a function in the game's file that plays the game"
    )
    parser.add_argument("--games", metavar="N", type=int, help="the most to play in each case")


def run(args: argparse.Namespace) -> int:
    from gamelab.balance.checking import FAIL, MOST_GAMES, check

    try:
        with naming_the_users_line(args.game):
            found = check(
                configured(find_game(args.game), args.set),
                args.goals,
                using=args.using and find_function(args.using),
                games=MOST_GAMES if args.games is None else args.games,
                seed=args.seed,
                jobs=args.jobs,
            )
    except MISTAKES as error:
        complain(" ".join([str(error), *getattr(error, "__notes__", ())]))
        return 2
    print(repr(found))
    return 0 if found.passed else 1 if FAIL in set(found["verdict"]) else 3
