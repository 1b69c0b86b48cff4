"""The `gamelab` command: its subcommands are the modules of `gamelab.commands`."""

import argparse
import io
import os
import sys
import warnings
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, NoReturn

from gamelab.commands import MISTAKES, cache, check, complain, export, lab, odds, report
from gamelab.commands.finding import is_users_file

_COMMANDS = {
    "lab": lab,
    "export": export,
    "odds": odds,
    "report": report,
    "check": check,
    "cache": cache,
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"gamelab: {message} (see `{self.prog} --help`)\n")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="gamelab", description="Odds, charts and tuning for game designers.")
    parser.add_argument("--version", action="version", version=f"gamelab {version('gamelab')}")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, module in _COMMANDS.items():
        module.configure(
            subparsers.add_parser(name, help=module.__doc__, description=module.__doc__)
        )
    return parser


def _show_warning(message: Any, category: Any, filename: str, lineno: int, *_: Any) -> None:
    place = f"{Path(filename).name}, line {lineno}: " if is_users_file(filename) else ""
    complain(f"warning: {place}{message}")


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Redirected output on Windows cannot encode every name a user may give a file.
        sys.stdout.reconfigure(errors="backslashreplace")
    args = _parser().parse_args(argv)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning  # type: ignore[assignment]
            return _COMMANDS[args.command].run(args)
    except BrokenPipeError:
        # The reader, such as `head`, has all that it wants; Python must not flush again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except MISTAKES as error:
        complain(error)
        return 1
    except KeyboardInterrupt:
        complain("Interrupted.")
        return 130
