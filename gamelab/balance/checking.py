"""`check`: whether a game still meets the targets in a goals file.

A sampled case is looked at again and again, each time on four times as many fresh games, until
every target is settled. Each look is one more chance of a wrong verdict, so its interval is a 99%
one: five looks then call a figure on the wrong side of a bound at most 2.5% of the time.
"""

import math
import re
from collections.abc import Callable
from typing import Any, ClassVar

import pandas as pd

from gamelab import engine
from gamelab.balance.budget import solve_if_affordable
from gamelab.balance.cases import for_case, goals_in, measures_asked, percentages
from gamelab.balance.goal_files import METHODS, OWN, FileName, bots_of, read_terms
from gamelab.balance.goals import FEW_UNFINISHED, Goal, unfinished_in
from gamelab.balance.model import WEAK_BOT, WEAK_BOTS, Model, side_of
from gamelab.balance.runner import PLAYED, Runner, in_case
from gamelab.balance.space import Setting
from gamelab.chance import checks
from gamelab.chance.display import percent
from gamelab.engine import Game, Result, intervals

PASS, FAIL, UNSURE = "pass", "fail", "unsure"
MOST_GAMES = 400_000
#: A length that is the same in this many games is taken to be set by the rules.
_ALL_ALIKE = 10_000
_WHY_WIDER = "Sampled figures have 99% intervals, since each may be looked at several times."
_FIRST_GAMES, _GROWTH = 1000, 4
#: A 99% interval is this much wider than a 95% one.
_WIDER = 2.5758293035489 / intervals.Z
#: If the file does not say who plays, solving may take this many function calls: a few seconds.
_SOLVING = 10_000_000


class Check(pd.DataFrame):
    """A row for each target in each case, with its `verdict`: "pass", "fail" or "unsure".

    `low` and `high` are a sampled figure's 99% interval. `notes` say who played, and any cautions.
    """

    _metadata: ClassVar[list[str]] = ["notes"]
    notes: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        """Whether every target passed. One that cannot be told from noise has not."""
        return bool((self["verdict"] == PASS).all())

    @property
    def finding(self) -> str:
        """The verdicts in a sentence, naming what failed or is in doubt."""
        if self.passed:
            return f"All {len(self)} targets pass" if len(self) > 1 else "The target passes"
        names = pd.Series(map(in_case, self["measure"], self["case"]), self.index)
        said = []
        for verdict, words in (FAIL, "failed"), (UNSURE, "could not be settled"):
            if found := list(names[self["verdict"] == verdict]):
                listed = ", ".join(found[:6]) + " and others" * (len(found) > 6)
                said.append(f"{len(found)} of {len(self)} targets {words}: {listed}")
        return ". ".join(said)

    def _shown(self) -> pd.DataFrame:
        idle = ["case"] * (not self["case"].any()) + ["low", "high", "games"] * (
            not self["games"].any()
        )
        return pd.DataFrame(self).drop(columns=idle)

    def __repr__(self) -> str:
        table = self._shown().to_string(index=False, float_format="{:.4g}".format)
        return "\n".join([f"{self.finding}.", table, *self.notes])

    def _repr_html_(self) -> None:
        """A notebook shows the text, which has the finding and the notes."""


def check(
    model: Any,
    path: FileName,
    *,
    using: Callable[..., Any] | None = None,
    games: int = MOST_GAMES,
    seed: int = 0,
    jobs: int | None = None,
) -> Check:
    """Hold a game, or a model at its defaults, against the targets in a goals file.

    Args:
        path: A TOML file, typed by hand or written by `gl.save(tuning, path)`.
        using: How the game is played, if not as the file says. If neither says, it is solved when
            that is quick, and otherwise played by its first strategy, or at random.
        games: The most to play in each case. A target still inside the noise is then "unsure".
        seed: Another number plays other games.

    >>> import pathlib, tempfile, gamelab as gl
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     goals = pathlib.Path(folder, "goals.toml")
    ...     _ = goals.write_text("[targets]\\nmean = [10, 12]\\nstd = { at_most = 2.5 }")
    ...     check(lambda dice=3: dice @ gl.d(6), goals).finding
    '1 of 2 targets failed: std'
    """
    if isinstance(model, type):
        engine.check_game(model)
    games, seed = checks.one_whole("games", games, 100), checks.one_whole("seed", seed, 0)
    terms = read_terms(path, model)
    if using is None and terms.play.get("using") == OWN:
        raise ValueError(
            f"The goals in {path} were tuned with your own function, and other play would give "
            "other figures. Pass it as using= (--using in a command), or edit [play]."
        )
    players = _Players(using, terms.play, min(games, _FIRST_GAMES), jobs)
    checked = Model(
        model,
        terms.across.names,
        players if using or isinstance(model, Game) else None,
        measures_asked(terms.targets, terms.across.labels),
    )
    cases = terms.across.cases(checked)
    # A tuning has seed 0, so none of these games chose the setting.
    looks = {label: _Looks(Runner(checked, None, seed=seed + 1), x) for label, x in cases.items()}
    seen = pd.concat([look.table for look in looks.values()], ignore_index=True)
    sides: Any = {
        kind: list(dict.fromkeys(x for k in looks.values() for x in k.table.attrs.get(kind, ())))
        for kind in ("seats", "roles")
    }
    seen.attrs = sides | {"knobs": terms.across.names}
    try:
        goals = {x: goals_in(seen, for_case(terms.targets, x, cases), [""]) for x in cases}
        if complaint := max(percentages(each, seen) for each in goals.values()):
            raise ValueError(complaint)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    rows, notes = [], []
    for label, look in looks.items():
        if not goals[label]:
            continue
        found = look.settle({name: goal for (name, _), goal in goals[label].items()}, games)
        rows += [{"case": label} | row for row in found]
        notes += [f"With {label}: {words}" if label else words for words in look.notes]
    table = Check(rows)
    notes += [_WHY_WIDER] * bool(table["games"].any())
    table.notes = tuple(dict.fromkeys([*players.methods, *notes]))
    table.attrs = sides
    return table


