"""A game with secrets as a tree of histories, whose information sets have perfect recall.

Equal states cannot be merged, since seats that came to them in different ways know different
things. So the merged graph is unrolled, a layer at a time, and each node carries a number for
what each seat recalls. What follows the last decision is left merged, and a loop of chance that
shows nobody anything, such as a re-deal, stays a loop.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from gamelab.chance.checks import Array, brief
from gamelab.engine.errors import Unmergeable
from gamelab.engine.exact import tree_size
from gamelab.engine.exact.decisions import ChoiceRecorder
from gamelab.engine.exact.expansion import ENDING
from gamelab.engine.exact.extensive_form import ExtensiveForm
from gamelab.engine.exact.graph import Graph, Limits, spans, state_number
from gamelab.engine.exact.markov_chain import MarkovChain
from gamelab.engine.exact.value_iteration import expected
from gamelab.engine.game import Game
from gamelab.engine.recall import CHOSE, NO_VIEW, SAW, WAS_ASKED, frozen, glimpse

_SPOT_CHECKS = 8


class Recalls:
    """Numbers each seat's possible recalls. Seat s starts at s, with nothing to remember."""

    def __init__(self, players: int) -> None:
        #: A number for each entry of a recall, and for each recall with one more entry.
        self.entries: dict[Any, int] = {}
        self.longer: dict[int, int] = dict.fromkeys(range(-players, 0), 0)

    def entry(self, entry: Any) -> int:
        return self.entries.setdefault(entry, len(self.entries))

    def extend(self, recalls: Array, entries: Array) -> Array:
        keys, places = np.unique(recalls.astype(np.int64) << 32 | entries, return_inverse=True)
        longer = self.longer
        return np.array([longer.setdefault(key, len(longer)) for key in keys.tolist()], int)[places]

    def find(self, seat: int, entries: list[Any]) -> int:
        """The number of a recall, or -1 if the game has no such one."""
        for entry in entries:
            seat = self.longer.get(seat << 32 | self.entries.get(entry, 1 << 31), -1)
            if seat < 0:
                break
        return seat

    def spell(self, number: int) -> list[Any]:
        keys, entries = self._lists
        found = []
        while keys[number] >= 0:
            number, entry = divmod(keys[number], 1 << 32)
            found.append(entries[entry])
        return found[::-1]

    @cached_property
    def _lists(self) -> tuple[list[int], list[Any]]:
        return list(self.longer), list(self.entries)


class GameTree(ExtensiveForm):
    """`parent[i]` is the slot that the seat last chose before information set i.

    Each history in which no decision is left is a *leaf*: `sequences` has the slot that each seat
    chose last on the way there, `reach` the dice's chance, and `payoffs` each seat's mean utility
    times that.
    """

    def __init__(self, game: Game, limits: Limits) -> None:
        recorder = ChoiceRecorder(game)
        merged, undecided, redeals = tree_size.explore(recorder, limits)
        _check_comparable(recorder)
        self.recalls = Recalls(game.players)
        unrolled = _Unrolled(recorder, merged, undecided, redeals, self.recalls)
        super().__init__(game, merged, [recorder.decisions[x] for x in unrolled.decisions])
        self.parent, self.recalled = np.array(unrolled.parent, int), unrolled.recalled
        source, edges, target, slots, self.sequences, self.reach = unrolled.columns()
        rest, leaves = merged.keeping(~merged.by_edge(undecided)), ~undecided[merged.target[edges]]
        ends = merged.target[edges[leaves]] if len(edges) else [merged.start]
        if redeals.any():
            self.reach = _reach_with_loops(
                merged.sizes[source], target, merged.chance[edges], leaves
            )
        self.payoffs = self.reach[:, None] * expected(rest, rest.chance, self.utility)[ends]
        # The tree's nodes follow the merged ones in reverse, so that a node is above its children.
        last = len(merged.owner) + len(source) - 1
        self._source = np.append(np.where(undecided, -1, np.arange(len(undecided))), source[::-1])
        is_root = np.bincount(merged.roots, minlength=len(undecided)) > 0
        self.graph = replace(
            merged,
            owner=np.append(np.where(undecided, ENDING, merged.owner), merged.owner[source[::-1]]),
            first=np.append(rest.first, rest.first[-1] + np.cumsum(merged.sizes[source[::-1]])),
            target=np.append(
                rest.target, np.where(leaves, merged.target[edges], last - target)[::-1]
            ).astype(np.int32),
            chance=np.append(rest.chance, merged.chance[edges[::-1]]),
            tag=np.append(rest.tag, merged.tag[edges[::-1]]),
            start=last if len(source) else merged.start,
            roots=np.flatnonzero(is_root[self._source] & (self._source >= 0)),
        )
        self.slots = np.append(np.zeros(len(rest.target), np.int32), slots[::-1])[:, None]
        self._node_of = merged.node_of

    def beliefs(self, strategy: Array) -> Array:
        """A seat's own earlier choices are the same throughout a set, so even ones stand in."""
        even, found = self.normalised(np.zeros(len(strategy))), np.zeros(len(self.graph.owner))
        for seat in range(self.players):
            policy = self.policy(np.where(self.owner == seat, even, strategy))
            found += MarkovChain(self.graph, policy).visits * (self.graph.owner == seat)
        return found

    def value_at(self, state: Any, values: Array, visits: Array) -> Array:
        """The mean over the histories that end in this state, as often as play takes each."""
        nodes = np.flatnonzero(self._source == self._node_of(state))
        return np.average(values[nodes], 0, visits[nodes] if visits[nodes].any() else None)

    def history(self, number: int) -> Callable[[], list[Any]]:
        return partial(self.recalls.spell, self.recalled[number])

    def _reachable(self, strategy: Array) -> Any:
        reached = np.zeros(len(strategy), dtype=bool)
        reached[0] = True
        for number, parent in enumerate(self.parent.tolist()):
            if reached[parent] and strategy[parent]:
                yield number
                reached[self.first[number] : self.first[number + 1]] = True


