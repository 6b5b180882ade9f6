"""An animal that moves about an arena, and its visits to parts of it."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ethotrace.assays.base import Settings
from ethotrace.model import Arena, Array, Intervals, Recording, Track
from ethotrace.model.arena import Region
from ethotrace.paths.segments import distance_along
from ethotrace.paths.stops import ObservedPath

SMOOTHING_S = 0.08
IMMOBILE_CM_S, IMMOBILE_S = 2.0, 1.0
MARGIN_CM = 1.0  # how far an animal must get past a zone's edge, either way, for that to count
BRIEFEST_S = 0.2  # of a visit, and of an absence between two


@dataclass(frozen=True, eq=False)
class Roam(ObservedPath):
    """Its track is lightly smoothed."""

    arena: Arena

    @classmethod
    def of(cls, track: Track, arena: Arena) -> "Roam":
        seen = arena.calibrate(track).observed()
        step_s, xy = float(np.median(np.diff(seen.time_s))), seen.xy.copy()
        for first, after in pairwise(
            [0, *(np.flatnonzero(np.diff(seen.time_s) > 1.5 * step_s) + 1), len(seen)]
        ):
            reach = int(4 * SMOOTHING_S / step_s) + 1
            # Mirrored through its ends, a straight path stays as it is.
            padded = np.pad(xy[first:after], ((reach, reach), (0, 0)), "reflect", reflect_type="odd")
            xy[first:after] = gaussian_filter1d(padded, SMOOTHING_S / step_s, axis=0)[reach:-reach]
        return cls(Track(seen.time_s, xy), arena)

    @cached_property
    def immobile(self) -> Intervals:
        return self.stops(IMMOBILE_CM_S, IMMOBILE_S)

    @cached_property
    def distance_cm(self) -> Array:
        """Up to each sample. A long gap adds none, and nor does the jitter of an immobile animal."""
        counted = ~self.in_gap & ~self.immobile.contains(self.steps_s.mean(axis=1))
        return np.r_[0, np.cumsum(np.diff(distance_along(self.track.xy)) * counted)]

    def beyond_cm(self, region: Region) -> Array:
        return region.beyond(self.arena.from_cm(self.track.xy)) * self.arena.cm_per_unit

    def visits(self, beyond_cm: Array) -> Intervals:
        """When the animal was in a zone, given how far outside it each sample lies.

        It enters or leaves only by getting `MARGIN_CM` past the edge, and the time is that of its last crossing.
        While it is not seen it is taken to stay, so neither jitter nor a gap makes an entry.
        """
        time_s, clear = self.track.time_s, np.flatnonzero(np.abs(beyond_cm) > MARGIN_CM)
        if not len(clear):
            return Intervals.of([(time_s[0], time_s[-1])] if np.median(beyond_cm) <= 0 else [])
        inside, crossings = beyond_cm[clear] < 0, np.flatnonzero(np.diff(beyond_cm <= 0))
        last = crossings[np.searchsorted(crossings, clear[1:][np.diff(inside)]) - 1]
        share = np.where(self.in_gap[last], 1, beyond_cm[last] / (beyond_cm[last] - beyond_cm[last + 1]))
        edges_s = time_s[last] + share * np.diff(time_s)[last]
        edges_s = np.r_[time_s[: int(inside[0])], edges_s, time_s[len(time_s) - int(inside[-1]) :]]
        joined = Intervals.of(edges_s.reshape(-1, 2) + np.array([0, BRIEFEST_S]))
        return Intervals.of(
            (start, end - BRIEFEST_S) for start, end in joined.pairs() if end - start >= 2 * BRIEFEST_S
        )

    def time_in(self, visits: Intervals, from_s: float = -np.inf, to_s: float = np.inf) -> float:
        """The observed time of the visits, between two times."""
        return float(
            self.seen.covered_s(
                np.clip(visits.start_s, from_s, to_s), np.clip(visits.end_s, from_s, to_s)
            ).sum()
        )


def check_arena(settings: Settings, recording: Recording) -> str | None:
    if recording.arena is None:
        return "it has no arena. Draw one with `ethotrace open`, or add [arenas.box] to study.toml."
    if recording.arena.width_cm is None:
        return "its arena has no real size. In study.toml, give its extent along x, such as width_cm = 40."
    return None
