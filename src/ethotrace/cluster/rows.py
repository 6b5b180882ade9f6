"""Taking the rows of a table in a way that does not depend on their order."""

import numpy as np

from ethotrace.model import Array


def checked(points: Array, k: int = 1) -> Array:
    """The points as floats (n, features), if they are enough for `k` clusters."""
    points = np.asarray(points, dtype=float)
    if points.ndim != 2 or not points.shape[1]:
        raise ValueError("the points must be a table with a column for each feature")
    if not 1 <= k <= len(points):
        raise ValueError(f"{len(points)} points cannot make {k} clusters")
    if not np.isfinite(points).all():
        raise ValueError("the points must be finite")
    return points


def in_order(points: Array) -> Array:
    """The rows sorted by their first column, then their second, and so on."""
    return points[np.lexsort(points.T[::-1])]


def evenly(count: int, most: int) -> Array:
    """At most `most` of `count` row numbers, at even steps. Of sorted rows, that is a stratified sample."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)
