"""Everything that a program can reach, found as a program finds it: by calling public names."""

import argparse
import contextlib
import functools
import inspect
import io
import json
import pkgutil
import re
import runpy
import tempfile
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pandas as pd
from api_record import Api

import gamelab as gl
import gamelab.games
from gamelab.games import austerlitz, britannia, cromwell, ecw, impulse, royal_house, ur, vietnam

#: Inner names that the manual gives by their full paths.
DOCUMENTED = [
    "gamelab.chance.notation.NotationError",
    "gamelab.charts.canvas.Caption",
    "gamelab.charts.canvas.finish",
    "gamelab.charts.canvas.new_axes",
    "gamelab.charts.canvas.theme",
    "gamelab.charts.plotting.compare",
    "gamelab.charts.plotting.compare.register",
    "gamelab.charts.plotting.draw",
    "gamelab.charts.plotting.draw.register",
    "gamelab.cli.main",
]
#: What the manual runs with `python -m`.
RUNNABLE = ["gamelab"]
RUNNABLE += [f"gamelab.games.{x.name}" for x in pkgutil.iter_modules(gamelab.games.__path__)]
#: Machinery that happens to be in reach.
OPAQUE = ["PlayWidget.sitting", "PlayWidget.session", "Solution.bot", "Response.bot"]
OPAQUE += ["royal_house.RoyalHouse.tables", "vietnam.Vietnam.tables", "Tuning.ranking"]
OPAQUE += ["royal_house.SunKing.tables"]
OPAQUE += ["Tuning.terms", "Patch.terms", "Patch.ranking", "sampled_tuning.terms"]
OPAQUE += [f"austerlitz.Austerlitz.{x}" for x in ("charts", "field", "objectives")]
OPAQUE += [f"austerlitz.GrandeArmee.{x}" for x in "charts field objectives scenario roster".split()]
OPAQUE += [f"austerlitz.GrandeArmee.{x}" for x in ("goals", "columns", "pratzen")]
#: Members that only gamelab itself uses. They are in no release's manual, and are not promised.
UNOFFERED = {
    "Tuning|Patch|sampled_tuning": "aim cautions exhaustive fits goals_in_words in_reach inherited "
    "ranking terms",
    "Tunings": "cautions",
    "Sensitivity|sampled_sensitivity": "inherited verdict",
    "Assessment": "timed with_seat_names",
    "Explorer|Follower|PlayWidget": "describe hold paint session theme",
    "LearnedBot": "caution_in",
    "Luck": "names",
    "WinRates": "name_of",
}


def is_offered(line):
    hidden = "|".join(rf"({x})\.({'|'.join(names.split())})" for x, names in UNOFFERED.items())
    return not re.match(rf"({hidden})\b", line)


@dataclass(frozen=True)
class Duel(gl.Game):
    bonus: int = gl.knob(0, 0, 2, assumed=True)
    sides: int = gl.knob(4, choices=[4, 6], assumed=True)

    def start(self):
        return 0, (0, 0)

    def step(self, state, play):
        seat, (first, _) = state
        points = play.roll(gl.d(self.sides)) if play.choose(seat, ("roll", "stay")) == "roll" else 2
        play.tally("points", points)
        play.record("last", points)
        return gl.End(scores=(first, points)) if seat else (1, (points + self.bonus, 0))


class Clock(gl.Game):
    def start(self):
        return 0

    def step(self, hour, play):
        return (hour + play.roll("d2")) % 3


def public():
    modules = {"gl": gl, "gl.bots": gl.bots}
    for found in pkgutil.iter_modules(gamelab.games.__path__):
        if found.name[0] != "_":
            modules[found.name] = import_module(f"gamelab.games.{found.name}")
    return {
        f"{prefix}.{name}": getattr(module, name)
        for prefix, module in modules.items()
        for name in module.__all__
    }


def stay(view, options, play):
    return "stay"


def roll(dice=2, sides=6):
    return dice @ gl.d(sides)


def sampled(game):
    return gl.simulate(game, games=100)


