"""Finding an equilibrium: each method offers candidates, and the least exploitable one is kept.

The search stops at a candidate that is `EXACT`; or at one within the tolerance, once trying
further is no longer cheap; or when it has done all the work that it may. Both figures
are parts of the stakes that the candidate itself puts in play.
"""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from gamelab._progress import Progress
from gamelab.chance.checks import Array
from gamelab.engine.equilibria import cfr, common_interest, sequence_form_lp, stochastic_game
from gamelab.engine.equilibria.exploitability import (
    best_reply,
    exploitability,
    sequences,
    utilities,
)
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
#: An ending of over this many times the stakes may drown them in a method's rounding error.
_EXTREME = 100
_POLISHES = 50


class Found(NamedTuple):
    strategy: Array
    exploitability: float
    tolerance: float
    exact: bool
    #: Where seats' interests coincide, the most that a plan which was not found might add.
    shortfall: float

    @property
    def settled(self) -> bool:
        return self.exact or self.exploitability <= self.tolerance


def equilibrium(
    form: ExtensiveForm, tolerance: float | None, most_work: float, allowed: Array | None = None
) -> Found:
    """A strategy that uses only `allowed` slots, judged within them."""
    allowed = np.ones(form.first[-1], dtype=bool) if allowed is None else allowed
    best, least, stakes = np.ones(0), np.inf, 1.0
    candidates, bound = _candidates(form, allowed), -np.inf
    if common_interest.applies(form):
        plan, bound = common_interest.best_plan(form, allowed)
        candidates = _polished(form, plan, allowed)
    with Progress("Seeking an equilibrium", "tries") as bar:
        for strategy, work in candidates:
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
    shortfall = bound - utilities(form, best)[0] if bound > -np.inf else 0.0
    shortfall = float(shortfall) if shortfall > EXACT * stakes else 0.0
    return Found(best, least, enough, least <= EXACT * stakes and not shortfall, shortfall)


def response(form: ExtensiveForm, strategy: Array, seat: int, allowed: Array) -> Array:
    """The strategy with this seat's part replaced by its best reply to the rest."""
    worth = best_reply(form, strategy, seat, allowed)[1]
    if isinstance(form, GameTree):
        unreached = form.by_slot(form.totals(abs(worth)) == 0, False)
        shaky = form.normalised(strategy + _TREMBLE, allowed)
        worth = np.where(unreached, best_reply(form, shaky, seat, allowed)[1], worth)
    reply = np.where(form.owner == seat, form.greedy(worth, allowed), strategy)
    if (size := form.stakes(reply) / form.utility.spread) > 1 / _EXTREME:
        return reply
    # Beside an extreme ending that play avoids, real differences would pass for ties.
    return np.where(form.owner == seat, form.greedy(worth, allowed, max(size, 1e-4)), strategy)


def _polished(
    form: ExtensiveForm, strategy: Array, allowed: Array
) -> Iterator[tuple[Array, float]]:
    """Best replies in turn, which can only help seats whose interests coincide."""
    for turn in range(_POLISHES):
        yield strategy, 0
        strategy = response(form, strategy, turn % form.players, allowed)


def _candidates(form: ExtensiveForm, allowed: Array) -> Iterator[tuple[Array, float]]:
    """Those of the game, by turns with those of a copy whose extreme endings are capped."""
    plain = _by_method(form, allowed, None)
    first = next(plain)
    if (cap := _EXTREME * form.stakes(first[0])) >= form.utility.spread:
        yield from chain([first], plain)
        return
    yield first[0], 0
    for pair in zip(_by_method(form, allowed, cap), chain([first], plain), strict=False):
        yield from pair


def _by_method(
    form: ExtensiveForm, allowed: Array, cap: float | None
) -> Iterator[tuple[Array, float]]:
    if isinstance(form, MarkovGame):
        for strategy, work in stochastic_game.candidates(form, allowed, cap):
            yield strategy, work
            yield form.normalised(strategy * (strategy > _FADING), allowed), work
        return
    assert isinstance(form, GameTree)
    game, opposed = sequences(form), form.utility.opposed
    if cap:
        most = cap * form.reach[:, None]
        game = game._replace(payoffs=game.payoffs.clip(-most, most))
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
