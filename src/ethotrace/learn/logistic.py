"""Logistic regression that starts from given weights, and moves them only as far as the examples demand."""

from collections.abc import Sequence

import numpy as np
import scipy
from scipy.special import expit
from threadpoolctl import threadpool_limits

from ethotrace.model import Array


def refit(
    terms: Array,
    targets: Array,
    weights: Array,
    start: Array,
    prior_sd: Array,
    *,
    offset: Array | float = 0.0,
    bounds: Sequence[tuple[float | None, float | None]] | None = None,
) -> Array:
    """The most likely coefficients of `terms` (n, k), under a normal prior about `start`. Targets are from 0 to 1."""

    def loss(values: Array) -> tuple[float, Array]:
        odds, moved = offset + terms @ values, (values - start) / prior_sd
        misfit = weights @ (np.logaddexp(0, odds) - targets * odds)
        return misfit + moved @ moved / 2, (weights * (expit(odds) - targets)) @ terms + moved / prior_sd

    with threadpool_limits(1):  # the matrices are so small that threads only wait for each other
        return scipy.optimize.minimize(loss, start, jac=True, bounds=bounds, method="L-BFGS-B").x
