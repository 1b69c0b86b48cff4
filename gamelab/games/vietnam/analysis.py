"""Many settings of the assumed knobs that end the war in 1973, and other policies under each.

Settings are drawn evenly from every assumed range. One fits if, under historical tactics, a first
game ends within `SCREEN` and `FIT_GAMES` more are all lost by the Free World, on average in 1973.
Every result that is kept comes from fresh dice, so the luck of being chosen is not in it.

No Bombing and Low Tech forbid air support, which a player may also just decline. So every set of
reforms is played twice: with air support for as long as it is allowed, and with none from 1965.
"""

import dataclasses
import math
import os
import re
from collections.abc import Iterator
from functools import cache
from itertools import product
from random import Random
from typing import Any, NamedTuple

from gamelab.chance import checks
from gamelab.engine import SamplingPlay, knobs_of
from gamelab.gamedata import atomic_write, bundled, one_of, pd, read_toml

from .bots import STRATEGIES, Commander
from .game import Vietnam
from .models import ARVN_REFORM, LOW_TECH, MARKET_REFORM, NO_BOMBING, PHOENIX, REFORMS, reform_plans
from .state import FIRST_YEAR, FREE_WORLD, PHASES, QUARTERS

STORED = bundled("data") / "vietnam" / "study.toml"
FORMAT, SETTINGS = 2, 60
SCREEN, TARGET, FIT_GAMES = (30, 39), (33, 36), 5
BASE_GAMES, TRIAL_GAMES, YEAR_GAMES, SET_GAMES = 24, 12, 6, 4
MECHANISATION_YEARS = (1966, 1968, 1972, 1974, 1976)
ENDINGS = {"f": "Free World lasts", "s": "South collapses", "u": "US gives up"}
INITIALS = {reform[0]: reform for reform in REFORMS}
TACTICS = STRATEGIES | {"pacify and bomb": Commander(pacify=True)}
#: The two kinds of trial for a plan of reforms, and whether each calls for air support.
ARMS = {"reforms": True, "reforms without air": False}
#: For each reform, the plan that has it and the plan that lacks only it.
STEPS: dict[str, tuple[tuple[str, ...], ...]] = {
    **{reform: ((reform,), ()) for reform in (NO_BOMBING, LOW_TECH, PHOENIX, ARVN_REFORM)},
    MARKET_REFORM: ((ARVN_REFORM, MARKET_REFORM), (ARVN_REFORM,)),
}
#: Quarters, ending and, since format 2, the morale that a surviving Free World has left.
CODE = re.compile(r"(\d+)([su]|f(\d+)?)")


class Study(NamedTuple):
    settings: "pd.DataFrame"
    games: "pd.DataFrame"
    influence: "pd.Series"
    tried: int

    def game(self, setting: int) -> Vietnam:
        """The game at one of the fitted settings."""
        setting = checks.one_whole("setting", setting, 0, len(self.settings) - 1)
        knobs: Any = self.settings.to_dict("records")[setting]
        return Vietnam(**knobs)

    def gains(self, games: "pd.DataFrame", by: Any) -> "pd.DataFrame":
        """Mean quarters gained on historical tactics in these games: settings down, `by` across."""
        historical = self.games[self.games["trial"] == "historical"]
        lengths = games.pivot_table("quarters", "setting", by)
        return lengths.sub(historical.groupby("setting")["quarters"].mean(), axis=0)

    def effects(self, of: str = "quarters", *, air: bool = False) -> "pd.DataFrame":
        """What each change does on its own: settings down, changes across.

        "not bombing" is set against historical tactics. Each reform, taken in 1965, and
        "pacifying" are set against the same bot without them, so none has the credit for ending
        air support. Market Reform follows ARVN Reform, and is set against that.

        Args:
            of: "quarters", "lasts" or "margin".
            air: Whether both of those bots bomb, or neither. No Bombing and Low Tech cannot, so
                they are then left out, as is any change that the study did not try.

        >>> list(study().effects(air=True))
        ['not bombing', 'Phoenix', 'ARVN Reform', 'Market Reform', 'pacifying']
        """
        one_of("of", of, ("quarters", "lasts", "margin"))
        checks.flag("air", air)
        games = self.games[self.games["mechanisation"] == Vietnam.mechanisation]
        if games[of].isna().any():
            raise ValueError(
                f"of={of!r} is not in a study of format 1. Ask for 'quarters' or 'lasts', or make "
                "it afresh with python -m gamelab.games.vietnam."
            )
        bombs = games["air"] & ~games["plan"].isin([(NO_BOMBING,), (LOW_TECH,)])
        by_bot = games.groupby(["plan", bombs, "pacify"])
        means = {bot: rows.groupby("setting")[of].mean() for bot, rows in by_bot}
        pairs: dict[str, Any] = {"not bombing": [((), False, False), ((), True, False)]}
        pairs |= {name: [(plan, air, False) for plan in plans] for name, plans in STEPS.items()}
        pairs["pacifying"] = [((), air, True), ((), air, False)]
        return pd.DataFrame(
            {name: means[a] - means[b] for name, (a, b) in pairs.items() if {a, b} <= set(means)}
        )


