"""Faults in a water maze's geometry that only the paths can show."""

from collections import defaultdict

import numpy as np

from ethotrace.assays.experiment import Experiment
from ethotrace.assays.watermaze.settings import Arrival, WatermazeSettings
from ethotrace.assays.watermaze.swims import stated_limits_s, trials_of
from ethotrace.model import Arena
from ethotrace.paths.sites import meeting_place

FEWEST = 4  # trials that end before the limit, to judge the goal by


def misplaced_goals(experiment: Experiment[WatermazeSettings]) -> dict[str, str]:
    """The recordings of each arena and day in which trials end early at one place, and that is not the goal."""
    trials, swims, reach_cm = experiment.once(trials_of), experiment.paths, Arrival().reach_cm
    sessions: dict[tuple[Arena, str], list[str]] = defaultdict(list)
    for recording in experiment.recordings:
        trial = trials.get(recording.id)
        if trial and trial.pool.goal and not trial.probe and len(trial.path.track) > 1:
            sessions[trial.pool, recording.factor("day")].append(recording.id)
    faults: dict[str, str] = {}
    for (pool, day), names in sessions.items():
        limit_s = max(trials[name].lengths_s[0] for name in names)
        early = [
            (trials[name].track.observed(), bool(swims[name].found_goal))
            for name in names
            if trials[name].lengths_s[0] < 0.9 * (experiment.once(stated_limits_s)[name] or limit_s)
        ]
        ends = np.array([complex(*track.xy[-1]) for track, _ in early])
        place = meeting_place(ends, 1.5 * reach_cm / pool.cm_per_unit) if len(ends) >= FEWEST else None
        if place is not None and pool.goal:
            off_cm = (abs(place - complex(*pool.goal.centre)) - pool.goal.radius) * pool.cm_per_unit
            if off_cm > reach_cm * 2 / 3 and np.mean([found for _, found in early]) < 0.8:
                faults |= dict.fromkeys(
                    names,
                    f"the goal is at {list(pool.goal.centre)}, but the successful paths{f' of day {day}' * bool(day)} "
                    f"end near [{place.real:.4g}, {place.imag:.4g}]. Correct the goal in study.toml or, if the "
                    "platform was moved, give these recordings an arena of their own.",
                )
    return faults
