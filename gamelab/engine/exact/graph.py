"""A whole game as flat arrays."""

import gc
import math
import sys
from array import array
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from types import FunctionType, ModuleType
from typing import Any, NamedTuple, NoReturn

import numpy as np

from gamelab._progress import Progress
from gamelab._warnings import warn
from gamelab.chance import checks
from gamelab.chance.checks import Array, brief
from gamelab.engine.endings import End
from gamelab.engine.errors import TooLarge, Unmergeable
from gamelab.engine.exact.enumeration import DECISION
from gamelab.engine.exact.expansion import MAX_PATHS, TAG_BITS, StepExpander, Unexplored
from gamelab.engine.game import Game
from gamelab.engine.play import DECISIONS, ROLLS
from gamelab.engine.purity import contents, generator_states, is_pure, never_equal, own_generators

MAX_STATES = 2_000_000
_BLOCK = 512
_CODE = type, ModuleType, FunctionType
#: States that keep growing are refused at this many bytes each, once they fill the room that
#: `max_states` ordinary ones are allowed.
_BULKY_STATE, _ROOM_PER_STATE = 20_000, 600


class Limits(NamedTuple):
    """The most states to meet, paths to follow in one step, and paths to follow in all."""

    states: int = MAX_STATES
    paths: int = MAX_PATHS
    work: float = math.inf

    @classmethod
    def checked(cls, states: int, paths: int) -> "Limits":
        whole = checks.one_whole
        return cls(whole("max_states", states, 1), whole("max_paths", paths, 1))


@dataclass(frozen=True)
class Graph:
    """Node n has the edges `first[n]` to `first[n + 1]`. Its owner is a seat, chance or nobody."""

    owner: Array
    first: Array
    target: Array
    chance: Array
    tag: Array
    #: What the paths with each tag add to each tally.
    tallies: dict[str, Array]
    start: int
    #: The node of each state and ending, in the order in which they were met.
    roots: Array
    endings: dict[int, End | None]
    #: The size of the smallest sample that a roll rests on, or 0 if every roll is exact.
    sampled: int
    #: Each state's edge, from which `state_number` gives its place in `roots`.
    codes: dict[Any, int]

    @property
    def sizes(self) -> Array:
        return np.diff(self.first)

    def by_edge(self, by_node: Array) -> Array:
        return np.repeat(by_node, self.sizes)

    def node_of(self, state: Any) -> int:
        return self.roots[state_number(self.codes[state])]

    def keeping(self, edges: Array) -> "Graph":
        """The graph with only the edges that are marked True."""
        first = np.append(0, np.cumsum(edges))[self.first]
        target, chance, tag = self.target[edges], self.chance[edges], self.tag[edges]
        return replace(self, first=first, target=target, chance=chance, tag=tag)

    def payoffs(self, payoff: Callable[[End | None], Sequence[float]]) -> tuple[Array, Array]:
        """Each ending's payoffs less those of endless play, which solvers take as 0; and those."""
        endless = np.array(payoff(None), dtype=float)
        by_node = np.zeros((len(self.owner), len(endless)))
        by_node[list(self.endings)] = np.array(list(map(payoff, self.endings.values()))) - endless
        return by_node, endless


def build(play: StepExpander, start: Any, limits: Limits) -> Graph:
    """The graph of all that can follow `start`, explored breadth first with equal states merged."""
    try:
        return _explore(play, start, limits)
    except MemoryError:
        met = len(play.states)
        play.states.clear()
        play.codes.clear()
    _refuse(play.game, f"ran out of memory after {met:,} states", play.state)


