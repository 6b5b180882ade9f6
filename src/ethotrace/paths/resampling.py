"""A path by distance instead of time, so that nothing depends on how often or how noisily it was sampled."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ethotrace.model import Array, Track

TICK_S = 0.04
SMOOTHING_S = 0.1
LEAST_STEP = 0.015  # in the path's units, which are meant to be arena radii; less is jitter on the spot


def thinned(time_s: Array, place: Array) -> Track:
    """Smooth two or more complex places lightly, and keep a point only when the animal has really moved on."""
    ticks_s = np.linspace(time_s[0], time_s[-1], int(np.ceil((time_s[-1] - time_s[0]) / TICK_S)) + 1)
    smooth = gaussian_filter1d(np.interp(ticks_s, time_s, place), SMOOTHING_S / TICK_S, mode="nearest")
    points, kept = smooth.tolist(), [0]
    for index, point in enumerate(points[:-1]):
        if abs(point - points[kept[-1]]) >= LEAST_STEP:
            kept.append(index)
    kept.append(len(points) - 1)
    return Track(ticks_s[kept], np.c_[smooth[kept].real, smooth[kept].imag])


def places_along(track: Track, stretches: Array, count: int) -> Array:
    """For each stretch of distance (n, 2), `count` places at equal steps. Beyond its ends the path stands still."""
    return np.interp(
        np.linspace(stretches[:, 0], stretches[:, 1], count, axis=1), track.distance, track.place
    )
