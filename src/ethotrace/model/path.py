"""A path in an arena."""

import math
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from ethotrace.model.arena import Arena, Circle, Region
from ethotrace.model.intervals import Intervals
from ethotrace.model.track import Array, Track

LONG_GAP_S = 2.0  # what the animal did in a longer gap is unknown
SPEED_WINDOW_S = 0.5  # over which speed is judged, so that jitter on the spot is no movement


@dataclass(frozen=True, eq=False)
class ArenaPath:
    """The observed samples of a track, in centimetres from the middle of its arena."""

    track: Track
    arena: Arena
    found_goal: bool | None = None  # unknown without a goal or a path, and in a probe trial
    turning_rpm: float = 0.0  # of the floor about its middle, from +x towards +y
    raw: Track | None = None  # the same samples with the tracker's jitter, if `track` is without it
    bounds_s: tuple[float, float] | None = None  # of the session; by default the first sample and the last

    def __getstate__(self) -> dict[str, Any]:
        """Without what is only remembered, which a worker can work out sooner than receive."""
        return {x.name: getattr(self, x.name) for x in fields(self)}

    @classmethod
    def of(cls, track: Track, arena: Arena) -> Self:
        """From a track in the units of the arena."""
        return cls(arena.calibrate(track).observed(), arena)

    @cached_property
    def as_recorded(self) -> "ArenaPath":
        """The path with the tracker's jitter."""
        return self if self.raw is None else replace(self, track=self.raw, raw=None)

    def until(self, time_s: float) -> Self:
        """The path up to a time, at which its session then ends."""
        kept = self.track.time_s <= time_s + 1e-6
        raw = None if self.raw is None else self.raw[kept]
        return replace(self, track=self.track[kept], raw=raw, bounds_s=(self.start_s, time_s))

    @property
    def start_s(self) -> float:
        return self.bounds_s[0] if self.bounds_s else float(self.track.time_s[0])

    @property
    def end_s(self) -> float:
        return self.bounds_s[1] if self.bounds_s else float(self.track.time_s[-1])

    @cached_property
    def on_floor(self) -> "ArenaPath":
        """The path as the animal walked it, which differs from that in the room if the floor turns."""
        if not self.turning_rpm:
            return self
        place = self.track.place * np.exp(-2j * np.pi * self.turning_rpm / 60 * self.track.time_s)
        return replace(
            self, track=Track(self.track.time_s, np.c_[place.real, place.imag]), turning_rpm=0.0, raw=None
        )

    @cached_property
    def radius_cm(self) -> float:
        """Of a round arena; zero for any other."""
        return float(self.arena.radius or 0) * self.arena.cm_per_unit

    @cached_property
    def goal(self) -> Circle | None:
        return self.arena.goal and self.arena.circle_in_cm(self.arena.goal)

    @cached_property
    def old_goal(self) -> Circle | None:
        return self.arena.old_goal and self.arena.circle_in_cm(self.arena.old_goal)

    @property
    def distance_cm(self) -> Array:
        """Up to each sample, with gaps bridged by straight lines."""
        return self.track.distance

    @property
    def length_cm(self) -> float:
        return float(self.distance_cm[-1]) if len(self.track) > 1 else math.nan

    @property
    def speed_cm_s(self) -> float:
        """The mean over the observed time. Nothing is known of the speed in a long gap."""
        seen_s = self.seen.total_s
        return float(np.diff(self.distance_cm) @ ~self.in_gap) / seen_s if seen_s else math.nan

    @property
    def duration_s(self) -> float:
        return self.end_s - self.start_s if len(self.track) > 1 else math.nan

    @property
    def steps_s(self) -> Array:
        """The start and the end of each step between samples, (n - 1, 2)."""
        return np.array([self.track.time_s[:-1], self.track.time_s[1:]]).T

    @cached_property
    def in_gap(self) -> Array:
        """Which steps between samples are long gaps."""
        return np.diff(self.track.time_s) > LONG_GAP_S + 1e-6

    @cached_property
    def seen(self) -> Intervals:
        return Intervals.of(self.steps_s[~self.in_gap])

    def stops(self, under_cm_s: float, least_s: float) -> Intervals:
        """The intervals of `least_s` or more in which the speed stays under a limit."""
        if len(self.track) < 2:
            return Intervals.of()
        slow = (step_speeds(self.track.time_s, self.track.place) < under_cm_s) & ~self.in_gap
        return Intervals.of(self.steps_s[slow]).drop_short(least_s - 1e-6)

    def beyond_cm(self, region: Region) -> Array:
        """How far each sample lies outside a region of the arena: negative if inside."""
        return region.beyond(self.arena.from_cm(self.track.xy)) * self.arena.cm_per_unit

    def beyond_sector_cm(self) -> Array:
        """The same for the arena's sector, which it must have."""
        if self.arena.sector is None:
            raise ValueError("the arena has no `sector`")
        return self.arena.sector.beyond(self.track.xy / self.arena.cm_per_unit) * self.arena.cm_per_unit


def step_speeds(time_s: Array, place: Array) -> Array:
    """The speed in the `SPEED_WINDOW_S` round each step (n - 1,) between complex places."""
    middle_s = (time_s[1:] + time_s[:-1]) / 2
    early, late = (np.clip(middle_s + side * SPEED_WINDOW_S / 2, time_s[0], time_s[-1]) for side in (-1, 1))
    return np.abs(np.interp(late, time_s, place) - np.interp(early, time_s, place)) / (late - early)
