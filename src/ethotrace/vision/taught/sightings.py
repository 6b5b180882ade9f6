"""What a taught network sees in frames spread over a recording, and the backgrounds that this leaves."""

from collections.abc import Iterable, Mapping, Sequence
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
from ethotrace.vision.taught.segmenter import Planes, TaughtSegmenter, cut, is_among
from ethotrace.vision.taught.tracker import Tracker
from ethotrace.vision.view import View

LOOKS = 2
STILL = 0.05  # body lengths
LEAST_STAY = 5  # samples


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
    furniture: list[complex]  # the middles of what the network takes for animals, but which never stir


def sight(
    samples: Samples,
    tracker: Tracker,
    pointed: Sequence[complex],
    known: Mapping[int, Array],
    supplied: Array | None = None,
) -> Sightings:
    """The animal is certain to be at the places `pointed` at, and within the edge that is `known` in some samples.

    The first look is against the median, in which a resting animal lies. Each look makes the background cleaner.
    """
    median = rough_median(samples.lumas)
    segmenters = [samples.segmenter(tracker, median)] * (len(samples.bounds_s) - 1)
    beds = segmenters[0].boxes_in(median, list(np.median(samples.colours[::5], axis=0).astype(np.uint8)))
    bodies: list[list[Silhouette]] = [[] for _ in samples.lumas]
    hidden = np.stack([samples.cover([known[n]] if n in known else []) for n in range(len(bodies))])
    for _ in range(LOOKS):
        bodies = [
            segmenters[samples.span(n)].search(samples.planes(n), [x.box for x in own] or beds)
            for n, own in enumerate(bodies)
        ]
        furniture = _furniture(bodies, pointed, tracker)
        bodies = [[x for x in own if not is_among(x.centre, furniture, tracker.length)] for own in bodies]
        hidden |= np.stack([samples.cover(x.edge for x in own) for own in bodies])
        plates = samples.backgrounds(hidden, supplied)
        segmenters = [samples.segmenter(tracker, plate) for plate in plates]
    return Sightings(plates, bodies, furniture)


def _furniture(bodies: list[list[Silhouette]], pointed: Sequence[complex], tracker: Tracker) -> list[complex]:
    """The things that stay exactly where they are, while something like the animal moves about away from them.

    A second animal that pauses is none, since at other times there is one more that moves.
    """
    numbers = np.array([number for number, own in enumerate(bodies) for _ in own], int)
    places = np.array([body.centre for own in bodies for body in own])
    like = np.array([is_like(body, tracker) for own in bodies for body in own], bool)
    apart = np.abs(places[:, None] - places) / tracker.length
    fixed = (apart < STILL).sum(axis=1) >= LEAST_STAY
    movers = np.bincount(numbers[like & ~fixed], minlength=len(bodies))
    found: list[complex] = []
    for place, distances in zip(places[fixed], apart[fixed], strict=True):
        there = np.unique(numbers[distances < STILL])
        meanwhile = np.intersect1d(there, numbers[like & ~fixed & (distances > 1)])
        if len(meanwhile) < max(LEAST_STAY, len(there) / 5) or is_among(place, found, tracker.length):
            continue
        busier = np.delete(movers, there) > np.median(movers[meanwhile])
        pauses = busier.sum() >= max(LEAST_STAY, len(busier) / 10)
        if not pauses and all(abs(place - x) > tracker.length / 2 for x in pointed):
            found.append(complex(place))
    return found


def is_like(body: Silhouette, tracker: Tracker) -> bool:
    return 0.55 < body.area / tracker.area < 1.7 and body.soundness > 0.6
