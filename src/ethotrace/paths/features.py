"""RODA's eight features of a piece of a swim path (Gehring et al. 2015; Vouros et al. 2018)."""

import math

import numpy as np

from ethotrace.model import Array
from ethotrace.paths.ellipse import enclosing_ellipse
from ethotrace.paths.loops import longest_loop

FEATURES = (
    "median_radius",
    "radius_iqr",
    "focus",
    "central_displacement",
    "inner_radius_variation",
    "goal_proximity",
    "eccentricity",
    "longest_loop",
)
NEAR_GOAL_RADII = 6
LOOP_TOLERANCE_CM = 4.0
LOOP_REACH_CM = 40.0
QUARTILES = np.array([0.25, 0.5, 0.75])


def segment_features(xy: Array, pool_radius: float, goal: Array, goal_radius: float) -> Array:
    """The `FEATURES` of the points (n, 2), in centimetres from the pool's centre. NaN if they never move.

    Lengths are given in pool radii. Medians and quartiles are over samples, so they weigh time and not
    distance. A step is near the goal when its midpoint is.
    """
    steps = np.hypot(*(xy[1:] - xy[:-1]).T)
    length = steps.sum()
    if length == 0:
        return np.full(len(FEATURES), np.nan)
    centre, minor, major = enclosing_ellipse(xy)
    radius, radius_iqr = _median_and_iqr(np.hypot(*xy.T))
    inner, inner_iqr = _median_and_iqr(np.hypot(*(xy - centre).T))
    near_goal = np.hypot(*((xy[1:] + xy[:-1]) / 2 - goal).T) <= NEAR_GOAL_RADII * goal_radius
    return np.array(
        [
            radius / pool_radius,
            radius_iqr / pool_radius,
            1 - 4 * math.pi * minor * major / length**2,
            math.hypot(*centre) / pool_radius,
            inner_iqr / inner if inner > 1e-9 * major else 0.0,
            steps[near_goal].sum() / length,
            math.sqrt(1 - (minor / major) ** 2),
            longest_loop(xy, LOOP_TOLERANCE_CM, LOOP_REACH_CM) / pool_radius,
        ]
    )


def _median_and_iqr(values: Array) -> tuple[float, float]:
    """Hazen's quartiles, as MATLAB has them. `np.quantile` would take longer than all the features."""
    low, median, high = np.interp(QUARTILES * len(values) - 0.5, np.arange(len(values)), np.sort(values))
    return median, high - low
