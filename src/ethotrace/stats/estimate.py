"""What every test takes and gives."""

from collections.abc import Callable
from dataclasses import dataclass, fields

import numpy as np
from scipy.optimize import brentq

from ethotrace.model import Array

FEWEST = 3  # animals in a group
_FAR = 20.0  # a log ratio that stands for infinity


class Untestable(Exception):
    """The data cannot answer the question. The message says why."""


@dataclass(frozen=True)
class Sample:
    """One value for each animal in each of its groups. Animals, groups and strata are numbered."""

    animal: Array
    group: Array
    stratum: Array
    period: Array  # when it was in this group
    value: Array
    extent: Array  # the exposure of a count, or whether a latency's event was seen

    def where(self, kept: Array) -> "Sample":
        return Sample(*(getattr(self, field.name)[kept] for field in fields(self)))


@dataclass(frozen=True)
class Estimate:
    """A two-sided p, and for two groups the effect of the later one with its 95% interval."""

    p: float = np.nan
    effect: float = np.nan
    ci_low: float = np.nan
    ci_high: float = np.nan
    note: str = ""


def indicators(codes: Array) -> Array:
    """A column of zeros and ones for each code that occurs, in order."""
    return (codes[:, None] == np.unique(codes)).astype(float)


def require_overlap(sample: Sample) -> None:
    groups, strata = indicators(sample.group), indicators(sample.stratum)
    if np.linalg.matrix_rank(np.hstack([groups, strata])) < groups.shape[1] + strata.shape[1] - 1:
        raise Untestable("Group is confounded with the strata, so their effects cannot be told apart.")


def ratio_where(falling: Callable[[float], float], level: float) -> float:
    """The ratio at which a falling function of its logarithm passes a level: 0 or infinity if it never does."""
    if falling(-_FAR) <= level:
        return 0.0
    if falling(_FAR) >= level:
        return np.inf
    return float(np.exp(brentq(lambda x: falling(x) - level, -_FAR, _FAR)))
