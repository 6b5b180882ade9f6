"""Pictures of the scene without the animal, although it is in nearly every frame."""

import cv2
import numpy as np
from scipy.sparse.csgraph import connected_components

from ethotrace.model import Array
from ethotrace.vision.appearance import Appearance, Blob, blobs, could_be_whole, disc

SAMPLES_EACH = 15  # in the median of one background


def without_sleeper(samples: Array, median: Array, look: Appearance) -> Array:
    """Mend a median in which the animal lies, with the floor from the few samples in which it was away."""
    rank = min(1, len(samples) - 1)  # the most extreme sample could be a flash or a hand
    extreme = np.sort(samples, axis=0)[-1 - rank if look.dark else rank].astype(np.float32)
    half_covered = (median - look.floor) / (look.coat - look.floor) > 0.3
    return np.where(half_covered & ~look.coat_like(extreme), extreme, median)


def locate(samples: Array, background: Array, look: Appearance, inside: Array) -> list[Blob | None]:
    """The animal in each sample, told apart from things of its size that were moved, such as a food cup."""
    weights = look.weights(background)
    found: list[tuple[int, Blob, float]] = []
    for number, sample in enumerate(samples):
        presence = cv2.morphologyEx(
            (background - sample) * weights, cv2.MORPH_OPEN, disc(round(look.length / 20))
        )
        for blob in blobs(presence > 0.55, 0.4 * look.area)[:6]:
            unlikeness = look.unlikeness(blob.area, float(presence[blob.mask(inside.shape)].mean()))
            if unlikeness < 1.2 and could_be_whole(blob, inside):
                found.append((number, blob, unlikeness))
    best: list[Blob | None] = [None] * len(samples)
    if found:
        furniture = _furniture(found, look)
        for (number, blob, _), fixed in sorted(zip(found, furniture, strict=True), key=lambda x: -x[0][2]):
            if not fixed:
                best[number] = blob
    return best


def _furniture(found: list[tuple[int, Blob, float]], look: Appearance) -> Array:
    """Which blobs stay put while the animal is seen in one other place after another."""
    number = np.array([x[0] for x in found])
    place = np.array([x[1].centre for x in found])
    unlikeness = np.array([x[2] for x in found])
    same = (np.abs(place[:, None] - place) < look.length / 10) & (np.abs(number[:, None] - number) <= 3)
    stay = connected_components(same, directed=False)[1]
    duration = np.bincount(stay)[stay]
    rival = (
        (number[:, None] == number)
        & (duration[:, None] > duration)
        & (unlikeness < unlikeness[:, None] + 0.3)
    )
    outlasts = np.bincount(stay, rival.any(axis=1))[stay]
    return (outlasts >= 2) & (outlasts >= 0.2 * duration)


def clean_median(samples: Array, hidden: Array, first: Array, supplied: Array | None = None) -> Array:
    """The median of the samples numbered in `first`, leaving out pixels where the animal is `hidden`.

    Where it lay in nearly all of them, the other samples stand in; where it lay in every one, the
    `supplied` picture does, or else the floor around is painted in.
    """
    plate, count = _masked_median(samples[first], hidden[first])
    thin = count < min(3, len(first))
    if thin.any():
        plate[thin], count[thin] = _masked_median(samples[:, thin], hidden[:, thin])
    if supplied is not None:
        plate[count == 0] = supplied[count == 0]
    elif not count.all():
        plate = cv2.inpaint(plate, (count == 0).view(np.uint8), 3, cv2.INPAINT_TELEA)
    return plate


def _masked_median(values: Array, hidden: Array) -> tuple[Array, Array]:
    ranked = np.sort(np.ascontiguousarray(np.moveaxis(np.where(hidden, 255, values), 0, -1), np.int16))
    count = len(values) - hidden.sum(axis=0)
    middle = np.maximum(count - 1, 0) // 2
    return np.take_along_axis(ranked, middle[..., None], axis=-1)[..., 0].astype(np.uint8), count


def nearest_samples(times_s: Array, start_s: float, end_s: float) -> Array:
    """The numbers of the samples for a span's background: spread over it, or else the closest to it."""
    within = np.flatnonzero((times_s >= start_s) & (times_s < end_s))
    if len(within) >= SAMPLES_EACH:
        return within[np.linspace(0, len(within) - 1, SAMPLES_EACH).round().astype(int)]
    return np.argsort(np.abs(times_s - (start_s + end_s) / 2), kind="stable")[:SAMPLES_EACH]
