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
        weights = _all_weights(white[wide], quick)[:, None]
        found.centre[wide] = (centre := weights @ xy[wide])[:, 0]
        offsets = xy[wide] - centre
        moments = 2 * (offsets.swapaxes(1, 2) * weights) @ offsets
        found.minor[wide], found.major[wide] = np.sqrt(np.linalg.eigvalsh(moments).clip(min=0)).T
    return found


@compiled()
def _all_weights(sets: Array, quick: bool) -> Array:
    """Few points end with any weight, so a quick start is from four outer ones (Kumar and Yildirim's choice)."""
    weights = np.full(sets.shape[:2], 0.0 if quick else 1 / sets.shape[1])
    for number in range(len(sets)):
        xs, ys = sets[number, :, 0], sets[number, :, 1]
        if quick:
            left, right = xs.argmin(), xs.argmax()
            aside = xs * (ys[right] - ys[left]) - ys * (xs[right] - xs[left])
            for point in (left, right, aside.argmin(), aside.argmax()):
                weights[number, point] += 0.25
        _settle(xs, ys, weights[number], QUICK_TOLERANCE if quick else TOLERANCE)
    return weights


@compiled()
def _settle(xs: Array, ys: Array, weights: Array, tolerance: float) -> None:
    """Move the weights until their mean and covariance give the ellipse: Khachiyan's ascent, with Wolfe's away steps.

    At the answer, 1 + the squared Mahalanobis distance is 3 for each point with weight, and less for others. Only the
    points that have had weight are looked at, until they are settled. Then all are searched for another.
    """
    n, tried, everything = len(xs), weights > 0, np.arange(len(xs))
    looked_at, all_tried = everything, tried.all()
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
            tried[outer] = True
            looked_at = np.flatnonzero(tried)
        step = (reach - 3) / (3 * max(reach - 1, 1e-12))
        emptying = -weights[point] / (1 - weights[point])
        for i in looked_at:
            weights[i] *= 1 - max(step, emptying)
        weights[point] = weights[point] + step if step > emptying else 0.0
