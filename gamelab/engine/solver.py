"""`solve` and `best_response`: best play, by the method that suits the game."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np

from gamelab.chance import checks
from gamelab.chance.display import possessive
from gamelab.engine.endings import Utility
from gamelab.engine.errors import Simultaneous
from gamelab.engine.exact.decisions import DecisionRecorder
from gamelab.engine.exact.expansion import MAX_PATHS
from gamelab.engine.exact.extensive_form import ExtensiveForm, MarkovGame
from gamelab.engine.exact.game_tree import GameTree
from gamelab.engine.exact.graph import MAX_STATES, Limits, build
from gamelab.engine.exact.markov_chain import MarkovChain
from gamelab.engine.exact.policy import BestBot, StateValues
from gamelab.engine.exact.profile import Profile
from gamelab.engine.exact.solution import BackendOutcomes, Solution
from gamelab.engine.game import Bot, Game, backend_of, check_game, has_secrets, names_of_seats
from gamelab.engine.parallel.workers import check_jobs
from gamelab.engine.play import bot_names, cautions, random, seat_bots
from gamelab.engine.purity import first_state
from gamelab.engine.results.result import Result

if TYPE_CHECKING:
    from gamelab.engine.equilibria.equilibrium import Equilibrium


def solve(
    game: Game,
    *,
    general: bool = False,
    max_states: int = MAX_STATES,
    max_paths: int = MAX_PATHS,
    tolerance: float | None = None,
    jobs: int | None = None,
) -> Solution:
    """Best play: each seat maximises its share of the win, or the score that it `plays_for`.

    With secrets or blind choices it is an equilibrium, which may mix its options. That is exact
    for two opposed seats, unless the game is large; otherwise see its `exploitability`. Endless
    play is valued as a tie, and reported as unfinished.

    Args:
        general: True ignores a bundled game's compiled solver.
        max_states: The most states to explore before refusing.
        max_paths: The most ways that one step may go.
        tolerance: The exploitability to settle for, where an equilibrium cannot be exact. The
            default is 0.001 of the gap between the best and worst endings common in play.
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
    if tolerance is not None and not (tolerance := float(checks.number("tolerance", tolerance, 0))):
        raise ValueError("tolerance must be more than 0; leave it out for the default.")
    backend = None if general or game.plays_for == "score" else backend_of(game)
    if backend is not None and not has_secrets(game) and (solved := backend.solve(jobs)):
        bot = BestBot(game, solved, MAX_PATHS)
        return Solution(game, BackendOutcomes(game, solved), bot, Utility(2, opposed=True))
    return solve_within(game, limits, tolerance)


def solve_within(game: Game, limits: Limits, tolerance: float | None = None) -> Solution:
    """`solve` by the general methods, whose `limits` may bound the work too."""
    if not has_secrets(game):
        with suppress(Simultaneous):
            values = StateValues(game, limits)
            chain = values.solve_from(first_state(game))
            bot = BestBot(game, values, limits.paths)
            raised = Limits(max(limits.states, MAX_STATES), max(limits.paths, MAX_PATHS))
            return Solution(game, chain, bot, values.utility, raised)
    return _equilibrium(game, limits, tolerance)


class Response(Result):
    """The result of one seat's best reply to some bots, with the `bot` that makes it."""

    bot: Bot


def best_response(
    game: Game,
    bot: Bot | Sequence[Bot],
    *,
    seat: int = 0,
    max_states: int = MAX_STATES,
    max_paths: int = MAX_PATHS,
) -> Response:
    """The exact result when one seat knows how the others play, and makes the most of it.

    The seat sees only what its view shows. The result's `bot` plays this reply.

    Args:
        bot: The bot in every other seat, or a list by seat whose entry for `seat` is ignored.
        seat: The seat that replies.
        max_states, max_paths: As for `solve`.

    >>> import gamelab as gl
    >>> class Pennies(gl.Game):
    ...     def start(self):
    ...         return "ready"
    ...     def step(self, state, play):
    ...         picks = play.together({0: "HT", 1: "HT"})
    ...         return gl.End(winner=0 if picks[0] == picks[1] else 1)
    >>> best_response(Pennies(), lambda view, options, play: play.draw("HHHT")).win
    (0.75, 0.25)
    """
    from gamelab.engine.equilibria.mixed_bot import MixedBot
    from gamelab.engine.equilibria.search import response

    players = check_game(game)
    seat = checks.one_whole("seat", seat, 0, players - 1)
    if isinstance(bot, list | tuple):
        bot = [random if place == seat else each for place, each in enumerate(bot)]
    others: list[Any] = seat_bots(bot, players)
    others[seat] = None
    form = _form(game, Limits.checked(max_states, max_paths))
    strategy = response(form, form.poll(others), seat, np.ones(form.first[-1], dtype=bool))
    names = bot_names([each for each in others if each is not None] or [random], game)
    aim = " for the mean score" * form.utility.scored
    method = f"exact, with {possessive(names_of_seats(game)[seat])} best response{aim}"
    method += f" to {names}" * (players > 1)
    result = Response(game, method, MarkovChain(form.graph, form.policy(strategy)))
    result.caution = cautions(others, game)
    result.bot = MixedBot("best response", form, strategy, seat)
    return result


def solve_profile(game: Game, limits: Limits) -> Profile:
    """Best play on the graph of every option."""
    if not has_secrets(game):
        with suppress(Simultaneous):
            recorder, values = DecisionRecorder(game, None), StateValues(game, Limits())
            chain = values.solve_graph(build(recorder, first_state(game), limits))
            best = Solution(game, chain, BestBot(game, values, MAX_PATHS), values.utility)
            return Profile(best, chain, recorder)
    return _equilibrium(game, limits, None)._profile()  # noqa: SLF001 (not for users)


def solves_quickly(game: Game) -> bool:
    """Whether the game has a compiled solver that would answer within seconds."""
    backend = None if has_secrets(game) or game.plays_for == "score" else backend_of(game)
    return backend is not None and backend.is_quick()


def _form(game: Game, limits: Limits) -> ExtensiveForm:
    return (GameTree if has_secrets(game) else MarkovGame)(game, limits)


def _equilibrium(game: Game, limits: Limits, tolerance: float | None) -> "Equilibrium":
    from gamelab.engine.equilibria.equilibrium import Equilibrium  # it loads numba

    # Following one path through a step costs as much as CFR's visits to a thousand leaves.
    return Equilibrium(_form(game, limits), tolerance, 1000 * limits.work)
