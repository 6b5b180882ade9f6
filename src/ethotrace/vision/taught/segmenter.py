"""The animal's body in one frame, as a taught network sees it."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from ethotrace.model import Array
from ethotrace.shape.landmarks import as_pairs
from ethotrace.vision.appearance import Blob, blobs, disc
from ethotrace.vision.kernels import rim_gain, trace_edge
from ethotrace.vision.lighting import gain_field
from ethotrace.vision.silhouette import EDGE_POINTS, UNIT, Box, Silhouette, adapted
from ethotrace.vision.taught.network import DIM, STRIDE
from ethotrace.vision.taught.polygons import is_arm
from ethotrace.vision.taught.tracker import Tracker
from ethotrace.vision.view import View, shrink

MARGIN = 9  # pixels around the body that the network is shown
LEAST_MARGIN = 5  # with less, the window is moved
SIZES = (0.25, 2.5)  # of the usual area: from a body half out of the picture, to one that rears at the camera
WHOLE = 0.75  # of the usual area: a smaller body may be a part
PRESENCE = 0.5  # of the whole body; under 1, since a patched or faint coat varies far more than a plain one
SWOLLEN = 1.3  # of the usual area: what is so large and comes from the edge has a hand in it
LEAST_CERTAINTY = 0.7  # the network's mean answer over a body
LEAST_CHANGE = 0.03  # of the brightness, over a patch of the body's size
PLACES = 4  # that differ most from the background, and are tried first
PIXELS_A_FRAME = 2000  # the most that searches of the whole view may cost, on average
Planes = tuple[Array, Array, Array]


def cut(view: View, planes: Planes, black: int, box: Box | None = None) -> list[Array]:
    """A view, or a box of it: the brightness above black, and the two planes of colour."""
    left, top, right, bottom = box or (0, 0, view.width, view.height)
    height, width = planes[0].shape
    across, down = planes[1].shape[1] / width, planes[1].shape[0] / height
    x, y = view.left + (left + 0.5) * view.step, view.top + (top + 0.5) * view.step
    matrix = np.array([[across * view.step, 0, across * x - 0.5], [0, down * view.step, down * y - 0.5]])
    size, flags = (right - left, bottom - top), cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
    colours = [cv2.warpAffine(plane, matrix, size, None, flags, cv2.BORDER_REPLICATE) for plane in planes[1:]]
    return [cv2.subtract(view.cut(planes[0], box), black), *colours]


class TaughtSegmenter:
    """Does for `follow` what `Segmenter` does. The background, which it keeps up to date, is one of its cues."""

    def __init__(
        self,
        view: View,
        look: Tracker,
        background: Array,
        black: int,
        inside: Array,
        furniture: Iterable[complex] = (),
    ) -> None:
        self.view, self.network, self.look, self.black, self.inside = view, look.network, look, black, inside
        self.furniture = list(furniture)
        self.level = float(background.mean())
        self.thin = disc(max(1, round(look.area**0.5 / 10)))
        self.coarse = max(1, int(look.area**0.5 / 5))
        self.coarse_inside = shrink(inside.view(np.uint8), self.coarse) > 0
        self.window: Box = (0, 0, 0, 0)
        self.fruitless: dict[
            Box, float
        ] = {}  # changes that held no animal, and are tried again if they alter
        self.credit = np.inf  # pixels that a search of the whole view may spend
        self._use(background.astype(np.float32))

    def _use(self, background: Array) -> None:
        self.background, self.coarse_background = background, shrink(background, self.coarse)

    def measure(self, planes: Planes, box: Box, core: float | None = None) -> Silhouette | None:
        """The body in or near a box."""
        for _ in range(4):
            if not self._holds(box) or _area(self.window) > 1.3 * _area(self._around(box, MARGIN)):
                self.window = self._around(box, MARGIN)
            left, top = self.window[:2]
            shot = self._shot(planes)
            share = self.network.share(shot, self.level)
            # The opening takes off the stump of the tail, and the dilation gives back the tip of the nose.
            share = cv2.min(share, cv2.dilate(cv2.morphologyEx(share, cv2.MORPH_OPEN, self.thin), None))
            found = blobs(share > 0.5, 0.1 * self.look.area)
            if not found:
                return None
            middle = complex(box[0] + box[2] - 2 * left, box[1] + box[3] - 2 * top) / 2
            blob = max(
                found, key=lambda x: x.area / (1 + (4 * abs(x.centre - middle) / self.look.length) ** 2)
            )
            x, y, width, height = cv2.boundingRect(blob.contour)
            box = left + x, top + y, left + x + width, top + y + height
            if self._holds(box) or blob.area > SIZES[1] * self.look.area:
                break
        return self._silhouette(blob, box, shot, share)

    def _shot(self, planes: Planes) -> Array:
        """The window under the background's light, as the network takes it."""
        left, top, right, bottom = self.window
        luma, *colours = cut(self.view, planes, self.black, self.window)
        background = self.background[top:bottom, left:right]
        luma = cv2.convertScaleAbs(luma, alpha=1 / rim_gain(luma, background, 0))
        return cv2.merge([luma, *colours, cv2.convertScaleAbs(background)])

    def _holds(self, box: Box) -> bool:
        left, top, right, bottom = self.view.around(box, LEAST_MARGIN)
        window = self.window
        return window[0] <= left and window[1] <= top and right <= window[2] and bottom <= window[3]

    def _around(self, box: Box, margin: int) -> Box:
        """Windows keep to one grid, so that the answer for a pixel does not depend on where the window is."""
        left, top, right, bottom = (side // STRIDE * STRIDE for side in self.view.around(box, margin))
        return left, top, min(right + STRIDE, self.view.width), min(bottom + STRIDE, self.view.height)

    def _silhouette(self, blob: Blob, box: Box, shot: Array, share: Array) -> Silhouette | None:
        corner = complex(*self.window[:2])
        middle = blob.centre + corner
        if (
            not SIZES[0] < blob.area / self.look.area < SIZES[1]
            or not self.inside[round(middle.imag), round(middle.real)]
        ):
            return None
        if blob.area > SWOLLEN * self.look.area and self._reaches_in(box, blob.contour + self.window[:2]):
            return None
        own = blob.mask(share.shape).view(np.uint8)
        if cv2.mean(share, own)[0] < LEAST_CERTAINTY:
            return None
        walled = cv2.copyMakeBorder(share, 1, 1, 1, 1, cv2.BORDER_CONSTANT)  # to keep the edge in the picture
        edge, centre, area, _ = trace_edge(walled, blob.contour + 1, 0.5, EDGE_POINTS)
        edge, centre = edge - (1 + 1j), centre - (1 + 1j)
        # A sure network goes from floor to body within a pixel or two. Doubt beyond that may be more of the body.
        doubtful = np.count_nonzero(np.abs(share - 0.5) < 0.3) - 1.2 * len(blob.contour)
        elsewhere = np.count_nonzero(share > 0.5) - blob.area
        soundness = (
            area / (area + max(doubtful, 0) + max(elsewhere, 0)) * min(1, area / self.look.area / WHOLE)
        )
        difference = cv2.GaussianBlur(cv2.absdiff(shot[..., 0], shot[..., 3]), (3, 3), 0)
        contrast = max(cv2.mean(difference, own)[0], DIM)
        presence = cv2.convertScaleAbs(difference, alpha=PRESENCE * UNIT / contrast)
        body = cv2.morphologyEx(presence, cv2.MORPH_OPEN, self.thin)
        return Silhouette(
            edge + corner, centre + corner, area, PRESENCE, box, corner, presence, body, soundness
        )

    def _reaches_in(self, box: Box, rim: Array) -> bool:
        if min(box) > 0 and box[2] < self.view.width and box[3] < self.view.height:
            return False
        return is_arm(rim, self.view.width, self.view.height, self.look.length)

    def search(self, planes: Planes, also: Sequence[Box] = ()) -> list[Silhouette]:
        """Everything in the view that could be the animal, the likeliest first. It may `also` be in some boxes."""
        changes = self.changes(planes)
        fresh = [
            box for box, size in changes.items() if abs(size / self.fruitless.get(box, np.inf) - 1) > 0.05
        ]
        found = self._measure_all(planes, [*also, *fresh])
        if not found:
            self.fruitless = {box: changes[box] if box in fresh else self.fruitless[box] for box in changes}
        pixels = self.view.width * self.view.height
        self.credit += PIXELS_A_FRAME
        if not found and self.credit >= pixels:
            self.credit = 0
            luma, *colours = cut(self.view, planes, self.black)
            luma = cv2.divide(luma, gain_field(luma, self.background), dtype=cv2.CV_8U)
            found = self._measure_all(planes, self.boxes_in(luma, colours))
        return sorted(found, key=self.unlikeness)

    def boxes_in(self, luma: Array, colours: Sequence[Array]) -> list[Box]:
        """What the network makes of a whole view, under the background's light."""
        share = self.network.share(
            cv2.merge([luma, *colours, cv2.convertScaleAbs(self.background)]), self.level
        )
        found = blobs((share > 0.5) & self.inside, SIZES[0] * self.look.area)[: 2 * PLACES]
        return [(x, y, x + w, y + h) for x, y, w, h in (cv2.boundingRect(blob.contour) for blob in found)]

    def changes(self, planes: Planes) -> dict[Box, float]:
        """Places of the animal's size that differ from the background, with how much. The most come first."""
        picture = np.subtract(self.view.reduced(self.coarse).cut(planes[0]), self.black, dtype=np.float32)
        background = self.coarse_background
        picture = np.maximum(picture, 0) / gain_field(picture, background)
        change = np.minimum(np.abs(np.log((picture + 2 * DIM) / (background + 2 * DIM))), 0.5)
        change = cv2.blur(change, (5, 5)) * self.coarse_inside
        reach, half = round(0.7 * self.look.length / self.coarse), round(self.look.area**0.5 / 2)
        boxes, least = dict[Box, float](), LEAST_CHANGE
        for _ in range(PLACES):
            most, (column, row) = cv2.minMaxLoc(change)[1::2]
            if most < least:
                break
            x, y = column * self.coarse + self.coarse // 2, row * self.coarse + self.coarse // 2
            boxes[self.view.around((x, y, x, y), half)] = most
            cv2.circle(change, (column, row), reach, 0, -1)
            least = max(least, most / 5)
        return boxes

    def _measure_all(self, planes: Planes, boxes: Sequence[Box]) -> list[Silhouette]:
        found: list[Silhouette] = []
        window = self.window
        for box in boxes:
            body = self.measure(planes, box)
            if body is None or is_among(body.centre, self.furniture, self.look.length):
                continue
            if self._reaches_in(body.box, as_pairs(body.edge)):
                continue
            if all(abs(body.centre - other.centre) > self.look.length / 3 for other in found):
                found.append(body)
        self.window = window
        return found

    def unlikeness(self, body: Silhouette) -> float:
        return float(np.hypot(np.log2(body.area / self.look.area), 2 * (1 - body.soundness)))

    def adapt(self, planes: Planes, body: Silhouette, rate: float) -> None:
        picture = np.subtract(self.view.cut(planes[0]), self.black, dtype=np.float32)
        self._use(adapted(self.background, picture, self.view, body.box, self.look.length, rate))


def is_among(place: complex, furniture: Iterable[complex], length: float) -> bool:
    return any(abs(place - thing) < length / 8 for thing in furniture)


def _area(box: Box) -> int:
    return (box[2] - box[0]) * (box[3] - box[1])
