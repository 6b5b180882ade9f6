"""The crops that the student learns from: the teacher's frames, bent, relit, and moved to other parts of the floor."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import cv2
import numpy as np

from ethotrace.model import Array
from ethotrace.vision.taught.network import inputs

SIDE = 56
BATCH = 8
T = TypeVar("T")
_GRID = np.add.outer(1j * np.arange(SIDE), np.arange(SIDE)).astype(np.complex64) - (SIDE - 1) * (0.5 + 0.5j)


@dataclass(frozen=True, eq=False)
class Lesson:
    """One frame in the network's pixels, and what is known of it."""

    shot: Array  # (height, width, 4) uint8, as `inputs` takes it
    truth: Array  # (height, width, 2) uint8: the body's share of each pixel, and 255 where that is known
    level: float
    centre: complex | None  # of the animal, if it was outlined
    traps: Sequence[complex]  # places that are not the animal, but were taken for it


def batches(
    lessons: Sequence[Lesson], floors: Sequence[Lesson], size: float, steps: int, rng: np.random.Generator
) -> Iterator[tuple[Array, Array, Array]]:
    """`floors` have no animal, and `size` is the root of a body's area."""
    maker = _Maker(lessons, floors, size, rng)
    kinds = [maker.real] * 4 + [maker.moved] * 2 + [maker.empty] * (BATCH - 6)
    for _ in range(steps):
        made = [maker.varied(*kind()) for kind in kinds]
        x, share, weight = map(np.stack, zip(*made, strict=True))
        yield x, share, weight


_Crop = tuple[Array, Array, float]  # a shot, its truth, and the scene's level


