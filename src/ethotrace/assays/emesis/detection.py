"""Either method applied to a study's videos."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ethotrace.assays.base import Experiment
from ethotrace.assays.emesis.candidates import Candidates, find_candidates
from ethotrace.assays.emesis.episode import Episode
from ethotrace.assays.emesis.judge import Judge
from ethotrace.assays.emesis.scoring import LATEST_S, Scoring
from ethotrace.assays.emesis.settings import Detection, EmesisSettings
from ethotrace.model import Bundle, Intervals, Recording
from ethotrace.vision.tracked import TrackedVideo

PANTING_COUNT, PANTING_AMPLITUDE = 12, 0.015  # a run that is both longer and shallower is breathing


@dataclass(frozen=True)
class Subject:
    """One recording, with its bouts and what people said about them."""

    recording: Recording
    video: TrackedVideo
    candidates: Candidates
    scoring: Scoring

    @property
    def animal(self) -> str:
        return self.recording.animal or self.recording.id

    @cached_property
    def watched(self) -> Intervals:
        """The spans that a person scored throughout, as far as there is video of them."""
        return Intervals.union(
            (max(start, part.offset_s), min(end, part.end_s))
            for start, end in self.scoring.watched.spans()
            for part in self.video.footage.parts
            if start < part.end_s and part.offset_s < end
        )


def judge_for(settings: Detection, trained: Bundle | None = None) -> Judge:
    """The trained judge or else the built-in one, with any range of rates that the settings state."""
    judge = Judge.unbundle(trained) if trained else Judge.built_in()
    return judge.at(settings.rate_hz or judge.band)


def subjects_of(experiment: Experiment[EmesisSettings], judge: Judge) -> list[Subject]:
    videos = [experiment.videos[recording.id] for recording in experiment.recordings]
    found = find_candidates(videos, judge.band, experiment.runner)
    subjects = []
    for recording, video, bouts in zip(experiment.recordings, videos, found, strict=True):
        own = [label for label in experiment.labels if label.recording == recording.id]
        usable = [label for label in own if label.start_s <= video.footage.duration_s + LATEST_S]
        subjects.append(Subject(recording, video, bouts, Scoring.of(usable, bouts, judge)))
    return subjects


def counts(reading: Episode, settings: Detection) -> bool:
    panting = len(reading.retches_s) > PANTING_COUNT and reading.amplitude < PANTING_AMPLITUDE
    return (
        reading.confidence >= settings.threshold
        and len(reading.retches_s) >= settings.least_retches
        and not panting
    )


def detect(
    candidates: Candidates, judge: Judge, settings: Detection
) -> tuple[Sequence[Episode], Sequence[Episode]]:
    """The episodes, and the near misses and isolated retches that are worth a person's look."""
    readings = judge.readings(candidates)
    doubtful = [
        x
        for x in readings
        if not counts(x, settings)
        and x.confidence >= (0.05 if len(x.retches_s) >= settings.least_retches else 0.3)
    ]
    return [x for x in readings if counts(x, settings)], doubtful
