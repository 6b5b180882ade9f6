"""An animal that walks about a dry arena."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from ethotrace.assays.experiment import Experiment
from ethotrace.model import Arena, ArenaPath, Array, Intervals, Recording, Track
from ethotrace.model.design import are_alike
from ethotrace.paths.jitter import steady_path

IMMOBILE_CM_S, IMMOBILE_S = 2.0, 1.0
SESSIONS_ALIKE = 0.05  # the share by which sessions may differ in length, and be one design


def walked_path(track: Track, arena: Arena, start_s: float | None = None) -> ArenaPath:
    """The session runs from `start_s`, or else from the first sight of the animal, to the last."""
    path = steady_path(track, arena)
    return replace(path, bounds_s=(released_s(track, start_s), path.end_s))


def walked_paths(experiment: Experiment) -> Mapping[str, ArenaPath]:
    return {
        r.id: walked_path(experiment.tracks[r.id], r.arena, r.start_s)
        for r in experiment.recordings
        if r.arena
    }


def released_s(track: Track, start_s: float | None) -> float:
    """The time from which latencies count. A stated start moves to the first sample, if that comes within one step."""
    if start_s is None:
        return float(track.time_s[track.seen][0])
    return float(track.time_s[0]) if track.time_s[0] - start_s < np.median(np.diff(track.time_s)) else start_s


def immobile(path: ArenaPath) -> Intervals:
    return path.stops(IMMOBILE_CM_S, IMMOBILE_S)


def distance_walked(path: ArenaPath, resting: Intervals) -> Array:
    """Up to each sample. A long gap adds none, and nor does the jitter of a `resting` animal."""
    counted = ~path.in_gap & ~resting.contains(path.steps_s.mean(axis=1))
    return np.r_[0, np.cumsum(np.diff(path.distance_cm) * counted)]


def unequal_sessions(measures: pd.DataFrame, consequence: str) -> list[str]:
    """A note, if the sessions differ in length. Even rates then differ, since animals slow down as they settle."""
    if are_alike(lengths_s := measures["duration_s"], within=SESSIONS_ALIKE):
        return []
    return [
        f"The sessions last from {lengths_s.min():,.0f} to {lengths_s.max():,.0f} s, so {consequence}. To analyse the "
        f"same time of each, set `duration_s = {lengths_s.min() // 1:.0f}` in study.toml."
    ]


def check_arena(recording: Recording) -> str | None:
    if recording.arena is None:
        return "it has no arena. Draw one with `ethotrace open`, or add [arenas.box] to study.toml."
    if recording.arena.width_cm is None:
        return "its arena has no real size. In study.toml, give its extent along x, such as width_cm = 40."
    return None
