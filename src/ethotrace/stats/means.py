"""Linear hypotheses about the groups' means, with no assumption that the groups vary alike.

statsmodels and scipy have these tests for one factor only. The tests check ours against theirs there.
"""

from dataclasses import replace

import numpy as np

from ethotrace.model import Array
from ethotrace.stats.estimate import Estimate, Sample, Untestable, changes, indicators, snedecor, student

_FLAT = 1e-10  # a spread under this share of the values is rounding


def unequal_variances(sample: Sample, weights: Array) -> Estimate:
    """Least squares on group and stratum, with a variance for each group. `weights` has a column for each group.

    One sum of one value gets Welch's t test. Anything more gets the F of the usual ANOVA over an error that allows
    unequal variances, with Box's degrees of freedom. For one factor, that is the test of Brown and Forsythe.
    """
    groups, values = indicators(sample.group), sample.value.reshape(len(sample.group), -1)
    influence, residuals, leverage = _fit(sample, weights, values)
    df = (1 - np.diag(leverage)) @ groups
    if df.min() < 1 - 1e-9:
        raise Untestable("Too few animals for so many strata.")
    spreads = np.einsum("ig,ia,ib->gab", groups, residuals, residuals) / df[:, None, None]
    flat = np.sqrt(np.einsum("gaa->g", spreads)) <= _FLAT * np.abs(values).max()
    reach = np.einsum("ai,bi,ig->gab", influence, influence, groups)
    if flat[np.einsum("gaa->g", reach) > _FLAT].all():
        raise Untestable("The animals of a group do not vary, so there is no error to test against.")
    note = "One group does not vary, so the interval may be too narrow." if flat.any() else ""
    effects, parts = influence @ values, np.einsum("gaa,gbb->g", reach, spreads)
    if effects.size == 1:
        return student(effects.item(), parts.sum(), parts.sum() ** 2 / np.sum(parts**2 / df), note)

    traces, products = np.einsum("gaa->g", spreads), np.einsum("gab,hab->gh", spreads, spreads)
    squared_traces, own_products = _without_bias(traces**2, np.diag(products), df)
    sizes, overlaps = np.einsum("gaa->g", reach), np.einsum("gab,hab->gh", reach, reach)
    squared_mean = parts.sum() ** 2 + sizes**2 @ (squared_traces - traces**2)
    np.fill_diagonal(products, own_products)
    df_effect = np.clip(squared_mean / np.sum(overlaps * products), 1, effects.size)
    df_error = np.clip(
        squared_mean / np.sum(sizes**2 * own_products / df), df.min(), df.sum() * values.shape[1]
    )
    return snedecor(np.sum(effects**2) / parts.sum(), df_effect, df_error, note)


def _without_bias(squared_trace: Array, trace_of_square: Array, df: Array) -> tuple[Array, Array]:
    """Both are too large in a small sample, which would cost power. This is the correction of Huynh and Feldt."""
    df = np.maximum(df, 2)
    scale = df / ((df - 1) * (df + 2))
    return scale * ((df + 1) * squared_trace - 2 * trace_of_square), scale * (
        df * trace_of_square - squared_trace
    )


def _fit(sample: Sample, weights: Array, values: Array) -> tuple[Array, Array, Array]:
    """How much each value counts in each sum (sums, n); the residuals; and the hat matrix.

    Several sums are made independent and equally precise, as the usual ANOVA has them.
    """
    strata = indicators(sample.stratum)[:, 1:]
    design = np.hstack([indicators(sample.group), strata - strata.mean(axis=0)])
    solver, wanted = np.linalg.pinv(design), np.pad(weights, ((0, 0), (0, strata.shape[1])))
    influence = wanted @ solver
    if not np.allclose(influence @ design, wanted, atol=1e-8):
        raise Untestable("Group is confounded with the strata, so their effects cannot be told apart.")
    if len(influence) > 1:
        influence = np.linalg.svd(influence, full_matrices=False)[2]
    leverage = design @ solver
    return influence, values - leverage @ values, leverage


def clustered(sample: Sample, weights: Array) -> Estimate:
    """The same hypotheses, where only whole clusters are independent, and a cluster may span several groups.

    Each cluster's animals in a group are first averaged. The error is the sandwich estimate with the correction and
    the degrees of freedom of Bell and McCaffrey, without which a few cages would give far too many findings.
    """
    keys = np.c_[sample.cluster, sample.group, sample.stratum]
    _, first, row, counts = np.unique(
        keys, axis=0, return_index=True, return_inverse=True, return_counts=True
    )
    values = indicators(row.ravel()).T @ sample.value.reshape(len(keys), -1) / counts[:, None]
    sample = replace(sample.where(first), value=values)
    if np.unique(np.unique(keys[:, :2], axis=0)[:, 1], return_counts=True)[1].min() < 2:
        raise Untestable("A group lies in one cluster, so its effect cannot be told from the cluster's.")
    influence, residuals, leverage = _fit(sample, weights, values)
    left, scores, images = np.eye(len(values)) - leverage, [], []
    for own in indicators(sample.cluster).T > 0:
        sizes, vectors = np.linalg.eigh(left[np.ix_(own, own)])
        adjusted = influence[:, own] @ (vectors * np.where(sizes > 1e-9, sizes, np.inf) ** -0.5) @ vectors.T
        scores.append((adjusted @ residuals[own]).ravel())
        images.append(adjusted @ left[own])
    effects, covariance = influence @ values, np.transpose(scores) @ np.array(scores)
    if np.sqrt(variance := np.trace(covariance)) <= _FLAT * np.abs(values).max():
        raise Untestable("The clusters do not vary, so there is no error to test against.")
    gram = np.einsum("gai,hai->agh", images, images)
    df = float(np.mean(np.einsum("agg->a", gram) ** 2 / np.sum(gram**2, axis=(1, 2))))
    if effects.size == 1:
        return student(effects.item(), variance, df)
    squared_mean, square = _without_bias(np.array(variance**2), np.sum(covariance**2), np.array(df))
    df_effect = float(np.clip(squared_mean / max(square, 1e-300), 1, effects.size))
    return snedecor(np.sum(effects**2) / variance, df_effect, df_effect * df)


def paired(sample: Sample, sign: float) -> Estimate:
    """The paired t test of two groups. Where both orders of treatment occur, a trend over periods is taken out."""
    change, gap = changes(sample, sign)
    design: Array = np.ones((len(change), 1))
    note = ""
    if gap.min() < 0 < gap.max():
        design, note = np.column_stack([design, gap]), "Adjusted for the order of treatments."
    elif (gap > 0).all() or (gap < 0).all():
        note = "Every animal had the treatments in the same order, so the effect includes that of time."
    solver = np.linalg.pinv(design)
    df = len(change) - design.shape[1]
    variance = np.sum((change - design @ (solver @ change)) ** 2) / df
    if np.sqrt(variance) <= _FLAT * np.abs(sample.value).max():
        raise Untestable("Every animal changed by the same amount, so there is no error to test against.")
    return student(solver[0] @ change, variance * solver[0] @ solver[0], df, note)
