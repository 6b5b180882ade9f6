"""From a study's files to what its assay works on, with every problem met on the way."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from ethotrace.assays.base import Experiment
from ethotrace.errors import InputError
from ethotrace.io.access import is_missing, why_unreadable
from ethotrace.io.tracks import ReadOptions, read_export
from ethotrace.io.video import is_video
from ethotrace.jobs import Runner
from ethotrace.model import Arena, Array, Recording, Track
from ethotrace.model.names import listed
from ethotrace.paths.quality_checks import screen
from ethotrace.shape.model import ShapeModel
from ethotrace.study import window
from ethotrace.study.consistency import design_doubts, design_faults, label_doubts
from ethotrace.study.folder import Study
from ethotrace.vision.pipeline import footage_of, track_videos
from ethotrace.vision.tracked import TrackedVideo
from ethotrace.vision.view import View


@dataclass(frozen=True)
class Loaded:
    experiment: Experiment[Any]
    problems: dict[str, str]  # by recording: why it had to be left out
    design_faults: list[str]  # with any, groups are not compared
    notes: list[str]

    @property
    def faults(self) -> list[str]:
        return [
            *self.design_faults,
            *(f"{who} cannot be analysed: {why}" for who, why in grouped(self.problems)),
        ]


def grouped(problems: Mapping[str, str]) -> list[tuple[str, str]]:
    """Each problem once, after the recordings that have it."""
    having = defaultdict(list)
    for name, problem in problems.items():
        having[problem].append(name)
    return [(f"Recording {listed(names, 3)}", problem) for problem, names in having.items()]


def load(study: Study, runner: Runner) -> Loaded:
    """Read or track every recording. One that fails does not hold up the others."""
    loaded = inspect(study, runner, "track")
    if not loaded.experiment.recordings:
        nothing = f"{study.folder / 'recordings.csv'} excludes every recording. Empty some `exclude` cells."
        raise InputError("\n".join(loaded.faults) or nothing)
    return loaded


def inspect(study: Study, runner: Runner, depth: Literal["open", "cached", "track"]) -> Loaded:
    """Videos may be only opened, or taken only from the cache. Either takes moments, and tracking takes hours."""
    included = [recording for recording in study.recordings if not recording.exclusion]
    included = [r if r.arena else replace(r, arena=_stated_arena(study, r)) for r in included]
    problems = {r.id: problem for r in included if (problem := _unusable(study, r))}
    filmed = [r for r in included if r.id not in problems and is_video(r.files[0])]
    videos = {} if depth == "open" else _track(study, filmed, runner, problems, anew=depth == "track")
    notes = [f"{name}: {note}" for name, video in videos.items() for note in video.notes]
    tracks, doubted, ends_s = dict[str, Track](), dict[str, str](), dict[str, float]()
    events: dict[str, Mapping[str, Array]] = {}
    for recording in runner.each("Reading", [r for r in included if r.id not in problems]):
        name, video = recording.id, videos.get(recording.id)
        try:
            if is_video(recording.files[0]):
                footage = video.footage if video else footage_of(recording, study.cache)
                View.of(footage.parts[0].video, recording.arena)
                ends_s[name] = footage.duration_s
                if (recording.start_s or 0) >= footage.duration_s:
                    raise InputError(
                        f"{recording.files[0]} ends at {footage.duration_s:g} s, before its `start_s`. Correct "
                        "that in recordings.csv."
                    )
            if not study.assay.needs_outlines and (video or name not in ends_s):
                tracks[name], events[name], doubts = _screened(study, recording, video)
                ends_s[name] = float(tracks[name].time_s[-1])
                doubted |= {name: "; ".join(doubts)} if doubts else {}
        except InputError as error:
            problems[name] = str(error)
    notes += [f"{who}: {doubt}." for who, doubt in grouped(doubted)]
    entries = study.journal.entries()
    labels, imported = [label for _, label in entries], {label for source, label in entries if source}
    notes += label_doubts(labels, study.recordings, ends_s)

    def of_the_sound() -> Experiment[Any]:
        kept = {r.id: r for r in included if r.id not in problems}
        own = [label for label in labels if label.recording in kept]
        return Experiment(
            study.settings,
            list(kept.values()),
            tracks,
            videos,
            own,
            study.cache,
            runner,
            ends_s,
            events,
            study.model("motifs"),
            imported,
        )

    problems |= study.assay.screen(of_the_sound()) if study.assay.screen else {}
    factors = "group", study.settings.compare.by, *study.settings.compare.strata
    faults = design_faults(included, factors, study.cache)
    return Loaded(of_the_sound(), problems, faults, design_doubts(included) + notes)


def path_of(study: Study, recording: Recording) -> tuple[Track, Arena | None]:
    """One recording's track as a run has it, and its arena. No other recording is read."""
    recording = replace(recording, arena=recording.arena or _stated_arena(study, recording))
    video = None
    if is_video(recording.files[0]):
        (video,) = track_videos([recording], study.cache, Runner(1), trained_shape(study), anew=False)
    if isinstance(video, InputError):
        raise video
    return _screened(study, recording, video)[0], recording.arena


