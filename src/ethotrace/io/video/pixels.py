"""From frames in any pixel format to arrays of 8 bits."""

import re
from collections.abc import Iterable
from functools import cache

import cv2
import numpy as np
from av.video.format import VideoFormat
from av.video.frame import VideoFrame
from av.video.reformatter import ColorRange

from ethotrace.model import Array

Levels = tuple[int, int]  # the 16-bit values that are shown as black and as white

_LUMA_FIRST = ("gray", "nv12", "nv21", *(f"yuv{j}{n}p" for j in ("", "j") for n in (410, 411, 420, 422, 444)))
_LUMA_FIRST_16 = re.compile(r"(gray|yuva?4\d\dp)16[lb]e")
_VIDEO_BLACK = 16  # in the limited range that most YUV video has
_GREY = np.full((1, 1), 128, np.uint8)
_SPECK = np.ones((5, 5), np.uint8)  # hot pixels and burned-in letters are thinner, and must not set the scale


def black_of(frame: VideoFrame) -> int:
    """The value of black in the frame's `luma`."""
    return _VIDEO_BLACK if frame.format.name in _LUMA_FIRST and _limited(frame) else 0


def needs_levels(frame: VideoFrame) -> bool:
    """Whether the format is one in which cameras store fewer bits than there is room for.

    YUV of 10 or 12 bits is made for display, and does fill its range.
    """
    return _needs_levels(frame.format.name)


@cache
def _needs_levels(name: str) -> bool:
    form = VideoFormat(name)
    bits = max(component.bits for component in form.components)
    return bits >= 16 or (bits > 8 and (form.is_rgb or name.startswith("gray")))


def levels_of(frames: Iterable[VideoFrame]) -> Levels:
    """The range of the fewest bits that hold all these frames."""
    low, high, limited = 2**16, 0, False
    for frame in frames:
        values = _luma_16(frame, frame.width, frame.height)
        low, high = min(low, int(cv2.dilate(values, _SPECK).min())), max(high, _peak(values))
        limited = _limited(frame)
    # Data that a camera put straight into a YUV plane ignores the limited range, and so goes below its black.
    black = _VIDEO_BLACK << 8 if limited and low >= (_VIDEO_BLACK - 1) << 8 else 0
    return black, min(black + _full_scale(high - black), 2**16 - 1)


def eight_bit(picture: Array) -> Array:
    """A single 16-bit picture, on a scale of its own."""
    return _scaled(picture, (0, _full_scale(_peak(picture))))


def luma(frame: VideoFrame, width: int, height: int, levels: Levels | None) -> Array:
    if levels and needs_levels(frame):
        return _scaled(_luma_16(frame, width, height), levels)
    if frame.format.name not in _LUMA_FIRST:
        frame = frame.reformat(width, height, "gray", threads=1)
    elif (frame.width, frame.height) != (width, height):
        frame = frame.reformat(width, height, threads=1)
    return _plane(frame, "u1")


def planes(frame: VideoFrame, width: int, height: int, levels: Levels | None) -> tuple[Array, Array, Array]:
    """`luma`, then the blue and the red difference, which may be coarser. In grey video each is a single 128."""
    bright, name = luma(frame, width, height, levels), frame.format.name
    if name.startswith("gray"):
        return bright, _GREY, _GREY
    if name in _LUMA_FIRST and len(frame.planes) == 3:
        return bright, _plane(frame, "u1", 1), _plane(frame, "u1", 2)
    _, red, blue = cv2.split(cv2.cvtColor(colour(frame, width, height, levels), cv2.COLOR_BGR2YCrCb))
    return bright, blue, red


def colour(frame: VideoFrame, width: int, height: int, levels: Levels | None) -> Array:
    if not levels or not needs_levels(frame):
        return frame.to_ndarray(width=width, height=height, format="bgr24", threads=1)
    if frame.format.is_rgb:
        return _scaled(frame.to_ndarray(width=width, height=height, format="bgr48le", threads=1), levels)
    return cv2.cvtColor(luma(frame, width, height, levels), cv2.COLOR_GRAY2BGR)


def _limited(frame: VideoFrame) -> bool:
    name = frame.format.name
    return name.startswith(("yuv", "nv")) and "yuvj" not in name and frame.color_range != ColorRange.JPEG


def _luma_16(frame: VideoFrame, width: int, height: int) -> Array:
    name = frame.format.name if _LUMA_FIRST_16.fullmatch(frame.format.name) else "gray16le"
    if (frame.width, frame.height, frame.format.name) != (width, height, name):
        frame = frame.reformat(width, height, name, threads=1)
    return _plane(frame, ">u2" if name.endswith("be") else "<u2").astype(np.uint16, copy=False)


def _plane(frame: VideoFrame, dtype: str, number: int = 0) -> Array:
    plane = frame.planes[number]
    count = abs(plane.line_size) // np.dtype(dtype).itemsize * plane.height
    rows = np.frombuffer(plane, dtype, count).reshape(plane.height, -1)[:, : plane.width]  # type: ignore[call-overload]
    return rows if plane.line_size > 0 else rows[::-1].copy()  # some AVI is stored from the bottom up


def _peak(values: Array) -> int:
    return int(cv2.erode(values, _SPECK).max())


def _full_scale(peak: int) -> int:
    return 2 ** max(8, peak.bit_length()) - 1


def _scaled(values: Array, levels: Levels) -> Array:
    black, white = levels
    return cv2.convertScaleAbs(np.maximum(values, black) - black, alpha=255 / (white - black))
