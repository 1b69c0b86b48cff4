"""How often a `Battle` goes as the designer's did, and the stored study of that fit."""

from dataclasses import dataclass, fields, replace
from itertools import product
from typing import Any

from gamelab.chance import checks
from gamelab.engine import Bot, Estimate, Play, estimate, simulate
from gamelab.gamedata import StoredStudy, bundled, pd, survey_table

from .bots.battle import KEEP_GUNS, STRATEGIES, General
from .data import reported
from .game.battle import Battle
from .rules import Forces

#: How far a battle may be from the report, and still be like it. These are ours.
POINTS_WITHIN, UNITS_WITHIN = 3, 2
_FLANK = ["flank first loss", "flank points", "flank gone", "flank enemy lost"]
_FITTED = ["like the report", "loosely like it", "gone"]
#: Both commanders on that flank held on to their pike and cavalry.
_AS_PLAYED = STRATEGIES["melee"]
_STRONGEST = next(iter(STRATEGIES.values()))


@dataclass(frozen=True)
class _Reported(Battle):
    """The battle in which the flank's general rolls the designer's Loss Threshold."""

    flank_threshold: int = 10

    def _muster(self, play: Play) -> Forces:
        forces = super()._muster(play)
        forces[1][0] = forces[1][0]._replace(threshold=self.flank_threshold)
        return forces


def survey(
    game: Battle, bots: Bot | None = None, *, games: int = 1000, seed: int = 0
) -> "pd.DataFrame":
    """The game beside the `reported` battle, by `measure`: a `value`, and its 95% `low` and `high`.

    "King wins", "Parliament wins", "both gone" and "cards in a hand" are of the game as it is. The
    rest are of as many more battles, in which Parliament's divisions have the designer's ten units
    and its flank has his Loss Threshold:

    - "first loss", "points", "as many points": the bound in which the flank first loses units, its
      loss points at that test, and how often they reach his 23.
    - "breaks", "gone", "enemy lost": how often its last unit leaves; if so, in which bound, and how
      many units the division opposite has lost by then.
    - "like the report": it first loses units in bound 4 or 5, with 20 to 26 points, and is gone in
      bound 6, when the enemy has lost 2 to 6. "loosely like it" also admits bounds 5 and 7.

    A mean is left out if fewer than two battles have its figure.

    Args:
        bots: The bot in both seats. By default the strongest plays the game as it is. In the other
            battles they keep their pike and cavalry, as the reported players did.

    >>> found = survey(Battle(), games=50)["value"]
    >>> round(float(found["gone"]))
    6
    """
    if not isinstance(game, Battle):
        raise TypeError(f"game must be a Battle(...), not {game!r:.60}.")
    games, report = checks.one_whole("games", games, 2), reported()
    knobs = {field.name: getattr(game, field.name) for field in fields(Battle)}
    knobs |= {"parliament_units": report["units"], "flank_threshold": report["threshold"]}
    usual = simulate(game, bots or _STRONGEST, games=games, seed=seed).table
    his = simulate(_Reported(**knobs), bots or _AS_PLAYED, games=games, seed=seed).table
    first, points, gone, lost = (column for _, column in his.reindex(columns=_FLANK).items())
    close = (
        first.between(report["bounds"], report["bounds"] + 1)
        & ((points - report["points"]).abs() <= POINTS_WITHIN)
        & ((lost - report["enemy_lost"]).abs() <= UNITS_WITHIN)
    )
    measures: dict[str, Any] = {
        "like the report": close & (gone == report["gone"]),
        "loosely like it": close & ((gone - report["gone"]).abs() <= 1),
        "first loss": first.dropna(),
        "points": points.dropna(),
        "as many points": points.dropna() >= report["points"],
        "breaks": gone.notna(),
        "gone": gone.dropna(),
        "enemy lost": lost.dropna(),
        "cards in a hand": _hands(usual),
        "King wins": usual["share_0"] == 1,
        "Parliament wins": usual["share_1"] == 1,
        "both gone": usual["outcome"] == "tie",
    }
    return survey_table({name: estimate(x) for name, x in measures.items() if len(x) > 1})


def _hands(table: "pd.DataFrame") -> "pd.Series":
    """The mean hand in each battle that came to a melee."""
    counts = table.reindex(columns=["cards played", "melees"])
    return (counts["cards played"] / counts["melees"] / 2).dropna()


def study() -> "pd.DataFrame":
    """Stored results of `survey`, by `game` (a variant in studied.toml), `approach` and `charge`.

    The game "grid" is the search over those two knobs. The others add "melee v fire": the share of
    a general who spends on melees against one who spends on fire, over both seats. "as fitted"
    also has each way of spending against none: "melee v hoard", "fire v hoard", "morale v hoard".
    `python -m gamelab.games.ecw` makes them again, in about eight minutes.

    >>> found = study().query("game == 'as fitted'").set_index("measure")["value"]
    >>> round(float(found["gone"]))
    6
    """
    return STUDY.read()


def match(game: Battle, bot: Bot, rival: Bot, games: int, seed: int) -> Estimate:
    """The bot's share, with the same dice in each seat."""
    attacking, defending = (
        simulate(game, seated, games=games, seed=seed).table[f"share_{seat}"]
        for seat, seated in enumerate([[bot, rival], [rival, bot]])
    )
    return estimate((attacking + defending) / 2, share=True)


def _rows(game: Battle, found: "pd.DataFrame") -> "pd.DataFrame":
    return found.reset_index().assign(approach=game.approach, charge=game.charge).round(4)


def _recipe(name: str) -> "pd.DataFrame":
    # Each has its own dice, so the fit is measured on battles that did not choose it.
    game, seed = STUDY.games()[name], list(STUDY.games()).index(name)
    if name == "grid":
        grid = (replace(game, approach=a, charge=c) for a, c in product(range(2, 6), range(7)))
        return pd.concat(
            _rows(each, survey(each, games=2000, seed=seed).loc[_FITTED]) for each in grid
        )
    found = survey(game, games=4000, seed=seed)
    rivals = STRATEGIES["melee, keep guns"], STRATEGIES["fire, keep guns"]
    games = 8000 if name == "as fitted" else 1500  # melee and fire are close there
    found.loc["melee v fire"] = match(game, *rivals, games, seed)
    if name == "as fitted":
        hoarder = General(None, KEEP_GUNS)
        for use in ("melee", "fire", "morale"):
            found.loc[f"{use} v hoard"] = match(game, General(use, KEEP_GUNS), hoarder, games, seed)
    return _rows(game, found)


_COLUMNS = ["game", "approach", "charge", "measure", "value", "low", "high"]
STUDY = StoredStudy(bundled("data") / "ecw" / "studied.csv", Battle, _COLUMNS, _recipe)
