"""What the animal looks like against its floor."""

from dataclasses import dataclass, replace
from functools import cache, cached_property

import cv2
import numpy as np

from ethotrace.model import Array

NOISE_FLOOR = 4.0  # grey levels added to a divisor, so that noise in black places is not magnified
LEAST_GREY_LEVELS = 6  # between coat and floor; with less, nothing can be seen


@dataclass(frozen=True)
class Appearance:
    """Grey levels are above black, under the light of the background. Sizes are in a view's pixels."""

    coat: float
    floor: float
    area: float
    length: float
    elsewhere: tuple[tuple[float, float], ...] = ()  # (coat, floor) on each floor of another shade or light

    @property
    def dark(self) -> bool:
        return self.coat < self.floor

    def reduced(self, factor: float) -> "Appearance":
        return replace(self, area=self.area / factor**2, length=self.length / factor)

    def weights(self, background: Array) -> Array:
        """Factors that turn B − I into presence: 0 on the floor and about 1 on the animal.

        For a dark animal this is the relative difference |I − B|/B of Huang et al., in units of the
        animal's own. For a light one that ratio would have no bound, so the difference is measured against
        the gap between coat and floor. Changes of the other sign, such as glare, come out negative.

        Between the shades of two floors the coat is interpolated, which is exact along their blurred border.
        """
        if not self.elsewhere:
            return self._weights_on_one_floor(background)
        coats, floors = np.array(sorted([(self.coat, self.floor), *self.elsewhere], key=lambda x: x[1])).T
        gap = background - np.interp(background, floors, coats)
        least = max(LEAST_GREY_LEVELS, np.abs(floors - coats).min() / 2)
        below, above = (
            replace(self, coat=coats[end], floor=floors[end])._weights_on_one_floor(background)
            for end in (0, -1)
        )
        between = gap / np.maximum(gap**2, least**2)
        beyond = [background < floors[0], background > floors[-1]]
        return np.select(beyond, [below, above], between).astype(np.float32)

    def gap_on(self, floor: float) -> float:
        """The grey levels between the coat and whichever of its floors is nearest to that shade."""
        if not self.elsewhere:
            return abs(self.coat - self.floor)
        coat, floor = min([(self.coat, self.floor), *self.elsewhere], key=lambda x: abs(x[1] - floor))
        return abs(coat - floor)

    def _weights_on_one_floor(self, background: Array) -> Array:
        if self.dark:
            divisor = np.maximum(
                background, 0.45 * self.floor
            )  # or a faint shadow on a black wall would count
            divisor += NOISE_FLOOR
            return np.divide((self.floor + NOISE_FLOOR) / (self.floor - self.coat), divisor, out=divisor)
        return -1 / np.maximum(self.coat - background, (self.coat - self.floor) / 2)

    def coat_like(self, picture: Array) -> Array:
        return (picture - self.floor) / (self.coat - self.floor) > 0.5

    def unlikeness(self, area: float, presence: float) -> float:
        """0 for a blob of just the animal's size and contrast; 1 at the limit of what it could be."""
        return float(np.hypot(np.log(area / self.area) / np.log(2), np.log(max(presence, 1e-3)) / np.log(2)))


def contrast(picture: Array | float, background: Array | float) -> Array:
    """From −1 to 1, positive where the picture is darker."""
    return (background - picture) / (np.maximum(background, picture) + 2 * NOISE_FLOOR)


@cache
def disc(radius: int) -> Array:
    y, x = np.ogrid[-radius : radius + 1, -radius : radius + 1]
    return (x**2 + y**2 <= radius**2 + radius / 2).astype(np.uint8)


def reaches_in(contour: Array, width: int, height: int) -> bool:
    """Whether a blob is cut off by the picture's edge near its widest, as an arm is. `contour` is (n, 2)."""
    for axis, size in enumerate((width, height)):
        for side in (0, size - 1):
            touching = contour[contour[:, axis] == side, 1 - axis]
            if len(touching) and np.ptp(touching) > 0.6 * np.ptp(contour[:, 1 - axis]):
                return True
    return False


@dataclass(frozen=True, eq=False)
class Blob:
    contour: Array  # (n, 2) int32, every pixel of its rim
    area: float
    centre: complex

    def mask(self, shape: tuple[int, ...], grow: int = 0) -> Array:
        mask = np.zeros(shape, np.uint8)
        cv2.fillPoly(mask, [self.contour], 1)
        if grow:
            cv2.polylines(mask, [self.contour], True, 1, 2 * grow + 1)
        return mask.view(bool)

    def surroundings(self, shape: tuple[int, ...], reach: float) -> Array:
        """A mask that is grown a long way. Far fewer corners than the rim has draw that as well."""
        corners = cv2.approxPolyDP(self.contour, reach / 30, True)[:, 0]
        return replace(self, contour=corners).mask(shape, round(reach))

    def windowed(self, margin: int) -> tuple[tuple[slice, slice], "Blob"]:
        """The rows and columns within a margin of the blob, and the blob as it lies in that window."""
        x, y, width, height = cv2.boundingRect(self.contour)
        left, top = max(x - margin, 0), max(y - margin, 0)
        moved = Blob(
            self.contour - np.array([left, top], np.int32), self.area, self.centre - complex(left, top)
        )
        return (slice(top, y + height + margin), slice(left, x + width + margin)), moved

    @cached_property
    def length(self) -> float:
        return float(max(cv2.minAreaRect(self.contour)[1]) + 1)

    @property
    def solidity(self) -> float:
        return float(cv2.contourArea(self.contour) / cv2.contourArea(cv2.convexHull(self.contour)))


def blobs(mask: Array, least_area: float) -> list[Blob]:
    """The connected parts of a mask, largest first."""
    found = []
    for contour in cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]:
        if len(contour) > 3 and (inner := cv2.contourArea(contour)) > 0:
            area = inner + len(contour) / 2 + 1  # the contour runs through the middles of the rim's pixels
            if area >= least_area:
                moments = cv2.moments(contour)
                found.append(
                    Blob(contour[:, 0], area, complex(moments["m10"], moments["m01"]) / moments["m00"])
                )
    return sorted(found, key=lambda blob: -blob.area)


def could_be_whole(blob: Blob, inside: Array) -> bool:
    """Whether a blob has its middle in the arena and does not reach in from outside the picture."""
    height, width = inside.shape
    middle = inside[round(blob.centre.imag), round(blob.centre.real)]
    return bool(middle) and not reaches_in(blob.contour, width, height)
