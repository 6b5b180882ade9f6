"""The table of n, mean, SD, SEM and median that stands beside the tests."""

from collections.abc import Sequence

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
        keys = [pd.Series(x, rows.index) for x in (days, pd.Categorical(rows["group"], design.shown_levels))]
        columns = {x.name: columns_of(rows, x) for x in own}
        values = pd.DataFrame({name: value for name, (value, _) in columns.items()}, rows.index)
        unseen = (
            pd.DataFrame({name: extent == 0 for name, (_, extent) in columns.items()}, rows.index)
            & values.notna()
        )
        animals = (
            values.groupby([*keys, rows["animal"]], observed=True).mean().groupby(level=[0, 1], observed=True)
        )
        found = {name: animals.agg(statistic) for name, statistic in _STATISTICS.items()}
        found["censored"] = unseen.groupby(keys, observed=True).sum()
        cells, names = found["n"].index.to_frame(index=False, name=["day", "group"]), list(values)
        piece = pd.DataFrame({"measure": names, "phase": phase}).merge(cells, how="cross")
        piece = piece.assign(**{name: table.to_numpy(float).ravel("F") for name, table in found.items()})
        timed = piece["measure"].isin([x.name for x in own if x.kind == "censored"])
        pieces.append(piece.assign(censored=piece["censored"].where(timed)))
    names = ["measure", "phase", "day", "group", *_STATISTICS, "censored"]
    table = pd.concat(pieces)[names] if pieces else pd.DataFrame(columns=names)
    table = table[table["n"] > 0].astype({"day": str, "group": str, "n": int, "censored": "Int64"})
    return table.reset_index(drop=True)
