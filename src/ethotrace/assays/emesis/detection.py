"""Either method applied to a study's videos."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ethotrace.assays.base import Experiment
from ethotrace.assays.emesis.candidates import Candidates, find_candidates
from ethotrace.assays.emesis.classifier import Classifier
from ethotrace.assays.emesis.episode import Episode
from ethotrace.assays.emesis.settings import Detection, EmesisSettings
from ethotrace.assays.emesis.verdicts import LATEST_S, Verdicts
from ethotrace.model import Bundle, Intervals, Recording
from ethotrace.vision.tracked import TrackedVideo

PANTING_COUNT, PANTING_AMPLITUDE = 12, 0.015  # a run that is both longer and shallower is breathing


@dataclass(frozen=True)
class Subject:
    """One recording, with its bouts and what people said about them."""

    recording: Recording
    video: TrackedVideo
    candidates: Candidates
    scoring: Verdicts

    @property
    def animal(self) -> str:
        return self.recording.animal or self.recording.id

    @cached_property
    def watched(self) -> Intervals:
        """The spans that a person scored throughout, as far as there is video of them."""
        return Intervals.of(
            (max(start, part.offset_s), min(end, part.end_s))
            for start, end in self.scoring.watched.pairs()
            for part in self.video.footage.parts
            if start < part.end_s and part.offset_s < end
        )


def classifier_for(settings: Detection, trained: Bundle | None = None) -> Classifier:
    """The trained classifier or else the built-in one, with any range of rates that the settings state."""
    classifier = Classifier.from_bundle(trained) if trained else Classifier.built_in()
    return classifier.at(settings.rate_hz or classifier.band)


def subjects_of(experiment: Experiment[EmesisSettings], classifier: Classifier) -> list[Subject]:
    videos = [experiment.videos[recording.id] for recording in experiment.recordings]
    found = find_candidates(videos, classifier.band, experiment.runner)
    subjects = []
    for recording, video, bouts in zip(experiment.recordings, videos, found, strict=True):
        own = [label for label in experiment.labels if label.recording == recording.id]
        usable = [label for label in own if label.start_s <= video.footage.duration_s + LATEST_S]
        subjects.append(Subject(recording, video, bouts, Verdicts.of(usable, bouts, classifier)))
    return subjects


def counts(reading: Episode, settings: Detection) -> bool:
    panting = len(reading.retches_s) > PANTING_COUNT and reading.amplitude < PANTING_AMPLITUDE
    return (
        reading.confidence >= settings.threshold
        and len(reading.retches_s) >= settings.least_retches
        and not panting
    )


def detect(
    candidates: Candidates, classifier: Classifier, settings: Detection
) -> tuple[Sequence[Episode], Sequence[Episode]]:
    """The episodes, and the near misses and isolated retches that are worth a person's look."""
    readings = classifier.best_bouts(candidates)
    doubtful = [
        x
        for x in readings
        if not counts(x, settings)
        and x.confidence >= (0.05 if len(x.retches_s) >= settings.least_retches else 0.3)
    ]
    return [x for x in readings if counts(x, settings)], doubtful
