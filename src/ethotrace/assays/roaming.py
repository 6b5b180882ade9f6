"""An animal that walks about a dry arena."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ethotrace.assays.experiment import Experiment
from ethotrace.assays.settings import Settings
from ethotrace.model import Arena, ArenaPath, Array, Intervals, Recording, Track

SMOOTHING_S = 0.08
IMMOBILE_CM_S, IMMOBILE_S = 2.0, 1.0


def walked_path(track: Track, arena: Arena) -> ArenaPath:
    """The path, lightly smoothed within each run of samples."""
    seen = ArenaPath.of(track, arena).track
    step_s, xy = float(np.median(np.diff(seen.time_s))), seen.xy.copy()
    for first, after in pairwise([0, *(np.flatnonzero(np.diff(seen.time_s) > 1.5 * step_s) + 1), len(seen)]):
        reach = int(4 * SMOOTHING_S / step_s) + 1
        # Mirrored through its ends, a straight path stays as it is.
        padded = np.pad(xy[first:after], ((reach, reach), (0, 0)), "reflect", reflect_type="odd")
        xy[first:after] = gaussian_filter1d(padded, SMOOTHING_S / step_s, axis=0)[reach:-reach]
    return ArenaPath(replace(seen, xy=xy), arena)


def walked_paths(experiment: Experiment) -> Mapping[str, ArenaPath]:
    return {r.id: walked_path(experiment.tracks[r.id], r.arena) for r in experiment.recordings if r.arena}


def immobile(path: ArenaPath) -> Intervals:
    return path.stops(IMMOBILE_CM_S, IMMOBILE_S)


def distance_walked(path: ArenaPath, resting: Intervals) -> Array:
    """Up to each sample. A long gap adds none, and nor does the jitter of a `resting` animal."""
    counted = ~path.in_gap & ~resting.contains(path.steps_s.mean(axis=1))
    return np.r_[0, np.cumsum(np.diff(path.distance_cm) * counted)]


def check_arena(settings: Settings, recording: Recording) -> str | None:
    if recording.arena is None:
        return "it has no arena. Draw one with `ethotrace open`, or add [arenas.box] to study.toml."
    if recording.arena.width_cm is None:
        return "its arena has no real size. In study.toml, give its extent along x, such as width_cm = 40."
    return None
