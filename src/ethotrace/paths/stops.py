"""When an animal was seen, and when it stood still."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ethotrace.model import Array, Intervals, Track

LONG_GAP_S = 2.0  # what the animal did in a longer gap is unknown


@dataclass(frozen=True, eq=False)
class ObservedPath:
    track: Track  # only the observed samples, in centimetres from the arena's middle

    @property
    def steps_s(self) -> Array:
        return np.c_[self.track.time_s[:-1], self.track.time_s[1:]]

    @cached_property
    def in_gap(self) -> Array:
        """Which steps between samples are long gaps."""
        return np.diff(self.track.time_s) > LONG_GAP_S + 1e-6

    @cached_property
    def seen(self) -> Intervals:
        return Intervals.of(self.steps_s[~self.in_gap])

    def stops(self, under_cm_s: float, least_s: float) -> Intervals:
        """The spans of `least_s` or more in which the speed, judged over half a second, stays under a limit."""
        if len(self.track) < 2:
            return Intervals.of([])
        time_s, place, steps_s = self.track.time_s, self.track.xy @ np.array([1, 1j]), self.steps_s
        before_s, after_s = (
            np.clip(steps_s.mean(axis=1) + shift, time_s[0], time_s[-1]) for shift in (-0.25, 0.25)
        )
        moved_cm = np.abs(np.interp(after_s, time_s, place) - np.interp(before_s, time_s, place))
        slow = Intervals.of(steps_s[(moved_cm / (after_s - before_s) < under_cm_s) & ~self.in_gap])
        return Intervals.of((start, end) for start, end in slow.pairs() if end - start >= least_s - 1e-6)