class _Maker:
    def __init__(
        self, lessons: Sequence[Lesson], floors: Sequence[Lesson], size: float, rng: np.random.Generator
    ) -> None:
        self.animals = [(x, x.centre) for x in lessons if x.centre is not None]
        self.traps = [(x, place) for x in (*lessons, *floors) for place in x.traps]
        self.lessons, self.floors, self.size, self.rng = lessons, floors, size, rng
        self.noise = rng.normal(size=(4 * SIDE, SIDE)).astype(np.float32)

    def real(self) -> _Crop:
        """An outlined animal where it was, with its shadow and its reflections."""
        lesson, centre = self._any(self.animals)
        return self._bent(lesson, centre + self._offset(0.4 * self.size))

    def moved(self) -> _Crop:
        """An outlined animal on any floor on which it would show."""
        animal, truth, _ = self.real()
        share = truth[..., 0] / np.float32(255)
        contrast = _contrast(animal[..., 0], animal[..., 3], share)
        for _ in range(4):
            floor, known, level = self._anywhere(self.floors)
            # The light may fall on the coat as it does on the floor, or the floor may just have another shade.
            ratio = (floor[..., 3].mean() + 8) / (animal[..., 3].mean() + 8)
            coat = animal.copy()
            coat[..., 0] = cv2.convertScaleAbs(animal[..., 0], alpha=ratio ** self.rng.uniform(0, 0.8))
            if _contrast(coat[..., 0], floor[..., 0], share) > 0.35 * contrast:
                shadow = cv2.blur(np.roll(share, self.rng.integers(-4, 5, 2), (0, 1)), (4, 4))
                floor[..., 0] = floor[..., 0] * (1 - max(0, self.rng.uniform(-0.2, 0.4)) * shadow)
                return _pasted(floor, coat, share, slice(3)), cv2.merge([truth[..., 0], known[..., 1]]), level
        return self.real()

    def empty(self) -> _Crop:
        """No animal, though there may be a faint image of one, the place that it has left, or moved bedding."""
        if self.traps and self.rng.random() < 0.4:
            lesson, place = self._any(self.traps)
            return self._straight(lesson, place + self._offset(0.4 * self.size))
        chance = self.rng.random()
        if chance < 0.5:
            return self._anywhere(self.lessons if chance < 0.3 else self.floors)
        (floor, known, level), (animal, truth, _) = self._anywhere(self.floors), self.real()
        share = truth[..., 0] / np.float32(255)
        if chance < 0.65:
            return _pasted(floor, animal, share * self.rng.uniform(0.1, 0.35), slice(3)), known, level
        if chance < 0.85:
            return _pasted(floor, animal[..., [0, 0, 0, 0]], share, slice(3, 4)), known, level
        return _pasted(floor, self._anywhere(self.floors)[0], share, slice(3, 4)), known, level

    def varied(self, shot: Array, truth: Array, level: float) -> tuple[Array, Array, Array]:
        """The inputs under another light and with a faulty background; the right answer; and each pixel's weight."""
        rng, shot = self.rng, shot.copy()
        chance = rng.random()
        if chance < 0.15:  # the animal has slept its way into the background
            shot[..., 3] = shot[..., 0]
        elif chance < 0.22:  # the cage was knocked
            shot[..., 3] = np.roll(shot[..., 3], rng.integers(-3, 4, 2), (0, 1))
        first = rng.integers(3 * SIDE)
        light = shot[..., 0] * np.float32(np.exp(rng.normal(0, 0.3 if rng.random() < 0.15 else 0.05)))
        shot[..., 0] = np.clip(light + self.noise[first : first + SIDE] * rng.uniform(0, 2.5) + 0.5, 0, 255)
        x = inputs(shot, level * np.exp(rng.normal(0, 0.15)))
        x[1:3] = x[1:3] * rng.uniform(0.5, 1.2) * (rng.random() > 0.15) + rng.normal(0, 0.04, (2, 1, 1))
        share = truth[..., 0] / np.float32(255)
        near_body = cv2.dilate(truth[..., 0], np.ones((5, 5), np.uint8)) > 0
        return x, share, (truth[..., 1] > 250) * (1 + near_body).astype(np.float32)

    def _bent(self, lesson: Lesson, centre: complex) -> _Crop:
        """Turned, mirrored, stretched and bent."""
        rng = self.rng
        scale, stretch = np.exp(rng.normal(0, [0.1, 0.08]))
        before, after = np.exp(2j * np.pi * rng.random(2)).astype(np.complex64)
        grid = _GRID * before
        along, across = (
            grid.real * float(scale * stretch),
            grid.imag * float(scale / stretch * rng.choice([-1, 1])),
        )
        across += float(rng.normal(0, 0.12) / self.size) * along**2
        places = ((along + 1j * across) * after + complex(centre)).astype(np.complex64)
        where = places.view(np.float32).reshape(SIDE, SIDE, 2)
        shot = cv2.remap(lesson.shot, where, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
        return shot, cv2.remap(lesson.truth, where, None, cv2.INTER_LINEAR), lesson.level

    def _straight(self, lesson: Lesson, centre: complex) -> _Crop:
        """Pixel for pixel, so that it is as sharp as the frames that will be tracked."""
        shift = np.array([[1.0, 0, SIDE // 2 - round(centre.real)], [0, 1, SIDE // 2 - round(centre.imag)]])
        shot = cv2.warpAffine(lesson.shot, shift, (SIDE, SIDE), None, cv2.INTER_NEAREST, cv2.BORDER_REPLICATE)
        return shot, cv2.warpAffine(lesson.truth, shift, (SIDE, SIDE), None, cv2.INTER_NEAREST), lesson.level

    def _anywhere(self, lessons: Sequence[Lesson]) -> _Crop:
        lesson = self._any(lessons)
        height, width = lesson.shot.shape[:2]
        inset = min(SIDE / 4, height / 2, width / 2)
        return self._straight(lesson, complex(*self.rng.uniform(inset, [width - inset, height - inset])))

    def _offset(self, spread: float) -> complex:
        return complex(*self.rng.normal(0, spread, 2))

    def _any(self, items: Sequence[T]) -> T:
        return items[int(self.rng.integers(len(items)))]


def _contrast(picture: Array, background: Array, share: Array) -> float:
    return float((cv2.absdiff(picture, background) * share).sum() / (share.sum() + 1))


def _pasted(shot: Array, other: Array, share: Array, channels: slice) -> Array:
    shot[..., channels] = cv2.blendLinear(
        other, shot, share.astype(np.float32), 1 - share.astype(np.float32)
    )[..., channels]
    return shot
