"""From the teacher's outline of a frame to what the student is told about each pixel."""

from collections.abc import Sequence

import cv2
import numpy as np
import shapely

from ethotrace.model import Array
from ethotrace.vision.appearance import blobs, disc
from ethotrace.vision.silhouette import Silhouette
from ethotrace.vision.taught.examples import Lesson
from ethotrace.vision.taught.network import DIM
from ethotrace.vision.taught.proposals import coverage

FINE = 4  # an edge is placed on a grid this many times finer than the pixels
SHADOW = (
    0.1,
    0.5,
)  # what darkens the floor by more than the first, and by less than this share of what the coat does


def shot_of(planes: Sequence[Array], background: Array) -> Array:
    return cv2.merge([*planes, background])


def lesson(
    shot: Array,
    body: shapely.Polygon | None,
    seen: Sequence[Silhouette],
    refused: Sequence[complex],
    size: float,
) -> Lesson:
    """`seen` is what the student took for animals, and `refused` is where the user says there is none."""
    share = np.zeros(shot.shape[:2], np.uint8) if body is None else _share(shot, body)
    known = np.full_like(share, 0 if body is None else 255)
    near = cv2.dilate(share, disc(round(size / 3))) > 0
    moved = cv2.morphologyEx(
        (np.abs(_darkening(shot)) > 0.2).view(np.uint8), cv2.MORPH_OPEN, disc(round(size / 10))
    )
    for other in blobs(moved, 0.3 * size**2):  # which may be another animal
        if not (other.mask(share.shape) & near).any():
            known[other.mask(share.shape, round(size / 2)) & ~near] = 0
    for place in refused:
        cv2.circle(known, (round(place.real), round(place.imag)), round(size), 255, -1)
    traps = [x.centre for x in seen if not near[round(x.centre.imag), round(x.centre.real)]]
    traps = [x for x in traps if known[round(x.imag), round(x.real)]] + 4 * list(refused)
    centre = None if body is None else complex(body.centroid.x, body.centroid.y)
    return Lesson(shot, cv2.merge([share, known]), float(shot[..., 3].mean()), centre, traps)


def floor(background: Array, colours: Sequence[Array], traps: Sequence[complex]) -> Lesson:
    truth = cv2.merge([np.zeros_like(background), np.full_like(background, 255)])
    return Lesson(shot_of([background, *colours], background), truth, float(background.mean()), None, traps)


def _darkening(shot: Array) -> Array:
    """From −1 to 1: how much darker each pixel is than the background."""
    picture, background = shot[..., 0].astype(np.float32), shot[..., 3].astype(np.float32)
    return (background - picture) / (np.maximum(picture, background) + DIM)


def _share(shot: Array, body: shapely.Polygon) -> Array:
    """How much of each pixel the body covers, 0 to 255. The teacher often takes in its shadow, which is cut off."""
    left, top = np.maximum(np.floor(body.bounds[:2]) - 2, 0).astype(int)
    right, bottom = (np.ceil(body.bounds[2:]) + 3).astype(int)
    dark = cv2.resize(
        _darkening(shot[top:bottom, left:right]), None, fx=FINE, fy=FINE, interpolation=cv2.INTER_CUBIC
    )
    fine = shapely.transform(body, lambda xy: (xy - [left, top] + 0.5) * FINE - 0.5)
    mask, size = coverage(fine, dark.shape), fine.area**0.5
    coat = np.quantile(np.abs(dark[mask]), 0.8)
    rim = cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, 3) < size / 4
    plain = (
        np.abs(dark[mask & ~rim].mean()) > 0.8 * coat
    )  # on a patched coat, shadow cannot be told from patch
    kept = mask & ~(plain & rim & (dark > SHADOW[0]) & (dark < SHADOW[1] * coat))
    for how in (cv2.MORPH_OPEN, cv2.MORPH_CLOSE):
        kept = cv2.morphologyEx(kept.view(np.uint8), how, disc(round(size / 16)))
    if trimmed := blobs(kept, 0.6 * fine.area):
        mask = trimmed[0].mask(mask.shape)
    share = np.zeros(shot.shape[:2], np.float32)
    window = share[top:bottom, left:right]
    window[:] = cv2.resize(mask.astype(np.float32), window.shape[::-1], interpolation=cv2.INTER_AREA)
    return cv2.convertScaleAbs(cv2.GaussianBlur(share, (3, 3), 0.5), alpha=255)