def log():
    return gl.read_playtests(gl.example("playtests/raid_log.csv"))


def isle():
    return gl.Map({"A": {"borders": ["B"], "at": [0, 0], "gold": 1}, "B": {"at": [1, 0]}})


def checked():
    with tempfile.TemporaryDirectory() as folder:
        (goals := Path(folder, "goals.toml")).write_text("[targets]\nwin_0 = [0.1, 0.9]")
        return gl.check(Duel(), goals)


def play_off():
    units = pd.DataFrame({"name": ["Scout", "Knight"], "cost": [1, 2], "die": [4, 6]})
    return gl.play_off(units, lambda a, b: gl.contest(gl.d(a["die"]), gl.d(b["die"])))


def notation_error():
    try:
        gl.dice("2d")
    except pkgutil.resolve_name("gamelab.chance.notation.NotationError") as error:
        return error


def bots_play(run, *names):
    """What the manual says that a bot's `play` has."""
    found = {}

    def bot(view, options, play):
        found.update({name: getattr(play, name) for name in names if hasattr(play, name)})
        return options[0]

    run(Duel(), bot)
    return found


@functools.cache
def watched(make):
    """The states of a bundled game, and the views and options that its bots are given."""
    game, views, offers = make(), [], []
    usual = next(iter(game.strategies().values()))

    def bot(view, options, play):
        views.append(view)
        offers.extend(options)
        return usual(view, options, play)

    sample = gl.simulate(game, bot, games=2)
    states = [step.state for step in sample.replay(0).steps]
    return {"states": states, "views": views, "options": offers}


def run_module(name, *arguments):
    """What `python -m NAME ARGUMENTS` prints."""
    with (
        mock.patch("sys.argv", [name, *arguments]),
        contextlib.redirect_stdout(io.StringIO()) as printed,
        contextlib.suppress(SystemExit),
    ):
        runpy.run_module(name, run_name="__main__")
    return printed.getvalue()


@functools.cache
def arguments_of(module):
    """The arguments that a command and its subcommands declare, by their last word."""
    declared, add = {}, argparse.ArgumentParser.add_argument

    def spy(parser, *names, **options):
        action = add(parser, *names, **options)
        declared.setdefault(parser.prog.split()[-1], []).append(action)
        return action

    with mock.patch.object(argparse.ArgumentParser, "add_argument", spy):
        run_module(module, "--help")
    return declared


def as_function(actions):
    """A command as a signature, in which --no-browser is the keyword no_browser."""
    make, parameters = inspect.Parameter, []
    for action in sorted(actions, key=lambda action: bool(action.option_strings)):
        if not action.option_strings:
            default = make.empty if action.nargs in (None, "+") else ()
            parameters.append(make(action.dest, make.POSITIONAL_ONLY, default=default))
        for flag in action.option_strings:
            default = False if action.default == argparse.SUPPRESS else action.default
            # Of a path, only the file's name is the same on every machine.
            default = make.empty if action.required else getattr(default, "name", default)
            name = flag.lstrip("-").replace("-", "_")
            parameters.append(make(name, make.KEYWORD_ONLY, default=default))

    def command(): ...

    command.__signature__ = inspect.Signature(parameters)
    return command


