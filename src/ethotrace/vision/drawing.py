"""Pictures that let a person see whether tracking is right."""

from collections.abc import Iterator, Sequence
from itertools import islice
from textwrap import wrap

import cv2
import numpy as np

from ethotrace.model import Arena, Array, Outlines
from ethotrace.shape.landmarks import NOSE, TAIL
from ethotrace.vision.footage import displayed
from ethotrace.vision.tracked import TrackedVideo

VERSION = 2  # of how things are drawn
# BGR, from Okabe and Ito's palette
OUTLINE, NOSE_DOT, TAIL_DOT, WHITE, GREY = (
    (66, 228, 240),
    (0, 94, 213),
    (233, 180, 86),
    (255,) * 3,
    (130,) * 3,
)
PATH = (115, 158, 0)
FONT, FONT_SIZE = cv2.FONT_HERSHEY_SIMPLEX, 0.42
LETTERS_A_LINE = 56  # of the notes on a contact sheet
_PLAIN = str.maketrans({"×": "x", "–": "-", "`": None})  # the font may have nothing but ASCII
TILE, COLUMNS = 200, 6
OVERVIEW = 500  # the height of the whole scene on a contact sheet
STRIP = 90  # the height of the signal under an overlay
STRIP_S = 4.0


def clock(time_s: float) -> str:
    hundredths = round(time_s * 100)
    return f"{hundredths // 360_000}:{hundredths // 6000 % 60:02}:{hundredths % 6000 / 100:05.2f}"


