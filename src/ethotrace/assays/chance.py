"""A measure against what chance would give."""

import pandas as pd
import scipy

from ethotrace.model import Design

FEWEST_ANIMALS = 3


def against_chance(trials: pd.DataFrame, design: Design, measure: str, chance: float) -> pd.DataFrame:
    """For each phase or probe trial and each group, the mean of the animals' means, with a t test.

    `trials` has `group`, `animal`, `part`, `step`, `tick` and the measure.
    """
    rows = []
    for group, own in (x for _, part in design.parts(trials) for x in design.groups(part)):
        values = own.groupby("animal")[measure].mean().dropna()
        row = {
            design.by: group,
            "phase": own["part"].iloc[0],
            "trial": own["tick"].iloc[0] if own["tick"].nunique() == 1 else "",
            "animals": len(values),
            measure: values.mean(),
            "chance": chance,
        }
        if len(values) >= FEWEST_ANIMALS and values.std() > 1e-9:
            test = scipy.stats.ttest_1samp(values, chance)
            row |= dict(zip(("ci_low", "ci_high"), test.confidence_interval(), strict=True))
            row |= {"t": test.statistic, "df": test.df, "p": test.pvalue}
        else:
            row["note"] = "Too few animals, or too alike, to test."
        rows.append(row)
    tested = ["ci_low", "ci_high", "t", "df", "p", "note"]
    return pd.DataFrame(rows, columns=[design.by, "phase", "trial", "animals", measure, "chance", *tested])
