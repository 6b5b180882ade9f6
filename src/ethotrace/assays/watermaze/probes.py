"""Probe trials against chance."""

import pandas as pd
from scipy.stats import ttest_1samp

from ethotrace.model import Design

CHANCE = 0.25
FEWEST_ANIMALS = 3


def against_chance(probes: pd.DataFrame, design: Design) -> pd.DataFrame:
    """For each probe trial and group, the animals' mean share of time in the goal's quadrant, with a t test.

    `probes` has `group`, `animal`, `part`, `step`, `tick` and `goal_quadrant_share`.
    """
    rows = []
    for group, own in (x for _, probe in design.parts(probes) for x in design.groups(probe)):
        shares = own.groupby("animal")["goal_quadrant_share"].mean().dropna()
        row = {
            design.by: group,
            "phase": own["part"].iloc[0],
            "trial": own["tick"].iloc[0],
            "animals": len(shares),
            "goal_quadrant_share": shares.mean(),
            "chance": CHANCE,
        }
        if len(shares) >= FEWEST_ANIMALS and shares.std() > 1e-9:
            test = ttest_1samp(shares, CHANCE)
            row |= dict(zip(("ci_low", "ci_high"), test.confidence_interval(), strict=True))
            row |= {"t": test.statistic, "df": test.df, "p": test.pvalue}
        else:
            row["note"] = "Too few animals, or too alike, to test."
        rows.append(row)
    columns = [
        design.by,
        "phase",
        "trial",
        "animals",
        "goal_quadrant_share",
        "chance",
        "ci_low",
        "ci_high",
        "t",
        "df",
        "p",
        "note",
    ]
    return pd.DataFrame(rows, columns=columns)
