"""The stages of a run, from a loaded study to all that it found."""

from dataclasses import replace

import pandas as pd

from ethotrace.assays.base import Compared, Findings
from ethotrace.assays.ethogram.analysis import with_behaviours
from ethotrace.assays.zone_figures import with_zone_figures
from ethotrace.assays.zones import with_zones
from ethotrace.model import Recording
from ethotrace.model.recording import design_table
from ethotrace.study.attachments import contact_sheets
from ethotrace.study.comparing import declared, with_comparisons
from ethotrace.study.folder import StudyFolder
from ethotrace.study.label_findings import with_labels
from ethotrace.study.loading import Loaded
from ethotrace.study.models import BEHAVIOURS
from ethotrace.study.training_record import origin_of


def analyse(study: StudyFolder, loaded: Loaded, method: str) -> tuple[Findings, Compared]:
    """The findings, with the design in `measures`; and what is compared between groups."""
    assay, data = study.assay, loaded.experiment
    detector = (study.detector(method) or assay.detectors[method].fallback(data)) if assay.detectors else None
    findings = with_labels(with_zones(assay.analyse(data, detector), data), loaded, method)
    if loaded.labels.has_behaviours:
        findings = with_behaviours(findings, data, study.detector(BEHAVIOURS), assay)
        origin = origin_of(loaded.labels, BEHAVIOURS)
        methods = f"{findings.methods} {origin.methods}".strip()
        findings = replace(findings, notes=[*findings.notes, *origin.notes], methods=methods)
    measures = findings.tables["measures"]
    design = design_table(data.recordings).drop(columns=measures.columns.drop("recording"), errors="ignore")
    compared = declared(assay, design.merge(_as_numbers(measures), on="recording"), data.design)
    findings = with_zone_figures(findings, compared.table, data)
    included = {r.id: r for r in loaded.included}
    listed = [included.get(r.id, r) for r in study.recordings]
    tables = {**findings.tables, "measures": _with_design(listed, measures, loaded.problems)}
    attachments = [*contact_sheets(data.videos), *findings.attachments]
    findings = replace(findings, tables=tables, attachments=attachments)
    if loaded.design_faults:
        return replace(
            findings, notes=[*findings.notes, "Groups are not compared until the design is put right."]
        ), compared
    return with_comparisons(findings, compared, data.design), compared


def _as_numbers(measures: pd.DataFrame) -> pd.DataFrame:
    """All columns but those of names."""
    numbers = [name for name in measures if pd.api.types.infer_dtype(measures[name]) != "string"]
    return measures.assign(**{str(name): pd.to_numeric(measures[name]) for name in numbers})


def _with_design(
    recordings: list[Recording], measures: pd.DataFrame, problems: dict[str, str]
) -> pd.DataFrame:
    """A row for every recording, with its design under the user's own headers. One that was left out says why."""
    design = pd.DataFrame([{"recording": r.id, **r.design} for r in recordings]).fillna("")
    design = design.rename(
        columns=lambda name: f"{name} (design)" if name != "recording" and name in measures else name
    )
    table = design.merge(
        measures.astype(dict.fromkeys(measures.select_dtypes("integer"), "Int64")), on="recording", how="left"
    )
    return table.assign(problem=table["recording"].map(problems)) if problems else table
