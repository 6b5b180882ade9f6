"""Cutting a path by time, or where its sinuosity changes and where it stops.

Segments are given by their first and last samples, (segments, 2), in order. Each has two samples or more,
and neighbours that do not overlap share the sample between them, so that no step is lost.
"""

import math
from itertools import pairwise

import numpy as np

from ethotrace.model import Array
from ethotrace.paths.catalogue import still_steps, strides, turns
from ethotrace.paths.segments import ROUNDING, distance_along

SHORTEST_STOP_S = 1.0
FIDGET_CM = 4.0  # a move that gets no further than this does not end a stop
STRIDES_IN_SCALE = 5
STRAIGHT = 0.02  # 1 − cos of about 11°; differences between straighter paths count for little
CUT_PENALTY = 10.0  # what a cut must gain, in twice the log likelihood


def by_time(time_s: Array, seconds: float, overlap: float) -> Array:
    """Windows of `seconds`. The last ends with the path, so it may be up to half a step longer or shorter."""
    _check(overlap, seconds=seconds)
    if len(time_s) < 2:
        return np.empty((0, 2), dtype=np.intp)
    step = seconds * (1 - overlap)
    return _windows(time_s, seconds, step, max(1, round((time_s[-1] - time_s[0] - seconds) / step) + 1))


def by_sinuosity(
    time_s: Array, xy: Array, *, scale_cm: float, overlap: float = 0.0, longest_cm: float | None = None
) -> tuple[Array, Array]:
    """Stops, and moves of even sinuosity; and which of the segments are stops.

    A change of sinuosity makes no segment much shorter than `scale_cm`, though a move between two stops may
    be. A move longer than `longest_cm` is cut into equal pieces, which overlap by the share `overlap`.
    """
    _check(overlap, scale_cm=scale_cm, longest_cm=longest_cm)
    if len(time_s) < 2:
        return np.empty((0, 2), dtype=np.intp), np.empty(0, dtype=bool)
    distance = distance_along(xy)
    stopped = _stopped(time_s, xy)
    ends: list[tuple[int, int]] = []
    for first, last in _runs(stopped):
        if stopped[first]:
            ends.append((first, last))
            continue
        for start, end in pairwise([first, *(first + _changes(xy[first : last + 1], scale_cm)), last]):
            ends.extend(start + _pieces(distance[start : end + 1], longest_cm, overlap))
    segments = np.array(ends, dtype=np.intp)
    return segments, stopped[segments[:, 0]]


def _check(overlap: float, **sizes: float | None) -> None:
    if not 0 <= overlap < 1:
        raise ValueError(f"overlap must be at least 0 and less than 1, not {overlap}")
    for name, size in sizes.items():
        if size is not None and not 0 < size < math.inf:
            raise ValueError(f"{name} must be more than 0 and finite, not {size}")


def _runs(steps: Array) -> list[tuple[int, int]]:
    """The first and last sample of each run of equal steps."""
    return list(pairwise([0, *(np.flatnonzero(steps[1:] != steps[:-1]) + 1).tolist(), len(steps)]))


def _stopped(time_s: Array, xy: Array) -> Array:
    """Whether each step is part of a stop."""
    stopped = still_steps(time_s, xy)
    for first, last in _runs(stopped):
        if time_s[last] - time_s[first] < SHORTEST_STOP_S and last - first < len(stopped):
            stopped[first:last] = False
    for first, last in _runs(stopped):
        reach_cm = np.hypot(*(xy[first : last + 1] - xy[first]).T).max()
        if reach_cm < FIDGET_CM and last - first < len(stopped):
            stopped[first:last] = True
    return stopped


def _changes(xy: Array, scale_cm: float) -> Array:
    """The samples at which sinuosity changes.

    With even strides, sinuosity depends only on the mean of 1 − cos(turn). For von Mises turns, n of them
    cost about n × the log of that mean. The cheapest partition is found by PELT (Killick et al. 2012).
    """
    samples, steps = strides(xy, scale_cm / STRIDES_IN_SCALE)
    bends = np.r_[0, np.cumsum(1 - np.cos(turns(steps)) + STRAIGHT)]
    count = len(bends) - 1
    best, previous = np.zeros(count + 1), np.zeros(count + 1, dtype=np.intp)
    starts = np.zeros(1, dtype=np.intp)
    for end in range(STRIDES_IN_SCALE, count + 1):
        if end >= 2 * STRIDES_IN_SCALE:
            starts = np.concatenate((starts, [end - STRIDES_IN_SCALE]))
        sizes = end - starts
        costs = best[starts] + sizes * np.log((bends[end] - bends[starts]) / sizes)
        cheapest = costs.argmin()
        best[end], previous[end] = costs[cheapest] + CUT_PENALTY, starts[cheapest]
        starts = starts[costs <= best[end]]
    cuts = []
    while count := previous[count]:
        cuts.append(count)
    return samples[cuts[::-1]]


def _pieces(distance: Array, longest_cm: float | None, overlap: float) -> Array:
    """The fewest equal pieces that are, to the nearest sample, no longer than `longest_cm`."""
    total = distance[-1] - distance[0]
    if longest_cm is None or total <= longest_cm:
        return np.array([[0, len(distance) - 1]])
    count = math.ceil((total - longest_cm) / (longest_cm * (1 - overlap))) + 1
    size = total / (1 + (count - 1) * (1 - overlap))
    return _windows(distance, size, size * (1 - overlap), count)


def _windows(along: Array, size: float, step: float, count: int) -> Array:
    """Windows on a rising scale, the last running to its end. Empty and repeated ones are dropped."""
    starts = along[0] + step * np.arange(count)
    ends = np.searchsorted(along, np.c_[starts, starts + size] - ROUNDING).clip(max=len(along) - 1)
    ends[-1, 1] = len(along) - 1
    return np.unique(ends[ends[:, 0] < ends[:, 1]], axis=0)
