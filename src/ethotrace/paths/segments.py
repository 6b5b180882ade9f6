"""Cutting a path into overlapping pieces of equal length."""

import math

import numpy as np

from ethotrace.model import Array

ROUNDING = 1e-9


def distance_along(xy: Array) -> Array:
    """The distance travelled up to each of the points (n, 2), along straight lines between them."""
    return np.r_[0.0, np.cumsum(np.hypot(*np.diff(xy, axis=0).T))][: len(xy)]


def overlapping_segments(distance: Array, length: float, overlap: float) -> Array:
    """The first and last sample of each segment, (segments, 2). A path no longer than `length` has none.

    As in RODA, the step between segments is shortened a little, so that the last one is nearly whole.
    A segment that falls between two samples is given the later of them.
    """
    spare = distance[-1] - length if len(distance) else 0.0
    if spare <= ROUNDING:
        return np.empty((0, 2), dtype=np.intp)
    step = length * (1 - overlap)
    count = math.ceil(spare / step - ROUNDING) + 1
    step += (spare - step * (count - 1)) / count
    starts = step * np.arange(count)
    first = np.searchsorted(distance, starts - ROUNDING, "left").clip(max=len(distance) - 1)
    last = np.searchsorted(distance, starts + length + ROUNDING, "right") - 1
    return np.c_[first, np.maximum(first, last)]
