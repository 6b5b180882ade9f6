"""When an animal was seen, and when it stood still. Tracks hold only observed samples, in centimetres."""

import numpy as np

from ethotrace.model import Array, Intervals, Track

LONG_GAP_S = 2.0  # what the animal did in a longer gap is unknown


def long_gaps(track: Track) -> Array:
    """Which steps between samples are long gaps."""
    return np.diff(track.time_s) > LONG_GAP_S + 1e-6


def seen_spans(track: Track) -> Intervals:
    return Intervals.union(_steps_s(track)[~long_gaps(track)])


def stops(track: Track, under_cm_s: float, least_s: float) -> Intervals:
    """The spans of `least_s` or more in which the speed, judged over half a second, stays under a limit."""
    if len(track) < 2:
        return Intervals.union([])
    time_s, place, steps_s = track.time_s, track.xy @ np.array([1, 1j]), _steps_s(track)
    before_s, after_s = (
        np.clip(steps_s.mean(axis=1) + shift, time_s[0], time_s[-1]) for shift in (-0.25, 0.25)
    )
    moved_cm = np.abs(np.interp(after_s, time_s, place) - np.interp(before_s, time_s, place))
    slow = Intervals.union(steps_s[(moved_cm / (after_s - before_s) < under_cm_s) & ~long_gaps(track)])
    return Intervals.union((start, end) for start, end in slow.spans() if end - start >= least_s - 1e-6)


def _steps_s(track: Track) -> Array:
    return np.c_[track.time_s[:-1], track.time_s[1:]]
