"""From a study's files to what its assay works on."""

from dataclasses import dataclass
from typing import Any

from ethotrace.assays.base import Experiment
from ethotrace.errors import InputError
from ethotrace.io.tracks import read_track
from ethotrace.io.video import is_video
from ethotrace.jobs import Runner
from ethotrace.model import Recording, Track
from ethotrace.shape.model import ShapeModel
from ethotrace.study.folder import Study
from ethotrace.vision.pipeline import track_videos
from ethotrace.vision.tracked import TrackedVideo


@dataclass(frozen=True)
class Loaded:
    experiment: Experiment[Any]
    problems: dict[str, str]  # by recording: why it had to be left out
    notes: list[str]

    @property
    def left_out(self) -> list[str]:
        return [f"Recording {name} was left out: {why}" for name, why in self.problems.items()]


def load(study: Study, runner: Runner) -> Loaded:
    """Read or track every recording. One that fails does not hold up the others."""
    included = [recording for recording in study.recordings if not recording.exclusion]
    if not included:
        raise InputError(
            f"{study.folder / 'recordings.csv'} excludes every recording. Empty some `exclude` cells."
        )
    problems = {r.id: problem for r in included if (problem := _unusable(study, r))}
    usable = [recording for recording in included if recording.id not in problems]
    filmed = [recording for recording in usable if is_video(recording.files[0])]
    videos: dict[str, TrackedVideo] = {}
    for recording, video in zip(
        filmed, track_videos(filmed, study.cache, runner, trained_shape(study)), strict=True
    ):
        if isinstance(video, InputError):
            problems[recording.id] = str(video)
        elif not video.observed.total_s:
            problems[recording.id] = video.notes[-1]
        else:
            videos[recording.id] = video
    tracks: dict[str, Track] = {}
    for recording in runner.each("Reading tracks", [] if study.assay.needs_outlines else usable):
        try:
            if recording.id not in problems:
                filmed_in = videos.get(recording.id)
                tracks[recording.id] = filmed_in.track() if filmed_in else read_track(recording.files[0])
        except InputError as error:
            problems[recording.id] = str(error)
    kept = [recording for recording in included if recording.id not in problems]
    if not kept:
        raise InputError("\n".join(f"Recording {name}: {why}" for name, why in list(problems.items())[:10]))
    names, labels = {recording.id for recording in study.recordings}, study.journal.labels()
    notes = [f"{name}: {note}" for name, video in videos.items() for note in video.notes]
    if strays := sorted({label.recording for label in labels} - names):
        notes.append(
            f"Labels were not used for recordings that recordings.csv does not list: {', '.join(strays)}."
        )
    kept_names = {recording.id for recording in kept}
    labels = [label for label in labels if label.recording in kept_names]
    return Loaded(
        Experiment(study.settings, kept, tracks, videos, labels, study.cache, runner), problems, notes
    )


def trained_shape(study: Study) -> ShapeModel | None:
    stored = study.model("shape")
    return ShapeModel(**stored.arrays) if stored else None


def _unusable(study: Study, recording: Recording) -> str | None:
    first = recording.files[0]
    if not first.is_file():
        return f"{first} does not exist. Correct the `file` column of recordings.csv."
    if not all(map(is_video, recording.files)):
        if len(recording.files) > 1:
            return f"The pattern of recording {recording.id} matches several files, and not only videos. Narrow it."
        if study.assay.needs_outlines:
            return f"{first} is not a video, and the {study.settings.assay} assay needs one."
    return study.assay.check(study.settings, recording)
