"""From the classes of segments to those of intervals along the path."""

import numpy as np

from ethotrace.assays.watermaze.segments import Segments
from ethotrace.assays.watermaze.settings import RodaSettings
from ethotrace.assays.watermaze.swims import Swims
from ethotrace.assays.watermaze.timeline import Timelines
from ethotrace.assays.watermaze.vocabulary import DIRECT_FINDING, LABELS
from ethotrace.model import ArenaPath, Array
from ethotrace.paths.smoothing import interval_edges, smooth_votes


def timelines_of(
    swims: Swims, segments: Segments, classes: Array, weights: Array, settings: RodaSettings
) -> Timelines:
    """`classes` (..., segments) and `weights` (..., strategies) may have a row for each of several classifiers."""
    return {
        name: interval_strategies(swim, segments.distance_cm[rows], classes[..., rows], weights, settings)
        for name, swim in swims.items()
        for rows in [segments.rows(name)]
    }


def interval_strategies(
    swim: ArenaPath, spans_cm: Array, classes: Array, weights: Array, settings: RodaSettings
) -> tuple[Array, Array]:
    """Cut the path into intervals: their edges in seconds, and the strategy of each.

    `spans_cm` and `classes` are those of the swim's segments. An interval that was not seen has no strategy.
    """
    time_s, leading = swim.track.time_s, classes.shape[:-1]
    if len(time_s) < 2:
        return np.zeros(1), np.empty((*leading, 0), dtype=int)
    if len(spans_cm):
        edges_cm = interval_edges(swim.length_cm, settings.interval_radii * swim.radius_cm)
        edges_s = np.r_[time_s[0], np.interp(edges_cm[1:-1], swim.distance_cm, time_s), time_s[-1]]
        sigma_cm = settings.sigma_radii * swim.radius_cm
        strategies = smooth_votes(edges_cm, spans_cm, classes, weights, sigma_cm)
    else:
        edges_s = time_s[[0, -1]]
        strategies = np.full((*leading, 1), LABELS.index(DIRECT_FINDING) if swim.found_goal else -1)
    return edges_s, np.where(swim.seen.covered_s(edges_s[:-1], edges_s[1:]) > 1e-9, strategies, -1)
