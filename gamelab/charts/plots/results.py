"""Charts of a game's results, and of the quantities it records."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from math import inf
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from gamelab.chance.display import does, number
from gamelab.charts.core.axes import Caption, band, series_style, whole_axis
from gamelab.charts.core.formats import Format, percentage, rough
from gamelab.charts.core.scenes import Scene, Series
from gamelab.charts.core.text import (
    capital,
    phrase,
    ranking,
    sampled,
    sampled_ranking,
    seat_name,
    sentences,
)
from gamelab.charts.dispatch import check_kind, draw, draw_many, render
from gamelab.charts.plots.bars import Bars
from gamelab.charts.plots.distributions import dist_scene
from gamelab.charts.plots.roles import role_scene, roles
from gamelab.engine import Result, Sample, intervals, measures

_OTHERS = {"tie": "Tie", "lost": "Nobody wins", "unfinished": "Unfinished"}
_FEW = 0.05  # a history stops when less than this part of its games is left


def _endings(results: Mapping[str, Result]) -> dict[str, str]:
    """The words for each measure to be drawn: every seat, and the other endings that occur."""
    seats = range(max(len(result.win) for result in results.values()))
    others = {k: v for k, v in _OTHERS.items() if any(getattr(r, k) for r in results.values())}
    if all(map(measures.win_together, results.values())):
        return others | {"tie": "All win", "lost": "All lose"}
    if len(seats) == 1 and "lost" in others:
        others["lost"] = does(capital(seat_name(0)), "loses")
    return {f"win_{seat}": capital(_wins(seat)) for seat in seats} | others


def _wins(seat: int) -> str:
    return does(seat_name(seat), "wins")


def _reading(result: Result, measure: str) -> tuple[float, tuple[float, float] | None]:
    """A chance, and its interval if it is sampled. A seat that the game lacks has NaN."""
    wins = {f"win_{seat}": chance for seat, chance in enumerate(result.win)}
    value = getattr(result, measure) if measure in _OTHERS else wins.get(measure, float("nan"))
    return value, result.intervals.get(measure) if isinstance(result, Sample) else None


def _note(results: Mapping[str, Result]) -> str:
    games = {name: r.games for name, r in results.items() if isinstance(r, Sample)}
    approximate = any(not r.exact for name, r in results.items() if name not in games)
    cautioned = any(result.caution for result in results.values())
    return sentences(
        f"{sampled(list(games.values()))}: whiskers show 95% intervals." if games else "",
        "Bars without them are exact." * (0 < len(games) < len(results) and not approximate),
        "Best play is approximate." * approximate,
        measures.played_with(x.method for x in results.values()) * (not cautioned),
        _cautions(results),
    )


def _cautions(results: Mapping[str, Result]) -> str:
    caution = max((result.caution for result in results.values()), key=len)
    return sentences(
        max(map(measures.aim_note, results.values())),
        f"Of a learned bot here: {caution}." * bool(caution),
    )


def _ranked(figures: Mapping[str, Sequence[float]], what: str, show: Format) -> str:
    """Who leads. Each figure is a value, followed by the ends of any interval."""
    if all(len(figure) == 1 for figure in figures.values()):
        return ranking({name: value for name, (value,) in figures.items()}, what, show)
    return sampled_ranking({name: [*x, *x, *x][:3] for name, x in figures.items()}, what, show)


def _leader(named: Mapping[str, Result], of: str, values: Any, what: str, show: Format) -> str:
    ends = [x.intervals.get(of, ()) if isinstance(x, Sample) else () for x in named.values()]
    figures = {name: (x, *span) for name, x, span in zip(named, values, ends, strict=True)}
    return _ranked(figures, what, show)


def _for_score(result: Result) -> bool:
    return measures.leads_with_score(measures.of(result)) and not measures.only_points(result)


def _scores(named: Mapping[str, Result]) -> Scene:
    """Each seat's mean score: a row for each seat, or with several results for each result."""
    found = {name: result.to_frame().set_index("measure") for name, result in named.items()}
    values: dict[str, list[float]] = {}
    spans: dict[str, list[Any]] = {}
    note = _note(named)
    for seat in range(max(len(result.win) for result in named.values())):
        figures = [x.reindex([f"score_{seat}"]).iloc[0] for x in found.values()]
        values[name := capital(seat_name(seat))] = [round(x["value"], 12) for x in figures]
        spans[name] = [
            (x["low"], x["high"]) if x.get("low", -inf) > -inf else None for x in figures
        ]
        if any(x.get("low") == -inf for x in figures) and intervals.UNBOUNDED not in note:
            note += f" Where a sample has no whisker, {intervals.UNBOUNDED}."
    exact, first = all(result.exact for result in named.values()), next(iter(values.values()))
    about = "about " * (not exact)
    if list(named) == [""]:
        names = list(values)
        bars = {"": Series.of(*([x for (x,) in each.values()] for each in (values, spans)))}
        title = f"{does(capital(seat_name(0)), 'scores')} {about}{number(first[0])} on average"
    else:
        names, bars = list(named), {x: Series.of(values[x], spans[x]) for x in values}
        title = _leader(named, "score_0", first, f"mean score for {seat_name(0)}", number)
    return Bars(Caption(title, "Mean score", note=note), bars, names, number)


