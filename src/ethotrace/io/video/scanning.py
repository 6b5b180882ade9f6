"""Finding out what a video holds. Headers are not trusted: its length and rate come from its timestamps."""

import re
from array import array
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice
from math import isnan, nan
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.frame import VideoFrame

from ethotrace.errors import InputError
from ethotrace.io.access import require_readable
from ethotrace.io.video import images, pixels
from ethotrace.io.video.clock import Pace, is_triggered, may_jump, timed
from ethotrace.io.video.decoding import decode, open_video, packets, seconds, stream_of
from ethotrace.io.video.file import VideoFile, edition_of_video
from ethotrace.io.video.orientation import orientation_of
from ethotrace.io.video.reading import read_frames, sample_frames
from ethotrace.model import Array

_BARE = ("h264", "hevc")  # streams with no container: any stamp is FFmpeg's guess, at 25 frames/s by default
_MPEG = ("mpeg", "mpegts")  # containers whose clock is allowed to jump
_FASTEST_FPS = 1000  # a higher rate in a stream's header is the tick of its clock
_GIF_DELAY = re.compile(rb"\x21\xf9\x04.(..)", re.DOTALL)  # a graphic control extension, in hundredths
_SHORTEST_GIF_DELAY = 2  # less means "as fast as can be", for which players put 10 frames/s
_SHORTEST_PAUSE_S = 2.0  # a shorter gap takes few of the samples that are spread over a recording
_LEVEL_SAMPLES = 60  # enough to meet each spell of light in a recording


@dataclass(frozen=True)
class _Index:
    """What a file's packets say without being decoded."""

    container: str
    stamps_s: Array  # of display, in the order of the file
    decoding_stamps_s: Array  # NaN for a packet that has none
    keyframes_s: Array
    promised_s: float


def scan(path: Path, fps: float | None = None) -> VideoFile:
    """Find out what a video holds. `fps` is its true rate, which is needed if it states none."""
    require_readable(path)
    video, first = _scan_images(path, fps) if path.is_dir() else _scan_file(path, fps)
    if not pixels.needs_levels(first):
        return video
    times_s = video.after_filming(np.linspace(0, video.filmed_s - video.frame_s, _LEVEL_SAMPLES))
    samples = sample_frames(video, times_s, exact=video.keyframes < _LEVEL_SAMPLES)
    return replace(video, levels=pixels.levels_of(frame.picture for frame in samples))


def has_timestamps(path: Path) -> bool:
    """A quick look at the start of a video, which raises an InputError if it cannot be opened."""
    require_readable(path)
    if path.is_dir():
        images.series_in(path)
        return False
    with open_video(path) as container:
        return not isnan(_first_frame(path, container)[0])


def _scan_images(folder: Path, fps: float | None) -> tuple[VideoFile, VideoFrame]:
    series = images.series_in(folder)
    if not fps:
        raise _no_rate(folder)
    for name in series.names:
        if first := images.read_image(folder / name):
            images.require_single(folder / name)
            duration_s = float(series.places[-1] + 1) / fps
            return replace(
                _begun(folder, first, 1.0, nan, 1 / fps),
                duration_s=duration_s,
                promised_s=duration_s,
                keyframes=len(series.names),
                seekable=True,
                pauses_s=_pauses(series.places / fps, 1 / fps),
                notes=series.notes,
            ), first
    raise InputError(f"{folder} has no image that can be read. Copy it from the camera again.")


def _scan_file(path: Path, fps: float | None) -> tuple[VideoFile, VideoFrame]:
    with open_video(path) as container:
        stamp_s, first = _first_frame(path, container)
        stream = stream_of(container)
        stated, aspect = float(stream.codec_context.framerate or 0), float(stream.sample_aspect_ratio or 1)
    rate = fps or (stated if stated < _FASTEST_FPS else 0)
    index = None if isnan(stamp_s) else _index(path)
    if index and (pace := Pace.of(index.stamps_s, index.decoding_stamps_s)):
        return _by_stamps(_begun(path, first, aspect, stamp_s, pace.frame_s), index, pace, fps), first
    if not rate:
        raise _no_rate(path)
    return _by_decoding(_begun(path, first, aspect, nan, 1 / rate), index.promised_s if index else 0), first


def _no_rate(path: Path) -> InputError:
    return InputError(
        f"{path} has no timestamps and states no frame rate. Give the rate at which it was recorded with --fps "
        "or, in a study, in the `fps` column of recordings.csv."
    )


def _first_frame(path: Path, container: InputContainer) -> tuple[float, VideoFrame]:
    """The first frame and its stamp, which is NaN if the file has no stamps of its own."""
    frame = next(decode(container), None)
    if frame is None:
        raise InputError(f"{path} has no frame that can be read. Copy it from the camera again.")
    name = container.format.name
    guessed = name in _BARE or (name == "gif" and not _has_delays(container))
    return nan if guessed else frame.time_s, frame.picture


def _has_delays(gif: InputContainer) -> bool:
    found = (_GIF_DELAY.search(bytes(packet)) for packet in islice(packets(gif), 9) if packet.size)
    stated = [int.from_bytes(x[1], "little") >= _SHORTEST_GIF_DELAY for x in found if x is not None]
    return sum(stated) > len(stated) / 2


