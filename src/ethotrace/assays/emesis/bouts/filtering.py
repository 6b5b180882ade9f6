"""Filtering a body's deformation down to the band of rates at which it retches."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d, rank_filter

from ethotrace.assays.emesis.movement import Movement
from ethotrace.model import Array

Band = tuple[float, float]  # slowest and fastest retch rate, Hz

NOISE_SIGMA = 0.13  # in shortest periods; this Gaussian passes half the power of the fastest retch
POSTURE_SIGMA = 0.3  # in periods; subtracting this Gaussian leaves 83% of a movement with that period
POSTURE_TRUNCATE = 3  # sigmas, beyond which the Gaussian is too small to be worth its time
JOLT_REACH = 0.75  # longest periods on each side of a step, so that it is compared with a whole retch
JOLT_QUANTILE = 0.7  # of the steps around it: high enough to be a retch's own, too low to be the jolt
LARGEST_STEP = 1.5  # times that quantile, which leaves a retch's fastest step alone


@dataclass(frozen=True, eq=False)
class Filtered:
    """A movement's deformation, filtered for one band of rates."""

    movement: Movement
    band: Band
    smooth: Array  # low-passed: without jolts, or noise above the band
    brisk: Array  # band-passed: also without changes of posture below the band

    @classmethod
    def of(cls, movement: Movement, band: Band) -> "Filtered":
        """Filter a movement for a band."""
        longest_period = movement.fps / band[0]
        steady = _without_jolts(movement.deformation, longest_period)
        smooth = gaussian_filter1d(steady, NOISE_SIGMA * movement.fps / band[1], axis=0)
        return cls(movement, band, smooth, without_posture(smooth, longest_period))

    @property
    def periods(self) -> tuple[float, float]:
        """The band's shortest and longest period, in frames."""
        return self.movement.fps / self.band[1], self.movement.fps / self.band[0]


def without_posture(signal: Array, longest_period: float) -> Array:
    """High-pass a signal along its first axis, removing changes slower than a period given in frames."""
    sigma = POSTURE_SIGMA * longest_period
    return signal - gaussian_filter1d(signal, sigma, axis=0, mode="nearest", truncate=POSTURE_TRUNCATE)


def _without_jolts(signal: Array, longest_period: float) -> Array:
    """Shorten each step that is far larger than those around it, as when the outline jumps or the animal starts."""
    steps = np.diff(signal, axis=0, prepend=signal[:1])
    size = np.linalg.norm(steps, axis=1) + 1e-9
    width = 2 * round(JOLT_REACH * longest_period) + 1
    limit = LARGEST_STEP * rank_filter(size, int(JOLT_QUANTILE * width), width)
    steps *= np.minimum(1, limit / size)[:, None]
    return np.cumsum(steps, axis=0)
