"""How a stored picture is turned, mirrored and stretched for display."""

import numpy as np
from av.video.frame import VideoFrame

from ethotrace.model import Array

Orientation = tuple[int, int, int, int]  # the rows of the 2 × 2 matrix that takes stored (x, y) to displayed
UPRIGHT: Orientation = (1, 0, 0, 1)


def orientation_of(frame: VideoFrame) -> Orientation:
    """The nearest of the eight orientations to a frame's display matrix.

    `frame.rotation` will not do: it reports a mirror image as a turn.
    """
    stored = frame.side_data.get("DISPLAYMATRIX")
    if stored is None:
        return UPRIGHT
    # FFmpeg's matrix is 3 × 3, and takes (x, y) to (a x + c y, b x + d y).
    a, b, _, c, d = np.frombuffer(bytes(stored), np.int32)[:5].tolist()
    if abs(b) + abs(c) > abs(a) + abs(d):
        return 0, _sign(c), _sign(b), 0
    return _sign(a), 0, 0, _sign(d)


def display_map(
    width: int, height: int, pixel_aspect: float, orientation: Orientation
) -> tuple[Array, tuple[int, int]]:
    """The (2, 3) map from stored pixels to square pixels as displayed, and the displayed size."""
    turn = np.reshape(orientation, (2, 2))
    linear = turn @ np.diag([pixel_aspect, 1.0])
    stored = np.array([width, height])
    size = np.abs(linear) @ stored
    shift = (size - 1) / 2 - linear @ (stored - 1) / 2  # the middle of the picture stays the middle
    return np.c_[linear, shift], (round(size[0]), round(size[1]))


def _sign(value: int) -> int:
    return -1 if value < 0 else 1