def contact_sheet(video: TrackedVideo) -> Array:
    """The whole scene with the path; then frames spread over the recording, the worst fits, and unobserved frames."""
    spread = [(time_s, displayed(file, frame)) for time_s, file, frame in video.footage.samples(3 * COLUMNS)]
    tiles = _rows([_tile(video, *shot) for shot in spread])
    tiles += _rows([_tile(video, *shot, "worst ") for shot in _shots(video, video.worst_fits(COLUMNS))])
    if video.observed.total_s:
        tiles += _rows([_tile(video, *shot) for shot in _shots(video, video.longest_absences(COLUMNS))])
    behind = _shots(video, [video.refusal.time_s]) if video.refusal else spread[len(spread) // 2 :]
    return np.vstack([_overview(video, behind[0][1] if behind else np.zeros((1, 1, 3), np.uint8)), *tiles])


def _shots(video: TrackedVideo, times_s: Sequence[float]) -> list[tuple[float, Array]]:
    return [shot for time_s in times_s for shot in islice(video.footage.pictures(time_s, np.inf), 1)]


def _rows(tiles: list[Array]) -> list[Array]:
    tiles = [_bordered(tile) for tile in tiles]
    tiles += [np.full((TILE + 2, TILE + 2, 3), 255, np.uint8)] * (-len(tiles) % COLUMNS)
    return [np.hstack(tiles[first : first + COLUMNS]) for first in range(0, len(tiles), COLUMNS)]


def _bordered(picture: Array) -> Array:
    return np.pad(picture, ((1, 1), (1, 1), (0, 0)), constant_values=255)


def _tile(video: TrackedVideo, time_s: float, picture: Array, remark: str = "") -> Array:
    frame = video.outlines(time_s - 1e-4, time_s + 1e-4)
    seen = bool(frame.seen.any())
    matrix = close_up(frame) if seen else whole(picture, TILE, TILE)
    tile = _framed(picture, frame, matrix, (TILE, TILE))
    _write(tile, clock(time_s), 14)
    _write(tile, f"{remark}fit {frame.quality[0]:.2f}" if seen else "not observed", TILE - 7)
    _scale_bar(tile, matrix[0, 0], video.arena)
    return tile


def _overview(video: TrackedVideo, picture: Array) -> Array:
    """The scene with the arena and the path, or with what was refused, beside the notes and a line of time."""
    width, height = (COLUMNS - 2) * (TILE + 2) - 2, OVERVIEW - 2
    matrix = whole(picture, width, height)
    scene = cv2.warpAffine(picture, matrix, (width, height))

    def draw(lines: Sequence[Array], colour: tuple[int, ...], *, closed: bool) -> None:
        fine = [np.round(16 * (line @ matrix[:, :2].T + matrix[:, 2])).astype(np.int32) for line in lines]
        cv2.polylines(scene, fine, closed, colour, 1, cv2.LINE_AA, 4)

    if video.arena:
        draw([video.arena.boundary()], WHITE, closed=True)
    for chunk in video.chunks:
        centre = chunk.load(video.cache, ("centre",))["centre"]
        runs = np.split(centre, np.flatnonzero(np.isnan(centre[:, 0])))
        draw([run[np.isfinite(run[:, 0])] for run in runs if len(run) > 1], PATH, closed=False)
    room = 4 / matrix[0, 0] * np.array([-1, -1, 1, 1])  # so that a box hides nothing of what is in it
    for left, top, right, bottom in [box + room for box in video.refusal.boxes] if video.refusal else []:
        draw([np.array([[left, top], [right, top], [right, bottom], [left, bottom]])], OUTLINE, closed=True)
    if video.refusal:
        _write(scene, f"{clock(video.refusal.time_s)}  seen, and not tracked", 14)
    _scale_bar(scene, matrix[0, 0], video.arena)
    return np.hstack([_bordered(scene), _bordered(_summary(video, 2 * TILE + 2, height))])


def _summary(video: TrackedVideo, width: int, height: int) -> Array:
    panel, duration_s = np.full((height, width, 3), 30, np.uint8), video.footage.duration_s
    _write(panel, f"Observed (green) for {video.observed.total_s:,.1f} s of {duration_s:,.1f} s", 20)
    line = panel[30:46, 4:-4]
    line[:] = GREY
    line[:, video.observed.contains((np.arange(line.shape[1]) + 0.5) / line.shape[1] * duration_s)] = PATH
    lines = [text for note in video.notes for text in (*wrap(note.translate(_PLAIN), LETTERS_A_LINE), "")]
    for baseline, text in zip(range(72, height - 7, 17), lines, strict=False):
        cv2.putText(panel, text, (4, baseline), FONT, FONT_SIZE, WHITE, 1, cv2.LINE_AA)
    return panel


def scale_of(magnification: float, arena: Arena | None, most: float) -> tuple[float, str]:
    """The length as drawn, and the label, of the longest round distance that is drawn no longer than `most`."""
    per_pixel, unit = (arena.cm_per_unit, "cm") if arena and arena.width_cm else (1.0, "px")
    longest = most / magnification * per_pixel
    decade = 10 ** np.floor(np.log10(longest))
    distance = decade * max(step for step in (1, 2, 5) if step == 1 or step * decade <= longest)
    return distance / per_pixel * magnification, f"{distance:g} {unit}"


def _scale_bar(picture: Array, magnification: float, arena: Arena | None) -> None:
    """In the top right corner."""
    length, label = scale_of(magnification, arena, picture.shape[1] / 3)
    (text_width, _), _ = cv2.getTextSize(label, FONT, FONT_SIZE, 1)
    picture[:24, -max(round(length), text_width) - 8 :] //= 3
    picture[18:21, -round(length) - 4 : -4] = WHITE
    cv2.putText(
        picture, label, (picture.shape[1] - text_width - 4, 13), FONT, FONT_SIZE, WHITE, 1, cv2.LINE_AA
    )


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
    (width, _), _ = cv2.getTextSize(text, FONT, FONT_SIZE, 1)
    picture[baseline - 14 : baseline + 7, : width + 8] //= 3
    cv2.putText(picture, text, (4, baseline), FONT, FONT_SIZE, WHITE, 1, cv2.LINE_AA)
