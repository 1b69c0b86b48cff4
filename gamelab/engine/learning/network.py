"""The network that gives each option its chance, and its gradient steps.

Each feature has a row of weights in two halves. With s the summed first halves of what the seat
sees, and o and e the summed halves of an option, that option's logit is

    w . relu(s + o) + relu(s) . e / 4

and the chances are the softmax of the logits. The critic, which predicts the seat's reward, is
v . relu(c), with c the summed second halves of what the seat sees. Row 0 holds w and v.

The update is PPO's clipped objective (Schulman and others, "Proximal policy optimization
algorithms", 2017), by Adam on the rows that a minibatch touched. To that are added the entropy, the
log chance of a script's choice, and the log chances of options that have all but died out. Sums
are taken in a fixed order, so that the result does not depend on the processor's vector width.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from gamelab._jit import compiled
from gamelab.chance.checks import Array
from gamelab.engine.learning.features import NAME_BITS

HALF = 64
WIDTH = 2 * HALF
MAX_FEATURES = 8192
CLIP, MINIBATCH = 0.2, 256
#: The mean chance under which an option has all but died out, and the weight of its latest one.
DYING, _RECENT = 0.01, 0.002
_F = np.float32
_kernel = partial(compiled, error_model="numpy")


class Network(NamedTuple):
    """Row r of `weights` belongs to the feature whose hashed name is `names[r]`."""

    names: Array
    weights: Array

    def rows(self) -> Array:
        """The row of each hashed name, or 0 for a feature that the network has not met."""
        rows = np.zeros(1 << NAME_BITS, np.int16)
        rows[self.names[1:]] = np.arange(1, len(self.names))
        return rows

    def checked(self) -> "Network":
        """Compiled code does not check its indices, so a file's arrays are checked here."""
        names, weights = self.names.astype(np.int32), np.ascontiguousarray(self.weights, _F)
        fits = (
            names.ndim == 1 and weights.shape == (len(names), WIDTH) and np.isfinite(weights).all()
        )
        if not (fits and 0 < len(names) <= MAX_FEATURES and not (names >> NAME_BITS).any()):
            raise ValueError("its weights do not make a network")
        return Network(names, weights)


class Batch(NamedTuple):
    """Decision i has `counts[i]` options, and its features begin at `features[starts[i]]`."""

    features: Array
    starts: Array
    counts: Array
    chosen: Array
    #: The chance that the choice had when it was made, or 0 if a script led the play.
    chances: Array
    #: What a script would have chosen, or -1 if there is none.
    taught: Array
    advantages: Array
    rewards: Array


class Pulls(NamedTuple):
    """Adam's rate, and the weights of the entropy and of two cross-entropies in the objective."""

    rate: float
    entropy: float
    revival: float
    script: float


@_kernel
def _add_rows(weights: Array, rows: Array, features: Array, at: int, total: Array) -> int:
    total[:] = 0
    while features[at] >= 0:
        row = rows[int(features[at])]
        if row:
            amount = features[at + 1]
            for k in range(WIDTH):
                total[k] += amount * weights[row, k]
        at += 2
    return at + 2


@_kernel
def _total(terms: Array) -> Any:
    for k in range(16):
        terms[k] = (terms[k] + terms[k + 16]) + (terms[k + 32] + terms[k + 48])
    total = _F(0)
    for k in range(4):
        total += (terms[k] + terms[k + 4]) + (terms[k + 8] + terms[k + 12])
    return total


@_kernel
def _forward(
    weights: Array, rows: Array, features: Array, at: int, sums: Array, chances: Array
) -> float:
    """The critic's value. It fills in `chances`, and `sums` for the view and for each option."""
    count, zero = len(chances), _F(0)
    seen, terms, out = sums[0], sums[count + 1], weights[0]
    at = _add_rows(weights, rows, features, at, seen)
    for place in range(count):
        option = sums[place + 1]
        at = _add_rows(weights, rows, features, at, option)
        for k in range(HALF):
            terms[k] = out[k] * max(seen[k] + option[k], zero)
            terms[k] += _F(0.25) * max(seen[k], zero) * option[HALF + k]
        chances[place] = _total(terms)
    top, total = chances.max(), 0.0
    for place in range(count):
        chances[place] = _F(np.exp(chances[place] - top))
        total += chances[place]
    for place in range(count):
        chances[place] /= total
    for k in range(HALF):
        terms[k] = out[HALF + k] * max(seen[HALF + k], zero)
    return _total(terms)


@_kernel
def judge(weights: Array, rows: Array, features: Array, count: int) -> tuple[Array, float]:
    """The chance of each of a decision's options, and the critic's value."""
    chances = np.empty(count)
    return chances, _forward(weights, rows, features, 0, np.empty((count + 2, WIDTH), _F), chances)


