"""A recording that is named by its files, with no study."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from ethotrace.api.outcome import PathLike
from ethotrace.errors import InputError
from ethotrace.io.access import require_readable
from ethotrace.io.names import file_order, find_parts
from ethotrace.io.video.images import numbered_images
from ethotrace.jobs import Cache
from ethotrace.model import Recording
from ethotrace.vision.tracked import TrackedVideo


@dataclass(frozen=True)
class Source:
    """A recording: its video, folder of images or parts in order, and what only the user can know about it."""

    videos: Sequence[PathLike]
    gaps_s: Sequence[float] = ()  # unrecorded time after each part but the last
    fps: float | None = None  # the true frame rate, where the files state none or a wrong one
    background: PathLike | None = None  # a picture of the scene without the animal


Videos = Source | PathLike | Sequence[PathLike]


def as_source(videos: Videos) -> Source:
    return (
        videos if isinstance(videos, Source) else Source([videos] if isinstance(videos, PathLike) else videos)
    )


def recording_of(videos: Videos) -> tuple[Recording, list[str]]:
    """The recording, and any note on how its parts were put in order."""
    source = as_source(videos)
    files = [part for video in source.videos for part in find_parts(Path(), str(video))]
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
    background = Path(source.background) if source.background else None
    return Recording(
        "", tuple(files), {}, gaps_s=tuple(source.gaps_s), fps=source.fps, background=background
    ), notes


def _as_a_shell_sorts(files: list[Path]) -> bool:
    """Whether numbered parts are in alphabetical order, with part10 before part2, as `part*` gives them."""
    names = [str(file) for file in files]
    same_but_for_numbers = len({tuple(file_order(name)[::2]) for name in names}) == 1
    ignoring_marks = sorted(names, key=lambda name: "".join(filter(str.isalnum, name)))
    return same_but_for_numbers and names in (sorted(names), ignoring_marks)


@contextmanager
def scratch(output: Path) -> Iterator[Cache]:
    """A cache beside the output. It stays if the work is interrupted, so that the same command resumes."""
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


def observed(video: TrackedVideo) -> str:
    return f"{video.footage.duration_s:,.1f} s, with the animal in view for {video.observed.total_s:,.1f} s"
