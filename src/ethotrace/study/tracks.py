"""One recording's track as a run has it: read, cut to its window, and cleaned."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from ethotrace.errors import InputError
from ethotrace.io.tracks import Export
from ethotrace.io.video import is_video
from ethotrace.jobs import Runner
from ethotrace.model import Arena, Array, Recording, Track
from ethotrace.paths.quality_checks import clean
from ethotrace.paths.registration import placed
from ethotrace.paths.visits import part_doubts
from ethotrace.study import window
from ethotrace.study.aligning import as_tracked, to_drawing
from ethotrace.study.exports import export_of
from ethotrace.study.folder import StudyFolder
from ethotrace.vision.pipeline import track_videos
from ethotrace.vision.tracked import TrackedVideo


@dataclass(frozen=True)
class CleanTrack:
    track: Track
    arena: Arena | None  # in which the track lies, once both are level
    events: Mapping[str, Array]  # times that the tracker logged
    doubts: Sequence[str]


def clean_track(study: StudyFolder, recording: Recording, video: TrackedVideo | None) -> CleanTrack:
    """From the recording's tracked video, or else from its export."""
    source, arena = recording.files[0], recording.arena
    export = Export(video.track(points=True), "video") if video else export_of(study, recording)
    track = window.cut(export.track, recording)
    if arena:
        place = placed(arena, track, str(source), to_drawing(study, recording))
        track, arena = place.moved(track), place.arena
    cleaned = clean(track, arena, str(source), every_frame=bool(video))
    notes = [note.removeprefix(f"{source}: ").rstrip(".") for note in export.notes]
    start_s, end_s = recording.window_s(cleaned.track.observed().time_s[0], study.settings.duration_s)
    events = {kind: time_s[window.inside(time_s, start_s, end_s)] for kind, time_s in export.events.items()}
    track = cleaned.track[window.inside(cleaned.track.time_s, start_s, end_s)]
    if track.seen.sum() < 2:
        raise InputError(
            f"{source} has no path in the first {study.settings.duration_s:g} s. Correct `start_s`."
        )
    return CleanTrack(
        track, arena, events, [*notes, *cleaned.doubts, *(part_doubts(track, arena) if arena else ())]
    )


def track_of(study: StudyFolder, recording: Recording, *, anew: bool = False) -> tuple[Track, Arena | None]:
    """The cleaned track and its arena. No other recording is read. A video is tracked only if asked `anew`."""
    recording, video = with_arena(study, recording), None
    if is_video(recording.files[0]):
        (video,) = track_videos(
            [as_tracked(study, recording)],
            study.cache,
            Runner(None if anew else 1),
            study.shape(),
            anew=anew,
        )
    if isinstance(video, InputError):
        raise video
    own = clean_track(study, recording, video)
    return own.track, own.arena


def with_arena(study: StudyFolder, recording: Recording) -> Recording:
    """If the study gives the recording no arena, it gets the one in its file's header. A fault is met later."""
    if recording.arena is None and not is_video(recording.files[0]):
        with suppress(InputError, OSError):
            return replace(recording, arena=export_of(study, recording).arena)
    return recording
