"""What a taught tracker learns about each recording before it tracks it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from av.video.frame import VideoFrame

from ethotrace.io.video import VideoFile
from ethotrace.model import Array, Bundle, Click
from ethotrace.shape.model import ShapeModel
from ethotrace.vision.crowding import several_animals
from ethotrace.vision.footage import Footage
from ethotrace.vision.refusal import Refusal
from ethotrace.vision.samples import SAMPLES, background_at, rough_median, under_light_of
from ethotrace.vision.scene import shape_model
from ethotrace.vision.silhouette import Silhouette
from ethotrace.vision.taught.segmenter import Planes, TaughtSegmenter
from ethotrace.vision.taught.sightings import Samples, is_like, sight
from ethotrace.vision.taught.territory import territory, walled_off
from ethotrace.vision.taught.tracker import Tracker
from ethotrace.vision.view import View, mapping

_PICTURES = ("backgrounds", "inside", "furniture")
_SHAPE = "shape_"  # before the names of the shape model's arrays


@dataclass(frozen=True, eq=False)
class TaughtScene:
    tracker: Tracker  # with the size of this recording's animal
    backgrounds: Array  # as in `Scene`, in the network's pixels
    inside: Array  # (height, width) bool, where the middle of the animal can be
    furniture: Array  # (n,) complex, the middles of things that pass for the animal but never stir
    shape: ShapeModel

    def to_bundle(self) -> Bundle:
        tracker = self.tracker.to_bundle()
        arrays = {name: getattr(self, name) for name in _PICTURES}
        arrays |= {_SHAPE + name: array for name, array in self.shape.arrays().items()}
        return Bundle({**arrays, **tracker.arrays}, {"tracker": tracker.facts})

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> "TaughtScene":
        arrays = bundle.arrays
        shape = {name.removeprefix(_SHAPE): x for name, x in arrays.items() if name.startswith(_SHAPE)}
        plates, inside, furniture = (arrays[name] for name in _PICTURES)
        tracker = Tracker.from_bundle(Bundle(arrays, bundle.facts["tracker"]))
        return cls(tracker, plates, inside, furniture, ShapeModel(**shape))

    @staticmethod
    def picture(video: VideoFile, frame: VideoFrame) -> Planes:
        """A frame as its segmenter takes it."""
        return video.planes(frame)

    def segmenter(self, view: View, black: int, share: float) -> TaughtSegmenter:
        """A fresh segmenter for the recording's view, at a share of the way through."""
        view, background = view.at_step(self.tracker.step), background_at(self.backgrounds, share)
        return TaughtSegmenter(view, self.tracker, background, black, self.inside, self.furniture)


def survey(
    footage: Footage, view: View, supplied: Array | None, tracker: Tracker, clicks: Sequence[Click]
) -> TaughtScene | Refusal | None:
    """As `vision.scene.survey`. Among animals that walls keep apart, `clicks` say which is meant."""
    view = view.at_step(tracker.step)
    samples = Samples.of(footage.samples(SAMPLES), view, footage.duration_s)
    if samples is None:
        return None
    if supplied is not None:
        supplied = cv2.resize(supplied, (view.width, view.height), interpolation=cv2.INTER_AREA)
        supplied = under_light_of(supplied, rough_median(samples.lumas))
    pointed = [view.from_display(complex(click.x, click.y)) for click in clicks if click.animal]
    seen, inside = sight(samples, tracker, pointed, {}, supplied), view.inside()
    if pointed:
        inside &= territory(_centres(seen.bodies), pointed[0], inside.shape)
    bodies = [[x for x in own if inside[round(x.centre.imag), round(x.centre.real)]] for own in seen.bodies]
    if (crowd := _crowd(bodies, tracker)) is not None:
        edges = [mapping(view.matrix)(body.edge) for body in bodies[crowd]]
        return Refusal.of(samples.times_s[crowd], edges)
    best = [own[0] for own in bodies if own]
    if not best:
        return None
    tracker = replace(tracker, area=float(np.median([body.area for body in best])))
    furniture = np.array(seen.furniture, complex)
    return TaughtScene(tracker, seen.backgrounds, inside, furniture, shape_model(best, view.matrix))


def _centres(bodies: Sequence[Sequence[Silhouette]]) -> list[list[complex]]:
    return [[body.centre for body in own] for own in bodies]


def _crowd(bodies: Sequence[Sequence[Silhouette]], tracker: Tracker) -> int | None:
    """A sample that shows several animals, if there are several."""
    candidates = [[(body.centre, body.area) for body in own] for own in bodies]
    if several := several_animals(candidates, tracker.area, tracker.length):
        return several[0]
    like = [[body for body in own if is_like(body, tracker)] for own in bodies]
    return int(np.argmax([len(own) for own in like])) if walled_off(_centres(like)) else None
