import numpy as np
import pytest
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score

from ethotrace.cluster import dkm, sparse
from ethotrace.cluster.constraints import Constraints
from ethotrace.cluster.dkm import dkm_starts, local_density, radius, tree_edges
from ethotrace.cluster.grouping import group, stability
from ethotrace.cluster.mpck import MPCKMeans
from ethotrace.cluster.sparse import RobustSparseKMeans

ALGORITHMS = ["kmeans", "bisecting", "sparse"]


def blobs(k, size, seed=0):
    truth = np.repeat(np.arange(k), size)
    return 10 * np.eye(k)[truth] + np.random.default_rng(seed).normal(size=(len(truth), k)), truth


def test_the_tree_is_scipys():
    points, _ = blobs(3, 30)
    assert np.sort(tree_edges(points)) == pytest.approx(
        np.sort(minimum_spanning_tree(cdist(points, points)).data)
    )


def test_radius_and_density_by_hand():
    assert radius(np.array([[0.0], [1], [3], [6], [10], [15]])) == 4 + 3 * (4 - 2)
    density = local_density(np.array([[0.0], [1], [9]]), np.array([1, 2, 1]), 2)
    assert density == pytest.approx([2 * np.exp(-0.5), 1 + np.exp(-0.5), 0])


def test_starts_are_dense_and_apart_and_pass_over_an_outlier():
    points = np.array([-1, 0, 1, 2, 2, 3, 4, 5, 20, 21, 22, 500.0])[:, None]
    assert dkm_starts(points, 2).ravel().tolist() == [2, 21]


@pytest.mark.parametrize("most_rows", [50, 3000])
def test_starts_ignore_row_order_even_with_ties(monkeypatch, most_rows):
    monkeypatch.setattr(dkm, "MOST_ROWS", most_rows)
    rng = np.random.default_rng(0)
    points = rng.integers(6, size=(300, 3))
    starts = dkm_starts(points, 8)
    assert len(np.unique(starts, axis=0)) == 8
    for k in (1, 3, 8):
        assert np.array_equal(dkm_starts(rng.permutation(points), k), starts[:k])


def test_mpck_means_from_dkm_needs_no_luck():
    points, truth = blobs(6, 20)
    for seed in range(5):
        found = MPCKMeans(6, start="dkm").fit(points, Constraints(), np.random.default_rng(seed))
        assert adjusted_rand_score(truth, found.labels) == 1


@pytest.mark.parametrize("sampled", [False, True])
def test_noise_features_get_no_weight_and_outliers_are_flagged(monkeypatch, sampled):
    if sampled:
        monkeypatch.setattr(sparse, "MOST_ROWS", 200)
        monkeypatch.setattr(sparse, "MOST_REFERENCES", 60)
    points, truth = blobs(3, 100)
    points = np.c_[points, np.random.default_rng(1).normal(0, 1.5, (300, 7))]
    planted = [5, 50, 105, 150, 205, 250]
    points[planted, [0, 5, 1, 7, 2, 9]] += 25  # in telling features and in noise
    model = RobustSparseKMeans(3).fit(points)
    assert (model.weights_[:3] > 0.4).all()
    assert not model.weights_[3:].any()
    assert model.outliers_[planted].all()
    assert model.outliers_.sum() <= 12
    assert adjusted_rand_score(truth, model.labels_) == 1

    backwards = RobustSparseKMeans(3).fit(points[::-1])
    assert np.array_equal(backwards.outliers_[::-1], model.outliers_)
    assert np.array_equal(backwards.cluster_centers_, model.cluster_centers_)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_k_is_found_whatever_the_row_order(algorithm):
    points, truth = blobs(5, 25)
    found = group(points, algorithm, None, 0)
    assert list(found.scores) == list(range(3, 11))
    assert adjusted_rand_score(truth, found.predict(points)) == 1
    assert np.array_equal(group(points[::-1], algorithm, 5, 0).centres, found.centres)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("k", [None, 4])
@pytest.mark.parametrize(("distinct", "copies"), [(1, 1), (1, 30), (2, 1), (3, 20)])
def test_k_shrinks_to_the_distinct_points(algorithm, k, distinct, copies):
    points = np.repeat(np.eye(3)[:distinct], copies, axis=0)
    assert set(group(points, algorithm, k, 0).predict(points)) == set(range(distinct))


def test_stability_falls_when_each_cluster_is_one_animals():
    points, truth = blobs(4, 30)
    assert stability(points, np.arange(120) % 6, "kmeans", 4, 0, rounds=4).tolist() == [1] * 4
    assert stability(points, truth, "kmeans", 4, 0, rounds=4).mean() < 0.9


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="finite"):
        group(np.array([[np.nan]]), "kmeans", 1, 0)
    with pytest.raises(ValueError, match="bisecting"):
        group(np.eye(3), "ward", 1, 0)
    with pytest.raises(ValueError, match="3 points cannot make 4"):
        dkm_starts(np.eye(3), 4)
