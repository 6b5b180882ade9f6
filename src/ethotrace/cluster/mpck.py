"""MPCK-Means: k-means with pairwise constraints and a learned metric (Bilenko, Basu and Mooney 2004).

With one diagonal metric A for all clusters, and distances measured by it, the objective is

      Σ over points (squared distance to its centre − log det A)
    + Σ over broken must-links (the pair's squared distance)
    + Σ over broken cannot-links (the largest squared distance in the data − the pair's).
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ethotrace.cluster import kernels
from ethotrace.cluster.constraints import Constraints
from ethotrace.cluster.dkm import dkm_starts
from ethotrace.cluster.starts import starting_centres
from ethotrace.model import Array

SMALLEST_VARIANCE = 1e-6  # of a feature within clusters, relative to its variance overall


@dataclass(frozen=True, eq=False)
class Clustering:
    """A fitted MPCK-Means."""

    centres: Array  # (k, features)
    metric: Array  # (features,), the diagonal of A
    labels: Array  # (n,), the clusters of the fitted points, which heed their constraints
    objective: Array  # after each iteration; it never rises

    def predict(self, points: Array) -> Array:
        return nearest_centre(points, self.centres, self.metric)


@dataclass(frozen=True)
class MPCKMeans:
    k: int
    max_iterations: int = 200
    tolerance: float = 1e-4  # stop when the objective falls by less than this for each point
    start: Literal["links", "dkm"] = "links"  # RODA's must-link neighbourhoods, or DKM++

    def fit(self, points: Array, constraints: Constraints, rng: np.random.Generator) -> Clustering:
        """Cluster the points (n, features). Links are used as given: none is inferred from the others."""
        points = np.ascontiguousarray(points, dtype=float)
        if not 1 <= self.k <= len(points):
            raise ValueError(f"{len(points)} points cannot make {self.k} clusters")
        if not np.isfinite(points).all():
            raise ValueError("the points must be finite")
        must = np.ascontiguousarray(constraints.must, dtype=np.intp)
        cannot = np.ascontiguousarray(constraints.cannot, dtype=np.intp)
        if any(np.any((pairs < 0) | (pairs >= len(points))) for pairs in (must, cannot)):
            raise ValueError("a constraint names a point that does not exist")
        if self.start == "dkm":
            return self._run(points, must, cannot, dkm_starts(points, self.k), rng)
        return self._run(points, must, cannot, starting_centres(points, must, self.k, rng), rng)

    def _run(
        self, points: Array, must: Array, cannot: Array, centres: Array, rng: np.random.Generator
    ) -> Clustering:
        """Improve the clusters, the centres and the metric in turn."""
        n = len(points)
        links = links_by_point(must, cannot, n)
        linked = rng.permutation(np.flatnonzero(np.diff(links[0])))
        floor = SMALLEST_VARIANCE * n * points.var(axis=0)
        varies = np.ptp(points, axis=0) > 0
        labels = np.full(n, -1, dtype=np.intp)
        metric = np.ones(points.shape[1])
        end, span = _widest(points, metric, int(np.square(points - points.mean(axis=0)).sum(axis=1).argmax()))
        history: list[float] = []
        for _ in range(self.max_iterations):
            before = labels[linked]
            labels = kernels.nearest(points, centres, metric)
            labels[linked] = before
            kernels.assign_linked(points, centres, metric, labels, linked, links, metric @ span)
            squares, broken = kernels.broken_links(points, labels, must, cannot)
            squares += kernels.move_centres(points, labels, centres)
            objective = metric @ (squares + broken * span) - n * np.log(metric).sum()

            # This metric is the best for the present farthest pair, but may make another pair the farthest.
            proposed = np.ones_like(metric)
            proposed[varies] = n / np.maximum(squares + broken * span, floor)[varies]
            new_end, new_span = _widest(points, proposed, end)
            new_objective = proposed @ (squares + broken * new_span) - n * np.log(proposed).sum()
            if new_objective <= objective:
                metric, end, span, objective = proposed, new_end, new_span, new_objective

            history.append(objective)
            if len(history) > 1 and history[-2] - objective <= self.tolerance * n:
                break
        return Clustering(centres, metric, labels, np.array(history))


def nearest_centre(points: Array, centres: Array, metric: Array) -> Array:
    """The cluster of each point (n, features) that has no constraints."""
    if not points.shape[1] == centres.shape[1] == len(metric):
        raise ValueError("the points, the centres and the metric differ in their number of features")
    return kernels.nearest(*(np.ascontiguousarray(a, dtype=float) for a in (points, centres, metric)))


def links_by_point(must: Array, cannot: Array, n: int) -> tuple[Array, Array, Array]:
    """Both ends of every link, in the form that `kernels.assign_linked` reads."""
    ends = np.concatenate([must, must[:, ::-1], cannot, cannot[:, ::-1]])
    order = np.argsort(ends[:, 0], kind="stable")
    return np.searchsorted(ends[order, 0], np.arange(n + 1)), ends[order, 1], order < 2 * len(must)


def _widest(points: Array, metric: Array, start: int) -> tuple[int, Array]:
    """One end of the farthest pair that can be found from `start`, and its squared difference by feature."""
    first, second = kernels.far_pair(points, metric, start)
    return first, (points[first] - points[second]) ** 2
