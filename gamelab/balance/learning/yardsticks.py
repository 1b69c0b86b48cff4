"""How strong a learned bot is: its results on fresh games against every other bot at hand."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gamelab import engine
from gamelab.chance.checks import Array
from gamelab.chance.display import percent
from gamelab.engine import MAX_STEPS, Bot, Game, LearnedBot, Pace, Sample, intervals, measures

#: A bot that trained on fewer games than this has seldom been any good.
FEW_GAMES = 2000
RANDOM, BEST = "random", "best play"
#: Function calls for all the yardsticks, and the fewest and most games in a seat against each.
_CALLS, _FEWEST, _MOST = 60_000_000, 10, 5000
#: A shortfall against best play that is worth a caution, as a part of par.
_FAR_FROM_BEST = 0.2


def strength(
    game: Game,
    bot: LearnedBot,
    rivals: Sequence[Bot] | None,
    solution: engine.Solution | None,
    part: float,
    seed: int,
    jobs: int,
) -> pd.DataFrame:
    """A row for each yardstick, with the bot in each seat in turn and the yardstick in the rest.

    `par` is what the yardstick gets in the bot's place, and `loses` says that the bot gets less,
    beyond the noise. They and the interval are of the `score`, if that is played for.
    """
    seats = range(game.players)
    named = engine.strategies_of(game) | ({BEST: solution.bot} if solution else {})
    if engine.bots.random not in named.values():
        named = {RANDOM + "'" * (RANDOM in named): engine.bots.random} | named
    fields: dict[str, Sequence[Bot]] = {name: [x] * len(seats) for name, x in named.items()}
    if rivals and list(rivals) not in fields.values():
        name = ", ".join(dict.fromkeys(getattr(x, "__name__", type(x).__name__) for x in rivals))
        fields[name + "'" * (name in fields)] = rivals
    rows = []
    for name, field in fields.items():
        seatings = [[*field[:seat], bot, *field[seat + 1 :]] for seat in seats]
        calls = Pace.of(game, seatings[0] if len(seats) > 1 else field, seed, MAX_STEPS).calls
        games = part * _CALLS / max(len(fields), 3) / len(seats) / max(calls, 200)
        games = int(np.clip(float(f"{games:.1g}"), _FEWEST, _MOST))
        run = engine.Sampling(games, seed, jobs, MAX_STEPS).run
        played = [run(game, seated) for seated in seatings]
        utility = measures.utility(played[0])
        own, scored = _worths(played, utility), utility.scored
        found = (intervals.mean if scored else intervals.share)(own)
        if scored or len(seats) == 1 or any(sample.lost or sample.tie == 1 for sample in played):
            theirs = _worths([run(game, field)] * len(seats), utility)
            par, gain = theirs.mean(), intervals.difference(theirs, own, chance=not scored)
            loses = gain.high < 0 or (np.isinf(gain.high) and bool((own < theirs).all()))
        else:
            par, loses = 1 / len(seats), found.high < 1 / len(seats)
        share = np.mean([sample.share[seat] for seat, sample in enumerate(played)])
        figures = {"share": share} | ({"score": found.value} if scored else {})
        figures |= {"low": found.low, "high": found.high, "par": par, "loses": bool(loses)}
        rows.append({"against": name, **figures, "games": games * len(seats)})
    return pd.DataFrame(rows)


def _worths(by_seat: Sequence[Sample], utility: engine.Utility) -> Array:
    """The seatings share their dice, so the mean of a game from each is one observation."""
    return np.mean([measures.utilities(x, utility)[:, i] for i, x in enumerate(by_seat)], axis=0)


def caution(bot: LearnedBot) -> str:
    """The reasons to think the bot weak."""
    said = [f"it trained on only {bot.games:,} games"] * (bot.games < FEW_GAMES)
    for row in bot.strength[bot.strength["loses"]].to_dict("records"):
        if row["against"] == BEST and row["par"] - row["high"] <= _FAR_FROM_BEST * abs(row["par"]):
            continue
        if "score" not in row:
            figures = f"{percent(row['share'])} of the wins, where par is {percent(row['par'])}"
        elif row["against"] != BEST or abs(row["par"]) > row["high"] - row["low"]:
            figures = f"a mean score of {row['score']:.3g}, where par is {row['par']:.3g}"
        else:
            continue
        said.append(f"it loses to {row['against']}, with {figures}")
    return "; ".join(said)
