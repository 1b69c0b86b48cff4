"""Each metric's rows, with a plain sentence for each figure."""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from gamelab.balance.metrics.analysis import Analysis, decisions_in
from gamelab.balance.metrics.definitions import EQUAL, MEANINGFUL, Figure, known, missing
from gamelab.balance.metrics.handicaps import Handicaps, Test
from gamelab.balance.metrics.sampled import SampledMetrics
from gamelab.balance.tournaments.round_robin import Tournament
from gamelab.chance.display import does, percent, points
from gamelab.engine import (
    Result,
    Sample,
    TooLarge,
    given_seat_names,
    intervals,
    measures,
    names_of_seats,
)

Show = Callable[[float], str]
LEFT_OUT = "Left out"
#: An interval wider than this is not worth showing, by how its figure is shown.
_USELESS: dict[Show, float] = {percent: 0.6, points: 0.6}
MOST_NAMED = 6
MATCHUPS = "role against role"
NO_DECISIONS = "no decision with a choice came up in play"
_UNFINISHED = "no game finished"
_ALL_WON = "this solitaire is played for points, and every game counts as won"


class Row(NamedTuple):
    metric: str
    measure: str
    figure: Figure
    sentence: str
    #: Set where they are not the analysis's own.
    bots: str = ""


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value + 0.0:.3g}"


def row(metric: str, measure: str, figure: Figure, words: str, show: Show = percent) -> Row:
    """`words` has an @ where the figure goes; a user's text comes only before it."""
    if math.isnan(figure.value):
        return Row(metric, measure, figure, f"Not measured: {figure.note}.")
    useless = (
        10 * max(figure.value, 1) if metric == "lead changes" else _USELESS.get(show, math.inf)
    )
    if useless < figure.high - figure.low < math.inf:
        span = intervals.in_words(figure.low, figure.high, show)
        return Row(
            metric,
            measure,
            figure,
            f"{LEFT_OUT} ({measure}): its interval, {span}, says almost nothing.",
        )
    before, _, after = words.rpartition("@")
    shown = show(figure.value)
    if not figure.exact:
        shown = f"about {shown}" if shown[0] not in "<>" else shown
    if not figure.exact and not math.isnan(figure.low):
        after += f" ({intervals.in_words(figure.low, figure.high, show, '95% interval ')})"
    if shown in ("1", "about 1"):
        after = after.replace(" steps", " step").replace(" times", " time")
    sentence = f"{before}{shown}{after}. {figure.note}".strip()
    return Row(metric, measure, figure, sentence[0].upper() + sentence[1:])


