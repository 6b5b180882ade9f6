"""What is learned about a recording before it is tracked: its animal, its backgrounds and a shape model."""

from dataclasses import asdict, dataclass
from itertools import pairwise

import cv2
import numpy as np

from ethotrace.model import Array, Bundle
from ethotrace.shape import landmarks
from ethotrace.shape.model import ShapeModel, learn
from ethotrace.vision import background as backgrounds
from ethotrace.vision.appearance import Appearance, Blob
from ethotrace.vision.discover import discover, resident
from ethotrace.vision.footage import Footage
from ethotrace.vision.heading import facing
from ethotrace.vision.lighting import gain_field
from ethotrace.vision.silhouette import Segmenter, Silhouette
from ethotrace.vision.view import View, mapping, shrink

SAMPLES = 120
MOST_BACKGROUNDS = 12
BACKGROUND_S = 120  # the shortest span that gets a background of its own
BODY_PIXELS = 55  # a longer animal is measured in a reduced picture, which is faster and no less precise
_PICTURES = ("backgrounds", "restless", "furniture")
ROUGH_PIXELS = 120_000  # the size of picture in which the animal is first sought


@dataclass(frozen=True, eq=False)
class Scene:
    reduction: int  # from the recording's view to the one that is tracked; the rest is in that view's pixels
    look: Appearance
    backgrounds: Array  # (k, height, width) uint8 above black, for k equal spans of the recording
    restless: Array  # (height, width) bool, where the scene shimmers and its background must not adapt
    furniture: Array  # (n, 4), the boxes of things that were moved and could pass for the animal
    shape: ShapeModel

    def bundle(self) -> Bundle:
        facts = {"reduction": self.reduction, "look": asdict(self.look)}
        return Bundle({name: getattr(self, name) for name in _PICTURES} | self.shape.arrays(), facts)

    @classmethod
    def unbundle(cls, bundle: Bundle) -> "Scene":
        arrays = dict(bundle.arrays)
        plates, restless, furniture = map(arrays.pop, _PICTURES)
        look = Appearance(**bundle.facts["look"])
        return cls(bundle.facts["reduction"], look, plates, restless, furniture, ShapeModel(**arrays))

    def segmenter(self, view: View, black: int, share: float) -> Segmenter:
        """A fresh segmenter for the recording's view, at a share of the way through."""
        background = self.backgrounds[min(int(share * len(self.backgrounds)), len(self.backgrounds) - 1)]
        return Segmenter(
            view.reduced(self.reduction), self.look, background, black, self.restless, self.furniture
        )


