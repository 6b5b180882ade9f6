"""Video files: what they really hold, and their frames with true times.

Headers are not trusted. A file is scanned once, and its length and rate come from its timestamps.
"""

from array import array
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain, dropwhile, pairwise
from math import isnan, nan
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
from av.container import InputContainer
from av.video.frame import VideoFrame

from ethotrace.errors import InputError
from ethotrace.io.atomic import edition_of
from ethotrace.model import Array

SUFFIXES = frozenset(
    ".3gp .asf .avi .dv .flv .h264 .m2t .m2ts .m2v .m4v .mkv .mod .mov .mp4 .mpeg .mpg .mts .mxf .ogv .tod "
    ".ts .vob .webm .wmv".split()
)
# FFmpeg would also "play" text files, and playlists that point at other files and hosts.
_CONTAINERS = "asf,avi,dv,flv,h264,hevc,m4v,matroska,mov,mpeg,mpegts,mpegvideo,mxf,ogg"
_LUMA_FIRST = ("gray", "nv12", "nv21", *(f"yuv{j}{n}p" for j in ("", "j") for n in (410, 411, 420, 422, 444)))
# Cameras write titles in any encoding. PyAV 18 refuses those that are not UTF-8 unless it is told otherwise.
# Later versions accept them, and no longer have the argument.
_ANY_METADATA: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}
_HEALING_FRAMES = 300  # after which damage has faded, even in a stream with no keyframes


class Frame(NamedTuple):
    time_s: float
    picture: VideoFrame
    sound: bool  # false from damage until the next keyframe: the picture may show the animal where it was not


@dataclass(frozen=True)
class VideoFile:
    """Times are seconds from the file's first frame, at the rate of its timestamps."""

    path: Path
    width: int  # as stored
    height: int
    pixel_aspect: float
    quarter_turns: int  # anticlockwise, to display it
    black: int  # the value of black in `luma`
    first_stamp_s: float | None  # None if the file has no timestamps
    frame_s: float  # the usual time between frames
    duration_s: float
    promised_s: float  # longer than the duration if the file was cut short
    keyframes: int
    seekable: bool
    edition: tuple[int, int]  # `edition_of` the file when it was scanned

    def require_unchanged(self) -> None:
        if edition_of(self.path) != self.edition:
            raise InputError(
                f"{self.path} changed while it was in use. If it is being recorded or copied, wait for that to "
                "end. Then run the command again."
            )

    def luma(self, frame: VideoFrame) -> Array:
        """A frame's brightness, (height, width) uint8, without a copy where the format allows it."""
        if frame.format.name not in _LUMA_FIRST:
            frame = frame.reformat(self.width, self.height, "gray")
        elif (frame.width, frame.height) != (self.width, self.height):
            frame = frame.reformat(self.width, self.height)
        plane = frame.planes[0]
        rows = np.frombuffer(plane, np.uint8, plane.line_size * self.height)  # type: ignore[call-overload]
        return rows.reshape(self.height, -1)[:, : self.width]

    def to_display(self) -> tuple[Array, tuple[int, int]]:
        """The (2, 3) map from stored pixels to square pixels as displayed, and the displayed size."""
        width, height = self.width * self.pixel_aspect, float(self.height)
        matrix = np.array([[self.pixel_aspect, 0, (self.pixel_aspect - 1) / 2], [0, 1, 0], [0, 0, 1]])
        for _ in range(self.quarter_turns):
            matrix = np.array([[0, 1, 0], [-1, 0, width - 1], [0, 0, 1]]) @ matrix
            width, height = height, width
        return matrix[:2], (round(width), round(height))


