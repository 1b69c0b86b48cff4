"""`long_run`: where a game that never ends spends its time.

Play falls into one of the chain's closed classes, and its share of the time in each state there
is the class's stationary distribution, x = xP, whether or not the class is periodic (Kemeny and
Snell, "Finite Markov Chains", 1960). The lazy chain (I + P) / 2 has the same one and no period, so
it is iterated first; where it has not settled, x is solved for by sparse LU.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gamelab._lazy import Lazy
from gamelab.chance import Dist, display
from gamelab.chance.checks import Array
from gamelab.engine.exact.expansion import MAX_PATHS, StepExpander
from gamelab.engine.exact.graph import MAX_STATES, Limits, build
from gamelab.engine.exact.markov_chain import MarkovChain
from gamelab.engine.game import Bot, Game, check_game
from gamelab.engine.play import bot_names, seat_bots
from gamelab.engine.purity import first_state
from gamelab.engine.results.result import resting_on

sparse, linalg = Lazy("scipy.sparse"), Lazy("scipy.sparse.linalg")
#: A class of up to this many nodes is always solved directly.
_SMALL = 5_000
_SWEEPS, _SETTLED = 3_000, 1e-14


@dataclass(frozen=True, eq=False, repr=False)
class LongRun:
    """`states` has the share of all steps that start in each state, and `tallies` the mean of each
    tally in one step."""

    states: Dist
    tallies: dict[str, float]
    method: str

    def __repr__(self) -> str:
        counts = ", ".join(f"{name} {display.number(x)}" for name, x in self.tallies.items())
        return f"{self.method}\nIn a step: {counts}\n{self.states!r}"


def long_run(
    game: Game,
    bots: Bot | Sequence[Bot] | None = None,
    *,
    max_states: int = MAX_STATES,
    max_paths: int = MAX_PATHS,
) -> LongRun:
    """The exact long-run share of each state, and rate of each tally, in a game that never ends.

    The arguments are those of `evaluate`.

    >>> import gamelab as gl
    >>> class Weather(gl.Game):
    ...     players = 1
    ...     def start(self):
    ...         return "dry"
    ...     def step(self, sky, play):
    ...         return "wet" if sky == "dry" and play.roll("d4") == 1 else "dry"
    >>> round(long_run(Weather()).states.p("wet"), 9)
    0.2
    """
    name, seated = type(game).__name__, seat_bots(bots, check_game(game))
    play = StepExpander(game, game.players, game.step, seated)
    graph = build(play, first_state(game), Limits.checked(max_states, max_paths))
    # The paths of a loop that were given up weigh under 1e-12, but in endless play they add up.
    graph = graph.keeping(graph.target != graph.roots[0])
    source = graph.by_edge(np.arange(len(graph.owner)))
    chance = graph.chance / np.bincount(source, graph.chance)[source]
    chain = MarkovChain(graph, chance)
    if chain.finished:
        raise ValueError(
            f"{name} ends, with chance {chain.finished:.3g}, so it has no long run. Use evaluate, "
            "or have its step return the starting state where it now returns gl.End."
        )
    size, is_root = len(graph.owner), np.bincount(graph.roots, minlength=len(graph.owner)) > 0
    moves = sparse.csr_array((chance, (source, graph.target)), shape=(size, size))
    visits, classes = np.zeros(size), chain.closed_classes()
    for nodes, reached in classes:
        shares = _stationary(moves[nodes][:, nodes]) if len(nodes) > 1 else np.ones(1)
        visits[nodes] = reached * shares / shares[is_root[nodes]].sum()
    taken = visits[source] * chance
    tallies = {key: float(taken @ amounts[graph.tag]) for key, amounts in graph.tallies.items()}
    met = np.flatnonzero(visits[graph.roots])
    states = Dist([play.states[i] for i in met], visits[graph.roots[met]])
    method = f"{name} in the long run: exact, with {bot_names(seated, game)}"
    if len(classes) > 1:
        method += (
            f". A game settles for good into one of {len(classes):,} courses; this is their mean"
        )
    return LongRun(resting_on(graph.sampled, states), tallies, method)


def _stationary(moves: "sparse.csr_array") -> Array:  # type: ignore[name-defined]
    """In any scale."""
    size, onward = moves.shape[0], moves.T.tocsr()
    shares = np.full(size, 1 / size)
    for _ in range(_SWEEPS if size > _SMALL else 100):
        before, shares = shares, (shares + onward @ shares) / 2
        if size > _SMALL and (abs(shares - before) <= _SETTLED * shares).all():
            return shares
    # The visits between two to the busiest node. A rare one would make the others overflow.
    busiest = int(shares.argmax())
    others = np.arange(size) != busiest
    # Summing what leaves a node, and not taking what stays from 1, keeps a slow leak's digits.
    onward.setdiag(0)
    balance = (sparse.diags_array(onward.sum(axis=0)) - onward)[others].tocsc()
    shares[others] = linalg.spsolve(balance[:, others], -balance[:, [busiest]].toarray().ravel())
    shares[busiest] = 1
    return np.maximum(shares, 0)
