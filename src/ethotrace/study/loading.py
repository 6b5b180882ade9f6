"""From a study's files to what its assay works on, with every problem met on the way."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from ethotrace.assays.ethogram.dataset import body_faults
from ethotrace.assays.experiment import Experiment
from ethotrace.errors import InputError
from ethotrace.io.access import is_missing, why_unreadable
from ethotrace.io.parts import missing_parts
from ethotrace.io.video import is_video
from ethotrace.jobs import Runner
from ethotrace.model import Arena, Recording, Spans, Track
from ethotrace.model.names import listed
from ethotrace.model.projection import Projection
from ethotrace.paths.registration import levelled, placed
from ethotrace.study.aligning import in_picture, to_drawing
from ethotrace.study.consistency import design_doubts, design_faults, label_doubts
from ethotrace.study.counting import Labels
from ethotrace.study.folder import StudyFolder
from ethotrace.study.rigs import pointing_notes
from ethotrace.study.trackers import pointed
from ethotrace.study.tracks import CleanTrack, clean_track, with_arena
from ethotrace.vision.pipeline import footage_of, track_videos
from ethotrace.vision.taught.tracker import Tracker
from ethotrace.vision.tracked import TrackedVideo
from ethotrace.vision.view import View

Depth = Literal["open", "cached", "track"]
"""How far videos are taken: only opened, or read from the cache, which both take moments; or tracked, for hours."""
NO_POINTS = Track(np.empty(0), np.empty((0, 2)))  # a video has no fixed ones
_HOW_TO_POINT = "In a study, the command that points is `ethotrace teach STUDY --recording ID --animal X Y`."


@dataclass(frozen=True)
class Loaded:
    experiment: Experiment[Any]
    problems: dict[str, str]  # by recording: why it had to be left out
    design_faults: list[str]  # with any, groups are not compared
    notes: list[str]
    labels: Labels
    included: Sequence[Recording]  # all but the excluded, with their arenas and phases

    @property
    def faults(self) -> list[str]:
        return [
            *self.design_faults,
            *(f"{who} cannot be analysed: {why}" for who, why in _grouped(self.problems)),
        ]


@dataclass
class _Contents:
    """What has been read so far, by recording. A recording with a problem takes no further part."""

    problems: dict[str, str] = field(default_factory=dict)
    videos: dict[str, TrackedVideo] = field(default_factory=dict)
    tracks: dict[str, CleanTrack] = field(default_factory=dict)
    ends_s: dict[str, float] = field(default_factory=dict)
    arenas: dict[str, Arena | None] = field(default_factory=dict)  # level, and as they lie in each recording
    projections: dict[str, Projection] = field(default_factory=dict)  # to those, from videos' pictures
    taught: set[str] = field(default_factory=set)

    def sound(self, recordings: Sequence[Recording]) -> list[Recording]:
        return [recording for recording in recordings if recording.id not in self.problems]

    def notes(self) -> list[str]:
        doubts = {name: "; ".join(own.doubts) for name, own in self.tracks.items() if own.doubts}
        filmed = [f"{name}: {note}" for name, video in self.videos.items() for note in video.notes]
        return [*filmed, *(f"{who}: {doubt}." for who, doubt in _grouped(doubts))]


def load(study: StudyFolder, runner: Runner, labels: Labels | None = None) -> Loaded:
    """Read or track every recording. One that fails does not hold up the others. The `labels` may be read already."""
    loaded, notes = inspect(study, runner, "track", labels), pointing_notes(study)
    if not loaded.experiment.recordings:
        nothing = f"{study.folder / 'recordings.csv'} excludes every recording. Empty some `exclude` cells."
        raise InputError("\n".join([*loaded.faults, *notes]) if loaded.faults else nothing)
    return replace(loaded, notes=[*notes, *loaded.notes])


def inspect(study: StudyFolder, runner: Runner, depth: Depth, labels: Labels | None = None) -> Loaded:
    """The same, for a study of which nothing may be readable yet."""
    included = study.with_phases([with_arena(study, r) for r in study.included])
    contents = _read(study, included, runner, depth)
    labels = labels or Labels.of(study)
    contents.problems |= {r.id: why for r in contents.sound(included) if (why := labels.problems.get(r.id))}
    experiment = _experiment(study, contents.sound(included), contents, labels, runner)
    found = dict(study.assay.check_data(experiment)) if study.assay.check_data else {}
    if found := found | (body_faults(experiment) if labels.has_behaviours else {}):
        contents.problems |= found
        experiment = _experiment(study, contents.sound(included), contents, labels, runner)
    faults = design_faults(included, study.settings.compare, study.cache, experiment.tracks)
    try:
        design = study.design_of(experiment.recordings)
    except InputError as error:
        design = study.design_of(experiment.recordings, declared_order=False)
        faults += [str(error)] * (len(design.levels) > 1)
    notes = [
        *design_doubts(included),
        *contents.notes(),
        *labels.notes(),
        *label_doubts([label for _, label in labels.keyed], contents.ends_s),
    ]
    return Loaded(experiment.completed(design=design), contents.problems, faults, notes, labels, included)


def _read(study: StudyFolder, recordings: Sequence[Recording], runner: Runner, depth: Depth) -> _Contents:
    contents = _Contents({r.id: problem for r in recordings if (problem := _unusable(study, r))})
    filmed = []
    for recording in contents.sound(recordings):
        try:
            if is_video(recording.files[0]) and depth != "open":
                filmed.append(in_picture(study, recording))
        except InputError as error:
            contents.problems[recording.id] = str(error)
    filmed = pointed(study, filmed) if filmed else []
    tracked = (
        track_videos(filmed, study.cache, runner, study.shape(), anew=depth == "track") if filmed else []
    )
    for recording, video in zip(filmed, tracked, strict=True):
        if isinstance(video, InputError):
            contents.problems[recording.id] = str(video)
        elif not video.observed.total_s:
            contents.problems[recording.id] = f"{video.notes[-1]} {_HOW_TO_POINT}"
        else:
            contents.videos[recording.id] = video
            if Tracker.among(recording.trackers, video.footage.parts[0].video):
                contents.taught.add(recording.id)
    for recording in runner.each("Reading", contents.sound(recordings)):
        try:
            _read_one(study, recording, contents)
        except InputError as error:
            contents.problems[recording.id] = str(error)
    return contents


def _read_one(study: StudyFolder, recording: Recording, contents: _Contents) -> None:
    video = contents.videos.get(recording.id)
    if is_video(recording.files[0]):
        footage = video.footage if video else footage_of(recording, study.cache)
        arena = in_picture(study, recording).arena
        View.of(footage.parts[0].video, arena)  # raises if that is not in the picture
        if recording.arena:
            place = placed(recording.arena, NO_POINTS, str(recording.files[0]), to_drawing(study, recording))
            contents.arenas[recording.id], contents.projections[recording.id] = place.arena, place.projection
        contents.ends_s[recording.id] = footage.duration_s
        if (recording.start_s or 0) >= footage.duration_s:
            raise InputError(
                f"{recording.files[0]} ends at {footage.duration_s:g} s, before its `start_s`. Correct that in "
                "recordings.csv."
            )
        if video is None or study.assay.needs_outlines:
            return
    contents.tracks[recording.id] = own = clean_track(study, recording, video)
    contents.arenas[recording.id] = own.arena
    contents.ends_s[recording.id] = float(own.track.time_s[-1])


def _experiment(
    study: StudyFolder, recordings: list[Recording], contents: _Contents, labels: Labels, runner: Runner
) -> Experiment[Any]:
    names = {recording.id for recording in recordings}
    return Experiment(
        settings=study.settings,
        recordings=[replace(r, arena=contents.arenas.get(r.id)) for r in recordings],
        tracks={name: own.track for name, own in contents.tracks.items()},
        videos=contents.videos,
        taught=contents.taught,
        labels=Spans(
            (label for label in labels.counted if label.recording in names), vocabulary=study.assay.vocabulary
        ),
        cache=study.cache,
        runner=runner,
        paths_of=study.assay.paths,
        ends_s=contents.ends_s,
        events={name: own.events for name, own in contents.tracks.items()},
        models={name: model for name in study.assay.other_models if (model := study.detector(name))},
        behaviours=labels.behaviours.with_spans(x for x in labels.behaviours if x.recording in names),
        projections=contents.projections,
        imported=labels.imported,
        listed_with=[label for label in labels.listed_with() if label.recording in names],
    )


def _unusable(study: StudyFolder, recording: Recording) -> str | None:
    """Why a recording cannot be analysed, as far as that shows without reading it."""
    first = recording.files[0]
    if is_missing(first.parent) and "*" not in str(first.parent):
        return f"The folder {first.parent} does not exist. Move it back, or correct `file` in recordings.csv."
    if is_missing(first):
        return f"{first} does not exist. Correct the `file` column of recordings.csv."
    if problem := next(filter(None, map(why_unreadable, recording.files)), None):
        return problem
    if not all(map(is_video, recording.files)):
        if len(recording.files) > 1:
            return f"The pattern of recording {recording.id} matches several files, and not only videos. Narrow it."
        if study.assay.needs_outlines:
            return f"{first} is not a video, and the {study.settings.assay} assay needs one."
    if problem := missing_parts(recording.files, recording.gaps_s, "`gaps_s` in recordings.csv"):
        return problem
    return study.assay.check(replace(recording, arena=recording.arena and levelled(recording.arena).arena))


def _grouped(problems: Mapping[str, str]) -> list[tuple[str, str]]:
    """Each problem once, after the recordings that have it."""
    having = defaultdict(list)
    for name, problem in problems.items():
        having[problem].append(name)
    return [(f"Recording {listed(names, 3)}", problem) for problem, names in having.items()]
