"""A trial in centimetres, from the first sight of the animal until it found the platform or time ran out."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ethotrace.assays.base import Experiment
from ethotrace.assays.watermaze.settings import WatermazeSettings, check, is_probe
from ethotrace.errors import InputError
from ethotrace.model import Arena, Array, Circle, Intervals, Track
from ethotrace.paths.segments import distance_along
from ethotrace.paths.stops import LONG_GAP_S, ObservedPath

FLOATING_CM_S, FLOATING_S = 5.0, 2.0
STAY_S = 3.0  # an animal that is over the platform for this long has climbed on to it
OVERHANG_CM = 2.0  # how far the centre of a sitting animal may lie beyond the platform's edge
REACH_CM = 15.0  # how far from the platform's edge a tracker may stop a successful trial


@dataclass(frozen=True, eq=False)
class Swim(ObservedPath):
    pool_radius_cm: float
    goal: Circle | None  # in the track's frame
    found: bool | None  # unknown without a goal or a path, and in a probe trial
    old_goal: Circle | None = None

    @cached_property
    def distance_cm(self) -> Array:
        return distance_along(self.track.xy)

    @cached_property
    def floating(self) -> Intervals:
        return self.stops(FLOATING_CM_S, FLOATING_S)

    @property
    def duration_s(self) -> float:
        return float(np.ptp(self.track.time_s)) if len(self.track) > 1 else math.nan

    @property
    def length_cm(self) -> float:
        return float(self.distance_cm[-1]) if len(self.track) > 1 else math.nan


def swims_of(experiment: Experiment[WatermazeSettings]) -> dict[str, Swim]:
    swims = {}
    for recording in experiment.recordings:
        problem = check(experiment.settings, recording)
        if problem or recording.arena is None:
            raise InputError(f"Recording {recording.id} cannot be analysed: {problem}")
        track = experiment.tracks[recording.id]
        swims[recording.id] = swim_of(
            track, recording.arena, experiment.settings.trial_limit_s, probe=is_probe(recording)
        )
    return swims


def swim_of(track: Track, pool: Arena, limit_s: float | None, *, probe: bool = False) -> Swim:
    """Calibrate a track, and cut off what follows the time limit or the animal's arrival on the platform.

    The platform is found when the animal stays on it, or when the track stops within reach of it before the
    limit: trackers often end a trial while the body's centre is still outside the platform's circle.
    Swimming across the platform's place is not finding it. In a `probe` trial there is no platform to find.
    """
    radius_cm = float(pool.radius or 0) * pool.cm_per_unit
    goal, old_goal = (site and _in_cm(site, pool) for site in (pool.goal, pool.old_goal))
    track = pool.calibrate(track).observed()
    if len(track) < 2:
        return Swim(track, radius_cm, goal, None, old_goal)
    timed_out = limit_s is not None and _ran_to_limit(track.time_s, limit_s)
    trial = track[track.time_s - track.time_s[0] <= (limit_s or math.inf) + 1e-6]
    if goal is None or probe:
        return Swim(trial, radius_cm, goal, None, old_goal)
    beyond_edge = np.hypot(*(track.xy - goal.centre).T) - goal.radius
    arrival = _arrival(track.time_s, beyond_edge <= OVERHANG_CM, stopped_early=not timed_out)
    if arrival is not None and arrival < len(trial):
        return Swim(trial[: arrival + 1], radius_cm, goal, True, old_goal)
    return Swim(trial, radius_cm, goal, bool(not timed_out and beyond_edge[-1] <= REACH_CM), old_goal)


def _in_cm(site: Circle, pool: Arena) -> Circle:
    x, y = pool.to_cm(np.array(site.centre))
    return Circle(centre=(x, y), radius=site.radius * pool.cm_per_unit)


def _ran_to_limit(time_s: Array, limit_s: float) -> bool:
    """Whether the limit was reached, counted from the first sample or shown on the tracker's own clock."""
    slack = 1.5 * np.median(np.diff(time_s))
    return bool(time_s[-1] - time_s[0] >= limit_s - slack or abs(time_s[-1] - limit_s) <= slack)


def _arrival(time_s: Array, over: Array, *, stopped_early: bool) -> int | None:
    """The first sample of the first stay on the platform. A visit that ends the trial is a stay."""
    changes = np.flatnonzero(np.diff(np.r_[False, over, False]))
    for first, after in changes.reshape(-1, 2):
        steps = np.diff(time_s[first:after])
        ends_track = after == len(time_s)
        stay_s = steps.sum() if ends_track else steps[steps <= LONG_GAP_S].sum()
        if stay_s >= STAY_S - 1e-6 or (ends_track and stopped_early):
            return int(first)
    return None
