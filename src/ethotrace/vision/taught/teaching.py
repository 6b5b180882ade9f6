"""From clicks to a tracker. The teacher outlines the frames in which the student is weakest, round by round."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import cv2
import numpy as np
import shapely
import torch
from threadpoolctl import threadpool_limits

from ethotrace.jobs import Runner
from ethotrace.vision.taught.examples import batches
from ethotrace.vision.taught.frames import Frames, fault
from ethotrace.vision.taught.outlining import Ballot, as_example, from_click
from ethotrace.vision.taught.proposals import Proposal
from ethotrace.vision.taught.sitting import Sitting
from ethotrace.vision.taught.teacher import Teacher
from ethotrace.vision.taught.tracker import Tracker
from ethotrace.vision.taught.training import Student

BODY_SIZE = 24  # the root of the body's area in the network's pixels
LEAST_OVERLAP = 0.5  # of the student's outline and the teacher's, over their union
PASS = 0.6  # the share of the teacher's outlines that the student must match
LEAST_MATCHES = 3
# Steps of the student, and frames for the teacher meanwhile.
ROUNDS = (250, 5), (350, 6), (350, 6), (400, 7), (600, 0)


def taught(recordings: Sequence[Frames], runner: Runner) -> Tracker:
    """The teacher works in one thread while the student learns in another. The result is the same every time."""
    with _one_thread_each() as aside:
        course = _Course(Teacher(), recordings, runner)
        for number, (steps, count) in enumerate(runner.each("Teaching", ROUNDS)):
            if number == 1:
                course.rescale()
            if number:
                course.review()
            course.hold_round(aside, steps, count)
        course.examine()
    return course.tracker


class _Course:
    def __init__(self, teacher: Teacher, recordings: Sequence[Frames], runner: Runner) -> None:
        self.teacher, self.student, self.rng = teacher, Student(), np.random.default_rng(0)
        clicked = [(x, _outline_clicks(teacher, x)) for x in runner.each("Outlining the animal", recordings)]
        pointed = [(frames, time_s, x.winner()) for frames, own in clicked for time_s, x in own.items()]
        step = _step_for(np.median([x.body.area**0.5 * frames.view.step for frames, _, x in pointed]))
        self.sittings = [x for frames, own in clicked if (x := Sitting.of(frames, own, step))]
        frames, time_s, best = max(pointed, key=lambda x: _worth(x[2]))
        self.shown = [
            as_example(teacher, frames.still(time_s), best)
        ]  # and later, the best of the last round
        video = frames.footage.parts[0].video
        self.tracker = Tracker(self.student.network(), (video.width, video.height), step, *self._usual_size())

    def rescale(self) -> None:
        """A click may have shown the animal curled up, or only a part of it."""
        size = self.tracker.area**0.5
        step = _step_for(size * self.tracker.step)
        if step != self.tracker.step and not 0.75 < size / BODY_SIZE < 1.25:
            self.sittings = [x for sitting in self.sittings if (x := sitting.at_step(step))]
            self.tracker = Tracker(self.tracker.network, self.tracker.picture, step, *self._usual_size())

    def review(self) -> None:
        for sitting in self.sittings:
            sitting.choose_again(self.tracker.area)
            sitting.weed(self.tracker.area)
            sitting.review(self.tracker)

    def hold_round(self, aside: ThreadPoolExecutor, steps: int, count: int) -> None:
        tracker, size = self.tracker, self.tracker.area**0.5
        questions = [
            (x, n, aside.submit(x.ask, self.teacher, n, x.guesses(n, tracker), tracker.length, self.shown))
            for x, n in _weakest(self.sittings, tracker, count)
        ]
        lessons = [lesson for sitting in self.sittings for lesson in sitting.lessons(size)]
        floors = [floor for sitting in self.sittings for floor in sitting.floors()]
        network = self.student.learn(batches(lessons, floors, size, steps, self.rng), steps)
        for sitting, number, answer in questions:
            sitting.take(number, answer.result())
        self.tracker = Tracker(network, tracker.picture, tracker.step, *self._usual_size())
        if found := [x.outlines[n] for x, n, _ in questions if n in x.outlines]:
            first, best = self.shown[0], max(found, key=_worth)
            self.shown = [best] if _worth(first) < 0.6 * _worth(best) else [first, best]

    def examine(self) -> None:
        """A click on floor or shadow gives outlines that have nothing in common, and a student that finds none."""
        marks = [mark for sitting in self.sittings for mark in sitting.marks(self.tracker)]
        least = min(LEAST_MATCHES, sum(len(sitting.times_s) for sitting in self.sittings) // 3)
        if sum(mark > LEAST_OVERLAP for mark in marks) < max(PASS * len(marks), least):
            frames = self.sittings[0].frames
            raise fault(
                frames.footage,
                next(click for clicks in frames.clicks.values() for click in clicks),
                "taught nothing that can be followed. Check that it is on the animal, in pixels from the top left. "
                "If it is, add clicks at other times, with all of the body in view.",
            )

    def _usual_size(self) -> tuple[float, float]:
        """The area and the length of the bodies that are all in the picture, if any are."""
        outlined = [(x.outlines[n].cut_off, x.body(n)) for x in self.sittings for n in x.outlines]
        bodies = [body for cut_off, body in outlined if not cut_off] or [body for _, body in outlined]
        area, radius = np.median([shapely.area(bodies), shapely.minimum_bounding_radius(bodies)], axis=1)
        return float(area), float(2 * radius)


def _step_for(size: float) -> int:
    return max(1, round(size / BODY_SIZE))


@contextmanager
def _one_thread_each() -> Iterator[ThreadPoolExecutor]:
    """Threads that share a task stall whenever another program takes a core, so each task gets one."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    aside = ThreadPoolExecutor(1)
    try:
        with threadpool_limits(1):
            yield aside
    finally:
        aside.shutdown(cancel_futures=True)
        torch.set_num_threads(before)


