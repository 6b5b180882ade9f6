"""Measures in the wide layouts that GraphPad Prism takes."""

import pandas as pd

from ethotrace.assays.base import Compared
from ethotrace.model import Design
from ethotrace.model.names import natural_order


def prism_sheets(compared: Compared, design: Design) -> dict[str, pd.DataFrame]:
    """A sheet for each compared measure, with the groups in the design's order."""
    by, levels, table = design.by, list(design.levels), compared.table
    when = [name for name in ("day", "trial") if name != by and name in table and table[name].nunique() > 1]
    sheets = {}
    for measure in compared.measures:
        own = table.dropna(subset=measure.name).astype({measure.name: float})
        if own.empty:
            continue
        if len(own[when].drop_duplicates()) > 1:
            sheets[f"wide {measure.name}"] = _grouped(own, measure.name, design, when)
        elif measure.event:
            sheets[f"wide {measure.name}"] = _survival(own, measure.name, measure.event, design)
        else:
            means = own.groupby([by, "animal"])[measure.name].mean()
            sheets[f"wide {measure.name}"] = pd.DataFrame(
                {g: x.reset_index(drop=True) for g, x in means.groupby(by)}
            ).filter(levels)
    return sheets


def _grouped(table: pd.DataFrame, measure: str, design: Design, when: list[str]) -> pd.DataFrame:
    """A row for each trial, and a column for each animal. Prism needs as many columns in every group."""
    wide = table.assign(when=table[when].agg(" / ".join, axis=1)).pivot_table(
        measure, "when", [design.by, "animal"]
    )
    animals = {group: list(wide[group].columns) for group in design.levels if group in wide}
    most = max(map(len, animals.values()))
    columns = [
        (g, x)
        for g, own in animals.items()
        for x in (*own, *(" " * n for n in range(1, most - len(own) + 1)))
    ]
    wide = wide.reindex(
        index=sorted(wide.index, key=natural_order), columns=pd.MultiIndex.from_tuples(columns)
    )
    return wide.rename_axis(" / ".join(when)).reset_index()


def _survival(table: pd.DataFrame, measure: str, event: str, design: Design) -> pd.DataFrame:
    """A row for each animal: its time, and under its group 1 for an event or 0 if it was censored."""
    codes = {group: table[event].where(table[design.by] == group) for group in design.levels}
    return pd.concat([table[["animal", measure]], pd.DataFrame(codes)], axis=1)
