"""From the classes of overlapping segments to one class for each stretch of the path.

Classes are numbered from 0, and -1 is no answer.
"""

import math

import numpy as np

from ethotrace.model import Array

SMALLEST_KERNEL = 0.14  # reached at about two standard deviations


def interval_edges(path_length: float, interval: float) -> Array:
    """The distances that cut a path into intervals. The last interval may be short."""
    return np.r_[interval * np.arange(max(1, math.ceil(path_length / interval - 1e-9))), path_length]


def class_weights(classes: Array, count: int) -> Array:
    """One over each class's per cent of the segments, within [1/50, 1], so that brief strategies survive."""
    per_cent = 100 * np.bincount(classes[classes >= 0], minlength=count) / len(classes)
    return np.asarray(1 / per_cent.clip(1, 50))


def run_length_weights(classes: Array, paths: Array, count: int) -> Array:
    """The longest run of consecutive segments in any class, over each class's own longest (Gehring's form).

    `paths` says which path each segment is from. A class that never occurs is weighed as a run of one.
    """
    starts = np.flatnonzero(np.r_[True, (classes[1:] != classes[:-1]) | (paths[1:] != paths[:-1])])
    lengths, known = np.diff(np.r_[starts, len(classes)]), classes[starts] >= 0
    longest = np.ones(count)
    np.maximum.at(longest, classes[starts][known], lengths[known])
    return np.asarray(longest.max() / longest)


def smooth_votes(edges: Array, spans: Array, classes: Array, weights: Array, sigma: float) -> Array:
    """The class of each interval between `edges`, voted by the segments that overlap it.

    `spans` (segments, 2) are distances along the path. A vote is the class's weight times a Gaussian of the
    distance between the midpoints of the segment and the interval. `classes` (..., segments) and `weights`
    (..., classes) may have a row for each of several classifiers.
    """
    start, end = edges[:-1, None], edges[1:, None]
    kernel = np.exp(-(((start + end) / 2 - spans.mean(axis=1)) ** 2) / (2 * sigma**2))
    kernel *= (spans[:, 0] < end) & (spans[:, 1] > start) & (kernel >= SMALLEST_KERNEL)
    return winners(kernel @ (classes[..., None] == np.arange(weights.shape[-1])) * weights[..., None, :])


def winners(votes: Array) -> Array:
    """The column with the most votes in each row; -1 for a tie or for no votes."""
    most = votes.max(axis=-1, keepdims=True)
    alone = (votes >= most * (1 - 1e-12)).sum(axis=-1) == 1
    return np.where(alone & (most[..., 0] > 0), votes.argmax(axis=-1), -1)
