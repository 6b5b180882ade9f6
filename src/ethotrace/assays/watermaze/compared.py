"""Which measures of a water maze are compared between groups, and in which families."""

import re

import pandas as pd

from ethotrace.assays.base import Compared, totals_in
from ethotrace.model import Design, Measure
from ethotrace.model.occasions import are_probes

LEARNING = (
    Measure("latency_s", "censored", event="found_goal", family="learning", in_probes=False),
    Measure("path_length_cm", family="learning", in_probes=False),
)
MEMORY = (
    Measure("goal_quadrant_share", family="memory", in_probes=True),
    Measure("mean_distance_cm", family="memory", in_probes=True),
    Measure("goal_crossings", "count", exposure="observed_s", family="memory", in_probes=True),
)
MANNER = (
    "speed_cm_s",
    "floating_s",
    "wall_share",
    "path_efficiency",
    "heading_error_deg",
    "mean_distance_cm",
    "corridor_share",
    "entropy",
)
SPATIAL = ("spatial_score", "spatial_trial")
REVERSAL = ("old_goal_quadrant_share", "old_goal_zone_s", "perseveration_share")
TOTALS = (
    "floating_s",
    "transitions",
    "old_goal_zone_s",
)  # are set against a trial's length, since that varies


def compared(trials: pd.DataFrame, design: Design) -> Compared:
    shares = [
        name for name in trials if _is_share_of_a_class(name) and f"{name[: -len('_share')]}_s" in trials
    ]
    families = {
        "spatial search": SPATIAL,
        "manner of swimming": MANNER,
        "strategies": [*shares, "transitions"],
        "old goal": REVERSAL,
    }
    remembered = {measure.name for measure in MEMORY}
    others = [
        Measure(
            name,
            exposure="observed_s" if name in TOTALS else None,
            family=family,
            in_probes=False if name in remembered else None,
        )
        for family, own in families.items()
        for name in own
    ]
    probes = are_probes(trials)
    kinds = {None: slice(None), True: probes, False: ~probes}
    return Compared(
        trials,
        [
            x
            for x in (*LEARNING, *MEMORY, *others)
            if x.name in trials and trials[x.name][kinds[x.in_probes]].notna().any()
        ],
        [x for x in totals_in(trials) if not x.endswith("length_cm")],
    )


def _is_share_of_a_class(column: str) -> bool:
    return column.endswith("_share") and not re.fullmatch(
        r"(wall|corridor|perseveration|.*_quadrant|zone_.*|motif_.*|behaviour_.*)_share", column
    )
