"""Pictures that let a person see whether tracking is right."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from ethotrace.model import Array, Outlines
from ethotrace.shape.landmarks import NOSE, TAIL
from ethotrace.vision.footage import displayed
from ethotrace.vision.tracked import TrackedVideo

VERSION = 1  # of how things are drawn
# BGR, from Okabe and Ito's palette
OUTLINE, NOSE_DOT, TAIL_DOT, WHITE, GREY = (
    (66, 228, 240),
    (0, 94, 213),
    (233, 180, 86),
    (255,) * 3,
    (130,) * 3,
)
TILE = 200
STRIP = 90  # the height of the signal under an overlay
STRIP_S = 4.0


def clock(time_s: float) -> str:
    hundredths = round(time_s * 100)
    return f"{hundredths // 360_000}:{hundredths // 6000 % 60:02}:{hundredths % 6000 / 100:05.2f}"


def contact_sheet(video: TrackedVideo, count: int = 18, worst: int = 6) -> Array:
    """Frames spread over the recording, and then those with the worst fit, each with its outline."""
    shots = [(time_s, displayed(file, frame), "") for time_s, file, frame in video.footage.samples(count)]
    for time_s in video.worst_fits(worst):
        shots.append((*next(video.footage.pictures(time_s, np.inf)), "worst "))
    tiles = []
    for time_s, picture, remark in shots:
        frame = video.outlines(time_s - 1e-4, time_s + 1e-4)
        seen = bool(frame.seen.any())
        tile = _framed(picture, frame, close_up(frame) if seen else whole(picture, TILE, TILE), (TILE, TILE))
        _write(tile, clock(time_s), 14)
        _write(tile, f"{remark}fit {frame.quality[0]:.2f}" if seen else "not observed", TILE - 7)
        tiles.append(np.pad(tile, ((1, 1), (1, 1), (0, 0)), constant_values=255))
    tiles += [np.full((TILE + 2, TILE + 2, 3), 255, np.uint8)] * (-len(tiles) % 6 if tiles else 6)
    return np.vstack([np.hstack(tiles[first : first + 6]) for first in range(0, len(tiles), 6)])


def overlay(
    video: TrackedVideo,
    outlines: Outlines,
    signal: Array | None,
    marks_s: Sequence[float] = (),
    *,
    close: bool = False,
) -> Iterator[Array]:
    """A picture for each frame of `outlines`, with the outline, above any `signal` with its `marks_s`."""
    pictures = video.footage.pictures(outlines.time_s[0], outlines.time_s[-1] + 2e-4)
    fixed = close_up(outlines, 320) if close and outlines.seen.any() else None
    for number, (time_s, picture) in enumerate(pictures):
        width, height = (320, 320) if close else (640, round(640 * picture.shape[0] / picture.shape[1]))
        frame = outlines[number : number + 1]
        shown = _framed(
            picture, frame, whole(picture, width, height) if fixed is None else fixed, (width, height)
        )
        _write(shown, clock(time_s) + ("" if frame.seen.any() else "  not observed"), 14)
        if signal is None:
            yield shown
        else:
            yield np.vstack(
                [shown, _strip(outlines.time_s - time_s, signal, np.subtract(marks_s, time_s), width)]
            )


def whole(picture: Array, width: int, height: int) -> Array:
    """The (2, 3) map that fits a picture into a size."""
    scale = min(width / picture.shape[1], height / picture.shape[0])
    return _matrix(scale, (np.array(picture.shape[1::-1]) - 1) / 2, np.array([width, height]))


def close_up(outlines: Outlines, side: int = TILE) -> Array:
    """The (2, 3) map that fits all the observed outlines into a square."""
    points = outlines.points[outlines.seen].reshape(-1, 2)
    low, high = points.min(axis=0), points.max(axis=0)
    return _matrix(side / (1.6 * np.hypot(*(high - low))), (low + high) / 2, np.array([side, side]))


def _matrix(scale: float, middle: Array, size: Array) -> Array:
    return np.c_[scale * np.eye(2), (size - 1) / 2 - scale * middle]


def _framed(picture: Array, frame: Outlines, matrix: Array, size: tuple[int, int]) -> Array:
    shown = cv2.warpAffine(picture, matrix, size)
    if frame.seen.any():
        points = np.round(16 * (frame.points[0] @ matrix[:, :2].T + matrix[:, 2])).astype(np.int32)
        cv2.polylines(shown, [points], True, OUTLINE, 1, cv2.LINE_AA, 4)
        for landmark, colour in ((NOSE, NOSE_DOT), (TAIL, TAIL_DOT)):
            cv2.circle(shown, points[landmark].tolist(), 16 * 3, colour, -1, cv2.LINE_AA, 4)
    return shown


def _strip(ahead_s: Array, signal: Array, marks_s: Array, width: int) -> Array:
    """The signal around now. The strip's height is a tenth of a body length."""
    strip = np.full((STRIP, width, 3), 30, np.uint8)
    near = slice(*np.searchsorted(ahead_s, [-STRIP_S / 2, STRIP_S / 2]))
    line = np.c_[(ahead_s[near] / STRIP_S + 0.5) * width, STRIP * (0.55 - 10 * signal[near])]
    runs = np.split(line, np.flatnonzero(np.isnan(line[:, 1])))
    cv2.line(strip, (width // 2, 0), (width // 2, STRIP), GREY)
    for run in runs:
        cv2.polylines(
            strip, [(16 * run[np.isfinite(run[:, 1])]).astype(np.int32)], False, WHITE, 1, cv2.LINE_AA, 4
        )
    for mark_s in marks_s[np.abs(marks_s) < STRIP_S / 2]:
        cv2.circle(strip, (round((mark_s / STRIP_S + 0.5) * width), 6), 3, NOSE_DOT, -1, cv2.LINE_AA)
    return strip


def _write(picture: Array, text: str, baseline: int) -> None:
    (width, _), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 0.42, 1)
    picture[baseline - 14 : baseline + 7, : width + 8] //= 3
    cv2.putText(picture, text, (4, baseline), cv2.FONT_HERSHEY_SIMPLEX, 0.42, WHITE, 1, cv2.LINE_AA)