def _explore(play: StepExpander, start: Any, limits: Limits) -> Graph:
    game, (max_states, play.max_paths, play.work_left) = play.game, limits
    assert game is not None
    check_start(game, start)
    play.meet(start)
    states, expand = play.states, play.expand
    roots: list[int] = []
    endings: dict[int, End | None] = {}
    # Lists are the quicker to write to, and arrays take a fifth of the room.
    lists: tuple[list[Any], ...] = play.owners, play.sizes, play.edges, play.chances
    arrays: tuple[array[Any], ...] = array("b"), array("i"), array("q"), array("d")
    own = own_generators(game.step, *(play.bots or ()))
    dice, weighed, weight = generator_states(own), _BLOCK // 8, 1
    with Progress("Exploring", "states") as bar, _no_cycle_collection():
        while len(roots) < len(states):
            begun, waiting = len(roots), states[len(roots) : len(roots) + _BLOCK]
            early = begun <= 16
            going = [
                n for n, x in enumerate(waiting[: None if early else 32], begun) if _goes_on(x)
            ]
            spots = set(going[:: -max(len(going) // 2, 1)] if early else going[-1:])
            # At first a block is only the states now waiting, so that checks come more often.
            size = min(_BLOCK, 1 + 50_000_000 // weight) if begun > 128 else len(waiting)
            for number in range(begun, begun + size):
                state = states[number]
                if type(state) is End or state is Unexplored:
                    roots.append(play.write_ending())
                    endings[roots[-1]] = state if type(state) is End else None
                elif number in spots:
                    roots.append(_checked_expansion(play, state, own))
                else:
                    roots.append(expand(state))
                if len(states) > max_states:
                    _refuse(game, f"has more than {max_states:,} states (max_states=)", state)
                if number + 1 == len(states) or len(play.edges) > 1_000_000:
                    break
            block = states[begun : len(roots)]
            if dice != (dice := generator_states(own)):
                for state in filter(_goes_on, block):
                    check_pure(play, state, own)
            if len(states) > 1.1 * weighed:
                weighed, weight = len(states), _check_growth(game, states, max_states)
            for written, kept in zip(lists, arrays, strict=True):
                kept.fromlist(written)
                written.clear()
            large = len(arrays[2]) > 2_000_000 or weight * len(states) > 500e6
            if large and _memory_is_short(len(arrays[2])):
                _refuse(game, f"would run out of memory after {len(roots):,} states", block[-1])
            bar.update(len(block))
    if play.sampled:
        warn(
            f"{type(game).__name__} rolls a Dist that was sampled from {play.sampled:,} games. Its "
            "figures are exact only for that roll, and do not show the sample's error.",
            once=True,
        )
    return _as_graph(arrays, play, np.array(roots), endings)


def _goes_on(state: Any) -> bool:
    return type(state) is not End and state is not Unexplored


def _checked_expansion(play: StepExpander, state: Any, own: Sequence[Any]) -> int:
    """Expand the state twice, once apart from the graph. If the two differ, find out why."""
    before, again, first = contents(state), play.twin(), len(play.edges)
    again.wary = True
    again.expand(state)
    if contents(state) != before:
        play.state = state
        play.refuse_change()
    root = play.expand(state)
    ours, theirs = (
        [each.states[state_number(edge)] for edge in edges if edge < 0]
        for each, edges in ((play, play.edges[first:]), (again, again.edges))
    )
    tallied = all(tag in play.tags for tag in again.tags)
    if ours != theirs or play.chances[first:] != again.chances or not tallied:
        check_pure(play, state, own)
    return root


def _check_growth(game: Game, states: Sequence[Any], max_states: int) -> int:
    """Refuse states that grow without end, and give the size of the latest in bytes."""
    ends = len(states), len(states) // 2
    going = ([x for x in states[end - 32 : end] if type(x) is not End] for end in ends)
    latest, halfway = (_bytes_in(each[-1:]) for each in going)
    room = _ROOM_PER_STATE * max(max_states, MAX_STATES)
    if latest > max(_BULKY_STATE, 1.2 * halfway) and latest * len(states) > room:
        why = f"has a state that keeps growing, to {latest:,} bytes after {len(states):,} states"
        _refuse(game, f"{why} (max_states= allows more)", states[-1])
    return latest


def _bytes_in(state: Any) -> int:
    sizes: dict[int, int] = {}
    layer = [state]
    while layer:
        distinct = dict(zip(map(id, layer), layer, strict=True))
        layer = [x for key, x in distinct.items() if key not in sizes and not isinstance(x, _CODE)]
        sizes |= {id(x): sys.getsizeof(x) for x in layer}
        layer = gc.get_referents(*layer)
    return sum(sizes.values())


def spans(starts: Any, sizes: Array) -> Array:
    """Several ranges of whole numbers, one after another."""
    return np.repeat(starts - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())


def state_number(code: Any) -> Any:
    return -1 - (code >> TAG_BITS)


def check_start(game: Game, start: Any) -> None:
    try:
        hash(start)
    except TypeError as error:
        raise Unmergeable(
            f"The state {brief(start)} of {type(game).__name__} cannot be compared with others "
            f"({error}). Use tuples for lists, and a NamedTuple or frozen dataclass for a dict."
        ) from None


def check_pure(play: StepExpander, state: Any, own: Sequence[Any]) -> None:
    """Expand the state again, apart from the graph, and see that it comes out the same."""

    def run() -> Any:
        again = play.twin()
        again.wary = True
        again.expand(state)
        return again.codes, again.edges, again.chances, again.tags

    before = contents(state)
    pure = is_pure(run, own)
    play.state = state
    if contents(state) != before:
        play.refuse_change()
    if not pure:
        for one, other in zip(run()[0], run()[0], strict=False):
            if why := never_equal(one, other):
                play.refuse(f"it returned {why}", Unmergeable)
        play.refuse_impure()


def tally_amounts(tags: dict[Any, int]) -> dict[str, Array]:
    amounts = {ROLLS: np.zeros(len(tags)), DECISIONS: np.zeros(len(tags))}
    for key, tag in tags.items():
        asked, *counted = key if isinstance(key, tuple) else (key,)
        amounts[DECISIONS][tag], amounts[ROLLS][tag] = divmod(asked, DECISION)
        for name, amount in counted:
            if name not in amounts:
                amounts[name] = np.zeros(len(tags))
            amounts[name][tag] = amount
    return amounts


def _as_graph(
    arrays: Sequence[Any], play: StepExpander, roots: Array, endings: dict[int, End | None]
) -> Graph:
    owners, sizes, edges, chances = (np.frombuffer(each, each.typecode) for each in arrays)
    tag = edges.astype(np.int32) & ((1 << TAG_BITS) - 1)
    edges >>= TAG_BITS
    # State k is written -1 - k, which indexes this array from its end.
    nodes = np.concatenate([np.arange(len(owners)), roots[::-1]]).astype(np.int32)
    first, tallies = np.append(0, np.cumsum(sizes, dtype=np.int64)), tally_amounts(play.tags)
    links = owners, first, nodes[edges], chances, tag
    return Graph(*links, tallies, int(roots[1]), roots, endings, play.sampled, play.codes)


def _memory_is_short(edges: int) -> bool:
    import psutil

    # Solving takes about 60 more bytes for each edge.
    return bool(psutil.virtual_memory().available < 60 * edges + 500e6)


def _refuse(game: Game | None, why: str, state: Any) -> NoReturn:
    raise TooLarge(
        f"{type(game).__name__} {why}; it had reached {brief(state)}. Use simulate or "
        "gl.best_play, or make the game smaller. A count that decides nothing belongs in "
        "play.tally, not in the state."
    )


@contextmanager
def _no_cycle_collection() -> Iterator[None]:
    """Millions of new tuples set the collector off again and again, and none is garbage."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
