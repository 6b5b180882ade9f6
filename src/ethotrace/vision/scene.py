"""What is learned about a recording before it is tracked: its animal, its backgrounds and a shape model."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from itertools import pairwise

import cv2
import numpy as np
from av.video.frame import VideoFrame

from ethotrace.io.video import VideoFile
from ethotrace.model import Array, Bundle
from ethotrace.shape import landmarks
from ethotrace.shape.model import ShapeModel, learn
from ethotrace.vision import background as backgrounds
from ethotrace.vision.appearance import Appearance, Blob
from ethotrace.vision.crowding import several_animals
from ethotrace.vision.discover import Sighting, changed, discover, lookalikes, resident
from ethotrace.vision.footage import Footage
from ethotrace.vision.heading import facing
from ethotrace.vision.plausibility import Glimpse, implausibility
from ethotrace.vision.refusal import Refusal
from ethotrace.vision.samples import (
    SAMPLES,
    background_at,
    background_bounds,
    evenly_lit,
    is_lit,
    rough_median,
    under_light_of,
)
from ethotrace.vision.silhouette import Segmenter, Silhouette
from ethotrace.vision.threads import each
from ethotrace.vision.view import View, clockwise, mapping, shrink

CLOSER_LOOKS = 2  # rounds of further samples, when the first show no animal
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

    def to_bundle(self) -> Bundle:
        facts = {"reduction": self.reduction, "look": asdict(self.look)}
        return Bundle({name: getattr(self, name) for name in _PICTURES} | self.shape.arrays(), facts)

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> "Scene":
        arrays = dict(bundle.arrays)
        plates, restless, furniture = map(arrays.pop, _PICTURES)
        facts = bundle.facts["look"]
        look = Appearance(**facts | {"elsewhere": tuple(map(tuple, facts["elsewhere"]))})
        return cls(bundle.facts["reduction"], look, plates, restless, furniture, ShapeModel(**arrays))

    @staticmethod
    def picture(video: VideoFile, frame: VideoFrame) -> Array:
        """A frame as its segmenter takes it."""
        return video.luma(frame)

    def segmenter(self, view: View, black: int, share: float) -> Segmenter:
        """A fresh segmenter for the recording's view, at a share of the way through."""
        background = background_at(self.backgrounds, share)
        return Segmenter(
            view.reduced(self.reduction), self.look, background, black, self.restless, self.furniture
        )