def trained_shape(study: Study) -> ShapeModel | None:
    stored = study.model("shape")
    return ShapeModel(**stored.arrays) if stored else None


def read_options_of(study: Study, recording: Recording) -> ReadOptions:
    """The study's way of reading exports, with what the recording's own row says."""
    own = {"fps": recording.fps, **recording.read_options} if recording.fps else recording.read_options
    return ReadOptions.model_validate(study.settings.tracks.model_dump() | dict(own))


def _stated_arena(study: Study, recording: Recording) -> Arena | None:
    """The geometry in a file's own header, for a study that gives none. Any fault is met when it is read."""
    try:
        return (
            None
            if is_video(recording.files[0])
            else read_export(recording.files[0], read_options_of(study, recording)).arena
        )
    except (InputError, OSError):
        return None


def _track(
    study: Study, filmed: list[Recording], runner: Runner, problems: dict[str, str], *, anew: bool
) -> dict[str, TrackedVideo]:
    videos = {}
    for recording, video in zip(
        filmed, track_videos(filmed, study.cache, runner, trained_shape(study), anew=anew), strict=True
    ):
        if isinstance(video, InputError):
            problems[recording.id] = str(video)
        elif not video.observed.total_s:
            problems[recording.id] = video.notes[-1]
        else:
            videos[recording.id] = video
    return videos


def _screened(
    study: Study, recording: Recording, video: TrackedVideo | None
) -> tuple[Track, Mapping[str, Array], list[str]]:
    export = None if video else read_export(recording.files[0], read_options_of(study, recording))
    track = export.track if export else video.track()  # type: ignore[union-attr]
    track = window.cut(track, recording)
    screened = screen(track, recording.arena, export.unit if export else None, str(recording.files[0]))
    read = (
        [note.removeprefix(f"{recording.files[0]}: ").rstrip(".") for note in export.notes] if export else []
    )
    events = {
        kind: time_s[window.inside(time_s, recording.start_s, recording.end_s)]
        for kind, time_s in (export.events if export else {}).items()
    }
    return window.from_start(screened.track, recording.start_s), events, [*read, *screened.doubts]


def _unusable(study: Study, recording: Recording) -> str | None:
    first = recording.files[0]
    if is_missing(first.parent) and "*" not in str(first.parent):
        return f"The folder {first.parent} does not exist. Move it back, or correct `file` in recordings.csv."
    if is_missing(first):
        return f"{first} does not exist. Correct the `file` column of recordings.csv."
    if problem := next(filter(None, map(why_unreadable, recording.files)), None):
        return problem
    if study.assay.needs_outlines and (recording.start_s or recording.end_s):
        return (
            f"The {study.settings.assay} assay analyses whole videos. Empty `start_s` and `end_s` in "
            "recordings.csv, and trim the video if a part must be left out."
        )
    if not all(map(is_video, recording.files)):
        if len(recording.files) > 1:
            return f"The pattern of recording {recording.id} matches several files, and not only videos. Narrow it."
        if study.assay.needs_outlines:
            return f"{first} is not a video, and the {study.settings.assay} assay needs one."
    return study.assay.check(study.settings, recording)
