"""Looking at how a recording was tracked."""

import math
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import cv2

from ethotrace.api.outcome import Outcome, PathLike, output_path
from ethotrace.api.sources import Videos, as_source, recording_of, scratch, tracked, with_tracker
from ethotrace.api.study import study_in
from ethotrace.assays.base import EventViewer
from ethotrace.assays.registry import FOR_LONE_VIDEO, assay_named
from ethotrace.errors import InputError
from ethotrace.io.atomic import replacing
from ethotrace.io.encode import write_video
from ethotrace.io.video import is_video
from ethotrace.jobs import Progress, Runner
from ethotrace.study.aligning import as_tracked
from ethotrace.study.folder import StudyFolder
from ethotrace.vision import drawing
from ethotrace.vision.pipeline import footage_of, track_videos
from ethotrace.vision.tracked import TrackedVideo

LONGEST_OVERLAY_S = 3600


def sheet(
    source: Videos,
    output: PathLike | None = None,
    *,
    recording: str | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Outcome:
    """Draw a contact sheet to see that tracking is right: the path, outlined frames, the worst fits and absences.

    Parameters
    ----------
    source : str, Path, sequence of them, or Source
        One recording's videos; or a study, with `recording`.
    output : str or Path, optional
        The PNG file to write. Without one, the picture is the outcome's `media`, which a notebook shows.
    recording : str, optional
        Which recording of the study.
    workers, progress
        As for `read_video`.

    Returns
    -------
    Outcome

    Examples
    --------
    >>> et.sheet("cage.mp4", workers=1).media[1:4]
    b'PNG'
    """
    path = output_path(output, ".png", [])
    with _opened(source, recording, path, Runner(workers, progress), (0, math.inf)) as (video, _):
        picture = drawing.contact_sheet(video)
    content, headline = (
        cv2.imencode(".png", picture)[1].tobytes(),
        "The nose is orange and the tail base blue.",
    )
    if path is None:
        return Outcome(headline, video.notes, media=content)
    with replacing(path) as draft:
        draft.write_bytes(content)
    return Outcome(headline, video.notes, where=f"The contact sheet is {path}")


def overlay(
    source: Videos,
    output: PathLike | None = None,
    *,
    start_s: float = 0,
    end_s: float | None = None,
    recording: str | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Outcome:
    """Draw the outline on a span of video. Only that span is tracked.

    Beneath the picture runs the signal in which brief events show, such as retches, if the study's assay has such
    events. A video with no study gets it if its frames come often enough to show them.

    Parameters
    ----------
    source, recording, workers, progress
        As for `sheet`.
    output : str or Path, optional
        The MP4 file to write. Without one, the video is the outcome's `media`, which a notebook shows.
    start_s, end_s : float
        Seconds into the recording. The span is a minute by default, and an hour at most.

    Returns
    -------
    Outcome

    Examples
    --------
    >>> et.overlay("cage.mp4", "look.mp4", start_s=1, end_s=2, workers=1).where
    'The overlay is look.mp4'
    """
    end_s = start_s + 60 if end_s is None else end_s
    if not 0 <= start_s < end_s <= start_s + LONGEST_OVERLAY_S:
        raise InputError(
            f"{start_s:g} s to {end_s:g} s is not a span of at most an hour. Change the start or end."
        )
    path, runner = output_path(output, ".mp4", []), Runner(workers, progress)
    with _opened(source, recording, path, runner, (start_s, end_s)) as (video, study):
        outlines, frame_s = video.outlines(start_s, end_s), video.footage.frame_s
        if not len(outlines):
            raise InputError(
                f"The recording has no frames from {start_s:g} s to {end_s:g} s. Choose another span."
            )
        viewer, moment = _viewer(study)
        signal, marks_s = (viewer and viewer.scan(outlines, frame_s)) or (None, ())
        steps = runner.each("Drawing", outlines.time_s.tolist())
        pictures = (x for _, x in zip(steps, drawing.overlay(video, outlines, signal, marks_s), strict=False))
        headline = "Drew the outline." + f" Each dot above the signal is a detected {moment}." * (
            signal is not None
        )
        if path:
            write_video(path, pictures, 1 / frame_s)
            return Outcome(headline, where=f"The overlay is {path}")
        with tempfile.TemporaryDirectory() as folder:
            write_video(film := Path(folder) / "overlay.mp4", pictures, 1 / frame_s)
            return Outcome(headline, media=film.read_bytes())


def _viewer(study: StudyFolder | None) -> tuple[EventViewer | None, str]:
    """What shows the assay's brief events, if it has any; and the word for a moment in one."""
    assay = study.assay if study else assay_named(FOR_LONE_VIDEO)
    if assay.events is None:
        return None, ""
    settings = study.settings if study else assay.settings(assay=FOR_LONE_VIDEO)
    return assay.events.viewer(settings, study.detector("default") if study else None), assay.events.moment


@contextmanager
def _opened(
    source: Videos, name: str | None, output: Path | None, runner: Runner, span_s: tuple[float, float]
) -> Iterator[tuple[TrackedVideo, StudyFolder | None]]:
    source = as_source(source)
    study = study_in(source)
    if study and (source.clicks or source.tracker):
        raise InputError(
            f"{study.folder} is a study, which keeps its own clicks and trackers. Give them to `ethotrace teach`."
        )
    if study and name is None:
        raise InputError(f"{study.folder} is a study. Say which recording with --recording.")
    recording = study.recording(name) if study and name else recording_of(source)[0]
    if study and not is_video(recording.files[0]):
        raise InputError(f"{recording.files[0]} is not a video, so there are no frames to show.")
    output_path(
        output,
        output.suffix.lower() if output else "",
        [*recording.files, *filter(None, [recording.background])],
    )
    with nullcontext(study.cache) if study else scratch(output) as cache:
        duration_s = footage_of(recording, cache).duration_s
        if span_s[0] >= duration_s:
            raise InputError(
                f"{recording.files[0]}: the recording ends at {duration_s:.1f} s. Start earlier."
            )
        shape = study.shape() if study else None
        recording = as_tracked(study, recording) if study else with_tracker(recording, source, cache, runner)
        yield tracked(track_videos([recording], cache, runner, shape, span_s=span_s)), study
