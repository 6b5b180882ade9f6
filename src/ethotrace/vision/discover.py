"""Finding out, from sample frames alone, whether there is an animal and what it looks like."""

from dataclasses import dataclass, replace
from itertools import chain, compress, repeat

import cv2
import numpy as np

from ethotrace.model import Array
from ethotrace.vision.appearance import NOISE_FLOOR, Appearance, blobs, contrast, could_be_whole, disc
from ethotrace.vision.background import extremes
from ethotrace.vision.bars import Bars
from ethotrace.vision.threads import each

LEAST_CONTRAST = 0.2
LEAST_AREA = 10  # pixels
BURNT_OUT = 210  # a patch this bright that shimmers in one place is glare on water
LEAST_SCORE = 1.0  # what is both fainter and smaller than this is a clump of bedding
LEAST_PLACES = 2.5  # whatever is seen in fewer places could be a lamp, a dropping or a cup
USUAL_LENGTH = 0.2  # of the picture's shorter side: stands in for the animal's until that is known
SAME_SIZE = 1.6  # the factor by which posture changes a body's area
SAME_CONTRAST = 0.2  # the most by which that of one coat varies on one floor
OTHER_FLOOR = 0.25  # the contrast between two floors from which each gets its own shade of coat
NOT_A_DOT = 1.7  # length² over area; a disc has 1.3, and a body 2 to 4
NOT_A_STRIPE = 8  # likewise; no body is as slender
MOST_NEIGHBOURS = 2  # of an animal; a glint has more
GLITTERING = 0.25  # the share of the things seen at a place that have more, from which all there are glints
AS_EXPECTED = 0.8  # a presence within this factor of 1 needs no other shade to explain it


@dataclass(frozen=True)
class Sighting:
    """A solid thing that differs from the background in one sample."""

    sample: int
    centre: complex
    look: Appearance
    alone: bool  # and not one of a crowd, as a glint is
    neighbours: int  # the separate things of its shade within two lengths


def discover(
    samples: Array, background: Array, inside: Array, *, trusted: bool
) -> tuple[Appearance | None, list[Sighting]]:
    """The look of the one thing that turns up in many places, and all that was seen against the background.

    `samples` (n, height, width) are evenly lit. If the `background` is `trusted` to be free of the animal,
    one place is enough. If not, an animal that lingers may be half in it, so each pixel's brightest and
    darkest values are tried as the background too.
    """
    trials = [(1, {1: background, -1: background})]
    if not trusted:
        darkest, brightest = extremes(samples)
        trials.append((2, {1: brightest, -1: darkest}))
    bars = {sign: Bars.of(background, USUAL_LENGTH * min(inside.shape), dark=sign > 0) for sign in (1, -1)}

    def seen_in(number: int, signs: dict[int, Array]) -> list[Sighting]:
        picture = samples[number].astype(np.float32)
        return [
            x for sign in signs for x in _sightings(number, picture, signs[sign], sign, inside, bars[sign])
        ]

    sightings = [
        list(chain.from_iterable(each(seen_in, range(0, len(samples), step), repeat(signs))))
        for step, signs in trials
    ]
    look = max((_likeliest(own, trusted) for own in sightings), key=lambda scored: scored[0])[1]
    if not look and not trusted:
        # Crowds of glints as large as the animal can outnumber it. It is then known from where it was alone.
        lone = [x for x in sightings[0] if x.alone]
        look = _likeliest(lone, trusted, least_places=len(samples) / 10)[1]
    return look and _on_every_floor(look, [x for own in sightings for x in own]), sightings[0]


