"""The animal's body in one frame, without tail, fur and claws (Huang et al. 2011, 2.4.1.1)."""

from dataclasses import dataclass
from operator import eq

import cv2
import numpy as np

from ethotrace.model import Array
from ethotrace.vision.appearance import (
    LEAST_GREY_LEVELS,
    Appearance,
    Blob,
    blobs,
    could_be_whole,
    disc,
    reaches_in,
)
from ethotrace.vision.bars import Bars
from ethotrace.vision.kernels import presence_map, trace_edge
from ethotrace.vision.lighting import gain_field
from ethotrace.vision.soundness import rim_shares, soundness
from ethotrace.vision.view import View, shrink

EDGE_POINTS = 100
LEVEL = 0.6  # of the body's own presence; above a half, so that shadows and reflections stay out
UNIT = 128  # a presence of 1, as stored in uint8
Box = tuple[int, int, int, int]  # left, top, right, bottom


@dataclass(eq=False)  # one is made for each frame, and to freeze it would take five times as long
class Silhouette:
    """In the pixels of the view."""

    edge: Array  # (EDGE_POINTS,) complex, clockwise at equal steps, placed between pixels
    centre: complex
    area: float
    core: float  # the body's presence
    box: Box
    corner: complex  # of the window that the two maps below cover
    presence: Array  # uint8
    body: Array  # the same, with all that is thinner than a body taken away
    soundness: float = 1.0  # 0 to 1: how surely the edge is the animal's, and holds all of it


