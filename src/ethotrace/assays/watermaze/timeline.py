"""One swim's strategies, as spans of time that do not overlap."""

from itertools import pairwise

import numpy as np

from ethotrace.assays.watermaze.swims import Swim
from ethotrace.assays.watermaze.vocabulary import DIRECT_FINDING, LABELS
from ethotrace.model import Array
from ethotrace.paths.smoothing import interval_edges, smooth_votes

Bout = tuple[float, float, str]
"""Start and end in seconds, and the strategy."""


def interval_strategies(swim: Swim, spans_cm: Array, classes: Array, weights: Array) -> tuple[Array, Array]:
    """Cut the path into intervals of one pool radius: their edges in seconds, and the strategy of each.

    `spans_cm` and `classes` are those of the swim's segments. An interval that was not seen has no strategy.
    """
    time_s = swim.track.time_s
    if len(time_s) < 2:
        return np.zeros(1), np.empty(0, dtype=int)
    if len(spans_cm):
        edges_cm = interval_edges(swim.length_cm, swim.pool_radius_cm)
        edges_s = np.r_[time_s[0], np.interp(edges_cm[1:-1], swim.distance_cm, time_s), time_s[-1]]
        strategies = smooth_votes(edges_cm, spans_cm, classes, weights, sigma=swim.pool_radius_cm)
    else:
        edges_s, strategies = time_s[[0, -1]], np.array([LABELS.index(DIRECT_FINDING) if swim.found else -1])
    return edges_s, np.where(swim.seen.covered_s(edges_s[:-1], edges_s[1:]) > 1e-9, strategies, -1)


def bouts(swim: Swim, edges_s: Array, strategies: Array) -> list[Bout]:
    """Join neighbouring intervals of one strategy, and leave out the long gaps."""
    changes = np.flatnonzero(np.diff(np.r_[-2, strategies, -2]))
    return [
        (max(float(edges_s[first]), start), min(float(edges_s[after]), end), LABELS[strategies[first]])
        for first, after in pairwise(changes)
        for start, end in swim.seen.spans()
        if strategies[first] >= 0 and min(edges_s[after], end) - max(edges_s[first], start) > 1e-9
    ]
