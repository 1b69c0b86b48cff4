"""Many settings of the assumed knobs that end the war in 1973, and other policies under each.

Settings are drawn evenly from every assumed range. One fits if, under historical tactics, a first
game ends within `SCREEN` and `FIT_GAMES` more are all lost by the Free World, on average in 1973.
Every result that is kept comes from fresh dice, so the luck of being chosen is not in it.
"""

import dataclasses
import os
from collections.abc import Iterator
from random import Random
from typing import Any, NamedTuple

from gamelab.chance import checks
from gamelab.engine import SamplingPlay, knobs_of
from gamelab.gamedata import atomic_write, bundled, pd, read_toml

from .bots import Commander
from .game import Vietnam
from .models import REFORMS, reform_plans
from .state import FIRST_YEAR, FREE_WORLD, PHASES, QUARTERS

STORED = bundled("data") / "vietnam" / "study.toml"
SETTINGS = 60
SCREEN, TARGET, FIT_GAMES = (30, 39), (33, 36), 5
BASE_GAMES, TRIAL_GAMES, SET_GAMES = 12, 6, 4
MECHANISATION_YEARS = (1966, 1968, 1972, 1974, 1976)
ENDINGS = {"f": "Free World lasts", "s": "South collapses", "u": "US gives up"}
INITIALS = {reform[0]: reform for reform in REFORMS}
TACTICS = {
    "historical": Commander(),
    "no air support": Commander(air=False),
    "hold and pacify": Commander(pacify=True, air=False),
}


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


def study(path: str | os.PathLike[str] | None = None) -> Study:
    """The stored study, which `python -m gamelab.games.vietnam` makes afresh. It is all sampled.

    `settings` has a row for each setting that fits 1973, out of `tried`, and `game(setting)`
    builds one. `games` has a row for each game played under them. `influence` is each knob's
    rank correlation with the length of the war, over all the settings tried.

    Args:
        path: A study of your own, written by that command with `--to PATH`.

    >>> found = study()
    >>> len(found.settings), found.games["plan"].nunique()
    (60, 171)
    """
    path = STORED if path is None else path
    content = read_toml(path)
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
        for code in codes.split():
            quarters, lasts = int(code[:-1]), code[-1] == "f"
            if not 1 <= quarters <= QUARTERS:
                raise ValueError(f"{trial} has a game of {quarters} quarters")
            yield {
                "setting": setting,
                "trial": trial.rpartition("=")[0] or trial,
                "plan": bot.reforms,
                "reforms": " + ".join(r for r in REFORMS if r in bot.reforms) or "none",
                "mechanisation": year,
                "quarters": quarters,
                "ending": ENDINGS[code[-1]],
                "lasts": lasts,
                "decisive": not lasts and FIRST_YEAR + (quarters - 1) // 4 < year,
            }


def _trial(name: str) -> tuple[dict[str, Any], Commander]:
    """The knobs to change, and the bot, for "historical", "reforms=AM" or "mechanisation=1968"."""
    kind, _, value = name.partition("=")
    if kind == "reforms":
        return {}, Commander(reforms=[INITIALS[letter] for letter in value])
    return ({kind: int(value)}, Commander()) if kind == "mechanisation" else ({}, TACTICS[name])


def trials(number: int) -> dict[str, int]:
    """How many games of each trial this fit plays. A set of reforms cycles through its orders."""
    games = dict.fromkeys(TACTICS, TRIAL_GAMES) | {"historical": BASE_GAMES}
    games |= {f"mechanisation={year}": TRIAL_GAMES for year in MECHANISATION_YEARS}
    sets: dict[frozenset[str], list[str]] = {}
    for plan in reform_plans()[1:]:
        sets.setdefault(frozenset(plan), []).append("reforms=" + "".join(r[0] for r in plan))
    for orders in sets.values():
        Random(0).shuffle(orders)
        for turn in range(number * SET_GAMES, (number + 1) * SET_GAMES):
            name = orders[turn % len(orders)]
            games[name] = games.get(name, 0) + 1
    return games


def campaigns(game: Vietnam, trial: str, games: int, seed: int) -> list[str]:
    """Each game's quarters and ending, as "34s". They are the games that `simulate` would play.

    `simulate` first plays trial games to check the rules, which would double the cost of so few.
    """
    changes, bot = _trial(trial)
    play = SamplingPlay(dataclasses.replace(game, **changes) if changes else game, [bot, bot])
    codes = []
    for number in range(games):
        end, steps = play.run(play.begin(seed, number), QUARTERS * len(PHASES))
        assert end is not None
        fallen = "u" if play.levels["South Vietnamese morale"] else "s"
        codes.append(f"{steps // len(PHASES)}{'f' if end.winner == FREE_WORLD else fallen}")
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
    codes = campaigns(game, "historical", FIT_GAMES, seed)
    mean = sum(int(code[:-1]) for code in codes) / FIT_GAMES
    return TARGET[0] <= mean <= TARGET[1] and not any(code[-1] == "f" for code in codes)


def regenerate(path: str | os.PathLike[str], settings: int = SETTINGS) -> None:
    """Fit, play every trial under every fit, and write the results."""
    dice = Random(1973)
    screened: list[dict[str, Any]] = []
    fits: list[dict[str, Any]] = []
    while len(fits) < settings:
        if len(screened) > 500 * settings:
            raise ValueError("Too few settings in the assumed ranges end the war in 1973.")
        game = Vietnam(**(setting := _draw(dice)))
        quarters = int(campaigns(game, "historical", 1, 2 * len(screened))[0][:-1])
        if SCREEN[0] <= quarters <= SCREEN[1] and _fits(game, 2 * len(screened) + 1):
            fits.append(setting)
        screened.append(setting | {"quarters": quarters})
    influence = pd.DataFrame(screened).rank().corr()["quarters"].drop("quarters")
    lines = [
        "# Simulated games. `python -m gamelab.games.vietnam` writes this file.",
        "# Each is its length in quarters, then f (the Free World lasts), s (South Vietnamese",
        "# morale reaches 0) or u (only US morale does). Reforms are given by their initials.",
        f"format = 1\ntried = {len(screened)}\n\n[influence]",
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
