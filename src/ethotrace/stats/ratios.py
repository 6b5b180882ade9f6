"""Ratios of rates, hazards and odds. Each interval holds the ratios that its test would not reject."""

from collections.abc import Callable

import numpy as np
from scipy import special, stats

from ethotrace.model import Array
from ethotrace.stats.estimate import Estimate, Sample, Untestable, indicators, ratio_where, require_overlap


def quasi_poisson(sample: Sample) -> Estimate:
    """The score test of a common rate in each stratum, with the dispersion that the animals show."""
    sample = _informative(sample, np.bincount(sample.stratum, sample.value) > 0)
    groups, strata = indicators(sample.group)[:, 1:], indicators(sample.stratum)
    terms = groups.shape[1]
    freedom = len(groups) - terms - strata.shape[1]
    if freedom < 2:
        raise Untestable("Too few animals are in strata with any events.")

    def score(log_ratio: float) -> tuple[Array, float]:
        weight = sample.extent * np.exp(log_ratio * groups[:, 0])
        expected = weight * (strata @ (sample.value @ strata / (weight @ strata)))
        centred = groups - strata @ ((strata.T * expected) @ groups / (expected @ strata)[:, None])
        excess = (sample.value - expected) @ centred
        explained = excess @ np.linalg.solve((centred.T * expected) @ centred, excess)
        dispersion = (np.sum((sample.value - expected) ** 2 / expected) - explained) / freedom
        return excess, explained / terms / max(dispersion, 1)

    def signed(log_ratio: float) -> float:
        excess, f = score(log_ratio)
        return np.sign(excess[0]) * np.sqrt(f)

    p = stats.f.sf(score(0)[1], terms, freedom)
    if terms > 1:
        return Estimate(p)
    return _inverted(p, signed, stats.t.ppf(0.975, freedom))


def log_rank(sample: Sample) -> Estimate:
    """The stratified log-rank test, with Cox's hazard ratio (Breslow's ties)."""
    groups, seen = indicators(sample.group), sample.extent > 0
    stratum, time = np.unique(np.column_stack([sample.stratum, sample.value])[seen], axis=0).T[:, :, None]
    present = (sample.stratum == stratum) & (sample.value >= time)
    at_risk, events = present @ groups, (present & seen & (sample.value == time)) @ groups
    total, ended = at_risk.sum(axis=1), events.sum(axis=1)
    spread = ended * (total - ended) / np.maximum(total - 1, 1)
    terms = groups.shape[1] - 1

    def score(log_ratio: float) -> tuple[Array, Array]:
        share = at_risk * np.exp(log_ratio * (np.arange(terms + 1) == 1))
        share /= share.sum(axis=1, keepdims=True)
        covariance = np.diag(spread @ share) - (share.T * spread) @ share
        return (events - ended[:, None] * share).sum(axis=0)[1:], covariance[1:, 1:]

    def signed(log_ratio: float) -> float:
        excess, covariance = score(log_ratio)
        return excess[0] / np.sqrt(covariance[0, 0])

    excess, covariance = score(0)
    if np.linalg.matrix_rank(covariance, tol=1e-9) < terms:
        raise Untestable("Too few events were seen while the groups were under observation together.")
    p = stats.chi2.sf(excess @ np.linalg.solve(covariance, excess), terms)
    if terms > 1:
        return Estimate(p)
    return _inverted(p, signed, stats.norm.ppf(0.975))


def fisher(sample: Sample) -> Estimate:
    """The exact test of two groups' yes-or-no outcomes, given the totals of each stratum."""
    share = np.bincount(sample.stratum, sample.value) / np.maximum(np.bincount(sample.stratum), 1)
    sample = _informative(sample, (share > 0) & (share < 1))
    later = sample.group == sample.group.max()
    chances = np.ones(1)
    for members in indicators(sample.stratum).T > 0:
        size, yes = later[members].sum(), int(sample.value[members].sum())
        chances = np.convolve(chances, stats.hypergeom.pmf(np.arange(size + 1), members.sum(), yes, size))
    possible = np.flatnonzero(chances)
    excess = possible - sample.value[later].sum()

    def tilted(log_ratio: float) -> Array:
        return special.softmax(np.log(chances[possible]) + log_ratio * excess)

    return Estimate(
        min(1, 2 * tilted(0)[excess <= 0].sum(), 2 * tilted(0)[excess >= 0].sum()),
        ratio_where(lambda x: -tilted(x) @ excess, 0),
        ratio_where(lambda x: tilted(x)[excess < 0].sum(), 0.975),
        ratio_where(lambda x: tilted(x)[excess <= 0].sum(), 0.025),
    )


def _inverted(p: float, signed: Callable[[float], float], limit: float) -> Estimate:
    return Estimate(p, ratio_where(signed, 0), ratio_where(signed, limit), ratio_where(signed, -limit))


def _informative(sample: Sample, strata: Array) -> Sample:
    """The animals of the strata that can tell the groups apart."""
    kept = sample.where(strata[sample.stratum])
    if set(kept.group) != set(sample.group):
        raise Untestable("The outcome does not vary in any stratum that has these groups.")
    require_overlap(kept)
    return kept
