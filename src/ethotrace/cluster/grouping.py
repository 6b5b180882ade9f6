"""Clusters with no labels: the algorithm, the number of clusters, and how far they can be relied on."""

from dataclasses import dataclass, field
from typing import Literal, get_args

import numpy as np
from sklearn.cluster import BisectingKMeans, KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score
from threadpoolctl import threadpool_limits

from ethotrace.cluster.dkm import dkm_starts
from ethotrace.cluster.mpck import nearest_centre
from ethotrace.cluster.rows import checked, evenly, in_order
from ethotrace.cluster.sparse import RobustSparseKMeans
from ethotrace.model import Array

Algorithm = Literal["kmeans", "bisecting", "sparse"]
CHOICES = range(3, 11)
ROWS_TO_CHOOSE = 2000


@dataclass(frozen=True, eq=False)
class Grouping:
    centres: Array  # (k, features), the largest cluster's first
    weights: Array  # (features,), of squared differences
    scores: dict[int, float] = field(default_factory=dict)  # the mean silhouette of each K that was tried

    def predict(self, points: Array) -> Array:
        return nearest_centre(np.asarray(points), self.centres, self.weights)


def group(points: Array, algorithm: Algorithm, k: int | None, seed: int) -> Grouping:
    """Cluster the points (n, features), which should be on one scale. Only bisecting uses the seed.

    With no `k`, it is the one of `CHOICES` with the highest mean silhouette on a sample of the rows.
    There are never more clusters than distinct points.
    """
    if algorithm not in get_args(Algorithm):
        raise ValueError(f"there is no algorithm {algorithm!r}; choose from {', '.join(get_args(Algorithm))}")
    if k is not None and k < 1:
        raise ValueError(f"k must be 1 or more, not {k}")
    points = in_order(checked(points))
    scores: dict[int, float] = {}
    with threadpool_limits(1):  # sums in one order, so that the result is the same on any machine's threads
        if k is None:
            scores = _silhouettes(points[evenly(len(points), ROWS_TO_CHOOSE)], algorithm, seed)
            k = max(scores, key=scores.__getitem__, default=CHOICES[0])
        found = _fit(points, algorithm, min(k, _distinct(points)), seed)
    sizes = np.bincount(found.predict(points))
    largest_first = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    return Grouping(found.centres[largest_first], found.weights, scores)


def stability(
    points: Array, animals: Array, algorithm: Algorithm, k: int | None, seed: int, rounds: int = 10
) -> Array:
    """Adjusted Rand indices (rounds,), over all the points, between the clusters of all the animals and those
    of animals drawn with replacement. The number of clusters stays that of the full fit."""
    points = checked(points)
    if len(animals) != len(points):
        raise ValueError(f"there are {len(points)} points, but animals for {len(animals)}")
    full = group(points, algorithm, k, seed)
    labels, rng = full.predict(points), np.random.default_rng(seed)
    own = [points[np.asarray(animals) == animal] for animal in np.unique(animals)]
    indices = []
    for _ in range(rounds):
        drawn = np.concatenate([own[animal] for animal in rng.integers(len(own), size=len(own))])
        again = group(drawn, algorithm, len(full.centres), seed)
        indices.append(adjusted_rand_score(labels, again.predict(points)))
    return np.array(indices)


def _distinct(ordered: Array) -> int:
    return 1 + int((ordered[1:] != ordered[:-1]).any(axis=1).sum())


def _fit(points: Array, algorithm: Algorithm, k: int, seed: int) -> Grouping:
    if algorithm == "sparse":
        sparse = RobustSparseKMeans(k).fit(points)
        return Grouping(sparse.cluster_centers_, sparse.weights_)
    if algorithm == "bisecting":
        model = BisectingKMeans(k, init="k-means++", n_init=3, random_state=seed)
    else:
        model = KMeans(k, init=dkm_starts(points, k), n_init=1)
    return Grouping(model.fit(points).cluster_centers_, np.ones(points.shape[1]))


def _silhouettes(points: Array, algorithm: Algorithm, seed: int) -> dict[int, float]:
    """Distances are not weighted, so that every K is judged by the same ones."""
    scores = {}
    for k in CHOICES:
        if k <= min(_distinct(points), len(points) - 1):
            labels = _fit(points, algorithm, k, seed).predict(points)
            if np.ptp(labels):
                scores[k] = float(silhouette_score(points, labels))
    return scores
