"""The rows of `assess` about a learned bot: how strong it is, and which options it lives on."""

from collections.abc import Iterator, Mapping

from gamelab import engine
from gamelab.balance.metrics.analysis import Analysis
from gamelab.balance.metrics.definitions import Figure, known, missing
from gamelab.balance.metrics.sentences import Row, either, number

METRIC = "learned play"
#: An option is essential if a side loses this part of a fair share, or of the stakes, without it.
_OF_SHARE, _OF_STAKES = 0.5, 0.25


def rows(analysis: Analysis, costs: Mapping[str, Figure]) -> Iterator[Row]:
    """`costs` has what each option that was forbidden is worth, by name."""
    if analysis.unlearned:
        yield Row(METRIC, "games", missing(""), f"No bot was learned: {analysis.unlearned}.")
    if (bot := analysis.learned) is None:
        return
    plays = all(each is bot for each in analysis.bots)
    said = f"A bot learned the game from {bot.games:,} games"
    said += ", and these figures are for its play." if plays else f"; {analysis.name} plays here."
    if caution := bot.caution_in(analysis.game):
        said += f" Caution: {caution}."
    yield Row(METRIC, "games", known(bot.games), said, "learned")
    yield from _strength(analysis, bot)
    if plays:
        yield from _options(analysis, costs)


def _strength(analysis: Analysis, bot: engine.LearnedBot) -> Iterator[Row]:
    for found in bot.strength.to_dict("records"):
        name, scored = found["against"], "score" in found
        figure = Figure(found["score" if scored else "share"], found["low"], found["high"])
        words = f"Against {name} it gets {engine.strength_in_words(found)}."
        script = analysis.strategies.get(name, engine.bots.random) is not engine.bots.random
        if script and figure.low <= found["par"]:
            words += f" So either {name} is a dominant strategy, or better play was not found."
        yield Row(METRIC, f"against {name}", figure, words, "learned")


def _options(analysis: Analysis, costs: Mapping[str, Figure]) -> Iterator[Row]:
    used, dead = analysis.habits
    words = "The learned bot takes every option that it is often offered."
    if dead:
        words = (
            f"The learned bot never or hardly ever takes {either(list(dead))}: a dead option, "
            "unless it has a use that the bot has not found."
        )
    yield Row(METRIC, "dead options", known(len(dead), False), words)
    least = _OF_STAKES * analysis.stake.spread if analysis.scored else _OF_SHARE / analysis.players
    needed = [name for name in used if name in costs and costs[name].low > least]
    if needed and len(used) + len(dead) > 2:
        named = either([f"{name} ({used[name][1]:.2g} a game)" for name in needed])
        loss = f"{number(least)} of score" if analysis.scored else f"{100 * least:.3g} points"
        words = (
            f"A side loses over {loss} if it may not choose {named}. Any of these that is meant to "
            "be one way to play among several is a dominant strategy."
        )
        yield Row(METRIC, "dominant options", known(len(needed), False), words)
