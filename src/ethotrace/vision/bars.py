"""Seeing a body as one piece across stripes, rods and grid lines of its own shade."""

from dataclasses import dataclass

import cv2
import numpy as np

from ethotrace.model import Array
from ethotrace.vision.appearance import Appearance, contrast, disc
from ethotrace.vision.kernels import bridge, crossings

WIDEST = 0.35  # body lengths; anything broader could hide too much of the animal to be bridged
LEAST_CONTRAST = 0.3  # of a bar with the floor beside it; the grain of bedding has less, and hides nothing


@dataclass(frozen=True, eq=False)
class Bars:
    """The narrow parts of a background that are shaded towards the coat, so that the animal hardly shows on them."""

    mask: Array  # (height, width) bool
    ways: Array  # (height, width, 4), the shortest way across from each pixel: see `crossings`

    @classmethod
    def of(cls, background: Array, length: float, *, dark: bool, also: Array | bool = False) -> "Bars":
        """For an animal of that length, which is `dark` or light. The mask `also` is bridged as well."""
        span = 2 * round(WIDEST * length / 2) + 1
        square = np.ones((span, span), np.uint8)
        floor = cv2.morphologyEx(background, cv2.MORPH_CLOSE if dark else cv2.MORPH_OPEN, square)
        mask = (np.abs(contrast(background, floor)) > LEAST_CONTRAST) | also
        return cls(mask, crossings(mask, span))

    @classmethod
    def hiding(cls, background: Array, look: Appearance) -> "Bars":
        """For a known animal. If it is darker than one floor and lighter than the next, their border hides it too."""
        darker = (look.weights(background) > 0).view(np.uint8)
        border = cv2.morphologyEx(darker, cv2.MORPH_GRADIENT, disc(2)) > 0
        return cls.of(background, look.length, dark=look.dark, also=border)

    def bridge(self, presence: Array, left: int = 0, top: int = 0) -> Array:
        """Fill in, in place, the bars that have the body on both sides. `presence` may be a window of the view."""
        height, width = presence.shape
        if np.count_nonzero(self.mask[top : top + height, left : left + width]):
            bridge(presence, self.ways, left, top)
        return presence

    def within(self, window: tuple[slice, slice]) -> "Bars":
        return Bars(self.mask[window], self.ways[window])

    def without(self, region: Array) -> Array:
        """The part of a mask that is off the bars, or all of it if none is."""
        clear = region & ~self.mask
        return clear if clear.any() else region
