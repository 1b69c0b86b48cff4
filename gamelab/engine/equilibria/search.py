"""Finding an equilibrium: each method offers candidates, and the least exploitable one is kept.

The search stops at a candidate that is `EXACT`; or at one within the tolerance, once trying
further is no longer cheap; or when it has done all the work that it may. Both figures
are parts of the stakes that the candidate itself puts in play.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gamelab._progress import progress
from gamelab.chance.checks import Array
from gamelab.engine.equilibria import cfr, sequence_form_lp, stochastic_game
from gamelab.engine.equilibria.exploitability import best_reply, exploitability, sequences
from gamelab.engine.exact.extensive_form import ExtensiveForm, MarkovGame
from gamelab.engine.exact.game_tree import GameTree

#: Leaves and slots to visit, at about a hundred million a second.
MAX_WORK = 6e9
EXACT, TOLERANCE = 1e-9, 1e-3
_CHEAP_WORK = 3e7
#: Chances under the first are rounding error. CFR's under the second are tried as 0.
_NEGLIGIBLE, _FADING = 1e-12, 1e-3
#: How often the others are taken to slip, where a seat must act after what they never do.
_TREMBLE = 1e-9


class Found(NamedTuple):
    strategy: Array
    exploitability: float
    tolerance: float
    exact: bool

    @property
    def settled(self) -> bool:
        return self.exact or self.exploitability <= self.tolerance


def equilibrium(
    form: ExtensiveForm, tolerance: float | None, most_work: float, allowed: Array | None = None
) -> Found:
    """A strategy that uses only `allowed` slots, judged within them."""
    allowed = np.ones(form.first[-1], dtype=bool) if allowed is None else allowed
    best, least, stakes = np.ones(0), np.inf, 1.0
    with progress("Seeking an equilibrium", "tries") as bar:
        for strategy, work in _candidates(form, allowed):
            if (gain := exploitability(form, strategy, allowed)) < least:
                best, least, stakes = strategy, gain, form.stakes(strategy)
            enough = tolerance or TOLERANCE * stakes
            bar.update()
            if least <= min(EXACT * stakes / 1000, enough):
                break
            if work > (_CHEAP_WORK if least <= enough else most_work):
                break
    if isinstance(form, GameTree):
        best = _completed(form, best, allowed)
    return Found(best, least, enough, least <= EXACT * stakes)


def response(form: ExtensiveForm, strategy: Array, seat: int, allowed: Array) -> Array:
    """The strategy with this seat's part replaced by its best reply to the rest."""
    worth = best_reply(form, strategy, seat, allowed)[1]
    if isinstance(form, GameTree):
        unreached = form.by_slot(form.totals(abs(worth)) == 0, False)
        shaky = form.normalised(strategy + _TREMBLE, allowed)
        worth = np.where(unreached, best_reply(form, shaky, seat, allowed)[1], worth)
    return np.where(form.owner == seat, form.greedy(worth, allowed), strategy)


def _candidates(form: ExtensiveForm, allowed: Array) -> Iterator[tuple[Array, float]]:
    if isinstance(form, MarkovGame):
        for strategy, work in stochastic_game.candidates(form, allowed):
            yield strategy, work
            yield form.normalised(strategy * (strategy > _FADING), allowed), work
        return
    assert isinstance(form, GameTree)
    game, opposed = sequences(form), form.utility.opposed
    if form.players == 1 or not len(form.decisions):
        yield response(form, form.normalised(allowed * 1.0), 0, allowed), np.inf
        return
    if opposed and (plan := sequence_form_lp.plans(game, allowed)) is not None:
        yield form.normalised(plan * (plan > _NEGLIGIBLE), allowed), 2 * _CHEAP_WORK
    for weights, work in cfr.candidates(game, allowed, opposed):
        yield (strategy := form.normalised(weights, allowed)), work
        yield form.normalised(strategy * (strategy > _FADING), allowed), work


def _completed(tree: GameTree, strategy: Array, allowed: Array) -> Array:
    """Where a seat's own play never leads, any choice is an equilibrium; make it the best one."""
    plan = cfr.realisation(sequences(tree), strategy)
    unplanned = tree.by_slot(plan[tree.parent] == 0, False)
    for seat in np.unique(tree.owner[unplanned]).tolist():
        strategy = np.where(unplanned, response(tree, strategy, seat, allowed), strategy)
    return strategy
