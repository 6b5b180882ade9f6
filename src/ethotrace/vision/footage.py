"""The parts of one recording, on one clock."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import cv2
import numpy as np
from av.video.frame import VideoFrame

from ethotrace.errors import InputError
from ethotrace.io.video import VideoFile, read_frames, sample_frames
from ethotrace.io.video.pixels import Levels
from ethotrace.model import Array


@dataclass(frozen=True)
class Part:
    video: VideoFile
    sha256: str
    offset_s: float  # where its first frame lies on the recording's clock
    stretch: float  # true seconds for each second of the file's timestamps

    def clock(self, file_s: float) -> float:
        return self.offset_s + file_s * self.stretch

    def in_file(self, time_s: Array | float) -> Array:
        return np.asarray(time_s - self.offset_s) / self.stretch

    @property
    def end_s(self) -> float:
        return self.clock(self.video.duration_s)


@dataclass(frozen=True)
class Footage:
    parts: tuple[Part, ...]

    @classmethod
    def join(
        cls, videos: Sequence[tuple[VideoFile, str]], gaps_s: Sequence[float], fps: float | None
    ) -> "Footage":
        """Put (video, hash) pairs end to end. `fps` is the true frame rate, where the files are wrong."""
        first = videos[0][0]
        if gaps_s and len(gaps_s) != len(videos) - 1:
            raise InputError(
                f"{first.path}: {len(videos)} parts have {len(videos) - 1} gaps between them, but "
                f"{len(gaps_s)} are stated. Give one for each join, with 0 where there is none."
            )
        parts, offset_s = [], 0.0
        levels = _shared_levels([video for video, _ in videos])
        for number, (video, sha256) in enumerate(videos):
            if _geometry(video) != _geometry(first):
                raise InputError(
                    f"{video.path} and {first.path} differ in picture size or rotation, so they cannot be "
                    "parts of one recording. Track them apart."
                )
            video = replace(video, levels=levels) if video.levels else video
            parts.append(Part(video, sha256, offset_s, 1 / (fps * video.frame_s) if fps else 1.0))
            cut_short = video.promised_s - video.duration_s > 3 * video.frame_s
            offset_s = parts[-1].clock(video.promised_s if cut_short else video.duration_s)
            offset_s += gaps_s[number] if number < len(gaps_s) else 0
        return cls(tuple(parts))

    @property
    def identity(self) -> list[tuple[object, ...]]:
        """Its content and its clock, for the keys of a cache."""
        return [(part.sha256, part.offset_s, part.stretch, part.video.facts()) for part in self.parts]

    @property
    def duration_s(self) -> float:
        return self.parts[-1].end_s

    @property
    def frame_s(self) -> float:
        return max(part.video.frame_s * part.stretch for part in self.parts)

    def samples(self, count: int) -> Iterator[tuple[float, VideoFile, VideoFrame]]:
        """Up to `count` frames spread over what was filmed, taken at keyframes if there are enough of those."""
        ends = np.cumsum([0, *(part.video.filmed_s for part in self.parts)])
        wanted = (np.arange(count) + 0.5) / count * ends[-1]
        exact = sum(part.video.keyframes for part in self.parts) < count / 3
        for part, (start, end) in zip(self.parts, pairwise(ends), strict=True):
            times = part.video.after_filming(wanted[(wanted >= start) & (wanted < end)] - start)
            for file_s, frame, _ in sample_frames(part.video, times, exact=exact):
                yield part.clock(file_s), part.video, frame

    def frames_at(self, times_s: Array) -> Iterator[tuple[float, VideoFile, VideoFrame]]:
        """The very frames at some rising times, however far they are from a keyframe."""
        for part in self.parts:
            times = part.in_file(times_s[(times_s >= part.offset_s) & (times_s < part.end_s)])
            for run in times[:, None] if part.video.seekable else [times]:
                for file_s, frame, _ in sample_frames(part.video, run, exact=True):
                    yield part.clock(file_s), part.video, frame

    def pictures(self, start_s: float, end_s: float) -> Iterator[tuple[float, Array]]:
        """Each frame of a span in colour (BGR), as displayed, with its time."""
        for part in self.parts:
            if part.offset_s < end_s and start_s < part.end_s:
                first, last = part.in_file(np.array([start_s, end_s])) - 1e-4
                for file_s, frame, _ in read_frames(part.video, max(first, 0), last):
                    yield part.clock(file_s), displayed(part.video, frame)


def displayed(video: VideoFile, frame: VideoFrame) -> Array:
    matrix, size = video.to_display()
    return cv2.warpAffine(video.colour(frame), matrix, size, borderMode=cv2.BORDER_REPLICATE)


def _shared_levels(videos: Sequence[VideoFile]) -> Levels | None:
    """One scale of brightness for all the parts, so that a dim part does not look as bright as the rest."""
    own = [video.levels for video in videos if video.levels]
    return (min(black for black, _ in own), max(white for _, white in own)) if own else None


def _geometry(video: VideoFile) -> tuple[object, ...]:
    return video.width, video.height, video.orientation, video.to_display()[1]
