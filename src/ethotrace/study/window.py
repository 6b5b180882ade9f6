"""The part of a recording that is analysed. Times stay on the recording's own clock."""

import math

from ethotrace.errors import InputError
from ethotrace.model import Array, Recording, Track

_SLACK_S = 1e-6  # so that rounding does not drop a sample that lies on a bound


def inside(time_s: Array, start_s: float | None, end_s: float | None) -> Array:
    first_s, last_s = -math.inf if start_s is None else start_s, math.inf if end_s is None else end_s
    return (time_s >= first_s - _SLACK_S) & (time_s <= last_s + _SLACK_S)


def cut(track: Track, recording: Recording) -> Track:
    """The samples between the recording's own `start_s` and `end_s`."""
    kept = track[inside(track.time_s, recording.start_s, recording.end_s)]
    if len(kept) < min(2, len(track)):
        raise InputError(
            f"{recording.files[0]} runs from {track.time_s[0]:g} s to {track.time_s[-1]:g} s, and has {len(kept)} "
            "samples between `start_s` and `end_s`. Correct them in recordings.csv."
        )
    return kept