def _on_every_floor(look: Appearance, sightings: list[Sighting]) -> Appearance:
    """Add how the animal looks on floors of other shades, such as the dark side of a light/dark box.

    There, something of its size turns up in several places, and only while it is missing from the known floors.
    """
    sized = [x for x in sightings if x.alone and abs(np.log(x.look.area / look.area)) < np.log(SAME_SIZE)]
    while sized:
        place = np.array([x.centre for x in sized])
        number, coat, floor = np.array([(x.sample, x.look.coat, x.look.floor) for x in sized]).T
        presence = (floor - coat) * look.weights(floor)
        known = np.array([look.floor, *(shade for _, shade in look.elsewhere)])
        familiar = (np.abs(contrast(floor[:, None], known)) < OTHER_FLOOR).any(axis=1)
        explained = (presence > AS_EXPECTED) & (presence < 1 / AS_EXPECTED)
        strange = ~familiar & ~np.isin(number, number[explained | familiar & (presence > 0.5)])
        alike = strange & strange[:, None] & (np.abs(contrast(floor[:, None], floor)) < OTHER_FLOOR)
        alike &= np.abs(contrast(coat, floor)[:, None] - contrast(coat, floor)) < SAME_CONTRAST
        near = alike & (np.abs(place[:, None] - place) < look.length / 4)
        places = alike @ (1 / np.maximum(near.sum(axis=1), 1))
        if places.max() < LEAST_PLACES:
            break
        group = alike[np.argmax(places)]
        shades = float(np.median(coat[group])), float(np.median(floor[group]))
        look = replace(look, elsewhere=(*look.elsewhere, shades))
        sized = list(compress(sized, ~group))
    return look


def lookalikes(
    sightings: list[Sighting], look: Appearance, samples: int
) -> list[list[tuple[complex, float]]]:
    """In each sample, the centre and area of what could be an animal like this one.

    Things of the opposite shade count only if they would pass for a roaming animal by themselves.
    """
    opposite = [x for x in sightings if x.look.dark != look.dark]
    other = _likeliest(opposite, trusted=False, least_places=2 * LEAST_PLACES)[1]
    found: list[list[tuple[complex, float]]] = [[] for _ in range(samples)]
    for coat in filter(None, (look, other)):
        own = [x for x in sightings if x.look.dark == coat.dark]
        place = np.array([x.centre for x in own])
        crowded = np.array([x.neighbours > MOST_NEIGHBOURS for x in own])
        for x in own:
            glittering = crowded[np.abs(place - x.centre) < look.length].mean() > GLITTERING
            elongated = x.look.length**2 / x.look.area > NOT_A_DOT
            as_long = abs(np.log(x.look.length / look.length)) < np.log(SAME_SIZE)
            as_plain = contrast(x.look.coat, x.look.floor) / contrast(coat.coat, coat.floor) > 0.5
            if elongated and as_long and as_plain and not glittering:
                found[x.sample].append((x.centre, x.look.area))
    return found


def changed(picture: Array, other: Array) -> Array:
    """Where two evenly lit pictures differ as plainly as an animal does from its floor."""
    return np.abs(contrast(picture.astype(np.float32), other.astype(np.float32))) > 0.3


def _likeliest(
    sightings: list[Sighting], trusted: bool, least_places: float = 0
) -> tuple[float, Appearance | None]:
    if not sightings:
        return 0, None
    place = np.array([x.centre for x in sightings])
    looks = np.array([(x.look.coat, x.look.floor, x.look.area, x.look.length) for x in sightings])
    alone = np.array([x.alone for x in sightings])
    coat, floor, area, length = looks.T
    plainness = contrast(coat, floor)
    size = np.abs(np.log(area[:, None] / area))
    shade = np.abs(plainness[:, None] - plainness) < SAME_CONTRAST
    alike = shade & (size < np.log(SAME_SIZE))
    novelty = 1 / (alike & (np.abs(place[:, None] - place) < length / 4)).sum(axis=1)
    # A body keeps its size. Glints on water come in every size, and in crowds.
    steady = (shade & (size < np.log(1.3))) @ novelty > 0.6 * ((shade & (size < np.log(2.2))) @ novelty)
    solitary = alike @ (novelty * alone) > 0.4 * (alike @ novelty)
    places = alike @ novelty * (steady & solitary | trusted)
    score = np.sqrt(places * area) * plainness**2
    score *= trusted | (places >= max(LEAST_PLACES, least_places)) & (score >= LEAST_SCORE)
    if not score.any():
        return 0, None
    # A large thing that only passes through gives way to one as plain that is seen longer and more widely.
    best, seen = np.argmax(score), alike.sum(axis=1)
    resides = (
        (seen >= 2 * seen[best]) & (places > places[best]) & (np.abs(plainness) > 0.7 * abs(plainness[best]))
    )
    resides &= (score > 0) & (area < area[best] / 3)
    group = alike[np.argmax(score * resides) if resides.any() else best]
    typical = np.quantile(looks[group], 0.5, axis=0, weights=novelty[group], method="inverted_cdf")
    return float(score.max()), Appearance(*typical.tolist())


