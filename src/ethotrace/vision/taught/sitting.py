"""One recording while it is being taught from: its frames, and what is known of each so far."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import shapely

from ethotrace.errors import InputError
from ethotrace.model import Array
from ethotrace.model.click import Click
from ethotrace.shape.landmarks import as_complex, as_pairs
from ethotrace.vision.footage import Footage
from ethotrace.vision.samples import evenly_lit
from ethotrace.vision.taught import lessons
from ethotrace.vision.taught.examples import Lesson
from ethotrace.vision.taught.outlining import Ballot, Still, from_click, from_guess
from ethotrace.vision.taught.proposals import Proposal
from ethotrace.vision.taught.segmenter import TaughtSegmenter
from ethotrace.vision.taught.sightings import Samples, Sightings, sight
from ethotrace.vision.taught.teacher import Teacher
from ethotrace.vision.taught.tracker import Tracker
from ethotrace.vision.view import View, mapping, shrink

COMPARED = 16  # frames that show what moves in the scene


@dataclass(frozen=True, eq=False)
class Frames:
    """Frames spread over a recording, with those that were clicked. The teacher works in the pixels of `view`."""

    footage: Footage
    view: View
    taken: dict[float, tuple]
    clicks: dict[float, list[Click]]  # by the time of their frame
    scenery: Array

    @classmethod
    def of(cls, footage: Footage, view: View, clicks: Sequence[Click], count: int) -> "Frames":
        taken = {time_s: (time_s, file, frame) for time_s, file, frame in footage.samples(count)}
        clicked: dict[float, list[Click]] = {}
        for click in clicks:
            shown = next(footage.frames_at(np.array([max(click.at_s - footage.frame_s / 2, 0)])), None)
            if shown is None:
                raise InputError("no frame")
            taken[shown[0]] = shown
            clicked.setdefault(shown[0], []).append(click)
        factor = -(-max(view.width, view.height) // 400)
        spread = list(taken.values())[:: -(-len(taken) // COMPARED)]
        greys = {t: cv2.subtract(shrink(view.cut(file.luma(frame)), factor), 0) for t, file, frame in spread}
        greys = {
            t: shrink(cv2.cvtColor(view.cut(file.colour(frame)), cv2.COLOR_BGR2GRAY), factor)
            for t, file, frame in spread
        }
        return cls(footage, view, taken, clicked, evenly_lit(greys)[1])

    def still(self, time_s: float) -> Still:
        _, file, frame = self.taken[time_s]
        return Still.of(np.ascontiguousarray(self.view.cut(file.colour(frame))), self.scenery)

    def places(self, time_s: float, *, animal: bool) -> list[complex]:
        to_view = mapping(cv2.invertAffineTransform(self.view.matrix))
        return [to_view(complex(x.x, x.y)) for x in self.clicks.get(time_s, []) if x.animal == animal]

    def outline_clicks(self, teacher: Teacher) -> dict[float, Ballot]:
        found = {}
        for time_s in self.clicks:
            if inside := self.places(time_s, animal=True):
                outline = from_click(teacher, self.still(time_s), inside, self.places(time_s, animal=False))
                if outline is None:
                    raise InputError("nothing")
                found[time_s] = outline
        return found


class Sitting:
    def __init__(self, frames: Frames, outlines: dict[float, Ballot], step: int) -> None:
        samples = Samples.of(frames.taken.values(), frames.view.at_step(step), frames.footage.duration_s)
        if samples is None:
            raise InputError("dark")
        self.frames, self.samples, self.scale = frames, samples, frames.view.step / step
        self.times_s: list[float] = samples.times_s.tolist()
        self.ballots = {self.times_s.index(time_s): outline for time_s, outline in outlines.items()}
        self.outlines = {number: ballot.winner() for number, ballot in self.ballots.items()}
        self.asked = set(self.outlines)
        self.sightings = Sightings(self._first_backgrounds(), [[] for _ in self.times_s], [])

    def _small(self, xy: Array) -> Array:
        """From the teacher's pixels to the network's."""
        return (xy + 0.5) * self.scale - 0.5

    def body(self, number: int) -> shapely.Polygon:
        return shapely.transform(self.outlines[number].body, self._small)

    def _edges(self) -> dict[int, Array]:
        return {n: as_complex(shapely.get_coordinates(self.body(n).exterior)) for n in self.outlines}

    def _first_backgrounds(self) -> Array:
        """With no student yet, the animal is taken to be where it was clicked whenever that place looks the same."""
        lumas, hidden = self.samples.lumas, np.zeros(self.samples.lumas.shape, bool)
        for number, edge in self._edges().items():
            cover = self.samples.cover([edge])
            change = np.abs(lumas[:, cover].astype(float) - lumas[number][cover]).mean(axis=1)
            hidden[change < 0.8 * lumas[number][cover].std()] |= cover
        return self.samples.backgrounds(hidden)

    def review(self, tracker: Tracker) -> None:
        self.sightings = sight(self.samples, tracker, self._edges())

    def choose_again(self, area: float) -> None:
        """`area` is the animal's usual one, in the network's pixels."""
        for number, ballot in self.ballots.items():
            near = [x for x in self._seen(number) if x.intersects(self.outlines[number].body)]
            self.outlines[number] = ballot.winner(area / self.scale**2, next(iter(near), None))

    def _seen(self, number: int) -> list[shapely.Polygon]:
        """What the student takes for the animal in a sample, in the teacher's pixels."""
        return [
            shapely.Polygon((as_pairs(x.edge) + 0.5) / self.scale - 0.5).buffer(0)
            for x in self.sightings.bodies[number]
        ]

    def guess(self, number: int, tracker: Tracker) -> shapely.Polygon | None:
        """Where the animal may be in a sample, in the teacher's pixels."""
        refused = [
            shapely.Point(x.real, x.imag) for x in self.frames.places(self.times_s[number], animal=False)
        ]
        places = [
            shapely.MultiPoint(as_pairs(x.edge)).convex_hull
            if not (p := shapely.Polygon(as_pairs(x.edge))).is_valid
            else p
            for x in self.sightings.bodies[number]
        ]
        background = self.sightings.backgrounds[self.samples.span(number)]
        view = self.samples.view
        segmenter = TaughtSegmenter(view, tracker, background, 0, view.inside())
        places += [
            shapely.box(*box).centroid.buffer(tracker.area**0.5 / 3)
            for box in segmenter.changes(self.samples.planes(number))
        ]
        large = (shapely.transform(x, lambda xy: (xy + 0.5) / self.scale - 0.5) for x in places)
        return next(
            (x for x in large if not any(x.centroid.distance(p) < x.area**0.5 / 2 for p in refused)), None
        )

    def ask(
        self, teacher: Teacher, number: int, tracker: Tracker, known: Sequence[Proposal]
    ) -> Ballot | None:
        time_s, guess = self.times_s[number], self.guess(number, tracker)
        outside = self.frames.places(time_s, animal=False)
        return guess and from_guess(teacher, self.frames.still(time_s), guess, known, outside)

    def lessons(self, size: float) -> list[Lesson]:
        made = []
        for number, time_s in enumerate(self.times_s):
            refused = as_complex(self._small(as_pairs(np.array(self.frames.places(time_s, animal=False)))))
            if number in self.outlines or len(refused):
                background = self.sightings.backgrounds[self.samples.span(number)]
                shot = lessons.shot_of(self.samples.planes(number), background)
                body = self.body(number) if number in self.outlines else None
                made.append(lessons.lesson(shot, body, self.sightings.bodies[number], refused.tolist(), size))
        return made

    def floors(self) -> list[Lesson]:
        hidden = np.stack([self.samples.cover([x.edge for x in own]) for own in self.sightings.bodies])
        for number, edge in self._edges().items():
            hidden[number] |= self.samples.cover([edge])
        from ethotrace.vision.background import clean_median

        some = np.arange(0, len(hidden), 4)
        colours = [clean_median(self.samples.colours[:, k], hidden, some) for k in (0, 1)]
        traps = [thing.centre for thing in self.sightings.furniture]
        return [lessons.floor(background, colours, traps) for background in self.sightings.backgrounds]
