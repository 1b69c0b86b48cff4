"""How strong a learned bot is: its results on fresh games against every other bot at hand."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from gamelab import engine
from gamelab.chance.checks import Array
from gamelab.engine import MAX_STEPS, Bot, Game, LearnedBot, Pace, Sample, intervals, measures

#: A bot that trained on fewer games than this has seldom been any good.
FEW_GAMES = 2000
RANDOM, BEST = "random", "best play"
#: Function calls for all the yardsticks, and the fewest and most games in a seat against each.
_CALLS, _FEWEST, _MOST = 60_000_000, 10, 5000
#: A shortfall against best play that is worth a caution, as a part of what skill is worth.
_FAR_FROM_BEST = 0.2
#: A seat that wins less often than this gives a learner next to nothing to learn from.
_HARDLY = 0.01
#: The part of the stakes that a seat must surely gain by not mixing, for that to be a caution.
_BLURRED = 0.02


class Yardstick(NamedTuple):
    """A bot for each seat, and the function calls of one of their games."""

    bots: Sequence[Bot]
    calls: float


def gather(
    game: Game, rivals: Sequence[Bot] | None, solution: engine.Solution | None
) -> dict[str, Yardstick]:
    """Each plays a few games, so that a fault in one shows before any training is spent."""
    named = engine.strategies_of(game)
    if engine.bots.random not in named.values():
        named = {_unused(RANDOM, named): engine.bots.random} | named
    if solution:
        named[_unused(BEST if solution.exact else f"approximate {BEST}", named)] = solution.bot
    fields = {name: engine.seat_bots(bot, game.players) for name, bot in named.items()}
    if rivals and list(rivals) not in fields.values():
        name = ", ".join(dict.fromkeys(getattr(x, "__name__", type(x).__name__) for x in rivals))
        fields[_unused(name, fields)] = list(rivals)
    return {k: Yardstick(x, Pace.of(game, x, 0, MAX_STEPS).calls) for k, x in fields.items()}


def _unused(name: str, taken: Collection[str]) -> str:
    return _unused(f"{name}'", taken) if name in taken else name


def strength(
    game: Game, bot: LearnedBot, against: dict[str, Yardstick], part: float, seed: int, jobs: int
) -> pd.DataFrame:
    """A row for each yardstick, with the bot in each seat in turn and the yardstick in the rest.

    `par` is what the yardstick gets in the bot's place, and `loses` says that the bot gets less,
    beyond the noise. They and the interval are of the `score`, if that is played for.
    """
    seats, rows, best = range(game.players), [], np.zeros(game.players)
    own_calls = Pace.of(game, [bot] * len(seats), 0, MAX_STEPS).calls
    for name, (field, calls) in against.items():
        seatings = [[*field[:seat], bot, *field[seat + 1 :]] for seat in seats]
        cost = max(len(against), 3) * len(seats) * max(calls, own_calls, 200)
        games = (sampling := _sampling(cost, part, seed, jobs)).games
        played = [sampling.run(game, seated) for seated in seatings]
        utility = measures.utility(played[0])
        own, scored = _worths(played, utility), utility.scored
        found = (intervals.mean if scored else intervals.share)(own)
        # Par is an even share unless everyone can lose, as the yardstick alone might.
        alone = sampling._replace(games=max(games // 5, _FEWEST)).run(game, field)
        if scored or len(seats) == 1 or any(sample.lost for sample in (*played, alone)):
            theirs = _worths([sampling.run(game, field)] * len(seats), utility)
            par, gain = theirs.mean(), intervals.difference(theirs, own, chance=not scored)
            loses = gain.high < 0 or (np.isinf(gain.high) and bool((own < theirs).all()))
        else:
            par, loses = 1 / len(seats), found.high < 1 / len(seats)
        shares = [sample.share[seat] for seat, sample in enumerate(played)]
        best = np.maximum(best, shares)
        figures = {"share": np.mean(shares)} | ({"score": found.value} if scored else {})
        figures |= {"low": found.low, "high": found.high, "par": par, "loses": bool(loses)}
        rows.append({"against": name, **figures, "games": games * len(seats)})
    table, names = pd.DataFrame(rows), engine.names_of_seats(game)
    # Against best play, a seat that cannot win is known to be no fault of the bot's.
    if not scored and not any(name.endswith(BEST) for name in against):
        table.attrs["winless"] = [names[seat] for seat in seats if best[seat] < _HARDLY]
    return table


def _worths(by_seat: Sequence[Sample], utility: engine.Utility) -> Array:
    """The seatings share their dice, so the mean of a game from each is one observation."""
    return np.mean([measures.utilities(x, utility)[:, i] for i, x in enumerate(by_seat)], axis=0)


def blur(game: Game, bot: LearnedBot, part: float, seed: int, jobs: int) -> str:
    """A caution if a seat gains plainly by always taking the bot's likeliest option.

    In an equilibrium every option of a mix is worth the same, so any gain shows that the mixing is
    partly error. Bots that learned apart share that error, and their agreement would hide it.
    """
    if not bot.mixes or game.players == 1:
        return ""
    field, sharp = [bot] * game.players, replace(engine.policy_of(bot), mixes=False)  # type: ignore[type-var]
    sampling = _sampling(
        Pace.of(game, field, 0, MAX_STEPS).calls * game.players * 3, part, seed, jobs
    )
    usual = sampling.run(game, field)
    utility, found = measures.utility(usual), {}
    for seat, name in enumerate(engine.names_of_seats(game)):
        played = sampling.run(game, [*field[:seat], sharp, *field[seat + 1 :]])  # type: ignore[list-item]
        worths = (measures.utilities(x, utility)[:, seat] for x in (usual, played))
        found[name] = intervals.difference(*worths, chance=not utility.scored)
    name = max(found, key=lambda x: found[x].low)
    if found[name].low <= _BLURRED * measures.stakes(usual):
        return ""
    gain = found[name].value
    size = f"{gain:.2g} of score" if utility.scored else f"{100 * gain:.0f} points"
    return f"its choices are blurred: always taking its likeliest gains {name} about {size}"


def _sampling(calls: float, part: float, seed: int, jobs: int) -> engine.Sampling:
    """As many games as can be afforded at this cost for each."""
    games = np.clip(float(f"{part * _CALLS / calls:.1g}"), _FEWEST, _MOST)
    return engine.Sampling(int(games), seed, jobs, MAX_STEPS)


def caution(bot: LearnedBot) -> str:
    """The reasons to think the bot weak."""
    said = [f"it trained on only {bot.games:,} games"] * (bot.games < FEW_GAMES)
    table = bot.strength
    if winless := " or ".join(table.attrs.get("winless", ())):
        said.append(f"it hardly ever wins as {winless}, and may not have found how to")
    # What skill is worth: par, or in points the spread between all the results.
    scores = table[["score", "par"]].to_numpy() if "score" in table else None
    for row in table[table["loses"]].to_dict("records"):
        stakes = row["par"] if scores is None else np.ptp(scores)
        # Every bot falls a little short of best play.
        if row["against"].endswith(BEST) and row["par"] - row["high"] <= _FAR_FROM_BEST * stakes:
            continue
        said.append(f"it loses to {row['against']}, with {engine.strength_in_words(row)}")
    return "; ".join(said)
