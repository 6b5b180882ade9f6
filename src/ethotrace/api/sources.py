"""A recording that is named by its files, with no study."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock

from ethotrace.api.outcome import PathLike
from ethotrace.errors import InputError
from ethotrace.io.access import require_readable
from ethotrace.io.names import file_order, find_parts
from ethotrace.io.parts import missing_parts, part_doubts
from ethotrace.io.video.images import numbered_images
from ethotrace.jobs import Cache, Runner
from ethotrace.model import Click, Recording
from ethotrace.study.clicks import checked, require_within
from ethotrace.study.trackers import read_tracker, require_size
from ethotrace.vision.pipeline import footage_of, track_videos
from ethotrace.vision.taught import pointing
from ethotrace.vision.tracked import TrackedVideo


@dataclass(frozen=True)
class Source:
    """A recording's video, with what only you can know about it.

    Parameters
    ----------
    videos : sequence of str or Path
        The video, a folder of numbered images, or the parts in order.
    gaps_s : sequence of float
        The unrecorded seconds after each part but the last. Without them, later times are too early.
    fps : float, optional
        The true frame rate, where the files state none or a wrong one.
    background : str or Path, optional
        A picture of the scene without the animal.
    clicks : sequence of Click
        Places that are the animal, or are not. They teach the tracker, which needs the extra `teach`.
    tracker : str or Path, optional
        A file that `teach` saved, to use in place of teaching. A click then only says which animal is meant, where
        several are filmed side by side.

    Examples
    --------
    >>> day = et.Source(["day1-1.mpg", "day1-2.mpg"], gaps_s=[90])
    >>> bool(et.read_video(day, workers=1).track.time_s[-1] > 90)
    True
    """

    videos: Sequence[PathLike]
    gaps_s: Sequence[float] = ()
    fps: float | None = None
    background: PathLike | None = None
    clicks: Sequence[Click] = ()
    tracker: PathLike | None = None


Videos = Source | PathLike | Sequence[PathLike]


def as_source(videos: Videos) -> Source:
    """With its videos as a sequence, though one was named alone."""
    if isinstance(videos, Source):
        return replace(videos, videos=as_source(videos.videos).videos)
    return Source([videos] if isinstance(videos, str | os.PathLike) else videos)


def recording_of(videos: Videos) -> tuple[Recording, list[str]]:
    """The recording, and any notes on the order and the numbers of its parts."""
    source = as_source(videos)
    files = [part for video in source.videos for part in find_parts(Path(), os.fspath(video))]
    for file in files:
        require_readable(file)
        if file.is_dir() and not numbered_images(file):
            raise InputError(
                f"{file} is a folder with no numbered images. Name the videos of one recording, or make a study "
                "with `ethotrace init`."
            )
    if not files:
        raise InputError("Name at least one video.")
    if len({file.resolve() for file in files}) < len(files):
        raise InputError(f"A video is named twice among {', '.join(map(str, files))}. Name each part once.")
    if not all(0 <= gap < 1e9 for gap in source.gaps_s) or not (source.fps is None or 0 < source.fps < 1e6):
        raise InputError("A gap cannot be negative, and the frame rate must be above zero.")
    notes = []
    natural = sorted(files, key=lambda file: file_order(str(file)))
    if files != natural and _as_a_shell_sorts(files):
        files = natural
        notes.append(
            f"The parts were taken in the order of their numbers: {', '.join(f.name for f in files)}."
        )
    if problem := missing_parts(files, source.gaps_s, "--gap"):
        raise InputError(problem)
    notes += part_doubts(files, source.gaps_s)
    background = Path(source.background) if source.background else None
    recording = Recording(
        "", tuple(files), {}, gaps_s=tuple(source.gaps_s), fps=source.fps, background=background
    )
    return _pointed(recording, source), notes


def _pointed(recording: Recording, source: Source) -> Recording:
    """With its clicks and any saved tracker. Whatever can be refused without reading the video is refused here."""
    clicks = checked(source.clicks, teaching=not source.tracker)
    if source.tracker:
        return replace(recording, clicks=clicks, trackers=(read_tracker(Path(source.tracker)),))
    if clicks:
        if not any(click.animal for click in clicks):
            raise InputError("Teaching needs a click on the animal too. Add --animal X Y.")
        pointing.require_teacher()
    return replace(recording, clicks=clicks)


def with_tracker(recording: Recording, videos: Videos, cache: Cache, runner: Runner) -> Recording:
    """The recording of these videos, ready to be tracked. If it has clicks and no tracker, one is taught now."""
    saved = as_source(videos).tracker
    if not (recording.clicks or saved):
        return recording
    footage = footage_of(recording, cache)
    require_within(recording.clicks, footage)
    if saved:
        require_size(Path(saved), recording.trackers[0], footage)
        return recording
    return replace(recording, trackers=(pointing.teach([recording], cache, runner),))


def _as_a_shell_sorts(files: list[Path]) -> bool:
    """Whether numbered parts are in alphabetical order, with part10 before part2, as `part*` gives them."""
    names = [str(file) for file in files]
    same_but_for_numbers = len({tuple(file_order(name)[::2]) for name in names}) == 1
    ignoring_marks = sorted(names, key=lambda name: "".join(filter(str.isalnum, name)))
    return same_but_for_numbers and names in (sorted(names), ignoring_marks)


@contextmanager
def scratch(output: Path | None) -> Iterator[Cache]:
    """A cache. One beside an output stays if the work is interrupted, so that the same command resumes."""
    if output is None:
        with tempfile.TemporaryDirectory(prefix="ethotrace-", ignore_cleanup_errors=True) as temporary:
            yield Cache(Path(temporary))
        return
    folder = output.absolute().with_name(f".{output.name}.cache")
    folder.mkdir(exist_ok=True)
    try:
        with FileLock(folder / "lock"):
            yield Cache(folder)
    except InputError:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    shutil.rmtree(folder, ignore_errors=True)


def tracked(results: Sequence[TrackedVideo | InputError]) -> TrackedVideo:
    """The one video that was tracked, or its error."""
    (video,) = results
    if isinstance(video, InputError):
        raise video
    return video


def track_one(recording: Recording, videos: Videos, cache: Cache, runner: Runner) -> TrackedVideo:
    """The whole of a recording that was made from these `videos`."""
    return tracked(track_videos([with_tracker(recording, videos, cache, runner)], cache, runner))


def observed(video: TrackedVideo) -> str:
    return f"{video.footage.duration_s:,.1f} s, with the animal in view for {video.observed.total_s:,.1f} s"