def study(path: str | os.PathLike[str] | None = None) -> Study:
    """The stored study, which `python -m gamelab.games.vietnam` makes afresh. It is all sampled.

    `settings` has a row for each setting that fits 1973, out of `tried`, and `game(setting)`
    builds one. `games` has a row for each game played under them, with the bot's `plan`, `air` and
    `pacify`; its `margin` is the lower morale at the end, rounded up. `effects()` parts not bombing
    from the reforms. `influence` is each knob's rank correlation with the length of the war, over
    all the settings tried.

    Args:
        path: A study of your own, written by that command with `--to PATH`.

    >>> found = study()
    >>> len(found.settings), found.games["plan"].nunique()
    (60, 171)
    """
    path = STORED if path is None else path
    content = read_toml(path, newest=FORMAT)
    try:
        fits = content["fit"]
        for fit in fits:
            Vietnam(**fit["knobs"])
        rows = [row for number, fit in enumerate(fits) for row in _rows(number, fit["results"])]
        settings = pd.DataFrame([fit["knobs"] for fit in fits]).rename_axis("setting")
        influence = pd.Series(content["influence"], dtype=float)
        return Study(settings, pd.DataFrame(rows), influence, int(content["tried"]))
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise ValueError(
            f"{path} is not a study that gamelab can read ({error!r:.200}). "
            "python -m gamelab.games.vietnam makes it afresh."
        ) from None


def _rows(setting: int, results: dict[str, str]) -> Iterator[dict[str, Any]]:
    for trial, codes in results.items():
        game, bot = _trial(trial)
        year = game.get("mechanisation", Vietnam.mechanisation)
        reforms = " + ".join(r for r in REFORMS if r in bot.reforms) or "none"
        for code in codes.split():
            quarters, ending, margin = _decode(code)
            lasts = ending == "f"
            yield {
                "setting": setting,
                "trial": trial.rpartition("=")[0] or trial,
                "plan": bot.reforms,
                "reforms": reforms,
                "mechanisation": year,
                "quarters": quarters,
                "ending": ENDINGS[ending],
                "lasts": lasts,
                "decisive": not lasts and FIRST_YEAR + (quarters - 1) // 4 < year,
                "air": bot.air,
                "pacify": bot.pacify,
                "margin": margin,
            }


def _decode(code: str) -> tuple[int, str, float]:
    found = CODE.fullmatch(code)
    if not found or not 1 <= int(found[1]) <= QUARTERS:
        raise ValueError(f"{code} is not a game such as 34s or 44f12")
    ending = found[2][0]
    return int(found[1]), ending, float(found[3] or "nan") if ending == "f" else 0.0


@cache
def _trial(name: str) -> tuple[dict[str, Any], Commander]:
    """The knobs to change, and the bot, for "historical", "reforms=AM" or "mechanisation=1968"."""
    kind, _, value = name.partition("=")
    if kind in ARMS:
        return {}, Commander(reforms=[INITIALS[letter] for letter in value], air=ARMS[kind])
    return ({kind: int(value)}, Commander()) if kind == "mechanisation" else ({}, TACTICS[name])


