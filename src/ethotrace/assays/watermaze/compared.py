"""Which measures of a water maze are compared between groups, and in which families."""

import re

import pandas as pd

from ethotrace.assays.base import Compared, totals_in
from ethotrace.assays.watermaze.settings import is_probe
from ethotrace.model import Measure
from ethotrace.model.design import text_column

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
TOTALS = ("floating_s", "transitions", "old_goal_zone_s", "goal_crossings")


def compared(trials: pd.DataFrame, by: str) -> Compared:
    """Probe trials are never averaged with the trials that had a platform, so they get columns of their own."""
    shares = [
        name for name in trials if _is_share_of_a_class(name) and f"{name[: -len('_share')]}_s" in trials
    ]
    families = {"manner of swimming": MANNER, "strategies": [*shares, "transitions"], "reversal": REVERSAL}
    measures = [
        *LEARNING,
        *(_measure(name, name, family) for family, own in families.items() for name in own if name in trials),
    ]
    probe, numbers = (
        text_column(trials, "probe").map(is_probe).astype(bool),
        trials.select_dtypes("number").astype(float),
    )
    table = trials.assign(**numbers.mask(probe, axis=0)).assign(observed_s=numbers.get("observed_s"))
    for name in numbers.columns.intersection(PROBE):
        table[f"probe_{name}"] = numbers[name].where(probe)
        measures.append(_measure(f"probe_{name}", name, "probe trials"))
    return Compared(
        table,
        [x for x in measures if table[x.name].notna().any()],
        [x for x in totals_in(trials) if not x.endswith(("length_cm", "_cm_s"))],
    )


def _measure(column: str, name: str, family: str) -> Measure:
    """Trials end at different times, so what adds up during one is set against its length."""
    return Measure(column, exposure="observed_s" if name in TOTALS else None, family=family)


def _is_share_of_a_class(column: str) -> bool:
    return column.endswith("_share") and not re.fullmatch(
        r"(wall|corridor|.*_quadrant|zone_.*|motif_.*)_share", column
    )
