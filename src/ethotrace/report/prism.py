"""Measures in the wide layouts that GraphPad Prism takes."""

import re
from collections.abc import Collection, Iterator
from itertools import count

import pandas as pd

from ethotrace.assays.base import Compared
from ethotrace.model import Design, Measure
from ethotrace.model.levels import in_natural_order
from ethotrace.stats.reduction import columns_of

LONGEST_NAME = 31  # of a sheet, in Excel


def prism_sheets(compared: Compared, design: Design) -> dict[str, pd.DataFrame]:
    """A sheet for each compared measure, and another for its probes. The groups are in the design's order."""
    located, sheets = design.locate(compared.table), dict[str, pd.DataFrame]()
    for kind, in_a_probe in (("wide", False), ("probe", True)):
        rows = located[located["probe"] == in_a_probe]
        for measure in (x for x in compared.measures if x.applies(in_a_probe=in_a_probe)):
            values, events = columns_of(rows, measure)
            own = rows[["group", "animal", "part", "day", "trial", "step"]].assign(value=values, event=events)
            for phase, sheet in _layouts(own.dropna(subset="value"), measure, design):
                sheets[_sheet_name(f"{kind} {measure.name} {phase}".strip(), sheets)] = sheet
    return sheets


def _layouts(rows: pd.DataFrame, measure: Measure, design: Design) -> Iterator[tuple[str, pd.DataFrame]]:
    """One table; but a phase with a single latency for each animal needs its own, and is then named."""
    parts, courses = dict(design.parts(rows)), []
    for phase, own in parts.items():
        repeated = own.duplicated(["group", "animal"]).any()
        if measure.kind == "censored" and not repeated:
            yield phase if len(parts) > 1 else "", _survival(own, measure.name, design)
        else:
            when = _occasions(own, phase) if repeated else phase
            courses.append(own.assign(when=when).sort_values("step", kind="stable"))
    if courses:
        table = pd.concat(courses)
        yield "", _grouped(table, design) if table["when"].nunique() > 1 else _columns(table, design)


def _occasions(rows: pd.DataFrame, phase: str) -> pd.Series:
    """The name of each row's day, or of its trial if the phase has one day."""
    name = "day" if rows["day"].nunique() > 1 else "trial"
    return rows[name].map(lambda cell: ", ".join(filter(None, [phase, cell and f"{name} {cell}"])))


def _columns(rows: pd.DataFrame, design: Design) -> pd.DataFrame:
    """A column for each group. Paired animals have a row each."""
    means = {group: own.groupby("animal")["value"].mean() for group, own in design.groups(rows)}
    if design.paired:
        return pd.DataFrame(means).reindex(_animals(rows)).rename_axis("animal").reset_index()
    return pd.DataFrame(
        {x: own[in_natural_order(own.index)].reset_index(drop=True) for x, own in means.items()}
    )


def _grouped(rows: pd.DataFrame, design: Design) -> pd.DataFrame:
    """A row for each day, and a column for each animal. Prism needs as many columns in every group."""
    animals = {group: _animals(own) for group, own in design.groups(rows)}
    if design.paired:  # an animal has the same place in all groups that share animals
        animals = {
            group: _animals(rows[rows["group"].isin(rows.loc[rows["animal"].isin(own), "group"])])
            for group, own in animals.items()
        }
    most = max(map(len, animals.values()))
    columns = [
        (group, animal)
        for group, own in animals.items()
        for animal in (*own, *(" " * n for n in range(1, most - len(own) + 1)))
    ]
    wide = rows.groupby(["when", "group", "animal"])["value"].mean().unstack(["group", "animal"])
    wide = wide.reindex(index=rows["when"].unique(), columns=pd.MultiIndex.from_tuples(columns))
    return wide.rename_axis("occasion").reset_index()


def _survival(rows: pd.DataFrame, measure: str, design: Design) -> pd.DataFrame:
    """A row for each animal: its time, and under its group 1 for an event or 0 if it was censored."""
    groups = dict(design.groups(rows))
    times = pd.concat(groups.values())[["animal", "value"]].rename(columns={"value": measure})
    return pd.concat(
        [times, *(own["event"].rename(group) for group, own in groups.items())], axis=1, sort=False
    )


def _animals(rows: pd.DataFrame) -> list[str]:
    return in_natural_order(set(rows["animal"]))


def _sheet_name(title: str, taken: Collection[str]) -> str:
    """One that Excel accepts. A long title loses its middle, since measures differ at either end."""
    title, used = re.sub(r"[\[\]:*?/\\']", "_", title), {name.casefold() for name in taken}
    numbered = (f"{title} {number}" if number > 1 else title for number in count(1))
    half = LONGEST_NAME // 2
    names = (name if len(name) <= LONGEST_NAME else f"{name[:half]}…{name[-half:]}" for name in numbered)
    return next(name for name in names if name.casefold() not in used)
