"""Opening a video file with FFmpeg, and decoding its frames in spite of damage."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from itertools import islice
from math import nan
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from ethotrace.errors import InputError
from ethotrace.io.access import require_readable
from ethotrace.io.video import images
from ethotrace.io.video.clock import LEAP_S
from ethotrace.io.video.file import Frame

# FFmpeg would also "play" text files, and playlists that point at other files and hosts.
_CONTAINERS = "asf,avi,dv,flv,gif,h264,hevc,m4v,matroska,mov,mpeg,mpegts,mpegvideo,mxf,ogg"
# Cameras write titles in any encoding. PyAV 18 refuses those that are not UTF-8 unless it is told otherwise.
# Later versions accept them, and no longer have the argument.
_ANY_METADATA: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}
_BLAMED_PACKETS = 2  # before a join: the parser lags the demuxer by one
_HEALING_FRAMES = 300  # after which damage has faded, even in a stream with no keyframes


@contextmanager
def open_video(path: Path) -> Iterator[InputContainer]:
    require_readable(path)
    # AVI times are counts. `sortdts` reads it by its index, so that a lost frame does not make the rest early.
    options = {"format_whitelist": _CONTAINERS, "fflags": "+sortdts"}
    try:
        container = av.open(str(path.absolute()), options=options, **_ANY_METADATA)
    except av.FFmpegError:
        remedy = (
            "If it is one of a recording's numbered images, name their folder."
            if path.suffix.lower() in images.SUFFIXES
            else "If it is a recording that was cut off before it was closed, its index is missing: copy it "
            "from the camera again, or repair it."
        )
        raise InputError(f"{path} is not a video that can be read. {remedy}") from None
    with container:
        if not _films(container):
            raise InputError(f"{path} holds no video that can be decoded. Check that it is the right file.")
        stream_of(container).codec_context.thread_count = 1  # the cores are shared out by chunk
        yield container


def stream_of(container: InputContainer) -> VideoStream:
    return _films(container)[0]


def _films(container: InputContainer) -> list[VideoStream]:
    """The video streams that can be decoded. FFmpeg also lists a cover picture as a video stream."""
    return [
        stream
        for stream in container.streams.video
        if stream.codec_context is not None and not stream.disposition & Disposition.attached_pic
    ]


def packets(container: InputContainer) -> Iterator[av.Packet]:
    stream = stream_of(container)
    for _ in range(100):  # a demuxer can pick up again after damage, but may also fail for ever
        with suppress(av.FFmpegError):
            yield from container.demux(stream)
            return


def decode(container: InputContainer) -> Iterator[Frame]:
    """Frames with their raw stamps as times, NaN if they have none."""
    # AVI has no times of display. For H.264, FFmpeg guesses them badly, and those of decoding serve better.
    by_decoding = container.format.name == "avi" and stream_of(container).codec_context.name == "h264"
    failed: list[float] = []  # the stamps of bad packets whose place in the output is still to come
    unsound = 0  # how many more frames may rest on a damaged one
    for packet, bad in _with_damage(packets(container)):
        try:
            pictures = packet.decode()
        except av.FFmpegError:
            pictures, bad = [], True
        if bad:
            failed.append(seconds(packet.dts, packet.time_base))
        for picture in pictures:
            stamp = seconds(picture.dts if by_decoding else picture.best_effort_timestamp, picture.time_base)
            ahead = [time for time in failed if stamp < time < stamp + 1]
            if picture.is_corrupt or (len(ahead) < len(failed) and not picture.key_frame):
                unsound = _HEALING_FRAMES
            elif picture.key_frame:
                unsound = 0
            yield Frame(stamp, picture, not unsound)
            failed, unsound = ahead, max(0, unsound - 1)


def _with_damage(source: Iterator[av.Packet]) -> Iterator[tuple[av.Packet, bool]]:
    """Each packet, and whether the demuxer found it damaged.

    Where two MPEG streams were joined, it blames the last packets of the first, whole though they are. The
    decoder is left to judge those.
    """
    for packet in source:
        if not packet.is_corrupt:
            yield packet, False
            continue
        run = [packet, *islice(source, _BLAMED_PACKETS)]
        join = next((n for n in range(1, len(run)) if _starts_anew(run[n - 1], run[n])), 0)
        yield from ((x, x.is_corrupt and n >= join) for n, x in enumerate(run))


def _starts_anew(before: av.Packet, packet: av.Packet) -> bool:
    step_s = seconds(packet.dts, packet.time_base) - seconds(before.dts, before.time_base)
    return packet.is_keyframe and (step_s < 0 or step_s > LEAP_S)


def seconds(stamp: int | None, base: Fraction | None) -> float:
    return nan if stamp is None or not base else stamp * base.numerator / base.denominator