def outcomes(analysis: Analysis) -> Iterator[Row]:
    result, fair, seats = analysis.result, 1 / analysis.players, names_of_seats(analysis.game)
    note, sampled = measures.aim_note(result), isinstance(result, Sample)
    found = measures.of(result, extras=True) | {"length": measures.of(analysis.timed)["length"]}

    def read(name: str) -> Figure:
        source = analysis.timed if name == "length" else result
        if isinstance(source, Sample):
            return Figure(found[name], *source.intervals[name])
        return known(found[name], source.exact)

    team = measures.win_together(result)
    if analysis.players == 1:
        yield row("seat advantage", "seat 0", missing("there is only one seat"), "")
        if "score_0" in found:
            yield row("solitaire", "mean score", read("score_0"), "The mean score is @", number)
        else:
            yield row("solitaire", "won", read("win_0"), "The player wins @ of games")
    elif analysis.scored:
        yield from _score_edges(result)
    elif team:
        yield row("seat advantage", "seat 0", missing("all seats win or lose together"), "")
    rivals = analysis.players > 1 and not analysis.scored and not team
    for seat in range(analysis.players * rivals):
        share = read(f"share_{seat}")
        edge = share.less(fair)
        verdict = f"{_from_fair(edge, fair)} {'' if seat else note}"
        words = f"{does(seats[seat], 'takes')} @ of the wins"
        said = row("seat advantage", f"seat {seat}", share._replace(note=verdict), words)
        yield said._replace(figure=edge)
    if measures.of_roles(result):
        yield from _roles(result)
    yield row(
        "ties", "tied", read("tie"), "All win in @ of games" if team else "@ of games end in a tie"
    )
    if result.lost:
        yield row("ties", "nobody wins", read("lost"), "Nobody wins in @ of games")
    stopped = f"were stopped at {analysis.max_steps:,} steps" if sampled else "never end"
    said = row("ties", "unfinished", read("unfinished"), f"@ of games {stopped}")
    if not result.unfinished:
        said = said._replace(sentence=f"Every {'sampled ' * sampled}game ends.")
    yield said
    finished = not math.isnan(found["length"])
    games = "finished games" if result.unfinished > EQUAL else "games"
    mean = read("length") if finished else missing(_UNFINISHED)
    levels = {"median": 0.5, "5th percentile": 0.05, "95th percentile": 0.95}
    figures = {name: _length(analysis, x) if finished else mean for name, x in levels.items()}
    rows = [row("length", "mean", mean, f"On average, {games} last @ steps", number)]
    for measure, level in levels.items():
        # Lengths are whole numbers, so far more than this part may end by that step.
        words = f"At least {percent(level)} of {games} end within @ steps"
        rows.append(row("length", measure, figures[measure], words, number))
    # Rows that would add nothing repeat the sentence that says more, which is shown only once.
    median, short, long = (figure.value for figure in figures.values())
    if short == long and abs(mean.value - long) < EQUAL:
        which = f"{'sampled ' * (not mean.exact)}{games[:-1]}"
        rows[0] = rows[0]._replace(
            sentence=f"Every {which} lasts {number(long)} step{'s' * (long > 1)}."
        )
        sources = [0, 0, 0, 0]
    else:
        middle = 3 if median == long else 1
        sources = [0, middle, middle if short in (1, median) else 2, 3]
    yield from (
        each._replace(sentence=rows[i].sentence) for each, i in zip(rows, sources, strict=True)
    )


def _from_fair(edge: Figure, fair: float) -> str:
    side = "above" if edge.value > 0 else "below"
    return (
        _even(edge) or f"That is {points(abs(edge.value))} points {side} an even {percent(fair)}."
    )


def _roles(result: Result) -> Iterator[Row]:
    """Each role's edge, or its score if that is played for; then the same against each other."""
    fair, scored = float(result.roles["fair"].iloc[0]), "score" in result.roles

    def read(metric: str, measure: str, found: Any, words: str) -> Row:
        of = "score" if scored else "edge"
        figure = known(found[of], result.exact)
        if f"{of}_low" in found:
            figure = Figure(found[of], found[f"{of}_low"], found[f"{of}_high"])
        if scored:
            return row(metric, measure, figure, f"{does(words, 'has')} a mean score of @", number)
        share = figure.less(-fair)._replace(note=_from_fair(figure, fair))
        said = row(metric, measure, share, f"{does(words, 'takes')} @ of the wins")
        return said._replace(figure=figure)

    for role, found in result.roles.to_dict("index").items():
        yield read("role advantage", str(role), found, str(role))
    pairs: Any = result.matchups.to_dict("index")
    for (role, against), found in pairs.items():
        words = f"with {against} at the table, {role}"
        yield read(MATCHUPS, f"{role} against {against}", found, words)


def _score_edges(result: Result) -> Iterator[Row]:
    """Each seat's mean score, and how far that is from the mean of all seats."""
    means, seats = measures.mean_utilities(result), names_of_seats(result.game)
    for seat, mean in enumerate(means):
        score, edge = known(mean, result.exact), known(mean - means.mean(), result.exact)
        if isinstance(result, Sample):
            games = measures.utilities(result, measures.utility(result))
            score = Figure(*intervals.mean(games[:, seat]))
            edge = Figure(*intervals.mean(games[:, seat] - games.mean(axis=1)))
        side = "above" if edge.value > 0 else "below"
        verdict = f"That is {number(abs(edge.value))} {side} the mean of all seats."
        words, verdict = f"{does(seats[seat], 'has')} a mean score of @", _even(edge) or verdict
        said = row("seat advantage", f"seat {seat}", score._replace(note=verdict), words, number)
        yield said._replace(figure=edge)


def _even(edge: Figure) -> str:
    if abs(edge.value) <= EQUAL or (edge.low <= EQUAL and edge.high >= -EQUAL):
        return "That is even." if edge.exact else "That could be even."
    return ""