def _begun(path: Path, first: VideoFrame, pixel_aspect: float, stamp_s: float, frame_s: float) -> VideoFile:
    """What the first frame tells."""
    return VideoFile(
        path=path,
        edition=edition_of_video(path),
        width=first.width,
        height=first.height,
        pixel_aspect=pixel_aspect,
        orientation=orientation_of(first),
        black=pixels.black_of(first),
        first_stamp_s=None if isnan(stamp_s) else stamp_s,
        frame_s=frame_s,
    )


def _index(path: Path) -> _Index:
    stamps, decoding, keys, cut = array("d"), array("d"), array("d"), False
    with open_video(path) as container:
        for packet in packets(container):
            base, dts = packet.time_base, packet.dts
            stamp = seconds(dts if packet.pts is None else packet.pts, base)
            if packet.size and not isnan(stamp):
                stamps.append(stamp)
                decoding.append(seconds(dts, base))
                keys.extend(stamps[-1:] if packet.is_keyframe else [])
                cut = packet.is_corrupt
        promised_s = _promised_s(container, cut)
        return _Index(container.format.name, np.array(stamps), np.array(decoding), np.array(keys), promised_s)


def _by_stamps(video: VideoFile, index: _Index, pace: Pace, fps: float | None) -> VideoFile:
    """Measure a video by its packets. If their stamps need mending, it can only be read from its start."""
    stamps_s, first_s = index.stamps_s, video.first_stamp_s or 0
    if fps and pace.is_uneven(fps):
        note = f"its timestamps are uneven, so its frames were spaced evenly at the stated {fps:g} a second."
        video = replace(video, frame_s=pace.mean_s, counted_below_s=pace.gap_s, notes=(note,))
    suspect = index.container in _MPEG and may_jump(index.decoding_stamps_s)
    goes_back = np.diff(stamps_s).min() < -max(1, 20 * video.frame_s)  # by more than frames are reordered
    if suspect or goes_back or video.counted_below_s:
        triggered = is_triggered(index.decoding_stamps_s)
        decoded = _by_decoding(replace(video, mpeg_clock=suspect, triggered=triggered), index.promised_s)
        if decoded.jumps_s or goes_back or video.counted_below_s:
            return decoded
    times_s = np.sort(stamps_s) - (stamps_s.min() if index.container == "avi" else first_s)
    video = _with_times(video, times_s, index.promised_s)
    # A GIF's frames are drawn over those before, whichever of them FFmpeg calls keyframes.
    seekable = index.container != "gif" and _seeks_truly(video, index.keyframes_s - first_s)
    return replace(video, keyframes=len(index.keyframes_s), seekable=seekable)


def _by_decoding(video: VideoFile, promised_s: float) -> VideoFile:
    jumps_s: list[tuple[float, float]] = []
    with open_video(video.path) as container:
        times_s = np.fromiter((frame.time_s for frame in timed(decode(container), video, jumps_s)), float)
    return replace(_with_times(video, times_s, promised_s), jumps_s=tuple(jumps_s))


def _with_times(video: VideoFile, times_s: Array, promised_s: float) -> VideoFile:
    duration_s = float(times_s[-1] + video.frame_s)
    pauses_s = _pauses(times_s[times_s >= 0], video.frame_s)
    return replace(video, duration_s=duration_s, promised_s=max(duration_s, promised_s), pauses_s=pauses_s)


def _pauses(times_s: Array, frame_s: float) -> tuple[tuple[float, float], ...]:
    before = np.flatnonzero(np.diff(times_s) > max(_SHORTEST_PAUSE_S, 2.5 * frame_s))
    return tuple((float(times_s[n] + frame_s), float(times_s[n + 1])) for n in before)


def _promised_s(container: InputContainer, cut: bool) -> float:
    """The length in the header, where it can be believed: AVI's is often wrong, and MPEG has none."""
    stream, name = stream_of(container), container.format.name
    tag = re.fullmatch(r"(\d+):(\d+):(\d+\.?\d*)", stream.metadata.get("DURATION", ""))
    if name.startswith("matroska") and tag:
        hours, minutes, rest = map(float, tag.groups())
        return hours * 3600 + minutes * 60 + rest - (container.start_time or 0) / av.time_base
    if stream.time_base and name.startswith("mov") and cut:
        return float((stream.duration or 0) * stream.time_base)
    return float(stream.frames * stream.time_base) if stream.time_base and name == "avi" and cut else 0


def _seeks_truly(video: VideoFile, keyframes_s: Array) -> bool:
    """Whether a frame reached by seeking equals the same frame reached by decoding from the start."""
    filmed_s = video.after_filming(np.array([1.0, 120.0]))
    later = keyframes_s[(keyframes_s > filmed_s[0]) & (keyframes_s < filmed_s[1])]
    if not len(later):
        return False
    pictures = []
    for seekable in (False, True):
        with closing(read_frames(replace(video, seekable=seekable), later[0] + 0.1)) as frames:
            pictures.append(next(((x.time_s, video.luma(x.picture).tobytes()) for x in frames), None))
    return pictures[0] == pictures[1]
