"""The smallest ellipse that holds a set of points."""

from typing import NamedTuple

import numpy as np

from ethotrace.compiled import compiled
from ethotrace.model import Array

TOLERANCE, QUICK_TOLERANCE = 1e-5, 1e-3
MOST_STEPS = 5000


class Ellipses(NamedTuple):
    centre: Array  # (..., 2)
    minor: Array  # the semi-axes
    major: Array


def enclosing_ellipse(xy: Array) -> Ellipses:
    """The ellipse of least area around the points (n, 2). Points on a line give one with no width."""
    return Ellipses(*(field[0] for field in enclosing_ellipses(xy[None])))


def enclosing_ellipses(xy: Array, *, quick: bool = False) -> Ellipses:
    """The same for each of several sets of points (sets, n, 2).

    A `quick` start takes a tenth of the time, and its axes are within about 1%. Clustering is sensitive to
    even that, so whatever is clustered keeps the slow one.
    """
    mean = xy.mean(axis=1)
    white, spread, axes = np.linalg.svd(xy - mean[:, None], full_matrices=False)
    along = white[..., 0] * spread[:, :1]
    middle = mean + axes[:, 0] * (along.max(axis=1) + along.min(axis=1))[:, None] / 2
    found = Ellipses(middle, np.zeros(len(xy)), np.ptp(along, axis=1) / 2)
    if (wide := (spread[:, -1] > 1e-9 * spread[:, 0]) & (xy.shape[1] > 2)).any():
        # The weights do not change under a linear map, and whitened points keep a thin ellipse well conditioned.
        weights = _first_weights(white[wide]) if quick else np.full(white[wide].shape[:2], 1 / xy.shape[1])
        _settle_all(white[wide], weights, QUICK_TOLERANCE if quick else TOLERANCE)
        weights = weights[:, None]
        found.centre[wide] = (centre := weights @ xy[wide])[:, 0]
        offsets = xy[wide] - centre
        moments = 2 * (offsets.swapaxes(1, 2) * weights) @ offsets
        found.minor[wide], found.major[wide] = np.sqrt(np.linalg.eigvalsh(moments).clip(min=0)).T
    return found


def _first_weights(sets: Array) -> Array:
    """Few points end with any weight, so a quick start is from four outer ones (Kumar and Yildirim's choice)."""
    xs, ys, rows, weights = sets[..., 0], sets[..., 1], np.arange(len(sets)), np.zeros(sets.shape[:2])
    left, right = xs.argmin(axis=1), xs.argmax(axis=1)
    across, down = (sets[rows, right] - sets[rows, left]).T[..., None]
    aside = xs * down - ys * across
    for points in (left, right, aside.argmin(axis=1), aside.argmax(axis=1)):
        weights[rows, points] += 0.25
    return weights


@compiled()
def _settle_all(sets: Array, weights: Array, tolerance: float) -> None:
    for number in range(len(sets)):
        _settle(sets[number, :, 0], sets[number, :, 1], weights[number], tolerance)


@compiled()
def _settle(xs: Array, ys: Array, weights: Array, tolerance: float) -> None:
    """Move the weights until their mean and covariance give the ellipse: Khachiyan's ascent, with Wolfe's away steps.

    At the answer, 1 + the squared Mahalanobis distance is 3 for each point with weight, and less for others. Only the
    points that have had weight are looked at, until they are settled. Then all are searched for another.
    """
    n, all_tried = len(xs), True
    tried, everything, some = np.empty(n, np.int64), np.empty(n, np.int64), np.empty(n, np.int64)
    for j in range(n):  # whole-array expressions would take three times as long to compile
        tried[j], everything[j], all_tried = weights[j] > 0, j, all_tried and weights[j] > 0
    looked_at = everything
    for _ in range(MOST_STEPS):
        mx = my = sxx = sxy = syy = 0.0
        for i in looked_at:
            w, x, y = weights[i], xs[i], ys[i]
            mx, my = mx + w * x, my + w * y
            sxx, sxy, syy = sxx + w * x * x, sxy + w * x * y, syy + w * y * y
        sxx, sxy, syy = sxx - mx * mx, sxy - mx * my, syy - my * my
        scale = 1 / (sxx * syy - sxy * sxy)
        outer, inner, most, least = 0, 0, -np.inf, np.inf
        for i in looked_at:
            x, y = xs[i] - mx, ys[i] - my
            reach = 1 + (syy * x * x - 2 * sxy * x * y + sxx * y * y) * scale
            if reach > most:
                outer, most = int(i), reach
            if reach < least and weights[i] > 0:
                inner, least = int(i), reach
        if max(most - 3, 3 - least) < 3 * tolerance:
            if len(looked_at) == n:
                break
            looked_at = everything
            continue
        point, reach = (outer, most) if most - 3 > 3 - least else (inner, least)
        if len(looked_at) == n and not all_tried:
            tried[outer], count = True, 0
            for j in range(n):
                some[count], count = j, count + tried[j]
            looked_at = some[:count]
        step = (reach - 3) / (3 * max(reach - 1, 1e-12))
        emptying = -weights[point] / (1 - weights[point])
        for i in looked_at:
            weights[i] *= 1 - max(step, emptying)
        weights[point] = weights[point] + step if step > emptying else 0.0
