"""Surveys of how Heth advances, and the stored study of them under each system."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from gamelab import engine
from gamelab.chance import checks
from gamelab.engine import Bot, End, Play, estimate, intervals, simulate
from gamelab.gamedata import StoredStudy, bundled, pd, survey_table, warn

from .bots.generals import GREEDY, General
from .bots.practice import marching_to, practise
from .game.gettysburg import Gettysburg
from .state import (
    ATTACK,
    ATTACKER,
    ATTACKS,
    CLOSE,
    DETACH,
    KINDS,
    MOVE,
    PERLA,
    RUSH,
    SIDES,
    SYSTEMS,
    Field,
    Order,
    Position,
)

IN_FORCE = 3
#: The games for which a system's general practises each of its variants.
REFRESHER = 2000
_MARCHES = MOVE, DETACH, RUSH, CLOSE


@dataclass(frozen=True)
class Watched(Gettysburg):
    """The game with more tallies. It rolls nothing more, so a seed plays the same."""

    @cached_property
    def flanks(self) -> frozenset[int]:
        land = self.scenario.map
        return frozenset(n for n, area in enumerate(land.areas) if land[area].get("wide"))

    def goes_wide(self, field: Field, order: Order) -> bool:
        """Whether Heth's order ends on a flank, or has no way to its end but through one."""
        if order.verb not in _MARCHES or order.target in self.flanks:
            return order.verb in _MARCHES
        if self.rules.steps[order.origin][order.target] == 1:
            return False
        enemy = sum(1 << n for n, x in enumerate(field.forces) if x.units and x.side != ATTACKER)
        shut = sum(1 << area for area in self.flanks)
        left = dict(self.rules.reach(order.origin, enemy, field.barred, shut)).get(order.target, -1)
        return left < (self.contact_cost if order.verb == CLOSE else 0)

    def step(self, state: Position, play: Play) -> Position | End:
        heard: Any = _Listener(play)
        after = super().step(state, heard)
        forces = state.board.forces
        if isinstance(after, End):
            for side, name in enumerate(SIDES):
                first, last = (
                    sum(x.units for x in each if x.side == side)
                    for each in (self.scenario.forces, forces)
                )
                play.tally(f"{name}'s losses", first - last)
        elif after.turn == 2 and state.turn == 1:
            held = zip(self.scenario.points, forces, strict=True)
            play.tally("first turn's points", sum(n for n, x in held if x.side == ATTACKER))
        elif (
            state.stage == ATTACK and (order := heard.order) and self.goes_wide(state.board, order)
        ):
            play.tally("wide")
            if forces[order.origin].units - after.board.forces[order.origin].units >= IN_FORCE:
                play.tally("wide in force")
                play.tally("wide in force in turn 1", state.turn == 1)
        return after


class _Listener:
    """A `Play` that notes the order given."""

    def __init__(self, play: Play) -> None:
        self.play, self.roll, self.tally, self.record = play, play.roll, play.tally, play.record
        self.order: Any = None

    def choose(self, seat: int, options: Sequence[Any]) -> Any:
        answer = self.play.choose(seat, options)
        self.order = self.order or answer
        return answer


def survey(
    game: Gettysburg, bots: Bot | Sequence[Bot] | None = None, *, games: int = 500, seed: int = 0
) -> "pd.DataFrame":
    """Sampled measures of the designer's claims, by `measure`: `value`, 95% `low`, `high`, `games`.

    Beside Heth's "lead", each side's "losses", and the count in a game of each of its attacks:

    - "skirmish share" and the like: that kind's share of Heth's attacks.
    - "wide": the share of games in which a move of Heth's ends in an area that the map marks as
      `wide`, or has no way but through one.
    - "wide in force": the same for moves of three units or more; and "wide in force in turn 1".
    - "first turn's points": those of the objectives that Heth holds when a second turn begins.

    Args:
        bots: By default the game's strongest, which knows only the standard knobs of its system.
            For other knobs, `practise` first.

    >>> found = survey(Gettysburg(), games=5)
    >>> round(float(found.filter(like=" share", axis=0)["value"].sum()), 6)
    1.0
    """
    if not isinstance(game, Gettysburg):
        raise TypeError(f"game must be a Gettysburg(...), not {game!r:.60}.")
    games, bots = (
        checks.one_whole("games", games, 2),
        bots or next(iter(game.strategies().values())),
    )
    sample = simulate(_watched(game), bots, games=games, seed=seed)
    if sample.caution:
        warn(f"These figures may not be the game's: {sample.caution}. Try impulse.practise(game).")
    table, kinds = sample.table, sorted(ATTACKS)

    def counts(name: str) -> Any:
        """A tally that never came up has no column."""
        return np.asarray(table.get(name, np.zeros(games)), float)

    found = {"lead": estimate(table["score_0"])}
    attacks = {side: np.sum([counts(f"{side} {kind}") for kind in kinds], axis=0) for side in SIDES}
    for side in SIDES:
        found[f"{side}'s attacks"] = estimate(attacks[side])
        found |= {
            name: estimate(counts(name))
            for name in (*(f"{side} {x}" for x in kinds), f"{side}'s losses")
        }
    for kind in kinds if attacks["Heth"].any() else ():
        found[f"{kind} share"] = intervals.ratio(counts(f"Heth {kind}"), attacks["Heth"], part=True)
    for name in "wide", "wide in force", "wide in force in turn 1":
        found[name] = estimate(counts(name) > 0)
    found["first turn's points"] = estimate(counts("first turn's points"))
    return survey_table(found).assign(games=games)


