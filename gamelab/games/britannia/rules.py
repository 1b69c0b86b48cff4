"""The pieces on the map, and where they may go. The pure functions that recur are cached."""

from functools import lru_cache

from gamelab.chance import Numbers
from gamelab.engine import Play
from gamelab.gamedata import put

from .data import Theatre
from .state import BRIAN, HALT, Board, Leader, Move, Order

CELTS = ("Irish", "Scots", "Welsh", "Caledonians", "Belgae", "Brigantes", "Picts")
ANY_NUMBER = 1000
remembered = lru_cache(maxsize=2**15)


@remembered
def add(board: Board, nation: str, place: int, armies: int) -> Board:
    """Armies come to a place that is empty or the nation's own; a negative number leave it."""
    total = board.armies[place] + armies
    holders = put(board.holders, place, nation if total else "")
    return Board(holders, put(board.armies, place, total), *board[2:])


def leader_at(board: Board, nation: str, place: int) -> Leader | None:
    for leader in board.leaders:
        if leader.place == place and leader.nation == nation:
            return leader
    return None


def relocate(board: Board, leader: Leader | None, place: int | None) -> Board:
    """The leader goes to a place, or with None leaves play."""
    if leader is None:
        return board
    there = () if place is None else (Leader(leader.name, leader.nation, place, True),)
    return board._replace(leaders=(*(x for x in board.leaders if x != leader), *there))


@remembered
def held(theatre: Theatre, holders: tuple[str, ...], nation: str) -> tuple[int, ...]:
    return tuple(area for area in theatre.areas if holders[area] == nation)


@remembered
def growth(theatre: Theatre, holders: tuple[str, ...], nation: str) -> float:
    return sum(0.5 if theatre.difficult[area] else 1 for area in held(theatre, holders, nation))


def counters(theatre: Theatre, in_britain: float) -> dict[str, int]:
    """The most armies that each nation can have in these areas and seas at once."""
    # Rounded first, since a product such as 0.29 * 100 falls just short of its whole number.
    return {
        nation: base - int(round(base * in_britain, 9)) + extra
        for nation, (base, extra) in theatre.counters.items()
    }


@remembered
def orders(theatre: Theatre, words: str, areas: tuple[int, ...]) -> tuple[Order, ...]:
    return tuple(Order(words, theatre.names[area]) for area in areas)


def united_by(theatre: Theatre, holders: tuple[str, ...]) -> str:
    """The nation that holds every Irish area, or ""."""
    nations = {holders[area] for area in theatre.irish}
    return nations.pop() if len(nations) == 1 else ""


def brians_nation(theatre: Theatre, holders: tuple[str, ...], rivals: str) -> str:
    """The Celtic nation that would get Brian, or "". Its `rivals` are "colours" or "Celts"."""
    irish = [holders[area] for area in theatre.irish if holders[area]]
    first, second = sorted(CELTS, key=irish.count, reverse=True)[:2]
    to_beat = [irish.count(second)]
    if rivals == "colours":
        seats = [theatre.seat[nation] for nation in irish]
        to_beat += [seats.count(seat) for seat in seats if seat != theatre.seat.get(first)]
    return first if irish.count(first) > max(to_beat) else ""


@remembered
def room(theatre: Theatre, stacks: tuple[int, ...], place: int) -> int:
    """How many more may join a nation's stack here. Ireland and Man each allow one larger stack."""
    if place in theatre.areas:
        for area in theatre.areas:
            rival = area != place and theatre.land[area] == theatre.land[place]
            if rival and stacks[area] > theatre.limit[area]:
                return theatre.limit[place] - stacks[place]
    return ANY_NUMBER


