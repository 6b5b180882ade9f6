"""Friedman's test with replicates, which takes the blocks to be independent of each other.

When the blocks are trials of the same animals they are not, and p comes out too small.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from ethotrace.model import Array


@dataclass(frozen=True, eq=False)
class Friedman:
    chi_square: Array  # (...), NaN where every block is one tie
    p: Array  # (...)
    mean_ranks: Array  # (..., groups)


def friedman_with_replicates(values: Array) -> Friedman:
    """Rank `values` (..., blocks, groups, replicates) within each block, and compare the groups' rank sums.

    The variance is that of the ranks as they fell, which corrects for ties.
    """
    *leading, blocks, groups, replicates = values.shape
    if groups < 2 or not blocks or not replicates or not np.isfinite(values).all():
        raise ValueError("Friedman's test needs two or more groups, and a value in every cell")
    ranks = scipy.stats.rankdata(values.reshape(*leading, blocks, groups * replicates), axis=-1)
    variance = ranks.var(axis=-1, ddof=1).mean(axis=-1)
    mean_ranks = ranks.reshape(values.shape).mean(axis=(-3, -1))
    between = blocks * replicates * np.square(mean_ranks - (groups * replicates + 1) / 2).sum(axis=-1)
    chi_square = between / np.where(variance > 0, variance, np.nan)
    return Friedman(chi_square, scipy.stats.chi2.sf(chi_square, groups - 1), mean_ranks)
