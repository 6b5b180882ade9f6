"""Comparing a study's groups on the measures that its assay names."""

from dataclasses import replace

import pandas as pd

from ethotrace.assays.base import Findings
from ethotrace.errors import InputError
from ethotrace.stats.comparison import compare
from ethotrace.study.folder import Study


def with_comparisons(study: Study, findings: Findings) -> Findings:
    """Add the table of comparisons. Where the design is not known well enough, they wait, and a note says so."""
    if findings.compared is None:
        return findings
    asked, by_id = study.settings.compare, {recording.id: recording for recording in study.recordings}
    recordings = [by_id[name] for name in findings.compared.table["recording"]]
    columns = dict.fromkeys(["animal", "day", "trial", asked.by, *asked.strata])
    design = pd.DataFrame({column: [r.factor(column) for r in recordings] for column in columns})
    for column in ("animal", asked.by, *asked.strata):
        if unknown := [r.id for r in recordings if not r.factor(column)]:
            where = (
                "recordings.csv"
                if len(unknown) == len(recordings)
                else f"{len(unknown)} rows, such as {unknown[0]}"
            )
            return replace(
                findings,
                notes=[*findings.notes, f"Groups were not compared: `{column}` is empty in {where}."],
            )
    if design[asked.by].nunique() < 2:
        return replace(
            findings, notes=[*findings.notes, f"There is only one `{asked.by}`, so nothing was compared."]
        )
    if asked.reference is not None and asked.reference not in set(design[asked.by]):
        raise InputError(
            f"{study.folder / 'study.toml'}: the reference {asked.reference!r} is no `{asked.by}` of recordings.csv. "
            f"Choose from {', '.join(sorted(set(design[asked.by])))}."
        )
    table = pd.concat([design, findings.compared.table.reset_index(drop=True)], axis=1)
    result = compare(
        table, asked.by, findings.compared.measures, strata=asked.strata, reference=asked.reference
    )
    return replace(
        findings,
        tables={**findings.tables, "comparisons": result.table},
        notes=[*findings.notes, *result.notes],
        methods=f"{findings.methods} {result.methods}",
        compared=replace(findings.compared, table=table),
    )