@remembered
def with_room(theatre: Theatre, stacks: tuple[int, ...], areas: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(area for area in areas if room(theatre, stacks, area) > 0)


def stacks_of(board: Board, nation: str, *, moving: bool = True) -> tuple[int, ...]:
    places = zip(board.holders, board.armies, board.attackers, strict=True)
    return tuple([n if holder == nation else more * moving for holder, n, more in places])


@remembered
def reach(
    theatre: Theatre, origin: int, hostile: tuple[bool, ...], boats: bool, strait_alone: bool
) -> tuple[int, ...]:
    """Where an army can end a move of two steps. `strait_alone` makes a crossing the whole move."""

    def steps(place: int, straits: bool) -> tuple[int, ...]:
        by_water = theatre.straits[place] * straits + theatre.coasts[place] * boats
        return theatre.borders[place] + by_water

    found = set(steps(origin, True))
    for first in steps(origin, boats):
        if first not in theatre.britain and not hostile[first]:
            found.update(steps(first, boats or not strait_alone))
    return tuple(sorted(found - {origin, *theatre.seas}))


@remembered
def moves(
    theatre: Theatre, board: Board, nation: str, boats: bool, strait_alone: bool
) -> tuple[Move | str, ...]:
    """Every legal move of armies that have not yet moved. Those at sea always have boats."""
    hostile = tuple([holder not in ("", nation) for holder in board.holders])
    stacks = stacks_of(board, nation)
    options: tuple[Move | str, ...] = (HALT,)
    for origin, ready in enumerate(board.unmoved):
        if ready:
            ends = reach(theatre, origin, hostile, boats or origin in theatre.seas, strait_alone)
            leader = leader_at(board, nation, origin)
            name = leader.name if leader and not leader.moved else ""
            options += _moves_from(theatre, stacks, origin, ready, ends, name)
    return options


@remembered
def _moves_from(
    theatre: Theatre,
    stacks: tuple[int, ...],
    origin: int,
    ready: int,
    ends: tuple[int, ...],
    leader: str,
) -> tuple[Move, ...]:
    found = []
    for count in range(1, ready + 1):
        left = put(stacks, origin, stacks[origin] - count)
        for to in ends:
            if count <= room(theatre, left, to):
                names = theatre.names[origin], theatre.names[to]
                if left[origin] or not leader:
                    found.append(Move(count, *names))
                if leader and (leader != BRIAN or to in theatre.irish):
                    found.append(Move(count, *names, leader=True))
    return tuple(found)


def make(theatre: Theatre, board: Board, nation: str, move: Move) -> Board:
    origin, to = theatre.number[move.origin], theatre.number[move.to]
    if move.leader:
        leader = leader_at(board, nation, origin)
        board = relocate(board, leader, None if to in theatre.britain else to)
    holders, armies, attackers, unmoved, leaders = board
    armies = put(armies, origin, armies[origin] - move.armies)
    unmoved = put(unmoved, origin, unmoved[origin] - move.armies)
    if not armies[origin]:
        holders = put(holders, origin, "")
    if to in theatre.areas:
        if holders[to] in ("", nation):
            holders, armies = put(holders, to, nation), put(armies, to, armies[to] + move.armies)
        else:
            attackers = put(attackers, to, attackers[to] + move.armies)
    return Board(holders, armies, attackers, unmoved, leaders)


def battlefield(board: Board) -> int:
    return next(place for place, armies in enumerate(board.attackers) if armies)


@remembered
def refuges(theatre: Theatre, board: Board, nation: str) -> tuple[int, ...]:
    """Where this side of the present battle may retreat."""
    area = battlefield(board)
    stacks = stacks_of(board, nation, moving=board.holders[area] != nation)
    leader, left = leader_at(board, nation, area), put(stacks, area, 0)
    return tuple(
        to
        for to in theatre.borders[area] + theatre.straits[area]
        if to in theatre.britain or (board.holders[to] in ("", nation) and not board.attackers[to])
        if stacks[area] <= room(theatre, left, to)
        if to in theatre.irish or not leader or leader.name != BRIAN
    )


def kills_on(difficult: Numbers, leader: Numbers) -> Numbers:
    """The lowest die that kills, when the target defends difficult terrain or a leader helps."""
    return 5 + difficult - leader


def kills(play: Play, armies: int, lowest: int) -> int:
    return sum([play.roll("d6") >= lowest for _ in range(armies)])


def halted(board: Board) -> Board:
    """No army has yet to move."""
    holders, armies, attackers, unmoved, leaders = board
    return Board(holders, armies, attackers, (0,) * len(unmoved), leaders)


@remembered
def ready(board: Board, nation: str) -> Board:
    """Only this nation's armies have yet to move."""
    holders, armies, attackers, _, leaders = board
    unmoved = tuple([n if x == nation else 0 for x, n in zip(holders, armies, strict=True)])
    return Board(holders, armies, attackers, unmoved, leaders)


def next_nation(theatre: Theatre, holders: tuple[str, ...], turn: int, last: str | None) -> str:
    waiting = theatre.nations[theatre.order[last] + 1 if last else 0 :]
    for nation in waiting:
        if nation in holders or (turn, nation) in theatre.due:
            return nation
    return ""
