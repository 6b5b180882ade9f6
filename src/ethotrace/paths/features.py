"""RODA's eight features of a piece of a swim path (Gehring et al. 2015; Vouros et al. 2018)."""

import numpy as np

from ethotrace.model import Array
from ethotrace.paths.ellipse import enclosing_ellipses
from ethotrace.paths.loops import longest_loops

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
    return features_of_rows(xy[None], pool_radius, goal[None], goal_radius)[0]


def features_of_rows(
    xy: Array, pool_radius: float, goals: Array, goal_radius: float, *, quick: bool = False
) -> Array:
    """The same for segments of equally many points (segments, n, 2), with their goals. For `quick`, see the ellipse."""
    steps = _lengths(xy[:, 1:] - xy[:, :-1])
    length = steps.sum(axis=1)
    centre, minor, major = enclosing_ellipses(xy, quick=quick)
    radius, radius_iqr = _median_and_iqr(_lengths(xy))
    inner, inner_iqr = _median_and_iqr(_lengths(xy - centre[:, None]))
    near_goal = _lengths((xy[:, 1:] + xy[:, :-1]) / 2 - goals[:, None]) <= NEAR_GOAL_RADII * goal_radius
    with np.errstate(divide="ignore", invalid="ignore"):
        columns = [
            radius / pool_radius,
            radius_iqr / pool_radius,
            1 - 4 * np.pi * minor * major / length**2,
            _lengths(centre) / pool_radius,
            np.where(inner > 1e-9 * major, inner_iqr / inner, 0.0),
            (steps * near_goal).sum(axis=1) / length,
            np.sqrt(1 - (minor / major) ** 2),
            longest_loops(np.ascontiguousarray(xy, float), LOOP_TOLERANCE_CM, LOOP_REACH_CM) / pool_radius,
        ]
    return np.where(length > 0, columns, np.nan).T


def _lengths(vectors: Array) -> Array:
    return np.hypot(vectors[..., 0], vectors[..., 1])


def _median_and_iqr(rows: Array) -> tuple[Array, Array]:
    """Hazen's quartiles, as MATLAB has them. `np.quantile` would take longer than all the features."""
    ranked, places = np.sort(rows, axis=1), np.clip(QUARTILES * rows.shape[1] - 0.5, 0, rows.shape[1] - 1)
    below, above = ranked[:, np.floor(places).astype(int)], ranked[:, np.ceil(places).astype(int)]
    low, median, high = (below + places % 1 * (above - below)).T
    return median, high - low
