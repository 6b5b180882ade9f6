"""The part of a recording between its `start_s` and `end_s`. Times stay on the recording's own clock."""

import math

import numpy as np

from ethotrace.errors import InputError
from ethotrace.model import Array, Recording, Track

_SLACK_S = 1e-6  # so that rounding does not drop a sample that lies on a bound


def inside(time_s: Array, start_s: float | None, end_s: float | None) -> Array:
    first_s, last_s = -math.inf if start_s is None else start_s, math.inf if end_s is None else end_s
    return (time_s >= first_s - _SLACK_S) & (time_s <= last_s + _SLACK_S)


def cut(track: Track, recording: Recording) -> Track:
    kept = track[inside(track.time_s, recording.start_s, recording.end_s)]
    if len(kept) < min(2, len(track)):
        raise InputError(
            f"{recording.files[0]} runs from {track.time_s[0]:g} s to {track.time_s[-1]:g} s, and has {len(kept)} "
            "samples between `start_s` and `end_s`. Correct them in recordings.csv."
        )
    return kept


def from_start(track: Track, start_s: float | None) -> Track:
    """Make measures count from `start_s` although the animal is first seen later.

    Measures count from a track's first position, so that position is repeated at `start_s`. The wait is then a
    gap like any other, and adds no distance. A wait shorter than one sample is left alone.
    """
    seen = track.observed()
    if start_s is None or seen.time_s[0] - start_s < np.median(np.diff(track.time_s)) - _SLACK_S:
        return track
    later = track[track.time_s > start_s + _SLACK_S]
    first = {name: np.r_[seen.points[name][:1], xy] for name, xy in later.points.items()}
    return Track(np.r_[start_s, later.time_s], np.r_[seen.xy[:1], later.xy], first, track.unit)
