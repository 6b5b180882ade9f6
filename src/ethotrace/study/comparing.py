"""Comparing groups on the measures that an assay declares. `run` and `compare` both come here."""

from dataclasses import replace
from typing import Any

import pandas as pd

from ethotrace.assays import zones
from ethotrace.assays.base import Assay, Compared, Findings
from ethotrace.assays.ethogram import analysis as behaviours
from ethotrace.assays.motifs import analysis as motifs
from ethotrace.errors import InputError
from ethotrace.model import Design
from ethotrace.model.occasions import text_column
from ethotrace.stats.comparison import compare

NOTHING_YET = (
    "No behaviour is scored yet. Label some with `ethotrace open`, or use `ethotrace labels import`."
)


def declared(assay: Assay[Any], measures: pd.DataFrame, design: Design) -> Compared:
    """From a table of measures with its design: the assay's own measures, and then those that any can have."""
    own = assay.compared(measures, design)
    shared = [x for kind in (behaviours, zones, motifs) for x in kind.compared(own.table.columns)]
    found = [x for x in (*own.measures, *shared) if x.name in own.table]
    return replace(own, measures=found, waiting=own.waiting if found else NOTHING_YET)


def with_comparisons(findings: Findings, compared: Compared, design: Design) -> Findings:
    """Add the table of comparisons. Where the design or the measures are not ready, they wait, and a note says so."""
    if waiting := (compared.measures and _why_not_yet(compared.table, design)) or compared.waiting:
        return replace(findings, notes=[*findings.notes, waiting])
    try:
        result = compare(compared.table, design, compared.measures)
    except InputError as error:
        raise InputError(f"study.toml, under [compare]: {error}") from None
    return replace(
        findings,
        tables={**findings.tables, "comparisons": result.table, "summary": result.summary},
        notes=[*findings.notes, *result.doubts],
        methods=f"{findings.methods}\n\n{result.methods}".strip(),
    )


def _why_not_yet(table: pd.DataFrame, design: Design) -> str | None:
    for column in ("animal", *design.factors, *design.strata, *filter(None, [design.cluster])):
        if len(unknown := table.loc[text_column(table, column) == "", "recording"]):
            everywhere = len(unknown) == len(table)
            where = "recordings.csv" if everywhere else f"{len(unknown)} rows, such as {unknown.iloc[0]}"
            return f"Groups were not compared: `{column}` is empty in {where}."
    return f"There is only one `{design.by}`, so nothing was compared." if len(design.levels) < 2 else None