def _length(analysis: Analysis, level: float) -> Figure:
    if isinstance(analysis.timed, Sample):
        lengths = measures.by_game(analysis.timed)["length"]
        return Figure(*intervals.quantile(lengths[~np.isnan(lengths)], level, (1, math.inf)))
    try:
        return known(analysis.result.length.quantile(level), analysis.result.exact)
    except TooLarge:
        return missing("games run too long for their lengths to be listed")


def drama(analysis: Analysis, sampled: SampledMetrics) -> Iterator[Row]:
    source, result, alone = (
        analysis.exact_metrics or sampled,
        analysis.result,
        analysis.players == 1,
    )
    lead = "The likeliest winner" if analysis.scored else "The lead"
    changes = missing("there is only one seat") if alone else source.lead_changes()
    yield row("lead changes", "per game", changes, f"{lead} changes @ times a game", number)
    floor = (result.share[0] if alone else 1 / analysis.players) / 2
    if _all_won(analysis):
        comeback = dead = missing(_ALL_WON)
    elif not sum(result.win):
        comeback = dead = missing("no game had a sole winner")
    else:
        comeback, dead = source.comeback(floor), source.dead_endgame()
    words = f"The winner was once down to {percent(floor)} or less in @ of the games won outright"
    yield row("comeback", "chance", comeback, words)
    words = (
        "In games won outright, @ of the steps come after the winner's chances reach 90% to stay"
    )
    yield row("dead endgame", "part of the game", dead, words)


def decisions(analysis: Analysis, sampled: SampledMetrics) -> Iterator[Row]:
    found = ((analysis.whole and analysis.exact_metrics) or sampled).decisions()
    meaningful, forced = found or (missing("no decision came up in a finished game"),) * 2
    stake = analysis.stake
    gap = f"{number(MEANINGFUL * stake.spread)} of score" if stake.scored else "2 points of share"
    words = f"In @ of decisions, the best and worst options are {gap} or more apart"
    figure = missing(_ALL_WON) if found and _all_won(analysis) and not stake.scored else meaningful
    yield row("meaningful decisions", "meaningful", figure, words)
    yield row("meaningful decisions", "forced", forced, "@ of decisions offer only one option")


def _all_won(analysis: Analysis) -> bool:
    return analysis.scored and analysis.players == 1 and analysis.result.win[0] > 1 - EQUAL


def skill(analysis: Analysis, curve: Mapping[float, Figure], name: str) -> Iterator[Row]:
    rivals = "an opponent who moves" if analysis.players == 2 else "opponents who move"
    takes = "has a mean score of @" if analysis.scored else "takes @ of the wins"
    for error, figure in curve.items():
        slips = f"{percent(error)} of the time"
        words = f"Against {rivals} at random {slips}, a careful player {takes}"
        if analysis.players == 1:
            gets = "scores @" if analysis.scored else "wins @ of games"
            words = f"A player who moves at random {slips} {gets}"
        if error:
            show = number if analysis.scored else percent
            if error == max(curve) and not math.isnan(figure.value):
                figure = figure._replace(note=f"{figure.note} {_diluted(analysis)}".strip())
            yield row("skill", f"{percent(error)} random", figure, words, show)._replace(bots=name)


def dominance(played: Tournament | str) -> Iterator[Row]:
    """The rows of a tournament, or of the reason why there is none."""
    metric = "dominant strategy"
    if isinstance(played, str):
        yield row(metric, "dominant", missing(played), "")
        return
    names, exact = ", ".join(played.names), played.exact
    # The figure is 1 if a bot dominates and 0 if none does; the interval spans both if unsure.
    value, unsure = float(played.dominant is not None), played.undecided
    figure = Figure(value, value, max(value, unsure), exact)
    words = f"{played.verdict} {played.method}"
    if str(played.dominant).startswith("learned"):
        words += " A learned bot is not one simple plan, so that is no fault of the game."
    yield Row(metric, "dominant", figure, words, names)
    if played.mix is None:
        yield Row(metric, "mix", missing(""), played.mix_note, names)
        return
    used = [f"{name} {percent(weight)}" for name, weight in played.mix.items() if weight > EQUAL]
    words = f"The equilibrium mix plays {' and '.join(used)} of the time"
    words += "." if exact else " in this sample; another might give a very different mix."
    for name, weight in played.mix.items():
        figure = known(weight) if exact else Figure(float(weight), 0.0, 1.0)
        yield Row(metric, f"mix: {name}", figure, words, names)


