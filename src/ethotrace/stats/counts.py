"""Score tests of rates, and of interactions in odds. Each interval holds the ratios that its test would not reject."""

from collections.abc import Callable

import numpy as np
import scipy
from scipy import special
from scipy.linalg import null_space

from ethotrace.model import Array
from ethotrace.stats.estimate import (
    Estimate,
    Sample,
    Untestable,
    indicators,
    inverted,
    require_overlap,
    snedecor,
)

# A count's variance grows with its mean if events come in bursts, and with the mean's square if animals differ. A few
# animals cannot show which, so each test takes the one that gives the weaker result.
VARIANCE_POWERS = np.array([[1], [2]])
MOST_GROWTH = 1.5  # of the dispersion, from no effect to the limits of the interval

Expected = Callable[[Array], Array]
"""From an offset for each animal to its expected value, under the model that lacks the tested terms."""


def rate_ratio(sample: Sample, sides: Array) -> Estimate:
    """Whether the rate in each stratum depends on the regressors `sides` (n, terms)."""
    informative = (np.bincount(sample.stratum, sample.value) > 0)[sample.stratum]
    sample, sides = sample.where(informative), sides[informative]
    strata = indicators(sample.stratum)

    def expected(offset: Array) -> Array:
        weight = sample.extent * np.exp(offset)
        return np.asarray(weight * (strata @ (sample.value @ strata / (weight @ strata))))

    return _score_test(sample.value, sides, strata, expected, binary=False)


def interaction_in_rates(sample: Sample, weights: Array) -> Estimate:
    """Whether weighted sums of the groups' log rates are zero."""
    return _interaction(sample, weights, binary=False)


def interaction_in_odds(sample: Sample, weights: Array) -> Estimate:
    return _interaction(sample, weights, binary=True)


def _interaction(sample: Sample, weights: Array, *, binary: bool) -> Estimate:
    groups, values = indicators(sample.group), sample.value
    tested = groups @ np.linalg.pinv(weights)
    others = np.hstack([groups @ null_space(weights), indicators(sample.stratum)[:, 1:]])
    exposure = 0 if binary else np.log(sample.extent * values.sum() / sample.extent.sum())

    def expected(offset: Array) -> Array:
        return _fitted(values, others, offset + exposure, binary=binary)

    return _score_test(sample.value, tested, others, expected, binary=binary)


def _fitted(values: Array, columns: Array, offset: Array, *, binary: bool) -> Array:
    """The means of a logistic or Poisson model. The reweighting of statsmodels' GLM diverges under large offsets."""

    def mean(beta: Array) -> Array:
        return np.asarray((special.expit if binary else np.exp)(offset + columns @ beta))

    def loss(beta: Array) -> float:
        linear = offset + columns @ beta
        return float(np.sum((np.logaddexp(0, linear) if binary else np.exp(linear)) - values * linear))

    fit = scipy.optimize.minimize(
        loss,
        np.zeros(columns.shape[1]),
        method="trust-exact",
        jac=lambda beta: (mean(beta) - values) @ columns,
        hess=lambda beta: (columns.T * mean(beta) * (1 - binary * mean(beta))) @ columns,
        options={"gtol": 1e-7},
    )
    return mean(fit.x).clip(1e-12, 1 - 1e-12 if binary else np.inf)


def _score_test(values: Array, tested: Array, others: Array, expected: Expected, *, binary: bool) -> Estimate:
    if np.linalg.matrix_rank(tested) < (terms := tested.shape[1]):
        raise Untestable("The outcome does not vary in any stratum that has these groups.")
    require_overlap(tested, others)
    if (df := len(values) - terms - np.linalg.matrix_rank(others)) < 2:
        raise Untestable("Too few animals are in strata with any events.")
    no_effect = expected(np.zeros(len(values)))

    def score(log_ratio: float, most_dispersion: Array | float = np.inf) -> tuple[Array, Array, Array, Array]:
        """The excess of events in each term; and for each model of the variance the F, its df and the dispersion."""
        mean = expected(log_ratio * tested[:, 0]) if log_ratio else no_effect
        weight = mean * (1 - mean) if binary else mean
        root = np.sqrt(weight)[:, None]
        centred = tested - others @ np.linalg.lstsq(root * others, root * tested)[0]
        excess, information = (values - mean) @ centred, (centred.T * weight) @ centred
        shapes, dfs, dispersion = weight[None], np.array([df]), np.array([len(values) / df])
        if not binary:
            shapes = mean**VARIANCE_POWERS
            unexplained = values - mean - mean * (centred @ np.linalg.lstsq(information, excess)[0])
            # Animals are also weighed as under no effect, in case a group with a high mean happens to vary little.
            weighed = (
                np.average(unexplained**2 / shapes, 1, x) for x in (shapes, no_effect**VARIANCE_POWERS)
            )
            dispersion = dispersion * np.maximum(*weighed)
            # The animals with the greatest counts tell most of the dispersion, so it is known from fewer than all.
            dfs = df * shapes.mean(axis=1) ** 2 / np.mean(shapes**2, axis=1)
        variances = np.maximum(weight, np.minimum(dispersion, most_dispersion)[:, None] * shapes)
        covariances = (centred.T * variances[:, None]) @ centred + 1e-9 * np.eye(terms)
        return (
            excess,
            np.array([excess @ np.linalg.solve(x, excess) for x in covariances]) / terms,
            dfs,
            dispersion,
        )

    _, fs, dfs, dispersion = score(0)
    estimate = max((snedecor(f, terms, own) for f, own in zip(fs, dfs, strict=True)), key=lambda x: x.p)
    if terms > 1:
        return estimate
    limits = special.stdtrit(dfs, 0.975)

    def signed(log_ratio: float) -> float:
        # Under a ratio far from the truth the misfit would pass for dispersion, and no ratio could be rejected.
        excess, fs, _, _ = score(log_ratio, most_dispersion=MOST_GROWTH * dispersion)
        return float(np.sign(excess[0]) * np.min(np.sqrt(fs) / limits))

    return inverted(estimate, signed, 1)
