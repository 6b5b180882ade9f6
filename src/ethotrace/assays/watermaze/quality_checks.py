"""Faults in a water maze's geometry and design that only the paths can show."""

from collections import defaultdict
from itertools import pairwise

import numpy as np

from ethotrace.assays.experiment import Experiment
from ethotrace.assays.watermaze.settings import Arrival, WatermazeSettings
from ethotrace.assays.watermaze.swims import stated_limits_s, trials_of
from ethotrace.model import Arena, Recording
from ethotrace.model.levels import natural_key
from ethotrace.paths.sites import meeting_place

FEWEST = 4  # trials that end before the limit, to judge the goal by
FEWEST_IN_A_PROBE, LEARNED = 6, 0.6  # if that share succeed, so many would all fail one time in 250


def faults_of(experiment: Experiment[WatermazeSettings]) -> dict[str, str]:
    return unmarked_probes(experiment) | misplaced_goals(experiment)


def unmarked_probes(experiment: Experiment[WatermazeSettings]) -> dict[str, str]:
    """Trials in which every track runs equally long.

    Either some are marked as probes, or in the trial before most ended early at the same goal.
    """
    trials, swims = experiment.once(trials_of), experiment.paths
    usable = [
        r for r in experiment.recordings if r.id in trials and r.animal and len(trials[r.id].path.track) > 1
    ]
    occasions: dict[tuple[str, str], list[Recording]] = defaultdict(list)
    for r in sorted(usable, key=lambda r: [natural_key(r.factor(name)) for name in ("day", "trial")]):
        occasions[r.factor("day"), r.factor("trial")].append(r)
    faults: dict[str, str] = {}
    for earlier, own in pairwise(occasions.values()):
        lengths_s, pools = (
            np.array([trials[r.id].lengths_s[0] for r in own]),
            {(r.animal, r.arena) for r in own},
        )
        before = [r.id for r in earlier if (r.animal, r.arena) in pools]
        early = sum(
            bool(swims[x].found_goal) and trials[x].lengths_s[0] < 0.9 * lengths_s.min() for x in before
        )
        alike = np.ptp(lengths_s) < 0.05 * lengths_s.max()
        learned = len(before) >= FEWEST_IN_A_PROBE and early >= LEARNED * len(before)
        if alike and (learned or any(trials[r.id].probe for r in own)):
            why = (
                "although most had just found the platform sooner"
                if learned
                else "and others are marked as probes"
            )
            faults |= dict.fromkeys(
                (r.id for r in own if not r.factor("probe")),
                f"it looks like a probe trial: every animal was tracked for about {lengths_s.max():.0f} s, {why}. "
                "In recordings.csv, write yes or no under `probe`.",
            )
    return faults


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