class _Unrolled:
    """The histories with a decision still to come, breadth first, and their information sets."""

    def __init__(
        self,
        recorder: ChoiceRecorder,
        merged: Graph,
        undecided: Array,
        redeals: Array,
        recalls: Recalls,
    ) -> None:
        players, sizes = recorder.players, merged.sizes
        views, asked, chose = _entries(recorder, merged, undecided, recalls)
        decision_at = np.cumsum(merged.owner >= 0) - 1
        #: For each information set: one of its decisions, its parent slot, and the recall before.
        self.decisions: list[int] = []
        self.parent: list[int] = []
        self.recalled: list[int] = []
        first_slot: dict[int, int] = {}
        self._layers: list[tuple[Array, ...]] = []
        node, reach, count, slots = np.array([merged.start]), np.ones(1), 0, 1
        recall, last_view = np.arange(players)[None], np.full((1, players), -1)
        sequence = np.zeros((1, players), dtype=np.int32)
        if not undecided[merged.start]:
            self._layers.append((*np.zeros((4, 0), int), sequence, reach))
            return

        def look(at: Array, recall: Array, last_view: Array) -> None:
            fresh = (views[at] >= 0) & (views[at] != last_view)
            last_view[fresh] = views[at][fresh]
            recall[fresh] = recalls.extend(recall[fresh], last_view[fresh])

        look(node, recall, last_view)
        # A state in a re-deal has one node for all that come to it recalling the same.
        copies = {(merged.start, *recall[0]): 0}
        while len(node):
            rows = np.flatnonzero(merged.owner[node] >= 0)
            seats = merged.owner[node[rows]]
            before = recall[rows, seats]
            recall[rows, seats] = now = recalls.extend(before, asked[node[rows]])
            sets, met, places = np.unique(now, return_index=True, return_inverse=True)
            new = met[[number not in first_slot for number in sets.tolist()]]
            ends = slots + np.cumsum([0, *sizes[node[rows[new]]]])
            first_slot |= zip(now[new].tolist(), ends.tolist(), strict=False)
            self.decisions += decision_at[node[rows[new]]].tolist()
            self.parent += sequence[rows[new], seats[new]].tolist()
            self.recalled += before[new].tolist()
            opening, slots = np.zeros(len(node), dtype=np.int32), ends[-1]
            opening[rows] = np.array([first_slot[x] for x in sets.tolist()], int)[places]

            edges = spans(merged.first[node], sizes[node])
            up = np.repeat(np.arange(len(node)), sizes[node])
            slot = np.where(opening[up] > 0, opening[up] + spans(0, sizes[node]), 0)
            recall, last_view, sequence = recall[up], last_view[up], sequence[up]
            reach, goes_on = reach[up] * merged.chance[edges], undecided[merged.target[edges]]
            rows, owner = np.flatnonzero(slot), merged.owner[node[up]]
            sequence[rows, owner[rows]] = slot[rows]
            rows = rows[goes_on[rows]]
            recall[rows, owner[rows]] = recalls.extend(
                recall[rows, owner[rows]], chose[edges[rows]]
            )
            look(after := merged.target[edges], recall, last_view)
            count, leaves = count + len(node), ~goes_on
            keys = {row: (after[row], *recall[row]) for row in np.flatnonzero(redeals[after])}
            for row, key in keys.items():
                goes_on[row] = key not in copies
                copies.setdefault(key, -1)
            target = count + np.cumsum(goes_on) - 1
            for row, key in keys.items():
                target[row] = copies[key] = target[row] if goes_on[row] else copies[key]
            self._layers.append((node, edges, target, slot, sequence[leaves], reach[leaves]))
            node, reach = after[goes_on], reach[goes_on]
            recall, last_view, sequence = recall[goes_on], last_view[goes_on], sequence[goes_on]

    def columns(self) -> list[Array]:
        """Each node's merged one; each edge's merged one, target and slot; and for each leaf,
        the seats' last slots and the chance of its rolls."""
        return [np.concatenate(column) for column in zip(*self._layers, strict=True)]