GAMES = {
    "austerlitz.Austerlitz": lambda: austerlitz.Austerlitz(turns=6),
    "austerlitz.GrandeArmee": lambda: austerlitz.GrandeArmee(turns=12),
    "britannia.Ireland": britannia.Ireland,
    "cromwell.Cromwell": cromwell.Cromwell,
    "ecw.Battle": lambda: ecw.Battle(divisions=1),
    "ecw.Melee": ecw.Melee,
    "impulse.Corridor": impulse.Corridor,
    "impulse.Gettysburg": lambda: impulse.Gettysburg(turns=1),
    "royal_house.RoyalHouse": lambda: royal_house.RoyalHouse(players=3, rounds=10),
    "royal_house.SunKing": lambda: royal_house.SunKing(players=3, rounds=10),
    "ur.Ur": lambda: ur.Ur(pieces=2),
    "vietnam.Vietnam": vietnam.Vietnam,
}
#: An instance of each exported class, but for the protocols Bot and Play.
INSTANCES = GAMES | {
    "gl.ResultsTable": lambda: gl.read_table(gl.example("tables/combat.csv")),
    "gl.Dist": lambda: gl.d(6),
    "gl.End": lambda: gl.End(scores=(1, 2)),
    "gl.Estimate": lambda: gl.estimate([3, 5, 4]),
    "gl.Game": gl.Game,
    "gl.Map": isle,
    "gl.Odds": lambda: gl.contest(gl.d(4), gl.d(6)),
    "gl.Piles": lambda: gl.Piles(("ace",)),
    "gl.Pool": lambda: gl.pool(2, gl.d(6)),
    "gl.Result": lambda: gl.evaluate(Duel()),
    "ecw.Unit": lambda: ecw.Unit("pike"),
    "ur.Board": ur.board,
    "ur.Position": lambda: ur.Ur().start(),
    "vietnam.Commander": vietnam.Commander,
    "gamelab.chance.notation.NotationError": notation_error,
    "gamelab.charts.canvas.Caption": lambda: pkgutil.resolve_name("gamelab.charts.canvas.Caption")(
        "Title"
    ),
}
KNOBS = {"dice": range(1, 4), "sides": [4, 6]}
#: What calls return. The labels belong to the record: they need not be any class's name.
RETURNED = {
    "Assessment": lambda: gl.assess(Duel(), games=100, exact=True),
    "Between": lambda: gl.between(0, 1),
    "Check": checked,
    "Comparison": lambda: gl.compare(Duel(), Duel(bonus=1)),
    "Deck": lambda: gl.deck([1, 2, 3]),
    "Explorer": lambda: gl.explore(roll, {"dice": [1, 2]}),
    "Follower": lambda: royal_house.follow(royal_house.RoyalHouse(players=3, rounds=10)),
    "Hand": lambda: gl.deck([1, 2, 3]).deal(2),
    "LearnedBot": functools.cache(lambda: gl.learn(Duel(), effort=0.002)),
    "LongRun": lambda: gl.long_run(Clock()),
    "Luck": lambda: gl.check_luck({"win": 12, "loss": 8}, 0.5),
    "Notation": lambda: gl.dice("2d6"),
    "Patch": lambda: gl.tune(
        Duel(), ["bonus"], using=gl.evaluate, of="win_0", at_least=0.5, fewest_changes=True
    ),
    "PlayOff": play_off,
    "PlayWidget": lambda: gl.play(Duel(), seed=0),
    "Sample": lambda: sampled(Duel()),
    "Sensitivity": lambda: gl.sensitivity(roll, KNOBS, of="mean", at_least=5),
    "Response": lambda: gl.best_response(Duel(), gl.bots.random),
    "Solution": lambda: gl.solve(Duel()),
    "Study": functools.cache(vietnam.study),
    "Symbols": lambda: gl.symbols(hit=1),
    "Tournament": lambda: gl.tournament(Duel(), {"stay": stay, "random": gl.bots.random}),
    "Transcript": lambda: sampled(Duel()).replay(0),
    "Tuning": lambda: gl.tune(roll, KNOBS, targets={"mean": (6, 8), "std": (None, 3)}),
    "Tunings": lambda: gl.tune(roll, {"dice": range(1, 4)}, at_least=5, each={"sides": [4, 6]}),
    "WinRates": lambda: gl.win_rates(log(), by="faction"),
    "area": lambda: isle()["A"],
    "bots_play_exact": lambda: bots_play(gl.evaluate, "roll", "draw", "seat", "game", "seen"),
    "bots_play_sampled": lambda: bots_play(
        functools.partial(gl.simulate, games=1), "roll", "draw", "seat", "game", "seen", "memory"
    ),
    "chart": lambda: gl.plot(gl.d(6)),
    "dist_frame": lambda: gl.d(6).to_frame(),
    "estimate_named": lambda: gl.estimate([3, 5, 4]).named("gold"),
    "example_path": lambda: gl.example("playtests/raid_units.csv"),
    "found_dice": lambda: gl.find_dice(gl.d(6), box=[6]),
    "history": lambda: sampled(Duel()).history("last"),
    "knobs_table": lambda: gl.knobs(Duel()),
    "odds_json": lambda: json.loads(run_module("gamelab", "odds", "d6", "--json", "--at-least=3")),
    "playtests": log,
    "result_frame": lambda: gl.evaluate(Duel()).to_frame(),
    "sample_frame": lambda: sampled(Duel()).to_frame(),
    "sampled_sensitivity": lambda: gl.sensitivity(Duel(), using=sampled, of="share_0", budget=80),
    "sampled_tuning": lambda: gl.tune(Duel(), ["bonus"], using=sampled, of="win_0", at_least=0.5),
    "solution_options": lambda: gl.solve(Duel()).options(Duel().start()),
    "sweep_of_dists": lambda: gl.sweep(roll, KNOBS),
    "sweep_of_numbers": lambda: gl.sweep(lambda dice: dice / 2, {"dice": [1, 2]}),
    "sweep_of_odds": lambda: gl.sweep(ecw.melee, {"factor": [4, 5]}),
    "sweep_of_results": lambda: gl.sweep(Duel(), ["bonus"], using=gl.evaluate),
    "sweep_of_samples": lambda: gl.sweep(Duel(), ["bonus"], using=sampled),
    "britannia.survey.returns": lambda: britannia.survey(britannia.Ireland(), games=2),
    "cromwell.prospects.returns": lambda: cromwell.prospects(cromwell.Cromwell(2, 1)),
    "cromwell.score.returns": lambda: cromwell.score(8, True),
    "cromwell.survivors.returns": lambda: cromwell.survivors(8, True),
    "cromwell.win_shares.returns": lambda: cromwell.win_shares([False], 1),
    "britannia.battle.returns": lambda: britannia.battle(2, 1),
    "britannia.losses.returns": lambda: britannia.losses(2, 1),
    "royal_house.survey.returns": lambda: royal_house.survey(
        royal_house.RoyalHouse(players=3, rounds=10), games=2
    ),
    "ur.survey.returns": lambda: ur.survey(ur.Ur(pieces=2), games=20),
    "ur.worth.returns": lambda: ur.worth(ur.Ur(pieces=1)),
}