def best_play(analysis: Analysis) -> Iterator[Row]:
    """How near to an equilibrium the bots are, and the options that they never take."""
    best, unused = analysis.solution, analysis.unused
    if best and analysis.mixes:
        gain = 0.0 if best.exact else best.exploitability
        unit, show = ("of score", number) if analysis.scored else ("points of share", points)
        words = "This is an equilibrium: no seat gains by changing its own play."
        if gain > EQUAL:
            words = f"This is approximate: a seat could gain {show(gain)} {unit} by other play."
        elif not best.exact:
            words += " Seats that agree on another plan might do better."
        if analysis.players > 1 and not analysis.utility.opposed:
            words += " Other equilibria may give other figures."
        yield Row("best play", "exploitability", known(gain, best.exact), words)
    worse, alike = ([x for x in unused if unused[x][1] is kind] for kind in (True, False))
    said = [
        f"Best play never chooses {either(worse)}." * bool(worse),
        f"This best play never chooses {either(alike)}, though another might." * bool(alike),
    ]
    if unused or (analysis.mixes and any(len(options) > 1 for options, _ in analysis.offers)):
        words = " ".join(filter(None, said)) or "Best play uses every option that it is offered."
        yield Row("best play", "unused options", known(len(unused), analysis.result.exact), words)


def either(names: list[str]) -> str:
    more = len(names) - MOST_NAMED
    return " or ".join([*names[:MOST_NAMED], *[f"{more:,} other{'s' * (more > 1)}"] * (more > 0)])


def restrictions(
    analysis: Analysis, handicaps: Handicaps, tests: Mapping[str, Test]
) -> Iterator[Row]:
    metric = "restricted play"
    if not tests:
        yield row(metric, "none", missing("no option was named; name some in forbid="), "")
    costs = handicaps.restricted({k: test for k, test in tests.items() if offered(analysis, test)})
    for name, test in tests.items():
        if (figure := costs.get(name)) is None:
            figure = missing(f"{name} was never on offer in {len(analysis.traces):,} sampled games")
        if not np.isnan(figure.value) and not handicaps.adapts:
            other = "its next choice" if analysis.habits[0] else "another at random"
            figure = figure._replace(note=f"It picks {other}, and nobody adapts.")
        if not np.isnan(figure.value):
            figure = figure._replace(note=f"{figure.note} {_diluted(analysis, test)}".strip())
        if name in analysis.unused:
            never = f"{'Best' if analysis.unused[name][1] else 'This best'} play never chooses it."
            figure = figure._replace(note=f"{never} {figure.note}".strip())
        unit, show = ("of score", number) if analysis.scored else ("points of share", points)
        gains = figure.value < -EQUAL
        told = figure._replace(value=-figure.value, low=-figure.high, high=-figure.low)
        words = f"A side that may not choose {name} {'gains' if gains else 'loses'} @ {unit}"
        said = row(metric, name, told if gains else figure, words, show)
        yield said._replace(figure=figure, bots=handicaps.name)


def _diluted(analysis: Analysis, test: Test = lambda option: True) -> str:
    """A warning that an average over seats takes in some that have no such choice to make."""
    seats: set[int] = set()
    for count in range(analysis.traceable if analysis.players > 1 else 0):
        for _, _, seat, options in decisions_in(analysis.trace(count + 1)[-1]):
            if len(options) > 1 and any(map(test, options)):
                seats.add(seat)
        if len(seats) == analysis.players:
            return ""
    if not seats:
        return ""
    who = f"seat{'s' * (len(seats) > 1)} {' and '.join(map(str, sorted(seats)))}"
    if names := given_seat_names(analysis.game):
        who = " and ".join(names[seat] for seat in sorted(seats))
    return (
        f"This is an average over all {analysis.players} seats, though only {who} had such a "
        "choice in the sampled games."
    )


def offered(analysis: Analysis, test: Test) -> Any:
    return any(test(option) for options, _ in analysis.offers for option in options)
