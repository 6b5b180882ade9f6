"""Distances from the edge of a region."""

import numpy as np
import pytest

from ethotrace.model.arena import Region

SQUARE = [(0, 0), (4, 0), (4, 4), (0, 4)]


@pytest.mark.parametrize(
    "region", [Region(shape="polygon", corners=SQUARE), Region(shape="rectangle", corners=[(4, 0), (0, 4)])]
)
def test_distance_is_negative_inside_zero_on_the_edge_and_unknown_when_lost(region):
    xy = np.array([[1, 2], [4, 1.3], [6, 2], [7, 8], [np.nan, 1]])
    np.testing.assert_array_equal(region.beyond(xy), [-1, 0, 2, 5, np.nan])
    assert region.beyond(xy[:0]).shape == (0,)


def test_whatever_a_self_crossing_wall_goes_round_is_inside():
    bow_tie = Region(shape="polygon", corners=[(0, 0), (4, 4), (4, 0), (0, 4)])
    assert bow_tie.beyond(np.array([[0.5, 2], [3.5, 2], [2, 4]])) == pytest.approx([-0.5, -0.5, 2**0.5])
    star = Region(shape="polygon", corners=[(np.cos(x), np.sin(x)) for x in np.arange(5) * 0.8 * np.pi])
    assert star.beyond(np.zeros((1, 2)))[0] < 0