def _needs_nothing(function):
    parameters = inspect.signature(function).parameters.values()
    return all(p.default is not p.empty for p in parameters)


def _commands():
    found = {name: as_function(actions) for name, actions in arguments_of("gamelab").items()}
    found["ur"] = as_function([x for xs in arguments_of("gamelab.games.ur").values() for x in xs])
    return found


def api():
    exported = public()
    roots = {path: lambda thing=thing: thing for path, thing in exported.items()}
    roots |= {path: functools.partial(pkgutil.resolve_name, path) for path in DOCUMENTED}
    for module in RUNNABLE:
        if find_spec(f"{module}.__main__"):
            roots[f"{module}.__main__"] = SimpleNamespace
    roots |= {f"command.{name}": lambda x=x: x for name, x in _commands().items()}
    for name, _ in inspect.getmembers(gl.Play, inspect.isfunction):
        if name[0] != "_":
            roots[f"gl.Play.{name}"] = functools.partial(getattr, gl.Play, name)
    roots |= RETURNED
    for path, thing in exported.items():
        is_model = not path.startswith("gl.") and callable(thing) and not inspect.isclass(thing)
        if is_model and thing is not vietnam.study and _needs_nothing(thing):
            roots[f"{path}.returns"] = thing
    for path, make in GAMES.items():
        roots[f"{path}.strategies.returns"] = lambda make=make: make().strategies()
        for part in ("states", "views", "options"):
            roots[f"{path}.played.{part}"] = lambda make=make, part=part: watched(make)[part]
    return Api(roots, INSTANCES, OPAQUE)
