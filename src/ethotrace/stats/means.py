"""Differences of means, between animals and within them."""

import numpy as np
from scipy import stats

from ethotrace.model import Array
from ethotrace.stats.estimate import FEWEST, Estimate, Sample, Untestable, indicators


def welch(sample: Sample) -> Estimate:
    """Least squares on group and stratum, with a variance for each group, and Johansen's degrees of freedom.

    With one stratum this is exactly Welch's t test, or Welch's ANOVA.
    """
    groups = indicators(sample.group)
    terms = groups.shape[1] - 1
    design = np.hstack([groups[:, 1:], indicators(sample.stratum)])
    solver = np.linalg.pinv(design)
    freedom = (1 - np.einsum("ij,ji->i", design, solver)) @ groups
    if freedom.min() < 1 - 1e-9:
        raise Untestable("Too few animals for so many strata.")
    variances = (sample.value - design @ (solver @ sample.value)) ** 2 @ groups / freedom
    flat = np.sqrt(variances) <= 1e-10 * np.abs(sample.value).max()
    if flat.sum() > 1:
        raise Untestable("The animals of a group do not vary, so there is no error to test against.")
    note = "One group does not vary, so the interval may be too narrow." if flat.any() else ""

    weights = solver[:terms]
    effects = weights @ sample.value
    parts = np.einsum("ai,bi,ig,g->gab", weights, weights, groups, variances, optimize=True)
    covariance = parts.sum(axis=0)
    shares = np.linalg.solve(covariance, parts)
    a = np.sum((np.einsum("gab,gba->g", shares, shares) + np.einsum("gaa->g", shares) ** 2) / freedom) / 2
    if terms == 1:
        return _student(effects[0], covariance[0, 0], 1 / a, note)
    f = effects @ np.linalg.solve(covariance, effects) / (terms + 2 * a - 6 * a / (terms + 2))
    return Estimate(stats.f.sf(f, terms, terms * (terms + 2) / (3 * a)), note=note)


def paired(sample: Sample) -> Estimate:
    """The paired t test. Where both orders of treatment occur, a trend over periods is taken out."""
    later = sample.group == sample.group.max()
    first, second = sample.where(~later), sample.where(later)
    _, i, j = np.intersect1d(first.animal, second.animal, return_indices=True)
    if len(i) < FEWEST:
        raise Untestable(f"Too few animals: {len(i)} had both treatments, and a test needs {FEWEST}.")
    change, gap = second.value[j] - first.value[i], second.period[j] - first.period[i]
    design: Array = np.ones((len(i), 1))
    note = ""
    if gap.min() < 0 < gap.max():
        design, note = np.column_stack([design, gap]), "Adjusted for the order of treatments."
    elif (gap > 0).all() or (gap < 0).all():
        note = "Every animal had the treatments in the same order, so the effect includes that of time."
    solver = np.linalg.pinv(design)
    freedom = len(i) - design.shape[1]
    variance = np.sum((change - design @ (solver @ change)) ** 2) / freedom
    if np.sqrt(variance) <= 1e-10 * np.abs(sample.value).max():
        raise Untestable("Every animal changed by the same amount, so there is no error to test against.")
    return _student(solver[0] @ change, variance * solver[0] @ solver[0], freedom, note)


def _student(effect: float, variance: float, freedom: float, note: str) -> Estimate:
    error = np.sqrt(variance)
    margin = stats.t.ppf(0.975, freedom) * error
    return Estimate(
        2 * stats.t.sf(abs(effect) / error, freedom), effect, effect - margin, effect + margin, note
    )
