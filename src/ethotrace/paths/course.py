"""A path by distance instead of time, so that nothing depends on how often or how noisily it was sampled."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ethotrace.model import Array

TICK_S = 0.04
SMOOTHING_S = 0.1
LEAST_STEP = 0.015  # in the path's units, which are meant to be arena radii; less is jitter on the spot


@dataclass(frozen=True, eq=False)
class Course:
    time_s: Array  # (n,), rising
    place: Array  # (n,) complex
    distance: Array  # (n,), rising

    @classmethod
    def of(cls, time_s: Array, place: Array) -> "Course":
        """Smooth two or more samples lightly, and keep a point only when the animal has really moved on."""
        ticks_s = np.linspace(time_s[0], time_s[-1], int(np.ceil((time_s[-1] - time_s[0]) / TICK_S)) + 1)
        smooth = gaussian_filter1d(np.interp(ticks_s, time_s, place), SMOOTHING_S / TICK_S, mode="nearest")
        points, kept = smooth.tolist(), [0]
        for index, point in enumerate(points[:-1]):
            if abs(point - points[kept[-1]]) >= LEAST_STEP:
                kept.append(index)
        kept.append(len(points) - 1)
        steps = np.maximum(np.abs(np.diff(smooth[kept])), 1e-9)
        return cls(ticks_s[kept], smooth[kept], np.r_[0, np.cumsum(steps)])

    @property
    def length(self) -> float:
        return float(self.distance[-1])

    def distance_at(self, time_s: Array) -> Array:
        return np.interp(time_s, self.time_s, self.distance)

    def time_at(self, distance: Array) -> Array:
        return np.interp(distance, self.distance, self.time_s)

    def sample(self, spans: Array, count: int) -> Array:
        """For each span of distance (n, 2), `count` places at equal steps. Beyond the path's ends it stands still."""
        return np.interp(np.linspace(spans[:, 0], spans[:, 1], count, axis=1), self.distance, self.place)
