"""Robust and sparse k-means, which weights features and sets outliers aside (Brodinová et al. 2017).

It finds in turn: clusters, by k-means on the weighted features; each point's trust, from its local outlier
factor in its cluster; and each feature's weight, from how well it parts the trusted points' clusters.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.cluster import KMeans
from sklearn.neighbors import LocalOutlierFactor

from ethotrace.cluster.dkm import dkm_starts
from ethotrace.cluster.mpck import nearest_centre
from ethotrace.cluster.rows import checked, evenly, in_order
from ethotrace.model import Array

NEIGHBOURS = 10
NO_TRUST = 2.0  # the standardised outlier factor at which trust reaches 0
MOST_ROWS = 5000  # to learn the weights from
MOST_REFERENCES = 1000  # in a cluster, among which neighbours are sought


@dataclass(eq=False)
class RobustSparseKMeans:
    """Features should be on one scale. A feature that parts the clusters less than `sparsity` times as well
    as the best one gets no weight.

    `fit` sets `cluster_centers_` (k, features), `labels_` (n,), `outliers_` (n,) and `weights_` (features,),
    which multiply squared differences and have a norm of 1. Outliers too are labelled by the nearest centre.
    """

    n_clusters: int
    sparsity: float = 0.1
    max_iter: int = 10
    tol: float = 0.01  # stop when the weights change by less than this share

    def fit(self, points: Array, y: None = None) -> Self:
        if not 0 <= self.sparsity < 1:
            raise ValueError(f"sparsity must be at least 0 and less than 1, not {self.sparsity}")
        points = checked(points, self.n_clusters)
        distinct, row, copies = np.unique(points, axis=0, return_inverse=True, return_counts=True)
        if len(distinct) < self.n_clusters:
            raise ValueError(f"{len(distinct)} distinct points cannot make {self.n_clusters} clusters")
        self.weights_ = np.full(points.shape[1], points.shape[1] ** -0.5)
        self.cluster_centers_ = dkm_starts(points, self.n_clusters)
        sample, counts = np.unique(
            in_order(points)[evenly(len(points), MOST_ROWS)], axis=0, return_counts=True
        )
        if len(sample) < self.n_clusters:
            sample, counts = distinct, copies
        self._learn(sample, counts)
        trust = self._trust(distinct, copies)
        self._move_centres(distinct, trust * copies)
        self.labels_, self.outliers_ = self.predict(points), trust[row] <= 0.5
        return self

    def predict(self, points: Array) -> Array:
        return nearest_centre(np.asarray(points), self.cluster_centers_, self.weights_)

    def fit_predict(self, points: Array, y: None = None) -> Array:
        return self.fit(points).labels_

    def _learn(self, points: Array, copies: Array) -> None:
        mass = np.maximum(trust_in(points), copies > NEIGHBOURS) * copies
        for _ in range(self.max_iter):
            self._move_centres(points, mass)
            mass = self._trust(points, copies) * copies
            before, between = self.weights_, between_clusters(points, self.predict(points), mass)
            if self.n_clusters == 1 or between.max() <= 0:
                break
            kept = np.maximum(between - self.sparsity * between.max(), 0)
            self.weights_ = kept / np.linalg.norm(kept)
            if np.abs(self.weights_ - before).sum() < self.tol * before.sum():
                break

    def _move_centres(self, points: Array, mass: Array) -> None:
        """Run k-means on the weighted features, and take its clusters' means in all of them."""
        scale = np.sqrt(self.weights_)
        means = KMeans(self.n_clusters, init=self.cluster_centers_ * scale, n_init=1)
        labels = means.fit_predict(points * scale, sample_weight=mass)
        for cluster in np.unique(labels[mass > 0]):
            own = labels == cluster
            self.cluster_centers_[cluster] = np.average(points[own], axis=0, weights=mass[own])

    def _trust(self, points: Array, copies: Array) -> Array:
        """The lesser of each point's trust by the weighted features and by all. Much-repeated points have 1."""
        labels, trust = self.predict(points), np.ones(len(points))
        for cluster in np.unique(labels):
            own = points[labels == cluster]
            trust[labels == cluster] = np.minimum(trust_in(own * np.sqrt(self.weights_)), trust_in(own))
        return np.maximum(trust, copies > NEIGHBOURS)


def trust_in(points: Array) -> Array:
    """From 1 for a point among others to 0 for an outlier: a translated biweight of its local outlier factor."""
    if len(points) <= NEIGHBOURS:
        return np.ones(len(points))
    references = evenly(len(points), MOST_REFERENCES)
    model = LocalOutlierFactor(NEIGHBOURS, novelty=True, algorithm="brute").fit(points[references])
    factor = -model.score_samples(points) if len(references) < len(points) else np.empty(len(points))
    factor[references] = -model.negative_outlier_factor_
    score = (factor - factor.mean()) / max(factor.std(), 1e-9)
    middle = np.median(score)
    full = middle + 1.4826 * np.median(np.abs(score - middle))
    return (1 - np.clip((score - full) / max(NO_TRUST - full, 1e-9), 0, 1) ** 2) ** 2


def between_clusters(points: Array, labels: Array, mass: Array) -> Array:
    """Each feature's sum of squares between the clusters, with each point counted `mass` times."""
    centred = points - np.average(points, axis=0, weights=mass)
    members = (labels == np.unique(labels[mass > 0])[:, None]) * mass
    return ((members @ centred) ** 2 / members.sum(axis=1, keepdims=True)).sum(axis=0)
