"""Looking at how a recording was tracked."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import cv2

from ethotrace.api.outcome import Outcome, PathLike, output_path
from ethotrace.api.sources import Videos, as_source, recording_of, scratch, tracked
from ethotrace.assays.emesis.candidates import Candidates, bouts_in, frame_rate_fault
from ethotrace.assays.emesis.classifier import Classifier
from ethotrace.assays.emesis.detection import classifier_for, detect
from ethotrace.assays.emesis.settings import Detection, EmesisSettings
from ethotrace.assays.emesis.signal import running_signal
from ethotrace.errors import InputError
from ethotrace.io.atomic import replacing
from ethotrace.io.encode import write_video
from ethotrace.io.video import is_video
from ethotrace.io.video.images import numbered_images
from ethotrace.jobs import Progress, Runner
from ethotrace.study.experiment import trained_shape
from ethotrace.study.folder import Study
from ethotrace.vision import drawing
from ethotrace.vision.pipeline import footage_of, track_videos
from ethotrace.vision.tracked import TrackedVideo

LONGEST_OVERLAY_S = 3600


def sheet(
    source: Videos,
    output: PathLike,
    *,
    recording: str | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Outcome:
    """Draw a contact sheet of outlined frames. `source` is a recording's videos, or a study with `recording`."""
    path = output_path(output, ".png", [])
    with _opened(source, recording, path, Runner(workers, progress), (0, math.inf)) as (video, _):
        picture = drawing.contact_sheet(video)
    with replacing(path) as draft:
        draft.write_bytes(cv2.imencode(".png", picture)[1].tobytes())
    return Outcome(f"The contact sheet is {path}. The nose is orange and the tail base blue.", video.notes)


def overlay(
    source: Videos,
    output: PathLike,
    *,
    start_s: float = 0,
    end_s: float | None = None,
    recording: str | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Outcome:
    """Write a span of video, by default a minute, with the outline and the retch signal. Only it is tracked."""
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
        settings, classifier = _detector(study)
        bouts = bouts_in(
            outlines[:0] if frame_rate_fault(video.footage, classifier.band) else outlines,
            frame_s,
            classifier.band,
        )
        episodes = detect(Candidates.join([bouts]), classifier, settings)[0]
        signal = running_signal(outlines, frame_s, classifier.band, episodes)
        pictures = drawing.overlay(
            video, outlines, signal, [time_s for x in episodes for time_s in x.retches_s]
        )
        steps = runner.each("Drawing", outlines.time_s.tolist())
        write_video(path, (picture for _, picture in zip(steps, pictures, strict=False)), 1 / frame_s)
    return Outcome(f"The overlay is {path}. Dots above the signal are retches that the detector found.")


def _is_study(path: Path) -> bool:
    """Any folder is taken for a study, unless it is one of numbered images."""
    return path.is_dir() and ((path / "study.toml").exists() or not numbered_images(path))


def _detector(study: Study | None) -> tuple[Detection, Classifier]:
    if study and isinstance(study.settings, EmesisSettings):
        return study.settings.emesis, classifier_for(study.settings.emesis, study.model("default"))
    return Detection(), Classifier.built_in()


@contextmanager
def _opened(
    source: Videos, name: str | None, output: Path, runner: Runner, span_s: tuple[float, float]
) -> Iterator[tuple[TrackedVideo, Study | None]]:
    named = [Path(video) for video in as_source(source).videos]
    study = Study.open(named[0]) if len(named) == 1 and _is_study(named[0]) else None
    if study and name is None:
        raise InputError(f"{study.folder} is a study. Say which recording with --recording.")
    recording = study.recording(name) if study and name else recording_of(source)[0]
    if study and not is_video(recording.files[0]):
        raise InputError(f"{recording.files[0]} is not a video, so there are no frames to show.")
    output_path(output, output.suffix.lower(), [*recording.files, *filter(None, [recording.background])])
    with nullcontext(study.cache) if study else scratch(output) as cache:
        duration_s = footage_of(recording, cache).duration_s
        if span_s[0] >= duration_s:
            raise InputError(
                f"{recording.files[0]}: the recording ends at {duration_s:.1f} s. Start earlier."
            )
        shape = trained_shape(study) if study else None
        yield tracked(track_videos([recording], cache, runner, shape, span_s=span_s)), study
