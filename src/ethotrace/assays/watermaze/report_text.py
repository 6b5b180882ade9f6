"""What the report says about a water-maze analysis: its methods, and what to know before trusting it."""

import math
from collections import defaultdict
from collections.abc import Callable

import numpy as np

from ethotrace.assays.watermaze.measures import has_length
from ethotrace.assays.watermaze.phases import moves, past_acquisition
from ethotrace.assays.watermaze.swims import (
    FLOATING_CM_S,
    FLOATING_S,
    Maze,
    limits_of,
    stated_limits_s,
    trials_of,
)
from ethotrace.assays.watermaze.trials import Trial
from ethotrace.assays.watermaze.vocabulary import AT_WALL, DETAILS
from ethotrace.model import ArenaPath, Spans
from ethotrace.model.names import listed, simplify
from ethotrace.model.path import LONG_GAP_S
from ethotrace.paths import jitter

LATE_S = 1.0  # a first sight this long after the tracker's start could matter to a latency
MATERIAL = 0.1  # the share of a trial from which a stop before the limit, or time past it, is worth a note
WHOLE_TRIALS = (
    "Focused search was divided into that at the wall, that at the platform's earlier place (perseveration), and that "
    "elsewhere. Each trial was given one of the classes of Garthe et al. (2009, PLoS One 4:e5464) and Cooke et al. "
    "(2019, F1000Research 8:1521), and a spatial score from 0 to 1, by ethotrace's rules on its strategies and its "
    "path. These rules have not been validated against people's labels."
)


def measuring(experiment: Maze) -> str:
    settings, arrival = experiment.settings, experiment.settings.arrival
    wall, corridor = (
        f"{cm:g} cm" if cm else "a fifth of the pool's radius"
        for cm in (settings.zones.wall_cm, settings.zones.corridor_cm)
    )
    stayed = f"stayed on it for {arrival.stay_s:g} s" if arrival.stay_s else "touched it"
    logged = "the tracker logged an arrival, " * any(x.logged_s for x in experiment.once(trials_of).values())
    return (
        f"Each trial was measured from the animal's release. {jitter.METHODS} Lengths bridge gaps by straight lines. "
        f"The platform counted as found if {logged}the animal {stayed} or the track ended within "
        f"{arrival.reach_cm:g} cm of its edge before the limit; otherwise the latency is the time searched. "
        f"{_limits(experiment)}"
        f"Gaps of over {LONG_GAP_S:g} s were left out of speeds, times and shares, and got no strategy. Nor did "
        f"floating, which was {FLOATING_S:g} s or more under {FLOATING_CM_S:g} cm/s. The band along the wall was "
        f"{wall} wide, and Whishaw's corridor {corridor}. {moves(experiment.recordings)}"
    ).strip()


def _limits(experiment: Maze) -> str:
    """A sentence on the limit of each phase: those at which its failures stop, or else the stated one."""
    stated_s, evident_s = experiment.once(stated_limits_s), experiment.once(limits_of)
    trials, found = experiment.once(trials_of), defaultdict[str, set[int]](set)
    for r in (r for r in experiment.recordings if r.id in trials and len(trials[r.id].path.track) > 1):
        swim, limit_s = experiment.paths[r.id], stated_s[r.id] or math.inf
        own = [x for x in evident_s if trials[r.id].stops_at(x)]
        if not swim.found_goal and (own or swim.duration_s >= limit_s - 1):
            found[r.factor("phase")].add(round(min(limit_s, *own, math.inf)))
    phases: dict[str, list[str]] = defaultdict(list)
    for r in experiment.recordings:
        if limits_s := sorted(found[r.factor("phase")] or filter(None, [stated_s.get(r.id)])):
            phases[" or ".join(f"{x:g} s" for x in limits_s)] += [r.factor("phase")]
    each = [
        limit + f" in {' and '.join(dict.fromkeys(own))}" * (len(phases) > 1) for limit, own in phases.items()
    ]
    return f"The time limit was {', and '.join(each)}. " * bool(each)


def swim_notes(experiment: Maze) -> list[str]:
    limits_s, trials = experiment.once(stated_limits_s), experiment.once(trials_of)
    shortest_limit_s = min([*filter(None, limits_s.values()), *experiment.once(limits_of)], default=0)
    doubts: dict[str, Callable[[ArenaPath, Trial], object]] = {
        "The arena has no `goal`, so there is no latency and no strategy": lambda swim, _: swim.goal is None,
        "The animal was lost near the platform long before the track ends, so whether it found it is unknown. Give "
        "the trial's `end_s` in recordings.csv": lambda swim, trial: (
            swim.goal and swim.found_goal is None and not trial.probe
        ),
        "The animal is first seen late, so the latency may be too short. Give the time of its release as `start_s` "
        "in recordings.csv": _may_have_missed_the_start,
        "The track stops well before the limit and away from the platform, so the trial counts as not found "
        "and its latency is only the time tracked": lambda swim, _: (
            swim.found_goal is False and swim.duration_s < (1 - MATERIAL) * shortest_limit_s
        ),
        "Long gaps may hide over a tenth of the path, so its length and efficiency are withheld": lambda swim, _: (
            not has_length(swim)
        ),
    }
    swims = {name: swim for name, swim in experiment.paths.items() if len(swim.track) > 1}
    having = {
        "Too little swimming was seen to measure": [name for name in experiment.paths if name not in swims]
    }
    having |= {
        text: [name for name, x in swims.items() if applies(x, trials[name])]
        for text, applies in doubts.items()
    }
    having[
        "The track goes on well past `trial_limit_s` or its phase's limit, so the trial was cut off there"
    ] = [
        name
        for name, x in swims.items()
        if not x.found_goal
        and trials[name].path.end_s - x.start_s > (1 + MATERIAL) * (limits_s[name] or math.inf)
    ]
    having[
        "The `phase` is acquisition, but the trial is a probe or comes after the platform moved. Empty that cell in "
        "recordings.csv, and its phase will be worked out"
    ] = past_acquisition(experiment.recordings)
    known = {simplify(r.factor("phase")) for r in experiment.recordings}
    having["No recording is in these phases of `phase_limits_s`"] = [
        name for name in experiment.settings.phase_limits_s if simplify(name) not in known
    ]
    return [f"{text}: {listed(names, 5)}." for text, names in having.items() if names]


def wall_search_notes(detailed: Spans) -> list[str]:
    wall, every = (
        np.sum(x.end_s - x.start_s) for x in (detailed.labelled(AT_WALL), detailed.labelled(*DETAILS))
    )
    if wall <= MATERIAL * np.sum(detailed.end_s - detailed.start_s):
        return []
    return [
        f"{wall / every:.0%} of the focused search was at the wall, where it shows no knowledge of the platform. "
        "Report its parts, and not `focused_search_share`."
    ]


def _may_have_missed_the_start(swim: ArenaPath, trial: Trial) -> bool:
    """Whether samples before the trial's start are blank, or are absent although the animal was under way."""
    if trial.stated_start_s is not None:
        return False
    blank = swim.start_s - trial.track.time_s[0] > LATE_S
    absent = LATE_S < trial.track.time_s[0] < swim.duration_s
    return (blank and not trial.filmed) or (trial.first_seen_swimming and (blank or absent))
