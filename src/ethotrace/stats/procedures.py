"""Which test answers a hypothesis, with the words that tables and methods paragraphs use for it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ethotrace.model import Array, Design
from ethotrace.stats import counts, events, means
from ethotrace.stats.estimate import Estimate, Sample
from ethotrace.stats.hypotheses import Hypothesis
from ethotrace.stats.reduction import Kind


@dataclass(frozen=True)
class Procedure:
    run: Callable[[Sample, Hypothesis], Estimate]  # the sample holds the hypothesis's groups alone
    name: str
    methods: str
    ratio: str = ""  # what its effect is; if none, it tests means, and the effect is a difference


def _weighted(test: Callable[[Sample, Array], Estimate]) -> Callable[[Sample, Hypothesis], Estimate]:
    return lambda sample, hypothesis: test(sample, hypothesis.weights[:, hypothesis.cells])


def _signed(test: Callable[[Sample, float], Estimate]) -> Callable[[Sample, Hypothesis], Estimate]:
    return lambda sample, hypothesis: test(sample, hypothesis.weights[0, hypothesis.cells[-1]])


def _stratified(test: Callable[[Sample, Array], Estimate]) -> Callable[[Sample, Hypothesis], Estimate]:
    """For a test of one factor, to which the other factors are further strata."""

    def run(sample: Sample, hypothesis: Hypothesis) -> Estimate:
        assert hypothesis.blocks is not None
        assert hypothesis.sides is not None
        joint = sample.stratum * len(hypothesis.blocks) + hypothesis.blocks[sample.group]
        stratum = np.unique(joint, return_inverse=True)[1]
        return test(replace(sample, stratum=stratum), hypothesis.sides[sample.group])

    return run


WELCH = Procedure(
    _weighted(means.unequal_variances),
    "Welch's t test",
    "Contrasts of means were tested by Welch's t test, which allows each group its own variance.",
)
ANOVA = Procedure(
    _weighted(means.unequal_variances),
    "Brown-Forsythe ANOVA",
    "Effects with several degrees of freedom were tested by the ANOVA of Brown and Forsythe, with Box's degrees of "
    "freedom, which assumes neither equal variances nor sphericity.",
)
PAIRED = Procedure(
    _signed(means.paired),
    "paired t test",
    "Two treatments given within animals were compared by a paired t test, adjusted for a linear effect of "
    "period where the order of treatments was known and varied.",
)
CLUSTERED = Procedure(
    _weighted(means.clustered),
    "cluster-robust test",
    "Values that were not independent were averaged within cluster and group, and tested with cluster-robust errors "
    "(CR2) and the degrees of freedom of Bell and McCaffrey.",
)
QUASI_POISSON = Procedure(
    _stratified(counts.rate_ratio),
    "quasi-Poisson score test",
    "Each animal's total count was analysed by a quasi-Poisson score test, with any time observed as exposure and "
    "the dispersion estimated between animals; where expected counts differed, the more cautious of a linear and a "
    "quadratic variance was used.",
    "rate ratio",
)
RATES_INTERACT = replace(
    QUASI_POISSON, run=_weighted(counts.interaction_in_rates), ratio="ratio of rate ratios"
)
LOG_RANK = Procedure(
    _stratified(events.log_rank),
    "log-rank test",
    "Latencies were compared by the log-rank test, censored where the event was not seen, with Cox's hazard ratio "
    f"as the effect. Its p came from permutations if a group had under {events.LARGE} animals.",
    "hazard ratio",
)
FISHER = Procedure(
    _stratified(events.fisher),
    "Fisher's exact test",
    "Yes-or-no outcomes of two groups were compared by Fisher's exact test, doubling the smaller tail.",
    "odds ratio",
)
MANTEL = Procedure(
    _stratified(events.incidence),
    "Cochran-Mantel-Haenszel test",
    "Yes-or-no outcomes of several groups were compared by the Cochran-Mantel-Haenszel test, with p from "
    f"permutations if a group had under {events.LARGE} animals.",
    "odds ratio",
)
ODDS_INTERACT = Procedure(
    _weighted(counts.interaction_in_odds),
    "logistic score test",
    "Interactions in yes-or-no outcomes were tested by the score test of a logistic model.",
    "ratio of odds ratios",
)
MCNEMAR = Procedure(
    _signed(events.mcnemar),
    "McNemar's exact test",
    "Yes-or-no outcomes within animals were compared by McNemar's exact test.",
    "odds ratio",
)


def procedure_for(kind: Kind, hypothesis: Hypothesis, sample: Sample, design: Design) -> Procedure:
    """`sample` holds the animals of the hypothesis's groups."""
    single = len(hypothesis.weights) == 1 and sample.value[:1].size <= 1
    shared = design.paired and len(set(sample.animal)) < len(sample.animal)
    if (
        shared
        and single
        and len(hypothesis.cells) == 2
        and hypothesis.sides is not None
        and not design.cluster
    ):
        return MCNEMAR if kind == "incidence" else PAIRED
    if shared or design.cluster:
        return CLUSTERED
    if hypothesis.role == "interaction" and kind in ("count", "incidence"):
        return RATES_INTERACT if kind == "count" else ODDS_INTERACT
    if kind == "mean" or hypothesis.role == "interaction":
        return WELCH if single else ANOVA
    if kind == "incidence":
        return FISHER if single and hypothesis.role != "trend" else MANTEL
    return QUASI_POISSON if kind == "count" else LOG_RANK
