"""Expanding a step: running it along every path, and writing down what happens as graph nodes.

Each decision becomes a node with an edge for each option. All the chance between decisions
becomes one node, whose equal endings are merged. A node is written after its children.

An edge is one number: its target in the high bits and its tag in the low ones. A target is a
node, or -1 - k for the k-th state. A tag stands for the tallies of the whole path.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

from gamelab.chance.checks import brief
from gamelab.engine.endings import End
from gamelab.engine.errors import Mismatch, TooLarge, Unmergeable
from gamelab.engine.exact.enumeration import CHANCE, GIVEN, EnumeratingPlay, Faded, given_frames
from gamelab.engine.game import Bot, Game
from gamelab.engine.lookalikes import are_lookalikes

MAX_PATHS = 250_000
MAX_UNEXPLORED = 1e-12
TAG_BITS = 28
#: The owner of a node that has no edges.
ENDING = -2


class Unexplored:
    """Stands among the states for where the paths that were given up lead."""


class StepExpander(EnumeratingPlay):
    """Expands steps. States and endings are numbered in `states` as they are met."""

    __slots__ = (
        "chances codes edges max_paths nodes owners sizes states step tags wary work_left".split()
    )

    def __init__(
        self,
        game: Game | None,
        players: int,
        step: Callable[[Any, Any], Any],
        bots: Sequence[Bot] | None = None,
        max_paths: int = MAX_PATHS,
    ) -> None:
        super().__init__(game, players, bots)
        self.step, self.max_paths, self.work_left = step, max_paths, math.inf
        self.states: list[Any] = []
        self.codes: dict[Any, int] = {}
        self.tags: dict[Any, int] = {0: 0}
        #: Each node's owner and number of edges. A caller may move these four lists' contents out.
        self.owners: list[int] = []
        self.sizes: list[int] = []
        self.edges: list[int] = []
        self.chances: list[float] = []
        self.nodes = 0
        #: Whether to look for lookalikes inside states, and not only between their own classes.
        self.wary = False
        self.missing = self.meet(Unexplored)

    def twin(self) -> "StepExpander":
        """Another that has written nothing yet."""
        return StepExpander(self.game, self.players, self.step, self.bots, self.max_paths)

    def meet(self, state: Any) -> int:
        """Number a new state, and give the edge that leads to it."""
        if state is None or state is End:
            self.refuse_nothing(state)
        if type(state) is End and self.game is not None:
            self.check_end(state)
        try:
            code = self.codes[state] = (-1 - len(self.states)) << TAG_BITS
        except TypeError as error:
            self.refuse(
                f"it returned {brief(state)}, which cannot be compared with others ({error}). "
                "Use tuples for lists, and a NamedTuple or frozen dataclass for a dict.",
                Unmergeable,
            )
        self.states.append(state)
        return code

    def expand(self, state: Any, seen: Sequence[Any] = ()) -> int:
        """Write the nodes of the step from `state`, after the answers `seen`; give the top."""
        self.state, self.region = state, {}
        if seen or len(self.frames) != 1:
            self.frames = given_frames(seen)
        frames, step, find, tags = self.frames, self.step, self.codes.get, self.tags
        floor, unexplored, states, wary = len(frames), 0.0, self.states, self.wary
        budget = allowed = self.max_paths if self.max_paths < self.work_left else self.work_left
        frame = frames[-1]
        frame.rest = iter(((frame.answer, 1.0),))
        while True:
            # Try the last question's answers, until one leads to a new question.
            last, depth = frame, frame.depth
            for frame.answer, frame.chance in frame.rest:  # noqa: B020
                self.at = 1
                try:
                    after = step(state, self)
                except Faded:
                    after, self.at = Unexplored, len(frames)
                    unexplored += frames[-1].odds * frames[-1].chance
                except Exception as error:
                    self.locate(error)
                    raise
                if self.at != depth:
                    frame = frames[-1]
                    if self.at != frame.depth:
                        self._refuse_short()
                try:
                    edge = find(after) or self.meet(after)
                except TypeError:
                    edge = self.meet(after)
                if wary or (
                    type(after) is not tuple
                    and type(states[~(edge >> TAG_BITS)]) is not type(after)
                ):
                    are_lookalikes(states[~(edge >> TAG_BITS)], after)
                if self.tallied or frame.asked not in tags:
                    edge += self._tag(frame.asked)
                else:
                    edge += tags[frame.asked]
                region, reach = self.region, frame.reach * frame.chance
                region[edge] = region[edge] + reach if edge in region else reach
                # A long path costs as much to replay as several short ones.
                budget -= 1 + (depth >> 4)
                if budget < 0:
                    self._refuse_paths(f"there are too many paths (max_paths={self.max_paths:,})")
                if frame is not last or frame.owner >= 0:
                    break
            else:
                if depth == floor:
                    break
                done, frame = frames.pop(), frames[-1]
                if done.owner >= 0:
                    self.region = done.outer
                    node = self._write(done.owner, done.edges, [1.0] * len(done.edges))
                    done.outer[node] = frame.reach * frame.chance
            if frame.owner >= 0:
                frame.edges.append(self._close_region())
        self.work_left -= allowed - budget
        if unexplored > MAX_UNEXPLORED:
            self._refuse_paths(f"a loop fades too slowly: {unexplored:.0e} is unexplored")
        edge = self._close_region()
        return (edge if edge >= 0 else self._write(CHANCE, (edge,), (1.0,))) >> TAG_BITS

    def write_ending(self) -> int:
        return self._write(ENDING, (), ()) >> TAG_BITS

    def _tag(self, asked: int) -> int:
        key = (asked, *self.tallied.items()) if self.tallied else asked
        self.tallied = {}
        return self.tags.setdefault(key, len(self.tags))

    def _close_region(self) -> int:
        region = self.region
        if len(region) == 1:
            return region.popitem()[0]
        self.region = {}
        return self._write(CHANCE, region, region.values())

    def _write(self, owner: int, edges: Any, chances: Any) -> int:
        self.owners.append(owner)
        self.sizes.append(len(edges))
        self.edges += edges
        self.chances += chances
        self.nodes += 1
        return (self.nodes - 1) << TAG_BITS

    def _refuse_short(self) -> None:
        if self.frames[self.at].owner == GIVEN:
            self.refuse("the step ends before all those answers are used.", Mismatch)
        self.refuse_impure()

    def _refuse_paths(self, why: str) -> None:
        self.refuse(
            f"{why}. Paths merge only between steps: roll many dice as one Dist, and write a "
            "long loop as a Game with a step for each time round. Or raise max_paths=, or use "
            "simulate.",
            TooLarge,
        )