class Segmenter:
    """Separates the animal from one background, which it keeps up to date."""

    def __init__(
        self,
        view: View,
        look: Appearance,
        background: Array,
        black: int,
        restless: Array | None = None,
        furniture: Array | None = None,
    ) -> None:
        """For `restless` and `furniture`, see `Scene`."""
        self.restless = np.flatnonzero([] if restless is None else restless)
        self.furniture: list[Box] = [] if furniture is None else furniture.tolist()
        self.view, self.look, self.black = view, look, black
        self.inside, self._whole = view.inside(), (0, 0, view.width, view.height)
        self.thin = disc(max(1, round(look.area**0.5 / 12)))
        self.coarse = max(1, int(look.length / 16))
        self.coarse_inside = shrink(self.inside.view(np.uint8), self.coarse) > 0
        self.glare = np.zeros_like(self.coarse_inside)  # where a light animal cannot be picked out
        if restless is not None and not look.dark:
            self.glare = shrink(restless.astype(np.uint8), self.coarse) > 0
        self._use(background.astype(np.float32))
        self.bars = Bars.hiding(self.background, look)
        self.coarse_bars = Bars.hiding(self.coarse_background, look.reduced(self.coarse))

    def _use(self, background: Array) -> None:
        self.background, self.coarse_background = background, shrink(background, self.coarse)
        self.weights, self.coarse_weights = map(self.look.weights, (background, self.coarse_background))

    def measure(self, luma: Array, box: Box, core: float | None = None) -> Silhouette | None:
        """The body in or near a box. `core` is its presence in the last frames, if it was seen there."""
        row, column = (
            min((box[1] + box[3]) // 2, self.view.height - 1),
            min((box[0] + box[2]) // 2, self.view.width - 1),
        )
        gap = self.look.gap_on(self.background.item(row, column))
        for reach in (0.35, 0.8):
            margin = round(reach * self.look.length) + 2
            window = left, top, _, _ = self.view.around(box, margin)
            picture = cv2.GaussianBlur(self.view.cut(luma, window), (3, 3), 0)
            presence, gain = presence_map(picture, self.background, self.weights, left, top, self.black, UNIT)
            body = cv2.morphologyEx(self.bars.bridge(presence, left, top), cv2.MORPH_OPEN, self.thin)
            if core is None:
                inner = body[box[1] - top : box[3] - top, box[0] - left : box[2] - left]
                core = 0.9 * float(inner.max()) / UNIT
            if core < 0.4 or core * gain * gap < LEAST_GREY_LEVELS:
                return None
            level = LEVEL * core * UNIT
            middle = complex(box[0] + box[2] - 2 * left, box[1] + box[3] - 2 * top) / 2
            found = blobs(body > int(level), 0.3 * self.look.area)
            if not found:
                return None
            blob = min(found, key=lambda blob: abs(blob.centre - middle))
            x, y, width, height = cv2.boundingRect(blob.contour)
            bounds = left + x, top + y, left + x + width, top + y + height
            if not any(a == b != c for a, b, c in zip(bounds, window, self._whole, strict=True)):
                corner = complex(left, top)
                return self._silhouette(blob, bounds, corner, (picture, presence, body), level, gain)
        return None

    def _silhouette(
        self, blob: Blob, box: Box, corner: complex, maps: tuple[Array, ...], level: float, gain: float
    ) -> Silhouette | None:
        picture, presence, body = maps
        at_border = any(map(eq, box, self._whole))
        shift = np.array([corner.real, corner.imag]) if at_border else 0
        if blob.area > 1.9 * self.look.area or (
            at_border and reaches_in(blob.contour + shift, *self._whole[2:])
        ):
            return None
        slack = 1 + self.look.length / 25
        if any(all(abs(a - b) <= slack for a, b in zip(box, thing, strict=True)) for thing in self.furniture):
            return None
        edge, centre, area, core = trace_edge(body, blob.contour, level, EDGE_POINTS)
        if not self.inside[round((blob.centre + corner).imag), round((blob.centre + corner).real)]:
            return None
        astray, edgeless = rim_shares(
            edge, area, corner, picture, self.background, self.weights, self.bars.mask, self.black, gain
        )
        sound = soundness(astray, edgeless, area / self.look.area)
        return Silhouette(
            edge + corner, centre + corner, area, core / UNIT, box, corner, presence, body, sound
        )

    def search(self, luma: Array) -> list[Silhouette]:
        """Everything in the view that could be the animal, the likeliest first."""
        picture = np.subtract(self.view.reduced(self.coarse).cut(luma), self.black, dtype=np.float32)
        background = self.coarse_background
        picture /= gain_field(picture, background)
        presence = self.coarse_bars.bridge((background - picture) * self.coarse_weights)
        presence = cv2.morphologyEx(presence, cv2.MORPH_OPEN, disc(1))
        area = self.look.area / self.coarse**2
        found = []
        for level in (0.4, 0.7):  # the second parts the animal from a shadow or a patch of bare floor
            for blob in blobs(presence > level, 0.25 * area)[:6]:
                if self._is_arm(blob):
                    presence[blob.mask(presence.shape)] = 0  # so that no fingertip is parted from it
                elif self.glare[blob.contour[:, 1], blob.contour[:, 0]].mean() > 0.5:
                    continue
                elif blob.area < 4 * area and could_be_whole(blob, self.coarse_inside):
                    x, y, width, height = (self.coarse * side for side in cv2.boundingRect(blob.contour))
                    body = self.measure(luma, (x, y, x + width, y + height))
                    if body and self.unlikeness(body) < 1.1 and self._stands_out(blob, picture):
                        found.append(body)
            if found:
                break
        return sorted(found, key=self.unlikeness)

    def _is_arm(self, blob: Blob) -> bool:
        """Whether a coarse blob comes from the edge of the view and is far longer than the animal."""
        x, y, width, height = cv2.boundingRect(blob.contour)
        rows, columns = self.coarse_inside.shape
        at_edge = x == 0 or y == 0 or x + width == columns or y + height == rows
        return at_edge and blob.length * self.coarse > 2.5 * self.look.length

    def _stands_out(self, blob: Blob, picture: Array) -> bool:
        """Whether a coarse blob has an edge in the picture. The ghost of something that has gone has none."""
        columns, rows = blob.contour.T
        middle = round(blob.centre.imag), round(blob.centre.real)
        outward = columns + 1j * rows - blob.centre
        ring = blob.centre + outward + 3 * np.exp(1j * np.angle(outward))
        around = picture[
            np.clip(ring.imag.round().astype(int), 0, picture.shape[0] - 1),
            np.clip(ring.real.round().astype(int), 0, picture.shape[1] - 1),
        ]
        if self.coarse_bars.mask[middle]:  # so the coat is read where it shows best
            body = blob.mask(picture.shape)
            presence = (self.coarse_background - picture) * self.coarse_weights
            middle = divmod(int(np.argmax(np.where(body, presence, -np.inf))), picture.shape[1])
        steps = np.sort((around - picture[middle]) * self.coarse_weights[middle])
        return bool(steps[3 * len(steps) // 4] > 0.2)

    def unlikeness(self, body: Silhouette) -> float:
        return self.look.unlikeness(body.area, body.core)

    def adapt(self, luma: Array, body: Silhouette, rate: float) -> None:
        smooth = cv2.GaussianBlur(
            self.view.cut(luma), (3, 3), 0
        )  # as in `measure`, or sharp borders would show
        picture = np.subtract(smooth, self.black, dtype=np.float32)
        background = adapted(self.background, picture, self.view, body.box, self.look.length, rate)
        background.flat[self.restless] = self.background.flat[self.restless]
        self._use(background)


def adapted(background: Array, picture: Array, view: View, box: Box, length: float, rate: float) -> Array:
    """A background moved towards a picture, except near the animal's box, since it must never fade into it."""
    picture = picture / gain_field(picture, background)
    left, top, right, bottom = view.around(box, round(0.35 * length) + 2)
    picture[top:bottom, left:right] = background[top:bottom, left:right]
    return cv2.addWeighted(np.clip(picture, 0, 255, out=picture), rate, background, 1 - rate, 0)
