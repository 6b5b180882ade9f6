"""Pictures of the scene without the animal, although it is in nearly every frame."""

from itertools import chain, groupby, pairwise

import cv2
import numpy as np
import scipy

from ethotrace.model import Array
from ethotrace.vision.appearance import Appearance, Blob, blobs, could_be_whole, disc
from ethotrace.vision.bars import Bars
from ethotrace.vision.threads import each

SAMPLES_EACH = 15  # in the median of one background


def extremes(samples: Array) -> tuple[Array, Array]:
    """Each pixel's second darkest and second brightest value. The most extreme could be a flash or a hand."""
    darkest = second_darkest = np.full_like(samples[0], 255)
    brightest = second_brightest = np.zeros_like(samples[0])
    for sample in samples if len(samples) > 3 else [*samples, *samples]:
        darkest, second_darkest = (
            np.minimum(darkest, sample),
            np.minimum(np.maximum(sample, darkest), second_darkest),
        )
        brightest, second_brightest = (
            np.maximum(brightest, sample),
            np.maximum(np.minimum(sample, brightest), second_brightest),
        )
    return second_darkest.astype(np.float32), second_brightest.astype(np.float32)


def without_sleeper(samples: Array, median: Array, look: Appearance) -> Array:
    """Mend a median in which the animal lies, with the floor from the few samples in which it was away."""
    extreme = extremes(samples)[look.dark]
    half_covered = (median - look.floor) / (look.coat - look.floor) > 0.3
    covered = half_covered & ~look.coat_like(extreme)
    if look.elsewhere:  # where one floor can have the shade that the coat has on another
        covered = (extreme - median) * look.weights(extreme) > 0.3
    return np.where(covered, extreme, median)


def locate(
    samples: Array, background: Array, look: Appearance, inside: Array
) -> tuple[list[Blob | None], list[tuple[int, Blob]]]:
    """The animal in each sample; and things of its size that were moved, such as a food cup, with a sample of each."""
    weights, bars = look.weights(background), Bars.hiding(background, look)
    present = ((background - sample) * weights > 0.55 for sample in samples)
    flicker = sum((a != b for a, b in pairwise(present)), np.zeros(inside.shape, np.uint8)) / len(samples)

    def candidates(number: int, sample: Array) -> list[tuple[int, Blob, float]]:
        found, presence = [], bars.bridge((background - sample) * weights)
        presence = cv2.morphologyEx(presence, cv2.MORPH_OPEN, disc(round(look.length / 20)))
        specks = blobs(presence > 0.55, 0.1 * look.area)
        for blob in [speck for speck in specks if speck.area >= 0.4 * look.area][:6]:
            mask = blob.mask(inside.shape)
            unlikeness = look.unlikeness(blob.area, float(presence[mask].mean()))
            crowd = sum(abs(speck.centre - blob.centre) < 2 * look.length for speck in specks)
            glint = crowd >= 3 and flicker[mask].mean() > 0.12
            if unlikeness < 1.2 and not glint and could_be_whole(blob, inside):
                found.append((number, blob, unlikeness))
        return found

    found = list(chain.from_iterable(each(candidates, range(len(samples)), samples)))
    found.sort(key=lambda sighting: -sighting[2])  # the likeliest last, to take the place of the others
    animal: list[Blob | None] = [None] * len(samples)
    furniture = {}
    for (number, blob, _), stay in zip(found, _furniture(found, look) if found else [], strict=True):
        if stay < 0:
            animal[number] = blob
        else:
            furniture[stay] = number, blob
    things = list(furniture.values())
    for stay in _left_behind(animal, look):
        things += [(number, thing) for number in stay[:1] if (thing := animal[number])]
        animal[stay.start : stay.stop] = [None] * len(stay)
    return animal, things


def _left_behind(animal: list[Blob | None], look: Appearance) -> list[range]:
    """The runs of samples with something that turns up in an empty scene and never stirs. No animal does so."""
    runs = [list(run) for seen, run in groupby(enumerate(animal), lambda x: x[1] is not None) if seen]
    stays = []
    for run in runs if len(runs) > 1 else []:
        first, stop = run[0][0], run[-1][0] + 1
        places = np.array([blob.centre for _, blob in run if blob])
        apart = first >= 2 and not any(animal[first - 2 : first] + animal[stop : stop + 2])
        if apart and len(run) >= 4 and np.median(np.abs(places - places.mean())) < look.length / 100:
            stays.append(range(first, stop))
    return stays


