"""The table of n, mean, SD, SEM and median that stands beside the tests."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ethotrace.model import Design, Measure
from ethotrace.stats.reduction import columns_of

EVERY_DAY = "all"
_STATISTICS = {"n": "count", "mean": "mean", "sd": "std", "sem": "sem", "median": "median"}


def describe(located: pd.DataFrame, design: Design, measures: Sequence[Measure]) -> pd.DataFrame:
    """By measure, phase, day and group, over each animal's own mean. `censored` counts the trials with no event."""
    pieces = []
    for phase, rows in design.parts(located):
        own = [x for x in measures if x.applies(in_a_probe=rows["probe"].all())]
        if rows["day"].nunique() > 1:
            rows = pd.concat([rows.assign(day=EVERY_DAY, step=-1), rows], ignore_index=True)
        days = pd.Categorical(rows["day"], rows.sort_values("step")["day"].unique())
        keys = [days, pd.Categorical(rows["group"], design.shown_levels)]
        values, unseen = pd.DataFrame(index=rows.index), pd.DataFrame(index=rows.index)
        for measure in own:
            values[measure.name], extent = columns_of(rows, measure)
            censored = values[measure.name].notna() & (extent == 0)
            unseen[measure.name] = censored.astype(float) if measure.kind == "censored" else np.nan
        animals = (
            values.groupby([*keys, rows["animal"]], observed=True).mean().groupby(level=[0, 1], observed=True)
        )
        found = {name: animals.agg(statistic) for name, statistic in _STATISTICS.items()}
        found["censored"] = unseen.groupby(keys, observed=True).sum(min_count=1)
        for measure in own:
            piece = pd.DataFrame({name: table[measure.name] for name, table in found.items()})
            pieces.append(
                piece.rename_axis(["day", "group"]).reset_index().assign(measure=measure.name, phase=phase)
            )
    columns = ["measure", "phase", "day", "group", *_STATISTICS, "censored"]
    table = pd.concat(pieces)[columns] if pieces else pd.DataFrame(columns=columns)
    table = table[table["n"] > 0].astype({"day": str, "group": str, "censored": "Int64"})
    return table.reset_index(drop=True)
