"""From clicks to a tracker. The teacher outlines the frames in which the student is weakest, round by round."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace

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
from ethotrace.vision.taught.sightings import Samples
from ethotrace.vision.taught.sitting import Sitting
from ethotrace.vision.taught.teacher import Teacher
from ethotrace.vision.taught.tracker import Tracker
from ethotrace.vision.taught.training import Student

BODY_SIZE = 24  # the root of the body's area in the network's pixels
ROUNDS = ((250, 5), (350, 6), (350, 6), (400, 7), (600, 0))  # steps of the student, and frames for the teacher meanwhile


def taught(recordings: Sequence[Frames], runner: Runner) -> Tracker:
    """The teacher works in one thread while the student learns in another. The result is the same every time."""
    with _one_thread_each() as aside:
        teacher, student, rng = Teacher(), Student(), np.random.default_rng(0)
        clicked = [_outline_clicks(teacher, frames) for frames in runner.each("Outlining the animal", recordings)]
        pointed = [(frames, *x) for frames, own in zip(recordings, clicked, strict=True) for x in own.items()]
        size = np.median([ballot.winner().body.area ** 0.5 * frames.view.step for frames, _, ballot in pointed])
        step = max(1, round(size / BODY_SIZE))
        sittings = [
            Sitting(frames, samples, own, step)
            for frames, own in zip(recordings, clicked, strict=True)
            if (samples := Samples.of(frames.taken.values(), frames.view.at_step(step), frames.footage.duration_s))
        ]
        frames, time_s, ballot = max(pointed, key=lambda x: _worth(x[2].winner()))
        shown = [as_example(teacher, frames.still(time_s), ballot.winner())]
        video = frames.footage.parts[0].video
        tracker = Tracker(student.network(), (video.width, video.height), step, *_usual_size(sittings))
        for number, (steps, count) in enumerate(runner.each("Teaching", ROUNDS)):
            for sitting in sittings if number else ():
                sitting.choose_again(tracker.area)
                sitting.review(tracker)
            questions = [
                (x, n, aside.submit(x.ask, teacher, n, x.guesses(n, tracker), tracker.length, shown))
                for x, n in _weakest(sittings, tracker, count)
            ]
            size = tracker.area**0.5
            lessons = [lesson for sitting in sittings for lesson in sitting.lessons(size)]
            floors = [floor for sitting in sittings for floor in sitting.floors()]
            network = student.learn(batches(lessons, floors, size, steps, rng), steps)
            for sitting, frame, answer in questions:
                sitting.take(frame, answer.result())
            area, length = _usual_size(sittings)
            tracker = replace(tracker, network=network, area=area, length=length)
            found = [x.outlines[n] for x, n, _ in questions if n in x.outlines]
            shown = [shown[0], max(found, key=_worth)] if found else shown
            print("\n", __import__("time").strftime("%M:%S"), end=" ")
    __import__("dbg").dump(sittings, lessons, floors, tracker)
    return tracker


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


def _usual_size(sittings: Sequence[Sitting]) -> tuple[float, float]:
    """The area and the length of the bodies that are all in the picture, if any are."""
    outlined = [(x.outlines[n].cut_off, x.body(n)) for x in sittings for n in x.outlines]
    bodies = [body for cut_off, body in outlined if not cut_off] or [body for _, body in outlined]
    return float(np.median(shapely.area(bodies))), float(2 * np.median(shapely.minimum_bounding_radius(bodies)))


def _weakest(sittings: Sequence[Sitting], tracker: Tracker, count: int) -> list[tuple[Sitting, int]]:
    """The frames in which the student does worst, and which are least like those that have been outlined."""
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
    chosen: list[int] = []
    for _ in range(min(count, len(frames) - len(done))):
        chosen.append(int(np.argmax(weakness * np.sqrt(apart[:, done + chosen].min(axis=1)))))
    return [frames[row] for row in chosen]
