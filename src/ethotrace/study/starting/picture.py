"""Proposing an arena from a video's picture."""

from collections.abc import Sequence

import cv2
import numpy as np
import scipy

from ethotrace.errors import InputError
from ethotrace.io.names import find_parts
from ethotrace.io.video import has_timestamps, is_video, sample_frames, scan
from ethotrace.model import Arena, Array
from ethotrace.study.starting.draft import Entry
from ethotrace.vision.footage import displayed


def arena_in_picture(entries: Sequence[Entry], *, pool: bool) -> Arena | None:
    picture = _empty_picture(entries)
    return None if picture is None else _pool_in(picture) or (None if pool else _floor_in(picture))


def _floor_in(grey: Array) -> Arena | None:
    """The box round the patch of one shade that holds the picture's middle, as far as its edges let it spread."""
    free = cv2.dilate(cv2.Canny(cv2.GaussianBlur(grey, (0, 0), 2), 10, 25), np.ones((5, 5), np.uint8)) == 0
    _, _, boxes, _ = cv2.connectedComponentsWithStats(free.view(np.uint8), connectivity=4)
    left, top, width, height, area = max(boxes[1:].tolist(), key=lambda box: box[4], default=[0] * 5)
    return (
        Arena(shape="rectangle", corners=((left, top), (left + width, top + height)))
        if area > 0.15 * grey.size
        else None
    )


def _empty_picture(entries: Sequence[Entry]) -> Array | None:
    """The scene without the animal, from the first video that can be read."""
    for entry in (x for x in entries if is_video(x.source)):
        try:
            # Only the pictures matter here, so any rate will do for a video that states none.
            first = find_parts(entry.source.parent, entry.source.name)[0]
            video = scan(first, None if has_timestamps(first) else float(entry.cells.get("fps") or 30))
        except InputError:
            continue
        times_s = video.after_filming(np.linspace(0, min(video.filmed_s, 60), 9, endpoint=False))
        pictures = [
            displayed(video, x.picture).mean(axis=2) for x in sample_frames(video, times_s, exact=True)
        ]
        if pictures:
            return np.median(pictures, axis=0).astype(np.uint8)
    return None


def _pool_in(grey: Array) -> Arena | None:
    side = min(grey.shape)
    circles = cv2.HoughCircles(
        cv2.GaussianBlur(grey, (0, 0), 1.5),
        cv2.HOUGH_GRADIENT_ALT,
        1.5,
        side / 10,
        param1=30,
        param2=0.8,
        minRadius=side // 4,
        maxRadius=int(0.6 * side),
    )
    if circles is None:
        return None
    x, y, radius = min(
        circles.reshape(-1, 3).tolist(), key=lambda circle: circle[2]
    )  # the water, not the rim
    rows, columns = np.nonzero(cv2.Canny(cv2.GaussianBlur(grey, (0, 0), 1.5), 15, 30))
    for tolerance in (0.05, 0.01):  # that circle is rough, so settle it on the edges near it
        fitted = scipy.optimize.least_squares(
            lambda circle: np.hypot(columns - circle[0], rows - circle[1]) - circle[2],
            [x, y, radius],
            loss="arctan",
            f_scale=tolerance * radius,
        )
        x, y, radius = fitted.x
    return Arena(shape="circle", centre=(round(x), round(y)), radius=round(radius))
