"""What a taught network sees in frames spread over a recording, and the backgrounds that this leaves."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np
from av.video.frame import VideoFrame

from ethotrace.io.video import VideoFile
from ethotrace.model import Array
from ethotrace.shape.landmarks import as_pairs
from ethotrace.vision import background as backgrounds
from ethotrace.vision.samples import background_bounds, evenly_lit, is_lit, rough_median
from ethotrace.vision.silhouette import Silhouette
from ethotrace.vision.taught.segmenter import Planes, TaughtSegmenter, cut
from ethotrace.vision.taught.tracker import Tracker
from ethotrace.vision.view import View


@dataclass(frozen=True, eq=False)
class Samples:
    """Frames in the network's pixels, under one light."""

    view: View  # of these pictures, which are whole
    times_s: Array
    lumas: Array  # (n, height, width)
    colours: Array  # (n, 2, height, width)
    bounds_s: Array  # of the spans that have a background each

    @classmethod
    def of(
        cls, frames: Iterable[tuple[float, VideoFile, VideoFrame]], view: View, duration_s: float
    ) -> "Samples | None":
        """Frames taken in the dark are left out, which may leave none."""
        taken = {time_s: cut(view, file.planes(frame), file.black) for time_s, file, frame in frames}
        lit = {time_s: planes[0] for time_s, planes in taken.items() if is_lit(planes[0])}
        if not lit:
            return None
        times_s, lumas = evenly_lit(lit)
        return cls(
            view.as_cut(),
            times_s,
            lumas,
            np.array([taken[time_s][1:] for time_s in times_s]),
            background_bounds(duration_s),
        )

    def planes(self, number: int) -> Planes:
        return self.lumas[number], *self.colours[number]

    def span(self, number: int) -> int:
        return int(np.searchsorted(self.bounds_s[1:-1], self.times_s[number]))

    def backgrounds(self, hidden: Array, supplied: Array | None = None) -> Array:
        """One for each span, from the pixels that the animal has not `hidden`."""
        nearest = (backgrounds.nearest_samples(self.times_s, *span) for span in pairwise(self.bounds_s))
        return np.stack([backgrounds.clean_median(self.lumas, hidden, own, supplied) for own in nearest])

    def segmenter(self, tracker: Tracker, background: Array) -> TaughtSegmenter:
        return TaughtSegmenter(self.view, tracker, background, 0, self.view.inside())

    def cover(self, edges: Iterable[Array]) -> Array:
        """A mask over bodies, given by their edges, and over their shadows."""
        mask = np.zeros(self.lumas.shape[1:], np.uint8)
        for edge in edges:
            rim = [as_pairs(edge).round().astype(np.int32)]
            cv2.fillPoly(mask, rim, 1)
            cv2.polylines(mask, rim, True, 1, 2 * round(0.2 * cv2.contourArea(rim[0]) ** 0.5) + 1)
        return mask.view(bool)


@dataclass(frozen=True, eq=False)
class Sightings:
    backgrounds: Array
    bodies: list[list[Silhouette]]  # in each sample, the likeliest first
    furniture: list[Silhouette]  # what the network takes for an animal, but which never stirs


def sight(
    samples: Samples, tracker: Tracker, known: Mapping[int, Array], supplied: Array | None = None
) -> Sightings:
    """`known` has the animal's edge in some samples, where that is certain."""
    median = rough_median(samples.lumas)
    numbers = range(len(samples.lumas))
    rough = samples.segmenter(tracker, median)
    beds = rough.boxes_in(median, list(np.median(samples.colours[::5], axis=0).astype(np.uint8)))
    bodies = [rough.search(samples.planes(n), beds) for n in numbers]
    furniture = _furniture(samples, bodies, known, tracker)

    def without_furniture(found: list[Silhouette]) -> list[Silhouette]:
        return [
            x for x in found if all(abs(x.centre - thing.centre) > tracker.length / 8 for thing in furniture)
        ]

    edges = [
        [x.edge for x in without_furniture(bodies[n])] + ([known[n]] if n in known else []) for n in numbers
    ]
    plates = samples.backgrounds(np.stack([samples.cover(own) for own in edges]), supplied)
    close = [samples.segmenter(tracker, plate) for plate in plates]
    bodies = [close[samples.span(n)].search(samples.planes(n), [x.box for x in bodies[n]]) for n in numbers]
    return Sightings(plates, [without_furniture(own) for own in bodies], furniture)


def _furniture(
    samples: Samples, bodies: list[list[Silhouette]], known: Mapping[int, Array], tracker: Tracker
) -> list[Silhouette]:
    """The things that stay exactly where they are, while the animal is seen elsewhere."""
    flat = [(number, body) for number, own in enumerate(bodies) for body in own]
    places = np.array([body.centre for _, body in flat])
    same = np.abs(places[:, None] - places) < tracker.length / 20
    fixed = same.sum(axis=1) > len(bodies) / 3
    found: list[Silhouette] = []
    for (_, thing), stays in zip(np.array(flat, object)[fixed], same[fixed], strict=True):
        if any(abs(thing.centre - x.centre) < tracker.length / 8 for x in found):
            continue
        when = [number for (number, _), there in zip(flat, stays, strict=True) if there]
        elsewhere = {number for (number, _), other in zip(flat, fixed, strict=True) if not other}
        sure = [abs(known[n].mean() - thing.centre) > tracker.length / 2 for n in when if n in known]
        if all(sure) and (sure or len(elsewhere.intersection(when)) > len(when) / 5):
            found.append(thing)
    return found
