"""What a learned bot does, in the game's own words."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from gamelab.chance import Dist
from gamelab.engine import MAX_STEPS, Bot, Game, SamplingPlay, intervals, label_of

_DECISIONS, _FEWEST_GAMES, _MOST_GAMES = 40_000, 10, 2000
COLUMNS = ["option", "taken", "low", "high", "offered", "rate"]


def habits(
    game: Game, bot: Bot, rivals: Sequence[Bot] | None, part: float, seed: int
) -> pd.DataFrame:
    """A row for each option that was offered beside another, the most taken first.

    `taken`, with its interval, and `offered` are the times in a game for one of the seats that
    ever have the option. `rate` is the one over the other. An option that is not a number or
    text is given as it prints.
    """
    offered: Counter[Any] = Counter()
    taken: dict[Any, Counter[int]] = defaultdict(Counter)
    askers: dict[Any, set[int]] = defaultdict(set)
    games = decisions = 0

    def watched(view: Any, options: Sequence[Any], play: Any) -> Any:
        choice = bot(view, options, play)
        if len(distinct := dict.fromkeys(map(plain, options))) > 1:
            offered.update(distinct.keys())
            for option in distinct:
                askers[option].add(play.seat)
            taken[plain(choice)][games] += 1
        return choice

    seats = range(game.players)
    seatings = [[*rivals[:x], watched, *rivals[x + 1 :]] for x in seats] if rivals else None
    tables = [SamplingPlay(game, x) for x in seatings or [[watched] * len(seats)]]
    while games < _FEWEST_GAMES or (games < _MOST_GAMES and decisions < part * _DECISIONS):
        table = tables[games % len(tables)]
        steps = table.run(table.begin(seed, games), MAX_STEPS)[1]
        games, decisions = games + 1, decisions + max(table.decisions, steps)
    rows = []
    for option, offers in offered.items():
        sitting = len(askers[option]) / len(tables)
        counts = np.array([taken[option][number] for number in range(games)]) / sitting
        mean, low, high = intervals.mean(counts)
        if np.isinf(low):  # every game agreed, so allow for three that do not
            unseen = 3 * max(offers / games / sitting, 1) / games
            low, high = mean - unseen, mean + unseen
        often = offers / games / sitting
        rows.append((option, mean, max(low, 0.0), high, often, taken[option].total() / offers))
    found = pd.DataFrame(rows, columns=COLUMNS, dtype=object)
    found = found.astype(dict.fromkeys(COLUMNS[1:], float))
    return found.sort_values("taken", ascending=False, kind="stable", ignore_index=True)


def plain(option: Any) -> Any:
    if type(option) in (str, int, float, bool) or option is None:
        return option
    text = "\n" if isinstance(option, Dist) else str(option)
    return label_of(option) if "\n" in text or " at 0x" in text else text
