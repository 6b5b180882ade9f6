"""Finding out, from sample frames alone, whether there is an animal and what it looks like."""

from dataclasses import astuple

import cv2
import numpy as np

from ethotrace.model import Array
from ethotrace.vision.appearance import NOISE_FLOOR, Appearance, blobs, could_be_whole, disc
from ethotrace.vision.background import extremes

LEAST_CONTRAST = 0.2
LEAST_AREA = 10  # pixels
BURNT_OUT = 210  # a patch this bright that shimmers in one place is glare on water
LEAST_SCORE = 1.0  # what is both fainter and smaller than this is a clump of bedding
LEAST_PLACES = 2.5  # whatever is seen in fewer places could be a lamp, a dropping or a cup


def discover(samples: Array, background: Array, inside: Array, *, trusted: bool) -> Appearance | None:
    """The look of the one thing that turns up in many places, darker or lighter than the floor.

    `samples` (n, height, width) are evenly lit. If the `background` is `trusted` to be free of the animal,
    one place is enough. If not, an animal that lingers may be half in it, so each pixel's brightest and
    darkest values are tried as the background too.
    """
    trials = [(samples, {1: background, -1: background})]
    if not trusted:
        darkest, brightest = extremes(samples)
        trials.append((samples[::2], {1: brightest, -1: darkest}))
    sightings = [
        [x for sample in some for sign in signs for x in _sightings(sample, signs[sign], sign, inside)]
        for some, signs in trials
    ]
    look = max((_likeliest(own, trusted) for own in sightings), key=lambda scored: scored[0])[1]
    if look or trusted:
        return look
    # Crowds of glints as large as the animal can outnumber it. It is then known from where it was alone.
    lone = [x for x in sightings[0] if x[2]]
    return _likeliest(lone, trusted, least_places=len(samples) / 10)[1]


def changed(picture: Array, other: Array) -> Array:
    """Where two evenly lit pictures differ as plainly as an animal does from its floor."""
    return np.abs(_contrast(picture.astype(np.float32), other.astype(np.float32))) > 0.3


def _likeliest(
    sightings: list[tuple[complex, Appearance, bool]], trusted: bool, least_places: float = 0
) -> tuple[float, Appearance | None]:
    if not sightings:
        return 0, None
    place = np.array([centre for centre, _, _ in sightings])
    looks = np.array([astuple(look) for _, look, _ in sightings])
    alone = np.array([alone for _, _, alone in sightings])
    coat, floor, area, length = looks.T
    contrast = _contrast(coat, floor)
    size = np.abs(np.log(area[:, None] / area))
    shade = np.abs(contrast[:, None] - contrast) < 0.2
    alike = shade & (size < np.log(1.6))
    novelty = 1 / (alike & (np.abs(place[:, None] - place) < length / 4)).sum(axis=1)
    # A body keeps its size. Glints on water come in every size, and in crowds.
    steady = (shade & (size < np.log(1.3))) @ novelty > 0.6 * ((shade & (size < np.log(2.2))) @ novelty)
    solitary = alike @ (novelty * alone) > 0.4 * (alike @ novelty)
    places = alike @ novelty * (steady & solitary | trusted)
    score = np.sqrt(places * area) * contrast**2
    score *= trusted | (places >= max(LEAST_PLACES, least_places)) & (score >= LEAST_SCORE)
    if not score.any():
        return 0, None
    # A large thing that only passes through gives way to one as plain that is seen longer and more widely.
    best, seen = np.argmax(score), alike.sum(axis=1)
    resides = (
        (seen >= 2 * seen[best]) & (places > places[best]) & (np.abs(contrast) > 0.7 * abs(contrast[best]))
    )
    resides &= (score > 0) & (area < area[best] / 3)
    group = alike[np.argmax(score * resides) if resides.any() else best]
    typical = np.quantile(looks[group], 0.5, axis=0, weights=novelty[group], method="inverted_cdf")
    return float(score.max()), Appearance(*typical.tolist())


def _contrast(picture: Array | np.floating, background: Array | np.floating) -> Array:
    """From −1 to 1, positive where the picture is darker."""
    return (background - picture) / (np.maximum(background, picture) + 2 * NOISE_FLOOR)


def _sightings(
    sample: Array, background: Array, sign: int, inside: Array
) -> list[tuple[complex, Appearance, bool]]:
    """The main solid objects that are darker (sign 1) or lighter (−1) than the background, and if each is alone."""
    picture = sample.astype(np.float32)
    signed = cv2.morphologyEx(sign * _contrast(picture, background), cv2.MORPH_OPEN, disc(1))
    peak = signed[inside].max()
    found = []
    for blob in blobs(signed > 0.6 * peak, LEAST_AREA)[:3] if peak > LEAST_CONTRAST else []:
        if not could_be_whole(blob, inside) or blob.solidity < 0.55:
            continue
        body = blob.mask(picture.shape)
        ring = blob.mask(picture.shape, 4) & ~blob.mask(picture.shape, 2)
        coat, floor = np.median(picture[body]), np.median(background[body])
        # The place that an animal has left differs from the background too, but has no edge in the frame.
        edged = ring.any() and sign * _contrast(coat, np.median(picture[ring])) > 0.4 * signed[body].mean()
        if edged and abs(coat - floor) > 2 * NOISE_FLOOR:
            core = cv2.morphologyEx(body.view(np.uint8), cv2.MORPH_OPEN, disc(round(blob.area**0.5 / 8)))
            trunk = next(iter(blobs(core, 0)), blob)
            company = signed[blob.mask(picture.shape, round(1.5 * trunk.length)) & ~body] > 0.6 * peak
            look = Appearance(float(coat), float(floor), trunk.area, trunk.length)
            found.append((trunk.centre, look, bool(company.sum() < 0.4 * blob.area)))
    return found


def resident(samples: Array, background: Array, inside: Array) -> Array | None:
    """The mask of an animal that stirs but never leaves its place, and so has become part of the background.

    It is the solid object round which nearly all movement happens.
    """
    moved = sum(changed(sample, background) for sample in samples) * inside
    floor = cv2.medianBlur(background.astype(np.uint8), min(background.shape) // 3 * 2 + 1).astype(np.float32)
    contrast = _contrast(background, floor)
    for sign in (1, -1):
        signed = cv2.morphologyEx(sign * contrast, cv2.MORPH_OPEN, disc(2))
        level = max(LEAST_CONTRAST, 0.6 * signed[inside].max())
        for blob in blobs(signed > level, 4 * LEAST_AREA)[:5]:
            if blob.area > 0.2 * inside.size or not could_be_whole(blob, inside) or blob.solidity < 0.7:
                continue
            if np.median(background[blob.mask(inside.shape)]) > BURNT_OUT:
                continue
            near = moved[blob.mask(inside.shape, round(0.6 * blob.length))].sum()
            if near > 0.8 * moved.sum() and near > 0.005 * blob.area * len(samples):
                return blob.mask(inside.shape, max(2, round(0.08 * blob.length)))
    return None
