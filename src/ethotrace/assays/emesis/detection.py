"""From a recording's bouts to its episodes; and the recordings with what people said about them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ethotrace.assays.emesis.bouts import Band
from ethotrace.assays.emesis.candidates import Candidates, find_candidates
from ethotrace.assays.emesis.cascade import Cascade
from ethotrace.assays.emesis.episode import NOT_EMESIS, VOCABULARY, amplitude_of
from ethotrace.assays.emesis.network import Network
from ethotrace.assays.emesis.settings import Detection, EmesisSettings
from ethotrace.assays.emesis.verdicts import Verdicts
from ethotrace.assays.experiment import Experiment
from ethotrace.model import Intervals, Recording, Span, Spans
from ethotrace.scoring.matching import LATEST_PRESS_S
from ethotrace.vision.tracked import TrackedVideo

PANTING_COUNT, PANTING_AMPLITUDE = 12, 0.015  # a run that is both longer and shallower is breathing

Cages = Experiment[EmesisSettings]


@dataclass(frozen=True)
class Subject:
    """One recording, with its bouts and what people said about them."""

    recording: Recording
    video: TrackedVideo
    candidates: Candidates
    verdicts: Verdicts
    window: Intervals  # the part that is analysed

    @property
    def animal(self) -> str:
        return self.recording.individual

    @cached_property
    def watched(self) -> Intervals:
        """The time that a person scored throughout, as far as there is video of it."""
        return (
            self.verdicts.watched
            & self.window
            & Intervals.of((part.offset_s, part.end_s) for part in self.video.footage.parts)
        )


def candidates_of(data: Cages, model: Cascade) -> dict[str, Candidates]:
    every = data.whole.once(_all_candidates, model.band, model.network)
    return {recording.id: every[recording.id] for recording in data.recordings}


def _all_candidates(data: Cages, band: Band, network: Network) -> dict[str, Candidates]:
    videos = {recording.id: data.videos[recording.id] for recording in data.recordings}
    return dict(zip(videos, find_candidates(list(videos.values()), band, network, data.runner), strict=True))


def window_of(data: Cages, recording: Recording) -> Intervals:
    first_seen_s = float(data.videos[recording.id].observed.start_s.min(initial=np.inf))
    return Intervals.of([recording.window_s(first_seen_s, data.settings.duration_s)])


def subjects_of(data: Cages, labels: Spans, model: Cascade) -> list[Subject]:
    candidates, subjects = candidates_of(data, model), []
    for recording in data.recordings:
        video, bouts = data.videos[recording.id], candidates[recording.id]
        window = window_of(data, recording)
        usable = Spans(
            x for x in labels.of(recording.id) if x.start_s <= video.footage.duration_s + LATEST_PRESS_S
        )
        verdicts = Verdicts.of(usable, bouts, model)
        subjects.append(
            Subject(
                recording,
                video,
                bouts,
                replace(verdicts, episodes=verdicts.episodes.centred_in(window)),
                window,
            )
        )
    return subjects


def detect(candidates: Candidates, model: Cascade, settings: Detection) -> Spans:
    """The episodes; and labelled `not_emesis`, the near misses and isolated retches that are worth a look."""
    found = []
    for bout, _ in model.best_bouts(candidates):
        retches = len(bout.events_s)
        panting = retches > PANTING_COUNT and amplitude_of(bout) < PANTING_AMPLITUDE
        counts = bout.confidence >= settings.threshold and retches >= settings.least_retches and not panting
        found.append(bout if counts else replace(bout, label=NOT_EMESIS))
    return Spans(found, vocabulary=VOCABULARY)


def of_recordings(data: Cages, found: Iterable[Iterable[Span]]) -> Spans:
    """The spans of each of the recordings in turn, under its name, as far as they lie in its window."""
    spans, observed = list[Span](), {}
    for recording, own in zip(data.recordings, found, strict=True):
        window = window_of(data, recording)
        spans += Spans(replace(span, recording=recording.id) for span in own).centred_in(window)
        observed[recording.id] = data.videos[recording.id].observed & window
    return Spans(spans, observed, VOCABULARY)
