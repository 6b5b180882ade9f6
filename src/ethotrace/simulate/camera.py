"""What an overhead camera sees of a simulated animal, with the troubles of real recordings."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np
from numpy.random import Generator

from ethotrace.model import Array
from ethotrace.shape.landmarks import as_pairs
from ethotrace.simulate.body import STATIONS, Motion

Span = tuple[float, float]
_FINER = 4  # the animal is drawn this much larger and then reduced, which places its edge between pixels
_FRAMES_AT_ONCE = 1000


@dataclass(frozen=True)
class Stage:
    """Sizes are in pixels, shades in grey levels and times in seconds."""

    width: int = 320
    height: int = 240
    body_length: float = 64
    wall: int = 14
    surface: Literal["bare", "bedding", "water"] = "bedding"
    floor: float = 170
    coat: float = 35
    noise: float = 2
    shadow: float = 0.2  # the share of the light that the animal's shadow takes
    reflection: float = 0.3  # of the animal, in the top wall
    furnished: bool = True  # with a food cup and a spout, both as dark or as light as the coat
    cup_moves_s: float | None = None
    bedding_moves_s: tuple[float, ...] = ()
    lights: tuple[tuple[float, float], ...] = ()  # (time, brightness); under a half, by an infrared spot
    hands: tuple[Span, ...] = ()
    absent: tuple[Span, ...] = ()

    @property
    def cage(self) -> complex:
        """The far corner of the floor, in body lengths."""
        return complex(self.width - 2 * self.wall, self.height - 2 * self.wall) / self.body_length

    def to_pixels(self, points: Array) -> Array:
        return points * self.body_length + complex(self.wall, self.wall)


def film(motion: Motion, stage: Stage, rng: Generator) -> Iterator[Array]:
    """A grey picture for each frame of the motion."""
    shape = stage.height, stage.width
    y, x = np.indices(shape, np.float32)
    off_centre = ((x / stage.width - 0.5) ** 2 + (y / stage.height - 0.5) ** 2) * 2
    room, spot = 1 - 0.3 * off_centre, np.exp(-0.9 * off_centre - 0.3 * (x / stage.width - 0.5))
    grain = rng.normal(0, stage.noise, (stage.height + 64, stage.width + 64)).astype(np.float32)
    waves = np.stack([_texture(shape, 2.5, rng) for _ in range(3)])
    lamp = np.exp(
        -((x - 0.6 * stage.width) ** 2 + (y - 0.65 * stage.height) ** 2) / (0.16 * stage.height) ** 2
    )
    seed, state, empty = int(rng.integers(2**31)), None, room
    for time_s, pose in zip(motion.time_s, _poses(motion, stage), strict=True):
        now = sum(time_s >= t for t in stage.bedding_moves_s), time_s >= (stage.cup_moves_s or np.inf)
        if now != state:
            state, empty = now, _empty_scene(stage, *now, np.random.default_rng(seed))
        picture = empty.copy()
        if stage.surface == "water":
            ripples = np.tensordot(np.sin(time_s * np.array([5, 7.3, 11]) + [0, 2, 4]), waves, 1).astype(
                np.float32
            )
            picture += 5 * ripples + 255 * np.clip(3 * lamp * (1 + 0.5 * ripples) - 2, 0, 1)
        if not any(start <= time_s < end for start, end in stage.absent):
            _draw_animal(picture, *pose, stage)
        for start, end in stage.hands:
            if start <= time_s < end:
                _draw_hand(picture, np.sin(np.pi * (time_s - start) / (end - start)), stage)
        brightness = [1, *(level for since_s, level in stage.lights if time_s >= since_s)][-1]
        picture *= brightness * (room if brightness >= 0.5 else spot)
        top, left = rng.integers(64, size=2)
        picture += grain[top : top + stage.height, left : left + stage.width]
        yield np.clip(picture, 0, 255).astype(np.uint8)


def _texture(shape: tuple[int, int], grain: float, rng: Generator) -> Array:
    smooth = cv2.GaussianBlur(rng.normal(size=shape).astype(np.float32), (0, 0), grain)
    return smooth / smooth.std()


def _empty_scene(stage: Stage, bedding_moves: int, cup_moved: bool, rng: Generator) -> Array:
    shape, length = (stage.height, stage.width), stage.body_length
    towards_coat = stage.coat - stage.floor
    picture = np.full(shape, stage.floor + 0.2 * towards_coat, np.float32)
    if stage.surface == "water":
        middle = stage.width // 2, stage.height // 2
        return cv2.circle(picture, middle, min(middle) - stage.wall, stage.floor, -1, cv2.LINE_AA)
    floor: Array = np.full(shape, stage.floor, np.float32)
    for move in range(bedding_moves + 1 if stage.surface == "bedding" else 0):
        fresh = stage.floor + 0.11 * towards_coat * _texture(shape, length / 50, rng)
        dug = _texture(shape, length / 3, rng)
        floor = fresh if move == 0 else np.where(dug > 0.3, fresh + 0.3 * towards_coat * (dug > 1.5), floor)
    inner = np.s_[stage.wall : -stage.wall, stage.wall : -stage.wall]
    picture[inner] = floor[inner]
    if stage.furnished:
        radius, shade = round(0.26 * length), stage.floor + 0.9 * towards_coat
        cup = stage.width - radius - 4, stage.height - radius - 4
        cv2.circle(picture, (radius + 4, cup[1]) if cup_moved else cup, radius, shade, -1)
        cv2.line(
            picture, (0, stage.height // 3), (stage.wall + radius, stage.height // 3), shade, radius // 4 + 1
        )
    return picture.astype(np.float32)


def _poses(motion: Motion, stage: Stage) -> Iterator[tuple[Array, Array, Array, Array]]:
    """For each frame, the right edge, the left edge and the tail in pixels, and the coat's sheen."""
    for first in range(0, len(motion.time_s), _FRAMES_AT_ONCE):
        body = motion[first : first + _FRAMES_AT_ONCE]
        right, left = (stage.to_pixels(side) for side in body.sides())
        base, forward = (right[:, -1:] + left[:, -1:]) / 2, body.spine()[1][:, -1:]
        sway = np.exp(1j * np.linspace(0, 0.9 * np.sin(3 * body.place.real + 2 * body.place.imag), 8, axis=1))
        tail = base - np.cumsum(np.pad(sway, [(0, 0), (1, 0)]), axis=1) * forward * 0.06 * stage.body_length
        yield from zip(right, left, tail, body.shade + 0.04 * np.sin(14 * STATIONS), strict=True)


