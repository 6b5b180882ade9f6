"""What a recording's times refer to: which files, where each lies on its clock, and which animal in them."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from ethotrace.errors import InputError
from ethotrace.io.tracks import ReadOptions, read_export
from ethotrace.io.video import is_video
from ethotrace.io.video.file import edition_of_video
from ethotrace.jobs import Cache
from ethotrace.model import Bundle, Recording
from ethotrace.vision.hashing import content_hash
from ethotrace.vision.pipeline import footage_of

REMEMBERED = 20_000  # recordings whose clocks stay in memory, so that a key press in the app reads no file


@dataclass(frozen=True)
class TimedFile:
    """One file of a recording, on the recording's clock. An export has no bounds of its own."""

    name: str
    sha256: str  # "" if it is not known what the file held
    start_s: float = 0
    end_s: float | None = None
    stretch: float = 1  # seconds on the clock for each second of the file's timestamps


@dataclass(frozen=True)
class Clock:
    """All that is needed to find a moment of a recording again, whatever recordings.csv says by then."""

    files: tuple[TimedFile, ...]
    cage: tuple[float, ...] = ()  # a video's arena: left, top, right and bottom
    trial: int = 1
    individual: str = ""
    point: str = ""
    fps: float | None = None  # with which an export was read
    window: tuple[float | None, ...] = (None, None)

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> "Clock":
        files = tuple(TimedFile(**file) for file in fields["files"])
        return cls(
            **{**fields, "files": files, "cage": tuple(fields["cage"]), "window": tuple(fields["window"])}
        )

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    def same_animal(self, other: "Clock") -> bool:
        """Whether both can mean one animal of a shared file. An arena that was only redrawn is the same cage."""
        named = {self.individual.casefold(), other.individual.casefold()} - {""}
        caged = (
            not (self.cage and other.cage) or _holds(self.cage, other.cage) or _holds(other.cage, self.cage)
        )
        return self.trial == other.trial and len(named) < 2 and caged

    def in_window(self, time_s: float) -> bool:
        start_s, end_s = self.window
        return (start_s is None or time_s >= start_s) and (end_s is None or time_s <= end_s)


def _holds(cage: tuple[float, ...], other: tuple[float, ...]) -> bool:
    return all(cage[axis] < (other[axis] + other[axis + 2]) / 2 < cage[axis + 2] for axis in (0, 1))


class _OptionalCache(Cache):
    """Labels can be read in a study that may not be written to."""

    def save(self, key: str, bundle: Bundle) -> None:
        with suppress(OSError):
            super().save(key, bundle)


@dataclass(frozen=True)
class Clocks:
    """Today's clocks of a study's recordings. Each is worked out only when it is asked for."""

    recordings: Mapping[str, Recording]
    cache: Path = Path()
    options: ReadOptions = ReadOptions()  # noqa: RUF009 - it is frozen

    def named(self, name: str) -> Clock | None:
        """None if there is no such recording, or its files cannot be read."""
        return self.of(self.recordings[name]) if name in self.recordings else None

    def of(self, recording: Recording) -> Clock | None:
        try:
            editions = tuple((edition_of_video(x), x.stat().st_ctime_ns) for x in recording.files)
            paths = tuple(path.absolute() for path in recording.files)
            files = _timed(self.cache, paths, recording.gaps_s, recording.fps, editions)
        except (InputError, OSError):
            return None
        window = recording.start_s, recording.end_s
        if is_video(recording.files[0]):
            wall = recording.arena.boundary() if recording.arena else None
            cage = () if wall is None else (*wall.min(axis=0).tolist(), *wall.max(axis=0).tolist())
            return Clock(files, cage, window=window)
        read = self.options.of(recording)
        return Clock(files, (), read.trial or 1, read.individual or "", read.point or "", read.fps, window)

    def stretch_since(self, name: str, fps: float | None) -> float:
        """By how much an export's times have grown since it was read at `fps`: 1 if it has times of its own."""
        path, now = self.recordings[name].files[0], self.options.of(self.recordings[name])
        return 1.0 if fps == now.fps else _stretch(path.absolute(), now, fps, edition_of_video(path))


@lru_cache(REMEMBERED)
def _timed(
    folder: Path, paths: tuple[Path, ...], gaps_s: tuple[float, ...], fps: float | None, editions: object
) -> tuple[TimedFile, ...]:
    cache = _OptionalCache(folder)
    if not is_video(paths[0]):
        return (TimedFile(paths[0].name, content_hash(cache, paths[0])),)
    parts = footage_of(Recording("", paths, {}, gaps_s=gaps_s, fps=fps), cache).parts
    return tuple(TimedFile(x.video.path.name, x.sha256, x.offset_s, x.end_s, x.stretch) for x in parts)


@lru_cache(REMEMBERED)
def _stretch(path: Path, now: ReadOptions, fps: float | None, edition: object) -> float:
    try:
        then_s, now_s = (
            read_export(path, x).track.time_s[-1] for x in (now.model_copy(update={"fps": fps}), now)
        )
    except InputError:  # with no rate it had no clock, so the labels were in true seconds
        return 1.0
    return float(now_s / then_s) if then_s else 1.0
