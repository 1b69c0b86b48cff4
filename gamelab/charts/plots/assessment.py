"""Charts of an assessment: the chance to win through some games, and the skill curve."""

import math

import numpy as np
from matplotlib.axes import Axes

from gamelab.balance.metrics import Assessment
from gamelab.chance import checks
from gamelab.chance.display import number, possessive
from gamelab.charts.core.axes import Caption, band, percent_axis, series_style, whole_axis
from gamelab.charts.core.formats import percentage
from gamelab.charts.core.labels import legend, write
from gamelab.charts.core.style import look
from gamelab.charts.core.text import capital, seat_name, sentences
from gamelab.charts.dispatch import check_kind, draw
from gamelab.engine import intervals


@draw.register(Assessment)
def _assessment(data: Assessment, ax: Axes, *, kind: str = "swings", seat: int = 0) -> Caption:
    check_kind(kind, ["swings", "skill"])
    if data.game is None:
        raise ValueError("data has lost its chart data; plot the table as assess returned it.")
    seat = checks.one_whole("seat", seat, 0, data.game.players - 1)
    return _swings(data, ax, seat) if kind == "swings" else _skill(data, ax)


def _swings(data: Assessment, ax: Axes, seat: int) -> Caption:
    swings, players = data.swings[data.swings["seat"] == seat], data.game.players
    lines, playouts = {}, data.swings.attrs["playouts"]
    for _, trajectory in swings.groupby("game"):
        steps, share = trajectory["step"], trajectory["share"]
        ending, place, dashes = {1: ("won", 0, "-"), 0: ("lost", 1, "--")}.get(
            share.iloc[-1], ("tied or unfinished", 2, ":")
        )
        colour = look.colour(place)
        (lines[ending],) = ax.plot(steps, share, color=colour, linestyle=dashes, linewidth=1.4)
        ax.plot(steps.iloc[-1], share.iloc[-1], "o", color=colour, clip_on=False)
        if playouts:  # the ending is known, and the rest is estimated
            ends = [intervals.wilson(x, playouts) for x in share.iloc[:-1]]
            low, high = np.transpose([*ends, (share.iloc[-1],) * 2])
            band(ax, steps, low, high, colour, 0.09)
    legend(ax, lines.values(), lines)
    ax.set_ylim(-0.03, 1.03)
    percent_axis(ax.yaxis)
    whole_axis(ax.xaxis, swings["step"])
    method = (
        f"Each point is estimated from {playouts} playouts, so small wiggles are noise; "
        "bands show 95% intervals."
        if playouts
        else "The chances along each are exact."
    )
    note = f"{swings['game'].nunique()} sampled games. {method} Bots: {data.swings.attrs['bots']}."
    whose = possessive(capital(seat_name(seat))) if players > 1 else "The"
    title = f"{whose} chance to win, step by step"
    changes = data[data["metric"] == "lead changes"] if "metric" in data else data[:0]
    if len(changes) and not math.isnan((found := changes.iloc[0])["value"]):
        times = "once" if (count := f"{found['value']:.2g}") == "1" else f"{count} times"
        if found["exact"]:
            title = f"On average the lead changes {times} a game"
        elif not found["high"] - found["low"] > max(found["value"], 1):
            title = f"On average the lead changes about {times} a game"
    return Caption(title, "Step", f"{whose} chance to win" + " (ties split)" * (players > 1), note)


def _skill(data: Assessment, ax: Axes) -> Caption:
    curve, players = data.skill.dropna(subset="value"), data.game.players
    if len(curve) < 2:
        why = data.loc[data["metric"] == "skill", "sentence"]
        raise ValueError(f"There is no skill curve to plot. {next(iter(why), '')}".strip())
    exact, scored = curve["exact"].all(), curve.attrs["of"] == "score"
    ax.plot(curve["error"], curve["value"], **series_style(0, len(curve)))
    sampled = not exact and curve["low"].notna().all()
    endless = (
        band(ax, curve["error"], curve["low"], curve["high"], look.first, 0.16) if sampled else ""
    )
    percent_axis(ax.xaxis)
    show, about = number if scored else percentage, "" if exact else "about "
    careful, careless = (about + show(round(value, 12)) for value in curve["value"].iloc[[0, -1]])
    method = "Exact" if exact else "Approximate"
    method = "Sampled: the band shows 95% intervals" if sampled else method
    note = sentences(f"{method}. Bots: {curve['bots'].iloc[0]}.", endless)
    if not scored:
        ax.set_ylim(0, 1.03)
        percent_axis(ax.yaxis)
    if players == 1:
        verb, games = ("scores", "") if scored else ("wins", " of games")
        title = f"A careful player {verb} {careful}{games}, and a random one {careless}"
        return Caption(title, "Moves made at random", "Mean score" if scored else "Wins", note)
    if scored:
        title = f"A careful player's mean score against random play is {careless}"
        return Caption(title, "Opponents' moves made at random", "Score, averaged over seats", note)
    ax.axhline(1 / players, color=look.muted, linewidth=1, linestyle=":")
    write(ax, "an even share", (1, 1 / players), (0, -14), ha="right", color=look.muted)
    return Caption(
        f"A careful player takes {careless} of the wins against random play",
        "Opponents' moves made at random",
        "Careful player's share, averaged over seats",
        note,
    )
