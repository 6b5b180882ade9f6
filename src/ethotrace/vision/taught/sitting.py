"""One recording while it is being taught from: what is known of each of its frames so far."""

from collections.abc import Sequence

import cv2
import numpy as np
import shapely

from ethotrace.model import Array
from ethotrace.shape.landmarks import as_complex, as_pairs
from ethotrace.vision.background import clean_median
from ethotrace.vision.taught import lessons
from ethotrace.vision.taught.examples import Lesson
from ethotrace.vision.taught.frames import Frames
from ethotrace.vision.taught.outlining import Ballot, from_memory
from ethotrace.vision.taught.proposals import Proposal
from ethotrace.vision.taught.sightings import Samples, Sightings, sight
from ethotrace.vision.taught.teacher import Teacher
from ethotrace.vision.taught.tracker import Tracker
from ethotrace.vision.taught.trimming import Trimmer

PART = 0.6  # of the usual area
SIZES = (0.5, 1.7), (0.35, 2.3)  # likewise, for what the teacher is unsure of, and sure of
ENOUGH = 10  # outlines, from which their usual area is that of the whole animal
SURE = 5  # log odds from which the teacher looks no further
GUESSES = 2  # places in one frame at which the teacher looks


class Sitting:
    """Its frames go by number. Outlines are in the teacher's pixels, and all else is in the network's."""

    def __init__(self, frames: Frames, samples: Samples, ballots: dict[float, Ballot], step: int) -> None:
        self.frames, self.samples, self.scale = frames, samples, frames.view.step / step
        self.times_s: list[float] = samples.times_s.tolist()
        self.ballots = {n: ballots[time_s] for n, time_s in enumerate(self.times_s) if time_s in ballots}
        self.outlines = {number: ballot.winner() for number, ballot in self.ballots.items()}
        self.asked, self.doubted = set(self.outlines), set[int]()
        self.decoys: dict[
            int, list[complex]
        ] = {}  # where the teacher looked in vain, before it found the animal
        self.sightings = Sightings(self._first_backgrounds(), [[] for _ in self.times_s], [])

    @classmethod
    def of(cls, frames: Frames, ballots: dict[float, Ballot], step: int) -> "Sitting | None":
        """From the teacher's outlines so far, by their times. None if all its frames are dark."""
        samples = Samples.of(frames.taken.values(), frames.view.at_step(step), frames.footage.duration_s)
        return cls(frames, samples, ballots, step) if samples else None

    def at_step(self, step: int) -> "Sitting | None":
        return self.of(self.frames, {self.times_s[n]: ballot for n, ballot in self.ballots.items()}, step)

    def body(self, number: int) -> shapely.Polygon:
        return shapely.transform(self.outlines[number].body, lambda xy: (xy + 0.5) * self.scale - 0.5)

    def _edges(self) -> dict[int, Array]:
        return {n: as_complex(shapely.get_coordinates(self.body(n).exterior)) for n in self.outlines}

    def _refused(self, number: int) -> list[complex]:
        return [_scaled(x, self.scale) for x in self.frames.places(self.times_s[number], animal=False)]

    def _first_backgrounds(self) -> Array:
        """With no student yet, the animal is taken to be where it was clicked whenever that place looks the same."""
        lumas, hidden = self.samples.lumas, np.zeros(self.samples.lumas.shape, bool)
        for number, edge in self._edges().items():
            cover = self.samples.cover([edge])
            change = np.abs(lumas[:, cover].astype(float) - lumas[number][cover]).mean(axis=1)
            hidden[change < 0.8 * lumas[number][cover].std()] |= cover
        return self.samples.backgrounds(hidden)

    def review(self, tracker: Tracker) -> None:
        """See what the student makes of every frame."""
        edges = self._edges()
        self.sightings = sight(self.samples, tracker, [edge.mean() for edge in edges.values()], edges)

    def choose_again(self, area: float) -> None:
        """Now that the animal's usual area is better known."""
        self.outlines = {
            number: ballot.winner(area / self.scale**2) for number, ballot in self.ballots.items()
        }

    def weed(self, area: float) -> None:
        """Drop what is too small or too large to be the animal, unless the user pointed at it.

        An outline that is small enough to be a part is asked for once more, when the teacher knows the whole.
        """
        for number, ballot in list(self.ballots.items()):
            size, (least, most) = self.body(number).area / area, SIZES[ballot.presence > SURE]
            misfit = size < least or (size > most and len(self.outlines) >= ENOUGH)
            if misfit and np.isfinite(ballot.presence):
                del self.outlines[number], self.ballots[number]
            elif size < PART and number not in self.doubted:
                self.asked.discard(number)
                self.doubted.add(number)

    def guesses(self, number: int, tracker: Tracker) -> list[complex]:
        """Where the animal may be: what the student sees, what has changed, and where it last was."""
        segmenter = self.samples.segmenter(tracker, self.sightings.backgrounds[self.samples.span(number)])
        changes = segmenter.changes(self.samples.planes(number))
        places = [body.centre for body in self.sightings.bodies[number]]
        places += [complex(left + right, top + bottom) / 2 for left, top, right, bottom in list(changes)[:1]]
        places += [
            edge.mean() for _, edge in sorted(self._edges().items(), key=lambda x: abs(x[0] - number))[:1]
        ]
        refused, kept = self._refused(number), list[complex]()
        for place in places:
            if all(abs(place - x) > tracker.length for x in kept) and all(
                abs(place - x) > tracker.length / 3 for x in refused
            ):
                kept.append(place)
        return kept[:GUESSES]

    def ask(
        self,
        teacher: Teacher,
        number: int,
        guesses: Sequence[complex],
        length: float,
        shown: Sequence[Proposal],
    ) -> tuple[Ballot, list[complex]] | None:
        """The teacher's outlines for a frame, and the guesses that were wrong. It changes nothing."""
        time_s = self.times_s[number]
        still = self.frames.still(time_s)
        clicks = self.frames.places(time_s, animal=True), self.frames.places(time_s, animal=False)
        found, wrong = list[Ballot](), []
        for guess in guesses:
            place, side = _scaled(guess, 1 / self.scale), length / self.scale
            if ballot := from_memory(teacher, still, place, side, shown, *clicks):
                found.append(ballot)
            else:
                wrong.append(guess)
            if ballot and ballot.presence > SURE:
                break
        return (max(found, key=lambda x: x.presence), wrong) if found else None

    def take(self, number: int, answer: tuple[Ballot, list[complex]] | None) -> None:
        self.asked.add(number)
        if answer:
            self.ballots[number], self.decoys[number] = answer
            self.outlines[number] = self.ballots[number].winner()

    def marks(self, tracker: Tracker) -> list[float]:
        """For each of the teacher's outlines, how well the student's best overlaps it, from 0 to 1."""
        self.review(tracker)
        marks = []
        for number in self.outlines:
            true = self.body(number)
            seen = [shapely.Polygon(as_pairs(x.edge)).buffer(0) for x in self.sightings.bodies[number]]
            marks.append(max(((x & true).area / (x | true).area for x in seen), default=0.0))
        return marks

    def _shot(self, number: int) -> Array:
        return cv2.merge(
            [*self.samples.planes(number), self.sightings.backgrounds[self.samples.span(number)]]
        )

    def lessons(self, size: float) -> list[Lesson]:
        trimmers = {number: Trimmer(self._shot(number), self.body(number)) for number in self.outlines}
        plain = sum(x.plain for x in trimmers.values()) > 0.75 * len(trimmers)
        made = []
        for number, seen in enumerate(self.sightings.bodies):
            refused = self._refused(number) + self.decoys.get(number, [])
            if number in trimmers or refused:
                share = trimmers[number].share(shadowless=plain) if number in trimmers else None
                made.append(lessons.lesson(self._shot(number), share, seen, refused, size))
        return made

    def floors(self) -> list[Lesson]:
        hidden = np.stack([self.samples.cover([x.edge for x in own]) for own in self.sightings.bodies])
        for number, edge in self._edges().items():
            hidden[number] |= self.samples.cover([edge])
        some = np.arange(0, len(hidden), 8)
        colours = [clean_median(self.samples.colours[:, k], hidden, some) for k in (0, 1)]
        traps = self.sightings.furniture
        return [lessons.floor(background, colours, traps) for background in self.sightings.backgrounds]


def _scaled(place: complex, scale: float) -> complex:
    return (place + 0.5 + 0.5j) * scale - 0.5 - 0.5j
