"""A Gaussian process for the measures that share one goal, such as every role's edge.

It is a plane plus a smooth bend, with a length scale for each knob (Rasmussen and Williams,
"Gaussian processes for machine learning", 2006). A log-normal prior steadies those scales while
the settings are few. Figures far from the goal count as rougher than they are, so that the model
is best where it matters: a share that has flattened out at 0 says little about a fair one.
"""

import warnings
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, DotProduct, WhiteKernel

from gamelab._lazy import optimize
from gamelab.chance.checks import Array

#: The doubt added to a figure, as a part of its distance from the goal.
_FAR = 0.1
#: The kernel is fitted again once the settings have grown by this factor.
_GROWTH = 1.3
_PRIOR_WIDTH = 1.2


class Surrogate:
    """With `unknown_noise`, scatter between settings is taken as luck; otherwise as real."""

    def __init__(self, features: int, unknown_noise: bool) -> None:
        scatter = ConstantKernel(1e-3, (1e-8, 1)) * RBF(1e-4, "fixed")
        plane = ConstantKernel(1.0, (1e-4, 1e4)) * DotProduct(1.0, "fixed")
        bend = ConstantKernel(0.3, (1e-4, 1e4)) * RBF(
            np.full(features, 0.3 * features**0.5), (0.02, 100)
        )
        self._kernel = plane + bend + (WhiteKernel(0.05, (1e-6, 10)) if unknown_noise else scatter)
        self._prior, self._unknown_noise, self._tuned_at = self._kernel.theta, unknown_noise, 0

    def fit(self, features: Array, figures: Array, variances: Array, gaps: Array) -> None:
        """`figures` has a column for each measure; `variances` and `gaps` are by setting."""
        self._centre = figures.mean(axis=0)
        if again := len(figures) >= _GROWTH * self._tuned_at:
            self._tuned_at, self._size = len(figures), float((figures - self._centre).std()) or 1.0
        doubt = (variances + (_FAR * gaps) ** 2) / self._size**2 + 1e-8
        self._process = GaussianProcessRegressor(
            self._kernel, alpha=doubt, optimizer=self._most_probable if again else None
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self._process.fit(features, (figures - self._centre) / self._size)
        self._kernel = self._process.kernel_

    def _most_probable(self, misfit: Any, start: Array, bounds: Array) -> tuple[Array, float]:
        def penalised(theta: Array) -> tuple[float, Array]:
            (value, slope), off = misfit(theta), (theta - self._prior) / _PRIOR_WIDTH
            return value + off @ off / 2, slope + off / _PRIOR_WIDTH

        found = optimize.minimize(
            penalised, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 25}
        )
        return found.x, found.fun

    def predict(self, features: Array) -> tuple[Array, Array]:
        """Each measure's true value at these settings: its mean and standard deviation."""
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # of rounding below 0
            mean, spread = self._process.predict(features, return_std=True)
        luck = self._kernel.k2.noise_level if self._unknown_noise else 0
        spread = np.sqrt(np.maximum(spread**2 - luck, 1e-12))
        shape = len(features), -1
        return self._centre + self._size * mean.reshape(shape), self._size * spread.reshape(shape)
