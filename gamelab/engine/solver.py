"""`solve`: best play by everyone, by the method that suits the game."""

from gamelab.engine.errors import NotExact
from gamelab.engine.exact.decisions import DecisionRecorder
from gamelab.engine.exact.expansion import MAX_PATHS
from gamelab.engine.exact.graph import MAX_STATES, Limits, build
from gamelab.engine.exact.policy import StateValues
from gamelab.engine.exact.profile import Profile
from gamelab.engine.exact.solution import BackendOutcomes, Solution
from gamelab.engine.game import Game, backend_of, check_game, has_secrets
from gamelab.engine.parallel.workers import check_jobs
from gamelab.engine.purity import first_state


def solve(
    game: Game,
    *,
    general: bool = False,
    max_states: int = MAX_STATES,
    max_paths: int = MAX_PATHS,
    jobs: int | None = None,
) -> Solution:
    """Best play: each seat maximises its share, and a lone seat its mean score if there is one.

    Endless play is valued as a tie, and reported as unfinished.

    Args:
        general: True ignores a bundled game's compiled solver.
        max_states: The most states to explore before refusing.
        max_paths: The most ways that one step may go.
        jobs: The most cores for a compiled solver, which otherwise takes them all.

    >>> import gamelab as gl
    >>> class Nim(gl.Game):
    ...     def start(self):
    ...         return 0, 4
    ...     def step(self, state, play):
    ...         seat, sticks = state
    ...         sticks -= play.choose(seat, (1, 2))
    ...         return (1 - seat, sticks) if sticks > 0 else gl.End(winner=seat)
    >>> best = solve(Nim())
    >>> best.win, best.options((0, 4))
    ((1.0, 0.0), {1: 1.0, 2: 0.0})
    """
    check_game(game)
    check_jobs(jobs)
    limits = Limits.checked(max_states, max_paths)
    _refuse_secrets(game)
    backend = None if general else backend_of(game)
    if backend is not None and (solved := backend.solve(jobs)) is not None:
        return Solution(game, BackendOutcomes(game, solved), solved)
    values = StateValues(game, limits)
    return Solution(game, values.solve_from(first_state(game)), values, max_paths)


def solve_profile(game: Game, limits: Limits) -> Profile:
    """Best play on the graph of every option."""
    _refuse_secrets(game)
    recorder, values = DecisionRecorder(game, None), StateValues(game, Limits())
    graph = build(recorder, first_state(game), limits)
    chain = values.solve_graph(graph)
    return Profile(Solution(game, chain, values), chain, recorder)


def solves_quickly(game: Game) -> bool:
    """Whether the game has a compiled solver that would answer within seconds."""
    backend = backend_of(game)
    return backend is not None and backend.is_quick()


def _refuse_secrets(game: Game) -> None:
    if has_secrets(game):
        raise NotExact(
            f"solve cannot take {type(game).__name__}, whose view() hides something. Use evaluate "
            "or simulate with bots, such as bots.search(), and compare them in a tournament."
        )
