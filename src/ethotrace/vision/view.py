"""The part of a video's picture in which one animal is sought."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from ethotrace.errors import InputError
from ethotrace.io.access import require_readable
from ethotrace.io.video import VideoFile
from ethotrace.io.video.pixels import eight_bit
from ethotrace.model import Arena, Array

LARGEST_SIDE = 1000  # a larger picture is reduced
MARGIN = 0.15  # of an arena's size: room for an animal that rears against the wall


@dataclass(frozen=True, eq=False)
class View:
    """A rectangle of the stored picture, reduced by a whole factor.

    Frames are never turned or stretched, which would be slow. Points found in them are, by `to_display`.
    """

    left: int  # in stored pixels
    top: int
    width: int  # in the view's own pixels
    height: int
    step: int
    stored_to_display: Array  # (2, 3)
    wall: Array | None  # the arena's boundary as displayed, (n, 2) float32
    ignored: tuple[Array, ...] = ()  # likewise, the areas in which the animal is not sought

    @classmethod
    def of(cls, video: VideoFile, arena: Arena | None) -> "View":
        matrix, size = video.to_display()
        low, high = np.zeros(2), np.array([video.width, video.height])
        wall = None if arena is None else arena.boundary().astype(np.float32)
        if wall is not None:
            stored = cv2.transform(wall[None], cv2.invertAffineTransform(matrix))[0]
            margin = MARGIN * np.ptp(stored, axis=0).max()
            low, high = (
                np.maximum(low, stored.min(axis=0) - margin),
                np.minimum(high, stored.max(axis=0) + margin),
            )
            if (high - low < 16).any() or (np.ptp(stored, axis=0) < 8).any():
                raise InputError(
                    f"{video.path}: the arena is tiny or lies outside the picture of {size[0]} × {size[1]}. "
                    "Give it in pixels, from the top left corner."
                )
        ignored = tuple(area.boundary().astype(np.float32) for area in arena.ignore) if arena else ()
        step = int(np.ceil((high - low).max() / LARGEST_SIDE))
        width, height = (high - low).astype(int) // step
        return cls(int(low[0]), int(low[1]), int(width), int(height), step, matrix, wall, ignored)

    def reduced(self, factor: int) -> "View":
        return replace(
            self, width=self.width // factor, height=self.height // factor, step=self.step * factor
        )

    def at_step(self, step: int) -> "View":
        """The same rectangle, with `step` stored pixels to each of its own."""
        return replace(
            self, width=self.width * self.step // step, height=self.height * self.step // step, step=step
        )

    def as_cut(self) -> "View":
        """The same view, of pictures that have already been cut to it."""
        return replace(self, left=0, top=0, step=1, stored_to_display=self.matrix)

    def around(self, box: tuple[int, int, int, int], margin: int) -> tuple[int, int, int, int]:
        """A box (left, top, right, bottom) with a margin, as far as the view goes."""
        left, top, right, bottom = box
        return (
            max(left - margin, 0),
            max(top - margin, 0),
            min(right + margin, self.width),
            min(bottom + margin, self.height),
        )

    def cut(self, luma: Array, box: tuple[int, int, int, int] | None = None) -> Array:
        """The view of a stored picture, or just the box (left, top, right, bottom) of that view."""
        left, top, right, bottom = box or (0, 0, self.width, self.height)
        rows = slice(self.top + top * self.step, self.top + bottom * self.step)
        columns = slice(self.left + left * self.step, self.left + right * self.step)
        return shrink(luma[rows, columns], self.step)

    @property
    def matrix(self) -> Array:
        """The (2, 3) map from the view's pixels to displayed pixels."""
        middle = (self.step - 1) / 2
        to_stored = [[self.step, 0, self.left + middle], [0, self.step, self.top + middle], [0, 0, 1]]
        return self.stored_to_display @ np.array(to_stored)

    def from_display(self, place: complex) -> complex:
        return complex(mapping(cv2.invertAffineTransform(self.matrix))(place))

    def inside(self) -> Array:
        """Where the middle of the animal can be, (height, width) bool."""
        mask = np.zeros((self.height, self.width), np.uint8)
        if self.wall is None:
            return mask == 0
        to_view = cv2.invertAffineTransform(self.matrix)
        wall, *ignored = (
            cv2.transform(x[None], to_view).round().astype(np.int32) for x in (self.wall, *self.ignored)
        )
        cv2.fillPoly(mask, wall, 1)
        cv2.polylines(mask, wall, True, 1, max(1, round(0.04 * np.ptp(wall[0], axis=0).max())))
        for area in ignored:
            cv2.fillPoly(mask, area, 0)
        return mask > 0

    def read_picture(self, path: Path, video: VideoFile) -> Array:
        """The view of an image file that shows the same picture as the video."""
        require_readable(path)
        content = np.fromfile(path, np.uint8) if path.is_file() else np.empty(0, np.uint8)
        image = cv2.imdecode(content, cv2.IMREAD_GRAYSCALE | cv2.IMREAD_ANYDEPTH) if len(content) else None
        if image is not None and image.dtype == np.uint16:
            image = eight_bit(image)
        if image is None or image.dtype != np.uint8:
            raise InputError(f"{path} is not an image that can be read. Save the background as PNG.")
        width, height = video.to_display()[1]
        if image.shape == (height, width):
            size = video.width, video.height
            flags = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
            image = cv2.warpAffine(image, self.stored_to_display, size, None, flags, cv2.BORDER_REPLICATE)
        elif image.shape != (video.height, video.width):
            raise InputError(
                f"{path} is {image.shape[1]} × {image.shape[0]} pixels but {video.path} is {width} × {height}. "
                "Take the background from the same camera, at the same size."
            )
        return self.cut(image)


def shrink(picture: Array, factor: int) -> Array:
    """Average blocks of factor × factor pixels, dropping any remainder."""
    if factor == 1:
        return picture
    height, width = picture.shape[0] // factor, picture.shape[1] // factor
    whole = picture[: height * factor, : width * factor]
    return cv2.resize(whole, (width, height), interpolation=cv2.INTER_AREA)


def clockwise(points: Array, matrix: Array) -> Array:
    """Outlines (..., n) in the order that keeps their sense under a (2, 3) map. Their first point stays first."""
    mirrors = matrix[0, 0] * matrix[1, 1] < matrix[0, 1] * matrix[1, 0]
    return np.roll(points[..., ::-1], 1, axis=-1) if mirrors else points


def mapping(matrix: Array) -> Callable[[Any], Any]:
    """A (2, 3) affine map as a function of complex points."""
    across, down, shift = (matrix[0] + 1j * matrix[1]).tolist()
    plain, mirrored = (across - 1j * down) / 2, (across + 1j * down) / 2
    if not mirrored and plain == 1:
        return lambda points: points + shift
    if not mirrored:
        return lambda points: plain * points + shift
    return lambda points: plain * points + mirrored * points.conjugate() + shift
