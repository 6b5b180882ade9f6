"""Where the centres of a constrained clustering start."""

import numpy as np
import scipy
from scipy.sparse import coo_array

from ethotrace.model import Array


def starting_centres(points: Array, must: Array, k: int, rng: np.random.Generator) -> Array:
    """The means of the must-link neighbourhoods: `k` of them, made up with random points if need be."""
    groups = neighbourhoods(must, len(points))
    means = np.array([points[group].mean(axis=0) for group in groups]).reshape(-1, points.shape[1])
    if len(groups) > k:
        return means[farthest_first(means, np.array([len(group) for group in groups]), k)]
    return np.r_[means, points[rng.choice(len(points), k - len(groups), replace=False)]]


def neighbourhoods(must: Array, n: int) -> list[Array]:
    """The groups of two or more points that chains of must-links join."""
    if not len(must):
        return []
    _, group = scipy.sparse.csgraph.connected_components(
        coo_array((np.ones(len(must)), must.T), shape=(n, n)), directed=False
    )
    return [np.flatnonzero(group == joined) for joined in np.flatnonzero(np.bincount(group) > 1)]


def farthest_first(points: Array, weights: Array, k: int) -> list[int]:
    """The heaviest point, then each time the one with the most weight times distance from those chosen."""
    chosen = [int(weights.argmax())]
    distance = np.full(len(points), np.inf)
    while len(chosen) < k:
        distance = np.minimum(distance, np.linalg.norm(points - points[chosen[-1]], axis=1))
        distance[chosen[-1]] = -1
        chosen.append(int((weights * distance).argmax()))
    return chosen
