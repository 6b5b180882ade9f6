"""The bodies of a study's animals with their labels, as the detector of behaviours is given them."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Self

import numpy as np

from ethotrace.assays.ethogram.bodies import Body
from ethotrace.assays.ethogram.features import Description
from ethotrace.assays.experiment import Experiment
from ethotrace.errors import InputError
from ethotrace.jobs import Runner
from ethotrace.model import SCORED, Arena, Array, Intervals, Recording, Spans
from ethotrace.model.projection import Projection
from ethotrace.paths.visits import beyond_zone

AROUND_S = 1.0  # the frames this near to a bout teach the most, and are sampled as densely as the bout
MOST_FRAMES = 12_000  # that are kept of those, and again of all the rest


@dataclass(frozen=True, eq=False)
class Examples:
    """Frames from the labelled time of one recording."""

    time_s: Array
    features: Array  # (n, features)
    seconds: Array  # for which each stands


@dataclass(frozen=True, eq=False)
class Dataset:
    bodies: Mapping[str, Body]  # by recording
    animals: Mapping[str, str]
    labels: Spans  # whose vocabulary is the behaviours
    seed: int
    runner: Runner = field(default_factory=lambda: Runner(1))
    description: Description = field(
        default_factory=lambda: Description(0)
    )  # this and the examples are for training
    examples: Mapping[str, Examples] = field(default_factory=dict)

    @classmethod
    def of(cls, experiment: Experiment) -> Self:
        bodies = {r.id: experiment.once(_body_of, r.id) for r in experiment.recordings}
        filmed = any(body.filmed for body in bodies.values())  # poses take less time than starting a worker
        runner = experiment.runner if filmed else Runner(1, experiment.runner.progress)
        return cls(bodies, experiment.animals, experiment.behaviours, experiment.seed, runner)

    def only(self, recordings: Set[str]) -> Self:
        return replace(
            self,
            bodies={name: x for name, x in self.bodies.items() if name in recordings},
            labels=self.labels.with_spans(x for x in self.labels if x.recording in recordings),
        )

    def with_examples(self) -> Self:
        """Ready for training. Each fold of a validation takes its examples from these."""
        if self.examples or not self.labels:
            return self
        labelled = [self.bodies[name] for name in self.labels.by_recording]
        description = Description.common_to(self.bodies.values(), labelled)
        times = {name: _near_and_far(own) for name, own in self.labels.by_recording.items()}
        totals_s = np.sum(
            [[(x & self.bodies[name].seen).total_s for x in own] for name, own in times.items()], 0
        )
        strides = np.maximum(np.ceil(totals_s * description.rate_hz / MOST_FRAMES), 1).astype(int).tolist()
        tasks = [(self.bodies[name], *own) for name, own in times.items()]
        found = self.runner.map("Describing", partial(_examples, description, strides), tasks)
        examples = {name: own for name, own in zip(times, found, strict=True) if own}
        return replace(self, description=description, examples=examples, runner=Runner(1))


def _near_and_far(labels: Spans) -> tuple[Intervals, Intervals]:
    marks = [(x.start_s - AROUND_S, x.end_s + AROUND_S) for x in labels if not x.label.startswith(SCORED)]
    near = Intervals.of(marks) & labels.intervals()
    return near, labels.intervals() - near


def _examples(
    description: Description, strides: list[int], task: tuple[Body, Intervals, Intervals]
) -> Examples | None:
    body, near, far = task
    pieces = []
    for start_s, end_s in body.pieces(near | far):
        time_s, _, features = description.of(body, start_s, end_s)
        seconds = np.zeros(len(time_s))
        for times, stride in zip((near, far), strides, strict=True):
            seconds[np.flatnonzero((times & body.seen).contains(time_s))[::stride]] = (
                stride / description.rate_hz
            )
        pieces.append((time_s[seconds > 0], features[seconds > 0], seconds[seconds > 0]))
    return Examples(*map(np.concatenate, zip(*pieces, strict=True))) if pieces else None


def body_faults(experiment: Experiment) -> dict[str, str]:
    """By recording: why no behaviour can be scored in it."""
    faults = {}
    for r in experiment.recordings:
        try:
            if r.id in experiment.tracks and r.id not in experiment.videos:
                experiment.once(_body_of, r.id)
        except InputError as error:
            faults[r.id] = str(error)
    return faults


def analysed_times(experiment: Experiment, recording: Recording) -> Intervals:
    """The part of a recording that its window keeps, from the first sight of the animal."""
    if (track := experiment.tracks.get(recording.id)) is None:
        seen = experiment.videos[recording.id].observed
        return Intervals.of([recording.window_s(seen.start_s[0], experiment.settings.duration_s)])
    return Intervals.of([(track.time_s[0], track.time_s[-1] + np.median(np.diff(track.time_s)))])


def _body_of(experiment: Experiment, name: str) -> Body:
    recording = next(r for r in experiment.recordings if r.id == name)
    arena = recording.arena if recording.arena and recording.arena.width_cm else None
    zones = partial(_beyond_zones, arena, experiment.projections.get(name, Projection())) if arena else None
    if video := experiment.videos.get(name):
        return Body.of_video(video, analysed_times(experiment, recording), zones)
    return Body.of_track(experiment.tracks[name], arena.cm_per_unit if arena else None, zones)


def _beyond_zones(arena: Arena, to_arena: Projection, places: Array) -> dict[str, Array]:
    xy_cm = arena.to_cm(to_arena(np.c_[places.real, places.imag]))
    return {name: beyond_zone(arena, shapes)(xy_cm) for name, shapes in arena.shapes_of_zones.items()}
