"""Games needed to tune ten or more knobs.

Each game's true chances are known, so an answer is judged by those and not by its own figures. To
afford the peers' millions of games, endings are drawn straight from those chances, which `clock`
holds against real play. The peers are Optuna's default sampler and the evolution strategy that
`tune` keeps for a few knobs. The parts are guided, optuna, evolution and clock.
"""

import itertools
import math
import warnings
from dataclasses import replace
from functools import partial
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import optuna
from harness import run_cases, timed
from tuning_games import Arena, Dungeon, Realm, drawn, edges, numbers_of

import gamelab as gl
from gamelab import engine
from gamelab.balance.space import declared_range

SEEDS, NEEDED = range(10), 9
TRIALS = 500


def survival(score):
    return {f"past_{room}": score.at_least(room) for room in (4, 6, 8, 10)}


class Task(NamedTuple):
    game: gl.Game
    targets: dict
    players: tuple = ()

    def cases(self, setting):
        game = replace(self.game, **setting)
        return [replace(game, players=count) for count in self.players] or [game]

    def using(self, games, seed):
        play = partial(drawn, games=games, seed=seed)
        # The dungeon is asked about in plain numbers, which come with no intervals.
        return play if "edge" in self.targets else lambda game: survival(play(game).score[0])

    def miss(self, measured):
        """The worst figure's distance from the middle of its range, in half-widths."""
        ranges = [(x, self.targets.get(name, self.targets.get("edge"))) for name, x in measured]
        return max(abs(2 * x - low - high) / (high - low) for x, (low, high) in ranges)

    def is_met(self, setting):
        def truth(game):
            if "edge" in self.targets:
                return edges(game)
            return survival(gl.die({end.scores[0]: p for end, p in game.endings().items()}))

        return self.miss([x for game in self.cases(setting) for x in truth(game).items()]) <= 1

    def tune(self, games, seed, **options):
        return gl.tune(
            self.game,
            numbers_of(self.game),
            using=options.pop("using", self.using(games, seed)),
            targets=self.targets,
            across={"players": self.players} if self.players else None,
            strict=False,
            **options,
        )


LOPSIDED = Realm(3, 4, 12, 6, 9, 6, 9, 3, 12, 2, 10)
CURVE = {"past_4": (0.83, 0.87), "past_6": (0.63, 0.67), "past_8": (0.48, 0.52)}
TASKS = {
    "five factions": Task(LOPSIDED, {"edge": (-0.02, 0.02)}, (3, 4)),
    "six heroes": Task(Arena(), {"edge": (-0.03, 0.03)}),
    "ten rooms": Task(Dungeon(), CURVE | {"past_10": (0.23, 0.27)}),
}


def searched(task, games, **options):
    """The seeds in which `tune` truly met the targets, and its mean games, confirmation and all."""
    found = [task.tune(games, seed, **options) for seed in SEEDS]
    return sum(task.is_met(x.best) for x in found), np.mean([x.games for x in found])


def with_optuna(task, games, seed):
    """After each trial, whether the best so far truly meets the targets."""

    def objective(trial):
        spans = {knob: declared_range(task.game, knob) for knob in numbers_of(task.game)}
        setting = {knob: trial.suggest_int(knob, x[0], x[-1]) for knob, x in spans.items()}
        answers = map(task.using(games, seed * TRIALS + trial.number), task.cases(setting))
        measured = [x if isinstance(x, dict) else engine.measures.of(x) for x in answers]
        return task.miss(
            [x for each in measured for x in each.items() if x[0][:4] in ("edge", "past")]
        )

    sampler = type(optuna.create_study().sampler)(seed=seed)
    study = optuna.create_study(sampler=sampler)
    study.enqueue_trial({knob: getattr(task.game, knob) for knob in numbers_of(task.game)})
    study.optimize(objective, TRIALS)
    least, met = math.inf, []
    for trial in study.trials:
        met.append(task.is_met(trial.params) if trial.value < least else met[-1])
        least = min(least, trial.value)
    return met


def say(search, met, games):
    print(f"{search}: {met} of {len(SEEDS)} seeds, {games:,.0f} games", flush=True)


def guided():
    for name, task in TASKS.items():
        say(f"{name}, guided", *searched(task, 2000))


def optuna_needs():
    for (name, task), games in itertools.product(TASKS.items(), (500, 2000, 8000)):
        met = np.sum([with_optuna(task, games, seed) for seed in SEEDS], axis=0)
        # Optuna is stopped at its luckiest moment, and pays for no confirmation.
        trials = 1 + int(np.argmax(met >= NEEDED)) if met.max() >= NEEDED else TRIALS
        say(f"{name}, Optuna at {games}", met.max(), trials * games * len(task.cases({})))


def evolution():
    sizes = (500, 125), (2000, 125), (500, 500), (2000, 250), (2000, 500), (8000, 500)
    with patch("gamelab.balance.tuning.search.MANY_KNOBS", math.inf):
        for (name, task), (games, budget) in itertools.product(TASKS.items(), sizes):
            say(f"{name}, evolution at {games} by {budget}", *searched(task, games, budget=budget))


def clock():
    for task in TASKS.values():
        played = gl.simulate(task.game, games=20_000)
        if "edge" in task.targets:
            pairs = [(engine.measures.of(played)[x], true) for x, true in edges(task.game).items()]
        else:
            pairs = [(played.score[0].p(x.scores[0]), p) for x, p in task.game.endings().items()]
        assert max(abs(seen - true) for seen, true in pairs) < 0.02
    task = TASKS["five factions"]
    for game, fewest in (LOPSIDED, False), (Realm(), True):
        for seed in range(3):
            play = partial(gl.simulate, games=2000, seed=seed)
            tune = partial(
                task._replace(game=game).tune, 0, seed, using=play, fewest_changes=fewest
            )
            seconds, found = timed(tune)
            print(
                f"five factions really played, fewest_changes={fewest}:",
                f"{seconds:.0f} s, {found.games:,} games,",
                f"{len(found.changes)} changes,",
                f"{found.verdict}, and truly",
                "meets" if task._replace(game=game).is_met(found.best) else "misses",
                flush=True,
            )


if __name__ == "__main__":
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    warnings.simplefilter("error", RuntimeWarning)
    parts = {"guided": guided, "optuna": optuna_needs, "evolution": evolution, "clock": clock}
    run_cases(parts)
