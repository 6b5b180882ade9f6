"""What a report shows of the zones that were drawn: figures by group, and a table of group means."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from ethotrace.assays import figures
from ethotrace.assays.base import Findings
from ethotrace.assays.experiment import Experiment
from ethotrace.model import Design
from ethotrace.model.names import simplify
from ethotrace.plot.style import wrapped

_AXES = {"share": "Share of time", "entries": "Entries", "latency_s": "Latency (s)"}
_REMARK = "Where a zone was never reached, its latency is the length of the session."


def with_zone_figures(findings: Findings, measures: pd.DataFrame, experiment: Experiment) -> Findings:
    """`measures` has the rows that are compared, with the columns of their design."""
    drawn = {simplify(x.name): x.name for r in experiment.recordings if r.arena for x in r.arena.zones}
    names = {f"zone_{key}": name for key, name in drawn.items() if f"zone_{key}_share" in measures}
    if not names:
        return findings
    located, titles = experiment.design.locate(measures), {stem: wrapped(x) for stem, x in names.items()}
    return replace(
        findings,
        tables={**findings.tables, "zones": group_means(located, experiment.design, names)},
        plots=[*findings.plots, *figures.in_threes("zones", located, experiment, titles, _AXES, _REMARK)],
        shown={**findings.shown, "zones": "Zones, as the mean of animals' means with its SEM"},
    )


def group_means(located: pd.DataFrame, design: Design, names: Mapping[str, str]) -> pd.DataFrame:
    """A row for each phase, zone and group. `names` has each zone's name under the stem of its columns."""
    rows = []
    for phase, part in design.parts(located):
        for stem, name in names.items():
            for group, own in design.groups(part.dropna(subset=f"{stem}_share")):
                animals = own[[f"{stem}_{x}" for x in _AXES]].astype(float).groupby(own["animal"]).mean()
                row = {"phase": phase, "zone": name, "group": group, "animals": len(animals)}
                for measure in _AXES:
                    values = animals[f"{stem}_{measure}"]
                    row |= {measure: values.mean(), f"sem_{measure}": values.sem()}
                rows.append(row)
    table = pd.DataFrame(rows)
    return table if located["part"].nunique() > 1 else table.drop(columns="phase", errors="ignore")
