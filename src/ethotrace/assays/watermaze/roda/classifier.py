"""One of RODA's classifiers: two stages of constrained clustering, with labels naming the clusters."""

from dataclasses import dataclass

import numpy as np

from ethotrace.cluster.constraints import all_links, near_cannot_links
from ethotrace.cluster.mpck import Clustering, MPCKMeans, nearest_centre
from ethotrace.model import Array

LINK_DISTANCE = 0.25  # between features divided by their ranges


@dataclass(frozen=True, eq=False)
class Classifier:
    """A row for each cluster of either stage, in the features' own units."""

    centres: Array  # (clusters, features)
    metrics: Array  # (clusters, features), the same for clusters with the same parent
    parent: Array  # (clusters,), the row of the cluster that this is a part of; -1 in the first stage
    strategy: Array  # (clusters,), -1 for a cluster without one

    def predict(self, features: Array) -> Array:
        """The strategy of the nearest cluster, or of its nearest part; -1 is no answer."""
        cluster = np.full(len(features), -1)
        for parent in np.unique(self.parent):
            parts, members = np.flatnonzero(self.parent == parent), cluster == parent
            nearest = nearest_centre(features[members], self.centres[parts], self.metrics[parts[0]])
            cluster[members] = parts[nearest]
        return np.asarray(self.strategy[cluster])


def fit_classifier(features: Array, allowed: Array, k: int, rng: np.random.Generator) -> Classifier:
    """Fit to segments (n, features), of which `allowed` (n, strategies) marks the right answers for some."""
    scale = _ranges(features)
    points = features / scale
    first = MPCKMeans(k).fit(points, near_cannot_links(points, allowed, LINK_DISTANCE), rng)
    strategies = cluster_classes(first.labels, k, allowed)
    stages = [_rows(first, scale, strategies, -1)]
    for row, cluster in enumerate(_populated(first)):
        if strategies[cluster] < 0:
            members = first.labels == cluster
            stages += _split(features[members], allowed[members], row, rng)
    return Classifier(*(np.concatenate(column) for column in zip(*stages, strict=True)))


def cluster_classes(clusters: Array, k: int, allowed: Array) -> Array:
    """The one class that all of a cluster's labelled members carry, if enough are labelled; otherwise -1."""
    sizes = np.bincount(clusters, minlength=k)
    rows = np.flatnonzero(allowed.any(axis=1))
    labelled = np.bincount(clusters[rows], minlength=k)
    carrying = np.zeros((k, allowed.shape[1]), dtype=int)
    np.add.at(carrying, clusters[rows], allowed[rows])
    unanimous = carrying == labelled[:, None]
    enough = labelled >= np.maximum(1, np.maximum(0.01 * sizes, sizes**0.25) - 1e-9)
    return np.where(enough & (unanimous.sum(axis=1) == 1), unanimous.argmax(axis=1), -1)


def _split(features: Array, allowed: Array, parent: int, rng: np.random.Generator) -> list[tuple[Array, ...]]:
    """The second stage: cut a cluster into ever more parts until one of them gets a class, or give up."""
    if not allowed.any():
        return []
    scale, links = _ranges(features), all_links(allowed)
    fewest = max(2, int(allowed.any(axis=0).sum()))
    for count in range(fewest, min(2 * fewest, len(features)) + 1):
        parts = MPCKMeans(count).fit(features / scale, links, rng)
        strategies = cluster_classes(parts.labels, count, allowed)
        if (strategies[_populated(parts)] >= 0).any():
            return [_rows(parts, scale, strategies, parent)]
    return []


def _rows(clustering: Clustering, scale: Array, strategies: Array, parent: int) -> tuple[Array, ...]:
    kept = _populated(clustering)
    metrics = np.tile(clustering.metric / scale**2, (len(kept), 1))
    return clustering.centres[kept] * scale, metrics, np.full(len(kept), parent), strategies[kept]


def _populated(clustering: Clustering) -> Array:
    """The clusters with two or more members. The centre of any other would be a copy of a training sample."""
    return np.flatnonzero(np.bincount(clustering.labels) > 1)


def _ranges(features: Array) -> Array:
    ranges = np.ptp(features, axis=0)
    return np.where(ranges > 1e-12, ranges, 1.0)
