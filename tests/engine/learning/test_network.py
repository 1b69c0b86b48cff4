"""The compiled network against the formula in its docstring, and its gradient against that."""

import numpy as np
import pytest

from gamelab.engine.learning import network
from gamelab.engine.learning.network import HALF, WIDTH, Batch, Network, Pulls

VIEW, OPTIONS = {1: 0.5, 2: -1.0}, [{3: 1.0}, {4: 1.0, 5: 0.3}, {5: -2.0}]
FEATURES = np.array(
    [x for part in (VIEW, *OPTIONS) for pair in (*part.items(), (-1, 0)) for x in pair], np.float32
)
WEIGHTS = np.random.default_rng(0).normal(0, 0.3, (6, WIDTH)).astype(np.float32)
ROWS = Network(np.arange(6), WEIGHTS).rows()


def by_the_formula(weights):
    seen, *options = (sum(x * weights[r] for r, x in part.items()) for part in (VIEW, *OPTIONS))
    s, w = seen[:HALF], weights[0, :HALF]
    logits = [w @ (s + o[:HALF]).clip(0) + s.clip(0) @ o[HALF:] / 4 for o in options]
    return np.exp(logits) / np.exp(logits).sum(), weights[0, HALF:] @ seen[HALF:].clip(0)


def test_chances_and_value():
    chances, value = network.judge(WEIGHTS, ROWS, FEATURES, 3)
    expected = by_the_formula(WEIGHTS.astype(float))
    assert [*chances, value] == pytest.approx([*expected[0], expected[1]], rel=1e-5)


@pytest.mark.parametrize(("ratio", "gain"), [(1.1, 0.7), (1.5, 0.7), (0.5, -0.7), (0.9, -0.7)])
def test_the_gradient_is_that_of_the_clipped_objective(ratio, gain):
    old = by_the_formula(WEIGHTS)[0][1] / ratio

    def objective(weights):
        chances, value = by_the_formula(weights)
        clipped = min(chances[1] / old * gain, np.clip(chances[1] / old, 0.8, 1.2) * gain)
        clipped += 0.2 * np.log(chances[0]) / 3 + 0.3 * np.log(chances[2])
        return clipped - 0.1 * chances @ np.log(chances) - (0.4 - value) ** 2 / 2

    slopes = np.zeros(WEIGHTS.shape)
    for place in np.ndindex(*WEIGHTS.shape):
        nudge = np.zeros(WEIGHTS.shape)
        nudge[place] = 1e-6
        slopes[place] = (objective(WEIGHTS + nudge) - objective(WEIGHTS - nudge)) / 2e-6
    state = np.zeros((4, *WEIGHTS.shape), np.float32)
    state[0] = WEIGHTS
    batch = Batch(FEATURES, *(np.array([x]) for x in (0, 3, 1, float(old), 2, gain, 0.4)))
    network.update(
        state, np.array([1, 1, 1, 0, 1, 1.0]), ROWS, batch, np.array([0]), Pulls(0.0, 0.1, 0.2, 0.3)
    )
    # After one step, Adam's first moment is a tenth of the gradient.
    assert state[2] * 10 == pytest.approx(slopes, abs=1e-5)
