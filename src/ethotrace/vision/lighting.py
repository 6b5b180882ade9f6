"""How the light on a frame differs from the light on the background."""

import cv2
import numpy as np

from ethotrace.model import Array

_COLUMNS, _ROWS = 24, 18
_Y, _X = (axis.ravel() for axis in np.mgrid[-1 : 1 : _ROWS * 1j, -1 : 1 : _COLUMNS * 1j])
_TERMS = np.c_[np.ones_like(_X), _X, _Y, _X**2, _X * _Y, _Y**2]


def gain_field(picture: Array, background: Array) -> Array:
    """A smooth factor, of the picture's shape, that turns the background into the picture.

    Its logarithm is a quadratic, fitted so as to pass over whatever stands in the scene. That covers a
    dimmer, the camera's exposure, and a change from room light to an infrared lamp.
    """
    now, then = _cells(picture), _cells(background)
    ratio = np.log((np.maximum(now, 0) + 0.5) / (then + 0.5))
    trust = then / (then + 20) + 1e-3  # dark places say little
    fitted = np.full_like(ratio, np.median(ratio))
    for tolerance in (0.25, 0.15, 0.08, 0.05):
        weighted = _TERMS.T * trust / (1 + ((ratio - fitted) / tolerance) ** 2) ** 2
        fitted = _TERMS @ np.linalg.solve(weighted @ _TERMS + 1e-6 * np.eye(6), weighted @ ratio)
    field = np.exp(np.clip(fitted, -6, 6)).reshape(_ROWS, _COLUMNS).astype(np.float32)
    return cv2.resize(field, picture.shape[::-1], interpolation=cv2.INTER_LINEAR)


def _cells(image: Array) -> Array:
    """The mean of 16 points in each cell, which is far quicker than that of all its pixels."""
    points = cv2.resize(image, (4 * _COLUMNS, 4 * _ROWS), interpolation=cv2.INTER_LINEAR)
    return cv2.resize(points, (_COLUMNS, _ROWS), interpolation=cv2.INTER_AREA).ravel().astype(float)
