import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ethotrace.paths.segments import distance_along, overlapping_segments
from ethotrace.paths.smoothing import class_weights, interval_edges, run_length_weights, smooth_votes, winners
from ethotrace.paths.transitions import transition_counts


def test_distance_is_along_straight_lines():
    assert distance_along(np.array([[0, 0], [3, 4], [3, 4], [3, 6]])).tolist() == [0, 5, 5, 7]


def test_segments_worked_by_hand():
    # 120 to spare at a step of 50 makes 4 segments, and the step becomes 50 + (120 - 150) / 4 = 42.5.
    ends = overlapping_segments(np.arange(221.0), 100, 0.5)
    assert ends.tolist() == [[0, 100], [43, 142], [85, 185], [128, 220]]


def test_a_path_that_fits_exactly_gets_no_extra_segment():
    assert overlapping_segments(np.arange(131.0), 100, 0.9)[:, 0].tolist() == [0, 10, 20, 30]


@pytest.mark.parametrize("samples", [0, 1, 101])
def test_a_path_no_longer_than_a_segment_has_none(samples):
    assert overlapping_segments(np.arange(float(samples)), 100, 0.7).shape == (0, 2)


@given(st.lists(st.floats(0, 300), min_size=1, max_size=60), st.floats(0, 0.95))
def test_segments_are_in_order_and_reach_both_ends(steps, overlap):
    distance = np.cumsum([0, 101, *steps])
    first, last = overlapping_segments(distance, 100, overlap).T
    assert (first[0], last[-1]) == (0, len(distance) - 1)
    assert np.all(np.diff(first) >= 0)
    assert np.all(first <= last)
    assert np.all(distance[last] - distance[first] <= 100 + 1e-6)


def test_the_last_interval_may_be_short_but_not_empty():
    assert interval_edges(250, 100).tolist() == [0, 100, 200, 250]
    assert interval_edges(200, 100).tolist() == [0, 100, 200]


def test_weights_are_clipped():
    classes = np.repeat([0, 1, 2, -1], [140, 20, 1, 39])
    assert class_weights(classes, 4) == pytest.approx([1 / 50, 1 / 10, 1, 1])


@pytest.mark.parametrize(("weight", "winner"), [(1.6, 0), (1.7, 1)])
def test_a_vote_one_sigma_away_counts_for_exp_minus_a_half(weight, winner):
    spans = np.array([[50, 250], [150, 350]])
    voted = smooth_votes(np.array([100, 200]), spans, np.array([0, 1]), np.array([1, weight]), 100)
    assert voted.tolist() == [winner]


@pytest.mark.parametrize(
    ("span", "label", "winner"),
    [((0, 490), 1, 1), ((0, 510), 1, -1), ((100, 200), 1, -1), ((0, 100), -1, -1)],
    ids=["near enough", "too far", "not overlapping", "no class"],
)
def test_which_segments_vote(span, label, winner):
    assert smooth_votes(np.array([0, 100]), np.array([span]), np.array([label]), np.ones(2), 100) == [winner]


def test_a_run_ends_with_its_path_or_at_a_segment_with_no_class():
    classes = np.array([0, 0, 0, 0, 1, 1, 1, -1, 1, 1, 2, -1, -1, -1, -1, -1])
    assert run_length_weights(classes, np.repeat(["a", "b"], [6, 10]), 4).tolist() == [1, 2, 4, 4]


def test_several_classifiers_are_smoothed_each_with_its_own_weights():
    spans, classes = np.array([[50, 250], [150, 350]]), np.array([[0, 1], [0, 1], [-1, 0]])
    weights = np.array([[1, 1.6], [1, 1.7], [1, 1]])
    assert smooth_votes(np.array([100, 200]), spans, classes, weights, 100).tolist() == [[0], [1], [0]]


def test_a_tie_is_no_answer():
    assert winners(np.array([[2, 2, 1], [0, 0, 0], [1, 3, 1]])).tolist() == [-1, -1, 1]


def test_transitions_pass_over_unknown_stretches():
    counts = transition_counts(np.array([0, 0, -1, 0, 1, -1, 2, 0, 1]), 3)
    assert counts.tolist() == [[0, 2, 0], [0, 0, 1], [1, 0, 0]]