def trials(number: int) -> dict[str, int]:
    """How many games of each trial this fit plays. A set of reforms cycles through its orders."""
    games = dict.fromkeys(TACTICS, TRIAL_GAMES)
    games |= dict.fromkeys(("historical", "no air support"), BASE_GAMES)
    games |= {f"mechanisation={year}": YEAR_GAMES for year in MECHANISATION_YEARS}
    sets: dict[frozenset[str], list[tuple[str, ...]]] = {}
    for plan in reform_plans()[1:]:
        sets.setdefault(frozenset(plan), []).append(plan)
    for orders in sets.values():
        Random(0).shuffle(orders)
        count = TRIAL_GAMES if orders[0] in [plan for plan, _ in STEPS.values()] else SET_GAMES
        for arm, turn in product(ARMS, range(number * count, (number + 1) * count)):
            name = f"{arm}={''.join(reform[0] for reform in orders[turn % len(orders)])}"
            games[name] = games.get(name, 0) + 1
    return games


def campaigns(game: Vietnam, trial: str, games: int, seed: int) -> list[str]:
    """Each game as a code, such as "34s" or "44f12". They are those that `simulate` would play.

    `simulate` first plays trial games to check the rules, which would double the cost of so few.
    """
    changes, bot = _trial(trial)
    play = SamplingPlay(dataclasses.replace(game, **changes) if changes else game, [bot, bot])
    codes = []
    for number in range(games):
        end, steps = play.run(play.begin(seed, number), QUARTERS * len(PHASES))
        assert end is not None
        fallen = "u" if play.levels["South Vietnamese morale"] else "s"
        ending = f"f{math.ceil(min(play.levels.values()))}" if end.winner == FREE_WORLD else fallen
        codes.append(f"{steps // len(PHASES)}{ending}")
    return codes


def seed_of(number: int, trial: str) -> int:
    return int(Random(f"{number} {trial}").random() * 2**53)


def _draw(dice: Random) -> dict[str, Any]:
    setting = {}
    for name, (low, high, choices, assumed) in knobs_of(Vietnam()).items():
        if assumed and type(low) is float:
            setting[name] = round(dice.uniform(low, high), 3)
        elif assumed:
            setting[name] = dice.choice(choices or range(low, high + 1))
    return setting


def _fits(game: Vietnam, seed: int) -> bool:
    quarters, endings, _ = zip(
        *map(_decode, campaigns(game, "historical", FIT_GAMES, seed)), strict=True
    )
    return TARGET[0] <= sum(quarters) / FIT_GAMES <= TARGET[1] and "f" not in endings


def regenerate(path: str | os.PathLike[str], settings: int = SETTINGS) -> None:
    """Fit, play every trial under every fit, and write the results."""
    dice = Random(1973)
    screened: list[dict[str, Any]] = []
    fits: list[dict[str, Any]] = []
    while len(fits) < settings:
        if len(screened) > 500 * settings:
            raise ValueError("Too few settings in the assumed ranges end the war in 1973.")
        game = Vietnam(**(setting := _draw(dice)))
        quarters = _decode(campaigns(game, "historical", 1, 2 * len(screened))[0])[0]
        if SCREEN[0] <= quarters <= SCREEN[1] and _fits(game, 2 * len(screened) + 1):
            fits.append(setting)
        screened.append(setting | {"quarters": quarters})
    influence = pd.DataFrame(screened).rank().corr()["quarters"].drop("quarters")
    play_out(path, fits, influence, len(screened))


def play_out(
    path: str | os.PathLike[str], fits: list[dict[str, Any]], influence: "pd.Series", tried: int
) -> None:
    """Play every trial under settings that are already fitted, and write the study."""
    lines = [
        "# Simulated games. `python -m gamelab.games.vietnam` writes this file.",
        "# Each is its length in quarters, then s (South Vietnamese morale reaches 0), u (only",
        "# US morale does) or f (the Free World lasts) and the lower morale left, rounded up.",
        "# Reforms are given by their initials.",
        f"format = {FORMAT}\ntried = {tried}\n\n[influence]",
        *(f"{name} = {value:.4f}" for name, value in influence.items()),
    ]
    for number, setting in enumerate(fits):
        knobs = ", ".join(f"{name} = {str(value).lower()}" for name, value in setting.items())
        lines.append(f"\n[[fit]]\nknobs = {{ {knobs} }}\n[fit.results]")
        game = Vietnam(**setting)
        for trial, games in trials(number).items():
            codes = campaigns(game, trial, games, seed_of(number, trial))
            lines.append(f'"{trial}" = "{" ".join(codes)}"')
    atomic_write(path, "\n".join(lines) + "\n")