def _watched(game: Gettysburg) -> Watched:
    return Watched(**{field.name: getattr(game, field.name) for field in fields(Gettysburg)})


def directed(general: General, goal: str | None) -> Bot:
    """The general as Heth, made first to march a stack to `goal`, or with None never to go wide."""

    def heth(view: Position, options: Sequence[Any], play: Any) -> Any:
        if type(options[0]) is not Order:
            return general(view, options, play)
        if goal is None:
            return general(
                view, [x for x in options if not play.game.goes_wide(view.board, x)], play
            )
        area, marches = play.game.scenario.map.areas.index(goal), []
        if not play.memory.get("done"):
            own = [
                x
                for x in options
                if x.verb != DETACH and play.memory.get("at", x.origin) == x.origin
            ]
            marches = marching_to(area, own, play.game.rules.steps)
        wide = [x for x in marches if play.game.goes_wide(view.board, x)]
        order = general(view, wide or marches or options, play)
        play.memory.update(at=order.target, done=not marches or order.target == area)
        return order

    return heth


def denied(general: General, kind: str) -> Bot:
    """The general, forbidden one kind of attack."""

    def bot(view: Position, options: Sequence[Any], play: Any) -> Any:
        return general(view, [x for x in options if getattr(x, "verb", "") != kind], play)

    return bot


def study() -> "pd.DataFrame":
    """Stored results of `survey`, by `game` (a variant in studied.toml) and `bots`.

    The "practised" bots have practised that variant, and the "second" learned apart from them.
    `python -m gamelab.games.impulse` makes the table again, in about twelve minutes.

    >>> "skirmish share" in set(study().query("game == 'Perla'")["measure"])
    True
    """
    return STUDY.read()


def _recipe(name: str) -> "pd.DataFrame":
    game = (studied := STUDY.games())[name]
    stored, seed = game.strategies()["practised"], list(studied).index(name)
    if name not in SYSTEMS:
        found = survey(
            game, practise(game, REFRESHER, start=stored, seed=seed), games=400, seed=seed
        )
        return found.reset_index().assign(bots="practised").round(4)
    second = practise(game, seed=0)
    parts = {
        "practised": survey(game, stored, games=1000),
        "second": survey(game, second, games=1000, seed=1),
    }
    parts["greedy"] = survey(game, GREEDY, games=300)
    others: dict[str, Bot] = {"second": second, "greedy": GREEDY, "random": engine.bots.random}
    for rival, bot in others.items():
        parts[f"practised against {rival}"] = _duel(game, stored, bot)
    parts["greedy against random"] = _duel(game, GREEDY, engine.bots.random)
    return pd.concat(parts | _plans(game, stored), names=["bots"]).reset_index().round(4)


def _plans(game: Gettysburg, general: General) -> dict[str, "pd.DataFrame"]:
    """What it costs Heth to be kept off the flanks, sent round one, or forbidden an attack."""
    goals = {"never wide": None, "sent north": "Keckler's Hill", "sent south": "Pitzer's Woods"}
    plans = {plan: directed(general, goal) for plan, goal in goals.items()}
    if game.system == PERLA:
        plans |= {f"no {kind}": denied(general, kind) for kind in KINDS}
    found = {plan: survey(game, [heth, general], games=1000) for plan, heth in plans.items()}
    return {plan: rows.loc[["lead", "wide in force"]] for plan, rows in found.items()}


def _duel(game: Gettysburg, bot: Bot, rival: Bot, games: int = 200) -> "pd.DataFrame":
    """The bot's mean lead over the rival, each taking both sides."""
    heth, buford = (
        simulate(game, x, games=games, seed=0).table for x in ([bot, rival], [rival, bot])
    )
    lead = estimate((heth["score_0"] + buford["score_1"]) / 2)
    return survey_table({"lead": lead}).assign(games=2 * games)


_COLUMNS = ["game", "bots", "measure", "value", "low", "high", "games"]
STUDY = StoredStudy(bundled("data") / "impulse" / "studied.csv", Gettysburg, _COLUMNS, _recipe)
