"""Taking a tracker's jitter out of a path, and no more than that.

Jitter lengthens a step by about half its sideways variance over the step's length. So a slow animal that is sampled
often needs much smoothing, a fast one little, and a track with no jitter none. Each stretch of the track is smoothed
just enough to leave `EXCESS` of its length, by least squares with a penalty on acceleration (Whittaker's smoother).
"""

from dataclasses import replace

import numpy as np
from scipy.linalg import solveh_banded
from scipy.ndimage import median_filter, uniform_filter1d

from ethotrace.model import Arena, ArenaPath, Array, Track
from ethotrace.model.path import LONG_GAP_S

EXCESS = 0.01  # the share of a length that the remaining jitter may add. With less, tight turns would be cut
LONGEST_S = 1.5  # the time scale of the heaviest smoothing, which a resting animal gets
WINDOW_S, FEWEST = (
    6.0,
    31,
)  # the seconds and the samples over which jitter is judged; it varies with place and light
SLOW_JITTER_S = (
    0.2  # errors that last up to this long are jitter too, as when a tracker smooths or repeats frames
)
SPEED_S = 0.8  # over which speed is judged, so that a sharp turn does not pass for a rest
ROUNDS = 4  # each of which judges the speed on the path that the last one left
_PASSED = 2**-3.5  # a penalty w leaves this part of the jitter's variance, times w^-¾, in each step
_NEGLIGIBLE = _PASSED ** (4 / 3)  # the penalty for jitter that adds twice `EXCESS`, which is left alone
_RAYLEIGH_MEDIAN = 1.1774  # of the size of a normal error in two dimensions, in standard deviations
METHODS = (
    "The tracker's jitter was estimated from third differences along each track, and removed by a Whittaker smoother "
    "whose strength followed the ratio of jitter to speed."
)


def steady_path(track: Track, arena: Arena) -> ArenaPath:
    """A track's observed samples in centimetres, without jitter. The path keeps them as they were too."""
    raw = arena.calibrate(track).observed()
    return ArenaPath(replace(raw, xy=without_jitter(raw.time_s, raw.xy)), arena, raw=raw)


def jitter_of(time_s: Array, xy: Array) -> Array:
    """The standard deviation of the error in x and in y, around each sample.

    A body cannot change its acceleration much from one sample to the next, so what the third differences
    usually hold is error. Their median passes over true turns and stops.
    """
    if len(time_s) < 8:
        return np.zeros(len(time_s))
    found = _usual_error(time_s, xy, time_s)
    count = round(SLOW_JITTER_S / np.median(np.diff(time_s)))
    if count > 1 and (blocks := len(time_s) // count) >= 8:
        means = np.c_[time_s, xy][: blocks * count].reshape(blocks, count, 3).mean(axis=1)
        found = np.maximum(found, np.sqrt(count) * _usual_error(means[:, 0], means[:, 1:], time_s))
    return found


def _usual_error(time_s: Array, xy: Array, at_s: Array) -> Array:
    times_s = np.lib.stride_tricks.sliding_window_view(time_s, 4).T
    weights = np.array(
        [1 / np.prod([times_s[i] - times_s[j] for j in range(4) if j != i], axis=0) for i in range(4)]
    )
    third = sum(weights[i, :, None] * xy[i : len(xy) - 3 + i] for i in range(4))
    errors = np.hypot(*np.transpose(third)) / np.linalg.norm(weights, axis=0) / _RAYLEIGH_MEDIAN
    width = max(FEWEST, round(WINDOW_S / np.median(np.diff(time_s)))) | 1
    usual = (
        median_filter(errors, width, mode="mirror")
        if len(errors) > width
        else np.full(len(errors), np.median(errors))
    )
    return np.interp(at_s, times_s.mean(axis=0), usual)


def without_jitter(time_s: Array, xy: Array) -> Array:
    """The positions (n, 2) at the same times, which need not be evenly spaced. None may be lost."""
    variance = jitter_of(time_s, xy)[1:-1] ** 2
    if not variance.any():
        return xy
    usual_s = float(np.median(np.diff(time_s)))
    steps = np.diff(time_s) / usual_s
    linked = np.maximum(steps[:-1], steps[1:]) * usual_s <= LONG_GAP_S
    smooth, middle, width = xy, xy.mean(axis=0), max(3, round(SPEED_S / usual_s)) | 1
    for _ in range(ROUNDS):
        strides = np.hypot(*(smooth[2:] - smooth[:-2]).T) / (steps[:-1] + steps[1:])
        squared = np.maximum(uniform_filter1d(strides**2, width), 1e-12 * variance.max())
        needed = (_PASSED * variance / (2 * EXCESS * squared)) ** (4 / 3) - _NEGLIGIBLE
        penalty = np.clip(needed, 0, (LONGEST_S / usual_s) ** 4)
        smooth = middle + _whittaker(xy - middle, steps, penalty * linked)
    return smooth


def _whittaker(xy: Array, steps: Array, penalty: Array) -> Array:
    """The path nearest to `xy`, with a `penalty` on the square of the acceleration at each sample but the ends."""
    before, after = 1 / steps[:-1], 1 / steps[1:]
    terms = np.sqrt(2 * penalty / (steps[:-1] + steps[1:])) * np.array([before, -before - after, after])
    bands = np.zeros((3, len(xy)))
    bands[0] = 1
    for first in range(3):
        for second in range(first, 3):
            bands[second - first, first : len(xy) - 2 + first] += terms[first] * terms[second]
    return np.asarray(solveh_banded(bands, xy, lower=True, check_finite=False))