@dataclass(frozen=True, eq=False)
class _Found:
    """What the samples show, in pictures that are reduced by `factor`."""

    factor: int
    look: Appearance
    places: list[Blob | None]  # the animal in each sample
    things: list[tuple[int, Blob]]  # the furniture, each with a sample that shows it
    sightings: list[Sighting]  # of everything, animal or not

    def cover(self, blob: Blob | None, shape: tuple[int, ...]) -> Array:
        """A mask at full size over a blob and its shadow."""
        mask = np.zeros(shape, bool)
        if blob:
            rough = tuple(side // self.factor for side in shape)
            grown = blob.mask(rough, round(0.15 * self.look.length) + 1)
            grown = cv2.resize(
                grown.view(np.uint8), None, None, self.factor, self.factor, cv2.INTER_NEAREST_EXACT
            )
            mask[: len(grown), : grown.shape[1]] = grown.view(bool)
        return mask


def survey(footage: Footage, view: View, supplied: Array | None = None) -> Scene | Refusal | None:
    """Learn the scene from frames spread over the recording.

    Returns None if no animal is in them, and a refusal if there are several or what was found is not a whole one.
    `supplied` is the view of a picture without the animal, if the user took one.
    """
    taken = _cut(footage.samples(SAMPLES), view)
    for closer_looks in range(CLOSER_LOOKS + 1):
        if not taken:
            break
        times_s, samples = evenly_lit(taken)
        empty = None if supplied is None else under_light_of(supplied, rough_median(samples))
        found = _find(samples, empty, view)
        if found and (crowd := _crowd(found, times_s, view)):
            return crowd
        believed = found and (not closer_looks or _sleeps_and_walks(found))
        if found and believed and (scene := _scene(found, times_s, samples, empty, view, footage.duration_s)):
            return scene
        if closer_looks < CLOSER_LOOKS:
            taken |= _cut(footage.frames_at(_eventful_times(times_s, samples, footage)), view)
    return None


def _crowd(found: _Found, times_s: Array, view: View) -> Refusal | None:
    look = found.look
    several = several_animals(lookalikes(found.sightings, look, len(times_s)), look.area, look.length)
    if several is None:
        return None
    to_display, corners = (
        mapping(view.reduced(found.factor).matrix),
        np.array([-1, 1, 1j, -1j]) * look.length / 2,
    )
    return Refusal.of(times_s[several[0]], [to_display(centre + corners) for centre in several[1]])


def _scene(
    found: _Found, times_s: Array, samples: Array, supplied: Array | None, view: View, duration_s: float
) -> Scene | Refusal | None:
    """Measure closely what was found roughly. None if what was taken for the animal was only a shimmer."""
    bounds = background_bounds(duration_s)
    spans = np.searchsorted(bounds[1:-1], times_s)
    reduction = max(1, int(found.look.length * found.factor / BODY_PIXELS + 0.25))
    own = view.as_cut().reduced(reduction)
    look = found.look.reduced(reduction / found.factor)
    medians, plates, restless = _plates(found, times_s, samples, supplied, bounds)
    usual, reduced = (np.stack([_smooth(plate, reduction) for plate in x]) for x in (medians, plates))
    segmenters = [Segmenter(own, look, plate, 0) for plate in reduced]
    glimpses = [
        Glimpse(float(time_s), body, _smooth(sample, reduction), usual[span])
        for time_s, sample, span, blob in zip(times_s, samples, spans, found.places, strict=True)
        if blob and (body := segmenters[span].measure(sample, _box(blob, found.factor / reduction)))
    ]
    bodies = [glimpse.body for glimpse in glimpses]
    if len(bodies) <= sum(map(bool, found.places)) / 4:
        return None
    look = replace(look, area=float(np.median([body.area for body in bodies])))
    if fault := implausibility(glimpses, look, may_lie_still=supplied is not None):
        shown = min(glimpses, key=lambda glimpse: abs(glimpse.body.area - look.area))
        return Refusal.of(shown.time_s, [mapping(own.matrix)(shown.body.edge)], fault)
    furniture = []
    for number, blob in found.things:
        # A thing that stays for long is in the background, and does not show against it.
        cover = found.cover(blob, samples.shape[1:]).view(np.uint8)
        bare = _smooth(cv2.inpaint(plates[spans[number]], cover, 3, cv2.INPAINT_TELEA), reduction)
        for segmenter in (*segmenters, Segmenter(own, look, bare, 0)):
            if body := segmenter.measure(samples[number], _box(blob, found.factor / reduction)):
                furniture.append(body.box)
    return Scene(
        reduction,
        look,
        reduced,
        shrink(restless.view(np.uint8), reduction) > 0,
        np.unique(np.reshape(furniture, (-1, 4)), axis=0),
        shape_model(bodies, own.matrix),
    )


def _plates(
    found: _Found, times_s: Array, samples: Array, supplied: Array | None, bounds_s: Array
) -> tuple[list[Array], list[Array], Array]:
    """For each span between the bounds, the usual scene and the background, at full size; and where the two differ.

    That is where the scene shimmers.
    """
    hidden = np.stack([found.cover(blob, samples.shape[1:]) for blob in found.places])
    chosen = [backgrounds.nearest_samples(times_s, start, end) for start, end in pairwise(bounds_s)]
    medians = each(lambda first: backgrounds.clean_median(samples, hidden, first, supplied), chosen)
    placed = [blob is not None for blob in found.places]
    middle = medians[len(medians) // 2].astype(np.float32)
    restless, utmost = backgrounds.shimmer(samples[placed], hidden[placed], middle, found.look)
    plates = [median.copy() for median in medians]
    for plate in plates:
        plate[restless] = utmost
    return medians, plates, restless


def _cut(frames: Iterable[tuple[float, VideoFile, VideoFrame]], view: View) -> dict[float, Array]:
    """The view of each frame above black, by its time. Frames taken in the dark are left out."""
    views = ((time, cv2.subtract(view.cut(file.luma(frame)), file.black)) for time, file, frame in frames)
    return {time: sample for time, sample in views if is_lit(sample)}


def _eventful_times(times_s: Array, samples: Array, footage: Footage) -> Array:
    """Times between the samples that differ most, and beyond the outer ones: when a sleeper may have moved."""
    change = np.array([changed(*pair).sum() for pair in pairwise(_smooth(x, 2) for x in samples)])
    spans = [(times_s[n], times_s[n + 1]) for n in np.argsort(-change, kind="stable")[:3] if change[n]]
    spans += [(0, times_s[0]), (times_s[-1], footage.duration_s - footage.frame_s)]
    return np.unique([np.linspace(start, end, 6) for start, end in spans])


def _sleeps_and_walks(found: _Found) -> bool:
    """Whether what was found both lingers and is caught on its way. Glints do not linger, and bedding jumps."""
    places = np.array([blob.centre for blob in found.places if blob])
    company = (np.abs(places[:, None] - places) < found.look.length / 10).sum(axis=1)
    return bool(np.sum(company == 1) >= 2 and company.max() >= len(found.places) / 4)


def _smooth(picture: Array, factor: int) -> Array:
    return cv2.GaussianBlur(shrink(picture, factor), (3, 3), 0)


def _find(samples: Array, supplied: Array | None, view: View) -> _Found | None:
    factor = max(1, round((view.width * view.height / ROUGH_PIXELS) ** 0.5))
    rough, inside = (
        np.stack(each(lambda sample: _smooth(sample, factor), samples)),
        view.reduced(factor).inside(),
    )

    def against(background: Array, *, trusted: bool) -> _Found | None:
        look, sightings = discover(rough, background, inside, trusted=trusted)
        if look is None:
            return None
        if not trusted:
            background = backgrounds.without_sleeper(rough, background, look)
        return _Found(factor, look, *backgrounds.locate(rough, background, look, inside), sightings)

    if supplied is not None:
        return against(_smooth(supplied, factor).astype(np.float32), trusted=True)
    median = rough_median(rough).astype(np.float32)
    roamer, bed = against(median, trusted=False), resident(rough, median, inside)
    if bed is not None and not (roamer and _keeps_away(roamer, bed)):
        stayer = against(cv2.inpaint(median, bed.view(np.uint8), 3, cv2.INPAINT_NS), trusted=True)
        # The digits of a clock and the glints in a patch of glare are small parts of it, or come and go.
        constant = stayer and sum(map(bool, stayer.places)) >= len(samples) / 2
        return stayer if stayer and constant and stayer.look.area > bed.sum() / 5 else None
    return roamer


def _keeps_away(found: _Found, bed: Array) -> bool:
    """Whether what was found is mostly far from the thing that stirs in one place, and so is no part of it."""
    near = [(blob.surroundings(bed.shape, found.look.length) & bed).any() for blob in found.places if blob]
    return bool(sum(near) < len(near) / 2)


def _box(blob: Blob, scale: float) -> tuple[int, int, int, int]:
    x, y, width, height = cv2.boundingRect(blob.contour)
    return int(x * scale), int(y * scale), int((x + width) * scale) + 1, int((y + height) * scale) + 1


def shape_model(bodies: list[Silhouette], to_display: Array) -> ShapeModel:
    """Learn from landmarks placed on each silhouette, turned so that the nose comes first."""
    shapes = []
    for body in bodies:
        points = landmarks.from_edge(body.edge)
        shapes.append(points if facing(body, points) >= 0 else landmarks.turned_round(points))
    return learn(mapping(to_display)(clockwise(np.array(shapes), to_display)))
