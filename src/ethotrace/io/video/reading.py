"""The frames of a scanned video, from any time on."""

from collections.abc import Generator, Iterator
from itertools import chain, dropwhile
from math import isnan

import av
import numpy as np
from av.container import InputContainer
from av.video.frame import VideoFrame

from ethotrace.io.video.clock import timed
from ethotrace.io.video.decoding import decode, open_video, stream_of
from ethotrace.io.video.file import Frame, VideoFile
from ethotrace.io.video.images import read_image, series_in
from ethotrace.model import Array


def read_frames(video: VideoFile, start_s: float = 0, end_s: float = np.inf) -> Generator[Frame, None, None]:
    """Each frame that can be read in [start_s, end_s)."""
    video.require_unchanged()
    if video.path.is_dir():
        times_s, names = _timed_images(video)
        for number in range(*np.searchsorted(times_s, [start_s, end_s])):
            yield _image(video, times_s[number], names[number])
        return
    with open_video(video.path) as container:
        for frame in _from(container, video, start_s if video.seekable else 0):
            if frame.time_s >= end_s:
                return
            if frame.time_s >= start_s:
                yield frame


def sample_frames(video: VideoFile, times_s: Array, *, exact: bool) -> Iterator[Frame]:
    """A sound frame at each of the rising times or, unless `exact`, at the keyframe beside it."""
    if not len(times_s):
        return
    if video.path.is_dir():
        own_s, names = _timed_images(video)
        numbers = np.unique(np.searchsorted(own_s, times_s[times_s <= own_s[-1]])).tolist()
        yield from (frame for n in numbers if (frame := _image(video, own_s[n], names[n])).sound)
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
    with open_video(video.path) as container:
        next(decode(container), None)
        last = -np.inf
        for wanted_s in times_s:
            found = next(_seek(container, video, wanted_s), None)
            if found and found.sound and found.time_s > last:
                last = found.time_s
                yield found


def _from(container: InputContainer, video: VideoFile, start_s: float) -> Iterator[Frame]:
    """Frames from `start_s` or before. A seek often lands late, so go back until one does not."""
    # The first packet can hold settings that the decoder needs for the whole file, so it is always decoded.
    if start_s > 0 and next(decode(container), None):
        early_s = 0.0
        while early_s < start_s:
            frames = _seek(container, video, start_s - early_s)
            first = next(frames, None)
            if first and first.time_s <= start_s:
                yield from chain([first], frames)
                return
            early_s = 3 * early_s + 1
    with open_video(video.path) as fresh:
        yield from timed(decode(fresh), video)


def _seek(container: InputContainer, video: VideoFile, time_s: float) -> Iterator[Frame]:
    stream = stream_of(container)
    try:
        container.seek(int((time_s + (video.first_stamp_s or 0)) / (stream.time_base or 1)), stream=stream)
    except av.FFmpegError:
        return
    yield from timed(
        dropwhile(lambda x: not x.picture.key_frame or isnan(x.time_s), decode(container)), video
    )


def _timed_images(video: VideoFile) -> tuple[Array, list[str]]:
    series = series_in(video.path)
    return (series.places * video.frame_s).round(6), series.names


def _image(video: VideoFile, time_s: float, name: str) -> Frame:
    """An image that is damaged, or not of the same size as the first, gives a blank frame that is not sound."""
    picture = read_image(video.path / name)
    if picture and (picture.width, picture.height) == (video.width, video.height):
        return Frame(float(time_s), picture, True)
    blank = np.zeros((video.height, video.width), np.uint8)
    return Frame(float(time_s), VideoFrame.from_ndarray(blank, "gray"), False)
