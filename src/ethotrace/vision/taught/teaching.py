"""From clicks to a tracker. The teacher outlines the frames in which the student is weakest, round by round."""

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import shapely
import torch

from ethotrace.vision.taught.examples import batches
from ethotrace.vision.taught.sitting import Frames, Sitting
from ethotrace.vision.taught.teacher import Teacher
from ethotrace.vision.taught.tracker import Tracker
from ethotrace.vision.taught.training import Student

BODY_SIZE = 20  # the root of the body's area in the network's pixels
ROUNDS = (
    (120, 0),
    (200, 6),
    (250, 7),
    (250, 7),
    (400, 0),
)  # steps of the student, and frames for the teacher meanwhile


def taught(material, runner) -> Tracker:
    torch.set_num_threads(1)
    teacher = Teacher()
    recordings = [Frames.of(*x, max(24, 120 // len(material))) for x in material]
    rng, student = np.random.default_rng(0), Student()
    t = time.time()
    clicked = [frames.outline_clicks(teacher) for frames in recordings]
    sizes = [
        x.winner().body.area ** 0.5 * frames.view.step
        for frames, own in zip(recordings, clicked, strict=True)
        for x in own.values()
    ]
    step = max(1, round(np.median(sizes) / BODY_SIZE))
    sittings = [Sitting(frames, own, step) for frames, own in zip(recordings, clicked, strict=True)]
    video = recordings[0].footage.parts[0].video
    tracker = None
    with ThreadPoolExecutor(1) as aside:
        for steps, count in ROUNDS:
            print(f"\n t={time.time() - t:.1f}", end=" ")
            bodies = [x.body(n) for x in sittings for n in x.outlines if not x.outlines[n].cut_off]
            bodies = bodies or [x.body(n) for x in sittings for n in x.outlines]
            area, length = np.median(
                [[x.area, 2 * shapely.minimum_bounding_radius(x)] for x in bodies], axis=0
            )
            known = [outline for x in sittings for outline in x.outlines.values()]
            asked = []
            if tracker:
                for sitting in sittings:
                    sitting.review(tracker := replace(tracker, area=area, length=length))
                    sitting.choose_again(area)
                asked = [
                    (x, n, aside.submit(x.ask, teacher, n, tracker, known))
                    for x, n in _weakest(sittings, tracker, count)
                ]
            lessons = [lesson for x in sittings for lesson in x.lessons(area**0.5)]
            floors = [floor for x in sittings for floor in x.floors()]
            network = student.learn(batches(lessons, floors, area**0.5, steps, rng), steps)
            tracker = Tracker(network, (video.width, video.height), step, float(area), float(length))
            for sitting, number, answer in asked:
                sitting.asked.add(number)
                if ballot := answer.result():
                    sitting.ballots[number], sitting.outlines[number] = ballot, ballot.winner()
    print(f"\n t={time.time() - t:.1f}", end=" ")
    return tracker


def _weakest(sittings: Sequence[Sitting], tracker: Tracker, count: int) -> list[tuple[Sitting, int]]:
    """The frames in which the student does worst, and which are least like those that have been outlined."""
    frames = [(x, n) for x in sittings for n in range(len(x.times_s))]
    weakness, traits = np.ones(len(frames)), np.zeros((len(frames), 6))
    for row, (sitting, number) in enumerate(frames):
        traits[row, :2] = 2 * number / len(sitting.times_s), sittings.index(sitting)
        if seen := sitting.sightings.bodies[number]:
            body, centred = seen[0], seen[0].edge - seen[0].centre
            weakness[row] = min(
                1,
                0.15
                + 2 * (1 - body.soundness)
                + abs(np.log(body.area / tracker.area))
                + 0.3 * (len(seen) > 1),
            )
            axis = np.sum(centred**2) / np.sum(np.abs(centred) ** 2)
            traits[row, 2:] = (
                body.centre.real / tracker.length / 2,
                body.centre.imag / tracker.length / 2,
                axis.real,
                axis.imag,
            )
    apart = np.linalg.norm(traits[:, None] - traits, axis=2)
    done = [row for row, (sitting, number) in enumerate(frames) if number in sitting.asked]
    chosen = []
    for _ in range(min(count, len(frames) - len(done))):
        chosen.append(int(np.argmax(weakness * np.sqrt(apart[:, done + chosen].min(axis=1)))))
    return [frames[row] for row in chosen]
