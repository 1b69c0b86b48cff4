"""`check_luck`: whether what happened fits a model.

Two outcomes get the exact binomial test. More get Pearson's statistic, ranked among seeded logs
drawn from the model, which stays valid for small counts. A sampled model is itself uncertain, so
its games and the log's are pooled and dealt out again instead.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from gamelab._lazy import stats
from gamelab.balance.playtests.logs.entries import RESULTS, TIES
from gamelab.balance.playtests.verdicts import LEVEL
from gamelab.chance import Dist, Odds, checks
from gamelab.chance.display import percent
from gamelab.engine import Result, given_seat_names, intervals
from gamelab.sheets.columns import key

_DRAWS = 20_000
_MOST_GROUPS = 12


@dataclass(frozen=True, eq=False, repr=False)
class Luck:
    """`p` is how often the model strays as far as the log did. `table` shows them both."""

    p: float
    table: pd.DataFrame
    finding: str
    reason: str
    #: What a reader sees for an outcome in `table`, if the game names its seats.
    names: Mapping[Any, str] = field(default_factory=dict)

    @property
    def verdict(self) -> str:
        """The finding and its reason, in plain words."""
        return f"{self.finding}. {self.reason}"

    @property
    def fits(self) -> bool:
        """Whether luck could explain the log, at the 5% level."""
        return self.p >= LEVEL

    def __repr__(self) -> str:
        return self.verdict


def check_luck(seen: Any, model: Any, *, first_seat: int | None = None) -> Luck:
    """Bad luck, or a broken rule? Hold what happened against a model.

    Args:
        seen: Outcomes, or their counts as a dict or from `value_counts()`.
        model: A chance or `Odds`, for True and False or "win", "tie" and "loss"; a `Dist`, for its
            own outcomes; or a `Result`, for winning seats, by number or name, and "tie".
        first_seat: Whether the log counts seats from 0 or 1, if it does not show that itself.

    >>> check_luck({"win": 12, "loss": 8}, 0.5).fits
    True
    >>> check_luck({"win": 120, "loss": 80}, 0.5).fits
    False
    """
    counts, blanks = _count(seen)
    chances, counts = _align(counts, model, first_seat)
    seats = given_seat_names(model.game) if isinstance(model, Result) else ()
    names = {outcome: f"{seat} wins" for outcome, seat in zip(chances, seats, strict=False)}
    sampled = int(getattr(model, "games", 0))
    games = sum(counts.values())
    outcomes = [x for x in dict.fromkeys([*chances, *counts]) if chances.get(x) or counts[x]]
    never = [x for x in outcomes if not chances.get(x)]
    table = pd.DataFrame(
        {
            "count": [counts[x] for x in outcomes],
            "model": [float(chances.get(x, 0)) for x in outcomes],
        },
        index=pd.Index(outcomes, tupleize_cols=False),
    )
    impossible = bool(never) and not sampled and not getattr(model, "cut", 0)
    if isinstance(model, Dist) and model.numeric:
        table = _grouped(table.sort_index(), games)
    table.index.name = "outcome"
    p = 0.0 if impossible else _p_value(table, sampled)
    table["seen"] = table["count"] / games
    table[["low", "high"]] = [intervals.wilson(share, games) for share in table["seen"]]
    if impossible:
        finding = f'Not luck: "{names.get(never[0], never[0])}" came up'
        reason = "The model says that it cannot."
    else:
        finding, reason = _verdict(table.rename(index=names) if names else table, games, p)
        if len(table) < len(outcomes):
            reason += f" Only {len(table)} ranges of outcomes were tested, not each one in them."
    reason += f" Blanks left out: {blanks:,}." if blanks else ""
    return Luck(p, table, finding, reason, names)


def _count(seen: Any) -> tuple[Counter[Any], int]:
    if isinstance(seen, str | pd.DataFrame) or not isinstance(seen, Iterable):
        raise TypeError(
            f"seen must be one column of outcomes or a dict of counts, not {seen!r:.60}."
        )
    if isinstance(seen, pd.Series) and seen.name == "count":
        seen = seen.to_dict()
    if isinstance(seen, Mapping):
        counts = Counter({x: checks.one_whole(f"seen[{x!r}]", n) for x, n in seen.items()})
    else:
        counts = Counter(seen)
    blanks = sum(counts.pop(x) for x in list(counts) if pd.isna(x) is True)
    if not counts.total():
        raise ValueError("seen has no outcomes in it.")
    return +counts, blanks


def _align(
    counts: Counter[Any], model: Any, first_seat: int | None
) -> tuple[dict[Any, float], Counter[Any]]:
    """The model's chances and the log's counts, under the same names."""
    words: dict[str, Any]
    chances: dict[Any, float]
    if isinstance(model, Result):
        players = model.game.players
        first = _first_seat({key(x) for x in counts}, players, first_seat)
        words = {str(seat + first): f"seat {seat + first} wins" for seat in range(players)}
        chances = dict(zip(words.values(), model.win, strict=True))
        seats = map(key, given_seat_names(model.game))
        words = dict(zip(seats, chances, strict=False)) | words
        chances |= {"tie": model.tie, "lost": model.lost, "unfinished": model.unfinished}
        words |= dict.fromkeys(TIES, "tie") | {"lost": "lost", "unfinished": "unfinished"}
    elif isinstance(model, Dist):
        if model.shape:
            raise ValueError(f"model is a batch of shape {model.shape}; choose one setting.")
        chances = dict(zip(model.outcomes.tolist(), model.chances.tolist(), strict=True))
        words = {key(x): x for x in chances}
        if model.numeric:
            words |= {key(x): x for x in counts if isinstance(x, Real) and key(x) not in words}
            words |= {"true": 1, "false": 0}
    elif isinstance(model, Odds | Real):
        parts = checks.chance("model", model)
        if parts.size not in (1, 3) or parts.ndim > 1:
            raise ValueError("model is a batch of Odds; choose one setting.")
        words = dict(RESULTS)
        if isinstance(model, Odds):
            chances = dict(zip(Odds._fields, parts.tolist(), strict=True))
            if model.tie and any(key(x) == "false" for x in counts):
                return _align(counts, float(model.win), None)
        else:
            chances = {"win": float(parts), "no win": 1 - float(parts)}
            words = {word: "win" if x == "win" else "no win" for word, x in words.items()}
    else:
        raise TypeError(f"model must be a Result, Odds, a Dist or a chance, not {model!r:.60}.")
    named: Counter[Any] = Counter()
    for outcome, count in counts.items():
        if key(outcome) not in words:
            hint = checks.suggestion(outcome, words)
            raise ValueError(f"seen has {outcome!r:.60}, which the model does not know. {hint}")
        named[words[key(outcome)]] += count
    return chances, named


def _first_seat(said: set[str], players: int, given: int | None) -> int:
    if given is not None:
        return checks.one_whole("first_seat", given, 0, 1)
    if "0" not in said and str(players) not in said and any(map(str.isdigit, said)):
        raise ValueError("seen may count seats from 0 or 1. Pass first_seat=0 or first_seat=1.")
    return int("0" not in said)


def _grouped(table: pd.DataFrame, games: int) -> pd.DataFrame:
    """Neighbouring numbers joined, since many rare outcomes would hide a shift in all of them."""
    most = min(max(games // 5, 2), _MOST_GROUPS)
    if len(table) <= most:
        return table
    middle = table["model"].cumsum() - table["model"] / 2
    groups = table.groupby(np.minimum(middle.to_numpy() * most, most - 1).astype(int))
    spans = [dict.fromkeys([f"{part.index[0]:g}", f"{part.index[-1]:g}"]) for _, part in groups]
    return groups.sum().set_axis([" to ".join(span) for span in spans])


def _p_value(table: pd.DataFrame, sampled: int) -> float:
    counts, chances = table["count"].to_numpy(), table["model"].to_numpy()
    games, rng = int(counts.sum()), np.random.default_rng(0)
    chances = chances / chances.sum()
    if sampled:
        theirs = np.rint(chances * sampled).astype(int)
        if len(counts) == 2:
            return float(stats.fisher_exact([counts, theirs]).pvalue)
        draws = rng.multivariate_hypergeometric(counts + theirs, games, _DRAWS)
        chances = (counts + theirs) / (counts + theirs).sum()
    elif len(counts) == 2:
        return float(stats.binomtest(int(counts[0]), games, chances[0]).pvalue)
    else:
        draws = rng.multinomial(games, chances, _DRAWS)
    expected = np.maximum(games * chances, 1e-30)
    gaps = ((np.vstack([counts, draws]) - expected) ** 2 / expected).sum(axis=1)
    return float(np.mean(gaps >= gaps[0] * (1 - 1e-9)))


def _verdict(table: pd.DataFrame, games: int, p: float) -> tuple[str, str]:
    gaps = (table["seen"] - table["model"]).abs()
    if p < LEVEL:  # name the outcome that luck explains least, which may be a rare one
        gaps /= (table["model"] * (1 - table["model"])).clip(lower=1e-12) ** 0.5
    row = table.iloc[int(np.argmax(gaps >= gaps.max() * (1 - 1e-9) - 1e-12))]
    often = "under 0.1%" if p < 0.001 else f"about {percent(p if p < 0.1 else round(p, 2))}"
    return (
        f"{'Could be luck' if p >= LEVEL else 'Hard to put down to luck'}: "
        f'"{row.name}" came up in {row["count"]:,.0f} of {games:,} ({percent(row["seen"])}), '
        f"where the model gives {percent(row['model'])}",
        f"If the model is right, {often} of logs this long stray as far.",
    )