class _Players:
    """Plays a game as the caller or the file says, and notes the `methods` of its results."""

    def __init__(self, using: Any, play: dict[str, Any], games: int, jobs: int | None) -> None:
        self._using, self._play, self._games, self._jobs = using, play, games, jobs
        self._too_large: list[Game] = []
        self.methods: list[str] = []

    def __call__(self, game: Any) -> Any:
        answer = engine.averaged(self._using(game)) if self._using else self._played(game)
        if isinstance(answer, Result):
            how = re.sub(r" from [\d,]+ games", "", answer.method)
            self.methods.append(f"The figures are {how}.")
        return answer

    def _played(self, game: Game) -> Result:
        options = dict(self._play)
        if not options and not any(engine.same(game, each) for each in self._too_large):
            if solution := solve_if_affordable(game, _SOLVING, self._jobs):
                return solution
            self._too_large.append(game)
        if not options:
            options = {"using": "simulate", "bots": [*engine.strategies_of(game), "random"][0]}
        method = options.pop("using")
        if "bots" in options:
            options["bots"] = bots_of(game)[options["bots"]]
        options |= {"games": self._games} if method in ("simulate", "best_play") else {}
        options |= {"jobs": self._jobs} if method != "evaluate" else {}
        result: Result = METHODS[method](game, **options)
        if not self._play and result.tallies.get("decisions"):
            self.methods.append(
                "These bots may be weak, so the verdicts may not be the game's. Choose others "
                "under [play]."
            )
        return result


class _Looks:
    """The looks at one case. `table` is the first, and `figures` are the latest."""

    def __init__(self, runner: Runner, case: Setting) -> None:
        self.runner, self.case, self.table = runner, case, runner.apart([case], 1)
        self.figures: Any = self.table.iloc[0].to_dict()
        self.notes: list[str] = []

    def settle(self, goals: dict[str, Goal], limit: int) -> list[Setting]:
        """Each target's row, from the first look that settles them all or the last allowed."""
        runner, own = self.runner, self.figures[PLAYED]
        # A tally that has come up in another case is 0 here, but an absent role has no target.
        if any(name not in self.figures and name in runner.model.wanted for name in goals):
            self.figures = runner.apart([self.case], 1).iloc[0].to_dict()
        if self.figures.get("unfinished", 0) < 1:
            goals = {x: goal for x, goal in goals.items() if x in self.figures or not side_of(x)}
        while True:
            self.notes = []
            rows, last = [self._judge(*target) for target in goals.items()], self.figures[PLAYED]
            scale = min(_GROWTH * last, limit - runner.games) / own if own else 0
            # A look with fewer games than the last would settle nothing more.
            spent = (
                scale * own <= last or runner.games + own * runner.size(goals, scale) > limit + 1
            )
            if spent or all(row["verdict"] != UNSURE for row in rows):
                return self._cautioned(rows, "unfinished" in goals)
            self.figures = runner.confirm(self.case, goals, scale)

    def _judge(self, name: str, goal: Goal) -> Setting:
        figures, games = self.figures, int(self.figures[PLAYED])
        value = low = high = float(figures.get(name, math.nan))
        if games or self.runner.inherited or f"{name}_low" in figures:
            low, high = figures.get(f"{name}_low", -math.inf), figures.get(f"{name}_high", math.inf)
            low, high = value - _WIDER * (value - low), value + _WIDER * (high - value)
            if "unfinished" in figures and engine.measures.is_chance(name):
                low, high = max(low, 0.0), min(high, 1.0)
        fixed = math.isinf(low) if name == "length" else name == "unfinished" and not value
        if fixed and games >= _ALL_ALIKE and not goal.contains((low, high)):
            low = high = value
            self.notes.append(f"{name} was {value:g} in every game, and is taken as fixed.")
        clear = low == high or math.isnan(value) or goal.excludes((low, high))
        verdict = PASS if goal.contains((low, high)) else FAIL if clear else UNSURE
        row = {"measure": name, "at_least": goal.low, "at_most": goal.high, "value": value}
        return row | {"low": low, "high": high, "games": games, "verdict": verdict}

    def _cautioned(self, rows: list[Setting], unfinished_allowed: bool) -> list[Setting]:
        self.notes += [WEAK_BOTS] * (WEAK_BOT in self.figures)
        if flat := [row["measure"] for row in rows if math.isinf(row["low"]) and row["games"]]:
            self.notes.append(f"{' and '.join(flat)} never varied, so {intervals.UNBOUNDED}.")
        if (unfinished := unfinished_in(self.figures)) > 1e-9:
            self.notes.append(f"{percent(unfinished)} of games did not finish.")
        if unfinished > FEW_UNFINISHED and not unfinished_allowed:
            self.notes.append("So no target passes. To allow that, give unfinished a target.")
            return [row | {"verdict": UNSURE} if row["verdict"] == PASS else row for row in rows]
        return rows
