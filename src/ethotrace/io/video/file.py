"""What is known about a video once it has been scanned."""

import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from av.video.frame import VideoFrame

from ethotrace.errors import InputError
from ethotrace.io.access import unreadable
from ethotrace.io.atomic import edition_of
from ethotrace.io.video import images, pixels
from ethotrace.io.video.orientation import Orientation, display_map
from ethotrace.model import Array

SUFFIXES = frozenset(
    ".264 .265 .3gp .asf .avi .dv .flv .gif .h264 .h265 .hevc .m2t .m2ts .m2v .m4v .mkv .mod .mov .mp4 .mpeg "
    ".mpg .mts .mxf .ogv .tod .ts .vob .webm .wmv".split()
)


class Frame(NamedTuple):
    time_s: float
    picture: VideoFrame
    sound: bool  # false from damage until the next keyframe: the picture may show the animal where it was not


@dataclass(frozen=True)
class VideoFile:
    """A file, or a folder of images. Times are seconds from its first frame, at the rate of its timestamps."""

    path: Path
    edition: tuple[int, int]  # `edition_of_video` when it was scanned
    width: int  # as stored
    height: int
    pixel_aspect: float
    orientation: Orientation
    black: int  # the value of black in `luma`
    first_stamp_s: float | None  # None if the file has no timestamps
    frame_s: float  # the usual time between frames
    duration_s: float = 0
    promised_s: float = 0  # longer than the duration if the file was cut short
    keyframes: int = 0
    seekable: bool = False
    levels: pixels.Levels | None = None  # for a picture of more than 8 bits that may not fill its range
    pauses_s: tuple[tuple[float, float], ...] = ()  # the start and end of each long span with no frames
    counted_below_s: float = 0  # a step of the timestamps that is shorter than this counts as one frame
    mpeg_clock: bool = False  # whether to look for the jumps that an MPEG stream's clock can make
    triggered: bool = False  # whether its leaps forward are so many that they must be pauses
    jumps_s: tuple[tuple[float, float], ...] = ()  # when the clock jumped, and by how much
    notes: tuple[str, ...] = ()

    def facts(self) -> dict[str, Any]:
        """All that depends only on the video's content, as JSON values."""
        return {name: value for name, value in asdict(self).items() if name not in ("path", "edition")}

    @classmethod
    def from_facts(cls, facts: Mapping[str, Any], path: Path, edition: tuple[int, int]) -> "VideoFile":
        return cls(path, edition, **{name: _as_tuples(value) for name, value in facts.items()})

    def require_unchanged(self) -> None:
        if edition_of_video(self.path) != self.edition:
            raise InputError(
                f"{self.path} changed while it was in use. If it is being recorded or copied, wait for that to "
                "end. Then run the command again."
            )

    def luma(self, frame: VideoFrame) -> Array:
        """A frame's brightness, (height, width) uint8, without a copy where the format allows it."""
        return pixels.luma(frame, self.width, self.height, self.levels)

    def planes(self, frame: VideoFrame) -> tuple[Array, Array, Array]:
        """`luma`, and the two planes of colour that cover the same picture at any size."""
        return pixels.planes(frame, self.width, self.height, self.levels)

    def colour(self, frame: VideoFrame) -> Array:
        """A frame as it is stored, (height, width, 3) uint8 BGR."""
        return pixels.colour(frame, self.width, self.height, self.levels)

    def to_display(self) -> tuple[Array, tuple[int, int]]:
        """The (2, 3) map from stored pixels to square pixels as displayed, and the displayed size."""
        return display_map(self.width, self.height, self.pixel_aspect, self.orientation)

    @property
    def filmed_s(self) -> float:
        """The duration without the pauses."""
        return self.duration_s - sum(end - start for start, end in self.pauses_s)

    def after_filming(self, filmed_s: Array) -> Array:
        """The times at which so many seconds had been filmed."""
        starts, ends = np.reshape(self.pauses_s, (-1, 2)).T
        paused = np.r_[0, np.cumsum(ends - starts)]
        return filmed_s + paused[np.searchsorted(starts - paused[:-1], filmed_s, "right")]


def is_video(path: Path) -> bool:
    """Whether a recording's path names a video. A folder stands for its numbered images."""
    return path.suffix.lower() in SUFFIXES or os.path.isdir(path)  # noqa: PTH112 (Path.is_dir can raise)


def edition_of_video(path: Path) -> tuple[int, int]:
    """Something that changes whenever the file does, or any image of the folder."""
    try:
        return images.edition(path) if path.is_dir() else edition_of(path)
    except OSError as error:
        raise unreadable(path, error) from None


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if isinstance(value, list | tuple) else value
