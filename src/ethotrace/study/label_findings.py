"""What a report says about the labels: how raters agree, what they dispute, and which labels trained the model."""

from dataclasses import replace

from ethotrace.assays.base import Findings
from ethotrace.model.names import plural
from ethotrace.scoring.raters import ARBITER, agreement
from ethotrace.scoring.stretches import settle
from ethotrace.study.loading import Loaded
from ethotrace.study.training_record import origin_of


def with_labels(findings: Findings, loaded: Loaded, method: str) -> Findings:
    assay, origin = loaded.labels.study.assay, origin_of(loaded.labels, method)
    names = {recording.id for recording in loaded.experiment.recordings}
    labels = (
        list(loaded.experiment.labels)
        if assay.events
        else [x for x in loaded.labels.given if x.recording in names]
    )
    tables, shown, notes = dict(findings.tables), dict(findings.shown), [*findings.notes, *origin.notes]
    # An assay that ties marks to the events that they meant gives its own table.
    raters = tables["raters"] if "raters" in tables else agreement(labels, rejection=assay.rejection)
    if len(raters):
        tables["raters"], shown["raters"] = raters, "Agreement between raters"
    if not assay.events and len(disputes := settle(labels).disputes):
        tables["disputes"] = disputes
        notes.append(
            f"The raters disagree on {plural(len(disputes), 'segment')}, listed in disputes.csv. The commonest answer "
            f"counts, and a tie is left out. To settle one, label it as the rater `{ARBITER}`."
        )
    methods = f"{findings.methods} {origin.methods}".strip()
    return replace(findings, tables=tables, shown=shown, notes=notes, methods=methods)
