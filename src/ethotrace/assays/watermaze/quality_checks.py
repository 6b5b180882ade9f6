"""Faults in a water maze's geometry that only the paths can show."""

from collections import defaultdict

import numpy as np

from ethotrace.assays.experiment import Experiment
from ethotrace.assays.watermaze.settings import WatermazeSettings, is_probe
from ethotrace.assays.watermaze.swims import REACH_CM, swim_of
from ethotrace.model import Arena
from ethotrace.paths.sites import meeting_place

FEWEST = 4  # trials that end before the limit, to judge the goal by


def misplaced_goals(experiment: Experiment[WatermazeSettings]) -> dict[str, str]:
    """The recordings of each arena and day in which trials end early at one place, and that is not the goal."""
    settings, tracks = experiment.settings, experiment.tracks
    sessions: dict[tuple[Arena, str], list[str]] = defaultdict(list)
    for recording in experiment.recordings:
        if (
            recording.arena
            and recording.arena.goal
            and not is_probe(recording.factor("probe"))
            and recording.id in tracks
            and len(tracks[recording.id].observed()) > 1
        ):
            sessions[recording.arena, recording.factor("day")].append(recording.id)
    faults: dict[str, str] = {}
    for (pool, day), names in sessions.items():
        swims = [swim_of(tracks[name], pool, settings.trial_limit_s) for name in names]
        seen = [tracks[name].observed() for name in names]
        limit_s = settings.trial_limit_s or max(np.ptp(track.time_s) for track in seen)
        early = [
            (x, swim.found_goal)
            for x, swim in zip(seen, swims, strict=True)
            if np.ptp(x.time_s) < 0.9 * limit_s
        ]
        ends = np.array([complex(*track.xy[-1]) for track, _ in early])
        place = meeting_place(ends, 1.5 * REACH_CM / pool.cm_per_unit) if len(ends) >= FEWEST else None
        if place is not None and pool.goal:
            off_cm = (abs(place - complex(*pool.goal.centre)) - pool.goal.radius) * pool.cm_per_unit
            if off_cm > REACH_CM * 2 / 3 and np.mean([found for _, found in early]) < 0.8:
                faults |= dict.fromkeys(
                    names,
                    f"the goal is at {list(pool.goal.centre)}, but the successful paths{f' of day {day}' * bool(day)} "
                    f"end near [{place.real:.4g}, {place.imag:.4g}]. Correct the goal in study.toml or, if the "
                    "platform was moved, give these recordings an arena of their own.",
                )
    return faults
