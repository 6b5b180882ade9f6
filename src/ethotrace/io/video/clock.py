"""From a file's timestamps to the times of its frames."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from math import isnan, nan

import cv2
import numpy as np

from ethotrace.io.video.file import Frame, VideoFile
from ethotrace.model import Array

LEAP_S = 10.0  # a shorter step forward is always lost frames; FFmpeg's `dts_delta_threshold` is the same
_MOST_LEAPS = 2  # a clock is seldom set, so more leaps than this are the pauses of a triggered camera
_MPEG_WRAP_S = 2**33 / 90_000  # an MPEG clock has 33 bits at 90 kHz, and so starts again after 26.5 hours
_SHORTEST_GAP_S = 0.5  # among uneven steps, a shorter one cannot be told from a frame that came late
_RECENT_FRAMES = 10  # that show how much the picture changes from one frame to the next
_CHANGED_LEVELS = 20  # more than noise, or a fresh keyframe, changes a smoothed pixel
_CHANGED_SHARE = 0.0005  # of the picture: less than this is smaller than an animal


@dataclass(frozen=True)
class Pace:
    """How a file's timestamps are spaced."""

    usual_s: float  # the mean of the steps that are near the median
    steady: float  # the share of such steps
    mean_s: float  # of all the steps but gaps
    gap_s: float  # a longer step is a gap

    @classmethod
    def of(cls, stamps_s: Array, decoding_stamps_s: Array) -> "Pace | None":
        """From each packet's stamps of display and of decoding (NaN for none). None if they do not advance."""
        known = np.flatnonzero(np.isfinite(decoding_stamps_s))
        restarts = known[1:][np.diff(decoding_stamps_s[known]) < -_SHORTEST_GAP_S]
        steps = np.concatenate([np.diff(np.sort(run)) for run in np.split(stamps_s, restarts)])
        if not steps.any():
            return None
        median = np.quantile(steps[steps > 0], 0.5, method="lower")
        near = np.abs(steps - median) <= median / 4
        gap_s = max(_SHORTEST_GAP_S, 2.5 * np.quantile(steps, 0.95, method="lower"), 2.5 * median)
        return cls(
            float(steps[near].mean()), float(near.mean()), float(steps[steps < gap_s].mean()), float(gap_s)
        )

    @property
    def frame_s(self) -> float:
        """The time between frames: the usual step if a clear majority have it, and otherwise the mean."""
        return self.usual_s if self.steady >= 2 / 3 else self.mean_s

    def is_uneven(self, fps: float) -> bool:
        """Whether, given the true rate, the odd steps are faults of the stamps and not frames that were lost."""
        usual_off, mean_off = abs(self.usual_s * fps - 1), abs(self.mean_s * fps - 1)
        if self.steady < 1 and mean_off < min(0.01, usual_off / 2):  # the frames are all there
            return True
        return self.steady < (2 / 3 if usual_off < 0.01 else 0.9)


def is_triggered(decoding_stamps_s: Array) -> bool:
    """Whether the stamps leap forward too often for a clock that was set."""
    before, after = _steps(decoding_stamps_s)
    return bool(np.sum((after - before > LEAP_S) & ~_wrongly_wrapped(before, after)) > _MOST_LEAPS)


def may_jump(decoding_stamps_s: Array) -> bool:
    """Whether an MPEG stream's stamps, in the order of decoding, step in a way that may be a jump of its clock."""
    before, after = _steps(decoding_stamps_s)
    back = (after < before) | _wrongly_wrapped(before, after)
    return bool(back.any() or ((after - before > LEAP_S).any() and not is_triggered(decoding_stamps_s)))


def _steps(stamps_s: Array) -> tuple[Array, Array]:
    known = stamps_s[np.isfinite(stamps_s)]
    return known[:-1], known[1:]


def _wrongly_wrapped(before_s: Array | float, after_s: Array | float) -> Array:
    """FFmpeg takes a stamp from well before the file's first for a clock that wrapped, and adds a whole turn."""
    crosses = after_s // _MPEG_WRAP_S > before_s // _MPEG_WRAP_S
    return np.logical_and(crosses, after_s - before_s > _MPEG_WRAP_S / 8)  # longer than a likely pause


def timed(
    frames: Iterator[Frame], video: VideoFile, jumps_s: list[tuple[float, float]] | None = None
) -> Iterator[Frame]:
    """Turn stamps into rising times, mending one that is absent, repeated or wild, and a clock that jumps.

    The time and size of each jump are added to `jumps_s`.
    """
    origin = nan if video.first_stamp_s is None else video.first_stamp_s
    last = shown = -video.frame_s  # the time of the frame before: by its stamp, and as it was given out
    recent = deque[Frame](maxlen=_RECENT_FRAMES if video.mpeg_clock else 0)
    for frame, following in pairwise(chain(frames, [None])):
        assert frame is not None
        time, next_time = frame.time_s - origin, following.time_s - origin if following else nan
        if isnan(time):
            time = last + video.frame_s
        elif 0 <= last < next_time and not last < time < next_time:
            time = (last + next_time) / 2
        elif jump_s := _jump(video, last + origin, frame, recent):
            time = last + video.frame_s
            origin = frame.time_s - time
            if jumps_s is not None:
                jumps_s.append((shown + video.frame_s, jump_s))
        time = max(time, last + video.frame_s / 100)
        if video.counted_below_s:
            shown += video.frame_s if time - last < video.counted_below_s else time - last
        else:
            shown = time
        last = time
        recent.append(frame)
        yield Frame(round(shown, 6), frame.picture, frame.sound)  # rounded, to fall on one side of any bound


def _jump(video: VideoFile, last_stamp_s: float, frame: Frame, recent: Sequence[Frame]) -> float:
    """How far the clock jumped just before a frame; 0 if the time that its stamp shows really passed."""
    step_s = frame.time_s - last_stamp_s
    # Damage can put a few frames out of order.
    back = step_s < (-video.frame_s / 2 if video.mpeg_clock and frame.sound else -_SHORTEST_GAP_S)
    if back:
        return step_s - video.frame_s
    if not video.mpeg_clock or step_s <= max(LEAP_S, 2.5 * video.frame_s):
        return 0
    if _wrongly_wrapped(last_stamp_s, frame.time_s):
        return step_s - video.frame_s - _MPEG_WRAP_S
    was_set = not video.triggered and frame.sound and _runs_on(video, recent, frame)
    return step_s - video.frame_s if was_set else 0


def _runs_on(video: VideoFile, recent: Sequence[Frame], frame: Frame) -> bool:
    """Whether a frame differs from the one before it by little more than the recent ones did."""
    pictures = [cv2.blur(video.luma(x.picture), (5, 5)) for x in (*recent, frame)]
    changes = [np.mean(cv2.absdiff(*pair) > _CHANGED_LEVELS) for pair in pairwise(pictures)]
    return bool(changes and changes[-1] <= 2 * max(changes[:-1], default=0) + _CHANGED_SHARE)