def survey(footage: Footage, view: View, supplied: Array | None = None) -> Scene | None:
    """Learn the scene from frames spread over the recording, or return None if no animal is in them.

    `supplied` is the view of a picture without the animal, if the user took one.
    """
    times_s, samples = _evenly_lit(footage, view)
    if not len(samples):
        return None
    factor = max(1, round((view.width * view.height / ROUGH_PIXELS) ** 0.5))
    rough = np.stack([cv2.GaussianBlur(shrink(sample, factor), (3, 3), 0) for sample in samples])
    if supplied is not None:
        supplied = _under_light_of(supplied, _median(samples))
    found = _find(
        rough, None if supplied is None else shrink(supplied, factor), view.reduced(factor).inside()
    )
    if found is None:
        return None
    look, places, things = found
    hidden = np.stack([_cover(blob, rough.shape[1:], look, factor, samples.shape[1:]) for blob in places])
    bounds = np.linspace(
        0, footage.duration_s, min(MOST_BACKGROUNDS, int(footage.duration_s / BACKGROUND_S) or 1) + 1
    )
    reduction = max(1, int(look.length * factor / BODY_PIXELS + 0.25))
    plates = [
        backgrounds.clean_median(samples, hidden, backgrounds.nearest_samples(times_s, start, end), supplied)
        for start, end in pairwise(bounds)
    ]
    placed = [blob is not None for blob in places]
    middle = plates[len(plates) // 2].astype(np.float32)
    restless, utmost = backgrounds.shimmer(samples[placed], hidden[placed], middle, look)
    for plate in plates:
        plate[restless] = utmost
    plates = [cv2.GaussianBlur(shrink(plate, reduction), (3, 3), 0) for plate in plates]

    own = View(0, 0, view.width, view.height, 1, view.matrix, view.wall).reduced(reduction)
    look = look.reduced(reduction / factor)
    segmenters = [Segmenter(own, look, plate, 0) for plate in plates]
    spans = np.searchsorted(bounds[1:-1], times_s)
    bodies = [
        body
        for sample, span, blob in zip(samples, spans, places, strict=True)
        if blob and (body := segmenters[span].measure(sample, _box(blob, factor / reduction)))
    ]
    if len(bodies) <= sum(placed) / 4:  # what was taken for the animal was only the shimmer
        return None
    look = Appearance(look.coat, look.floor, float(np.median([body.area for body in bodies])), look.length)
    furniture = [
        body.box
        for number, blob in things
        for segmenter in segmenters
        if (body := segmenter.measure(samples[number], _box(blob, factor / reduction)))
    ]
    boxes = np.unique(np.reshape(furniture, (-1, 4)), axis=0)
    return Scene(
        reduction,
        look,
        np.stack(plates),
        shrink(restless.view(np.uint8), reduction) > 0,
        boxes,
        _shape_model(bodies, own.matrix),
    )


def _evenly_lit(footage: Footage, view: View) -> tuple[Array, Array]:
    """Times and samples (n, height, width), all brought to one light. Samples taken in the dark are left out."""
    taken = [
        (time, cv2.subtract(view.cut(file.luma(frame)), file.black))
        for time, file, frame in footage.samples(SAMPLES)
    ]
    taken = [(time, sample) for time, sample in taken if sample.std() > 1.5]
    if not taken:
        return np.empty(0), np.empty(0)
    samples = np.stack([sample for _, sample in taken])
    levels = samples[:, ::4, ::4].mean(axis=(1, 2))
    reference = _median(samples[levels >= 0.8 * np.quantile(levels, 0.75)])
    for sample in samples:
        sample[:] = _under_light_of(sample, reference)
    return np.array([time for time, _ in taken]), samples


def _median(samples: Array) -> Array:
    spread = samples[np.linspace(0, len(samples) - 1, min(len(samples), 21)).round().astype(int)]
    return backgrounds.clean_median(spread, np.zeros(spread.shape, bool), np.arange(len(spread)))


def _under_light_of(picture: Array, reference: Array) -> Array:
    return cv2.divide(picture, gain_field(picture, reference), dtype=cv2.CV_8U)


def _find(
    rough: Array, supplied: Array | None, inside: Array
) -> tuple[Appearance, list[Blob | None], list[tuple[int, Blob]]] | None:
    """The animal's look, where it is in each sample, and the furniture."""
    background = (_median(rough) if supplied is None else cv2.GaussianBlur(supplied, (3, 3), 0)).astype(
        np.float32
    )
    trusted = supplied is not None
    if not trusted and (bed := resident(rough, background, inside)) is not None:
        background, trusted = cv2.inpaint(background, bed.view(np.uint8), 3, cv2.INPAINT_NS), True
    look = discover(rough, background, inside, trusted=trusted)
    if look is None:
        return None
    if not trusted:
        background = backgrounds.without_sleeper(rough, background, look)
    return look, *backgrounds.locate(rough, background, look, inside)


def _cover(
    blob: Blob | None, rough: tuple[int, ...], look: Appearance, factor: int, full: tuple[int, ...]
) -> Array:
    """A mask at full size over the animal and its shadow."""
    mask = np.zeros(full, bool)
    if blob:
        grown = blob.mask(rough, round(0.15 * look.length) + 1).repeat(factor, axis=0).repeat(factor, axis=1)
        mask[: len(grown), : grown.shape[1]] = grown
    return mask


def _box(blob: Blob, scale: float) -> tuple[int, int, int, int]:
    x, y, width, height = cv2.boundingRect(blob.contour)
    return int(x * scale), int(y * scale), int((x + width) * scale) + 1, int((y + height) * scale) + 1


def _shape_model(bodies: list[Silhouette], to_display: Array) -> ShapeModel:
    """Learn from landmarks placed on each silhouette, turned so that the nose comes first."""
    shapes = []
    for body in bodies:
        points = landmarks.from_edge(body.edge)
        shapes.append(points if facing(body, points) >= 0 else landmarks.turned_round(points))
    return learn(mapping(to_display)(np.array(shapes)))
