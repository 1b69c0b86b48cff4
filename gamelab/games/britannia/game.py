"""Sixteen turns in the Irish theatre."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, ClassVar

from gamelab.chance import binomial, checks
from gamelab.engine import Bot, End, Game, Play, knob
from gamelab.gamedata import put
from gamelab.maps import Map

from . import rules
from .bots import STRATEGIES
from .data import COLOURS, TURNS, Theatre, read_theatre
from .rules import add, held, kills_on, leader_at, relocate
from .state import (
    BREAK_OFF,
    BRIAN,
    BRITAIN,
    DISBAND,
    FALL_BACK,
    FIGHT_ON,
    PLACE_BRIAN,
    RAISE,
    Board,
    Leader,
    Move,
    Order,
    Position,
)

SCORING_TURNS = (4, 7, 10, 13, 16)
BRIANS_TURN = 14
VIKINGS = ("Dubliners", "Norsemen", "Danes")
ARMY_COST = 3
READINGS = ("colours", "Celts")
#: For each seat, the tally of armies that Britain has because of the add-on, less those it lacks.
IN_BRITAIN = tuple(f"{colour} armies for Britain" for colour in COLOURS)
ABROAD = Order(RAISE, BRITAIN)
NO_COUNTER = "armies with no counter"
_making_for_ireland = lru_cache(maxsize=256)(binomial)


@dataclass(frozen=True)
class Ireland(Game):
    """The add-on's five areas, for blue, red, green and purple in seats 0 to 3.

    Britain is not modelled: an army that goes there leaves play, and none comes back.

    | Knob | Is |
    |---|---|
    | `to_ireland` | the chance that an arriving army makes for Ireland and not Britain |
    | `brian_rivals` | whom his nation must outnumber: other "colours" too, or only other "Celts" |
    | `brian_turns` | the turns that Brian stays, unless he is killed |
    | `starting_armies` | the armies in each area on turn 1 |
    | `armies_per_area` | the most that a nation keeps at the end of its turn, for each area held |
    | `irish_pict` | whether the extra Pict may be raised in these areas |
    | `boats_for` | who has boats when armies are due: the "arrivals", or their whole "nation" |
    | `strait_alone` | a crossing without boats is the whole move; False is a house rule |
    | `dubliner_sea` | where the Dubliners appear |
    | `folder` | your own copy of `data/britannia` |
    | `counters_in_britain` | the share of a nation's base-game counters that are in use there |

    >>> import gamelab as gl
    >>> game = Ireland()
    >>> peace = gl.simulate(game, game.strategies()["passive"], games=2)
    >>> [score.mean() for score in peace.score]
    [5.0, 2.5, 2.5, 2.5]
    """

    to_ireland: float = knob(0.5, 0.0, 1.0, assumed=True)
    brian_rivals: str = knob("colours", choices=READINGS, assumed=True)
    brian_turns: int = knob(3, 1, 3, assumed=True)
    starting_armies: int = knob(1, 1, 2, assumed=True)
    armies_per_area: int = knob(2, 2, 3, assumed=True)
    irish_pict: bool = knob(True, choices=(True, False), assumed=True)
    boats_for: str = knob("arrivals", choices=("arrivals", "nation"), assumed=True)
    strait_alone: bool = knob(True, choices=(True, False))
    dubliner_sea: str = knob("Irish Sea", choices=("Irish Sea", "Atlantic"), assumed=True)
    folder: str | None = None
    counters_in_britain: float = knob(0.5, 0.0, 1.0, assumed=True)
    players = len(COLOURS)
    seat_names = tuple(colour.capitalize() for colour in COLOURS)
    plays_for = "win"

    if TYPE_CHECKING:

        @property
        def theatre(self) -> Theatre: ...

        @property
        def _counters(self) -> dict[str, int]: ...

    def __post_init__(self) -> None:
        self.check_knobs()
        object.__setattr__(self, "theatre", read_theatre(self.folder))
        seas, due = self.map.seas, self.theatre.arrivals.values()
        if self.dubliner_sea not in seas and any(x.sea is None for each in due for x in each):
            hint = checks.suggestion(self.dubliner_sea, seas)
            raise ValueError(f"dubliner_sea={self.dubliner_sea!r} is not on the map. {hint}")
        object.__setattr__(
            self, "_counters", rules.counters(self.theatre, self.counters_in_britain)
        )
        for nation, counters in self._counters.items():
            needed = self.starting_armies * self.theatre.start.count(nation)
            if needed > counters:
                raise ValueError(
                    f"starting_armies={self.starting_armies} needs {needed} counters for the "
                    f"{nation}, but counters_in_britain={self.counters_in_britain} leaves them "
                    f"{counters}. Lower either, or give them more in ireland.toml."
                )

    def _spare_counters(self, stacks: tuple[int, ...], nation: str) -> int:
        return self._counters.get(nation, rules.ANY_NUMBER) - sum(stacks)

    @property
    def map(self) -> Map:
        """The map, for `gl.plot`."""
        return self.theatre.map

    @property
    def assumptions(self) -> dict[str, str]:
        """The assumptions that are not knobs, in words."""
        return dict(self.theatre.assumed)

    def owners(self, state: Position) -> dict[str, str]:
        """The colour that holds each occupied area, for `gl.plot(game.map, owners=...)`."""
        names, seat, holders = self.theatre.names, self.theatre.seat, state.board.holders
        return {names[x]: COLOURS[seat[holders[x]]] for x in self.theatre.areas if holders[x]}

    def strategies(self) -> dict[str, Bot]:
        """Three ways to play, strongest first."""
        return dict(STRATEGIES)

    def describe(self, view: Position) -> str:
        board, lines = view.board, [f"Turn {view.turn}, {view.nation}: {view.phase}"]
        for place, holder in enumerate(board.holders):
            if holder:
                words = [f"{self.theatre.names[place]}: {board.armies[place]} {holder}"]
                if board.attackers[place]:
                    words.append(f"attacked by {board.attackers[place]} {view.nation}")
                words += [f"{x.name} of the {x.nation}" for x in board.leaders if x.place == place]
                lines.append(", ".join(words))
        points = (f"{colour} {x:g}" for colour, x in zip(COLOURS, view.scores, strict=True))
        return "\n".join([*lines, "Points: " + ", ".join(points)])

    def start(self) -> Position:
        holders, nations = self.theatre.start, self.theatre.nations
        armies = tuple(self.starting_armies if holder else 0 for holder in holders)
        nobody = (0,) * len(holders)
        board = Board(holders, armies, nobody, nobody)
        return Position(1, nations[0], "muster", board, (0.0,) * len(nations), (0.0,) * 4)

    def step(self, state: Position, play: Play) -> Position | End:
        return self._PHASES[state.phase](self, state, play)

    def _choose(
        self, play: Play, nation: str, words: str, areas: tuple[int, ...], *others: Order | str
    ) -> int | None:
        """The area that a nation picks, or None for one of the other options."""
        theatre = self.theatre
        options = others + rules.orders(theatre, words, areas)
        choice = options[0] if len(options) == 1 else play.choose(theatre.seat[nation], options)
        return theatre.number.get(choice.area) if isinstance(choice, Order) else None

    def _brian(self, state: Position, play: Play) -> Position:
        theatre, board = self.theatre, state.board
        claims = {x: rules.brians_nation(theatre, board.holders, x) for x in READINGS}
        for rivals, claimant in claims.items():
            play.tally(f"Brian against {rivals}", int(bool(claimant)))
        if nation := claims[self.brian_rivals]:
            homes = tuple(area for area in theatre.irish if board.holders[area] == nation)
            home = self._choose(play, nation, PLACE_BRIAN, homes)
            assert home is not None
            board = board._replace(leaders=(*board.leaders, Leader(BRIAN, nation, home)))
        return state.then("muster", board)

    def _muster(self, state: Position, play: Play) -> Position | End:
        """Growth, blue's extra armies and arrivals."""
        theatre = self.theatre
        turn, nation, _, board, saved, scores = state
        if board.leaders:
            staying = (x for x in board.leaders if x.nation != nation or x.name == BRIAN)
            board = board._replace(leaders=tuple(Leader(*x[:3]) for x in staying))
        order = theatre.order[nation]
        points = saved[order] + rules.growth(theatre, board.holders, nation)
        while points >= ARMY_COST:
            board, points = self._raise(board, nation, play), points - ARMY_COST
        if (turn, nation) in theatre.due:
            for _ in range(theatre.extra.get((turn, nation), 0)):
                board = self._raise(board, nation, play, extra=True)
            board = self._arrive(board, turn, nation, play)
        board, saved = rules.ready(board, nation), put(saved, order, points)
        state = Position(turn, nation, "move", board, saved, scores)
        return state if nation in board.holders else self._finish(state, board, play)

    def _raise(self, board: Board, nation: str, play: Play, *, extra: bool = False) -> Board:
        theatre, stacks = self.theatre, rules.stacks_of(board, nation)
        homes = held(theatre, board.holders, nation) if self.irish_pict or not extra else ()
        if self._spare_counters(stacks, nation) < 1:
            if not extra:
                play.tally(NO_COUNTER)
                return board
            homes = ()
        roomy = rules.with_room(theatre, stacks, homes)
        area = self._choose(play, nation, RAISE, roomy, *[ABROAD] * extra)
        if area is None:
            play.tally(IN_BRITAIN[theatre.seat[nation]])
            return board
        return add(board, nation, area, 1)

    def _arrive(self, board: Board, turn: int, nation: str, play: Play) -> Board:
        for name, due, led in self.theatre.arrivals.get((turn, nation), ()):
            sea = self.theatre.number[name or self.dubliner_sea]
            if armies := play.roll(_making_for_ireland(due, self.to_ireland)):
                play.tally(IN_BRITAIN[self.theatre.seat[nation]], -armies)
                spare = self._spare_counters(rules.stacks_of(board, nation), nation)
                if (short := armies - spare) > 0:
                    play.tally(NO_COUNTER, short)
                    armies -= short
                board = add(board, nation, sea, armies)
                if led and 2 * armies >= due and all(x.nation != nation for x in board.leaders):
                    leader = Leader("a leader", nation, sea)
                    board = board._replace(leaders=(*board.leaders, leader))
        return board

    def has_boats(self, state: Position) -> bool:
        """Whether the moving nation's armies on land have boats. Those at sea always do."""
        return self.boats_for == "nation" and (state.turn, state.nation) in self.theatre.arrivals

    def _move(self, state: Position, play: Play) -> Position | End:
        theatre, nation, board = self.theatre, state.nation, state.board
        seat = theatre.seat[nation]
        if not any(board.unmoved):
            return self._carry_on(state, board, play)
        options = rules.moves(theatre, board, nation, self.has_boats(state), self.strait_alone)
        move = play.choose(seat, options) if len(options) > 1 else options[0]
        if isinstance(move, Move):
            if theatre.number[move.to] in theatre.britain:
                play.tally(IN_BRITAIN[seat], move.armies)
            return state.then("move", rules.make(theatre, board, nation, move))
        for sea in theatre.seas:
            if afloat := board.armies[sea]:
                play.tally(IN_BRITAIN[seat], afloat)
                board = add(board, nation, sea, -afloat)
                board = relocate(board, leader_at(board, nation, sea), None)
        return self._carry_on(state, rules.halted(board), play)

    def _fight(self, state: Position, play: Play) -> Position | End:
        """One round of one battle."""
        board, area = state.board, rules.battlefield(state.board)
        attacker, defender = state.nation, board.holders[area]
        ours, theirs = board.attackers[area], board.armies[area]
        our_leader = leader_at(board, attacker, area)
        their_leader = leader_at(board, defender, area)
        dealt = rules.kills(play, ours, kills_on(self.theatre.difficult[area], bool(our_leader)))
        taken = rules.kills(play, theirs, kills_on(False, bool(their_leader)))
        ours, dead = max(ours - taken, 0), min(dealt, theirs)
        board = add(board, defender, area, -dead)
        sides = (our_leader, ours, defender), (their_leader, theirs - dead, attacker)
        for leader, left, killer in sides:
            if leader and not left:
                board = relocate(board, leader, None)
                if leader.name == BRIAN:
                    play.tally("Brian killed")
                    state = self._award(state, killer, killer in VIKINGS)
        board = board._replace(attackers=put(board.attackers, area, ours))
        if ours and dead < theirs:
            return state.then("retreat", board)
        return self._settle(state, board, area, play)

    def _retreat(self, state: Position, play: Play) -> Position | End:
        theatre, board, area = self.theatre, state.board, rules.battlefield(state.board)
        for nation, words in ((board.holders[area], FALL_BACK), (state.nation, BREAK_OFF)):
            to = self._choose(play, nation, words, rules.refuges(theatre, board, nation), FIGHT_ON)
            if to is None:
                continue
            if words == FALL_BACK:
                armies = board.armies[area]
                board = add(board, nation, area, -armies)
            else:
                armies = board.attackers[area]
                board = board._replace(attackers=put(board.attackers, area, 0))
            leader = leader_at(board, nation, area)
            if to in theatre.britain:
                play.tally(IN_BRITAIN[theatre.seat[nation]], armies)
                board = relocate(board, leader, None)
            else:
                board = relocate(add(board, nation, to, armies), leader, to)
            return self._settle(state, board, area, play)
        return state.then("fight", board)

    def _settle(self, state: Position, board: Board, area: int, play: Play) -> Position | End:
        """A battle is over: any attackers still there take the area."""
        play.tally("battles")
        if victors := board.attackers[area]:
            board = add(board, state.nation, area, victors)
            board = board._replace(attackers=put(board.attackers, area, 0))
        return self._carry_on(state, board, play)

    def _disband(self, state: Position, play: Play) -> Position | End:
        board, nation = state.board, state.nation
        crowded = [x for x in held(self.theatre, board.holders, nation) if board.armies[x] > 1]
        area = self._choose(play, nation, DISBAND, tuple(crowded))
        assert area is not None
        return self._carry_on(state, add(board, nation, area, -1), play)

    def _carry_on(self, state: Position, board: Board, play: Play) -> Position | End:
        if any(board.attackers):
            return state.then("fight", board)
        excess = 0
        for area in held(self.theatre, board.holders, state.nation):
            excess += board.armies[area] - self.armies_per_area
        if excess > 0:
            return state.then("disband", board)
        return self._finish(state, board, play)

    def _award(self, state: Position, nation: str, points: float) -> Position:
        seat = self.theatre.seat[nation]
        return state._replace(scores=put(state.scores, seat, state.scores[seat] + points))

    def _finish(self, state: Position, board: Board, play: Play) -> Position | End:
        """The end of a nation's turn. Nations with nothing in the theatre are passed over."""
        theatre, turn = self.theatre, state.turn
        for leader in board.leaders:
            if leader.name == BRIAN and leader.nation == state.nation:
                united = rules.united_by(theatre, board.holders) == state.nation
                state = self._award(state, state.nation, united)
        nation = rules.next_nation(theatre, board.holders, turn, state.nation)
        if nation:
            return Position(turn, nation, "muster", board, state.saved, state.scores)
        if turn in SCORING_TURNS:
            state = self._score(state, board.holders, play)
        if turn == TURNS:
            return End(scores=state.scores)
        turn += 1
        if turn == BRIANS_TURN + self.brian_turns:
            board = board._replace(leaders=tuple(x for x in board.leaders if x.name != BRIAN))
        nation = rules.next_nation(theatre, board.holders, turn, None) or theatre.nations[0]
        phase = "Brian" if turn == BRIANS_TURN else "muster"
        return Position(turn, nation, phase, board, state.saved, state.scores)

    def _score(self, state: Position, holders: tuple[str, ...], play: Play) -> Position:
        theatre, scores = self.theatre, list(state.scores)
        for area in theatre.areas:
            if holders[area]:
                scores[theatre.seat[holders[area]]] += 0.5
                if state.turn == TURNS:
                    kept = holders[area] == theatre.start[area]
                    play.tally(f"{theatre.names[area]} kept", int(kept))
        if nation := rules.united_by(theatre, holders):
            scores[theatre.seat[nation]] += 1
        play.tally("unity bonuses", int(bool(nation)))
        for colour, points in zip(COLOURS, scores, strict=True):
            play.record(colour, points)
        return state._replace(scores=tuple(scores))

    _PHASES: ClassVar[dict[str, Callable[..., Position | End]]] = {
        "Brian": _brian,
        "muster": _muster,
        "move": _move,
        "fight": _fight,
        "retreat": _retreat,
        "disband": _disband,
    }
