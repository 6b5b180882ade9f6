"""Bodies as polygons and as masks."""

import cv2
import numpy as np
import shapely

from ethotrace.model import Array
from ethotrace.vision.appearance import Blob, blobs, disc, reaches_in

THIN = 1 / 8  # of the root of the area: what a disc of this radius cannot enter is tail, claw or lettering


def coverage(body: shapely.Polygon, shape: tuple[int, ...]) -> Array:
    """The pixels of a picture whose middles lie in a body, as bool."""
    mask = np.zeros(shape[:2], np.uint8)
    cv2.fillPoly(mask, [np.round(16 * shapely.get_coordinates(body.exterior)).astype(np.int32)], 1, shift=4)
    return mask.view(bool)


def without_thin_parts(blob: Blob, shape: tuple[int, ...]) -> Blob | None:
    whole, radius = blob.mask(shape).view(np.uint8), max(1, round(THIN * blob.area**0.5))
    trunks = blobs(cv2.morphologyEx(whole, cv2.MORPH_OPEN, disc(radius)), 0)
    if not trunks:
        return None
    # The opening also blunts the nose, so a little is given back.
    return blobs(cv2.dilate(trunks[0].mask(shape).view(np.uint8), disc(radius // 2)) & whole, 0)[0]


def is_arm(rim: Array, width: int, height: int, length: float) -> bool:
    """Whether an outline (n, 2) reaches in from the picture's edge. An animal of `length` may lie along that edge."""
    size = np.array([width, height])
    pixels = np.where(rim < 1, 0, np.where(rim > size - 2, size - 1, rim))
    touching = pixels[((pixels == 0) | (pixels == size - 1)).any(axis=1)]
    return reaches_in(pixels, width, height) and np.ptp(touching, axis=0).max() < 0.7 * length
