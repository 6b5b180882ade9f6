"""A linear correction to a model's scores, from a few labels that may allow several answers."""

import numpy as np
import scipy
from scipy.special import log_softmax, logsumexp, softmax

from ethotrace.model import Array


def fit_correction(scores: Array, inputs: Array, allowed: Array, prior_sd: Array) -> Array:
    """Weights (inputs, classes) for which `scores + inputs @ weights` best explains the labels.

    Each weight has a normal prior about zero, whose spread is in `prior_sd`. So with no labels nothing changes.
    """

    def loss(flat: Array) -> tuple[float, Array]:
        corrected = scores + inputs @ (flat.reshape(prior_sd.shape) * prior_sd)
        right = np.where(allowed, log_softmax(corrected, axis=1), -np.inf)
        error = softmax(corrected, axis=1) - softmax(right, axis=1)
        return flat @ flat / 2 - logsumexp(right, axis=1).sum(), flat + (inputs.T @ error * prior_sd).ravel()

    return (
        scipy.optimize.minimize(loss, np.zeros(prior_sd.size), jac=True, method="L-BFGS-B").x.reshape(
            prior_sd.shape
        )
        * prior_sd
    )