def _usual_kind(results: Iterable[Result]) -> str:
    return "roles" if all(map(measures.of_roles, results)) else "bars"


def _cautioned(caption: Caption, results: Mapping[str, Result]) -> Caption:
    return replace(caption, note=sentences(caption.note, _cautions(results)))


@draw.register(Result)
def _result(data: Result, ax: Axes, *, kind: str | None = None) -> Caption:
    check_kind(kind := kind or _usual_kind([data]), ["bars", "roles", "matchups"])
    if kind != "bars":
        return _cautioned(render(getattr(data, kind), ax), {"": data})
    return result_scene({"": data}, kind).draw(ax)


def _one(data: Result) -> Scene:
    endings = _endings({"": data})
    values, spans = zip(*(_reading(data, name) for name in endings), strict=True)
    about = "" if data.exact else "about "
    title = f"{capital(_wins(0))} {about}{percentage(data.win[0])} of games"
    if measures.win_together(data):
        title = f"The team wins {about}{percentage(data.tie)} of games"
    elif len(data.win) == 2:
        title += f", and {_wins(1)} {about}{percentage(data.win[1])}"
    elif len(data.win) > 2:
        seats = {capital(seat_name(x)): (p, *(spans[x] or ())) for x, p in enumerate(data.win)}
        title = _ranked(seats, "chance to win", percentage)
    caption = Caption(title, "Chance", note=_note({"": data}))
    return Bars(caption, {"": Series.of(values, spans)}, list(endings.values()))


@draw_many.register(Result)
def _results(
    first: Result,
    named: Mapping[str, Result],
    ax: Axes,
    *,
    kind: str | None = None,
    mark: Any = None,
) -> Caption:
    usual = _usual_kind(named.values()) if mark is None else "bars"
    check_kind(kind := kind or usual, ["bars", "roles"])
    if kind == "roles":
        return _cautioned(roles({name: x.roles for name, x in named.items()}, ax, mark), named)
    return result_scene(named, kind, mark).draw(ax, mark)


def result_scene(named: Mapping[str, Result], kind: str | None = None, mark: Any = None) -> Scene:
    """Of several results, or of one that has no name."""
    check_kind(kind := kind or _usual_kind(named.values()), ["bars", "roles"])
    if kind == "roles":
        scene = role_scene({name: x.roles for name, x in named.items()})
        return replace(scene, caption=_cautioned(scene.caption, named))
    if mark is None and all(map(measures.only_points, named.values())):
        scene = dist_scene({name: result.score[0] for name, result in named.items()})
        return replace(scene, caption=replace(scene.caption, xlabel="Score"))
    if all(map(_for_score, named.values())):
        return _scores(named)
    if list(named) == [""]:
        return _one(named[""])
    bars = {
        words: Series.of(*zip(*(_reading(r, name) for r in named.values()), strict=True))
        for name, words in _endings(named).items()
    }
    wins = [result.win[0] for result in named.values()]
    title = _leader(named, "win_0", wins, f"chance that {_wins(0)}", percentage)
    if all(map(measures.win_together, named.values())):
        wins = [result.tie for result in named.values()]
        title = _leader(named, "tie", wins, "chance that the team wins", percentage)
    return Bars(Caption(title, "Chance", note=_note(named)), bars, list(named))


def history(data: pd.DataFrame, ax: Axes) -> Caption:
    """Draw the table from `Sample.history`: each quantity's mean, in a band of its spread."""
    if data.empty:
        raise ValueError("data is an empty history; there is nothing to plot.")
    games = int(data["games"].max())
    enough = data["games"] >= _FEW * data.groupby("quantity")["games"].transform("max")
    shown = data[enough].sort_values("step", kind="stable")
    lines = {}
    for index, (name, rows) in enumerate(shown.groupby("quantity", sort=False)):
        style = series_style(index, len(rows))
        (lines[phrase(name)],) = ax.plot(rows["step"], rows["mean"], **style)
        band(ax, rows["step"], rows["p5"], rows["p95"], style["color"], 0.16)
    whole_axis(ax.xaxis, shown["step"])
    note = (
        f"{sampled([games])}: the mean, in a band that holds the middle 90% of the games "
        "still being played (their spread, not an interval)."
    )
    if not enough.all():
        note += f" Steps with under {percentage(_FEW)} of the games are not drawn."
    if len(lines) > 1:
        return Caption("Average levels, step by step", "Step", "Level", note, lines)
    (what,), (first, last) = lines, shown.iloc[[0, -1]].to_dict("records")
    low, high = rough(first["mean"]), rough(last["mean"])
    title = (
        f"In games still being played, average {what} goes from about {low} at step "
        f"{first['step']} to {high} at step {last['step']}"
    )
    return Caption(title, "Step", capital(what), note)
