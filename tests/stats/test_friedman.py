import math

import numpy as np
import pytest
from scipy.stats import friedmanchisquare, kruskal

from ethotrace.stats.friedman import friedman_with_replicates


@pytest.mark.parametrize(
    ("second_block", "chi_square"),
    [([[10, 30], [20, 40]], 4.5 / (5 / 3)), ([[0, 0], [0, 5]], 4.5 / (4 / 3))],
    ids=["no ties", "ties"],
)
def test_a_case_worked_by_hand(second_block, chi_square):
    """The rank sums are 7 and 13, so the sum of squares is (3² + 3²)/4. The ranks' variance is 5/3 in a
    block without ties, and 1 in a block ranked 2, 2, 2, 4."""
    result = friedman_with_replicates(np.array([[[1, 2], [3, 4]], second_block]))
    assert result.mean_ranks.tolist() == [7 / 4, 13 / 4]
    assert result.chi_square == pytest.approx(chi_square)
    assert result.p == pytest.approx(math.erfc(math.sqrt(chi_square / 2)))


def test_one_replicate_is_the_ordinary_test():
    tables = np.random.default_rng(0).integers(4, size=(5, 12, 3))
    result = friedman_with_replicates(tables[..., None])
    assert np.allclose(np.c_[result.chi_square, result.p], [friedmanchisquare(*x.T) for x in tables])


def test_one_block_is_the_kruskal_wallis_test():
    groups = np.random.default_rng(0).integers(6, size=(3, 9))
    assert friedman_with_replicates(groups[None]).p == pytest.approx(kruskal(*groups).pvalue)


def test_values_that_never_differ_have_no_p():
    assert np.isnan(friedman_with_replicates(np.zeros((3, 2, 4))).p)


@pytest.mark.parametrize("values", [np.ones((3, 1, 4)), np.ones((0, 2, 4)), np.array([[[1], [np.nan]]])])
def test_an_incomplete_table_is_refused(values):
    with pytest.raises(ValueError, match="every cell"):
        friedman_with_replicates(values)
