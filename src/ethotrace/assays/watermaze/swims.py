"""A trial in centimetres, from the first sight of the animal until it found the platform or time ran out."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ethotrace.assays.experiment import Experiment
from ethotrace.assays.watermaze.settings import WatermazeSettings, is_probe
from ethotrace.model import Arena, ArenaPath, Array, Intervals, Track
from ethotrace.model.path import LONG_GAP_S

Maze = Experiment[WatermazeSettings]
Swims = Mapping[str, ArenaPath]

FLOATING_CM_S, FLOATING_S = 5.0, 2.0
STAY_S = 3.0  # an animal that is over the platform for this long has climbed on to it
OVERHANG_CM = 2.0  # how far the centre of a sitting animal may lie beyond the platform's edge
REACH_CM = 15.0  # how far from the platform's edge a tracker may stop a successful trial


def floating(swim: ArenaPath) -> Intervals:
    return swim.stops(FLOATING_CM_S, FLOATING_S)


def fingerprint(swim: ArenaPath) -> tuple[object, ...]:
    """All of a swim that its strategies depend on, for a cache key."""
    return swim.track.time_s, swim.track.xy, swim.radius_cm, swim.goal


def swims_of(experiment: Maze) -> dict[str, ArenaPath]:
    limit_s = experiment.settings.trial_limit_s
    return {
        r.id: swim_of(experiment.tracks[r.id], r.arena, limit_s, probe=is_probe(r.factor("probe")))
        for r in experiment.recordings
        if r.arena
    }


def swim_of(track: Track, pool: Arena, limit_s: float | None, *, probe: bool = False) -> ArenaPath:
    """Calibrate a track, and cut off what follows the time limit or the animal's arrival on the platform.

    The platform is found when the animal stays on it, or when the track stops within reach of it before the
    limit: trackers often end a trial while the body's centre is still outside the platform's circle.
    Swimming across the platform's place is not finding it. In a `probe` trial there is no platform to find.
    """
    whole = ArenaPath.of(track, pool)
    track, goal = whole.track, whole.goal
    if len(track) < 2:
        return whole
    timed_out = limit_s is not None and _ran_to_limit(track.time_s, limit_s)
    trial = track[track.time_s - track.time_s[0] <= (limit_s or math.inf) + 1e-6]
    if goal is None or probe:
        return replace(whole, track=trial)
    beyond_edge = np.hypot(*(track.xy - goal.centre).T) - goal.radius
    arrival = _arrival(track.time_s, beyond_edge <= OVERHANG_CM, stopped_early=not timed_out)
    if arrival is not None and arrival < len(trial):
        return ArenaPath(trial[: arrival + 1], pool, found_goal=True)
    return ArenaPath(trial, pool, found_goal=bool(not timed_out and beyond_edge[-1] <= REACH_CM))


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
