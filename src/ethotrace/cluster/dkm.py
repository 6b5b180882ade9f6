"""DKM++: starting centres that are dense and far apart, with no randomness (Nidheesh et al. 2017)."""

import numpy as np
import scipy

from ethotrace.cluster.rows import checked, evenly, in_order
from ethotrace.model import Array

MOST_ROWS = 3000  # the tree and the densities take quadratic time, so larger tables are sampled
BLOCK = 256


def dkm_starts(points: Array, k: int) -> Array:
    """`k` of the points (n, features), best first. They repeat only if fewer than `k` are distinct."""
    points = in_order(checked(points, k))
    places, copies = np.unique(points[evenly(len(points), MOST_ROWS)], axis=0, return_counts=True)
    density = local_density(places, copies, radius(places))
    starts = [places[density.argmax()]]
    while len(starts) < k:
        prospect = density * scipy.spatial.distance.cdist(places, starts).min(axis=1)
        if prospect.max() > 0:
            starts.append(places[prospect.argmax()])
        else:  # only isolated points are left
            starts.append(points[scipy.spatial.distance.cdist(points, starts).min(axis=1).argmax()])
    return np.array(starts)


def radius(places: Array) -> float:
    """The upper quartile of the minimum spanning tree's edges, plus three times their interquartile range."""
    if len(places) < 2:
        return 0.0
    low, high = np.quantile(tree_edges(places), [0.25, 0.75])
    return float(high + 3 * (high - low))


def tree_edges(places: Array) -> Array:
    """The lengths in the minimum spanning tree, by Prim's method. SciPy's would need every distance at once."""
    outside, reach = places.copy(), np.full(len(places), np.inf)
    edges, joined = np.empty(len(places) - 1), 0
    for left in range(len(edges), 0, -1):
        newest = outside[[joined]]
        outside[joined], reach[joined] = outside[left], reach[left]
        reach = np.minimum(reach[:left], scipy.spatial.distance.cdist(newest, outside[:left])[0])
        joined = int(reach.argmin())
        edges[left - 1] = reach[joined]
    return edges


def local_density(places: Array, copies: Array, within: float) -> Array:
    """Σ exp(−distance / within) over the other points within reach. Each place stands for `copies` points."""
    density = []
    for first in range(0, len(places), BLOCK):
        apart = scipy.spatial.distance.cdist(places[first : first + BLOCK], places) / (within or 1.0)
        density.append(np.exp(-apart, where=apart <= 1, out=np.zeros_like(apart)) @ copies - 1)
    return np.concatenate(density)
