"""Writing the results of a `run` or a `validate`, unless those in the folder still hold."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from typing import Any

from ethotrace.api.outcome import Outcome
from ethotrace.assays.base import Compared, Findings
from ethotrace.io.tables import write_table
from ethotrace.io.workbook import write_workbook
from ethotrace.jobs import Runner
from ethotrace.report.page import write_report
from ethotrace.report.prism import prism_sheets
from ethotrace.study.attachments import write_attachments
from ethotrace.study.folder import StudyFolder
from ethotrace.study.loading import Loaded
from ethotrace.study.models import write_model
from ethotrace.study.provenance import outdated, provenance
from ethotrace.study.results import Publication
from ethotrace.study.reusing import Given, recall, remember
from ethotrace.study.saved import write_spans
from ethotrace.study.tidying import tidy

Work = Callable[[], tuple[Loaded, Findings, Compared | None]]


def publish(
    study: StudyFolder, kind: Publication, method: str, runner: Runner, work: Work, *, repeatable: bool = True
) -> Outcome:
    """Work is not `repeatable` if it rests on more than the study's files."""
    kind.begin(study.results)
    record, problems = provenance(study, method, kind, runner), list[str]()
    if repeatable and (given := recall(study, kind, record)):
        kind.finish(study.results)
    else:
        loaded, findings, compared = work()
        given, problems = _write(study, kind, record, loaded, findings, compared), loaded.faults
        tidy(study, kind.command, method, loaded.experiment.videos)
        if repeatable and not problems:
            remember(study, kind, record, given)
    notes = [*given.notes, *outdated(study, runner)]
    if (kept := kind.kept(study.results, record)).exists():
        notes.append(f"Earlier results that had been edited, or whose record was lost, are in {kept}.")
    return Outcome(given.headline, notes, problems, given.tables)


def _write(
    study: StudyFolder,
    kind: Publication,
    record: Mapping[str, Any],
    loaded: Loaded,
    findings: Findings,
    compared: Compared | None,
) -> Given:
    runner, design = loaded.experiment.runner, loaded.experiment.design
    record = {**record, "design": asdict(design)}
    findings = replace(findings, notes=[*loaded.notes, *findings.notes])
    with kind.publishing(study.results, record) as draft, ThreadPoolExecutor(1) as aside:
        for name, table in findings.tables.items():
            write_table(draft / f"{name}.csv", table)
        for name, model in findings.models.items():
            write_model(draft / f"{name}.npz", study.settings.assay, name, model.to_bundle())
        write_attachments(draft, findings.attachments, study.cache, runner)
        workbook = None
        if compared is not None:
            write_spans(draft, findings)
            wide = prism_sheets(compared, design) if "comparisons" in findings.tables else {}
            # It is written while the workers draw.
            workbook = aside.submit(write_workbook, draft / "results.xlsx", {**findings.tables, **wide})
        write_report(draft / kind.page, study, findings, compared, loaded, record)
        if workbook:
            workbook.result()
    tables = {name: table.reset_index(drop=True) for name, table in findings.tables.items()}
    return Given(findings.headline, findings.notes, tables)
