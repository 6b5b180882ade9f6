"""Whether several animals share an arena, judged from where things of the animal's size are in each sample."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from ethotrace.model import Array

SIZE_FACTOR = 2.0  # two animals in one arena differ in area by less than this
APART = 1.25  # body lengths; anything nearer could be a shadow, or another part of the same body
LEAST_SHARE = 0.08  # of the samples that show an animal; a hand or a flash of glare is rarer
OTHER_PLACE = 0.35  # body lengths that a thing must move to be somewhere else
LEAST_PAIRS = 4  # in which both are somewhere new; a cup or a clock is in the same place in every pair
MIRROR_SLACK = 0.4  # body lengths by which a reflection may miss its place, through perspective
MIRROR_SHARE = 0.15  # of all the pairs, that one of four mirroring walls accounts for at least

Candidate = tuple[complex, float]  # centre and area


def several_animals(
    samples: Sequence[Sequence[Candidate]], area: float, length: float
) -> tuple[int, list[complex]] | None:
    """A sample that shows several animals and their centres in it, or None if there is no more than one.

    Each sample lists the things in one frame that have an animal's look. `area` and `length` are those of one animal,
    in the same pixels. Things count as several animals if they are often seen at once, well apart, each of them moves,
    and one is not the mirror image of the other.
    """
    sized = [[place for place, own in x if 1 / SIZE_FACTOR < own / area < SIZE_FACTOR] for x in samples]
    found = [
        (number, pair)
        for number, places in enumerate(sized)
        for pair in combinations(places, 2)
        if abs(pair[0] - pair[1]) > APART * length
    ]
    if not found:
        return None
    numbers, pairs = np.array([x[0] for x in found]), np.array([x[1] for x in found]) / length
    real = ~_mirrored(pairs)
    numbers, pairs = numbers[real], pairs[real]
    if len(set(numbers)) < LEAST_SHARE * sum(map(bool, sized)) or _independent(pairs) < LEAST_PAIRS:
        return None
    fullest = int(np.bincount(numbers).argmax())
    return fullest, sized[fullest]


def _independent(pairs: Array) -> int:
    """How many of the pairs (n, 2) can be picked so that no two have a place in common."""
    taken = np.empty(0, complex)
    for pair in pairs:
        if (np.abs(taken[:, None] - pair) > OTHER_PLACE).all():
            taken = np.append(taken, pair)
    return len(taken) // 2


def _mirrored(pairs: Array) -> Array:
    """Which pairs (n, 2) are a thing and its reflection: many, far along one line, lie either side of that line."""
    middle, across = pairs.mean(axis=1)[:, None], (pairs[:, 1] - pairs[:, 0])[:, None]
    first, second = ((pairs[:, end] - middle) * np.abs(across) / across for end in (0, 1))
    fits = np.abs(first + second.conj()) < MIRROR_SLACK  # [i, j]: the line of pair i mirrors pair j
    reach = np.where(fits, np.abs(first.imag), 0).max(axis=1)
    walls = (fits.sum(axis=1) >= max(LEAST_PAIRS, MIRROR_SHARE * len(pairs))) & (reach > 1)
    return fits[walls].any(axis=0)