def _draw_animal(picture: Array, right: Array, left: Array, tail: Array, sheens: Array, stage: Stage) -> None:
    points = as_pairs(np.concatenate([right, left, tail]))
    low = np.maximum(points.min(axis=0) - 0.1 * stage.body_length - 2, 0).astype(int)
    high = np.minimum(points.max(axis=0) + 0.1 * stage.body_length + 2, picture.shape[::-1]).astype(int)

    def fine(line: Array) -> Array:
        return np.round(((as_pairs(line) - low + 0.5) * _FINER - 0.5) * 16).astype(np.int32)

    canvas = np.zeros((high - low)[::-1] * _FINER, np.uint8)
    cv2.polylines(
        canvas, [fine(tail)], False, 190, max(1, round(0.035 * stage.body_length * _FINER)), shift=4
    )
    cv2.fillPoly(canvas, [fine(np.concatenate([right, left[::-1]]))], 255, shift=4)
    cover = cv2.resize(canvas, tuple(high - low), interpolation=cv2.INTER_AREA).astype(np.float32) / 255
    cover = cv2.GaussianBlur(cover, (0, 0), 0.6)
    y, x = np.ogrid[low[1] : high[1], low[0] : high[0]]
    station = ((x + 1j * y - right[0]) / (tail[0] - right[0])).real
    sheen = np.interp(station, STATIONS, sheens)
    patch = picture[low[1] : high[1], low[0] : high[0]]
    patch *= 1 - stage.shadow * np.roll(cover, round(0.05 * stage.body_length), axis=(0, 1))
    patch += cover * (stage.coat + sheen * (stage.floor - stage.coat) - patch)
    if stage.surface != "water" and (rows := min(2 * stage.wall, high[1]) - max(stage.wall, low[1])) > 0:
        first = max(stage.wall, low[1])
        mirror = picture[2 * stage.wall - first - rows : 2 * stage.wall - first, low[0] : high[0]]
        mirror += stage.reflection * cover[first - low[1] :][:rows][::-1] * (stage.coat - mirror)


def _draw_hand(picture: Array, reach: float, stage: Stage) -> None:
    """A glove and sleeve of the animal's own shade, from the bottom of the picture."""
    length = stage.body_length
    palm = round(0.4 * stage.width), round(stage.height * (1 - 0.55 * reach) + 0.5 * length)
    cv2.line(picture, palm, (round(0.35 * stage.width), 2 * stage.height), stage.coat, round(0.45 * length))
    cv2.ellipse(picture, palm, (round(0.33 * length), round(0.5 * length)), 0, 0, 360, stage.coat, -1)
