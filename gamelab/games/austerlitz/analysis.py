"""Whether the Allies can turn back when the fog lifts, and the stored study of the battle."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from gamelab.engine import End, Play, intervals, knobs_of, simulate
from gamelab.gamedata import StoredStudy, bundled, pd

from .bots.battle import EFFORT, STRATEGIES
from .game.battle import GrandeArmee
from .rules.combat import Forces
from .rules.command import SYSTEMS
from .state import COSSACKS, State

#: The battles behind each figure of the study: for the default battle, and for each variant.
GAMES, FEWER_GAMES = 2000, 200
_FIGURES = ["measure", "turns", "value", "low", "high"]


@dataclass(frozen=True)
class _Trial(GrandeArmee):
    """The fog under one system and the next turns under another, with a tally of who gets where."""

    in_fog: str = "Fox"

    @cached_property
    def _morning(self) -> "_Trial":
        return replace(self, system=self.in_fog)

    def step(self, state: State, play: Play) -> State | End:
        clear = state.turn - self.fog
        if clear <= 0:
            return GrandeArmee.step(self._morning, state, play)
        if clear == 1 and state.active is None:
            play.tally("climbed", any(self._is_up(state, x) for x in self.roster.armies[0]))
            for unit in self.roster.armies[1]:
                if state.steps[unit] and self.roster.arm[unit] != COSSACKS:
                    play.tally(f"{unit} away", not self._is_up(state, unit))
        return super().step(state, play)

    def _is_up(self, state: State, unit: int) -> bool:
        return self.field.area[state.place[unit]] in self.pratzen

    def _attack(self, state: State, attacker: int, defender: int, play: Play) -> Forces:
        if self._is_up(state, defender):
            play.tally(f"{attacker} up {state.turn - self.fog}")
        return super()._attack(state, attacker, defender, play)

    def _end_turn(self, state: State, play: Play) -> State | End:
        clear = state.turn - self.fog
        held = [[x for x in army if self._is_up(state, x)] for army in self.roster.armies]
        for unit in held[1]:
            play.tally(f"{unit} up {clear}")
        if clear < min(EFFORT, self.turns - self.fog):
            return super()._end_turn(state, play)
        french, allied = (len({self.field.area[state.place[x]] for x in side}) for side in held)
        return End(winner=int(allied > french))


def turn_back(
    game: GrandeArmee | None = None, *, games: int = 500, seed: int = 0
) -> "pd.DataFrame":
    """How soon Allies who try get to the Pratzen when the fog lifts, under each `system`. Sampled.

    The fog is played under the game's own system, so that all four start from the same positions.
    Then "turns back" meets the French "marshal" for six turns. A row has a `measure` after so many
    `turns`: its `value`, and its 95% `low` and `high`. One that never arises is left out.

    "columns", "reserves" and "army" are the share of those divisions that have stood on the
    Pratzen or attacked it, of the ones that were off it when the fog lifted. "retaken" is the
    chance that the Allies then hold more of its areas than the French, and "climbed" that the
    French were on it when the fog lifted.

    >>> army = turn_back(games=10).query("measure == 'army' and turns == 3").set_index("system")
    >>> bool(army.value["older"] > army.value["Fox"])
    True
    """
    game = GrandeArmee() if game is None else game
    if type(game) is not GrandeArmee:
        raise TypeError(f"game must be an austerlitz.GrandeArmee(...) itself, not {game!r:.60}.")
    knobs: Any = {name: getattr(game, name) for name in knobs_of(game)} | {"in_fog": game.system}
    bots, rows = [STRATEGIES["marshal"], STRATEGIES["turns back"]], []
    for system in SYSTEMS:
        table = simulate(_Trial(**knobs | {"system": system}), bots, games=games, seed=seed).table
        rows += [(system, *row) for row in _arrivals(game, table)]
    return pd.DataFrame(rows, columns=["system", *_FIGURES])


def _arrivals(game: GrandeArmee, table: "pd.DataFrame") -> Iterator[tuple[Any, ...]]:
    allies, last = game.roster.armies[1], min(EFFORT, game.turns - game.fog)

    def happened(event: str) -> Any:
        return table.reindex(columns=[f"{x} {event}" for x in allies], fill_value=0).to_numpy() > 0

    away, column = happened("away"), np.isin(allies, game.columns)
    groups = {"columns": away & column, "reserves": away & ~column, "army": away}
    yield "climbed", 0, *intervals.share(table["climbed"])
    arrived = np.zeros_like(away)
    for turn in range(1, last + 1):
        arrived |= happened(f"up {turn}")
        for name, group in groups.items():
            if group.any():
                yield (
                    name,
                    turn,
                    *intervals.ratio((group & arrived).sum(1), group.sum(1), part=True),
                )
    yield "retaken", last, *intervals.share(table["share_1"])


def study() -> "pd.DataFrame":
    """Stored figures of simulated battles, for each `game` in data/austerlitz/studied.toml.

    It has the rows of `turn_back`, and the "French share" of wins, "French lead" in points and
    "French lead in steps" under a `system`, between the bots named in `french` and `allied`.

    >>> list(study().query("game == 'default' and measure == 'retaken'").system)
    ['Fox', 'rolls only', 'table only', 'older']
    """
    return STUDY.read()


def _rows(name: str) -> "pd.DataFrame":
    game, games = STUDY.games()[name], GAMES if name == "default" else FEWER_GAMES
    matches = [("Fox", "marshal", "marshal"), ("Fox", "never marches", "marshal")]
    if name == "default":
        matches += [("Fox", x, "marshal") for x in ("never detaches", "never rests")]
        matches += [("Fox", "marshal", x) for x in list(STRATEGIES)[1:] if x != "never detaches"]
        matches += [("older", "marshal", x) for x in ("marshal", "presses on", "turns back")]
    rows = []
    for system, *names in matches:
        bots = [STRATEGIES[x] for x in names]
        table = simulate(replace(game, system=system), bots, games=games).table
        figures = {
            "French share": intervals.share(table["share_0"]),
            "French lead": intervals.mean(table["score_0"] - table["score_1"]),
            "French lead in steps": intervals.mean(table["French lead in steps"]),
        }
        rows += [(system, *names, measure, game.turns, *x) for measure, x in figures.items()]
    turning = turn_back(game, games=games).assign(french="marshal", allied="turns back")
    if name != "default":
        turning = turning[turning["turns"].isin([3, EFFORT])]
    return pd.concat([pd.DataFrame(rows, columns=STUDY.columns[1:]), turning])


STUDY = StoredStudy(
    bundled("data") / "austerlitz" / "study.csv",
    GrandeArmee,
    ["game", "system", "french", "allied", *_FIGURES],
    _rows,
)
