"""`report`: an assessment, its charts, the knobs and the method, filled into `report.html`."""

import math
import os
from base64 import b64encode
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib.pyplot as plt

from gamelab import engine
from gamelab._checksum import check_target, stamped
from gamelab._files import atomic_write
from gamelab.balance.metrics import Assessment, assess
from gamelab.balance.metrics.sentences import LEFT_OUT, MATCHUPS
from gamelab.chance import checks
from gamelab.chance.display import number
from gamelab.charts.core.axes import new_axes
from gamelab.charts.core.formats import rough
from gamelab.charts.core.style import SIZE, look
from gamelab.charts.core.text import capital
from gamelab.charts.dispatch import plot
from gamelab.charts.export.pictures import to_bytes
from gamelab.engine import Bot, Game, Result, Sampling, check_game, intervals, knobs

# Drawn again at this size for phones, where the usual chart would shrink past reading.
_NARROW = (4.4, 4.2)


class Picture(NamedTuple):
    wide: str
    narrow: str
    alt: str


def picture(data: Any, **options: Any) -> Picture:
    """What `plot` draws, as data addresses at two widths, and in words."""
    addresses = []
    for size in (_NARROW, SIZE):
        ax = new_axes(size)
        try:
            plot(data, ax=ax, **options)
            svg = to_bytes(ax, "svg")
        finally:
            plt.close(ax.figure.figure)
        addresses.append(f"data:image/svg+xml;base64,{b64encode(svg).decode()}")
    axes = " by ".join(filter(None, (ax.get_ylabel(), ax.get_xlabel().lower())))
    alt = " ".join(f"Chart of {axes.lower()}: {ax.get_title('left')}.".split())
    return Picture(addresses[1], addresses[0], alt)


def report(
    game: Game,
    path: str | os.PathLike[str],
    bots: Bot | Sequence[Bot] | None = None,
    *,
    games: int | None = None,
    seed: int | None = 0,
    jobs: int | None = None,
    force: bool = False,
    effort: float | None = None,
) -> Path:
    """Write what `assess` finds as one HTML page that reads offline, and return its path.

    Args:
        bots: Who plays. This, `games`, `seed`, `jobs` and `effort` are as for `assess`.
        force: Replace a file already there, even if it is not an unedited report.

    >>> import tempfile, gamelab as gl
    >>> class FirstSix(gl.Game):
    ...     def start(self):
    ...         return 0
    ...     def step(self, seat, play):
    ...         return gl.End(winner=seat) if play.roll("d6") == 6 else 1 - seat
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     "54.5%" in gl.report(FirstSix(), f"{folder}/six.html").read_text("utf-8")
    True
    """
    from jinja2 import Environment, PackageLoader, StrictUndefined

    check_game(game)
    checks.flag("force", force)
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"path must be the name of an .html file, not {path!r:.60}.")
    target = Path(path).expanduser()
    check_target(target, force=force)
    seed = Sampling.checked(2, seed, jobs).seed
    found = assess(game, bots, games=games, seed=seed, jobs=jobs, effort=effort)
    result, settings = found.result, knobs(game)
    pages = Environment(
        loader=PackageLoader("gamelab.charts", "export"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    page = pages.get_template("report.html").render(
        theme=look.css,
        name=type(game).__name__,
        about=_about(game),
        players=game.players,
        seats=engine.given_seat_names(game),
        scored=game.plays_for == "score",
        verdicts=_verdicts(found),
        charts=_charts(found, result),
        knobs=settings.to_dict("records"),
        assumed=int(settings["assumed"].sum()),
        figures=list(map(_figure, _told(found.with_seat_names()).to_dict("records"))),
        games=getattr(result, "games", 0),
        seed=seed,
        version=version("gamelab"),
    )
    # Again, since the file may have been edited while the game was measured.
    check_target(target, force=force)
    atomic_write(target, stamped(page))
    return target


def _about(game: Game) -> str:
    """The first paragraph of the docstring, unless it is the signature that dataclasses write."""
    text = (type(game).__doc__ or "").strip()
    return "" if text.startswith(f"{type(game).__name__}(") else text.split("\n\n")[0]


def _told(rows: Any) -> Any:
    """The rows whose figures were measured, and are worth showing."""
    return rows[rows["value"].notna() & ~rows["sentence"].str.startswith(LEFT_OUT)]


def _verdicts(found: Assessment) -> list[dict[str, Any]]:
    verdicts = []
    for metric, rows in found.groupby("metric", sort=False):
        measured, basis = _told(rows), ""
        if len(measured):
            kind = "approximate" if measured["low"].isna().any() else "sampled"
            ways = dict.fromkeys("exact" if exact else kind for exact in measured["exact"])
            how = f"Partly {kind}" if len(ways) > 1 else capital(next(iter(ways)))
            basis = f"{how}. Bots: {'; '.join(dict.fromkeys(measured['bots']))}."
        sentences = list(dict.fromkeys(rows["sentence"]))
        if metric == MATCHUPS and len(rows) > 2:
            ends = rows.sort_values("value", kind="stable")["sentence"].iloc[[-1, 0]]
            sentences = [f"The best and the worst of {len(rows):,} matchups:", *ends]
        verdicts.append({"metric": capital(str(metric)), "sentences": sentences, "basis": basis})
    return verdicts


def _charts(found: Assessment, result: Result) -> dict[str, Picture | str]:
    """Each heading's picture, or the reason why there is none."""

    def unless_missing(metric: str, data: Any, **options: Any) -> Picture | str:
        rows = found[found["metric"] == metric]
        return rows["sentence"].iloc[-1] if rows["value"].isna().all() else picture(data, **options)

    timed = found.timed
    lengths = found[(found["metric"] == "length") & found["value"].isna()]
    table: Any = ()
    if isinstance(result, engine.Solution) and isinstance(result.bot, engine.MixedBot):
        table = result.strategy()
    chose = "dead options" in set(found["measure"]) and len(found.learned.habits)
    return {
        "Seat results": picture(result, kind="bars"),
        **({"Roles": picture(result.roles)} if engine.measures.of_roles(result) else {}),
        **(
            {"Role against role": picture(result.matchups)}
            if MATCHUPS in set(found["metric"])
            else {}
        ),
        **({"Best play": picture(table)} if len(table) else {}),
        **({"Habits of the learned bot": picture(found.learned.habits)} if chose else {}),
        "Length": lengths["sentence"].iloc[0]
        if len(lengths)
        else picture(timed.length, xlabel="Steps in a game", title=_length_title(timed)),
        "Win chance through a game": picture(found, kind="swings")
        if len(found.swings)
        else "No game could be followed in the time, or to its end.",
        "Skill": unless_missing("skill", found, kind="skill"),
        "Tournament": unless_missing("dominant strategy", found.tournament),
    }


def _length_title(result: Result) -> str:
    games = "Finished games" if result.unfinished > 1e-9 else "Games"
    about = "about " * (not result.exact)
    return f"{games} last {about}{rough(float(result.length.mean()))} steps on average"


def _figure(row: dict[Any, Any]) -> dict[str, str]:
    return {
        "measure": f"{capital(row['metric'])}: {row['measure']}",
        "value": number(row["value"]),
        "interval": "exact"
        if row["exact"]
        else "approximate"
        if math.isnan(row["low"])
        else intervals.in_words(row["low"], row["high"], number),
        "bots": row["bots"],
    }