def _outline_clicks(teacher: Teacher, frames: Frames) -> dict[float, Ballot]:
    found = {}
    for time_s, clicks in frames.clicks.items():
        if inside := frames.places(time_s, animal=True):
            ballot = from_click(teacher, frames.still(time_s), inside, frames.places(time_s, animal=False))
            if ballot is None:
                raise fault(
                    frames.footage,
                    next(click for click in clicks if click.animal),
                    "is on nothing that has the outline of an animal. Point at the middle of the body, at a time "
                    "when all of it shows. All the clicks on the animal in one frame must be on the same one.",
                )
            found[time_s] = ballot
    return found


def _worth(outline: Proposal) -> float:
    """As an example of the whole animal."""
    return outline.merit * outline.body.area**0.5 * (0.5 if outline.cut_off else 1)


def _weakest(sittings: Sequence[Sitting], tracker: Tracker, count: int) -> list[tuple[Sitting, int]]:
    """The frames in which the student does worst, and which are least like those that have been outlined.

    Frames whose outline is in doubt come first.
    """
    frames = [(x, n) for x in sittings for n in range(len(x.times_s))]
    weakness, traits = np.ones(len(frames)), np.zeros((len(frames), 6))
    for row, (sitting, number) in enumerate(frames):
        traits[row, :2] = 2 * number / len(sitting.times_s), 2 * sittings.index(sitting)
        if seen := sitting.sightings.bodies[number]:
            body, centred = seen[0], seen[0].edge - seen[0].centre
            doubts = 2 * (1 - body.soundness) + abs(np.log(body.area / tracker.area)) + 0.3 * (len(seen) > 1)
            weakness[row] = min(1, 0.15 + doubts)
            place, axis = body.centre / tracker.length / 2, np.sum(centred**2) / np.sum(np.abs(centred) ** 2)
            traits[row, 2:] = place.real, place.imag, axis.real, axis.imag
    apart = np.linalg.norm(traits[:, None] - traits, axis=2)
    done = [row for row, (sitting, number) in enumerate(frames) if number in sitting.asked]
    chosen = [row for row, (x, number) in enumerate(frames) if number in x.outlines and row not in done]
    chosen = chosen[: count // 2]
    for _ in range(min(count, len(frames) - len(done)) - len(chosen)):
        chosen.append(int(np.argmax(weakness * np.sqrt(apart[:, done + chosen].min(axis=1, initial=9)))))
    return [frames[row] for row in chosen]
