"""The compiled loops of MPCK-Means. A `metric` holds a weight for each feature's squared difference."""

import numpy as np

from ethotrace.compiled import compiled
from ethotrace.model import Array

BLOCK = 256


@compiled(inline="always")
def _squared(a: Array, i: int, b: Array, j: int, metric: Array) -> float:
    total = 0.0
    for f in range(len(metric)):
        total += metric[f] * (a[i, f] - b[j, f]) ** 2
    return total


@compiled()
def nearest(points: Array, centres: Array, metric: Array) -> Array:
    """The nearest centre to each point. Points go in blocks, so that the inner loops vectorise."""
    labels = np.zeros(len(points), np.intp)
    block, cost, best = np.empty((len(metric), BLOCK)), np.empty(BLOCK), np.empty(BLOCK)
    for start in range(0, len(points), BLOCK):
        found = labels[start : start + BLOCK]
        size = len(found)
        for i in range(size):
            best[i], cost[i] = np.inf, 0.0
            for f in range(len(metric)):
                block[f, i] = points[start + i, f]
        for c in range(len(centres)):
            for f in range(len(metric)):
                values, centre, weight = block[f], centres[c, f], metric[f]
                for i in range(size):
                    cost[i] += weight * (values[i] - centre) ** 2
            for i in range(size):
                found[i] = c if cost[i] < best[i] else found[i]
                best[i] = min(cost[i], best[i])
                cost[i] = 0.0
    return labels


@compiled()
def assign_linked(
    points: Array,
    centres: Array,
    metric: Array,
    labels: Array,
    order: Array,
    links: tuple[Array, Array, Array],
    diameter: float,
) -> None:
    """Move each point in `order` to its cheapest cluster, given where its partners are (-1: nowhere yet).

    `links` is (offsets, partners, must): point i's are at offsets[i]:offsets[i + 1] in the other two.
    `diameter` is the largest squared distance in the data.
    """
    offsets, partners, must = links
    cost = np.empty(len(centres))
    for i in order:
        for c in range(len(centres)):
            cost[c] = _squared(points, i, centres, c, metric)
        for link in range(offsets[i], offsets[i + 1]):
            j = partners[link]
            if labels[j] >= 0:
                apart = _squared(points, i, points, j, metric)
                # Charging every other cluster for a must-link is the same as rewarding the partner's.
                cost[labels[j]] += -apart if must[link] else diameter - apart
        best = 0
        for c in range(len(centres)):
            if cost[c] < cost[best]:
                best = c
        labels[i] = best


@compiled()
def move_centres(points: Array, labels: Array, centres: Array) -> Array:
    """Put each centre that has members at their mean. Returns each feature's sum of squares about them."""
    sums, sizes, scatter = np.zeros(centres.shape), np.zeros(len(centres)), np.zeros(points.shape[1])
    for i in range(len(points)):
        sizes[labels[i]] += 1
        for f in range(len(scatter)):
            sums[labels[i], f] += points[i, f]
    for c in range(len(centres)):
        if sizes[c]:
            for f in range(len(scatter)):
                centres[c, f] = sums[c, f] / sizes[c]
    for i in range(len(points)):
        for f in range(len(scatter)):
            scatter[f] += (points[i, f] - centres[labels[i], f]) ** 2
    return scatter


@compiled()
def broken_links(points: Array, labels: Array, must: Array, cannot: Array) -> tuple[Array, int]:
    """Each feature's squared differences over broken must-links less those over broken cannot-links,
    and the number of broken cannot-links."""
    squares, count = np.zeros(points.shape[1]), 0
    for pair in range(len(must)):
        i, j = must[pair, 0], must[pair, 1]
        if labels[i] != labels[j]:
            for f in range(len(squares)):
                squares[f] += (points[i, f] - points[j, f]) ** 2
    for pair in range(len(cannot)):
        i, j = cannot[pair, 0], cannot[pair, 1]
        if labels[i] == labels[j]:
            count += 1
            for f in range(len(squares)):
                squares[f] -= (points[i, f] - points[j, f]) ** 2
    return squares, count


@compiled()
def far_pair(points: Array, metric: Array, start: int) -> tuple[int, int]:
    """Two points of which each is the farthest from the other, found by hopping from `start`.

    This stands in for the farthest pair of all, which takes quadratic time to find.
    """
    first, second, longest = start, start, 0.0
    while True:
        farthest = -1
        for i in range(len(points)):
            apart = _squared(points, i, points, second, metric)
            if apart > longest:
                farthest, longest = i, apart
        if farthest < 0:
            return first, second
        first, second = second, farthest
