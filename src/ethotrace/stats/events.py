"""Whether and when an event came, by tests that are exact or permuted in small groups."""

import math
from dataclasses import replace
from functools import lru_cache
from itertools import combinations

import numpy as np
import scipy
from scipy import special

from ethotrace.model import Array
from ethotrace.stats.estimate import (
    Estimate,
    Sample,
    Untestable,
    changes,
    indicators,
    inverted,
    ratio_where,
    require_overlap,
)

PERMUTATIONS = 9999  # drawn with a fixed seed, unless there are no more arrangements than this
LARGE = 30  # animals in every group, from which the chi-square distribution serves


def log_rank(sample: Sample, sides: Array) -> Estimate:
    """The stratified log-rank test of the regressors `sides` (n, terms), with Cox's hazard ratio (Breslow's ties).

    In small groups its p comes from dealing the animals of each stratum to the groups in other ways.
    """
    # The rows are sorted, so that their order cannot change which arrangements are drawn.
    order = np.lexsort([*sides.T, sample.extent, sample.value, sample.stratum])
    sample, sides, terms = sample.where(order), sides[order], sides.shape[1]
    require_overlap(sides, indicators(sample.stratum))
    seen = sample.extent > 0
    stratum, time = np.unique(np.column_stack([sample.stratum, sample.value])[seen], axis=0).T[:, :, None]
    present = (sample.stratum == stratum) & (sample.value >= time)
    total, ended = present.sum(axis=1), np.sum(present & seen & (sample.value == time), axis=1)
    spread = ended * (total - ended) / np.maximum(total - 1, 1)

    def score(columns: Array, weight: Array) -> tuple[Array, Array]:
        """For regressors (..., terms, n): their excess of events, and its covariance."""
        shares = present * weight / (present @ weight)[:, None]
        means = np.tensordot(columns, shares.T, 1)
        within = np.einsum("...ai,...bi->...ab", columns * (spread @ shares), columns)
        covariance = within - np.einsum("...at,...bt->...ab", means * spread, means)
        return np.tensordot(columns, seen - ended @ shares, 1), covariance

    def chi_square(columns: Array) -> Array:
        excess, covariance = score(columns, np.ones(len(seen)))
        solved = np.linalg.solve(covariance + 1e-12 * np.eye(terms), excess[..., None])[..., 0]
        return np.asarray(np.sum(excess * solved, axis=-1))

    if np.linalg.matrix_rank(score(sides.T, np.ones(len(seen)))[1], tol=1e-9) < terms:
        raise Untestable("Too few events were seen while the groups were under observation together.")
    statistic = float(chi_square(sides.T))
    p, limit = special.chdtrc(terms, statistic), special.chdtri(terms, 0.05)
    if np.unique(sides, axis=0, return_counts=True)[1].min() < LARGE:
        others = np.sort(chi_square(_arrangements(sides, sample.stratum).swapaxes(1, 2)))
        p, limit = np.mean(others >= statistic - 1e-9), others[-math.ceil(0.05 * len(others))] + 1e-9
    estimate = Estimate(float(p), statistic=statistic, statistic_type="chi-square", df=terms)
    if terms > 1:
        return estimate

    def signed(log_ratio: float) -> float:
        excess, covariance = score(sides.T, np.exp(log_ratio * (sides[:, 0] - sides.mean())))
        return float(excess[0] / np.sqrt(max(covariance[0, 0], 1e-300)))

    return inverted(estimate, signed, np.sqrt(limit))


def _arrangements(sides: Array, strata: Array) -> Array:
    """The regressors in each way of dealing them within strata (ways, n, terms), or in their own and random ways."""
    kinds, count = np.unique(sides, axis=0), len(sides)
    if len(kinds) == 2 and not np.ptp(strata):
        later = int(np.all(sides == kinds[1], axis=1).sum())
        if math.comb(count, later) <= PERMUTATIONS:
            return kinds[_choices(count, later)]
    return sides[_shuffles(tuple(strata))]


@lru_cache(8)
def _choices(count: int, chosen: int) -> Array:
    """Every row of `count` zeros and ones that has `chosen` ones."""
    places = np.array(list(combinations(range(count), chosen)))
    return np.asarray((places[:, :, None] == np.arange(count)).any(axis=1), int)


@lru_cache(8)
def _shuffles(strata: tuple[int, ...]) -> Array:
    keys = np.array(strata) + np.random.default_rng(0).random((PERMUTATIONS, len(strata)))
    return np.vstack([np.arange(len(strata)), keys.argsort(axis=1)])


def incidence(sample: Sample, sides: Array) -> Estimate:
    """Yes-or-no outcomes of several groups, or over doses: the test of Cochran, Mantel and Haenszel, permuted."""
    found = log_rank(replace(sample, value=np.zeros(len(sides)), extent=sample.value), sides)
    return replace(found, effect=np.nan, ci_low=np.nan, ci_high=np.nan)


def fisher(sample: Sample, sides: Array) -> Estimate:
    """The exact test of two groups' yes-or-no outcomes, given the totals of each stratum."""
    require_overlap(sides, indicators(sample.stratum))
    later, chances = sides[:, 0] > 0, np.ones(1)
    for members in indicators(sample.stratum).T > 0:
        size, yes = later[members].sum(), int(sample.value[members].sum())
        chances = np.convolve(
            chances, scipy.stats.hypergeom.pmf(np.arange(size + 1), members.sum(), yes, size)
        )
    possible = np.flatnonzero(chances)
    if len(possible) < 2:
        raise Untestable("The outcome does not vary in any stratum that has these groups.")
    excess = possible - sample.value[later].sum()

    def tilted(log_ratio: float) -> Array:
        return special.softmax(np.log(chances[possible]) + log_ratio * excess)

    mean = tilted(0) @ excess
    return Estimate(
        min(1, 2 * tilted(0)[excess <= 0].sum(), 2 * tilted(0)[excess >= 0].sum()),
        ratio_where(lambda x: -tilted(x) @ excess, 0),
        ratio_where(lambda x: tilted(x)[excess < 0].sum(), 0.975),
        ratio_where(lambda x: tilted(x)[excess <= 0].sum(), 0.025),
        statistic=mean**2 / (tilted(0) @ (excess - mean) ** 2),
        statistic_type="chi-square",
        df=1,
    )


def mcnemar(sample: Sample, sign: float) -> Estimate:
    """The exact test of yes-or-no outcomes in the same animals under two treatments."""
    change, _ = changes(sample, sign)
    if not change.any():
        raise Untestable("Every animal had the same outcome under both treatments.")
    gained, differed = int(np.sum(change > 0)), np.count_nonzero(change)
    test = scipy.stats.binomtest(gained, differed)
    ratio, low, high = np.exp(special.logit([test.statistic, *test.proportion_ci()]))
    statistic = (2 * gained - differed) ** 2 / differed
    return Estimate(test.pvalue, ratio, low, high, statistic=statistic, statistic_type="chi-square", df=1)
