"""Which measures of a water maze are compared between groups, and in which families."""

from collections.abc import Sequence

import pandas as pd

from ethotrace.assays.base import Compared
from ethotrace.assays.watermaze.vocabulary import column_stem
from ethotrace.stats.comparison import Measure

LEARNING = (
    Measure("latency_s", "censored", event="found_goal", family="learning"),
    Measure("path_length_cm", family="learning"),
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
REVERSAL = ("old_goal_quadrant_share", "old_goal_zone_s")
PROBE = ("goal_quadrant_share", "mean_distance_cm", "goal_crossings")


def compared(trials: pd.DataFrame, names: Sequence[str]) -> Compared:
    """Probe trials are never averaged with the trials that had a platform."""
    shares = [f"{column_stem(name)}_share" for name in names]
    families = {"manner of swimming": MANNER, "strategies": [*shares, "transitions"], "reversal": REVERSAL}
    measures = [
        *LEARNING,
        *(Measure(name, family=family) for family, own in families.items() for name in own if name in trials),
    ]
    table = trials[["found_goal", *(x.name for x in measures)]].astype(float).mask(trials["probe"], axis=0)
    for name in trials.columns.intersection(PROBE):
        table[f"probe_{name}"] = trials[name].where(trials["probe"])
        measures.append(Measure(f"probe_{name}", family="probe trials"))
    return Compared(
        table.assign(recording=trials["recording"]), [x for x in measures if table[x.name].notna().any()]
    )
