"""Print the exact odds of rolls written in dice notation."""

import argparse
import itertools
import json
from collections.abc import Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

import gamelab as gl
from gamelab.chance import display
from gamelab.chance.notation import NotationError
from gamelab.chance.notation.nodes import DIALECTS
from gamelab.chance.notation.roll import Roll
from gamelab.chance.statistics import places
from gamelab.commands import add_theme

_BARS = 36


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "rolls", metavar="NOTATION", nargs="+", help='such as "4d6kh3"; several are compared'
    )
    parser.add_argument(
        "--at-least", metavar="N", type=_number, help="also give the chance of N or more"
    )
    parser.add_argument(
        "--dialect", type=str.lower, choices=DIALECTS, help="read the rolls as this program does"
    )
    parser.add_argument("--plot", metavar="FILE", type=Path, help="save a chart: .svg, .png, .pdf")
    add_theme(parser)
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")


def run(args: argparse.Namespace) -> int:
    rolls = {text: _read(text, args.dialect) for text in dict.fromkeys(args.rolls)}
    if args.plot:
        with gl.theme(args.theme):
            gl.save(gl.plot(rolls), args.plot.expanduser())
    if args.json:
        records = [_record(text, rolls[text], args.at_least) for text in args.rolls]
        print(json.dumps(records if len(records) > 1 else records[0], indent=2))
        return 0
    for text, roll in rolls.items():
        cut = f" A tail with chance {roll.cut:.1e} is cut off." if roll.cut else ""
        print(f"{text}: {roll.reading}{cut}")
    print(f"\n{_statistics(rolls, args.at_least)}\n\n{_bars(rolls)}")
    if args.plot:
        print(f"\nThe chart is in {args.plot}.")
    return 0


def _read(text: str, dialect: str | None) -> Roll:
    try:
        return gl.dice(text, dialect=dialect)
    except NotationError as error:
        raise ValueError((error.problem or str(error)).replace("dialect=", "--dialect")) from None


def _number(text: str) -> float:
    try:
        value = float(text)
        return int(Fraction(text)) if value == int(value) and value else value
    except (ValueError, OverflowError):
        raise argparse.ArgumentTypeError(f"must be a number, not {text!r:.40}") from None


def _record(text: str, roll: Roll, at_least: float | None) -> dict[str, Any]:
    record = {"notation": text, "reading": roll.reading, "mean": roll.mean(), "std": roll.std()}
    if at_least is not None:
        record["at_least"] = roll.at_least(at_least)
    outcomes = (int(x) if x == int(x) else x for x in roll.outcomes.tolist())
    chances = dict(zip(map(str, outcomes), roll.chances.tolist(), strict=True))
    return record | {"cut": roll.cut, "distribution": chances}


def _statistics(rolls: Mapping[str, Roll], at_least: float | None) -> str:
    columns = [["", "mean", "std", "lowest", "median", "highest"]]
    for text, roll in rolls.items():
        # Rounding error would otherwise show a mean of 0 as 1e-17.
        mean = 0 if abs(roll.mean()) < 1e-12 * roll.std() else roll.mean()
        ends = (display.label(roll.quantile(q)) for q in (0, 0.5, 1))
        columns.append([text, f"{mean:.8g}", f"{roll.std():.6g}", *ends])
    if any(roll.cut for roll in rolls.values()):
        # An open-ended roll has no true lowest and highest to show, only where its table stops.
        columns = [[*column[:3], column[4]] for column in columns]
    if at_least is not None:
        columns[0].append(f"at least {display.label(at_least)}")
        for column, roll in zip(columns[1:], rolls.values(), strict=True):
            column.append(display.percent(roll.at_least(at_least), 2))
    return _table(columns, "<" + ">" * len(rolls))


def _bars(rolls: Mapping[str, Roll]) -> str:
    """A table of chances with bars. The rolls share rows, chosen to cover all their outcomes."""
    blend = gl.die(list(rolls.values()))
    labels = [row.label for row in display.rows(blend)]
    size = len(blend.outcomes)
    edges = range(size + 1) if len(labels) == size else display.edges(blend, blend.chances)
    starts = blend.outcomes[list(edges[:-1])]
    shares = []
    for roll in rolls.values():
        cuts = [*places(roll.outcomes, starts)[0], len(roll.outcomes)]
        shares.append([roll.chances[a:b].sum() for a, b in itertools.pairwise(cuts)])
    scale = max(_BARS // len(rolls), 8) / np.max(shares)
    columns = [["", "outcome", *labels]]
    for (text, roll), share in zip(rolls.items(), shares, strict=True):
        columns += [
            [text if len(rolls) > 1 else "", "chance", *(display.percent(x, 2) for x in share)],
            [
                "",
                "at least",
                *(display.percent(x, 2) for x in np.atleast_1d(roll.at_least(starts))),
            ],
            ["", "", *("#" * round(scale * chance) for chance in share)],
        ]
    return _table(columns, ">" + ">><" * len(rolls)).lstrip("\n")


def _table(columns: Sequence[Sequence[str]], sides: str) -> str:
    """The columns side by side, each aligned by its "<" or ">" in `sides`."""
    forms = [f"{side}{max(map(len, cells))}" for side, cells in zip(sides, columns, strict=True)]
    rows = zip(*columns, strict=True)
    return "\n".join("  ".join(map(format, row, forms)).rstrip() for row in rows)
