"""Work on one recording, with no study."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from pydantic import ValidationError

from ethotrace.api.outcome import Outcome, PathLike, output_path, plural
from ethotrace.assays.emesis.candidates import find_candidates, frame_rate_fault
from ethotrace.assays.emesis.detection import detect, judge_for
from ethotrace.assays.emesis.episode import episode_table
from ethotrace.assays.emesis.huang import Huang
from ethotrace.assays.emesis.settings import Detection
from ethotrace.errors import InputError
from ethotrace.io.tables import write_table
from ethotrace.jobs import Cache, Progress, Runner
from ethotrace.model import Recording
from ethotrace.study.design import find_parts, natural_order
from ethotrace.study.models import read_model
from ethotrace.study.settings import explain
from ethotrace.vision.pipeline import footage_of, track_videos
from ethotrace.vision.tracked import TrackedVideo


@dataclass(frozen=True)
class Source:
    """A recording: its video or its parts in order, and what only the user can know about it."""

    videos: Sequence[PathLike]
    gaps_s: Sequence[float] = ()  # unrecorded time after each part but the last
    fps: float | None = None  # the true frame rate, where the files state none or a wrong one
    background: PathLike | None = None  # a picture of the scene without the animal


Videos = Source | PathLike | Sequence[PathLike]


def track(
    videos: Videos, output: PathLike, *, workers: int | None = None, progress: Progress | None = None
) -> Outcome:
    """Write a table with the animal's centre, nose and tail base in each frame, in pixels."""
    recording, notes = _recording(videos)
    path = output_path(output, ".csv", recording.files)
    with _scratch(path) as cache:
        video = _tracked(recording, cache, Runner(workers, progress))
        write_table(path, video.tables())
    return Outcome(f"Tracked {_observed(video)}. The track is {path}", [*notes, *video.notes])


def emesis(
    videos: Videos,
    output: PathLike,
    *,
    model: PathLike | None = None,
    rate_hz: tuple[float, float] | None = None,
    threshold: float = 0.5,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Outcome:
    """Write a table of emetic episodes. `model` is a file from the `models` folder of a trained study."""
    recording, notes = _recording(videos)
    path = output_path(output, ".csv", recording.files)
    try:
        settings = Detection(rate_hz=rate_hz, threshold=threshold)
    except ValidationError as error:
        raise InputError(explain(error.errors()[0])) from None
    method, trained = read_model(Path(model), "emesis", ("default", "huang")) if model else ("default", None)
    judge, runner = judge_for(settings, trained if method == "default" else None), Runner(workers, progress)
    with _scratch(path) as cache:
        if fault := frame_rate_fault(footage_of(recording, cache), judge.band):
            raise InputError(fault)
        video = _tracked(recording, cache, runner)
        if trained and method == "huang":
            table = episode_table(Huang.unbundle(trained).detect_in([video], runner)[0])
        else:
            table = episode_table(detect(find_candidates([video], judge.band, runner)[0], judge, settings)[0])
        write_table(path, table)
    summary = f"Found {plural(len(table), 'episode')} in {_observed(video)}. The table is {path}"
    return Outcome(summary, [*notes, *video.notes], tables={"episodes": table})


def _recording(videos: Videos) -> tuple[Recording, list[str]]:
    source = (
        videos if isinstance(videos, Source) else Source([videos] if isinstance(videos, PathLike) else videos)
    )
    files = [part for video in source.videos for part in find_parts(Path(), str(video))]
    if not files:
        raise InputError("Name at least one video.")
    if len({file.resolve() for file in files}) < len(files):
        raise InputError(f"A video is named twice among {', '.join(map(str, files))}. Name each part once.")
    if not all(0 <= gap < 1e9 for gap in source.gaps_s) or not (source.fps is None or 0 < source.fps < 1e6):
        raise InputError("A gap cannot be negative, and the frame rate must be above zero.")
    notes = []
    natural = sorted(files, key=lambda file: natural_order(str(file)))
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
    same_but_for_numbers = len({tuple(natural_order(name)[::2]) for name in names}) == 1
    ignoring_marks = sorted(names, key=lambda name: "".join(filter(str.isalnum, name)))
    return same_but_for_numbers and names in (sorted(names), ignoring_marks)


@contextmanager
def _scratch(output: Path) -> Iterator[Cache]:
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


def _tracked(recording: Recording, cache: Cache, runner: Runner) -> TrackedVideo:
    (video,) = track_videos([recording], cache, runner)
    if isinstance(video, InputError):
        raise video
    return video


def _observed(video: TrackedVideo) -> str:
    return f"{video.footage.duration_s:,.1f} s, with the animal in view for {video.observed.total_s:,.1f} s"
