"""What every test takes and gives."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace

import numpy as np
import scipy
from scipy import special

from ethotrace.model import Array

FEWEST = 3  # animals in a group
_FAR = 20.0  # a log ratio that stands for infinity


class Untestable(Exception):
    """The data cannot answer the question. The message says why."""


@dataclass(frozen=True)
class Sample:
    """One value for each animal in each of its groups. Animals, groups, strata and clusters are numbered."""

    animal: Array
    group: Array  # a place among the design's cells
    stratum: Array
    cluster: Array  # of animals that are not independent; otherwise the animal itself
    period: Array  # when it was in this group
    value: Array  # (n,), or (n, d) for a profile over days
    extent: Array  # the exposure of a count, or whether a latency's event was seen

    def where(self, kept: Array) -> "Sample":
        return Sample(*(getattr(self, field.name)[kept] for field in fields(self)))


@dataclass(frozen=True)
class Estimate:
    """A two-sided p with its statistic, and for a single contrast the effect with its 95% interval."""

    p: float = np.nan
    effect: float = np.nan
    ci_low: float = np.nan
    ci_high: float = np.nan
    note: str = ""
    statistic: float = np.nan
    statistic_type: str = ""  # t, F or chi-square
    df: float = np.nan  # of the error for t and F
    df_effect: float = np.nan  # the first of an F's two


def student(effect: float, variance: float, df: float, note: str = "") -> Estimate:
    error = np.sqrt(variance)
    t, margin = effect / error, special.stdtrit(df, 0.975) * error
    return Estimate(
        2 * special.stdtr(df, -abs(t)), effect, effect - margin, effect + margin, note, t, "t", df
    )


def snedecor(f: float, df_effect: float, df: float, note: str = "") -> Estimate:
    p = special.fdtrc(df_effect, df, f)
    return Estimate(p, note=note, statistic=f, statistic_type="F", df=df, df_effect=df_effect)


def changes(sample: Sample, sign: float) -> tuple[Array, Array]:
    """For each animal that was in both of two groups: its change in value, and in period.

    That is from the earlier group to the later, or with a negative `sign` the other way.
    """
    later = sample.group == sample.group.max()
    first, second = sample.where(~later), sample.where(later)
    _, i, j = np.intersect1d(first.animal, second.animal, return_indices=True)
    if len(i) < FEWEST:
        raise Untestable(f"Too few animals: {len(i)} had both treatments, and a test needs {FEWEST}.")
    return sign * (second.value[j] - first.value[i]), second.period[j] - first.period[i]


def indicators(codes: Array) -> Array:
    """A column of zeros and ones for each code that occurs, in order."""
    return (codes[:, None] == np.unique(codes)).astype(float)


def require_overlap(tested: Array, nuisance: Array) -> None:
    """Both are columns of a linear model."""
    rank = np.linalg.matrix_rank
    if rank(np.hstack([tested, nuisance])) < rank(tested) + rank(nuisance):
        raise Untestable("Group is confounded with the strata, so their effects cannot be told apart.")


def ratio_where(falling: Callable[[float], float], level: float) -> float:
    """The ratio at which a falling function of its logarithm passes a level: 0 or infinity if it never does."""
    if falling(-_FAR) <= level:
        return 0.0
    if falling(_FAR) >= level:
        return np.inf
    return float(np.exp(scipy.optimize.brentq(lambda x: falling(x) - level, -_FAR, _FAR, xtol=1e-9)))


def inverted(estimate: Estimate, signed: Callable[[float], float], limit: float) -> Estimate:
    """With the ratio at which a signed statistic is zero, and the interval of those at which it is within a limit."""
    effect, low, high = (ratio_where(signed, level) for level in (0, limit, -limit))
    return replace(estimate, effect=effect, ci_low=low, ci_high=high)