def _furniture(found: list[tuple[int, Blob, float]], look: Appearance) -> Array:
    """A number for each blob that stays put while the animal is seen in one other place after another; else −1."""
    number, unlikeness = np.array([x[0] for x in found]), np.array([x[2] for x in found])
    place = np.array([x[1].centre for x in found])
    apart = np.abs(place[:, None] - place)
    stays = scipy.sparse.csgraph.connected_components(
        (apart < look.length / 10) & (np.abs(number[:, None] - number) <= 3)
    )[1]
    duration = np.bincount(stays)[stays]
    rivals = (
        (number[:, None] == number)
        & (duration[:, None] > duration)
        & (unlikeness < unlikeness[:, None] + 0.3)
    )
    fixed = np.full(len(found), -1)
    for stay in np.unique(stays):
        own = stays == stay
        seen = rivals[own].any(axis=0)
        places = np.sum(1 / (apart[np.ix_(seen, seen)] < look.length / 4).sum(axis=1))
        if places > 2.5 and rivals[own].any(axis=1).mean() >= 0.2:
            fixed[own] = stay
    return fixed


def clean_median(samples: Array, hidden: Array, first: Array, supplied: Array | None = None) -> Array:
    """The median of the samples numbered in `first`, leaving out pixels where the animal is `hidden`.

    Where it lay in nearly all of them, the other samples stand in; where it lay in every one, the
    `supplied` picture does, or else the floor around is painted in.
    """
    plate, count = _masked_quantile(samples[first], hidden[first])
    thin = count < min(3, len(first))
    if thin.any():
        plate[thin], count[thin] = _masked_quantile(samples[:, thin], hidden[:, thin])
    if supplied is not None:
        plate[count == 0] = supplied[count == 0]
    elif not count.all():
        plate = cv2.inpaint(plate, (count == 0).view(np.uint8), 3, cv2.INPAINT_TELEA)
    return plate


def shimmer(samples: Array, hidden: Array, background: Array, look: Appearance) -> tuple[Array, Array]:
    """The mask of places that keep changing by themselves, such as glare on ripples, and a background for them.

    It is the most animal-like that they get, so that they are never taken for the animal.
    """
    weights, changes = look.weights(background), np.zeros(background.shape, np.uint8)
    present = ((background - sample) * weights > 0.35 for sample in samples)
    for (before, was_hidden), (after, is_hidden) in pairwise(zip(present, hidden, strict=True)):
        changes += (before != after) & ~was_hidden & ~is_hidden
    restless = cv2.morphologyEx((changes >= 6).view(np.uint8), cv2.MORPH_OPEN, disc(1))
    restless = (cv2.dilate(restless, disc(2)) > 0) & ~hidden.all(axis=0)
    return restless, _masked_quantile(samples[:, restless], hidden[:, restless], 0.03 if look.dark else 0.97)[
        0
    ]


def _masked_quantile(values: Array, hidden: Array, quantile: float = 0.5) -> tuple[Array, Array]:
    """Along the first axis of uint8 pictures. Exchanging neighbours sorts them far faster than `np.sort` does."""
    ranked = values | hidden * np.uint8(255)
    for turn in range(len(ranked)):
        low, high = ranked[turn % 2 : -1 : 2], ranked[turn % 2 + 1 :: 2]
        low[:], high[:] = np.minimum(low, high), np.maximum(low, high)
    count = len(values) - hidden.sum(axis=0, dtype=np.int16)
    middle = (np.maximum(count - 1, 0) * quantile).astype(int)
    return np.take_along_axis(ranked, middle[None], axis=0)[0], count


def nearest_samples(times_s: Array, start_s: float, end_s: float) -> Array:
    """The numbers of the samples for a span's background: spread over it, or else the closest to it."""
    within = np.flatnonzero((times_s >= start_s) & (times_s < end_s))
    if len(within) >= SAMPLES_EACH:
        return within[np.linspace(0, len(within) - 1, SAMPLES_EACH).round().astype(int)]
    return np.argsort(np.abs(times_s - (start_s + end_s) / 2), kind="stable")[:SAMPLES_EACH]