def _sightings(
    number: int, picture: Array, background: Array, sign: int, inside: Array, bars: Bars
) -> list[Sighting]:
    """The main solid objects that are darker (sign 1) or lighter (−1) than the background."""
    signed = contrast(picture, background) if sign > 0 else contrast(background, picture)
    if signed.max() <= LEAST_CONTRAST:
        return []
    signed = cv2.morphologyEx(bars.bridge(signed), cv2.MORPH_OPEN, disc(1))
    peak = np.float32(cv2.minMaxLoc(signed, inside.view(np.uint8))[1])
    found = []
    things = blobs(signed > 0.6 * peak, LEAST_AREA) if peak > LEAST_CONTRAST else []
    for whole in things[:3]:
        if not could_be_whole(whole, inside) or whole.solidity < 0.55:
            continue
        near, blob = whole.windowed(round(1.5 * whole.length) + 6)
        shape, own, crossed = picture[near].shape, picture[near], bars.within(near)
        body = blob.mask(shape)
        shown = crossed.without(body)
        coat, floor = _median(own[shown]), _median(background[near][shown])
        if abs(coat - floor) <= 2 * NOISE_FLOOR:
            continue
        ring = crossed.without(blob.mask(shape, 4) & ~blob.mask(shape, 2))
        # The place that an animal has left differs from the background too, but has no edge in the frame.
        if ring.any() and sign * contrast(coat, _median(own[ring])) > 0.4 * signed[near][body].mean():
            close, trunk = whole.windowed(1)
            solid = trunk.mask(picture[close].shape).view(np.uint8)
            core = cv2.morphologyEx(solid, cv2.MORPH_OPEN, disc(round(blob.area**0.5 / 8)))
            trunk = next(iter(blobs(core, 0)), trunk)
            company = (signed[near] > 0.6 * peak) & blob.surroundings(shape, 1.5 * trunk.length) & ~body
            look = Appearance(coat, floor, trunk.area, trunk.length)
            neighbours = sum(
                abs(x.centre - whole.centre) < 2 * trunk.length for x in things if x is not whole
            )
            centre = trunk.centre + complex(close[1].start, close[0].start)
            found.append(Sighting(number, centre, look, bool(company.sum() < 0.4 * blob.area), neighbours))
    return found


def _median(values: Array) -> float:
    """Of a few hundred values, for which `np.median` takes five times as long."""
    ordered = np.sort(values)
    return float(ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) / 2


def resident(samples: Array, background: Array, inside: Array) -> Array | None:
    """The mask of an animal that stirs but never leaves its place, and so has become part of the background.

    It is the solid object round which nearly all movement happens.
    """
    moved = np.sum(each(changed, samples, repeat(background)), axis=0, dtype=np.int16) * inside
    floor = cv2.medianBlur(background.astype(np.uint8), min(background.shape) // 3 * 2 + 1).astype(np.float32)
    for sign in (1, -1):
        signed = cv2.morphologyEx(sign * contrast(background, floor), cv2.MORPH_OPEN, disc(2))
        level = max(LEAST_CONTRAST, 0.6 * signed[inside].max())
        for blob in blobs(signed > level, 4 * LEAST_AREA)[:5]:
            if blob.area > 0.2 * inside.size or not could_be_whole(blob, inside) or blob.solidity < 0.7:
                continue
            if (
                np.median(background[blob.mask(inside.shape)]) > BURNT_OUT
                or blob.length**2 / blob.area > NOT_A_STRIPE
            ):
                continue
            near = moved[blob.surroundings(inside.shape, 0.6 * blob.length)].sum()
            if near > 0.8 * moved.sum() and near > 0.005 * blob.area * len(samples):
                return blob.mask(inside.shape, max(2, round(0.08 * blob.length)))
    return None