def _reach_with_loops(sizes: Array, target: Array, chance: Array, leaves: Array) -> Array:
    """The dice's chance of each leaf, however often play goes round on the way there."""
    from scipy import sparse
    from scipy.sparse.linalg import spsolve

    source, size = np.repeat(np.arange(len(sizes)), sizes), len(sizes)
    onward = sparse.csc_matrix((chance[~leaves], (target[~leaves], source[~leaves])), (size, size))
    visits = spsolve(sparse.identity(size, format="csc") - onward, np.eye(1, size)[0], "NATURAL")
    return (visits[source] * chance)[leaves]


def _entries(
    recorder: ChoiceRecorder, merged: Graph, undecided: Array, recalls: Recalls
) -> tuple[Array, Array, Array]:
    """The entries of recall: each node's view by seat or -1, its question, and each edge's pick."""
    view, entry, seats = recorder.view, recalls.entry, range(recorder.players)
    assert view is not None
    views = np.full((len(merged.owner), len(seats)), -1, dtype=np.int32)
    numbers = np.flatnonzero(undecided[merged.roots])
    for seat in seats:
        shown = (glimpse(view, recorder.states[number], seat) for number in numbers.tolist())
        views[merged.roots[numbers], seat] = [
            -1 if x is NO_VIEW else entry((SAW, x)) for x in shown
        ]
    if (views[merged.roots[numbers]] < 0).any():
        blank = (views[merged.roots] < 0).tolist()
        for each in recorder.decisions:
            if blank[state_number(merged.codes[each.state])][each.seat]:
                frozen(view(each.state, each.seat))  # a seat that decides must have a view
    asked, chose = np.zeros(len(merged.owner), int), np.zeros(len(merged.target), int)
    decisions, decides = recorder.decisions, merged.owner >= 0
    asked[decides] = [entry((WAS_ASKED, frozen((x.seen, x.options)))) for x in decisions]
    places = np.array([place for each in decisions for place in each.places], int)
    picks = np.array([entry((CHOSE, place)) for place in range(places.max(initial=0) + 1)])
    chose[merged.by_edge(decides)] = picks[places]
    return views, asked, chose


def _check_comparable(recorder: ChoiceRecorder) -> None:
    """Views or options that never equal their twins would tell a seat every secret."""
    view, decisions = recorder.view, recorder.decisions
    assert view is not None
    for decision in decisions[:: max(len(decisions) // _SPOT_CHECKS, 1)]:
        again = recorder.twin()
        again.expand(decision.state)
        one, other = (view(decision.state, decision.seat) for _ in range(2))
        asked = [frozen(each.options) for each in again.decisions]
        if frozen(one) != frozen(other) or frozen(decision.options) not in asked:
            raise Unmergeable(
                f"In state {brief(decision.state)}, the view {brief(one)} or the options "
                f"{brief(decision.options)} do not equal a second copy, so nothing would be "
                "hidden. Make their classes NamedTuples or frozen dataclasses."
            )
