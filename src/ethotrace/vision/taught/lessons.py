"""What the student is told about each pixel of a frame."""

from collections.abc import Sequence

import cv2
import numpy as np

from ethotrace.model import Array
from ethotrace.vision.appearance import blobs, disc
from ethotrace.vision.silhouette import Silhouette
from ethotrace.vision.taught.examples import Lesson
from ethotrace.vision.taught.trimming import darkening

REFUSED_WEIGHT = 4  # a place that is known not to be the animal is shown so much more often than another trap


def lesson(
    shot: Array, share: Array | None, seen: Sequence[Silhouette], refused: Sequence[complex], size: float
) -> Lesson:
    """`share` is the body's, if it was outlined. `seen` is what the student took for animals, `refused` is where
    there is known to be none, and `size` is the root of a body's area."""
    known = np.full(shot.shape[:2], 0 if share is None else 255, np.uint8)
    share = np.zeros_like(known) if share is None else share
    near = cv2.dilate(share, disc(round(size / 3))) > 0
    moved = cv2.morphologyEx(
        (np.abs(darkening(shot)) > 0.2).view(np.uint8), cv2.MORPH_OPEN, disc(round(size / 10))
    )
    for other in blobs(moved, 0.3 * size**2):  # which may be another animal
        if not (other.mask(share.shape) & near).any():
            known[other.mask(share.shape, round(size / 2)) & ~near] = 0
    for place in refused:
        cv2.circle(known, (round(place.real), round(place.imag)), round(size), 255, -1)
    wrong = (known > 0) & ~near
    traps = [x.centre for x in seen if wrong[round(x.centre.imag), round(x.centre.real)]]
    centre = next((body.centre for body in blobs(share > 127, 0)), None)
    truth = cv2.merge([share, known])
    return Lesson(shot, truth, float(shot[..., 3].mean()), centre, traps + REFUSED_WEIGHT * list(refused))


def floor(background: Array, colours: Sequence[Array], traps: Sequence[complex]) -> Lesson:
    truth = cv2.merge([np.zeros_like(background), np.full_like(background, 255)])
    return Lesson(cv2.merge([background, *colours, background]), truth, float(background.mean()), None, traps)
