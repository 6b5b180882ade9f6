"""From the teacher's outline, which is loose and may take in a shadow, to the body's share of each pixel."""

import cv2
import numpy as np
import shapely

from ethotrace.model import Array
from ethotrace.vision.appearance import blobs, contrast, disc
from ethotrace.vision.taught.polygons import coverage, without_thin_parts

FINE = 4  # an edge is placed on a grid this many times finer than the pixels
SHADOW = (
    0.1,
    0.5,
)  # what darkens the floor by more than the first, and by less than this share of what the coat does
HALO = 0.09  # of the root of the area: the most by which an edge is moved in
CLEAR = 15  # grey levels between coat and floor that show an edge


def darkening(shot: Array) -> Array:
    return contrast(shot[..., 0].astype(np.float32), shot[..., 3].astype(np.float32))


class Trimmer:
    """A body in a shot, on the fine grid."""

    def __init__(self, shot: Array, body: shapely.Polygon) -> None:
        left, top = np.maximum(np.floor(body.bounds[:2]) - 2, 0).astype(int)
        right, bottom = (np.ceil(body.bounds[2:]) + 3).astype(int)
        self.shape, self.window = shot.shape[:2], np.s_[top:bottom, left:right]
        self.shot = cv2.resize(shot[self.window], None, fx=FINE, fy=FINE, interpolation=cv2.INTER_CUBIC)
        fine = shapely.transform(body, lambda xy: (xy - [left, top] + 0.5) * FINE - 0.5)
        self.mask, self.size = coverage(fine, self.shot.shape), fine.area**0.5
        self.depth = cv2.distanceTransform(self.mask.view(np.uint8), cv2.DIST_L2, 3)
        self.dark, self.rim = darkening(self.shot), self.depth < min(self.size / 4, self.depth.max())
        self.coat = np.quantile(np.abs(self.dark[self.mask]), 0.8)

    @property
    def plain(self) -> bool:
        """Whether the coat is of one shade. If it is not, a shadow cannot be told from a patch."""
        return bool(np.abs(self.dark[~self.rim].mean()) > 0.8 * self.coat)

    def share(self, *, shadowless: bool) -> Array:
        """How much of each pixel the body covers, 0 to 255."""
        shadow = shadowless & self.rim & (self.dark > SHADOW[0]) & (self.dark < SHADOW[1] * self.coat)
        kept = (self.mask & ~shadow & ~self._halo()).view(np.uint8)
        kept = cv2.morphologyEx(kept, cv2.MORPH_CLOSE, disc(round(self.size / 16)))
        pieces = blobs(kept, 0)
        body = without_thin_parts(pieces[0], kept.shape) if pieces else None
        enough = max(0.55 * self.size**2, 0.85 * kept.sum())  # or the body was cut in two
        mask = body.mask(kept.shape) if body and body.area > enough else self.mask
        share = np.zeros(self.shape, np.float32)
        window = share[self.window]
        window[:] = cv2.resize(mask.astype(np.float32), window.shape[::-1], interpolation=cv2.INTER_AREA)
        return cv2.convertScaleAbs(cv2.GaussianBlur(share, (3, 3), 0.5), alpha=255)

    def _halo(self) -> Array:
        """What lies outside the true edge, which is halfway from the floor to the coat wherever the two differ."""
        change, reach = self.shot[..., 0].astype(np.float32) - self.shot[..., 3], HALO * self.size
        inner = ((self.depth > reach) & (self.depth < 2 * reach)).astype(np.float32)
        total, weight = (cv2.GaussianBlur(x, (0, 0), reach) for x in (inner * change, inner))
        coat = total / (weight + 1e-6)
        return (self.depth <= reach) & (np.abs(coat) > CLEAR) & (change * coat < 0.5 * coat**2)
