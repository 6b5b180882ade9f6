import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from ethotrace.cluster import kernels
from ethotrace.cluster.constraints import Constraints, all_links, near_cannot_links
from ethotrace.cluster.mpck import MPCKMeans, links_by_point
from ethotrace.cluster.starts import farthest_first, starting_centres

seeds = st.integers(0, 10_000)


def problem(seed, n=60):
    """Points, and links from random labels on a third of them."""
    rng = np.random.default_rng(seed)
    allowed = np.eye(3, dtype=bool)[rng.integers(3, size=n)] & (np.arange(n) % 3 == 0)[:, None]
    return rng.normal(size=(n, 3)) * [1, 3, 0.5], all_links(allowed), rng


def squared(a, b, metric):
    return cdist(a, b, "sqeuclidean", w=metric)


def plain_objective(points, centres, metric, labels, links, diameter):
    apart = squared(points, points, metric)
    return (
        squared(points, centres, metric)[np.arange(len(points)), labels].sum()
        - len(points) * np.log(metric).sum()
        + sum(apart[i, j] for i, j in links.must if labels[i] != labels[j])
        + sum(diameter - apart[i, j] for i, j in links.cannot if labels[i] == labels[j])
    )


def test_links_from_labels():
    allowed = np.array([[1, 0], [1, 0], [0, 1], [1, 1], [0, 0]], dtype=bool)
    links = all_links(allowed)
    assert (links.must.tolist(), links.cannot.tolist()) == ([[0, 1]], [[0, 2], [1, 2]])
    near = near_cannot_links(np.array([[0], [0.2], [0.4], [0.3], [0.3]]), allowed, 0.25)
    assert (near.must.tolist(), near.cannot.tolist()) == ([], [[1, 2]])


def test_farthest_first_weighs_distance_by_size():
    points = np.array([[0.0], [1], [6], [10]])
    assert farthest_first(points, np.array([9, 8, 4, 2]), 3) == [0, 2, 1]
    assert farthest_first(points, np.array([2, 1, 1, 1]), 3) == [0, 3, 2]


def test_centres_start_at_the_neighbourhoods():
    points = np.array([[0.0], [1], [5], [10], [12], [20], [23]])
    must, rng = np.array([[0, 1], [1, 2], [3, 4], [5, 6]]), np.random.default_rng(0)
    assert starting_centres(points, must, 2, rng).ravel().tolist() == [2, 21.5]
    *means, extra = starting_centres(points, must, 4, rng).ravel()
    assert means == [2, 11, 21.5]
    assert extra in points


def test_one_cluster_worked_by_hand():
    points = np.array([[0, 0], [2, 0], [0, 4], [2, 4]])
    fit = MPCKMeans(1).fit(points, Constraints(), np.random.default_rng(0))
    assert fit.centres.tolist() == [[1, 2]]
    assert fit.metric == pytest.approx([1, 1 / 4])
    assert fit.objective[-1] == pytest.approx(8 + 4 * np.log(4))


@pytest.mark.parametrize("axis", [0, 1])
def test_constraints_choose_how_four_blobs_pair_up(axis):
    rng = np.random.default_rng(0)
    corners = np.repeat([[0, 0], [0, 1], [1, 0], [1, 1]], 25, axis=0)
    points, side = corners + rng.normal(0, 0.05, (100, 2)), corners[:, axis]
    allowed = np.eye(2, dtype=bool)[side] & (np.arange(100) % 10 == 0)[:, None]
    fit = MPCKMeans(2).fit(points, all_links(allowed), rng)
    assert np.array_equal(fit.labels == fit.labels[0], side == 0)
    assert np.array_equal(fit.predict(points), fit.labels)
    assert fit.metric[axis] > 20 * fit.metric[1 - axis]


def test_a_cannot_link_parts_neighbours():
    points, rng = np.array([[0], [0.1], [0.2], [0.3], [5], [5.1], [5.2]]), np.random.default_rng(0)
    free = MPCKMeans(2).fit(points, Constraints(), rng).labels
    parted = MPCKMeans(2).fit(points, Constraints(cannot=np.array([[2, 3]])), rng).labels
    assert free[2] == free[3]
    assert parted[2] != parted[3]


@given(seeds, st.integers(2, 6))
def test_the_objective_falls_and_is_the_stated_one(seed, k):
    points, links, rng = problem(seed)
    points[:2] = [[-9, -27, -5], [9, 27, 5]]  # the farthest pair under every metric
    fit = MPCKMeans(k).fit(points, links, rng)
    assert np.all(np.diff(fit.objective) <= 1e-8)
    diameter = squared(points, points, fit.metric).max()
    expected = plain_objective(points, fit.centres, fit.metric, fit.labels, links, diameter)
    assert fit.objective[-1] == pytest.approx(expected)


@given(seeds)
def test_the_objective_falls_while_the_farthest_pair_changes(seed):
    points, links, rng = problem(seed)
    assert np.all(np.diff(MPCKMeans(2).fit(points, links, rng).objective) <= 1e-8)


def test_constant_features_and_repeated_points_are_harmless():
    points = np.repeat([[0.0, 7], [1, 7]], 5, axis=0)
    fit = MPCKMeans(2).fit(points, Constraints(must=np.array([[0, 1], [8, 9]])), np.random.default_rng(0))
    assert fit.labels.tolist() == [0] * 5 + [1] * 5
    assert np.isfinite(fit.objective).all()


@pytest.mark.parametrize(
    ("points", "pair", "message"),
    [([[0]], (0, 0), "cannot make"), ([[0], [np.nan]], (0, 1), "finite"), ([[0], [1]], (0, 2), "not exist")],
)
def test_bad_input_is_refused(points, pair, message):
    with pytest.raises(ValueError, match=message):
        MPCKMeans(2).fit(np.array(points), Constraints(cannot=np.array([pair])), np.random.default_rng(0))


@given(seeds, st.integers(1, 700))
def test_nearest_and_means_agree_with_their_plain_twins(seed, n):
    rng = np.random.default_rng(seed)
    points, centres, metric = rng.random((n, 3)), rng.random((5, 3)), rng.random(3)
    labels = kernels.nearest(points, centres, metric)
    assert np.array_equal(labels, squared(points, centres, metric).argmin(axis=1))
    means = np.array([points[labels == c].mean(axis=0) if c in labels else centres[c] for c in range(5)])
    scatter = kernels.move_centres(points, labels, centres)
    assert centres == pytest.approx(means)
    assert scatter == pytest.approx(np.square(points - means[labels]).sum(axis=0))


@given(seeds)
def test_assignment_agrees_with_trying_every_cluster(seed):
    points, links, rng = problem(seed, 18)
    centres, metric, order = points[:3] + 0.1, rng.random(3), rng.permutation(18)
    labels = rng.integers(3, size=18)
    expected = labels.copy()
    for i in order:
        tries = [np.where(np.arange(18) == i, c, expected) for c in range(3)]
        expected = min(tries, key=lambda tried: plain_objective(points, centres, metric, tried, links, 9.0))
    by_point = links_by_point(links.must, links.cannot, 18)
    kernels.assign_linked(points, centres, metric, labels, order, by_point, 9.0)
    assert np.array_equal(labels, expected)


@given(seeds)
def test_each_of_the_far_pair_is_farthest_from_the_other(seed):
    points, _, rng = problem(seed)
    metric = rng.random(3)
    first, second = kernels.far_pair(points, metric, 0)
    apart = squared(points, points, metric)
    assert (apart[first].argmax(), apart[second].argmax()) == (second, first)
