"""Finding one video's arena in another's picture, by the edges of the two backgrounds."""

from itertools import product

import cv2
import numpy as np

from ethotrace.model import Array
from ethotrace.model.projection import Projection
from ethotrace.vision.footage import Footage, displayed

VERSION = 1
FRAMES = 15  # whose median is the scene without the animal
SURROUND = 0.08  # of the arena's size: so much beyond its wall is taken to move with it
FARTHEST = 0.45  # of that size. Farther off, the best fit could be the cage next to it
COARSE_PX, FINE_PX = 80, 240  # that the arena spans in the search, and as the fit is refined
TURNS_DEG = (0, -4, 4, -8, 8, -12, 12, -16, 16, -20, 20)
SCALES = (1, 0.95, 1.05, 0.9, 1.1, 0.85, 1.16, 0.8, 1.22)
TURN_COST = 0.002  # of correlation for each degree, so that a round arena is not turned for nothing
LEAST_CORRELATION = 0.6


def still_of(footage: Footage) -> Array:
    """The scene in grey, as displayed."""
    pictures = [
        cv2.cvtColor(displayed(video, frame), cv2.COLOR_BGR2GRAY)
        for _, video, frame in footage.samples(FRAMES)
    ]
    return np.median(pictures, axis=0).astype(np.uint8)


def alignment(reference: Array, wall: Array, picture: Array) -> Projection | None:
    """From a picture to the reference in which the `wall` (n, 2) was drawn; or None if nothing in it fits."""
    size, middle = float(np.ptp(wall, axis=0).max()), (wall.min(axis=0) + wall.max(axis=0)) / 2
    reach = np.ptp(wall, axis=0) / 2 + SURROUND * size
    low, high = np.maximum(middle - reach, 0), np.minimum(middle + reach, reference.shape[::-1])
    zoom = picture.shape[1] / reference.shape[1]

    def guess(turn_deg: float, scale: float) -> Projection:
        """From the reference to the picture."""
        return Projection(
            zoom * np.r_[cv2.getRotationMatrix2D(middle.tolist(), turn_deg, scale), [[0, 0, 1 / zoom]]]
        )

    step, slack = size / COARSE_PX, FARTHEST * size
    pattern = _edges(reference, Projection(), low, high, step)
    tries = []
    for turn_deg, scale in product(TURNS_DEG, SCALES):
        around = _edges(picture, guess(turn_deg, scale), low - slack, high + slack, step)
        _, fit, _, corner = cv2.minMaxLoc(cv2.matchTemplate(around, pattern, cv2.TM_CCOEFF_NORMED))
        shift = _placing(np.array(corner) * step - slack, 1)
        tries.append((fit - TURN_COST * abs(turn_deg), shift.then(guess(turn_deg, scale))))
    found = max(tries, key=lambda x: x[0])[1]
    for step in (size / COARSE_PX, size / FINE_PX):
        pair = (_edges(x, view, low, high, step) for x, view in ((reference, Projection()), (picture, found)))
        try:
            fit, warp = cv2.findTransformECC(*pair, np.eye(3, dtype=np.float32), cv2.MOTION_HOMOGRAPHY)
        except cv2.error:  # it did not converge
            return None
        grid = _placing(low, step)
        found = grid.inverse.then(Projection(warp)).then(grid).then(found)
    return found.inverse if fit >= LEAST_CORRELATION else None


def _placing(corner: Array, step: float) -> Projection:
    return Projection(np.array([[step, 0, corner[0]], [0, step, corner[1]], [0, 0, 1]]))


def _edges(picture: Array, view: Projection, low: Array, high: Array, step: float) -> Array:
    """How steeply the picture's shade changes, on a grid that `view` lays over it. Faint edges count nearly as
    much as strong ones, so that a change of light matters little."""
    shape = np.round((high - low) / step).astype(int).tolist()
    flags = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
    matrix = _placing(low, step / 3).then(view).matrix
    fine = cv2.warpPerspective(picture, matrix, [3 * x for x in shape], None, flags, cv2.BORDER_REPLICATE)
    smooth = cv2.GaussianBlur(fine.astype(np.float32), (0, 0), 3)[::3, ::3]
    return np.log1p(np.hypot(*np.gradient(smooth)))