def is_video(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def scan(path: Path, fps: float | None = None) -> VideoFile:
    """Find out what a video holds. `fps` is needed only for a bare stream that states no rate."""
    with _open(path) as container:
        stamp, first, _ = next(_decode(container), (nan, None, False))
        if first is None:
            raise InputError(f"{path} has no frame that can be read. Copy it from the camera again.")
        stream = container.streams.video[0]
        rate = fps or stream.codec_context.framerate
        if isnan(stamp) and not rate:
            raise InputError(f"{path} has no timestamps and no frame rate. State the rate as `fps`.")
        limited = first.format.name in _LUMA_FIRST and not first.format.name.startswith(("yuvj", "gray"))
        video = VideoFile(
            path=path,
            width=first.width,
            height=first.height,
            pixel_aspect=float(stream.sample_aspect_ratio or 1),
            quarter_turns=round(first.rotation / 90) % 4,
            black=16 if limited and first.color_range != 2 else 0,
            first_stamp_s=None if isnan(stamp) else stamp,
            frame_s=1 / float(rate or 30),
            duration_s=0,
            promised_s=0,
            keyframes=0,
            seekable=False,
            edition=edition_of(path),
        )
    return _measure(video)


def _measure(video: VideoFile) -> VideoFile:
    stamps, keys, cut = array("d"), array("d"), False
    with _open(video.path) as container:
        for packet in _packets(container):
            stamp = _seconds(packet.dts if packet.pts is None else packet.pts, packet.time_base)
            if packet.size and not isnan(stamp):
                stamps.append(stamp)
                keys.extend(stamps[-1:] if packet.is_keyframe else [])
                cut = packet.is_corrupt
        promised_s, in_avi = _promised_s(container, cut), container.format.name == "avi"
    times = np.array(stamps)
    steps = np.diff(np.unique(times))
    if video.first_stamp_s is not None and len(steps):
        usual = np.median(steps)
        video = replace(video, frame_s=float(steps[np.abs(steps - usual) <= usual / 4].mean()))
    if video.first_stamp_s is None or not len(steps) or np.diff(times).min() < -max(1, 20 * video.frame_s):
        last_s = max(frame.time_s for frame in read_frames(video))  # the clock is absent or restarts
    else:
        last_s = times.max() - (times.min() if in_avi else video.first_stamp_s)
        seekable = _seeks_truly(video, np.array(keys) - video.first_stamp_s)
        video = replace(video, keyframes=len(keys), seekable=seekable)
    duration_s = float(last_s + video.frame_s)
    return replace(video, duration_s=duration_s, promised_s=max(duration_s, promised_s))


def _promised_s(container: InputContainer, cut: bool) -> float:
    """The length in the header, where it can be believed: AVI's is often wrong, and MPEG has none."""
    stream = container.streams.video[0]
    name = container.format.name
    if name.startswith("matroska") and "DURATION" in stream.metadata:
        hours, minutes, seconds = map(float, stream.metadata["DURATION"].split(":"))
        return hours * 3600 + minutes * 60 + seconds - (container.start_time or 0) / av.time_base
    if stream.time_base and name.startswith("mov") and cut:
        return float((stream.duration or 0) * stream.time_base)
    return float(stream.frames * stream.time_base) if stream.time_base and name == "avi" and cut else 0


def _seeks_truly(video: VideoFile, keyframes_s: Array) -> bool:
    """Whether a frame reached by seeking equals the same frame reached by decoding from the start."""
    later = keyframes_s[(keyframes_s > 1) & (keyframes_s < 120)]
    if not len(later):
        return False
    pictures = []
    for seekable in (False, True):
        with closing(read_frames(replace(video, seekable=seekable), later[0] + 0.1)) as frames:
            pictures.append(next(((x.time_s, video.luma(x.picture).tobytes()) for x in frames), None))
    return pictures[0] == pictures[1]


def read_frames(video: VideoFile, start_s: float = 0, end_s: float = np.inf) -> Generator[Frame, None, None]:
    """Each frame that can be read in [start_s, end_s)."""
    video.require_unchanged()
    with _open(video.path) as container:
        for frame in _from(container, video, start_s if video.seekable else 0):
            if frame.time_s >= end_s:
                return
            if frame.time_s >= start_s:
                yield frame


def sample_frames(video: VideoFile, times_s: Array, *, exact: bool) -> Iterator[Frame]:
    """A sound frame at each of the rising times or, unless `exact`, at the keyframe beside it."""
    if not len(times_s):
        return
    if exact or not video.seekable:
        wanted = 0
        for frame in read_frames(video, times_s[0]):
            if frame.sound and frame.time_s >= times_s[wanted]:
                yield frame
                wanted = int(np.searchsorted(times_s, frame.time_s, "right"))
                if wanted == len(times_s):
                    return
        return
    with _open(video.path) as container:
        next(_decode(container), None)
        last = -np.inf
        for wanted_s in times_s:
            found = next(_seek(container, video, wanted_s), None)
            if found and found.sound and found.time_s > last:
                last = found.time_s
                yield found


def _from(container: InputContainer, video: VideoFile, start_s: float) -> Iterator[Frame]:
    """Frames from `start_s` or before. A seek often lands late, so go back until one does not."""
    # The first packet can hold settings that the decoder needs for the whole file, so it is always decoded.
    if start_s > 0 and next(_decode(container), None):
        early_s = 0.0
        while early_s < start_s:
            frames = _seek(container, video, start_s - early_s)
            first = next(frames, None)
            if first and first.time_s <= start_s:
                yield from chain([first], frames)
                return
            early_s = 3 * early_s + 1
    with _open(video.path) as fresh:
        yield from _timed(_decode(fresh), video)


def _seek(container: InputContainer, video: VideoFile, time_s: float) -> Iterator[Frame]:
    stream = container.streams.video[0]
    try:
        container.seek(int((time_s + (video.first_stamp_s or 0)) / (stream.time_base or 1)), stream=stream)
    except av.FFmpegError:
        return
    yield from _timed(
        dropwhile(lambda x: not x.picture.key_frame or isnan(x.time_s), _decode(container)), video
    )


def _timed(frames: Iterator[Frame], video: VideoFile) -> Iterator[Frame]:
    """Turn stamps into rising times, mending one that is absent, repeated or wild, and a clock that restarts."""
    origin = nan if video.first_stamp_s is None else video.first_stamp_s
    last = -video.frame_s
    for frame, following in pairwise(chain(frames, [None])):
        assert frame is not None
        time, next_time = frame.time_s - origin, following.time_s - origin if following else nan
        if isnan(time):
            time = last + video.frame_s
        elif 0 <= last < next_time and not last < time < next_time:
            time = (last + next_time) / 2
        elif time < last - 0.5:
            time = last + video.frame_s
            origin = frame.time_s - time
        last = max(time, last + video.frame_s / 100)
        yield Frame(round(last, 6), frame.picture, frame.sound)  # rounded, to fall on one side of any bound


def _packets(container: InputContainer) -> Iterator[av.Packet]:
    for _ in range(100):  # a demuxer can pick up again after damage, but may also fail for ever
        with suppress(av.FFmpegError):
            yield from container.demux(video=0)
            return


def _decode(container: InputContainer) -> Iterator[Frame]:
    """Frames with their raw stamps as times, NaN if they have none."""
    # AVI has no times of display. For H.264, FFmpeg guesses them badly, and those of decoding serve better.
    by_decoding = container.format.name == "avi" and container.streams.video[0].codec_context.name == "h264"
    failed: list[float] = []  # the stamps of bad packets whose place in the output is still to come
    unsound = 0  # how many more frames may rest on a damaged one
    for packet in _packets(container):
        try:
            pictures, bad = packet.decode(), packet.is_corrupt
        except av.FFmpegError:
            pictures, bad = [], True
        if bad:
            failed.append(_seconds(packet.dts, packet.time_base))
        for picture in pictures:
            stamp = _seconds(picture.dts if by_decoding else picture.best_effort_timestamp, picture.time_base)
            ahead = [time for time in failed if stamp < time < stamp + 1]
            if picture.is_corrupt or (len(ahead) < len(failed) and not picture.key_frame):
                unsound = _HEALING_FRAMES
            elif picture.key_frame:
                unsound = 0
            yield Frame(stamp, picture, not unsound)
            failed, unsound = ahead, max(0, unsound - 1)


def _seconds(stamp: int | None, base: Fraction | None) -> float:
    return nan if stamp is None or not base else stamp * base.numerator / base.denominator


@contextmanager
def _open(path: Path) -> Iterator[InputContainer]:
    if not path.is_file():
        raise InputError(f"{path} does not exist or is not a file. Check the name and the folder.")
    # AVI times are counts. `sortdts` reads it by its index, so that a lost frame does not make the rest early.
    options = {"format_whitelist": _CONTAINERS, "fflags": "+sortdts"}
    try:
        container = av.open(str(path.absolute()), options=options, **_ANY_METADATA)
    except av.FFmpegError:
        raise InputError(
            f"{path} is not a video that can be read. If it is a recording that was cut off before it was "
            "closed, its index is missing: copy it from the camera again, or repair it."
        ) from None
    with container:
        if not container.streams.video or container.streams.video[0].codec_context is None:
            raise InputError(f"{path} holds no video that can be decoded. Check that it is the right file.")
        container.streams.video[0].codec_context.thread_count = 1  # the cores are shared out by chunk
        yield container
