"""Following one animal from frame to frame through a chunk of video."""

import cmath
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, Protocol

import cv2
import numpy as np

from ethotrace.model import Array, Outlines
from ethotrace.shape import landmarks
from ethotrace.shape.fit import Fit, fit, fit_afresh, snap
from ethotrace.shape.landmarks import COUNT, NOSE, TAIL, as_pairs
from ethotrace.shape.model import ShapeModel
from ethotrace.vision.heading import facing
from ethotrace.vision.kernels import ZONES, shading
from ethotrace.vision.silhouette import UNIT, Box, Silhouette
from ethotrace.vision.view import View, clockwise, mapping

REVIEW_S = 2.0  # how often the whole view is searched and the background brought up to date
ADAPTATION = 0.5  # the share of a change in the scene that each review takes into the background
ITERATIONS = 3  # of the fit, when it starts from the last frame
FITTED_TOGETHER = (
    100  # frames; decoding between two fits empties the processor's caches, and slows them by half
)
LOST_BELOW = 0.8  # share of landmarks on the edge


class Seeker(Protocol):
    """What `follow` asks of a segmenter, unaided or taught. Each takes pictures in a form of its own."""

    view: View
    look: Any  # with the animal's usual `area` and `length`

    def measure(self, picture: Any, box: Box, core: float | None = None, /) -> Silhouette | None: ...
    def search(self, picture: Any, /) -> list[Silhouette]: ...
    def unlikeness(self, body: Silhouette, /) -> float: ...
    def adapt(self, picture: Any, body: Silhouette, rate: float, /) -> None: ...


def follow(
    frames: Iterable[tuple[float, Any]], segmenter: Seeker, model: ShapeModel
) -> tuple[Outlines, Array]:
    """Outline the animal in (time, picture) frames, of which damaged ones have None.

    Head and tail are not settled yet.

    Also returns, for each frame, how much it looks as if landmark 0 is the nose.
    """
    finder, fitter = _Finder(segmenter), _Fitter(model, segmenter.view.matrix)
    times, found = [], dict[int, tuple[Any, ...]]()

    def bodies() -> Iterator[tuple[int, Silhouette]]:
        for number, (time_s, picture) in enumerate(frames):
            times.append(time_s)
            if picture is not None and (body := finder.find(time_s, picture)):
                yield number, body

    remaining = bodies()
    while batch := list(islice(remaining, FITTED_TOGETHER)):
        found |= {number: fitter.outline(body, segmenter.look.area) for number, body in batch}
    outlines, looks = unobserved(np.array(times))
    if found:
        seen = list(found)
        centre, points, zones, quality, looks[seen] = map(np.array, zip(*found.values(), strict=True))
        outlines.centre[seen], outlines.points[seen] = as_pairs(centre), as_pairs(points)
        outlines.shading[seen], outlines.quality[seen] = zones, quality
    return outlines, looks


def unobserved(time_s: Array) -> tuple[Outlines, Array]:
    """What `follow` returns for frames with no animal."""
    blanks = [np.full((len(time_s), *shape), np.nan) for shape in ((2,), (COUNT, 2), (ZONES,), (), ())]
    return Outlines(time_s, *blanks[:4]), blanks[4]


class _Finder:
    """Says which silhouette in each frame is the animal, if any is."""

    def __init__(self, segmenter: Seeker) -> None:
        self.segmenter = segmenter
        self.body: Silhouette | None = None
        self.core = 1.0
        self.reviewed_s = -np.inf
        self.earlier: list[complex] = []  # where the candidates were at the last review

    def find(self, time_s: float, picture: Any) -> Silhouette | None:
        body = self.segmenter.measure(picture, self.body.box, self.core) if self.body else None
        if body is None:
            body = self._take(next(iter(self.segmenter.search(picture)), None))
        elif time_s - self.reviewed_s >= REVIEW_S:
            self.reviewed_s = time_s
            body = self._review(picture, body)
        if body:
            self.core += 0.05 * (body.core - self.core)
        self.body = body
        return body

    def _take(self, body: Silhouette | None) -> Silhouette | None:
        self.core = body.core if body else self.core
        return body

    def _review(self, picture: Any, followed: Silhouette) -> Silhouette | None:
        """Change to another candidate if it is clearly more like the animal, or as like it and moving."""
        length = self.segmenter.look.length
        others = [x for x in self.segmenter.search(picture) if abs(x.centre - followed.centre) > length / 2]

        def doubt(body: Silhouette) -> float:
            still = any(abs(body.centre - place) < length / 20 for place in self.earlier)
            return self.segmenter.unlikeness(body) + 0.2 * (body is not followed) + 0.35 * still

        best = min([followed, *others], key=doubt)
        self.earlier = [body.centre for body in (followed, *others)]
        if self.segmenter.unlikeness(best) < 0.8:
            self.segmenter.adapt(picture, best, ADAPTATION)
        return followed if best is followed else self._take(best)


class _Fitter:
    """Fits the landmarks in displayed pixels, starting from the frame before whenever that works."""

    def __init__(self, model: ShapeModel, to_display: Array) -> None:
        self.model, self.matrix = model, to_display
        self.to_display, self.to_view = mapping(to_display), mapping(cv2.invertAffineTransform(to_display))
        self.last: tuple[Fit, complex, complex] | None = None  # with the edge's middle and second moment
        self.confidence = 0.0  # that the fit faces the right way

    def outline(self, body: Silhouette, usual_area: float) -> tuple[complex, Array, Array, float, float]:
        edge = self.to_display(clockwise(body.edge, self.matrix))
        points, agreement = self._fit(edge)
        in_view = self.to_view(points)
        looks = facing(body, in_view)
        self.confidence += 0.1 * (looks - self.confidence)
        zones = shading(body.presence, in_view - body.corner) / UNIT
        whole = min(1.0, 1.5 * body.area / usual_area, 1.5 * usual_area / body.area)
        centre = self.to_display(body.centre)
        return centre, points, zones, agreement * whole * body.soundness, looks

    def _fit(self, edge: Array) -> tuple[Array, float]:
        middle = complex(edge.sum()) / len(edge)
        centred = edge - middle
        moment = complex(centred @ centred / np.vdot(centred, centred))  # its angle is twice the axis's
        fitted, agreement = self._continued(edge, middle, moment), 0.0
        if fitted:
            points, agreement = snap(fitted.points, edge)
        if not fitted or agreement < LOST_BELOW or _askew(points, moment):
            fresh = fit_afresh(self.model, edge)
            if not fitted or fresh.objectives[-1] < fitted.objectives[-1] - 0.02:
                fitted, self.confidence = fresh, 0.0
                points, agreement = snap(fitted.points, edge)
        self.last = fitted, middle, moment
        return points, agreement

    def _continued(self, edge: Array, middle: complex, moment: complex) -> Fit | None:
        if self.last is None:
            return None
        before, was_at, was_moment = self.last
        elongated = min(abs(moment), abs(was_moment)) > 0.25
        turn = cmath.exp(0.5j * cmath.phase(moment / was_moment)) if elongated else 1
        start = (before.points - was_at) * turn + middle
        if self.confidence < -0.4:
            self.confidence *= -1
            return fit(self.model, edge, landmarks.turned_round(start))
        return fit(
            self.model, edge, start, coefficients=before.coefficients, spread=0.2, iterations=ITERATIONS
        )


def _askew(points: Array, moment: complex) -> bool:
    """Whether the fit has slid round a clearly elongated body, so that nose and tail are not at its ends."""
    return abs(moment) > 0.2 and abs(cmath.phase((points[NOSE] - points[TAIL]) ** 2 / moment)) > 0.5
