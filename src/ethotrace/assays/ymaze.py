"""The Y maze: how often an animal goes on to the arm that it has not been in lately."""

from functools import partial
from itertools import pairwise

import numpy as np

from ethotrace.assays.base import Template
from ethotrace.assays.procedure import Procedure, Trial, ratio
from ethotrace.model import Arena, Measure, Recording
from ethotrace.paths.mazes import maze_of
from ethotrace.paths.visits import beyond_zone

ARMS = ("a", "b", "c")
FASTEST_CM_S = 60.0  # at which an animal could have gone through the hub between two samples
CORNER_CM = 2.0  # of path that it saves by cutting a corner


def fault(arena: Arena, _: Recording) -> str | None:
    if {*ARMS, "hub"} <= arena.shapes_of_zones.keys():
        return None
    return (
        "its arena needs the zones `A`, `B`, `C` and `hub`. Draw it from the template, with `ethotrace open`."
    )


def arm_sequence(trial: Trial) -> str:
    """The arms in the order visited, with any in which the animal began. An arm is left only through the hub.

    So a look over the wall is no second visit, and nor is a tracker's slip into the next arm a visit to that.
    """
    track, arena = trial.path.track, trial.path.arena
    to_hub_cm = beyond_zone(arena, arena.shapes_of_zones["hub"])(track.xy).clip(0)
    could_pass = to_hub_cm[:-1] + to_hub_cm[1:] <= FASTEST_CM_S * np.diff(track.time_s) + CORNER_CM
    sequence, left_s = "", 0.0
    visits = sorted((*times_s, name) for name in ARMS for times_s in trial.zones[name].visits.pairs())
    for start_s, end_s, arm in visits:
        if sequence.endswith(arm):
            sequence += arm * bool(trial.zones["hub"].inside.covered_s(left_s, start_s))
        elif not sequence or could_pass[(track.time_s[1:] >= left_s) & (track.time_s[:-1] <= start_s)].any():
            sequence += arm
        left_s = end_s if sequence.endswith(arm) else left_s
    return sequence.upper()


def measure(trial: Trial) -> dict[str, float | str]:
    arms = arm_sequence(trial)
    triads = [arms[first : first + 3] for first in range(len(arms) - 2)]
    alternations = sum(len(set(triad)) == 3 for triad in triads)
    return {
        "alternation_share": ratio(alternations, len(triads)),
        "alternations": alternations,
        "arm_visits": len(arms),
        "same_arm_returns": sum(a == b for a, b in pairwise(arms)),
        "alternate_arm_returns": sum(a == c != b for a, b, c in map(tuple, triads)),
        "arm_sequence": arms,
    }


ASSAY = Procedure(
    title="Spontaneous alternation",
    template=Template(
        "Click the maze's 9 corners in any order, but begin at the end of arm A.",
        9,
        partial(maze_of, names="ABC"),
        lambda points, _: (sorted(points, key=lambda x: points[x].imag), "The topmost arm was named A."),
    ),
    fault=fault,
    measure=measure,
    compared={
        Measure("alternation_share", family="alternation"): "Alternation",
        Measure("arm_visits", "count", exposure="observed_s", family="activity"): "Visits to arms",
    },
    methods="An alternation was three visits in a row to three different arms, and is given as a share of all the "
    "visits less two. An arm in which the animal began was its first visit, and an arm was left only through the hub.",
).as_assay()
