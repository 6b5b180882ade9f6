"""Emetic episodes in one recording, with no study."""

from collections.abc import Callable
from pathlib import Path

from ethotrace.api.outcome import Outcome, PathLike, output_path, written
from ethotrace.api.sources import Videos, observed, recording_of, scratch, track_one
from ethotrace.api.videos import Video
from ethotrace.assays.emesis.candidates import frame_rate_fault, size_fault
from ethotrace.assays.emesis.detectors import DETECTORS, BoutDetector, EpisodeDetector
from ethotrace.assays.emesis.episode import EMESIS, episode_table
from ethotrace.assays.emesis.review.false_alarms import ASSUMED_PER_HOUR, MATERIAL_SHARE
from ethotrace.assays.emesis.settings import Detection
from ethotrace.errors import InputError
from ethotrace.jobs import Progress, Runner
from ethotrace.model import Bundle, Spans
from ethotrace.model.names import plural
from ethotrace.study.models import read_model
from ethotrace.study.settings import validated
from ethotrace.vision.pipeline import footage_of
from ethotrace.vision.tracked import TrackedVideo

__all__ = ["episodes"]


def episodes(
    video: Video,
    *,
    model: PathLike | None = None,
    rate_hz: tuple[float, float] | None = None,
    threshold: float = 0.5,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Spans:
    """Find the emetic episodes in a tracked recording.

    The built-in model was fitted to simulated retching, and has not been tested on real emesis. Over days in a home
    cage, even rare false alarms are a good share of the count, so review them in a study before you publish it.

    Parameters
    ----------
    video : Video
        From `read_video`.
    model : str or Path, optional
        A file from the `models` folder of a trained study, in place of the built-in model.
    rate_hz : (float, float), optional
        The slowest and the fastest retching. By default these are the model's own: 3.5 and 8 for the built-in one.
    threshold : float
        The confidence from which a bout is an episode.
    workers, progress
        As for `read_video`.

    Returns
    -------
    Spans
        Labelled `emesis`. The `events_s` of each are its retches, and its value `amplitude` is in body lengths.

    Raises
    ------
    InputError
        If the animal is too small in the picture to judge, or what was found is not one whole animal.

    Examples
    --------
    >>> found = et.retching.episodes(et.read_video("cage.mp4", workers=1), workers=1)
    >>> len(found), list(found.to_frame())[4:]
    (2, ['events_s', 'model', 'confidence', 'amplitude'])
    """
    return _episodes(video._tracked, *_detector(model, rate_hz, threshold), Runner(workers, progress))


def emesis(
    videos: Videos,
    output: PathLike | None = None,
    *,
    model: PathLike | None = None,
    rate_hz: tuple[float, float] | None = None,
    threshold: float = 0.5,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Outcome:
    """Track a recording and make a table of its emetic episodes. See `retching.episodes` for how far to trust it.

    Parameters
    ----------
    videos, workers, progress
        As for `read_video`.
    output : str or Path, optional
        The CSV file to write. Work that is interrupted is resumed by the same call.
    model, rate_hz, threshold
        As for `retching.episodes`.

    Returns
    -------
    Outcome
        With the table `episodes`: times in seconds, `rate_hz`, `interval_ms`, and `amplitude` in body lengths.

    Examples
    --------
    >>> et.emesis("cage.mp4", workers=1).tables["episodes"]["start_s"].round().tolist()
    [1.0, 6.0]
    """
    recording, notes = recording_of(videos)
    path, runner = output_path(output, ".csv", recording.files), Runner(workers, progress)
    detector, settings = _detector(model, rate_hz, threshold)
    with scratch(path) as cache:
        if fault := frame_rate_fault(footage_of(recording, cache), detector.classifier(settings).band):
            raise InputError(fault)
        video = track_one(recording, videos, cache, runner)
        table = episode_table(_episodes(video, detector, settings, runner))
        where = written(path, table)
    headline = f"Found {plural(len(table), 'episode')} in {observed(video)}."
    if not video.observed.total_s:
        headline = "No animal was observed, so episodes could not be counted."
    elif video.observed.total_s / 3600 * ASSUMED_PER_HOUR > MATERIAL_SHARE * len(table) > 0:
        notes.append(
            "In so long a recording, false alarms may be a material share of these. To review them, make a study with "
            "`ethotrace init`, and use `ethotrace open`."
        )
    return Outcome(headline, [*notes, *video.notes], tables={"episodes": table}, where=where)


def _detector(
    model: PathLike | None, rate_hz: tuple[float, float] | None, threshold: float
) -> tuple[EpisodeDetector, Detection]:
    settings = validated(Detection, {"rate_hz": rate_hz, "threshold": threshold})
    openers: dict[str, Callable[[Bundle], EpisodeDetector]] = {
        x: kind.from_bundle for x, kind in DETECTORS.items()
    }
    return read_model(Path(model), "emesis", openers) if model else BoutDetector(), settings


def _episodes(video: TrackedVideo, detector: EpisodeDetector, settings: Detection, runner: Runner) -> Spans:
    if fault := video.notes[-1] if video.refusal else size_fault(video):
        raise InputError(fault)
    return Spans(detector.predict_video(video, settings, runner), {"": video.observed}).labelled(EMESIS)