@_kernel
def pick(
    weights: Array, rows: Array, features: Array, count: int, luck: float
) -> tuple[int, float, float]:
    """The option that a uniform number picks, or the likeliest if that is negative.

    With it come its chance and the critic's value.
    """
    chances, value = judge(weights, rows, features, count)
    place = int(chances.argmax())
    if luck >= 0:
        for each in range(count):
            luck -= chances[each]
            if luck < 0:
                return each, chances[each], value
    return place, chances[place], value


@_kernel
def enrol(names: Array, size: int, rows: Array, features: Array) -> int:
    """Give a row to each new feature while there is room, and say how many are now in use."""
    for name in features[::2]:
        if name >= 0 and not rows[int(name)] and size < len(names):
            names[size], rows[int(name)] = int(name), size
            size += 1
    return size


@_kernel
def _spread(
    gradient: Array, touched: Array, rows: Array, features: Array, at: int, pull: Array
) -> int:
    """Add a pull on a sum to the gradient of each row in it."""
    while features[at] >= 0:
        row = rows[int(features[at])]
        if row:
            amount, touched[row] = features[at + 1], True
            for k in range(WIDTH):
                gradient[row, k] += amount * pull[k]
        at += 2
    return at + 2


@_kernel
def _skip(features: Array, at: int) -> int:
    while features[at] >= 0:
        at += 2
    return at + 2


@_kernel
def update(
    state: Array, uses: Array, rows: Array, batch: Batch, order: Array, pulls: Pulls
) -> None:
    """`state` holds the weights, their gradient, and Adam's two moments.

    `uses` has each option's recent mean chance, at the row of its first feature, its name.
    """
    weights, gradient, features, zero = state[0], state[1], batch.features, _F(0)
    sums, room = np.empty((batch.counts.max() + 2, WIDTH), _F), np.empty(batch.counts.max())
    touched, on_view, on_option = (
        np.zeros(len(weights), np.bool_),
        np.empty(WIDTH, _F),
        np.empty(WIDTH, _F),
    )
    dying = np.empty_like(room)
    seen, out, on_out = sums[0], weights[0], gradient[0]
    for done, i in enumerate(order):
        chances, chosen = room[: batch.counts[i]], batch.chosen[i]
        error = _F(
            batch.rewards[i] - _forward(weights, rows, features, batch.starts[i], sums, chances)
        )
        for k in range(HALF):
            on_view[k] = 0
            on_view[HALF + k] = error * out[HALF + k] if seen[HALF + k] > 0 else zero
            on_out[HALF + k] += error * max(seen[HALF + k], zero)
        gain = 0.0
        if batch.chances[i]:
            ratio, gain = chances[chosen] / batch.chances[i], batch.advantages[i]
            gain *= min(ratio, 3.0) * (ratio <= 1 + CLIP if gain > 0 else ratio >= 1 - CLIP)
        surprise, dead, at = 0.0, 0.0, batch.starts[i]
        for place, chance in enumerate(chances):
            surprise -= chance * _F(np.log(chance + 1e-9))
            at = _skip(features, at)
            row = rows[int(features[at])]
            uses[row] += _RECENT * (chance - uses[row])
            dying[place] = (uses[row] < DYING) / len(chances)
            dead += dying[place]
        at = _skip(features, batch.starts[i])
        for place, chance in enumerate(chances):
            bonus = -pulls.entropy * chance * (_F(np.log(chance + 1e-9)) + surprise)
            bonus += pulls.revival * (dying[place] - dead * chance)
            bonus += pulls.script * ((place == batch.taught[i]) - chance) * (batch.taught[i] >= 0)
            pull, option = _F(gain * ((place == chosen) - chance) + bonus), sums[place + 1]
            if abs(pull) < 1e-4:
                at = _skip(features, at)
                continue
            for k in range(HALF):
                joint = seen[k] + option[k]
                on_option[k] = pull * out[k] if joint > 0 else zero
                on_out[k] += pull * max(joint, zero)
            for k in range(HALF):
                on_option[HALF + k] = _F(0.25) * pull * max(seen[k], zero)
                crossed = _F(0.25) * pull * option[HALF + k] if seen[k] > 0 else zero
                on_view[k] += on_option[k] + crossed
            at = _spread(gradient, touched, rows, features, at, on_option)
        _spread(gradient, touched, rows, features, batch.starts[i], on_view)
        if (done + 1) % MINIBATCH == 0 or done + 1 == len(order):
            touched[0] = True
            for row in np.flatnonzero(touched):
                _adam(weights[row], gradient[row], state[2, row], state[3, row], _F(pulls.rate))
            touched[:] = False


@_kernel
def _adam(weights: Array, gradient: Array, mean: Array, square: Array, rate: float) -> None:
    for k in range(WIDTH):
        # The tiny terms keep the moments from decaying into subnormal numbers, which are slow.
        mean[k] = _F(0.9) * mean[k] + _F(0.1) * gradient[k] + _F(1e-20)
        square[k] = _F(0.995) * square[k] + _F(0.005) * gradient[k] * gradient[k] + _F(1e-12)
    for k in range(WIDTH):
        weights[k] += rate * mean[k] / (np.sqrt(square[k]) + _F(1e-3))
        gradient[k] = 0
