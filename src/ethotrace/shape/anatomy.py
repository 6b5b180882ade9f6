"""Landmarks from the anatomical points that a person placed."""

from itertools import pairwise

import numpy as np
import scipy

from ethotrace.model import Array
from ethotrace.shape.landmarks import as_complex, as_pairs, evenly, signed_area

ANATOMY = (
    "nose",
    "right_ear",
    "right_shoulder",
    "right_waist",
    "right_thigh",
    "tail",
    "left_thigh",
    "left_waist",
    "left_shoulder",
    "left_ear",
)
"""In order round the body: clockwise on the screen, for an animal seen from above."""


def from_anatomy(placed: Array) -> Array:
    """All 40 landmarks from the 10 that a person placed, along a smooth curve through them.

    Left and right may have been exchanged, as they are for a camera below the floor.
    """
    if signed_area(placed) < 0:
        placed = np.roll(placed[::-1], 1)
    closed = np.append(placed, placed[0])
    knots = np.concatenate([[0], np.cumsum(np.abs(np.diff(closed)))])
    curve = scipy.interpolate.CubicSpline(knots, as_pairs(closed), bc_type="periodic")
    return np.concatenate([evenly(as_complex(curve(np.linspace(a, b, 30))), 4) for a, b in pairwise(knots)])
